"""Demangling, builds and instructions on the model of a Mac. LLVM's tools stand for Xcode's."""

import os
import pathlib
import re
import shutil
import subprocess

import pytest

from test_mac_record import BASE, BY_TIME, MAP, install_atos, record, spend, write_program

ESCAPED = "_$LT$app..Grid$LT$T$GT$$u20$as$u20$app..Fill$GT$::fill"
# What atos prints, what binutils makes of that, and what LLVM does.
NAMES = [
    (f"{ESCAPED}::h0123456789abcdef", "<app::Grid<T> as app::Fill>::fill", ESCAPED),
    ("app::plain::h0123456789abcdef", "app::plain", "app::plain"),
    ("_RNvCs1234_3app4poke", "app::poke", "app::poke"),
    ("__RNvCs1234_3app4peek", "app::peek", "app::peek"),
    ("__ZN2ns3dotEi", "ns::dot(int)", "ns::dot(int)"),
    ("_Reset", "_Reset", "_Reset"),
    ("__Zeal", "__Zeal", "__Zeal"),
]


def find(program):
    """Debian keeps some of LLVM's tools only beside clang's real path."""
    folder = os.path.dirname(os.path.realpath(shutil.which("clang") or "/none"))
    found = shutil.which(program) or shutil.which(program, path=folder)
    return found or pytest.skip(f"needs {program}")


@pytest.mark.parametrize("has_binutils", [True, False])
def test_demangling(mac, has_binutils):
    machine = install_atos(mac("m1"))
    folder = pathlib.Path(machine.environment["XNU_MODEL"])
    (folder / "xcode-c++filt").symlink_to(find("llvm-cxxfilt"))
    if has_binutils:
        (folder / "binutils-c++filt").symlink_to(find("c++filt"))
    write_program("prog", thin=[(256 * i, 256, [(row[0], None)]) for i, row in enumerate(NAMES)])
    steps = " ".join(spend(i + 1, BASE + 256 * i + 16) for i in range(len(NAMES)))
    run = record(machine, BY_TIME, f"{MAP} {steps}")
    assert run.stacks == {row[1 if has_binutils else 2]: i + 1 for i, row in enumerate(NAMES)}
    assert ("brew install binutils" in run.warnings) != has_binutils


def build_macho(name, factor=3, architecture="arm64"):
    """A real Mach-O file, with the stand-in's symbols after it. Returns the offset of work()."""
    find("ld64.lld")
    source = f"int work(int x) {{ return x * {factor}; }} int main(void) {{ return work(2); }}"
    target = ["-target", f"{architecture}-apple-macos12", "-fuse-ld=lld", "-nostdlib"]
    command = [find("clang"), *target, "-xc", "-", "-o", name]
    subprocess.run(command, input=source, text=True, check=True)
    listed = subprocess.check_output([find("llvm-nm"), name], text=True)
    return int(re.search(r"(\w+) T _work", listed)[1], 16) - 0x100000000


def add_symbols(name, **symbols):
    write_program(name, pathlib.Path(name).read_bytes(), **symbols)


def uuids(name):
    listed = subprocess.check_output([find("llvm-dwarfdump"), "--uuid", name], text=True)
    return "".join(re.findall(r"UUID: (\S+)", listed)).replace("-", "").lower()


@pytest.mark.parametrize("has_uuid", [True, False])
def test_a_program_that_was_written_over_lends_no_names(mac, has_uuid):
    machine = install_atos(mac("m1"))
    for name, factor in [("prog", 3), ("other", 5)]:
        pathlib.Path(name).write_text("")
        if has_uuid:
            build_macho(name, factor)
        add_symbols(name, thin=[(0, 0x8000, [(f"in_{name}", None)])])
    inode = os.stat("prog").st_ino
    overwrite = f"await-reader fork run {shutil.which('cp')} other prog end"
    steps = f"{MAP} {spend(3, BASE + 16)} {overwrite} exec {MAP} {spend(2, BASE + 32)}"
    run = record(machine, BY_TIME, steps)
    assert os.stat("prog").st_ino == inode and run.stacks == {"prog+0x10": 3, "in_other": 2}
    assert "prog was replaced" in run.warnings and "modules" not in run.profile


@pytest.mark.parametrize("is_universal", [False, True])
def test_the_uuid_and_the_instructions(mac, is_universal):
    machine = install_atos(mac("m1"))
    start, part = build_macho("prog"), 0
    thin = pathlib.Path("prog").read_bytes()
    listing = subprocess.check_output(
        [find("llvm-objdump"), "--disassemble-symbols=_work", "--no-show-raw-insn", "prog"],
        text=True,
    )
    if is_universal:
        build_macho("intel", architecture="x86_64")
        subprocess.run(
            [find("llvm-lipo"), "-create", "intel", "prog", "-output", "prog"], check=True
        )
        part = pathlib.Path("prog").read_bytes().index(thin)
    expected = uuids("prog")
    add_symbols("prog", **{"arm64" if part else "thin": [(start, 64, [("work", None)])]})
    steps = f"map=x:{BASE}:0x8000:{part}:prog {spend(3, BASE + start + 4)} {spend(1, BASE + start)}"
    assert record(machine, BY_TIME, steps).profile["modules"][0]["build_id"] == expected
    os.symlink(find("llvm-objdump"), "objdump")
    shown = machine("report", "--annotate", "work", "out.json", env={"PATH": os.getcwd()}).stdout
    rows = re.findall(r"^ +(\S+%)?.* (1000\w+)  (\w+)", shown, re.MULTILINE)
    assert [row[1:] for row in rows] == re.findall(r"^(\w+): +\t(\w+)", listing, re.MULTILINE)
    assert [row[0] for row in rows[:3]] == ["25.0%", "75.0%", ""]


def test_code_made_at_run_time_gets_no_advice_that_needs_linux(mac):
    run = record(mac("m1"), BY_TIME, f"map=x:{BASE}:0x1000 {spend(2, BASE + 16)}")
    assert "only on Linux" in run.warnings and "perf-PID" not in run.warnings
