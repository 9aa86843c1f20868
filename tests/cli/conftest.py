"""Fixtures for the command's tests. CTest names the programs in the environment."""

import os
import pathlib
import shutil
import tempfile

import pytest

import browser
import host
import support

EVERYTHING_SKIPPED = 77

# LeakSanitizer misjudges the thread-local data of a library loaded late, as libdw is, and crashes.
os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":intercept_tls_get_addr=0"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("SUDO_UID", "SUDO_GID", "NO_COLOR", "COLUMNS", "DEBUGINFOD_URLS"):
        monkeypatch.delenv(name, raising=False)
    yield
    # Frees any workload that a test left waiting.
    (tmp_path / "release").touch()


@pytest.fixture
def hwtally():
    """The command, on the real kernel."""
    return support.Command([support.HWTALLY])


@pytest.fixture
def public_folder(monkeypatch):
    """Moves to a folder that any user may write, with copies of the programs in it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chmod(name, 0o777)
        for program in (support.HWTALLY, support.WORKLOAD):
            os.chmod(shutil.copy(program, name), 0o755)
        monkeypatch.chdir(name)
        yield pathlib.Path(name)


@pytest.fixture
def unprivileged(public_folder):
    """The command as an ordinary user, in the public folder."""
    return host.Unprivileged([str(public_folder / "hwtally")])


@pytest.fixture
def mac(tmp_path):
    """Boots a model Mac from a spec such as "m1,user". No rule of XNU may be broken."""
    if not support.HWTALLY_ON_MAC:
        pytest.skip("the XNU model runs only on Linux")
    booted = []

    def boot(spec):
        booted.append(support.Mac(tmp_path / f"mac{len(booted)}", spec))
        return booted[-1]

    yield boot
    for machine in booted:
        assert machine.log()["violations"] == []


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    if not browser.CHROMIUM or support.IS_SANITIZED:
        pytest.skip("needs chromium, which sanitizers do not see into")
    chromium = browser.Browser(tmp_path_factory.mktemp("profile"))
    yield chromium
    chromium.close()


@pytest.fixture
def show(hwtally, page):
    """Has a command write page.html, and opens that."""

    def open_page(subcommand, *arguments, **options):
        hwtally(subcommand, "--html", "page.html", *arguments)
        page.open(pathlib.Path("page.html"), **options)

    return open_page


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and not outcomes.get("passed"):
        session.exitstatus = EVERYTHING_SKIPPED
