"""record --simulate: exact self counts, sampled callers, and every way to show them."""

import gzip
import pathlib
import re

import pytest

import support
from comparing import squeezed
from simulating import LOOP, MILLION, build, line_of, needs_simulator, profiles, self_counts

pytestmark = needs_simulator

THREADS = """
long turns;
void *work(void *unused) {
    SPIN(turns); /* here */
    return unused;
}
int main(int argc, char **argv) {
    turns = atol(argv[1]);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
"""


def test_a_million_more_turns_on_a_line_of_each_of_four_threads(hwtally):
    program, here = build(THREADS), line_of(THREADS, "here")

    def on_the_line(turns):
        measurement = profiles(hwtally, program, turns)["instructions"]
        sums = self_counts(measurement, lambda f, t: (f.get("function"), f.get("line"), t["id"]))
        return [count for place, count in sums.items() if place[:2] == ("work", here)]

    assert [b - a for a, b in zip(on_the_line(MILLION), on_the_line(2 * MILLION))] == [LOOP] * 4


CALLERS = """
char lines[1 << 14][64];
NOINLINE void leaf(void) { SPIN(50); }
NOINLINE void often(void) { for (int i = 0; i < 30; i++) leaf(); __asm__(""); }
NOINLINE void seldom(void) { for (int i = 0; i < 10; i++) leaf(); __asm__(""); }
NOINLINE void miss(void) {
    for (int i = 0; i < 1 << 14; i++)
        (void)*(volatile char *)lines[i]; /* misses */
}
int main() { for (int i = 0; i < 2000; i++) { often(); seldom(); } miss(); }
"""
EVENTS = ("-e", "instructions,l1d-misses,branches")


@pytest.fixture
def recorded(hwtally):
    return profiles(hwtally, *EVENTS, build(CALLERS, "prog", "-fomit-frame-pointer"))


def test_each_event_adds_up_by_line_and_by_instruction(hwtally, recorded):
    totals = hwtally.stat("--simulate", *EVENTS, "./prog")["events"]
    for name, measurement in recorded.items():
        assert (
            sum(stack["value"] for stack in measurement["profile"]["stacks"])
            == totals[name]["value"]
        )
        assert (
            sum(row[2] for row in measurement["profile"]["instructions"]) == totals[name]["value"]
        )
        assert measurement["events"][0]["status"] == "simulated"
    misses = self_counts(recorded["l1d-misses"], lambda f, _: (f.get("function"), f.get("line")))
    assert misses["miss", line_of(CALLERS, "misses")] == 1 << 14
    profile = recorded["instructions"]["profile"]
    in_leaf = [
        n
        for at, _, n, *_ in profile["instructions"]
        if profile["frames"][at].get("function") == "leaf"
    ]
    assert sorted(in_leaf)[-3:] == [80_000, 50 * 80_000, 50 * 80_000]


def test_callers_need_no_frame_pointers_and_are_within_their_error(hwtally, recorded):
    text = hwtally("report", "-e", "instructions", "--callers", "leaf", "out.json").stdout
    assert "callers are estimated" in text and "l1d-misses" not in text
    leaf = float(re.search(r"leaf is in ([\d.]+)%", text)[1])
    for name, share in (("often", 0.75), ("seldom", 0.25)):
        found, error = map(float, re.search(rf"([\d.]+)% ±([\d.]+) +{name}", text).groups())
        assert 0 < error < 3 and abs(found - share * leaf) <= 2 * error


def test_every_export(hwtally, recorded):
    exports = [
        word for to in ("csv", "markdown", "html", "folded", "pprof") for word in (f"--{to}", to)
    ]
    text = hwtally("report", "--lines", *exports, "--json", "again.json", "out.json").stdout
    assert "(void)*(volatile char *)lines[i]" in text
    assert support.load_results("again.json")["measurements"] == list(recorded.values())
    folded = pathlib.Path("folded").read_text().splitlines()
    assert (
        sum(int(row.split()[-1]) for row in folded)
        == recorded["instructions"]["events"][0]["value"]
    )
    assert any(";main;often;leaf " in row for row in folded)
    assert all(name.encode() in gzip.open("pprof").read() for name in recorded)
    assert all(
        name in pathlib.Path(to).read_text() for name in recorded for to in ("csv", "markdown")
    )
    misses = hwtally("report", "-e", "l1d-misses", "--folded", "-", "out.json").stdout
    assert re.search(r";miss 1638[45]$", misses, re.MULTILINE)
    assert "only of instructions, l1d-misses" in hwtally.refuses(
        "report", "-e", "cycles", "out.json"
    )


def test_two_files_add_up_event_by_event(hwtally, recorded):
    merged = hwtally.json("report", "out.json", "out.json")["measurements"]
    assert len(merged) == len(recorded)
    for one, both in zip(recorded.values(), merged):
        value = 2 * one["events"][0]["value"]
        assert (
            both["events"][0]["value"]
            == sum(row[2] for row in both["profile"]["instructions"])
            == value
        )


def test_stripped_code_has_a_row_for_each_function(hwtally):
    measurement = profiles(hwtally, build(CALLERS, "prog", "-s"))["instructions"]
    sums = self_counts(measurement, lambda f, _: f["module"].endswith("prog") and f.get("offset"))
    named = profiles(hwtally, build(CALLERS, "prog"))["instructions"]
    assert max(sums.values()) == self_counts(named, lambda f, _: f.get("function"))["leaf"]


def test_children_have_their_command_lines(hwtally):
    script = f"{build(THREADS)} 1000; true"
    processes = profiles(hwtally, "sh", "-c", script)["instructions"]["profile"]["processes"]
    assert [p["command"][1:] for p in processes] == [["-c", script], ["1000"]]


@pytest.mark.parametrize(
    "options, message",
    [
        ("-e instructions,cycles", "cycles: Valgrind does not simulate this"),
        ("-e page-faults", "Valgrind's own"),
        ("-F 99", "counts every event"),
        ("-p 1", "a command that hwtally starts"),
    ],
)
def test_refusals(hwtally, options, message):
    assert message in squeezed(hwtally.refuses("record", "--simulate", *options.split(), "true"))
