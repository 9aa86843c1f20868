"""record on the model of a Mac, where scripted work makes the number of samples exact."""

import collections
import json
import os
import pathlib
import shutil
import signal
import struct
import sys

import pytest

import support
from support import work

BASE = 0x104000000
MAIN, HEAVY, LIGHT, INLINED, STRIPPED, NOTHING = (BASE + 0x1000 * n + 16 for n in range(1, 7))
SYMBOLS = [
    (0x1000, 0x100, [("main", "/src/a.c:30")]),
    (0x2000, 0x100, [("heavy", "/src/a.c:10")]),
    (0x3000, 0x100, [("light", None)]),
    (0x4000, 0x100, [("ns::dot(int (*)(int))", "/my src (2)/v.h:7"), ("outer", "/src/a.c:21")]),
    (0x5000, 0x100, []),
]
MAP = f"map=x:{BASE}:0x8000:0:prog"
MS = 1000000
BY_TIME = ("-e", "task-clock", "-c", MS)
BY_BRANCHES = ("-e", "branches", "-c", MS)


def write_program(name, header=b"", **symbols):
    pathlib.Path(name).write_bytes(header + b"\n" + json.dumps(symbols).encode())


def install_atos(machine, python=sys.executable):
    support.install_atos(machine.environment["XNU_MODEL"], python)
    write_program("prog", thin=SYMBOLS)
    return machine


@pytest.fixture
def boot(mac):
    return lambda spec: install_atos(mac(spec))


def spend(samples, *stack, event="time", hint=0):
    return f"stack={':'.join(map(str, stack))}/{hint} {event}={samples * MS}"


def split(event="time"):
    return f"{MAP} {spend(30, HEAVY, MAIN, event=event)} {spend(10, LIGHT, MAIN, event=event)}"


SPLIT = {"heavy<main": 30, "light<main": 10}


def label(frame):
    return frame.get("function") or f"{os.path.basename(frame['module'])}+{frame['offset']:#x}"


class Recording:
    """The first event's profile, or that of `event`."""

    def __init__(self, text, event=None):
        measurements = support.load_results("out.json")["measurements"]
        measurement = next(m for m in measurements if event in (None, m["events"][0]["name"]))
        self.text = " ".join(text.split())
        self.profile, self.event = measurement["profile"], measurement["events"][0]
        self.warnings = " ".join(measurement.get("warnings", []))
        self.stacks, self.values, self.waits = (collections.Counter() for _ in range(3))
        for stack in self.profile["stacks"]:
            name = "<".join(label(self.profile["frames"][i]) for i in stack["frames"])
            self.stacks += {name: stack["samples"]}
            self.values += {name: stack["value"]}
            self.waits += {name: stack.get("waiting", 0)}

    def of(self, event):
        return Recording(self.text, event)


def record(machine, options, steps, **keywords):
    command = work(f"{steps} await-reader")
    return Recording(machine("record", "--json", "out.json", *options, *command, **keywords).stderr)


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B", "intel"])
@pytest.mark.parametrize(
    "name, event", [("task-clock", "time"), ("branches", "INST_BRANCH"), ("cycles", "cycles")]
)
def test_work_split_three_to_one(boot, chip, name, event):
    machine = boot(chip)
    before = machine.state()
    run = record(machine, ("-e", name, "-c", MS), split(event))
    assert run.stacks == SPLIT and run.warnings == ""
    assert (run.event["status"], run.event["value"]) == ("estimated", 40 * MS)
    assert "75" in run.text and "heavy" in run.text
    assert machine.state() == before


def test_the_default_is_cycles(boot):
    run = record(boot("m1"), (), f"{split('cycles')} time={99 * MS}")
    assert (run.event["name"], run.profile["period"]) == ("cycles", 3009027)
    assert run.stacks == {"heavy<main": 9, "light<main": 4}


@pytest.mark.parametrize("guest", ["guest", "intel-guest"])
def test_a_virtual_machine_gives_cpu_time_and_says_so(boot, guest):
    machine = boot(guest)
    run = record(machine, ("-F", 1000), split())
    assert run.event["name"] == "task-clock" and run.stacks == SPLIT
    assert "CPU time was sampled in place of cycles" in run.text
    assert "virtual machine" in machine.refuses("record", "-e", "cycles", *work("touch=ran"))
    assert not os.path.exists("ran")


