"""Programs whose instructions are known, and running them under the simulator."""

import os
import pathlib
import shutil
import subprocess

import host
import support

PROGRAM = os.environ["SIMULATED_WORKLOAD"]
BUILD = pathlib.Path(support.HWTALLY).parent
SIMULATOR = BUILD / "simulator/hwtally-simulator"
MILLION = 1_000_000
LOOP = 2 * MILLION
SIMULATE = ("--simulate", "-e", "instructions")

HAS_SIMULATOR = host.IS_LINUX and SIMULATOR.exists()
needs_simulator = host.needs(HAS_SIMULATOR, "the simulator")
needs_valgrind = host.needs(shutil.which("valgrind"), "Valgrind")
# Valgrind cannot run a program that has a sanitizer, as those linked with this library then do.
needs_plain_library = host.needs_no_sanitizer

PRELUDE = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#define TWO_INSTRUCTIONS(turns) "1: dec " turns "\n jnz 1b\n"
#else
#define TWO_INSTRUCTIONS(turns) "1: subs " turns ", " turns ", #1\n b.ne 1b\n"
#endif
#define SPIN(turns) do { long left_ = turns; \
    __asm__ volatile(TWO_INSTRUCTIONS("%0") : "+r"(left_) : : "cc", "memory"); } while (0)
#define NOINLINE __attribute__((noinline))
#line 1
"""


def build(source, name="prog", *flags, compiler="cc", suffix=".c"):
    """Compiles the source as prog.c in the program's folder, and returns the program's path."""
    program = pathlib.Path(name)
    program.parent.mkdir(exist_ok=True)
    (program.parent / "prelude.h").write_text(PRELUDE)
    (program.parent / f"prog{suffix}").write_text(source)
    words = [compiler, "-O2", "-g", "-w", "-include", "prelude.h", f"prog{suffix}", *flags]
    subprocess.run([*words, "-pthread", "-o", program.name], cwd=program.parent, check=True)
    return f"./{name}"


def build_with_library(source, name="prog"):
    library = [f"-I{support.PROJECT}/include", BUILD / "libhwtally.a", "-ldl", "-lm"]
    return build(source, name, *library)


def line_of(source, text):
    (number,) = (n for n, line in enumerate(source.splitlines(), 1) if text in line)
    return number


def instructions(hwtally, *command, **options):
    return hwtally.stat(*SIMULATE, *command, **options)["events"]["instructions"]


def loops(count):
    """Start-up and the rest come to well under half a loop."""
    return count // LOOP


def with_regions(hwtally, *command):
    """Returns the whole command's instructions, and the regions by path."""
    hwtally.stat(*SIMULATE, "--regions", *command)
    whole, *regions = support.load_results("stat.json")["measurements"]
    return whole["events"][0], {"/".join(r["path"]): {**r, **r["events"][0]} for r in regions}


def profiles(hwtally, *arguments, path="out.json", **options):
    """The measurements of record --simulate, by event."""
    hwtally("record", "--simulate", "--json", path, *arguments, **options)
    return {m["events"][0]["name"]: m for m in support.load_results(path)["measurements"]}


def self_counts(measurement, key):
    """Adds up the stacks by key(innermost frame, thread)."""
    profile, sums = measurement["profile"], {}
    for stack in profile["stacks"]:
        place = key(profile["frames"][stack["frames"][0]], profile["threads"][stack["thread"]])
        sums[place] = sums.get(place, 0) + stack["value"]
    return sums
