"""How to count, and its form for the extension."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Union

from . import _native

Events = Union[str, Iterable[str]]
PathName = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

_BACKENDS = {
    "auto": _native.BACKEND_AUTO,
    "perf_event": _native.BACKEND_PERF_EVENT,
    "kpc": _native.BACKEND_KPC,
    "recount": _native.BACKEND_RECOUNT,
    "system": _native.BACKEND_SYSTEM,
    "simulator": _native.BACKEND_SIMULATOR,
}
_SCOPES = {"thread": _native.SCOPE_THREAD, "process": _native.SCOPE_PROCESS}
_READ_METHODS = {
    "auto": _native.READ_AUTO,
    "syscall": _native.READ_SYSCALL,
    "direct": _native.READ_DIRECT,
}


@dataclass(frozen=True)
class Options:
    """Choices that few programs need to make.

    Attributes:
        backend: Where counts come from. "auto" is the least invasive that serves the events.
        read_method: On Linux, whether hardware counters are read with a system call.
        database_path: An Apple event database to use in place of the system's.
        kperf_path: On macOS, where to load kperf.framework from.
        kperfdata_path: The same for kperfdata.framework.
    """

    backend: Literal["auto", "perf_event", "kpc", "recount", "system", "simulator"] = "auto"
    read_method: Literal["auto", "syscall", "direct"] = "auto"
    database_path: PathName | None = None
    kperf_path: PathName | None = None
    kperfdata_path: PathName | None = None


def _choose(what: str, name: str, choices: dict[str, int]) -> int:
    if name not in choices:
        raise ValueError(f"{what} must be one of {', '.join(map(repr, choices))}, not {name!r}")
    return choices[name]


def _encode(path: PathName | None) -> bytes | None:
    return None if path is None else os.fsencode(path)


def native_options(
    options: Options | None,
    scope: str = "thread",
    allow_missing: bool = False,
    allow_multiplex: bool = False,
) -> _native._Options:
    options = Options() if options is None else options
    if not isinstance(options, Options):
        raise TypeError(f"options must be a hwtally.Options, not {type(options).__name__}")
    return (
        _choose("backend", options.backend, _BACKENDS),
        _choose("scope", scope, _SCOPES),
        (_native.ALLOW_MISSING if allow_missing else 0)
        | (_native.ALLOW_MULTIPLEX if allow_multiplex else 0),
        _choose("read_method", options.read_method, _READ_METHODS),
        _encode(options.kperf_path),
        _encode(options.kperfdata_path),
        _encode(options.database_path),
    )


def event_list(events: Events) -> str:
    if isinstance(events, str):
        return events
    if isinstance(events, bytes) or not isinstance(events, Iterable):
        raise TypeError(f"events must be a str or a list of them, not {type(events).__name__}")
    return ",".join(events)
