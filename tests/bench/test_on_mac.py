"""The harness on model Macs, where every count and the clock are scripted."""

import itertools
import pathlib
import signal

import pytest

from programs import Benchmarks, medians, path_of

TIMES = {"wall-time": 500, "task-clock": 500}
# On an M1 these fit only counter 7.
RIVALS = {"RETIRE_UOP": 5, "INST_LDST": 7, "INST_INT_ALU": 11}


@pytest.fixture
def boot(mac):
    def boot(spec="m1"):
        machine = mac(spec)
        program = Benchmarks([path_of("BENCH_SCRIPTED")], machine.environment)
        program.machine = machine
        return program

    return boot


def diary():
    lines = pathlib.Path("diary").read_text().splitlines()
    return [(name, int(number)) for name, number in map(str.split, lines)]


@pytest.mark.parametrize("spec", ["m1", "m4,gen=B,noise", "m1,user"])
def test_counts_are_per_item_and_only_of_the_loop(boot, spec):
    results = boot(spec).measure("--filter", "sized", "-e", "cycles,instructions")
    assert list(results["measurements"]) == ["sized/10", "sized/100"]
    for measurement, items in zip(results["measurements"].values(), (10, 100)):
        assert measurement["items"] == items * measurement["calls"]
        assert medians(measurement) == {"cycles": 2, "instructions": 4, **TIMES}
        assert measurement["metrics"]["ipc"]["value"] == 2
    assert "sized/10 (median per item of 20 runs) cycles 2.00 [2.00, 2.00]" in results["text"]


def test_bytes_or_calls_stand_in_for_items(boot):
    program = boot()
    in_bytes = program.one("in_bytes")
    assert in_bytes["bytes"] == 64 * in_bytes["calls"]
    assert in_bytes["events"]["instructions"]["median"] == dict(per="byte", value=4, low=4, high=4)
    assert in_bytes["metrics"]["bytes/s"]["value"] == pytest.approx(2e6)
    assert program.one("cold")["events"]["instructions"]["median"]["per"] == "call"


def test_an_ordinary_user_is_told_what_needs_root(boot):
    events = boot("m1,user").one("base", "-e", "instructions,RETIRE_UOP,INST_LDST")["events"]
    assert events["instructions"]["median"]["value"] == 4
    for name in ("RETIRE_UOP", "INST_LDST"):
        assert events[name]["value"] is None and "sudo" in events[name]["remedy"]


@pytest.mark.parametrize("spec", ["guest", "intel-guest", "m1,db=nowhere"])
def test_times_need_no_counters(boot, spec):
    measurement = boot(spec).one("base", "-e", "branches")
    assert medians(measurement)["wall-time"] == 500
    assert measurement["events"]["branches"]["status"] == "unavailable"


def test_events_that_do_not_fit_get_passes(boot):
    program = boot()
    before = program.machine.state()
    measurement = program.one("base", "-r", 6, "-e", ",".join(RIVALS), "-e", "INST_BRANCH")
    assert medians(measurement) == {**RIVALS, "INST_BRANCH": 3, **TIMES}
    assert sorted(measurement["events"][name]["pass"] for name in RIVALS) == [1, 2, 3]
    assert {(e["status"], len(e["runs"])) for e in measurement["events"].values()} == {("exact", 6)}
    assert program.machine.state() == before


@pytest.mark.parametrize("refused", RIVALS)
def test_a_refused_event_spares_the_other_passes(boot, refused):
    measurement = boot(f"m1,refuse={refused}").one("base", "-e", ",".join(RIVALS))
    assert medians(measurement) == {**{n: c for n, c in RIVALS.items() if n != refused}, **TIMES}


def test_counters_that_another_process_holds_are_an_error(boot):
    program = boot()
    program.machine.set("other-force")
    assert "another" in program.refuses("--filter", "base", "-e", "INST_BRANCH")


@pytest.mark.parametrize("ms", [1, 10, 300])
def test_calibration_reaches_the_run_time_and_then_warms_up(boot, ms):
    measurement = boot().one("base", "--run-time", f"{ms / 1000}s", "-r", 7)
    assert 0.8e6 * ms <= measurement["events"]["wall-time"]["value"] <= 1.1e6 * ms
    turns = [turns for _, turns in diary()]
    assert turns[0] == 1 and turns == sorted(turns)
    assert turns.count(measurement["calls"]) == 3 + 7


def test_a_slow_first_call_neither_ends_calibration_nor_is_reported(boot):
    measurement = boot().one("cold")
    assert measurement["calls"] >= 8000
    assert set(measurement["events"]["instructions"]["runs"]) == {8 * measurement["calls"]}


