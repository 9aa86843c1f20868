"""A read through the Rust crate, beside one from C."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from harness import Build, has, output_of, show

READS = 100_000


def per_read(build: Build, program: object) -> float:
    """Simulated instructions for one turn of the program's loop."""
    stat = build.hwtally, "stat", "--simulate", "-e", "instructions", "-o", "/dev/null"

    def total(reads: int) -> float:
        results = json.loads(output_of(*stat, "--json", "-", program, reads))
        return float(results["measurements"][0]["events"][0]["value"])

    return round((total(2 * READS) - total(READS)) / READS, 1)


def reads(build: Build) -> None:
    if sys.platform == "darwin" or not has("cargo"):
        return
    manifest, target = Path(__file__).parent / "rust/Cargo.toml", build.folder / "rust"
    output_of("cargo", "build", "-q", "-r", "--manifest-path", manifest, "--target-dir", target)
    programs = {"C": build.program("read_loop"), "Rust": target / "release/read-loop"}
    figures = {name: per_read(build, program) for name, program in programs.items()}
    show("Instructions for one read and its loop, under the simulator", figures, "", "C")
