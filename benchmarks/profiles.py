"""record beside perf and samply, from the start to a report with names, with whole stacks."""

from __future__ import annotations

import shlex
import tempfile
from pathlib import Path

from harness import Build, has, race, show, turns_for


def can_run_samply() -> bool:
    """With no PMU it asks for this setting even of root."""
    setting = Path("/proc/sys/kernel/perf_event_paranoid")
    can_run = not setting.exists() or int(setting.read_text()) <= 1
    if not can_run:
        print("skipped: samply needs `sudo sysctl kernel.perf_event_paranoid=1`\n")
    return can_run


def profilers(build: Build, work: list[str], folder: str) -> dict[str, list[str]]:
    """Each samples about 1,000 times a second, saves its profile, and names the functions."""
    saved = f"{folder}/profile"
    commands = {"bare": work, "hwtally": [build.hwtally, "record", "--json", saved, *work]}
    if has("perf"):
        # By default perf's thread for BPF events keeps it until the next whole second, and its
        # report runs addr2line for inlined frames.
        record = f"perf record -qN --no-bpf-event -F 997 --call-graph dwarf -o {saved}.data"
        report = f"perf report --stdio --no-inline -i {saved}.data"
        commands["perf"] = ["sh", "-c", f"{record} {shlex.join(work)} && {report}"]
    if has("samply") and can_run_samply():
        options = ["--save-only", "--unstable-presymbolicate", "-o", f"{saved}.json"]
        commands["samply"] = ["samply", "record", *options, *work]
    return commands


def whole_stacks(build: Build) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = [build.program("work"), str(turns_for(build, 1))]
        show("Profiling a second's work", race(profilers(build, work, folder), 9), "ms", "bare")
        if not has("clang"):
            return
        source = str(build.folder / "single" / "hwtally.c")
        work = ["clang", "-O2", "-c", source, "-o", f"{folder}/hwtally.o"]
        show("Profiling clang", race(profilers(build, work, folder), 5), "ms", "bare")
