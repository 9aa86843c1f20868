"""stat --simulate, under both simulators, on loops whose instructions are known."""

import os
import pathlib
import random
import shutil

import pytest

import host
import support
from simulating import HAS_SIMULATOR, LOOP, MILLION, PROGRAM, SIMULATE
from simulating import instructions, loops, needs_plain_library, with_regions

pytestmark = needs_plain_library


class Simulating(support.Command):
    """The command, with --simulator before each --simulate."""

    def start(self, *arguments, **options):
        at = arguments.index("--simulate")
        chosen = [*arguments[:at], "--simulator", self.simulator, *arguments[at:]]
        return super().start(*chosen, **options)


@pytest.fixture(params=["builtin", "callgrind"])
def hwtally(request):
    if not (HAS_SIMULATOR if request.param == "builtin" else shutil.which("valgrind")):
        pytest.skip(f"needs the simulator {request.param}")
    command = Simulating([support.HWTALLY])
    command.simulator = request.param
    return command


def test_a_million_more_turns_are_two_million_instructions(hwtally):
    few, many = (hwtally.stat("--simulate", PROGRAM, "spin", n * MILLION) for n in (1, 2))
    more = {name: e["value"] - few["events"][name]["value"] for name, e in many["events"].items()}
    assert (more["instructions"], more["branches"], more["l1d-misses"]) == (LOOP, MILLION, 0)
    for event in many["event_list"]:
        assert event["status"] == "simulated" and event["value"] > 0
        assert event["reason"] and event["remedy"]
    assert {metric["status"] for metric in many["metrics"].values()} == {"simulated"}
    assert "simulated" in many["text"]
    assert f"{hwtally.simulator}-3" in support.load_results("stat.json")["machine"]["simulator"]


def test_so_they_are_in_a_region(hwtally):
    few, many = (with_regions(hwtally, PROGRAM, "nested", n * MILLION)[1] for n in (1, 2))
    inner, outer = many["outer/inner"], many["outer"]
    assert inner["calls"] == 2 and inner["status"] == "simulated"
    assert inner["value"] - few["outer/inner"]["value"] == 2 * LOOP
    assert outer["value"] - few["outer"]["value"] == 3 * LOOP
    assert outer["self"] - few["outer"]["self"] == LOOP
    assert outer["value"] == outer["self"] + inner["value"]
    assert 0 < inner["empty_cost"] < 500 and inner["value"] - 4 * LOOP < 1000


def test_each_thread_has_its_own_share_of_a_region(hwtally):
    whole, regions = with_regions(hwtally, PROGRAM, "threads", MILLION)
    shares = [row["events"][0]["value"] for row in regions["work"]["threads"]]
    assert [loops(share) for share in shares] == [1, 1] and sum(shares) == regions["work"]["value"]
    assert whole["status"] == "simulated" and loops(whole["value"]) == 2


def test_a_fork_takes_nothing_from_the_region_around_it(hwtally):
    whole, regions = with_regions(hwtally, PROGRAM, "fork-in-region", MILLION)
    assert (loops(regions["outer"]["value"]), loops(whole["value"])) == (2, 3)


def test_threads_copied_by_a_fork_are_not_counted_twice(hwtally):
    whole, regions = with_regions(hwtally, PROGRAM, "threads-then-fork", MILLION)
    if hwtally.simulator == "callgrind":
        assert whole["status"] == "partial" and "threads" in whole["reason"]
        assert loops(whole["value"]) <= 5
    else:
        assert whole["status"] == "simulated" and loops(whole["value"]) == 5
    assert regions["work"]["status"] == "simulated" and loops(regions["work"]["value"]) == 2


def test_threads_that_mark_no_region_are_still_in_the_total(hwtally):
    unmarked = ("env", "-u", "HWTALLY_EVENTS", "-u", "HWTALLY_COLLECTOR")
    whole, regions = with_regions(hwtally, *unmarked, PROGRAM, "threads", MILLION)
    assert (whole["status"], loops(whole["value"]), regions) == ("simulated", 2, {})


def test_a_region_left_open_is_partial(hwtally):
    regions = with_regions(hwtally, PROGRAM, "left-open", MILLION)[1]
    assert (regions["closed"]["status"], regions["open"]["status"]) == ("simulated", "partial")


def test_marks_of_processes_that_run_together_stay_apart(hwtally):
    script = f"{PROGRAM} many-marks 10000 & {PROGRAM} many-marks 10000; wait"
    whole, regions = with_regions(hwtally, "sh", "-c", script)
    often = regions["often"]
    assert (whole["status"], often["status"], often["calls"]) == ("simulated", "simulated", 400)
    assert 20_000 < often["value"] / 400 < 20_200


