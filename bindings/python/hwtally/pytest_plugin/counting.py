"""The hooks of a run that counts. Each test's call is a region, named by its node id."""

# The pluggy of pytest 7 has no types.
# mypy: allow-untyped-decorators

from __future__ import annotations

import gc
import hashlib
import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from .. import Error, _native, region, regions
from .._results import results_of
from . import document, steady, table
from .gate import FEWEST_REAL_RUNS, Gate

IS_SIMULATED = bool(os.environ.get("HWTALLY_SIMULATED"))
_RANDOM_HASHES = "Python's hashes are random, so the counts of two runs of pytest differ"
_FIX_HASHES = "set PYTHONHASHSEED=0"


def _hashes_are_random() -> bool:
    seed = "" if sys.flags.ignore_environment else os.environ.get("PYTHONHASHSEED", "")
    return bool(sys.flags.hash_randomization) and not seed.isdigit()


def _region_name(node_id: str) -> str:
    """An id that is too long for a region keeps its start, and gains a hash of the whole."""
    name = node_id.replace("\0", r"\x00").encode(errors="backslashreplace")
    if len(name) > _native.MAX_REGION_NAME:
        ending = b"..." + hashlib.sha256(name).hexdigest()[:16].encode()
        name = name[: _native.MAX_REGION_NAME - len(ending)] + ending
    return name.decode(errors="ignore")


def _refuse(cause: str, remedy: str) -> Error:
    return Error("argument", cause, remedy)


class Counting:
    def __init__(self, config: pytest.Config) -> None:
        self.options = config.option
        self.passed: set[str] = set()
        self.not_passed: set[str] = set()
        self.rounds: list[dict[str, Any]] = []
        self.doctest_globals: dict[str, dict[str, Any]] = {}
        self.output: list[str] = []
        self.has_finished = False
        self.failure: str | None = None
        self.json_path: Path | None = None
        self.gate: Gate | None = None
        try:
            self._prepare()
        except Error as error:
            raise pytest.UsageError(f"hwtally: {error}") from None

    def _prepare(self) -> None:
        options = self.options
        if getattr(options, "dist", "no") != "no" or getattr(options, "numprocesses", None):
            raise _refuse("tests that xdist runs in other processes cannot be counted", "add -n 0")
        if options.hwtally_runs is not None and not 1 <= options.hwtally_runs <= 1000:
            raise _refuse("--hwtally-runs is out of range", "give a number from 1 to 1000")
        if options.hwtally_json is not None:
            self.json_path = document.check_writable(options.hwtally_json)
        if options.hwtally_fail_if:
            self._check_that_limits_can_be_judged()
        if options.hwtally_baseline is not None:
            limits = options.hwtally_fail_if or []
            self.gate = Gate(options.hwtally_command, options.hwtally_baseline, limits)
            if self.gate.baseline == self.json_path:
                raise _refuse("--hwtally-json would replace the baseline", "name another file")
            if limits:
                self.gate.check_made_alike(IS_SIMULATED, options.hwtally_runs is not None)
        events = options.hwtally_events
        if events is None and IS_SIMULATED and not regions.are_enabled():
            events = "instructions"
        were_enabled = regions.are_enabled()
        try:
            regions.enable(events)
        except Error as error:
            if not were_enabled:
                raise
            raise _refuse(error.cause, "leave out --hwtally-events, to accept those") from None

    def _check_that_limits_can_be_judged(self) -> None:
        if self.options.hwtally_baseline is None:
            raise _refuse(
                "--hwtally-fail-if has nothing to compare with",
                "add --hwtally-baseline FILE, with a file that --hwtally-json saved",
            )
        if not IS_SIMULATED and (self.options.hwtally_runs or 1) < FEWEST_REAL_RUNS:
            raise _refuse(
                f"real counts vary, so a limit takes {FEWEST_REAL_RUNS} runs on each side",
                "add --hwtally-runs 5 here and when saving the baseline, or run both under "
                "`hwtally stat --simulate`",
            )
        if _hashes_are_random():
            raise _refuse(_RANDOM_HASHES, f"{_FIX_HASHES} here and when saving the baseline")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        # Setting aside all that has been imported keeps the collection before each test short.
        gc.collect()
        gc.freeze()
        try:
            outcome = yield
            self._end_round()
            if outcome.excinfo is None and not session.testsfailed:
                self._repeat(session)
                self.has_finished = True
        finally:
            gc.unfreeze()

    def _end_round(self) -> None:
        self.rounds.append(json.loads(regions._as_json()))

    def _repeat(self, session: pytest.Session) -> None:
        """Runs the tests that passed again, with their fixtures. Only a failure is reported."""
        counted = self._counted()
        items = [item for item in session.items if _region_name(item.nodeid) in counted]
        for _ in range(self.options.hwtally_runs or 0):
            for item, following in zip(items, [*items[1:], None]):
                # A doctest empties its globals as it ends.
                example = getattr(item, "dtest", None)
                if example is not None:
                    example.globs = self.doctest_globals[item.nodeid].copy()
                for report in runtestprotocol(item, log=False, nextitem=following):
                    if report.failed:
                        report.sections.append(("hwtally", "It failed when it was run again."))
                        item.ihook.pytest_runtest_logreport(report=report)
                    elif not report.passed:
                        self.pytest_runtest_logreport(report)
            self._end_round()
            if session.testsfailed:
                return

    def _counted(self) -> set[str]:
        return self.passed - self.not_passed

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, None]:
        example = getattr(item, "dtest", None)
        if example is not None:
            self.doctest_globals.setdefault(item.nodeid, example.globs.copy())
        marked = region(_region_name(item.nodeid))
        steady.before_test()
        try:
            with marked:
                yield
        finally:
            steady.after_test()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_skipped_subtest = report.skipped and hasattr(report, "context")
        if not report.passed and not is_skipped_subtest:
            self.not_passed.add(_region_name(report.nodeid))
        elif report.passed and report.when == "call":
            self.passed.add(_region_name(report.nodeid))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        try:
            self._conclude(session.exitstatus == pytest.ExitCode.OK)
        except Error as error:
            self.failure = str(error)
        if self.failure and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _conclude(self, has_passed: bool) -> None:
        if not self.rounds:
            return
        results = document.of_rounds(self.rounds)
        document.leave_out(results, self.not_passed)
        if self.json_path and _hashes_are_random():
            document.warn(results, f"{_RANDOM_HASHES}; {_FIX_HASHES}")
        self.output += table.lines(results_of(results), show_all=self.options.verbose > 0)
        missing = self._counted() - {each["path"][0] for each in results["measurements"]}
        if missing:
            raise _refuse(
                f"{min(missing)} passed, but was not counted",
                "turn off any plugin that runs tests in another process",
            )
        if not self.json_path and not self.gate:
            return
        # pytest.exit can end a run early with the status of one that passed.
        if not has_passed or not self.has_finished:
            raise _refuse("nothing was saved or compared", "the run has to finish and pass first")
        if not self._counted():
            raise _refuse("nothing was saved or compared", "run at least one test that passes")
        if self.json_path:
            document.save(results, self.json_path)
            self.output.append(f"Saved {self.json_path}")
        if self.gate:
            comparison, self.failure = self.gate.judge(results)
            self.output += comparison.rstrip().splitlines()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.output or self.failure:
            terminalreporter.section("hwtally")
        for line in self.output:
            terminalreporter.write_line(line)
        if self.failure:
            terminalreporter.write_line(f"FAILED hwtally: {self.failure}", red=True, bold=True)
