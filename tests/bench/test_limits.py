"""The limits of docs/limits.md on a benchmark program."""

import json

import pytest

from capped import Capped
from programs import path_of

QUICK = ("-r", 1, "--run-time", 1, "-e", "wall-time")


def program(**environment):
    return Capped([path_of("BENCH_MANY")], {key: str(n) for key, n in environment.items()})


def test_a_name_of_1024_bytes():
    results = json.loads(program(NAME_LENGTH=1024)("--json", "-", *QUICK).stdout)
    assert results["comparisons"][0]["baseline"] == "n" * 1024 + "/0"
    assert "longer than 1024 bytes" in program(NAME_LENGTH=1025).refuses("--list")


def test_each_of_40000_variants_finds_its_baseline():
    listed = program(PARAMETERS=40000)("--list", "--filter", "variant/*7").stdout.split()
    assert listed == [f"{name}/{i}" for name in ("n", "variant") for i in range(7, 40000, 10)]


@pytest.mark.parametrize(
    "option, least, most",
    [("--repeat", 1, 10**6), ("--seed", 0, 2**32 - 1)],
)
def test_numbers(option, least, most):
    for number in (least, most):
        assert program()("--list", option, number).stdout.split() == ["n/0", "variant/0"]
    for number in (least - 1, most + 1):
        assert f"from {least} to {most}" in program().refuses("--list", option, number)


def test_a_run_time_out_of_range():
    for milliseconds in (0, 1000 * 3600000 + 1):
        assert "will not do for --run-time" in program().refuses("--run-time", milliseconds)


def test_4096_events_with_the_two_times():
    events = ("--list", "-e", ",".join(["wall-time", "task-clock"] * 2048))
    assert program()(*events).stdout.split() == ["n/0", "variant/0"]
    assert "more than 4096 events" in program().refuses(*events, "-e", "cycles")
