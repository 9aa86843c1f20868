"""list and plan on Apple's real databases, with Python's plistlib as the independent reader."""

import plistlib
import shlex

import pytest

from support import KPEP_DIR, work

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


def edited_database(tmp_path, edit):
    (path,) = (tmp_path / "mac0/kpep").glob("cpu_*.plist")
    root, cpu = read(path)
    edit(cpu["events"])
    (tmp_path / "edited.plist").write_bytes(plistlib.dumps(root))
    return "edited.plist"


def test_plan_says_when_a_chip_has_no_formula(hwtally, mac, tmp_path):
    mac("m1")
    plan = ("plan", "--db", edited_database(tmp_path, lambda events: events.pop("RETIRE_UOP")))
    assert "lacks the slot events" in hwtally.refuses(*plan, "-M", "topdown")
    assert "lacks the slot events" in hwtally(*plan, "-M", "topdown,ipc").stdout
    lacking = hwtally.json(*plan, "-M", "topdown", "-e", "branches")["unavailable"]
    assert [item["name"] for item in lacking] == ["useful", "delivery", "processing", "discarded"]


def test_plan_knows_what_a_mac_does_not_report(mac):
    plan = mac("m1,user").json("plan", "-e", "energy,cpu-migrations,page-faults,peak-rss")
    assert [event["name"] for event in plan["unavailable"]] == ["cpu-migrations"]


def test_compare_counts_with_another_database(mac, tmp_path):
    machine = mac("m1")
    path = edited_database(tmp_path, lambda events: events.update(MINE=events["INST_LDST"]))
    commands = [shlex.join(work(f"INST_LDST={count}")) for count in (1000, 3000)]
    results = machine.json("compare", "--db", path, "-e", "MINE", "-r", 1, *commands)
    assert [m["events"][0]["value"] for m in results["measurements"]] == [1000, 3000]
