"""Where names become the keys of an export, a repeated one must not hide another's value."""

import json
import pathlib


def test_bencher_keeps_every_value(hwtally):
    long = "é" * 40
    names = ["wall-time", "latency", long + "1", long + "2"]
    events = [{"name": name, "status": "exact", "value": n} for n, name in enumerate(names)]
    same = [{"name": name, "kind": "command", "events": events} for name in ["a", "a", "a #2"]]
    head = {"format": "hwtally", "version": 1, "machine": {"cpu": "c", "os": "o"}}
    pathlib.Path("saved").write_text(json.dumps({**head, "measurements": same}))
    exported = json.loads(hwtally("report", "--bencher", "-", "saved", encoding="utf-8").stdout)
    measures = ["latency", "latency #2", "é" * 32, "é" * 30 + " #2"]
    values = {name: {"value": n} for n, name in enumerate(measures)}
    assert exported == {"a": values, "a #2": values, "a #2 #2": values}
