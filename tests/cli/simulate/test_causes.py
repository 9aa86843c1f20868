"""A change between two simulated builds names its function and line."""

import os
import pathlib
import shutil
import subprocess
import time

import pytest

import browser
import host
import support
from comparing import compare, diff, squeezed
from simulating import SIMULATE, build, line_of, needs_simulator, profiles

pytestmark = needs_simulator
GATE = ("--fail-if", "instructions>1%")

BASE = """
static inline __attribute__((always_inline)) void inlined(void) {
    SPIN(2000);
    /* in inlined */
}
NOINLINE void helper(void) { SPIN(50); SPIN(49);
    SPIN(48);
    SPIN(47);
}
NOINLINE void parse(void) {
    SPIN(1000);
    /* in parse */
    SPIN(3000);
    inlined();
    helper();
}
NOINLINE void print(char *text) {
    SPIN(4000);
    /* in print */
}
int main() {
    static char text[4000];
    memset(text, 'x', 3999);
    for (int i = 0; i < 1000; i++) { parse(); print(text); }
}
"""


def planted(place, code):
    """Everything also moves down its file."""
    return "\n\n\n" + BASE.replace(f"/* in {place} */", f"\n{code} /* planted */\n")


def builds(new_source, **options):
    return build(BASE, "old/app", **options), build(new_source, "new-build/app", **options)


def first_cause(found):
    return found.events["instructions"]["causes"][0]


@pytest.mark.parametrize("function", ["parse", "inlined"])
def test_a_failed_gate_names_the_line_everywhere(hwtally, function):
    source = planted(function, "SPIN(200);")
    found = compare(hwtally, *SIMULATE, *GATE, "--markdown", "md", *builds(source), status=1)
    number = line_of(source, "planted")
    (cause,) = found.events["instructions"]["causes"]
    (line,) = cause["lines"]
    assert (cause["function"], cause["module"], cause["file"]) == (function, "app", "prog.c")
    assert (line["line"], line["old"], line["new"]) == (number, 0, 401_000)
    assert cause["new"] - cause["old"] == 401_000 and "caller" not in cause
    assert f"The main cause is {function}, at prog.c:{number}" in found.text
    shown = [found.text, hwtally("report", "out.json").stdout, pathlib.Path("md").read_text()]
    for text in shown:
        assert f"prog.c:{number}" in text.replace("\\", "") and "SPIN(200); /" in text


def test_a_line_that_does_more_is_matched_with_itself_though_it_moved(hwtally):
    source = planted("inlined", "").replace("SPIN(3000)", "SPIN(3300)")
    (line,) = first_cause(compare(hwtally, *SIMULATE, *builds(source)))["lines"]
    assert (line["line"], line["new"] - line["old"]) == (line_of(source, "3300"), 600_000)
    assert line["old"] > 6_000_000


def test_a_line_that_is_gone_has_its_old_number_and_text(hwtally):
    source = planted("parse", "SPIN(200);")
    found = compare(hwtally, *SIMULATE, *reversed(builds(source)))
    (line,) = first_cause(found)["lines"]
    assert (line["gone"], line["line"], line["new"]) == (True, line_of(source, "planted"), 0)
    assert "planted" in line["source"] and found.events["instructions"]["verdict"] == "better"


def test_more_calls_of_a_function_are_traced_to_their_line(hwtally):
    source = planted("print", "helper(); SPIN(1);")
    cause = first_cause(compare(hwtally, *SIMULATE, *builds(source)))
    assert (cause["function"], cause["caller"]["function"], cause["caller"]["line"]) == (
        "helper",
        "print",
        line_of(source, "planted"),
    )


@pytest.mark.parametrize(
    "code",
    ['__asm__("" : : "r"(strlen(text)));', "char *volatile copy = strdup(text); free(copy);"],
)
def test_work_in_a_library_goes_to_the_line_that_calls_it(hwtally, code):
    source = planted("print", code)
    found = compare(hwtally, *SIMULATE, *builds(source))
    first, *exact = found.events["instructions"]["causes"]
    assert (first["function"], first["with_calls"]) == ("print", True)
    assert first["lines"][0]["line"] == line_of(source, "planted")
    assert exact[0]["module"].startswith("libc") and not any("with_calls" in c for c in exact)
    assert first["new"] - first["old"] == pytest.approx(
        sum(cause["new"] - cause["old"] for cause in exact), rel=0.1
    )
    assert "print, with its calls (estimated)" in hwtally("report", "out.json").stdout