@pytest.mark.parametrize("spec", ["m1", "m1,trace-read-limit=3", "intel,reuse-pids"])
def test_threads_children_and_exec(boot, spec):
    write_program("other", thin=[(0x2000, 0x100, [("after_exec", None)])])
    steps = (
        f"{MAP} {spend(1, MAIN)} failed-exec kernel-thread threads=100 {spend(2, HEAVY, MAIN)} end "
        f"await-reader fork=3 fork {spend(5, LIGHT, MAIN)} end end "
        f"spawn {MAP} {spend(7, LIGHT)} await-reader end {spend(1, MAIN)} "
        f"exec map=x:{BASE}:0x8000:0:other {spend(4, HEAVY)}"
    )
    run = record(boot(spec), BY_TIME, steps)
    expected = {"main": 2, "heavy<main": 200, "light<main": 15, "light": 7, "after_exec": 4}
    assert run.stacks == expected
    assert len({thread["pid"] for thread in run.profile["threads"]}) == 5


@pytest.mark.parametrize("options, event", [(BY_TIME, "time"), (BY_BRANCHES, "INST_BRANCH")])
def test_other_processes_stay_out(boot, options, event):
    machine = boot("m1,noise")
    neighbour = f"{MAP} await=go {spend(50, INLINED, event=event)} touch=done"
    with machine.tool.start("work", *neighbour.split()):
        run = record(machine, options, f"{split(event)} touch=go await=done")
    assert run.stacks == SPLIT


def test_a_running_process(boot):
    machine = boot("m1")
    steps = (
        f"{MAP} background await=go {spend(30, HEAVY, MAIN)} touch=spent end touch=ready "
        f"await=spent fork {spend(10, LIGHT, MAIN)} await-reader end touch=done await=release"
    )
    with machine.tool.start("work", *steps.split()) as server:
        try:
            machine.tool("work", "await=ready")
            options = (*BY_TIME, "-p", server.pid)
            run = record(machine, options, f"{spend(9, MAIN)} touch=go await=done")
        finally:
            server.kill()
    assert run.stacks == SPLIT
    assert "no process" in machine.refuses("record", "-p", server.pid)


@pytest.mark.parametrize(
    "chip, hint, stack",
    [
        ("m1", HEAVY, "light<heavy<main"),
        ("m1", HEAVY | 0x5A << 48, "light<heavy<main"),
        ("m1", LIGHT + 8, "light<main"),
        ("m1", MAIN, "light<main"),
        ("m1", 0x77, "light<main"),
        ("intel", HEAVY, "light<main"),
    ],
)
def test_the_link_register_counts_only_as_a_missing_caller(boot, chip, hint, stack):
    run = record(boot(chip), BY_TIME, f"{MAP} {spend(3, LIGHT, MAIN, hint=hint)}")
    assert run.stacks == {stack: 3}


def test_overflows_in_the_kernel_share_the_next_stack(boot):
    steps = f"{MAP} {spend(4, HEAVY, MAIN, event='INST_BRANCH:k')} INST_BRANCH={MS}"
    run = record(boot("intel"), ("-e", "branches:uk", "-c", MS), steps)
    assert run.stacks == {"[kernel]<heavy<main": 4, "heavy<main": 1}


def test_inlined_frames_lines_and_places_without_names(boot):
    steps = f"{MAP} {spend(3, INLINED, MAIN)} {spend(2, STRIPPED, MAIN)} {spend(1, NOTHING, MAIN)}"
    run = record(boot("m1"), BY_TIME, steps)
    dot = "ns::dot(int (*)(int))"
    assert run.stacks == {f"{dot}<outer<main": 3, "prog+0x5010<main": 2, "prog+0x6010<main": 1}
    frames = {
        label(f): (f.get("file"), f.get("line"), "inlined" in f) for f in run.profile["frames"]
    }
    assert frames[dot] == ("/my src (2)/v.h", 7, True)
    assert frames["outer"] == ("/src/a.c", 21, False) and run.warnings == ""


def test_memory_that_is_no_file(boot):
    steps = (
        f"{MAP} map=s:0x180000000:0x1000 map=x:0x200000000:0x1000 map=w:0x300000000:0x1000 "
        f"{spend(1, 0x180000010, MAIN)} {spend(2, 0x200000010, MAIN)} "
        f"{spend(3, HEAVY, 0x300000010, MAIN)} {spend(4, BASE - 16, MAIN)}"
    )
    run = record(boot("m1"), BY_TIME, steps)
    assert run.stacks == {
        "[shared cache]+0x180000010<main": 1,
        "[jit]+0x200000010<main": 2,
        "heavy": 3,
        "[unknown]<main": 4,
    }
    assert "some samples are [unknown]" in run.warnings


