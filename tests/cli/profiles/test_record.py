"""hwtally record on the real Linux kernel. Page faults give counts that are known exactly."""

import collections
import math
import os
import pathlib
import re
import shutil
import signal
import subprocess

import pytest

import host
from recording import (
    FAULTS,
    PAGES,
    SOURCE,
    Profile,
    build,
    line_of,
    record,
    require,
)

pytestmark = host.needs_perf_event

DEBIAN_PYTHON = "/usr/bin/python3"


@pytest.fixture(scope="module")
def prog(tmp_path_factory):
    return build(output=tmp_path_factory.mktemp("built") / "prog")


@pytest.mark.parametrize("unwind", ["fp", "dwarf"])
def test_work_split_three_to_one(hwtally, prog, unwind):
    p = record(hwtally, "-e", "task-clock", "-F", 2000, "--unwind", unwind, prog, "split", "split")
    samples = sum(stack.samples for stack in p.stacks)
    assert samples > 30
    share = p.under("heavy") / (p.under("heavy") + p.under("light"))
    assert share == pytest.approx(0.75, abs=0.03 + 5 * math.sqrt(0.75 * 0.25 / samples))
    assert p.under("main") > 0.8 * p.event["value"]
    assert p.event["value"] == samples * 500_000
    assert "cut short" not in p.text


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("cc", "-fPIE -pie"),
        ("cc", "-fno-PIE -no-pie"),
        ("cc", "-gdwarf-4 -O2"),
        ("clang", "-O2 -fno-unroll-loops"),
    ],
)
def test_faults_name_their_line_and_what_it_was_inlined_into(hwtally, compiler, flags):
    p = record(hwtally, *FAULTS, "--lines", build(*flags.split(), compiler=compiler), "touch")
    stack = p.hottest()
    assert (stack.value, stack.names[:3]) == (PAGES, ["poke", "touch", "main"])
    inner, outer = stack.frames[:2]
    assert os.path.samefile(inner["file"], SOURCE)
    assert (inner["line"], inner["inlined"]) == (line_of("the fault"), True)
    assert (outer["line"], "inlined" in outer) == (line_of("the call"), False)
    assert f"±0.0 profiled.c:{line_of('the fault')} in poke *byte = 1;" in p.text
    assert p.event["status"] == "exact"


def test_a_period_weighs_each_sample(hwtally, prog):
    p = record(hwtally, *FAULTS, "-c", 10, prog, "touch")
    # Each CPU keeps a remainder of its own.
    assert p.under("poke") == pytest.approx(PAGES, abs=100)
    assert p.hottest().value == 10 * p.hottest().samples
    assert p.event["status"] == "estimated"


@pytest.mark.parametrize("unwind", ["fp", "dwarf"])
def test_threads_children_and_exec(hwtally, prog, unwind):
    rate = ["-c", 1 if unwind == "fp" else 100]
    p = record(
        hwtally, *FAULTS, *rate, "--unwind", unwind, prog, *"threads fork exec touch".split()
    )
    pokes = p.pokes()
    assert sorted(stack.thread["name"] for stack in pokes) == ["first", "prog", "prog", "second"]
    assert len({stack.thread["id"] for stack in pokes}) == 4
    assert len({stack.thread["pid"] for stack in pokes}) == 2
    assert all({"main", "touch_as"} & set(stack.names) for stack in pokes)
    if unwind == "fp":
        assert [stack.value for stack in pokes] == [PAGES] * 4


def test_a_running_process(hwtally, prog):
    with host.running(subprocess.Popen([prog, "ready", "await", "touch", "threads"])) as process:
        host.wait_for("ready")
        until_it_ends = f"touch go; while ! grep -q zombie /proc/{process.pid}/status; do :; done"
        p = record(hwtally, *FAULTS, "-p", process.pid, "sh", "-c", until_it_ends)
    assert {stack.thread["pid"] for stack in p.stacks} == {process.pid}
    assert p.under("poke") == 3 * PAGES


