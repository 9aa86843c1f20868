"""record -e wall-time on the model of a Mac. A scripted sleep has exactly its length."""

import re
import signal

import pytest

from support import work
from test_mac_record import BASE, MAIN, MAP, MS, boot, record, spend, write_program

__all__ = ["boot"]

NAP, TAKE_LOCK, COMPUTE = (BASE + 0x1000 * n + 16 for n in range(2, 5))
WALL_TIME = ("-e", "wall-time", "-c", MS)


@pytest.fixture
def machine(boot):
    booted = boot("m1")
    names = ["main", "nap", "take_lock", "compute"]
    write_program("prog", thin=[(0x1000 * n, 0x100, [(f, None)]) for n, f in enumerate(names, 1)])
    return booted


def wait(function, step):
    return f"stack={function}:{MAIN} {step}"


def test_sleeping_waiting_for_a_lock_and_computing(machine):
    before = machine.state()
    steps = (
        f"{MAP} {wait(NAP, 'sleep=600')} {wait(TAKE_LOCK, 'sleep=300')} {spend(100, COMPUTE, MAIN)}"
    )
    run = record(machine, WALL_TIME, steps)
    assert run.waits == {"nap<main": 600 * MS, "take_lock<main": 300 * MS}
    assert run.values - run.waits == {"compute<main": 100 * MS}
    assert run.stacks == {"compute<main": 100} and run.profile["counted"] >= 900 * MS
    for share, function in [("60.0%", "nap"), ("30.0%", "take_lock"), ("10.0%", "compute")]:
        assert re.search(rf"{share} \S+ {function} prog", run.text)
    assert "waits of under 50 us" in run.text and "no stack" not in run.text
    assert machine.state() == before


def test_threads_and_children_wait_and_others_stay_out(machine):
    steps = (
        f"{MAP} {wait(TAKE_LOCK, 'touch=go threads=3')} {wait(NAP, 'sleep=20')} end await-reader "
        f"fork=2 {wait(COMPUTE, 'sleep=30')} end await=done"
    )
    with machine.tool.start("work", *f"{MAP} await=go stack={MAIN} sleep=9 touch=done".split()):
        run = record(machine, ("-e", "wall-time,task-clock"), steps)
    assert run.waits.pop("take_lock<main") > 0
    assert run.waits == {"nap<main": 60 * MS, "compute<main": 60 * MS}
    assert not run.of("task-clock").values


@pytest.mark.parametrize("lifetime, stack", [(450, "take_lock<main"), (100, "[waiting]")])
def test_a_thread_that_is_still_waiting_when_its_process_ends(machine, lifetime, stack):
    if stack == "[waiting]":
        machine.set("pet-is-late")
    steps = (
        f"{MAP} background {wait(TAKE_LOCK, 'touch=ready await=never')} end await=ready "
        f"{wait(NAP, f'sleep={lifetime}')}"
    )
    run = record(machine, WALL_TIME, steps)
    assert run.waits[stack] >= lifetime * MS / 2
    assert ("waits with no stack" in run.warnings) == (stack == "[waiting]")


def test_time_waiting_for_a_cpu_is_counted_once(machine):
    steps = f"preempt={MS} time={MS} preempt={2 * MS} exec threads=2 preempt={4 * MS} end"
    run = record(machine, ("-e", "wall-time,task-clock", "-c", MS), f"{steps} preempt={16 * MS}")
    assert run.waits["[waiting for a CPU]"] == 27 * MS
    assert run.of("task-clock").profile["counted"] == MS


def test_a_process_that_is_blocked_already(machine):
    """One thread wakes during the recording, and the other never does."""
    steps = (
        f"{MAP} background {wait(TAKE_LOCK, 'await=never')} end "
        f"{wait(NAP, 'touch=ready await=go')} {wait(COMPUTE, 'await=never')}"
    )
    with machine.tool.start("work", *steps.split()) as server:
        try:
            machine.tool("work", "await=ready", "sleep=200")
            run = record(machine, (*WALL_TIME, "-p", server.pid), "sleep=50 touch=go sleep=450")
        finally:
            server.kill()
    each_thread = run.profile["counted"] / 2
    assert each_thread >= 500 * MS and run.waits["nap<main"] >= 50 * MS
    assert run.waits["take_lock<main"] == pytest.approx(each_thread, rel=0.01)
    assert run.waits["nap<main"] + run.waits["compute<main"] == pytest.approx(each_thread, rel=0.1)


def test_doctor_stops_what_a_killed_recording_left_running(machine):
    before = machine.state()
    machine.set("at=kdebug.enable:1:signal=9")
    machine("record", *WALL_TIME, *work("block"), status=-signal.SIGKILL)
    assert machine.state()["wait_action"] and machine.state()["has_pet_timer"]
    machine("doctor", "--reset")
    assert machine.state() == before
