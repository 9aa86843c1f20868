"""compare --lockstep: the turns, the counts, and what is left after each way of ending."""

import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys

import pytest

import host
from comparing import compare, line
from support import WORKLOAD, work

LOCKSTEP = ("--lockstep", "--warmup", 0)

# Logs its letter about every 0.1 ms of its work.
WRITER = """
import os, sys, time
log = os.open("log", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
for _ in range(int(sys.argv[2])):
    until = time.thread_time() + 0.0001
    while time.thread_time() < until: pass
    os.write(log, sys.argv[1].encode())
"""


def writer(letter, count=1000):
    return [sys.executable, "-ISc", WRITER, letter, count]


def switches(text):
    return sum(a != b for a, b in zip(text, text[1:]))


@pytest.mark.parametrize("wrapper", ["", "exit", "setsid"])
def test_the_commands_take_turns(hwtally, wrapper):
    if wrapper == "setsid" and not shutil.which("setsid"):
        pytest.skip("needs setsid")
    before = {"": [], "exit": ["sh", "-c", '"$@"; exit', "sh"], "setsid": ["setsid", "-fw"]}[
        wrapper
    ]
    commands = [line(*before, *writer(letter)) for letter in "ab"]
    compare(hwtally, *LOCKSTEP, "--slice", "10ms", "-r", 1, *commands)
    log = pathlib.Path("log").read_text()
    # One after the other would switch once, and both at once about every letter or never.
    assert len(log) == 2000 and 3 <= switches(log) < 300


def test_a_longer_command_gets_more_turns(hwtally):
    commands = line(*writer("a", 500)), line(*writer("b", 3000))
    compare(hwtally, "--lockstep", "-r", 2, "--prepare", "rm -f log", *commands)
    # With equal turns the last 2,500 would all be b. A busy machine skews the expected lengths.
    assert "a" in pathlib.Path("log").read_text()[-2000:]


def test_each_command_has_its_own_counts(hwtally):
    commands = [line(WORKLOAD, f"touch={pages}", "burn=10") for pages in (1000, 3000, 7000)]
    found = compare(hwtally, "--lockstep", "-r", 6, *commands)
    faults = [
        {e["name"]: e for e in m["events"]}["page-faults"]["value"] for m in found.measurements
    ]
    assert [count - faults[0] for count in faults] == [0, host.near(2000), host.near(6000)]
    assert "task-clock" in found.events and "wall-time" not in found.events
    assert "sharing caches and files" in found.text


@host.needs_linux
def test_stopping_idle_threads_is_not_taken_for_work(hwtally):
    """Both start 100 threads and then do the same work, but only the second still has them."""
    script = """
import sys, threading, time
done = threading.Event()
threads = [threading.Thread(target=done.wait) for _ in range(100)]
def end(): done.set(); [thread.join() for thread in threads]
[thread.start() for thread in threads]
if sys.argv[1] == "early": end()
until = time.thread_time() + 0.06
while time.thread_time() < until: pass
end()
"""
    commands = [line(sys.executable, "-ISc", script, when) for when in ("early", "late")]
    found = compare(hwtally, *LOCKSTEP, "-e", "task-clock", "-r", 6, *commands)
    assert found.events["task-clock"]["verdict"] != "worse"
    assert found.measurements[1]["stop_share"] > found.measurements[0]["stop_share"] > 0
    assert not any("elapsed_ns" in m for m in found.measurements)


@host.needs(host.IS_LINUX and len(os.sched_getaffinity(0)) > 1, "Linux with several CPUs")
@pytest.mark.parametrize(
    "second, is_pinned",
    [
        ("", True),
        ("os.system('sleep 0.1; true')", True),
        ("threading.Timer(0.1, int).start()", False),
        ("os.system('sleep 0.1 | sleep 0.1')", False),
    ],
)
def test_only_serial_commands_are_kept_on_one_cpu(hwtally, second, is_pinned):
    log = "import os, threading, time; print(*os.sched_getaffinity(0), file=open('cpus', 'a'));"
    # A command is known to be serial only once it has been stopped, and hwtally may wake late.
    log += "time.sleep(0.1);"
    commands = [line(sys.executable, "-ISc", log + more) for more in ("0", second)]
    found = compare(hwtally, "--lockstep", "-r", 1, *commands)
    warm_up, _, a, b = (text.split() for text in pathlib.Path("cpus").read_text().splitlines())
    assert len(warm_up) == len(os.sched_getaffinity(0))
    assert a == b and len(a) == (1 if is_pinned else len(warm_up))
    assert ("on one CPU" in found.text) == is_pinned


