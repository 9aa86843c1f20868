"""The terminal, Markdown and the page show the same rows and values, and CSV a profile's rows."""

import csv
import html
import io
import json
import pathlib
import random
import re

import pytest

import host
import support
from comparing import event, measurement, region, save, steady

PAGE = pathlib.Path("page.html")
NUMBER = re.compile(r"(?<![\w.:-])[-+−]?\d[\d,]*(?:\.\d+)?")


def numbers(text):
    return [float(n.replace(",", "").replace("−", "-")) for n in NUMBER.findall(text)]


def rows_named(lines, names):
    """The lines that have one of the names as a word: the name, the numbers and any verdict."""
    found = []
    for line in lines:
        words = line.split()
        for name in names:
            if f" {name} " in f" {' '.join(words)} " and numbers(line):
                verdicts = {"better", "worse", "same", "grew", "shrank"} & set(words)
                found.append((name, *numbers(line), *verdicts))
    return found


def markdown_rows(text):
    rows = [line for line in text.splitlines() if line.startswith("|")]
    return [html.unescape(re.sub(r"[\\*]", "", row).replace("|", " ")) for row in rows]


def page_rows(page, selector):
    rows = [" ".join(row) for row in page.rows(selector)]
    for table in page.each("#regions .choice button")[1:]:
        page.click("#regions .choice button", table)
        rows += [" ".join(row) for row in page.rows(selector)]
    return rows


def assert_all_show(hwtally, page, arguments, expected, selector, in_full=None):
    """Markdown and the page have room for more columns of a profile."""
    command, *rest = arguments
    terminal = hwtally(command, "--markdown", "out.md", "--html", PAGE, *rest).stdout
    page.open(PAGE)
    names = {row[0] for row in expected}
    in_full = in_full or expected
    assert rows_named(terminal.splitlines(), names) == expected
    assert rows_named(markdown_rows(pathlib.Path("out.md").read_text()), names) == in_full
    drawn = rows_named(page_rows(page, selector), names)
    assert drawn == in_full


def test_a_command_with_runs_metrics_and_threads(hwtally, page):
    def thread(id, count):
        return {"id": id, "name": "worker", "events": [event([count], native="INST")]}

    command = measurement(
        event([900, 1000, 1100]),
        metrics=[{"name": "ipc", "value": 1.25, "status": "exact", "requested": True}],
        threads=[thread(7, 600), thread(8, 400)],
        exit_codes=[0, 0, 0],
    )
    report = ["report", save("a", command)]
    values = [("instructions", 1000, 10, 900, 1100), ("ipc", 1.25)]
    assert_all_show(hwtally, page, report, values, "tr.event, tr.metric")
    threads = [("worker-7", 600), ("worker-8", 400)]
    assert_all_show(hwtally, page, report, threads, "tr.part")


def test_regions(hwtally, page):
    outer = {**region("outer", event([800], self=200)), "calls": 4, "thread_count": 1}
    inner = {**region("outer/inner", event([600], self=600)), "calls": 8, "thread_count": 2}
    expected = [("inner", 8, 2, 600), ("inner", 600), ("inner", 75)]
    assert_all_show(hwtally, page, ["report", save("a", [outer, inner])], expected, "tr.region")


def test_a_benchmark(hwtally, page):
    timed = measurement(event([250] * 9), name="sort", kind="benchmark", calls=10, items=100)
    expected = [("instructions", 2.5, 2.5, 2.5)]
    assert_all_show(hwtally, page, ["report", save("a", timed)], expected, "tr.event")


def test_a_diff_with_metrics(hwtally, page):
    def side(count, ipc):
        metric = {"name": "ipc", "value": ipc, "status": "exact", "requested": True}
        return measurement(steady(count), steady(50, "branches"), metrics=[metric])

    expected = [
        ("instructions", 1000, 900, -10, -10, -10, "better"),
        ("branches", 50, 50, 0, 0, 0, "same"),
        ("ipc", 2, 3, 50),
    ]
    arguments = ["diff", save("a", side(1000, 2)), save("b", side(900, 3))]
    assert_all_show(hwtally, page, arguments, expected, "tr.change")


