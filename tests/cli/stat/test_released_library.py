"""Programs that were linked with release 1.0's library work with this command and this library."""

import os
import pathlib
import re
import shutil

import pytest

import host
import support
from marking import NESTED, SCALES, stat_regions

PROGRAMS = pathlib.Path(os.environ["RELEASED_PROGRAMS"])
MILLION = 1_000_000
SIMULATE = ("--simulate", "-e", "instructions")

needs_valgrind = host.needs(shutil.which("valgrind"), "Valgrind")


def released(name):
    if not (PROGRAMS / name).exists():
        pytest.skip(f"1.0's {name} needs git, the whole history and a plain build")
    return PROGRAMS / name


def test_binaries_run_with_todays_shared_library(hwtally):
    today = ("env", f"LD_LIBRARY_PATH={pathlib.Path(support.HWTALLY).parent}")
    counted = support.Command([*today, released("page_faults_shared")])().stdout
    assert re.search(r"\b1000\b", counted), counted
    steps = ("begin=a", "work=1000", "items=7", "end=a")
    saved = stat_regions(hwtally, "-e", "page-faults", *today, released("marker_shared"), *steps)
    assert saved.count("a", "page-faults") == ("exact", host.near(1000))
    assert saved.regions["a"]["items"] == 7


def test_each_process_reports_its_faults(hwtally):
    script = '"$0" begin=a work=1000 items=7 end=a; "$0" begin=a work=200 end=a'
    saved = stat_regions(
        hwtally, "--strict", "-e", "page-faults", "sh", "-c", script, released("marker")
    )
    status, faults = saved.count("a", "page-faults")
    assert (status, saved.regions["a"]["calls"], saved.regions["a"]["items"]) == ("exact", 2, 7)
    assert 1200 <= faults <= 1200 + (16 if host.IS_LINUX else 120)


def test_a_process_that_never_reports_is_lost(hwtally):
    saved = stat_regions(hwtally, released("marker"), "begin=a", "end=a", "_exit=0")
    assert saved.results["lost_regions"] and "_exit" in saved.warnings


@needs_valgrind
def test_simulated_regions_have_their_loops(hwtally):
    saved = stat_regions(hwtally, *SIMULATE, released("simulated_workload"), "threads", MILLION)
    status, instructions = saved.count("work", "instructions")
    # Two threads each go a million times round a loop of two instructions.
    assert status == "simulated" and 4 * MILLION <= instructions < 4 * MILLION + 5000


@needs_valgrind
def test_a_simulated_region_left_open_is_partial(hwtally):
    saved = stat_regions(hwtally, *SIMULATE, released("simulated_workload"), "left-open", MILLION)
    statuses = [saved.count(name, "instructions")[0] for name in ("closed", "open")]
    assert statuses == ["simulated", "partial"]


def test_a_mac_lends_its_counters(mac):
    command = (released("marker_on_mac"), *NESTED.split())
    saved = stat_regions(mac("m1"), "--strict", "-e", "cycles,branches", *command)
    assert saved.count("outer", "branches") == ("exact", 110 * sum(SCALES))
    assert saved.count("outer/inner", "cycles") == ("exact", 300 * sum(SCALES))
