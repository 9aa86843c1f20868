"""The simulator beside Valgrind's own tools: how fast it is, and whether its counts agree."""

from __future__ import annotations

import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Build, has, show

# Cachegrind's columns for each event.
COLUMNS = {
    "instructions": "Ir",
    "branches": "Bc Bi",
    "branch-misses": "Bcm Bim",
    "l1d-loads": "Dr",
    "l1d-misses": "D1mr",
    "l1d-store-misses": "D1mw",
    "l1i-misses": "I1mr",
    "llc-misses": "DLmr",
    "cache-references": "I1mr D1mr D1mw",
    "cache-misses": "ILmr DLmr DLmw",
}
ALL_EVENTS = ",".join(COLUMNS)
CACHES = ["--cache-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
PYTHON_JOB = """
import json
rows = [{"id": i, "name": f"row {i}", "tags": [i % 7, str(i)]} for i in range(2000)]
for _ in range(90):
    rows = sorted(json.loads(json.dumps(rows)), key=lambda row: row["name"])
"""


@contextmanager
def workloads() -> Iterator[dict[str, list[str]]]:
    """Commands of over a billion instructions each. The current folder holds their input."""
    dice = random.Random(1)
    letters = "etaoinshrdlucmfw"
    words = ["".join(dice.choices(letters, k=dice.randint(2, 9))) for _ in range(5000)]
    text = " ".join(dice.choices(words, [1 / (n + 1) for n in range(5000)], k=1_500_000))
    home = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("large").write_text(text)
        Path("small").write_text(text[:2_000_000])
        Path("job.py").write_text(PYTHON_JOB)
        yield {
            "gzip": ["/usr/bin/gzip", "-9", "-c", "large"],
            "xz": ["/usr/bin/xz", "-6", "-c", "small"],
            "Python": ["/usr/bin/python3", "job.py"],
        }
        os.chdir(home)


def fixed_environment(build: Build) -> dict[str, str]:
    """What hwtally gives a simulated program, for the peers."""
    command = [build.hwtally, "stat", "--simulate", "-e", "instructions", "/usr/bin/env"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return {**dict(line.split("=", 1) for line in lines), "LD_PRELOAD": ""}


def valgrind(tool: str, *options: str) -> list[str]:
    """Debian's valgrind is a script, which adds to the environment."""
    path = shutil.which("valgrind.bin") or shutil.which("valgrind") or "valgrind"
    saving = [] if tool == "none" else [f"--{tool}-out-file=peer.out"]
    return [path, f"--tool={tool}", "--vgdb=no", *saving, *options]


def cpu_seconds(command: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    quiet = subprocess.DEVNULL
    subprocess.run(command, check=True, env=environment, stdout=quiet, stderr=quiet)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed(build: Build) -> None:
    """record's time includes naming every instruction and saving the profile."""
    if not has("valgrind"):
        return
    record = [build.hwtally, "record", "--simulate", "--json", "out.json", "-e"]
    stat = [build.hwtally, "stat", "--simulate", "-e"]
    tables: dict[str, dict[str, list[str]]] = {
        "instructions": {
            "Callgrind": valgrind("callgrind"),
            "hwtally record": [*record, "instructions"],
            "hwtally stat": [*stat, "instructions"],
            "--tool=none": valgrind("none"),
            "native": [],
        },
        "all events": {
            "Callgrind": valgrind("callgrind", *CACHES, "--branch-sim=yes"),
            "Cachegrind": valgrind("cachegrind", *CACHES, "--branch-sim=yes"),
            "hwtally record": [*record, ALL_EVENTS],
            "hwtally stat": [*stat, ALL_EVENTS],
        },
    }
    environment = fixed_environment(build)
    with workloads() as commands:
        for name, command in commands.items():
            for events, tools in tables.items():
                rounds = [
                    {
                        tool: cpu_seconds(words + command, environment)
                        for tool, words in tools.items()
                    }
                    for _ in range(3)
                ]
                medians = {tool: statistics.median(one[tool] for one in rounds) for tool in tools}
                show(f"CPU time of {name}, {events}", medians, "s", "Callgrind")


def peer_totals(command: list[str], environment: dict[str, str]) -> dict[str, int]:
    cpu_seconds(command, environment)
    lines = Path("peer.out").read_text().splitlines()
    fields = {line.split(":")[0]: line.split()[1:] for line in lines if ": " in line}
    return dict(zip(fields["events"], map(int, fields["summary"])))


def agreement(build: Build) -> None:
    """Cachegrind is run as it comes, and without chasing jumps, which is how the others run."""
    if not has("valgrind"):
        return
    environment = fixed_environment(build)
    cachegrind = valgrind("cachegrind", *CACHES, "--branch-sim=yes")
    peers = {
        "Callgrind": valgrind("callgrind"),
        "Cachegrind": cachegrind,
        "no chasing": [*cachegrind, "--vex-guest-chase=no"],
    }
    with workloads() as commands:
        for name, command in commands.items():
            stat = [build.hwtally, "stat", "--simulate", "-e", ALL_EVENTS, "--json", "out.json"]
            cpu_seconds(stat + command, environment)
            events = json.loads(Path("out.json").read_text())["measurements"][0]["events"]
            totals = [peer_totals(words + command, environment) for words in peers.values()]
            print(f"{name:<20}{'hwtally':>16}" + "".join(f"{peer:>14}" for peer in peers))
            for event in events:
                columns = COLUMNS[event["name"]].split()
                sums = [sum(peer.get(column, 0) for column in columns) for peer in totals]
                gaps = [f"{event['value'] / n - 1:>+14.4%}" if n else " " * 14 for n in sums]
                print(f"  {event['name']:<18}{event['value']:>16,}" + "".join(gaps))
            print(flush=True)


def memory(build: Build) -> None:
    """The peak of the largest process: the simulator, or the command that makes the profile."""
    peaks = {}
    with workloads():
        for factor in (1, 10):
            Path("job.py").write_text(PYTHON_JOB.replace("range(90)", f"range({90 * factor})"))
            record = [build.hwtally, "record", "--simulate", "/usr/bin/python3", "job.py"]
            stat = [build.hwtally, "stat", "-e", "peak-rss", "--json", "out.json"]
            cpu_seconds(stat + record, dict(os.environ))
            (event,) = json.loads(Path("out.json").read_text())["measurements"][0]["events"]
            peaks[f"{factor} times the work"] = event["value"] / 2**20
    show("Peak memory of record --simulate on Python", peaks, "MiB", "1 times the work")