@pytest.mark.parametrize("magic, entry", [(0xCAFEBABE, ">5I"), (0xCAFEBABF, ">2I2QI4x")])
def test_a_universal_file(boot, magic, entry):
    machine = boot("m1")
    header = struct.pack(">2I", magic, 2)
    header += struct.pack(entry, 0x01000007, 3, 0x4000, 0x8000, 14)
    header += struct.pack(entry, 0x0100000C, 0x80000002, 0xC000, 0x8000, 14)
    write_program("prog", header, arm64e=SYMBOLS, x86_64=[(0, 0x8000, [("translated", None)])])
    steps = (
        f"map=x:{BASE}:0x8000:0xc000:prog map=x:0x10000:0x8000:0x4000:prog "
        f"{spend(3, HEAVY, MAIN)} {spend(1, 0x10010)}"
    )
    assert record(machine, BY_TIME, steps).stacks == {"heavy<main": 3, "translated": 1}


@pytest.mark.parametrize("fault", ["missing", "short", "long", "garbled", "status", "replaced"])
def test_without_good_answers_frames_show_module_and_offset(boot, fault):
    machine = boot("m1")
    if fault == "missing":
        os.remove(pathlib.Path(machine.environment["XNU_MODEL"], "atos"))
    write_program("rebuilt", thin=SYMBOLS[1:])
    ending = f"await-reader fork run {shutil.which('mv')} rebuilt prog end"
    steps = f"{split()} {ending if fault == 'replaced' else ''}"
    run = record(machine, BY_TIME, steps, env={"ATOS_FAULT": fault})
    assert run.stacks == {"prog+0x2010<prog+0x100f": 30, "prog+0x3010<prog+0x100f": 10}
    assert ("was replaced" if fault == "replaced" else "atos could not name") in run.text


@pytest.mark.skipif(os.geteuid() != 0, reason="changing user needs root")
def test_atos_runs_as_the_invoker(public_folder):
    if not support.HWTALLY_ON_MAC or not os.path.exists("/usr/bin/python3"):
        pytest.skip("needs the XNU model, and a Python that any user may run")
    for file in [support.XNU, *pathlib.Path(support.XNU).parent.glob("libxnu_model.so")]:
        shutil.copy(file, public_folder)
    machine = install_atos(support.Mac(public_folder / "mac", "m1"), "/usr/bin/python3")
    sudo = {"SUDO_UID": "65534", "SUDO_GID": "65534", "LD_LIBRARY_PATH": str(public_folder)}
    command = ("./xnu", "work", *split().split(), "await-reader")
    run = Recording(machine("record", "--json", "out.json", *BY_TIME, *command, env=sudo).stderr)
    assert run.stacks == SPLIT
    assert pathlib.Path("atos.users").read_text() == "65534 65534\n"


@pytest.mark.parametrize("chip", ["m1", "m4,gen=B"])
@pytest.mark.parametrize("fault", ["trace-overflow", "trace-stop"])
def test_a_loss_is_counted_and_sampling_goes_on(boot, chip, fault):
    steps = (
        f"{MAP} await-reader set={fault} {spend(30, HEAVY, MAIN)} await-reader await-reader "
        f"await-reader {spend(10, LIGHT, MAIN)}"
    )
    run = record(boot(chip), BY_TIME, steps)
    assert run.profile["lost"] >= 1 and "lost" in run.text
    assert run.event["status"] == "partial" and run.stacks["light<main"] == 10


def test_losing_the_commands_exec_does_not_lose_the_run(boot):
    """Others' samples fill the buffer just before its first read."""
    machine = boot("m1,trace-capacity=16,at=kdebug.readtr:1:other-work=9000000")
    steps = f"{MAP} {spend(30, HEAVY, MAIN)} await-reader await-reader await-reader "
    run = record(machine, BY_TIME, steps + spend(1, LIGHT, MAIN))
    assert run.event["status"] == "partial" and run.stacks["light<main"] == 1


def test_a_request_to_stop_keeps_what_was_gathered(boot):
    machine = boot("m1")
    before = machine.state()
    steps = f"{split('INST_BRANCH')} await-reader set=at=kdebug.readtr:1:signal=15 await=release"
    run = record(machine, BY_BRANCHES, steps, status=128 + signal.SIGTERM)
    assert run.stacks == SPLIT and "stopped by SIGTERM" in run.text and machine.state() == before


