"""The pytest plugin. It only adds its options, until one of them is given."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    """Adds the options that begin with --hwtally."""
    group = parser.getgroup("hwtally", "counting what each test costs")
    group.addoption(
        "--hwtally",
        action="store_true",
        help="count each test, and each hwtally.region in it; the options below imply this",
    )
    group.addoption(
        "--hwtally-events",
        metavar="EVENTS",
        help="what to count, such as instructions,page-faults",
    )
    group.addoption(
        "--hwtally-runs",
        metavar="N",
        type=int,
        help="after one round to warm up, run the tests N more times and count those",
    )
    group.addoption("--hwtally-json", metavar="FILE", help="save the counts in a results file")
    group.addoption(
        "--hwtally-baseline", metavar="FILE", help="compare with a file from --hwtally-json"
    )
    group.addoption(
        "--hwtally-fail-if",
        metavar="LIMIT",
        action="append",
        help="fail unless every change from the baseline is shown to be within a limit, such as "
        "'instructions>1%%'; may be repeated",
    )
    group.addoption(
        "--hwtally-command",
        metavar="PATH",
        help="the hwtally command, which does the comparing; by default the one that is running "
        "pytest, or else the one on PATH",
    )


def pytest_configure(config: pytest.Config) -> None:
    """Starts counting if any of the options was given."""
    values = [value for name, value in vars(config.option).items() if name.startswith("hwtally_")]
    is_asked = config.option.hwtally or any(value is not None for value in values)
    if is_asked and not (config.option.help or config.option.collectonly):
        from .counting import Counting

        config.pluginmanager.register(Counting(config), "hwtally-counting")
