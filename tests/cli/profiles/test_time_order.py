"""--timeline and --firefox. scripts/firefox-profiler.sh runs these with the profiler's command."""

import collections
import csv
import json
import os
import pathlib
import re
import subprocess
import tempfile

import pytest

import host
import support
import written_profiles
from recording import FAULTS, PAGES, SOURCE, build, line_of

MS = 10**6
PROFILER_CLI = os.environ.get("PROFILER_CLI")
needs_profiler = pytest.mark.skipif(not PROFILER_CLI, reason="needs scripts/firefox-profiler.sh")

Sample = collections.namedtuple("Sample", "time weight path category frames")
Frame = collections.namedtuple("Frame", "name file line inlined_into")


def frames_of(shared, stack):
    """From the outermost, each with the index of its category."""
    strings, frames, functions = shared["stringArray"], shared["frameTable"], shared["funcTable"]
    if stack is None:
        return []
    at = shared["stackTable"]["frame"][stack]
    source = functions["source"][frames["func"][at]]
    symbol = shared["nativeSymbols"]["name"][frames["nativeSymbol"][at]]
    frame = Frame(
        strings[functions["name"][frames["func"][at]]],
        None if source is None else strings[shared["sources"]["filename"][source]],
        frames["line"][at],
        strings[symbol] if frames["inlineDepth"][at] else None,
    )
    outer = frames_of(shared, shared["stackTable"]["prefix"][stack])
    return [*outer, (frame, frames["category"][at])]


def read_tracks(path="ff.json"):
    """Each thread of the file, with its samples looked up as "rows"."""
    profile = json.loads(pathlib.Path(path).read_text())
    for table in profile["shared"].values():
        for column in table.values() if isinstance(table, dict) else ():
            assert not isinstance(column, list) or len(column) == table["length"]
    for thread in profile["threads"]:
        samples, thread["rows"] = thread["samples"], []
        assert samples["time"] == sorted(samples["time"])
        for time, weight, stack in zip(samples["time"], samples["weight"], samples["stack"]):
            frames, categories = zip(*frames_of(profile["shared"], stack))
            category = profile["meta"]["categories"][categories[-1]]["name"]
            path = " ".join(frame.name for frame in frames)
            thread["rows"].append(Sample(time, weight, path, category, frames))
    assert len({thread["tid"] for thread in profile["threads"]}) == len(profile["threads"])
    return profile["threads"]


def export(hwtally, *arguments):
    hwtally("report", "--firefox", "ff.json", *arguments)
    return {track["name"]: track for track in read_tracks()}


def brief(track):
    return [(row.time, row.weight, row.path) for row in track["rows"]]


def timed(path="a.json", has_order=True):
    """The boss parses for 2 ms and sleeps for 200; 1 ms of parse and all of end have no sample."""
    stacks = [("boss", "main parse", 3), ("boss", "main nap", 200), ("boss", "main end", 1)]
    results = written_profiles.make([*stacks, ("helper", "main hash", 1)], event="wall-time")
    measurement = results["measurements"][0]
    profile = measurement["profile"]
    for stack in profile["stacks"]:
        stack["value"] = stack["samples"] * MS
    profile["stacks"][1].update(samples=0, waiting=200 * MS)
    profile["processes"] = [{"pid": 7, "command": ["/bin/prog", '"in".txt']}]
    profile["period"] = MS
    measurement["events"][0].update(unit="ns", value=205 * MS, runs=[205 * MS])
    if has_order:
        profile["timeline"] = [[0, 0, MS], [MS, 0, MS], [2 * MS, 1, 200 * MS, 1], [5 * MS, 3, MS]]
    return written_profiles.save(results, path)


def test_threads_waits_and_the_values_that_have_no_sample(hwtally):
    tracks = export(hwtally, timed())
    boss = tracks["boss"]
    assert brief(tracks["helper"]) == [(5, 1, "main hash")]
    assert (boss["processName"], boss["isMainThread"]) == ('prog "in".txt', True)
    assert not tracks["helper"]["isMainThread"]
    waits = [row for row in boss["rows"] if row.category == "Waiting"]
    assert {row.path for row in waits} == {"main nap"}
    assert sum(row.weight for row in waits) == 200
    assert sum(row.weight for row in waits if row.time < 102) == 100
    assert (boss["markers"]["startTime"], boss["markers"]["endTime"]) == ([2], [202])
    assert [row for row in brief(boss) if "nap" not in row[2]] == [
        (0, 1, "main parse"),
        (1, 2, "main parse"),
        (waits[-1].time, 1, "main end"),
    ]


