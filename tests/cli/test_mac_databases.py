"""list and plan on Apple's real databases, with Python's plistlib as the independent reader."""

import plistlib

import pytest

from support import KPEP_DIR

DATABASES = sorted([*KPEP_DIR.glob("*.plist"), *KPEP_DIR.glob("*/*.plist")])
each_database = pytest.mark.parametrize(
    "path", DATABASES, ids=[f"{path.parent.name}/{path.stem}" for path in DATABASES]
)


def bits(mask):
    return [n for n in range(32) if mask >> n & 1]


def read(path):
    root = plistlib.loads(path.read_bytes())
    return root, root["system"]["cpu"]


def counters_of(event, cpu):
    if "counters_mask" in event:
        return bits(event["counters_mask"])
    return bits(cpu["fixed_counters"] if "fixed_counter" in event else cpu["config_counters"])


@each_database
def test_list_shows_what_plistlib_reads(hwtally, path):
    root, cpu = read(path)
    listing = hwtally.json("list", "--db", path)
    assert listing["database"]["name"] == root["name"]
    assert listing["database"]["marketing_name"] == cpu["marketing_name"]
    assert sorted(event["name"] for event in listing["events"]) == sorted(cpu["events"])
    for event in listing["events"]:
        original = cpu["events"][event["name"]]
        assert event["description"] == original.get("description")
        assert event["fixed"] == ("fixed_counter" in original)
        if not event["fixed"]:
            assert event["number"] == original["number"]
            assert event["counters"] == counters_of(original, cpu)


@each_database
def test_plan_gives_every_event_a_legal_counter_or_a_reason(hwtally, path):
    _, cpu = read(path)
    names = [name for name, event in cpu["events"].items() if "fixed_counter" not in event]
    plan = hwtally.json("plan", "--db", path, "-e", ",".join(["wall-time", *names]))
    seen = [event["name"] for event in plan["unavailable"] if event["reason"]]
    for planned in plan["passes"]:
        on_counter = {}
        for event in planned["events"]:
            if event["name"] != "wall-time":
                original = cpu["events"][event["name"]]
                assert event["counter"] in counters_of(original, cpu)
                code = [original.get(key, 0) for key in ("number", "umask")]
                assert on_counter.setdefault(event["counter"], code) == code
                seen.append(event["name"])
    assert sorted(seen) == sorted(names) and plan["proven_fewest"]


def test_plan_names_the_events_that_collide(mac, hwtally, tmp_path):
    mac("m1")
    (path,) = (tmp_path / "mac0/kpep").glob("cpu_*.plist")
    events = ["RETIRE_UOP", "INST_LDST", "MAP_STALL", "cycles"]
    for order in (events, events[::-1]):
        plan = hwtally.json("plan", "--db", path, "-e", ",".join(order))
        assert len(plan["passes"]) == 2
        (collision,) = plan["collisions"]
        assert (collision["counters"], set(collision["events"])) == ([7], set(events[:2]))
