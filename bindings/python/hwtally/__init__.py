"""The CPU's performance counters on macOS and Linux.

    with hwtally.count("instructions,page-faults") as counts:
        work()
    counts["page-faults"].count  # None if unavailable; also .status, .reason and .remedy

    with hwtally.region("parse"):  # or as a decorator
        parse()

A value that could not be measured is None, with a reason and a remedy. It is never 0.

PYTEST_DONT_REWRITE: pytest would otherwise warn if this was imported before its plugin.
"""

from . import regions
from ._catalog import Catalog, CatalogEvent, CoreType, Cpu, Database, cpu
from ._counters import Counters, count
from ._errors import Error
from ._native import VERSION, Snapshot
from ._options import Options
from ._region import region
from ._results import Results, Row, read_results
from ._values import Counts, Status, Value

__version__ = VERSION

__all__ = [
    "Catalog",
    "CatalogEvent",
    "CoreType",
    "Counters",
    "Counts",
    "Cpu",
    "Database",
    "Error",
    "Options",
    "Results",
    "Row",
    "Snapshot",
    "Status",
    "Value",
    "count",
    "cpu",
    "read_results",
    "region",
    "regions",
]
