"""How often compare and hyperfine are right, beside a load that comes and goes."""

from __future__ import annotations

import contextlib
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

from harness import Build, has, turns_for, usual_cpu_seconds

PAIRS = 10
RUN_SECONDS = 0.09

# Busy and idle in turn, each for 20 to 300 ms. When busy it copies more than a core's caches hold.
LOAD = """
import random, time
data = bytearray(32 << 20)
while True:
    until = time.monotonic() + random.uniform(0.02, 0.3)
    while time.monotonic() < until:
        data[: 16 << 20] = data[16 << 20 :]
    time.sleep(random.uniform(0.02, 0.3))
"""


@contextlib.contextmanager
def changing_load() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", LOAD]) as load:
        try:
            yield
        finally:
            load.kill()


def compressor(program: str, folder: str, factors: list[float]) -> list[str]:
    """Commands whose work is in proportion to the factors: the text is alike throughout."""
    draws = random.Random(1)
    words = ["".join(draws.choices("etaoinshrdlu", k=draws.randint(2, 9))) for _ in range(5000)]
    text = " ".join(draws.choices(words, k=1_500_000))

    def command(size: int) -> list[str]:
        path = Path(folder, f"{program}-{size:08}")
        path.write_text(text[:size], encoding="ascii")
        return [program, "-c", str(path)]

    size = 300_000
    for _ in range(2):
        size = int(size * RUN_SECONDS / usual_cpu_seconds(command(size)))
    return [" ".join(command(int(size * factor))) for factor in factors]


def workloads(build: Build, folder: str, factors: list[float]) -> dict[str, list[str]]:
    turns = turns_for(build, RUN_SECONDS)
    found = {"loop": [f"{build.program('work')} {int(turns * factor)}" for factor in factors]}
    found.update({name: compressor(name, folder, factors) for name in ("gzip", "xz") if has(name)})
    return {name: found[name] for name in os.environ.get("WORKLOADS", "").split()} or found


def compare(build: Build, options: list[str], commands: list[str], pairs: int = PAIRS) -> Any:
    words = [build.hwtally, "compare", *options, "-r", str(pairs), "-e", "task-clock"]
    run = subprocess.run([*words, "--json", "-", *commands], check=True, capture_output=True)
    return json.loads(run.stdout)


def hyperfine(commands: list[str]) -> tuple[str, float]:
    """By the ratio that it prints, with its own margin."""
    with tempfile.NamedTemporaryFile() as file:
        options = ["-N", "-w", "1", "-r", str(PAIRS), "--export-json", file.name]
        subprocess.run(["hyperfine", *options, *commands], check=True, capture_output=True)
        results = json.loads(Path(file.name).read_text(encoding="utf-8"))["results"]
    a, b = (result["times"] for result in results)
    ratio = statistics.mean(b) / statistics.mean(a)
    margin = ratio * sum((statistics.stdev(x) / statistics.mean(x)) ** 2 for x in (a, b)) ** 0.5
    verdict = "worse" if ratio - margin > 1 else "better" if ratio + margin < 1 else "inconclusive"
    return verdict, ratio - 1


def trial(build: Build, mode: str, commands: list[str]) -> tuple[str, float]:
    if mode == "hyperfine":
        return hyperfine(commands)
    found = compare(build, ["--lockstep"] if mode == "lockstep" else [], commands)["comparisons"][0]
    return found["verdict"], found["change"]


def trials(build: Build) -> None:
    """TRIALS, MODES and WORKLOADS in the environment choose fewer; all take over an hour."""
    count = int(os.environ.get("TRIALS", 100))
    modes = os.environ.get("MODES", "lockstep ordinary hyperfine").split()
    modes = [mode for mode in modes if mode != "hyperfine" or has(mode)]
    print(f"Verdicts in {count} trials of {PAIRS} pairs")
    with tempfile.TemporaryDirectory() as folder:
        all_commands = workloads(build, folder, [1, 1.02, 2])
        with changing_load():
            for name, (base, more, twice) in all_commands.items():
                print(f"  {name}: {usual_cpu_seconds(base.split()) * 1000:.0f} ms a run")
                cases = [("A against A", base, count), ("2% more", more, count)]
                cases += [("twice", twice, max(1, count // 10))] if name == "loop" else []
                for title, other, times in cases:
                    rows = [[trial(build, m, [base, other]) for m in modes] for _ in range(times)]
                    for mode, found in zip(modes, zip(*rows)):
                        show_trials(f"{name:<6}{title:<13}{mode:<11}", list(found))
    print()


def show_trials(label: str, found: list[tuple[str, float]]) -> None:
    verdicts, changes = [verdict for verdict, _ in found], sorted(change for _, change in found)
    counts = "  ".join(f"{verdicts.count(word):3} {word}" for word in ("worse", "better"))
    middle, low, high = statistics.median(changes), changes[0], changes[-1]
    print(
        f"  {label}{counts} of {len(found):<4} {middle:+.2%}, {low:+.2%} to {high:+.2%}", flush=True
    )


def runs_of(results: Any) -> list[list[float]]:
    return [measurement["events"][0]["runs"] for measurement in results["measurements"]]


def slices(build: Build) -> None:
    """The spread is 1.48 times the median absolute deviation of the pairs' log ratios."""
    lengths = ["1ms", "2ms", "4ms", "8ms", "16ms"]
    modes: dict[str, list[str]] = {"in turn": []}
    modes.update({length: ["--lockstep", "--slice", length] for length in lengths})
    print("Spread of A against A in 40 pairs, and CPU time over that of running in turn")
    with tempfile.TemporaryDirectory() as folder:
        all_commands = workloads(build, folder, [1])
        with changing_load():
            for name, (command,) in all_commands.items():
                pairs: dict[str, list[tuple[float, ...]]] = {mode: [] for mode in modes}
                for mode in list(modes) * 4:
                    pairs[mode] += zip(*runs_of(compare(build, modes[mode], [command] * 2)))
                alone = statistics.median(a for a, _ in pairs["in turn"])
                for mode, found in pairs.items():
                    spread = 1.48 * statistics.median(abs(math.log(b / a)) for a, b in found)
                    cost = statistics.median(a for a, _ in found) / alone
                    print(f"  {name:<6}{mode:<9}{spread:7.2%}{cost:7.2f} x", flush=True)
    print()


def shared_caches(build: Build) -> None:
    """A program that lives in the caches, beside one that does not need them."""
    loop = f"{build.program('work')} {turns_for(build, RUN_SECONDS)}"
    print("CPU time in lockstep over that in turn, of a walk through memory")
    for kib in (256, 1024, 4096, 16384):
        trial_steps = 5_000_000
        took = usual_cpu_seconds([build.program("walk"), str(kib), str(trial_steps)])
        walk = f"{build.program('walk')} {kib} {int(trial_steps * RUN_SECONDS / took)}"
        modes: dict[str, tuple[list[str], str]] = {
            "in turn": ([], walk),
            "loop": (["--lockstep"], loop),
            "walk": (["--lockstep"], walk),
        }
        times: dict[str, list[float]] = {mode: [] for mode in modes}
        for mode in list(modes) * 5:
            times[mode] += runs_of(compare(build, modes[mode][0], [walk, modes[mode][1]], 4))[0]
        alone, by_loop, by_walk = (statistics.median(times[mode]) for mode in modes)
        print(f"  {kib:>6} KiB  beside a loop {by_loop / alone:.2f}, itself {by_walk / alone:.2f}")
    print()
