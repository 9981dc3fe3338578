from math import inf, log, nextafter, sqrt

import pytest

from sools.core.learners import LEARNERS
from sools.theory.regret import chain_limit, regret_bound, regret_failure, remainder

CASE = {
    "size": 7,
    "bound": 3.0,
    "delta": 0.02,
    "horizon": 1000,
    "dimension": 5,
    "variance": 0.25,
    "total_variance": 40.0,
}


def by_hand(algorithm):
    """The published table at CASE, where q = 10, without H."""
    if algorithm == "ols":
        return 32 * 3 * sqrt(5 * log(7 / 0.02) * 1000) + 30
    if algorithm == "known-variance":
        big = log(7 * 110 / 0.02)
        return 34 * 0.5 * sqrt(5 * big * 1000) + 16 * 150 * big + 30
    if algorithm == "estimated-variance":
        big = log(14 * 110 / 0.02)
        return 81 * 0.5 * sqrt(5 * big * 1000) + 100 * 150 * big + 60
    big = log((14 if algorithm == "betting" else 7) * 110 * 21 * 22 / 0.02)
    return 48 * 5 * sqrt(10 * big * (70 + 9 * log(50))) + 64 * 150 * big + 30


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_bound_is_the_published_one(algorithm):
    expected = by_hand(algorithm) + 3 * (1 + log(1000))
    assert regret_bound(algorithm, **CASE) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_dimension_zero_leaves_the_remainder(algorithm):
    assert regret_bound(algorithm, **CASE | {"dimension": 0}) == remainder(3.0, 1000)


def test_failure_doubles_where_the_noise_energy_is_used():
    assert {name: regret_failure(name, 0.125) for name in LEARNERS} == {
        "ols": 0.125,
        "known-variance": 0.125,
        "estimated-variance": 0.25,
        "unknown-variance": 0.25,
        "betting": 0.25,
    }


@pytest.mark.parametrize("horizon", [1, 2, 3, 1000])
def test_remainder_covers_the_harmonic_sum_closely(horizon):
    harmonic = sum(2 / t for t in range(1, horizon + 1))
    assert harmonic <= remainder(2.0, horizon) <= harmonic + 1


@pytest.mark.parametrize(
    ("radius", "threshold", "limit"),
    [(0.0, 1.0, 1), (0.25, 1.0, 1), (1.0, 0.5, 16), (nextafter(1.0, inf), 0.5, 17)],
)
def test_chain_limit(radius, threshold, limit):
    assert chain_limit(radius, threshold) == limit


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("horizon", 1, "horizon must be at least 2"),
        ("horizon", 2.5, "horizon must be an integer"),
        ("size", 0, "size must be at least 1"),
        ("dimension", -1, "dimension must not be negative"),
        ("delta", 1.0, "delta"),
        ("bound", 0.0, "bound"),
        ("variance", -1.0, "variance"),
        ("total_variance", float("nan"), "variance"),
    ],
)
def test_bad_input_names_its_cause(name, value, cause):
    with pytest.raises(ValueError, match=cause):
        regret_bound("ols", **CASE | {name: value})


def test_unknown_algorithm_is_refused():
    with pytest.raises(ValueError, match="unknown algorithm 'ucb'"):
        regret_bound("ucb", **CASE)
    with pytest.raises(ValueError, match="unknown algorithm 'ucb'"):
        regret_failure("ucb", 0.05)
