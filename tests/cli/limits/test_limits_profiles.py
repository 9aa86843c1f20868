"""The limits of docs/limits.md on what record keeps, and on how profiles are shown."""

import json
import os
import pathlib
import re
import shutil
import subprocess

import pytest

import host
import support
import written_profiles
from comparing import squeezed
from simulating import SIMULATE, build, needs_simulator, profiles

FAULTS = ("-e", "page-faults", "-c", 1)
TOUCH = """
#define TOUCH(pages) for (int i = 0; i < (pages); i++) \\
    *(volatile char *)mmap(0, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1
"""
# The argument is the number of frames of down between main and leaf.
RECURSION = """
NOINLINE void leaf(void) { WORK; }
NOINLINE void down(int depth) { if (depth > 1) down(depth - 1); else leaf(); __asm__(""); }
int main(int argc, char **argv) { down(atoi(argv[1])); __asm__(""); }
"""


def sampled(hwtally, *arguments):
    hwtally("record", *FAULTS, "--json", "out.json", *arguments)
    return support.load_results("out.json")["measurements"][0]


def heaviest(measurement):
    """The functions of the heaviest stack, the innermost first."""
    profile = measurement["profile"]
    stack = max(profile["stacks"], key=lambda stack: stack["value"])
    return [profile["frames"][i].get("function") for i in stack["frames"]]


@needs_simulator
def test_a_simulated_stack_of_400_calls(hwtally):
    program = build(RECURSION, "prog", "-O1", "-DWORK=SPIN(5000000)")

    def stack(depth):
        return heaviest(profiles(hwtally, program, depth)["instructions"])

    assert stack(399) == ["leaf", *["down"] * 399, "main"]
    assert stack(400) == ["leaf", *["down"] * 400]


@host.needs_perf_event
@pytest.mark.parametrize("unwind, limit", [("dwarf", 512), ("fp", 127)])
def test_a_sampled_stack(hwtally, unwind, limit):
    flags = ["-O0", "-fno-omit-frame-pointer", "-DWORK=TOUCH(100)"]
    program = build(TOUCH + RECURSION, "prog", *flags)

    def stack(depth):
        return heaviest(sampled(hwtally, "--unwind", unwind, program, depth))

    assert stack(limit - 2) == ["leaf", *["down"] * (limit - 2), "main"]
    assert stack(limit - 1) == ["leaf", *["down"] * (limit - 1)]
    cause = {"dwarf": "over 512 calls deep", "fp": "deeper than the kernel follows"}[unwind]
    assert cause in " ".join(sampled(hwtally, "--unwind", unwind, program, limit)["warnings"])


@host.needs_perf_event
@host.needs(shutil.which("c++filt"), "c++filt")
def test_a_rust_symbol_of_32000_bytes(hwtally):
    def name(size):
        """Only as Rust's does $LT$ become <."""
        part = "a$LT$".ljust(size - 28, "b")
        symbol = f"_ZN{len(part)}{part}17h0123456789abcdefE"
        assert len(symbol) == size
        source = f'void hot(void) __asm__("{symbol}"); NOINLINE void hot(void) {{ TOUCH(200); }}'
        program = build(TOUCH + source + "int main() { hot(); }", "prog", "-g0")
        return heaviest(sampled(hwtally, "--unwind", "fp", program))[0]

    assert name(32000).startswith("a<bbb")
    assert "a$LT$bbb" in name(32001)


@needs_simulator
@host.needs(shutil.which("objdump"), "objdump")
@pytest.mark.parametrize("copies", [8, 9])
def test_8_copies_are_annotated(hwtally, copies):
    source = "static inline __attribute__((always_inline)) void spin(long n) { SPIN(n); }\n"
    for i in range(copies):
        source += f"NOINLINE void copy{i}(void) {{ spin({1000 * (20 - i)}); }}\n"
    source += "int main() {" + "".join(f"copy{i}();" for i in range(copies)) + "}"
    profiles(hwtally, build(source))
    text = squeezed(hwtally("report", "--annotate", "spin", "out.json").stdout)
    assert text.count("Instructions: spin") == 8
    assert [i for i in range(copies) if hex(1000 * (20 - i)) in text] == list(range(8))
    assert ("1 more, with less" in text) == (copies > 8)


