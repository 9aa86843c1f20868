"""report and diff on profiles, which are written here so that every figure is known."""

import pathlib
import re
import shutil
import subprocess

import pytest

import support
from written_profiles import PERIOD, STACKS, folded, make, rows, save


def expected_folded(stacks, times=1):
    return {";".join([who, *path.split()]): n * PERIOD * times for who, path, n in stacks}


def test_self_and_total_with_recursion_counted_once(hwtally):
    shown = rows(hwtally("report", save(make())))
    first = shown.index("self total function module") + 1
    assert shown[first:][:5] == [
        "40.0% ±3.1 40.0% ±3.1 hash prog",
        "35.0% ±3.0 35.0% ±3.0 walk prog",
        "25.0% ±2.8 35.0% ±3.0 store prog",
        "0.0% ±0.4 100.0% ±0.4 main prog",
        "0.0% ±0.4 30.0% ±2.9 parse prog",
    ]
    assert "25.0% ±2.8 helper 8" in shown
    assert "and 3 more; --top N shows them" in rows(hwtally("report", "--top", 2, "a.json"))


def test_lines_with_and_without_the_source(hwtally):
    shown = rows(hwtally("report", "--lines", save(make())))
    assert shown[shown.index("40.0% ±3.1 prog.c:1 in hash") + 1] == "35.0% ±3.0 prog.c:5 in walk"
    pathlib.Path("prog.c").write_text("\th = h * 31;\n")
    shown = rows(hwtally("report", "--lines", "a.json"))
    assert shown[shown.index("40.0% ±3.1 prog.c:1 in hash") + 1] == "h = h * 31;"


def test_callers(hwtally):
    shown = rows(hwtally("report", "--callers", "hash", save(make())))
    assert {"30.0% ±2.9 parse prog", "10.0% ±2.0 store prog"} <= set(shown)
    assert "35.0% ±3.0 main prog" in rows(hwtally("report", "--callers", "walk", "a.json"))
    assert "hash" in hwtally.refuses("report", "--callers", "hahs", "a.json")


@pytest.mark.parametrize("thread", ["helper", 8])
def test_one_thread(hwtally, thread):
    hwtally("report", "--thread", thread, "--json", "part.json", save(make()))
    event = support.load_results("part.json")["measurements"][0]["events"][0]
    assert (event["value"], event.get("runs", [2500])) == (2500, [2500])
    assert folded(hwtally, "part.json") == expected_folded(STACKS[3:])
    assert "no sample" in hwtally.refuses("report", "--thread", "nobody", "a.json")


def test_round_trip(hwtally):
    hwtally("report", "--json", "b.json", save(make()))
    hwtally("report", "--json", "c.json", "b.json")
    assert support.load_results("b.json") == support.load_results("c.json")
    assert folded(hwtally, "c.json") == expected_folded(STACKS)


def test_merging_adds_stacks(hwtally):
    hwtally("report", "--json", "sum.json", save(make()), save(make(STACKS[::-1]), "b.json"))
    assert support.load_results("sum.json")["measurements"][0]["events"][0]["value"] == 20000
    assert folded(hwtally, "sum.json") == expected_folded(STACKS, times=2)


def test_different_events_do_not_mix(hwtally):
    files = save(make()), save(make(event="branches"), "b.json")
    assert "one event" in hwtally.refuses("diff", *files)
    apart = [hwtally.json("report", file)["measurements"][0]["events"][0] for file in files]
    merged = [m["events"][0] for m in hwtally.json("report", *files)["measurements"]]
    assert [(e["name"], e["value"]) for e in merged] == [(e["name"], e["value"]) for e in apart]


def test_events_with_one_name_and_two_units_do_not_mix(hwtally):
    counts, times = make(event="work"), make(event="work")
    times["measurements"][0]["events"][0]["unit"] = "ns"
    files = save(counts), save(times, "b.json")
    assert "is now by ns" in hwtally.refuses("diff", *files)
    hwtally("report", "--json", "sum.json", *files)
    merged = [m["events"] for m in hwtally.json("report", "sum.json")["measurements"]]
    assert [(e["unit"], e["value"]) for (e,) in merged] == [("count", 10000), ("ns", 10000)]


def test_a_profile_is_not_diffed_against_counts(hwtally):
    hwtally("stat", "--json", "counts.json", "true")
    message = hwtally.refuses("diff", "--force", save(make()), "counts.json")
    assert "one file is a profile" in message


@pytest.mark.parametrize("module, matches", [("/bin/prog2", True), ("/lib/libprog.so.1", False)])
def test_diff_matches_builds_that_have_different_file_names(hwtally, module, matches):
    renamed = make()
    for frame in renamed["measurements"][0]["profile"]["frames"]:
        frame["module"] = module
    run = hwtally("diff", "--json", "d.json", save(make()), save(renamed, "b.json"))
    for shown in (run, hwtally("report", "d.json")):
        assert (not any(row.endswith(("grew", "new")) for row in rows(shown))) == matches
        assert ("'prog' is taken for an earlier build" in shown.stdout) == matches


