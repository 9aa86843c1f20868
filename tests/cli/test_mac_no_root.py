"""stat on a Mac without root: the kernel's own accounting of one process."""

import pytest

from support import work


def test_counts_cover_every_thread_and_survive_exec(mac):
    steps = "cycles=1000 instructions=300 threads=20 cycles=10 instructions:k=5 end exec cycles=7"
    events = mac("m1,user,noise").stat("-e", "cycles,instructions", *work(steps))["events"]
    assert [(e["status"], e["value"]) for e in events.values()] == [("exact", 1207), ("exact", 400)]
    assert events["cycles"]["modes"] == "user+kernel"


def test_efficiency_cores_have_their_share(mac):
    steps = "cycles=820 energy=50 migrate=1 cycles=90 energy=4"
    events = mac("m4,user").stat("-e", "cycles,energy", *work(steps))["events"]
    found = [(e["status"], e["value"], e["efficiency_value"]) for e in events.values()]
    assert found == [("exact", 910, 90), ("exact", 54, 4)]


@pytest.mark.parametrize("chip", ["m1", "intel"])
def test_ticks_become_nanoseconds(mac, chip):
    """Only with -I do times come from the model, and not from the real wait4."""
    command = work("time=1000000 time:k=250000")
    machine = mac(f"{chip},user")
    events = machine.stat("-I", "1m", "-e", "task-clock,user-time,system-time", *command)["events"]
    assert [e["value"] for e in events.values()] == [1250000, 1000000, 250000]
    assert {e["status"] for e in events.values()} == {"exact"}


def test_the_default_events_run_and_say_what_needs_root(mac):
    events = mac("m1,user").stat(*work("cycles=5 INST_BRANCH=1"))["events"]
    for name in ("wall-time", "task-clock", "page-faults", "peak-rss", "cycles"):
        assert events[name]["status"] == "exact" and events[name]["value"] > 0
    assert events["branches"]["value"] is None and "sudo" in events["branches"]["remedy"]


@pytest.mark.parametrize("child", ["fork cycles=5 end", "spawn cycles=5 end", "fork end exec"])
def test_a_child_makes_counts_partial(mac, child):
    events = mac("m1,user").stat("-e", "cycles,page-faults", *work(f"cycles=9 {child}"))["events"]
    assert (events["cycles"]["status"], events["cycles"]["value"]) == ("partial", 9)
    assert "sudo" in events["cycles"]["remedy"]
    assert events["page-faults"]["status"] == "partial"


def test_no_remedy_names_sudo_where_it_would_not_help(mac):
    events = mac("m1,user").stat("-e", "energy,page-faults", *work("energy=1 fork end"))["events"]
    for event in events.values():
        assert event["status"] == "partial" and "sudo" not in event["remedy"]


@pytest.mark.parametrize("spec", ["guest", "guest,user", "intel-guest"])
def test_a_guest_has_no_counts(mac, spec):
    machine = mac(spec)
    events = machine.stat(*work("cycles=5"))["events"]
    for name in ("cycles", "instructions", "branches"):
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
