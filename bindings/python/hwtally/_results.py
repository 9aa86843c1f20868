"""Reading a results file into rows."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterator
from typing import Any, NoReturn, TypedDict, get_args

from ._errors import Error
from ._options import PathName
from ._values import Status

_FORMAT_VERSION = 1
_LARGEST_FILE = 512 << 20
_PARTS = {"threads": "thread", "cpus": "cpu", "intervals": "interval", "sources": "source"}
_GIVE_A_SAVED_FILE = "give a file that hwtally saved, whole"


class Row(TypedDict):
    """One event or metric of one measurement. What a measurement does not have is None.

    Keys:
        kind: "command", "region", "benchmark" or "profile".
        name: The measurement's name. A region's is its path, as in "probe > hash".
        part: None for the whole measurement; or such as "thread 4242" or "cpu 0".
        event: The name of the event or the metric.
        value: The mean of the runs, or a region's total. None if it is unavailable.
        unit: "count", "ns", "bytes" or "nJ"; for a metric, its own unit or else "ratio".
        status: How the value was obtained, as in Value.
        self: For a region, the part of the value outside inner regions.
        calls, items: The work of a region, or of one run of a benchmark.
        runs: Each run's count, with None for one that was not measured.
        is_metric: Whether this is a metric, rather than an event.
        is_old: Whether this is the earlier side of a diff.
        reason, remedy: Why the status is not exact, and what would make it so.
    """

    kind: str
    name: str
    part: str | None
    event: str
    value: float | None
    unit: str
    status: Status
    self: float | None
    calls: int | None
    items: int | None
    runs: list[int | None] | None
    is_metric: bool
    is_old: bool
    reason: str | None
    remedy: str | None


class Results(list[Row]):
    """A list of Row, which pandas.DataFrame takes as it is.

    Attributes:
        machine: Where the results were measured, with the keys of the file.
        warnings: The warnings of the file and of its measurements.
    """

    machine: dict[str, Any]
    warnings: list[str]


class _Damage(Exception):
    pass


def _checked(key: str, value: Any, types: tuple[type, ...]) -> Any:
    # Some programs write every number with a point.
    if type(value) is float and int in types and float not in types and value.is_integer():
        return int(value)
    if type(value) not in types or value in (math.inf, -math.inf):
        raise _Damage(f'"{key}" cannot hold {json.dumps(value)[:60]}')
    return value


def _optional(owner: dict[str, Any], key: str, *types: type) -> Any:
    return _checked(key, owner.get(key), (*types, type(None)))


def _required(owner: dict[str, Any], key: str, *types: type) -> Any:
    if owner.get(key) is None:
        raise _Damage(f'"{key}" is missing')
    return _optional(owner, key, *types)


def _list(owner: dict[str, Any], key: str, *types: type) -> list[Any]:
    return [_checked(key, item, types) for item in _optional(owner, key, list) or []]


def _rows_of(
    whole: dict[str, Any], owner: dict[str, Any], part: str | None, parts: bool
) -> Iterator[Row]:
    name = " > ".join(_list(whole, "path", str)) or _required(whole, "name", str)
    _required(owner, "events", list)
    for key in ("events", "metrics"):
        for entry in _list(owner, key, dict):
            status = _required(entry, "status", str)
            if status not in get_args(Status):
                raise _Damage(f'"status" cannot be {json.dumps(status)[:60]}')
            known = {} if status == "unavailable" else entry
            yield Row(
                kind=_required(whole, "kind", str),
                name=name,
                part=part,
                event=_required(entry, "name", str),
                value=_required(entry, "value", int, float) if known else None,
                unit=_optional(entry, "unit", str) or ("ratio" if key == "metrics" else "count"),
                status=status,
                self=_optional(known, "self", int, float),
                calls=_optional(owner, "calls", int),
                items=_optional(owner, "items", int),
                runs=_list(known, "runs", int, type(None)) or None,
                is_metric=key == "metrics",
                is_old=bool(_optional(whole, "old", bool)),
                reason=_optional(entry, "reason", str),
                remedy=_optional(entry, "remedy", str),
            )
    for key, word in _PARTS.items() if parts else ():
        for inner in _list(owner, key, dict):
            label = {"intervals": "end_ns", "sources": "name"}.get(key, "id")
            own = f"{word} {_required(inner, label, int, str)}"
            yield from _rows_of(whole, inner, f"{part} {own}" if part else own, parts)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"it has {name}, where hwtally writes null")


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        keys = [key for key, _ in pairs]
        for key in members:
            keys.remove(key)
        raise ValueError(f"it has the key {json.dumps(keys[0])[:60]} twice")
    return members


def results_of(document: dict[str, Any], parts: bool = False) -> Results:
    results = Results()
    results.machine = _optional(document, "machine", dict) or {}
    results.warnings = list(_list(document, "warnings", str))
    _required(document, "measurements", list)
    for measurement in _list(document, "measurements", dict):
        results.extend(_rows_of(measurement, measurement, None, parts))
        results.warnings += _list(measurement, "warnings", str)
    return results


def parse_results(text: bytes, origin: str, parts: bool) -> Results:
    try:
        document = json.loads(
            text, parse_constant=_refuse_constant, object_pairs_hook=_refuse_repeated_keys
        )
    except UnicodeDecodeError as error:
        remedy = "save it as UTF-8, or unpack it if it is compressed"
        raise Error("syntax", f"{origin} is not text: {error}", remedy) from None
    except (ValueError, RecursionError) as error:
        problem = f"is not valid JSON: {error}" if text else "is empty"
        raise Error("syntax", f"{origin} {problem}", _GIVE_A_SAVED_FILE) from None
    if not isinstance(document, dict) or document.get("format") != "hwtally":
        cause = f"{origin} is JSON, but not a hwtally results file"
        raise Error("syntax", cause, _GIVE_A_SAVED_FILE)
    try:
        version = _required(document, "version", int)
        if version > _FORMAT_VERSION:
            cause = f"{origin} has format version {version}, which is later than {_FORMAT_VERSION}"
            raise Error("unsupported", cause, "upgrade hwtally")
        return results_of(document, parts)
    except (_Damage, RecursionError) as damage:
        remedy = "use the file as hwtally saved it, or measure again"
        raise Error("syntax", f"{origin} is damaged: {damage}", remedy) from None


def read_results(path: PathName, *, parts: bool = False) -> Results:
    """Reads a results file of any release, as a Row for each event and metric of each measurement.

        table = pandas.DataFrame(hwtally.read_results("out.json"))

    With parts, each thread, CPU, interval and merged file has rows too, after those of its total.
    """
    name = os.fsdecode(path)
    try:
        with open(name, "rb") as file:
            text = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        cause = f"cannot read {name}: {error.strerror}"
        raise Error("system", cause, "check the path", error.errno) from None
    if len(text) > _LARGEST_FILE:
        cause = f"{name} is larger than 512 MiB, the most that a results file may be"
        raise Error("limit", cause, "measure fewer regions, threads or intervals")
    return parse_results(text, name, parts)