@host.needs_perf_event
@pytest.mark.parametrize("size", [65536, 65537])
def test_a_command_line_of_64_kib(hwtally, size):
    """Only a process with samples is kept, and a fork makes the shell fault."""
    for name in ("go", "back"):
        os.mkfifo(name)
    words = ["sh", "-c", "echo; read line <go; (:); echo >back; read line"]
    words.append("x" * (size - 1 - sum(len(word) + 1 for word in words)))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with host.running(subprocess.Popen(words, **pipes)) as process:
        process.stdout.readline()
        sampled(hwtally, "-p", process.pid, "--", "sh", "-c", "echo >go; read line <back")
    text = pathlib.Path("out.json").read_text()
    assert (words[-1] in text, "xxxx" in text) == (size == 65536,) * 2


def source_on_page(hwtally, path):
    page = hwtally("report", "--html", "-", path).stdout
    return json.loads(re.search('id="data"[^>]*>(.*?)</script>', page, re.S)[1])["view"]["sources"]


@pytest.mark.parametrize("last, kept", [("z", "z"), ("zz", "z"), ("\u00e9", "")])
def test_a_line_of_1000_bytes_and_of_300_on_the_page(hwtally, last, kept):
    path = written_profiles.save(written_profiles.make([("t", "poke", 9)]))
    pathlib.Path("prog.c").write_text("x" * 999 + last, encoding="utf-8")
    assert f"| {'x' * 999}{kept} |" in hwtally("report", "--lines", "--markdown", "-", path).stdout
    pathlib.Path("prog.c").write_text("x" * 299 + last, encoding="utf-8")
    assert source_on_page(hwtally, path)[0]["lines"] == [[1, "x" * 299 + kept]]


@pytest.mark.parametrize("files", [400, 401, 4000])
def test_the_page_holds_the_400_hottest_files(hwtally, files):
    results = written_profiles.make([("t", f"f{i:04}", 5000 - i) for i in range(files)])
    for i, frame in enumerate(results["measurements"][0]["profile"]["frames"]):
        frame.update(function="poke", file=f"{i}.c", line=1)
        pathlib.Path(frame["file"]).write_text(f"line of {i}")
    held = source_on_page(hwtally, written_profiles.save(results))
    assert [file["lines"] for file in held] == [[[1, f"line of {i}"]] for i in range(400)]


@pytest.mark.parametrize("lines", [5792, 5793])
def test_lines_that_moved_are_followed_up_to_2_to_the_25_pairs(hwtally, lines):
    results = written_profiles.make([("t", f"f{i:04}", 10 + i) for i in range(lines)])
    for name in ("old.json", "new.json"):
        for frame in results["measurements"][0]["profile"]["frames"]:
            frame.update(function="poke", line=frame["line"] + 1)
        written_profiles.save(results, name)
    text = squeezed(hwtally("diff", "--lines", "old.json", "new.json").stdout)
    assert ("No line's count has changed" in text) == (lines**2 <= 2**25)
    assert ("matched by number" in text) == (lines**2 > 2**25)


@needs_simulator
@pytest.mark.parametrize("lines", [5700, 5800])
def test_a_cause_says_when_its_lines_were_matched_by_number(hwtally, lines):
    source = "volatile int v; int main() {\n%s" + "v++;\n" * lines + "}"
    old = build(source % "", "old/app", "-O0")
    new = build(source % "SPIN(100000);\n", "new/app", "-O0")
    text = squeezed(hwtally("compare", *SIMULATE, old, new).stdout)
    assert "SPIN(100000)" in text and ("matched by number" in text) == (lines > 5793)
