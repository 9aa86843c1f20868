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
    skip_unless_users_may_sample,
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
    skip_unless_users_may_sample()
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
    assert f"{p.raw['lost']:,} lost" in p.text and "was counted" in p.text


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
        ("--call-graph dwarf,big true", 125, "fp or dwarf"),
        ("--by thread true", 125, "process or module"),
        ("-e wall-time:u true", 125, "with no modifier"),
        ("-e peak-rss true", 125, "cannot be sampled"),
        ("-e page-faults,tsak-clock true", 125, "task-clock"),
        ("-e page-faults:pppp true", 125, "unknown modifier 'pppp'"),
        ("-e " + "page-faults," * 16 + "task-clock true", 125, "at most 16 events"),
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
def test_events_with_no_known_rate_do_not_cost_the_others_their_stacks(hwtally):
    time = record(hwtally, "-e", "task-clock,page-faults,minor-faults", *PYTHON)
    assert time.under("Py_BytesMain") > 0.9 * time.event["value"]
    assert (time.raw["unwind"], Profile(index=1).raw["unwind"]) == ("dwarf", "fp")
    assert re.findall(r"([\w-]+): \d+% of the stacks", time.text) == ["page-faults", "minor-faults"]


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


def test_perfs_size_of_the_stack_copy(hwtally):
    pathlib.Path("big.c").write_text(
        "char pages[500 << 16];\n"
        "void big() { char a[50000] = {1}; for (int n = 0; n < 500; n++) pages[n << 16] = *a; }\n"
        "int main() { big(); }"
    )
    build("-O0", "-fomit-frame-pointer", source="big.c")
    for method, is_whole in ("dwarf", False), ("dwarf,65528", True):
        p = record(hwtally, *FAULTS, "-c", 20, "--call-graph", method, "./prog")
        assert ("main" in p.hottest().names) == is_whole


def test_record_has_reports_views(hwtally, prog):
    assert (
        "function, then its callers" in record(hwtally, *FAULTS, "--inverted", prog, "touch").text
    )


def test_an_event_that_never_happens_is_not_blamed_on_the_rate(hwtally):
    assert "never happened" in record(hwtally, "-e", "emulation-faults", "true").text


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


def test_two_events_at_once(hwtally, prog):
    faults = record(hwtally, "-e", "page-faults,task-clock", prog, "touch", "split")
    time = Profile(index=1)
    assert (faults.under("poke"), faults.under("heavy")) == (PAGES, 0)
    assert time.under("split") > 0.8 * time.event["value"]
    assert faults.raw["counted"] == faults.event["value"]


def test_precision_is_asked_for_with_p(hwtally, prog):
    exact = record(hwtally, "-e", "page-faults:upp", prog, "touch")
    assert (exact.event["name"], exact.raw["precise"]) == ("page-faults:u", True)
    assert "despite :p" not in exact.text
    assert "despite :p" in record(hwtally, "-e", "task-clock:p", prog, "split").text


def test_a_clock_in_user_mode(hwtally, prog):
    p = record(hwtally, "-e", "cpu-clock:u", prog, "flood", "split")
    assert p.under("heavy") > 0
    assert not [frame for frame in p.raw["frames"] if frame["module"] == "[kernel]"]


COPY_ZEROS = "dd if=/dev/zero of=/dev/null bs=1M count=4000 status=none".split()


@host.needs(os.geteuid() == 0, "root, to see the kernel")
def test_the_kernels_functions_have_names(hwtally):
    lines = pathlib.Path("/proc/kallsyms").read_text().splitlines()
    known = {line.split()[2] for line in lines if int(line.split()[0], 16)}
    if "vfs_read" not in known:
        pytest.skip("needs the addresses of /proc/kallsyms")
    p = record(hwtally, "-e", "task-clock", *COPY_ZEROS)
    assert p.under("read_zero") + p.under("read_iter_zero") > 0.6 * p.event["value"]
    assert p.under("vfs_read") > 0.6 * p.event["value"]
    kernel = [frame for frame in p.raw["frames"] if frame["module"] == "[kernel]"]
    assert not [frame for frame in kernel if "instruction" in frame or "offset" in frame]


