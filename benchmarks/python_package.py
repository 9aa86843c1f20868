"""The Python package beside Python's own empty context manager."""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

from harness import Build, output_of, show

PACKAGE = Path(__file__).resolve().parents[1] / "bindings/python"

RACE = """
import contextlib, json, statistics, sys, time, timeit, hwtally

if sys.argv[1]:
    hwtally.regions.enable(sys.argv[1])
names = {"nullcontext": contextlib.nullcontext, "region": hwtally.region}
names.update(kept_null=contextlib.nullcontext(), kept_region=hwtally.region("parse"))
timers = {
    name: timeit.Timer(f"with {manager}: pass", timer=time.process_time, globals=names)
    for name, manager in {
        "nullcontext": "nullcontext()",
        "region": "region('parse')",
        "region, with items": "region('parse', items=3)",
        "nullcontext, made once": "kept_null",
        "region, made once": "kept_region",
    }.items()
}
rounds = [{name: timer.timeit(100_000) for name, timer in timers.items()} for _ in range(21)]
print(json.dumps({name: 1e4 * statistics.median(r[name] for r in rounds) for name in timers}))
"""


def regions(build: Build) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output_of(sys.executable, "-m", "venv", folder)
        python = Path(folder, "bin/python")
        output_of(python, "-m", "pip", "install", "--quiet", PACKAGE)
        for state, events in {"switched off": "", "counting wall-time": "wall-time"}.items():
            figures = json.loads(output_of(python, "-c", RACE, events))
            title = f"An empty block in Python {sys.version.split()[0]}, with regions {state}"
            show(title, figures, "ns", "nullcontext")
