"""Every kind of program counts once, exactly, and can read its own counts."""

import pathlib
import platform
import shutil
import subprocess

import pytest

import host
import support
from simulating import LOOP, MILLION, SIMULATE, build, build_with_library, instructions, line_of
from simulating import needs_plain_library, needs_simulator, needs_valgrind, profiles, self_counts

pytestmark = needs_simulator


def added_by_a_million(hwtally, *command):
    """Checks that the totals of stat and of a profile grow alike."""
    counts = [instructions(hwtally, *command, n * MILLION) for n in (1, 2)]
    assert [count["status"] for count in counts] == ["simulated"] * 2
    (recorded,) = profiles(hwtally, *command, MILLION)["instructions"]["events"]
    assert (recorded["status"], recorded["value"]) == ("simulated", counts[0]["value"])
    return counts[1]["value"] - counts[0]["value"]


IN_A_HANDLER = """
long turns;
void handle(int number) { SPIN(turns); }
int main(int argc, char **argv) { turns = atol(argv[1]); signal(SIGUSR1, handle); raise(SIGUSR1); }
"""

MADE_AT_RUN_TIME = r"""
#ifdef __x86_64__
__asm__("begin:" TWO_INSTRUCTIONS("%rdi") "ret\nend:");
#else
__asm__("begin:" TWO_INSTRUCTIONS("x0") "ret\nend:");
#endif
extern char begin[] __attribute__((visibility("hidden")));
extern char end[] __attribute__((visibility("hidden")));
int main(int argc, char **argv) {
    char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int offset = 0; offset <= 4; offset += 4) {
        memcpy(code + offset, begin, end - begin);
        __builtin___clear_cache(code, code + 64);
        ((void (*)(long))(code + offset))(atol(argv[1]) / 2);
    }
}
"""
PLAIN = "int main(int argc, char **argv) { SPIN(atol(argv[1])); }"


@pytest.mark.parametrize(
    "source, flags",
    [(PLAIN, ["-static"]), (IN_A_HANDLER, []), (MADE_AT_RUN_TIME, [])],
    ids=["static", "signal", "jit"],
)
def test_a_million_more_turns(hwtally, source, flags):
    assert added_by_a_million(hwtally, build(source, "prog", *flags)) == LOOP


def test_so_in_a_script_that_executes_a_program(hwtally):
    pathlib.Path("script").write_text(f"#!/usr/bin/env -S {build(PLAIN.replace('[1]', '[2]'))}\n")
    pathlib.Path("script").chmod(0o755)
    assert added_by_a_million(hwtally, "./script") == LOOP


LONG_LOOP = r"""
#ifdef __x86_64__
#define UNTAKEN "test %0, %0\n jz 2f\n nop\n 2:"
#define BACK "dec %0\n jnz 1b"
#else
#define UNTAKEN "cmp %0, #0\n b.eq 2f\n nop\n 2:"
#define BACK "subs %0, %0, #1\n b.ne 1b"
#endif
int main() { long turns = 100000; __asm__ volatile("1:" BODY "\n.endr\n" BACK : "+r"(turns)); }
"""


@pytest.mark.parametrize(
    "body, event, each_turn",
    [(r'".rept 50000\n nop"', "instructions", 50002), (r'".rept 400\n" UNTAKEN', "branches", 401)],
    ids=["instructions", "branches"],
)
def test_a_long_loop_that_only_jumps_forwards(hwtally, body, event, each_turn):
    program = build(LONG_LOOP.replace("BODY", body))
    count = hwtally.stat("--simulate", "-e", event, program)["events"][event]
    assert (count["status"], count["value"] // 100000) in [
        ("simulated", each_turn + start_up) for start_up in range(4)
    ]


