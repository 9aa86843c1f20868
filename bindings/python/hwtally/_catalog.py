"""Which CPU this is, and which events it has. Nothing here needs root or touches a counter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from . import _native
from ._errors import Error
from ._options import Options, PathName, native_options


@dataclass(frozen=True)
class Event:
    """An entry of the catalogue.

    Attributes:
        name: The name, as count() takes it.
        alias: Another name, or None.
        description: What it counts, or None.
        origin: "database" (Apple's), "kernel", "sysfs", "vendor" or "tracepoint".
        number: The selector, or None for a fixed event or a tracepoint.
        umask: In Apple's Intel databases, the unit mask.
        counters: Bit n is set if it may use counter n. It is 0 where the kernel chooses.
        is_fixed: Whether it has a counter of its own.
        fallback: For a fixed event, its configurable equivalent; or None.
        errata: Known faults in its counts, or None.
    """

    name: str
    alias: str | None
    description: str | None
    origin: str
    number: int | None
    umask: int
    counters: int
    is_fixed: bool
    fallback: str | None
    errata: str | None


class Catalog:
    """This machine's native events, sorted by name; or, on any system, an Apple database's.

    Iterating gives each Event, and `name in catalog` looks one up as find() does.

    Attributes:
        name: The database's name, such as "a14". On Linux, the core PMUs, or else "linux".
    """

    def __init__(self, database_path: PathName | None = None) -> None:
        options = native_options(Options(database_path=database_path))
        self._catalog, self.name, events = _native.open_catalog(options)
        self._events = [Event(**fields) for fields in events]

    def find(self, name: str) -> Event:
        """The event of this name or alias, in any letter case. The Error suggests near names."""
        return Event(**_native.find_event(self._catalog, name))

    def __contains__(self, name: str) -> bool:
        try:
            self.find(name)
        except Error:
            return False
        return True

    def __iter__(self) -> Iterator[Event]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._events)


@dataclass(frozen=True)
class Cpu:
    """This machine's processor.

    Attributes:
        name: Such as "Apple M1".
        id: On macOS, the database's file name. On Linux, the vendor, family and model.
        architecture: "arm64" or "x86_64".
        os: Such as "macOS 15.4".
        cpu_count: The number of CPUs.
        is_virtual: Whether this is known to be a virtual machine.
        is_translated: Whether this is Rosetta, and so an emulated Intel CPU.
        core_types: The name and the number of each kind of core, if the system says.
    """

    name: str
    id: str
    architecture: str
    os: str
    cpu_count: int
    is_virtual: bool
    is_translated: bool
    core_types: list[tuple[str, int]]


def cpu() -> Cpu:
    """Describes this machine's processor."""
    return Cpu(**_native.identify_cpu())
