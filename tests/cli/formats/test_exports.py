"""Each export against its format, and against names that try to be more than text."""

import csv
import html
import io
import json
import pathlib
import platform
import re
import shutil
import statistics
import subprocess

import pytest

import host
from comparing import compare, diff, event, line, measurement, region, save, steady
from support import WORKLOAD

ONCE = ("-e", "page-faults", "-r", 1, "--warmup", 0)


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return program


def read(path):
    return pathlib.Path(path).read_bytes().decode()


def strict_json(text):
    def unique(pairs):
        assert len(dict(pairs)) == len(pairs), pairs
        return dict(pairs)

    return json.loads(text, object_pairs_hook=unique, parse_constant=pytest.fail)


def csv_rows(text):
    rows = list(csv.DictReader(io.StringIO(text), strict=True))
    assert all(None not in row and None not in row.values() for row in rows)
    return rows


def exported(hwtally, option, new, old=None):
    """With - as the file, standard output holds the export alone."""
    return hwtally("diff", option, "-", save("a", old or new), save("b", new)).stdout


def rendered(path):
    """As GitHub's own parser sees it, with nothing filtered out."""
    extensions = ["-e", "table", "-e", "strikethrough", "-e", "autolink"]
    return subprocess.check_output([needs("cmark-gfm"), "--unsafe", *extensions, path]).decode()


def test_hyperfine_has_the_shape_of_the_real_one(hwtally):
    command = [needs("hyperfine"), "-N", "-r", "2", "-L", "n", "1,2", "--export-json", "real"]
    subprocess.run([*command, "true {n}"], check=True, capture_output=True)
    compare(hwtally, "-r", 2, "--scan", "n=1,2", "--hyperfine", "ours", "true {n}")
    real, ours = (strict_json(read(name))["results"] for name in ("real", "ours"))
    assert len(ours) == 2
    for theirs, mine in zip(real, ours):
        theirs.pop("memory_usage_byte", None)  # only in later versions
        assert list(mine) == list(theirs)
        for key in ("command", "exit_codes", "parameters"):
            assert mine[key] == theirs[key]
        assert all(mine[key] >= 0 for key in ("mean", "stddev", "median", "user", "system"))


def test_hyperfine_gets_seconds_whatever_was_asked_for(hwtally):
    found = compare(hwtally, "-e", "faults", "-r", 3, "-i", "--hyperfine", "h", "true", "false")
    result = strict_json(read("h"))["results"][1]
    events = {e["name"]: e for e in found.measurements[1]["events"]}
    times = [ns / 1e9 for ns in events["wall-time"]["runs"]]
    assert result.pop("times") == pytest.approx(times)
    assert (result.pop("command"), result.pop("exit_codes")) == ("false", [1, 1, 1])
    expected = {
        "mean": statistics.mean(times),
        "stddev": statistics.stdev(times),
        "median": statistics.median(times),
        "user": events["user-time"]["value"] / 1e9,
        "system": events["system-time"]["value"] / 1e9,
        "min": min(times),
        "max": max(times),
    }
    assert result == pytest.approx(expected)


def test_hyperfine_needs_wall_times(hwtally):
    save("a", measurement(steady(1)))
    assert "wall times" in hwtally.refuses("diff", "--hyperfine", "h", "a", "a")
    assert not pathlib.Path("h").exists()


MIXED = [
    measurement(
        event([10, 20, 30], "wall-time", unit="ns"),
        event([2**60 + 1] * 3, value=2**60 + 1),
        event([5, 5, 5], "branches", "estimated"),
        event([5, 5, 5], "cycles", "partial"),
        event([], "energy", "unavailable"),
    ),
    region("app", event([7])),
    measurement(event([100]), name="sort", kind="benchmark", calls=2, items=50),
    measurement(event([1]), name="failed", exit_codes=[1]),
    measurement(event([1]), name="cut short", interrupted=True),
]
EARLIER = measurement(event([999]))


