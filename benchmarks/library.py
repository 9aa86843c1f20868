"""The library beside the bare kernel interface, PAPI and libplist."""

from __future__ import annotations

import re
import statistics
import sys
import tempfile
from pathlib import Path

from harness import Build, figures_of, has, output_of, show

DATABASE_FOLDERS = [Path(__file__).resolve().parents[2] / "shared/kpep", Path("/usr/share/kpep")]


def reads(build: Build) -> None:
    program = build.program("reads")
    if sys.platform == "darwin":
        for back_end in ("recount", "kpc"):
            show(f"One read, {back_end}", figures_of(program, back_end), "ns", "bare")
        return
    for events in ("software", "hardware"):
        show(f"One read, {events} events", figures_of(program, events, "reads"), "ns", "bare")
        title = f"A region, {events} events; bare is two reads"
        show(title, figures_of(program, events, "regions"), "ns", "bare")


def opening(build: Build) -> None:
    if sys.platform == "darwin":
        return
    times: dict[str, list[float]] = {}
    for mode in ("open-papi", "open-ours") * 31:
        for name, ns in figures_of(build.program("reads"), "software", mode).items():
            times.setdefault(name, []).append(ns / 1e6)
    medians = {name: statistics.median(runs) for name, runs in times.items()}
    show("Open and start in a new process; PAPI only initialises", medians, "ms", "PAPI")


def scaling(build: Build) -> None:
    for events in ("wall-time", "task-clock"):
        figures = figures_of(build.program("scaling"), events)
        show(
            f"A region's CPU time, counting {events}; threads x names",
            figures,
            "ns",
            next(iter(figures)),
        )


def database(build: Build) -> None:
    files = [file for folder in DATABASE_FOLDERS for file in folder.rglob("*.plist")]
    if not files:
        print("skipped: there is no Apple event database\n")
        return
    largest = max(files, key=lambda file: file.stat().st_size)
    figures = figures_of(build.program("database"), largest)
    in_ms = {name: ns / 1e6 for name, ns in figures.items()}
    show(f"Reading {largest.name}, {largest.stat().st_size:,} bytes", in_ms, "ms", "libplist")


def own_instructions(build: Build, back_end: str, folder: Path) -> float:
    """Callgrind's count for one hwtally_read, in the library's own source files."""
    calls, rounds, counts = 10, 101, folder / "callgrind.out"
    options = ["--tool=callgrind", "-q", "--toggle-collect=ours_read", "--compress-strings=no"]
    options += ["--compress-pos=no", f"--callgrind-out-file={counts}"]
    machine = folder / back_end
    xnu = build.folder / "tests/model/xnu/xnu"
    program = build.program("reads_on_model")
    output_of(xnu, "boot", machine, "m1")
    output_of("env", f"XNU_MODEL={machine}", "valgrind", *options, program, back_end, calls)
    total, is_ours, is_callee = 0, False, False
    for line in counts.read_text().splitlines():
        if line.startswith("fl="):
            is_ours = "/src/" in line and "/tests/" not in line
        elif re.fullmatch(r"\d+ \d+", line) and is_ours and not is_callee:
            total += int(line.split()[1])
        is_callee = line.startswith("calls=")
    return total / (calls * rounds)


def model(build: Build) -> None:
    if sys.platform == "darwin" or not has("valgrind"):
        return
    with tempfile.TemporaryDirectory() as folder:
        figures = {end: own_instructions(build, end, Path(folder)) for end in ("kpc", "recount")}
    show("Our instructions in one read on the model of macOS", figures, "", "")
