"""Simulated counts get no surer a verdict than their runs support."""

import json
import pathlib
import shutil

import pytest

import support
from comparing import compare, diff, event, measurement, region, save
from simulating import SIMULATE, build, needs_simulator, profiles

GATE = ("--fail-if", "instructions>1%")
CACHES = "3.19.0, L1 32 KiB 8-way, LL 8 MiB 16-way, 64-byte lines"

RANDOM = """#include <sys/random.h>
int main(int argc, char **argv) {
    unsigned short r;
    getrandom(&r, sizeof r, 0);
    SPIN(atol(argv[1]) + r % atol(argv[2]));
}"""
CLOCK = """#include <time.h>
int main() {
    struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); SPIN(500000 + t.tv_nsec % 99991);
}"""
SPIN_WAIT = """#include <pthread.h>
static _Atomic int is_ready;
static void *release(void *unused) { is_ready = 1; return unused; }
int main(int argc, char **argv) {
    pthread_t other;
    pthread_create(&other, 0, release, 0);
    while (!is_ready) {}
    SPIN(atol(argv[1]));
    pthread_join(other, 0);
}"""


@needs_simulator
def test_counts_that_repeat_take_two_rounds(hwtally):
    program = build("int main(int argc, char **argv) { SPIN(atol(argv[1])); }")
    found = compare(hwtally, *SIMULATE, f"{program} 1000000", f"{program} 1100000")
    c = found.events["instructions"]
    assert (c["pairs"], c["verdict"], c["low"]) == (2, "worse", c["high"])
    assert "do not repeat" not in found.text


@needs_simulator
def test_counts_that_might_not_repeat_take_six(hwtally):
    program = build(RANDOM)
    c = compare(hwtally, *SIMULATE, *GATE, f"{program} 1000000 1", f"{program} 1100000 1", status=1)
    assert c.events["instructions"]["pairs"] == 6 and c.measurements[0]["variation"] == [
        "randomness"
    ]


@needs_simulator
@pytest.mark.parametrize(
    "source, cause", [(RANDOM, "randomness"), (CLOCK, "the clock")], ids=["random", "clock"]
)
def test_counts_that_vary_get_a_real_interval_and_a_cause(hwtally, source, cause):
    command = f"{build(source)} 500000 60000"
    found = compare(hwtally, *SIMULATE, "--budget", "2s", command, command)
    c = found.events["instructions"]
    assert c["pairs"] >= 6 and c["high"] - c["low"] > 0.002
    assert "do not repeat" in found.text and cause in found.text


@needs_simulator
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_node_against_itself_does_not_fail_the_gate(hwtally):
    found = compare(hwtally, *SIMULATE, *GATE, "-r", 2, "node -e 0", "node -e 0", status=2)
    assert found.events["instructions"]["verdict"] == "inconclusive"
    assert "do not repeat" in found.text and "randomness" in found.measurements[0]["variation"]


@needs_simulator
def test_one_run_of_a_program_that_may_vary_cannot_fail_it(hwtally):
    program = build(RANDOM)
    for name, turns in (("old.json", 1000000), ("new.json", 1100000)):
        profiles(hwtally, program, turns, 1, path=name)
    found = diff(hwtally, "old.json", "new.json", *GATE, status=2)
    assert "too few runs to tell" in found.text and found.events["instructions"]["causes"]


@needs_simulator
def test_one_run_of_threads_that_spin_gives_no_verdict(hwtally):
    program = build(SPIN_WAIT)
    commands = f"{program} 1000", f"{program} 10000000"
    found = compare(hwtally, *SIMULATE, *GATE, "-r", 1, *commands, status=2)
    assert "threads" in found.measurements[0]["variation"]
    assert found.events["instructions"]["verdict"] == "inconclusive"


@needs_simulator
def test_a_verdict_from_one_run_says_what_it_assumes(hwtally):
    program = build("int main(int c, char **v) { SPIN(atol(v[1])); }")
    for name, turns in (("old.json", 1000000), ("new.json", 1100000)):
        profiles(hwtally, program, turns, path=name)
    assert "`stat -r 2` finds out" in diff(hwtally, "old.json", "new.json", *GATE, status=1).text


def simulated(runs, name="instructions", **more):
    return event(runs, name, "simulated", **more)


@pytest.mark.parametrize(
    "old, new, variation, verdict",
    [
        ([1000], [1100], [], "worse"),
        ([1000], [1100], ["clock", "processes", "of a later release"], "worse"),
        ([1000], [1100], ["threads"], "inconclusive"),
        ([1000], [1001], ["threads"], "same"),
        ([1000] * 4, [1100] * 4, ["threads"], "worse"),
        ([1000, 1040], [1100, 1100], [], "inconclusive"),
        ([10**6, 10**6 + 9], [2 * 10**6] * 2, [], "worse"),
    ],
)
def test_few_runs(hwtally, old, new, variation, verdict):
    sides = measurement(simulated(old)), measurement(simulated(new), variation=variation)
    assert diff(hwtally, *sides).events["instructions"]["verdict"] == verdict


def test_a_baseline_of_release_1_0_gates_instructions_alone(hwtally):
    old = support.PROJECT / "tests/released/1.0/simulated.json"
    grown = json.loads(old.read_text())
    grown["machine"]["simulator"] = f"builtin-{CACHES}"
    for one in grown["measurements"][0]["events"]:
        one.update(value=2 * one["value"], runs=[2 * one["value"]])
    pathlib.Path("grown.json").write_text(json.dumps(grown))
    gated, *others = diff(hwtally, str(old), "grown.json", *GATE, status=1).comparisons
    assert (gated["event"], gated["verdict"], len(others)) == ("instructions", "worse", 5)
    assert all(c["change"] is None and "Callgrind" in c["reason"] for c in others)
    diff(hwtally, str(old), "grown.json", "--fail-if", "l1d-misses>500%", status=2)


@pytest.mark.parametrize("count, verdict", [(1000, "inconclusive"), (10**6, "same")])
def test_but_not_a_region_that_its_marks_sway(hwtally, count, verdict):
    files = [
        save(
            name,
            region("a", simulated([count + cost], empty_cost=cost)),
            simulator=f"{name}-{CACHES}",
        )
        for name, cost in (("callgrind", 120), ("builtin", 50))
    ]
    assert diff(hwtally, *files).events["instructions"]["verdict"] == verdict
