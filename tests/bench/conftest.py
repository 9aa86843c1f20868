"""The fixtures of the command's tests, which pytest keeps to their own folder."""

import runpy

import support

shared = runpy.run_path(str(support.PROJECT / "tests/cli/conftest.py"))
globals().update({name: value for name, value in shared.items() if not name.startswith("_")})
