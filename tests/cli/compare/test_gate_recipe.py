"""The CI recipes of docs/diff.md, as they stand there."""

import os
import pathlib
import re
import shutil
import subprocess
import textwrap

import pytest

import host
from repositories import commit, scratch_fixture, sh  # noqa: F401
from support import HWTALLY, PROJECT

PAGE = (PROJECT / "docs/diff.md").read_text()
LOOP = "int main(void) {{ for (volatile long i = 0; i < {}; i++) continue; return 0; }}"

pytestmark = host.needs(
    all(map(shutil.which, ["valgrind", "make", "cc", "git"])), "Valgrind, make, git and a compiler"
)


def step(name):
    return textwrap.dedent(re.search(rf"name: {name}\n.*run: \|\n((?: {{10}}.*\n)+)", PAGE)[1])


def run(script):
    path = os.path.dirname(HWTALLY) + os.pathsep + os.environ["PATH"]
    environment = {**os.environ, "PATH": path, "GITHUB_STEP_SUMMARY": "summary"}
    return subprocess.run(["sh", "-ec", script], env=environment, timeout=240).returncode


def pull_request(turns):
    """As GitHub checks it out: merged into its base branch."""
    makefile = "app: app.c\n\tcc -O1 -o app app.c\n"
    commit({"app.c": LOOP.format(1000000), "Makefile": makefile, "input.txt": ""})
    sh("git checkout -qb proposed")
    commit({"app.c": LOOP.format(turns), "notes": "first"})
    commit({"notes": "second"})
    sh("git checkout -q --detach main; git merge -q --no-ff -m merge proposed")


@pytest.mark.parametrize(
    "turns, status, verdict", [(1000000, 0, "same"), (1015000, 1, r"\*\*worse\*\*")]
)
def test_the_workflow(turns, status, verdict):
    pull_request(turns)
    assert run(step("Compare")) == status
    summary = pathlib.Path("summary").read_text()
    assert summary.startswith("**FAILED**" if status else "**Passed**")
    assert re.search(rf"\| instructions .* {verdict}, simulated \|", summary)


def test_a_saved_baseline():
    pull_request(1015000)
    script = re.search("saved baseline.*?```sh\n(.*?)```", PAGE, re.DOTALL)[1]
    assert run("git checkout -q main; make; " + script.splitlines()[0].replace("head", "base")) == 0
    assert run("git checkout -q proposed; make -B; " + script) == 1
    assert "limit exceeded" in pathlib.Path("summary").read_text()


def test_a_machine_of_your_own():
    pull_request(3000000)
    script = re.search("machine of your own.*?```sh\n(.*?)```", PAGE, re.DOTALL)[1]
    assert run(script) == 1
