"""-p, -a, -A, --per-thread and -I, on Linux."""

import os
import pathlib
import resource

import pytest

import host
import support
from host import near, running, shell, value_of, wait_for, workload

pytestmark = host.needs_perf_event

TWENTY_EVENTS = ",".join(["page-faults"] * 20)


def first_events(parts):
    return [part["events"][0] for part in parts]


def count_process(hwtally, subject, *arguments, **options):
    """Releases the subject once counting has begun, and stops once it has ended."""
    command = workload("create=go await=done")
    arguments = ["stat", "-p", subject.pid, "--json", "saved.json", *arguments, *command]
    with running(hwtally.start(*arguments, **options)) as process:
        host.wait_until(lambda: subject.poll() is not None or process.poll() is not None)
        pathlib.Path("done").touch()
        text = process.communicate(timeout=120)[1]
    assert process.returncode == 0, text
    return support.load_results("saved.json")["measurements"][0]


def test_a_process_is_counted_with_the_threads_that_it_has_and_starts(hwtally):
    with host.waiting_threads(4, "touch=1000 threads=1 touch=500") as subject:
        measurement = count_process(hwtally, subject, "--per-thread", "-e", "page-faults")
    assert measurement["name"] == f"process {subject.pid}"
    main, *others = first_events(measurement["threads"])
    assert [row["value"] for row in others] == [near(1500)] * 4
    assert measurement["events"][0]["value"] == sum(row["value"] for row in [main, *others])


def test_counting_ends_with_the_process(hwtally):
    with host.waiting_threads(1, "touch=1000") as subject:
        arguments = ["-p", subject.pid, "-e", "page-faults", "-I", 10, "-x,"]
        with running(hwtally.start("stat", *arguments)) as process:
            rows = [process.stderr.readline()]
            pathlib.Path("go").touch()
            rows += process.stderr.readlines()
            assert process.wait(120) == 0
    assert sum(int(row.split(",")[1]) for row in rows) == near(1000)


def test_the_command_is_not_killed_when_the_process_ends(hwtally):
    with host.waiting_threads(1) as subject:
        command = shell(
            f': >go; until grep -q "^State:.Z" /proc/{subject.pid}/status; do :; done;'
            'exec "$0" sleeps=100'
        )
        assert hwtally.stat("-p", subject.pid, *command)["exit_codes"] == [0]


def test_a_process_that_has_ended_adds_no_runs_of_zero(hwtally):
    with host.waiting_threads(1, "touch=1000") as subject:
        status = f"/proc/{subject.pid}/status"
        command = shell(f': >go; until grep -q "^State:.Z" {status}; do :; done')
        measurement = hwtally.stat("-p", subject.pid, "-r", 3, *command, status=125)
    assert measurement["events"]["page-faults"]["runs"] == [near(1000)]
    assert "has ended" in measurement["text"]


def test_a_timeout_ends_counting_and_spares_the_process(hwtally):
    with host.waiting_threads(1) as subject:
        options = ["-p", subject.pid, "--timeout", 20, "-e"]
        assert "nothing can be measured" in hwtally.refuses("stat", *options, "wall-time,peak-rss")
        measurement = hwtally.stat(*options, "wall-time")
        assert subject.poll() is None
    assert value_of(measurement, "wall-time") >= 20e6


def test_a_process_that_does_not_exist_is_named(hwtally):
    assert "no process 2147483647" in hwtally.refuses("stat", "-p", 2**31 - 1)


@host.needs_root
@pytest.mark.parametrize(
    "line", ["stat -e faults -p", "stat -e cs -p", "stat -e cs -t", "record -e cs -p"]
)
def test_another_users_process_is_refused(unprivileged, line):
    message = unprivileged.refuses(*line.split(), os.getpid(), "--timeout", 10)
    level = host.paranoid_level()
    assert "sudo" in message and ("paranoid" not in message or level > 2)


def test_a_thousand_threads_fail_clearly_under_a_low_hard_limit(hwtally):
    with host.waiting_threads(1000) as subject:
        message = hwtally.refuses(
            *["stat", "-p", subject.pid, "-e", TWENTY_EVENTS, "--json", "saved.json"],
            *workload("create=ran"),
            preexec_fn=host.limit(resource.RLIMIT_NOFILE, 256, 256),
        )
    assert "ulimit -n" in message
    assert not os.path.exists("saved.json") and not os.path.exists("ran")


@host.needs(resource.getrlimit(resource.RLIMIT_NOFILE)[1] >= 4096, "4,096 descriptors")
def test_a_low_soft_limit_is_raised(hwtally):
    with host.waiting_threads(100, "touch=100") as subject:
        low = host.limit(resource.RLIMIT_NOFILE, 64)
        measurement = count_process(hwtally, subject, "-e", TWENTY_EVENTS, preexec_fn=low)
    for event in measurement["events"]:
        assert event["status"] == "exact" and 10000 <= event["value"] < 10500


