"""Scratch git repositories, and what must not change in them."""

import os
import pathlib
import shutil
import subprocess

import pytest

import host

needs_git = host.needs(shutil.which("git"), "git")

SETTINGS = """
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[protocol "file"]
allow = always
[maintenance]
auto = false
"""


def sh(script, folder="."):
    ran = subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def write(files, folder="."):
    for name, text in files.items():
        path = pathlib.Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def commit(files, folder="."):
    """Makes the repository if there is none. Returns the commit."""
    write(files, folder)
    return sh("git init -q; git add -A; git commit -qm change; git rev-parse HEAD", folder)


def every_file(folder="."):
    """The bytes, mode and time of each, with git's own."""
    return {
        path: (path.lstat().st_mode, path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in pathlib.Path(folder).rglob("*")
    }


@pytest.fixture(autouse=True, name="scratch")
def scratch_fixture(tmp_path, monkeypatch, in_empty_folder):
    """Moves to an empty project, beside the folder in which hwtally must leave nothing."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    (tmp_path / "gitconfig").write_text(SETTINGS)
    for name in ("my project", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setenv("OUT", str(tmp_path))
    monkeypatch.chdir(tmp_path / "my project")
    yield tmp_path
    assert not list((tmp_path / "temporary").iterdir())