def record_with_mount(source, target, *arguments):
    """Records in a mount namespace of its own, where source takes the place of target."""
    require("unshare")
    script = f'mount --bind {source} {target} && exec "$@"'
    inside = ["unshare", "-m", "sh", "-c", script, "sh"]
    if subprocess.run([*inside, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    command = [os.environ["HWTALLY"], "record", "--json", "profile.json", *arguments]
    subprocess.run([*inside, *command], check=True)


def test_a_kernel_function_is_not_named_after_a_label_at_its_start():
    lines = pathlib.Path("/proc/kallsyms").read_text().splitlines(keepends=True)
    at = next((i for i, line in enumerate(lines) if line.endswith(" vfs_read\n")), 0)
    address = lines[at].split()[0]
    if not at or not int(address, 16):
        pytest.skip("needs the addresses of /proc/kallsyms")
    lines[at] = f"{address} t $x\n{lines[at]}{address} T __lock_text_start\n"
    pathlib.Path("kallsyms").write_text("".join(lines))
    record_with_mount("kallsyms", "/proc/kallsyms", "-e", "task-clock", *COPY_ZEROS)
    p = Profile()
    assert p.under("vfs_read") > 0.6 * p.event["value"]


@host.needs({0, 1} <= os.sched_getaffinity(0), "CPUs 0 and 1")
def test_code_loaded_on_a_core_that_lacks_the_first_event_has_names(prog):
    """Both kinds of core are really the software PMU, whose event 2 is page-faults."""
    for cpu, name in enumerate(["cpu_core", "cpu_atom"]):
        os.makedirs(f"devices/{name}/format")
        for file, text in {"type": 1, "cpus": cpu, "format/event": "config:0-7"}.items():
            pathlib.Path(f"devices/{name}/{file}").write_text(f"{text}\n")
    events = ["-e", "cpu_core/event=2/,page-faults", "-c", "1"]
    command = ["taskset", "-c", "1", prog, "touch"]
    record_with_mount("devices", "/sys/bus/event_source/devices", *events, *command)
    assert (Profile().under("poke"), Profile(index=1).under("poke")) == (0, PAGES)


def test_time_that_a_user_may_not_sample_is_owned_up_to(unprivileged):
    skip_unless_users_may_sample()
    script = "i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done; " + " ".join(COPY_ZEROS)
    p = record(unprivileged, "-e", "task-clock", "sh", "-c", script)
    if "(user only)" not in p.text:
        pytest.skip("needs a kernel that hides itself from ordinary users")
    assert p.raw["counted"] > 1.5 * p.event["value"]
    assert "was counted. The rest is mostly time in the kernel" in p.text


SHORT_THREADS = """
#include <pthread.h>
#include <time.h>
static long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec * 1000000 + t.tv_nsec / 1000;
}
#define SPIN for (long at = now(); now() - at < 400;) for (volatile int i = 0; i < 9000; i++)
void *brief(void *unused) { SPIN; return unused; }
void lasting(void) { SPIN; }
int main(void) {
    for (int i = 0; i < 800; i++) {
        pthread_t thread;
        pthread_create(&thread, 0, brief, 0);
        lasting();
        pthread_join(thread, 0);
    }
}
"""


def test_threads_shorter_than_the_period_get_their_share(hwtally):
    pathlib.Path("short.c").write_text(SHORT_THREADS)
    program = build("-O0", source="short.c")
    p = record(hwtally, "-e", "task-clock", program)
    assert p.under("brief") / (p.under("brief") + p.under("lasting")) == pytest.approx(0.5, abs=0.1)
    assert "Hz or more" in p.text
    if "(user only)" in p.text:
        return
    assert p.event["value"] == pytest.approx(p.raw["counted"], rel=0.1)
    # A rate that is given is kept, and then what it misses is shown as such.
    p = record(hwtally, "-e", "task-clock", "-F", 100, program)
    assert p.under("brief") + p.under("[too short to sample]") > 0.3 * p.event["value"]


def test_processes_shorter_than_the_period_are_in_the_sum_or_owned_up_to(hwtally):
    p = record(hwtally, "-e", "task-clock", "sh", "-c", "for i in $(seq 200); do /bin/true; done")
    if p.event["value"] != pytest.approx(p.raw["counted"], rel=0.15):
        assert "was counted" in p.text
    if "(user only)" not in p.text:
        of_children = [s.value for s in p.stacks if s.thread["name"] in ("true", "[short threads]")]
        assert sum(of_children) > 0.3 * p.raw["counted"]


HANDLER = """
#include <signal.h>
#include <stdlib.h>
char pages[200 << 16];
__attribute__((noinline)) void touch(int n) { while (n--) pages[n << 16] = 1; }
void handle(int number) { char room[number * 8] __attribute__((aligned(64))); touch(200 + !room); }
int compare(const void *a, const void *b) { return raise(SIGUSR1); }
int main(void) { int two[2]; signal(SIGUSR1, handle); qsort(two, 2, sizeof *two, compare); }
"""


@pytest.mark.parametrize("flags", ["-O2", "-O2 -fno-asynchronous-unwind-tables -fno-unwind-tables"])
def test_a_stack_goes_through_a_signal_and_a_callback(hwtally, flags):
    pathlib.Path("handler.c").write_text(HANDLER)
    program = build(*flags.split(), "-w", "-fomit-frame-pointer", source="handler.c")
    names = record(hwtally, *FAULTS, "-c", 20, "--unwind", "dwarf", program).hottest().names
    ours = ["touch", "handle", "compare", "main"]
    assert [name for name in names if name in ours] == ours
