"""The results file of a run of pytest, made from the library's reports."""

from __future__ import annotations

import contextlib
import json
import os
import platform
import shutil
from pathlib import Path
from typing import Any

from .. import Error

Document = dict[str, Any]

PYTHON = platform.python_version()
_UNDER_PYTHON = " under Python "


def of_rounds(reports: list[Document]) -> Document:
    """Each report is the running total after a round. Of several rounds, the first is a warm-up."""
    last = {**reports[-1], "written_by": reports[-1]["written_by"] + _UNDER_PYTHON + PYTHON}
    if len(reports) == 1:
        return last
    by_path = [{tuple(m["path"]): m for m in report["measurements"]} for report in reports]
    means = (_mean([each.get(path) for each in by_path]) for path in by_path[-1])
    return {**last, "measurements": [mean for mean in means if mean["calls"]]}


def python_of(path: Path) -> str | None:
    """The version of Python that ran the tests of a valid results file, if the file says."""
    writer = str(json.loads(path.read_bytes()).get("written_by"))
    return writer.partition(_UNDER_PYTHON)[2] or None


def _mean(totals: list[Any]) -> Document:
    """One region's runs. A total is None from before the region's first call."""
    rounds = len(totals) - 1
    first, last = totals[0] or {}, totals[-1]
    mean = {key: value for key, value in last.items() if key != "threads"}
    mean.update(metrics=[], events=[dict(event) for event in last["events"]])
    for key in {"calls", "items"} & set(last):
        mean[key] = -((first.get(key, 0) - last[key]) // rounds)  # rounded up, as `stat -r` does
    for index, event in enumerate(mean["events"]):
        if event["value"] is None:
            continue
        events = [total["events"][index] if total else {} for total in totals]
        sums = [each.get("value") or 0 for each in events]
        # The total of an event that takes turns is an estimate, which can fall.
        event["runs"] = [max(after - before, 0) for before, after in zip(sums, sums[1:])]
        event["value"] = sum(event["runs"]) / rounds
        event.pop("cores", None)
        for key in {"self", "efficiency_value"} & set(event):
            part = max(event[key] - events[0].get(key, 0), 0) / rounds
            event[key] = min(part, event["value"])
    return mean


def warn(document: Document, warning: str) -> None:
    document.setdefault("warnings", []).append(warning)
    document.setdefault("gate_warnings", [])


def leave_out(document: Document, tests: set[str]) -> None:
    """A test that failed or skipped itself did only some of its work."""
    document["measurements"] = [m for m in document["measurements"] if m["path"][0] not in tests]


def _cannot_save(path: Path, error: OSError) -> Error:
    cause = f"cannot write {path}: {error.strerror}"
    return Error("system", cause, "name a file in a folder that you can write to", error.errno)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".hwtally-{os.getpid()}")


def check_writable(name: str) -> Path:
    """Returns the whole path, since a test may change the working folder."""
    path = Path(os.path.realpath(os.path.expanduser(name)))
    if name == "-" or (os.path.exists(path) and not path.is_file()):
        raise Error("argument", f"--hwtally-json cannot save to '{name}'", "name a regular file")
    try:
        _draft_of(path).touch()
        _draft_of(path).unlink()
    except OSError as error:
        raise _cannot_save(path, error) from None
    return path


def to_text(document: Document) -> str:
    return json.dumps(document, indent=1) + "\n"


def save(document: Document, path: Path) -> None:
    """Replaces the file only once the new one is whole."""
    draft = _draft_of(path)
    try:
        draft.write_text(to_text(document))
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise _cannot_save(path, error) from None
