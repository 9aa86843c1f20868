"""The flame graph of a profile, under a real mouse and keyboard in Chromium."""

import json
import pathlib

import pytest


PAGE = pathlib.Path("page.html")
ROW = 20
CANVAS = "document.querySelector('canvas')"


def save(name, stacks, frames=None, **more):
    """A stack is its names from the outermost, its samples of 1 ms each, and its thread."""
    indexes, rows = {}, []
    for names, samples, thread in stacks:
        path = [indexes.setdefault(n, len(indexes)) for n in reversed(names)]
        rows.append(
            {"thread": thread, "samples": samples, "value": samples * 10**6, "frames": path}
        )
    profile = {
        "frames": [
            {"function": n, "module": "/bin/app", **(frames or {}).get(n, {})} for n in indexes
        ],
        "threads": [{"pid": 7, "id": 7 + i, "name": n} for i, n in enumerate(["app", "worker"])],
        "stacks": rows,
        "frequency": 1000,
        "lost": 0,
        "throttled": 0,
        **more,
    }
    total = sum(row["value"] for row in rows)
    events = [{"name": "task-clock", "unit": "ns", "status": "exact", "value": total}]
    measurement = {"name": "app", "kind": "profile", "events": events, "profile": profile}
    machine = {"cpu": "Model 9", "os": "Linux 6.1", "cpu_count": 8}
    results = {"format": "hwtally", "version": 1, "machine": machine, "measurements": [measurement]}
    pathlib.Path(name).write_text(json.dumps(results))
    return name


def many_stacks():
    """50,000 of them, in two threads that split the time 3:1. A tenth of each ends in a fault."""
    for top, samples, thread in (("parse", 3, 0), ("render", 1, 1)):
        for i in range(25_000):
            middle = [f"pass_{i // 5000}", f"rule_{i // 500 % 10}", f"node_{i // 10 % 50}"]
            leaf = f"leaf_{i % 10}" if i % 10 else "page_fault"
            yield ["main", top, *middle, leaf], samples, thread


def point(page, across, depth, click=False):
    box = page.evaluate(f"{CANVAS}.getBoundingClientRect().toJSON()")
    page.mouse(box["x"] + across * box["width"], box["y"] + (depth + 0.5) * ROW, click)
    return page.each(".tip:not([hidden]) p")


def hue(page, across, depth):
    """Read above the lettering, and from a copy: Chromium warns when one canvas is read often."""
    red, green, blue, _ = page.evaluate(
        f"""{{
            const pen = new OffscreenCanvas(1, 1).getContext("2d");
            pen.drawImage({CANVAS}, -Math.round({CANVAS}.width * {across}), -{depth * ROW + 2});
            [...pen.getImageData(0, 0, 1, 1).data];
        }}"""
    )
    if abs(red - blue) < 30:
        return "grey"
    return "blue" if blue > red else "pink" if blue > green + 30 else "red"


def search(page, text):
    box = page.each("input", "e.getBoundingClientRect().toJSON()")[0]
    page.mouse(box["right"] - 60, box["y"] + 10, click=True)
    page.press(*text)
    return page.each(".found")[0]


def test_zooms_and_searches_50000_stacks(show, page):
    show("report", save("p.json", many_stacks(), {"parse": {"file": "parse.c", "line": 12}}))
    assert point(page, 0.74, 2) == ["parse", "app", "Costliest call of the function: parse.c:12"]
    assert page.rows(".tip tr")[0] == ["total", "75.0% ±0.3", "75.00 s"]
    assert point(page, 0.76, 2, click=True) == []
    assert page.each(".place > *") == ["render", "25.0% ±0.3 · 25.00 s"]
    assert point(page, 0.3, 3)[0] == "pass_1"
    assert page.rows(".tip tr")[0][2] == "5.00 s"
    page.press("Escape")
    assert point(page, 0.3, 2)[0] == "parse"

    assert hue(page, 0.9, 2) == "blue"
    assert search(page, "REND") == "1 function: 25.0% ±0.3 · 25.00 s"
    assert [hue(page, x, 2) for x in (0.5, 0.9)] == ["blue", "pink"]
    page.press("Tab", "Escape")
    # parse, the passes under it and page_fault overlap, and no sample may count twice.
    assert search(page, "pa").startswith("7 functions: 100.0%")
    assert search(page, "ge") == "1 function: 10.0% ±0.2 · 10.00 s"
    assert page.rows(".functions tbody tr") == [
        ["page_fault", "app", "10.0%", "±0.2", "10.0%", "±0.2", "10.00 s"]
    ]


