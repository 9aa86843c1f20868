"""What a command's counts include, and what they leave out."""

import os
import pathlib
import re
import subprocess

import pytest

import host
from host import near, shell, value_of, workload


def faults(hwtally, *command):
    return value_of(hwtally.stat("--strict", "-e", "page-faults", *command))


def test_each_fresh_page_is_one_fault(hwtally):
    start_up = faults(hwtally, *workload("touch=0"))
    assert faults(hwtally, *workload("touch=1000")) - start_up == near(1000)


def test_threads_are_included(hwtally):
    start_up = faults(hwtally, *workload("threads=4 touch=0"))
    assert faults(hwtally, *workload("threads=4 touch=1000")) - start_up == near(4000)


def test_children_are_included(hwtally):
    start_up, touching = (
        hwtally.stat("-e", "page-faults", *shell(f'"$0" touch={n}; "$0" touch={n}; :'))
        for n in (0, 1000)
    )
    assert value_of(touching) - value_of(start_up) == near(2000)
    assert touching["events"]["page-faults"]["status"] == host.STATUS_WITH_CHILDREN


def test_the_default_events_each_have_a_value_or_a_reason(hwtally):
    events = hwtally.stat(*workload("touch=100"))["events"]
    expected = """wall-time task-clock context-switches cpu-migrations page-faults peak-rss
        cycles instructions branches branch-misses""".split()
    if not host.IS_LINUX:
        expected.remove("cpu-migrations")
        del expected[len(expected) if host.IS_ROOT and host.HAS_PMU else -2 :]
    assert [name for name in events if name != "energy"] == expected
    for name in ("wall-time", "task-clock", "page-faults", "peak-rss"):
        assert events[name]["status"] == "exact" and events[name]["value"] > 0
    for name in {"cycles", "instructions", "branches"} & set(events):
        assert events[name]["value"] != 0


def test_hardware_events_are_counted_exactly_where_there_is_a_pmu(hwtally):
    measurement = hwtally.stat("-e", "cycles,instructions,wall-time", *workload())
    assert (value_of(measurement, "cycles") is not None) == host.HAS_PMU
    assert (measurement["metrics"]["ipc"]["value"] is not None) == host.HAS_PMU


def test_times_are_in_nanoseconds(hwtally):
    events = "wall-time,task-clock,user-time,system-time"
    measurement = hwtally.stat("-e", events, *workload("burn=40 sleeps=30"))
    wall, _, user, system = (event["value"] for event in measurement["event_list"])
    assert wall >= 70e6
    assert 38e6 <= user + system <= wall
    assert 30e6 <= value_of(measurement, "task-clock") <= wall


def test_an_ordinary_user_gets_context_switches(unprivileged):
    measurement = unprivileged.stat("-e", "context-switches", "./workload", "sleeps=100")
    assert value_of(measurement, "context-switches") >= 90


def test_a_process_left_running_makes_counts_partial(hwtally):
    command = shell('"$0" await=release >/dev/null 2>&1 &')
    measurement = hwtally.stat("-e", "page-faults,peak-rss,wall-time", *command)
    statuses = [event["status"] for event in measurement["event_list"]]
    assert statuses == ["partial", "partial", "exact"]
    # A Mac forgets an orphan's first parent if the orphan then calls exec.
    assert re.search(
        "left a process|not waited for", measurement["events"]["page-faults"]["reason"]
    )
    assert "Partial: page-faults, peak-rss" in measurement["text"]


def test_what_one_run_leaves_running_is_not_counted_in_the_next(hwtally):
    command = host.numbered_runs(
        """case $n in
        1) "$0" await=go touch=5000 create=done >/dev/null 2>&1 & ;;
        2) "$0" create=go await=done ;;
        esac"""
    )
    runs = hwtally.stat("-r", 2, "-e", "page-faults", *command)["events"]["page-faults"]["runs"]
    assert 0 < runs[1] < 5000


@host.needs_linux
def test_none_of_our_own_work_is_counted(hwtally):
    """The kernel's account of a child also has the faults of its exec, so ours can only be less."""
    child = os.posix_spawn(workload()[0], workload(), os.environ)
    usage = os.wait4(child, 0)[2]
    assert faults(hwtally, *workload()) <= usage.ru_minflt + usage.ru_majflt + 10
    many = hwtally.stat("-e", ",".join(["page-faults"] * 200), "-r", 3, *workload())
    assert value_of(many) <= usage.ru_minflt + usage.ru_majflt + 10


@host.needs_no_sanitizer
def test_peak_memory_is_in_bytes(hwtally):
    pages = (64 << 20) // os.sysconf("SC_PAGESIZE")
    peak = value_of(hwtally.stat("-e", "peak-rss", *workload(f"touch={pages}")), "peak-rss")
    assert 63 << 20 <= peak <= 70 << 20


@host.needs_linux
@host.needs_no_sanitizer
def test_our_memory_adds_at_most_a_mebibyte_however_many_runs(hwtally):
    command = ["grep", "VmHWM", "/proc/self/status"]
    own = [subprocess.check_output(command).split()[1] for _ in range(10)]
    # 400 runs of 500 events are 1.6 MB of results alone.
    pathlib.Path("events").write_text("peak-rss\n" * 500)
    runs = hwtally.stat("-r", 400, "-e", "@events", *command)["events"]["peak-rss"]["runs"]
    assert max(runs) <= max(map(int, own)) * 1024 + (1 << 20)


@pytest.mark.parametrize("event", [host.UNCOUNTABLE, f"{host.UNCOUNTABLE},wall-time:k"])
def test_the_command_is_not_run_if_nothing_can_be_measured(hwtally, event):
    assert host.UNCOUNTABLE in hwtally.refuses("stat", "-e", event, *workload("create=ran"))
    assert not os.path.exists("ran")
