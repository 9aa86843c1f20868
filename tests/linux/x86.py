"""Runs the command on the scripted x86 machines. scripted_command.c reads the variables."""

import ctypes.util
import json
import os
import platform
import subprocess

import pytest

# Each machine, with libpfm4's name for it. Release 4.13 knows nothing of Alder Lake.
MACHINES = {
    "skylake": "skl",
    "skylake-no-smt": "skl",
    "icelake": "icx",
    "sapphire-rapids": "spr",
    "alder-lake": "ix86arch",
    "zen4": "amd64_fam19h_zen4",
}
P_CPU, E_CPU = 0, 4
OWN_FAILURE = 125


class Machine:
    """A machine with its settings, on which every command does the same work."""

    def __init__(self, name, *settings):
        self.name = name
        self.settings = [setting for setting in settings if setting]
        self.work = []
        has_libpfm = platform.machine() == "x86_64" and ctypes.util.find_library("pfm")
        if "libpfm" in settings and not has_libpfm:
            pytest.skip("needs libpfm4 for x86-64")

    def does(self, counts, cpu=P_CPU, mode="u"):
        steps = " ".join(f"{event} {count}" for event, count in counts.items())
        self.work.append(f"{cpu} {mode} {steps}")
        return self

    def run(self, *arguments):
        variables = {
            "SCRIPTED_MACHINE": " ".join([self.name, *self.settings]),
            "SCRIPTED_WORK": "\n".join(self.work),
            "LIBPFM_FORCE_PMU": MACHINES[self.name],
        }
        return subprocess.run(
            [os.environ["HWTALLY_ON_X86"], *arguments],
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            timeout=60,
        )

    def json(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, (arguments, result.stderr)
        return json.loads(result.stdout)

    def plan(self, *options):
        return self.json("plan", *options, "--json", "-")

    def stat(self, *options):
        return self.json("stat", *options, "--json", "-", "true")["measurements"][0]


def by_name(items):
    return {item["name"]: item for item in items}


def outcome(item):
    return item["status"], item["value"]
