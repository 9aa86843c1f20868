"""The page that --html writes, as Chromium draws it."""

import json
import math
import os
import pathlib
import re
import statistics

import pytest

import browser
import host
import support

pytestmark = [
    pytest.mark.skipif(not browser.CHROMIUM, reason="chromium is not installed"),
    pytest.mark.skipif(support.IS_SANITIZED, reason="sanitizers do not see into the browser"),
]

PAGE = pathlib.Path("page.html")
WHY = {"reason": "the counter was busy", "remedy": "count fewer events"}
HOSTILE = [
    "</script><script>window.ran = 1</script>",
    "<!--<script>",
    "<img src=x onerror='window.ran = 1'>",
    "\"'`&amp;|=1+1",
    "__proto__",
]


def event(name, value, status="exact", unit="count", **more):
    if isinstance(value, list):
        value, more["runs"] = sum(value) / len(value), value
    status = "unavailable" if value is None else status
    why = {} if status == "exact" else WHY
    return {"name": name, "unit": unit, "status": status, "value": value, **why, **more}


def command(name, *events, **more):
    return {"name": name, "kind": "command", "events": events, **more}


def region(path, total, own, **more):
    events = [event("instructions", total, self=own)]
    facts = {"path": path, "calls": 4, "thread_count": 2, **more}
    return {"name": path[-1], "kind": "region", "events": events, **facts}


def benchmark(name, count):
    events = [event("instructions", [count] * 9)]
    facts = {"path": [name], "calls": 10, "items": 100}
    return {"name": name, "kind": "benchmark", "events": events, **facts}


def save(name, measurements, **more):
    machine = {"cpu": "Model 9", "os": "Linux 6.1", "cpu_count": 8}
    results = {"format": "hwtally", "version": 1, "machine": machine, "measurements": measurements}
    pathlib.Path(name).write_text(json.dumps({**results, **more}))
    return name


@pytest.fixture
def report(hwtally, page):
    def show(*measurements, **options):
        hwtally("report", "--html", PAGE, save("new.json", measurements))
        page.open(PAGE, **options)

    return show


@pytest.fixture
def diff(hwtally, page):
    def show(old, new, **options):
        hwtally("diff", "--html", PAGE, save("old.json", old), save("new.json", new))
        page.open(PAGE, **options)

    return show


def points(page, selector):
    """The x of each step of each path, from 0 to 1."""
    paths = page.each(selector, "e.getAttribute('d')")
    return [[float(x) / 1000 for x in re.findall(r"[MH]([\d.]+)", path)] for path in paths]


def test_a_real_comparison_is_drawn_as_saved(hwtally, page):
    hwtally("compare", "-r", 6, "--json", "c.json", "--html", PAGE, "true", "sleep 0.01")
    results = support.load_results("c.json")
    page.open(PAGE)
    rows = {row[0]: row for row in page.rows("tr.change")}
    # A baseline whose median is 0, as that of context switches can be, gets no percentage.
    changed = [c for c in results["comparisons"] if c["change"] and c["baseline_value"]]
    exact = [c for c in changed if c["status"] == "exact"]
    assert exact
    for c in exact:
        drawn = float(rows[c["event"]][3].replace("−", "-").replace(",", "").rstrip("%"))
        assert drawn == pytest.approx(100 * c["change"], abs=0.051, rel=0.0051)
        assert rows[c["event"]][6] == c["verdict"]
    assert [len(runs) for runs in points(page, "figure:first-child .runs")] == [6, 6]
    assert f"seed {results['seed']}." in page.each("footer")[0]
    assert results["machine"]["cpu"] in page.each("header")[0]


def test_changes_lie_against_zero_in_words_and_colours(diff, page):
    names = ["instructions", "branches", "page-faults"]
    old = [event(name, [1000] * 5) for name in names]
    new = [
        event(name, [n - 2, n - 1, n, n + 1, n + 2]) for name, n in zip(names, [1080, 950, 1000])
    ]
    diff(
        [command("a", *old), command("b", *old), command("lost", *old)],
        [command("a", *new), command("b", *old), command("fresh", *old)],
    )
    assert page.rows("tr.change")[:3] == [
        ["instructions", "1,000", "1,080", "+8.0%", "", "+7.8% to +8.2%", "worse"],
        ["branches", "1,000", "950", "−5.0%", "", "−5.2% to −4.8%", "better"],
        ["page-faults", "1,000", "1,000", "0.0%", "", "−0.20% to +0.20%", "same"],
    ]
    assert page.each(".forest .axis")[0] == "−10%0+10%"
    assert points(page, ".point")[:3] == [[0.9], [0.25], [0.5]]
    assert points(page, ".interval")[:2] == [[0.89, 0.91], [0.24, 0.26]]
    assert len(set(page.each(".verdict", "getComputedStyle(e).color")[:3])) == 3
    assert (page.each("#added li"), page.each("#gone li")) == (["fresh"], ["lost"])