@host.needs_linux
def test_hwtally_keeps_off_the_commands_cpu(hwtally):
    given = os.sched_getaffinity(0)
    if len(given) < 2:
        pytest.skip("needs two CPUs")
    script = """import os, time
while not os.path.islink("pid"): time.sleep(0.01)
time.sleep(0.1)
cpus = [os.sched_getaffinity(pid) for pid in (0, int(os.readlink("pid")))]
print(*map(len, [*cpus, cpus[0] & cpus[1]]), file=open("cpus", "a"))"""
    command = line(sys.executable, "-ISc", script)
    with host.running(hwtally.start("compare", "--lockstep", "-r", 1, command, command)) as process:
        os.symlink(str(process.pid), "pid")
        assert process.wait(timeout=60) == 0
    assert pathlib.Path("cpus").read_text().splitlines()[2:] == [f"1 {len(given) - 1} 0"] * 2


def test_a_new_name_does_not_hide_an_event_that_counts_the_slices(hwtally):
    events = "wall-time/name=elapsed/,cs/name=switches/"
    found = compare(hwtally, "--lockstep", "-e", events, "-r", 1, "true", "true")
    for name in ("elapsed", "switches"):
        assert found.events[name]["status"] == "unavailable"
        assert "in lockstep" in found.events[name]["reason"]


def test_wall_time_gets_no_verdict(hwtally):
    found = compare(hwtally, *LOCKSTEP, "-e", "wall-time", "-r", 6, "sleep 0.05", "sleep 0.15")
    assert found.events["wall-time"]["status"] == "unavailable"
    assert "'sleep 0.15' mostly waits" in found.text
    options = "--lockstep", "--fail-if", "wall-time>1%"
    assert "limit task-clock" in hwtally.refuses("compare", *options, "true", "true")


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--lockstep --simulate", "does not go with --simulate"),
        ("--lockstep --regions", "does not go with --regions"),
        ("--slice 1ms", "goes with --lockstep"),
        ("--lockstep --scan n=1..33", "at most 32 commands"),
    ],
)
def test_refusals(hwtally, options, cause):
    commands = ["true {n}"] if "scan" in options else ["true", "true"]
    assert cause in hwtally.refuses("compare", *options.split(), *commands)


def test_a_read_from_the_terminal_fails_and_does_not_hang(hwtally):
    options = [*LOCKSTEP, "-r", 1, "--timeout", "20s"]
    terminal = host.Terminal(hwtally, "compare", *options, "head -1 /dev/tty", "true")
    assert "'head -1 /dev/tty' exited with status 1" in terminal.finish(125)
    host.Terminal(hwtally, "compare", *options, "sh -c 'stty sane </dev/tty'", "true").finish()


def test_diff_does_not_mix_lockstep_with_other_runs(hwtally):
    for name, mode in [("alone.json", []), ("together.json", LOCKSTEP)]:
        hwtally("compare", *mode, "-r", 1, "--json", name, "true", "true")
    message = hwtally.refuses("diff", "alone.json", "together.json")
    assert "only the new results are from --lockstep" in message
    hwtally("diff", "together.json", "together.json")


@pytest.mark.parametrize(
    "options, advice",
    [
        ([], ["add --lockstep"]),
        (
            ["--fail-if", "wall-time>9999%"],
            ["add --lockstep, and limit task-clock in place of wall-time"],
        ),
        (["--hyperfine", "times.json"], []),
    ],
)
def test_it_is_suggested_only_in_a_form_that_works(hwtally, options, advice):
    steady, short, long = (line(WORKLOAD, f"burn={ms}") for ms in (6, 1, 18))
    unsteady = f"if [ -s odd ]; then : >odd; exec {short}; else echo >odd; exec {long}; fi"
    found = compare(hwtally, "-r", 6, "--warmup", 0, "--shell", *options, steady, unsteady)
    for m in found.measurements:
        means = {e["name"]: e["value"] for e in m["events"]}
        if means["task-clock"] < means["wall-time"] * 0.06:
            pytest.skip("the machine is so busy that the commands seem to wait")
    assert re.findall("For less noise in CPU time, (.*?):", found.text) == advice


def test_each_value_of_a_scan_is_run_apart(hwtally):
    commands = [f"sh -c 'echo {letter}{{n}} >> log'" for letter in "ab"]
    compare(hwtally, *LOCKSTEP, "-r", 1, "--scan", "n=1,2", *commands)
    assert [word[1] for word in pathlib.Path("log").read_text().split()] == list("1122")