REWRITES_A_FILES_CODE = r"""
__asm__(".text\n.balign 4096\nin_text: .skip 4096");
extern char in_text[] __attribute__((visibility("hidden")));
int main(int argc, char **argv) {
    int file = memfd_create("code", 0);
    ftruncate(file, 4096);
    char *data = mmap(0, 4096, PROT_WRITE, MAP_SHARED, file, 0);
    char *code = mmap(0, 4096, PROT_READ | (*argv[1] == 'v' ? PROT_EXEC : 0), MAP_SHARED, file, 0);
    if (*argv[1] == 't')
        mprotect(code = data = in_text, 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (int answer = 1; answer <= 2; answer++) {
        memcpy(data, (char[]){0xb8, answer, 0, 0, 0, 0xc3}, 6);
        printf("%d", ((int (*volatile)(void))code)());
    }
}
"""


@host.needs(platform.machine() == "x86_64", "x86-64")
@pytest.mark.parametrize("way", ["view", "text"])
def test_rewritten_code_in_a_file_runs_as_rewritten(hwtally, way):
    assert hwtally("stat", *SIMULATE, build(REWRITES_A_FILES_CODE), way).stdout == "12"


RESUMES_AFTER_FAULTS = """
char *page;
void allow(int number) { mprotect(page, 4096, PROT_WRITE); }
int main(int argc, char **argv) {
    page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, allow);
    long sum = 0;
    for (int i = 0; i < 100; i++) {
        mprotect(page, 4096, PROT_NONE);
        sum++;
        __asm__ volatile("nop; nop; nop" : "+r"(sum)); /* before */
        *(volatile char *)page = 1;
        sum++;
        __asm__ volatile("nop; nop; nop; nop" : "+r"(sum)); /* after */
    }
    return sum != 200;
}
"""


def test_instructions_around_a_fault_count_once(hwtally):
    program = build(RESUMES_AFTER_FAULTS)
    measurement = profiles(hwtally, program)["instructions"]
    lines = self_counts(measurement, lambda f, _: f.get("function") == "main" and f.get("line"))
    counts = [lines[line_of(RESUMES_AFTER_FAULTS, word)] for word in ("before", "after")]
    assert counts == [300, 400]
    assert measurement["events"][0]["value"] == instructions(hwtally, program)["value"]


GO = """package main
import ("os"; "strconv")
//go:noinline
func work(n int) (sum int) { for i := 0; i < n; i++ { sum += i }; return }
func main() { n, _ := strconv.Atoi(os.Args[1]); done := make(chan int)
    go func() { done <- work(n) }(); <-done }
"""


@host.needs(shutil.which("go"), "Go")
@host.needs_no_sanitizer
def test_go_with_its_signals_and_threads(hwtally):
    pathlib.Path("main.go").write_text(GO)
    subprocess.run(["go", "build", "-o", "prog", "main.go"], check=True)

    def in_work(turns):
        measurement = profiles(hwtally, "./prog", turns)["instructions"]
        assert measurement["events"][0]["status"] == "simulated"
        frames = measurement["profile"]["frames"]
        hottest = max(measurement["profile"]["stacks"], key=lambda stack: stack["value"])
        names = [frames[i].get("function") for i in hottest["frames"]]
        assert names[:2] == ["main.work", "main.main.func1"]
        return self_counts(measurement, lambda frame, _: frame.get("function"))["main.work"]

    added = in_work(40 * MILLION) - in_work(20 * MILLION)
    assert added > 0 and added % (20 * MILLION) == 0


@needs_valgrind
def test_the_counts_are_cachegrinds(hwtally):
    """Chasing jumps is off, since with it Cachegrind counts instructions that did not run."""
    columns = {
        "instructions": "Ir",
        "branches": "Bc Bi",
        "branch-misses": "Bcm Bim",
        "l1d-loads": "Dr",
        "l1d-misses": "D1mr",
        "l1d-store-misses": "D1mw",
        "llc-misses": "DLmr",
    }
    source = """int n[3 << 20];
    int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    int main() { for (int i = 0; i < 3 << 20; i++) n[i] = i * 2654435761u >> 8;
                 for (int i = 0; i < 3; i++) qsort(n + (i << 20), 30000, 4, order);
                 for (int i = 0; i < 3 << 20; i += 16) n[0] += *(volatile int *)&n[i]; }"""
    program = build(source, "prog", "-static")
    ours = hwtally.stat("--simulate", "-e", ",".join(columns), program)["events"]
    variables = hwtally("stat", *SIMULATE, "env").stdout.splitlines()
    peer = "--tool=cachegrind --vex-guest-chase=no --cache-sim=yes --branch-sim=yes"
    peer += " --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64 --cachegrind-out-file=peer"
    words = ["env", "-i", *variables, "LD_PRELOAD=", shutil.which("valgrind"), *peer.split()]
    subprocess.run([*words, program], check=True, capture_output=True)
    rows = {row.split(":")[0]: row.split()[1:] for row in open("peer")}
    totals = dict(zip(rows["events"], map(int, rows["summary"])))
    for event, names in columns.items():
        expected = sum(totals[name] for name in names.split())
        assert ours[event]["value"] == pytest.approx(expected, rel=0.01), event


