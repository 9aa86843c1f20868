"""The table in pytest's summary."""

from __future__ import annotations

from .. import Results, Row
from .._errors import in_python_terms

_MOST_ROWS = 20
_MARKS = {"estimated": "~", "partial": ">"}


def _cell(row: Row | None) -> str:
    if row is None or row["value"] is None:
        return "n/a"
    return f"{_MARKS.get(row['status'], '')}{row['value']:,.0f}"


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _notes(rows: list[Row]) -> list[str]:
    events_by_note: dict[tuple[str, str], dict[str, None]] = {}
    for row in rows:
        if row["reason"]:
            advice = f"{row['reason']}; {in_python_terms(row['remedy'] or '')}"
            events_by_note.setdefault((row["status"], advice), {})[row["event"]] = None
    return [
        f"{status.capitalize()}: {', '.join(events)}: {advice}"
        for (status, advice), events in events_by_note.items()
    ]


def lines(results: Results, show_all: bool) -> list[str]:
    """A row for each test and each region in it, the costliest first; then notes and warnings."""
    rows = [row for row in results if not row["is_metric"]]
    units = {row["event"]: row["unit"] for row in rows if row["value"] is not None}
    by_name: dict[str, dict[str, Row]] = {}
    for row in rows:
        by_name.setdefault(row["name"], {})[row["event"]] = row
    ranking = "instructions" if "instructions" in units else next(iter(units), "")
    names = list(by_name)
    if ranking:
        names.sort(key=lambda name: -(by_name[name][ranking]["value"] or 0))
    shown = names if show_all else names[:_MOST_ROWS]

    grid = [[event if unit == "count" else f"{event} ({unit})" for event, unit in units.items()]]
    grid += [[_cell(by_name[name].get(event)) for event in units] for name in shown]
    widths = [max(map(len, column)) for column in zip(*grid)]
    text = [
        "  ".join([*map(str.rjust, cells, widths), name])
        for cells, name in zip(grid, ["test", *shown])
    ]
    if len(shown) < len(names):
        text.append(f"... and {len(names) - len(shown):,} more, which -v lists")
    notes = _notes(rows) + [f"Warning: {warning}" for warning in results.warnings]
    return [_printable(line) for line in (text if names else ["No test was counted."]) + notes]
