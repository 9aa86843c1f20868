"""What was counted."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ._errors import Error, in_python_terms

Status = Literal["exact", "estimated", "partial", "simulated", "unavailable"]


@dataclass(frozen=True)
class Value:
    """One event's count, and how it was obtained.

    Attributes:
        name: The event, as it was requested.
        count: The count, or None if it is unavailable.
        status: "exact", "estimated", "partial" (a lower bound), "simulated" or "unavailable".
        unit: "count", "ns", "bytes" or "nJ".
        reason: Why the status is not exact, or None.
        remedy: What would make it exact, or None.
        native: The event that was really counted, or None.
        backend: What counted it, such as "perf_event" or "kpc"; or None.
        modes: "user", "kernel" or "user+kernel"; or None.
        coverage: The share of the time in which it was counted, from 0 to 1.
        efficiency_count: The part counted on efficiency cores, or None if that is not known.
    """

    name: str
    count: int | None
    status: Status
    unit: str
    reason: str | None
    remedy: str | None
    native: str | None
    backend: str | None
    modes: str | None
    coverage: float
    efficiency_count: int | None

    def __str__(self) -> str:
        unit = "" if self.unit == "count" else f" {self.unit}"
        amount = "" if self.count is None else f"{self.count:,}{unit}, "
        reason = f" ({self.reason}; {self.remedy})" if self.reason else ""
        return f"{self.name}: {amount}{self.status}{reason}"


class Counts(Mapping[str, Value]):
    """A Value for each event, in the order requested. Letter case does not matter in a key.

    The counts of a with statement are there once it has ended. Until then, and if the counting
    failed, looking at them raises Error.
    """

    def __init__(self) -> None:
        self._values: dict[str, Value] | Error = Error(
            "not-running", "the block has not ended yet", "use its counts after the with statement"
        )

    def _fill(self, values: list[dict[str, Any]]) -> Counts:
        self._values = {}
        for fields in values:
            fields["remedy"] = fields["remedy"] and in_python_terms(fields["remedy"])
            self._values.setdefault(fields["name"].lower(), Value(**fields))
        return self

    def _known(self) -> dict[str, Value]:
        if isinstance(self._values, Error):
            raise Error(*self._values.args)
        return self._values

    def __getitem__(self, event: str) -> Value:
        value = self._known().get(event.lower()) if isinstance(event, str) else None
        if value is None:
            raise KeyError(f"{event!r} is not among the events: {', '.join(self)}")
        return value

    def __iter__(self) -> Iterator[str]:
        return (value.name for value in self._known().values())

    def __len__(self) -> int:
        return len(self._known())

    def __str__(self) -> str:
        return "\n".join(map(str, self.values()))

    def __repr__(self) -> str:
        if isinstance(self._values, Error):
            return f"<Counts: {self._values.cause}>"
        counts = (f"{value.name}={value.count} {value.status}" for value in self.values())
        return f"<Counts: {', '.join(counts)}>"
