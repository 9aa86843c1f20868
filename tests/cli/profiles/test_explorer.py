"""A profile's tables, trees and source on the page, in Chromium, against the command's own."""

import csv
import json
import os
import pathlib
import random
import time

import pytest

import host
import written_profiles
from recording import FAULTS, SOURCE, build, line_of

PAGE = pathlib.Path("page.html")
WIDTHS = [1280, 400]
ROW = 20


def save(stacks, path="a.json"):
    return written_profiles.save(written_profiles.make(stacks), path)


def box_of(page, selector, text=""):
    boxes = page.each(selector, "[e.textContent, e.getBoundingClientRect().toJSON()]")
    return next(box for content, box in boxes if text in content and box["width"])


def press(page, selector, text=""):
    """With the mouse, so that it fails if the element is hidden or off to the side."""
    page.each(selector, f"e.textContent.includes({text!r}) && e.scrollIntoViewIfNeeded()")
    box = box_of(page, selector, text)
    page.mouse(box["x"] + min(box["width"] / 2, 20), box["y"] + box["height"] / 2, click=True)


def is_in_view(page, selector, text=""):
    box = box_of(page, selector, text)
    where = f"document.elementFromPoint({box['x'] + 5}, {box['y'] + box['height'] / 2})"
    return page.evaluate(f"Boolean({where}?.closest({selector!r}))")


def frame_at(page, across, depth):
    box = box_of(page, "canvas")
    return box["x"] + across * box["width"], box["y"] + (depth + 0.5) * ROW


@host.needs_perf_event
@pytest.mark.parametrize("width", WIDTHS)
def test_from_the_table_to_a_functions_callers_and_its_hottest_line(show, page, width):
    show("record", *FAULTS, build(), "touch", width=width)
    press(page, ".functions .link", "poke")
    assert page.each(".callers .link") == ["touch"] and is_in_view(page, ".callers .link")
    press(page, ".callers button.folder")
    assert page.each(".callers .link")[:2] == ["touch", "main"]
    press(page, ".jump .link", f"profiled.c:{line_of('the fault')}")
    ((own, total, line, text),) = page.rows(".listing .hottest")
    assert (int(line), text) == (line_of("the fault"), "*byte = 1; /* the fault */")
    assert own == total == page.rows(".functions tbody tr")[0][2]
    assert is_in_view(page, ".listing .hottest .left")
    press(page, ".callers .link", "touch")
    assert page.rows(".listing .hottest")[0][3].endswith("/* the call */")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def tangled():
    """Recursion, two processes, two modules, inlining, and functions with several lines."""
    chance = random.Random(5)
    names = [f"{name}:{line}" for name in ("alpha", "beta", "gamma", "delta") for line in (3, 20)]
    paths = {" ".join(chance.choices(names, k=chance.randint(1, 5))) for _ in range(120)}
    stacks = [
        (chance.choice("ab"), f"main:1 {path}", chance.randint(1, 900)) for path in sorted(paths)
    ]
    results = written_profiles.make(stacks)
    profile = results["measurements"][0]["profile"]
    for frame in profile["frames"]:
        name, line = frame["function"].split(":")
        frame.update(function=name, line=int(line), inlined=name > "c" and line == "3")
        frame["module"] = "/lib/libbeta.so" if name == "beta" else "/bin/prog"
    profile["threads"][1]["pid"] = 8
    profile["processes"] = [{"pid": 8, "command": ["/bin/cc", "<slow>.c"]}]
    return written_profiles.save(results)


def commands_rows(hwtally, *options):
    """By name: self and total, as shares."""
    text = hwtally("report", "--csv", "-", "--top", 9999, *options, "a.json").stdout
    whole, *rows = csv.DictReader(text.splitlines())

    def share(value):
        return f"{100 * int(value) / int(whole['value']):.1f}%" if int(value or 0) else ""

    return {row["name"]: (share(row["self"]), share(row["value"])) for row in rows}


