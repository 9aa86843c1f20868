"""What the tests share: running programs, and the manual's blocks."""

import mmap
import os
import pathlib
import re
import subprocess
import sys
import textwrap

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ["HWTALLY_BUILD"])
HWTALLY = BUILD / "hwtally"
PATH = os.pathsep.join([os.path.dirname(sys.executable), str(BUILD), "/usr/bin", "/bin"])
# Debian's plugins, which no test asks for, would be slow to load under the simulator.
QUICK = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "hwtally.pytest_plugin"}

TOUCH = """
import mmap
def touch(pages):
    with mmap.mmap(-1, pages * mmap.PAGESIZE) as memory:
        for offset in range(0, len(memory), mmap.PAGESIZE):
            memory[offset] = 1
"""


def touch(pages):
    with mmap.mmap(-1, pages * mmap.PAGESIZE) as memory:
        for offset in range(0, len(memory), mmap.PAGESIZE):
            memory[offset] = 1


def documented(language):
    page = (SOURCE / "docs/python.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def run(*command, status=0, **environment):
    """Returns all that it printed."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST"))}
    done = subprocess.run(
        list(map(str, command)),
        env={**inherited, "PATH": PATH, **{k: str(v) for k, v in environment.items()}},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == status, done.stdout[-4000:]
    return done.stdout


def write(name, *texts):
    pathlib.Path(name).write_text("\n".join(map(textwrap.dedent, texts)))
    return name


def python(*texts, **how):
    """Regions are switched on once in a process, so such tests have programs of their own."""
    return run(sys.executable, "-W", "error", write("app.py", *texts), **how)


def by_name(rows, event):
    return {row["name"]: row for row in rows if row["event"] == event}
