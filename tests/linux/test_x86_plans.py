"""Whatever `plan` says fits, `stat` counts: for random lists, and for those that need care."""

import json
import os
import random

import pytest

from x86 import E_CPU, MACHINES, OWN_FAILURE, P_CPU, Machine, by_name, outcome

# For each machine and setting. Raise it for a longer search.
LISTS_EACH = int(os.environ.get("X86_LISTS", "16"))


def named(*names):
    return {name: name for name in names}


# An event as a user writes it, and what in a script moves it.
EVERYWHERE = {
    **named("cycles", "instructions", "branches", "branch-misses", "ref-cycles"),
    **named("cache-references", "l1d-loads", "l1d-misses", "l1i-misses", "l2-misses"),
    **named("llc-misses", "dtlb-misses", "itlb-misses", "r11e", "r21e", "r41e"),
    "cpu-cycles": "cycles",
    "L1-dcache-load-misses": "l1d-misses",
}
INTEL = {
    **named("cache-misses", "r148", "r2a3", "r4a4", "r8a4", "r1d2", "r2d2"),
    "LLC-loads": "llc-loads",
    "LLC-stores": "llc-stores",
    "LLC-store-misses": "llc-store-misses",
    "L1-dcache-stores": "stores",
}
SKYLAKE = {
    **named("topdown-slots-issued", "topdown-slots-retired", "topdown-fetch-bubbles"),
    "cpu/topdown-recovery-bubbles,any=0/": "recovery-cycles",
}
SKYLAKE_NO_SMT = {
    **named("topdown-slots-issued", "topdown-slots-retired", "topdown-fetch-bubbles"),
    "topdown-total-slots": "cycles",
    "topdown-recovery-bubbles": "recovery-cycles",
}
SHARES = {
    **named("slots", "topdown-retiring", "topdown-bad-spec"),
    **named("topdown-fe-bound", "topdown-be-bound"),
    "r400": "slots",
    "r8000": "topdown-retiring",
    "cpu/topdown-fe-bound/": "topdown-fe-bound",
}
LEVEL_2 = named("topdown-heavy-ops", "topdown-mem-bound")
ZEN = {
    **named("stalled-cycles-frontend", "rff03", "r103", "r203"),
    "ex_ret_ops": "retired-ops",
    "de_src_op_disp.all": "dispatched-ops",
    "de_no_dispatch_per_slot.no_ops_from_frontend": "frontend-slots",
    "de_no_dispatch_per_slot.backend_stalls": "backend-slots",
}
ATOM = {"cpu_atom/topdown-be-bound/": "topdown-be-bound"}
HARDWARE = {
    "skylake": {**EVERYWHERE, **INTEL, **SKYLAKE},
    "skylake-no-smt": {**EVERYWHERE, **INTEL, **SKYLAKE_NO_SMT},
    "icelake": {**EVERYWHERE, **INTEL, **SHARES},
    "sapphire-rapids": {**EVERYWHERE, **INTEL, **SHARES, **LEVEL_2},
    "alder-lake": {**EVERYWHERE, **INTEL, **SHARES, **LEVEL_2, **ATOM},
    "zen4": {**EVERYWHERE, **ZEN},
}
SCALES = {"topdown-total-slots": 4, "topdown-recovery-bubbles": 4}
ONLY_ON_P = {*SHARES, *LEVEL_2, "l1d-misses", "L1-dcache-load-misses", "l2-misses"}
# These compete for no counter, or cannot be counted at all.
OTHERS = ["page-faults", "context-switches", "task-clock", "wall-time", "peak-rss", "energy"]
OTHERS += ["l1d-store-misses", "stalled-cycles-backend", "iTLB-stores", "power/energy-pkg/"]


