"""scripts/python.sh runs these tests, in an environment that has the package."""

import pytest

pytest.register_assert_rewrite("programs")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
