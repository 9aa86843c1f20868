"""Plants the faults of table.py, one at a time, in a copy of the source, and runs the tests.

Exits 0 if every fault was caught, 1 if one survived, and 2 if one could not be tried.
"""

import argparse
import contextlib
import os
import pathlib
import re
import subprocess
import sys

from table import FAULTS

PROJECT = pathlib.Path(__file__).resolve().parents[2]
WORK = PROJECT / "build-faults"
COPY, BUILD = WORK / "source", WORK / "build"
MAC_SUITES = "^(apple_.*|contract_xnu|regions_mac|bench_on_mac|cli_mac_.*)$"
# As cmocka names it, or pytest, for which a broken rule of XNU is an error at teardown.
FAILED_CASE = re.compile(r"^(?:\[  FAILED  \] |_+ (?:ERROR at \w+ of )?(?=test_))(\w+)", re.M)
JOBS = os.environ.get("JOBS", str(os.cpu_count()))


class Untried(Exception):
    """A fault was neither caught nor missed."""


def run(*command):
    # One failure is enough, and Python must not keep bytecode of a test that has since changed.
    environment = {**os.environ, "PYTEST_ADDOPTS": "-x", "PYTHONDONTWRITEBYTECODE": "1"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, env=environment, text=True, errors="replace", **streams)


def must_run(what, *command):
    done = run(*command)
    if done.returncode:
        raise Untried(f"{what}:\n{done.stdout[-3000:]}")
    return done.stdout


def copy_source():
    """Writes only what differs, which spares rebuilding and undoes the fault of a killed run."""
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = must_run("this is no checkout", "git", "-C", PROJECT, *listing).split("\0")
    wanted = {COPY / name: PROJECT / name for name in names if (PROJECT / name).is_file()}
    for stale in [path for path in COPY.rglob("*") if path.is_file() and path not in wanted]:
        stale.unlink()
    for copy, original in wanted.items():
        if not copy.exists() or copy.read_bytes() != original.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(original.read_bytes())
            copy.chmod(original.stat().st_mode)


def build(what):
    must_run(f"{what} does not compile", "cmake", "--build", BUILD, "--parallel", JOBS)


def source_with(fault):
    path = COPY / fault.path
    text = path.read_text() if path.exists() else ""
    if text.count(fault.right) != 1:
        raise Untried(f"its text occurs {text.count(fault.right)} times in {fault.path}, not once")
    return text.replace(fault.right, fault.wrong)


@contextlib.contextmanager
def planted(fault):
    path, faulty = COPY / fault.path, source_with(fault)
    sound = path.read_text()
    try:
        path.write_text(faulty)
        build("it")
        yield
    finally:
        path.write_text(sound)


def first_failure(pattern):
    """The suite and the case that fail, or None."""
    options = ["--stop-on-failure", "--output-on-failure", "--no-tests=error", "--parallel", JOBS]
    done = run("ctest", "--test-dir", BUILD, "--tests-regex", pattern, *options)
    if done.returncode == 0:
        return None
    # A timeout may be the machine's doing, so it is no catch.
    suite = re.search(r"Test +#\d+: (\S+) [. ]*\*\*\*(Failed|Exception)", done.stdout)
    if not suite:
        raise Untried(f"the tests did not run to their end:\n{done.stdout[-3000:]}")
    case = FAILED_CASE.search(done.stdout, suite.end())
    return f"{suite[1]}: {case[1] if case else 'a crash'}"


def try_fault(fault, tries_all):
    """Prints the outcome, and returns it as an exit status."""
    try:
        with planted(fault):
            catcher = first_failure(f"^{fault.suite}$")
            if not catcher and tries_all:
                catcher = first_failure(MAC_SUITES)
        status, outcome = (0, f"caught by {catcher}") if catcher else (1, "SURVIVED")
    except Untried as why:
        status, outcome = 2, f"ERROR: {why}"
    print(f"{fault.name:39} {outcome}", flush=True)
    return status


def prepare(suites):
    copy_source()
    options = ["-DHWTALLY_BUILD_TESTS=ON", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG="]
    must_run("CMake failed", "cmake", "-G", "Ninja", "-S", COPY, "-B", BUILD, *options)
    build("the code without a fault")
    failure = first_failure(suites)
    if failure:
        raise Untried(f"a test fails without any fault: {failure}")
    print("The tests pass without a fault.", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="scripts/plant-faults.sh", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAULT", help="plant only these")
    parser.add_argument(
        "--all", action="store_true", help="run every macOS suite if a fault's own one misses it"
    )
    given = parser.parse_args()
    for name in set(given.names) - {fault.name for fault in FAULTS}:
        parser.error(f"there is no fault named {name}; tests/faults/table.py lists them")
    faults = [fault for fault in FAULTS if fault.name in given.names or not given.names]
    try:
        prepare(MAC_SUITES if given.all else f"^({'|'.join({fault.suite for fault in faults})})$")
    except Untried as why:
        print(f"{parser.prog}: {why}", file=sys.stderr)
        return 2
    statuses = [try_fault(fault, given.all) for fault in faults]
    print(f"{statuses.count(0)} caught, {statuses.count(1)} survived, {statuses.count(2)} errors")
    return max(statuses)


if __name__ == "__main__":
    sys.exit(main())
