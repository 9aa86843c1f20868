"""Running compare and diff, and making up results files for them."""

import json
import pathlib
import shlex
import types

import support

MACHINE = {"cpu": "Model 1", "os": "Linux 6.1", "architecture": "x86_64"}


def line(*words):
    return shlex.join(str(word) for word in words)


def squeezed(text):
    """Undoes wrapping and alignment."""
    return " ".join(text.split())


def outcome(command, *arguments, **options):
    """Runs compare or diff. `events` has the comparisons by event, of the last pair if several."""
    run = command(arguments[0], "--json", "out.json", *arguments[1:], **options)
    results = support.load_results("out.json")
    comparisons = results.get("comparisons", [])
    return types.SimpleNamespace(
        results=results,
        measurements=results["measurements"],
        comparisons=comparisons,
        events={c["event"]: c for c in comparisons},
        screen=run.stdout,
        text=squeezed(run.stdout + run.stderr),
    )


def compare(command, *arguments, **options):
    return outcome(command, "compare", *arguments, **options)


def diff(command, old, new, *arguments, **options):
    """Each side is a measurement, a list of them, or the name of a file."""
    sides = {"old.json": old, "new.json": new}
    files = [side if isinstance(side, str) else save(name, side) for name, side in sides.items()]
    return outcome(command, "diff", *arguments, *files, **options)


def event(runs, name="instructions", status="exact", **more):
    made = {"name": name, "unit": "count", "status": status, "value": None}
    if status != "exact":
        made.update(reason=f"it was made {status}", remedy="make it again")
    if status != "unavailable":
        made.update(value=sum(runs) / len(runs), runs=runs)
    return {**made, **more}


def steady(value, name="instructions", status="exact", **more):
    return event([value] * 6, name, status, **more)


def measurement(*events, name="app", kind="command", **more):
    return {"name": name, "kind": kind, "events": list(events), **more}


def region(path, *events):
    names = path.split("/")
    return measurement(*events, name=names[-1], kind="region", path=names, calls=1)


def save(path, measurements, **machine):
    results = {
        "format": "hwtally",
        "version": 1,
        "machine": {**MACHINE, **machine},
        "measurements": measurements if isinstance(measurements, list) else [measurements],
    }
    pathlib.Path(path).write_text(json.dumps(results))
    return path