@pytest.mark.parametrize("spec, event", [("m1,user", "instructions"), ("m1", "branches")])
def test_a_mac_keeps_the_counts_apart(mac, spec, event):
    machine = mac(spec)
    before = machine.state()
    steps = "repeat=5 cycles=1 instructions={0} INST_BRANCH={0} sleep=2 end"
    commands = [line(*work(steps.format(count))) for count in (100, 103)]
    found = compare(machine, "--lockstep", "-e", event, "-r", 6, *commands)
    runs = [m["events"][0]["runs"] for m in found.measurements]
    assert runs == [[500] * 6, [515] * 6] and found.events[event]["verdict"] == "worse"
    assert machine.state() == before


# Three processes. The last has a process group of its own, unless the model would not see it.
TREE = """
import os, signal, sys, time
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN if sys.argv[1] == "stubborn" else signal.SIG_DFL)
if os.fork() == 0 and os.fork() == 0 and "XNU_MODEL" not in os.environ:
    os.setpgid(0, 0)
if sys.argv[1] == "slow to die" and os.getpid() != os.getpgrp():
    memory = b"x" * (100 << 20)
with open("pids", "a") as pids:
    print(os.getpid(), file=pids)
while not os.path.exists("release"):
    if os.path.exists("crash") and os.getpid() == os.getpgrp() and os.getppid() != 1:
        os.abort()
"""


def pids():
    return pathlib.Path("pids").read_text().split() if os.path.exists("pids") else []


def living(some):
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(some)], capture_output=True).stdout
    return [state for state in states.split() if not state.startswith(b"Z")]


@pytest.fixture(params=["linux", "mac"])
def system(request):
    if request.param == "mac":
        return request.getfixturevalue("mac")("m1,user")
    return request.getfixturevalue("hwtally")


def start_trees(system, manner, *options):
    command = line(sys.executable, "-ISc", TREE, manner)
    arguments = ["compare", *LOCKSTEP, "-r", 1, *options, command, command]
    process = system.start(*arguments, preexec_fn=os.setpgrp, stdout=subprocess.DEVNULL)
    if "--timeout" not in options:
        host.wait_until(lambda: len(pids()) == 6)
    return host.running(process)


@pytest.mark.parametrize("manner", ["polite", "stubborn"])
def test_ctrl_c_leaves_no_process(system, manner):
    with start_trees(system, manner) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(timeout=60) == 128 + signal.SIGINT
        assert living(pids()) == []


def test_a_timeout_leaves_no_process(system):
    with start_trees(system, "stubborn", "--timeout", "500ms") as process:
        assert "timed out" in process.communicate(timeout=60)[1]
        assert pids() and living(pids()) == []


def test_a_crash_of_the_commands_leaves_no_process(system):
    with start_trees(system, "slow to die") as process:
        pathlib.Path("crash").touch()
        assert "SIGABRT" in process.communicate(timeout=60)[1]
        assert living(pids()) == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGABRT])
def test_the_death_of_hwtally_leaves_no_process(system, number):
    with start_trees(system, "stubborn") as process:
        os.killpg(process.pid, number)
        assert process.wait(timeout=60) == -number
        host.wait_until(lambda: living(pids()) == [])


def test_ctrl_z_leaves_no_process_and_the_round_is_run_again(system):
    with start_trees(system, "polite") as process:
        os.killpg(process.pid, signal.SIGTSTP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        assert living(pids()) == []
        pathlib.Path("release").touch()
        os.killpg(process.pid, signal.SIGCONT)
        assert process.wait(timeout=60) == 0
        assert len(pids()) > 6


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_mac_ends_an_orphan_in_a_session_of_its_own(mac, number, tmp_path):
    never = f"await={tmp_path}/release"
    command = line(*work(f"fork daemon {never} end sleep=300 end touch=orphaned {never}"))
    arguments = ["compare", *LOCKSTEP, "-r", 1, command, command]

    def processes():
        found = subprocess.run(["pgrep", "-f", f"^[^ ]*xnu work .*{never}"], capture_output=True)
        return found.stdout.split()

    with host.running(mac("m1,user").start(*arguments, preexec_fn=os.setpgrp)) as process:
        host.wait_for("orphaned")
        host.wait_until(lambda: len(processes()) >= 4)
        os.killpg(process.pid, number)
        process.wait(timeout=60)
        host.wait_until(lambda: not processes())