def test_a_profile_with_no_time_order_claims_none(hwtally):
    tracks = export(hwtally, timed(has_order=False))
    assert list(tracks) == ["boss (no time order)", "helper (no time order)"]
    boss = tracks["boss (no time order)"]
    assert brief(boss) == [(0, 3, "main parse"), (0, 200, "main nap"), (0, 1, "main end")]
    assert (boss["rows"][1].category, boss["markers"]["length"]) == ("Waiting", 0)


def test_a_profile_with_no_samples_has_an_empty_track(hwtally):
    tracks = export(hwtally, written_profiles.save(written_profiles.make([])))
    assert {name: brief(track) for name, track in tracks.items()} == {"(no samples)": []}


def test_time_order_survives_saving_filtering_and_merging(hwtally):
    hwtally("report", "--no-inline", "--json", "again.json", timed())
    saved = [support.load_results(p)["measurements"][0] for p in ("a.json", "again.json")]
    assert saved[0]["profile"]["timeline"] == saved[1]["profile"]["timeline"]
    tracks = export(hwtally, "--thread", "helper", "a.json")
    assert [brief(track) for track in tracks.values()] == [[(5, 1, "main hash")]]
    assert brief(export(hwtally, "a.json", "again.json")["helper"]) == [(5, 1, "main hash")] * 2
    tracks = export(hwtally, "a.json", timed("b.json", has_order=False))
    assert brief(tracks["helper (no time order)"]) == [(0, 2, "main hash")]


def two_events():
    results = json.loads(pathlib.Path(timed()).read_text())
    faults = written_profiles.make([("boss", "main store", 2)])["measurements"][0]
    faults["profile"]["timeline"] = [[3 * MS, 0, 10], [4 * MS, 0, 10]]
    results["measurements"].append(faults)
    return written_profiles.save(results)


def test_each_event_has_its_own_tracks(hwtally):
    tracks = export(hwtally, two_events())
    assert list(tracks) == ["boss: wall-time", "helper: wall-time", "boss: page-faults"]
    assert [track["isMainThread"] for track in tracks.values()] == [True, False, False]
    assert brief(tracks["boss: page-faults"]) == [(3, 10, "main store"), (4, 10, "main store")]
    assert tracks["boss: page-faults"]["samples"]["weightType"] == "samples"


@pytest.mark.parametrize("sample", [[0, 4, 1], [0, 0], "late", [-1, 0, 1]])
def test_a_damaged_timeline_is_refused(hwtally, sample):
    results = json.loads(pathlib.Path(timed()).read_text())
    results["measurements"][0]["profile"]["timeline"].append(sample)
    assert "timeline" in hwtally.refuses("report", written_profiles.save(results))


def test_a_simulation_has_no_timeline(hwtally):
    assert "no time order" in hwtally.refuses("record", "--simulate", "--timeline", "true")


@host.needs_perf_event
def test_a_recording_has_its_order_lines_and_inlining(hwtally):
    prog = build()
    hwtally("record", *FAULTS, "--json", "plain.json", prog, "touch")
    assert "timeline" not in support.load_results("plain.json")["measurements"][0]["profile"]
    hwtally("record", *FAULTS, "--firefox", "ff.json", prog, "touch", "threads")
    tracks = read_tracks()
    (main,) = [track for track in tracks if track["isMainThread"]]
    pokes = [row for row in main["rows"] if row.path.endswith("main touch poke")]
    assert (main["rows"][0].time, sum(row.weight for row in pokes)) == (0, PAGES)
    assert pokes[0].frames[-1] == ("poke", str(SOURCE), line_of("the fault"), "touch")
    later = [track["rows"][0].time for track in tracks if track is not main]
    assert later and min(later) > pokes[-1].time


