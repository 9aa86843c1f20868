"""read_results, against the command's own reading of the same files."""

import csv
import io
import json
import pathlib

import pytest

import hwtally
from programs import HWTALLY, SOURCE, run

RELEASED = SOURCE / "tests/released/1.0"
COMMAND = (RELEASED / "command.json").read_text()


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.json")), ids=lambda path: path.name)
def test_the_files_of_1_0_give_the_commands_values(path):
    run(HWTALLY, "report", "--csv", "out.csv", path)
    records = csv.DictReader(io.StringIO(pathlib.Path("out.csv").read_text()))
    records = [record for record in records if record["kind"] != "comparison"]
    expected = {(r["event"], r["status"], r["value"] and json.loads(r["value"])) for r in records}
    rows = hwtally.read_results(path, parts=True)
    events = [row for row in rows if not row["is_metric"] and row["kind"] != "profile"]
    for row in events:
        assert (
            row["event"],
            row["status"],
            "" if row["value"] is None else row["value"],
        ) in expected
    saved = json.loads(path.read_text())["measurements"]
    wholes = [row for row in rows if row["part"] is None]
    assert len(wholes) == sum(len(each["events"] + each["metrics"]) for each in saved)
    assert wholes == hwtally.read_results(path)


def test_pandas_takes_the_rows():
    pandas = pytest.importorskip("pandas")
    run(HWTALLY, "stat", "-r", 3, "-e", "page-faults,energy", "--json", "out.json", "true")
    table = pandas.DataFrame(hwtally.read_results("out.json")).set_index("event")
    assert table.value["page-faults"] == pytest.approx(sum(table.runs["page-faults"]) / 3)
    assert pandas.isna(table.value["energy"]) and table.remedy["energy"]


def edited(**members):
    document = json.loads(COMMAND)
    document["measurements"][0]["events"][0].update(members)
    return json.dumps(document)


def test_an_unavailable_value_is_none_whatever_the_file_holds():
    pathlib.Path("in.json").write_text(edited(status="unavailable", value=0))
    row = hwtally.read_results("in.json")[0]
    assert row["value"] is None and row["runs"] is None


def test_whole_numbers_may_have_a_point():
    pathlib.Path("in.json").write_text(json.dumps(json.loads(COMMAND, parse_int=float)))
    assert hwtally.read_results("in.json") == hwtally.read_results(RELEASED / "command.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_reads_the_same(encoding):
    pathlib.Path("in.json").write_bytes(COMMAND.replace("\n", "\r\n").encode(encoding))
    assert hwtally.read_results("in.json") == hwtally.read_results(RELEASED / "command.json")


@pytest.mark.parametrize(
    "text, cause",
    [
        (None, "No such file"),
        ("", "is empty"),
        (COMMAND[:300], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "not a hwtally results file"),
        ("\x1f\x8b\x08\x08\xff", "not text"),
        (COMMAND.replace('"version": 1', '"version": 2'), "version 2"),
        (COMMAND.replace('"version": 1', '"version": 1, "version": 1'), '"version" twice'),
        (edited(value="1,000"), '"value" cannot hold "1,000"'),
        (edited(value=None), '"value" is missing'),
        (edited(value=float("nan")), "NaN"),
        (edited(status="fine"), '"status" cannot be'),
        (edited(runs=[[]]), '"runs" cannot hold'),
    ],
    ids=lambda text: str(text)[:24],
)
def test_a_bad_file_is_explained(text, cause):
    if text is not None:
        pathlib.Path("in.json").write_bytes(text.encode("latin-1"))
    error = pytest.raises(hwtally.Error, hwtally.read_results, "in.json").value
    assert cause in error.cause and "in.json" in error.cause and error.remedy
