"""Several events in one recording on the model of a Mac, exact addresses, and counted totals."""

import csv

import pytest

from support import work
from test_mac_record import BY_TIME, HEAVY, LIGHT, MAIN, MAP, MS, STRIPPED, boot, record, spend
from test_mac_record import BASE, write_program

__all__ = ["boot"]

MISS, MISPREDICTION = "L1D_CACHE_MISS_LD_NONSPEC", "BRANCH_MISPRED_NONSPEC"
# The default periods.
CYCLES, COMMON, RARE = 3009027, 2000003, 40003


def at(*stack, hint=0):
    return f"stack={':'.join(map(str, stack))}/{hint}"


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B", "intel"])
def test_each_event_has_its_own_period_and_stacks(boot, chip):
    machine = boot(chip)
    before = machine.state()
    miss = "MEM_LOAD_RETIRED.L1_MISS" if chip == "intel" else MISS
    steps = (
        f"{MAP} {at(HEAVY, MAIN)} cycles={9 * CYCLES} instructions={COMMON} {miss}={7 * RARE} "
        f"time={4 * MS} {at(LIGHT, MAIN)} cycles={CYCLES + 5} instructions={6 * COMMON} time={MS}"
    )
    run = record(machine, ("-e", "cycles,instructions,l1d-misses,task-clock"), steps)
    expected = {
        "cycles": ({"heavy<main": 9, "light<main": 1}, 10 * CYCLES + 5),
        "instructions": ({"heavy<main": 1, "light<main": 6}, 7 * COMMON),
        "l1d-misses": ({"heavy<main": 7}, 7 * RARE),
        "task-clock": ({"heavy<main": 3, "light<main": 1}, 5 * MS),
    }
    assert {e: (run.of(e).stacks, run.of(e).profile["counted"]) for e in expected} == expected
    precise = [e for e in expected if run.of(e).profile.get("precise")]
    assert precise == ([] if chip == "intel" else ["l1d-misses"])
    assert machine.state() == before


def three_functions(machine, options, **work_of):
    """Gives the recording, and the metrics by function. The work is in millions of events."""
    write_program("prog", thin=[(0x1000 * n, 0x100, [(f, None)]) for n, f in enumerate(work_of, 1)])
    steps = [MAP]
    for n, counts in enumerate(work_of.values(), 1):
        steps += [at(BASE + 0x1000 * n), *(f"{e}={int(c * MS)}" for e, c in counts.items())]
    run = record(machine, options, " ".join(steps))
    rows = csv.DictReader(machine("report", "--csv", "-", "out.json").stdout.splitlines())
    return run, {
        (r["name"], r["event"]): r["value"] for r in rows if r["kind"] == "function-metric"
    }


@pytest.mark.parametrize("chip", ["m1", "m5"])
def test_three_functions_get_their_ratios_and_their_limits(boot, chip):
    run, metrics = three_functions(
        boot(chip),
        ("-e", "cycles,instructions,l1d-misses,branch-misses"),
        chase={"cycles": 1600, "instructions": 400, MISS: 100},
        guess={"cycles": 900, "instructions": 900, MISPREDICTION: 45},
        add_up={"cycles": 500, "instructions": 2000},
    )
    assert run.of("l1d-misses").values == {"chase": pytest.approx(100 * MS, abs=RARE)}
    assert run.of("branch-misses").values == {"guess": pytest.approx(45 * MS, abs=RARE)}
    cycles = {"chase": 1600 * MS, "guess": 900 * MS, "add_up": 500 * MS}
    assert run.values == pytest.approx(cycles, abs=CYCLES)
    ratios = {("chase", "ipc"): 0.25, ("guess", "ipc"): 1, ("add_up", "ipc"): 4}
    ratios |= {("chase", "l1d-mpki"): 250}
    assert {key: float(metrics[key]) for key in ratios} == pytest.approx(ratios, rel=0.02)
    assert "chase is limited by L1 data cache misses" in run.text
    assert "guess is limited by mispredicted branches, with 50 per 1,000 instr" in run.text
    assert "add_up is limited by its number of instructions, at 4.0 per cycle" in run.text


