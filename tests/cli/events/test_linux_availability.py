"""list, plan and doctor, on the real Linux kernel."""

import os
import pathlib
import platform
import re

import pytest

import host
from support import by_name

pytestmark = host.needs_linux
needs_no_pmu = host.needs(not host.HAS_PMU, "a machine with no PMU")


def test_list_marks_what_the_kernel_can_count(hwtally):
    portable = by_name(hwtally.json("list")["portable"])
    assert portable["page-faults"]["usable"] and not portable["energy"]["usable"]
    assert portable["cycles"]["usable"] == host.HAS_PMU
    assert all(
        entry["usable"] or entry["reason"] and entry["remedy"] for entry in portable.values()
    )


def test_list_and_stat_agree(unprivileged):
    portable = unprivileged.json("list")["portable"]
    events = unprivileged.stat("-e", ",".join(entry["name"] for entry in portable), "true")[
        "events"
    ]
    for entry in portable:
        assert ("native" in events[entry["name"]]) == entry["usable"], entry


def test_list_has_the_events_in_sysfs(hwtally):
    files = pathlib.Path("/sys/bus/event_source/devices").glob("*/events/*")
    expected = {file.name for file in files if "." not in file.name}
    if not expected:
        pytest.skip("sysfs names no event")
    listed = {event["name"].rstrip("/").split("/")[-1] for event in hwtally.json("list")["events"]}
    assert expected <= listed


@pytest.mark.parametrize("pattern", ["M*R-FAULTS", "OR-faults"])
def test_list_takes_a_glob_or_a_part_in_any_case(hwtally, pattern):
    assert list(by_name(hwtally.json("list", pattern)["portable"])) == [
        "minor-faults",
        "major-faults",
    ]


def test_list_says_when_nothing_matches(hwtally):
    assert "Nothing matches 'zzz'" in hwtally("list", "zzz").stdout


def test_plan_puts_what_needs_no_counter_in_one_pass(hwtally):
    plan = hwtally.json("plan", "-e", "page-faults,wall-time,task-clock")
    (only,) = plan["passes"]
    assert list(by_name(only["events"])) == ["page-faults", "wall-time", "task-clock"]
    assert [event["counter"] for event in only["events"]] == [None] * 3


@needs_no_pmu
def test_plan_sets_aside_what_cannot_be_counted(hwtally):
    plan = hwtally.json("plan", "-e", "page-faults,cycles")
    assert list(by_name(plan["unavailable"])) == ["cycles"]


@needs_no_pmu
def test_plan_fails_if_nothing_can_be_counted(hwtally):
    assert "cycles" in hwtally.refuses("plan", "-e", "cycles")


def test_plan_and_stat_agree(unprivileged):
    names = ",".join(by_name(unprivileged.json("list")["portable"])) + ",peak-rss:k"
    events = unprivileged.stat("-e", names, "true")["events"]
    lacking = {name for name, event in events.items() if "native" not in event}
    assert set(by_name(unprivileged.json("plan", "-e", names)["unavailable"])) == lacking
    assert "energy: Linux does not report" in unprivileged.refuses("plan", "-e", "energy")


def test_each_of_the_kernels_events_has_a_description_of_its_own(hwtally):
    events = hwtally.json("list")["events"]
    texts = [event["description"] for event in events if re.fullmatch(r"\w+-[\w-]+", event["name"])]
    assert len(set(texts)) == len(texts) >= 9 and all(texts)


def test_doctor_describes_this_machine(hwtally):
    report = hwtally.json("doctor")
    assert report["machine"]["cpu_count"] == os.cpu_count()
    assert platform.release() in report["machine"]["os"]
    checks = by_name(report["checks"])
    assert (checks["perf_event"]["result"] == "ok") == host.HAS_PERF_EVENT
    assert (checks["counters"]["result"] == "ok") == host.HAS_PMU
    assert all(check["remedy"] for check in checks.values() if check["result"] == "problem")


@host.needs_perf_event
def test_doctor_names_the_setting_that_limits_an_ordinary_user(unprivileged):
    report, level = unprivileged.json("doctor"), host.paranoid_level()
    assert report["settings"][str(host.PARANOID)] == str(level)
    remedies = " ".join(check.get("remedy", "") for check in report["checks"])
    assert ("perf_event_paranoid" in remedies) == (level >= 2)


def test_the_self_test_passes_what_it_can_count(hwtally):
    results = {
        name: t["result"]
        for name, t in by_name(hwtally.json("doctor", "--selftest")["selftest"]).items()
    }
    assert results["page-faults"] == "pass"
    assert results["instructions:u"] == ("pass" if host.HAS_PMU else "not available")


def test_reset_has_nothing_to_do(hwtally):
    assert "nothing to do" in hwtally("doctor", "--reset").stdout
