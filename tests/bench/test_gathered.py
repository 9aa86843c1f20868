"""stat --benchmarks and compare --benchmarks, on real counts and simulated ones."""

import json

import pytest

import host
import support
from comparing import compare, diff, line
from programs import medians, path_of
from simulating import build_with_library, line_of, needs_plain_library, needs_simulator

QUICK = ("-r", 2, "--run-time", "1ms")


def gathered(hwtally, *arguments, **options):
    run = hwtally("stat", "--benchmarks", "--json", "out.json", *arguments, **options)
    results = support.load_results("out.json")
    by_name = support.by_name(results["measurements"])
    for measurement in by_name.values():
        measurement["events"] = support.by_name(measurement["events"])
    return by_name, results, run


@host.needs_linux
@pytest.mark.parametrize("runs, kept_runs", [(1, 2), (3, 3)])
def test_stat_reports_them_in_place_of_the_command(hwtally, runs, kept_runs):
    script = line(path_of("BENCH_REAL"), "--filter", "faults", *QUICK)
    found, _, run = gathered(hwtally, "-e", "page-faults", "-r", runs, "sh", "-c", script)
    assert {name: medians(m)["page-faults"] for name, m in found.items()} == {
        "faults/1": 0.5,
        "faults/10": 5,
    }
    assert len(found["faults/1"]["events"]["page-faults"]["runs"]) == kept_runs
    assert run.stdout == "" and run.stderr.count("faults/10  (median") == 1


@host.needs_linux
def test_compare_pairs_them_by_name(hwtally):
    a, b = (
        line(path_of("BENCH_REAL"), "--filter", name, *QUICK) for name in ("faults", "faults/1")
    )
    options = "--benchmarks", "-e", "page-faults", "-r", 6, "-n", "a", "-n", "b"
    found = compare(hwtally, *options, "--fail-if", "page-faults>1%", a, b)
    c = found.events["page-faults"]
    assert (c["candidate"], c["verdict"], c["pairs"], c["candidate_value"]) == (
        "b: faults/1",
        "same",
        6,
        0.5,
    )
    assert {c["candidate"] for c in found.comparisons} == {"b: faults/1"}
    assert "the benchmark 'faults/10' is in 'a' but not in 'b'" in found.text


@host.needs_linux
@pytest.mark.parametrize("runs", [1, 2])
def test_two_of_one_name_cannot_pass_for_one(hwtally, runs):
    once = line(path_of("BENCH_REAL"), "--filter", "faults/10", *QUICK)
    options = "-e", "page-faults", "-r", runs
    found, results, _ = gathered(hwtally, *options, "sh", "-c", f"{once}; {once}")
    assert found["faults/10"]["events"]["page-faults"]["status"] == "partial"
    assert "two benchmarks named 'faults/10'" in results["warnings"][0]


def test_a_program_with_none_is_explained(hwtally):
    assert "HWTALLY_BENCH_MAIN" in gathered(hwtally, "true")[1]["warnings"][0]
    assert "does not go with" in hwtally.refuses("stat", "--benchmarks", "--regions", "true")


def test_one_that_fails_cannot_pass_a_gate(hwtally):
    program = path_of("BENCH_REAL"), "--filter", "[kg]*", *QUICK
    found, results, _ = gathered(hwtally, *program, env={"MISTAKE": "growing"}, status=125)
    assert list(found) == ["kept"] and results["lost_regions"]


SOURCE = """#include <hwtally.h>
static void each(hwtally_bench *bench) {
    long items = hwtally_bench_parameter(bench);
    SPIN(12345);
    hwtally_bench_items(bench, items);
    HWTALLY_BENCH_LOOP(bench) {
        SPIN(items);
    }
}
HWTALLY_BENCHMARK(each, .parameters = "10,1000000");
static void other(hwtally_bench *bench) {
    HWTALLY_BENCH_LOOP(bench) {
        SPIN(4900);
        /* planted */
    }
}
HWTALLY_BENCHMARK(other);
static void removed(hwtally_bench *bench) { HWTALLY_BENCH_LOOP(bench) {} }
HWTALLY_BENCHMARK(removed);
HWTALLY_BENCH_MAIN()
"""


@needs_simulator
@needs_plain_library
def test_simulated_ones_take_few_turns_and_are_exact(hwtally):
    found = gathered(hwtally, "--simulate", build_with_library(SOURCE))[0]
    small, large = found["each/10"], found["each/1000000"]
    assert (small["calls"], large["calls"]) == (1000, 1) and found["removed"]["removed"]
    assert medians(small)["branches"] == 1.1 and medians(small)["l1d-misses"] == 0
    # Each turn also loads the loop's count, and counts itself down.
    assert medians(small)["instructions"] == 2.3
    assert medians(large)["instructions"] == 2.000003
    assert small["events"]["instructions"]["status"] == "simulated"


@needs_simulator
@needs_plain_library
def test_the_run_that_is_profiled_does_the_same_work_as_the_others(hwtally):
    program = build_with_library(SOURCE)
    compare(hwtally, "--simulate", "-e", "instructions", "-r", 2, program, program)
    (event,) = support.load_results("out.json")["measurements"][0]["events"]
    assert event["runs"][0] == pytest.approx(event["runs"][1], rel=1e-4)