def test_three_functions_get_their_shares_of_the_slots(boot):
    """An M1's fast cores have eight slots a cycle."""
    run, metrics = three_functions(
        boot("m1"),
        ("-M", "topdown"),
        chase={"cycles": 4000, "MAP_STALL": 3600, "MAP_INT_UOP": 1600, "RETIRE_UOP": 1600},
        guess={"cycles": 2000, "MAP_STALL": 200, "MAP_INT_UOP": 12800, "RETIRE_UOP": 4800},
        add_up={"cycles": 2000, "MAP_STALL": 100, "MAP_INT_UOP": 14400, "RETIRE_UOP": 14400},
    )
    shares = {("chase", "processing"): 0.9, ("guess", "discarded"): 0.5, ("add_up", "useful"): 0.9}
    assert {key: float(metrics[key]) for key in shares} == pytest.approx(shares, abs=0.01)
    assert "chase is limited by processing, with 90%" in run.text
    assert "guess is limited by discarded work, with 50%" in run.text
    assert "add_up is limited by its number of instructions" in run.text


def test_overflows_that_share_a_stack_are_each_credited(boot):
    events = ["cycles", "CORE_ACTIVE_CYCLE", "branches", "task-clock"]
    options = ("-e", ",".join(events), "-c", 2 * MS)
    run = record(boot("m1"), options, f"{MAP} {spend(6, HEAVY, MAIN, event='everything')}")
    assert [run.of(event).values for event in events] == [{"heavy<main": 6 * MS}] * 4


@pytest.mark.parametrize(
    "option, periods, warned",
    [
        ("-F 100", [30000000, RARE], False),
        ("-c 500000", [500000, 500000], False),
        ("-c 30000", [CYCLES, 30000], True),
    ],
)
def test_a_rate_applies_to_the_events_that_can_take_it(boot, option, periods, warned):
    run = record(boot("m1"), ("-e", "cycles,l1d-misses", *option.split()), MAP)
    assert [run.of(event).profile["period"] for event in ("cycles", "l1d-misses")] == periods
    assert (f"for cycles, which was sampled once in {CYCLES}" in run.warnings) == warned


def test_many_events_are_each_sampled_less_often(boot):
    run = record(boot("m1"), ("-M", "topdown"), MAP)
    assert run.of("RETIRE_UOP").profile["period"] == 4000003


@pytest.mark.parametrize("chip", ["m4", "m5"])
@pytest.mark.parametrize("modifier, function", [("", "light"), (":p", "heavy")])
def test_only_a_capturing_counter_puts_misses_in_their_function(boot, chip, modifier, function):
    """Three earlier events take the capturing counters, unless :p claims one."""
    events = f"branch-misses,l1d-store-misses,L1D_TLB_MISS_NONSPEC,l1d-misses{modifier}"
    steps = f"{MAP} {at(LIGHT, HEAVY + 32, MAIN)} cause={HEAVY} {MISS}={5 * RARE}"
    run = record(boot(chip), ("-e", events), steps).of("l1d-misses")
    assert run.stacks == {"light<heavy<main" if function == "light" else "heavy<main": 5}
    assert run.profile.get("precise", False) == (function == "heavy")


def test_more_precise_events_than_capturing_counters_are_refused(boot):
    events = "branch-misses:p,l1d-store-misses:p,L1D_TLB_MISS_NONSPEC:p,l1d-misses:p"
    assert "one of the counters 5-7" in boot("m5").refuses("record", "-e", events, *work(""))


def test_captures_that_fail_are_not_called_precise(boot):
    options = ("-e", "l1d-misses:p,branch-misses:p", "-c", MS)
    run = record(boot("m5"), options, f"{MAP} {spend(3, HEAVY, event='everything')}")
    assert "despite :p" in run.warnings and "precise" not in run.profile
    assert run.of("branch-misses").profile["precise"] and run.stacks == {"heavy": 3}


