"""Ctrl-C, other signals, and --timeout."""

import os
import pathlib
import select
import signal
import subprocess

import pytest

import host
import support
from host import running, shell, wait_for, workload

STUCK = "create=ready await=release"


def saved():
    return support.load_results("saved.json")["measurements"][0]


def ignoring(number):
    return lambda: signal.signal(number, signal.SIG_IGN)


@pytest.fixture(autouse=True)
def heed_interrupts():
    """A shell starts its background jobs, perhaps these tests, with SIGINT ignored."""
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, old)


def test_ctrl_c_stops_a_series_and_keeps_the_finished_runs(hwtally):
    command = host.numbered_runs(f'[ $n -lt 4 ] || exec "$0" {STUCK}')
    terminal = host.Terminal(hwtally, "stat", "-r", 50, "--json", "saved.json", *command)
    wait_for("ready")
    terminal.press_ctrl_c()
    assert "stopped by SIGINT after 3 of 50 runs" in terminal.finish(130)
    assert pathlib.Path("run").read_text() == "4\n"
    assert saved()["interrupted"] and saved()["exit_codes"] == [0, 0, 0]


def test_ctrl_c_reports_a_lone_run_so_far(hwtally):
    command = workload(f"touch=1000 {STUCK}")
    terminal = host.Terminal(hwtally, "stat", "-e", "faults", "--json", "saved.json", *command)
    wait_for("ready")
    terminal.press_ctrl_c()
    assert "stopped by SIGINT" in terminal.finish(130)
    assert saved()["interrupted"] and saved()["events"][0]["value"] >= 1000


def test_ctrl_c_during_the_warm_up_saves_nothing(hwtally):
    arguments = ["--warmup", 2, "--json", "saved.json", *workload(STUCK)]
    terminal = host.Terminal(hwtally, "stat", *arguments)
    wait_for("ready")
    terminal.press_ctrl_c()
    assert "before a run had finished" in terminal.finish(130)
    assert not os.path.exists("saved.json")


def test_a_command_that_handles_ctrl_c_has_the_last_word(hwtally):
    terminal = host.Terminal(hwtally, "stat", *shell(f'trap "exit 5" INT; "$0" {STUCK}'))
    wait_for("ready")
    terminal.press_ctrl_c()
    assert "page-faults" in terminal.finish(5)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_to_hwtally_alone_is_passed_on(hwtally, number):
    with running(
        hwtally.start(
            *["stat", "--json", "saved.json", *workload(STUCK)],
            start_new_session=True,
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        )
    ) as process:
        wait_for("ready")
        process.send_signal(number)
        assert process.wait(120) == 128 + number
    assert saved()["exit_codes"] == [128 + number]


def test_a_hang_up_stays_ignored_under_nohup(hwtally):
    arguments = ["stat", "-r", 2, "--json", "saved.json", *workload(STUCK)]
    with running(hwtally.start(*arguments, preexec_fn=ignoring(signal.SIGHUP))) as process:
        wait_for("ready")
        process.send_signal(signal.SIGHUP)
        pathlib.Path("release").touch()
        assert process.wait(120) == 0
    assert saved()["exit_codes"] == [0, 0]


@host.needs_perf_event
@pytest.mark.parametrize("start", [None, ignoring(signal.SIGINT)], ids=["foreground", "background"])
def test_with_no_command_an_interrupt_is_the_ordinary_end(hwtally, start):
    with host.waiting_threads(1) as subject:
        arguments = ["stat", "-p", subject.pid, "-I", 10, "--json", "saved.json"]
        with running(hwtally.start(*arguments, preexec_fn=start)) as process:
            process.stderr.readline()
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        assert process.returncode == 0 and subject.poll() is None
    assert not saved().get("interrupted")


def test_a_timeout_stops_each_run(hwtally):
    measurement = hwtally.stat("-r", 2, "--timeout", 30, *workload(STUCK), status=143)
    assert measurement["timed_out"] and measurement["exit_codes"] == [143, 143]
    assert "run 2 of 2 was stopped by --timeout" in measurement["text"]


def test_a_timeout_leaves_a_quick_command_alone(hwtally):
    assert not hwtally.stat("--timeout", "1h", *workload()).get("timed_out")


def test_a_timeout_kills_a_command_that_ignores_it(hwtally):
    measurement = hwtally.stat(
        "--timeout", 10, *workload(STUCK), status=137, preexec_fn=ignoring(signal.SIGTERM)
    )
    assert measurement["timed_out"] and host.value_of(measurement, "wall-time") >= 0.5e9


@host.needs_linux
@pytest.mark.parametrize("trap", ["", "trap '' TERM;"])
def test_a_timeout_leaves_no_descendant(hwtally, trap):
    reader, writer = os.pipe()
    command = shell(f'({trap} exec "$0" {STUCK}) & wait')
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    measurement = hwtally.stat("--timeout", 200, *command, status=143, pass_fds=[writer], **quiet)
    os.close(writer)
    assert select.select([reader], [], [], 0)[0], "a process still holds the pipe"
    os.close(reader)
    assert measurement["events"]["page-faults"]["status"] == "exact"
