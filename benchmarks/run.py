"""Runs hwtally and its peers in turn, and prints ratios. docs/performance.md has the method."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Callable

import commands
import library
import profiles
import python_package
import regions
import rust_crate
import simulation
import verdicts
from harness import Build

PARTS: dict[str, Callable[[Build], None]] = {
    "reads": library.reads,
    "rust": rust_crate.reads,
    "opening": library.opening,
    "scaling": library.scaling,
    "database": library.database,
    "model": library.model,
    "python": python_package.regions,
    "start-up": commands.start_up,
    "each-run": commands.each_run,
    "region-memory": regions.memory,
    "profiles": profiles.whole_stacks,
    "verdicts": verdicts.trials,
    "slices": verdicts.slices,
    "shared-caches": verdicts.shared_caches,
    "simulator-speed": simulation.speed,
    "simulator-counts": simulation.agreement,
    "simulator-memory": simulation.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with the benchmarks in it")
    parser.add_argument("parts", nargs="*", help=f"some of: {' '.join(PARTS)}")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part not in PARTS:
            parser.error(f"there is no part named {part}; try one of: {' '.join(PARTS)}")
    commands.versions()
    for part in arguments.parts or PARTS:
        PARTS[part](Build(arguments.build.resolve()))


if __name__ == "__main__":
    main()