def test_keyboard_threads_and_resizing(show, page):
    stacks = [(["main", "walk", "walk"], 60, 0), (["main", "idle"], 30, 0), (["work"], 10, 1)]
    show("report", save("p.json", stacks, lost=5, throttled=2))
    assert page.each(".sampled .is-caution") == ["5 lost, 2 throttled "]
    assert page.rows(".functions tbody tr")[0][:5:2] == ["walk", "60.0%", "60.0%"]
    page.press("Tab", "Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowRight", "Enter")
    assert page.each(".place .name") == ["idle"]
    page.press("Backspace")
    assert page.each(".place .name") == ["main"]
    page.each("select", "(e.selectedIndex = 2, e.dispatchEvent(new Event('change')))")
    assert [row[:3:2] for row in page.rows(".functions tbody tr")] == [["work", "100.0%"]]
    size = {"width": 500, "height": 800, "deviceScaleFactor": 2, "mobile": False}
    page.call("Emulation.setDeviceMetricsOverride", **size)
    page.settle()
    assert page.evaluate(f"{CANVAS}.width / {CANVAS}.clientWidth") == 2


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_diff_shows_what_grew_shrank_and_is_gone(show, page, scheme):
    old = [(["up"], 400, 0), (["down"], 500, 0), (["same"], 200, 0), (["dropped"], 150, 0)]
    new = [(["up"], 900, 0), (["down"], 200, 0), (["same"], 205, 0)]
    show("diff", save("old.json", old), save("new.json", new), scheme=scheme)
    assert [hue(page, x, 1) for x in (0.3, 0.75, 0.95)] == ["red", "blue", "grey"]
    assert [(row[0], row[4], row[6]) for row in page.rows(".functions tbody tr")] == [
        ("up", "+500.00 ms", "grew"),
        ("down", "−300.00 ms", "shrank"),
        ("dropped", "−150.00 ms", "gone"),
        ("same", "+5.00 ms", ""),
    ]
    page.click("button", "Old widths")
    assert point(page, 0.95, 1)[0] == "dropped"
    assert page.rows(".tip tr")[0][1] == "150.00 ms → 0 ns"


def test_hostile_names_stay_text(show, page):
    names = ["</script><script>window.ran = 1</script>", "<img src=x onerror=ran=1>", "__proto__"]
    frames = {name: {"module": names[1], "file": name, "line": 1} for name in names}
    show("report", save("p.json", [(names, 9, 0)], frames))
    for depth, name in enumerate(names, 1):
        shown, module, line = point(page, 0.5, depth)
        assert (shown, module, line.split(": ")[1]) == (name, names[1], name.split("/")[-1] + ":1")
    point(page, 0.5, 2, click=True)
    assert page.each(".details .function-name", "e.title") == [names[0], names[2]]
    assert page.each(".source .name") == [names[1]]
    assert search(page, "(*") == "No match"
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_kinds_of_frame_in_a_deep_stack(show, page):
    frames = {
        "a": {"inlined": True},
        "k": {"module": "[kernel]"},
        "u": {"function": None, "offset": 255},
    }
    show("report", save("p.json", [(["a", "k", "u"] + ["again"] * 700, 9, 0)], frames))
    assert page.each(".legend > span") == ["app", "[kernel]", "inlined"]
    assert [point(page, 0.5, depth)[0] for depth in (1, 3)] == ["ainlined", "app+0xff"]
    assert [hue(page, 0.5, depth) for depth in (2, 3)] == ["red", "blue"]


def test_no_samples(show, page):
    show("report", save("p.json", []))
    assert page.each(".profile .empty") == ["No samples were taken."]


def test_the_page_does_not_grow_with_the_instructions_that_were_sampled(show, page):
    def size_with(count):
        frames = {f"hot{i}": {"function": "hot", "instruction": i} for i in range(count)}
        stacks = [(["main", name], 4000 // count, 0) for name in frames]
        show("report", save("p.json", stacks, frames))
        assert point(page, 0.5, 2)[0] == "hot"
        assert page.rows(".tip tr")[0] == ["total", "100.0% ±0.1", "4.00 s"]
        return PAGE.stat().st_size

    assert size_with(2000) == size_with(1)
