"""-t, -C and -G, beside perf."""

import json
import os
import pathlib
import time

import pytest

import host
from host import near, value_of, workload
from perf_oracle import TOOLS, needs_perf, rows

pytestmark = host.needs_perf_event

FAULTS = ("-e", "page-faults")


def until_it_ends(subject):
    return host.shell(f': >go; until grep -q "^State:.Z" /proc/{subject.pid}/status; do :; done')


def workers(subject):
    return sorted(set(os.listdir(f"/proc/{subject.pid}/task")) - {str(subject.pid)})


@needs_perf
@pytest.mark.parametrize("tool", TOOLS)
def test_some_threads_with_those_that_they_start(tool):
    with host.waiting_threads(3, "touch=1000 threads=1 touch=500") as subject:
        chosen = ",".join(workers(subject)[:2])
        (row,) = rows(tool, *FAULTS, "-t", chosen, *until_it_ends(subject))
    assert int(row[0]) == pytest.approx(3000, abs=2 * host.FAULT_NOISE)


def test_a_thread_is_counted_once_and_until_it_ends(hwtally):
    with host.waiting_threads(2, "touch=1000") as subject:
        one = workers(subject)[1]
        arguments = ["-t", f"{one},{one}", "--per-thread", "-I", 10, "-x,", *FAULTS]
        with host.running(hwtally.start("stat", *arguments)) as process:
            lines = [process.stderr.readline()]
            pathlib.Path("go").touch()
            fields = [line.split(",") for line in lines + process.stderr.readlines()]
            assert process.wait(120) == 0
    assert {row[1] for row in fields} == {f"workload-{one}"}
    assert sum(int(row[2]) for row in fields) == near(1000)


@pytest.fixture
def cgroup():
    """A new cgroup below ours: its name, and a command that touches pages in it on one CPU."""
    mounts = [line.split() for line in pathlib.Path("/proc/mounts").read_text().splitlines()]
    tops = [mount[1] for mount in mounts if mount[2] == "cgroup2"]
    groups = pathlib.Path("/proc/self/cgroup").read_text()
    if not tops or "perf_event" in groups or not host.perf_event_opens(host.SOFTWARE, -1, 0):
        pytest.skip("needs perf_event on cgroups of version 2, and leave to count every CPU")
    name = f"{groups.split('0::')[-1].strip()}/hwtally-test-{os.getpid()}".lstrip("/")
    folder = pathlib.Path(tops[0], name)
    try:
        folder.mkdir()
    except OSError:
        pytest.skip("needs leave to make a cgroup")

    def touching(pages, cpu):
        inside = f"echo 0 >{folder}/cgroup.procs; exec $0 touch={pages}"
        return f'"$0" touch=5000; taskset -c {cpu} sh -c \'{inside}\' "$0";'

    yield name, touching
    folder.rmdir()


@needs_perf
@pytest.mark.parametrize("tool", TOOLS)
def test_a_cgroup_on_all_cpus_and_on_one(tool, cgroup):
    """Nothing else runs in the cgroup, so it gives -C a known count too."""
    name, touching = cgroup
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    command = host.shell(touching(1000, cpus[0]) + touching(3000, cpus[1]))
    for place, known in [(["-a"], 4000), (["-C", cpus[0]], 1000), (["-C", cpus[1]], 3000)]:
        (row,) = rows(tool, *place, *FAULTS, "-G", name, *command)
        assert row[2:4] == ["page-faults", name] and known < int(row[0]) < known + 400


def test_a_cgroup_is_named_in_each_layout(hwtally, cgroup):
    name, touching = cgroup
    command = host.shell(touching(1000, min(os.sched_getaffinity(0))))
    m = hwtally.stat("-e", "faults,minor-faults", "-G", f"/{name},/{name}", *command)
    assert m["name"] == f"cgroup /{name}" and 1000 < value_of(m, "faults") < 1400
    line = json.loads(hwtally("stat", "-j", *FAULTS, "-G", name, "true").stderr)
    assert (line["cgroup"], float(line["counter-value"])) == (name, 0)
    assert "cannot open the cgroup" in hwtally.refuses("stat", "-G", name + "x", "true")


@host.needs_whole_machine
def test_one_cpus_clock_is_the_wall_time(hwtally):
    cpu = max(os.sched_getaffinity(0))
    begun = time.monotonic_ns()
    m = hwtally.stat("-C", cpu, "-A", "-e", "cpu-clock,wall-time", *workload("sleeps=200"))
    longest = time.monotonic_ns() - begun
    assert m["name"] == f"CPU {cpu}" and [row["id"] for row in m["cpus"]] == [cpu]
    # hwtally may wait for a CPU between reading one clock and the other.
    assert all(200e6 <= value_of(m, clock) <= longest for clock in ("cpu-clock", "wall-time"))


@pytest.mark.parametrize(
    "line, said",
    [
        ("-C 1-0", "will not do for -C"),
        ("-C 0,", "will not do for -C"),
        ("-C 0-32767", "is not online"),
        ("-C 0-32768", "at most 32768"),
        ("-t x", "will not do for -t"),
        ("-t 2147483647", "no thread 2147483647"),
        ("-t 1 -p 1", "choose one"),
        ("-t 1 -a", "choose one"),
        ("-p 1 -C 0", "choose one"),
        ("-C 0 --simulate", "a command that hwtally starts"),
        ("-G ..", "has '..' in its path"),
        ("-G /a/../../b", "has '..' in its path"),
        ("-e faults,cs -G a,b", "one hwtally for each cgroup"),
        ("-e faults -G a -e cs", "to only some"),
        ("-e faults,cs,migrations -G a,a", "to only some"),
    ],
)
def test_refusals(hwtally, line, said):
    assert said in hwtally.refuses("stat", *line.split(), "true")
