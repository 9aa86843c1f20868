"""Building programs/profiled.c, recording it, and reading the profile."""

import collections
import os
import shutil
import subprocess

import pytest

import host
import support

SOURCE = support.PROJECT / "tests/cli/programs/profiled.c"
PAGES = 500
FRAME_POINTERS = "-fno-omit-frame-pointer"
FAULTS = ("-e", "page-faults")


def require(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def build(*flags, compiler="cc", output="prog", source=SOURCE):
    require(compiler)
    usual = ["-O1", "-g", FRAME_POINTERS, "-fno-optimize-sibling-calls", "-pthread"]
    subprocess.run([compiler, *usual, *flags, source, "-o", output, "-ldl"], check=True)
    return os.path.abspath(output)


def line_of(mark):
    return 1 + [f"/* {mark} */" in line for line in SOURCE.read_text().splitlines()].index(True)


Stack = collections.namedtuple("Stack", "frames names thread samples value")


class Profile:
    def __init__(self, text="", index=0):
        self.text = " ".join(text.split())
        self.measurement = support.load_results("profile.json")["measurements"][index]
        self.event = self.measurement["events"][0]
        self.raw = self.measurement["profile"]
        self.stacks = []
        for stack in self.raw["stacks"]:
            frames = [self.raw["frames"][i] for i in stack["frames"]]
            names = [frame.get("function") for frame in frames]
            thread = self.raw["threads"][stack["thread"]]
            self.stacks.append(Stack(frames, names, thread, stack["samples"], stack["value"]))

    def hottest(self):
        return max(self.stacks, key=lambda stack: stack.value)

    def under(self, name):
        return sum(stack.value for stack in self.stacks if name in stack.names)

    def pokes(self):
        return [stack for stack in self.stacks if stack.names[0] == "poke"]


def skip_unless_users_may_sample():
    if host.paranoid_level() > 2:
        pytest.skip("needs a kernel that lets ordinary users sample")


def record(command, *arguments, **options):
    return Profile(command("record", "--json", "profile.json", *arguments, **options).stderr)
