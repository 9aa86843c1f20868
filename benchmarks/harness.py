"""What the benchmarks share: running commands in turn, and printing ratios."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Build:
    folder: Path

    @property
    def hwtally(self) -> str:
        return str(self.folder / "hwtally")

    def program(self, name: str) -> str:
        return str(self.folder / "benchmarks" / f"bench_{name}")


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def figures_of(*command: object) -> dict[str, float]:
    """The lines that one of the C programs prints, by name."""
    rows = (line.split("\t") for line in output_of(*command).splitlines())
    return {row[1]: float(row[2]) for row in rows if len(row) == 3}


def wall_and_cpu_seconds(command: list[str]) -> tuple[float, float]:
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    pid = os.posix_spawnp(command[0], command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def seconds_for(command: list[str]) -> float:
    return wall_and_cpu_seconds(command)[0]


def usual_cpu_seconds(command: list[str]) -> float:
    """For sizing a workload, which neither waiting for a CPU nor a slow second must shrink."""
    return statistics.median(wall_and_cpu_seconds(command)[1] for _ in range(31))


def race(commands: dict[str, list[str]], rounds: int) -> dict[str, float]:
    """The median wall time of each command, in ms, after one round that is not counted."""
    names = list(commands)
    times: dict[str, list[float]] = {name: [] for name in names}
    for turn in range((rounds + 1) * len(names)):
        name = names[(turn + turn // len(names)) % len(names)]
        times[name].append(1000 * seconds_for(commands[name]))
    return {name: statistics.median(runs[1:]) for name, runs in times.items()}


def turns_for(build: Build, seconds: float) -> int:
    """The argument that makes bench_work take about this long."""
    sample = 100_000_000
    return int(sample * seconds / usual_cpu_seconds([build.program("work"), str(sample)]))


def has(peer: str) -> bool:
    found = shutil.which(peer) is not None
    if not found:
        print(f"skipped: {peer} is not installed\n")
    return found


def show(title: str, figures: dict[str, float], unit: str, base: str) -> None:
    """Prints each figure with its ratio to the base's."""
    if not figures:
        return
    print(title)
    for name, value in figures.items():
        ratio = f"{value / figures[base]:8.3f} x" if figures.get(base) else ""
        print(f"  {name:<28}{value:>12,.3f} {unit:<4}{ratio}")
    print(flush=True)
