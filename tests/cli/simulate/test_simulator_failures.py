"""A simulator that is missing, broken or stopped never gives a count that looks whole."""

import os
import pathlib
import platform
import re
import shlex
import shutil
import struct
import subprocess

import pytest

import host
import support
from comparing import squeezed
from simulating import MILLION, PROGRAM, SIMULATE, SIMULATOR, build_with_library
from simulating import build, instructions, loops, needs_simulator, needs_valgrind, profiles

CALLGRIND = ("--simulator", "callgrind")
needs_no_pmu = host.needs(host.HAS_PERF_EVENT and not host.HAS_PMU, "Linux with no PMU")


def moved(folder=None):
    """A copy of the command in a new place, with the simulator in that folder if one is given."""
    os.makedirs("tree/bin")
    shutil.copy(support.HWTALLY, "tree/bin")
    if folder:
        os.makedirs(f"tree/{folder}")
        for file in [SIMULATOR, *SIMULATOR.parent.glob("vgpreload*")]:
            shutil.copy(file, f"tree/{folder}")
    return support.Command([os.path.abspath("tree/bin/hwtally")])


@needs_simulator
def test_a_moved_tree_gives_the_same_counts_and_needs_no_valgrind(hwtally):
    there = instructions(moved("libexec/hwtally"), "/bin/true", env={"PATH": "/absent"})
    assert there == instructions(hwtally, "/bin/true") and there["status"] == "simulated"


@host.needs_linux
@needs_valgrind
def test_callgrind_stands_in_and_says_so():
    command = moved()
    measurement = command.stat(*SIMULATE, "true")
    assert (
        "Callgrind stood in" in measurement["warnings"][0] and "apt install" in measurement["text"]
    )
    assert "callgrind-" in support.load_results("stat.json")["machine"]["simulator"]
    assert "not installed" in squeezed(command("doctor", status=None).stdout)
    for needs_more in ("record --simulate", "stat --simulate --simulator builtin"):
        assert "was not built" in command.refuses(*needs_more.split(), "true")
    assert "Callgrind" in command.refuses("stat", "--simulate", "--benchmarks", "true")


@needs_simulator
def test_half_a_simulator_is_refused():
    command = moved("bin/simulator")
    next(pathlib.Path("tree/bin/simulator").glob("vgpreload*")).unlink()
    assert re.search("vgpreload.*install hwtally again", command.refuses("stat", *SIMULATE, "true"))


def record(kind, body=b""):
    return struct.pack("HHI", kind, 8 + len(body), 7) + body


def start(version=1):
    return record(0, struct.pack("II24s", version, 0, b"9.9"))


EXIT = record(5, struct.pack("13Q", 42, *[0] * 12))


