"""The package over the model of macOS, whose counts move only as a test scripts them."""

import json
import pathlib
import shutil
import sys

import pytest

import hwtally
from programs import BUILD, QUICK, by_name, documented, python, run, write

MODEL = BUILD / "tests/model/xnu"
SCRIPTING = """
import ctypes, hwtally, json
model = ctypes.CDLL(None)
def do(event, count):
    model.xnu_do(event.encode(), ctypes.c_uint64(count))
"""


@pytest.fixture
def boot(tmp_path):
    """Gives the variables for a program on a fresh machine, which must be left as it was found."""
    shutil.copytree(pathlib.Path(hwtally.__file__).parent, "on_mac/hwtally")
    shutil.copy(BUILD / "python/_native.abi3.so", "on_mac/hwtally")
    machine, states = tmp_path / "machine", []

    def boot(spec):
        run(MODEL / "xnu", "boot", machine, spec)
        states.append(run(MODEL / "xnu", "state", XNU_MODEL=machine))
        preload = MODEL / "libxnu_model.so"
        return {"XNU_MODEL": machine, "LD_PRELOAD": preload, "PYTHONPATH": tmp_path / "on_mac"}

    yield boot
    assert states == [run(MODEL / "xnu", "state", XNU_MODEL=machine)]


COUNT = """
    with hwtally.count("instructions,INST_BRANCH") as counts:
        do("instructions", 7000)
        model.xnu_migrate(1)
        do("instructions", 2**40)
        do("INST_BRANCH", 1234)
    print(json.dumps([vars(value) for value in counts.values()]))
    """


def test_root_gets_the_scripted_counts(boot):
    instructions, branches = json.loads(python(SCRIPTING, COUNT, **boot("m1")))
    assert (instructions["count"], instructions["status"]) == (7000 + 2**40, "exact")
    assert (branches["count"], branches["status"], branches["backend"]) == (1234, "exact", "kpc")


def test_a_user_gets_instructions_and_a_remedy(boot):
    instructions, branches = json.loads(python(SCRIPTING, COUNT, **boot("m4,user")))
    assert (instructions["count"], instructions["efficiency_count"]) == (7000 + 2**40, 2**40)
    assert branches["count"] is None and "sudo" in branches["remedy"]


def test_regions_and_the_catalogue(boot):
    program = """
        hwtally.regions.enable("INST_BRANCH")
        with hwtally.region("outer"):
            do("INST_BRANCH", 100)
            hwtally.region("inner")(do)("INST_BRANCH", 23)
        assert hwtally.Catalog().find("inst_branch").origin == "database"
        database = hwtally.Catalog().database
        assert (database.fixed_counters, database.configurable_counters) == (0x3, 0x3FC)
        kinds = [(k.name, k.cpu_count, k.is_efficiency) for k in hwtally.cpu().core_types]
        assert kinds == [("Performance", 4, False), ("Efficiency", 4, True)]
        print(json.dumps(hwtally.regions.report()))
        """
    rows = by_name(json.loads(python(SCRIPTING, program, **boot("m1"))), "INST_BRANCH")
    found = {name: (row["value"], row["self"]) for name, row in rows.items()}
    assert found == {"outer": (123, 100), "outer > inner": (23, 23)}


@pytest.mark.parametrize("ending, status", [("os._exit(0)", 0), ("os.kill(os.getpid(), 15)", -15)])
def test_a_worker_that_skips_exit_restores_the_counters(boot, ending, status):
    program = f"""
        import multiprocessing, os, time
        def work():
            counters = hwtally.Counters("INST_BRANCH")
            {ending}
            time.sleep(600)
        worker = multiprocessing.get_context("fork").Process(target=work)
        worker.start()
        worker.join()
        assert worker.exitcode == {status}
        """
    python(SCRIPTING, program, **boot("m1"))


def test_the_manuals_limit_on_real_counts(boot):
    suite = """
        import itertools, os
        noise = itertools.cycle([9_000_000, 300, 100, 400, 0, 200])
        def test_work():
            do("instructions", int(os.environ["WORK"]) + next(noise))
        """
    write("test_work.py", SCRIPTING, suite)
    save, check = documented("sh")[3].splitlines()
    variables = {**boot("m4,user"), **QUICK}
    run("sh", "-c", save, WORK=1_000_000, **variables)
    (row,) = by_name(hwtally.read_results("base.json"), "instructions").values()
    assert row["runs"] == [1_000_300, 1_000_100, 1_000_400, 1_000_000, 1_000_200]
    assert (row["value"], row["self"], row["calls"]) == (1_000_200, 1_000_200, 1)
    assert "Passed" in run("sh", "-c", check, WORK=1_000_000, **variables)
    assert "+2.0%" in run("sh", "-c", check, WORK=1_020_000, status=1, **variables)
    assert "could not be judged" in run("sh", "-c", check, WORK=1_010_000, status=1, **variables)


def test_a_short_test_may_move_by_a_few_instructions(boot):
    suite = """
        import os
        def test_short():
            do("instructions", int(os.environ["WORK"]))
        """
    write("test_work.py", SCRIPTING, suite)
    command = sys.executable, "-m", "pytest", "--hwtally-runs=4"
    limit = "--hwtally-baseline=base.json", "--hwtally-fail-if=instructions>1%"
    variables = {**boot("m4,user"), **QUICK, "PYTHONHASHSEED": 0}
    run(*command, "--hwtally-json=base.json", WORK=80_000, **variables)
    assert "Taken as unchanged" in run(*command, *limit, WORK=85_000, **variables)
    run(*command, *limit, WORK=85_001, status=1, **variables)
