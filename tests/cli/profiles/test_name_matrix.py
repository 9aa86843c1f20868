"""Every instruction's function, inlined frames and lines, against binutils and LLVM.

The programs are not run: programs/namer.c gives each offset to the code that record uses.
"""

import collections
import json
import os
import pathlib
import platform
import random
import re
import resource
import subprocess

import pytest

import host
from recording import require

pytestmark = host.needs_linux

HEADER = """static inline int square(int x) { return x * x; }
static inline int mix(int x, int y) {
    int z = square(x) ^ y;
    return z + square(z >> 3);
}
struct shared { int one, two; struct shared *next; char name[32]; };
"""

LIBRARY = """#include "inner/mix.h"
extern volatile int sink;
__attribute__((noinline)) static int step(int x) { return mix(x, sink); }
int work(struct shared *s) {
    int sum = 0;
    for (int i = 0; i < s->one; i++) {
        int part = step(i);
        sum += mix(part, sink);
    }
    return sum;
}
#define TEN(x) x x x x x x x x x x
void unused(void) { TEN(TEN(TEN(sink += 3;))) }
"""

MAIN = """#include "inner/mix.h"
#include <stdlib.h>
volatile int sink;
int work(struct shared *);
__attribute__((noinline)) static int step(int x) { return square(x + sink); }
int main(int count, char **words) {
    struct shared s = {atoi(*words)};
    if (work(&s) == mix(count, sink))
        abort();
    return step(count);
}
"""

CXX = """#include <algorithm>
volatile int sink;
namespace shapes {
template <class T> struct Grid {
    T cells[64];
    __attribute__((noinline)) T best() const { return *std::max_element(cells, cells + sink); }
    virtual ~Grid() { sink = std::min(cells[0], cells[1]); }
};
}
static inline __attribute__((always_inline)) int pick(int x) { return std::max(x, +sink); }
int main() {
    shapes::Grid<int> grid{};
    auto apart = [&](int x) __attribute__((noinline)) { return pick(grid.cells[x]); };
    try {
        std::sort(grid.cells, grid.cells + sink);
        if (sink) throw 1;
    } catch (int) { return apart(sink); }
    return grid.best();
}
"""

RUST = """struct Grid<T> { cells: Vec<T> }
trait Sum { fn sum(&self) -> usize; }
impl Sum for Grid<String> {
    #[inline(never)]
    fn sum(&self) -> usize { self.cells.iter().map(|cell| cell.len() * 3).sum() }
}
fn main() { println!("{}", Grid { cells: std::env::args().collect() }.sum()); }
"""

GO = """package main
type grid struct{ cells []int }
func square(x int) int { return x * x }
func (g *grid) sum() (sum int) {
    for _, cell := range g.cells { sum += square(cell) }
    return
}
func main() { println((&grid{make([]int, 9)}).sum()) }
"""

# Of a large program only so many are checked, besides those of the functions that are ours.
MOST_ADDRESSES = 500
OURS = r"(main|work|step|typed|local)$|_ZZ4main"


def shell(script):
    """Skips the test if a program that the script starts a command with is missing."""
    for program in re.findall(r"(?:^|&& |\| )([a-z][\w.+-]*) ", script):
        require(program)
    subprocess.run(script, shell=True, check=True)


def output_of(*command, given=()):
    require(command[0])
    lines = "".join(f"{line}\n" for line in given)
    return subprocess.check_output(command, input=lines, text=True, stderr=subprocess.DEVNULL)


def build_c(compiler="gcc", flags=""):
    if "-fuse-ld" in flags:
        require("ld." + re.search(r"-fuse-ld=(\w+)", flags)[1])
    os.makedirs("src/inner", exist_ok=True)
    for name, text in {"inner/mix.h": HEADER, "library.c": LIBRARY, "main.c": MAIN}.items():
        pathlib.Path("src", name).write_text(text)
    shell(f"{compiler} -O2 -g src/main.c src/library.c -o prog {flags}")


def instructions(path):
    """The offset, and objdump's label, of each instruction's address. Padding is left out."""
    found, label, shift = {}, None, 0
    for line in output_of("objdump", "-dF", "--no-show-raw-insn", path).splitlines():
        if head := re.match(r"(\w+) <(.*)> \(File Offset: (\w+)\):", line):
            label, shift = head[2], int(head[3], 16) - int(head[1], 16)
        elif (row := re.match(r" *(\w+):\t", line)) and not re.search("nop|xchg +%ax|int3", line):
            found[int(row[1], 16)] = (int(row[1], 16) + shift, label)
    step = len(found) // MOST_ADDRESSES + 1
    kept = enumerate(found.items())
    return dict(item for i, item in kept if i % step == 0 or re.match(OURS, item[1][1]))


