"""Files that a release saved open, whole, for good. Those named model-* are from the XNU model."""

import json

import pytest

import support

SAVED = sorted((support.PROJECT / "tests/released").glob("*/*.json"))
each_file = pytest.mark.parametrize("path", SAVED, ids=lambda p: f"{p.parent.name}/{p.name}")


def lost(old, new, where=""):
    """Where a value of the old file is missing or changed. The new one may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [w for key in old for w in lost(old[key], new.get(key, ...), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [w for i, item in enumerate(old) for w in lost(item, new[i], f"{where}[{i}]")]
    return [] if old == new else [where]


def test_each_release_has_a_file_of_every_kind():
    assert SAVED
    for release in {path.parent for path in SAVED}:
        files = [json.loads(path.read_text()) for path in release.glob("*.json")]
        kinds = {m["kind"] for file in files for m in file["measurements"]}
        assert kinds == {"command", "region", "benchmark", "profile"}
        assert any(file.get("comparisons") for file in files)


@each_file
def test_it_is_saved_again_with_nothing_lost(hwtally, path):
    old = support.load_results(path)
    del old["written_by"]
    hwtally("report", "--json", "again.json", path)
    assert lost(old, support.load_results("again.json")) == []


@each_file
def test_it_is_shown_and_exported(hwtally, path):
    shown = hwtally("report", path).stdout
    exports = [hwtally("report", f"--{to}", "-", path).stdout for to in ("csv", "markdown", "html")]
    for measurement in support.load_results(path)["measurements"]:
        word = measurement["name"].replace("/", " ").replace("_", " ").split()[0]
        assert all(word in text for text in (shown, *exports))


@pytest.mark.parametrize("path", [p for p in SAVED if p.name == "simulated.json"])
def test_it_still_serves_as_a_baseline(hwtally, path):
    grown = json.loads(path.read_text())
    event = support.by_name(grown["measurements"][0]["events"])["instructions"]
    event["value"] *= 2
    event["runs"] = [event["value"]]
    with open("grown.json", "w") as file:
        json.dump(grown, file)
    hwtally("diff", "--fail-if", "instructions>1%", path, path)
    hwtally("diff", "--fail-if", "instructions>1%", path, "grown.json", status=1)
