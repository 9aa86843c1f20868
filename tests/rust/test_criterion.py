"""Criterion's benchmarks, by the commands of docs/rust.md."""

import json
import os
import re

import pytest

from projects import CRATE, documented, new_project, program, run

TRIALS = int(os.environ.get("TRIALS", 1))
GATING = "Gating `cargo bench`"
QUICKLY = "--warm-up-time 0.05 --measurement-time 0.1 --sample-size 20 --nresamples 1001"
LIBRARY = """use std::collections::HashMap;
use std::hint::black_box;

pub fn count_words(text: &str) -> usize {
    let mut seen = HashMap::new();
    for word in text.split(' ') {
        *seen.entry(word).or_insert(0) += 1;
    }
    seen.len()
}

#[inline(never)]
pub fn checksum(text: &str) -> u32 {
    let mut sum = 0u32;
    for byte in text.bytes() { sum = black_box(sum ^ u32::from(byte)); }
    // planted
    sum
}
"""
# The benchmark's text has 9,500 bytes.
PLANTED = "for byte in text[..190].bytes() { sum = black_box(sum + u32::from(byte)); }"
WORDS = """use hwtally::criterion::{Criterion, black_box, criterion_group, criterion_main};
fn words(c: &mut Criterion) {
    let text = "to be or not to be ".repeat(50);
    c.bench_function("words", |b| b.iter(|| app::count_words(black_box(&text))));
}
criterion_group!(benches, words);
criterion_main!(benches);
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    benches = {
        "checksum": documented(GATING, "rust"),
        "words": WORDS,
        "counted": documented("One event in Criterion's report", "rust"),
        "forms": program("forms.rs"),
        "measured": program("measured.rs"),
    }
    manifest = f"""[profile.release.package.app]
        opt-level = 2
        debug = true
        [dependencies]
        app.path = "app"
        [dev-dependencies]
        hwtally = {{ path = "{CRATE}", features = ["criterion"] }}
        criterion = {{ version = "0.8", default-features = false }}\n"""
    for name in benches:
        by_default = str(name in ("checksum", "words")).lower()
        manifest += f'[[bench]]\nname = "{name}"\nharness = false\nbench = {by_default}\n'
    files = {f"benches/{name}.rs": text for name, text in benches.items()}
    folder = tmp_path_factory.mktemp("benches")
    new_project(folder / "app", "app", {}, "")
    return new_project(folder, "benches", files | {"src/lib.rs": ""}, manifest)


@pytest.fixture
def plant(app, tmp_path, monkeypatch):
    """Enters the project, with its library as it was. Calling this plants a regression."""
    monkeypatch.chdir(app)
    monkeypatch.setenv("CRITERION_HOME", str(tmp_path))
    library = app / "app/src/lib.rs"
    library.parent.mkdir(exist_ok=True)
    if not library.exists() or library.read_text() != LIBRARY:
        library.write_text(LIBRARY)
    slower = LIBRARY.replace("// planted", PLANTED)
    return lambda: library.write_text(slower)


def saved(name):
    with open(name) as file:
        return json.load(file)


def test_diff_gates_and_explains_several_programs(plant):
    measure, gate = documented(GATING, "sh"), documented(GATING, "sh", 1)
    run(measure + "mv new.json base.json")
    assert [m["name"] for m in saved("base.json")["measurements"]] == ["checksum", "words"]
    for _ in range(TRIALS):
        assert "Passed" in run(measure + gate)

    plant()
    text = run(measure + gate.replace("diff", "diff --json diff.json"), status=1)
    worse, other = saved("diff.json")["comparisons"]
    assert (worse["candidate"], worse["verdict"], other["verdict"]) == ("checksum", "worse", "same")
    assert 0.015 < worse["change"] < 0.025
    cause = worse["causes"][0]
    line = LIBRARY.splitlines().index("    // planted") + 1
    assert (cause["function"], cause["lines"][0]["line"]) == ("app::checksum", line)
    assert f"lib.rs:{line}" in text and "for byte in text[..190]" in text

    # A program that did not run must not be judged by an earlier run's counts.
    run(measure.replace("cargo bench", "cargo bench --bench words"))
    assert "Gone: checksum" in run(gate)


def test_criterion_finds_it_in_simulated_counts(plant):
    bench = documented("One event in Criterion's report", "sh").strip()
    bench = bench.replace("cargo bench", "cargo bench --bench counted") + f" -- {QUICKLY}"
    bench = bench.replace("--simulate", "--simulate --env CRITERION_HOME")
    assert "instructions (simulated)" in run(bench)
    assert re.search("No change in performance|within noise", run(bench))
    plant()
    assert "Performance has regressed" in run(bench)


@pytest.mark.parametrize("faults, shown", [(0, "0"), (50, "50.00")])
def test_counts_that_never_vary(plant, faults, shown):
    def bench(faults):
        output = run(f"cargo bench --bench measured -- {QUICKLY}", FAULTS=faults)
        assert not re.search("NaN|zero time", output)
        return output

    assert f"[{shown} page-faults {shown} page-faults {shown} page-faults]" in bench(faults)
    assert re.search("No change in performance|within noise", bench(faults))
    assert "Performance has regressed" in bench(faults + 1)


def run_forms(options, arguments="", **how):
    runner = json.dumps(["hwtally", "stat", "--benchmarks", *options.split()])
    config = f"""--config 'target."cfg(all())".runner = {runner}'"""
    return run(f"cargo bench --bench forms {config} -- {arguments}", **how)


def test_every_form_counts_only_its_routine_under_criterions_name(plant):
    names = re.findall(r"^Testing (.*)", run("cargo bench --bench forms -- --test"), re.M)
    run_forms("--simulate -e instructions --json forms.json")
    found = {
        m["name"]: m["events"][0]["median"]["value"] for m in saved("forms.json")["measurements"]
    }
    assert list(found) == names and len(names) == 10
    assert found == pytest.approx(dict.fromkeys(names, found["iter"]), rel=0.1)


@pytest.mark.parametrize(
    "arguments, names",
    [("'^i|ref$'", ["iter", "input/1000", "group/ref"]), ("--exact group/async", ["group/async"])],
)
def test_filters_and_real_counts(plant, arguments, names):
    run_forms("-e task-clock --json forms.json", arguments)
    assert [m["name"] for m in saved("forms.json")["measurements"]] == names


def test_mistakes_are_explained(plant):
    assert "has no meaning" in run_forms("", "--save-baseline x", status=125)
    assert "is not valid" in run_forms("", "'('", status=125)
    assert 'two benchmarks are named "iter"' in run_forms("", "^iter", status=125, TWICE=1)
    assert "hwtally::criterion" in run_forms("", "matches-nothing")
    panicked = run_forms("--json forms.json", status=101, PANIC=1)
    assert "as asked" in panicked and "Bencher's" in panicked
    assert saved("forms.json")["lost_regions"]
