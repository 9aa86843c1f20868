"""stat --regions on the real kernel, where each fresh page is one fault."""

import os
import pathlib
import signal

import pytest

import host
import support
from marking import MARKER, NESTED, SCALES, stat_regions

ONE = "begin=a work=100 end=a"

# The first use of code, stack or a forked page faults too, and a sanitizer has pages of its own.
SLACK = 60 if support.IS_SANITIZED or not host.IS_LINUX else 8


def marker(steps):
    return [MARKER, *steps.split()]


def faults(hwtally, steps, *arguments, **options):
    return stat_regions(hwtally, "-e", "page-faults", *arguments, *marker(steps), **options)


def assert_faults(event, pages, calls=1, status="exact", key="value"):
    assert event["status"] == status
    assert pages <= event[key] <= pages + SLACK * calls


def event_of(saved, region):
    return saved.regions[region]["events"]["page-faults"]


def test_one_thread_with_nested_regions(hwtally):
    saved = faults(hwtally, NESTED.split(" ", 1)[1])
    assert_faults(event_of(saved, "outer/inner"), 100)
    assert_faults(event_of(saved, "outer"), 110, calls=2)
    assert_faults(event_of(saved, "outer"), 10, key="self")


def test_each_thread_has_its_row_and_its_own_time(hwtally):
    inner = stat_regions(hwtally, "-e", "task-clock,page-faults", *marker(NESTED)).regions[
        "outer/inner"
    ]
    assert sorted(thread["items"] for thread in inner["threads"]) == [5 * n for n in SCALES]
    assert inner["events"]["task-clock"]["status"] == "exact"
    assert inner["events"]["page-faults"]["status"] == host.STATUS_WITH_THREADS
    assert inner["events"]["page-faults"]["value"] >= 100 * sum(SCALES)


@host.needs_linux
def test_sixteen_threads_with_nested_regions(hwtally):
    saved = faults(hwtally, NESTED)
    assert list(saved.regions) == ["outer", "outer/inner"]
    inner = saved.regions["outer/inner"]
    assert (inner["calls"], inner["thread_count"], inner["items"]) == (16, 16, 5 * sum(SCALES))
    assert_faults(event_of(saved, "outer/inner"), 100 * sum(SCALES), calls=16)
    assert_faults(event_of(saved, "outer"), 110 * sum(SCALES), calls=32)
    assert_faults(event_of(saved, "outer"), 10 * sum(SCALES), calls=16, key="self")
    assert sorted(thread["items"] for thread in inner["threads"]) == [5 * n for n in SCALES]
    for thread in inner["threads"]:
        assert_faults(thread["events"]["page-faults"], 20 * thread["items"])
    assert saved.whole["events"]["page-faults"]["value"] > event_of(saved, "outer")["value"]
    assert "outer 16 16" in saved.text and "inner 16 16 680" in saved.text