class Workload:
    """Gives each event a count of its own, in each mode and on each kind of core."""

    def __init__(self, machine):
        self.events = HARDWARE[machine.name]
        self.cpus = [P_CPU, E_CPU] if machine.name == "alder-lake" else [P_CPU]
        self.bare_modes = "u" if "user" in machine.settings else "uk"
        self.counts = {}
        scripted = sorted(set(self.events.values()))
        for cpu in self.cpus:
            for mode, factor in (("u", 700), ("k", 300)):
                counts = {name: (cpu + 1) * factor * (1000 + i) for i, name in enumerate(scripted)}
                self.counts[cpu, mode] = counts
                machine.does(counts, cpu, mode)

    def expected(self, name):
        """The status and the count of a hardware event that is never off its counter."""
        base, _, modes = name.partition(":")
        if base not in self.events:
            return None
        cpus = [E_CPU] if base in ATOM else [P_CPU] if base in ONLY_ON_P else self.cpus
        count = sum(
            self.counts[cpu, mode][self.events[base]]
            for cpu in cpus
            for mode in modes or self.bare_modes
        )
        return "exact" if cpus == self.cpus else "partial", count * SCALES.get(base, 1)


def random_options(generator, events):
    pool = sorted(events) + OTHERS
    names = generator.sample(pool, generator.randint(1, generator.choice([4, 12, 20])))
    topdown = sorted(set(events) & {*SHARES, *LEVEL_2})
    if topdown and generator.random() < 0.6:
        names += ["slots"] + generator.sample(topdown, generator.randint(1, 4))
    names = [
        name + generator.choice([""] * 10 + [":u", ":k"]) if "/" not in name else name
        for name in names
    ]
    names = sorted(set(names))
    generator.shuffle(names)
    items = []
    while names:
        size = generator.choice([1] * 8 + [2, 3, 5])
        group, names = ",".join(names[:size]), names[size:]
        items.append(group if size == 1 else "{" + group + "}")
    metrics = generator.choice([[], [], ["-M", "topdown"], ["-M", "cache,branch"]])
    return ["-e", ",".join(items), *metrics]


def check_counts(plan, measurement, workload):
    counted = by_name(measurement["events"])
    planned = {event["name"] for one in plan["passes"] for event in one["events"]}
    refused = by_name(plan["unavailable"])
    assert measurement.get("passes", 1) == len(plan["passes"])
    assert set(counted) == planned | set(refused)
    for name in planned:
        if workload.expected(name):
            assert outcome(counted[name]) == workload.expected(name), counted[name]
        else:
            assert counted[name]["status"] == "exact", counted[name]
    for name in refused:
        assert counted[name]["status"] == "unavailable", counted[name]
        assert counted[name]["reason"] == refused[name]["reason"]


def check_turns(plan, measurement, workload):
    """Without --passes the events take turns. No value may pass for better than it is."""
    for event in measurement["events"]:
        expected = workload.expected(event["name"])
        if expected and event["status"] == "exact":
            assert outcome(event) == expected, event
        elif expected and event["status"] == "partial":
            assert 0 < event["value"] <= expected[1], event
        elif expected and event["status"] == "estimated":
            # The work is uneven: it differs between modes, and fivefold between kinds of core.
            tolerance = 0.15 if len(workload.cpus) == 1 else 0.7
            assert event["value"] == pytest.approx(expected[1], rel=tolerance), event
        elif expected and event["name"] not in by_name(plan["unavailable"]):
            assert "asked for twice" in event["reason"] or "a group's" in event["reason"], event


def check_list(machine, workload, options):
    """Returns the number of passes, or 0 if the list is refused."""
    result = machine.run("plan", *options, "--json", "-")
    if result.returncode:
        assert result.returncode == OWN_FAILURE, result.stderr
        assert machine.run("stat", "--passes", *options, "true").returncode == OWN_FAILURE
        return 0
    plan = json.loads(result.stdout)
    check_counts(plan, machine.stat("--passes", *options), workload)
    if len(plan["passes"]) > 1:
        check_turns(plan, machine.stat(*options, "-e", "minor-faults"), workload)
    else:
        check_counts(plan, machine.stat(*options), workload)
    return len(plan["passes"])


