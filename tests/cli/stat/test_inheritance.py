"""The command gets what it would have got without hwtally."""

import os
import pathlib
import resource
import signal

import pytest

import support
from host import shell, workload


def described(hwtally, *arguments, **options):
    """Checks that the first run and a later one see what a direct run does, and returns that."""
    command = [*workload("describe=seen"), *arguments]
    support.Command([])(*command, **options)
    direct = pathlib.Path("seen").read_bytes()
    for runs in (1, 2):
        os.remove("seen")
        hwtally("stat", "-r", runs, "--json", "saved.json", "-o", "table", *command, **options)
        assert pathlib.Path("seen").read_bytes() == direct
    return direct.decode(errors="replace").splitlines()


def test_arguments(hwtally):
    words = ["--profile=.", "-e", "--help", "--", "", "a  b", "$HOME *", b"\xff", "x" * 100000]
    seen = described(hwtally, *words)
    assert seen[:3] == ["argument --profile=.", "argument -e", "argument --help"]


def test_the_programs_own_name_is_as_typed(hwtally):
    assert hwtally("stat", "sh", "-c", "echo $0").stdout == "sh\n"


def test_the_environment(hwtally):
    seen = described(hwtally, env={"EMPTY": "", "ODD": "a=b c", "LC_ALL": "xx_YY"})
    assert "variable ODD=a=b c" in seen


def test_open_descriptors(hwtally):
    with open("extra", "a") as extra:
        seen = described(hwtally, pass_fds=[extra.fileno()])
        numbers = [int(line.split()[1]) for line in seen if line.startswith("descriptor")]
        assert numbers == [0, 1, 2, extra.fileno()]


@pytest.mark.parametrize("closed", [[0], [1], [2], [0, 1, 2]], ids=str)
def test_closed_descriptors(hwtally, closed):
    seen = described(hwtally, preexec_fn=lambda: [os.close(fd) for fd in closed])
    assert sum(line.startswith("descriptor") for line in seen) == 3 - len(closed)
    assert support.load_results("saved.json")["measurements"][0]["exit_codes"] == [0, 0]


def test_limits_and_the_umask(hwtally):
    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 200))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    seen = described(hwtally, preexec_fn=lower, umask=0o037)
    assert f"limit {resource.RLIMIT_NOFILE} 100 200" in seen and "umask 37" in seen


@pytest.mark.parametrize("disposition", [signal.SIG_IGN, signal.SIG_DFL])
def test_signal_dispositions(hwtally, disposition):
    numbers = [signal.SIGINT, signal.SIGPIPE, signal.SIGCHLD, signal.SIGXFSZ, signal.SIGHUP]
    seen = described(hwtally, preexec_fn=lambda: [signal.signal(n, disposition) for n in numbers])
    for number in numbers:
        assert (f"ignored {number.value}" in seen) == (disposition == signal.SIG_IGN)


def test_the_signal_mask(hwtally):
    numbers = [signal.SIGTERM, signal.SIGCHLD]
    seen = described(
        hwtally, preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, numbers)
    )
    assert [line for line in seen if line.startswith("blocked")] == [
        f"blocked {number.value}" for number in numbers
    ]


def test_standard_input_is_left_for_the_command(hwtally):
    pathlib.Path("input").write_text("one\ntwo\n")
    with open("input") as lines:
        run = hwtally("stat", "-r", 2, *shell("read line; echo $line"), stdin=lines)
    assert run.stdout == "one\ntwo\n"