@pytest.mark.parametrize("unwind", ["fp", "dwarf"])
def test_an_ordinary_user(unprivileged, prog, unwind):
    if int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("needs a kernel that lets ordinary users sample")
    os.chmod(shutil.copy(prog, "."), 0o755)
    p = record(unprivileged, *FAULTS, "-c", 50, "--unwind", unwind, "./prog", "touch")
    assert p.hottest().names[:3] == ["poke", "touch", "main"]


def test_lost_samples_are_counted(hwtally, prog):
    one_cpu = {min(os.sched_getaffinity(0))}
    arguments = ["record", *FAULTS, "--json", "profile.json", prog, "ready", "await", "flood"]
    started = hwtally.start(*arguments, preexec_fn=lambda: os.sched_setaffinity(0, one_cpu))
    with host.running(started) as process:
        host.wait_for("ready")
        process.send_signal(signal.SIGSTOP)
        pathlib.Path("go").touch()
        host.wait_for("flooded")
        process.send_signal(signal.SIGCONT)
        p = Profile(process.communicate()[1])
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:1])) < (6,):
        pytest.skip("needs Linux 6.0, which tells of losses at the very end")
    assert p.raw["lost"] > 10 * PAGES
    assert p.under("poke") + p.raw["lost"] == pytest.approx(100 * PAGES, abs=100)
    assert p.event["status"] == "partial"
    assert f"{p.raw['lost']:,} lost" in p.text


def test_ctrl_c_keeps_the_profile(hwtally, prog):
    arguments = ["record", *FAULTS, "--json", "profile.json", prog, "touch", "ready", "await"]
    terminal = host.Terminal(hwtally, *arguments)
    host.wait_for("ready")
    terminal.press_ctrl_c()
    terminal.process.wait(timeout=60)
    assert terminal.process.returncode in (128 + signal.SIGINT, -signal.SIGINT)
    p = Profile(terminal.finish(terminal.process.returncode))
    assert p.under("poke") == PAGES
    assert p.measurement["interrupted"]


@pytest.mark.parametrize("script, status", [("exit 3", 3), ("kill -KILL $$", 137)])
def test_the_exit_status_is_the_commands(hwtally, script, status):
    p = record(hwtally, *FAULTS, "sh", "-c", script, status=status)
    assert p.measurement["exit_codes"] == [status]


def test_the_command_keeps_its_environment(hwtally):
    arguments = ["record", "--unwind", "dwarf", "printenv", "DEBUGINFOD_URLS"]
    assert hwtally(*arguments, env={"DEBUGINFOD_URLS": "file:///none"}).stdout == "file:///none\n"


@host.needs(not host.HAS_PMU, "a machine without counters")
def test_only_the_default_event_gives_way(hwtally, prog):
    p = record(hwtally, prog, "split")
    assert p.event["name"] == "task-clock"
    assert "CPU time was sampled in place of cycles" in p.text
    for asked in (["-e", "cycles"], ["-c", 100000]):
        assert "-e task-clock" in hwtally.refuses("record", *asked, "touch", "ran")
    assert not os.path.exists("ran")


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ("", 125, "nothing to sample"),
        ("-F 99 -c 99 true", 125, "-F and -c"),
        ("--unwind lbr true", 125, "fp or dwarf"),
        ("-e task-clock -c 10 true", 125, "10,000 ns"),
        ("-p 2147483647", 125, "no process"),
        ("./absent", 127, "absent"),
    ],
)
def test_refusals(hwtally, arguments, status, cause):
    assert cause in hwtally.refuses("record", *arguments.split(), status=status)


def test_whole_stacks_of_a_stripped_program_bring_no_warning(hwtally):
    stripped = build("-s", "-fomit-frame-pointer")
    p = record(hwtally, "-e", "task-clock", "--unwind", "dwarf", stripped, "split")
    assert p.under("__libc_start_main") > 0.8 * p.event["value"]
    assert "cut short" not in p.text


