"""report's trees, totals and annotated source, on profiles whose figures are known."""

import csv
import pathlib

import pytest

import host
from written_profiles import PERIOD, folded, make, rows, save


def records(hwtally, kind, *arguments):
    text = hwtally("report", "--csv", "-", *arguments).stdout
    return [
        (row["name"], int(row["value"]) // PERIOD, int(row["self"]) // PERIOD)
        for row in csv.DictReader(text.splitlines())
        if row["kind"] == kind
    ]


@pytest.mark.parametrize(
    "options, expected",
    [
        (
            "--tree",
            "main 1000 0, main;store 350 250, main;store;hash 100 100, main;walk 350 0, "
            "main;walk;walk 350 0, main;walk;walk;walk 350 350, main;parse 300 0, "
            "main;parse;hash 300 300",
        ),
        ("--tree --top 2", "main 1000 0, main;store 350 250"),
        ("--callees store", "store 350 250, store;hash 100 100"),
        ("--callees alk", "walk 350 0, walk;walk 350 0, walk;walk;walk 350 350"),
        ("--inverted --top 4", "hash 400 0, walk 350 0, walk;walk 350 0, store 250 0"),
        ("--callers walk --tree", "walk 350 0, walk;main 350 350"),
        (
            "--callers hash --tree",
            "hash 400 0, hash;parse 300 0, hash;parse;main 300 300, hash;store 100 0, "
            "hash;store;main 100 100",
        ),
    ],
)
def test_trees(hwtally, options, expected):
    found = records(hwtally, "call", *options.split(), save(make()))
    assert ", ".join(" ".join(map(str, row)) for row in found) == expected


def test_a_tree_is_indented_and_a_deep_one_still_fits(hwtally):
    names = [f"function_number_{i}" for i in range(200)]
    profile = save(make([("boss", " ".join(names), 5)]))
    lines = hwtally("report", "--tree", "--top", 999, profile).stdout.splitlines()
    starts = [line.index("function_number") for line in lines if "function_number" in line]
    assert [start - starts[0] for start in starts[:3]] == [0, 1, 2] and len(starts) == 200
    assert max(map(len, lines)) <= 80 and any(" 199 function_number_199" in x for x in lines)


def test_sorting_by_total(hwtally):
    found = records(hwtally, "function", "--sort", "total", save(make()))
    assert [name for name, _, _ in found] == ["main", "hash", "walk", "store", "parse"]


def test_totals_by_module_and_by_process(hwtally):
    results = make()
    profile = results["measurements"][0]["profile"]
    profile["frames"][0]["module"] = "/lib/hash.so"
    profile["threads"][1]["pid"] = 8
    profile["processes"] = [{"pid": 7, "command": ["/bin/cc", "-Dlong" * 30, "slow.c"]}]
    assert records(hwtally, "module", "--by", "module", save(results)) == [
        ("/bin/prog", 1000, 600),
        ("/lib/hash.so", 400, 400),
    ]
    shown = rows(hwtally("report", "--by", "process", "a.json"))
    (compiler,) = [row for row in shown if row.startswith("75.0%")]
    assert " 7 cc -Dlong" in compiler and compiler.endswith(" slow.c")
    assert "25.0% ±2.8 8 helper" in shown


def test_inlined_code_is_folded_into_its_function(hwtally):
    results = make()
    results["measurements"][0]["profile"]["frames"][0]["inlined"] = True
    assert folded(hwtally, "--no-inline", save(results)) == {
        "boss;main;parse": 3000,
        "boss;main;store": 1000,
        "boss;main;walk;walk;walk": 3500,
        "helper;main;store": 2500,
    }


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_annotated_source(hwtally, ending):
    results = make([("boss", "main work", 300), ("boss", "main later hash", 100)])
    results["measurements"][0]["profile"]["frames"][1].update(function="work", line=20)
    lines = [f"\tline {i}\x1b" for i in range(1, 23)]
    pathlib.Path("prog.c").write_bytes(ending.join(lines).encode())
    run = hwtally("report", "--annotate", "work", save(results))
    shown = [row.split(" line ")[0].split() for row in rows(run)[1:] if " line " in row][1:]
    assert [int(row[-1]) for row in shown] == [*range(1, 8), *range(17, 23)]
    assert [row[:-1:2] for row in shown if row[1:]] == [["75.0%", "75.0%"], ["0.0%", "25.0%"]]
    assert "\x1b" not in run.stdout and "\\x0d" not in run.stdout


@pytest.mark.parametrize("text, note", [(None, "cannot be read here"), ("short", "has changed")])
def test_source_that_does_not_fit_is_not_shown(hwtally, text, note):
    if text:
        pathlib.Path("prog.c").write_text(text)
    shown = hwtally("report", "--annotate", "store", save(make())).stdout
    assert note in shown and "25.0%" in shown and "short" not in shown


@pytest.mark.parametrize(
    "options, message",
    [
        ("--annotate s", "'s' is part of 3 names, such as 'hash' and 'store'"),
        ("--callees stoer", "store"),
        ("--by thread", "process or module"),
        ("--sort name", "self or total"),
    ],
)
def test_refusals(hwtally, options, message):
    assert message in " ".join(hwtally.refuses("report", *options.split(), save(make())).split())


@pytest.mark.parametrize("options", ["--tree", "--by module", "--by process", "--annotate hash"])
def test_markdown_has_each_view(hwtally, options):
    text = hwtally("report", "--markdown", "-", *options.split(), save(make())).stdout
    table = [line for line in text.splitlines() if line.startswith("|")]
    assert len(table) >= 3 and len({line.count("|") for line in table}) == 1
    assert "| 100.0% |" in text or "| 40.0% |" in text


@pytest.mark.parametrize("view", [[], ["--tree"], ["--lines"]])
def test_a_wide_terminal_shows_more_of_a_name(hwtally, view):
    name = "std::vector<" + "geometry::Point," * 6 + "Allocator>::push_back(geometry::Point)"
    path = save(make([("t", f"main {name}", 100)]))
    assert name not in hwtally("report", *view, path).stdout
    assert name in hwtally("report", *view, path, env={"COLUMNS": "220"}).stdout
    terminal = host.Terminal(hwtally, "report", *view, path, columns=220)
    assert name in terminal.finish(0)


def with_names(*frames):
    """One stack of these (function, module) pairs, from the outermost."""
    results = make([("t", " ".join("abcdefgh"[: len(frames)]), 100)])
    for frame, (name, module) in zip(results["measurements"][0]["profile"]["frames"], frames):
        frame.clear()
        frame.update(function=name, module=module)
    return results


INDEX_ADD = "app::Index<std::pair<int, long> >::add(std::pair<int, long> const&)"


@pytest.mark.parametrize("part", ["add", "Index::add", "Index<..>::add(..)", "...dex<..>::add(..)"])
def test_a_function_is_found_by_a_word_or_as_a_table_shows_it(hwtally, part):
    results = with_names(("main", "/prog"), (INDEX_ADD, "/prog"), ("user_addr_fault", "/prog"))
    found = records(hwtally, "call", "--callees", part, save(results))
    assert found[0] == (INDEX_ADD, 100, 0)


def test_a_name_takes_the_room_that_modules_leave(hwtally):
    name = "a_function_whose_name_is_forty_letters__"
    assert name in hwtally("report", save(with_names((name, "/prog")))).stdout


def test_a_long_command_keeps_its_source_file(hwtally):
    results = make()
    command = ["cc1", "-Dlong" * 30, "slow.c", "-Wlong" * 30]
    results["measurements"][0]["profile"]["processes"] = [{"pid": 7, "command": command}]
    shown = hwtally("report", "--by", "process", save(results)).stdout
    assert " slow.c ..." in shown and max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize("view", ["--lines", "--annotate=hot"])
@pytest.mark.parametrize("module", ["/prog", "[jit]", "[kernel]"])
def test_only_a_file_is_said_to_need_debug_information(hwtally, view, module):
    shown = " ".join(rows(hwtally("report", view, save(with_names(("hot", module))))))
    assert "no line of" in shown and ("build with -g" in shown) == (module == "/prog")


def test_a_wait_is_charged_to_the_users_script(hwtally):
    results = with_names(
        ("py::job:/app.py", "[jit]"),
        ("py::join:/opt/lib/python3.12/threading.py", "[jit]"),
        ("acquire", "/usr/bin/python3"),
        ("sem_wait", "/usr/lib/libc.so.6"),
    )
    measurement = results["measurements"][0]
    measurement["events"][0].update(name="wall-time", unit="ns")
    measurement["profile"]["stacks"][0]["waiting"] = 100 * PERIOD
    assert any(
        x.endswith(" py::job:/app.py sem_wait") for x in rows(hwtally("report", save(results)))
    )
