"""Counts, metrics and limits for each function, of written profiles and of a simulated program."""

import csv
import io
import math
import random

import pytest

from recording import SOURCE, build
from simulating import needs_simulator
from support import load_results
from written_profiles import PERIOD, make, rows, save


def several(formulas=None, **samples_by_event):
    """Each argument gives one event's samples by function."""
    parts = [
        make([("t", name, count) for name, count in samples.items()], event.replace("_", "-"))
        for event, samples in samples_by_event.items()
    ]
    measurements = [part["measurements"][0] for part in parts]
    for measurement in measurements if formulas else []:
        measurement["profile"]["formulas"] = formulas
    return save({**parts[0], "measurements": measurements})


def metrics(hwtally, *arguments, kind="function-metric"):
    records = csv.DictReader(io.StringIO(hwtally("report", "--csv", "-", *arguments).stdout))
    return {(r["name"], r["event"]): r for r in records if r["kind"] == kind}


def text(run):
    return " ".join(rows(run))


def test_a_ratio_has_the_error_of_its_samples(hwtally):
    path = several(cycles={"hot": 4000}, instructions={"hot": 10000})
    ipc = metrics(hwtally, path)["hot", "ipc"]
    assert float(ipc["value"]) == 2.5
    draws = random.Random(1)
    ratios = sorted(
        draws.gauss(10000, 100) / draws.gauss(4000, math.sqrt(4000)) for _ in range(20000)
    )
    assert float(ipc["low"]) == pytest.approx(ratios[500], abs=0.01)
    assert float(ipc["high"]) == pytest.approx(ratios[-500], abs=0.01)
    assert f"hot 2.50 ±0.09 {4000 * PERIOD:,} ±3% {10000 * PERIOD:,} ±2%" in rows(
        hwtally("report", path)
    )


def test_too_few_samples_give_no_ratio(hwtally):
    path = several(cycles={"hot": 90, "rare": 9}, instructions={"hot": 90, "rare": 50})
    found = metrics(hwtally, path)
    assert (found["rare", "ipc"]["value"], found["rare", "ipc"]["status"]) == ("", "unavailable")
    assert found["hot", "ipc"]["value"] == "1"
    assert "- means too few samples for a ratio" in rows(hwtally("report", path))


@pytest.mark.parametrize(
    "samples, sentence",
    [
        (dict(cycles=900, instructions=300), "f stalls, at 0.3 instructions per cycle"),
        (dict(cycles=300, instructions=900), "f is limited by its number of instructions, at 3.0"),
        (
            dict(cycles=9000, instructions=3000, llc_misses=60),
            "last-level cache misses, with 20 per 1,000 instructions",
        ),
        (dict(cycles=9000, branch_misses=270), "mispredicted branches, with 30 per 1,000 cycles"),
        (
            dict(cycles=9000, instructions=3000, l1d_misses=1),
            "f runs 0.3 instructions per cycle with few",
        ),
        (
            dict(cycles=500000, instructions=400000, l1d_misses=6000, branch_misses=3000),
            "f is limited by L1 data cache misses",
        ),
        (dict(cycles=90, instructions=30, l1d_misses=1), "f has too few samples to say"),
        (dict(cycles=3, instructions=3), "f has too few samples to say"),
    ],
)
def test_what_limits_a_function(hwtally, samples, sentence):
    path = several(**{event: {"f": count} for event, count in samples.items()})
    assert sentence in text(hwtally("report", path))


def test_a_function_that_mostly_waits_is_not_limited_by_its_code(hwtally):
    path = several(wall_time={"f": 9000}, cycles={"f": 300}, instructions={"f": 900})
    results = load_results(path)
    results["measurements"][0]["profile"]["stacks"][0]["waiting"] = 8100 * PERIOD
    assert "f is off the CPU for 90% of its time" in text(hwtally("report", save(results)))


def test_mispredictions_get_a_rate_without_a_count_of_branches(hwtally):
    path = several(instructions={"f": 5000}, branch_misses={"f": 100})
    assert metrics(hwtally, path)["f", "branch-mpki"]["value"] == "20"


def test_events_that_cannot_tell_give_no_limit(hwtally):
    path = several(page_faults={"f": 900}, context_switches={"f": 300})
    assert "Limit" not in text(hwtally("report", path))


def test_top_down_shares_name_the_limit(hwtally):
    shares = (
        "_slots=4*cycles,useful=a/_slots,delivery=b/_slots,processing=c/_slots,discarded=d/_slots"
    )
    counts = dict(cycles=1000, a=1000, b=200, c=2600, d=200)
    path = several(shares, **{event: {"f": count} for event, count in counts.items()})
    assert "f is limited by processing, with 65% of the slots" in text(hwtally("report", path))
    assert "lacks the events for useful, delivery" in text(
        hwtally("report", "-e", "c,cycles", path)
    )


def test_formulas_that_make_no_sense_cost_only_the_metrics(hwtally):
    shown = text(hwtally("report", several("x=(", cycles={"f": 50}, instructions={"f": 50})))
    assert "formulas cannot be read" in shown and "f 500 ±28% 500 ±28%" in shown


@needs_simulator
def test_three_functions_with_three_limits(hwtally):
    program = build(source=SOURCE.with_name("three_limits.c"))
    run = hwtally("record", "--simulate", "-M", "cache,branch", "--json", "a.json", program)
    shown = " ".join(run.stderr.split())
    assert "chase is limited by L1 data cache misses" in shown
    assert "guess is limited by mispredicted branches" in shown
    assert "add_up has few of the recorded misses" in shown
    found = {key: float(r["value"] or "nan") for key, r in metrics(hwtally, "a.json").items()}
    assert found["chase", "l1d-miss-rate"] == pytest.approx(1, abs=0.01)
    # One of the loop's two branches is a toss of a coin.
    assert found["guess", "branch-miss-rate"] == pytest.approx(0.25, abs=0.02)
    assert found["add_up", "l1d-mpki"] + found["add_up", "branch-mpki"] < 0.1
    lines = metrics(hwtally, "--lines", "a.json", kind="line-metric")
    load = 1 + SOURCE.with_name("three_limits.c").read_text().splitlines().index(
        "        at = next[at];"
    )
    assert float(lines[f"three_limits.c:{load} in chase", "l1d-miss-rate"]["value"]) > 0.99
