"""Running under sudo, and set-uid programs."""

import os
import pathlib
import pwd
import shutil
import struct
import subprocess

import pytest

import host
import support
from host import NOBODY, shell

pytestmark = host.needs_root

SECRET = "only root may have this\n"


@pytest.fixture
def sudo(public_folder):
    return support.Command([support.HWTALLY], {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)})


@pytest.fixture
def private(public_folder):
    """A file of root's, in a folder that only root may write."""
    path = public_folder / "roots" / "secret"
    path.parent.mkdir(0o755)
    path.write_text(SECRET)
    path.chmod(0o600)
    return path


def owner_of(path):
    return os.stat(path).st_uid


@pytest.mark.parametrize("option", [[], ["--append"], ["-I", "1s"]])
def test_the_command_and_the_files_are_the_invokers(sudo, option):
    command = ["sh", "-c", "id -u; id -ru; id -G"]
    run = sudo("stat", "-o", "table", *option, "--json", "saved.json", *command)
    user, real_user, *groups = map(int, run.stdout.split())
    assert (user, real_user, groups[0]) == (NOBODY,) * 3 and 0 not in groups
    assert owner_of("table") == owner_of("saved.json") == NOBODY


@pytest.mark.parametrize("arguments", [["list"], ["doctor"], ["plan", "-e", "faults"]])
def test_other_commands_files_are_the_invokers_too(sudo, arguments):
    sudo(*arguments, "--json", "saved.json")
    assert owner_of("saved.json") == NOBODY


def test_the_command_gets_the_invokers_home_and_name(sudo):
    accounts = [entry for entry in pwd.getpwall() if entry.pw_uid == NOBODY]
    if not accounts:
        pytest.skip(f"needs an account with the id {NOBODY}")
    run = sudo("stat", *shell("echo $HOME $USER $LOGNAME"), env={"HOME": "/root", "USER": "root"})
    assert run.stdout.split() == [accounts[0].pw_dir, accounts[0].pw_name, accounts[0].pw_name]


def test_dropping_root_adds_nothing_to_the_counts(sudo):
    arguments = ["--strict", "-r", 5, "-e", "page-faults", "./workload", "touch=1000"]
    as_root = host.value_of(sudo.stat("--keep-root", *arguments))
    os.remove("stat.json")
    assert host.value_of(sudo.stat(*arguments)) == host.near(as_root)


def test_keep_root_opts_out(sudo):
    assert sudo("stat", "--keep-root", "-o", "table", "id", "-u").stdout == "0\n"
    assert owner_of("table") == 0


@pytest.mark.parametrize("option", [["--json"], ["-o"], ["--append", "-o"], ["-I", "1s", "-o"]])
@pytest.mark.parametrize("target", ["secret", "new"])
def test_a_link_does_not_make_root_write(sudo, private, option, target):
    os.symlink(private.parent / target, "link")
    assert "cannot write link" in sudo.refuses("stat", *option, "link", "true")
    assert private.read_text() == SECRET and os.listdir(private.parent) == ["secret"]


@pytest.mark.parametrize("option", [["--json"], ["-o"], ["--append", "-o"]])
def test_nor_does_a_link_that_appears_during_the_run(sudo, private, option):
    assert "cannot write link" in sudo.refuses("stat", *option, "link", "ln", "-s", private, "link")
    assert private.read_text() == SECRET and os.listdir(private.parent) == ["secret"]


@pytest.mark.parametrize("arguments", [["stat", "-e", "@{}", "true"], ["list", "--db", "{}"]])
def test_root_does_not_read_for_the_invoker(sudo, private, arguments):
    message = sudo.refuses(*(word.format(private) for word in arguments))
    assert "Permission denied" in message and SECRET.strip() not in message


def test_a_program_that_only_root_may_run_points_to_keep_root(sudo):
    os.chmod("workload", 0o700)
    assert "--keep-root" in sudo.refuses("stat", "./workload", status=126)


@pytest.mark.parametrize("value", ["", "-1", "12x", "4294967295"])
def test_a_bad_user_id_does_not_leave_the_command_as_root(sudo, value):
    assert "SUDO_UID" in sudo.refuses("stat", "touch", "ran", env={"SUDO_UID": value})
    assert not os.path.exists("ran")


def test_an_ordinary_user_ignores_the_variables(unprivileged):
    run = unprivileged("stat", "id", "-u", env={"SUDO_UID": "1", "SUDO_GID": "1"})
    assert run.stdout == f"{NOBODY}\n"


@pytest.fixture
def make_set_uid(public_folder):
    """Makes a program set-uid to a user who has no rights and no account."""
    stranger = 54321

    def make(path):
        os.chown(path, stranger, stranger)
        os.chmod(path, 0o4755)

    make(shutil.copy(shutil.which("id"), "id"))
    if subprocess.check_output(["./id", "-u"], text=True) != f"{stranger}\n":
        pytest.skip("set-uid has no effect here")
    return make


@host.needs_perf_event
def test_a_set_uid_command_is_unavailable_and_never_zero(hwtally, make_set_uid):
    make_set_uid("workload")
    arguments = ["-I", 5, "-e", "page-faults,peak-rss", "./workload", "touch=1000", "sleeps=30"]
    measurement = hwtally.stat(*arguments)
    faults = measurement["events"]["page-faults"]
    assert faults["value"] is None and "set-uid" in faults["reason"]
    assert host.value_of(measurement, "peak-rss") > 0
    assert {interval["events"][0]["value"] for interval in measurement["intervals"]} == {None}


@host.needs_perf_event
def test_so_is_one_with_capabilities(sudo, make_set_uid):
    revision_2, wake_alarm = 0x02000000, 1 << 35
    try:
        capabilities = struct.pack("<5I", revision_2, 0, 0, wake_alarm >> 32, 0)
        os.setxattr("workload", "security.capability", capabilities)
    except OSError:
        pytest.skip("files cannot have capabilities here")
    assert host.value_of(sudo.stat("-e", "page-faults", "./workload", "touch=1000")) is None


@host.needs_perf_event
def test_so_is_one_that_cannot_be_read(sudo):
    os.chmod("workload", 0o711)
    assert host.value_of(sudo.stat("-e", "page-faults", "./workload", "touch=1000")) is None


@host.needs_perf_event
def test_a_script_is_counted_since_its_set_uid_bit_does_nothing(hwtally, make_set_uid):
    pathlib.Path("script").write_text("#!/bin/sh\nexec ./workload touch=1000\n")
    make_set_uid("script")
    assert host.value_of(hwtally.stat("--strict", "-e", "page-faults", "./script")) >= 1000


@host.needs_perf_event
@pytest.mark.parametrize("steps", ["burn=200", "touch=5000 " * 30], ids=["user", "kernel"])
def test_a_busy_set_uid_descendant_makes_counts_partial(hwtally, make_set_uid, steps):
    make_set_uid("workload")
    measurement = hwtally.stat("-e", "page-faults", *shell(f"./workload {steps}; :"))
    assert measurement["events"]["page-faults"]["status"] == "partial"


@host.needs(not support.IS_SANITIZED, "a build with no leak check, which set-uid breaks")
def test_hwtally_itself_refuses_to_be_set_uid(make_set_uid):
    make_set_uid("hwtally")
    assert "chmod -s" in support.Command(["./hwtally"]).refuses("stat", "touch", "ran")
    assert not pathlib.Path("ran").exists()
