"""--fail-if: 0 within the limit, 1 past it, and 2 for everything else."""

import json
import pathlib

import pytest

from comparing import compare, diff, event, line, measurement, region, save, steady
from support import WORKLOAD

OLD = measurement(steady(1000))
LIMIT = ("--fail-if", "instructions>1%")
WORDS = ["Passed: ", "FAILED: ", "Inconclusive: "]


@pytest.mark.parametrize(
    "limit, runs, status",
    [
        ("instructions>1%", [1000] * 6, 0),
        ("instructions>1%", [500] * 6, 0),
        ("instructions>1%", [1010] * 6, 0),
        ("instructions>1%", [1011] * 6, 1),
        ("instructions>1%", [1005, 1030] * 3, 2),
        ("instructions>1%", [990, 1015] * 3, 2),
        ("instructions>0%", [1001] * 6, 1),
        (" Instructions > +2.5 % ", [1020] * 6, 0),
        ("instructions>-5%", [960] * 6, 1),
        ("instructions<-5%", [940] * 6, 1),
        ("instructions<-5%", [960] * 6, 0),
        ("branches>1%", [1000] * 6, 2),
    ],
)
def test_the_whole_interval_decides(hwtally, limit, runs, status):
    text = diff(hwtally, OLD, measurement(event(runs)), "--fail-if", limit, status=status).text
    assert [word for word in WORDS if word in text] == [WORDS[status]]


def test_with_no_limit_a_regression_exits_with_0(hwtally):
    assert "worse" in diff(hwtally, OLD, measurement(steady(2000)), status=0).text


def test_a_rise_from_zero_is_past_any_limit(hwtally):
    found = diff(hwtally, measurement(steady(0)), OLD, "--fail-if", "instructions>900%", status=1)
    assert "for app: from 0" in found.text


@pytest.mark.parametrize(
    "doubtful, reason",
    [
        (measurement(steady(1000, status="unavailable")), "made unavailable"),
        (measurement(steady(1000, status="partial")), "made partial"),
        (measurement(event([1000])), "too few runs"),
        (measurement(steady(1000), exit_codes=[0, 0, 0, 1, 0, 0]), "failed"),
        (measurement(steady(1000), timed_out=True), "timed out"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_what_was_not_measured_never_passes(hwtally, doubtful, reason, order):
    text = diff(hwtally, *[OLD, doubtful][::order], *LIMIT, status=2).text
    assert reason in text.partition("Inconclusive: ")[2]


@pytest.mark.parametrize("order", [1, -1])
def test_an_event_that_one_side_lacks_is_not_covered_by_other_passes(hwtally, order):
    sides = [[OLD, region("part", steady(5, name))] for name in ("instructions", "branches")]
    assert "for part: it is only in the" in diff(hwtally, *sides[::order], *LIMIT, status=2).text


def test_times_in_saved_files_never_pass(hwtally):
    timed = measurement(steady(1000, "wall-time", unit="ns"))
    assert "interleaved" in diff(hwtally, timed, timed, "--fail-if", "wall-time>50%", status=2).text


@pytest.mark.parametrize("value, status", [(1000, 0), (2000, 1)])
def test_an_estimate_is_judged_and_flagged(hwtally, value, status):
    new = measurement(steady(value, status="estimated"))
    text = diff(hwtally, OLD, new, *LIMIT, status=status).text
    assert text.partition(WORDS[status])[2].endswith(", estimated")


def test_many_outcomes_are_counted_with_their_estimates(hwtally):
    regions = [region(f"r{i}", steady(9, status="estimated")) for i in range(50)]
    assert "for 47 more, 47 of them estimated" in diff(hwtally, regions, regions, *LIMIT).text


@pytest.mark.parametrize("order", [1, -1])
def test_of_several_limits_exceeded_beats_inconclusive_beats_passed(hwtally, order):
    def gate(status, *limits):
        options = [word for limit in limits[::order] for word in ("--fail-if", limit)]
        return diff(hwtally, OLD, measurement(steady(1100)), *options, status=status).text

    assert "FAILED" in gate(1, "instructions>1%", "cycles>1%", "instructions>50%")
    assert "Passed" in gate(2, "cycles>1%", "instructions>50%")


def test_the_markdown_says_which_limit_was_exceeded(hwtally):
    diff(hwtally, OLD, measurement(steady(1100)), *LIMIT, "--markdown", "out.md", status=1)
    assert "limit exceeded\\: instructions&gt;1%, for app" in pathlib.Path("out.md").read_text()


@pytest.mark.parametrize("pages, status", [(2000, 0), (3000, 1)])
def test_compare_counts_what_a_limit_names(hwtally, pages, status):
    commands = [line(WORKLOAD, f"touch={count}") for count in (2000, pages)]
    options = ["-e", "wall-time", "-r", 6, "--fail-if", "faults>10%"]
    assert WORDS[status] + "faults>10%" in compare(hwtally, *options, *commands, status=status).text


def test_a_saved_outcome_does_not_show_in_a_later_diff(hwtally):
    found = compare(hwtally, "-r", 1, "--fail-if", "faults>1%", "true", "true", status=2)
    assert found.results["warnings"][0].startswith("limit inconclusive")
    pathlib.Path("out.json").rename("saved.json")
    assert "limit" not in diff(hwtally, "saved.json", "saved.json").text


@pytest.mark.parametrize(
    "marks, kept",
    [
        ({"gate_warnings": ["over budget"]}, ["limit exceeded: disk"]),
        ({"gate_warnings": []}, ["limit exceeded: disk", "over budget"]),
        ({}, ["over budget"]),
    ],
    ids=["marked", "none marked", "saved by 1.0"],
)
def test_a_saved_outcome_is_known_by_its_mark_and_not_its_words(hwtally, marks, kept):
    diff(hwtally, OLD, OLD)
    saved = json.loads(pathlib.Path("old.json").read_text())
    saved.update(warnings=["limit exceeded: disk", "over budget"], **marks)
    pathlib.Path("saved.json").write_text(json.dumps(saved))
    hwtally("report", "--json", "again.json", "saved.json")
    for path in ("saved.json", "again.json"):
        assert diff(hwtally, path, "new.json").results["warnings"] == [f"old: {w}" for w in kept]


def test_a_tolerated_failure_never_passes(hwtally):
    options = ["-r", 6, "-i", "--fail-if", "faults>900%"]
    assert "exited with status 1" in compare(hwtally, *options, "true", "false", status=2).text


@pytest.mark.parametrize("limit", ["cycles", "cycles>1", ">1%", "cycles>=1%", "cycles>nan%"])
def test_a_malformed_limit_is_refused(hwtally, limit):
    assert "is not a limit" in hwtally.refuses("compare", "--fail-if", limit, "true", "true")


def test_a_limit_with_no_percent_sign_is_told_so(hwtally):
    assert "put % after" in hwtally.refuses("compare", "--fail-if", "cycles>1", "true", "true")


def test_a_limit_in_a_remedy_is_code_in_markdown(hwtally):
    remedy = "run `hwtally compare --fail-if 'instructions>1%'`"
    missing = measurement(event([], status="unavailable", remedy=remedy))
    assert remedy in hwtally("report", "--markdown", "-", save("in.json", missing)).stdout
