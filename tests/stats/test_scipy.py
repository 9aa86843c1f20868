"""
The statistics against SciPy. SciPy has the rank tests but not their intervals, so an interval is
checked by what defines it: the test rejects a shift just outside it, and not one just inside.
"""

import collections
import itertools
import os
import subprocess

import numpy as np
import pytest
from scipy import stats

SHAPES = {
    "normal": lambda random, size: random.normal(0, 1, size),
    "heavy": lambda random, size: random.standard_cauchy(size),
    "tied": lambda random, size: random.integers(-4, 5, size).astype(float),
}
NO_INTERVAL = [np.nan, np.nan]


def ask(lines):
    run = subprocess.run(
        [os.environ["DRIVER"]], input="\n".join(lines), capture_output=True, text=True, check=True
    )
    return np.array([line.split() for line in run.stdout.splitlines()], dtype=float)


def request(kind, a, b=()):
    return f"{kind} {len(a)} {len(b)} " + " ".join(repr(float(x)) for x in [*a, *b])


def answer(kind, a, b=()):
    return ask([request(kind, a, b)])[0]


def sample(shape, size, seed=0):
    return SHAPES[shape](np.random.default_rng([seed, size]), size)


def walsh_averages(values):
    return np.add.outer(values, values)[np.triu_indices(len(values))] / 2


def around(table, end):
    """A shift a little below an entry of the table, and one a little above."""
    assert end in table
    below, above = table[table < end], table[table > end]
    step = min(end - below.max(initial=end - 1), above.min(initial=end + 1) - end) / 3
    return end - step, end + step


def assert_inverts(p_value, table, low, high):
    below_low, above_low = around(table, low)
    below_high, above_high = around(table, high)
    assert p_value(below_low, "greater") <= 0.025 + 1e-12 < p_value(above_low, "greater")
    assert p_value(above_high, "less") <= 0.025 + 1e-12 < p_value(below_high, "less")


def untied(values):
    """Ties broken by far less than the distance between unequal values."""
    return values + np.random.default_rng(len(values)).uniform(0, 1e-6, len(values))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [6, 7, 8, 9, 20, 21, 100, 1075, 20001])
def test_the_median_has_the_narrowest_binomial_interval(shape, size):
    values = sample(shape, size)
    rank = np.count_nonzero(stats.binom.cdf(np.arange(size), size, 0.5) <= 0.025)
    ordered = np.sort(values)
    assert list(answer("median", values)) == [np.median(values), ordered[rank - 1], ordered[-rank]]


@pytest.mark.parametrize("shape", ["normal", "heavy"])
@pytest.mark.parametrize("size", [6, 7, 8, 13, 20, 40, 100, 200, 201, 1000])
def test_pairs_invert_wilcoxons_test(shape, size):
    values = sample(shape, size) + 0.3
    method = {"method": "exact"} if size <= 200 else {"method": "approx", "correction": True}
    value, low, high = answer("paired", values)
    assert value == np.median(walsh_averages(values))

    def p_value(shift, side):
        return stats.wilcoxon(values - shift, alternative=side, **method).pvalue

    assert_inverts(p_value, walsh_averages(values), low, high)


@pytest.mark.parametrize("shape", ["normal", "heavy"])
@pytest.mark.parametrize(
    "sizes", [(4, 4), (3, 5), (1, 39), (8, 2), (10, 7), (20, 20), (51, 50), (30, 400)]
)
def test_samples_invert_the_mann_whitney_test(shape, sizes):
    a, b = sample(shape, sizes[0], 1), sample(shape, sizes[1], 2) + 0.3
    method = "exact" if len(a) * len(b) <= 2500 else "asymptotic"
    table = np.subtract.outer(b, a).ravel()
    value, low, high = answer("unpaired", a, b)
    assert value == np.median(table)

    def p_value(shift, side):
        return stats.mannwhitneyu(b - shift, a, alternative=side, method=method).pvalue

    assert_inverts(p_value, table, low, high)


def test_the_largest_exact_samples_lose_nothing_to_rounding():
    ways = np.zeros(50 * 50 + 1, dtype=object)
    ways[0] = 1
    for i in range(1, 51):
        top = 50 + i
        ways[top:] = ways[top:] - ways[:-top]
        for start in range(i):
            ways[start::i] = np.cumsum(ways[start::i])
    rank = np.count_nonzero(np.cumsum(ways) * 40 <= ways.sum())
    a, b = sample("normal", 50, 1), sample("normal", 50, 2)
    table = np.sort(np.subtract.outer(b, a).ravel())
    assert list(answer("unpaired", a, b)[1:]) == [table[rank - 1], table[-rank]]


@pytest.mark.parametrize("size", [12, 20, 40, 300])
def test_tied_pairs_with_zeros(size):
    values = sample("tied", size)
    values[:3] = 0
    value, low, high = answer("paired", values)
    assert value == np.median(walsh_averages(values))
    assert [low, high] == pytest.approx(answer("paired", untied(values))[1:], abs=1e-5)
    for shift, side in ((low - 0.1, "greater"), (high + 0.1, "less")):
        assert stats.wilcoxon(values - shift, alternative=side, method="approx").pvalue <= 0.025