READS = r"""
#include <hwtally.h>
long turns;
hwtally_counters *start(int scope) {
    hwtally_options options = HWTALLY_OPTIONS_INIT;
    options.scope = scope;
    options.flags = HWTALLY_ALLOW_MISSING;
    hwtally_counters *c;
    if (hwtally_open(&c, "instructions,branches,l1d-loads,cycles,task-clock", &options, NULL) ||
        hwtally_start(c, NULL))
        exit(1);
    return c;
}
void measure(const char *name, hwtally_counters *c, void (*work)(void)) {
    hwtally_snapshot before, after;
    hwtally_value v[5];
    hwtally_read(c, &before);
    work();
    hwtally_read(c, &after);
    hwtally_delta(c, &before, &after, v, 5, NULL);
    printf("%s %lu %lu %lu %s %s %s %s\n", name, v[0].count, v[1].count, v[2].count,
           hwtally_backend_name(hwtally_backend(c)), hwtally_status_name(v[0].status),
           hwtally_status_name(v[3].status), hwtally_status_name(v[4].status));
}
void spin(void) { SPIN(turns); }
void *in_thread(void *name) { measure(name, start(HWTALLY_SCOPE_THREAD), spin); return NULL; }
void four_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, in_thread, "thread");
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
int main(int argc, char **argv) {
    turns = atol(argv[1]);
    measure("process", start(HWTALLY_SCOPE_PROCESS), four_threads);
}
"""


@needs_plain_library
@pytest.mark.parametrize("subcommand", ["stat", "record"])
def test_handles_on_four_threads_and_for_the_process(hwtally, subcommand):
    program = build_with_library(READS)
    few, many = (
        [row.split() for row in hwtally(subcommand, *SIMULATE, program, n).stdout.splitlines()]
        for n in (MILLION, 2 * MILLION)
    )
    assert [row[0] for row in many] == ["thread"] * 4 + ["process"]
    added = [[int(b) - int(a) for a, b in zip(old[1:4], new[1:4])] for old, new in zip(few, many)]
    assert added[:4] == [[LOOP, MILLION, 0]] * 4
    assert added[4][0] == pytest.approx(4 * LOOP, rel=0.01)
    for row in many[:4]:
        assert 0 < int(row[1]) - 2 * LOOP < 200 and int(row[3]) > 0
    assert {" ".join(row[4:]) for row in many} == {"simulator simulated unavailable estimated"}


@needs_plain_library
def test_a_million_regions(hwtally):
    source = """#include <hwtally.h>
    int main() {
        for (int i = 0; i < 1000000; i++) { hwtally_begin("a"); SPIN(5); hwtally_end("a"); }
    }"""
    hwtally.stat(*SIMULATE, "--regions", build_with_library(source))
    region = support.load_results("stat.json")["measurements"][1]
    (event,) = region["events"]
    assert (region["calls"], event["status"]) == (MILLION, "simulated")
    assert 10 <= event["value"] / MILLION - event["empty_cost"] < 20


def test_cycles_are_estimated_by_the_manuals_formula(hwtally):
    measurement = hwtally.stat("--simulate", "-M", "est-cycles", "true")
    n = {name: event["value"] for name, event in measurement["events"].items()}
    expected = n["instructions"] + 10 * (n["cache-references"] + n["branch-misses"])
    metric = measurement["metrics"]["est-cycles"]
    assert (metric["value"], metric["status"]) == (expected + 100 * n["cache-misses"], "simulated")
