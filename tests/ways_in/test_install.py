"""cmake --install, from the source archive, and the two ways to find what it installed."""

import json
import pathlib
import re
import shutil

import pytest

from ways import C_LIBRARY, COUNTED, MAJOR, SOURCE, VERSION
from ways import assert_counts, attempt, documented, files_under, needed_libraries, shell, write

SONAME = f"libhwtally.so.{MAJOR}"


def test_the_headers_manual_and_licence_are_installed(prefix):
    assert files_under(prefix / "include") == files_under(SOURCE / "include")
    manual = prefix / "share/doc/hwtally"
    assert files_under(manual / "docs") == files_under(SOURCE / "docs")
    assert (manual / "LICENSE").read_text() == (SOURCE / "LICENSE").read_text()


def test_every_link_in_the_installed_manual_leads_to_a_part_of_it(prefix):
    manual = (prefix / "share/doc/hwtally").resolve()
    targets = {
        (page.name, link): (page.parent / link).resolve()
        for page in manual.rglob("*.md")
        for link in re.findall(r"\]\((?!https?:)([^)#\s]+)[^)\s]*\)", page.read_text())
    }
    assert targets["README.md", "docs/install.md"].exists()
    installed = set(manual.rglob("*"))
    assert [link for link, target in targets.items() if target not in installed] == []


def test_no_file_that_finds_the_library_names_a_folder_of_this_machine(prefix, tmp_path_factory):
    finders = [*prefix.glob("lib/cmake/hwtally/*"), prefix / "lib/pkgconfig/hwtally.pc"]
    for path in finders:
        assert str(tmp_path_factory.getbasetemp()) not in path.read_text()


def test_the_installed_command_counts(prefix):
    shell(documented("pkg-config"))
    assert_counts("~/.local/bin/hwtally stat -e page-faults --json stat.json ./app")
    (event,) = json.loads(pathlib.Path("stat.json").read_text())["measurements"][0]["events"]
    assert event["value"] > 1000


def test_the_installed_command_simulates_after_a_move(prefix):
    shutil.copytree(prefix, "moved", symlinks=True)
    assert "simulated" in shell("moved/bin/hwtally record --simulate true 2>&1")
    assert "General Public License" in pathlib.Path("moved/libexec/hwtally/NOTICE").read_text()


def test_the_components_divide_the_files(built_archive, prefix):
    parts = []
    for component in ("command", "library", "manual"):
        shell(f"cmake --install {built_archive}/build --component {component} --prefix {component}")
        parts.append(files_under(component))
    assert all(parts)
    assert sorted(name for part in parts for name in part) == sorted(files_under(prefix))


@pytest.mark.parametrize("target, loads", [("hwtally", set()), ("shared", {SONAME})])
def test_find_package(prefix, target, loads):
    project = documented("find_package", "cmake")
    write("CMakeLists.txt", project.replace("hwtally::hwtally", f"hwtally::{target}"))
    assert_counts(documented("find_package"))
    assert needed_libraries("build/app") - C_LIBRARY == loads


def test_find_package_from_cxx_alone(prefix):
    shutil.copy(SOURCE / "examples/page_faults.cpp", "app.cpp")
    project = documented("find_package", "cmake")
    write("CMakeLists.txt", project.replace("app C)", "app CXX)").replace("app.c", "app.cpp"))
    assert_counts(documented("find_package"))


def test_find_package_accepts_only_older_requests_of_this_major_version(prefix):
    requests = {f"{MAJOR}": 1, f"{VERSION} EXACT": 1, f"{MAJOR}.99": 0, f"{MAJOR - 1}.1": 0}
    requests[f"{MAJOR + 1}.0"] = 0
    project = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\n"
    for request in requests:
        project += f"find_package(hwtally {request} QUIET PATHS {prefix} NO_DEFAULT_PATH)\n"
        project += 'message(STATUS "found ${hwtally_FOUND}")\n'
    write("CMakeLists.txt", project)
    found = re.findall(r"found (\d)", shell("cmake -S . -B build"))
    assert dict(zip(requests, map(int, found))) == requests


def test_pkg_config_shared(prefix):
    assert_counts(documented("pkg-config"))
    assert needed_libraries("app") - C_LIBRARY == {SONAME}
    assert needed_libraries(prefix / "lib" / SONAME) <= C_LIBRARY


def test_pkg_config_static(prefix):
    assert_counts(documented("pkg-config", index=1))
    assert needed_libraries("app") == set()


def test_pkg_config_static_is_enough_for_every_function(prefix):
    assert_counts(
        """cc -static app.c -o app $(pkg-config --cflags hwtally) -Wl,--whole-archive \
            ~/.local/lib/libhwtally.a -Wl,--no-whole-archive $(pkg-config --static --libs hwtally)
        ./app""",
        PKG_CONFIG_PATH=prefix / "lib/pkgconfig",
    )


def test_a_static_program_gets_an_error_for_a_name_that_sends_it_to_libpfm(prefix):
    write("app.c", pathlib.Path("app.c").read_text().replace('"page-faults"', '"NO_SUCH:EVENT"'))
    done = attempt(documented("pkg-config", index=1))
    assert done.returncode == 1 and "NO_SUCH" in done.stderr and COUNTED not in done.stdout


def test_pkg_config_gives_the_version(prefix):
    given = shell("pkg-config --modversion hwtally", PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    assert given == VERSION + "\n"


def test_pkg_config_keeps_absolute_folders(clone, tmp_path):
    shell(
        f"""cmake -S {clone} -B build -DHWTALLY_BUILD_CLI=OFF -DCMAKE_INSTALL_PREFIX=/opt/p \
            -DCMAKE_INSTALL_LIBDIR=/opt/l"""
    )
    flags = shell("pkg-config --cflags --libs hwtally", PKG_CONFIG_PATH="build/package")
    assert flags.split() == ["-I/opt/p/include", "-L/opt/l", "-lhwtally"]


def test_clang_imports_the_module(prefix):
    assert_counts(documented("Clang modules"))
    program = "@import hwtally;\nint main(void) { return !hwtally_version() + HWTALLY_OK; }"
    write("app.m", program)
    shell("clang -fmodules -Werror -I ~/.local/include app.m ~/.local/lib/libhwtally.a; ./a.out")
    listed = (prefix / "include/hwtally/module.modulemap").read_text()
    headers = {"../hwtally.h", *(path.name for path in prefix.glob("include/hwtally/*.h"))}
    assert set(re.findall(r'header "(.*)"', listed)) == headers