@host.needs_perf_event
def test_a_recorded_sleep_is_a_wait_of_that_length(hwtally):
    hwtally("record", "-e", "wall-time", "--firefox", "ff.json", "--json", "p.json", "sleep", "0.3")
    tracks = read_tracks()
    total = support.load_results("p.json")["measurements"][0]["events"][0]["value"]
    assert sum(row.weight for track in tracks for row in track["rows"]) == pytest.approx(total / MS)
    markers = tracks[-1]["markers"]
    assert 290 < max(e - s for s, e in zip(markers["startTime"], markers["endTime"])) <= total / MS


@pytest.fixture
def profiler():
    """Its socket needs a short path."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        settings = {"PROFILER_CLI_NO_SYMBOLICATE": "1", "PROFILER_CLI_SESSION_DIR": folder}

        def ask(*words):
            command = [PROFILER_CLI, *words, "--json"]
            # Its daemon has half a second to start, which a busy machine may not give it.
            for _ in range(30):
                ran = subprocess.run(
                    command, env={**os.environ, **settings}, capture_output=True, text=True
                )
                late = re.search(r"may still be running as pid (\d+)", ran.stderr)
                if not late:
                    break
                subprocess.run(["sh", "-c", f"kill {late[1]}"], check=False)
            assert ran.returncode == 0, ran.stderr
            return json.loads(ran.stdout) if words[0] == "thread" else None

        yield ask
        ask("stop")


def profilers_functions(profiler, thread, scale):
    listed = profiler("thread", "functions", "--thread", thread, "--limit", "0")["functions"]
    return [
        (
            (row["name"], row.get("library", row["name"])),
            round(row["selfSamples"] * scale),
            round(row["totalSamples"] * scale),
        )
        for row in listed
    ]


@needs_profiler
@pytest.mark.parametrize("event, scale", [("task-clock", MS), ("page-faults", 1)])
def test_the_profiler_gives_the_same_functions_and_totals(hwtally, profiler, event, scale):
    steps = "split", "touch", "threads"
    hwtally("record", "-e", event, "--timeline", "--json", "p.json", build(), *steps)
    hwtally("report", "--firefox", "ff.json", "--csv", "p.csv", "p.json")
    rows = csv.DictReader(pathlib.Path("p.csv").read_text().splitlines())
    ours = [
        ((r["name"], os.path.basename(r["part"])), int(r["self"]), int(r["value"]))
        for r in rows
        if r["kind"] == "function"
    ]
    profiler("load", "ff.json")
    selves, totals = collections.Counter(), collections.Counter()
    for thread in profiler("thread", "list", "--limit", "0")["threads"]:
        for name, own, total in profilers_functions(profiler, thread["threadHandle"], scale):
            selves[name] += own
            totals[name] += total
    assert selves.most_common(1) == [ours[0][:2]] and ours[0][0][0] in ("spin", "poke")
    assert sorted((name, selves[name], totals[name]) for name in totals) == sorted(ours)


@needs_profiler
@pytest.mark.parametrize("has_order", [True, False])
def test_the_profiler_shows_waiting(hwtally, profiler, has_order):
    export(hwtally, timed(has_order=has_order))
    profiler("load", "ff.json")
    assert profilers_functions(profiler, "t-0", 1) == [
        (("nap", "prog"), 200, 200),
        (("parse", "prog"), 3, 3),
        (("end", "prog"), 1, 1),
        (("main", "prog"), 0, 204),
    ]
    categories = profiler("thread", "samples", "--thread", "t-0")["categoryBreakdown"]["categories"]
    assert {c["name"]: c["samples"] for c in categories} == {"Waiting": 200, "User": 4}
    threads = profiler("thread", "list", "--sort", "index")["threads"]
    assert [thread["markerCount"] for thread in threads] == [int(has_order), 0]


@needs_profiler
def test_the_profiler_opens_a_profile_with_no_samples(hwtally, profiler):
    export(hwtally, written_profiles.save(written_profiles.make([])))
    profiler("load", "ff.json")
    assert len(profiler("thread", "list")["threads"]) == 1
