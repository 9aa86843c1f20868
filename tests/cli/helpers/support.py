"""Running the command, and reading what it saves."""

import json
import os
import pathlib
import subprocess
import sys

import jsonschema

HWTALLY = os.environ["HWTALLY"]
WORKLOAD = os.environ["WORKLOAD"]
HWTALLY_ON_MAC = os.environ.get("HWTALLY_ON_MAC")
# The model's library, in a build that stands for a Mac's.
MAC_ON_MODEL = os.environ.get("MAC_ON_MODEL")
XNU = os.environ.get("XNU")
IS_SANITIZED = bool(os.environ.get("SANITIZE"))
KPEP_DIR = pathlib.Path(os.environ.get("KPEP_DIR", "absent"))
PROJECT = pathlib.Path(__file__).resolve().parents[3]
SCHEMA = jsonschema.Draft7Validator(json.loads((PROJECT / "docs/results.schema.json").read_text()))


def thinned(value):
    """Keeps 50 to 100 evenly spaced items of a long list, since the validator is slow."""
    if isinstance(value, dict):
        return {key: thinned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [thinned(item) for item in value[:: max(1, len(value) // 50)]]
    return value


def load_results(path):
    """Reads a results file strictly, and checks it against the schema."""

    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    results = json.loads(pathlib.Path(path).read_bytes().decode(), parse_constant=refuse)
    SCHEMA.validate(thinned(results))
    return results


def by_name(items):
    return {item["name"]: item for item in items}


class Command:
    def __init__(self, prefix, environment=None):
        self.prefix = prefix
        self.environment = environment or {}

    def start(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        words = [a if isinstance(a, bytes) else str(a) for a in arguments]
        environment = {**os.environ, **self.environment, **(env or {})}
        return subprocess.Popen([*self.prefix, *words], env=environment, **options)

    def __call__(self, *arguments, status=0, **options):
        """Runs it, and checks the exit status unless that is None."""
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=240)
            finally:
                process.kill()
        assert status in (None, process.returncode), (process.returncode, err)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def refuses(self, *arguments, status=125, **options):
        """Returns the cause and the remedy, on one line."""
        message = " ".join(self(*arguments, status=status, **options).stderr.split())
        assert "hwtally: " in message and " fix: " in message, message
        return message

    def stat(self, *arguments, **options):
        """Returns the measurement, with its events and metrics by name, and its text."""
        run = self("stat", "--json", "stat.json", *arguments, **options)
        measurement = load_results("stat.json")["measurements"][0]
        measurement["event_list"] = measurement["events"]
        measurement["events"] = by_name(measurement["events"])
        measurement["metrics"] = by_name(measurement["metrics"])
        measurement["text"] = run.stderr
        return measurement

    def json(self, subcommand, *arguments, **options):
        return json.loads(self(subcommand, "--json", "-", *arguments, **options).stdout)


class Mac(Command):
    """The command's macOS build, on a machine of the XNU model."""

    def __init__(self, folder, spec):
        super().__init__([HWTALLY_ON_MAC], {"XNU_MODEL": str(folder)})
        self.tool = Command([XNU], self.environment)
        self.tool("boot", folder, spec)

    def set(self, *settings):
        self.tool("set", *settings)

    def state(self):
        return json.loads(self.tool("state").stdout)

    def log(self):
        return json.loads(self.tool("log").stdout)


def install_atos(model_folder, python=sys.executable):
    atos = pathlib.Path(model_folder, "atos")
    source = pathlib.Path(__file__).with_name("fake_atos.py").read_text()
    atos.write_text(f"#!{python} -IS\n{source}")
    atos.chmod(0o755)


def work(steps):
    """A scripted command for a Mac; `xnu` with no arguments lists the steps."""
    return [XNU, "work", *steps.split()]
