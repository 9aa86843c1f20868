"""Under sudo on a Mac, hwtally keeps root for the counters and the command does not."""

import itertools
import os
import pathlib
import pwd
import shutil
import signal
import tempfile

import pytest

import support
from host import NOBODY
from identity import DESCRIBE, ROOTS_GROUP, SUDO, expect_no_privileges
from saving import mishap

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


@pytest.fixture
def secret(machine):
    path = pathlib.Path("secret").resolve()
    path.write_text("only root may have this\n")
    path.chmod(0o600)
    return path


def with_roots_things(machine, secret, *arguments):
    with secret.open() as held:
        machine(*arguments, env=SUDO, pass_fds=[held.fileno()], extra_groups=[0, ROOTS_GROUP])


@pytest.mark.parametrize("command", [["stat"], ["stat", "--regions"], ["record"]])
def test_nothing_of_roots_reaches_the_command(machine, secret, command):
    with_roots_things(machine, secret, *command, "-e", "branches", "sh", "-c", DESCRIBE)
    expect_no_privileges()


def test_nor_atos(machine, secret):
    atos = pathlib.Path("mac/atos")
    atos.write_text(f'#!/bin/sh\n{DESCRIBE}; echo "$HOME" >home\n')
    atos.chmod(0o755)
    pathlib.Path("prog").touch()
    steps = "map=x:65536:4096:0:prog stack=65552/0 time=5000000 await-reader".split()
    with_roots_things(machine, secret, "record", "-e", "task-clock", "./xnu", "work", *steps)
    expect_no_privileges()
    for entry in pwd.getpwall():
        if entry.pw_uid == NOBODY:
            assert pathlib.Path("home").read_text() == entry.pw_dir + "\n"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_in_place_of_the_lock_changes_no_file(machine, secret, link):
    link(secret, "mac/run/hwtally.lock")
    found = machine.stat("-e", "branches", "./xnu", "work", "INST_BRANCH=5", env=SUDO)
    assert found["events"]["branches"]["value"] == 5
    assert secret.stat().st_mode & 0o777 == 0o600 and secret.read_text().startswith("only root")


def test_a_pipe_in_place_of_the_lock_holds_nobody_up(machine):
    os.mkfifo("mac/run/hwtally.lock")
    machine("doctor", env=SUDO)
    machine("stat", "--strict", "-e", "branches", "./xnu", "work", "INST_BRANCH=5", env=SUDO)


def test_a_database_that_is_replaced_after_its_check_is_not_read_as_root(machine, secret):
    shutil.copy(next(pathlib.Path("mac/kpep").glob("*.plist")), secret)
    secret.chmod(0o600)
    pathlib.Path("db").touch()
    os.symlink(secret, "db.new")
    arguments = ["--strict", "--db", "db", "-e", "branches", "./xnu", "work"]
    assert "Permission denied" in machine.refuses(
        "stat", *arguments, env={**SUDO, **mishap(SWAP="db")}
    )
    machine("stat", "--keep-root", *arguments, env=SUDO)


def test_a_fatal_signal_restores_the_machine_whoever_hwtally_acts_as(machine):
    """The signal comes just after each change of user in turn, until there is none left."""
    before = machine.state()
    arguments = ["--regions", "-r", 2, "-e", "branches", "./xnu", "work", "INST_BRANCH=5"]
    for nth in itertools.count(1):
        machine.set(f"at=settid:{nth}:signal={signal.SIGALRM:d}")
        status = machine("stat", *arguments, env=SUDO, status=None).returncode
        assert status in (0, -signal.SIGALRM) and machine.state() == before, nth
        if status == 0:
            break
    assert nth > 2


def test_nothing_is_run_or_saved_if_the_user_cannot_be_changed(machine):
    machine.set("fail=settid:EPERM")
    message = machine.refuses("stat", "--json", "saved", "touch", "ran", env=SUDO)
    assert "cannot switch between root and user" in message
    assert not os.path.exists("saved") and not os.path.exists("ran")