@pytest.mark.parametrize("sizes", [(8, 9), (20, 21), (200, 90)])
def test_tied_samples(sizes):
    a, b = sample("tied", sizes[0]), sample("tied", sizes[1]) + 1
    value, low, high = answer("unpaired", a, b)
    assert value == np.median(np.subtract.outer(b, a))
    assert [low, high] == pytest.approx(answer("unpaired", untied(a), untied(b))[1:], abs=1e-5)
    for shift, side in ((low - 0.1, "greater"), (high + 0.1, "less")):
        assert stats.mannwhitneyu(b - shift, a, alternative=side).pvalue <= 0.025


@pytest.mark.parametrize("size", [6, 500])
@pytest.mark.parametrize("value", [0.0, 0.1, -1000.0, 2.0**64, 1e-300])
def test_equal_values_give_an_interval_of_no_width(size, value):
    values = [value] * size
    for found in (
        answer("median", values),
        answer("paired", values),
        answer("unpaired", [0] * size, values),
    ):
        assert list(found) == [value] * 3 and list(np.signbit(found)) == [value < 0] * 3


@pytest.mark.parametrize("size", range(6))
@pytest.mark.parametrize("kind", ["median", "paired"])
def test_under_six_values_give_no_interval(kind, size):
    expected = (size - 1) / 2 if size else np.nan
    np.testing.assert_equal(answer(kind, range(size)), [expected, *NO_INTERVAL])


@pytest.mark.parametrize("sizes", [(0, 0), (0, 9), (9, 0), (1, 1), (3, 4), (2, 7), (1, 38)])
def test_small_samples_give_no_interval(sizes):
    expected = 2 if all(sizes) else np.nan
    np.testing.assert_equal(
        answer("unpaired", [1] * sizes[0], [3] * sizes[1]), [expected, *NO_INTERVAL]
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [6, 20])
@pytest.mark.parametrize("kind", ["median", "paired", "unpaired"])
def test_intervals_cover_the_truth_95_times_in_100(kind, size, shape):
    trials = 2000
    random = np.random.default_rng(size)
    a = SHAPES[shape](random, (trials, size))
    b = SHAPES[shape](random, (trials, size if kind == "unpaired" else 0))
    found = ask(request(kind, *pair) for pair in zip(a, b))
    covered = np.count_nonzero((found[:, 1] <= 0) & (found[:, 2] >= 0))
    # The true rate can be as low as 95.1%, so the sample's own noise must be allowed for.
    assert covered >= stats.binom.ppf(0.001, trials, 0.95)
    assert covered < 0.985 * trials or shape == "tied"


@pytest.mark.parametrize(
    "values, counts",
    [
        ([*range(100, 120), 500, 900, 1], [1, 2]),
        ([1000] * 20 + [1050], [0, 0]),
        ([0] * 20, [0, 0]),
        ([1, 1, 1, 900], [0, 0]),
    ],
)
def test_outliers_are_far_from_the_rest(values, counts):
    assert list(answer("outliers", values)) == counts


def orders(count, rounds, seed):
    found = ask([f"order {count} {rounds} {seed}"]).astype(int).reshape(rounds, count)
    return [tuple(order) for order in found]


@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_each_runs_before_each_other_as_often_as_after(count):
    before = collections.Counter()
    for order in orders(count, 40, 1):
        assert sorted(order) == list(range(count))
        before.update(itertools.combinations(order, 2))
    assert set(before.values()) <= {20}


def test_every_order_is_as_likely():
    counts = collections.Counter(orders(4, 24000, 1)[:12000])
    assert len(counts) == 24 and stats.chisquare(list(counts.values())).pvalue > 0.001


def test_a_load_that_comes_and_goes_leaves_one_wrong_verdict_in_twenty():
    """It is on or off for two or three runs. Reversing each round at once makes about 9% wrong."""
    trials, rounds = 2000, 10
    found = ask([f"order 2 {rounds} {seed}" for seed in range(trials)])
    firsts = found.reshape(trials, rounds, 2)[:, :, 0]
    random = np.random.default_rng(1)
    lengths = random.integers(2, 4, size=trials * 2 * rounds)
    load = np.repeat(np.arange(len(lengths)) % 2, lengths)[: len(lengths)].reshape(trials, -1)
    times = load + random.normal(0, 0.1, load.shape)
    differences = (times[:, 1::2] - times[:, ::2]) * (1 - 2 * firsts)
    wrong = sum(stats.wilcoxon(trial).pvalue < 0.05 for trial in differences)
    assert wrong / trials < 0.065


def test_a_seed_repeats_its_order():
    assert orders(3, 40, 0) == orders(3, 40, 0) != orders(3, 40, 1)