def test_lines_are_matched_by_their_text_where_counts_mislead(hwtally):
    lines = "int main() {{\nSPIN({}); /* a */\nSPIN({}); /* b */\n{}}}\n"
    old = build(lines.format("A", "B", ""), "old/app", "-DA=40000", "-DB=30000")
    source = "\n" + lines.format("A", "B", "SPIN(30000); /* planted */\n")
    new = build(source, "new/app", "-DA=50000", "-DB=40000")
    found = first_cause(compare(hwtally, *SIMULATE, old, new))["lines"]
    assert [line["new"] - line["old"] for line in found] == [60_001, 20_000, 20_000]
    assert found[0]["line"] == line_of(source, "planted")


def test_a_change_in_a_child(hwtally):
    commands = [f"sh -c '{program}; true'" for program in builds(planted("print", "SPIN(200);"))]
    assert (
        first_cause(compare(hwtally, *SIMULATE, *GATE, *commands, status=1))["function"] == "print"
    )


CLONED = """
static NOINLINE void scale(long turns, int unused) { SPIN(turns); }
NOINLINE void grows(void) { SPIN(TURNS); }
int main() { scale(5000000, 1); grows(); }
"""


def test_a_compilers_clone_is_no_change(hwtally):
    old = build(CLONED, "old/one", "-DTURNS=1000", "-O1", compiler="gcc")
    new = build(CLONED, "new/two", "-DTURNS=200000", "-O3", compiler="gcc")
    assert "scale.constprop" in subprocess.check_output(["nm", new], text=True)
    causes = compare(hwtally, *SIMULATE, old, new).events["instructions"]["causes"]
    assert [cause["function"] for cause in causes] == ["grows"]


def test_stripped_builds_have_one_cause_and_a_remedy(hwtally):
    old, new = build(BASE, "old/app", "-s"), build(planted("parse", "SPIN(200);"), "new/app", "-s")
    found = compare(hwtally, *SIMULATE, old, new)
    (cause,) = found.events["instructions"]["causes"]
    assert (cause["function"], cause["new"] - cause["old"]) == ("(no symbols)", 401_000)
    assert "with -g" in found.text


CXX = """#include <algorithm>
#include <vector>
struct Table { std::vector<int> rows = std::vector<int>(1000, 1); NOINLINE long scan(int key); };
long Table::scan(int key) {
    SPIN(300000);
    /* planted */
    return key;
}
int main() { Table t; long sum = 0; for (int i = 0; i < 30; i++) sum += t.scan(i); return !sum; }
"""


@host.needs(shutil.which("c++"), "a C++ compiler")
def test_what_is_inlined_from_a_header_goes_to_the_users_line(hwtally):
    source = CXX.replace("/* planted */", "key += std::count(rows.begin(), rows.end(), key);")
    programs = [
        build(text, f"{n}/app", "-O1", compiler="c++", suffix=".cpp")
        for n, text in enumerate((CXX, source))
    ]
    cause = first_cause(compare(hwtally, *SIMULATE, "--threshold", "0.5", *programs))
    assert (cause["function"], cause["lines"][0]["line"]) == (
        "Table::scan(int)",
        line_of(source, "count"),
    )


@host.needs(shutil.which("c++"), "a C++ compiler")
def test_a_copy_is_blamed_before_the_brace_that_destroys_it(hwtally):
    old = """struct Slow { NOINLINE Slow(); NOINLINE ~Slow(); };
    Slow::Slow() { SPIN(50000); }
    Slow::~Slow() { SPIN(70000); }
    int main() {
        /* planted */
        SPIN(1000000);
    }"""
    new = old.replace("/* planted */", "Slow copy;")
    programs = [
        build(text, f"{n}/app", "-O1", compiler="c++", suffix=".cpp")
        for n, text in enumerate((old, new))
    ]
    cause = first_cause(compare(hwtally, *SIMULATE, *programs))
    assert [line["source"] for line in cause["lines"]] == ["Slow copy;", "}"]