@pytest.mark.parametrize(
    "spec, options, words",
    [
        ("m1", "-e task-clock -c 99999", "too short"),
        ("m1", "-e task-clock -F 20000", "too short"),
        ("m1", "-c 199999", "too short"),
        ("m1", "-e branches -c 999999", "too short"),
        ("m1", "-e branch-misses -c 19999", "from 20000 "),
        ("m4,gen=B", "-e LDST_UNIT_OLD_L1D_CACHE_MISS -c 20000", "from 1000000 "),
        ("m1", "-c 2147483648", "too long"),
        ("m1", "-e branches -F 100", "give a period"),
        ("m1", "-e page-faults", "cannot sample"),
        ("m1", "-e cycles,page-faults", "page-faults: macOS cannot sample"),
        ("m1,user", "-e cycles,page-faults", "page-faults: macOS cannot sample"),
        ("m1", "-e instructions,RETIRE_UOP", "record again for the rest"),
        ("m1", "-e branches,instructions,MAP_STALL -c 1000000", "from 1500000 "),
        ("m1", "-e cycles:p", "leave out :p"),
        ("m1", "-e task-clock:p", "leave out :p"),
        ("m5", "-e dtlb-misses:p", "cannot be precise"),
        ("intel", "-e l1d-misses:p", "on an Intel CPU"),
        ("m1,user", "-e wall-time", "sudo"),
        ("m1", "--unwind dwarf", "for Linux"),
        ("m1,user", "", "sudo"),
        ("m1,user", "-e task-clock", "sudo"),
        ("guest,user", "", "sudo"),
        ("m1,other-ktrace", "", "Instruments holds the kernel's trace"),
        ("m1,other-ktrace", "-e task-clock", "Instruments holds the kernel's trace"),
        ("m1,other-force", "", "holds the counters"),
        ("m4,gen=B,other-force", "", "holds the counters"),
        ("m1,kperf=no-optional", "-e branches", "overflow"),
    ],
)
def test_refusals_run_nothing_and_change_nothing(mac, spec, options, words):
    machine = mac(spec)
    before = machine.state()
    assert words in machine.refuses("record", *options.split(), *work("touch=ran"))
    assert machine.state() == before and not os.path.exists("ran")


def region_questions(machine):
    return machine.log()["recent_calls"].count("proc_pidinfo")


def test_an_address_that_is_not_code_is_not_asked_about_at_every_sample(boot):
    machine = boot("m1")
    heap = 0x600000000
    hints = [heap + 64 * n for n in range(50)] + [1 + n for n in range(50)] + [1 << 46] * 50
    steps = " ".join(spend(1, HEAVY, MAIN, hint=hint) for hint in hints)
    run = record(machine, BY_TIME, f"{MAP} map=w:{heap}:0x100000 {steps}")
    assert run.stacks == {"heavy<main": 150}
    assert region_questions(machine) < 30


def test_code_that_is_loaded_where_a_hint_pointed_is_still_found(boot):
    write_program("late", thin=[(0x2000, 0x100, [("caller", None)])])
    late = BASE + 0x100000
    steps = (
        f"{MAP} {spend(1, HEAVY, hint=late)} await-reader "
        f"map=x:{late}:0x8000:0:late {spend(2, HEAVY, late + 0x2010)}"
    )
    assert record(boot("m1"), BY_TIME, steps).stacks == {"heavy": 1, "heavy<caller": 2}


@pytest.mark.parametrize("samples, is_warned", [(1, False), (9, True)])
def test_samples_in_dyld_before_it_unmaps_itself(boot, samples, is_warned):
    dyld = BASE + 0x100000
    write_program("dyld", thin=[])
    steps = f"map=x:{dyld}:0x8000:0:dyld unmap={dyld} {spend(samples, dyld + 16)} {split()}"
    run = record(boot("m1"), BY_TIME, steps)
    assert run.stacks == {**SPLIT, "[unknown]": samples}
    assert "exit or exec" not in run.warnings and ("unloaded" in run.warnings) == is_warned


def test_functions_of_the_shared_cache_are_named_and_demangled(boot):
    cache = 0x180000000
    machine = boot(f"m1,symbol={cache}:256:memcpy,symbol={cache + 256}:256:_ZN3ns14growEm")
    steps = f"{MAP} map=s:{cache}:0x10000 {spend(3, cache + 8, cache + 300, MAIN)}"
    assert record(machine, BY_TIME, steps).stacks == {"memcpy<ns1::grow(unsigned long)<main": 3}