@pytest.mark.parametrize(
    "interrupted, hint, stack",
    [
        pytest.param((HEAVY + 8, MAIN), 0, "heavy<main", id="same-function"),
        pytest.param((LIGHT, MAIN), HEAVY + 8, "heavy<main", id="called-one-with-no-frame-yet"),
        pytest.param((STRIPPED, HEAVY + 8, MAIN), 0, "heavy<heavy<main", id="no-name-to-go-by"),
        pytest.param((LIGHT, MAIN + 8, HEAVY + 8, MAIN), 0, "heavy<main", id="made-two-calls"),
        pytest.param((LIGHT, MAIN), LIGHT - 4, "heavy<light<main", id="returned"),
        pytest.param((LIGHT, MAIN), MAIN, "heavy<main", id="returned-and-called-another"),
        pytest.param((LIGHT,), MAIN, "heavy<main", id="the-same-with-no-frame-yet"),
    ],
)
def test_an_exact_address_gets_its_own_callers(boot, interrupted, hint, stack):
    steps = f"{MAP} {at(*interrupted, hint=hint)} cause={HEAVY} {MISPREDICTION}={2 * RARE}"
    assert record(boot("m1"), ("-e", "branch-misses"), steps).stacks == {stack: 2}


@pytest.mark.parametrize("event, work_done", [("task-clock", "time"), ("cycles", "cycles")])
def test_threads_and_processes_shorter_than_a_period_get_their_shares(boot, event, work_done):
    steps = (
        f"{MAP} {spend(1, MAIN, event=work_done)} await-reader "
        f"threads=400 {at(HEAVY)} {work_done}=300000 end "
        f"fork=100 {at(LIGHT)} {work_done}=400000 end"
    )
    run = record(boot("m1"), ("-e", event, "-c", MS), steps)
    assert run.profile["counted"] == 161 * MS
    # Each of four CPUs keeps less than a period to itself, or carries it over.
    assert abs(run.stacks["heavy"] - 120) <= 4 and abs(run.stacks["light"] - 40) <= 4


@pytest.mark.parametrize("spec, total", [("m1", 9 * MS), ("m1,late-exec-exit=99", None)])
def test_an_exec_counts_nothing_twice_and_misses_nothing(boot, spec, total):
    each = f"time={3 * MS} cycles={3 * MS}"
    steps = f"{each} failed-exec spawn {each} end exec {each}"
    run = record(boot(spec), ("-e", "task-clock,cycles"), steps)
    assert [run.of(event).profile.get("counted") for event in ("task-clock", "cycles")] == [
        total
    ] * 2


@pytest.mark.parametrize(
    "ending", ["set=trace-overflow await-reader", "daemon await=release end"], ids=["loss", "left"]
)
def test_a_total_that_may_be_short_is_not_given(boot, ending):
    machine = boot("m1")
    run = record(machine, BY_TIME, f"{MAP} {spend(5, HEAVY)} await-reader {ending} time={9 * MS}")
    machine.tool("work", "touch=release")
    assert run.stacks["heavy"] >= 5 and "counted" not in run.profile


@pytest.mark.parametrize("slow, is_warned", [(1, False), (10, True)])
def test_ratios_that_mix_kinds_of_core(boot, slow, is_warned):
    steps = f"cycles={30 * MS} migrate=1 cycles={slow * MS}"
    run = record(boot("m1"), ("-M", "topdown"), steps)
    assert ("25% of the cycles ran on slower cores" in run.warnings) == is_warned


def test_the_counted_time_of_a_running_process(boot):
    machine = boot("m1")
    steps = f"{MAP} time={7 * MS} touch=ready await=go {spend(5, HEAVY)} touch=done await=release"
    with machine.tool.start("work", *steps.split()) as server:
        try:
            machine.tool("work", "await=ready")
            options = ("-e", "task-clock,cycles", "-p", server.pid)
            run = record(machine, options, "touch=go await=done")
        finally:
            server.kill()
    assert run.profile["counted"] == 5 * MS and "counted" not in run.of("cycles").profile
