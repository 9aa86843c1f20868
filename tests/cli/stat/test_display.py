"""Width, colour, the progress bar, and names that try to be more than text."""

import csv
import json
import re
import shlex
import unicodedata

import pytest

import host
import support
from host import Terminal, workload

COLOUR = re.compile(r"\x1b\[\d+m")
BAR = re.compile(r"\[[#.]+\] \d+/3")
HOSTILE = [
    b"\x1b[2J\x07",
    b"a\r\nb\tc",
    b'q"u,o\\te',
    b"\xff\xc0\x80",
    b"%s%n",
    b"\xc2\x9b1m",
    b"=1+1",
]


def width(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def is_plain_text(output):
    return all(unicodedata.category(c) != "Cc" for c in output.decode().replace("\n", ""))


@pytest.mark.parametrize(
    "arguments",
    [
        ["stat", "true", "long " * 40],
        ["stat", "-r", 3, "-e", "task-clock,page-faults", "true", "\u754c" * 60],
        ["stat", "-M", "a-long-name-for-a-metric=page-faults" + " + page-faults" * 9, "true"],
        ["stat", "-I", 5, *workload("sleeps=20")],
        ["stat", "--per-thread", *workload("threads=2 name=fifteen-letters")],
        pytest.param(
            ["stat", "-A", "-I", 5, *workload("sleeps=9")], marks=host.needs_whole_machine
        ),
        ["stat", "-e", "no-such-event", "true"],
        ["list", "cache"],
        ["plan", "-e", "cycles,faults"],
        ["doctor", "--selftest"],
    ],
    ids=lambda arguments: " ".join(map(str, arguments[:2])),
)
def test_output_fits_80_columns_and_has_no_escapes_in_a_pipe(hwtally, arguments):
    run = hwtally(*arguments, status=None, env={"TERM": "xterm"})
    text = run.stdout + run.stderr
    assert text.strip() and "\x1b" not in text
    too_wide = [line for line in text.splitlines() if width(line) > 80]
    assert [line for line in too_wide if not re.fullmatch(" +`[^`]*`.?", line)] == []
    # A command is never broken, so that it can be pasted.
    assert all(line.count("`") % 2 == 0 for line in text.splitlines())


@pytest.mark.parametrize(
    "arguments", [["stat", "true"], ["list", "faults"], ["doctor"], ["--help"]]
)
@pytest.mark.parametrize(
    "env, has_colour",
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
    ids=str,
)
def test_a_terminal_has_colour_unless_it_is_refused(hwtally, arguments, env, has_colour):
    assert bool(COLOUR.search(Terminal(hwtally, *arguments, env=env).finish())) == has_colour


def test_a_file_has_no_colour_even_from_a_terminal(hwtally):
    Terminal(hwtally, "stat", "-o", "table", "true").finish()
    with open("table", "rb") as table:
        assert is_plain_text(table.read())


def test_the_progress_bar_is_drawn_and_wiped(hwtally):
    shown = Terminal(hwtally, "stat", "-r", 3, "true").finish()
    last_bar = list(BAR.finditer(shown))[-1]
    assert "\x1b[K" in shown[last_bar.end() : shown.index("mean of 3 runs")]


def test_there_is_no_bar_for_one_run_or_on_a_dumb_terminal(hwtally):
    assert "\x1b[K" not in Terminal(hwtally, "stat", "true").finish()
    assert "\x1b" not in Terminal(hwtally, "stat", "-r", 3, "true", env={"TERM": "dumb"}).finish()


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_argument_stays_text(hwtally, name):
    measurement = hwtally.stat("true", name, text=False)
    assert is_plain_text(measurement["text"])
    assert measurement["command"] == ["true", name.decode(errors="replace")]


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_name_stays_text_in_errors(hwtally, name):
    for arguments in (
        [name],
        ["stat", name],
        ["stat", b"--" + name],
        ["stat", "-e", name, "true"],
        ["stat", "-e", b"@" + name, "true"],
        ["stat", "-M", name, "true"],
        ["stat", "-o", b"absent/" + name, "true"],
    ):
        run = hwtally(*arguments, status=None, text=False)
        assert run.returncode in (125, 127) and is_plain_text(run.stderr), arguments


@host.needs_perf_event
@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_thread_name_stays_one_field(hwtally, name):
    def output(*layout):
        command = [support.WORKLOAD, b"name=" + name]
        return hwtally("stat", "--per-thread", "-e", "faults", *layout, *command, text=False).stderr

    assert is_plain_text(output())
    assert json.loads(output("-j"))["thread"].startswith(name.decode(errors="replace") + "-")
    fields = output("-x,")
    (row,) = csv.reader(fields.decode().splitlines())
    assert is_plain_text(fields) and len(row) == 8 and not row[0].startswith("=")


def test_a_shell_reads_the_name_back_as_the_command(hwtally):
    command = ["true", "it's", "", "a b", "$x;*", '"']
    assert shlex.split(hwtally.stat(*command)["name"]) == command
