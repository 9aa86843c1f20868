"""A profile that is written here, so that every figure is known."""

import json
import pathlib

# The thread, the frames from the outermost, and the samples.
STACKS = [
    ("boss", "main parse hash", 300),
    ("boss", "main store hash", 100),
    ("boss", "main walk walk walk", 350),
    ("helper", "main store", 250),
]
PERIOD = 10


def make(stacks=STACKS, event="page-faults"):
    names = sorted({name for _, path, _ in stacks for name in path.split(" ")})
    threads = sorted({thread for thread, _, _ in stacks})
    profile = {
        "period": PERIOD,
        "unwind": "fp",
        "lost": 0,
        "throttled": 0,
        "frames": [
            {"function": name, "module": "/bin/prog", "file": "prog.c", "line": i + 1}
            for i, name in enumerate(names)
        ],
        "threads": [{"pid": 7, "id": 7 + i, "name": name} for i, name in enumerate(threads)],
        "stacks": [
            {
                "thread": threads.index(thread),
                "samples": samples,
                "value": samples * PERIOD,
                "frames": [names.index(name) for name in reversed(path.split(" "))],
            }
            for thread, path, samples in stacks
        ],
    }
    total = sum(stack["value"] for stack in profile["stacks"])
    value = {"name": event, "unit": "count", "value": total, "runs": [total]}
    value.update(status="estimated", reason="sampled", remedy="count")
    measurement = {"name": "prog", "kind": "profile", "events": [value], "profile": profile}
    machine = {"cpu": "Some CPU", "os": "Some OS"}
    return {"format": "hwtally", "version": 1, "machine": machine, "measurements": [measurement]}


def save(results, path="a.json"):
    pathlib.Path(path).write_text(json.dumps(results))
    return path


def rows(run):
    return [" ".join(line.split()) for line in run.stdout.splitlines()]


def folded(hwtally, *arguments):
    lines = hwtally("report", "--folded", "-", *arguments).stdout.splitlines()
    return {path: int(value) for path, value in (line.rsplit(" ", 1) for line in lines)}
