"""Which functions are one and which are two, in real builds. Page faults give exact counts."""

import collections
import os
import pathlib
import re
import shutil
import subprocess

import pytest

import host
import support

pytestmark = host.needs_perf_event

TOUCH = "for (long i = 0; i < pages; i++) memory[i * 65536] = 1;"
PARAMETERS = "(volatile char *memory, long pages)"
STATIC = f"__attribute__((noinline)) static void step{PARAMETERS} {{ {TOUCH} }}\n"
INLINED = f"__attribute__((always_inline)) static inline void step{PARAMETERS} {{ {TOUCH} }}\n"
MAIN = f"""
#include <stdlib.h>
#include <sys/mman.h>
void first{PARAMETERS}, second{PARAMETERS};
int main(int argc, char **argv) {{
    char *memory = mmap(0, 1L << 30, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    madvise(memory, 1L << 30, MADV_NOHUGEPAGE);
    first(memory, atol(argv[1]));
    second(memory + (1L << 29), atol(argv[argc - 1]));
    return 0;
}}
"""


def build(step, flags="cc -g", files=("a.c", "b.c"), folder=".", output="prog", header=""):
    """Each of the two files has the text `step`, and a function that calls step."""
    if not shutil.which(flags.split()[0]):
        pytest.skip(f"needs {flags.split()[0]}")
    sources = {"main.c": MAIN, "step.h": header}
    for path, caller in zip(files, ["first", "second"]):
        sources[path] = f"{step}void {caller}{PARAMETERS} {{ step(memory, pages); }}\n"
    for path, text in sources.items():
        pathlib.Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(folder, path).write_text(text)
    usual = ["-fno-omit-frame-pointer", "-o", output, "main.c", *files]
    subprocess.run([*flags.split(), *usual], check=True, cwd=folder)
    return os.path.join(folder, output)


# Copied stacks can overflow the buffer on a busy machine, and these tests count every fault.
RECORD = ("record", "-e", "page-faults", "--unwind", "fp")


def record(hwtally, program, first=3000, second=1000, path="p.json"):
    hwtally(*RECORD, "--json", path, program, first, second)
    return path


def steps(hwtally, *paths):
    """The self value of each function named step, from the folded stacks."""
    values = collections.Counter()
    for line in hwtally("report", "--folded", "-", *paths).stdout.splitlines():
        stack, value = line.rsplit(" ", 1)
        values[stack.split(";")[-1]] += int(value)
    return {label: value for label, value in values.items() if label.startswith("step")}


def changes(run):
    found = re.findall(r"^ *(step(?: \(\S+\))?) +([\d,]+) +([\d,]+) ", run.stdout, re.MULTILINE)
    return {label: (old, new) for label, old, new in found}


TWO = {"step (a.c)": 3000, "step (b.c)": 1000}


@pytest.mark.parametrize("flags", ["cc -g", "cc", "cc -gdwarf-4", "clang -g", "clang"])
def test_static_functions_of_one_name_are_two(hwtally, flags):
    assert steps(hwtally, record(hwtally, build(STATIC, flags))) == TWO
    rows = re.findall(r"step \(\S+\)", hwtally("report", "p.json").stdout)
    assert rows == ["step (a.c)", "step (b.c)"]


@pytest.mark.parametrize("flags", ["cc -g -O1", "cc -g -O1 -flto", "clang -g -O1"])
def test_inlined_functions_of_one_name_are_two(hwtally, flags):
    assert steps(hwtally, record(hwtally, build(INLINED, flags))) == TWO


@pytest.mark.parametrize(
    "flags, first, second", [("cc -g", "x/u.c", "y/u.c"), ("cc", "u.c", "u.c#2")]
)
def test_files_of_one_name_are_two(hwtally, flags, first, second):
    found = steps(hwtally, record(hwtally, build(STATIC, flags, files=("x/u.c", "y/u.c"))))
    assert found == {f"step ({first})": 3000, f"step ({second})": 1000}


@pytest.mark.parametrize("compiler", ["cc", "clang"])
@pytest.mark.parametrize("header", [STATIC, INLINED], ids=["copied", "inlined"])
def test_a_headers_function_is_one(hwtally, compiler, header):
    include = '#include "../step.h"\n'
    program = build(include, f"{compiler} -g", files=("x/a.c", "y/b.c"), header=header)
    assert steps(hwtally, record(hwtally, program)) == {"step": 4000}


@pytest.mark.parametrize("compiler", ["cc", "cc -gdwarf-4", "clang"])
def test_a_headers_function_is_one_when_the_build_folders_are_relative(hwtally, compiler):
    """As in Debian's packages: each unit is compiled in its own folder, under a mapped prefix."""
    files = ("x/a.c", "x/y/b.c")
    build("", f"{compiler} -I. -include step.h", files=files, header=STATIC)
    for path, header in zip(map(pathlib.Path, files), ("../step.h", "../../step.h")):
        flags = ["-g", f"-fdebug-prefix-map={os.getcwd()}=.", "-include", header, "-c", path.name]
        subprocess.run([*compiler.split(), *flags], check=True, cwd=path.parent)
    subprocess.run(["cc", "-o", "prog", "main.c", "x/a.o", "x/y/b.o"], check=True)
    assert steps(hwtally, record(hwtally, "./prog")) == {"step": 4000}