def test_bencher_gets_only_what_belongs_in_a_history(hwtally):
    assert strict_json(exported(hwtally, "--bencher", MIXED, EARLIER)) == {
        "app": {
            "latency": {"value": 20, "lower_value": 10, "upper_value": 30},
            "instructions": dict.fromkeys(["value", "lower_value", "upper_value"], 2**60 + 1),
            "branches-estimated": {"value": 5, "lower_value": 5, "upper_value": 5},
        },
        "app (region)": {"instructions": {"value": 7}},
        "sort": {"instructions": {"value": 2}},
    }


def test_bencher_names_are_cut_to_its_limits_and_stay_apart(hwtally):
    long_ones = [measurement(steady(1, "e" * 99), name="n" * 2000 + end) for end in "ab"]
    found = strict_json(exported(hwtally, "--bencher", long_ones))
    assert len(found) == 2 and max(map(len, found)) <= 1024
    assert [list(measures) for measures in found.values()] == [["e" * 64]] * 2


def test_github_benchmark_gets_only_what_belongs_in_a_history(hwtally):
    entries = strict_json(exported(hwtally, "--github-benchmark", MIXED, EARLIER))
    assert entries[0] == {"name": "app wall-time", "unit": "ns", "value": 20, "range": "± 10"}
    assert [(e["name"], e["unit"], e["value"]) for e in entries[1:]] == [
        ("app instructions", "count", 2**60 + 1),
        ("app branches-estimated", "count", 5),
        ("app (region) instructions", "count", 7),
        ("sort instructions", "count/item", 2),
    ]


def test_csv_has_values_and_changes_and_no_zero_for_what_is_missing(hwtally):
    old, new = (
        measurement(steady(value), event([], "cycles", "unavailable")) for value in (1000, 900)
    )
    rows = csv_rows(exported(hwtally, "--csv", new, old))
    assert [(r["kind"], r["part"], r["status"], r["value"], r["verdict"]) for r in rows] == [
        ("command", "old", "exact", "1000", ""),
        ("command", "old", "unavailable", "", ""),
        ("command", "", "exact", "900", ""),
        ("command", "", "unavailable", "", ""),
        ("comparison", "", "exact", "900", "better"),
        ("comparison", "", "unavailable", "", "inconclusive"),
    ]
    assert [float(rows[4][key]) for key in ("change", "low", "high")] == pytest.approx([-0.1] * 3)


def test_csv_has_metrics(hwtally):
    compare(hwtally, *ONCE, "-M", "one=page-faults/page-faults", "--csv", "c", "true", "true")
    assert [float(r["value"]) for r in csv_rows(read("c")) if r["event"] == "one"] == [1, 1]


def test_markdown_stresses_changes_and_marks_estimates(hwtally):
    old = measurement(steady(1000), steady(50, "branches"))
    new = measurement(steady(1100), steady(50, "branches", "estimated"))
    assert exported(hwtally, "--markdown", new, old).splitlines()[:6] == [
        "### app",
        "",
        "| Event | Old | New | Change | 95% interval | Verdict |",
        "|:--|--:|--:|--:|--:|:--|",
        "| instructions | 1,000 | 1,100 | **+10.0%** | [+10.0%, +10.0%] | **worse** |",
        "| branches | 50 | 50 | 0.0% | [0.0%, 0.0%] | same, estimated |",
    ]


# Each name, and how it must look where people read it.
HOSTILE = {
    b"a\"b,'c": "a\"b,'c",
    b"a|b\\|c\\": "a|b\\|c\\",
    b"</script><img src=x>&amp;": "</script><img src=x>&amp;",
    b"=1+1": "=1+1",
    b"[a](http://b) *c* `d` ~~e~~ #": "[a](http://b) *c* `d` ~~e~~ #",
    b"www.example.com": "www.example.com",
    b"\x1b[31mred\n# x\r": "\\x1b[31mred\\x0a# x\\x0d",
    b"bad\xff\xc3": "bad\\xff\\xc3",
}
EXPORTS = ["csv", "markdown", "html", "hyperfine", "bencher", "github-benchmark"]


@pytest.fixture
def hostile(hwtally):
    """Writes every export to a file of its name, for commands with those names."""
    options = [word for name in EXPORTS for word in (f"--{name}", name)]
    options += [word for name in HOSTILE for word in ("-n", name)]
    commands = [line(WORKLOAD)] * len(HOSTILE)
    return compare(hwtally, *ONCE, "--fail-if", "page-faults>1%", *options, *commands, status=2)