def lacks_frame_pointers():
    release = pathlib.Path("/etc/os-release")
    is_debian = release.exists() and "\nID=debian" in release.read_text()
    return is_debian and os.uname().machine == "x86_64" and os.path.exists(DEBIAN_PYTHON)


needs_debian = host.needs(lacks_frame_pointers(), "Debian's Python for x86-64")
SCRIPT = "x = [i / 7 for i in range(20000)]\nfor _ in range(30): repr(x)"
PYTHON = [DEBIAN_PYTHON, "-Sc", SCRIPT]


@needs_debian
def test_a_program_without_frame_pointers_gets_whole_stacks(hwtally):
    assert "--unwind dwarf" in record(hwtally, "-e", "task-clock", "--unwind", "fp", *PYTHON).text
    p = record(hwtally, "-e", "task-clock", *PYTHON)
    assert p.under("Py_BytesMain") > 0.9 * p.event["value"]
    assert "cut short" not in p.text


@needs_debian
def test_the_top_functions_are_those_of_perf(hwtally):
    require("perf")
    # Both sample the same run, so only sampling error parts them.
    perf = ["perf", "record", "-qN", "-e", "task-clock", "-F", "1999", "-o", "perf.data"]
    p = record(hwtally, "-e", "task-clock", "--unwind", "dwarf", *perf, *PYTHON)
    ours = collections.Counter()
    for stack in p.stacks:
        if stack.thread["name"] == "python3":
            symbol = next(frame for frame in stack.frames if "inlined" not in frame)
            ours[symbol.get("function")] += stack.samples
    report = ["perf", "report", "--stdio", "-q", "--sort", "symbol"]
    environment = {**os.environ, "DEBUGINFOD_URLS": ""}
    text = subprocess.check_output(report, text=True, env=environment)
    theirs = re.findall(r"([\d.]+)% +\[\.\] (?!0x)(\S+)", text)[:3]
    total = sum(ours.values())
    assert len(theirs) == 3 and total > 50
    for percent, name in theirs:
        share = float(percent) / 100
        print(f"{name}: perf {share:.1%}, hwtally {ours[name] / total:.1%} of {total}")
        error = math.sqrt(1.5 * share * (1 - share) / total)
        assert ours[name] / total == pytest.approx(share, abs=0.02 + 5 * error)


def test_perfs_options_for_stacks(hwtally, prog):
    p = record(hwtally, *FAULTS, "-c", 50, "-g", "--call-graph", "dwarf", prog, "touch")
    assert p.raw["unwind"] == "dwarf"


def test_a_stack_past_the_kernels_limit_is_not_blamed_on_frame_pointers(hwtally):
    depth = int(pathlib.Path("/proc/sys/kernel/perf_event_max_stack").read_text()) + 50
    pathlib.Path("deep.c").write_text(
        "char pages[500 << 16];\n"
        "void down(int n) { if (n) down(n - 1); else while (n < 500) pages[n++ << 16] = 1; }\n"
        f"int main() {{ down({depth}); }}"
    )
    subprocess.run(["cc", "-O0", "deep.c", "-o", "deep"], check=True)
    assert record(hwtally, *FAULTS, "-F", 1000, "./deep").hottest().names.count("down") == depth + 1
    text = record(hwtally, *FAULTS, "--unwind", "fp", "./deep").text
    assert "perf_event_max_stack" in text and "frame-pointer" not in text


def test_gos_stacks_are_whole(hwtally):
    require("go")
    pathlib.Path("main.go").write_text(
        "package main\nvar pages [500 << 16]byte\n"
        "func main() { for i := 0; i < 500; i++ { pages[i<<16] = 1 } }"
    )
    subprocess.run(["go", "build", "-o", "prog", "main.go"], check=True)
    p = record(hwtally, *FAULTS, "./prog")
    assert p.under("main.main") > 0 and "cut short" not in p.text
