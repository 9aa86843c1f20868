"""A command that leaves a process running has not been measured whole."""

import pytest

import host
from comparing import compare, line
from support import WORKLOAD, work

# The shell ends once the workload is under way.
LEAVING = line(WORKLOAD, "create=ready", "await=release") + " & " + line(WORKLOAD, "await=ready")
RUNS = ("-r", 6, "--warmup", 0)


@pytest.mark.parametrize("event, mode", [("wall-time", []), ("task-clock", ["--lockstep"])])
def test_it_is_named_and_the_gate_does_not_pass(hwtally, event, mode):
    options = [*RUNS, *mode, "-e", event, "--fail-if", f"{event}>100000%", "--shell"]
    options += ["--prepare", "rm -f ready", "-n", "old", "-n", "new"]
    found = compare(hwtally, *options, "true", LEAVING, status=2)
    assert (found.events[event]["status"], found.events[event]["change"]) == ("partial", None)
    assert "'new' left the process 'workload' running" in found.text
    assert "'old' left" not in found.text and "Answer" not in found.text


def test_stat_names_it_too(hwtally):
    result = hwtally.stat("-e", "wall-time", *host.shell(f"exec > /dev/null 2>&1; {LEAVING}"))
    assert "left the process 'workload' running" in " ".join(result["warnings"])


def test_a_command_that_waits_is_whole(hwtally):
    options = [*RUNS, "-e", "wall-time", "--fail-if", "wall-time>100000%", "--shell"]
    assert "left" not in compare(hwtally, *options, "true", "true & wait").text


@pytest.mark.parametrize("spec, mode", [("m1", []), ("m1,user", []), ("m1,user", ["--lockstep"])])
def test_a_mac_names_it_too(mac, spec, mode):
    event = "task-clock" if mode else "wall-time"
    options = [*RUNS, *mode, "-e", f"{event},instructions", "--fail-if", f"{event}>100000%"]
    leaving = line(*work("daemon cycles=1 await=release end"))
    found = compare(mac(spec), *options, line(*work("cycles=1")), leaving, status=2)
    assert found.events[event]["status"] == "partial"
    assert "left the process 'xnu' running" in found.text
