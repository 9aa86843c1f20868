"""Times, faults and memory of a Mac's command that starts other processes."""

import contextlib
import os
import pathlib
from concurrent.futures import ThreadPoolExecutor

import pytest

import host
from comparing import compare, line
from support import WORKLOAD, work

USAGE = ("task-clock", "page-faults", "peak-rss")
SECOND = 1000000000
CHILD = f"cycles=1 time={SECOND}"


def usage_of(machine, steps):
    """The one status and reason that they all have, and the CPU time in whole seconds."""
    events = machine.stat("-e", ",".join(("cycles", *USAGE)), *work(f"cycles=1 {steps}"))["events"]
    ((status, reason),) = {(events[name]["status"], events[name].get("reason")) for name in USAGE}
    return status, reason, events["task-clock"]["value"] // SECOND


def find_daemon():
    """The leader of a session that works in this test's folder."""
    for folder in pathlib.Path("/proc").glob("[0-9]*"):
        pid = int(folder.name)
        with contextlib.suppress(OSError):
            if pid != os.getpid() and os.getsid(pid) == pid and (folder / "cwd").samefile("."):
                return pid
    return None


def has_ended(pid):
    try:
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "ZX"
    except OSError:
        return True


def usage_with_daemon(machine, steps):
    """The daemon must end with await=leave. The file gone is made once it is dead."""

    def see_it_out():
        host.wait_until(find_daemon)
        pid = find_daemon()
        pathlib.Path("leave").touch()
        host.wait_until(lambda: has_ended(pid))
        pathlib.Path("gone").touch()

    for name in ("go", "leave", "gone"):
        pathlib.Path(name).unlink(missing_ok=True)
    with ThreadPoolExecutor(1) as pool:
        watcher = pool.submit(see_it_out)
        usage = usage_of(machine, steps)
        watcher.result()
    return usage


@pytest.mark.parametrize("spec", ["m1", "m6,noise,reuse-pids", "intel,late-exec-exit=2"])
@pytest.mark.parametrize(
    "steps, seconds",
    [
        (f"fork=3 {CHILD} end", 3),
        (f"spawn {CHILD} fork {CHILD} end end", 2),
        (f"exec cycles=1 fork cycles=1 failed-exec exec {CHILD} end failed-exec", 1),
    ],
)
def test_children_that_are_waited_for(mac, spec, steps, seconds):
    assert usage_of(mac(spec), steps) == ("exact", None, seconds)
    status, reason, found = usage_of(mac(f"{spec},user"), steps)
    assert (status, found) == ("estimated", seconds) and "outlived their parent" in reason


@pytest.mark.parametrize(
    "steps, with_root, without",
    [
        (f"fork {CHILD} end exec cycles=1", "called exec", "no account"),
        (f"ignore-children fork {CHILD} end", "ignored SIGCHLD", "ignored SIGCHLD"),
        (f"fork cycles=1 end daemon {CHILD} await=release end", "left a process", "left a process"),
    ],
)
def test_a_loss_that_anyone_can_see(mac, steps, with_root, without):
    for spec, words in (("m1", with_root), ("m1,user", without)):
        status, reason, seconds = usage_of(mac(spec), steps)
        assert (status, seconds) == ("partial", 0) and words in reason


@pytest.mark.parametrize(
    "measure, steps, words",
    [
        (usage_of, f"fork cycles=1 fork {CHILD} end exec cycles=1 end", "called exec"),
        (
            usage_with_daemon,
            f"fork cycles=1 daemon await=go {CHILD} await=leave end end touch=go await=gone",
            "outlived its parent",
        ),
    ],
)
def test_a_loss_that_only_the_trace_shows(mac, measure, steps, words):
    status, reason, seconds = measure(mac("m1"), steps)
    assert (status, seconds) == ("partial", 0) and words in reason
    assert measure(mac("m1,user"), steps)[0] == "estimated"


def test_a_child_that_is_still_being_torn_down_as_its_parent_exits(mac):
    machine = mac("m1,slow-exit")
    assert usage_of(machine, f"fork {CHILD} end") == ("exact", None, 1)
    status, reason, seconds = usage_with_daemon(
        machine, f"daemon {CHILD} await=leave end await=gone"
    )
    assert (status, seconds) == ("partial", 0) and "outlived its parent" in reason


def test_a_lost_child_does_not_hide_behind_a_long_parent(mac):
    steps = f"time={300 * SECOND} ignore-children fork {CHILD} end"
    assert usage_of(mac("m1"), steps)[0] == "partial"


def test_no_rate_divides_one_process_s_count_by_the_time_of_all(mac):
    def rates(steps):
        return set(mac("m6,user").stat(*work(f"{CHILD} {steps}"))["metrics"])

    assert rates("") - rates(f"fork {CHILD} end") == {"ghz", "watts"}


def test_a_trace_with_gaps_rules_nothing_out(mac):
    assert usage_of(mac("m1,trace-capacity=2"), f"fork=3 {CHILD} end")[0] == "estimated"


def test_the_faults_that_exec_forgets_are_missing_from_the_count(mac):
    def faults(ending):
        command = [*work("fork run"), WORKLOAD, "touch=20000", "end", *ending]
        return host.value_of(mac("m1,user").stat("-e", "page-faults", *command))

    assert faults(["exec"]) < 20000 < faults([])


@pytest.mark.parametrize("spec, remedy", [("m1,user", "sudo"), ("guest,user", "inner program")])
def test_sudo_is_named_only_where_it_would_help(mac, spec, remedy):
    event = mac(spec).stat("-e", "page-faults", *work("fork end"))["events"]["page-faults"]
    assert event["status"] == "estimated" and remedy in event["remedy"]


def test_compare_gives_verdicts(mac):
    commands = [line(*work(f"fork={n} {CHILD} end")) for n in (2, 3)]
    found = compare(mac("m4,user"), "-e", "task-clock", "-r", 6, *commands).events["task-clock"]
    assert (found["verdict"], found["status"]) == ("worse", "estimated")
    assert found["change"] == pytest.approx(0.5, abs=0.05)
