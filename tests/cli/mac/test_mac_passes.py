"""More events than a Mac has counters."""

import os

import pytest

from support import XNU, work

# On an M1 the first four fit only counter 7, so there can be no fewer than four passes.
ON_COUNTER_7 = "INST_ALL RETIRE_UOP INST_INT_ALU INST_LDST".split()
ON_5_TO_7 = "INST_BRANCH INST_BRANCH_RET INST_INT_LD INST_SIMD_LD BRANCH_MISPRED_NONSPEC".split()
ANYWHERE = """MAP_STALL MAP_REWIND MAP_INT_UOP MAP_LDST_UOP MAP_SIMD_UOP L1D_TLB_MISS L1D_TLB_FILL
    LD_UNIT_UOP ST_UNIT_UOP FETCH_RESTART L2_TLB_MISS_DATA""".split()
TWENTY = {name: 1000 + 7 * i for i, name in enumerate(ANYWHERE + ON_5_TO_7 + ON_COUNTER_7)}
COMMAND = work("threads=2 " + " ".join(f"{name}={count}" for name, count in TWENTY.items()))


@pytest.mark.parametrize("spec", ["m1,noise", "m1,gen=B,noise"])
def test_twenty_events_take_four_passes(mac, spec):
    machine = mac(spec)
    command = [*COMMAND, "end", "print=ran"]
    run = machine("stat", "--passes", "-e", ",".join(TWENTY), *command)
    assert run.stdout.split() == ["ran"] * 4
    measurement = machine.stat("--passes", "-r", 2, "-e", ",".join(TWENTY), *command)
    found = {name: (e["status"], e["runs"]) for name, e in measurement["events"].items()}
    assert found == {name: ("exact", [2 * count] * 2) for name, count in TWENTY.items()}
    assert len(found) == 20 and not measurement.get("warnings")


def test_the_machine_can_be_counted_in_passes(mac):
    events = mac("m1,gen=B").stat("-a", "--passes", "-e", ",".join(TWENTY), *COMMAND)["events"]
    assert {n: e["value"] for n, e in events.items()} == {n: 2 * c for n, c in TWENTY.items()}


def test_they_are_refused_without_passes(mac):
    assert "--passes" in mac("m1").refuses("stat", "-e", ",".join(TWENTY), *work("touch=ran"))
    assert not os.path.exists("ran")


def test_passes_that_disagree_warn(mac):
    script = f"echo >>runs; exec {XNU} work instructions=$(wc -l <runs)000"
    measurement = mac("m1").stat("--passes", "-e", "RETIRE_UOP,INST_LDST", "sh", "-c", script)
    assert "pass 1 had 1,000 and pass 2 had 2,000" in " ".join(measurement["warnings"])


def test_braces_stay_in_one_pass(mac):
    machine = mac("m1")
    groups = "{RETIRE_UOP,MAP_STALL},{INST_LDST,MAP_REWIND}"
    events = machine.stat("--passes", "-e", groups, *COMMAND)["event_list"]
    assert events[0]["pass"] == events[1]["pass"] != events[2]["pass"] == events[3]["pass"]
    impossible = ("--passes", "-e", "{RETIRE_UOP,INST_LDST}")
    assert "can never fit" in machine.refuses("stat", *impossible, *COMMAND)


def test_a_pass_whose_only_event_is_refused_spares_the_others(mac):
    machine = mac("m1,refuse=INST_LDST")
    events = machine.stat("--passes", "-e", "INST_LDST,RETIRE_UOP", *COMMAND)["event_list"]
    assert [e["value"] for e in events] == [None, 2 * TWENTY["RETIRE_UOP"]]