def test_a_function_with_lines_from_two_files_is_one(hwtally):
    step = f"""static void step{PARAMETERS} {{ pages /= 2; {TOUCH} memory += pages * 65536;
        #line 1 "body.inc"
        {TOUCH} }}\n"""
    assert steps(hwtally, record(hwtally, build(step))) == TWO


def test_folded_stacks_are_not_split_by_instruction(hwtally):
    step = f"static void step{PARAMETERS} {{ {TOUCH} memory += pages * 65536; {TOUCH} }}\n"
    lines = hwtally("report", "--folded", "-", record(hwtally, build(step), 30, 10)).stdout
    assert re.findall(r";(step .*)", lines) == ["step (a.c) 60", "step (b.c) 20"]


def test_pprof_keeps_them_apart(hwtally):
    if not shutil.which("pprof") and not shutil.which("go"):
        pytest.skip("needs pprof, or Go")
    pprof = ["pprof"] if shutil.which("pprof") else ["go", "tool", "pprof"]
    hwtally("report", "--pprof", "out.pb.gz", record(hwtally, build(STATIC)))
    text = subprocess.check_output([*pprof, "-top", "out.pb.gz"], text=True)
    found = re.findall(r"^ *(\d+) .*% +(step.*)$", text, re.MULTILINE)
    assert {label: int(value) for value, label in found} == TWO


def test_callers_of_one_of_them(hwtally):
    text = hwtally("report", "--callers", "step (b.c)", record(hwtally, build(STATIC))).stdout
    assert "second" in text and "first" not in text


@pytest.mark.parametrize("flags", ["cc -g", "cc"])
def test_a_diff_matches_each_across_folders(hwtally, flags):
    old = record(hwtally, build(STATIC, flags, folder="one"), 300, 100, "old.json")
    new = record(hwtally, build(STATIC, flags, folder="two"), 100, 300, "new.json")
    expected = {"step (a.c)": ("300", "100"), "step (b.c)": ("100", "300")}
    assert changes(hwtally("diff", old, new)) == expected


def test_a_diff_does_not_take_one_for_the_other(hwtally):
    program = build(STATIC)
    old = record(hwtally, program, 300, 0, "old.json")
    new = record(hwtally, program, 0, 300, "new.json")
    expected = {"step (a.c)": ("300", "0"), "step (b.c)": ("0", "300")}
    assert changes(hwtally("diff", old, new)) == expected


def test_files_of_one_name_are_not_taken_for_each_other(hwtally):
    program = build(STATIC, files=("net/util.c", "db/util.c"))
    for path, pages in [("a.json", (300, 0)), ("b.json", (0, 100))]:
        hwtally(*RECORD, "-n", "p", "--json", path, program, *pages)
    expected = {"step (net/util.c)": ("300", "0"), "step (db/util.c)": ("0", "100")}
    assert changes(hwtally("diff", "a.json", "b.json")) == expected
    assert steps(hwtally, "a.json", "b.json") == {"step (net/util.c)": 300, "step (db/util.c)": 100}


def test_merging_adds_each_across_folders(hwtally):
    for folder in ("one", "two"):
        program = build(STATIC, folder=folder)
        hwtally(*RECORD, "-n", "p", "--json", folder + ".json", program, 3, 1)
    assert steps(hwtally, "one.json", "two.json") == {"step (a.c)": 6, "step (b.c)": 2}


def test_merging_does_not_take_one_for_the_other(hwtally):
    program = build(INLINED)
    for path, pages in [("a.json", (3, 0)), ("b.json", (0, 1))]:
        hwtally(*RECORD, "-n", "p", "--json", path, program, *pages)
    assert steps(hwtally, "a.json", "b.json") == {"step (a.c)": 3, "step (b.c)": 1}


def test_a_diff_saves_both_profiles_as_they_were(hwtally):
    paths = [
        record(hwtally, build(STATIC, output=name), 3 * pages, pages, f"{name}.json")
        for name, pages in [("old", 100), ("new", 200)]
    ]
    run = hwtally("diff", "--json", "diff.json", *paths)
    saved = [m["profile"] for m in support.load_results("diff.json")["measurements"]]
    assert saved == [support.load_results(path)["measurements"][0]["profile"] for path in paths]
    for shown in (run, hwtally("report", "diff.json")):
        assert changes(shown) == {"step (a.c)": ("300", "600"), "step (b.c)": ("100", "200")}


def test_a_named_frame_keeps_its_offset(hwtally):
    if not shutil.which("addr2line"):
        pytest.skip("needs addr2line")
    program = build(STATIC, "cc -g -fPIE -pie")
    profile = support.load_results(record(hwtally, program))["measurements"][0]["profile"]
    frame = profile["frames"][max(profile["stacks"], key=lambda s: s["value"])["frames"][0]]
    command = ["addr2line", "-fse", program, hex(frame["instruction"])]
    assert subprocess.check_output(command, text=True).split()[:2] == ["step", "a.c:1"]


def test_processes_have_their_command_lines(hwtally):
    script = "sleep 0.5 0.01; true"
    hwtally(*RECORD, "--json", "p.json", "sh", "-c", script)
    hwtally("report", "--json", "again.json", "p.json")
    for path in ("p.json", "again.json"):
        processes = support.load_results(path)["measurements"][0]["profile"]["processes"]
        assert [p["command"] for p in processes] == [["sh", "-c", script], ["sleep", "0.5", "0.01"]]
