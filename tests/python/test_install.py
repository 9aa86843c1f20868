"""Each way of installing, in a fresh environment; and the manual's programs."""

import inspect
import os
import pathlib
import re
import sys

import pytest

import hwtally
from programs import SOURCE, documented, python, run, write

COUNTED = "1000 page faults, exact\n"


def made(pattern):
    (path,) = pathlib.Path(os.environ["HWTALLY_DIST"]).glob(pattern)
    return path


@pytest.mark.parametrize("way", ["git", "*-cp39-abi3-*.whl", "*.tar.gz"])
def test_a_fresh_environment_counts(way):
    run(sys.executable, "-m", "venv", "--without-pip", "fresh")
    line = documented("sh")[0] if way == "git" else f"pip install {made(way)}"
    run("sh", "-ec", line.replace("pip", f"{sys.executable} -m pip --python fresh/bin/python", 1))
    assert run("fresh/bin/python", write("app.py", documented("python")[0])) == COUNTED
    (package,) = pathlib.Path("fresh").glob("lib/*/site-packages/hwtally")
    assert (package / "py.typed").exists() and (package / "_native.pyi").exists()
    assert "MIT" in next(package.parent.glob("hwtally-*/**/LICENSE")).read_text()
    assert ":: MIT License" in next(package.parent.glob("hwtally-*/METADATA")).read_text()


def test_the_version_is_the_headers():
    header = (SOURCE / "include/hwtally/version.h").read_text()
    assert f'#define HWTALLY_VERSION "{hwtally.__version__}"' in header
    assert made("*.tar.gz").name == f"hwtally-{hwtally.__version__}.tar.gz"


def test_the_manuals_programs_run():
    printed = [python(block) for block in documented("python")]
    assert printed[0] == COUNTED
    assert re.search(r"parse > split +\d", printed[-1])


def test_all_that_is_public_has_a_docstring():
    owners = [getattr(hwtally, name) for name in hwtally.__all__ if name != "Status"]
    members = [getattr(hwtally.regions, name) for name in hwtally.regions.__all__]
    for owner in (hwtally.Counters, hwtally.Catalog, hwtally.region):
        members += [getattr(owner, name) for name in dir(owner) if not name.startswith("_")]
    assert [each for each in owners + members if not inspect.getdoc(each)] == []
