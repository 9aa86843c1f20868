"""stat on a Mac with root: exact totals from each thread's exit sample, and the self-checks."""

import os
import pathlib

import pytest

from support import work

EVENTS = "cycles,instructions,branches"


def unit(n):
    return f"cycles={3 * n} instructions={2 * n} INST_BRANCH={n}"


def outcome(measurement):
    return [(e["status"], e["value"]) for e in measurement["event_list"]]


def exactly(n):
    return [("exact", 3 * n), ("exact", 2 * n), ("exact", n)]


@pytest.mark.parametrize("chip", ["m1", "m4", "m4,gen=B", "intel"])
def test_a_whole_family_is_counted_exactly_on_a_busy_machine(mac, chip):
    machine = mac(f"{chip},noise,migrate,reuse-pids")
    steps = (
        f"{unit(1)} failed-exec kernel-thread threads=2000 {unit(10)} end "
        f"fork=2 {unit(100000)} fork {unit(1000000)} end exec {unit(100000)} end "
        f"spawn {unit(2)} migrate=0 threads=3 {unit(10000000)} end end exec {unit(4)}"
    )
    with machine.tool.start("work", "touch=busy", "busy") as neighbour:
        try:
            machine.tool("work", "await=busy")
            measurement = machine.stat("-e", EVENTS, *work(steps))
        finally:
            neighbour.kill()
    assert outcome(measurement) == exactly(1 + 20000 + 2400000 + 2 + 30000000 + 4)


@pytest.mark.parametrize(
    "spec",
    [
        "m1,trace-read-limit=2,noise",
        "m1,leftovers",
        "m5,leftovers",
        "intel,gen=B,leftovers",
        "m1,config-reads-zero",
        "m1,background-ktrace",
        "m1,fail=kdebug.setup:ENOSPC:1:2",
        "unknown,counters=2+5",
    ],
)
def test_quirks_change_nothing(mac, spec):
    measurement = mac(spec).stat("-e", EVENTS, *work(f"{unit(5)} threads=9 {unit(10)}"))
    assert outcome(measurement) == exactly(95)


def test_a_command_killed_by_a_signal_is_counted_to_its_end(mac):
    command = work(f"{unit(5)} signal=11")
    assert outcome(mac("m1").stat("-e", EVENTS, *command, status=139)) == exactly(5)


def test_the_launchers_work_is_left_out_even_if_its_thread_exits_late(mac):
    """The kernel's own total includes that work, so the self-check has to wait for it."""
    machine = mac("m1,late-exec-exit=4,launch-cost=1000")
    assert outcome(machine.stat("-e", EVENTS, *work(unit(5)))) == exactly(5)


def test_a_thread_that_execs_may_exit_after_its_process(mac):
    command = work(f"{unit(5)} set=late-exec-exit=6 exec {unit(2)}")
    assert outcome(mac("m1").stat("-e", EVENTS, *command)) == exactly(7)


def test_the_core_split_is_kept_for_one_process_only(mac):
    machine = mac("m1")
    steps = "cycles=820 migrate=1 cycles=90"
    assert machine.stat("-e", "cycles", *work(steps))["events"]["cycles"]["efficiency_value"] == 90
    forked = machine.stat("-e", "cycles", *work(f"{steps} fork cycles=5"))["events"]["cycles"]
    assert forked["value"] == 915 and "efficiency_value" not in forked


def test_a_counter_that_stalls_for_one_thread_or_all_is_not_exact(mac):
    stall = "set=miscount=0:INST_BRANCH"
    steps = f"{unit(7)} threads=1 {stall} {unit(1000000)} end"
    found = outcome(mac("m5-pro").stat("-e", EVENTS, *work(steps)))
    assert found == [*exactly(1000007)[:2], ("partial", 7)]
    found = outcome(mac("m5-pro").stat("-e", EVENTS, *work(f"{stall} {unit(7)}")))
    assert found == [*exactly(7)[:2], ("unavailable", None)]


@pytest.mark.parametrize(
    "spec, fault, reason",
    [
        ("m1,trace-capacity=2", "", "overflowed"),
        ("m1", "set=trace-overflow", "overflowed"),
        ("m1,trace-overflow,launch-cost=1000000", "", "overflowed"),
        ("m1", "set=trace-stop", "overflowed"),
        ("m1,gen=B", "set=trace-stop", "overflowed"),
        ("m1", "set=drop-exit-sample=3", "without logging"),
        ("m1", "set=zero-exit-sample=3", "without logging"),
        ("intel", "set=drop-exit-sample=21", "without logging"),
        ("m1", "set=fail=kdebug.readtr:EIO", "could not be read"),
    ],
)
def test_a_hole_in_the_trace_is_never_exact(mac, spec, fault, reason):
    command = work(f"{unit(1)} {fault} threads=20 {unit(10)}")
    events = mac(spec).stat("-e", EVENTS, *command)["event_list"]
    for event, (_, whole) in zip(events, exactly(201)):
        assert reason in event["reason"]
        assert event["status"] == ("unavailable" if event["value"] is None else "partial")
        assert event["value"] is None or 0 < event["value"] <= whole


