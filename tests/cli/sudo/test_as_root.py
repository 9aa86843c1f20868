"""What needs sudo on a Mac, on the real kernel. On Linux the same must hold."""

import os
import pathlib
import subprocess

import pytest

import host
import support
from marking import MARKER, stat_regions

pytestmark = [host.needs_root, host.needs(not host.IS_LINUX or host.HAS_PERF_EVENT, "perf_event")]
needs_counters = host.needs(host.HAS_PMU, "hardware counters")

# Taken before the fixtures clear them.
INVOKER = {name: os.environ.get(name, str(host.NOBODY)) for name in ("SUDO_UID", "SUDO_GID")}
MS = 1000000
CHILDREN = ["sh", "-c", "./workload burn=50 touch=1000; ./workload burn=50 touch=1000; :"]


@pytest.fixture
def sudo(public_folder):
    return support.Command([support.HWTALLY], INVOKER)


def test_the_command_runs_as_the_invoker_with_their_groups(sudo):
    assert sudo("stat", "id", "-u").stdout.strip() == INVOKER["SUDO_UID"]
    assert INVOKER["SUDO_GID"] in sudo("stat", "id", "-G").stdout.split()


def test_stat_adds_up_the_childrens_times_and_faults(sudo):
    events = sudo.stat(*CHILDREN)["events"]
    assert events["task-clock"]["value"] >= 95 * MS and events["page-faults"]["value"] >= 2000
    # Only the trace can show that nothing is missing, and it is opened for counters.
    expected = "exact" if host.IS_LINUX or host.HAS_PMU else "estimated"
    assert events["page-faults"]["status"] == expected


@needs_counters
def test_stat_counts_the_childrens_events(sudo):
    events = ("-e", "instructions,branches")
    idle, busy = sudo.stat(*events, "./workload"), sudo.stat(*events, *CHILDREN)
    for name, event in busy["events"].items():
        assert event["status"] == "exact" and event["value"] > 5 * host.value_of(idle, name) > 0


def test_stat_attaches_to_a_running_process(sudo):
    events = "task-clock,instructions,branches" if host.HAS_PMU else "task-clock"
    steps = ("create=started", "await=go", "burn=300", "create=done", "await=release")
    with host.running(subprocess.Popen(["./workload", *steps])) as subject:
        host.wait_for("started")
        during = ("./workload", "create=go", "await=done")
        found = sudo.stat("-p", subject.pid, "-e", events, *during)["events"]
    assert 250 * MS <= found["task-clock"]["value"] <= 600 * MS
    assert all(event["value"] for event in found.values())


@pytest.mark.parametrize("event", ["task-clock", pytest.param("cycles", marks=needs_counters)])
def test_record_names_the_busy_function(sudo, event):
    if support.MAC_ON_MODEL:
        support.install_atos(os.environ["XNU_MODEL"])
    sudo("record", "-e", event, "--folded", "stacks", "./workload", "burn=500", "sleeps=20")
    stacks = [line.rsplit(" ", 1) for line in pathlib.Path("stacks").read_text().splitlines()]
    in_burn = sum(int(weight) for stack, weight in stacks if "burn" in stack.split(";"))
    assert in_burn > 0.7 * sum(int(weight) for _, weight in stacks)


@needs_counters
def test_regions_are_lent_the_counters(sudo):
    marker = pathlib.Path("marker")
    marker.write_bytes(pathlib.Path(MARKER).read_bytes())
    marker.chmod(0o755)
    saved = stat_regions(sudo, "-e", "branches", "./marker", "begin=a", "work=1000", "end=a")
    status, count = saved.count("a", "branches")
    assert status == "exact" and count >= 1000
