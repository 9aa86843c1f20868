"""The command beside perf and hyperfine."""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import tempfile

from harness import Build, has, output_of, race, show, turns_for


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


def our_verdict(build: Build, commands: list[str], pairs: int) -> str:
    words = [build.hwtally, "compare", "-r", str(pairs), "-e", "task-clock", "--json", "-"]
    text = subprocess.run(words + commands, check=True, capture_output=True, text=True).stdout
    return str(json.loads(text)["comparisons"][0]["verdict"])


def hyperfine_verdict(commands: list[str], runs: int) -> str:
    """By the ratio that it prints, with its own margin."""
    with tempfile.NamedTemporaryFile() as file:
        options = ["-N", "-w", "1", "-r", str(runs), "--export-json", file.name]
        subprocess.run(["hyperfine", *options, *commands], check=True, capture_output=True)
        with open(file.name, encoding="utf-8") as saved:
            a, b = (result["times"] for result in json.load(saved)["results"])
    ratio = statistics.mean(b) / statistics.mean(a)
    margin = ratio * sum((statistics.stdev(x) / statistics.mean(x)) ** 2 for x in (a, b)) ** 0.5
    return "worse" if ratio - margin > 1 else "better" if ratio + margin < 1 else "inconclusive"


def verdicts(build: Build) -> None:
    trials, pairs, turns = 100, 40, turns_for(build, 0.008)
    has_peer = has("hyperfine")
    print(f"Verdicts in {trials} trials of {pairs} pairs of an 8 ms command")
    for title, factor in (("A against A", 1.0), ("2% more work", 1.02)):
        commands = [f"{build.program('work')} {int(turns * f)}" for f in (1.0, factor)]
        found: dict[str, list[str]] = {"hwtally": [], "hyperfine": []}
        for _ in range(trials):
            found["hwtally"].append(our_verdict(build, commands, pairs))
            if has_peer:
                found["hyperfine"].append(hyperfine_verdict(commands, pairs))
        for tool, all_found in found.items():
            counts = (f"{all_found.count(word):3} {word}" for word in ("worse", "better"))
            print(f"  {title:<14}{tool:<11}{'  '.join(counts)}" if all_found else "", flush=True)
    print()


def versions() -> None:
    for peer in ("perf", "hyperfine", "samply"):
        if has(peer):
            print(output_of(peer, "--version").strip())
    print()
