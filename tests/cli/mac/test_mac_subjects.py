"""-p, -a, -A, --per-thread, -I and --timeout on a Mac."""

import contextlib
import pathlib

import pytest

from support import work

# One period of the timer that samples running threads.
TICK = "time=5000000"

# With -p, this command lets the target work and lasts until it has.
DURING = work("touch=go await=done")


def outcome(measurement):
    return [(e["status"], e["value"]) for e in measurement["events"]]


def stat(machine, *arguments, **options):
    measurement = machine.stat(*arguments, **options)
    return {**measurement, "events": measurement["event_list"]}


@contextlib.contextmanager
def target(machine, before, during, after="await=never"):
    steps = f"{before} touch=ready await=go {during} touch=done {after}"
    with machine.tool.start("work", *steps.split()) as process:
        try:
            machine.tool("work", "await=ready")
            yield process.pid
        finally:
            process.kill()


@pytest.mark.parametrize("spec", ["m1,user", "m1", "intel"])
def test_a_running_process_is_counted_from_the_attachment(mac, spec):
    machine = mac(spec)
    with target(machine, f"cycles=999 {TICK}", f"cycles=70 {TICK} threads=3 cycles=10 end") as pid:
        measurement = stat(machine, "-p", pid, "-e", "cycles,task-clock", *DURING)
    assert outcome(measurement) == [("estimated", 100), ("estimated", 5000000)]


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B", "intel"])
def test_an_older_thread_is_counted_from_its_first_sample_to_its_last(mac, chip):
    machine = mac(f"{chip},noise")
    state = machine.state()
    # It gets a buffer at its first switch, and its first sample is its zero.
    steps = (
        f"block INST_BRANCH=1 {TICK} repeat=3 INST_BRANCH=10 {TICK} end INST_BRANCH=2 "
        f"threads=2 INST_BRANCH=100 end fork INST_BRANCH=5000 {TICK} end"
    )
    with target(machine, "INST_BRANCH=70000", steps) as pid:
        measurement = stat(machine, "-p", pid, "--per-thread", "-e", "branches", *DURING)
    assert outcome(measurement) == [("partial", 230)]
    threads = [outcome(thread)[0] for thread in measurement["threads"]]
    assert threads == [("partial", 30), ("exact", 100), ("exact", 100)]
    assert machine.state() == state


def test_a_process_that_never_runs_has_no_traced_count(mac):
    machine = mac("m1")
    with target(machine, "INST_BRANCH=9", "") as pid:
        measurement = stat(machine, "-p", pid, "--timeout", 1, "-e", "branches")
    assert outcome(measurement) == [("unavailable", None)]


def test_counting_ends_with_the_process(mac):
    machine = mac("m1,user")
    with target(machine, "cycles=999", "cycles=70", after="") as pid:
        with machine.start("stat", "-I", 1, "-x,", "-p", pid, "-e", "cycles") as run:
            lines = [run.stderr.readline()]
            pathlib.Path("go").touch()
            lines += run.stderr.readlines()
    assert run.returncode == 0
    assert sum(int(line.split(",")[1]) for line in lines if ",cycles," in line) == 70


@pytest.mark.parametrize("failing_call", [1, 2])
def test_a_thread_whose_baseline_failed_is_not_charged_its_past(mac, failing_call):
    machine = mac("m1,user")
    with target(machine, "cycles=999", "") as pid:
        machine.set(f"fail=proc_pidinfo:ENOMEM:{failing_call}")
        measurement = stat(machine, "-p", pid, "--per-thread", "-e", "cycles", *DURING)
    assert [thread["events"][0]["value"] for thread in measurement["threads"]] == [0]


def test_a_process_that_does_not_exist_is_refused(mac):
    machine = mac("m1")
    state = machine.state()
    assert "no process 4999999" in machine.refuses("stat", "-p", 4999999)
    assert machine.state() == state


def test_each_thread_of_a_command_is_exact_with_root(mac):
    steps = "INST_BRANCH=1 failed-exec threads=2 INST_BRANCH=20 end fork INST_BRANCH=300"
    measurement = stat(mac("m1,noise"), "--per-thread", "-e", "branches", *work(steps))
    threads = [outcome(thread)[0] for thread in measurement["threads"]]
    assert threads == [("exact", 1), ("exact", 20), ("exact", 20), ("exact", 300)]
    assert outcome(measurement) == [("exact", 341)]


def test_without_root_a_commands_threads_are_lower_bounds(mac):
    machine = mac("m1,user")
    # At the third reading of the process from then on, a whole poll has followed the work.
    command = work("cycles=40 set=at=proc_pid_rusage:3:signal=15 await=never")
    measurement = stat(machine, "--per-thread", "-e", "cycles", *command, status=143)
    assert outcome(measurement) == [("exact", 40)]
    assert outcome(measurement["threads"][-1]) == [("partial", 40)]


@pytest.mark.parametrize("spec, event", [("m1", "INST_BRANCH"), ("m1,user", "cycles")])
def test_intervals_show_work_before_the_command_ends(mac, spec, event):
    command = work(f"{event}=70 {TICK} await=go {event}=5")
    with mac(spec).start("stat", "-I", 5, "-x,", "-e", event, *command) as run:
        counts = []
        for line in run.stderr:
            counts += [int(field) for field in line.split(",")[1:2] if field.isdigit()]
            if sum(counts) >= 70:
                pathlib.Path("go").touch()
    assert run.returncode == 0 and [count for count in counts if count] == [70, 5]


def test_intervals_are_estimates_and_their_total_is_exact(mac):
    measurement = stat(mac("m1"), "-I", "1m", "-e", "branches", *work(f"INST_BRANCH=70 {TICK}"))
    assert outcome(measurement) == [("exact", 70)]
    assert [outcome(interval) for interval in measurement["intervals"]] == [[("estimated", 70)]]


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B", "intel"])
def test_the_machine_includes_other_processes_cpu_by_cpu(mac, chip):
    command = work("set=other-work=1000 INST_BRANCH=5")
    machine = mac(f"{chip},leftovers")
    assert outcome(stat(machine, "-a", "-e", "branches", *command)) == [("exact", 8005)]
    cpus = stat(machine, "-A", "-e", "branches", *command)["cpus"]
    assert sorted(outcome(cpu)[0] for cpu in cpus) == [("exact", 1000)] * 7 + [("exact", 1005)]


def test_the_machine_needs_root(mac):
    assert "fix: run with sudo" in mac("m1,user").refuses("stat", "-a", "-e", "cycles", "true")


@pytest.mark.parametrize("deed", ["other-counting=0", "zero-counts"])
def test_a_spoilt_count_of_the_machine_is_unavailable(mac, deed):
    measurement = stat(mac("m1"), "-a", "-e", "branches", *work(f"INST_BRANCH=5 set={deed}"))
    assert outcome(measurement) == [("unavailable", None)]


def test_one_cpu_going_backwards_is_not_hidden_in_the_sum(mac):
    """A restart zeroes the sums on generation B; here one CPU then outruns what all had."""
    machine = mac("m1,gen=B,leftovers,at=kpc.counters:1:other-work=100")
    steps = "set=other-counting=0,other-counting=3 INST_BRANCH=5000"
    assert outcome(stat(machine, "-a", "-e", "branches", *work(steps))) == [("unavailable", None)]


def test_a_timeout_ends_the_run_and_leaves_nothing_on(mac):
    machine = mac("m1")
    state = machine.state()
    measurement = machine.stat("--timeout", 20, "-e", "branches", *work("await=never"), status=143)
    assert measurement["timed_out"] and machine.state() == state
