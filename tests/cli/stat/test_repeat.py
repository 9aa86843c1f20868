"""-r and --warmup."""

import pathlib
import re
import statistics

import pytest

import host
from host import near, workload


def growing():
    return host.numbered_runs('exec "$0" touch=${n}000')


def test_every_run_is_kept_and_the_value_is_their_mean(hwtally):
    faults = hwtally.stat("-r", 3, "-e", "page-faults", *growing())["events"]["page-faults"]
    first, second, third = faults["runs"]
    assert (second - first, third - second) == (near(1000), near(1000))
    assert faults["value"] == pytest.approx(statistics.mean(faults["runs"]), abs=1e-6)


def test_the_table_gives_the_mean_spread_and_range(hwtally):
    measurement = hwtally.stat("-r", 3, "-e", "page-faults", *growing())
    runs = measurement["events"]["page-faults"]["runs"]
    row = re.search(r"^  page-faults (.*)", measurement["text"], re.M)[1]
    mean, spread, lowest, highest = map(float, re.findall(r"[\d.]+", row.replace(",", "")))
    assert mean == pytest.approx(statistics.mean(runs), abs=0.5)
    assert spread == pytest.approx(100 * statistics.stdev(runs) / statistics.mean(runs), abs=0.06)
    assert (lowest, highest) == (min(runs), max(runs))


def test_warm_up_runs_come_first_and_are_not_counted(hwtally):
    command = host.numbered_runs('exec "$0" touch=$((n > 2 ? 1000 : 9000))')
    measurement = hwtally.stat("--warmup", 2, "-r", 3, "-e", "page-faults", *command)
    runs = measurement["events"]["page-faults"]["runs"]
    assert pathlib.Path("run").read_text() == "5\n"
    assert len(runs) == 3 and 1000 <= min(runs) and max(runs) < 9000


def test_none_of_500_runs_reads_zero_or_takes_in_another(hwtally):
    measurement = hwtally.stat("-r", 500, "-e", "page-faults,task-clock", *workload("touch=1000"))
    faults, clock = (event["runs"] for event in measurement["event_list"])
    assert len(faults) == 500 and 1000 <= min(faults) and max(faults) < 2000
    assert min(clock) > 0


def test_passes_runs_the_command_once_if_everything_fits(hwtally):
    measurement = hwtally.stat("--passes", "-e", "page-faults,task-clock", *growing())
    assert pathlib.Path("run").read_text() == "1\n"
    assert "passes" not in measurement and host.value_of(measurement) >= 1000


def test_finished_runs_are_saved_if_the_program_then_vanishes(hwtally):
    script = pathlib.Path("script")
    script.write_text("#!/bin/sh\nrm script\n")
    script.chmod(0o755)
    assert hwtally.stat("-r", 3, "./script", status=127)["exit_codes"] == [0]
