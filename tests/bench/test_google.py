"""hwtally/google_benchmark.hpp, in programs built on Google Benchmark itself."""

import json

import pytest

import host
import support
from programs import path_of


def run(variable, events, environment=None):
    program = support.Command([path_of(variable)], environment)
    done = program("--benchmark_format=json", env={"EVENTS": events})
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
