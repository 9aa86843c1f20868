"""hwtally report: reading saved results, and merging them."""

import json
import os
import pathlib
import shutil
import socket
import time

import pytest

import host
import support
from marking import MARKER, NESTED, Saved

needs_linux = host.needs(host.IS_LINUX, "each thread's page faults")
RANK_VARIABLES = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID")


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch):
    for name in RANK_VARIABLES:
        monkeypatch.delenv(name, raising=False)


def event(value, name="cycles", status="exact", **more):
    why = {} if status == "exact" else {"reason": f"it is {status}", "remedy": "try again"}
    return {"name": name, "unit": "count", "status": status, "value": value, **why, **more}


def region(*events, path=("a",), calls=1):
    return {"name": path[-1], "kind": "region", "path": path, "calls": calls, "events": events}


def command(*events, **more):
    return {"name": "prog", "kind": "command", "events": events, **more}


def save(name, *measurements, rank=None, **more):
    machine = {"cpu": "Apple M1", "os": "macOS", "host": "node"}
    machine.update({} if rank is None else {"rank": rank})
    head = {"format": "hwtally", "version": 1, "machine": machine}
    pathlib.Path(name).write_text(json.dumps({**head, "measurements": measurements, **more}))
    return name


def report(hwtally, *files):
    return Saved("report.json", hwtally("report", "--json", "report.json", *files).stdout)


@needs_linux
@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")
def test_a_real_job_of_four_ranks(hwtally):
    if "Open MPI" not in support.Command(["mpirun"])("--version").stdout:
        pytest.skip("needs Open MPI")
    launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-H", "localhost", "-n", "4"]
    job = support.Command([*launch, support.HWTALLY])
    steps = "rank begin=solve work=1000 items=10 end=solve".split()
    job("stat", "--regions", "-e", "page-faults", "--json", "out.%r.json", MARKER, *steps)
    merged = report(hwtally, *(f"out.{rank}.json" for rank in range(4)))
    solve = merged.regions["solve"]
    assert merged.count("solve", "page-faults") == ("exact", pytest.approx(10000, abs=100))
    assert (solve["calls"], solve["items"], merged.warnings) == (4, 100, "")
    assert solve["metrics"]["rank-imbalance"]["value"] == pytest.approx(0.6, abs=0.02)
    assert [(source["name"], source["items"]) for source in solve["sources"]] == [
        (f"rank {rank} on {socket.gethostname()}", 10 * (rank + 1)) for rank in range(4)
    ]


@pytest.mark.parametrize(
    "variables, rank",
    [
        *(({name: "7"}, 7) for name in RANK_VARIABLES),
        ({"PMI_RANK": "7", "SLURM_PROCID": "1"}, 7),
        ({"PMI_RANK": "../7"}, None),
        ({}, None),
    ],
)
def test_output_names(hwtally, variables, rank):
    arguments = ("stat", "-e", "wall-time", "--json", "%r-%h-%p-%%r-%x.json", "true")
    with hwtally.start(*arguments, env=variables) as process:
        process.communicate()
    name = f"{rank or 0}-{socket.gethostname()}-{process.pid}-%r-%x.json"
    assert support.load_results(name)["machine"].get("rank") == rank


def test_a_thousand_files_merge_to_the_known_total(hwtally):
    big = 2**53 + 1
    files = [save(f"{n}.json", region(event(big + n), calls=2), rank=n) for n in range(1000)]
    merged = report(hwtally, *files)
    assert merged.count("a", "cycles") == ("exact", 1000 * big + 499500)
    assert (merged.regions["a"]["calls"], merged.warnings) == (2000, "")


def test_regions_are_matched_by_path_and_stay_a_tree(hwtally):
    first = save("1", region(event(10)), region(event(1), path=("b",)))
    second = save("2", region(event(30, self=25)), region(event(5), path=("a", "b")))
    merged = report(hwtally, first, second)
    counts = [(path, merged.count(path, "cycles")[1]) for path in merged.regions]
    assert counts == [("a", 40), ("a/b", 5), ("b", 1)]
    assert merged.regions["a"]["events"]["cycles"]["self"] == 35
    assert merged.regions["a"]["metrics"]["rank-imbalance"]["value"] == 0.5


