"""Comparing with a baseline. `hwtally diff` does it, so its verdicts are the command's."""

from __future__ import annotations

import contextlib
import copy
import os
import re
import shutil
import subprocess
from pathlib import Path

from .. import Error, read_results
from . import document

FEWEST_REAL_RUNS = 4
# CPython's caches are indexed by address, so any change to a program moves every test a little.
_NOISE_INSTRUCTIONS = 5000
_FAILURES = {
    0: None,
    1: "a count changed by more than its limit",
    2: "a limit could not be judged, for the reason above",
}


def _enclosing_command() -> str | None:
    """The hwtally that runs this process, on Linux. Under --simulate, PATH may not lead to it."""
    process = Path("/proc", str(os.getppid()))
    with contextlib.suppress(OSError):
        while (process / "exe").readlink().name != "hwtally":
            parent = (process / "stat").read_bytes().rpartition(b")")[2].split()[1]
            process = Path("/proc", parent.decode())
        return str((process / "exe").readlink())
    return None


class Gate:
    """Making one checks the command, the baseline and the limits, before any test has run."""

    def __init__(self, command: str | None, baseline: str, limits: list[str]) -> None:
        found = shutil.which(command or _enclosing_command() or "hwtally")
        if not found:
            raise Error(
                "system",
                f"comparing with a baseline needs the command {command or 'hwtally'}, "
                "which was not found",
                "install it and put it on PATH, or give its path with --hwtally-command",
            )
        self.command = os.path.abspath(found)
        # Any program's exit status would otherwise pass for a verdict.
        if not self._run(["--version"]).stdout.startswith("hwtally "):
            raise Error(
                "argument",
                f"{self.command} is not the hwtally command",
                "give that command's path with --hwtally-command",
            )
        self.limits = limits
        self.baseline = Path(os.path.realpath(os.path.expanduser(baseline)))
        if not os.path.exists(self.baseline):
            raise Error(
                "system",
                f"the baseline {self.baseline} was not found",
                "check the path, or save one with --hwtally-json",
            )
        self._diff(str(self.baseline))
        self.old = {(row["name"], row["event"]): row for row in read_results(self.baseline)}

    def check_made_alike(self, is_simulated: bool, is_repeated: bool) -> None:
        """Refuses a baseline that differs from this run in a way that could hide a change."""
        rows = [row for row in self.old.values() if row["value"] is not None]
        was_simulated = any(row["status"] == "simulated" for row in rows)
        runs = max((len(row["runs"] or []) for row in rows), default=0)
        python = document.python_of(self.baseline)
        if not rows:
            cause, remedy = "has no counts", "save it again with --hwtally-json"
        elif was_simulated != is_simulated:
            cause = f"is {'' if was_simulated else 'not '}simulated, unlike this run"
            remedy = "run both under `hwtally stat --simulate`, or neither"
        elif python not in (None, document.PYTHON):
            cause = f"is from Python {python}, and this is {document.PYTHON}"
            remedy = "save it again with this Python"
        elif not is_simulated and runs < FEWEST_REAL_RUNS:
            cause = f"has fewer than the {FEWEST_REAL_RUNS} runs that a limit on real counts takes"
            remedy = "save it again with --hwtally-runs 5"
        elif bool(runs) != is_repeated:
            cause = f"had {'a' if runs else 'no'} warm-up, unlike this run"
            remedy = "give --hwtally-runs to both, or to neither"
        else:
            return
        raise Error("argument", f"the baseline {cause}", remedy)

    def judge(self, results: document.Document) -> tuple[str, str | None]:
        """Returns the comparison as text, and why it fails the run or else None."""
        results = copy.deepcopy(results)
        noisy = self._cancel_noise(results)
        done = self._diff("-", document.to_text(results))
        note = (
            f"\nTaken as unchanged below: {noisy} that moved by at most {_NOISE_INSTRUCTIONS:,} "
            "instructions, which can be noise\n"
        )
        comparison = re.sub(r"`stat\s+-r\s+\d+`", "`--hwtally-runs 4`", done.stdout)
        return (note if noisy else "") + comparison, _FAILURES[done.returncode]

    def _cancel_noise(self, results: document.Document) -> int:
        """Gives the baseline's instructions to what is so short that noise could pass for a change.

        Returns how many there are.
        """
        cancelled = 0
        for measurement in results["measurements"]:
            for event in measurement["events"]:
                old = self.old.get((" > ".join(measurement["path"]), event["name"]))
                if event["name"].lower().partition(":")[0] != "instructions":
                    continue
                if not old or not old["value"] or event["value"] is None:
                    continue
                if old["value"] / 1000 < abs(event["value"] - old["value"]) <= _NOISE_INSTRUCTIONS:
                    runs = len(event.get("runs", [None]))
                    event.update(
                        value=round(old["value"]), runs=[round(old["value"])] * runs, self=0
                    )
                    cancelled += 1
        return cancelled

    def _run(self, arguments: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self.command, *arguments],
                input=text,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            cause = f"cannot run {self.command}: {error.strerror}"
            raise Error("system", cause, "check --hwtally-command", error.errno) from None

    def _diff(self, new: str, text: str = "") -> subprocess.CompletedProcess[str]:
        limits = [f"--fail-if={each}" for each in self.limits]
        done = self._run(["diff", *limits, "--", str(self.baseline), new], text)
        if done.returncode in _FAILURES:
            return done
        cause, _, remedy = " ".join(done.stderr.split()).partition(" fix: ")
        cause = cause.removeprefix("hwtally: ") or f"it ended with status {done.returncode}"
        remedy = remedy.replace("--fail-if", "--hwtally-fail-if").removesuffix(", or pass --force")
        raise Error("argument", f"cannot compare: {cause}", remedy or "check --hwtally-command")
