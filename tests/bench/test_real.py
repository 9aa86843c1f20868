"""The harness on the real kernel, and its command line."""

import json
import os

import pytest

import host
import support
from programs import Benchmarks, medians, path_of

QUICK = ("-r", 6, "--run-time", 1)


@pytest.fixture
def program():
    return Benchmarks([path_of("BENCH_REAL")])


@host.needs_linux
def test_only_the_faults_in_the_loop_are_counted(program):
    results = program.measure("--filter", "faults", "-e", "page-faults", *QUICK)
    found = {name: medians(m)["page-faults"] for name, m in results["measurements"].items()}
    assert found == {"faults/1": 0.5, "faults/10": 5}


@pytest.mark.skipif(host.HAS_PMU or not host.IS_LINUX, reason="needs a machine with no PMU")
@pytest.mark.parametrize("events", [(), ("-e", "cycles")])
def test_with_no_pmu_there_are_still_times(program, events):
    results = program.measure("--filter", "kept", *events, *QUICK)
    measurement = results["measurements"]["kept"]
    assert {name for name, value in medians(measurement).items() if value} == {
        "wall-time",
        "task-clock",
    }
    assert measurement["events"]["cycles"]["value"] is None
    assert "Unavailable: cycles" in results["text"]


def test_work_that_the_compiler_removed_is_flagged_and_gets_no_ratio(program):
    results = program.measure("--filter", "discarded", *QUICK)
    assert results["measurements"]["discarded"]["removed"]
    assert "removed" not in results["measurements"]["kept"]
    assert {c["change"] for c in results["comparisons"]} == {None}
    assert "HWTALLY_KEEP" in results["text"]


@pytest.mark.parametrize(
    "arguments, names",
    [
        ((), "faults/1 faults/10 kept discarded"),
        (("--filter", "ault"), "faults/1 faults/10"),
        (("--filter", "faults/1"), "faults/1"),
        (("--filter=*0",), "faults/10"),
        (("--filter", "disc"), "kept discarded"),
    ],
)
def test_the_filter_chooses(program, arguments, names):
    assert program("--list", *arguments).stdout.split() == names.split()


def test_json_on_standard_output_moves_the_table_aside(program):
    run = program("--json", "-", "--filter", "kept", "-r3", "--run-time=1")
    results = json.loads(run.stdout)
    support.SCHEMA.validate(results)
    (measurement,) = results["measurements"]
    assert measurement["kind"] == "benchmark" and len(measurement["events"][0]["runs"]) == 3
    assert "median per call of 3 runs" in run.stderr


def test_help_fits_the_page(program):
    lines = program("--help").stdout.splitlines()
    assert lines[0].startswith("Usage: ") and max(map(len, lines[1:])) <= 80


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--fast", "unknown option '--fast'"),
        ("--list=yes", "unknown option"),
        ("--repeats 3", "unknown option"),
        ("kept", "put --filter before"),
        ("--filter", "needs a value"),
        ("--json=", "needs a value"),
        ("--filter absent", "no benchmark matches"),
        ("-r 0", "from 1 to"),
        ("-r -1", "from 1 to"),
        ("-r 3x", "from 1 to"),
        ("--run-time 0.5", "from 1ms"),
        ("--seed 4294967296", "from 0 to"),
        ("-e pagefaults", "page-faults"),
        ("-e {cycles", "{"),
        ("-e peak-rss", "high-water mark"),
        ("--json absent/out.json", "absent/out.json"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(program, arguments, cause):
    run = program(*arguments.split(), status=125)
    message = " ".join(run.stderr.split())
    assert cause in message and " fix: " in message and not run.stdout


@pytest.mark.parametrize(
    "mistake, cause",
    [
        ("no_loop", "started its loop 0 times"),
        ("two_loops", "started its loop 2 times"),
        ("broken_loop", "finished it 0 times"),
        ("growing", "changed its number of items"),
        ("no_function", "no function"),
        ("kept", "two benchmarks are named"),
        ("fraction", "whole numbers"),
        ("comma", "whole numbers"),
        ("huge", "whole numbers"),
        ("orphan", "not registered"),
        ("chained", "itself a variant"),
        ("unpaired", "shares no parameter"),
    ],
)
def test_mistakes_in_a_benchmark_are_named(program, mistake, cause):
    assert cause in program.refuses("--filter", mistake, *QUICK, env={"MISTAKE": mistake})


def test_what_finished_before_a_mistake_is_saved(program):
    results = program.measure("--filter", "*p*", *QUICK, env={"MISTAKE": "no_loop"}, status=125)
    assert list(results["measurements"]) == ["kept"]


@host.needs(os.path.exists("/dev/full"), "/dev/full")
def test_a_lost_table_is_an_error(program):
    with open("/dev/full", "w") as full:
        assert "standard output" in program.refuses("--filter", "kept", *QUICK, stdout=full)


def test_it_works_from_cxx():
    results = Benchmarks([path_of("BENCH_FROM_CXX")]).measure(*QUICK)
    assert list(results["measurements"]) == ["benchmark", "again"]
    assert not any("removed" in measurement for measurement in results["measurements"].values())
