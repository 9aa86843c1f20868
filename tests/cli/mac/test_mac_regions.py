"""stat --regions on a Mac: hwtally programs the counters, and lends them to its command."""

import itertools
import os
import pathlib
import resource
import shutil
import signal
import tempfile

import pytest

import support
from marking import MARKER_ON_MAC, NESTED, SCALES, stat_regions

NOBODY = 65534
SUDO = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}
EVENTS = ("-e", "cycles,branches")
ONE = "begin=a work=10 end=a"


@pytest.fixture
def sudo(monkeypatch):
    """Boots a Mac within anybody's reach. It must end up as it began."""
    if not support.HWTALLY_ON_MAC:
        pytest.skip("the XNU model runs only on Linux")
    if os.geteuid() != 0:
        pytest.skip("changing user needs root")
    booted = []
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = pathlib.Path(name)
        folder.chmod(0o777)
        monkeypatch.chdir(folder)
        shutil.copy(MARKER_ON_MAC, "marker")
        shutil.copy(pathlib.Path(support.XNU).with_name("libxnu_model.so"), folder)

        def boot(spec="m1"):
            machine = support.Mac(folder / f"mac{len(booted)}", spec)
            machine.environment.update(SUDO, LD_LIBRARY_PATH=name)
            booted.append((machine, machine.state()))
            return machine

        yield boot
        for machine, before in booted:
            assert machine.state() == before and machine.log()["violations"] == []


def marker(steps):
    return ["./marker", *steps.split()]


@pytest.mark.parametrize("spec", ["m1", "m4,gen=B", "m1,background-ktrace"])
def test_sixteen_threads_of_an_ordinary_user(sudo, spec):
    saved = stat_regions(sudo(spec), "--strict", *EVENTS, *marker(f"create=made {NESTED}"))
    assert os.stat("made").st_uid == os.stat("regions.json").st_uid == NOBODY
    total = sum(SCALES)
    assert saved.count("outer", "branches") == ("exact", 110 * total)
    assert saved.count("outer/inner", "branches") == ("exact", 100 * total)
    assert saved.count("outer/inner", "cycles") == ("exact", 300 * total)
    assert saved.regions["outer"]["events"]["branches"]["self"] == 10 * total
    threads = saved.regions["outer/inner"]["threads"]
    counts = sorted((t["items"], t["events"]["branches"]["value"]) for t in threads)
    assert counts == [(5 * n, 100 * n) for n in SCALES]
    assert saved.regions["outer"]["metrics"]["imbalance"]["value"] == pytest.approx(16 / 8.5 - 1)
    assert list(saved.whole["events"]) == ["cycles", "wall-time"]
    assert saved.whole["events"]["cycles"]["value"] >= 330 * total


def test_the_command_programs_nothing(sudo):
    machine = sudo()
    with machine.start(
        "stat", "--regions", *EVENTS, *marker(f"create=ready await=go {ONE} create=done await=end")
    ) as process:
        try:
            machine.tool("work", "await=ready")
            assert machine.state()["blessed"]
            pathlib.Path("go").touch()
            machine.tool("work", "await=done")
            calls = machine.log()["recent_calls"]
        finally:
            pathlib.Path("go").touch()
            pathlib.Path("end").touch()
        process.communicate()
    calls = list(itertools.takewhile(lambda call: "blessed_pid" not in call, reversed(calls)))
    assert any("thread_counters" in call for call in calls)
    assert [call for call in calls if "/w" in call and "thread_counters" not in call] == []


def test_repeats_warm_up_and_formulas(sudo):
    options = ("--warmup", 1, "-r", 3, "-M", "cpb=cycles/branches")
    steps = "tally=runs repeat begin=a work=10 items=4 end=a"
    region = stat_regions(sudo(), *options, *marker(steps)).regions["a"]
    assert region["events"]["branches"]["runs"] == [20, 30, 40]
    assert (region["calls"], region["items"], region["metrics"]["cpb"]["value"]) == (3, 12, 3)


def test_a_forked_child_needs_keep_root(sudo):
    machine, command = sudo(), marker(f"forks=2 {ONE}")
    saved = stat_regions(machine, *EVENTS, *command)
    assert saved.count("a", "branches") == ("partial", 10)
    assert saved.count("a", "cycles") == ("exact", 90)
    assert "--keep-root" in saved.regions["a"]["events"]["branches"]["remedy"]
    assert "with sudo" not in saved.text
    saved = stat_regions(machine, "--keep-root", *EVENTS, *command)
    assert saved.count("a", "branches") == ("exact", 30)


