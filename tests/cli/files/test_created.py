"""Results files say when they were made."""

import datetime
import json
import pathlib
import time

import pytest

import support
from comparing import measurement, save, steady


def dated(path, created):
    results = json.loads(pathlib.Path(save(path, measurement(steady(1)))).read_text())
    pathlib.Path(path).write_text(json.dumps({**results, "created": created}))
    return path


@pytest.mark.parametrize("command", [["stat", "true"], ["compare", "-r", 1, "true", "true"]])
def test_the_time_is_saved_in_utc(hwtally, monkeypatch, command):
    monkeypatch.setenv("TZ", "AAA-9")
    before = time.time()
    hwtally(command[0], "--json", "out.json", *command[1:])
    text = support.load_results("out.json")["created"]
    created = datetime.datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z").timestamp()
    assert before - 2 <= created <= time.time()


def test_a_merge_keeps_the_latest_and_a_diff_that_of_the_new_file(hwtally):
    early, late = "2020-02-29T23:59:59Z", "2021-01-01T00:00:00Z"
    a, b = dated("a.json", early), dated("b.json", late)
    assert early in hwtally("report", a).stdout
    for command, created in [
        (["report", a], early),
        (["report", a, b], late),
        (["report", b, a], late),
        (["diff", b, a], early),
    ]:
        assert hwtally.json(*command)["created"] == created


def test_a_file_with_no_time_is_not_given_one(hwtally):
    assert "created" not in hwtally.json("report", save("old.json", measurement(steady(1))))
