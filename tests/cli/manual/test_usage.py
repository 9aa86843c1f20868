"""Help, and command lines that make no sense."""

import json
import os
import pathlib
import re
import shlex

import pytest

import host
import support


def commands():
    overview = support.Command([support.HWTALLY])("--help").stdout
    return re.findall(r"^  (\w+) ", overview.split("Commands\n")[1].split("\n\n")[0], re.M)


def test_the_overview_names_the_commands(hwtally):
    assert {"stat", "list", "plan", "doctor"} <= set(commands())
    assert hwtally(status=125).stderr == hwtally("help").stdout == hwtally("-h").stdout


def test_the_version(hwtally):
    assert re.fullmatch(r"hwtally \d+\.\d+\.\d+\n", hwtally("--version").stdout)


@pytest.mark.parametrize("command", commands())
def test_help_has_its_sections_and_fits_80_columns(hwtally, command):
    run = hwtally(command, "--help")
    assert run.stdout == hwtally(command, "-h").stdout == hwtally("help", command).stdout
    assert run.stderr == ""
    assert {"Usage", "Examples", "Exit status"} <= set(run.stdout.splitlines())
    assert "  -h, --help " in run.stdout
    assert max(map(len, run.stdout.splitlines())) <= 80


@pytest.mark.parametrize("command", commands())
def test_the_examples_use_options_that_exist(hwtally, command):
    options, examples = hwtally(command, "--help").stdout.split("\nExamples\n")
    lines = re.findall(rf"^  (?:sudo )?hwtally {command}(.*)", examples, re.M)
    used = {word for line in lines for word in shlex.split(line) if re.match(r"--\w", word)}
    assert lines and used <= set(re.findall(r"--[\w-]+", options))


@pytest.mark.parametrize(
    "line, words",
    [
        ("stta RUN", "did you mean stat"),
        ("./program", "put `stat` before it"),
        ("help stta", "did you mean stat"),
        ("stat", "nothing to measure"),
        ("stat --", "nothing to measure"),
        ("stat --stirct RUN", "did you mean --strict"),
        ("stat --stri RUN", "no option '--stri'"),
        ("stat --he RUN", "no option '--he'"),
        ("stat --stri=1 RUN", "no option '--stri'"),
        ("stat --jso", "no option '--jso'"),
        ("stat -aZ RUN", "no option '-Z'"),
        ("stat --json", "must be followed by FILE"),
        ("stat -Z RUN", "no option '-Z'"),
        ("stat --strict=1 RUN", "--strict takes no value"),
        ("stat --help=1", "--help takes no value"),
        ("stat -e", "must be followed by"),
        ("stat -e '' RUN", "event"),
        ("stat --json -e faults RUN", "looks like an option"),
        ("stat -r 0 RUN", "from 1 to"),
        ("stat -r -1 RUN", "from 1 to"),
        ("stat -r 2x RUN", "from 1 to"),
        ("stat -r 18446744073709551617 RUN", "from 1 to"),
        ("stat -p 0 RUN", "--pid"),
        ("stat --timeout 0 RUN", "from 1ms"),
        ("stat --timeout nan RUN", "from 1ms"),
        ("stat -I 1,5s RUN", "from 1ms"),
        ("stat -p 1 -a RUN", "choose one"),
        ("stat -a --per-thread RUN", "does not go with"),
        ("stat -a -r 2", "runs that end"),
        ("stat --per-thread -r 2 RUN", "does not go with"),
        ("stat -A --passes RUN", "does not go with"),
        ("stat -I 10 -r 2 RUN", "does not go with"),
        ("stat -I 10 --per-thread RUN", "needs -p"),
        ("stat -x, -j RUN", "choose one"),
        ("stat -x '' RUN", "empty"),
        ("stat --append RUN", "-o FILE"),
        ("stat -a --hyperfine h RUN", "leave out -p and -a"),
        ("stat --simulate --hyperfine h RUN", "--simulate has none"),
        ("stat -o same --csv same RUN", "two outputs"),
        ("stat --json same --html same RUN", "two outputs"),
        ("stat --markdown absent/x RUN", "cannot write"),
        ("plan -e faults cs", "-e faults,cs"),
        ("compare -e faults cs true true", "-e faults,cs"),
        ("list a b", "one pattern"),
        ("list --db absent", "absent"),
        ("plan", "-e or -M"),
        ("plan -e faults RUN", "runs no command"),
        ("doctor now", "no use for 'now'"),
    ],
)
def test_bad_usage_exits_125_with_a_cause_and_a_remedy(hwtally, line, words):
    assert words in hwtally.refuses(*shlex.split(line.replace("RUN", "touch ran")))
    assert os.listdir() == []


