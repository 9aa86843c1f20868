"""Each portable name on each x86 machine is counted, or is unavailable since the chip lacks it."""

import pytest

from x86 import E_CPU, MACHINES, Machine, by_name, outcome

PORTABLE = """cycles instructions branches branch-misses l1d-loads l1d-misses l1d-store-misses
    l1i-misses l2-misses llc-misses dtlb-misses itlb-misses cache-references cache-misses
    ref-cycles bus-cycles stalled-cycles-frontend stalled-cycles-backend""".split()
INTEL_LACKS = {"l1d-store-misses", "stalled-cycles-frontend", "stalled-cycles-backend"}
ZEN_LACKS = {"l1d-store-misses", "bus-cycles", "stalled-cycles-backend"}
# Names that share a code with another.
SAME_AS = {
    "sapphire-rapids": {"bus-cycles": "ref-cycles"},
    "alder-lake": {"bus-cycles": "ref-cycles"},
    "zen4": {"cache-misses": "l2-misses"},
}


def test_no_hardware_name_is_left_untested():
    listed = [entry["name"] for entry in Machine("zen4").json("list", "--json")["portable"]]
    assert listed[: listed.index("wall-time")] == PORTABLE


@pytest.mark.parametrize("libpfm", ["", "libpfm"])
@pytest.mark.parametrize("name", MACHINES)
def test_every_portable_name(name, libpfm):
    lacks = ZEN_LACKS if name == "zen4" else INTEL_LACKS
    same_as = SAME_AS.get(name, {})
    counts = {e: 1000 + i for i, e in enumerate(PORTABLE) if e not in lacks and e not in same_as}
    machine = Machine(name, "watchdog", libpfm).does(counts)
    counted = by_name(machine.stat("--passes", "-e", ",".join(PORTABLE))["events"])
    for event in PORTABLE:
        if event in lacks:
            assert "has no such event" in counted[event]["reason"]
        else:
            assert outcome(counted[event]) == ("exact", counts[same_as.get(event, event)]), event


@pytest.mark.parametrize("name", ["icelake", "sapphire-rapids"])
def test_libpfm_gives_l2_misses_from_ice_lake_on(name):
    machine = Machine(name, "libpfm").does({"l2-misses": 820})
    (event,) = machine.stat("-e", "l2-misses")["events"]
    assert event["native"].startswith("L2_R")
    assert outcome(event) == ("exact", 820)


@pytest.mark.parametrize(
    "name, ours, theirs",
    [
        ("skylake", "l1d-misses", "MEM_LOAD_RETIRED.L1_MISS"),
        ("skylake", "l2-misses", "L2_RQSTS.MISS"),
        ("icelake", "l2-misses", "L2_RQSTS.ALL_DEMAND_MISS"),
        ("sapphire-rapids", "l1d-misses", "MEM_LOAD_RETIRED.L1_MISS"),
        ("sapphire-rapids", "l2-misses", "L2_RQSTS.ALL_DEMAND_MISS"),
        ("zen4", "ex_ret_ops", "RETIRED_OPS"),
        ("zen4", "de_no_dispatch_per_slot.no_ops_from_frontend", "DISPATCH_STALLS_1.FE_NO_OPS"),
        ("zen4", "de_no_dispatch_per_slot.backend_stalls", "DISPATCH_STALLS_1.BE_STALLS"),
    ],
)
def test_built_in_codes_agree_with_libpfm(name, ours, theirs):
    listed = by_name(Machine(name, "libpfm").json("list", theirs, "--json")["events"])
    if theirs not in listed:
        pytest.skip("this libpfm4 is too old")
    machine = Machine(name).does({f"r{listed[theirs]['number']:x}": 820})
    assert outcome(machine.stat("-e", ours)["events"][0]) == ("exact", 820)


def test_a_built_in_name_is_listed_only_on_its_own_chip():
    def has_it(name):
        return "ex_ret_ops" in by_name(Machine(name).json("list", "--json")["events"])

    assert has_it("zen4") and not has_it("icelake")


def test_a_performance_cores_code_is_not_used_on_efficiency_cores():
    machine = Machine("alder-lake").does({"l2-misses": 820}).does({"r2724": 90}, E_CPU)
    assert outcome(machine.stat("-e", "l2-misses")["events"][0]) == ("partial", 820)


@pytest.mark.parametrize(
    "spelling, event", [("cycles", "cycles"), ("L1-dcache-loads", "l1d-loads"), ("branches",) * 2]
)
def test_perfs_names_for_one_kind_of_core(spelling, event):
    events = f"cpu_core/{spelling}/,cpu_atom/{spelling}/u,cpu/{spelling},name=both/"
    machine = Machine("alder-lake").does({event: 820}).does({event: 90}, E_CPU)
    counted = machine.does({event: 5}, E_CPU, "k").stat("-e", events)["events"]
    assert list(map(outcome, counted)) == [("partial", 820), ("partial", 90), ("exact", 915)]
    alone = Machine("alder-lake").does({event: 820}).stat("-e", f"cpu_core/{spelling}/")
    assert outcome(alone["events"][0]) == ("exact", 820)


@pytest.mark.parametrize(
    "name, event, said",
    [
        ("skylake", "cpu_core/cycles/", "write cpu in its place"),
        ("alder-lake", "cpu_core/page-faults/", "no term or event 'page-faults'"),
    ],
)
def test_a_kind_of_core_that_lacks_the_event(name, event, said):
    assert said in Machine(name).run("stat", "-e", event, "true").stderr


def test_detail_counts_the_caches():
    machine = Machine("skylake").does({"l1d-loads": 8000, "llc-misses": 70, "dtlb-misses": 9})
    counted = by_name(machine.stat("--passes", "-dd")["events"])
    found = [
        outcome(counted[e]) for e in ("L1-dcache-loads", "LLC-load-misses", "dTLB-load-misses")
    ]
    assert found == [("exact", 8000), ("exact", 70), ("exact", 9)]


def test_a_cpu_of_another_kind_has_no_count():
    machine = Machine("alder-lake").does({"branches": 820}).does({"branches": 90}, E_CPU)
    counted = machine.stat("-C", str(E_CPU), "-e", "branches,cpu_core/branches/")["events"]
    assert list(map(outcome, counted)) == [("exact", 90), ("unavailable", None)]
