"""What the tests share: the install page's blocks, a shell, and the one right answer."""

import os
import pathlib
import re
import subprocess

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
COUNTED = "1000 page faults, exact"
VERSION = re.search(
    r'define HWTALLY_VERSION "(.*)"', (SOURCE / "include/hwtally/version.h").read_text()
)[1]
MAJOR = int(VERSION.split(".")[0])
ARCHIVE = f"hwtally-{VERSION}.tar.gz"
C_LIBRARY = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0"}

# The heading, language and text of each block of code, in order.
BLOCKS = [
    (section.partition("\n")[0], language, text)
    for section in re.split(r"^##+ ", (SOURCE / "docs/install.md").read_text(), flags=re.M)
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```", section, re.M | re.S)
]
used_blocks = set()


def documented(heading, language="sh", index=0):
    """A block of code from under this heading of docs/install.md."""
    block = [block for block in BLOCKS if block[:2] == (heading, language)][index]
    used_blocks.add(block)
    return block[2]


def attempt(script, folder=None, **environment):
    return subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=900,
    )


def shell(script, folder=None, **environment):
    """The output of a script that must succeed."""
    done = attempt(script, folder, **environment)
    assert done.returncode == 0, f"{script}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def assert_counts(script, **environment):
    """The script ends by running a program that finds exactly 1,000 faults."""
    assert shell(script, **environment).splitlines()[-1] == COUNTED


def needed_libraries(path):
    """The shared libraries that a file names, less the dynamic linker."""
    names = re.findall(r"NEEDED.*\[(.*)\]", shell('readelf --dynamic "$FILE"', FILE=path))
    return {name for name in names if not name.startswith("ld-linux")}


def files_under(folder):
    folder = pathlib.Path(folder)
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def write(name, text):
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
