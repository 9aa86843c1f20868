"""report --annotate's instructions, and the build ids that guard them."""

import collections
import os
import pathlib
import re
import shutil
import subprocess

import pytest

import host
import support
from recording import FAULTS, build, line_of, record, require
from simulating import needs_simulator

pytestmark = host.needs_perf_event

Row = collections.namedtuple("Row", "shares line text")


@pytest.fixture(autouse=True)
def has_objdump():
    require("objdump")


def annotate(hwtally, function, *options, **keywords):
    """The rows of instructions by address, and the notes."""
    shown = hwtally("report", "--annotate", function, *options, "profile.json", **keywords).stdout
    rows = {}
    for line in shown.partition("Instructions:")[2].splitlines():
        if found := re.match(r"((?: +\S+% +±\S+)*) +(\d+)? +([\da-f]{3,})  (\S.*)", line):
            shares = [float(share) for share in re.findall(r"([\d.]+)%", found[1])]
            rows[int(found[3], 16)] = Row(shares, found[2], found[4])
    return rows, " ".join(shown.split())


def by_objdump(path, function):
    """Each instruction's mnemonic, by address."""
    command = ["objdump", f"--disassemble={function}", "--no-show-raw-insn", path]
    listing = subprocess.check_output(command, text=True)
    return {int(a, 16): word for a, word in re.findall(r"^ *(\w+):\t(\S+)", listing, re.MULTILINE)}


def mnemonics(rows):
    return {address: row.text.split()[0] for address, row in rows.items()}


@pytest.mark.parametrize("flags", ["-g", "-g -no-pie", "-g0", "-g -Wl,--build-id=none"])
def test_the_faults_are_beside_the_store(hwtally, flags):
    build(*flags.split())
    p = record(hwtally, *FAULTS, "./prog", "touch")
    rows, _ = annotate(hwtally, "touch")
    assert mnemonics(rows) == by_objdump("prog", "touch")
    store = max(rows.values(), key=lambda row: row.shares)
    assert store.shares == pytest.approx([100 * p.hottest().value / p.event["value"]] * 2, abs=0.06)
    assert re.match("movb|strb", store.text)
    assert store.line == (None if flags == "-g0" else str(line_of("the call")))


def test_a_call_has_its_callees_total(hwtally):
    build()
    p = record(hwtally, *FAULTS, "./prog", "threads")
    rows, _ = annotate(hwtally, "touch_as")
    (call,) = (row for row in rows.values() if row.text.endswith("<touch>"))
    assert call.shares == pytest.approx([0, 100 * p.under("touch") / p.event["value"]], abs=0.06)


def test_inlined_and_stripped_code(hwtally):
    whole = by_objdump(build(), "touch")
    record(hwtally, *FAULTS, "./prog", "touch")
    rows, text = annotate(hwtally, "poke")
    assert "poke, as it was inlined in" in text and set() < rows.keys() < whole.keys()
    subprocess.run(["strip", "prog"], check=True)
    assert mnemonics(annotate(hwtally, "touch")[0]) == whole
    start = record(hwtally, *FAULTS, "./prog", "touch").hottest().frames[0]["offset"]
    assert mnemonics(annotate(hwtally, f"prog+{start:#x}")[0]) == whole


def test_the_build_id_is_the_linkers(hwtally):
    build("-Wl,--build-id=0x0123456789abcdef")
    modules = record(hwtally, *FAULTS, "./prog", "touch").raw["modules"]
    assert {"path": os.path.abspath("prog"), "build_id": "0123456789abcdef"} in modules


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_another_builds_instructions_are_never_shown(hwtally, build_id):
    def note(*files):
        rows, text = annotate(hwtally, "touch", *files)
        assert not rows
        return text

    build(f"-Wl,--build-id={build_id}")
    record(hwtally, "-n", "same", *FAULTS, "./prog", "touch")
    shutil.copy("profile.json", "first.json")
    assert annotate(hwtally, "touch", "first.json")[0]
    build(f"-Wl,--build-id={build_id}", "-O2")
    assert "prog has been rebuilt" in note()
    record(hwtally, "-n", "same", *FAULTS, "./prog", "touch")
    assert "not of one known build" in note("first.json")
    os.remove("prog")
    os.mkfifo("prog")
    assert "prog cannot be read here" in note()


def test_without_objdump(hwtally):
    build()
    record(hwtally, *FAULTS, "./prog", "touch")
    assert "comes with binutils" in annotate(hwtally, "touch", env={"PATH": os.getcwd()})[1]


TWO_CALLERS = """volatile int sink;
static inline __attribute__((always_inline)) void add(int n) { while (n--) sink += n; }
__attribute__((noinline)) void often(void) { add(3000000); }
__attribute__((noinline)) void seldom(void) { add(1000000); }
int main(void) { often(); seldom(); }
"""


@needs_simulator
@pytest.mark.parametrize("options", [[], ["--no-inline"]])
def test_simulated_instructions_go_to_the_function_that_they_are_in(hwtally, options):
    pathlib.Path("two.c").write_text(TWO_CALLERS)
    subprocess.run("cc -O1 -g two.c -o prog".split(), check=True)
    record(hwtally, "--simulate", "./prog")
    for function, share in [("often", 75), ("seldom", 25)]:
        rows, _ = annotate(hwtally, function, *options)
        assert mnemonics(rows) == by_objdump("prog", function)
        assert sum(sum(row.shares) for row in rows.values()) == pytest.approx(share, abs=1)
    hwtally("report", "--no-inline", "--json", "folded.json", "profile.json")
    raw = support.load_results("folded.json")["measurements"][0]["profile"]
    by_instruction, by_stack = collections.Counter(), collections.Counter()
    for frame, _, value in raw["instructions"]:
        by_instruction[frame] += value
    for stack in raw["stacks"]:
        by_stack[stack["frames"][0]] += stack["value"]
    assert by_instruction == by_stack


@needs_simulator
def test_the_code_around_an_inlined_function_adds_nothing_to_it(hwtally):
    pathlib.Path("one.c").write_text(
        "volatile long sink;\n"
        "static inline void bump(void) { sink++; }\n"
        "int main(void) { for (long i = 0; i < 1000000; i++) bump(); }"
    )
    build(source="one.c")
    p = record(hwtally, "--simulate", "./prog")
    rows, _ = annotate(hwtally, "bump")
    share = 100 * sum(s.value for s in p.stacks if s.names[0] == "bump") / p.event["value"]
    assert 20 < share < 80
    assert sum(sum(row.shares) for row in rows.values()) == pytest.approx(share, abs=1)