def test_a_mean_and_its_self_are_rounded_alike(hwtally):
    files = [save(name, region(event(1.5, runs=[1, 2], self=1.5))) for name in "12"]
    cycles = report(hwtally, *files).regions["a"]["events"]["cycles"]
    assert cycles["value"] == cycles["self"] == 4


def test_merging_in_stages_gives_the_same(hwtally):
    files = [save(f"{n}", region(event(10**n)), rank=n) for n in range(3)]
    hwtally("report", "--json", "half", *files[:2])
    assert report(hwtally, "half", files[2]).regions == report(hwtally, *files).regions


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "other, expected",
    [
        (event(5, status="estimated"), ("estimated", 15)),
        (event(5, status="partial"), ("partial", 15)),
        (event(None, status="unavailable"), ("partial", 10)),
        (event(5, name="branches"), ("partial", 10)),
        (event(5, modes="user"), ("partial", 15)),
    ],
)
def test_merging_keeps_every_doubt(hwtally, other, expected, order):
    files = [save("1", region(event(10))), save("2", region(other))][::order]
    assert report(hwtally, *files).count("a", "cycles") == expected


def test_a_failed_run_shows_among_any_number_of_warnings(hwtally):
    files = [
        save(f"{n}", command(event(1), exit_codes=[3 * (n == 70)], warnings=["noise"]), rank=n)
        for n in range(80)
    ]
    merged = report(hwtally, *files)
    assert "failed in 1 of the 80 files, first in rank 70" in merged.text
    assert merged.whole["exit_codes"] == [3]
    assert report(hwtally, *files[:70]).whole["exit_codes"] == [0]


def test_a_rank_that_was_killed_makes_the_totals_partial(hwtally):
    stat = ("stat", "--regions", "-e", "wall-time", "--json", "out.%r.json", MARKER)
    hwtally(*stat, "begin=a", "end=a", env={"PMI_RANK": "0"})
    hwtally(*stat, "begin=a", "signal=9", env={"PMI_RANK": "1"}, status=137)
    merged = report(hwtally, "out.0.json", "out.1.json")
    assert merged.count("a", "wall-time")[0] == "partial" and "SIGKILL" in merged.text


def test_missing_and_repeated_ranks_are_named(hwtally):
    files = [save(f"{n}", region(event(1)), rank=n) for n in range(4)]
    assert "rank 2 is missing" in report(hwtally, "0", "1", "3").warnings
    hwtally("report", "--json", "all", *files)
    assert "rank 0 on node is there more than once" in report(hwtally, *files, "all").warnings


def test_formulas_are_worked_out_from_the_totals(hwtally):
    def part(name, cycles, branches):
        metric = {"name": "cpb", "formula": "cycles/branches", "value": cycles / branches}
        counts = region(event(cycles), event(branches, name="branches"))
        return save(name, {**counts, "metrics": [{**metric, "requested": True}]})

    merged = report(hwtally, part("1", 10, 1), part("2", 30, 9))
    assert merged.regions["a"]["metrics"]["cpb"]["value"] == 4


def test_what_cannot_be_merged(hwtally):
    plain = save("plain", command(event(1)))
    diff = save("diff", command(event(1), old=True))
    simulated = save("simulated", machine={"cpu": "c", "os": "o", "simulator": "callgrind"})
    assert "is a diff" in hwtally.refuses("report", plain, diff)
    assert "simulated alike" in hwtally.refuses("report", plain, simulated)


@pytest.mark.parametrize(
    "arguments",
    [
        ("stat", "-r", 3, "-M", "half=page-faults/2", "true"),
        ("stat", "-I", 10, "-e", "task-clock", "sleep", "0.03"),
        ("stat", "--per-thread", "-e", "task-clock", support.WORKLOAD, "threads=2", "burn=1"),
        ("stat", "--regions", MARKER, *NESTED.split()),
        ("stat", "--regions", "-r", 3, MARKER, *NESTED.split()),
        ("compare", "-r", 6, "true", "sleep 0"),
        ("diff", "old", "new"),
        ("report", "old", "new"),
    ],
    ids=["repeats", "intervals", "threads", "regions", "means", "compare", "diff", "merged"],
)
def test_saving_again_changes_nothing(hwtally, arguments):
    save("old", command(event(0, runs=[0] * 6)), region(event(1)))
    save("new", command(event(7, runs=[7] * 6)), region(event(1), path=("b",)))
    hwtally(arguments[0], "--json", "first.json", *arguments[1:])
    hwtally("report", "--json", "second.json", "first.json")
    assert support.load_results("second.json") == support.load_results("first.json")


