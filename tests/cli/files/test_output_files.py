"""-o, --append and --json, and what happens when they cannot be written."""

import json
import os
import pathlib
import stat

import pytest

import host
import support
from host import workload
from saving import OLD, closed_pipe_fixture, old_fixture  # noqa: F401

either_output = pytest.mark.parametrize("option", ["-o", "--json"])


def refuses_before_the_run(hwtally, *arguments, **options):
    message = hwtally.refuses("stat", *arguments, "touch", "ran", **options)
    assert not os.path.exists("ran")
    return message


def test_a_file_takes_the_table_and_the_streams_are_the_commands(hwtally, old):
    run = hwtally("stat", "-o", old, *host.shell("echo out; echo err >&2"))
    assert (run.stdout, run.stderr) == ("out\n", "err\n")
    assert "page-faults" in old.read_text() and OLD not in old.read_text()
    assert os.listdir() == ["old"]


def test_append_keeps_what_was_there(hwtally, old):
    for _ in range(2):
        hwtally("stat", "-x,", "-e", "faults", "-o", old, "--append", *workload())
    assert old.read_text().startswith(OLD) and old.read_text().count(",faults") == 2


def test_append_needs_no_right_to_the_folder(unprivileged):
    log = pathlib.Path("locked/log")
    log.parent.mkdir()
    log.touch()
    log.chmod(0o666)
    log.parent.chmod(0o555)
    unprivileged("stat", "-o", log, "--append", "true")
    assert "page-faults" in log.read_text()
    assert "its folder" in refuses_before_the_run(unprivileged, "-o", log)


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_json_may_go_to_standard_output(hwtally, name):
    run = hwtally("stat", "--json", name, *workload())
    assert json.loads(run.stdout)["format"] == "hwtally" and "page-faults" in run.stderr
    assert json.loads(hwtally("doctor", "--json", name).stdout)["checks"]


def test_a_descriptor_is_written_where_it_stands(hwtally):
    with open("shared", "wb", buffering=0) as file:
        file.write(b"before\n")
        hwtally("stat", "-o", f"/dev/fd/{file.fileno()}", "true", pass_fds=[file.fileno()])
        file.write(b"after\n")
    text = pathlib.Path("shared").read_text()
    assert text.startswith("before\n") and "wall-time" in text and text.endswith("\nafter\n")


@either_output
def test_a_replaced_file_keeps_its_mode_and_links_to_it(hwtally, old, option):
    old.chmod(0o640)
    os.symlink("old", "link")
    hwtally("stat", option, "link", *workload())
    assert os.path.islink("link") and "page-faults" in old.read_text()
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


@host.needs_root
def test_a_file_that_root_replaces_keeps_its_owner(hwtally, old):
    os.chown(old, host.NOBODY, host.NOBODY)
    hwtally("stat", "--json", old, *workload())
    assert (old.stat().st_uid, old.stat().st_gid) == (host.NOBODY, host.NOBODY)


def test_a_new_file_follows_the_umask(hwtally):
    hwtally("stat", "--json", "new", *workload(), umask=0o027)
    assert stat.S_IMODE(os.stat("new").st_mode) == 0o640


@either_output
@pytest.mark.parametrize("path", ["absent/file", "old/file", ".", "", "loop", "x" * 300, "new/"])
def test_a_bad_path_is_found_before_the_run(hwtally, old, option, path):
    os.symlink("loop", "loop")
    assert "cannot write" in refuses_before_the_run(hwtally, option, path)


@pytest.mark.parametrize("fd", range(3, 10))
def test_a_descriptor_that_was_not_given_is_never_one_of_ours(hwtally, fd):
    assert "not open" in refuses_before_the_run(hwtally, "--json", f"/dev/fd/{fd}")


@either_output
@pytest.mark.parametrize("fd", range(3, 8))
def test_nor_is_one_that_a_new_link_leads_to(hwtally, option, fd):
    message = hwtally.refuses("stat", option, "link", "ln", "-s", f"/dev/fd/{fd}", "link")
    assert "not a link to it" in message


