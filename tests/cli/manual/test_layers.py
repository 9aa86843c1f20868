"""The lint's check of the layers, and the manual's table of them."""

import os
import re
import runpy
import subprocess
import sys

import pytest

from support import PROJECT

SCRIPT = PROJECT / "scripts/layers.py"


def check(top):
    return subprocess.run([sys.executable, SCRIPT, top], capture_output=True, text=True)


def test_the_sources_pass():
    result = check(PROJECT)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(
    "includes, words",
    [
        ({"cli/measure/a.c": "cli/commands/b.h"}, "a layer above"),
        ({"src/apple/a.c": "src/counters/b.h"}, "a layer above"),
        ({"src/regions/a.c": "cli/support/b.h"}, "a layer above"),
        ({"src/stats/a.c": "src/text/b.h", "src/text/b.h": "src/stats/a.h"}, "each other"),
        (
            {
                "cli/measure/a.c": "cli/measure/linux/b.h",
                "cli/measure/linux/b.h": "cli/measure/a.h",
            },
            "each other",
        ),
        ({"cli/views/a.c": "src/counters/handle.h"}, "private to the library"),
        ({"cli/measure/linux/a.c": "src/apple/kpc.h"}, "another system's"),
        ({"cli/extras/a.c": "src/base/text.h"}, "in no layer"),
    ],
)
@pytest.mark.parametrize("is_relative", [False, True])
def test_a_wrong_include_fails(tmp_path, includes, words, is_relative):
    for path in [*includes, *includes.values()]:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    for source, header in includes.items():
        relative = os.path.relpath(header, os.path.dirname(source))
        spelling = relative if is_relative else header.partition("/")[2]
        (tmp_path / source).write_text(f'#include "{spelling}"\n')
    result = check(tmp_path)
    assert result.returncode == 1 and words in result.stdout


def test_the_manual_lists_the_same_layers():
    rows = re.findall(
        r"^\| (`(?:src|cli)/.*?) \|", (PROJECT / "docs/architecture.md").read_text(), re.M
    )
    layers = [" ".join(re.findall("`(.*?)`", row)) for row in rows]
    assert ["cli", *layers] == runpy.run_path(str(SCRIPT))["LAYERS"]
