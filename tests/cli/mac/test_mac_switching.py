"""--delay, --control and perf's other options on the model of a Mac."""

import pytest

import support
from controlling import WHEN_ENABLED, Controller, in_steps
from support import work
from test_mac_record import HEAVY, LIGHT, MAIN, MAP, MS, Recording, boot, spend

__all__ = ["boot"]

TICK = "time=5000000"
ON_AND_OFF = ["enable\n", "disable\n"]


def drive(machine, arguments, *parts):
    before = machine.state()
    command = work(in_steps(*parts, create="touch"))
    with Controller() as controller:
        process = machine.start(*arguments, "--json", "out.json", *WHEN_ENABLED, *command)
        text = controller.drive(process, *(ON_AND_OFF * len(parts))[: len(parts) - 1])
    assert machine.state() == before
    return text


def stat(machine, options, *parts):
    drive(machine, ["stat", *options.split()], *parts)
    events = support.load_results("out.json")["measurements"][0]["events"]
    return [(event["status"], event["value"]) for event in events]


@pytest.mark.parametrize("spec", ["m1,user", "m1", "intel"])
def test_the_kernels_totals_are_read_at_each_switch(mac, spec):
    parts = [f"cycles={n} time={n * 125}" for n in (9000, 30, 800, 4, 70000)]
    found = stat(mac(spec), "-e cycles,task-clock,page-faults", *parts)
    assert found == [("estimated", 34), ("estimated", 34 * 125), ("unavailable", None)]


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B"])
def test_traced_events_go_by_the_samples_of_running_threads(mac, chip):
    inside = f"INST_BRANCH=30 {TICK} fork INST_BRANCH=400 end"
    parts = [f"INST_BRANCH=9000 {TICK}", inside, "INST_BRANCH=70000"]
    assert stat(mac(chip), "-e branches", *parts) == [("estimated", 430)]


def test_a_stretch_with_no_sample_is_not_0(mac):
    parts = [f"INST_BRANCH=9000 {TICK}", "INST_BRANCH=30", TICK]
    assert stat(mac("m1"), "-e branches", *parts) == [("unavailable", None)]


def test_the_whole_machine_is_exact(mac):
    parts = [f"INST_BRANCH={n}" for n in (9000, 30, 800, 4)]
    assert stat(mac("m1"), "-a -e branches", *parts) == [("exact", 34)]


def test_with_root_a_delay_still_follows_children(mac):
    event = mac("m1").stat("-D", "0-1h", *work("cycles=70 fork cycles=400 end"))["events"]["cycles"]
    assert (event["status"], event["value"]) == ("estimated", 470)


def test_a_delay_that_outlasts_the_command(mac):
    events = mac("m1,user").stat("-D", "1h", *work("cycles=70"))["events"]
    assert "before the delay did" in events["cycles"]["reason"] and "peak-rss" not in events


@pytest.mark.parametrize("name, event", [("task-clock", "time"), ("branches", "INST_BRANCH")])
def test_record_keeps_the_samples_of_the_stretch(boot, name, event):
    outside, inside = spend(30, HEAVY, MAIN, event=event), spend(10, LIGHT, MAIN, event=event)
    parts = [f"{MAP} {outside}", inside, f"{outside} await-reader"]
    run = Recording(drive(boot("m1"), ["record", "-e", name, "-c", MS], *parts))
    assert run.stacks == {"light<main": 10}
    assert (run.event["status"], run.event["value"]) == ("estimated", 10 * MS)


def test_record_keeps_the_waits_of_the_stretch(boot):
    outside = f"stack={HEAVY}:{MAIN} sleep=50 stack={MAIN}"
    parts = [f"{MAP} {outside}", f"stack={LIGHT}:{MAIN} sleep=20 stack={MAIN}", outside]
    run = Recording(drive(boot("m1"), ["record", "-e", "wall-time"], *parts, "await-reader"))
    assert run.waits["light<main"] == 20 * MS and "heavy<main" not in run.waits


def test_some_cpus(mac):
    machine, command = mac("m1"), work("INST_BRANCH=30 migrate=1 INST_BRANCH=400")
    each = machine.stat("-A", "-e", "branches", *command)["cpus"]
    assert sorted(cpu["events"][0]["value"] for cpu in each)[-2:] == [30, 400]
    found = []
    for cpus in ([0, 1, 2, 3], [4, 5, 6, 7]):
        m = machine.stat("-A", "-C", f"{cpus[0]}-{cpus[-1]}", "-e", "branches", *command)
        assert [cpu["id"] for cpu in m["cpus"]] == cpus
        found.append(m["events"]["branches"]["value"])
        assert found[-1] == sum(cpu["events"][0]["value"] for cpu in m["cpus"])
    assert sorted(found) == [30, 400]


def test_detail_and_a_name(mac):
    events = "cpu/event=0x8d,name=jumps/"
    m = mac("m1").stat("--passes", "-dd", "-e", events, *work("INST_BRANCH=30"))
    assert m["events"]["jumps"]["value"] == 30
    assert {"l1d-misses", "dtlb-misses"} < m["events"].keys()


@pytest.mark.parametrize(
    "line, said",
    [
        ("-t 1", "-p PID --per-thread"),
        ("-G a", "no cgroups"),
        ("-C 8", "this Mac has 0-7"),
        ("-e sched:*", "only Linux has"),
        ("-e cpu_core/cycles/", "name alone"),
    ],
)
def test_refusals(mac, line, said):
    assert said in mac("m1").refuses("stat", *line.split(), "true")
