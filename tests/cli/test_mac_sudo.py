"""Under sudo on a Mac, hwtally keeps root for the counters and the command does not."""

import os
import pathlib
import shutil
import tempfile

import pytest

import support

NOBODY = 65534
SUDO = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="changing user needs root")


@pytest.fixture
def machine(monkeypatch):
    """A Mac, a copy of its tool and a working folder, all within anybody's reach."""
    if not support.HWTALLY_ON_MAC:
        pytest.skip("the XNU model runs only on Linux")
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        folder.chmod(0o777)
        monkeypatch.chdir(folder)
        for file in [support.XNU, *pathlib.Path(support.XNU).parent.glob("libxnu_model.so")]:
            shutil.copy(file, folder)
        booted = support.Mac(folder / "mac", "m1")
        booted.environment["LD_LIBRARY_PATH"] = name
        yield booted
        assert booted.log()["violations"] == []


@pytest.mark.parametrize("options, user", [((), NOBODY), (("--keep-root",), 0)])
def test_the_command_and_the_files_belong_to_the_invoker(machine, options, user):
    before = machine.state()
    command = ("./xnu", "work", "touch=made", "INST_BRANCH=5", "threads=2", "INST_BRANCH=10")
    arguments = (*options, "-I", "1m", "-o", "text", "-e", "branches", *command)
    event = machine.stat(*arguments, env=SUDO)["events"]["branches"]
    assert (event["status"], event["value"]) == ("exact", 25)
    assert [os.stat(name).st_uid for name in ("made", "text", "stat.json")] == [user] * 3
    assert machine.state() == before