def unfolded(page, selector, root=()):
    """Opens a whole tree, and gives each row's cells by its path."""
    closed = (
        f"""document.querySelector('{selector} [aria-expanded="false"], {selector} .rest button')"""
    )
    page.evaluate(f"while ({closed}) {closed}.click()")
    cells = "[...e.cells].map(cell => cell.textContent)"
    indent = "+e.querySelector('.branch').style.getPropertyValue('--indent')"
    above, rows = [], {}
    for texts, name, at in page.each(
        f"{selector} tbody tr", f"[{cells}, e.querySelector('.link').title, {indent}]"
    ):
        above = [step for step in above if step[1] < at] + [(name, at)]
        rows[";".join([*root, *(step[0] for step in above)])] = texts
    return rows


@pytest.mark.parametrize("folding", [[], ["--no-inline"]], ids=["inlined", "folded"])
def test_trees_and_lines_equal_the_commands(hwtally, show, page, folding):
    show("report", tangled())
    if folding:
        page.click(".controls button", "Fold inlined")

    def assert_same(rows, *options):
        expected = commands_rows(hwtally, *folding, *options)
        expected.pop("alpha" if options[0].startswith("--call") else "", None)
        assert {path: cells[0] for path, cells in rows.items()} == {
            path: total for path, (_, total) in expected.items()
        }
        assert len(rows) > 8
        return expected

    page.click(".choice button", "Call tree")
    rows = unfolded(page, ".calls")
    for path, (own, _) in assert_same(rows, "--tree").items():
        assert rows[path][2] == own
    page.click(".choice button", "Inverted")
    assert_same(unfolded(page, ".calls"), "--inverted")
    page.click(".functions .link", "alpha")
    assert_same(unfolded(page, ".callers", ["alpha"]), "--callers", "alpha", "--tree")
    assert_same(unfolded(page, ".callees", ["alpha"]), "--callees", "alpha")
    lines = {f"prog.c:{r[2]} in alpha": (r[0], r[1]) for r in page.rows(".listing tbody tr")}
    assert lines == commands_rows(hwtally, *folding, "--annotate", "alpha") and len(lines) == 2


def test_folding_and_sorting_equal_the_commands(hwtally, show, page):
    show("report", "--no-inline", tangled())
    folded = page.rows(".functions tbody tr")
    show("report", "a.json")
    by_self = page.rows(".functions tbody tr")
    press(page, ".functions th button", "total")
    by_total = [row[0] for row in page.rows(".functions tbody tr")]
    assert by_total == list(commands_rows(hwtally, "--sort", "total"))[:5]
    assert by_total != [row[0] for row in by_self]
    press(page, ".functions th button", "self")
    press(page, ".controls button", "Fold inlined")
    assert page.rows(".functions tbody tr") == folded != by_self


def test_totals_by_module_and_by_process(hwtally, show, page):
    show("report", tangled())
    for tab, kind, name in (
        ("Modules", "module", "/lib/libbeta.so"),
        ("Processes", "process", "8 cc <slow>.c"),
    ):
        press(page, ".choice button", tab)
        assert is_in_view(page, f"tr.{kind}")
        expected = {name: own for name, (own, _) in commands_rows(hwtally, "--by", kind).items()}
        assert {row[0]: row[1] for row in page.rows(f"tr.{kind}")} == expected and name in expected


def test_a_frame_gives_its_functions_hottest_line_as_the_command_does(hwtally, show, page):
    show("report", tangled())
    hottest = {}
    for label in commands_rows(hwtally, "--lines"):
        hottest.setdefault(label.split(" in ")[1], label.split(" in ")[0])
    for across in (0.05, 0.3, 0.6, 0.9):
        page.mouse(*frame_at(page, across, 2))
        name, _, line = page.each(".tip p")
        assert line == f"Hottest line of the function: {hottest[name.replace('inlined', '')]}"


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("samples", [900, 1], ids=["wide", "narrower than a pixel"])
def test_a_clicked_function_comes_into_view(show, page, width, samples):
    path = " ".join(f"f{i}" for i in range(60))
    show("report", save([("t", f"{path} hot leaf", samples), ("t", "other", 5000)]), width=width)
    page.click(".functions .more")
    press(page, ".functions .link", "hot")
    assert is_in_view(page, ".callers .link", "f59") and is_in_view(page, ".callees .link", "leaf")
    page.mouse(*frame_at(page, 0.99, 61))
    assert page.each(".tip:not([hidden]) p")[0] == "hot"


