#!/usr/bin/env python3
"""Checks that src/ and cli/ include each other only as docs/architecture.md says."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

# From the top down. A folder may use its own line and those below, and its subfolders go with it.
LAYERS = [
    "cli",
    "cli/commands",
    "cli/options",
    "cli/formats",
    "cli/views",
    "cli/sample",
    "cli/measure",
    "cli/symbols",
    "cli/profile",
    "cli/process",
    "cli/support",
    "src/regions src/bench",
    "src/results src/text src/metrics src/stats",
    "src/counters",
    "src/apple src/linux src/simulated",
    "src/events",
    "src/os src/base",
]
DEPTHS = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer.split()}

# The library's private headers that any of the command may include. A folder stands for all in it.
SHARED_HEADERS = """
    base/ events/ metrics/ results/ simulated/ stats/ text/
    apple/encode.h counters/system.h os/file_time.h os/posix.h os/system_library.h os/user.h
    regions/protocol.h
""".split()

# Those that only one system's half of the command may include: a file or folder of that name.
SYSTEM_HEADERS = {
    "darwin": """
        apple/database.h apple/kpc.h apple/kpc_plan.h apple/machine.h apple/owner_lock.h
        apple/recount.h os/apple_paths.h os/darwin.h
    """.split(),
    "linux": """
        linux/diagnose.h linux/plan.h linux/pmu.h linux/set.h linux/tracepoint.h linux/vendor.h
        os/linux.h
    """.split(),
}


class Include(NamedTuple):
    place: str
    source: PurePosixPath
    header: PurePosixPath


def find_includes(top: Path) -> Iterator[Include]:
    for path in sorted([*top.glob("src/**/*.[ch]"), *top.glob("cli/**/*.[ch]")]):
        source = PurePosixPath(path.relative_to(top))
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = re.match(r'\s*#\s*include\s*["<]([^">]+)', line)
            for root in (path.parent, top / "src", top / "cli"):
                if match and (root / match[1]).is_file():
                    header = PurePosixPath((root / match[1]).resolve().relative_to(top))
                    yield Include(f"{source}:{number}", source, header)
                    break


def layer_folder(path: PurePosixPath) -> str:
    return "/".join(path.parent.parts[:2])


def is_offered(include: Include) -> bool:
    offered = list(SHARED_HEADERS)
    for system, headers in SYSTEM_HEADERS.items():
        if any(part.startswith(system) for part in include.source.parts):
            offered += headers
    return str(include.header.relative_to("src")).startswith(tuple(offered))


def check_include(include: Include) -> str:
    """What is wrong with it, or an empty string."""
    user, used = layer_folder(include.source), layer_folder(include.header)
    for folder in (user, used):
        if folder not in DEPTHS:
            return f"{folder} is in no layer; add it to LAYERS"
    if DEPTHS[used] < DEPTHS[user]:
        return f"{user} includes {include.header}, which is in a layer above it"
    if user.startswith("cli") and used.startswith("src") and not is_offered(include):
        return f"{include.header} is private to the library, or to another system's code"
    return ""


def check_cycles(includes: list[Include]) -> Iterator[str]:
    graph: graphlib.TopologicalSorter[PurePosixPath] = graphlib.TopologicalSorter()
    for include in includes:
        if include.source.parent != include.header.parent:
            graph.add(include.header.parent, include.source.parent)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        yield "these folders include each other: " + " -> ".join(map(str, error.args[1]))


def main() -> int:
    top = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()
    includes = list(find_includes(top))
    problems = [f"{one.place}: {problem}" for one in includes if (problem := check_include(one))]
    problems += check_cycles(includes)
    print(*problems, sep="\n", end="\n" if problems else "")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
