"""Runs one command line under perf stat and under hwtally stat, in perf's -x layout."""

import pathlib
import shutil
import subprocess

import host
import support

needs_perf = host.needs(shutil.which("perf") and host.HAS_PERF_EVENT, "perf")
TOOLS = ["perf", support.HWTALLY]


def words(tool, *arguments):
    return [tool, "stat", "-x;", "-o", "rows.csv", *map(str, arguments)]


def read_rows():
    lines = pathlib.Path("rows.csv").read_text().splitlines()
    return [line.split(";") for line in lines if line and line[0] not in "#;"]


def rows(tool, *arguments, prefix=(), **options):
    """Each row's fields: the count, its unit, the event and so on."""
    subprocess.run([*prefix, *words(tool, *arguments)], check=True, timeout=240, **options)
    return read_rows()


def counts(tool, *arguments, **options):
    """By event. A user who may count only user mode gets :u after each name."""
    found = rows(tool, *arguments, **options)
    return {row[2].removesuffix(":u"): int(row[0]) for row in found}
