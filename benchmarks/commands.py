"""The command beside perf and hyperfine."""

from __future__ import annotations

import json
import shutil
import subprocess

from harness import Build, has, output_of, race, show


def peak_mib(build: Build, command: list[str]) -> float:
    runs = [build.hwtally, "stat", "-r", "9", "-e", "peak-rss", "--json", "-", *command]
    text = subprocess.run(runs, check=True, capture_output=True, text=True).stdout
    return float(json.loads(text)["measurements"][0]["events"][0]["value"]) / 2**20


def start_up(build: Build) -> None:
    if not has("perf"):
        return
    commands = {
        "perf stat": ["perf", "stat", "true"],
        "hwtally stat": [build.hwtally, "stat", "true"],
        "true alone": ["true"],
    }
    # While another event is open the kernel does not stall at the first, for either tool.
    with subprocess.Popen(
        [build.hwtally, "stat", "-e", "page-faults", "cat"],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ):
        show("Counting `true`, warm", race(commands, 101), "ms", "perf stat")
    memory = {name: peak_mib(build, command) for name, command in commands.items()}
    show("Its peak memory", memory, "MiB", "perf stat")


def each_run(build: Build) -> None:
    if not has("perf") or not has("hyperfine"):
        return

    def commands(runs: int) -> dict[str, list[str]]:
        return {
            "perf stat -r": ["perf", "stat", "-r", str(runs), "true"],
            "hwtally stat -r": [build.hwtally, "stat", "-r", str(runs), "true"],
            "hwtally compare": [build.hwtally, "compare", "-r", str(runs // 2), "true", "true"],
            "hyperfine -N": ["hyperfine", "-N", "-r", str(runs), "true"],
            "bare": [build.program("repeat"), str(runs), shutil.which("true") or "true"],
        }

    few, many = race(commands(20), 11), race(commands(420), 11)
    each = {name: (many[name] - few[name]) / 400 for name in many}
    bare = each.pop("bare")
    added = {name: ms - bare for name, ms in each.items()}
    show(f"Added to each run of `true`, which takes {bare:.3f} ms", added, "ms", "perf stat -r")


def versions() -> None:
    for peer in ("perf", "hyperfine", "samply"):
        if has(peer):
            print(output_of(peer, "--version").strip())
    print()
