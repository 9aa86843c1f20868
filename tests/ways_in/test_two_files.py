"""hwtally.c and hwtally.h, copied beside a program."""

import shutil

import pytest

from ways import assert_counts, documented, shell


@pytest.mark.parametrize("compiler", ["gcc", "clang", "musl-gcc -static -isystem kernel"])
def test_the_pair_counts(release, compiler):
    for name in ("hwtally.c", "hwtally.h"):
        shutil.copy(release / name, ".")
    if "musl" in compiler:
        shell(documented("musl").partition("CC=")[0])
    assert_counts(f'cc() {{ {compiler} -Wall -Werror "$@"; }}\n' + documented("Two files"))
