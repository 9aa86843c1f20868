"""Runs the commands and the code that the manual and --help show, and follows the links."""

import json
import os
import pathlib
import re
import shutil
import subprocess

import pytest

import host
import pages
import support
from support import HWTALLY, PROJECT

BUILD = pathlib.Path(HWTALLY).parent
COMMANDS = ["stat", "compare", "diff", "record", "report", "list", "plan", "doctor"]

# tests/ways_in runs install.md, a package's tests run its page, and the walk-through has a test.
RUN_ELSEWHERE = ("install.md", "python.md", "rust.md", "walkthrough.md")
RUN_HERE = [page for page in pages.PAGES if page.name not in RUN_ELSEWHERE]
# CI's own stages, and what would change this machine.
NOT_RUN_HERE = re.compile(r"make |scripts/|\.ci/run|sudo apt |sudo hwtally doctor --reset")

PROGRAM = """
#include <hwtally.h>
int main(void) {
    hwtally_begin("probe");
    for (volatile int i = 0; i < 200000; i++) continue;
    hwtally_end("probe");
}"""
BENCHMARK = """
#include <hwtally.h>
static void turn(hwtally_bench *bench) { HWTALLY_BENCH_LOOP(bench) HWTALLY_KEEP(bench); }
HWTALLY_BENCHMARK(turn);
HWTALLY_BENCH_MAIN()"""
AROUND_C = """
#include <hwtally.h>
#define probe(table, key) ((void)0)
#define run() (hwtally_begin("probe"), hwtally_end("probe"))
int main(void) { size_t rows = 3; (void)rows; %s }"""
AROUND_CPP = """
#include <map>
static std::map<int, int> make_table() { return {{42, 1}}; }
%s"""

# Comparisons get less time than their default, which is all that differs from a user's shell.
SHELL_FUNCTIONS = """
sudo() { "$@"; }
hwtally() {
    case " $* " in
    *" -r "* | *" --simulate "*) ;;
    " compare "*) shift; set -- compare --budget 100 "$@" ;;
    esac
    "$HWTALLY" "$@"
}
mpirun() { while [ "$1" != hwtally ]; do shift; done; OMPI_COMM_WORLD_RANK=0 "$@"; }
"""

needs_tools = host.needs(
    host.IS_LINUX
    and not support.IS_SANITIZED
    and host.HAS_PERF_EVENT
    and all(map(shutil.which, ["cc", "c++", "valgrind", "gzip", "xz", "python3", "git", "make"])),
    "Linux with perf_event, compilers and Valgrind, and a build without sanitizers",
)


def build_and_run(source, name, *more):
    pathlib.Path(name).write_text(source)
    compiler = "c++" if name.endswith(".cpp") else "cc"
    link = [BUILD / "libhwtally.a", *more, "-pthread", "-ldl", "-lm", "-o", "shown"]
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{PROJECT}/include"]
    subprocess.run([compiler, *flags, name, *link], check=True)
    quick = ["--benchmark_min_time=0.01"] if more else []
    subprocess.run(["./shown", *quick], check=True, timeout=240)


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """A folder with everything that the examples name."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "prog.c").write_text(PROGRAM)
    (folder / "old-bench.c").write_text(BENCHMARK)
    build = f"cc -g -I{PROJECT}/include $name.c {BUILD}/libhwtally.a -pthread -ldl -lm -o $name"
    script = f"""for name in prog old-bench; do {build}; done; cp old-bench new-bench
        cp prog old; cp prog new; seq 9999 >big; echo pass >job.py
        hwtally stat --simulate -e instructions --json main.json ./prog
        for name in branch out out.0; do cp main.json $name.json; done
        hwtally record --json old.json ./prog; cp old.json new.json; cp old.json profile.json
        ln -s {PROJECT}/include {PROJECT}/examples .; ln -s {BUILD} build; cp prog app
        cp prog run.sh; echo all: >Makefile; git init -q; git add app Makefile
        git -c user.name=Test -c user.email=test@example.invalid commit -qm first"""
    environment = {**os.environ, "HWTALLY": HWTALLY}
    subprocess.run(["sh", "-ec", SHELL_FUNCTIONS + script], cwd=folder, env=environment, check=True)
    return folder


@pytest.fixture
def shell(users_files, mac):
    """Runs a line, and returns what it printed. One that needs counters gets a model Mac's."""
    shutil.copytree(users_files, ".", symlinks=True, dirs_exist_ok=True)
    machine = mac("m4")
    database = next(pathlib.Path(machine.environment["XNU_MODEL"]).glob("kpep/*.plist"))
    for name in ("chip", "a14", "as4"):
        shutil.copy(database, f"{name}.plist")

    def attempt(line, environment):
        return subprocess.run(
            ["sh", "-ec", SHELL_FUNCTIONS + line],
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=240,
        )

    def run(line):
        for made in pathlib.Path().glob("big.*"):
            made.unlink()
        with subprocess.Popen(["sleep", "1"] if "4242" in line else ["true"]) as server:
            ran = attempt(line.replace("4242", str(server.pid)), {"HWTALLY": HWTALLY})
        if ran.returncode == 125 and "no hardware counters" in " ".join(ran.stdout.split()):
            work = f"{support.XNU} work cycles=9000000 instructions=9000000 sleep=20"
            on_mac = {"HWTALLY": support.HWTALLY_ON_MAC, **machine.environment}
            ran = attempt(line.replace("./prog", work), on_mac)
        assert ran.returncode == 0, (line, ran.stdout)
        return ran.stdout

    return run


