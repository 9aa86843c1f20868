"""compare --regions, with regions of known page faults and simulated instructions."""

import re
import shlex
import shutil

import pytest

import host
import support
from comparing import compare, diff, line
from marking import MARKER

OPTIONS = ("--regions", "-e", "page-faults", "-n", "a", "-n", "b")


def marker(steps):
    return line(MARKER, *steps.split())


def nested(inner_pages, more=""):
    return marker(f"begin=out work=1000 begin=in work={inner_pages} end=in end=out {more}")


@host.needs_linux
def test_regions_are_paired_by_path_and_limited(hwtally):
    options = [*OPTIONS, "-r", 6, "--fail-if", "page-faults>70%"]
    found = compare(hwtally, *options, nested(1000), nested(2000), status=1)
    outer, inner = found.comparisons[-2:]
    assert (inner["baseline"], inner["candidate"]) == ("a: out > in", "b: out > in")
    assert [outer["change"], inner["change"]] == pytest.approx([0.5, 1], abs=0.05)
    assert [len(m["events"][0]["runs"]) for m in found.measurements] == [6] * 6
    assert (
        found.text.count("FAILED") == 1 and "FAILED: page-faults>70%, for b: out > in" in found.text
    )


def test_the_saved_file_can_be_read_again(hwtally):
    compare(hwtally, *OPTIONS, "-r", 1, nested(1), nested(2))
    shutil.copy("out.json", "saved.json")
    assert "b: out > in" in hwtally("report", "saved.json").stdout
    assert len({c["candidate"] for c in diff(hwtally, "saved.json", "saved.json").comparisons}) == 6


def test_a_region_that_one_side_lacks_is_warned_of(hwtally):
    found = compare(
        hwtally, *OPTIONS, "-r", 1, nested(1, "begin=x end=x"), marker("begin=in end=in")
    )
    assert {c["candidate"] for c in found.comparisons} == {"b"}
    assert "'x' is in 'a' but not in 'b'" in found.text and "'in' is in 'b' but not" in found.text


def test_regions_that_were_lost_pass_no_limit(hwtally):
    options = ["--fail-if", "page-faults>900%"]
    commands = [nested(1), nested(1, "_exit=0")]
    found = compare(hwtally, *OPTIONS, "-r", 6, *options, *commands, status=2)
    assert "Inconclusive: a process never reported" in found.text
    shutil.copy("out.json", "saved.json")
    assert "never reported" in diff(hwtally, "saved.json", "saved.json", *options, status=2).text


@host.needs(shutil.which("valgrind") and not support.IS_SANITIZED, "Valgrind, and no sanitizer")
def test_simulated_regions_get_a_verdict(hwtally):
    a, b = (
        marker(f"begin=same work=100 end=same begin=more work={n} end=more") for n in (100, 900)
    )
    options = ["--simulate", "--regions", "-e", "instructions", "--fail-if", "instructions>9999%"]
    found = compare(hwtally, *options, a, b)
    assert "dilutes" in found.text
    verdicts = [(c["status"], c["verdict"]) for c in found.comparisons[1:]]
    assert verdicts == [("simulated", "same"), ("simulated", "worse")]


@host.needs_linux
@pytest.mark.parametrize("more", ["", "begin=x end=x"], ids=["few", "many"])
def test_regions_have_their_metrics(hwtally, more):
    def changes(text):
        return [float(change) for change in re.findall(r"twice \S+ \S+ (\S+)%", text)]

    options = [*OPTIONS, "-r", 1, "-M", "twice=2*page-faults"]
    found = compare(hwtally, *options, nested(1000, more), nested(2000, more))
    assert changes(found.text)[1:3] == pytest.approx([50, 100], abs=5)
    for name, pages in [("1.json", 1000), ("2.json", 2000)]:
        command = shlex.split(nested(pages, more))
        hwtally("stat", "--regions", "-n", "a", *options[-2:], "--json", name, *command)
    assert changes(diff(hwtally, "1.json", "2.json").text)[1:3] == pytest.approx([50, 100], abs=5)
