"""record -e wall-time on the real Linux kernel, of a program whose waits are known."""

import os
import pathlib
import re
import shutil
import subprocess

import pytest

import host
from recording import SOURCE, build, record, skip_unless_users_may_sample

pytestmark = host.needs_perf_event

WALL_TIME = ("-e", "wall-time")
MS = 10**6
LENGTHS = {"nap": 600 * MS, "take_lock": 300 * MS, "compute": 100 * MS}
needs_root = host.needs(os.geteuid() == 0, "root, to see the kernel")


STOPWATCH = r"""
#include <stdio.h>
#include <time.h>
static long start;
static long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000 + t.tv_nsec;
}
__attribute__((constructor)) static void begin(void) { start = now(); }
__attribute__((destructor)) static void end(void) { fprintf(stderr, "took %ld\n", now() - start); }
"""


@pytest.fixture(scope="module")
def waiting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "stopwatch.c").write_text(STOPWATCH)
    flags = "-fomit-frame-pointer", folder / "stopwatch.c"
    return build(*flags, source=SOURCE.with_name("waiting.c"), output=folder / "waiting")


def check_lengths(p):
    """On a busy machine a thread also waits for a CPU, and where it does may not be known.

    A function may then end late, by no more than the program's own clock says that it did.
    """
    unplaced = sum(stack.value for stack in p.stacks if stack.names == ["[waiting for a CPU]"])
    took, error = int(re.search(r"took (\d+)", p.text)[1]), 50 * MS
    late = took - sum(LENGTHS.values())
    for name, length in LENGTHS.items():
        assert length - unplaced - error <= p.under(name) <= length + late + error
    # Only the start and the exit are outside that clock, and they too may wait for a CPU.
    assert p.under("main") <= took + error and p.event["value"] - unplaced <= took + 2 * error


@pytest.mark.parametrize("naps", [1, 1000])
def test_each_function_gets_its_time(hwtally, waiting, naps):
    p = record(hwtally, *WALL_TIME, waiting, naps)
    check_lengths(p)
    # Going to sleep takes CPU time, of which a virtual machine needs much more.
    dozing = sum(stack.samples for stack in p.stacks if "nap" in stack.names) * 10**9 / 997
    assert sum(stack.get("waiting", 0) for stack in p.raw["stacks"]) + dozing > 850 * MS
    assert " nap clock_nanosleep " in p.text and "(on a CPU)" in p.text
    assert "mostly waited" not in p.text


@pytest.mark.parametrize("naps", [1, 1000])
def test_an_ordinary_user_gets_the_same_and_is_told_how(unprivileged, waiting, naps):
    skip_unless_users_may_sample()
    os.chmod(shutil.copy(waiting, "."), 0o755)
    p = record(unprivileged, *WALL_TIME, "./waiting", naps)
    if naps == 1:
        check_lengths(p)
    # On a busy machine, much of each short nap is spent waiting for a CPU.
    assert p.under("nap") > 0.2 * p.event["value"]
    assert ("looked at every 2 ms" in p.text) == ("(user only)" in p.text)


IDLE_THREADS = """
import threading, time
def idle():
    for seconds in [1e-5, 1e-5, 1e-5, 2]:
        time.sleep(seconds)
for _ in range(300):
    threading.Thread(target=idle).start()
"""


def read_calls():
    """Of this process and the children that it has waited for."""
    return int(pathlib.Path("/proc/self/io").read_text().split("syscr:")[1].split()[0])


@host.needs(os.path.exists("/proc/self/io"), "the kernel's count of reads")
def test_idle_threads_are_not_read_again_and_again(unprivileged):
    skip_unless_users_may_sample()
    before = read_calls()
    p = record(unprivileged, *WALL_TIME, "/usr/bin/python3", "-c", IDLE_THREADS)
    assert p.event["value"] > 300 * 1.9e9
    # Every 2 ms would be 1,000 times each.
    assert read_calls() - before < 300 * 100


@needs_root
def test_a_process_that_is_blocked_from_start_to_end(hwtally):
    with host.running(subprocess.Popen(["sleep", "60"])) as process:
        status = pathlib.Path(f"/proc/{process.pid}/status")
        host.wait_until(lambda: "(sleeping)" in status.read_text())
        p = record(hwtally, *WALL_TIME, "-p", process.pid, "sleep", "0.5")
    assert p.under("clock_nanosleep") > 0.45e9
    assert p.under("clock_nanosleep") > 0.9 * p.event["value"]


def test_a_profile_of_cpu_time_points_to_wall_time(hwtally, waiting):
    text = record(hwtally, "-e", "task-clock", waiting).text
    assert "the command mostly waited" in text and "-e wall-time" in text


@needs_root
def test_a_switch_is_charged_to_the_frame_that_blocked(hwtally, waiting):
    stack = record(hwtally, "-e", "context-switches", waiting, 100).hottest()
    assert stack.names[:3] == ["clock_nanosleep", "nap", "main"]
    assert 50 <= stack.value <= 110