def test_saving_a_benchmark_again_keeps_its_runs(hwtally):
    runs = [10, 20, 30, 40, 50, 600]
    counts = {"calls": 5, "items": 10, "events": [event(125, runs=runs)], "removed": True}
    saved = report(hwtally, save("bench", {"name": "sum", "kind": "benchmark", **counts})).whole
    assert (saved["calls"], saved["items"], saved["removed"]) == (5, 10, True)
    assert saved["events"]["cycles"]["runs"] == runs
    assert saved["events"]["cycles"]["median"]["value"] == 3.5


def test_a_file_saved_by_other_tools_reads_the_same(hwtally):
    hwtally("stat", "--regions", "-n", "größe 🙂", "--json", "saved", MARKER, *NESTED.split())
    text = pathlib.Path("saved").read_text(encoding="utf-8")
    data = json.loads(text)
    forms = [
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode(),
        text.encode("utf-16"),
        text.encode("utf-16-be"),
        json.dumps(data, separators=(",", ":")).encode(),
        json.dumps({**data, "added_by_a_later_release": [1]}, indent=8, sort_keys=True).encode(),
        json.dumps(json.loads(text, parse_int=float)).encode(),
    ]
    expected = hwtally("report", "saved", encoding="utf-8").stdout
    assert "größe" in expected and "inner" in expected
    for form in forms:
        pathlib.Path("again").write_bytes(form)
        with open("again") as again:
            assert hwtally("report", "-", stdin=again, encoding="utf-8").stdout == expected


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"version": 1', '"version": 2', "format version 2"),
        ('"hwtally"', '"other"', "not a hwtally results file"),
        ("]}]}", "", "cut short"),
        ("]}]}", "]}]}{}", "not valid JSON"),
        ('"calls": 1', '"calls": 1, "calls": 2', "duplicate"),
        ('"calls": 1', '"calls": -1', '"calls" is not a whole number'),
        ('"calls": 1', f'"calls": {2**63}', "2^63 or more"),
        ('"value": 15', '"value": 99', "not the mean"),
        ('"value": 15', '"value": null', '"value" is missing'),
        ('"value": 15', '"value": "15"', '"value" is not a number'),
        ('"exact"', '"perfect"', '"status" has a value'),
        ('["a"]', '["b"]', "does not end with"),
        ("Apple", "App\0le", "not text"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(hwtally, old, new, cause):
    good = save("good", region(event(15, runs=[10, 20])))
    pathlib.Path("broken").write_text(pathlib.Path(good).read_text().replace(old, new))
    message = hwtally.refuses("report", "--json", "out", good, "broken")
    assert cause in message and "broken" in message and not os.path.exists("out")


def test_what_is_no_results_file(hwtally):
    pathlib.Path("empty").touch()
    assert "is empty" in hwtally.refuses("report", "empty")
    assert "cannot read absent" in hwtally.refuses("report", "absent")
    assert "cannot read ." in hwtally.refuses("report", ".")
    assert "nothing to report" in hwtally.refuses("report")


def test_large_files_are_refused_without_parsing(hwtally):
    pathlib.Path("cut").write_text('{"measurements": [' + "0, " * 400000 + "oops")
    assert "cut short" in hwtally.refuses("report", "cut")
    os.truncate("cut", 512 * 2**20 + 1)
    start = time.monotonic()
    assert "512 MiB" in hwtally.refuses("report", "cut")
    assert time.monotonic() - start < 10
    os.remove("cut")


def test_waiting_for_a_cpu_does_not_hide_a_short_region(hwtally):
    def event(name, value):
        return {"name": name, "unit": "ns", "status": "exact", "value": value, "empty_cost": 20}

    events = [event("wall-time", 10**6), event("task-clock", 1000)]
    region = {"name": "r", "kind": "region", "path": ["r"], "calls": 10, "events": events}
    machine = {"cpu": "Some CPU", "os": "Some OS"}
    with open("short.json", "w") as file:
        results = {"format": "hwtally", "version": 1, "machine": machine, "measurements": [region]}
        json.dump(results, file)
    merged = json.loads(hwtally("report", "--json", "-", "short.json", "short.json").stdout)
    assert merged["measurements"][0]["too_short"]
