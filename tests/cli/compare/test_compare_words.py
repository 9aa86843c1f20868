"""Commands are split as a shell would split them, or refused."""

import random
import shlex
import subprocess

import pytest

from comparing import compare

ONCE = ("-e", "page-faults", "-r", 1, "--warmup", 0)


def words_of(hwtally, lines):
    return [m["command"] for m in compare(hwtally, *ONCE, *lines).measurements]


def random_piece(rng):
    def text(letters):
        return "".join(rng.choices(letters, k=rng.randrange(4)))

    return rng.choice(
        [
            text("ab-=.,é"),
            rng.choice([" ", "\t", "  "]),
            "\\" + rng.choice(" '\"\\|>*$a#"),
            "'" + text('a "\\|$*\n') + "'",
            '"' + text(["a", " ", "'", "|", ">", '\\"', "\\\\", "\\a"]) + '"',
        ]
    )


def test_splitting_agrees_with_shlex(hwtally):
    rng = random.Random(1)
    lines = ["true " + "".join(random_piece(rng) for _ in range(12)) for _ in range(150)]
    assert words_of(hwtally, lines) == [shlex.split(one) for one in lines]


def test_splitting_agrees_with_sh_where_shlex_does_not(hwtally):
    tails = ['"\\$a \\`"', "a\\\nb", "a \\\n b", '"a\\\nb"', "a#b c~ 5$", "a\n"]
    expected = [
        subprocess.check_output(["sh", "-c", f"printf '%s\\0' {tail}"], text=True).split("\0")[:-1]
        for tail in tails
    ]
    assert [words[1:] for words in words_of(hwtally, [f"true {t}" for t in tails])] == expected


@pytest.mark.parametrize(
    "command, what",
    [
        ("true | cat", "a pipe"),
        ("true>out", "a redirection"),
        ("true < in", "a redirection"),
        ("true 2>&1", "a redirection"),
        ("true && true", "more than one command"),
        ("true\ntrue", "more than one command"),
        ("true $HOME", "a variable or a substitution"),
        ('true "`true`"', "a variable or a substitution"),
        ("true *.c", "a wildcard"),
        ("true ~/a", "a ~ for the home folder"),
    ],
)
def test_what_takes_a_shell_says_so(hwtally, command, what):
    message = hwtally.refuses("compare", "true", command)
    assert f"has {what}, which takes a shell" in message and "--shell" in message


@pytest.mark.parametrize("command", ["true 'a", 'true "a\\"'])
def test_an_open_quote_is_refused(hwtally, command):
    assert "never closed" in hwtally.refuses("compare", "true", command)


def test_a_shell_is_there_for_the_asking(hwtally, tmp_path):
    compare(hwtally, *ONCE, "--shell", "true", "echo abc | tr b - > out")
    assert (tmp_path / "out").read_text() == "a-c\n"


def test_forgotten_quotes_are_pointed_out(hwtally):
    open("input", "w").close()
    assert "quote each command" in hwtally.refuses("compare", "true", "input", "true", "input")
