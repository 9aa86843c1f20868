"""The Debian package, unpacked in a temporary root."""

import re

import pytest

from ways import MAJOR, SOURCE, VERSION
from ways import assert_counts, documented, files_under, needed_libraries, shell, write


@pytest.fixture(scope="module")
def deb(release):
    (path,) = release.glob("*.deb")
    return path


@pytest.fixture(scope="module")
def root(deb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    shell(f"dpkg-deb --extract {deb} {folder}")
    return folder


@pytest.fixture(scope="module")
def libraries(root):
    return root / "usr/lib" / shell("gcc -print-multiarch").strip()


def packages_in(deb, field):
    return set(re.findall(r"(?:^|[,|] )([\w.+-]+)", shell(f"dpkg-deb --field {deb} {field}")))


def test_apt_accepts_it_and_a_program_counts(deb, root, libraries):
    assert_counts(
        f'ln -s {deb} .; sudo() {{ "$@" --simulate >apt.txt; }}\n'
        + documented("Debian and Ubuntu"),
        CPATH=root / "usr/include",
        LIBRARY_PATH=libraries,
        LD_LIBRARY_PATH=libraries,
    )
    assert f"libhwtally.so.{MAJOR}" in needed_libraries("app")
    assert_counts(f"{root}/usr/bin/hwtally stat -e page-faults ./app", LD_LIBRARY_PATH=libraries)


def test_the_finders_work_from_the_multiarch_folder(root, libraries):
    write("CMakeLists.txt", documented("find_package", "cmake"))
    assert_counts(f"cmake -S . -B build -DCMAKE_PREFIX_PATH={root}/usr; ninja -C build; build/app")
    assert_counts(
        "cc -static app.c -o app $(pkg-config --static --cflags --libs hwtally); ./app",
        PKG_CONFIG_PATH=libraries / "pkgconfig",
    )


def test_the_files_are_where_debian_looks(root):
    commands = re.findall(r"^  (\w+)  ", shell(f"{root}/usr/bin/hwtally --help"), re.M)
    assert "stat" in commands
    pages = ["hwtally"] + [f"hwtally-{name}" for name in commands if name != "help"]
    assert files_under(root / "usr/share") >= {
        "bash-completion/completions/hwtally",
        "zsh/vendor-completions/_hwtally",
        "fish/vendor_completions.d/hwtally.fish",
        "doc/hwtally/copyright",
        "doc/hwtally/docs/install.md",
        *(f"man/man1/{page}.1.gz" for page in pages),
    }


def owners(sonames):
    found = shell("dpkg-query --search " + " ".join(f"'*-linux-gnu/{name}'" for name in sonames))
    return set(re.findall(r"^[^:]+", found, re.M))


def test_it_depends_on_what_is_linked(deb, root):
    assert packages_in(deb, "Depends") == owners(needed_libraries(root / "usr/bin/hwtally"))


def test_it_recommends_what_is_loaded_later(deb):
    code = "".join(
        path.read_text() for part in ("src", "cli") for path in (SOURCE / part).rglob("*.c")
    )
    loaded = re.findall(r'load_system_library\("(.*?)"\)', code)
    assert loaded
    # Installing debuginfod's client can switch downloads on, so it is left to the user.
    assert owners(loaded) - packages_in(deb, "Recommends") == {"libdebuginfod1"}
    assert "libdebuginfod1" in packages_in(deb, "Suggests")


def test_the_simulator_comes_with_it_and_so_does_its_licence(deb, root):
    assert "simulated" in shell(f"{root}/usr/bin/hwtally record --simulate true 2>&1")
    assert "General Public License" in (root / "usr/share/doc/hwtally/copyright").read_text()
    assert shell(f"dpkg-deb --field {deb} Built-Using").startswith("valgrind (= ")


def test_the_version_and_maintainer(deb):
    assert shell(f"dpkg-deb --field {deb} Version Maintainer").splitlines() == [
        f"Version: {VERSION}-1",
        "Maintainer: Test Suite <suite@example.org>",
    ]


def test_lintian_finds_nothing(deb):
    shell(f"lintian --fail-on error,warning {deb}")