def test_set_up_and_tear_down_come_once_for_each_parameter(boot):
    boot()("--filter", "sized")
    steps = [step if step[0] != "sized" else "runs" for step in diary()]
    assert [step for step, _ in itertools.groupby(steps)] == [
        *(("set_up", 10), "runs", ("tear_down", 10)),
        *(("set_up", 100), "runs", ("tear_down", 100)),
    ]
    assert len(steps) - steps.count("runs") == 4


def test_one_slow_run_moves_neither_the_median_nor_the_rate(boot):
    measurement = boot().one("uneven")
    wall = measurement["events"]["wall-time"]
    assert max(wall["runs"]) == 10**10
    # The 6th and the 15th of 20.
    assert wall["median"] == dict(per="item", value=29500, low=25000, high=34000)
    assert measurement["metrics"]["items/s"]["value"] == pytest.approx(1e9 / 29500)


def test_five_runs_give_no_interval_and_no_verdict(boot):
    results = boot().measure("--filter", "lean", "-r", 5)
    assert results["measurements"]["lean"]["events"]["wall-time"]["median"].get("low") is None
    assert {c["verdict"] for c in results["comparisons"]} == {"inconclusive"}
    assert "6 pairs" in results["text"]


def test_variants_are_compared_item_for_item(boot):
    results = boot().measure("--filter", "[lti]*")
    found = {c["candidate"]: c for c in results["comparisons"] if c["event"] == "instructions"}
    assert [found["lean"][key] for key in ("change", "low", "high")] == pytest.approx([-0.25] * 3)
    assert (found["lean"]["verdict"], found["twin"]["verdict"]) == ("better", "same")
    assert found["in_bytes"]["change"] is None and "units" in found["in_bytes"]["reason"]


def test_variants_take_balanced_turns_that_a_seed_repeats(boot):
    program = boot()

    def order(*arguments):
        seed = program.measure("--filter", "lean", "-r", 40, *arguments)["seed"]
        names = [name for name, _ in diary()[-80:]]
        return seed, list(zip(names[::2], names[1::2]))

    seed, pairs = order()
    assert pairs.count(("base", "lean")) == pairs.count(("lean", "base")) == 20
    assert order("--seed", seed) == (seed, pairs)
    assert order("--seed", seed + 1)[1] != pairs


def test_an_impossible_rate_of_bytes_is_flagged(boot):
    assert boot().one("folded_bytes")["removed"]


def test_it_asks_for_performance_cores(boot):
    measurement = boot("m1,user").one("base", env={"START_ON_EFFICIENCY_CORE": "1"})
    assert measurement["metrics"]["e-cores"]["value"] == 0 and "warnings" not in measurement


def test_it_says_what_ran_on_efficiency_cores(boot):
    results = boot().measure("--filter", "demoted/0", "-e", "INST_BRANCH")
    assert results["measurements"]["demoted/0"]["metrics"]["e-cores"]["value"] == 1
    assert "Warning: 100% of it ran on Efficiency cores" in results["text"]


def test_it_says_so_of_a_later_pass_too(boot):
    measurement = boot().one("demoted/20", "-e", "RETIRE_UOP,INST_LDST")
    assert measurement["warnings"] == ["100% of pass 2 ran on Efficiency cores, which are slower"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGABRT, signal.SIGTERM])
def test_a_fatal_signal_leaves_the_machine_as_it_was(boot, number):
    program = boot()
    before = program.machine.state()
    program("--filter", f"killed/{number:d}", "-e", "INST_BRANCH", status=-number)
    assert program.machine.state() == before


def test_a_signal_that_the_program_handles_stays_its_own(boot):
    boot()("--filter", "killed/1", "-e", "INST_BRANCH", status=signal.SIGHUP)


def test_the_report_command_shows_the_same_again(boot, hwtally):
    text = boot().measure("--filter", "uneven")["text"]
    table = text.partition(" Unavailable")[0]
    assert "wall-time 29.50 us [25.00, 34.00]" in table
    assert table in " ".join(hwtally("report", "out.json").stdout.split())


@pytest.mark.parametrize(
    "chip, shares",
    [
        ("m5-pro", {"super-cores": 0, "performance-cores": 1}),
        ("m6", {"super-cores": 0, "performance-cores": 1, "e-cores": 0}),
    ],
)
def test_it_names_each_kind_of_core(boot, chip, shares):
    results = boot(chip).measure("--filter", "demoted/0", "-e", "INST_BRANCH")
    metrics = results["measurements"]["demoted/0"]["metrics"]
    assert {name: m["value"] for name, m in metrics.items() if name.endswith("-cores")} == shares
    assert "100% of it ran on Performance cores" in results["text"]
