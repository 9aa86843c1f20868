"""The exit status of stat, and --strict."""

import os
import pathlib
import resource
import signal

import pytest

import host
from host import shell, workload


def make_file(name, content, mode=0o755):
    pathlib.Path(name).write_bytes(content)
    os.chmod(name, mode)


@pytest.mark.parametrize("layout", [[], ["-x,"], ["-j"], ["-I", "10"], ["--per-thread"]])
@pytest.mark.parametrize("status", [0, 7, 127, 255])
def test_it_is_the_commands(hwtally, layout, status):
    assert hwtally.stat(*layout, *workload(f"exit={status}"), status=status)["exit_codes"] == [
        status
    ]


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL, signal.SIGTERM])
def test_a_signal_adds_128_and_is_named(hwtally, number):
    measurement = hwtally.stat(
        *workload(f"touch=1000 signal={number.value}"),
        status=128 + number,
        preexec_fn=host.limit(resource.RLIMIT_CORE, 0),
    )
    assert f"killed by {number.name}" in measurement["text"]
    assert host.value_of(measurement) >= 1000


def test_the_first_run_that_fails_decides_and_is_named(hwtally):
    command = host.numbered_runs("exit $((n == 1 ? 9 : n == 3 ? 4 : 0))")
    measurement = hwtally.stat("-r", 4, *command, status=9)
    assert measurement["exit_codes"] == [9, 0, 4, 0]
    assert "run 1 of 4 exited with status 9" in measurement["text"]


def test_a_failed_warm_up_is_named(hwtally):
    measurement = hwtally.stat("--warmup", 1, *host.numbered_runs("exit $((n == 1))"), status=1)
    assert measurement["exit_codes"] == [0]
    assert "warm-up run 1 of 1" in measurement["text"]


@pytest.mark.parametrize(
    "name, advice",
    [
        ("no-such-program", "PATH"),
        ("./absent/program", "not found"),
        ("", "not found"),
        ("ls -l", "separate words"),
        ("A=1", "env"),
        ("here", "put ./"),
        ("./lost-interpreter", "#! line"),
    ],
)
def test_a_program_that_is_not_found_gives_127(hwtally, name, advice):
    make_file("here", b"exit 0\n")
    make_file("lost-interpreter", b"#!/no/such/shell\n")
    assert advice in hwtally.refuses("stat", "--json", "saved.json", name, status=127)
    assert not os.path.exists("saved.json")


@pytest.mark.parametrize("name", ["./plain", "./folder", "./foreign"])
def test_a_program_that_cannot_be_run_gives_126(hwtally, name):
    make_file("plain", b"exit 0\n", 0o644)
    make_file("foreign", b"\x7fELF\x02\x01\x01\x00\n: >ran\n")
    os.mkdir("folder")
    assert f"cannot run '{name}'" in hwtally.refuses("stat", name, status=126)
    assert not os.path.exists("ran")


def test_a_script_with_no_interpreter_line_is_run_by_sh(hwtally):
    make_file("script", b'echo "$1"; exit 3\n\x00payload')
    assert hwtally("stat", "./script", "a b", status=3).stdout == "a b\n"


def test_the_search_passes_over_what_cannot_be_run(hwtally):
    for folder, mode in (("first", 0o644), ("second", 0o755)):
        os.mkdir(folder)
        make_file(f"{folder}/program", f"#!/bin/sh\necho {folder}\n".encode(), mode)
    assert hwtally("stat", "program", env={"PATH": "first:second"}).stdout == "second\n"


def test_a_command_that_kills_its_parent_is_our_failure(hwtally):
    assert "killed" in hwtally.refuses("stat", *shell("kill -9 $PPID"))


def test_strict_refuses_an_uncountable_event_before_the_run(hwtally):
    events = f"page-faults,{host.UNCOUNTABLE}"
    message = hwtally.refuses("stat", "--strict", "-e", events, *workload("create=ran"))
    assert f"--strict: {host.UNCOUNTABLE}" in message
    assert not os.path.exists("ran")


@host.needs_linux
@pytest.mark.parametrize("own, status", [(0, 125), (3, 3)])
def test_strict_fails_a_partial_count_and_still_saves_it(hwtally, own, status):
    command = shell(f'"$0" await=release >/dev/null 2>&1 & exit {own}')
    measurement = hwtally.stat("--strict", "-e", "page-faults", *command, status=status)
    assert measurement["events"]["page-faults"]["status"] == "partial"
    assert "--strict: page-faults is partial" in measurement["text"]
