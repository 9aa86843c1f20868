"""What a Mac's owner tries first gives real numbers, with no root."""

import pathlib
import re
import shlex
import subprocess

import pytest

import host
import pages
import support
from comparing import compare, line
from marking import MARKER, stat_regions
from simulating import needs_simulator
from support import HWTALLY, PROJECT

BUILD = pathlib.Path(HWTALLY).parent
pytestmark = host.needs_no_sanitizer
on_a_real_mac = host.needs(not host.IS_LINUX and host.HAS_PMU, "a Mac that is not a guest")


def output_of(command, **options):
    return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, **options)


def test_the_readmes_example():
    blocks = pages.blocks(pages.PAGES[0])
    pathlib.Path("app.c").write_text(next(text for language, text in blocks if language == "c"))
    session = next(text for language, text in blocks if language == "console")
    build, run = re.findall(r"^\$ (.*)", session, re.MULTILINE)
    pathlib.Path("build").symlink_to(BUILD)
    if support.MAC_ON_MODEL:
        on_model = shlex.join([str(BUILD / "libhwtally.a"), support.MAC_ON_MODEL])
        build = build.replace("build/single/hwtally.c", on_model)
    shown = output_of(f"{build} && {run}", shell=True)
    huge_pages = pathlib.Path("/sys/kernel/mm/transparent_hugepage/enabled")
    has_huge_pages = huge_pages.exists() and "[always]" in huge_pages.read_text()
    faults = r"[1-9][\d,]*" if has_huge_pages else r"1,00\d"
    assert re.search(rf"touch +1 +1 +[\d.]+ \w+ +{faults}\b", shown), shown
    assert ("Unavailable" in shown) == (not host.HAS_PMU)


@host.needs(host.HAS_PERF_EVENT and not host.HAS_PMU, "Linux with no PMU")
@needs_simulator
def test_make_run_with_no_counters():
    shown = output_of([PROJECT / "scripts/demo.sh", BUILD])
    assert re.search(r"^  instructions +[1-9]\d+ count  simulated", shown, re.MULTILINE)
    assert re.search(r"matrix.c:\d+ in sum_by_columns\n +sum \+= matrix", shown)


@on_a_real_mac
def test_make_run():
    shown = output_of([PROJECT / "scripts/demo.sh", BUILD])
    assert len(re.findall(r"^ +instructions +[1-9]", shown, re.MULTILINE)) == 2
    assert "Unavailable" not in shown and "n/a" not in shown


@on_a_real_mac
@pytest.mark.parametrize("threads", [[], ["threads=2"]])
def test_a_default_region_report(hwtally, threads):
    command = [MARKER, *threads, "begin=a", "work=1000", "end=a"]
    alone = support.Command(command, {"HWTALLY_JSON": "alone.json"})
    alone()
    hwtally("report", "alone.json")
    saved = stat_regions(hwtally, *command)
    assert "Unavailable" not in saved.text + hwtally("report", "alone.json").stdout
    assert all(event["value"] for event in saved.regions["a"]["events"].values())


MAKEFILE = f"""small:
\t{line(*host.workload("touch=500 burn=5"))}
large:
\t{line(*host.workload("touch=4000 burn=60"))}
"""


@pytest.mark.parametrize(
    "small, large",
    [
        ("make -s small", "make -s large"),
        ("cc -c small.c", "cc -O2 -c large.c"),
        ("sh -c 'make -s small | cat'", "sh -c 'make -s large | cat'"),
    ],
)
def test_compare_judges_commands_that_start_others(hwtally, small, large):
    pathlib.Path("Makefile").write_text(MAKEFILE)
    pathlib.Path("small.c").write_text("int f;\n")
    functions = (f"int f{n}(int a) {{ return a * {n} / (a + 3); }}\n" for n in range(300))
    table = f"int table[] = {{{','.join(map(str, range(100000)))}}};\n"
    pathlib.Path("large.c").write_text(table + "".join(functions))
    found = compare(hwtally, "-e", "task-clock,page-faults,peak-rss", "-r", 6, small, large).events
    assert [event["verdict"] for event in found.values()] == ["worse"] * 3