def test_names_survive_every_kind_of_json(hostile):
    names = [name.decode(errors="replace") for name in HOSTILE]
    assert [m["name"] for m in hostile.measurements] == names
    assert [r["command"] for r in strict_json(read("hyperfine"))["results"]] == names
    assert list(strict_json(read("bencher"))) == names
    entries = [entry["name"] for entry in strict_json(read("github-benchmark"))]
    assert all(f"{name} page-faults" in entries for name in names)


def test_names_cannot_steer_a_terminal_or_a_page(hostile):
    assert all(shown in hostile.screen for shown in HOSTILE.values())
    for text in (hostile.screen, *map(read, EXPORTS)):
        assert not re.search("[\x1b\r]", text)
    assert "<img" not in read("html") + read("markdown")


def test_names_are_no_formula_in_a_spreadsheet(hostile):
    rows = [row for row in csv_rows(read("csv")) if row["kind"] == "command"]
    expected = ["'" + shown if shown[0] == "=" else shown for shown in HOSTILE.values()]
    assert [row["name"] for row in rows if row["event"] == "page-faults"] == expected


def test_names_are_plain_text_in_markdown_headings_and_notes(hostile):
    page = rendered("markdown")
    first, *rest = HOSTILE.values()
    headings = [html.unescape(text) for text in re.findall("<h3>(.*)</h3>", page)]
    assert headings == ["Ranking by wall-time", *(f"{shown} against {first}" for shown in rest)]
    outcome, rest = page.split("\n", 1)
    assert re.findall(r"<(\w+)", outcome) == ["p", "strong", "code"]
    assert set(re.findall(r"<(\w+)", rest)) == set("h3 table thead tbody tr th td ul li".split())


def test_names_stay_in_their_markdown_cells(hwtally):
    old, new = (
        [measurement(steady(value), name=name) for name in HOSTILE.values()] for value in (1, 2)
    )
    diff(hwtally, old, new, "--markdown", "out.md")
    cells = [html.unescape(cell) for cell in re.findall("<td.*?>(.*)</td>", rendered("out.md"))]
    assert cells[::6] == list(HOSTILE.values()) and set(cells[2::6]) == {"2"}


@pytest.mark.parametrize("how", [("-r", 2), ("-I", "1h")])
def test_stat_exports_what_report_would(hwtally, how):
    formats = ["csv", "markdown", "html", "hyperfine", "bencher", "github-benchmark"]

    def options(stem):
        return [f"--{name}={stem}.{name}" for name in formats]

    saved = hwtally.stat("-e", "page-faults", *how, *options("stat"), WORKLOAD)
    hwtally("report", *options("report"), "stat.json")
    assert {"page-faults", "wall-time", "user-time"} <= set(saved["events"])
    for name in formats:
        assert read(f"stat.{name}") == read(f"report.{name}"), name


def test_stat_keeps_intervals_and_the_machine_without_json(hwtally):
    run = hwtally("stat", "-e", "page-faults", "-I", "1h", "--csv", "-", WORKLOAD)
    assert [row["part"][:3] for row in csv_rows(run.stdout)] == ["", "to "]
    page = hwtally("stat", "-e", "page-faults", "--html", "-", WORKLOAD).stdout
    assert (platform.release() if host.IS_LINUX else "macOS ") in page


@pytest.mark.parametrize(
    "arguments",
    [
        ["stat", "-n", "", "touch", "ran"],
        ["stat", "-n", " ", "touch", "ran"],
        ["compare", "-n", "", "touch ran", "true"],
        ["compare", "--scan", "n=1,", "-n", "{n}", "touch ran{n}"],
        ["report", "unnamed.json"],
    ],
)
def test_an_empty_name_is_refused_for_bencher(hwtally, arguments):
    hwtally("stat", "-n", "", "--json", "unnamed.json", "true")
    run = hwtally(arguments[0], "--bencher", "b.json", *arguments[1:], status=125)
    assert "name is empty" in run.stderr
    assert [path.name for path in pathlib.Path().iterdir()] == ["unnamed.json"]
