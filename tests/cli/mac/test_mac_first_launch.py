"""macOS scans a program at its first launch, which shows in the wall time."""

import os
import shutil

import pytest

import host
from support import WORKLOAD

SCAN = "scans a program at its first launch"


@pytest.fixture
def new_program():
    """Made a while ago: a launch in the same tick of the clock would not move its access time."""
    shutil.copy(WORKLOAD, "new")
    made = os.stat("new").st_mtime_ns - 2 * 10**9
    os.utime("new", ns=(made, made))
    return "./new"


def warnings_of(machine, *arguments):
    return " ".join(machine.stat("-e", "wall-time", *arguments).get("warnings", []))


def test_only_the_first_launch_is_warned_of(mac, new_program):
    machine = mac("m4,user,launch-scan=200")
    assert SCAN in warnings_of(machine, new_program)
    assert SCAN not in warnings_of(machine, new_program)


@host.needs(not os.statvfs("/tmp").f_flag & os.ST_NOATIME, "access times")
def test_a_program_that_waits_is_not_warned_of_again(mac, new_program):
    machine = mac("m4,user")
    assert SCAN in warnings_of(machine, new_program, "sleeps=150")
    assert SCAN not in warnings_of(machine, new_program, "sleeps=150")


def test_a_warm_up_takes_the_scan(mac, new_program):
    machine = mac("m4,user,launch-scan=200")
    assert SCAN not in warnings_of(machine, "--warmup", 1, new_program, "sleeps=150")


def test_an_old_program_is_not_warned_of(mac, new_program):
    os.utime(new_program, (1e9, 1e9))
    assert SCAN not in warnings_of(mac("m4,user"), new_program, "sleeps=150")
