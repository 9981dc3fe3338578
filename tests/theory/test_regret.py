from functools import partial
from math import log, sqrt

import pytest

from sools import KnownVariance, paper
from sools.core.learners import LEARNERS
from sools.theory import regret_bound
from sools.theory.bounds import remainder
from tests.theory.broken_learners import OneLevel, scaled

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
    big = log(2 * 100 * 1000 * 7 / 0.02)
    if algorithm == "paper-known-variance":
        return 46 * 0.5 * sqrt(5 * big * 1000) + 64 * 150 * big + 30
    if algorithm == "paper-estimated-variance":
        big += log(2)
        return 120 * 0.5 * sqrt(5 * big * 1000) + (128 + 32 * sqrt(8.4)) * 150 * big + 60
    if algorithm == "paper-unknown-variance":
        return 64 * 5 * sqrt(10 * big * (70 + 9 * log(50))) + 64 * 150 * big + 30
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


def test_the_bound_follows_a_larger_constant():
    usual, doubled = (regret_bound(paper.UnknownVariance, **CASE, constant=c) for c in (8, 16))
    rest = 30 + remainder(3.0, 1000)
    assert doubled - rest == pytest.approx(2 * (usual - rest))


@pytest.mark.parametrize(
    "factory", [partial(paper.UnknownVariance, constant=7.9), scaled(KnownVariance, 2), OneLevel]
)
def test_no_bound_is_inherited(factory):
    with pytest.raises(ValueError, match="no regret bound is proved"):
        regret_bound(factory, **CASE)


@pytest.mark.parametrize("horizon", [1, 2, 3, 1000])
def test_remainder_covers_the_harmonic_sum_closely(horizon):
    harmonic = sum(2 / t for t in range(1, horizon + 1))
    assert harmonic <= remainder(2.0, horizon) <= harmonic + 1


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
