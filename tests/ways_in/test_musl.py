"""The library on musl, and the command's sources against its headers."""

import json
import os
import pathlib
import re

import pytest

from ways import ARCHIVE, MAJOR, assert_counts, documented, needed_libraries, shell, write

FLAGS = "$(PKG_CONFIG_PATH=~/musl/lib/pkgconfig pkg-config --cflags --libs hwtally {})"
SHARED = FLAGS.format("") + " -Wl,-rpath,$HOME/musl/lib"
STATIC = FLAGS.format("--static") + " -static"


@pytest.fixture(scope="module")
def tree(release, tmp_path_factory):
    """The source, built with musl and installed in ~/musl."""
    folder = tmp_path_factory.mktemp("musl")
    shell(f"tar -xzf {release / ARCHIVE} --strip-components=1", folder)
    shell(documented("musl"), folder)
    return folder


@pytest.mark.parametrize(
    "flags, loads", [(STATIC, set()), (SHARED, {"libc.so", f"libhwtally.so.{MAJOR}"})]
)
def test_it_counts(tree, flags, loads):
    assert_counts(f"musl-gcc app.c -o app {flags}; ./app")
    assert needed_libraries("app") == loads


def test_the_contract_suite_passes(tree):
    if not os.environ.get("CMOCKA_SOURCE"):
        pytest.skip("there is no source of cmocka to build for musl")
    shell(
        f"""musl-gcc -w -c -I "$CMOCKA_SOURCE/include" "$CMOCKA_SOURCE/src/cmocka.c" \
            -DHAVE_{{SIGNAL_H,STRINGS_H,INTTYPES_H,SIGLONGJMP,GCC_THREAD_LOCAL_STORAGE}}
        musl-gcc -D_GNU_SOURCE -I "$CMOCKA_SOURCE/include" -I {tree}/tests -isystem {tree}/kernel \
            $(ls {tree}/tests/contract/*.c | grep -v /rig_) {tree}/tests/contract/rig_native.c \
            {tree}/tests/support/{{measurement,test,workloads}}.c cmocka.o -o contract {SHARED}"""
    )
    assert re.search(r"PASSED.* [1-9]\d+ test", shell("./contract 2>&1"))


def test_the_sources_compile_with_no_warning(tree):
    """The command is not linked: Debian has no Jansson or zlib for musl."""
    shell(
        f"""mkdir lent
        ln -s {tree}/kernel/* /usr/include/{{jansson*,zlib.h,zconf.h}} lent
        ln -s /usr/include/{{elfutils,gelf.h,libelf.h,dwarf.h}} lent
        cmake -S {tree} -B build -DHWTALLY_WERROR=ON -DHWTALLY_BUILD_EXAMPLES=OFF"""
    )
    commands = [
        re.sub(r"^\S+(.*) -o \S+", r"musl-gcc -fsyntax-only -isystem lent\1", entry["command"])
        for entry in json.loads(pathlib.Path("build/compile_commands.json").read_text())
        if pathlib.Path(entry["file"]).is_relative_to(tree)
    ]
    assert any(command.endswith("cli/commands/stat.c") for command in commands)
    write("commands", "\0".join(commands))
    shell('xargs -0 -n 1 -P "$CMAKE_BUILD_PARALLEL_LEVEL" sh -c <commands')
