"""The names that record gives to code, however that was written, linked, loaded or replaced."""

import os
import pathlib
import platform
import re
import resource
import shutil
import subprocess
import sys

import pytest

import host
from recording import FAULTS, PAGES, build, line_of, record, require
from simulating import needs_simulator

pytestmark = host.needs_perf_event

CLOCK = ("-e", "task-clock")


@pytest.fixture(scope="module")
def prog(tmp_path_factory):
    return build(output=tmp_path_factory.mktemp("built") / "prog")


def test_a_library_that_was_loaded_and_closed(hwtally, prog):
    plugin = build("-shared", "-fPIC", output="plugin.so")
    stack = record(hwtally, *FAULTS, prog, "plugin").hottest()
    assert (stack.value, stack.names[:4]) == (PAGES, ["poke", "touch", "touch_as", "plugin"])
    assert [frame["module"] for frame in stack.frames[2:4]] == [plugin, prog]


def test_stripped_code_and_its_separate_debug_file(hwtally, prog):
    require("objcopy")
    subprocess.run(["objcopy", "--only-keep-debug", prog, "elsewhere"], check=True)
    os.rename("elsewhere", "bare.debug")
    subprocess.run(["objcopy", "-S", "--add-gnu-debuglink=bare.debug", prog, "bare"], check=True)
    frame = record(hwtally, *FAULTS, "./bare", "touch").hottest().frames[0]
    assert (frame["function"], frame["line"]) == ("poke", line_of("the fault"))

    os.remove("bare.debug")
    p = record(hwtally, *FAULTS, "./bare", "touch")
    frame = p.hottest().frames[0]
    assert set(frame) - {"instruction"} == {"module", "offset"}
    assert f"bare+{frame['offset']:#x}" in p.text


def test_cxx_names(hwtally):
    stack = record(hwtally, *FAULTS, build("-x", "c++", compiler="c++"), "threads").hottest()
    assert stack.names[1:3] == ["touch()", "touch_as(void*)"]


RUST = """struct Grid<T> { cells: Vec<T> }
trait Fill { fn fill(&mut self); }
#[inline(always)]
fn poke(cell: *mut u8) { unsafe { *cell = 1 } }
impl Fill for Grid<u8> {
    #[inline(never)]
    fn fill(&mut self) { for i in 0..500 { poke(self.cells.as_mut_ptr().wrapping_add(i << 16)) } }
}
fn main() { let mut grid = Grid { cells: vec![0u8; 500 << 16] }; grid.fill(); }
"""


def build_rust(*flags):
    require("rustc")
    require("c++filt")
    pathlib.Path("app.rs").write_text(RUST)
    subprocess.run(["rustc", "-g", *flags, "app.rs"], check=True)
    return "./app"


