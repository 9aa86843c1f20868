"""The lint's check of the layers, and the manual's table of them."""

import re
import runpy
import shutil
import subprocess
import sys

import pytest

from support import PROJECT

SCRIPT = PROJECT / "scripts/layers.py"


@pytest.fixture
def check(tmp_path):
    """Runs the check on a copy of the sources, to which includes have been added."""
    for folder in ("src", "cli"):
        shutil.copytree(PROJECT / folder, tmp_path / folder)

    def run(**includes):
        for name, header in includes.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(f'#include "{header}"\n')
        return subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True)

    return run


def test_the_sources_pass(check):
    result = check()
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    "name, header, words",
    [
        ("cli/measure/new.c", "commands/settings.h", "a layer above"),
        ("cli/profile/new.c", "../measure/meter.h", "a layer above"),
        ("src/apple/new.c", "counters/handle.h", "a layer above"),
        ("src/regions/new.c", "support/errors.h", "a layer above"),
        ("src/stats/new.c", "results/results.h", "include each other"),
        ("cli/measure/new.c", "measure/linux/ring.h", "include each other"),
        ("cli/views/new.c", "counters/handle.h", "private to the library"),
        ("cli/measure/linux/new.c", "apple/kpc.h", "another system's"),
        ("cli/extras/new.c", "base/text.h", "in no layer"),
    ],
)
def test_a_wrong_include_fails(check, name, header, words):
    result = check(**{name: header})
    assert result.returncode == 1 and words in result.stdout


def test_the_manual_lists_the_same_layers():
    rows = re.findall(
        r"^\| (`(?:src|cli)/.*?) \|", (PROJECT / "docs/architecture.md").read_text(), re.M
    )
    layers = [" ".join(re.findall("`(.*?)`", row)) for row in rows]
    assert ["cli", *layers] == runpy.run_path(str(SCRIPT))["LAYERS"]
