"""stat on a Mac without root: the kernel's own accounting of one process."""

import pytest

from support import work


def test_counts_cover_every_thread_and_survive_exec(mac):
    steps = "cycles=1000 instructions=300 threads=20 cycles=10 instructions:k=5 end exec cycles=7"
    events = mac("m1,user,noise").stat("-e", "cycles,instructions", *work(steps))["events"]
    assert [(e["status"], e["value"]) for e in events.values()] == [("exact", 1207), ("exact", 400)]
    assert events["cycles"]["modes"] == "user+kernel"


@pytest.mark.parametrize("chip", ["m1", "intel"])
def test_ticks_become_nanoseconds(mac, chip):
    """Only with -I are times the model's alone: its wait4 adds the real ones."""
    command = work("time=1000000 time:k=250000")
    machine = mac(f"{chip},user")
    events = machine.stat("-I", "1m", "-e", "task-clock,user-time,system-time", *command)["events"]
    assert [e["value"] for e in events.values()] == [1250000, 1000000, 250000]
    assert {e["status"] for e in events.values()} == {"exact"}


@pytest.mark.parametrize("spec", ["m1,user", "m6,user", "intel,user", "m1,macos=12,user", "m4"])
def test_the_default_events_all_have_values(mac, spec):
    measurement = mac(spec).stat(*work("cycles=5 instructions=5 energy=5 INST_BRANCH=1"))
    events = measurement["events"]
    assert {event["status"] for event in events.values()} == {"exact"}
    assert {"wall-time", "task-clock", "page-faults", "peak-rss", "cycles"} <= set(events)
    assert ("branches" in events) == ("user" not in spec)
    assert "Unavailable" not in measurement["text"]


def test_an_event_that_needs_root_says_so(mac):
    event = mac("m1,user").stat("-e", "cycles,branches", *work("cycles=5"))["events"]["branches"]
    assert event["value"] is None and "sudo" in event["remedy"]


@pytest.mark.parametrize("child", ["fork cycles=5 end", "spawn cycles=5 end", "fork end exec"])
def test_a_child_makes_counts_partial(mac, child):
    events = mac("m1,user").stat("-e", "cycles,energy", *work(f"cycles=9 {child}"))["events"]
    assert (events["cycles"]["status"], events["cycles"]["value"]) == ("partial", 9)
    assert "sudo" in events["cycles"]["remedy"]
    assert events["energy"]["status"] == "partial" and "sudo" not in events["energy"]["remedy"]


@pytest.mark.parametrize("spec", ["guest", "guest,user", "intel-guest"])
def test_a_guest_has_no_counts(mac, spec):
    machine = mac(spec)
    events = machine.stat(*work("cycles=5"))["events"]
    for name in ("cycles", "instructions"):
        assert events[name]["value"] is None and "virtual machine" in events[name]["reason"]
    assert events["page-faults"]["status"] == "exact"
    assert "virtual machine" in machine.refuses("stat", "-e", "cycles", *work("touch=ran"))


@pytest.mark.parametrize("spec", ["m1,macos=12,user", "intel,user"])
def test_energy_and_the_split_are_absent_where_the_kernel_has_none(mac, spec):
    events = mac(spec).stat("-e", "cycles,energy", *work("cycles=5 energy=5"))["events"]
    assert events["cycles"]["value"] == 5 and "efficiency_value" not in events["cycles"]
    assert events["energy"]["status"] == "unavailable"


def test_zeros_from_the_kernel_are_no_count(mac):
    event = mac("m1,user").stat("-e", "cycles", *work("cycles=5 set=zero-counts"))["events"]
    assert event["cycles"]["status"] == "unavailable"
