"""hwtally/google_benchmark.hpp, in programs built on Google Benchmark itself."""

import json

import pytest

import host
import support
from comparing import compare, line
from programs import medians, path_of


def run(variable, events, environment=None):
    program = support.Command([path_of(variable)], environment)
    done = program("--benchmark_format=json", "--benchmark_filter=^s", env={"EVENTS": events})
    benchmarks = json.loads(done.stdout)["benchmarks"]
    assert len(benchmarks) >= 2
    return benchmarks, done.stderr


@host.needs_linux
def test_faults_are_counted_for_each_iteration():
    for benchmark in run("BENCH_GOOGLE", "page-faults")[0]:
        # Its library may fault in a few pages of its own.
        assert benchmark["page-faults"] == pytest.approx(8, abs=0.045)


@pytest.mark.parametrize("others", ["", ",wall-time"])
def test_an_unavailable_event_is_left_out_and_explained_once(others):
    benchmarks, messages = run("BENCH_GOOGLE", host.UNCOUNTABLE + others)
    for benchmark in benchmarks:
        assert not any(host.UNCOUNTABLE in key for key in benchmark)
        assert ("wall-time" in benchmark) == bool(others)
    assert messages.count(f"hwtally: {host.UNCOUNTABLE}: ") == 1


def test_a_misspelt_event_is_reported():
    benchmarks, messages = run("BENCH_GOOGLE", "pagefaults")
    assert "did you mean page-faults" in messages and "pagefaults" not in benchmarks[0]


@host.needs_linux
def test_peak_memory_is_not_shared_out_among_iterations():
    assert run("BENCH_GOOGLE", "peak-rss")[0][0]["peak-rss"] > 10**6


def test_a_mac_counts_in_every_thread_and_is_left_as_it_was(mac):
    machine = mac("m1")
    before = machine.state()
    benchmarks, _ = run("BENCH_GOOGLE_ON_MAC", "instructions,INST_BRANCH", machine.environment)
    found = [(b["threads"], b["instructions"], b["INST_BRANCH"]) for b in benchmarks]
    assert found == [(1, 16, 24), (3, 16, 24), (1, 16, 24)]
    assert machine.state() == before


def test_a_mac_needs_no_root_for_instructions(mac):
    environment = mac("m1,user").environment
    benchmarks, messages = run("BENCH_GOOGLE_ON_MAC", "instructions,INST_BRANCH", environment)
    assert all(b["instructions"] == 16 and "INST_BRANCH" not in b for b in benchmarks)
    assert "sudo" in messages


MORE = 'more<char *[2]> ("a\\b")'


def with_work(amount):
    return line("env", f"MORE={amount}", path_of("BENCH_GOOGLE"), "--benchmark_filter=^more")


@host.needs_linux
def test_two_builds_are_compared_and_gated(hwtally):
    options = "--benchmarks", "-e", "page-faults", "-r", 6, "-n", "a", "-n", "b", "--warmup", 0
    gate = "--fail-if", "page-faults>10%"
    found = compare(hwtally, *options, *gate, with_work(4), with_work(6), status=1)
    faults = {c["candidate"]: c for c in found.comparisons if c["event"] == "page-faults"}
    assert list(faults) == [f"b: {MORE}/1", f"b: {MORE}/5"]
    for c, amount in zip(faults.values(), (4, 20)):
        assert c["baseline_value"] == pytest.approx(amount, rel=0.1)
        assert (c["verdict"], c["change"]) == ("worse", pytest.approx(0.5, abs=0.1))
    assert found.events["wall-time"]["pairs"] == 6 and "took turns whole" not in found.text


def test_a_skipped_benchmark_cannot_pass_a_gate(hwtally):
    options = "--benchmarks", "-r", 2, "--warmup", 0, "--fail-if", "wall-time>1000%"
    found = compare(hwtally, *options, with_work(1), with_work(0), status=2)
    assert found.events["wall-time"]["reason"] == "a run of the benchmark was skipped"


@host.needs_linux
def test_stat_gathers_the_events_that_the_program_chose(hwtally):
    program = path_of("BENCH_GOOGLE"), "--benchmark_filter=stopped", "--benchmark_repetitions=3"
    events = {"EVENTS": f"page-faults,{host.UNCOUNTABLE}"}
    hwtally("stat", "--benchmarks", "--json", "out.json", *program, env=events)
    (found,) = support.load_results("out.json")["measurements"]
    found["events"] = support.by_name(found["events"])
    assert (found["calls"], len(found["events"]["wall-time"]["runs"])) == (1000, 3)
    assert medians(found)["page-faults"] == pytest.approx(8, abs=0.045)
    assert found["events"][host.UNCOUNTABLE]["status"] == "unavailable"