@needs_simulator
@pytest.mark.parametrize(
    "records, script, status, why",
    [
        (start() + EXIT, "", "simulated", "model"),
        (start(version=99) + EXIT, "", "unavailable", "another release"),
        (start() + EXIT + EXIT[:20], "", "partial", "cut short"),
        (start() + EXIT + record(99), "", "partial", "cut short"),
        (start() + record(2) + EXIT, "", "partial", "killed"),
        (start() + record(3, EXIT[8:]), "", "partial", "could not start a program"),
        (start() + EXIT, 'echo "valgrind: m_x.c: Assertion" >"$log"', "partial", "Assertion"),
        (b"", "kill -SEGV $$", "unavailable", "signal 11"),
        (b"", "exit 1", "unavailable", "did not start"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_simulator_that_goes_wrong(records, script, status, why):
    command = moved("bin/simulator")
    pathlib.Path("records").write_bytes(records)
    pathlib.Path("tree/bin/simulator/hwtally-simulator").write_text(
        "#!/bin/sh\n"
        "for word; do case $word in\n"
        "--records-file=*) cat records >${word#*=};; --log-file=*) log=${word#*=};;\n"
        "esac; done\n" + script
    )
    event = instructions(command, "true", status=None)
    assert event["status"] == status and why in event["reason"] and event["remedy"]
    assert event["value"] == (None if status == "unavailable" else 42)


# AVX-512 and SVE.
UNKNOWN = {"x86_64": ".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0", "aarch64": ".inst 0x04bf5020"}


@needs_simulator
@pytest.mark.parametrize("handler", ["", "signal(SIGILL, _exit);"])
def test_an_instruction_that_cannot_be_run(hwtally, handler):
    code = UNKNOWN[platform.machine()]
    program = build(f'int main() {{ {handler} SPIN({MILLION}); __asm__("{code}"); }}')
    event = instructions(hwtally, program, status=None)
    assert (event["status"], loops(event["value"])) == ("partial", 1)
    assert "instruction at prog+0x" in event["reason"] and "-march=native" in event["remedy"]


@needs_simulator
def test_a_program_that_traps_is_counted_whole(hwtally):
    event = instructions(hwtally, build("int main() { __builtin_trap(); }"), status=None)
    assert event["status"] == "simulated"


@needs_simulator
def test_a_program_that_gains_privileges(hwtally):
    shutil.copy("/bin/true", "gains")
    os.chmod("gains", 0o4755)
    event = instructions(hwtally, "sh", "-c", "./gains; true")
    assert event["status"] == "partial" and "privileges" in event["reason"]


@needs_simulator
def test_a_killed_program_keeps_what_its_profile_has(hwtally):
    ending = "if (!fork()) _exit(kill(getppid(), SIGKILL)); pause();"
    program = build(f"int main() {{ SPIN({20 * MILLION}); {ending} }}")
    (event,) = profiles(hwtally, program, status=None)["instructions"]["events"]
    assert event["status"] == "partial" and 19 <= loops(event["value"]) <= 20


@needs_simulator
def test_one_thread_past_the_limit(hwtally):
    source = """#include <pthread.h>
    void *wait_for_ever(void *unused) { pause(); return unused; }
    int main(int argc, char **argv) {
        pthread_t t; pthread_attr_t small;
        pthread_attr_init(&small); pthread_attr_setstacksize(&small, 1 << 17);
        for (int i = 1; i <= 2000; i++) {
            if (i == 2000) write(1, "2000 threads", 12);
            pthread_create(&t, &small, wait_for_ever, 0);
        }
    }"""
    ran = hwtally("stat", *SIMULATE, build(source), status=None)
    assert ran.stdout == "2000 threads"
    assert "Unavailable" in ran.stderr and "over 2000 threads at once" in ran.stderr


@needs_simulator
def test_a_system_call_that_valgrind_lacks(hwtally):
    ran = hwtally("stat", *SIMULATE, build("int main() { syscall(999); }"))
    assert "system call 999 failed with ENOSYS" in " ".join(ran.stderr.split())


def fake_valgrind(script):
    """Returns an environment whose Valgrind is this script, which may use $dumps and $log."""
    path = pathlib.Path("valgrind")
    path.write_text(
        "#!/bin/sh\n"
        "for word; do case $word in\n"
        "--callgrind-out-file=*) dumps=${word#*=};; --log-file=*) log=${word#*=};;\n"
        "esac; done\n"
        'echo "$dumps" >pipe; echo "==7== Command: x" >"$log"\n' + script
    )
    path.chmod(0o755)
    return {"PATH": os.getcwd()}


RANGE = "desc: Timerange: Basic block"
WHOLE_DUMP = f"pid: 7\n{RANGE} 0 - 9\ndesc: Trigger: Program termination\nevents: Ir\nsummary: 42\n"


@host.needs_linux
@pytest.mark.parametrize(
    "script, status, why",
    [
        (f'echo "{WHOLE_DUMP}" >"$dumps"', "simulated", "model"),
        (f'echo "{WHOLE_DUMP}\n{RANGE} 9 - 12\n0 5" >"$dumps"', "partial", "mixed up"),
        (f'echo "{WHOLE_DUMP}fn=(3)" >"$dumps"', "unavailable", "mixed up"),
        ('echo "==7== Valgrind: cannot go on" >"$log"', "unavailable", "cannot go on"),
        ("", "unavailable", "did not run"),
    ],
)
def test_broken_output_is_never_taken_for_a_count(hwtally, script, status, why):
    event = instructions(hwtally, *CALLGRIND, PROGRAM, env=fake_valgrind(script))
    assert event["status"] == status and why in event["reason"]
    assert event["value"] == (None if status == "unavailable" else 42)
    assert not pathlib.Path(pathlib.Path("pipe").read_text()).parent.exists()


@host.needs_linux
def test_a_missing_valgrind_comes_with_how_to_install_it(hwtally):
    assert "apt install valgrind" in hwtally.refuses(
        "stat", *SIMULATE, *CALLGRIND, PROGRAM, env={"PATH": "/x"}
    )


def test_apple_silicon_is_pointed_to_real_counts(mac):
    message = mac("m1,user").refuses("stat", "--simulate", PROGRAM)
    assert "Apple Silicon" in message and "no root" in message


@needs_no_pmu
def test_with_no_pmu_it_is_suggested_but_not_chosen(hwtally):
    event = hwtally.stat("-e", "instructions,task-clock", "true")["events"]["instructions"]
    assert event["status"] == "unavailable" and "--simulate" in event["remedy"]


@needs_no_pmu
@needs_simulator
@pytest.mark.parametrize(
    "line",
    [
        "stat -e instructions sh -c 'exit 0'",
        "stat -e cycles,branches --per-thread true",
        "stat --strict -e cycles,task-clock --passes true",
        "stat -M topdown true",
        "stat -M branch -I 100 true",
        "compare -r 1 -e cycles --fail-if 'cycles>50%' true true",
        "record -e l1d-misses -c 1000 --unwind dwarf --lines true",
        "record -e cycles --call-graph dwarf --timeline true",
    ],
)
def test_the_remedy_for_a_refusal_is_a_command_that_works(hwtally, line):
    remedy = re.search("`hwtally (.*?)`", hwtally.refuses(*shlex.split(line)))[1]
    run = hwtally(*shlex.split(remedy))
    assert "simulated" in run.stdout + run.stderr


@needs_no_pmu
def test_the_remedy_keeps_metrics_that_can_mostly_be_simulated(hwtally):
    for metrics, kept in ("cache", "-M cache "), ("ipc", ""):
        assert f"--simulate {kept}true`" in hwtally.refuses("record", "-M", metrics, "true")


@needs_no_pmu
@needs_simulator
@host.needs_no_sanitizer
def test_so_is_the_librarys(hwtally):
    source = """#include <hwtally.h>
    int main() { hwtally_counters *c; hwtally_error err;
                 return hwtally_open(&c, "branches", NULL, &err) && puts(err.remedy); }"""
    said = subprocess.run([build_with_library(source), "a b"], capture_output=True, text=True)
    assert said.stdout == "run `hwtally stat --simulate ./prog 'a b'`\n"
    assert hwtally("stat", "--simulate", "./prog", "a b").stdout == ""
    if shutil.which("valgrind"):
        run = hwtally("stat", "--simulate", *CALLGRIND, "./prog", status=1)
        assert "leave out `--simulator callgrind`" in run.stdout