def test_diff_names_only_changes_beyond_the_error(hwtally):
    new = [("boss", "main hash", 800), ("boss", "main walk", 360), ("boss", "main fresh", 90)]
    run = hwtally("diff", "--json", "d.json", save(make()), save(make(new), "b.json"))
    last_words = {row.split()[0]: row.split()[-1] for row in rows(run) if row}
    assert [last_words[name] for name in ("hash", "store", "fresh")] == ["grew", "gone", "new"]
    assert last_words["walk"] not in ("grew", "shrank", "new", "gone")
    assert support.load_results("d.json")["measurements"][0]["old"]
    changes = [row for row in rows(run) if row.endswith(("grew", "shrank", "new", "gone"))]
    assert set(changes) <= set(rows(hwtally("report", "d.json")))


@pytest.mark.parametrize(
    "part, key, value",
    [
        ("stacks", "frames", []),
        ("stacks", "frames", [5]),
        ("stacks", "frames", [-1]),
        ("stacks", "frames", [2**32]),
        ("stacks", "frames", [0] * 1025),
        ("stacks", "thread", 2),
        ("stacks", "value", 1),
        ("stacks", "value", 2**63 - 1),
        ("stacks", "samples", "many"),
        ("frames", "module", None),
        ("frames", "function", 3),
        ("threads", "name", None),
    ],
)
def test_damage_is_refused(hwtally, part, key, value):
    results = make()
    results["measurements"][0]["profile"][part][0][key] = value
    assert "a.json" in hwtally.refuses("report", save(results))


@pytest.mark.parametrize("key, value", [("profile", None), ("profile", {}), ("events", [])])
def test_a_missing_part_is_refused(hwtally, key, value):
    results = make()
    results["measurements"][0][key] = value
    assert "a.json" in hwtally.refuses("report", save(results))


def test_hostile_names_stay_text(hwtally):
    name = "a;b\n\x1b[2J%s%n</script>"
    results = make([(name, f"main {name}", 5), ("boss", "main " + "x" * 20000, 1)])
    results["measurements"][0]["profile"]["frames"][0].update(module=name, file=name)
    pathlib.Path("prog.c").write_text("\x1b[2J\n" * 3)
    save(results)
    for arguments in ([], ["--lines"], ["--callers", name], ["--thread", name]):
        text = hwtally("report", *arguments, "a.json").stdout
        assert "%s%n" in text and "\x1b" not in text and "a;b\n" not in text
    assert "\x1b" not in hwtally("diff", "a.json", "a.json").stdout
    assert [path.count(";") for path in folded(hwtally, "a.json")] == [2, 2]


def pprof_top(hwtally, results, *options):
    if not shutil.which("pprof") and not shutil.which("go"):
        pytest.skip("needs pprof, or Go")
    pprof = ["pprof"] if shutil.which("pprof") else ["go", "tool", "pprof"]
    hwtally("report", "--pprof", "out.pb.gz", save(results))
    return subprocess.check_output([*pprof, "-top", *options, "out.pb.gz"], text=True)


@pytest.mark.parametrize("index, each", [("samples", 1), ("page-faults", PERIOD)])
def test_pprof_shows_the_same_totals(hwtally, index, each):
    text = pprof_top(hwtally, make(), f"-sample_index={index}")
    assert f"of {1000 * each} total" in text
    found = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(\w+)$", text, re.MULTILINE)
    assert {name: (int(flat) / each, int(total) / each) for flat, total, name in found} == {
        "hash": (400, 400),
        "walk": (350, 350),
        "store": (250, 350),
        "main": (0, 1000),
        "parse": (0, 300),
    }


@pytest.mark.parametrize("module, program", [("/bin/prog", "prog"), ("/lib/libm.so.6", "script")])
def test_pprof_is_told_which_module_is_the_program(hwtally, module, program):
    results = make()
    results["measurements"][0]["command"] = ["./script"]
    for frame in results["measurements"][0]["profile"]["frames"]:
        frame["module"] = module if frame["function"] == "walk" else "/lib/libc.so.6"
    assert f"File: {program}\n" in pprof_top(hwtally, results)


def test_a_folded_name_never_ends_in_a_number_of_its_own(hwtally):
    results = make([("worker 2", "leaf", 1)])
    results["measurements"][0]["profile"]["frames"][0]["function"] = "a 1 trace 1.5"
    assert folded(hwtally, save(results)) == {"worker_2;a 1 trace_1.5": PERIOD}


@pytest.mark.parametrize(
    "name, shown",
    [
        ("Map<Key, Pair<int, int>>::find(Key const&)", "Map<..>::find(..)"),
        ("Map<Pair<longer, longest>>::at()", "Map<Pair<..>>::at()"),
        ("Text::operator<<(char const*, long)", "Text::operator<<(..)"),
        ("<app::Grid<unsigned> as Fill>::fill", "<app::Grid<..> as Fill>::fill"),
        ("one::two::three::four::five::six::method", "...ee::four::five::six::method"),
        ("app.(*Grid[go.shape.string]).Fill", "app.(*Grid[..]).Fill"),
        ("py::main:/home/someone/work/app.py", "py::main:.../app.py"),
        ("_json.cpython-311-x86_64-linux-gnu.so+0x4e40", "_json.c...-linux-gnu.so+0x4e40"),
    ],
)
def test_a_long_name_keeps_its_method(hwtally, name, shown):
    results = make([("boss", "leaf", 1)])
    frame = results["measurements"][0]["profile"]["frames"][0]
    frame.update(function=name, module="/lib/a-long-module.so.1")
    assert f"  {shown}  a-long" in hwtally("report", save(results)).stdout