def test_large_changes_are_drawn_as_ratios(diff, page):
    def sides(*counts):
        names = ["instructions", "branches", "page-faults"]
        return [command("a", *(event(name, [n] * 5) for name, n in zip(names, counts)))]

    diff(sides(100, 400, 0), sides(400, 100, 7))
    out = math.log(4) / math.log(5) / 2
    assert sum(points(page, ".point"), []) == pytest.approx([0.5 + out, 0.5 - out], abs=1e-3)
    assert page.rows("tr.change")[2][3] == "from 0"


def test_every_run_is_drawn_and_an_outlier_is_set_aside(report, page):
    report(command("a", event("instructions", [100 + n % 11 for n in range(1999)] + [90000])))
    assert len(points(page, ".runs")[0]) == 1999
    assert points(page, ".beyond") == [[1]]
    assert page.each(".off") == ["1 run off scale"]
    assert page.each(".strip .number") == ["105"]


def test_statuses_are_marked_and_explained_once(report, page):
    events = [
        event("cycles", None),
        event("branches", None),
        event("instructions", 1234567, "estimated", coverage=0.5),
        event("branch-misses", 12, "partial"),
        event("cache-misses", 3, "simulated"),
    ]
    report(command("a", *events, warnings=["it was odd"]), command("b", *events))
    assert [row[1] for row in page.rows("tr.event")[:5]] == [
        "unavailable",
        "unavailable",
        "estimated1,234,567",
        "partial12",
        "simulated3",
    ]
    (note,) = [note for note in page.each(".note") if note.startswith("Unavailable")]
    assert note == f"Unavailable: cycles, brancheswhy: {WHY['reason']}fix: {WHY['remedy']}"
    assert page.each(".warning") == ["a: it was odd"]


def test_a_timeline_leaves_a_gap_where_there_is_no_value(report, page):
    intervals = [
        {"end_ns": (n + 1) * 10**8, "events": [event("instructions", count)]}
        for n, count in enumerate([50, None, 200, 0])
    ]
    report(command("a", event("instructions", 250), intervals=intervals))
    assert points(page, ".timeline .gap") == [[0.25, 0.5, 0.25]]
    line = page.each(".timeline .line", "e.getAttribute('d')")
    assert line == ["M0.00 75.0H250.00M500.00 0.0H750.00V100.0H1000.00"]
    page.click("summary", "4 intervals")
    assert [row[1] for row in page.rows("tr.part")] == ["50", "unavailable", "200", "0"]


def test_each_cpu_has_a_timeline(report, page):
    def interval(end_ns, count):
        events = [event("instructions", count)]
        return {"end_ns": end_ns, "events": events, "cpus": [{"id": 3, "events": events}]}

    report(
        command(
            "a",
            event("instructions", 12),
            intervals=[interval(10**9, 5), interval(2 * 10**9, 7)],
        )
    )
    page.click("summary", "CPU 3")
    assert page.each("details figcaption") == ["instructionspeak 7/s"]


def test_regions_fold_and_change_view(report, page):
    threads = [{"id": 7, "name": "worker", "calls": 4, "events": [event("instructions", 600)]}]
    report(
        region(["outer"], 800, 200),
        region(["outer", "inner"], 600, 600, items=50, too_short=True, threads=threads),
    )
    assert page.rows("tr.region") == [
        ["outer", "4", "2", "", "800"],
        ["innertoo short", "4", "2", "50", "600"],
    ]
    assert page.each(".region .bar i", "e.style.width") == ["100%", "75%"]
    views = {"per call": ["200", "150"], "per item": ["", "12"], "self": ["200", "600"]}
    for view, expected in views.items():
        page.click(".choice button", view)
        assert [row[-1] for row in page.rows("tr.region")] == expected
    page.click("th button", "instructions")
    assert page.each(".link") == ["outer > inner", "outer"]
    page.click("th button", "instructions")
    page.click(".link", "inner")
    assert page.rows("dialog tr.part") == [["7 worker", "4", "600"]]
    page.click("dialog button", "Close")
    page.click("button.folder")
    assert page.each(".link") == ["outer"]


def test_benchmarks_are_shown_for_each_item(report, page):
    report(benchmark("slow", 1000), benchmark("fast", 250))
    rows = [row[:3] for row in page.rows("tr.benchmark")]
    assert rows == [["slow", "10.00", "item"], ["fast", "2.50", "item"]]
    assert page.each(".benchmark .bar i", "e.style.width") == ["100%", "25%"]


