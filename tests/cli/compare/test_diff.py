"""diff, on files whose numbers are made up."""

import pathlib
import re

import pytest

from comparing import diff, event, measurement, region, save, steady
from support import WORKLOAD

APP = measurement(steady(1000))


def test_files_that_stat_saved(hwtally):
    for name, pages in (("a.json", 2000), ("b.json", 4000)):
        hwtally("stat", "-r", 4, "--name", "app", "--json", name, WORKLOAD, f"touch={pages}")
    events = diff(hwtally, "a.json", "b.json").events
    assert events["page-faults"]["verdict"] == "worse"
    assert events["page-faults"]["change"] == pytest.approx(0.95, abs=0.06)
    assert events["wall-time"]["low"] is None


def test_things_are_matched_by_kind_and_whole_path(hwtally):
    def side(*counts):
        paths = ["app", "app/hash", "hash"]
        return [APP, *(region(path, steady(n)) for path, n in zip(paths, counts))]

    found = diff(hwtally, side(100, 100, 100), side(110, 80, 100))
    changes = [(c["candidate"], round(c["change"], 9)) for c in found.comparisons]
    assert changes == [("app", 0), ("app", 0.1), ("app > hash", -0.2), ("hash", 0)]


def test_benchmarks_are_compared_item_for_item(hwtally):
    old = measurement(steady(1000), kind="benchmark", calls=10, items=100)
    new = measurement(steady(3000), kind="benchmark", calls=40, items=400)
    change = diff(hwtally, old, new).events["instructions"]
    assert (change["baseline_value"], change["candidate_value"]) == (10, 7.5)
    assert change["change"] == pytest.approx(-0.25)


def test_what_was_added_or_is_gone_is_listed(hwtally):
    found = diff(hwtally, [APP, region("lex", steady(1))], [region("scan", steady(1)), APP])
    assert (found.results["added"], found.results["gone"]) == (["scan"], ["lex"])
    assert "Added: scan Gone: lex" in found.text and len(found.comparisons) == 1


@pytest.mark.parametrize(
    "name, more",
    [
        ("wall-time", {"unit": "ns"}),
        ("energy", {"unit": "nJ"}),
        ("cycles:u", {}),
        ("context-switches", {}),
        ("MAP_DISPATCH_BUBBLE", {}),
        ("r3c", {"native": "CPU_CLK_UNHALTED.THREAD_P"}),
        ("renamed", {"native": "context-switches"}),
    ],
)
def test_no_significance_is_claimed_for_what_drifts(hwtally, name, more):
    old, new = (measurement(steady(value, name, **more)) for value in (1000, 2000))
    found = diff(hwtally, old, new)
    change = found.events[name]
    assert change["change"] == pytest.approx(1)
    assert (change["low"], change["high"], change["verdict"]) == (None, None, "inconclusive")
    assert "not interleaved" in found.text and "Answer" not in found.text


def test_one_real_run_has_no_interval_but_a_simulated_one_has(hwtally):
    def verdict(status):
        old, new = (measurement(event([value], status=status)) for value in (1000, 1020))
        return diff(hwtally, old, new).events["instructions"]["verdict"]

    assert (verdict("exact"), verdict("simulated")) == ("inconclusive", "worse")


def test_zeros_among_small_counts_are_not_a_change_of_everything(hwtally):
    old, new = measurement(event([2] * 8)), measurement(event([0, 2] * 4))
    change = diff(hwtally, old, new).events["instructions"]
    assert (change["change"], change["low"], change["high"]) == (-0.5, -1, 0)
    change = diff(hwtally, new, measurement(event([101] * 8))).events["instructions"]
    assert (change["change"], change["verdict"]) == (100, "worse")


def test_the_threshold_says_what_is_noise(hwtally):
    def verdict(threshold):
        found = diff(hwtally, APP, measurement(steady(1030)), "--threshold", threshold)
        return found.events["instructions"]["verdict"]

    assert (verdict("2.9%"), verdict("3")) == ("worse", "same")


@pytest.mark.parametrize(
    "new, machine, expected",
    [
        (steady(1), {"cpu": "Model 2"}, "another CPU"),
        (steady(1), {"architecture": "arm64"}, "from x86_64, and the new from arm64"),
        (steady(1), {"os": "macOS 15"}, "the new from macOS 15"),
        (steady(1, status="simulated"), {}, "the new counts are simulated"),
        (steady(1, modes="user+kernel"), {}, "covers user mode"),
        (steady(1, native="OTHER"), {}, "is now by OTHER"),
    ],
)
def test_unlike_measurements_are_refused_unless_forced(hwtally, new, machine, expected):
    save("a.json", measurement(steady(1, modes="user", native="INST")))
    save("b.json", measurement(new), **machine)
    message = hwtally.refuses("diff", "a.json", "b.json")
    assert expected in message and "--force" in message
    found = diff(hwtally, "a.json", "b.json", "--force")
    assert found.comparisons and expected in found.results["warnings"][0]


def test_simulated_counts_may_come_from_another_cpu_but_not_another_simulator(hwtally):
    simulated = measurement(steady(1, status="simulated"))
    save("a.json", simulated, simulator="one")
    found = diff(hwtally, "a.json", save("b.json", simulated, simulator="one", cpu="Model 2"))
    assert found.events["instructions"]["verdict"] == "same" and "simulated" in found.text
    save("b.json", simulated, simulator="two")
    assert "the new from two" in hwtally.refuses("diff", "a.json", "b.json")


def test_lone_commands_of_different_names_are_matched_only_by_force(hwtally):
    save("a.json", APP)
    save("b.json", measurement(steady(1000), name="other"))
    assert "--name" in hwtally.refuses("diff", "a.json", "b.json")
    (change,) = diff(hwtally, "a.json", "b.json", "--force").comparisons
    assert (change["baseline"], change["candidate"]) == ("app", "other")


def test_many_regions_fit_a_screen_with_the_worst_first(hwtally):
    def side(count_of):
        return [region(f"r{i}", steady(count_of(i)), steady(7, "branches")) for i in range(200)]

    changed = side(lambda i: 1000 + 100 * i if i <= 12 else 10 if i == 13 else 1000)
    found = diff(hwtally, side(lambda i: 1000), changed, "--markdown", "out.md")
    assert len(found.comparisons) == 400 and len(found.screen.splitlines()) < 24
    for text in (found.screen, pathlib.Path("out.md").read_text()):
        assert re.findall(r"\br(\d+)", text) == [str(i) for i in range(12, 2, -1)]
        assert "Not shown: 2 worse, 1 better, 187 same" in text and "200 same" in text


def test_a_commands_metrics_are_shown_among_many_regions(hwtally):
    def side(ipc):
        command = measurement(steady(1), metrics=[{"name": "ipc", "value": ipc, "requested": True}])
        return [command, *(region(f"r{i}", steady(1)) for i in range(9))]

    text = diff(hwtally, side(2), side(3), "--markdown", "out.md").text
    assert re.search(r"ipc 2\.0+ 3\.0+ \+50\.0%", text) and "10 same" in text
    assert "| ipc |" in pathlib.Path("out.md").read_text()


def test_bad_usage(hwtally):
    diff(hwtally, APP, APP)
    assert "takes two files" in hwtally.refuses("diff", "old.json")
    assert "cannot read absent" in hwtally.refuses("diff", "old.json", "absent")
    assert "is itself a diff" in hwtally.refuses("diff", "old.json", "out.json")
