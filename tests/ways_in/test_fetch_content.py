"""hwtally as a part of another project's build."""

import json
import pathlib
import re
import shlex
import shutil

import pytest

from ways import C_LIBRARY, SOURCE
from ways import assert_counts, documented, files_under, needed_libraries, shell, write

# A parent with no C, no version and no build type. It has a strict compiler, its own regions
# compiled out, and a header named like one of ours.
PARENT = """
cmake_minimum_required(VERSION 3.16)
project(parent CXX)
enable_testing()
add_compile_options(-Werror)
add_compile_definitions(HWTALLY_NO_REGIONS)
include_directories(headers)
include(FetchContent)
if(HWTALLY_URL)
  FetchContent_Declare(hwtally GIT_REPOSITORY ${HWTALLY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hwtally)
  add_executable(app app.cpp)
  target_link_libraries(app PRIVATE hwtally::hwtally)
  add_executable(app_shared EXCLUDE_FROM_ALL app.cpp)
  target_link_libraries(app_shared PRIVATE hwtally::shared)
endif()
add_library(bystander OBJECT EXCLUDE_FROM_ALL app.cpp)
install(FILES app.cpp DESTINATION share)

get_cmake_property(names VARIABLES)
foreach(name IN LISTS names)
  string(REGEX REPLACE "[\\r\\n]" " " value "${${name}}")
  file(APPEND ${CMAKE_BINARY_DIR}/variables.txt "${name}=${value}\\n")
endforeach()
"""
CONFIGURE = "CC=clang CXX=clang++ cmake -S . -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"


@pytest.fixture(scope="module")
def parent(clone, tmp_path_factory):
    """The parent, built by clang with hwtally in with/, and configured without it in without/."""
    folder = tmp_path_factory.mktemp("parent")
    write(folder / "CMakeLists.txt", PARENT)
    write(folder / "headers/base/error.h", "#error this is the parent's header\n")
    shutil.copy(SOURCE / "examples/page_faults.cpp", folder / "app.cpp")
    shell(f"{CONFIGURE} -B without", folder)
    shell(f"{CONFIGURE} -B with -DHWTALLY_URL={clone.as_uri()}; cmake --build with", folder)
    return folder


def flags(build, target):
    """The options with which a target of the parent is compiled."""
    commands = json.loads((build / "compile_commands.json").read_text())
    (command,) = [entry["command"] for entry in commands if f"/{target}.dir/" in entry["command"]]
    words = shlex.split(command)
    return words[: words.index("-o")]


def variables(build):
    text = (build / "variables.txt").read_text().replace(str(build), "BUILD")
    return dict(line.split("=", 1) for line in text.splitlines())


def test_it_needs_nothing_but_the_c_library(clone):
    write("CMakeLists.txt", documented("FetchContent", "cmake"))
    # With this, every search for a header, a library or a package comes back empty.
    write(
        "blind.cmake",
        "set(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_LIST_DIR}/nothing)\n"
        + "".join(
            f"set(CMAKE_FIND_ROOT_PATH_MODE_{kind} ONLY)\n"
            for kind in ("INCLUDE", "LIBRARY", "PACKAGE")
        ),
    )
    assert_counts(
        documented("FetchContent"),
        HWTALLY_URL=clone.as_uri(),
        CMAKE_TOOLCHAIN_FILE=pathlib.Path("blind.cmake").resolve(),
    )
    assert needed_libraries("build/app") <= C_LIBRARY

    headers = set(re.findall(r"^ +(/usr/\S+)$", shell("ninja -C build -t deps"), re.M))
    owners = set(re.findall(r"^[^:]+", shell("dpkg-query --search " + " ".join(headers)), re.M))
    assert {owner for owner in owners if "gcc" not in owner} == {"libc6-dev", "linux-libc-dev"}


def test_a_parent_in_cxx_alone_counts(parent):
    assert_counts("with/app", folder=parent)


def test_only_the_linked_library_is_built(parent):
    built = shell("ninja -C with -t commands all", parent)
    outputs = re.findall(r"(?:-o|ar(?:-\d+)?\"? qc) (\S+)", built)
    assert {pathlib.Path(name).name for name in outputs if not name.endswith(".o")} == {
        "app",
        "libhwtally.a",
    }
    assert set(re.findall(r"hwtally-src/(\w+)", built)) == {"src", "include"}


def test_the_shared_library_is_built_on_demand(parent):
    assert_counts("cmake --build with --target app_shared; with/app_shared", folder=parent)


def test_every_target_has_our_name_in_front(parent):
    def targets(build):
        listed = shell(f"ninja -C {build} -t targets all", parent)
        return set(re.findall(r"^([\w-]+): phony", listed, re.M))

    added = targets("with") - targets("without") - {"app", "app_shared"}
    assert "hwtally" in added
    assert [name for name in added if not re.match("hwtally|cmake_object_order", name)] == []


def test_no_flags_leak(parent):
    own = flags(parent / "without", "bystander")
    assert flags(parent / "with", "bystander") == own
    added = [word for word in flags(parent / "with", "app") if word not in own]
    assert added == [f"-I{parent}/with/_deps/hwtally-src/include"]


def test_no_variable_or_option_leaks(parent):
    before, after = variables(parent / "without"), variables(parent / "with")
    changed = {name for name in before | after if before.get(name, "") != after.get(name, "")}
    # What CMake itself records on fetching, on enabling C, and on looking for threads.
    by_cmake = r"""HWTALLY_URL | FETCHCONTENT_.* | GIT_EXECUTABLE | CMAKE_C_(COMPILER|FLAGS).*
        | hwtally_(BINARY_DIR|SOURCE_DIR|IS_TOP_LEVEL|POPULATED|LIB_DEPENDS)
        | __cmake_.* | CMAKE_HAVE_LIBC_PTHREAD | FIND_PACKAGE_MESSAGE_DETAILS_Threads"""
    assert {name for name in changed if not re.fullmatch(by_cmake, name, re.X)} == set()


def test_no_install_rule_or_test_leaks(parent):
    shell(f"cmake --install {parent}/with --prefix installed")
    assert files_under("installed") == {"share/app.cpp"}
    assert "Total Tests: 0" in shell(f"ctest --test-dir {parent}/with --show-only")


def test_a_parent_may_ask_for_the_install_rules(clone):
    write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.16)
        project(parent C)
        set(HWTALLY_INSTALL ON)
        add_subdirectory({clone} hwtally)
        add_library(wrapper STATIC app.c)
        target_link_libraries(wrapper PUBLIC hwtally::hwtally)
        install(TARGETS wrapper EXPORT parent)
        install(EXPORT parent DESTINATION lib/cmake/parent)""",
    )
    # The export would be refused if the library were not installed with it.
    shell("cmake -S . -B build; cmake --install build --component manual --prefix installed")
    assert "share/doc/hwtally/LICENSE" in files_under("installed")
    assert "libhwtally.so" in shell("ninja -C build -t commands all")