def test_a_link_may_lead_to_standard_output(hwtally):
    os.symlink("/dev/stdout", "link")
    assert json.loads(hwtally("stat", "--json", "link", "true").stdout)["format"] == "hwtally"


def test_a_standard_output_that_cannot_be_written_is_found_before_the_run(hwtally, old):
    assert "not open" in refuses_before_the_run(
        hwtally, "--json", "-", preexec_fn=lambda: os.close(1)
    )
    with old.open() as for_reading:
        assert "for writing" in refuses_before_the_run(hwtally, "--json", "-", stdout=for_reading)


@either_output
def test_a_read_only_file_is_found_before_the_run(unprivileged, option):
    pathlib.Path("kept").touch(0o444)
    assert "cannot write kept" in refuses_before_the_run(unprivileged, option, "kept")


@host.needs_root
def test_anothers_file_in_a_sticky_folder_is_found_before_the_run(unprivileged, public_folder):
    public_folder.chmod(0o1777)
    pathlib.Path("roots").touch()
    os.chmod("roots", 0o666)
    assert "cannot write roots" in refuses_before_the_run(unprivileged, "--json", "roots")


@pytest.mark.parametrize(
    "table, results", [("new", "new"), ("new", "./new"), ("new", "link"), ("-", "/dev/stdout")]
)
def test_two_outputs_may_not_share_a_file(hwtally, table, results):
    os.symlink("new", "link")
    assert "two outputs" in refuses_before_the_run(hwtally, "-o", table, "--json", results)


def test_both_outputs_may_be_thrown_away(hwtally):
    run = hwtally("stat", "-o", os.devnull, "--json", os.devnull, *workload())
    assert run.stderr == "" and stat.S_ISCHR(os.stat(os.devnull).st_mode)


@either_output
def test_a_path_that_goes_bad_during_the_run_is_an_error(hwtally, option):
    message = hwtally.refuses("stat", option, "taken", "mkdir", "taken")
    assert "cannot write taken" in message and "page-faults" in message


@host.needs(os.path.exists("/dev/full"), "/dev/full")
def test_one_output_failing_does_not_lose_the_other(hwtally):
    assert "No space" in hwtally.stat("-o", "/dev/full", "true", status=125)["text"]
    assert "page-faults" in hwtally.refuses("stat", "--json", "/dev/full", "true")
    with open("/dev/full", "w") as full:
        assert hwtally.stat("-x,", "true", stderr=full, status=125)["exit_codes"] == [0]


def test_a_closed_pipe_is_an_error_and_the_file_is_still_whole(hwtally, old, closed_pipe):
    hwtally.refuses("stat", "-o", "-", "--json", old, *workload(), stdout=closed_pipe)
    assert support.load_results(old)["measurements"][0]["exit_codes"] == [0]


def test_intervals_stop_once_nobody_reads_them(hwtally, closed_pipe):
    arguments = ["-I", 5, "-o", "-", *workload("await=release")]
    assert "cannot write" in hwtally.refuses("stat", *arguments, stdout=closed_pipe)


def test_intervals_go_on_if_standard_error_was_closed(hwtally):
    measurement = hwtally.stat("-I", 1, *workload("sleeps=30"), preexec_fn=lambda: os.close(2))
    assert measurement["exit_codes"] == [0]


def test_being_killed_leaves_the_old_file_whole(hwtally, old):
    arguments = ["stat", "--json", old, *workload("create=ready await=release")]
    with host.running(hwtally.start(*arguments)):
        host.wait_for("ready")
    assert old.read_text() == OLD and sorted(os.listdir()) == ["old", "ready"]


def test_an_empty_name_is_blamed_on_a_variable(hwtally):
    assert "check that it is set" in hwtally.refuses("stat", "--markdown", "", "true")