@host.needs(os.path.exists("/dev/full"), "/dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["doctor", "--json", "-"]])
def test_output_that_is_lost_is_a_failure(hwtally, arguments):
    with open("/dev/full", "w") as full:
        assert "standard output" in hwtally.refuses(*arguments, stdout=full)


@pytest.mark.parametrize("name", ["ipc", "topdown", "cache"])
def test_a_metric_given_as_an_event_is_sent_to_its_option(hwtally, name):
    assert f"-M {name}" in hwtally.refuses("stat", "-e", name, "true")


@pytest.mark.parametrize(
    "line, key",
    [
        ("doctor --selftest --json", "selftest"),
        ("doctor --json --selftest", "selftest"),
        ("list --json", "portable"),
        ("list faults --json", "portable"),
        ("list --json -- faults", "portable"),
        ("plan -e faults --json", "passes"),
        ("plan --json -e faults", "passes"),
    ],
)
def test_json_needs_no_file_where_nothing_is_measured(hwtally, line, key):
    assert json.loads(hwtally(*line.split(), status=None).stdout)[key]
    assert os.listdir() == []


@pytest.mark.parametrize(
    "line, remedy",
    [
        ("-e faults cs true", "-e faults,cs"),
        ("-e faults cs:u,cycles true", "-e faults,cs:u,cycles"),
        ("-e faults INST_BRANCH true", "-e faults,INST_BRANCH"),
        ("-e faults -M ipc tlb true", "-M ipc,tlb"),
        ("-e faults absent-program", "check its name"),
        ("cs true", "check its name"),
    ],
)
def test_a_space_in_a_list_gets_a_hint(hwtally, line, remedy):
    assert remedy in hwtally.refuses("stat", *line.split(), status=127)


@pytest.mark.parametrize(
    "line",
    [
        "stat --json PROGRAM true",
        "stat --json PROGRAM",
        "stat -o PROGRAM --append true",
        "stat --csv link true",
        "record --html PROGRAM true",
        "compare --json PROGRAM true true",
        "doctor --json PROGRAM",
    ],
)
@pytest.mark.parametrize(
    "name, content, mode",
    [
        ("./prog", b"\x7fELF\2\1", 0o644),
        ("./prog.json", b"\xcf\xfa\xed\xfe\x0c", 0o755),
        ("./run.py", b"#!/usr/bin/python3\n", 0o644),
        ("./run.sh", b"echo no first line\n", 0o755),
    ],
)
def test_a_program_is_never_overwritten(hwtally, line, name, content, mode):
    program = pathlib.Path(name)
    program.write_bytes(content)
    program.chmod(mode)
    os.symlink(name, "link")
    assert "is a program" in hwtally.refuses(*line.replace("PROGRAM", name).split())
    assert program.read_bytes() == content


def test_results_are_replaced_where_every_file_is_executable(hwtally):
    hwtally.stat("true")
    os.chmod("stat.json", 0o777)
    assert hwtally.stat("-n", "second", "true")["name"] == "second"


def test_a_pattern_after_json_is_not_taken_for_a_file(hwtally):
    assert "could be a pattern" in hwtally.refuses("list", "--json", "cycles")
    assert os.listdir() == []
    hwtally("list", "--json", "./cycles")
    assert os.listdir() == ["cycles"]
