"""--delay and --control in stat and record, on Linux."""

import os
import pathlib
import subprocess
import time

import pytest

import host
import perf_oracle
import support
from controlling import FIFOS, WHEN_ENABLED, Controller, in_steps
from host import near, running, shell, value_of, workload
from perf_oracle import TOOLS, needs_perf

pytestmark = host.needs_perf_event

FAULTS = ("-e", "page-faults")
SAVE = ("--json", "out.json")
FIVE_PARTS = workload(in_steps(*(f"touch={n}" for n in (4000, 300, 2000, 700, 1000))))
ON_AND_OFF = ["enable\n", "disable\n"] * 2


@pytest.fixture
def controller():
    with Controller() as made:
        yield made


def start(words, **options):
    return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **options)


def saved():
    measurement = support.load_results("out.json")["measurements"][0]
    return {**measurement, "events": support.by_name(measurement["events"])}


@needs_perf
@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("kind", ["fifo", "fd"])
def test_control_counts_what_perf_counts(controller, tool, kind):
    channel = "fifo:ctl,ack" if kind == "fifo" else "fd:{},{}".format(*controller.fds)
    words = perf_oracle.words(tool, *FAULTS, "--delay=-1", "--control", channel, *FIVE_PARTS)
    controller.drive(start(words, pass_fds=controller.fds), *ON_AND_OFF)
    assert int(perf_oracle.read_rows()[0][0]) == near(1000)


@needs_perf
@pytest.mark.parametrize("tool", TOOLS)
def test_a_delay_counts_what_perf_counts(tool):
    command = workload("touch=500 create=early await=go touch=3000")
    begun = time.monotonic()
    with running(start([tool, "stat", "-x;", "-I50", "-D500", *FAULTS, *command])) as process:
        host.wait_for("early")
        if time.monotonic() > begun + 0.5:
            pathlib.Path("go").touch()
            pytest.skip("the machine is too busy")
        rows = (line.split(";") for line in process.stderr)
        counts = (int(row[1]) for row in rows if row[1:] and row[1].isdigit())
        first = next(counts)
        pathlib.Path("go").touch()
        assert first + sum(counts) == near(3000)


def test_times_and_metrics_cover_only_the_stretch(hwtally, controller):
    command = workload(in_steps("burn=100 sleeps=200", "burn=30", "burn=100"))
    events = ("-e", "wall-time,task-clock,user-time", "-M", "busy=[task-clock]/[wall-time]")
    with running(hwtally.start("stat", *SAVE, *events, *WHEN_ENABLED, *command)) as process:
        host.wait_for("at0")
        begun = time.monotonic_ns()
        controller.send("enable\n")
        pathlib.Path("go0").touch()
        host.wait_for("at1")
        controller.send("disable\n")
        longest = time.monotonic_ns() - begun
        pathlib.Path("go1").touch()
        assert process.wait(120) == 0
    m = saved()
    wall, cpu = value_of(m, "wall-time"), value_of(m, "task-clock")
    assert 29e6 < cpu <= wall == m["elapsed_ns"] <= longest
    assert m["metrics"][0]["value"] == pytest.approx(cpu / wall)
    assert "only for the whole of a run" in m["events"]["user-time"]["reason"]
    assert "cover only the" in m["warnings"][0]


def test_a_program_that_starts_while_counting_is_off_stays_out(hwtally):
    script = (
        'say() { echo $1 >ctl; read reply <ack; }; "$0" touch=1000; say disable;'
        '"$0" touch=9000; say enable; "$0" touch=2000; say disable; "$0" touch=9000'
    )
    with Controller():
        m = hwtally.stat("-r", 2, *FAULTS, *FIFOS, *shell(script))
    runs = m["events"]["page-faults"]["runs"]
    assert len(runs) == 2 and all(3000 < count < 4000 for count in runs)


def test_intervals_end_at_each_switch(hwtally, controller):
    arguments = ["stat", *SAVE, "-I", "1h", *FAULTS, *WHEN_ENABLED, *FIVE_PARTS]
    controller.drive(hwtally.start(*arguments), "enable", " disable\r\n", "enable\0", "DISABLE\n")
    found = [interval["events"][0]["value"] for interval in saved()["intervals"]]
    assert found == [None, near(300), None, near(700), None]
    assert value_of(saved()) == found[1] + found[3]


def test_the_threads_of_a_running_process(hwtally, controller):
    with host.waiting_threads(1, in_steps("touch=900", "touch=300", "touch=900")) as subject:
        arguments = ["stat", *SAVE, "-p", subject.pid, "--per-thread", *FAULTS, *WHEN_ENABLED]
        process = hwtally.start(*arguments)
        controller.send("ping\n")
        pathlib.Path("go").touch()
        controller.drive(process, "enable\n", "stop\n")
    assert [row["events"][0]["value"] for row in saved()["threads"]] == [0, near(300)]


