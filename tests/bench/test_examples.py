"""What the examples report. CTest also runs each one alone."""

import support
from programs import Benchmarks, path_of


def regions_of(hwtally, example):
    hwtally("stat", "--regions", "--json", "out.json", f"{path_of('EXAMPLES')}/{example}")
    measurements = support.load_results("out.json")["measurements"]
    return support.by_name(m for m in measurements if m["kind"] == "region")


def test_matrix_sums_every_cell_both_ways(hwtally):
    items = {name: region.get("items") for name, region in regions_of(hwtally, "matrix").items()}
    assert items == {"fill": None, "by rows": 2048**2, "by columns": 2048**2}


def test_hash_join_gives_one_thread_twice_the_rows(hwtally):
    regions = regions_of(hwtally, "hash_join")
    assert sorted(t["items"] for t in regions["probe"]["threads"]) == [2**20] * 3 + [2**21]
    assert regions["look up"]["path"] == ["probe", "look up"]


def test_branches_compares_at_both_sizes():
    results = Benchmarks([f"{path_of('EXAMPLES')}/branches"]).measure("-r", 2, "--run-time", 1)
    pairs = {(c["baseline"], c["candidate"]) for c in results["comparisons"]}
    assert pairs == {(f"shuffled/{size}", f"sorted/{size}") for size in (1000, 1000000)}
    assert not any("removed" in measurement for measurement in results["measurements"].values())
