"""A Mac is left as it was found, whatever happens to stat."""

import json
import os
import pathlib
import resource
import signal

import pytest

from support import work

STEPS = "cycles=30 INST_BRANCH=5"
STAT = ("stat", "--json", "-", "-e", "cycles,branches")

# Between them these make every kernel call that stat has: the trace, the timer and the CPU reads.
SCENES = [("m1", ()), ("m4,gen=B", ("-I", "1m")), ("intel", ("-a",))]


def assert_nothing_wrong(output):
    """Whatever was reported is the scripted count, a lower bound of it, or nothing."""
    for event in json.loads(output)["measurements"][0]["events"] if output else []:
        whole = {"cycles": 30, "branches": 5}[event["name"]]
        if event["status"] == "exact":
            assert event["value"] == whole
        else:
            assert event["reason"] and (event["value"] or 0) <= whole


def with_default_signals():
    """A shell starts a background job with SIGINT ignored, and hwtally would leave it so."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def sweep(machine, options, setting):
    """Yields a run for each kernel call, with the setting aimed at it. All must tidy up."""
    before = machine.state()
    lock = pathlib.Path(machine.environment["XNU_MODEL"], "run/hwtally.lock")
    # hwtally does not replace a sanitizer's handler either.
    for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        machine.environment[variable] = os.environ.get(variable, "") + ":handle_segv=0"
    for nth in range(1, 1000):
        machine.set("clear", setting.format(nth))
        run = machine(*STAT, *options, *work(STEPS), status=None, preexec_fn=with_default_signals)
        assert machine.state() == before and not lock.exists(), (nth, run.stderr)
        if machine.log()["faults_fired"] < nth:
            break
        yield run
    assert 40 < nth < 999


@pytest.mark.parametrize("spec", ["m1", "m4,gen=B", "intel", "m1,background-ktrace"])
@pytest.mark.parametrize("options", [(), ("-I", "1m"), ("-a",), ("-r", "2", "--passes")])
def test_after_success(mac, spec, options):
    machine = mac(spec)
    machine.set("other-force", "other-config=cycles", "other-counting=3", "other-exit")
    before = machine.state()
    assert machine.stat(*options, "-e", "branches", *work(STEPS))["event_list"][0]["value"] == 5
    assert before["counting"] == 3 and machine.state() == before


@pytest.mark.parametrize("error", ["EPERM", "EBUSY", "ENOMEM"])
@pytest.mark.parametrize("spec, options", SCENES)
def test_after_each_kernel_call_fails(mac, spec, options, error):
    for run in sweep(mac(spec), options, f"fail=*:{error}:{{}}"):
        assert run.returncode == 0 or run.returncode == 125 and "fix: " in run.stderr
        assert_nothing_wrong(run.stdout)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGSEGV])
@pytest.mark.parametrize("spec, options", SCENES[1:])
def test_after_a_signal_at_each_kernel_call(mac, spec, options, number):
    runs = list(sweep(mac(spec), options, f"at=*:{{}}:signal={number:d}"))
    statuses = {run.returncode for run in runs}
    # A request to stop that comes after the run changes nothing.
    assert statuses - {0} == {-number if number == signal.SIGSEGV else 128 + number}


def start_holder(machine):
    holder = machine.start(*STAT, *work("touch=running await=go INST_BRANCH=5"))
    machine.tool("work", "await=running")
    return holder


@pytest.mark.parametrize("spec", ["m1", "m4,gen=B", "intel"])
def test_after_sigkill_the_next_run_is_right_and_reset_cleans_up(mac, spec):
    machine = mac(spec)
    before = machine.state()
    for _ in range(2):
        machine("stat", "-I", "1m", "-e", "branches", *work(STEPS))
        machine.set(f"at=kdebug.enable:2:signal={signal.SIGKILL:d}")
        machine("stat", "-I", "1m", "-e", "branch-misses", *work(STEPS), status=-signal.SIGKILL)
        assert machine.state()["sampling"] and machine.state()["counting"]
    machine("doctor", "--reset")
    assert machine.state() == before

    machine.set(f"at=kdebug.readtr:1:signal={signal.SIGKILL:d}")
    machine("stat", "-e", "branch-misses", *work(STEPS), status=-signal.SIGKILL)
    assert machine.state()["trace_enabled"]
    events = machine.stat("-e", "cycles,branches", *work(STEPS))["event_list"]
    assert [(e["status"], e["value"]) for e in events] == [("exact", 30), ("exact", 5)]


@pytest.mark.parametrize("spec", ["m1", "m4,gen=B", "intel,gen=B"])
def test_a_live_run_is_safe_from_reset_and_from_a_second_run(mac, spec):
    machine = mac(spec)
    with start_holder(machine) as holder:
        try:
            assert f"process {holder.pid}" in machine.refuses("doctor", "--reset")
            assert "holds the" in machine.refuses("stat", "-e", "branches", *work("touch=ran"))
            assert "holds the" in machine.refuses("stat", "-a", "-e", "cycles", *work("touch=ran"))
        finally:
            pathlib.Path("go").touch()
        event = json.loads(holder.communicate()[0])["measurements"][0]["events"][1]
    assert (event["status"], event["value"]) == ("exact", 5) and not os.path.exists("ran")


@pytest.mark.parametrize("holder", ["other-ktrace", "other-force"])
def test_reset_does_not_touch_what_instruments_is_using(mac, holder):
    machine = mac(f"m1,{holder}")
    assert "Instruments" in machine.refuses("doctor", "--reset")
    assert [call for call in machine.log()["recent_calls"] if "kpc" in call and "/w" in call] == []


def test_reset_needs_root(mac):
    machine = mac("m1,leftovers,user")
    before = machine.state()
    assert "sudo hwtally doctor --reset" in machine.refuses("doctor", "--reset")
    assert machine.state() == before