def test_compared_benchmarks_have_their_runs_side_by_side(hwtally, page):
    change = {"baseline": "slow", "candidate": "fast", "event": "instructions", "unit": "count"}
    change.update(change=-0.75, low=-0.75, high=-0.75, verdict="better", status="exact", pairs=9)
    change.update(baseline_value=10, candidate_value=2.5)
    saved = save("b.json", [benchmark("slow", 1000), benchmark("fast", 250)], comparisons=[change])
    hwtally("report", "--html", PAGE, saved)
    page.open(PAGE)
    assert page.each("h1") == ["2 benchmarks compared"]
    assert page.each(".answer") == ["Against A, B takes 75.0% fewer instructions."]
    page.click(".pair summary", "Every run")
    assert page.each(".pair .strip .number") == ["10", "2.50"]


def test_ten_thousand_regions_are_drawn_a_page_at_a_time(report, page):
    report(*(region([f"r{n}"], n, n) for n in range(10000)))
    assert len(page.rows("tr.region")) == 200
    page.click("#regions .more", "9,800 left")
    assert len(page.rows("tr.region")) == 400
    page.each("input", "[e.value = 'R9999', e.dispatchEvent(new Event('input'))]")
    assert page.rows("tr.region") == [["r9999", "4", "2", "9,999"]]


def assert_nothing_ran(page):
    assert page.evaluate("window.ran") is None
    assert page.each("script, img", "e.localName") == ["script", "script"]


def test_hostile_names_in_a_file_stay_text(report, page):
    commands = [command(name, event(name, [1, 2]), warnings=[name]) for name in HOSTILE]
    report(*commands, *(region([name], 1, 1) for name in HOSTILE))
    assert sorted(page.each("h3 .name")) == sorted(HOSTILE)
    assert sorted(page.each(".link")) == sorted(HOSTILE)
    assert sorted(page.each("figcaption .name")) == sorted(HOSTILE)
    assert_nothing_ran(page)


def test_escape_codes_and_invalid_utf8_stay_text(hwtally, page):
    names = [b"--name", os.fsencode(HOSTILE[0]), b"--name", b"\x1b[31m\xff\xe2\x80\xae"]
    hwtally("compare", "-r", 2, "--html", PAGE, *names, "true", "true", errors="replace")
    PAGE.read_bytes().decode()
    page.open(PAGE)
    assert page.each(".pair h3 .name") == [HOSTILE[0], "\u241b[31m\ufffd\ufffd"]
    assert_nothing_ran(page)