def frame(name, file, line):
    """An unknown name is "", and an unknown place is None."""
    name = "" if name == "??" else name
    # The tools put a relative folder of compilation before a path twice.
    file = os.path.normpath(file) if os.path.isabs(file) else os.path.basename(file)
    return (name, (file, int(line)) if int(line) else None)


def by_llvm(path, addresses):
    options = ["--output-style=JSON", "--no-demangle", f"--obj={path}"]
    answers = output_of("llvm-symbolizer", *options, given=map(hex, addresses)).splitlines()
    return [
        [frame(f["FunctionName"], f["FileName"], f["Line"]) for f in json.loads(answer)["Symbol"]]
        for answer in answers
    ]


def by_binutils(path, addresses):
    text = "\n" + output_of("addr2line", "-aife", path, given=map(hex, addresses))
    pair = r"\n(.*)\n(.*):(\d+|\?)"
    return [
        [frame(name, file, line.replace("?", "0")) for name, file, line in re.findall(pair, answer)]
        for answer in re.split(r"\n0x\w+", text)[1:]
    ]


def by_hwtally(path, offsets):
    command = [os.environ["NAMER"], os.path.abspath(path)]
    given = "".join(f"{offset}\n" for offset in offsets)
    run = subprocess.run(command, input=given, errors="replace", capture_output=True, check=True)
    chains = collections.defaultdict(list)
    for offset, *rest in (line.split("\t") for line in run.stdout.split("\n")[:-1]):
        chains[int(offset)].append(frame(*rest))
    return [chains[offset] for offset in offsets], run.stderr


def spellings(path, chains):
    """For each name in the chains, how it and every alias of it are written in source."""
    symbols = re.findall(r"^(\w+) [tTwWi] (.*)", output_of("nm", path), re.MULTILINE)
    names = sorted({name for chain in chains for name, _ in chain} | {n for _, n in symbols})
    bare = [re.sub(r"\.llvm\.\d+$|@(?!plt).*", "", name) for name in names]
    filtered = output_of("c++filt", "-i", given=bare).splitlines()
    plain = {n: f if b[:2] in ("_Z", "_R") else b for n, b, f in zip(names, bare, filtered)}
    at_address, found = collections.defaultdict(set), {name: {plain[name]} for name in names}
    for address, name in symbols:
        at_address[address].add(plain[name])
    for address, name in symbols:
        found[name] |= at_address[address]
    return found


def check(path="prog", original=None, addresses=None):
    """Checks `path` against what the tools say of `original`, which it was made from.

    The tools differ here and there, and then either's answer will do. Returns the chains.
    """
    original = original or path
    code = addresses or instructions(original)
    ours, warnings = by_hwtally(path, [offset for offset, _ in code.values()])
    llvm, binutils = by_llvm(original, code), by_binutils(original, code)
    written = spellings(original, llvm + binutils)

    def agrees(chain, theirs):
        return len(chain) == len(theirs) and all(
            name in written[their_name] and place == their_place
            for (name, place), (their_name, their_place) in zip(chain, theirs)
        )

    wrong = [
        (hex(address), chain, one, other)
        for (address, (_, label)), chain, one, other in zip(code.items(), ours, llvm, binutils)
        # Only objdump names stubs, and test_names.py compares those.
        if not re.search(r"plt\b", label) and not agrees(chain, one) and not agrees(chain, other)
    ]
    assert not warnings and not wrong, f"{len(wrong)} differ: " + "\n".join(map(str, wrong[:5]))
    return ours


def check_c(*arguments):
    """The tools would agree with a namer that knew nothing, if they knew nothing either."""
    chains = check(*arguments)
    assert any([name for name, _ in chain[:2]] == ["square", "mix"] for chain in chains)
    assert any(chain[0][1] == (os.path.abspath("src/inner/mix.h"), 1) for chain in chains)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    [
        "-gdwarf-2",
        "-gdwarf-4",
        "-gdwarf-5",
        "-gdwarf-5 -gdwarf64",
        "-g3 -gz",
        "-no-pie",
        "-static",
        "-shared -fPIC",
        "-fuse-ld=gold",
        "-fuse-ld=lld",
        "-fuse-ld=mold",
    ],
)
def test_c(compiler, flags):
    build_c(compiler, flags)
    check_c()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_split_units(compiler, version):
    """The tools miss some of gcc's inlined frames here, so they read the same code unsplit."""
    build_c(compiler, version)
    os.rename("prog", "original")
    build_c(compiler, f"{version} -gsplit-dwarf")
    check_c("prog", "original")