def test_an_unknown_command_is_acknowledged_and_named(hwtally, controller):
    command = workload(in_steps("", "touch=500"))
    process = hwtally.start("stat", *SAVE, *FAULTS, *FIFOS, *command)
    assert "ignored the command 'disable faults'" in controller.drive(process, "disable faults\n")
    assert value_of(saved()) > 500


def test_stop_ends_the_command(hwtally, controller):
    os.write(controller.fds[0], b"stop\nenable\n")
    m = hwtally.stat(*FAULTS, *WHEN_ENABLED, *workload("await=release"), status=128 + 15)
    assert value_of(m) is None


@pytest.mark.parametrize("subcommand", ["stat", "record"])
@pytest.mark.parametrize(
    "options, said", [(("-D", "1h"), "before the delay did"), (WHEN_ENABLED, "was switched on")]
)
def test_a_run_in_which_counting_is_never_on(hwtally, controller, subcommand, options, said):
    hwtally(subcommand, *SAVE, *FAULTS, *options, *workload("touch=100"))
    event = saved()["events"]["page-faults"]
    assert event["value"] is None and said in event["reason"]


def test_ranges_and_no_delay(hwtally):
    m = hwtally.stat("-D", "0-1h", *workload("touch=3000"))
    assert value_of(m) > 3000 and "peak-rss" not in m["events"]
    assert "peak-rss" in hwtally.stat("-D", "0", "true")["events"]
    m = hwtally.stat("-D", "1-2,3-1h", "-I", "1h", *FAULTS, *workload("sleeps=300"))
    assert [part["events"][0]["value"] is None for part in m["intervals"]][::2] == [True, True]


def test_record_keeps_the_samples_that_perf_keeps(hwtally, controller):
    options = [*FAULTS, "-c", "1", *WHEN_ENABLED, *FIVE_PARTS]
    controller.drive(hwtally.start("record", *SAVE, "--unwind", "fp", *options), *ON_AND_OFF)
    m = saved()
    assert m["profile"]["counted"] == near(1000) == value_of(m)
    hottest = max(m["profile"]["stacks"], key=lambda stack: stack["value"])
    assert m["profile"]["frames"][hottest["frames"][0]]["module"].endswith("workload")
    if needs_perf.args[0]:
        pytest.skip("needs perf")
    for n in range(len(ON_AND_OFF)):
        os.remove(f"go{n}")
    controller.drive(start(["perf", "record", "-BN", "--no-bpf-event", *options]), *ON_AND_OFF)
    samples = subprocess.check_output(["perf", "script", "-F", "tid"]).split()
    assert len(samples) == near(value_of(m))


def test_a_wait_counts_only_while_sampling_is_on(hwtally, controller):
    command = workload("create=at await=go")
    process = hwtally.start("record", *SAVE, "-e", "wall-time", *WHEN_ENABLED, *command)
    host.wait_for("at")
    for word in ["ping", "enable", "disable"]:
        controller.send(word)
        time.sleep(0.2)
    pathlib.Path("go").touch()
    controller.drive(process)
    assert value_of(saved(), "wall-time") == pytest.approx(saved()["elapsed_ns"], rel=0.2)


@pytest.mark.parametrize(
    "line, said",
    [
        ("stat -D -1", "nothing would switch counting on"),
        ("stat -D -2", "will not do for --delay"),
        ("stat -D sleep 1", "'sleep' will not do for --delay"),
        ("record -D sleep 1", "'sleep' will not do for --delay"),
        ("stat -D 5,6", "will not do for --delay"),
        ("stat -D 20-10", "rising ranges"),
        ("stat -D 1-2,3", "rising ranges"),
        ("stat -D " + ",".join(f"{2 * n}-{2 * n + 1}" for n in range(65)), "at most 64 ranges"),
        ("stat -D 5 --simulate", "mark a region"),
        ("record --control fifo:ctl --simulate", "so --control cannot"),
        ("stat -D 5 --regions", "counts its own regions"),
        ("stat -D 5 --per-thread", "needs -p"),
        ("stat -D 5 --hyperfine out.json", "whole runs"),
        ("stat -D 5 --strict -e peak-rss", "whole of a run"),
        ("stat --control ctl", "fifo:CONTROL[,ACK]"),
        ("stat --control fifo:absent", "mkfifo"),
        ("stat --control fifo:ctl,plain", "is not a FIFO"),
        ("stat --control fifo:ctl,ctl", "cannot share"),
        ("stat --control fd:ctl", "not the number"),
        ("stat --control fd:1", "not open for reading"),
        *((f"stat --control fd:{fd}", "was not open") for fd in (3, 4, 5, 99)),
    ],
)
def test_refusals(hwtally, controller, line, said):
    pathlib.Path("plain").touch()
    assert said in hwtally.refuses(*line.split(), "true")
