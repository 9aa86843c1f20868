"""scripts/dist.sh: what it makes, and what it refuses."""

import hashlib
import json
import tarfile
import urllib.parse

import pytest

from ways import ARCHIVE, HERE, VERSION, attempt, files_under, shell, write

# These tests are about everything but the compiling, so the .deb is only its control files.
NO_COMPILING = """#!/bin/sh
cat debian/control debian/changelog >../hwtally_controls.deb
"""


@pytest.fixture
def copy(clone, tmp_path, monkeypatch):
    """Another clone, in a folder whose name a URL or a Ruby string must escape."""
    folder = tmp_path / 'a "b" #{é} & 100%'
    shell(f'git clone --quiet {clone} "$FOLDER"', FOLDER=folder)
    write("bin/dpkg-buildpackage", NO_COMPILING)
    shell("chmod +x bin/*")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("DEBEMAIL", "Test Suite <suite@example.org>")
    return folder


def formula(folder):
    """What Ruby makes of the formula."""
    write("Taps/a/b/Formula/hwtally.rb", (folder / "hwtally.rb").read_text())
    return json.loads(shell(f"HOMEBREW_PREFIX=$PWD ruby {HERE}/brew.rb info a/b/hwtally"))


def test_the_files_and_their_checksums(release):
    architecture = shell("dpkg --print-architecture").strip()
    names = {ARCHIVE, f"hwtally_{VERSION}-1_{architecture}.deb", "hwtally.c", "hwtally.h"}
    assert files_under(release) == names | {"hwtally.rb", "SHA256SUMS"}
    assert shell("sha256sum --check SHA256SUMS", release).count(": OK") == 5
    digest = hashlib.sha256((release / ARCHIVE).read_bytes()).hexdigest()
    assert formula(release)["sha256"] == digest


def test_the_archive_is_the_commit_and_the_checkout_stays_clean(clone, release):
    with tarfile.open(release / ARCHIVE) as archive:
        names = {member.name for member in archive if not member.isdir()}
    assert names == {
        f"hwtally-{VERSION}/{name}" for name in shell("git ls-files", clone).splitlines()
    }
    assert shell("git status --porcelain", clone) == ""


def test_uncommitted_changes_are_left_out_and_the_archive_repeats(copy, release):
    write(copy / "notes.txt", "private")
    write(copy / "README.md", "half written")
    done = attempt("scripts/dist.sh", copy)
    assert done.returncode == 0 and "uncommitted changes are left out" in done.stderr
    made = copy / "build-dist" / ARCHIVE
    assert made.read_bytes() == (release / ARCHIVE).read_bytes()
    assert urllib.parse.unquote(formula(made.parent)["url"]) == f"file://{made}"


def test_the_url_and_the_maintainer_are_taken_as_given(copy):
    url, name = "https://example.org/get?file=a%20b&v=$1", r"Test & \1 $(Suite)"
    shell('scripts/dist.sh "$URL"', copy, URL=url, DEBFULLNAME=name)
    assert formula(copy / "build-dist")["url"] == url
    controls = (copy / "build-dist/hwtally_controls.deb").read_text()
    assert controls.count(f" {name} <suite@example.org>") == 2


@pytest.mark.parametrize(
    "script, remedy",
    [
        ("scripts/dist.sh example.org/a.tar.gz", "https, http or file URL"),
        ("scripts/dist.sh 'https://example.org/#{1}'", "percent-encoded"),
        ("scripts/dist.sh https://example.org/a https://example.org/b", "one URL at most"),
        ("DEBEMAIL= scripts/dist.sh", "set DEBFULLNAME and DEBEMAIL"),
        ("DEBFULLNAME=$'a\\nDepends: b' scripts/dist.sh", "set DEBFULLNAME and DEBEMAIL"),
        ("rm -rf .git; scripts/dist.sh", "git checkout"),
        ("echo 'echo no room; exit 1' >>../bin/dpkg-buildpackage; scripts/dist.sh", "no room"),
    ],
)
def test_a_failure_says_why_and_keeps_the_last_release(copy, script, remedy):
    write(copy / "build-dist/old", "")
    done = attempt(script, copy)
    assert done.returncode == 1 and remedy in done.stderr
    assert files_under(copy / "build-dist") == {"old"}