@pytest.mark.parametrize("compiler, flags", [("gcc", ""), ("clang", "-fuse-ld=lld")])
def test_link_time_optimisation(compiler, flags):
    build_c(compiler, f"-flto {flags}")
    check_c()


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_discarded_code_lends_no_lines(linker):
    """unused() is left at address 0, and is long enough to reach over the real code."""
    build_c("gcc", f"-ffunction-sections -Wl,--gc-sections -fuse-ld={linker}")
    chains, _ = by_hwtally("prog", [offset for offset, _ in instructions("prog").values()])
    frames = {found for chain in chains for found in chain}
    lines = {place[1] for _, place in frames if place and place[0].endswith("library.c")}
    assert {3, 7, 8} <= lines <= set(range(3, 12)) and "unused" not in dict(frames)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -gdwarf-4 -fdebug-types-section"])
def test_cxx(compiler, flags):
    pathlib.Path("main.cc").write_text(CXX)
    shell(f"{compiler} -g {flags} main.cc -o prog")
    chains = check()
    assert "shapes::Grid<int>::best() const" in {chain[-1][0] for chain in chains}
    assert any("pick" in chain[0][0] and "operator()" in chain[-1][0] for chain in chains)


@pytest.mark.parametrize("flags", ["", "-Csymbol-mangling-version=v0"])
def test_rust(flags):
    pathlib.Path("app.rs").write_text(RUST)
    shell(f"rustc -g -O {flags} app.rs -o prog")
    assert max(map(len, check())) > 4


def test_go():
    pathlib.Path("app.go").write_text(GO)
    shell("go build -o prog app.go")
    assert any(len(chain) > 1 for chain in check())


SPLIT = "objcopy --only-keep-debug prog prog.dbg && objcopy -S --add-gnu-debuglink=prog.dbg prog"


@pytest.mark.parametrize(
    "flags, ship",
    [
        ("", SPLIT),
        ("-Wl,--build-id=none", SPLIT),
        ("-gz", f"{SPLIT} && mkdir .debug && mv prog.dbg .debug"),
        ("", SPLIT.replace("-S", "-g")),
        ("", "objcopy --only-keep-debug prog prog.debug && strip prog"),
        ("", "objcopy --compress-debug-sections=zlib-gnu prog"),
        ("", "objcopy --compress-debug-sections=zstd prog"),
        ("", "dwz prog"),
        ("", "cp prog twin && dwz -m common prog twin"),
        ("-gdwarf-4", f"cp prog twin && dwz -m $PWD/common prog twin && {SPLIT}"),
    ],
    ids="link link-crc dot-debug with-symbols unlinked zdebug zstd dwz dwz-common dwz-link".split(),
)
def test_ways_to_ship_debug_information(flags, ship):
    if "zstd" in ship and "zstd" not in output_of("objcopy", "--help"):
        pytest.skip("needs an objcopy with zstd")
    build_c("gcc", flags)
    shell(f"cp prog original && {ship}")
    check_c("prog", "original")


def names_and_places(path, original):
    code = instructions(original).values()
    chains, warnings = by_hwtally(path, [offset for offset, _ in code])
    frames = [found for chain in chains for found in chain]
    return {name for name, _ in frames if "@" not in name}, {p for _, p in frames if p}, warnings


@pytest.mark.parametrize(
    "flags, name", [("", "prog.dbg"), ("-Wl,--build-id=none", "prog.dbg"), ("", "prog.debug")]
)
def test_a_debug_file_of_another_build_is_not_used(flags, name):
    build_c("gcc", f"{flags} -Dwork=other")
    shell("objcopy --only-keep-debug prog other")
    build_c("gcc", flags)
    shell(f"cp prog original && {SPLIT if name == 'prog.dbg' else 'strip prog'} && mv other {name}")
    assert names_and_places("prog", "original")[:2] == ({""}, set())


def test_nor_one_that_nothing_can_confirm():
    build_c("gcc", "-Wl,--build-id=none")
    shell("cp prog prog.debug && strip prog")
    assert names_and_places("prog", "prog.debug")[:2] == ({""}, set())


def test_nor_a_common_file_of_another_build():
    build_c("gcc", "-Dsquare=other")
    shell("cp prog twin && dwz -m other prog twin")
    build_c()
    shell("cp prog twin && dwz -m common prog twin && mv other common")
    names, places, warnings = names_and_places("prog", "prog")
    assert "work" in names and "other" not in names and not places and "dwz" in warnings


