"""Which CPU this is, and which events it has. Nothing here needs root or touches a counter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from . import _native
from ._errors import Error
from ._options import Options, PathName, native_options


@dataclass(frozen=True)
class CatalogEvent:
    """An entry of the catalogue.

    Attributes:
        name: The name, as count() takes it.
        alias: Another name, or None.
        description: What it counts, or None.
        origin: "database" (Apple's), "kernel", "sysfs", "vendor" or "tracepoint".
        number: The selector, or None for a fixed event or a tracepoint.
        umask: In Apple's Intel databases, the unit mask.
        other: In those databases, bits 16 to 31 of the event-select register.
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
    other: int
    counters: int
    is_fixed: bool
    fallback: str | None
    errata: str | None


@dataclass(frozen=True)
class Database:
    """What a Catalog describes.

    In a mask, bit n stands for counter n, fixed ones first. Linux does not publish them, and has 0.

    Attributes:
        name: Such as "a14". On Linux, the core PMUs, or else "linux".
        marketing_name: Such as "Apple A14/M1". On Linux, the CPU's name.
        architecture: Such as "arm64".
        path: Where it was read from.
        fixed_counters: The mask of fixed counters.
        configurable_counters: The mask of configurable counters.
        power_counters: The mask of those that the power manager holds until they are forced.
    """

    name: str
    marketing_name: str
    architecture: str
    path: str
    fixed_counters: int
    configurable_counters: int
    power_counters: int


class Catalog:
    """This machine's native events, sorted by name; or, on any system, an Apple database's.

    Iterating gives each CatalogEvent, and `name in catalog` looks one up as find() does.

    Attributes:
        database: The chip that it describes.
    """

    def __init__(self, database_path: PathName | None = None) -> None:
        options = native_options(Options(database_path=database_path))
        self._catalog, database, events = _native.open_catalog(options)
        self.database = Database(**database)
        self._events = [CatalogEvent(**fields) for fields in events]

    def find(self, name: str) -> CatalogEvent:
        """The event of this name or alias, in any letter case. The Error suggests near names."""
        return CatalogEvent(**_native.find_event(self._catalog, name))

    def __contains__(self, name: str) -> bool:
        try:
            self.find(name)
        except Error:
            return False
        return True

    def __iter__(self) -> Iterator[CatalogEvent]:
        return iter(self._events)

    def __len__(self) -> int:
        return len(self._events)


@dataclass(frozen=True)
class CoreType:
    """One kind of core.

    Attributes:
        name: "Performance" on macOS. On Linux, the PMU, such as "cpu_atom".
        cpu_count: How many CPUs are of this kind.
        is_efficiency: Whether its counts go into Value.efficiency_count.
    """

    name: str
    cpu_count: int
    is_efficiency: bool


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
        core_types: Each kind of core, if the system says.
    """

    name: str
    id: str
    architecture: str
    os: str
    cpu_count: int
    is_virtual: bool
    is_translated: bool
    core_types: tuple[CoreType, ...]


def cpu() -> Cpu:
    """Describes this machine's processor."""
    fields = _native.identify_cpu()
    fields["core_types"] = tuple(CoreType(*each) for each in fields["core_types"])
    return Cpu(**fields)
