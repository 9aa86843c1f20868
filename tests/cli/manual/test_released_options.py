"""Scripts depend on the options that were released, so none may go or change."""

import pathlib
import re

import pytest

from test_usage import commands

LIST = pathlib.Path(__file__).with_name("released_options.txt")
RELEASED = {tuple(line.split()) for line in LIST.read_text().splitlines() if line[:1].isalpha()}


def options_in_help(hwtally, command):
    text = hwtally(command, "--help").stdout.split("\nExamples\n")[0]
    for letter, name, value in re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)(?: (\S+))?", text, re.M):
        takes = "nothing" if not value else "optional" if value[0] == "[" else "value"
        yield command, name, letter or "-", takes


def test_the_list_and_the_help_agree(hwtally):
    present = {option for command in commands() for option in options_in_help(hwtally, command)}
    released = {option for option in RELEASED if option[0] != "hwtally"}
    assert not released - present, "released options have gone or changed"
    assert not present - released, f"add the new options to {LIST.name}"


@pytest.mark.parametrize("command", commands())
def test_every_spelling_is_accepted(hwtally, command):
    words = []
    for _, name, letter, takes in (o for o in RELEASED if o[0] == command and o[1] != "--help"):
        words += [name] if takes == "nothing" else [name, "1", f"{name}=1"]
        if letter != "-":
            words += [letter] if takes == "nothing" else [letter, "1", f"{letter}1"]
    assert "Usage" in hwtally(command, *words, "--help").stdout


def test_the_options_before_a_command(hwtally):
    for _, name, letter, _ in (option for option in RELEASED if option[0] == "hwtally"):
        assert hwtally(name).stdout == hwtally(letter).stdout != ""


def test_no_two_options_of_a_command_share_a_letter():
    letters = [(command, letter) for command, _, letter, _ in RELEASED if letter != "-"]
    assert len(letters) == len(set(letters))