def test_a_package_of_split_units_gives_lines_and_says_what_is_missing():
    build_c("clang", "-gdwarf-4 -gsplit-dwarf")
    expected = {chain[0][1] for chain in check()} - {None}
    shell("llvm-dwp *.dwo -o prog.dwp && rm *.dwo")
    names, places, warnings = names_and_places("prog", "prog")
    assert "work" in names and places >= expected
    assert ("square" in names) != ("a .dwp file needs" in warnings)


def test_symbols_kept_in_gnu_debugdata():
    build_c("gcc", "-g0")
    shell("cp prog original && objcopy --only-keep-debug prog mini && xz mini")
    shell("objcopy -S --add-section .gnu_debugdata=mini.xz prog")
    assert "step" in {chain[0][0] for chain in check("prog", "original")}


def test_an_exported_name_does_not_spread_over_stripped_code():
    build_c("gcc", "-g0 -shared -fPIC")
    shell("strip prog -o bare")
    code = instructions("prog").values()
    chains, _ = by_hwtally("bare", [offset for offset, _ in code])
    pairs = {(label, chain[0][0]) for (_, label), chain in zip(code, chains) if "plt" not in label}
    assert {pair for pair in pairs if pair[1]} == {(n, n) for n in ("main", "work", "unused")}


def test_assembly_without_sizes():
    labels = ".text\n.globl typed\n.type typed, %function\ntyped: ret; ret\nlocal: ret; ret\n"
    pathlib.Path("bare.s").write_text(labels + '.section .note.GNU-stack, ""\n')
    shell("gcc -c bare.s")
    build_c("gcc", "bare.o")
    assert {"typed", "local"} <= {chain[0][0] for chain in check()}


@host.needs(platform.machine() == "x86_64", "x86-64")
def test_32_bits():
    pathlib.Path("stdlib.h").write_text("#define atoi(text) *text\n#define abort() sink++\n")
    build_c("gcc", "-m32 -I. -nostdlib -static -Wl,-emain")
    check_c()


def test_the_c_library_by_its_build_id():
    maps = pathlib.Path("/proc/self/maps").read_text()
    libc = (re.findall(r"/\S+/libc\.so\.6", maps) or [pytest.skip("needs glibc")])[0]
    digits = re.search(r"Build ID: (..)(\w+)", output_of("readelf", "-n", libc))
    debug = f"/usr/lib/debug/.build-id/{digits[1]}/{digits[2]}.debug"
    if not os.path.exists(debug):
        pytest.skip("needs libc6-dbg")
    # A library's code has the same offsets as addresses.
    symbols = re.findall(r"^(\w+) (\w+) [tT] (.*)", output_of("nm", "-S", debug), re.MULTILINE)
    middles = {int(start, 16) + int(size, 16) // 2: name for start, size, name in symbols[::20]}
    chains = check(libc, debug, {address: (address, name) for address, name in middles.items()})
    assert sum(len(chain) > 1 for chain in chains) > 20


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_a_damaged_line_table_costs_only_lines(version):
    build_c("gcc", version)
    shell("objcopy --dump-section .debug_line=lines prog")
    whole, table = pathlib.Path("prog").read_bytes(), pathlib.Path("lines").read_bytes()
    offsets = [offset for offset, label in instructions("prog").values() if label == "work"]
    chance = random.Random(1)
    for _ in range(50):
        damaged = bytes(chance.choice([0, 0xFF, 0x80, *[byte] * 150]) for byte in table)
        pathlib.Path("damaged").write_bytes(whole.replace(table, damaged))
        assert {chain[-1][0] for chain in by_hwtally("damaged", offsets)[0]} == {"work"}


@host.needs_no_sanitizer
def test_time_grows_with_the_program_and_not_its_square():
    def seconds_for(count):
        function = ".type f{0}, %function\nf{0}: ret\n.size f{0}, . - f{0}\n"
        pathlib.Path("many.s").write_text("".join(map(function.format, range(count))))
        # With -g the assembler describes each function.
        shell("gcc -g -nostdlib -shared many.s -o many.so")
        symbols = re.findall(r"^(\w+) t (f\d+)", output_of("nm", "many.so"), re.MULTILINE)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        chains, _ = by_hwtally("many.so", [int(address, 16) for address, _ in symbols])
        assert [chain[0][0] for chain in chains] == [name for _, name in symbols]
        assert all(chain[0][1] for chain in chains)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    assert seconds_for(20000) < 20 * seconds_for(2000) + 0.5