def test_the_answers_to_a_comparison(hwtally, page):
    commands = [measurement(steady(n), name=f"c{n}") for n in (100, 150, 50)]
    common = {"baseline": "c100", "event": "instructions", "unit": "count", "status": "exact"}
    changes = [
        {**common, "candidate": f"c{n}", "verdict": verdict, "pairs": 6, "baseline_value": 100}
        | {"candidate_value": n, **dict.fromkeys(["change", "low", "high"], n / 100 - 1)}
        for n, verdict in ((150, "worse"), (50, "better"))
    ]
    saved = json.loads(pathlib.Path(save("a", commands)).read_text())
    pathlib.Path("a").write_text(json.dumps({**saved, "comparisons": changes}))
    terminal = hwtally("report", "--markdown", "out.md", "--html", PAGE, "a").stdout
    page.open(PAGE)
    answers = ["takes 50.0% more instructions.", "takes 50.0% fewer instructions."]
    for text in (terminal, pathlib.Path("out.md").read_text()):
        assert re.findall("against A, (.) (.*)", text) == list(zip("BC", answers))
        assert not re.search(r"instructions\W+A\W+(\(baseline\)\W+)?B", text)
    assert page.each(".answer") == [f"Against A, {x} {answer}" for x, answer in zip("BC", answers)]


def test_the_regions_of_three_commands_have_their_commands_letters(hwtally):
    commands = [measurement(steady(100), name=name) for name in ("one", "two", "three")]
    change = {"event": "instructions", "unit": "count", "status": "exact", "verdict": "same"}
    change.update(baseline="one: sort", candidate="three: sort", change=0, low=0, high=0)
    change.update(baseline_value=1, candidate_value=1)
    saved = json.loads(pathlib.Path(save("a", commands)).read_text())
    pathlib.Path("a").write_text(json.dumps({**saved, "comparisons": [change]}))
    assert "A  one: sort\n  C  three: sort" in hwtally("report", "a").stdout


def save_profile(path, stacks, period=1):
    """A stack is its thread, its frames from the outermost as function or function@file, and its
    samples. A fourth item is its value, if that is not the samples times the period."""
    names = sorted({name for stack in stacks for name in stack[1].split()})
    threads = sorted({stack[0] for stack in stacks})
    frames = []
    for name in names:
        function, _, file = name.partition("@")
        place = {"file": file or "prog.c", "function_file": file or "prog.c", "line": 3}
        frames.append({"function": function, "module": "/bin/prog", **place})
    rows = [
        {
            "thread": threads.index(thread),
            "samples": samples,
            "value": value[0] if value else samples * period,
            "frames": [names.index(name) for name in reversed(calls.split())],
        }
        for thread, calls, samples, *value in stacks
    ]
    profile = {"period": period, "lost": 0, "throttled": 0, "frames": frames, "stacks": rows}
    profile["threads"] = [{"pid": 7, "id": 7 + i, "name": name} for i, name in enumerate(threads)]
    total = event([sum(row["value"] for row in rows)], "page-faults")
    return save(path, measurement(total, name="prog", kind="profile", profile=profile))


STACKS = [("boss", "main parse hash", 300), ("boss", "main hash", 100), ("aide", "main walk", 600)]


@pytest.mark.parametrize(
    "options, selector, expected, extra",
    [
        (
            [],
            "tr.function",
            [("walk", 60, 3.1, 60, 3.1), ("hash", 40, 3.1, 40, 3.1), ("parse", 0, 0.4, 30, 2.9)],
            [[6000], [4000], [0]],
        ),
        ([], "tr.thread", [("aide", 60, 3.1, 7), ("boss", 40, 3.1, 8)], None),
        (["--lines"], "tr.line", [("in walk", 60, 3.1), ("in hash", 40, 3.1)], None),
        (["--callers", "hash"], "tr.caller", [("parse", 30, 2.9), ("main", 10, 2.0)], None),
    ],
    ids=["functions", "threads", "lines", "callers"],
)
def test_a_profile(hwtally, page, options, selector, expected, extra):
    in_full = extra and [(*row, *more) for row, more in zip(expected, extra)]
    arguments = ["report", *options, save_profile("a", STACKS, period=10)]
    assert_all_show(hwtally, page, arguments, expected, selector, in_full)


def point_at(page, across, depth):
    box = page.evaluate("document.querySelector('canvas').getBoundingClientRect().toJSON()")
    page.mouse(box["x"] + across * box["width"], box["y"] + (depth + 0.5) * 20)
    return page.each(".tip p")[0], page.rows(".tip tr")[0][1:]


@pytest.mark.parametrize("new, verdict", [(4048, []), (6000, ["grew"])])
def test_a_diff_has_one_error_and_one_verdict_everywhere(hwtally, page, new, verdict):
    files = [save_profile(n, [("t", "touch", count)]) for n, count in (("a", 3998), ("b", new))]
    ((*_, error),) = [
        row[:5] for row in rows_named(hwtally("diff", *files).stdout.splitlines(), {"touch"})
    ]
    row = ("touch", 3998, new, new - 3998, error)
    in_full = [(*row, 3998, new, *verdict)]
    assert_all_show(hwtally, page, ["diff", *files], [(*row, *verdict)], ".functions tr", in_full)
    figures = [f"3,998 → {new:,}", f"+{new - 3998:,} ± {error:,.0f}"]
    assert point_at(page, 0.5, 1) == ("touch", figures)
    assert page.each(".culprits .link") == ["touch"] * len(verdict)


