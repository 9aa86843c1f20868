"""The memory that `stat --regions` takes for very many regions, and for very many threads."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import Build, show

CASES = {"65,000 regions": ("65000", "1"), "100 regions on 1,000 threads": ("100", "1000")}


def peak_in(folder: str, build: Build, command: list[str]) -> float:
    """The peak of the command's largest process, in MiB."""
    stat = [build.hwtally, "stat", "-e", "peak-rss", "--json", "peak.json"]
    subprocess.run(stat + command, cwd=folder, check=True, capture_output=True)
    (whole,) = json.loads(Path(folder, "peak.json").read_text())["measurements"]
    return float(whole["events"][0]["value"]) / 2**20


def memory(build: Build) -> None:
    stat = [build.hwtally, "stat", "--regions", "-o", os.devnull]
    saving = [*stat, "--json", "saved.json"]
    # The kernel gives only the larger of two peaks, so the command also gets a ready-made report.
    stand_in = ["sh", "-c", 'cp report.json "$HWTALLY_COLLECTOR/$$-0"']
    for title, arguments in CASES.items():
        program = [build.program("many_regions"), *arguments]
        commands = {
            "the program": ["env", "HWTALLY_JSON=report.json", *program],
            "the command": stat + stand_in,
            "the command, with --json": saving + stand_in,
            "the larger, in a real run": saving + program,
        }
        peaks = {"target": 200.0}
        with tempfile.TemporaryDirectory() as folder:
            for name, command in commands.items():
                peaks[name] = peak_in(folder, build, command)
                if "--json" in command:
                    with Path(folder, "saved.json").open() as saved:
                        found = sum('"kind": "region"' in line for line in saved)
                    if found != int(arguments[0]):
                        raise RuntimeError(f"{command} saved {found} regions")
        show(f"Peak memory of stat --regions, for {title}", peaks, "MiB", "target")