@needs_simulator
@needs_plain_library
def test_a_simulated_change_is_gated_and_explained_for_each_turn(hwtally):
    source = SOURCE.replace("/* planted */", "SPIN(150);").replace(
        "BENCHMARK(removed)", "BENCHMARK(other2)"
    )
    source = source.replace("void removed", "void other2")
    programs = build_with_library(SOURCE, "old/app"), build_with_library(source, "new/app")
    options = "--simulate", "-e", "instructions", "--benchmarks", "--fail-if", "instructions>1%"
    found = compare(hwtally, *options, *programs, status=1)
    assert [c["verdict"] for c in found.comparisons] == ["same", "same", "worse"]
    changed = found.comparisons[2]
    assert changed["candidate_value"] - changed["baseline_value"] == 301
    cause = changed["causes"][0]
    first = cause["lines"][0]
    assert (cause["function"], first["line"], round(first["new"])) == (
        "other",
        line_of(source, "150"),
        301,
    )
    for name, program in zip(("a.json", "b.json"), programs):
        hwtally("stat", *options[:4], "--json", name, program)
    saved = diff(hwtally, "a.json", "b.json", *options[4:], status=1).comparisons[2]
    assert (saved["verdict"], saved["causes"]) == ("worse", changed["causes"])


ONE_BY_ONE = """#include <hwtally.h>
static void paused(hwtally_bench *bench) {
    long left_out = hwtally_bench_parameter(bench);
    hwtally_bench_resume(bench);
    HWTALLY_BENCH_LOOP(bench) {
        SPIN(30000);
        hwtally_bench_pause(bench);
        SPIN(left_out);
        hwtally_bench_resume(bench);
        SPIN(30000);
        hwtally_bench_pause(bench);
        hwtally_bench_pause(bench);
        SPIN(left_out);
        hwtally_bench_resume(bench);
    }
    hwtally_bench_pause(bench);
}
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        hwtally_bench_register(
            &(hwtally_benchmark){sizeof(hwtally_benchmark), argv[i], paused, "1,500000", 0, 0, 0});
        if (hwtally_bench_main(1, argv))
            return 1;
        hwtally_bench_clear();
    }
}
"""


@needs_simulator
@needs_plain_library
def test_pauses_are_left_out_of_counts_and_profiles(hwtally):
    program = build_with_library(ONE_BY_ONE)
    found = gathered(hwtally, "--simulate", "-e", "instructions", program, *"zaymb")[0]
    assert list(found) == [f"{name}/{n}" for name in "zaymb" for n in (1, 500000)]
    (count,) = {medians(m)["instructions"] for m in found.values()}
    assert 120000 < count < 120400
    (profile,) = found["a/500000"]["run_profiles"]
    assert 120000 < profile["events"][0]["value"] < 120800


@needs_simulator
@needs_plain_library
def test_append_keeps_the_latest_of_each_program(hwtally):
    one, two = (build_with_library(ONE_BY_ONE, f"{name}/app") for name in ("one", "two"))
    options = "--simulate", "-e", "instructions", "--append"

    def names(*command, **how):
        found, _, run = gathered(hwtally, *options, *command, **how)
        return "".join(name[0] for name in found if name.endswith("/1")), run.stderr

    assert names("true")[0] == ""
    assert names(one, "a", "b")[0] == "ab"
    assert names(two, "c")[0] == "abc"
    assert names(one, "a")[0] == "ca"
    for command, cause in [((two, "a"), "already has 'a/1'"), ((two, "d", ""), "did not finish")]:
        kept, said = names(*command, status=125)
        assert kept == "ca" and cause in " ".join(said.split())
    real = "stat", "--benchmarks", "--append", "--json", "out.json", "true"
    assert "another simulator" in " ".join(hwtally(*real, status=125).stderr.split())
    hwtally("stat", "--json", "out.json", "true")
    assert "was not saved by" in hwtally.refuses(*real)


@needs_simulator
@needs_plain_library
def test_google_benchmark_counts_unchanged(hwtally):
    program = path_of("BENCH_GOOGLE"), "--benchmark_format=json", "--benchmark_filter=^s"
    run = hwtally("stat", "--simulate", "--env", "EVENTS=instructions,branch-misses", *program)
    for benchmark in json.loads(run.stdout)["benchmarks"]:
        assert (
            benchmark["instructions (simulated)"] > 8 and "branch-misses (simulated)" in benchmark
        )


@needs_simulator
@needs_plain_library
def test_a_profile_is_of_the_benchmark_even_if_the_program_has_its_name(hwtally):
    program = build_with_library(SOURCE, "bin/other"), "--filter", "other"
    other = gathered(hwtally, "--simulate", "-e", "instructions", *program)[0]["other"]
    (profiled,) = other["run_profiles"][0]["events"]
    assert profiled["value"] == pytest.approx(other["events"]["instructions"]["value"], rel=0.001)
