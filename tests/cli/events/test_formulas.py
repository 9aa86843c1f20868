"""Users' own metrics."""

import json
import os
import re

import pytest

import host
from host import value_of, workload


def test_a_formula_brings_its_events_and_follows_precedence(hwtally):
    formulas = "_half=page-faults/2,mix=1 + 3*(_half - 4)/max(2,min(8,9))"
    measurement = hwtally.stat("-M", formulas, *workload("touch=1000"))
    assert list(measurement["events"]) == ["page-faults"]
    assert list(measurement["metrics"]) == ["mix"]
    expected = 1 + 3 * (value_of(measurement) / 2 - 4) / 8
    assert measurement["metrics"]["mix"]["value"] == pytest.approx(expected)


def test_a_negative_difference_does_not_wrap(hwtally):
    measurement = hwtally.stat("-M", "gap=page-faults - 2*page-faults", *workload())
    assert measurement["metrics"]["gap"]["value"] == -value_of(measurement) < 0


def test_dividing_by_zero_gives_no_number(hwtally):
    formula = "ratio=page-faults/(page-faults - page-faults)"
    measurement = hwtally.stat("-M", formula, *workload())
    assert measurement["metrics"]["ratio"]["value"] is None
    assert re.search(r"ratio +n/a", measurement["text"])
    assert "ratio" not in hwtally("stat", "-j", "-M", formula, *workload()).stderr


def test_nothing_is_built_on_an_unavailable_event(hwtally):
    measurement = hwtally.stat("-M", f"sum=page-faults + {host.UNCOUNTABLE}", *workload())
    metric, event = measurement["metrics"]["sum"], measurement["events"][host.UNCOUNTABLE]
    assert metric["value"] is None and metric["reason"] == event["reason"]


@host.needs_linux
def test_a_metric_has_the_status_of_its_worst_input(hwtally):
    command = host.shell('"$0" await=release >/dev/null 2>&1 &')
    measurement = hwtally.stat("-M", "twice=2*page-faults", *command)
    assert measurement["metrics"]["twice"]["status"] == "partial"


def test_a_large_number_keeps_every_digit_in_every_export(hwtally):
    arguments = ["-M", "big=12766912345678 + 0*page-faults", *workload()]
    assert hwtally.stat(*arguments)["metrics"]["big"]["value"] == 12766912345678
    assert ",12766912345678.000,big\n" in hwtally("stat", "-x,", *arguments).stderr
    last_row = hwtally("stat", "-j", *arguments).stderr.splitlines()[-1]
    assert json.loads(last_row)["metric-value"] == 12766912345678


@pytest.mark.parametrize(
    "formula, words",
    [
        ("a=page-faults+", "formula"),
        ("a=(page-faults", ")"),
        ("a=page-falts", "page-faults"),
        ("cahce", "cache"),
        ("a=" + "(" * 100 + "page-faults" + ")" * 100, "32"),
        ("a=page-faults" + "+1" * 600, "1024"),
    ],
    ids=lambda text: text[:16],
)
def test_a_bad_formula_is_refused_before_the_run(hwtally, formula, words):
    message = hwtally.refuses("stat", "-M", formula, *workload("create=ran"))
    assert words in message.replace(",", "")
    assert not os.path.exists("ran")


@pytest.mark.parametrize(
    "options, remedy",
    [
        (["-e", "page-faults,ipc"], "that is a metric, so write -M ipc"),
        (["-M", "x=page-faults-nonesuch"], "put spaces around a minus sign"),
        (["-M", "x=page-fault"], "fix: did you mean page-faults"),
        (["-e", "page-fault,ipc"], "fix: did you mean page-faults"),
    ],
)
@pytest.mark.parametrize("command", [["stat"], ["stat", "--passes"], ["compare"], ["plan"]])
def test_the_remedy_for_an_unknown_event_fits_the_mistake(hwtally, command, options, remedy):
    programs = {"stat": ["true"], "compare": ["true", "true"], "plan": []}[command[0]]
    assert remedy in hwtally.refuses(*command, *options, *programs)