def test_a_double_click_and_a_tap_pick_that_frame(show, page):
    path = " ".join(f"f{i}" for i in range(60))
    show("report", save([("t", path, 9)]))
    x, y = frame_at(page, 0.5, 12)
    for count in (1, 2):
        for kind in ("mousePressed", "mouseReleased"):
            page.call(
                "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=count
            )
    assert page.each(".place .name") == ["f11"]
    show("report", "a.json", width=400)
    x, y = frame_at(page, 0.5, 3)
    page.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": x, "y": y}])
    page.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
    deadline = time.monotonic() + 10
    while not page.each(".details") and time.monotonic() < deadline:
        page.settle()
    assert page.each(".tip:not([hidden]) p")[0] == page.each(".details b")[0] == "f2"


def test_a_frame_and_a_function_say_how_much_of_them_was_waiting(show, page):
    results = written_profiles.make([("t", "main nap", 60), ("t", "main work", 40)], "wall-time")
    results["measurements"][0]["events"][0]["unit"] = "ns"
    results["measurements"][0]["profile"]["stacks"][0].update(samples=0, waiting=600)
    show("report", written_profiles.save(results))
    assert "waiting, 95% or more" in page.each(".legend > span")
    page.mouse(*frame_at(page, 0.5, 1))
    assert [row[::2] for row in page.rows(".tip tr")][::2] == [
        ["total", "1.00 µs"],
        ["waiting", "600 ns"],
    ]
    page.click(".functions .link", "main")
    assert page.rows(".details .sums tr")[2][::2] == ["waiting", "600 ns"]
    page.click(".functions .link", "work")
    assert len(page.rows(".details .sums tr")) == 2


def two_events():
    results = written_profiles.make(event="cycles")
    misses = written_profiles.make([("boss", "main store hash", 9)], event="l1d-misses")
    results["measurements"] += misses["measurements"]
    return written_profiles.save(results)


def test_the_reader_chooses_among_events_and_keeps_the_function(show, page):
    show("report", two_events())
    press(page, ".functions .link", "hash")
    assert page.each(".callers .link") == ["parse", "store"]
    press(page, ".events button", "l1d-misses")
    assert page.each(".callers .link") == ["store"]
    assert page.each("h1") == ["prog"]
    assert len(page.each("canvas")) == 1 and "of l1d-misses" in page.each(".sampled")[0]


def test_a_search_ignores_spaces_around_it_and_a_reload_keeps_everything(show, page):
    show("report", two_events())
    press(page, ".events button", "l1d-misses")
    press(page, "input")
    page.press(*"hash ")
    assert page.each(".found")[0].startswith("1 function: 100.0%")
    page.mouse(*frame_at(page, 0.5, 2), click=True)
    press(page, ".choice button", "Inverted")
    shown = ".place .name, .details b, .found, [aria-pressed=true]"
    before = page.each(shown)
    page.reload()
    assert page.each(shown) == before and before.count("store") == 2


def sorting_diff():
    """The new side calls sort, which has no self. Each of the others differs by a sample or two."""
    noise = [[("t", f"main eval f{i}", 40 + (i + side) % 3) for i in range(20)] for side in (0, 1)]
    sorting = [("t", f"main eval sort part{i}", 8) for i in range(100)]
    return save(noise[0], "old.json"), save(noise[1] + sorting, "new.json")


def test_a_diff_names_what_grew_although_it_has_no_self(show, page):
    show("diff", *sorting_diff())
    assert page.each(".culprits :is(b, .link)") == ["Grew", "sort"]
    assert page.each(".culprits .dim") == ["0 → 8,000"]
    press(page, ".functions th button", "new total")
    rows = {row[0]: row[-2:] for row in page.rows(".functions tbody tr")[:3]}
    assert rows.keys() == {"main", "eval", "sort"} and rows["sort"] == ["0", "8,000"]
    press(page, ".culprits .link")
    assert page.rows(".callers tbody tr")[0][:3] == ["0", "8,000", "+8,000"]