def test_two_static_functions_of_one_name_are_two_frames(hwtally, page):
    stacks = [("t", "main step@a.c", 3000), ("t", "main step@b.c", 1000)]
    hwtally("report", "--html", PAGE, save_profile("a", stacks))
    page.open(PAGE)
    assert point_at(page, 0.7, 2) == ("step (a.c)", ["75.0% ±0.0", "3,000"])
    assert point_at(page, 0.8, 2) == ("step (b.c)", ["25.0% ±0.0", "1,000"])


def uneven_stacks(seed):
    """With recursion, samples of unequal weight, and a function that the other seed lacks."""
    chance = random.Random(seed)
    names = ["alpha", "beta", "gamma", "delta", "omega"]
    stacks = {
        (chance.choice(["aide", "boss"]), " ".join(chance.choices(names, k=chance.randint(1, 4))))
        for _ in range(60)
    }
    weighed = [(*s, chance.randint(1, 40), chance.randint(400, 900)) for s in sorted(stacks)]
    return [*weighed, ("boss", f"only{'xy'[seed]}", 90, 4000)]


def test_what_the_page_recomputes_equals_what_the_command_computes(hwtally, page):
    """A thread chosen on the page against --thread, and a search against the function's row."""
    files = [save_profile(f"p{seed}", uneven_stacks(seed), period=20) for seed in (0, 1)]
    for file in files:
        hwtally("report", "--thread", "boss", "--json", f"{file}-boss", file)
    for command, inputs in (("report", files[:1]), ("diff", files)):
        hwtally(command, "--html", PAGE, *(f"{file}-boss" for file in inputs))
        page.open(PAGE)
        computed = page.rows(".functions tbody tr")
        assert len(computed) == 5 + len(inputs)

        hwtally(command, "--html", PAGE, *inputs)
        page.open(PAGE)
        choose = "[...e.options].findIndex(o => o.text.startsWith('boss'))"
        page.each("select", f"(e.selectedIndex = {choose}, e.dispatchEvent(new Event('change')))")
        if command == "report":
            assert page.rows(".functions tbody tr") == computed
        else:
            # Only the command gives a diff's errors and verdicts, and those are of all threads.
            assert page.rows(".functions tbody tr") == [[*r[:5], "", "", *r[7:]] for r in computed]
            page.each("select", "(e.selectedIndex = 0, e.dispatchEvent(new Event('change')))")
            computed = page.rows(".functions tbody tr")

        # A diff gives the error of self alone, which for "onlyx" and "onlyy" is their total.
        for row in computed if command == "report" else [r for r in computed if "only" in r[0]]:
            page.each("input", f"[e.value = '\"{row[0]}\"', e.dispatchEvent(new Event('input'))]")
            assert f"{row[4]} ± {row[5].lstrip('±')}".replace(" ", "") in found(page)


def found(page):
    return page.each(".found")[0].replace(" ", "")


@pytest.mark.parametrize("unit", ["count", "ns", "nJ", "bytes"])
def test_the_page_spells_its_own_numbers_as_the_command_does(hwtally, page, unit):
    """Around each change of unit or of decimals, and at ties, which printf rounds to even."""
    steps = [10**n for n in range(1, 14)] + [1024**n for n in range(1, 5)]
    values = {step + by for step in steps for by in (-6, -5, -1, 0, 1)}
    values |= {1125, 1375, 1152, 1_062_500, 10_125_000, 100_250_000, 999_949_999, 118_360_000}
    stacks = [("boss", f"f{value}", 1, value) for value in values]
    saved = json.loads(pathlib.Path(save_profile("a", stacks)).read_text())
    saved["measurements"][0]["events"][0]["unit"] = unit
    pathlib.Path("a").write_text(json.dumps(saved))
    hwtally("report", "--html", PAGE, "a")
    page.open(PAGE)
    page.click(".functions .more")
    written = {int(row[0][1:]): row[-1] for row in page.rows(".functions tbody tr")}
    assert written == {value: page.evaluate(f"brief({value}, '{unit}')") for value in values}


def test_a_function_is_new_or_gone_in_every_format(hwtally, page):
    files = [save_profile(name, [("t", name, 500)]) for name in ("before", "after")]
    terminal = hwtally("diff", "--markdown", "out.md", "--html", PAGE, *files).stdout
    page.open(PAGE)
    markdown = markdown_rows(pathlib.Path("out.md").read_text())
    for rows in (terminal.splitlines(), markdown, page_rows(page, ".functions tr")):
        words = re.findall(r"^ *(before|after) .* ([a-z]+)\b", "\n".join(rows), re.MULTILINE)
        assert words == [("after", "new"), ("before", "gone")]


