"""Every way of saving a file, and a way to make it go wrong."""

import os
import pathlib
import tempfile

import pytest

import host
import support

SAVER = os.environ["SAVER"]
MISHAPS = os.environ.get("MISHAPS")
OLD = "the old results\n"

EXPORTS = ["json", "csv", "markdown", "html", "hyperfine", "bencher", "github-benchmark"]
PROFILE_EXPORTS = ["folded", "pprof"]
SAMPLING = "record -e page-faults -c 1"

# FILE is what is saved. RESULTS and PROFILE are files that were saved before.
COMMAND_WAYS = [
    "stat -e faults -o FILE true",
    "stat -e faults --json FILE true",
    "list --json FILE faults",
    "plan -e faults --json FILE",
    "doctor --json FILE",
    *(f"compare -r 2 --warmup 0 -e wall-time --{name} FILE true true" for name in EXPORTS),
    *(f"diff --{name} FILE RESULTS RESULTS" for name in EXPORTS),
    *(f"report --{name} FILE RESULTS" for name in EXPORTS),
    *(f"report --{name} FILE PROFILE" for name in PROFILE_EXPORTS),
    *(f"{SAMPLING} --{name} FILE true" for name in ["json", "html", *PROFILE_EXPORTS]),
]
BENCH = "saver bench -r 2 --run-time 1 -e wall-time"
AT_EXIT = "saver exit"
LIBRARY_WAYS = ["saver save FILE", AT_EXIT, f"{BENCH} --json FILE"]
WAYS = COMMAND_WAYS + LIBRARY_WAYS

# All the exports of all the commands end in the same code. These reach it by different roads.
ROADS = [*COMMAND_WAYS[:3], "report --html FILE RESULTS", *LIBRARY_WAYS]


def mishap(**variables):
    """The environment for the mishaps that mishaps.c lists."""
    if not MISHAPS:
        pytest.skip("needs Linux")
    return {
        "LD_PRELOAD": MISHAPS,
        "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
        **{f"MISHAP_{name}": str(value) for name, value in variables.items()},
    }


class Saver:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory(dir="/tmp")
        os.chmod(self.folder.name, 0o755)

    def saved_before(self, name, way):
        path = pathlib.Path(self.folder.name, name)
        if not path.exists():
            self(way, path)
            path.chmod(0o644)
        return path

    def __call__(self, way, file, env=None, **options):
        """Returns the finished process."""
        if not host.HAS_PERF_EVENT and (way.startswith(SAMPLING) or "PROFILE" in way):
            pytest.skip("needs Linux's perf_event")
        values = {"FILE": file}
        if "RESULTS" in way:
            values["RESULTS"] = self.saved_before("results", "stat -r 2 --json FILE true")
        if "PROFILE" in way:
            values["PROFILE"] = self.saved_before("profile", f"{SAMPLING} --json FILE true")
        words = [values.get(word, word) for word in way.split()]
        program = SAVER if words[0] == "saver" else support.HWTALLY
        words = words[1:] if program == SAVER else words
        variables = {"HWTALLY_JSON": str(file)} if way == AT_EXIT else {}
        command = support.Command([program], variables)
        return command(*words, env=env, errors="replace", **options)

    def fails(self, way, file, **options):
        """Returns the message. A report at exit cannot change the program's status."""
        run = self(way, file, status=0 if way == AT_EXIT else 125, **options)
        message = " ".join(run.stderr.split())
        assert "hwtally: " in message and " fix: " in message, message
        return message


@pytest.fixture(scope="module", name="save")
def save_fixture():
    saver = Saver()
    with saver.folder:
        yield saver


@pytest.fixture(name="old")
def old_fixture():
    path = pathlib.Path("old")
    path.write_text(OLD)
    return path


@pytest.fixture(name="closed_pipe")
def closed_pipe_fixture():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)
