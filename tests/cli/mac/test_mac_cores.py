"""Each kind of core, under the name that macOS gives it."""

import shutil

import pytest

from marking import MARKER_ON_MAC, stat_regions
from support import work

TWO_LEVELS = "cycles=750 energy=50 migrate=1 cycles=250 energy=4"
THREE_LEVELS = "cycles=600 migrate=1 cycles=300 migrate=2 cycles=100"


def parts(event):
    return [(kind["name"], kind["value"]) for kind in event["cores"]]


@pytest.mark.parametrize("user", ["", ",user"])
@pytest.mark.parametrize(
    "chip, fast, slow, efficient",
    [("m4", "Performance", "Efficiency", 250), ("m5-pro", "Super", "Performance", None)],
)
def test_two_kinds(mac, user, chip, fast, slow, efficient):
    measurement = mac(chip + user).stat("-r", 2, "-e", "cycles,energy", *work(TWO_LEVELS))
    cycles, energy = measurement["event_list"]
    assert parts(cycles) == [(fast, 750), (slow, 250)] and parts(energy) == [(fast, 50), (slow, 4)]
    assert cycles.get("efficiency_value") == efficient
    assert f"75% {fast}, 25% {slow}" in " ".join(measurement["text"].split())


def test_three_kinds_are_told_apart_only_for_a_thread(mac):
    # At the third reading of the process from then on, a whole poll has followed the work.
    command = work(f"{THREE_LEVELS} set=at=proc_pid_rusage:3:signal=15 await=never")
    measurement = mac("m6,user").stat("--per-thread", "-e", "cycles", *command, status=143)
    whole, row = measurement["events"]["cycles"], measurement["threads"][-1]["events"][0]
    assert parts(whole) == [("Super", 600), ("Performance+Efficiency", 400)]
    assert [name for name, _ in parts(row)] == ["Super", "Performance", "Efficiency"]
    assert "efficiency_value" not in whole and row["efficiency_value"] == 100


def test_a_split_is_saved_shown_again_and_merged(mac, hwtally):
    mac("m5-pro,user").stat("-e", "cycles", *work(TWO_LEVELS))
    assert "75% Super, 25% Performance" in hwtally("report", "stat.json").stdout
    shutil.copy("stat.json", "copy.json")
    merged = hwtally.json("report", "stat.json", "copy.json")["measurements"][0]
    assert parts(merged["events"][0]) == [("Super", 1500), ("Performance", 500)]


def test_chips_with_other_kinds_merge_without_a_split(mac, hwtally):
    for chip in ("m4", "m5-pro"):
        mac(f"{chip},user")("stat", "--json", f"{chip}.json", "-e", "cycles", *work(TWO_LEVELS))
    event = hwtally.json("report", "m4.json", "m5-pro.json")["measurements"][0]["events"][0]
    assert event["value"] == 2000 and "cores" not in event


def test_counts_that_include_children_have_no_split(mac):
    event = mac("m6").stat("-e", "cycles", *work(f"fork {THREE_LEVELS} end cycles=1"))["events"]
    assert event["cycles"]["value"] == 1001 and "cores" not in event["cycles"]


@pytest.mark.parametrize("runs", [1, 2])
def test_regions_have_all_three_kinds(mac, runs):
    steps = "threads=2 begin=a work=6 level=1 work=3 level=2 work=1 end=a".split()
    saved = stat_regions(mac("m6,user"), "-r", runs, "-e", "cycles", MARKER_ON_MAC, *steps)
    region = saved.regions["a"]
    assert parts(region["events"]["cycles"]) == [
        ("Super", 54),
        ("Performance", 27),
        ("Efficiency", 9),
    ]
    shares = [region["metrics"][f"{kind}-cores"]["value"] for kind in ("super", "performance", "e")]
    assert shares == pytest.approx([0.6, 0.3, 0.1])
    assert "60.00% 30.00% 10.00%" in saved.text