@pytest.mark.parametrize("settings", ["", "watchdog", "watchdog user"])
@pytest.mark.parametrize("name", MACHINES)
def test_whatever_plan_says_fits_is_counted(name, settings):
    machine = Machine(name, *settings.split())
    workload = Workload(machine)
    generator = random.Random(f"{name} {settings}")
    passes = []
    for _ in range(LISTS_EACH):
        options = random_options(generator, workload.events)
        print(*options)
        passes.append(check_list(machine, workload, options))
    assert 1 in passes and max(passes) > 1
    assert passes.count(0) < len(passes) / 2


SIX_ON_ANY_COUNTER = "branches,branch-misses,cache-misses,cache-references,r11e,r21e"


@pytest.mark.parametrize(
    "name, settings, events, passes",
    [
        ("skylake", "", "cycles,r11e,r21e,r41e,r148", 1),
        ("skylake", "watchdog", "cycles,r11e,r21e,r41e,r148", 2),
        ("skylake-no-smt", "", "ref-cycles:u,ref-cycles:k", 2),
        ("icelake", "", "l1d-loads,l1d-misses,l1i-misses,l2-misses,branches", 1),
        ("icelake", "", "l1d-loads,l1d-misses,l1i-misses,l2-misses,dtlb-misses", 2),
        ("icelake", "", "LLC-loads,llc-misses,llc-misses:u", 1),
        ("icelake", "", "LLC-loads,llc-misses,LLC-stores", 2),
        ("icelake", "", "r8000,r400", 1),
        ("icelake", "", "slots,r8000,topdown-retiring", 2),
        ("icelake", "", "slots:u,slots:k,topdown-retiring:k,topdown-retiring:u", 2),
        ("sapphire-rapids", "", "r4a4,r8a4", 2),
        ("alder-lake", "", "cycles,topdown-retiring,slots", 1),
        ("alder-lake", "", f"cycles,{SIX_ON_ANY_COUNTER}", 1),
        ("alder-lake", "watchdog", f"cycles,{SIX_ON_ANY_COUNTER}", 2),
        ("zen4", "", "rff03,r103,r203", 1),
        ("zen4", "watchdog", "rff03,r103,r203", 2),
        ("zen4", "watchdog", "rff03,r103,cycles", 1),
    ],
)
def test_lists_at_the_edge_of_what_fits(name, settings, events, passes):
    machine = Machine(name, settings)
    assert check_list(machine, Workload(machine), ["-e", events]) == passes


@pytest.mark.parametrize(
    "events, refused, remedy",
    [
        ("cycles,topdown-retiring", "topdown-retiring", "add the event slots,"),
        ("slots,topdown-retiring:u", "topdown-retiring:u", "add the event slots:u,"),
    ],
)
def test_a_share_needs_slots_in_its_own_modes(events, refused, remedy):
    machine = Machine("icelake")
    assert check_list(machine, Workload(machine), ["-e", events]) == 1
    assert remedy in by_name(machine.plan("-e", events)["unavailable"])[refused]["remedy"]


def test_a_share_follows_slots_into_braces_when_events_take_turns():
    machine = Machine("icelake")
    workload = Workload(machine)
    events = "topdown-retiring,{cycles,slots},LLC-loads,llc-misses,LLC-stores"
    share = machine.stat("-e", events)["events"][0]
    assert share["value"] == pytest.approx(workload.expected("topdown-retiring")[1], rel=0.15)


def test_an_event_whose_counters_are_all_held_costs_no_other_its_exactness():
    machine = Machine("icelake", "taken=4")
    assert check_list(machine, Workload(machine), ["-e", "l2-misses,branches,cycles"]) == 1
    (refused,) = machine.plan("-e", "l2-misses,branches")["unavailable"]
    assert "no counter is free" in refused["reason"]


def test_braces_that_only_the_watchdog_keeps_out_have_that_remedy():
    options = ["-e", "{cycles,r11e,r21e,r41e,r148}"]
    assert "kernel.nmi_watchdog=0" in Machine("skylake", "watchdog").run("plan", *options).stderr
    assert len(Machine("skylake").plan(*options)["passes"]) == 1