def test_a_missing_sample_costs_only_its_thread(mac):
    command = work(f"{unit(1)} set=drop-exit-sample=3 threads=20 {unit(10)}")
    assert outcome(mac("m1").stat("-e", "branches", *command)) == [("partial", 191)]


def test_a_trace_that_falls_short_of_the_kernels_total_is_partial(mac):
    """Work done while thread counting is off is charged to whoever has the CPU next."""
    steps = (
        "set=other-work=1,other-thread-counting=0 cycles=1000 migrate=1 "
        "set=other-thread-counting=3 cycles=9"
    )
    event = mac("m1").stat("-e", "cycles", *work(steps))["events"]["cycles"]
    assert event["status"] == "partial" and "less than the kernel's own total" in event["reason"]


def test_a_daemon_makes_one_run_partial_and_is_not_charged_to_the_next(mac):
    machine = mac("m1")
    try:
        command = work(f"{unit(5)} daemon await=go {unit(100)} touch=done end")
        events = machine.stat("-e", "branches,page-faults", *command)["event_list"]
        assert events[0]["value"] == 5
        for event in events:
            assert event["status"] == "partial" and "left a process running" in event["reason"]
        later = machine.stat("-e", EVENTS, *work(f"{unit(7)} touch=go await=done"))
        assert outcome(later) == exactly(7)
    finally:
        pathlib.Path("go").touch()


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B", "intel"])
@pytest.mark.parametrize(
    "deed", ["other-config=cycles:cycles", "other-counting=0", "other-thread-counting=1"]
)
def test_interference_voids_the_counts(mac, chip, deed):
    events = mac(chip).stat("-e", "branches", *work(f"{unit(5)} set={deed} {unit(5)}"))["events"]
    assert events["branches"]["value"] is None and "another process" in events["branches"]["reason"]


def test_counters_are_programmed_again_if_disturbed_between_runs(mac):
    machine = mac("m1,at=kdebug.enable:2:other-counting=0")
    measurement = machine.stat("--warmup", 1, "-r", 2, "-e", EVENTS, *work(unit(5)))
    assert outcome(measurement) == exactly(5) and machine.log()["faults_fired"] == 1


def test_tracing_is_set_up_once_for_all_runs(mac):
    machine = mac("m1")
    event = machine.stat("-r", 5, "-e", "branches", *work(unit(5)))["events"]["branches"]
    assert event["runs"] == [5] * 5
    calls = machine.log()["recent_calls"]
    assert (calls.count("kdebug.setup"), calls.count("kdebug.remove")) == (1, 2)
    assert calls.count("kpc.force_all_ctrs/w") == 2


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B"])
@pytest.mark.parametrize(
    "holder, words",
    [("other-ktrace", "Instruments holds the kernel's trace"), ("other-force", "the counters")],
)
def test_what_needs_no_root_survives_instruments(mac, chip, holder, words):
    machine = mac(f"{chip},{holder}")
    before = machine.state()
    measurement = machine.stat("-e", EVENTS, *work(unit(5)))
    assert outcome(measurement) == [("exact", 15), ("exact", 10), ("unavailable", None)]
    reason = measurement["events"]["branches"]["reason"]
    assert words in reason and "hwtally" not in reason
    assert "only what needs no root" in " ".join(measurement["warnings"])
    assert machine.state() == before


def test_an_event_that_the_kernel_refuses_spares_the_others(mac):
    measurement = mac("m4,refuse=INST_BRANCH").stat("-e", EVENTS, *work(unit(5)))
    assert outcome(measurement) == [("exact", 15), ("exact", 10), ("unavailable", None)]
    assert "refuses this event" in measurement["events"]["branches"]["reason"]


def test_strict_fails_before_or_after_the_run(mac):
    machine = mac("m1")
    assert outcome(machine.stat("--strict", "-e", EVENTS, *work(unit(5)))) == exactly(5)
    assert "l2-misses" in machine.refuses(
        "stat", "--strict", "-e", "cycles,l2-misses", *work("touch=ran")
    )
    assert not os.path.exists("ran")
    spoilt = work(f"{unit(5)} set=drop-exit-sample=1 threads=2 {unit(1)}")
    assert "branches is partial" in machine.refuses("stat", "--strict", "-e", "branches", *spoilt)
