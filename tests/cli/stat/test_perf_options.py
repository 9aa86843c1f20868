"""Options of perf's that hwtally lacks are refused with what to do instead."""

import pytest


@pytest.mark.parametrize(
    "line, remedy",
    [
        ("stat -a --per-core", "-A"),
        ("stat --per-socket", "-C CPUS"),
        ("stat --for-each-cgroup=a,b", "-G NAME"),
        ("stat -i", "--per-thread"),
        ("stat -dv", "hwtally plan"),
        ("stat --null", "-e wall-time"),
        ("stat --topdown", "-M topdown"),
        ("stat -I 1000 --interval-count 2", "--timeout"),
        ("stat --pre sync", "compare --prepare"),
        ("stat -p 1,2", "once for each"),
        ("stat -p x", "a whole number"),
        ("stat -r 1,000", "a whole number"),
        ("stat --per", "did you mean"),
        ("stat -delay 10", "write --delay"),
        ("stat -repeat=3", "write --repeat"),
        ("record -o perf.data", "--json FILE"),
        ("record -ag", "-p PID"),
        ("record -C 0", "hwtally stat"),
        ("record -t 1", "report --thread"),
        ("record -F max", "names the limit"),
        ("report -i", "hwtally report FILE"),
        ("report --stdio", "leave it out"),
    ],
)
def test_the_remedy(hwtally, line, remedy):
    assert remedy in hwtally.refuses(*line.split(), "true").split(" fix: ")[1]


@pytest.mark.parametrize("line, status", [("true", 125), ("sleep 0.1", 127), ("-r 5 true", 127)])
def test_n_takes_a_word_that_perf_would_not(hwtally, line, status):
    words = line.split()
    assert f"-n took '{words[0]}'" in hwtally.refuses("stat", "-n", *words, status=status)


def test_n_is_not_blamed_if_another_option_follows(hwtally):
    assert "-n took" not in hwtally.refuses("stat", "-n", "a", "-r", 2, "./absent", status=127)


def test_a_value_joined_to_its_letter_may_spell_a_long_option(hwtally, tmp_path):
    hwtally("stat", "-output", "-name", "-e", "wall-time", "true")
    assert "ame" in (tmp_path / "utput").read_text()
