"""The page's plots of a scan, and of a benchmark's parameters."""

import json
import pathlib
import re

import pytest

import browser
import support
from comparing import event, measurement, save, steady

pytestmark = [
    pytest.mark.skipif(not browser.CHROMIUM, reason="chromium is not installed"),
    pytest.mark.skipif(support.IS_SANITIZED, reason="sanitizers do not see into the browser"),
]

PAGE = pathlib.Path("page.html")


@pytest.fixture
def show(hwtally, page):
    def run(measurements, width=1200, **more):
        path = pathlib.Path(save("in.json", measurements))
        path.write_text(json.dumps({**json.loads(path.read_text()), **more}))
        hwtally("report", "--html", PAGE, path)
        page.open(PAGE, width=width)

    return run


def scanned(name, count, **parameters):
    tally = event(count) if isinstance(count, list) else steady(count)
    return measurement(tally, name=name, parameters={k: str(v) for k, v in parameters.items()})


def benchmark(name, count, **more):
    return measurement(steady(count), name=name, kind="benchmark", calls=1, **more)


def dots(page):
    """Of each line, from 0 to 1 across and up."""
    return [
        [
            (float(x) / 1000, round(1 - float(y) / 100, 3))
            for x, y in re.findall(r"M(.+?) (.+?)h", d)
        ]
        for d in page.each(".dot", "e.getAttribute('d')")
    ]


def keys(page):
    return page.each(".plot", "[...e.querySelectorAll('.curves .name')].map(n => n.textContent)")


def test_a_scan_is_drawn_in_order_with_medians_and_intervals(show, page):
    runs = [40, 45, 50, 50, 55, 60]
    show([scanned("z -3", 100, n=3), scanned("z -1", 20, n=1), scanned("z -2", runs, n=2)])
    assert dots(page) == [[(0, 0.2), (0.5, 0.5), (1, 1)]]
    assert "M500.0 60.0V40.0" in page.each(".whisker", "e.getAttribute('d')")[0]
    assert page.each(".y-ticks span") == ["0", "20", "40", "60", "80", "100"]
    assert (keys(page), page.each(".x-ticks span")) == ([["z -{n}"]], ["1", "2", "3"])
    (box,) = page.each(".plot-area", "e.getBoundingClientRect().toJSON()")
    page.mouse(box["x"] + box["width"] / 2, box["y"] + 9)
    assert page.each(".curves small, .curves .number") == ["At n = 2", "50"]


def test_powers_get_logarithmic_scales(show, page):
    show([scanned(f"a {n}", 10 * n, n=n) for n in (1, 10, 100)])
    assert dots(page) == [[(0, 0), (0.5, 0.5), (1, 1)]]
    assert page.each(".plot .dim, .variable") == ["instructions, log scale", "n, log scale"]


def test_real_scans_give_a_line_for_each_command_and_other_value(hwtally, page):
    scans = "--scan", "n=1,10", "--scan", "m=-1,0.5,2", "--scan", "w=x"
    hwtally("compare", "-r", 1, "--html", PAGE, *scans, "true 1{n} {m}", "echo {m} {w} {n}")
    page.open(PAGE, width=400)
    assert keys(page) == [
        [
            label
            for m in ("-1", "0.5", "2")
            for label in (f"true 1{{n}} {m} (w=x)", f"echo {m} x {{n}}")
        ]
    ]
    assert page.each(".against button") == ["n", "m"]
    page.click(".against button", "m")
    assert [[x for x, _ in line] for line in dots(page)] == [[0, 0.5, 1]] * 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_many_lines_are_split_among_plots_of_one_scale(show, page):
    show([scanned(f"a {n} {m}", n * m, n=n, m=m) for n in (1, 2) for m in range(1, 9)])
    assert [len(key) for key in keys(page)] == [4, 4]
    assert len(set(page.each(".y-ticks"))) == 1


def test_a_failed_command_leaves_a_gap(show, page):
    commands = [scanned(f"a {n}", 10, n=n) for n in (1, 2, 3)]
    commands[1]["exit_codes"] = [1] * 6
    show(commands)
    assert page.each(".plot .line", "e.getAttribute('d')") == ["M0.0 0.0M1000.0 0.0"]


def test_words_and_lone_numbers_get_no_plot(show, page):
    show([scanned("a x", 1, n="x"), scanned("a 1k", 2, n="1k"), benchmark("b/8", 1)])
    assert page.each("#plots") == []


def test_a_variant_is_drawn_with_its_baseline(show, page):
    names = [f"{name}/{n}" for name in ("sum", "<b>", "other") for n in (1, 2)]
    c = {"event": "instructions", "unit": "count", "verdict": "same", "status": "exact"}
    comparisons = [{**c, "baseline": f"sum/{n}", "candidate": f"<b>/{n}"} for n in (1, 2)]
    show([benchmark(name, 50, items=10) for name in names], comparisons=comparisons)
    assert keys(page) == [["sum/*", "<b>/*"], ["other/*"]]
    assert page.each(".curves .number") == ["5"] * 3
    assert page.each(".plot figcaption .dim") == ["instructions per item"] * 2


def test_two_builds_share_a_plot_and_their_paths_are_no_parameters(hwtally, show, page):
    def build(path):
        names = [f"{path}: copy/{n}/threads:{t}" for n in (8, 64) for t in (1, 2)]
        return [measurement(name=path), *(benchmark(name, 1) for name in names)]

    show(build("v/1/b") + build("v/2/b"))
    assert page.each(".against button") == ["parameter", "threads"]
    assert keys(page) == [[f"v/{v}/b: copy/*/threads:{t}" for v in (1, 2)] for t in (1, 2)]
    side = [benchmark("sum/1", 1), benchmark("sum/2", 2)]
    hwtally("diff", "--html", PAGE, save("old.json", side), save("new.json", side))
    page.open(PAGE)
    assert keys(page) == [["old: sum/*", "new: sum/*"]]


def test_the_regions_of_a_scan_have_plots(show, page):
    def at(n):
        name = f"a {n}: sort"
        region = measurement(steady(n), name=name, kind="region", path=[name], calls=1)
        return [scanned(f"a {n}", 9, n=n), region]

    show(at(1) + at(2))
    assert keys(page) == [["a {n}"], ["a {n}"]] and page.each(".plot figcaption .name") == ["sort"]