def test_on_a_phone_a_diff_has_the_name_and_the_answer_together(show, page):
    name = "a_function_with_a_very_long_name_" * 3
    files = [save([("t", name, n), ("t", "same", 900)], f"{n}.json") for n in (500, 5000)]
    show("diff", *files, width=400)
    page.each(".functions", "e.scrollIntoView()")
    for selector, text in ((".link", "a_func"), ("td", "+45,000"), ("td", "grew")):
        assert box_of(page, f".functions {selector}", text)["right"] <= 400
    assert page.each(".functions .scroll", "e.scrollWidth - e.clientWidth") == [0]


def test_a_long_name_keeps_its_method(show, page):
    text = "std::basic_string<char,std::char_traits<char>,std::allocator<char>>"
    name = f"std::map<{text},{text}>::find({text})"
    show("report", save([("t", name, 9)]))
    assert page.each(".functions .link", "[e.textContent, e.title]") == [
        ["std::map<..>::find(..)", name]
    ]


def test_a_note_on_a_profile_has_its_command_as_code(show, page):
    results = written_profiles.make()
    results["measurements"][0]["warnings"] = ["it mostly waited; try `hwtally record -e wall-time`"]
    show("report", written_profiles.save(results))
    assert page.each(".warning code") == ["hwtally record -e wall-time"]
    assert "`" not in page.evaluate("document.body.innerText")


def source_of_poke(page):
    page.click(".functions .link", "poke")
    return page.each(".source")[0]


@host.needs_perf_event
def test_source_is_left_out_on_request_or_if_it_has_changed(hwtally, show, page):
    copy = pathlib.Path("profiled.c")
    copy.write_text(SOURCE.read_text())
    prog = build(f"-fdebug-prefix-map={SOURCE.parent}={os.getcwd()}")
    show("record", *FAULTS, "--json", "a.json", prog, "touch")
    assert "the fault" in source_of_poke(page)
    show("report", "--no-source", "--lines", "--annotate", "poke", "a.json")
    assert "--no-source" in source_of_poke(page) and "the fault" not in PAGE.read_text()
    copy.write_text("\n" + SOURCE.read_text())
    os.utime(prog)
    show("report", "a.json")
    assert "has changed since the build" in source_of_poke(page)
    assert "the fault" not in PAGE.read_text()
    assert page.rows(".listing .hottest")[0][2:] == [str(line_of("the fault")), ""]


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_source_in_latin_1_with_other_line_endings(show, page, ending):
    pathlib.Path("prog.c").write_bytes(ending.join([b"/* caf\xe9 */", b"", b"third();", b""]))
    results = written_profiles.make([("t", "poke", 9)])
    results["measurements"][0]["profile"]["frames"][0]["line"] = 3
    show("report", written_profiles.save(results))
    assert "caf" in source_of_poke(page)
    assert page.rows(".listing .hottest")[0][2:] == ["3", "third();"]


def test_source_stays_text_and_is_bounded(show, page):
    hostile = "</script><img src=x onerror=ran=1>"
    pathlib.Path("prog.c").write_text(f"{hostile}{'x' * 1000}\n" * 10_000)
    results = written_profiles.make([("t", f"f{i}", 1000 - i) for i in range(1000)])
    for frame in results["measurements"][0]["profile"]["frames"]:
        frame.update(line=10 * int(frame["function"][1:]) + 5, function="poke")
    show("report", written_profiles.save(results))
    assert hostile in source_of_poke(page)
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    held = json.loads(page.each("#data")[0])["view"]["sources"][0]["lines"]
    assert held[0][0] == 1 and 10**6 < sum(len(text) for _, text in held) < 1.1 * 10**6


def test_a_section_of_an_unknown_kind_is_a_table_near_the_top(hwtally, page):
    hwtally("report", "--html", PAGE, "--callers", "hash", two_events())
    PAGE.write_text(PAGE.read_text().replace('"kind": "caller"', '"kind": "unheard-of"'))
    page.open(PAGE)
    assert [row[0] for row in page.rows(".upper .unheard-of")] == ["parse", "store", "store"]
    assert box_of(page, ".upper")["bottom"] < box_of(page, "canvas")["top"]
    press(page, ".events button", "l1d-misses")
    press(page, ".upper .link", "parse")
    assert page.each(".events [aria-pressed=true], .details b") == ["cycles", "parse"]
