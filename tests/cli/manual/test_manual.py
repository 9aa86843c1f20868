"""The man pages and the completions, as the real tools take them."""

import os
import pathlib
import re
import shutil
import subprocess

import pytest

import host
import shells
import support
from test_usage import commands

SHARE = pathlib.Path(support.HWTALLY).parent / "share"
needs_mandoc = host.needs(shutil.which("mandoc"), "mandoc")


def squeezed(text):
    return " ".join(text.replace("`", "").split())


def page(name):
    text = subprocess.check_output(["mandoc", "-T", "ascii", SHARE / f"man1/{name}.1"], text=True)
    return squeezed(re.sub(".\b", "", text))


@needs_mandoc
def test_mandoc_finds_no_fault():
    pages = sorted(SHARE.glob("man1/*"))
    run = subprocess.run(["mandoc", "-T", "lint", *pages], capture_output=True, text=True)
    # A page that refers to another is found only once it is installed.
    assert [line for line in run.stdout.splitlines() if "referenced manual" not in line] == []
    assert len(pages) == len(commands()) + 1 and run.stderr == ""


@needs_mandoc
@pytest.mark.parametrize("command", commands())
def test_a_page_says_all_that_the_help_does(hwtally, command):
    text = page(f"hwtally-{command}")
    for line in hwtally(command, "--help").stdout.splitlines():
        if line not in ("Usage", "Options", "Examples", "Exit status"):
            assert squeezed(line.lstrip(" #")) in text
    assert f"hwtally-{command}(1)" in page("hwtally")


@needs_mandoc
def test_the_first_page_has_the_events_the_environment_and_the_statuses(hwtally):
    text = page("hwtally")
    for event in hwtally.json("list")["portable"]:
        assert f"{event['name']} {event['description']}" in text
    assert re.search("ENVIRONMENT HWTALLY_EVENTS .* NO_COLOR.* EXIT STATUS 0 .* 125 hwtally", text)


@pytest.fixture(scope="module", params=["bash", "bash-completion", "zsh", "fish"])
def shell(request, tmp_path_factory):
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("folder")
    for name in ("hwtally", "tool", "zebra-program"):
        (home / name).touch(0o755)
    for name in ("saved.json", "two words.json", "chosen.txt"):
        (folder / name).touch()
    (folder / "local-program").touch(0o755)
    running = shells.Shell(request.param, home, folder, SHARE)
    yield running
    running.close()


# What is typed, and after the bar what the tab key must add.
@pytest.mark.parametrize(
    "line",
    [
        "comp|are",
        "--vers|ion",
        "help doc|tor",
        "stat --per-t|hread",
        "stat --selft|",
        "doctor --selft|est",
        "doctor --json --selft|est",
        "diff saved.json --forc|e",
        "stat -e instr|uctions",
        "stat -e cycles:u,branch-m|isses",
        "stat -ecycles,peak|-rss",
        "stat --event=cycles,peak|-rss",
        "stat -e '{cycles,peak|-rss",
        "stat -e @chos|en.txt",
        "plan -M cache,topd|own",
        "record -e task|-clock",
        "record --unwind dw|arf",
        "record --unwind=dw|arf",
        "stat --simulate --env ZEB|RA",
        "stat --json sav|ed.json",
        "stat --json=sav|ed.json",
        "report two|\\ words.json",
        "list dtlb-mi|sses",
        "compare zebra-p|rogram",
        "stat -r 3 zebra-p|rogram",
        "stat -ar 3 -- zebra-p|rogram",
        "stat ./local|-program",
        "stat zebra-program sav|ed.json",
        "stat zebra-program --per-t|",
        "stat -e cycles:u --name=x tool a --ow|n-2-tool",
        "record -- tool --ow|n-1-tool",
    ],
)
def test_completing(shell, line):
    typed, added = f"hwtally {line}".split("|")
    assert shell.complete(typed).rstrip(" ,='") == typed + added


@host.needs(shutil.which("ps"), "ps")
def test_completing_a_process_id(shell):
    """A word that is whole already gets a space, unless it is also the start of another."""
    pid = str(os.getpid())
    pids = subprocess.check_output(["ps", "-A", "-o", "pid="], text=True).split()
    if sum(other.startswith(pid) for other in pids) > 1:
        pytest.skip("another process id starts with this one")
    assert shell.complete(f"hwtally stat -p {pid}") == f"hwtally stat -p {pid} "
