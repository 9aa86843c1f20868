"""The pytest plugin. ROUNDS=10 repeats the simulated run that must pass."""

import json
import os
import pathlib
import platform
import re
import sys

import pytest

import hwtally
from programs import HWTALLY, QUICK, SOURCE, TOUCH, by_name, documented, run, write

RUNS = "--hwtally-events=page-faults,energy", "--hwtally-runs=4"
LIMIT = "--hwtally-baseline=base.json", "--hwtally-fail-if=page-faults>10%"
SUITE = '''
    import hwtally, os, pytest, unittest
    PAGES = int(os.environ.get("PAGES", 2000))

    @pytest.fixture
    def costly():
        touch(3000)
        yield []
        touch(3000)

    def test_touch(costly):
        """
        >>> touch(PAGES)
        """
        costly.append(1)
        assert costly == [1]
        touch(PAGES)
        with hwtally.region("block"):
            touch(1000)

    class TestCase(unittest.TestCase):
        def test_method(self):
            touch(1000)

    def test_skipped():
        pytest.skip()
    '''


def run_pytest(*options, **how):
    how = {"PYTHONHASHSEED": 0, **QUICK, **how}
    return run(sys.executable, "-m", "pytest", "-q", *options, **how)


def thousands(path):
    rows = by_name(hwtally.read_results(path), "page-faults")
    return {name.partition("::")[2]: row["value"] // 1000 for name, row in rows.items()}


def test_it_does_nothing_until_asked():
    suite = """
        import gc, hwtally, sys
        def test_nothing(pytestconfig):
            assert pytestconfig.pluginmanager.has_plugin("hwtally")
            assert not hwtally.regions.are_enabled()
            assert "hwtally.pytest_plugin.counting" not in sys.modules
        """
    assert "hwtally" not in run(sys.executable, "-m", "pytest", "-q", write("test_a.py", suite))


@pytest.mark.parametrize("runs", [(), ("--hwtally-runs=2",)], ids=["once", "repeated"])
def test_tests_and_blocks_are_shown_and_saved(runs):
    write("test_a.py", TOUCH, SUITE)
    printed = run_pytest(RUNS[0], *runs, "--doctest-modules", "--hwtally-json=out.json")
    assert "3 passed, 1 skipped" in printed
    assert re.search(r"page-faults  test\n +3,\d\d\d  test_a.py::test_touch\n", printed)
    assert "Unavailable: energy" in printed
    assert thousands("out.json") == {
        "test_a.test_touch": 2,
        "test_touch": 3,
        "test_touch > block": 1,
        "TestCase::test_method": 1,
    }
    assert "test_method" in run(HWTALLY, "report", "out.json")
    assert "page-faults" in run(HWTALLY, "diff", "out.json", "out.json")
    jsonschema = pytest.importorskip("jsonschema")
    files = pathlib.Path("out.json"), SOURCE / "docs/results.schema.json"
    jsonschema.validate(*(json.loads(path.read_text()) for path in files))


def test_a_limit_passes_fails_and_never_passes_unjudged():
    write("test_a.py", TOUCH, SUITE)
    run_pytest(*RUNS, "--hwtally-json=base.json")
    assert "Passed" in run_pytest(*RUNS, *LIMIT)
    assert "more than its limit" in run_pytest(*RUNS, *LIMIT, PAGES=3000, status=1)
    unavailable = run_pytest(*RUNS, *LIMIT, "--hwtally-fail-if=energy>1%", status=1)
    assert "could not be judged" in unavailable
    os.rename("test_a.py", "test_b.py")
    assert "nothing was compared" in run_pytest(*RUNS, *LIMIT, status=1)


@pytest.mark.parametrize(
    "options, variables, cause",
    [
        (LIMIT[1:], {}, "nothing to compare with"),
        (LIMIT, {}, "--hwtally-runs"),
        ((*RUNS, *LIMIT), {"PYTHONHASHSEED": "random"}, "PYTHONHASHSEED=0"),
        ((*RUNS, *LIMIT), {"PATH": "/nowhere"}, "--hwtally-command"),
        ((*RUNS, *LIMIT, "--hwtally-json=base.json"), {}, "would replace the baseline"),
        ((*RUNS, LIMIT[0], "--hwtally-fail-if=instructions"), {}, "is not a limit"),
        (("--hwtally-baseline=test_a.py",), {}, "is not valid JSON"),
        ((*RUNS, *LIMIT, "--hwtally-command=true"), {}, "is not the hwtally command"),
        (("--hwtally-baseline=none.json",), {}, "save one with --hwtally-json"),
        ((*RUNS, *LIMIT), {}, "save it again with --hwtally-runs 5"),
        (RUNS, {"HWTALLY_EVENTS": "task-clock"}, "leave out --hwtally-events"),
        (("--hwtally-json=no/out.json",), {}, "cannot write"),
        (("--hwtally-events=page-falts",), {}, "page-faults"),
        (("--hwtally-runs=0",), {}, "from 1 to 1000"),
        (("--hwtally", "-p", "xdist.plugin", "-n", "2"), {}, "add -n 0"),
    ],
)
def test_what_cannot_work_is_refused_before_any_test(options, variables, cause):
    write("test_a.py", "def test_a(): open('ran', 'w')")
    write("base.json", (SOURCE / "tests/released/1.0/region.json").read_text())
    assert cause in run_pytest(*options, status=4, **variables)
    assert not os.path.exists("ran")


def test_a_failure_in_a_later_round_keeps_the_old_file():
    write("test_a.py", "calls = []\ndef test_a(): calls.append(1); assert len(calls) < 3")
    printed = run_pytest(*RUNS, "--hwtally-json", write("out.json", "old"), status=1)
    assert "when it was run again" in printed and "nothing was saved" in printed
    assert pathlib.Path("out.json").read_text() == "old"


@pytest.mark.parametrize("ending", ["pytest.exit('', returncode=0)", "pytest.skip()"])
def test_a_run_that_counts_no_whole_test_keeps_the_old_file(ending):
    write("test_a.py", f"import pytest\ndef test_a(): {ending}")
    printed = run_pytest(RUNS[0], "--hwtally-json", write("out.json", "old"), status=1)
    assert "nothing was saved" in printed
    assert pathlib.Path("out.json").read_text() == "old"


def test_a_limit_refuses_a_baseline_that_was_made_another_way():
    write("test_a.py", "def test_a(): pass")
    run_pytest(*RUNS, "--hwtally-json=base.json")
    saved = pathlib.Path("base.json").read_text()
    # The run is refused before it would need the simulator.
    as_if_simulated = {"HWTALLY_SIMULATED": 1, "status": 4}
    assert "is not simulated" in run_pytest(*LIMIT, **as_if_simulated)
    write("base.json", saved.replace('"exact"', '"simulated"'))
    assert "had a warm-up" in run_pytest(*LIMIT, **as_if_simulated)
    write("base.json", saved.replace(f"Python {platform.python_version()}", "Python 3.8.1"))
    assert "is from Python 3.8.1" in run_pytest(*RUNS, *LIMIT, status=4)


def test_long_ids_stay_distinct_and_a_test_may_change_folder():
    suite = """
        import os, pytest
        @pytest.mark.parametrize("name", ["x" * 2000 + "a", "x" * 2000 + "b"])
        def test_a(name):
            os.chdir("/")
        """
    run_pytest(write("test_a.py", suite), RUNS[0], "--hwtally-json=out.json")
    assert len(thousands("out.json")) == 2


WORDS = """
    import re
    def frequencies(text):
        counts = {}
        for word in re.findall(r"\\w+", text.lower()):
            counts[word] = counts.get(word, 0) + 1
        return counts
    """
WORD_TESTS = """
    import json, words
    TEXT = " ".join(f"word{i * 7 % 500}" for i in range(5000))
    def test_frequencies():
        assert len(words.frequencies(TEXT)) >= 500
    def test_cycles_for_the_collector():
        rows = json.loads(json.dumps([{"tags": [i]} for i in range(2000)]))
        for row in rows:
            row["self"] = row
    def test_trivial():
        pass
    """


def test_the_manuals_simulated_limit_catches_two_percent():
    """The baseline's run compiles the modules and the later ones do not, as on a user's machine."""
    write("words.py", WORDS)
    write("test_words.py", WORD_TESTS)
    save, check = documented("sh")[2].splitlines()
    run("sh", "-c", save)
    rows = by_name(hwtally.read_results("base.json"), "instructions")
    assert {row["status"] for row in rows.values()} == {"simulated"}
    for _ in range(int(os.environ.get("ROUNDS", 1))):
        assert run("sh", "-c", check).count("Passed: ") == 3
    write("words.py", WORDS.replace("counts = {}", "counts = {}; text += text[:len(text) // 50]"))
    printed = " ".join(run("sh", "-c", check, status=1).split())
    (change,) = re.findall(
        r"FAILED: instructions>1%, for \S+::test_frequencies: \+([\d.]+)", printed
    )
    assert 1.7 <= float(change) <= 2.3 and printed.count("FAILED: ") == 1
    assert "`--hwtally-runs 4` finds out" in printed