@pytest.mark.parametrize("option", [[], ["--per-thread"]])
def test_a_command_with_a_thousand_threads_needs_no_descriptors_for_them(hwtally, option):
    descriptors = 64 + 21 * os.cpu_count()
    measurement = hwtally.stat(
        *[*option, "-e", TWENTY_EVENTS, *workload("threads=1000 touch=20")],
        preexec_fn=host.limit(resource.RLIMIT_NOFILE, descriptors, descriptors),
    )
    for event in measurement["event_list"]:
        assert event["status"] == "exact" and 20000 <= event["value"] < 30000
    rows = first_events(measurement.get("threads", []))
    assert bool(rows) == bool(option)
    if rows and all(row["status"] == "exact" for row in rows) and "warnings" not in measurement:
        assert sum(row["value"] for row in rows) == value_of(measurement)


def test_each_thread_of_a_command_has_a_row(hwtally):
    command = workload("touch=2000 threads=3 name=worker touch=1000")
    measurement = hwtally.stat("--per-thread", "-e", "page-faults", *command)
    threads = measurement["threads"]
    assert sorted(thread["name"] for thread in threads) == ["worker"] * 3 + ["workload"]
    for thread in threads:
        assert f"{thread['name']}-{thread['id']}" in measurement["text"]
    rows = first_events(threads)
    if any(row["status"] != "exact" for row in rows):
        assert all(row["status"] in ("partial", "unavailable") for row in rows)
        pytest.skip("this kernel does not report a thread's counts as it exits")
    assert sorted(row["value"] for row in rows)[:3] == [near(1000)] * 3
    assert sum(row["value"] for row in rows) == value_of(measurement)


def test_only_the_commands_own_threads_have_rows(hwtally):
    command = shell('"$0" await=release >/dev/null 2>&1 & echo $$ $! >pids')
    threads = hwtally.stat("--per-thread", "-e", "page-faults", *command)["threads"]
    assert {str(row["id"]) for row in threads} == set(pathlib.Path("pids").read_text().split())


def test_it_says_so_if_no_event_is_kept_by_thread(hwtally):
    measurement = hwtally.stat("--per-thread", "-e", "peak-rss", *workload())
    assert "for each thread" in measurement["warnings"][0]


@host.needs_whole_machine
def test_the_machine_includes_other_processes(hwtally):
    with host.waiting_threads(1, "touch=5000 create=done"):
        measurement = hwtally.stat("-a", *workload("create=go await=done"))
    assert value_of(measurement) >= 5000 and "cpus" not in measurement


@host.needs_whole_machine
def test_each_cpu_has_its_own_counts(hwtally):
    cpu = max(os.sched_getaffinity(0))
    measurement = hwtally.stat(
        *["-A", "-r", 2, "-e", "page-faults", *workload("touch=5000")],
        preexec_fn=lambda: os.sched_setaffinity(0, {cpu}),
    )
    by_cpu = {part["id"]: part["events"][0] for part in measurement["cpus"]}
    assert len(by_cpu) == os.cpu_count() and min(by_cpu[cpu]["runs"]) >= 5000
    assert sum(event["value"] for event in by_cpu.values()) == value_of(measurement)


def test_an_ordinary_user_is_told_what_keeps_them_from_the_machine(unprivileged):
    if host.paranoid_level() <= 0:
        pytest.skip("anyone may count this machine")
    assert "perf_event_paranoid" in unprivileged.refuses("stat", "-a", "-e", "faults", "true")


def test_intervals_come_during_the_run_and_add_up(hwtally):
    command = workload("touch=1000 create=ready await=go touch=2000")
    arguments = ["-I", 5, "-e", "page-faults", "-x,", "-o", "rows", "--json", "saved.json"]
    with running(hwtally.start("stat", *arguments, *command)) as process:
        wait_for("ready")
        rows = pathlib.Path("rows")
        # Two lines are the heading, and the next row may already have been counted.
        seen = max(2, rows.read_text().count("\n"))
        host.wait_until(lambda: rows.read_text().count("\n") >= seen + 2)
        so_far = [row.split(",")[1] for row in rows.read_text().splitlines()[2 : seen + 2]]
        pathlib.Path("go").touch()
        assert process.wait(120) == 0
    assert 1000 <= sum(int(count) for count in so_far if count.isdigit()) < 2000
    measurement = support.load_results("saved.json")["measurements"][0]
    counts = [event["value"] or 0 for event in first_events(measurement["intervals"])]
    assert sum(counts) == measurement["events"][0]["value"] >= 3000


def test_intervals_say_why_they_have_nothing_to_show(hwtally):
    text = hwtally("stat", "-I", 1, "-e", "peak-rss", *workload()).stderr
    assert " s  peak-rss" in text and "only when the command ends" in text


def test_intervals_follow_one_another_with_no_gap(hwtally):
    intervals = hwtally.stat("-I", 1, "-e", "wall-time", *workload("sleeps=5"))["intervals"]
    ends = [interval["end_ns"] for interval in intervals]
    lengths = [event["value"] for event in first_events(intervals)]
    assert lengths == [end - start for start, end in zip([0, *ends], ends)]