def without_figures(text):
    return re.sub(r"[\d,.]+( [nmu]?s)?", "N", text).split()


def run_session(shell, session):
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        printed = shell(line)
        if not host.HAS_PMU:
            assert without_figures(printed) == without_figures(shown)


def check_json(text):
    if '"format"' in text:
        pathlib.Path("shown.json").write_text(text)
        support.load_results("shown.json")
        support.Command([HWTALLY])("report", "shown.json")
    else:
        json.loads(text if text.startswith("{") else "{" + text + "}")


@needs_tools
@pytest.mark.parametrize("page", [p for p in RUN_HERE if pages.blocks(p)], ids=lambda p: p.name)
def test_what_a_page_shows(shell, page):
    # test_gate_recipe.py makes a pull request, and runs the recipes for one.
    blocks = [
        block for block in pages.blocks(page) if not re.search(r"HEAD\^|head\.json", block[1])
    ]
    for (language, text), (_, following) in zip(blocks, [*blocks[1:], ("", "")]):
        if language == "c" and re.search(r"int main|_MAIN\(", text):
            build_and_run(text, re.search(r"cc .*?(\w+\.c)", following)[1])
        elif language == "c":
            build_and_run(AROUND_C % text, "shown.c")
        elif language == "cpp":
            build_and_run(AROUND_CPP % text, "shown.cpp", "-lbenchmark")
        elif language == "sh":
            for line in pages.command_lines(text):
                if not NOT_RUN_HERE.match(line):
                    shell(line)
        elif language == "console":
            run_session(shell, text)
        elif language == "json":
            check_json(text)
        else:
            assert language == "text", "nothing runs this kind of block"


@needs_tools
def test_the_walkthrough_finds_and_gates_what_it_says(shell):
    blocks = pages.blocks(PROJECT / "docs/walkthrough.md")
    start, *steps = (text for language, text in blocks if language == "sh")
    shell(start)
    git = 'git() { command git -c user.name=Test -c user.email=test@example.invalid "$@"; }\n'
    count, profile, comparison, commit, gate = (f"{git}cd visitors\n{step}" for step in steps)
    assert "30000 visitors" in shell(count)
    assert re.search(r" ([5-9]\d|100)\.\d% ±\S+ +29 +while \(known", shell(profile))
    assert re.search(r"task-clock .* better", shell(comparison))
    assert shell("cd visitors; ./new access.log") == "30000 visitors\n"
    shell(commit)
    failure = shell(gate.strip() + " || echo status $?")
    assert re.search(r"FAILED.* visitors.c:29\s+status 1$", failure, re.DOTALL)
    # The README and the last step show parts of that output.
    in_readme = next(text for language, text in pages.blocks(pages.PAGES[0]) if language == "text")
    for shown in (in_readme.split("\n\n", 1)[1], blocks[-1][1]):
        assert set(without_figures(shown)) <= set(without_figures(failure))
    assert "Passed" in shell(gate.replace("\nhwtally", "\ngit checkout visitors.c; hwtally"))


@needs_tools
@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_in_help(hwtally, shell, command):
    examples = re.findall(r"^  # .*\n  (.*)", hwtally(command, "--help").stdout, re.MULTILINE)
    assert examples
    for line in examples:
        if not NOT_RUN_HERE.match(line):
            shell(line)


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = pages.prose(page)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in pages.anchors(target), anchor
    for path in re.findall(r"`((?:src|cli|tests|scripts|include|examples|cmake)/[\w./-]+)", text):
        assert (PROJECT / path).exists(), path


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[[\w-]+\]\((.*?)\)", pages.PAGES[0].read_text(), re.MULTILINE)
    assert sorted(PROJECT / link for link in listed) == pages.PAGES[1:]
