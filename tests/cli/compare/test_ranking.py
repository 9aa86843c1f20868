"""Three or more commands: their order, their letters, and when a winner is named."""

import json
import pathlib
import re

import pytest

from comparing import MACHINE, compare, event, line, measurement, squeezed
from support import WORKLOAD

FAULTS = ("-e", "page-faults")


def touching(*pages):
    return [line(WORKLOAD, f"touch={count}") for count in pages]


def named(*names):
    return [word for name in names for word in ("-n", name)]


def ranks(text):
    return re.findall(r"\b(\d+)\\?\. ([A-Z]+): (\w+)", text)


def saved(*commands, **more):
    """A file as compare saves it. Each command is a list of runs, or a measurement."""
    made = [
        {**(c if isinstance(c, dict) else measurement(event(c))), "name": f"c{i}"}
        for i, c in enumerate(commands)
    ]
    blank = {"event": "instructions", "unit": "count", "verdict": "inconclusive", "status": "exact"}
    pairs = [{"baseline": "c0", "candidate": m["name"], **blank} for m in made[1:]]
    results = {"format": "hwtally", "version": 1, "machine": MACHINE, "seed": 1, **more}
    results.update(measurements=made, comparisons=pairs)
    pathlib.Path("saved.json").write_text(json.dumps(results))
    return "saved.json"


@pytest.fixture
def report(hwtally):
    return lambda *commands, **more: squeezed(hwtally("report", saved(*commands, **more)).stdout)


def test_every_format_has_the_same_ranking(hwtally, page):
    options = [*FAULTS, "-r", 6, *named(*"wxyz"), "--markdown", "out.md", "--html", "out.html"]
    found = compare(hwtally, *options, *touching(2000, 3000, 500, 1000))
    answer = re.search(r"he winner is C, 'y'\. The next best, D, takes [\d.]+% more", found.text)[0]
    assert re.findall(r"against A, (\w) takes", found.text) == ["B", "C", "D"]
    page.open(pathlib.Path("out.html"))
    assert [re.match(r"Against A, (\w)", a)[1] for a in page.each(".pair .answer")] == list("BCD")
    for text in (
        found.text,
        squeezed(hwtally("report", "out.json").stdout),
        pathlib.Path("out.md").read_text().replace("\\", ""),
        " ".join(page.each(".ranking .answer, .ranking td")),
    ):
        assert ranks(text) == [("1", "C", "y"), ("2", "D", "z"), ("3", "A", "w"), ("4", "B", "x")]
        assert answer in text


def test_four_commands_have_a_letter_each(hwtally):
    found = compare(hwtally, *FAULTS, "-r", 6, *named(*"wxyz"), *touching(2000, 3000, 500, 1000))
    assert re.findall(r"against A, (\w) takes", found.text) == ["B", "C", "D"]
    assert [letter for _, letter, _ in ranks(found.text)] == ["C", "D", "A", "B"]


def test_letters_go_on_past_z(report):
    assert ranks(report(*[[100 + i] * 12 for i in range(28)]))[25:] == [
        ("26", "Z", "c25"),
        ("27", "AA", "c26"),
        ("28", "AB", "c27"),
    ]


def test_pairs_decide_though_the_runs_overlap(report):
    load = [1000, 2000, 3000, 4000, 5000, 6000]
    text = report(*[[run * percent // 100 for run in load] for percent in (200, 105, 100)])
    assert "the winner is C, 'c2'. The next best, B, takes 5.0% more instructions." in text


def test_two_that_both_beat_the_baseline_may_be_level(report):
    text = report([2000] * 6, [900, 1100] * 3, [1110, 910] * 3)
    assert "no winner. The best two, B and C, cannot be told apart in instructions." in text


def test_a_noisy_third_command_may_be_the_best(report):
    text = report([1000] * 6, [1100] * 6, [800, 2000] * 3)
    assert "no winner. A and C cannot be told apart" in text


def test_the_saved_threshold_decides(report):
    runs = [2000] * 6, [1000] * 6, [1030] * 6
    assert "the winner is B" in report(*runs)
    assert "B and C, take about the same number" in report(*runs, threshold=0.05)


def test_the_cost_of_being_stopped_makes_no_winner(report):
    def stopped(count, share):
        return measurement(event([count] * 6), stop_share=share)

    assert "the winner is A" in report(stopped(100, 0.2), stopped(110, 0.2), stopped(200, 0.2))
    text = report(stopped(100, 0), stopped(110, 0.2), stopped(200, 0))
    assert "no winner" in text and "[-12.0%, +10.0%]" in text


def test_more_commands_take_more_runs(report):
    """A command wins all of n rounds by luck once in 2^n, and eight rivals share 5%."""
    for rounds, answer in (7, "too few runs to name the best of 9. Give -r 8"), (8, "winner is A"):
        assert answer in report(*[[100 * size] * rounds for size in range(1, 10)])


@pytest.mark.parametrize(
    "loser, why",
    [
        (measurement(event([1] * 6), exit_codes=[1] * 6), "failed"),
        (measurement(event([1] * 6), failed=True), "failed"),
        (measurement(event([1] * 6), timed_out=True), "timed out"),
        (measurement(event([1] * 6, status="partial")), "partial"),
        (measurement(event([], status="unavailable")), "unavailable"),
    ],
)
def test_what_was_not_measured_whole_cannot_win(report, loser, why):
    text = report([200] * 6, loser, [100] * 6)
    assert f"B: c1 {why}" in text and "of those that can be ranked, the winner is C" in text


def test_each_value_of_a_scan_has_its_own_ranking(hwtally):
    commands = touching("{n}", 1000, 2000)
    text = compare(hwtally, *FAULTS, "-r", 6, "--scan", "n=0,3000", *commands).text
    assert re.findall(r"at n=(\d+) .*? the winner is (\w)", text) == [("0", "A"), ("3000", "E")]


def test_lockstep_ranks_by_cpu_time(hwtally):
    commands = [line(WORKLOAD, f"burn={ms}") for ms in (30, 1, 15)]
    text = compare(hwtally, "--lockstep", "-r", 2, "--warmup", 0, *commands).text
    assert "Ranking by task-clock" in text and "too few runs to name the best of 3" in text


def test_every_format_says_too_few_runs(hwtally, page):
    options = [*FAULTS, "-r", 3, "--markdown", "out.md", "--html", "out.html"]
    found = compare(hwtally, *options, *touching(0, 2000))
    page.open(pathlib.Path("out.html"))
    for text in found.text, pathlib.Path("out.md").read_text(), page.each(".answer")[0]:
        assert "oo few runs to judge B against A" in text and "told apart" not in text


def test_two_commands_are_not_ranked(report):
    assert "Ranking" not in report([100] * 6, [200] * 6)
