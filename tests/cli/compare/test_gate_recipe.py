"""The CI recipes of docs/diff.md, as they stand there."""

import os
import pathlib
import re
import shutil
import subprocess
import textwrap

import pytest

import host
from support import HWTALLY, PROJECT

PAGE = (PROJECT / "docs/diff.md").read_text()
LOOP = "int main(void) {{ for (volatile long i = 0; i < {}; i++) continue; return 0; }}"

pytestmark = host.needs(
    all(map(shutil.which, ["valgrind", "make", "cc"])), "Valgrind, make and a compiler"
)


def step(name):
    return textwrap.dedent(re.search(rf"name: {name} .*\n.*run: \|\n((?: {{10}}.*\n)+)", PAGE)[1])


def run(script):
    path = os.path.dirname(HWTALLY) + os.pathsep + os.environ["PATH"]
    environment = {**os.environ, "PATH": path, "GITHUB_STEP_SUMMARY": "summary"}
    return subprocess.run(["sh", "-ec", script], env=environment, timeout=240).returncode


def build(head_turns):
    for side, turns in (("base", 1000000), ("head", head_turns)):
        os.mkdir(side)
        pathlib.Path(side, "app.c").write_text(LOOP.format(turns))
        pathlib.Path(side, "Makefile").write_text("app: app.c\n\tcc -O1 -o app app.c\n")
    assert run(step("Build both sides")) == 0


@pytest.mark.parametrize(
    "turns, status, verdict", [(1000000, 0, "same"), (1015000, 1, r"\*\*worse\*\*")]
)
def test_the_workflow(turns, status, verdict):
    build(turns)
    assert run(step("Compare")) == status
    summary = pathlib.Path("summary").read_text()
    assert summary.startswith("**FAILED**" if status else "**Passed**")
    assert re.search(rf"\| instructions .* {verdict}, simulated \|", summary)


def test_a_saved_baseline():
    build(1015000)
    script = re.search("saved baseline.*?```sh\n(.*?)```", PAGE, re.DOTALL)[1]
    assert run(script.splitlines()[0].replace("head", "base")) == 0
    assert run(script) == 1
    assert "limit exceeded" in pathlib.Path("summary").read_text()


def test_a_machine_of_your_own():
    build(3000000)
    script = re.search("machine of your own.*?```sh\n(.*?)```", PAGE, re.DOTALL)[1]
    assert run(script) == 1
