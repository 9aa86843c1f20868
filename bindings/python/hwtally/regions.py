"""Switching regions on, and reporting them, from within the program.

Reports cover the calls that have ended so far, on all threads of this process.
"""

from __future__ import annotations

import os
import tempfile

from . import _native
from ._options import Events, Options, PathName, event_list, native_options
from ._results import Results, parse_results

__all__ = ["are_enabled", "enable", "report", "save", "table"]


def enable(events: Events | None = None, *, options: Options | None = None) -> None:
    """Switches regions on for the rest of the process.

    With no events, it counts those of the environment if that has switched regions on, and
    otherwise the defaults. Once regions are on, asking for other events raises Error.
    """
    settings = native_options(options, allow_missing=True, allow_multiplex=True)
    _native.enable_regions(None if events is None else event_list(events), settings)


def are_enabled() -> bool:
    """Whether regions are on, through enable() or the environment."""
    return _native.regions_are_enabled()


def save(path: PathName) -> None:
    """Saves a results file. In the path, %p, %h and %r are the pid, the host and the MPI rank."""
    _native.save_regions(os.fsencode(path))


def table() -> str:
    """The report as text, as the library prints it at exit."""
    return _native.region_table()


def report(*, parts: bool = False) -> Results:
    """The report as the rows that read_results gives. With parts, each thread has rows too."""
    return parse_results(_as_json(), "the report", parts)


def _as_json() -> bytes:
    # By descriptor, since under sudo the library opens a path as the user who ran sudo.
    with tempfile.TemporaryFile() as file:
        save(f"/dev/fd/{file.fileno()}")
        file.seek(0)
        return file.read()