def test_the_page_asks_for_nothing_else(report, page):
    report(command("a", event("instructions", [1, 2, 3])), region(["r"], 1, 1))
    asked = [sent["request"]["url"] for sent in page.seen("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [PAGE.resolve().as_uri()]
    links = page.each("[href], [src]", "e.getAttribute('href') || e.getAttribute('src')")
    assert all(link.startswith(("#", "data:")) for link in links)
    assert not re.search(r"url\(|@import", page.each("style")[0])


def test_dark_swaps_paper_and_ink(report, page):
    def brightness(of):
        colour = page.evaluate(f"getComputedStyle(document.body).{of}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    report(command("a", event("instructions", 1)))
    assert brightness("backgroundColor") > 200 > 60 > brightness("color")
    page.open(PAGE, scheme="dark")
    assert brightness("color") > 200 > 60 > brightness("backgroundColor")


def assert_in_sight(page, selector, width):
    edges = page.each(selector, "e.getBoundingClientRect().right")
    assert edges and 0 < min(edges) and max(edges) <= width
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [360, 400])
def test_a_phone_shows_verdicts_without_scrolling(diff, page, width):
    sides = [[command("long" * 60, event("name" * 12, [n] * 5))] for n in (10**9, 2 * 10**9)]
    diff(*sides, width=width)
    assert_in_sight(page, ".change :is(.name, .verdict, .is-number)", width)


def test_a_phone_shows_rankings_and_benchmarks_without_scrolling(hwtally, report, page):
    names = [word for n in "abc" for word in ("-n", n * 70)]
    hwtally("compare", "-r", 6, "-e", "wall-time", "--html", PAGE, *names, *["true"] * 3)
    page.open(PAGE, width=400)
    assert_in_sight(page, "tr.ranking :is(.name, .verdict, .is-number)", 400)
    report(benchmark("slow" * 20, 1000), benchmark("fast", 250), width=400)
    assert_in_sight(page, ".benchmark .is-value", 400)


def paired(hwtally, page, a, b, name="wall-time", unit="ns", **change):
    """Shows the saved comparison of two commands that have these runs, and returns its text."""
    c = {"baseline": "a", "candidate": "b", "event": name, "unit": unit, "status": "exact"}
    c.update(baseline_value=statistics.median(a), candidate_value=statistics.median(b), pairs=6)
    commands = [command(n, event(name, runs, unit=unit)) for n, runs in zip("ab", (a, b))]
    saved = save("c.json", commands, comparisons=[{**c, **change}])
    hwtally("report", "--html", PAGE, saved)
    page.open(PAGE)
    return " ".join(hwtally("report", saved).stdout.split())


@pytest.mark.parametrize("change, is_explained", [(0.269, True), (0.205, False)])
def test_a_change_unlike_the_medians_ratio_is_explained(hwtally, page, change, is_explained):
    estimate = {"change": change, "low": 0.1, "high": 0.4, "verdict": "worse"}
    text = paired(hwtally, page, [136_200_000] * 6, [163_400_000] * 6, **estimate)
    assert page.rows("tr.change")[0][1:4] == ["136.20 ms", "163.40 ms", f"+{change:.1%}"]
    note = "the typical ratio within a round (Hodges-Lehmann). For wall-time that differs"
    assert (note in page.each(".pair")[0], note in text) == (is_explained, is_explained)


def test_a_median_of_0_has_no_percentage(hwtally, diff, page):
    a, b = [0, 0, 0, 0, 0, 1], [0, 0, 0, 1, 1, 2]
    estimate = {"change": 3, "low": 0, "high": 6, "verdict": "inconclusive"}
    text = paired(hwtally, page, a, b, "context-switches", "count", **estimate)
    assert page.rows("tr.change") == [
        ["context-switches", "0", "0.50", "from 0", "", "", "inconclusive"]
    ]
    assert "context-switches 0 0.50 from 0 inconclusive" in text
    assert page.each(".interval, .point") == []
    diff([command("a", event("page-faults", a))], [command("a", event("page-faults", [3] * 6))])
    assert page.rows("tr.change")[0][3:] == ["from 0", "", "", "worse"]
    run = hwtally("diff", "--fail-if", "page-faults>5%", "old.json", "new.json", status=1)
    assert "of the baseline's mean" in " ".join(run.stdout.split())


@host.needs_linux
def test_a_comparison_has_the_metrics_that_were_asked_for(hwtally, page):
    options = "-r", 2, "-M", "twice=2*page-faults", "--json", "c.json", "--html", PAGE
    hwtally("compare", *options, "true", "sleep 0")
    means = [m["events"][0]["value"] for m in support.load_results("c.json")["measurements"]]
    page.open(PAGE, width=400)
    name, a, b, *_ = page.rows("tr.change")[-1]
    assert [name, *(float(n.replace(",", "")) / 2 for n in (a, b))] == ["twice", *means]
    assert_in_sight(page, ".change td", 400)


def test_a_short_last_interval_is_no_fall(report, page):
    def interval(end_ms, count):
        metric = {"name": "ratio", "value": 2, "status": "exact"}
        events = [event("instructions", count), event("peak-rss", 4096, unit="bytes")]
        return {"end_ns": end_ms * 10**6, "events": events, "metrics": [metric]}

    intervals = [interval(100, 1000), interval(200, 1000), interval(230, 300)]
    report(command("a", event("instructions", 2300), intervals=intervals))
    lines = page.each(".timeline .line", "e.getAttribute('d')")
    assert lines == ["M0.00 0.0H434.78V0.0H869.57V0.0H1000.00"] * 3
    assert page.each(".timeline figcaption .dim") == ["peak 10,000/s", "peak 4.00 KiB", "peak 2"]


def test_commands_in_notes_are_code(report, page):
    why = {"reason": "`stat` cannot count it", "remedy": "run `hwtally diff --fail-if 'a>1%' a b`"}
    report(command("a", {**event("cycles", 5, "estimated"), **why}))
    assert page.each(".note code") == ["stat", "hwtally diff --fail-if 'a>1%' a b"]
    assert "`" not in page.each("main")[0] + "".join(page.each("[title]", "e.title"))


def test_lockstep_is_noted(hwtally, page):
    hwtally("report", "--html", PAGE, save("l.json", [command("a", event("x", 1))], lockstep=True))
    page.open(PAGE)
    assert "took turns" in page.each(".note")[0]


def test_merged_benchmarks_have_means(hwtally, page):
    files = [save(name, [benchmark("a", 100), benchmark("b", 300)]) for name in ("1", "2")]
    hwtally("report", "--html", PAGE, *files)
    page.open(PAGE)
    assert page.each("table:has(.benchmark) th")[1] == "mean"
    assert [row[1] for row in page.rows("tr.part")] == ["1", "1", "3", "3"]
    assert "median" not in page.each("main")[0]
