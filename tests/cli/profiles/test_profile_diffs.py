"""When a diff of two sampled profiles says that a function grew."""

import math
import random
import re

import pytest

from written_profiles import make, rows, save


def verdicts(hwtally, old, new):
    shown = rows(hwtally("diff", save(old, "old.json"), save(new, "new.json"), "--top", 999))
    found = (re.fullmatch(r"(\S+) .* [-+]\d.* (grew|shrank|new|gone)", row) for row in shown)
    return {match[1]: match[2] for match in found if match}


def sampled(samples, event="task-clock"):
    return make([("t", f"main {name}", count) for name, count in samples.items() if count], event)


def test_one_program_on_a_noisy_machine_seldom_differs_from_itself(hwtally):
    draws = random.Random(7)

    def run():
        """A hundred functions, on a machine whose speed varies by 8% from run to run."""
        speed = draws.gauss(1, 0.08)
        means = {f"f{i}": 3000 / i * speed for i in range(1, 101)}
        return sampled({f: max(0, round(draws.gauss(n, math.sqrt(n)))) for f, n in means.items()})

    assert sum(bool(verdicts(hwtally, run(), run())) for _ in range(100)) <= 5


@pytest.mark.parametrize(
    "event, new, expected",
    [
        ("task-clock", 1200, {}),
        ("task-clock", 2000, {"a": "grew"}),
        ("task-clock", 500, {"a": "shrank"}),
        ("instructions", 1200, {"a": "grew"}),
    ],
)
def test_a_change_must_be_more_than_runs_vary(hwtally, event, new, expected):
    profiles = [sampled({"a": count, "b": 9000}, event) for count in (1000, new)]
    assert verdicts(hwtally, *profiles) == expected


def test_real_counts_of_every_event_vary_too(hwtally):
    def faults(count):
        results = sampled({"a": count}, "page-faults")
        profile = results["measurements"][0]["profile"]
        profile["period"], profile["stacks"][0]["samples"] = 1, profile["stacks"][0]["value"]
        return results

    assert verdicts(hwtally, faults(400), faults(405)) == {}
    assert verdicts(hwtally, faults(400), faults(500))["a"] == "grew"


def test_stacks_that_were_unwound_differently_are_not_compared(hwtally):
    short, whole = make([("t", "hot", 900)]), make([("t", "main outer hot", 900)])
    whole["measurements"][0]["profile"]["unwind"] = "dwarf"
    shown = " ".join(rows(hwtally("diff", save(short, "old.json"), save(whole, "new.json"))))
    assert "were not unwound alike, so only self is compared" in shown


def test_a_kernel_with_names_matches_one_without(hwtally):
    old, new = sampled({"[kernel]": 900}), sampled({"vfs_read": 500, "schedule": 400})
    for results in (old, new):
        for frame in results["measurements"][0]["profile"]["frames"]:
            if frame["function"] != "main":
                frame["module"] = "[kernel]"
                del frame["file"], frame["line"]
    assert verdicts(hwtally, old, new) == {}
