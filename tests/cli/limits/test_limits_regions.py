"""Past a limit on regions the program carries on, and the report warns and loses nothing else."""

import json
import pathlib

import pytest

import host
import support
from capped import MIB, Capped
from marking import MARKER

pytestmark = host.needs_linux


@pytest.fixture
def hwtally():
    return Capped([support.HWTALLY])


def marked(hwtally, steps):
    """The regions, and the warnings as one text."""
    hwtally("stat", "--regions", "--json", "out", "-e", "page-faults", MARKER, *steps)
    results = json.loads(pathlib.Path("out").read_text())
    return results["measurements"][1:], " ".join(results.get("warnings", []))


def faults(region):
    return region["events"][0]["value"]


def test_64_events(hwtally):
    events = ("--regions", "-e", ",".join(["wall-time"] * 64))
    region = hwtally.json("stat", *events, MARKER, "begin=r", "end=r")["measurements"][1]
    assert [event["status"] for event in region["events"]] == ["exact"] * 64
    assert "at most 64 events" in hwtally.refuses("stat", *events, "-e", "wall-time", MARKER)


@pytest.mark.parametrize("extra", [0, 1])
def test_a_name_of_1024_bytes(hwtally, extra):
    name = "n" * (1024 + extra)
    steps = ["begin=outer", f"begin={name}", "work=500", f"end={name}", "end=outer"]
    regions, warnings = marked(hwtally, steps)
    assert [region["name"] for region in regions] == ["outer", name][: 2 - extra]
    assert faults(regions[-1]) == host.near(500)
    assert ("longer than 1,024 bytes" in warnings) == bool(extra)


@pytest.mark.parametrize("depth", [256, 257])
def test_a_depth_of_256(hwtally, depth):
    steps = ["begin=r"] * depth + ["work=500"] + ["end=r"] * depth + ["begin=next", "end=next"]
    regions, warnings = marked(hwtally, steps)
    assert [len(region["path"]) for region in regions] == [*range(1, 257), 1]
    assert faults(regions[255]) == host.near(500)
    assert ("more than 256 deep" in warnings) == (depth > 256)


def test_2000_regions_each_keep_their_own_count(hwtally):
    steps = [step for i in range(2000) for step in (f"begin={i}", f"items={i + 1}", f"end={i}")]
    regions, warnings = marked(hwtally, steps)
    assert [(r["name"], r["items"]) for r in regions] == [(str(i), i + 1) for i in range(2000)]
    assert warnings == ""


def test_8000_regions_with_the_default_events_fit_in_80_mib():
    """The cap holds for the program too, which maps 32 MiB for its work."""
    small = Capped([support.HWTALLY], memory=80 * MIB)
    steps = [step for i in range(8000) for step in (f"begin={i}", f"end={i}")]
    small("stat", "--regions", "--json", "out", "-n", "marker", MARKER, *steps)
    regions = json.loads(pathlib.Path("out").read_text())["measurements"][1:]
    assert [region["name"] for region in regions] == [str(i) for i in range(8000)]
    for region in regions:
        (thread,) = region["threads"]
        assert faults(thread) == faults(region)