def test_the_loan_survives_exec(sudo):
    saved = stat_regions(sudo(), *EVENTS, "env", "A=1", *marker(ONE))
    assert saved.count("a", "branches") == ("exact", 10)


def test_a_killed_process_makes_values_partial(sudo):
    command = marker(f"forks=1 {ONE} child-signal={signal.SIGKILL:d}")
    saved = stat_regions(sudo(), "--keep-root", *EVENTS, *command)
    assert saved.count("a", "branches") == ("partial", 10) and "are lost" in saved.warnings


@pytest.mark.parametrize("holder", ["other-force", "other-ktrace"])
def test_busy_counters_leave_what_needs_no_root(sudo, holder):
    machine = sudo(f"m1,{holder}")
    saved = stat_regions(machine, *EVENTS, *marker(ONE))
    assert saved.count("a", "cycles") == ("exact", 30)
    assert saved.count("a", "branches") == ("unavailable", None)
    assert "quit Instruments" in saved.regions["a"]["events"]["branches"]["remedy"]
    assert "with sudo" not in saved.text
    refusal = machine.refuses("stat", "--regions", "--strict", *EVENTS, *marker("create=ran"))
    assert "another process holds" in refusal and not os.path.exists("ran")


def test_without_root(mac):
    saved = stat_regions(mac("m1,user"), *EVENTS, MARKER_ON_MAC, *NESTED.split())
    assert saved.count("outer/inner", "cycles") == ("exact", 300 * sum(SCALES))
    assert saved.count("outer/inner", "branches") == ("unavailable", None)
    assert "sudo" in saved.regions["outer"]["events"]["branches"]["remedy"]


def test_events_do_not_vanish_when_there_are_no_regions(sudo):
    event = stat_regions(sudo(), *EVENTS, *marker("work=1")).whole["events"]["branches"]
    assert (event["status"], event["remedy"]) == ("unavailable", "leave out --regions")


def without_core_files():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def test_after_the_command_crashes(sudo):
    command = marker(f"{ONE} signal={signal.SIGABRT:d}")
    options = {"status": 128 + signal.SIGABRT, "preexec_fn": without_core_files}
    assert "are lost" in stat_regions(sudo(), *EVENTS, *command, **options).warnings


def start_waiting(machine):
    script = 'echo "$HWTALLY_COLLECTOR" >folder; exec "$0" "$@"'
    command = ("sh", "-c", script, *marker(f"{ONE} create=ready await=go"))
    process = machine.start("stat", "--regions", *EVENTS, *command, preexec_fn=without_core_files)
    machine.tool("work", "await=ready")
    return process, pathlib.Path("folder").read_text().strip()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGABRT, signal.SIGKILL])
def test_after_a_signal_to_hwtally(sudo, number):
    machine = sudo()
    before = machine.state()
    process, folder = start_waiting(machine)
    with process:
        was_blessed = machine.state()["blessed"]
        process.send_signal(number)
        process.wait()
        pathlib.Path("go").touch()
        process.communicate()
    assert was_blessed
    assert process.returncode == (128 + number if number == signal.SIGTERM else -number)
    if number == signal.SIGKILL:
        assert machine.state()["blessed"]
        assert stat_regions(machine, *EVENTS, *marker(ONE)).count("a", "branches") == ("exact", 10)
        machine("doctor", "--reset")
    assert machine.state() == before
    assert not os.path.exists(folder)


@pytest.mark.parametrize("nth", [1, 2])
def test_after_a_crash_as_the_blessing_begins_or_ends(sudo, nth):
    machine = sudo()
    machine.set(f"at=kperf.blessed_pid:{nth}:signal={signal.SIGABRT:d}")
    options = {"status": -signal.SIGABRT, "preexec_fn": without_core_files}
    machine("stat", "--regions", *EVENTS, *marker(ONE), **options)
    assert not machine.state()["blessed"]


def test_a_refused_blessing_does_not_run_the_command(sudo):
    machine = sudo()
    machine.set("fail=kperf.blessed_pid:EPERM:1")
    assert "--keep-root" in machine.refuses("stat", "--regions", *EVENTS, *marker("create=ran"))
    assert not os.path.exists("ran")
