"""Whatever goes wrong while saving, there is an error and the old file stays whole."""

import json
import os
import pathlib
import resource
import shutil
import signal
import subprocess

import pytest

import host
import support
from saving import AT_EXIT, BENCH, OLD, ROADS, WAYS, mishap
from saving import closed_pipe_fixture, old_fixture, save_fixture  # noqa: F401

every_way = pytest.mark.parametrize("way", WAYS)
every_road = pytest.mark.parametrize("way", ROADS)
needs_dev_full = host.needs(os.path.exists("/dev/full"), "/dev/full")


def is_untouched(old):
    return old.read_text() == OLD and os.listdir(old.parent) == ["old"]


@pytest.fixture(scope="module")
def full_disk(tmp_path_factory):
    """The old file, on a disk of one page that is mounted only for a process of ours."""
    if not shutil.which("unshare"):
        pytest.skip("needs unshare")
    folder = tmp_path_factory.mktemp("disk")
    script = 'mount -t tmpfs -o size=1 tmpfs "$0" && echo mounted && read end'
    command = ["unshare", "--mount", "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs leave to mount")
        path = pathlib.Path(f"/proc/{holder.pid}/root{folder}/old")
        path.write_text(OLD)
        yield path


@every_way
def test_a_limit_on_the_size_of_files(save, old, way):
    message = save.fails(way, old, preexec_fn=host.limit(resource.RLIMIT_FSIZE, 8))
    assert "cannot write" in message and "File too large" in message
    assert is_untouched(old)


@every_way
def test_a_full_disk(save, full_disk, way):
    assert "No space left" in save.fails(way, full_disk)
    assert is_untouched(full_disk)


@needs_dev_full
@every_road
def test_a_full_device(save, way):
    assert "No space left" in save.fails(way, "/dev/full")


@every_way
def test_a_closed_pipe(save, closed_pipe, way):
    assert "Broken pipe" in save.fails(way, "-", stdout=closed_pipe)


@every_way
def test_a_path_that_cannot_be_written(save, old, way):
    assert "Not a directory" in save.fails(way, "old/file")
    assert is_untouched(old)


@every_road
def test_an_error_that_the_disk_reports_late(save, old, way):
    assert "quota" in save.fails(way, old, env=mishap(FSYNC=1))
    assert is_untouched(old)


@every_road
def test_a_failure_removes_a_temporary_file_that_has_a_name(save, old, way):
    small = host.limit(resource.RLIMIT_FSIZE, 8)
    assert "File too large" in save.fails(way, old, env=mishap(NO_TMPFILE=1), preexec_fn=small)
    assert is_untouched(old)


@every_way
def test_sigkill_in_the_middle_leaves_nothing(save, old, way):
    environment = mishap(SIGNAL=int(signal.SIGKILL))
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("needs a disk with nameless files")
    save(way, old, env=environment, status=-signal.SIGKILL)
    assert is_untouched(old)


@every_road
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGALRM], ids=["TERM", "ALRM"])
def test_another_signal_leaves_the_old_file(save, old, way, number):
    run = save(way, old, env=mishap(SIGNAL=int(number), NO_TMPFILE=1), status=None)
    # To stat, TERM means to stop and save, which is what it is doing.
    if way.startswith("stat") and number == signal.SIGTERM:
        assert run.returncode == 0 and "faults" in old.read_text() and os.listdir() == ["old"]
    else:
        assert run.returncode == -number and is_untouched(old)


@pytest.mark.parametrize("way", ["report --json FILE RESULTS", f"{BENCH} --json FILE"])
def test_a_reader_of_the_text_that_leaves_does_not_lose_the_file(save, closed_pipe, way):
    assert "standard output" in save.fails(way, "new", stdout=closed_pipe)
    assert support.load_results("new")["measurements"]


TEXTS = ["list", "plan -e faults", "doctor", "report RESULTS", "diff RESULTS RESULTS", "--help"]
TEXTS += ["compare -r 2 true true", BENCH, f"{BENCH} --list", "saver print"]


@needs_dev_full
@pytest.mark.parametrize("way", TEXTS)
def test_text_that_is_lost_is_an_error(save, closed_pipe, way):
    with open("/dev/full", "w") as full:
        save.fails(way, None, stdout=full)
    assert save(way, None, stdout=closed_pipe, status=None).returncode in (125, -signal.SIGPIPE)


@needs_dev_full
@pytest.mark.parametrize("line", ["stat true", "record true", "compare -r 2 --json - true true"])
def test_a_table_that_standard_error_loses_is_an_error(hwtally, line):
    with open("/dev/full", "w") as full:
        hwtally(*line.split(), stderr=full, status=125)


def test_printing_regions_to_a_closed_pipe_does_not_kill_the_program(save, closed_pipe):
    assert "Broken pipe" in save.fails("saver print", None, stdout=closed_pipe)


@pytest.mark.parametrize(
    "file, events", [("", "wall-time"), ("absent/file", ""), ("/dev/stderr", ""), ("", "misspelt")]
)
def test_nor_does_a_report_at_exit_or_a_complaint(save, closed_pipe, file, events):
    run = save(AT_EXIT, file, env={"HWTALLY_EVENTS": events}, stderr=closed_pipe, status=None)
    assert run.returncode == 0


def test_the_programs_own_sigpipe_stays_pending(save, closed_pipe):
    assert "Broken pipe" in save.fails("saver pending FILE", "-", stdout=closed_pipe)


def test_a_benchmarks_table_keeps_out_of_its_json(save):
    run = save(f"{BENCH} --json FILE", "/dev/stdout")
    assert json.loads(run.stdout)["measurements"][0]["name"] == "count" and "count" in run.stderr


@pytest.mark.parametrize("options", ["--append", "--append -I 1"])
def test_a_failed_append_keeps_what_was_there(save, old, options):
    small = host.limit(resource.RLIMIT_FSIZE, len(OLD))
    way = f"stat {options} -e faults -o FILE sleep 0.01"
    assert "File too large" in save.fails(way, old, preexec_fn=small)
    assert is_untouched(old)