RUST = """fn black_box<T: Copy>(x: T) -> T { unsafe { std::ptr::read_volatile(&x) } }
#[inline(never)]
fn total<T: Copy + Into<u64>>(items: &[T]) -> u64 {
    let sum: u64 = items.iter().map(|&item| black_box(item).into()).sum();
    // planted
    sum
}
fn main() { let items = vec![1u32; 100_000]; for _ in 0..100 { black_box(total(&items)); } }
"""


@host.needs(shutil.which("rustc"), "Rust")
@host.needs_no_sanitizer
def test_rusts_hashes_are_no_change(hwtally):
    loop = "for item in items.iter().take(2000) { unsafe { std::ptr::read_volatile(item) }; }"
    source = RUST.replace("// planted", loop)
    for name, text in (("old", RUST), ("new", "\n" + source)):
        pathlib.Path(name).mkdir()
        pathlib.Path(name, "app.rs").write_text(text)
        options = ["-g", "-Copt-level=1", f"-Cmetadata={name}"]
        subprocess.run(["rustc", *options, "app.rs"], cwd=name, check=True)
    cause = first_cause(compare(hwtally, *SIMULATE, "--threshold", "0.1", "old/app", "new/app"))
    assert (cause["function"], cause["lines"][0]["line"]) == (
        "app::total",
        1 + line_of(source, "take"),
    )


def record_both(hwtally, source, *options):
    for name, program in zip(("old.json", "new.json"), builds(source)):
        profiles(hwtally, *options, program, path=name)
    return "old.json", "new.json"


def test_two_profiles_are_gated_and_explained(hwtally):
    source = planted("parse", "SPIN(200);")
    files = record_both(hwtally, source, "-e", "instructions,branches")
    found = diff(hwtally, *files, *GATE, status=1)
    assert [c["causes"][0]["lines"][0]["new"] for c in found.comparisons] == [401_000, 200_000]
    lines = hwtally("diff", "--lines", "--csv", "csv", *files).stdout
    place = f"prog.c:{line_of(source, 'planted')} in parse"
    assert f"change ± {place} 0 401,000 +401,000 0 SPIN(200);" in squeezed(lines)
    assert f"line,{place},app,instructions" in pathlib.Path("csv").read_text()
    diff(hwtally, *files, "--fail-if", "instructions>3%")


@pytest.mark.parametrize("edit_first", [False, True])
def test_a_file_that_was_edited_after_the_build_is_not_quoted(hwtally, edit_first):
    source = planted("parse", "SPIN(200);")
    old, new = builds(source)
    profiles(hwtally, old, path="old.json")
    if not edit_first:
        profiles(hwtally, new, path="new.json")
    pathlib.Path("new-build/prog.c").write_text("\n\n" + source)
    os.utime("new-build/prog.c", (time.time() + 1,) * 2)
    if edit_first:
        profiles(hwtally, new, path="new.json")
    (line,) = first_cause(diff(hwtally, "old.json", "new.json"))["lines"]
    assert line["line"] == line_of(source, "planted") and "source" not in line


def test_code_that_only_moved_is_no_change(hwtally):
    files = record_both(hwtally, planted("parse", ""))
    assert "causes" not in diff(hwtally, *files, *GATE).events["instructions"]
    assert "prog.c" not in hwtally("diff", "--lines", "--top", 999, *files).stdout


@host.needs(browser.CHROMIUM, "Chromium")
@host.needs_no_sanitizer
def test_the_page_has_the_causes_and_a_flame_graph_of_the_change(hwtally, tmp_path):
    source = planted("parse", "SPIN(200); /* <b> */")
    compare(hwtally, *SIMULATE, "--html", "page.html", *builds(source))
    page = browser.Browser(tmp_path / "chromium")
    try:
        page.open(pathlib.Path("page.html"))
        function, line = page.rows(".causes tbody tr")
        assert (function[0], line[1]) == ("parse", f"prog.c:{line_of(source, 'planted')}")
        assert line[-1] == "SPIN(200); /* <b> */ /* planted */"
        assert page.rows(".pair .functions tbody tr")[0][0] == "parse"
        assert page.each(".pair canvas", "e.width > 0") == [True]
    finally:
        page.close()
    assert support.load_results("out.json")["measurements"][0]["kind"] == "command"
