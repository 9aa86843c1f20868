"""The Rust crate's tests, which scripts/rust.sh runs."""

import os

import pytest

pytest.register_assert_rewrite("projects")

from projects import BUILD  # noqa: E402

os.environ["PATH"] = f"{BUILD}:{os.environ['PATH']}"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