@pytest.mark.parametrize("mode, count", [("fork", 3), ("exec", 2), ("spawn", 3), ("threads", 2)])
def test_work_is_counted_once(hwtally, mode, count):
    event = instructions(hwtally, PROGRAM, mode, MILLION)
    assert (event["status"], loops(event["value"])) == ("simulated", count)


def test_so_is_a_pipeline_and_its_status_comes_through(hwtally):
    spin = f"{PROGRAM} spin {MILLION}"
    event = instructions(hwtally, "sh", "-c", f"{spin} | {spin}; exit 7", status=7)
    assert (event["status"], loops(event["value"])) == ("simulated", 2)


@host.needs_linux
@pytest.mark.parametrize(
    "mode, most, why", [("kill", 1, "killed"), ("raw-fork", 3, "fork"), ("raw-exec", 2, "exec")]
)
def test_only_what_valgrind_missed_leaves_a_lower_bound(hwtally, mode, most, why):
    event = instructions(hwtally, PROGRAM, mode, MILLION)
    if hwtally.simulator == "builtin" and mode != "kill":
        assert (event["status"], loops(event["value"])) == ("simulated", most)
    else:
        assert event["status"] == "partial" and why in event["reason"]
        assert 1 <= loops(event["value"]) <= most


@host.needs_linux
def test_so_does_a_process_left_running(hwtally):
    event = instructions(hwtally, "sh", "-c", "sleep 1 >/dev/null 2>&1 &")
    assert event["status"] == "partial" and "left a process running" in event["reason"]


def test_a_timeout_stops_the_run(hwtally):
    measurement = hwtally.stat(*SIMULATE, "--timeout", "1s", PROGRAM, "spin", 10**15, status=None)
    assert measurement["timed_out"] and measurement["events"]["instructions"]["value"] != 0


@pytest.mark.parametrize("turns, status", [(MILLION, 0), (1_016_000, 1)])
def test_the_gate_sees_one_and_a_half_percent(hwtally, turns, status):
    commands = [f"{PROGRAM} spin {n}" for n in (MILLION, turns)]
    noise = {"NOISE": "x" * random.randrange(50_000)}
    gate = ("--fail-if", "instructions>1%")
    results = hwtally.json("compare", *SIMULATE, *gate, *commands, status=status, env=noise)
    assert results["comparisons"][0]["change"] == pytest.approx(0.015 * status, rel=0.05)


def test_the_callers_environment_and_folder_change_nothing(hwtally, monkeypatch):
    def counts(**options):
        events = hwtally.stat("--simulate", PROGRAM, "spin", 1, **options)["event_list"]
        return [event["value"] for event in events]

    plain = counts()
    os.mkdir("a-folder-with-a-long-name")
    monkeypatch.chdir("a-folder-with-a-long-name")
    pathlib.Path(".valgrindrc").write_text("--collect-atstart=no\n")
    noise = {"NOISE": "x" * 9999, "VALGRIND_OPTS": "--nonsense", "TMPDIR": "/absent"}
    assert counts(env=noise) == plain


def test_runs_repeat_to_the_instruction(hwtally):
    assert len(set(instructions(hwtally, "-r", 8, PROGRAM, "spin", 1)["runs"])) == 1


def test_env_adds_to_the_fixed_environment(hwtally):
    variables = ("--env", "KEPT", "--env", "LC_ALL=POSIX")
    run = hwtally("stat", *SIMULATE, *variables, "env", env={"KEPT": "a b", "DROPPED": "1"})
    assert {"KEPT=a b", "LC_ALL=POSIX"} <= set(run.stdout.splitlines())
    assert "DROPPED" not in run.stdout and "LC_ALL=C\n" not in run.stdout
    assert "no such variable" in hwtally.refuses("stat", *SIMULATE, "--env", "UNSET", "true")
    assert "names no variable" in hwtally.refuses("stat", *SIMULATE, "--env", "=1", "true")


def test_other_events_say_why_they_are_missing(hwtally):
    names = "instructions:u,cycles,task-clock,branches:k"
    taken, *left = hwtally.stat("--simulate", "-e", names, "true")["event_list"]
    assert taken["status"] == "simulated"
    for event in left:
        assert event["value"] is None and "Valgrind" in event["reason"] and event["remedy"]


@host.needs_root
@host.needs_linux
def test_under_sudo_it_all_runs_as_the_invoker(hwtally, public_folder):
    sudo = {"SUDO_UID": str(host.NOBODY), "SUDO_GID": str(host.NOBODY)}
    run = hwtally("stat", "--strict", *SIMULATE, "id", "-u", env=sudo)
    assert int(run.stdout) == host.NOBODY


def test_a_typo_is_still_an_error(hwtally):
    message = hwtally.refuses("stat", "--simulate", "-e", "branches,instrctions", PROGRAM)
    assert "unknown event" in message and "instructions" in message
