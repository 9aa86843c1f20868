"""compare --benchmarks on real counts, and saved benchmarks that are diffed or merged."""

import os
import pathlib
import re

import pytest

import host
import support
from comparing import compare, diff, event, line, measurement, save, squeezed
from programs import path_of

OPTIONS = ("--benchmarks", "-e", "page-faults", "-n", "old", "-n", "new")
QUICK = ("-r", 2, "--run-time", "1ms")


def build(pages, *arguments, environment=()):
    return line("env", *environment, f"PAGES={pages}", path_of("BENCH_PAIR"), *arguments)


def faults(found):
    return {c["candidate"]: c for c in found.comparisons if c["event"] == "page-faults"}


def order():
    """The parameter and the build of each benchmark that ran."""
    return [tuple(map(int, row.split())) for row in pathlib.Path("order").read_text().splitlines()]


@host.needs_linux
def test_each_benchmark_runs_in_both_builds_before_the_next(hwtally):
    gate = "--fail-if", "page-faults>10%"
    found = compare(hwtally, *OPTIONS, "-r", 6, "--warmup", 0, *gate, build(4), build(6), status=1)
    parameters, builds = zip(*order())
    assert parameters == (1, 1, 2, 2, 2, 2, 3, 3) * 6
    pairs = list(zip(builds[::2], builds[1::2]))
    assert pairs.count((4, 6)) == pairs.count((6, 4)) == 12
    assert {name: (c["verdict"], round(c["change"], 2)) for name, c in faults(found).items()} == {
        "new: steady/1": ("same", 0),
        "new: steady/2": ("same", 0),
        "new: changed/2": ("worse", 0.5),
        "new: changed/3": ("worse", 0.5),
    }
    times = [c for c in found.comparisons if c["event"] == "wall-time"]
    assert len(times) == 4 and all(c["pairs"] == 6 and c["low"] is not None for c in times)
    assert "FAILED: page-faults>10%, for new: changed/2" in found.text
    assert "new: changed/3" in hwtally("report", "out.json").stdout


@host.needs_linux
def test_a_benchmark_that_dies_is_named_and_the_rest_go_on(hwtally):
    only = "--filter", "*/2"
    found = compare(hwtally, *OPTIONS, "-r", 6, build(1, *only), build(0, *only), status=125)
    assert "in the benchmark 'changed/2'" in found.text
    assert {name: c["verdict"] for name, c in faults(found).items()} == {"new: steady/2": "same"}
    options = *OPTIONS, "-r", 6, "-i", "--fail-if", "page-faults>10%"
    compare(hwtally, *options, build(1, *only), build(0, *only), status=2)


@host.needs_linux
def test_a_harness_that_cannot_list_runs_whole(hwtally):
    unaware = build(1, *QUICK, environment=("-u", "HWTALLY_BENCHMARK_ID"))
    found = compare(hwtally, *OPTIONS, "-r", 2, "--warmup", 0, unaware, build(3, *QUICK))
    assert [pages for _, pages in order()].count(3) == 4 * 2
    assert [round(c["change"]) for c in faults(found).values()] == [0, 0, 2, 2]
    assert "old: its harness cannot run one benchmark at a time" in found.text


def test_a_program_whose_only_benchmark_fails_is_not_said_to_have_none(hwtally):
    program = line(path_of("BENCH_REAL"), "--filter", "no_loop")
    found = compare(
        hwtally, *OPTIONS, "-r", 2, program, program, env={"MISTAKE": "no_loop"}, status=125
    )
    assert "in the benchmark 'no_loop'" in found.text and "no benchmarks" not in found.text


def test_a_command_with_no_benchmarks_is_refused_after_one_run(hwtally):
    command = line("sh", "-c", 'echo "$#" >> runs', "sh")
    assert "'old' reported no benchmarks" in hwtally.refuses("compare", *OPTIONS, command, command)
    assert pathlib.Path("runs").read_text() == "0\n"


def test_lockstep_is_refused(hwtally):
    assert "interleaves" in hwtally.refuses("compare", "--benchmarks", "--lockstep", "true", "true")


@host.needs_linux
def test_a_program_of_release_1_0_is_compared_as_the_refusal_advises(hwtally):
    released = pathlib.Path(os.environ["RELEASED_PROGRAMS"], "bench_real")
    if not released.exists():
        pytest.skip("1.0's library needs git, the whole history and a plain build")
    arguments = "--filter", "faults/10", "-e", "page-faults", *QUICK
    old, new = line(released, *arguments), line(path_of("BENCH_REAL"), *arguments)
    advice = "--json $HWTALLY_BENCHMARKS/%p-0"
    assert advice in squeezed(hwtally.refuses("compare", *OPTIONS, old, new))
    found = compare(hwtally, *OPTIONS, "-r", 6, "--shell", f"{old} {advice}", new)
    c = faults(found)["new: faults/10"]
    assert (c["baseline_value"], c["candidate_value"], c["verdict"]) == (5, 5, "same")


def timed(nanoseconds, items):
    runs = [round(nanoseconds * items)] * 6
    wall_time = event(runs, "wall-time", unit="ns")
    return measurement(wall_time, name="sum", kind="benchmark", calls=1, items=items)


def test_a_diff_of_times_points_to_compare(hwtally):
    found = diff(hwtally, timed(1, 1000), timed(2.76, 1000), "--fail-if", "wall-time>5%", status=2)
    assert "+176%" in found.text and "`hwtally compare --benchmarks OLD NEW`" in found.text


def test_merged_benchmarks_have_a_mean_and_no_imbalance(hwtally):
    files = [
        save(f"{items}.json", timed(each, items))
        for each, items in [(0.69, 10000), (1.57, 4000), (1.93, 3000)]
    ]
    text = squeezed(hwtally("report", *files).stdout)
    # 6,900 + 6,280 + 5,790 ns for 17,000 items.
    assert "(mean per item over all the items of 3 files) wall-time 1.12 ns" in text
    assert "median" not in text and "imbalance" not in text
    hwtally("report", "--json", "all.json", *files)
    (merged,) = support.load_results("all.json")["measurements"]
    assert "median" not in merged["events"][0]


@pytest.mark.parametrize(
    "spec, name, each", [("m1", "INST_BRANCH", 3), ("m1,user", "instructions", 4)]
)
def test_a_mac_counts_each_benchmark_and_is_left_as_it_was(mac, spec, name, each):
    machine = mac(spec)
    before = machine.state()
    program = line(path_of("BENCH_SCRIPTED"), "--filter", "base")
    found = compare(machine, "--benchmarks", "-e", name, "-r", 2, program, program)
    c = found.events[name]
    assert (c["baseline_value"], c["candidate_value"], c["status"]) == (each, each, "exact")
    assert machine.state() == before


@host.needs_linux
def test_a_metric_is_of_one_turn_however_many_there_are(hwtally):
    builds = [
        build(pages, "--filter", "changed/2", "-r", 1, "--run-time", time)
        for pages, time in [(4, "10ms"), (6, "1ms")]
    ]
    found = compare(hwtally, *OPTIONS, "-r", 1, "-M", "twice=2*page-faults", *builds)
    counts = faults(found)["new: changed/2"]
    old, new, change = re.findall(r"twice (\S+) (\S+) (\S+)%", found.text)[-1]
    expected = [2 * counts["baseline_value"], 2 * counts["candidate_value"], 50]
    assert [float(old), float(new), float(change)] == pytest.approx(expected, rel=0.1)
