"""compare --stdout: where the commands' output goes."""

import os
import pathlib
import sys

import pytest

from comparing import compare, line, squeezed

TWICE = ("-e", "page-faults", "-r", 2, "--warmup", 0)

# Writes far more than a pipe holds, then logs what kind of file took it.
WRITER = """
import os, stat, sys
sys.stdout.buffer.write(b"x" * 1000000)
sys.stdout.flush()
print(stat.filemode(os.fstat(1).st_mode)[0], file=open("log", "a"))
"""


@pytest.mark.parametrize("mode", [[], ["--lockstep"]])
@pytest.mark.parametrize("place, kind", [(None, "c"), ("null", "c"), ("pipe", "p"), ("out", "-")])
def test_the_commands_get_that_kind_of_file(hwtally, mode, place, kind):
    writer = line(sys.executable, "-ISc", WRITER)
    option = ["--stdout", place] if place else []
    assert "xxx" not in compare(hwtally, *TWICE, *mode, *option, writer, writer).text
    assert pathlib.Path("log").read_text().split() == [kind] * 4
    assert not os.path.exists("null") and not os.path.exists("pipe")


@pytest.mark.parametrize("mode", [[], ["--lockstep"]])
def test_a_mac_has_the_pipe_too(mac, mode):
    writer = "head -c 200000 /dev/zero; [ -p /dev/stdout ]"
    options = ["-e", "task-clock", "-r", 1, *mode, "--shell", "--stdout", "pipe"]
    assert len(compare(mac("m1,user"), *options, writer, writer).measurements) == 2


def test_a_file_holds_the_latest_run_and_nothing_of_the_helpers(hwtally):
    pathlib.Path("out-1").write_text("a longer, older text")
    options = ["--scan", "n=1,2", "--stdout", "out-{n}", "--cleanup", "echo cleaned"]
    compare(hwtally, *TWICE, *options, "--shell", "echo ran {n}; echo error >&2")
    assert [pathlib.Path(f"out-{n}").read_text() for n in (1, 2)] == ["ran 1\n", "ran 2\n"]


@pytest.mark.parametrize(
    "options, shown",
    [
        (["--stdout", "-"], ["OUT"]),
        (["--stdout", "pipe", "--show-output"], ["ERR"]),
        (["--stdout", "null", "--show-output"], ["ERR"]),
    ],
)
def test_each_stream_can_be_shown_alone(hwtally, options, shown):
    noisy = "echo O''UT; echo E''RR >&2"
    text = compare(hwtally, *TWICE, "--shell", *options, noisy, "true").text
    assert [word for word in ("OUT", "ERR") if word in text] == shown


def test_help_names_the_default(hwtally):
    assert "/dev/null (the default)" in squeezed(hwtally("compare", "--help").stdout)


@pytest.mark.parametrize(
    "arguments, expected",
    [
        (["--stdout", "absent/out"], "absent/out"),
        (["--stdout", "."], "directory"),
        (["--stdout", "fifo"], "cannot be emptied"),
        (["--stdout", "/dev/stderr"], "cannot be emptied"),
        (["--stdout", "script"], "is a program"),
        (["--stdout", "./data", "--input", "data"], "also the --input"),
        (["--stdout", "data", "--csv", "data"], "two outputs"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_lost(hwtally, arguments, expected):
    os.mkfifo("fifo")
    pathlib.Path("script").write_text("#!/bin/sh\n")
    pathlib.Path("data").write_text("kept")
    assert expected in hwtally.refuses("compare", *TWICE, *arguments, "touch ran", "true")
    assert pathlib.Path("data").read_text() == "kept" and not os.path.exists("ran")