def test_repeats_give_means_and_leave_out_the_warm_up(hwtally):
    steps = "tally=runs repeat begin=a work=200 items=7 end=a"
    saved = faults(hwtally, steps, "--warmup", 2, "-r", 3)
    region = saved.regions["a"]
    assert (region["calls"], region["items"]) == (4, 28) and "warnings" not in region
    assert [run // 200 for run in event_of(saved, "a")["runs"]] == [3, 4, 5]
    assert_faults(event_of(saved, "a"), 800, calls=4)


def test_a_region_that_only_one_run_enters(hwtally):
    saved = faults(hwtally, f"tally=runs only=2 {ONE}", "-r", 4)
    assert [run // 200 for run in event_of(saved, "a")["runs"]] == [0, 1, 0, 0]
    assert saved.regions["a"]["calls"] == 1 and "0.25 calls a run" in saved.text


def test_a_formula_is_worked_out_for_each_region(hwtally):
    saved = faults(hwtally, f"begin=b work=50 {ONE} end=b", "-M", "twice=2*page-faults")
    assert len(saved.regions) == 2
    for name, region in saved.regions.items():
        assert region["metrics"]["twice"]["value"] == 2 * event_of(saved, name)["value"]


def test_processes_are_added_up(hwtally):
    script = '"$0" forks=2 "$@" & "$0" "$@"; wait'
    saved = stat_regions(hwtally, "-e", "page-faults", "sh", "-c", script, *marker(ONE))
    assert len({thread["pid"] for thread in saved.regions["a"]["threads"]}) == 4
    assert_faults(event_of(saved, "a"), 400, calls=4)


def test_a_killed_process_makes_values_partial(hwtally):
    steps = f"forks=1 {ONE} child-signal={signal.SIGKILL:d}"
    saved = faults(hwtally, steps)
    assert_faults(event_of(saved, "a"), 100, status="partial")
    assert "are lost" in saved.warnings and saved.results["lost_regions"]
    refusal = hwtally.refuses("stat", "--regions", "--strict", "-e", "wall-time", *marker(steps))
    assert "wall-time in 'a' is partial" in refusal


def test_strict(hwtally):
    assert_faults(event_of(faults(hwtally, ONE, "--strict"), "a"), 100)
    strict = ("stat", "--regions", "--strict", "-e")
    assert "never reported" in hwtally.refuses(*strict, "page-faults", *marker(f"{ONE} _exit=0"))
    assert "in 'a' is unavailable" in hwtally.refuses(*strict, "peak-rss", *marker(ONE))


def test_a_process_left_by_the_warm_up_is_not_counted(hwtally):
    script = """if [ -e marked ]; then touch go; until [ -e gone ]; do sleep 0.01; done; "$0" "$@"
        else ("$0" "$@" create=marked await=go; touch gone) >/dev/null 2>&1 &
            until [ -e marked ]; do sleep 0.01; done; fi"""
    command = ("sh", "-c", script, *marker(ONE))
    saved = stat_regions(hwtally, "--warmup", 1, "-e", "page-faults", *command)
    assert saved.regions["a"]["calls"] == 1


def test_the_options_win_over_the_environment(hwtally):
    saved = faults(hwtally, ONE, env={"HWTALLY_EVENTS": "wall-time", "HWTALLY_JSON": "own.json"})
    assert list(saved.regions["a"]["events"]) == ["page-faults"] and not os.path.exists("own.json")


def test_mistakes_are_reported(hwtally):
    assert "marked no regions" in faults(hwtally, "work=1").text
    assert "stray" in faults(hwtally, f"{ONE} end=stray").warnings
    assert "page-faults" in hwtally.refuses("stat", "--regions", "-e", "page-fualts", MARKER)


@pytest.mark.parametrize("options", [("-a",), ("-p", "1"), ("--passes",), ("-x,",), ("-j",)])
def test_what_does_not_go_with_regions(hwtally, options):
    assert "regions" in hwtally.refuses("stat", "--regions", *options, *marker("create=ran"))
    assert not os.path.exists("ran")


@pytest.mark.parametrize(
    "ending, status",
    [
        ("exit 0", 0),
        ("kill -KILL $$", 128 + signal.SIGKILL),
        ('touch "$HWTALLY_COLLECTOR/.half-saved"', 0),
        ("touch waiting; exec sleep 60", 128 + signal.SIGTERM),
    ],
)
def test_no_folder_is_left(hwtally, ending, status):
    script = f'echo "$HWTALLY_COLLECTOR" >folder; "$0" "$@"; {ending}'
    with hwtally.start("stat", "--regions", "sh", "-c", script, *marker(ONE)) as process:
        if "waiting" in ending:
            support.Command([support.WORKLOAD])("await=waiting")
            process.terminate()
        assert "Regions" in process.communicate(timeout=50)[1]
    folder = pathlib.Path("folder").read_text().strip()
    assert process.returncode == status and "hwtally" in folder and not os.path.exists(folder)
