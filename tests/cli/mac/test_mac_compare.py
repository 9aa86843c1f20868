"""compare on the macOS model, whose scripted counts make every verdict and warning certain."""

import pathlib
import re

import pytest

import host
from comparing import compare, line
from marking import MARKER_ON_MAC
from support import work


def doing(steps):
    return line(*work(steps))


def in_turn(machine, a_counts, b_counts, *options, **more):
    """Compares two commands whose runs do these numbers of instructions, in order."""
    for name, counts in (("a", a_counts), ("b", b_counts)):
        pathlib.Path(name).write_text("".join(f"{count}\n" for count in counts))
    # A shell that only reads and execs starts no child, so the counts stay exact.
    script = 'read n < "$0"; exec "$@" cycles=1 instructions=$n'
    commands = [line("sh", "-c", script, f"{name}.next", *work("")) for name in "ab"]
    for name in "ab":
        advance = f"{{ read n; echo $n > {name}.next; cat; }} < {name} > rest; mv rest {name}"
        options += ("--prepare", advance, "-n", name)
    options += ("-e", "instructions", "--warmup", 0, "-r", len(a_counts))
    return compare(machine, *options, *commands, **more)


@pytest.mark.parametrize("spec", ["m1,user", "m4", "intel,user"])
def test_cycles_and_instructions_need_no_root(mac, spec):
    machine = mac(spec)
    before = machine.state()
    a, b = doing("cycles=1000 instructions=2000"), doing("cycles=900 instructions=2100")
    events = compare(machine, "-r", 6, a, b).events
    found = [events[name][key] for name in ("cycles", "instructions") for key in ("low", "high")]
    assert found == pytest.approx([-0.1, -0.1, 0.05, 0.05])
    assert (events["cycles"]["verdict"], events["instructions"]["verdict"]) == ("better", "worse")
    assert machine.state() == before


def test_other_events_need_root(mac):
    arguments = ["-e", "cycles,branches", "-r", 6, "--fail-if", "branches>1%"]
    arguments += [doing("cycles=1 INST_BRANCH=100"), doing("cycles=1 INST_BRANCH=103")]
    found = compare(mac("m1,user"), *arguments, status=2)
    assert found.events["branches"]["status"] == "unavailable" and "sudo" in found.text
    machine = mac("m1")
    before = machine.state()
    assert compare(machine, *arguments, status=1).events["branches"]["low"] == pytest.approx(0.03)
    assert machine.state() == before


@pytest.mark.parametrize("spec, events", [("m1,user", "cycles"), ("m1", "cycles,branches")])
def test_prepare_is_not_counted(mac, spec, events):
    options = ["-e", events, "-r", 2, "--prepare", doing("cycles=900 INST_BRANCH=900")]
    found = compare(mac(spec), *options, *[doing("cycles=7 INST_BRANCH=7")] * 2)
    values = {(e["status"], *e["runs"]) for m in found.measurements for e in m["events"]}
    assert values == {("exact", 7, 7)}


def test_regions_use_the_counters_that_the_command_holds(mac):
    machine = mac("m1")
    before = machine.state()
    a, b = (line(MARKER_ON_MAC, "begin=r", f"work={count}", "end=r") for count in (100, 110))
    found = compare(machine, "--regions", "-e", "branches", "-r", 6, a, b)
    assert found.events["branches"]["candidate"] == f"{b}: r"
    assert found.events["branches"]["low"] == pytest.approx(0.1)
    assert machine.state() == before


def test_passes_and_metrics_serve_each_command(mac):
    a, b = (
        doing(f"instructions=9000 INST_BRANCH=1000 BRANCH_MISPRED_NONSPEC={n}") for n in (20, 30)
    )
    found = compare(mac("m1"), "--passes", "-M", "cache,branch,tlb", "-r", 1, a, b)
    assert found.measurements[1]["passes"] > 1
    assert re.search(r"branch-miss-rate 2\.0+% 3\.0+% \+50\.0%", found.text)


def test_a_partial_count_gets_no_ratio_and_passes_no_limit(mac):
    a, b = doing("cycles=9"), doing("cycles=9 fork cycles=5 end")
    found = compare(
        mac("m1,user"), "-e", "cycles", "-r", 6, "--fail-if", "cycles>1%", a, b, status=2
    )
    assert (found.events["cycles"]["status"], found.events["cycles"]["change"]) == ("partial", None)
    assert "cycles 9 9 partial" in found.text


@pytest.mark.parametrize(
    "counts, verdict, answer",
    [
        ([1000] * 6, "same", "takes about the same number of instructions"),
        ([1010] * 6, "same", "takes about the same number of instructions"),
        ([1011] * 6, "worse", "takes 1.1% more instructions"),
        ([989] * 6, "better", "takes 1.1% fewer instructions"),
        ([900, 1100] * 3, "inconclusive", "cannot be told apart in instructions"),
    ],
)
def test_each_verdict(mac, counts, verdict, answer):
    found = in_turn(mac("m1,user"), [1000] * 6, counts)
    assert found.measurements[1]["events"][0]["runs"] == counts
    assert found.events["instructions"]["verdict"] == verdict
    assert f"Answer: against A, B {answer}." in found.text and "Warning" not in found.text


def test_pairing_cancels_drift_and_drift_is_warned_of(mac):
    drifting = [1000 + 100 * run for run in range(12)]
    found = in_turn(mac("m1,user"), drifting, [count * 102 // 100 for count in drifting])
    change = found.events["instructions"]
    assert [change["low"], change["high"]] == pytest.approx([0.02, 0.02])
    assert "'a': instructions drifted up by 70%" in found.text


def test_outliers_are_warned_of_and_kept(mac):
    found = in_turn(mac("m1,user"), [9000] + [1000] * 7, [1000] * 7 + [10])
    assert found.measurements[0]["events"][0]["runs"][0] == 9000
    assert re.search("'a': 1 of 8 runs is an outlier, far above.*more --warmup", found.text)
    assert "'b': 1 of 8 runs is an outlier, far below" in found.text


@pytest.mark.parametrize(
    "chip, slower",
    [("m4", "Efficiency"), ("m5-pro", "Performance"), ("m6", "Performance+Efficiency")],
)
def test_slower_cores_are_warned_of(mac, chip, slower):
    a, b = doing("cycles=100"), doing("cycles=60 migrate=1 cycles=40")
    text = compare(mac(f"{chip},user"), "-e", "cycles", "-r", 1, "-n", "a", "-n", "b", a, b).text
    assert f"'b': 40% of its cycles came from {slower} cores" in text and "'a':" not in text


@pytest.mark.parametrize(
    "a, b, change, verdict",
    [(0, 0, 0, "same"), (5, 0, -1, "better"), (0, 5, None, "worse")],
)
def test_counts_of_zero(mac, a, b, change, verdict):
    commands = [doing(f"cycles=1 INST_BRANCH={count}") for count in (a, b)]
    found = compare(mac("m1"), "-e", "branches", "-r", 6, *commands)
    branches = found.events["branches"]
    assert (branches["change"], branches["verdict"]) == (change, verdict)
    assert branches.get("from_zero", False) == ("from 0" in found.text) == (change is None)


def test_noise_is_dimmed_on_a_terminal(mac):
    a, b = doing("cycles=1000 instructions=1000"), doing("cycles=1001 instructions=1500")
    arguments = ["compare", "-e", "cycles,instructions", "-r", 6, a, b]
    shown = host.Terminal(mac("m1,user"), *arguments).finish()
    assert "\033[2m+0.10%" in shown and re.search("\033\\[[0-9;]*31m\\+50.0%", shown)
