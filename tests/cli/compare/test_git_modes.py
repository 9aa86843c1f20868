"""compare --git with each way of measuring."""

import re
import shlex

import pytest

import host
import simulating
import support
from comparing import line, squeezed
from repositories import commit, needs_git, scratch_fixture, sh, write  # noqa: F401
from simulating import SIMULATE, needs_plain_library, needs_simulator

pytestmark = needs_git

LIBRARY = line(f"-I{support.PROJECT}/include", simulating.BUILD / "libhwtally.a", "-ldl", "-lm")
LIBRARY += f" {line(support.MAC_ON_MODEL)}" if support.MAC_ON_MODEL else ""
WORK = """__attribute__((noinline)) static void work(void)
{{
    for (volatile int i = 0; i < 100000; i++) continue;
{}}}
void {}(void) {{ work(); }}
"""
EXTRA = "for (volatile int j = 0; j < 50000; j++) continue;"


def compare(hwtally, *arguments, **options):
    shown = hwtally("compare", "--git", "HEAD", "--json", "../out.json", *arguments, **options)
    return support.load_results("../out.json"), squeezed(shown.stdout)


def scripts(old, new):
    write({"app": f"#!/bin/sh\nexec {old}\n"})
    sh("chmod +x app")
    commit({})
    write({"app": f"#!/bin/sh\nexec {new}\n"})


@needs_simulator
@pytest.mark.parametrize("flags", ["", '"-ffile-prefix-map=$PWD=."'])
def test_the_gate_names_the_line_in_a_submodule(hwtally, scratch, flags):
    commit({"x/y/work.c": WORK.format("", "theirs")}, scratch / "lib")
    sh("git init -q; git submodule -q add ../lib")
    main = "void ours(void), theirs(void); int main(void) { ours(); theirs(); }"
    commit({"main.c": main, "src/x/y/work.c": WORK.format("", "ours")})
    write({"lib/x/y/work.c": "\n" + WORK.format(EXTRA + "\n", "theirs")})
    state = "git status --porcelain=v2 --branch; git worktree list"
    before = sh(state)
    build = ("--build", f"cc -O1 -g {flags} main.c */x/y/work.c -o app")
    gate = ("--fail-if", "instructions>1%", "--html", "../page.html", "--markdown", "../out.md")
    results, text = compare(hwtally, *SIMULATE, *build, *gate, "./app", status=1)
    assert sh(state) == before
    assert "FAILED" in text and "lib/x/y/work.c:5" in text and EXTRA in text
    # The other function of that name, in a file of that name, is matched and has not changed.
    (cause,) = results["comparisons"][0]["causes"]
    assert (cause["module"], cause["file"]) == ("app", "lib/x/y/work.c")
    assert cause["new"] / cause["old"] == pytest.approx(1.5, abs=0.01)
    assert [(found["line"], found["source"]) for found in cause["lines"]] == [(5, EXTRA)]
    for name in ("out.json", "page.html", "out.md"):
        assert not re.search(r"hwtally-\w{6}/(old|new)", (scratch / name).read_text())


@needs_simulator
def test_a_line_that_is_gone_has_the_revisions_text(hwtally):
    commit({"a.c": WORK.format(EXTRA + "\n", "run") + "int main(void) { run(); }"})
    write({"a.c": WORK.format("", "run") + "int main(void) { run(); }"})
    results, _ = compare(hwtally, *SIMULATE, "--build", "cc -O1 -g a.c", "./a.out")
    (gone,) = results["comparisons"][0]["causes"][0]["lines"]
    assert (gone["file"], gone["line"], gone["source"], gone["gone"]) == ("a.c", 4, EXTRA, True)


@needs_simulator
def test_the_same_source_counts_the_same(hwtally):
    commit({"a.c": "int main(void) { return 0; }"})
    results, _ = compare(hwtally, *SIMULATE, "--build", "cc a.c", "./a.out")
    assert results["comparisons"][0]["change"] == 0


REGIONS = """#include <hwtally.h>
int main(void) {{
    hwtally_begin("loop");
    for (volatile int i = 0; i < {}; i++) continue;
    hwtally_end("loop");
}}"""
BENCHMARKS = """#include <hwtally.h>
static void loop(hwtally_bench *bench) {{
    HWTALLY_BENCH_LOOP(bench)
        for (volatile int i = 0; i < {}; i++) continue;
}}
HWTALLY_BENCHMARK(loop);
HWTALLY_BENCH_MAIN()"""


@needs_simulator
@needs_plain_library
@pytest.mark.parametrize(
    "option, source",
    [("--regions", REGIONS), ("--benchmarks", BENCHMARKS)],
    ids=["regions", "benchmarks"],
)
def test_regions_and_benchmarks(hwtally, option, source):
    commit({"a.c": source.format(100000)})
    write({"a.c": source.format(200000)})
    build = ("--build", f"cc -O1 -g a.c {LIBRARY} -pthread")
    gate = ("--fail-if", "instructions>50%")
    results, _ = compare(hwtally, *SIMULATE, option, *build, *gate, "./a.out", status=1)
    (loop,) = (c for c in results["comparisons"] if c["candidate"] == "working tree: loop")
    assert loop["baseline"] == "HEAD: loop" and loop["change"] == pytest.approx(1, abs=0.01)


@needs_plain_library
@pytest.mark.parametrize(
    "option, source",
    [("--regions", REGIONS), ("--benchmarks", BENCHMARKS)],
    ids=["regions", "benchmarks"],
)
def test_each_side_reports_its_own_in_real_time(hwtally, option, source):
    commit({"a.c": source.format(1000).replace("loop", "before")})
    write({"a.c": source.format(1000).replace("loop", "after")})
    build = ("--build", f"cc a.c {LIBRARY} -pthread")
    results, _ = compare(hwtally, option, "-r", 1, "-e", "task-clock", *build, "./a.out")
    names = {m["name"] for m in results["measurements"] if m["kind"] != "command"}
    assert names == {"HEAD: before", "working tree: after"}


@pytest.mark.parametrize("mode", [[], ["--lockstep"]])
def test_a_scan_compares_the_sides_at_each_value(hwtally, mode):
    workload = shlex.quote(support.WORKLOAD)
    scripts(f"{workload} touch=$1", f"{workload} touch=$(($1 * 2))")
    options = ("-r", 1, "-e", "page-faults", "--scan", "n=1000,3000", "-n", "base")
    results, _ = compare(hwtally, *mode, *options, "./app {n}")
    faults = {m["name"]: m["events"][0]["value"] for m in results["measurements"]}
    for n in (1000, 3000):
        assert faults[f"working tree (n={n})"] - faults[f"base (n={n})"] == host.near(n)
    assert {(c["baseline"], c["candidate"]) for c in results["comparisons"]} == {
        (f"base (n={n})", f"working tree (n={n})") for n in (1000, 3000)
    }


@pytest.mark.parametrize("mode", [[], ["--lockstep"]])
def test_on_the_model_of_a_mac(mac, mode):
    scripts(*(line(*support.work(f"cycles=1 instructions={n}")) for n in (1000000, 1500000)))
    options = ("-r", 6, "-e", "instructions", "--fail-if", "instructions>1%")
    results, _ = compare(
        mac("m1,user"), *mode, *options, "--build", "cp app made", "./made", status=1
    )
    assert results["comparisons"][0]["change"] == pytest.approx(0.5, abs=0.01)
