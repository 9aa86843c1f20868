"""doctor on a Mac: what it finds in each situation, and its self-test."""

import pathlib

import pytest

from support import by_name, work

CHIPS = [
    "m1",
    "m2",
    "m3",
    "m4",
    "m4,gen=B",
    "m5",
    "m5-pro",
    "m6",
    "unknown",
    "intel",
    "intel,gen=B",
]


def problems(machine):
    checks = machine.json("doctor")["checks"]
    return {c["name"]: f"{c['detail']}; {c['remedy']}" for c in checks if c["result"] == "problem"}


@pytest.mark.parametrize(
    "spec", [*CHIPS, "m1,background-ktrace", "m1,db=none", "m1,kperfdata=absent", "m1,macos=12"]
)
def test_a_healthy_mac_has_no_problem_and_is_not_written_to(mac, spec):
    machine = mac(spec)
    assert problems(machine) == {}
    assert [call for call in machine.log()["recent_calls"] if call.endswith("/w")] == []


@pytest.mark.parametrize(
    "spec, expected",
    [
        ("m1,user", {"privileges": "sudo"}),
        ("m1,user,background-ktrace", {"privileges": "sudo"}),
        ("m1,other-ktrace", {"trace": "Instruments"}),
        ("m1,other-ktrace,user", {"trace": "Instruments", "privileges": "sudo"}),
        ("m1,other-force", {"holders": "another process"}),
        ("m1,leftovers", {"trace": "--reset", "holders": "--reset"}),
        ("intel,leftovers", {"trace": "--reset", "holders": "--reset"}),
        ("m1,kperf=absent", {"kperf": "kperf"}),
        ("m1,kperf=no-required", {"kperf": "kpc_get_thread_counters"}),
        ("m1,db=nowhere", {"database": "cpu_100000c_2_1b588bb3"}),
        ("m1,rosetta", {"Rosetta": "arm64", "database": "Rosetta"}),
        ("guest", {"without root": "virtual machine", "counters": "virtual machine"}),
        ("intel-guest", {"without root": "virtual machine", "counters": "virtual machine"}),
    ],
)
def test_each_problem_is_named(mac, spec, expected):
    found = problems(mac(spec))
    if "guest" in spec:
        found.pop("database", None)
    assert found.keys() == expected.keys()
    for name, words in expected.items():
        assert words in found[name]


def test_a_running_stat_is_named_as_the_holder(mac):
    machine = mac("m1")
    with machine.start("stat", *work("touch=running await=go")) as holder:
        try:
            machine.tool("work", "await=running")
            found = problems(machine)
        finally:
            pathlib.Path("go").touch()
        holder.communicate()
    assert [f"process {holder.pid} " in found[name] for name in ("trace", "holders")] == [True] * 2


@pytest.mark.parametrize("spec", ["m1", "m5", "intel", "m1,background-ktrace"])
def test_reset_clears_the_problems_that_name_it(mac, spec):
    machine = mac(spec)
    before = machine.state()
    machine.set("leftovers")
    assert problems(machine)
    machine("doctor", "--reset")
    assert problems(machine) == {} and machine.state() == before


def selftest(machine, status=0):
    results = by_name(machine.json("doctor", "--selftest", status=status)["selftest"])
    return {name: result["result"] for name, result in results.items()}


@pytest.mark.parametrize("spec", CHIPS)
def test_the_selftest_passes(mac, spec):
    machine = mac(spec)
    before = machine.state()
    results = selftest(machine)
    assert set(results.values()) == {"pass"} and {"branches", "config words"} <= results.keys()
    assert machine.state() == before


def test_without_root_the_selftest_checks_what_it_can(mac):
    passed = {
        name for name, result in selftest(mac("m1,user")).items() if result != "not available"
    }
    assert passed == {"instructions", "cycles", "page-faults", "config words"}


@pytest.mark.parametrize(
    "fault, failing",
    [
        ("miscount=99", {"instructions", "instructions:u", "branches"}),
        ("miscount=103:INST_BRANCH", {"branches"}),
        ("miscount=50:BRANCH_MISPRED_NONSPEC", {"branch-misses"}),
        ("miscount=0:L1D_CACHE_MISS_LD_NONSPEC", {"l1d-misses"}),
    ],
)
def test_the_selftest_fails_on_a_chip_that_miscounts(mac, fault, failing):
    results = selftest(mac(f"m1,{fault}"), status=1)
    assert {name for name, result in results.items() if result == "fail"} == failing