@pytest.mark.parametrize("limit, outcome, status", [("20%", "Passed", 0), ("1%", "FAILED", 1)])
def test_the_outcome_of_the_limits(hwtally, page, limit, outcome, status):
    files = [save(name, measurement(steady(n))) for name, n in (("a", 100), ("b", 110))]
    options = "--fail-if", f"instructions>{limit}", "--html", PAGE
    hwtally("diff", *options, *files, status=status)
    page.open(PAGE)
    assert page.each("header .outcome") == [f"{outcome} with --fail-if instructions>{limit}"]


@pytest.mark.parametrize("name, has_code", [("prog", True), ("echo `date`", False)])
def test_backticks_in_notes_are_code_unless_a_name_has_one(hwtally, page, name, has_code):
    warnings = [f"'{name}' was *odd*; try `hwtally stat -a` or `<b>`"]
    saved = save("a", measurement(steady(1), name=name, warnings=warnings))
    hwtally("report", "--markdown", "out.md", "--html", PAGE, saved)
    page.open(PAGE)
    assert page.each(".warning code") == ["hwtally stat -a", "<b>"] * has_code
    assert name in page.each(".warning")[0]
    code = "`hwtally stat -a`" if has_code else "\\`hwtally stat -a\\`"
    assert f"\\*odd\\*; try {code} or \\`&lt;b&gt;\\`" in pathlib.Path("out.md").read_text()


def csv_rows(hwtally, *arguments, keys=("kind", "name", "part", "value", "self")):
    text = hwtally(arguments[0], "--csv", "-", *arguments[1:]).stdout
    rows = list(csv.DictReader(io.StringIO(text), strict=True))
    assert all(None not in row and None not in row.values() for row in rows)
    return [tuple(row[key] for key in keys) for row in rows if row["kind"] != "profile"]


@pytest.mark.parametrize(
    "options, expected",
    [
        (
            ["--top", 3],
            [
                ("function", "walk", "prog", "600", "600"),
                ("function", "hash", "prog", "400", "400"),
                ("function", "main", "prog", "1000", "0"),
            ],
        ),
        (["--lines", "--top", 1], [("line", "prog.c:3 in walk", "prog", "", "600")]),
        (["--callers", "hash", "--top", 1], [("caller", "parse", "prog", "300", "")]),
    ],
)
def test_csv_and_markdown_have_the_rows_that_were_asked_for(hwtally, options, expected):
    assert csv_rows(hwtally, "report", *options, save_profile("a", STACKS)) == expected
    text = hwtally("report", "--markdown", "-", *options, "a").stdout.replace("\\", "")
    names = re.findall(r"^\| (.*?) \| prog \|", text, re.MULTILINE)
    assert names == [row[1] for row in expected]


def test_csv_has_every_function_unless_top_is_given(hwtally):
    many = save_profile("a", [("boss", f"f{n}", n + 1) for n in range(30)])
    assert len(csv_rows(hwtally, "report", many)) == 30


def test_csv_of_a_diff_has_both_sides_and_the_change(hwtally):
    files = save_profile("a", STACKS), save_profile("b", [*STACKS[:2], ("aide", "main walk", 900)])
    keys = "name", "part", "value", "self", "change", "low", "high", "verdict"
    old, new = csv_rows(hwtally, "diff", "--top", 1, *files, keys=keys)
    assert old == ("walk", "old prog", "600", "600", "", "", "", "")
    assert new[:5] + new[7:] == ("walk", "prog", "900", "900", "0.5", "grew")
    assert 0.2 < float(new[5]) < 0.4 and float(new[5]) + float(new[6]) == pytest.approx(1)


def test_an_unknown_callee_is_refused_when_only_an_export_is_written(hwtally):
    options = "--callers", "hahs", "--markdown", "-"
    assert "hash" in hwtally.refuses("report", *options, save_profile("a", STACKS))


@pytest.mark.skipif(not host.HAS_PERF_EVENT, reason="needs Linux's perf_event")
def test_record_exports_what_report_would(hwtally):
    def options(stem):
        return ["--top", 2, "--csv", f"{stem}.csv", "--markdown", f"{stem}.md"]

    sampling = "-e", "page-faults", "-c", 1, "--json", "p.json"
    hwtally("record", *sampling, *options("record"), support.WORKLOAD, "touch=2000")
    hwtally("report", *options("report"), "p.json")
    recorded = {end: pathlib.Path(f"record.{end}").read_text() for end in ("csv", "md")}
    assert recorded == {end: pathlib.Path(f"report.{end}").read_text() for end in recorded}
    functions = [r for r in csv.DictReader(io.StringIO(recorded["csv"])) if r["kind"] == "function"]
    assert len(functions) == 2 and int(functions[0]["self"]) >= 2000
