"""Fixtures for the ways into hwtally. Each large build is made once, outside the checkout."""

import os
import pathlib
import shutil

import pytest

pytest.register_assert_rewrite("ways")

import ways  # noqa: E402
from ways import ARCHIVE, HERE, SOURCE, documented, shell  # noqa: E402

# What would let a build find something other than what the test installed, or change its flags.
INHERITED = """CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH DESTDIR
    PKG_CONFIG_PATH CMAKE_PREFIX_PATH CMAKE_BUILD_TYPE DEBEMAIL DEBFULLNAME XDG_CONFIG_HOME
    MAKEFLAGS GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE""".split()


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    # Debian's tools come first.
    settings = {
        "PATH": f"/usr/bin:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "HOME": tmp_path_factory.mktemp("home"),
        "TMPDIR": tmp_path_factory.mktemp("tmp"),
        "CMAKE_GENERATOR": "Ninja",
        "CMAKE_BUILD_PARALLEL_LEVEL": os.environ.get("JOBS", os.cpu_count()),
        "CMAKE_C_COMPILER_LAUNCHER": HERE / "compile.sh",
        "CCACHE_DIR": tmp_path_factory.mktemp("ccache"),
        "CCACHE_BASEDIR": tmp_path_factory.getbasetemp(),
        "DEB_CFLAGS_SET": "",
        "DEB_CPPFLAGS_SET": "",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in INHERITED:
            patch.delenv(name, raising=False)
        for name, value in settings.items():
            patch.setenv(name, str(value))
        yield


@pytest.fixture(autouse=True)
def beside_the_program(tmp_path, monkeypatch):
    """Every test starts in a folder that holds only app.c."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SOURCE / "examples/page_faults.c", "app.c")


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """A repository whose one commit is the working tree, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("clone") / "hwtally"
    listing = "git -c safe.directory='*' ls-files -z --cached --others --exclude-standard"
    for name in shell(listing, SOURCE).split("\0"):
        if (SOURCE / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    shell(
        """git init --quiet --initial-branch=main
        git config user.name 'Test Suite'
        git config user.email suite@example.org
        git add --all
        git commit --quiet --message Snapshot""",
        folder,
    )
    return folder


@pytest.fixture(scope="session")
def release(clone):
    """The folder of release files."""
    shell(documented("Release files"), clone)
    return clone / "build-dist"


@pytest.fixture(scope="session")
def built_archive(release, tmp_path_factory):
    """The source archive, unpacked, built and installed in ~/.local on a machine with no git."""
    folder = tmp_path_factory.mktemp("archive")
    shutil.copy(release / ARCHIVE, folder)
    (folder / "bin").mkdir()
    places = [place for place in reversed(os.get_exec_path()) if os.access(place, os.R_OK)]
    programs = {program.name: program.path for place in places for program in os.scandir(place)}
    for name, path in programs.items():
        if not name.startswith("git"):
            (folder / "bin" / name).symlink_to(path)
    shell(documented("From source"), folder, PATH=folder / "bin", HOME=folder / "home")
    return folder / f"hwtally-{ways.VERSION}"


@pytest.fixture(scope="session")
def prefix(built_archive):
    """~/.local. It was installed elsewhere and moved here, so every use tests relocation."""
    return (built_archive.parent / "home/.local").rename(pathlib.Path.home() / ".local")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name == "test_page.py")