@pytest.mark.parametrize("flags", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust_names(hwtally, flags):
    p = record(hwtally, *FAULTS, build_rust(*flags))
    starts = [stack.names[:2] for stack in p.stacks]
    assert ["app::poke", "<app::Grid<u8> as app::Fill>::fill"] in starts


def test_rust_names_without_a_demangler(hwtally):
    p = record(hwtally, *FAULTS, build_rust(), env={"PATH": os.getcwd()})
    assert "without c++filt; install binutils" in p.text
    assert any("Fill" in (name or "") for stack in p.stacks for name in stack.names)


def test_a_map_file_names_code_made_at_run_time(hwtally, prog):
    p = record(hwtally, *FAULTS, prog, "jit")
    os.remove(f"/tmp/perf-{p.hottest().thread['pid']}.map")
    assert (p.hottest().names[0], p.hottest().value) == ("JS:*made up", PAGES)


def shell(script):
    subprocess.run(script, shell=True, check=True)


@pytest.mark.parametrize("compiler", ["cc", "clang"])
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_split_debug_information(hwtally, compiler, version):
    stack = record(hwtally, *FAULTS, build(version, "-gsplit-dwarf", compiler=compiler), "touch")
    inner, outer = stack.hottest().frames[:2]
    assert (inner["function"], inner["line"]) == ("poke", line_of("the fault"))
    assert (outer["function"], outer["line"]) == ("touch", line_of("the call"))


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("replace", ["cp two prog", "cp -p two prog", "rm prog; cp two prog"])
def test_no_name_comes_from_a_file_that_replaced_the_program(hwtally, build_id, replace):
    build(f"-Wl,--build-id={build_id}", "-Dtouch=second_build", output="two")
    build(f"-Wl,--build-id={build_id}")
    # With no build id, hwtally must have opened the file before it changes.
    opened = "until ls -l /proc/[0-9]*/fd 2>&1 | grep -q $PWD/prog; do :; done;"
    script = f"./prog touch; {opened * (build_id == 'none')} {replace}; ./prog touch touch"
    p = record(hwtally, *FAULTS, "sh", "-c", script)
    assert p.under("second_build") == pytest.approx(2 * PAGES, abs=10)
    assert p.under("touch") >= PAGES or "prog was replaced or removed" in p.text


def attach(hwtally, command):
    with host.running(subprocess.Popen(command, shell=True)) as process:
        host.wait_for("ready")
        pathlib.Path("prog").unlink(missing_ok=True)
        ends = f"touch go; while grep -qs '[RSD] (' /proc/{process.pid}/task/*/status; do :; done"
        return record(hwtally, *FAULTS, "-p", process.pid, "sh", "-c", ends)


def test_a_running_program_that_was_deleted(hwtally):
    program = build()
    frame = attach(hwtally, "exec ./prog ready await touch").hottest().frames[0]
    assert (frame["function"], frame["module"]) == ("poke", program)


def test_a_process_whose_main_thread_has_ended(hwtally):
    pathlib.Path("start.c").write_text(
        """#include <pthread.h>
        #include <unistd.h>
        int steps(int, char **);
        void *rest(void *first) {
            pthread_join((pthread_t)first, 0);
            _exit(steps(4, (char *[]){"", "ready", "await", "touch"}));
        }
        #undef main
        int main() {
            pthread_t t; pthread_create(&t, 0, rest, (void *)pthread_self()); pthread_exit(0);
        }"""
    )
    build("-Dmain=steps", "start.c", output="threaded")
    assert attach(hwtally, "exec ./threaded").under("poke") == PAGES


@pytest.mark.parametrize("is_beside", [True, False])
def test_a_debug_file_in_the_programs_own_mount_namespace(hwtally, is_beside):
    require("objcopy")
    require("unshare")
    os.mkdir("box")
    if subprocess.run("unshare -rm mount -t tmpfs none box", shell=True).returncode:
        pytest.skip("needs mount namespaces")
    require("pivot_root")
    prog = build("-static", "-Wl,--build-id", output="whole")
    shell(f"objcopy --only-keep-debug {prog} bare.debug")
    shell(f"objcopy -S --add-gnu-debuglink=bare.debug {prog} bare")
    notes = subprocess.check_output(["readelf", "-n", prog], text=True)
    digits = re.search(r"Build ID: (..)(\w+)", notes)
    folder = f"box/usr/lib/debug/.build-id/{digits[1]}"
    place = "box/bin" if is_beside else f"{folder}/{digits[2]}.debug"
    inside = f"mount -t tmpfs none box; mkdir -p box/bin box/old {folder}; mv bare box/bin;"
    inside += f"mv bare.debug {place}; pivot_root box box/old; exec /bin/bare ready await touch"
    assert attach(hwtally, f"exec unshare -rm sh -c '{inside}'").under("poke") == PAGES


def test_more_programs_than_descriptors(hwtally, prog):
    for i in range(100):
        shutil.copy(prog, f"copy{i}")

    def limit():
        most = 64 + 2 * os.cpu_count()
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

    script = "for copy in ./copy*; do $copy touch; done"
    p = record(hwtally, *FAULTS, "-c", 50, "sh", "-c", script, preexec_fn=limit)
    assert len({stack.frames[0]["module"] for stack in p.pokes()}) == 100


STUBS = """#include <string.h>
int tiny(int), other(int);
int main(int c, char **v) { return tiny(c) + other(c) + strlen(*v) == 0; }"""


@needs_simulator
@pytest.mark.parametrize(
    "flags", ["", "-Wl,-z,now", "-no-pie", "-fcf-protection -Wl,-z,ibtplt", "-fuse-ld=gold"]
)
def test_stubs_are_named_as_objdump_names_them(hwtally, flags):
    require("objdump")
    if "ibt" in flags and platform.machine() != "x86_64":
        pytest.skip("needs x86-64")
    pathlib.Path("lib.c").write_text("int tiny(int x) { return x; } int other(int x) { return 1; }")
    pathlib.Path("app.c").write_text(STUBS)
    shell(f"cc -shared -fPIC lib.c -o lib.so && cc {flags} app.c ./lib.so -o app")
    listing = subprocess.check_output(["objdump", "-dF", "app"], text=True)
    stubs = re.findall(r"^\w+ <(\w+@plt)> \(File Offset: (\w+)\):", listing, re.MULTILINE)
    raw = record(hwtally, "--simulate", "./app").raw
    frames = [(raw["frames"][frame], offset) for frame, offset, *_ in raw["instructions"]]
    ran = {offset: f.get("function") for f, offset in frames if f["module"].endswith("/app")}
    expected = {int(offset, 16): name for name, offset in stubs if int(offset, 16) in ran}
    assert {"tiny@plt", "other@plt", "strlen@plt"} <= set(expected.values())
    assert {offset: ran[offset] for offset in expected} == expected


LOADER = """import ctypes, os, time
fd = os.memfd_create("plugin")
os.write(fd, open("plugin.so", "rb").read())
ctypes.CDLL(f"/proc/self/fd/{fd}").touch_as(None)
while not os.path.exists("go"): time.sleep(0.01)
"""


def test_a_library_that_was_loaded_from_memory(unprivileged):
    """Only root may follow a mapping to its file, so hwtally must find the descriptor."""
    require("/usr/bin/python3")
    build("-shared", "-fPIC", output="plugin.so")
    opened = "until [ $(ls -l /proc/[0-9]*/fd 2>&1 | grep -c memfd:plugin) -gt 1 ]; do :; done"
    script = f'/usr/bin/python3 -c "$0" & {opened}; touch go; wait'
    p = record(unprivileged, *FAULTS, "--timeout", "20s", "sh", "-c", script, LOADER)
    assert p.under("poke") == PAGES


@host.needs(platform.machine() == "x86_64", "x86-64")
def test_a_32_bit_program(hwtally):
    pathlib.Path("small.c").write_text(
        """volatile char pages[500 << 12];
        __attribute__((noinline)) void fill(void) { for (int i = 500; i--;) pages[i << 12] = 1; }
        void _start(void) { fill(); __asm__("int $0x80" : : "a"(1), "b"(0)); }"""
    )
    shell("cc -g -m32 -nostdlib -static small.c -o small")
    if subprocess.run("./small", shell=True).returncode:
        pytest.skip("needs a kernel that runs 32-bit programs")
    frame = record(hwtally, *FAULTS, "./small").hottest().frames[0]
    assert (frame["function"], frame["line"]) == ("fill", 2)


def record_jit(hwtally, script):
    p = record(hwtally, *FAULTS, "sh", "-c", f"./prog jit & map=/tmp/perf-$!.map; wait; {script}")
    pathlib.Path(f"/tmp/perf-{p.hottest().thread['pid']}.map").unlink(missing_ok=True)
    return p


@pytest.mark.parametrize("change", ["rm $map", "touch -d '1 hour ago' $map"])
def test_a_map_that_is_missing_or_an_earlier_processs(hwtally, change):
    build()
    p = record_jit(hwtally, change)
    assert p.hottest().names[0] is None and "writes them to /tmp/perf-PID.map" in p.text
    assert "perf-PID.map" not in record_jit(hwtally, "").text


def test_a_map_in_a_container(hwtally):
    require("unshare")
    if subprocess.run("unshare -rmpf mount -t tmpfs none /tmp", shell=True).returncode:
        pytest.skip("needs namespaces")
    build()
    inside = "mount -t tmpfs none /tmp; exec ./prog jit ready await"
    # Its mounts last as long as hwtally holds its folder.
    held = "until test -e ready && ls -l /proc/[0-9]*/fd 2>&1 | grep -q -- '-> /tmp$'; do :; done"
    script = f"unshare -rmpf sh -c '{inside}' & {held}; touch go; wait"
    p = record(hwtally, *FAULTS, "--timeout", "20s", "sh", "-c", script)
    assert p.under("JS:*made up") == PAGES


JAVASCRIPT = "function hot(x) { for (let i = 0; i < 1e8; i++) x ^= i; return x } hot(1)"
PYTHON = "def hot():\n  for i in range(3000000): pass\nhot()"


@pytest.mark.parametrize(
    "program, option, source",
    [("node", "-e", JAVASCRIPT), (sys.executable, "-c", PYTHON)],
    ids=["node", "python"],
)
def test_the_flag_that_is_advised_gives_names(hwtally, program, option, source):
    require(program)
    advice = re.search("run `(.*?)`", record(hwtally, *CLOCK, program, option, source).text)[1]
    if program == sys.executable and sys.version_info < (3, 12):
        assert advice == "python3 -X perf"
        return
    p = record(hwtally, *CLOCK, program, *advice.split()[1:], option, source)
    os.remove(f"/tmp/perf-{p.hottest().thread['pid']}.map")
    assert any("hot" in (name or "") for stack in p.stacks for name in stack.names)
    assert f"`{advice}`" not in p.text


def find_python_with_maps():
    versions = pathlib.Path.home().glob(".pyenv/versions/3.1[2-9]*/bin/python3")
    found = [shutil.which(f"python3.{minor}", path=os.defpath) for minor in range(12, 20)]
    return next(filter(None, [*found, *versions]), None)


@host.needs(find_python_with_maps(), "Python 3.12 or later")
def test_pythons_functions_have_their_callers(hwtally):
    source = "def inner(): return b'x' * 40000000\ndef outer(): inner()\nouter()"
    p = record(hwtally, *FAULTS, "-F", 2000, find_python_with_maps(), "-SX", "perf", "-c", source)
    os.remove(f"/tmp/perf-{p.hottest().thread['pid']}.map")
    stack = max(p.stacks, key=lambda s: ("py::inner:<string>" in s.names, s.samples))
    names = [name.split(":")[2] for name in stack.names if name and name.startswith("py::")]
    assert names == ["inner", "outer", "<module>"]
