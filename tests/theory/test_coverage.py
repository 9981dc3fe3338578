"""How often f* is lost, over many seeded runs, against the exact binomial distribution."""

from dataclasses import replace
from fractions import Fraction
from math import comb

import pytest

from sools.core.learners import LEARNERS
from sools.strategies import LONGEST_PHASE, Case, Noise, Phase
from sools.theory.guarantees import coverage
from sools.theory.rates import FALSE_ALARM, rate_interval, significantly_above
from tests.theory.broken_learners import scaled


def against_rivals(rivals, noise, delta):
    """f* is 0, and each rival is B at one action of its own: a fresh chance to beat f*.

    f* comes last, so that it loses every tie for the centre.
    """
    values = tuple((tuple(float(f == a) for a in range(rivals)),) for f in range(rivals + 1))
    phases = (Phase(LONGEST_PHASE, 0, "own", noise, until_drop=True),) * rivals
    return Case(values, 1.0, delta, noise.variance, rivals, phases)


# With the number of runs. Correct learners lose f* in the duels; small radii show in the siege.
DUELS = [
    (against_rivals(1, Noise(1.0, 1.0), 0.5), 1500),
    (against_rivals(1, Noise(0.5, 1.0), 0.5), 1500),
]
SIEGE = against_rivals(8, Noise(1.0, 1.0), 0.02), 100
COMPARISONS = len(LEARNERS) * (len(DUELS) + 1)


def losses(kind, case, runs):
    return sum(
        coverage(replace(case, seed=seed).play(kind)).broken_at is not None for seed in range(runs)
    )


def too_many(lost, case, runs):
    """All the comparisons together blame a correct learner with probability at most 1e-6."""
    return significantly_above(lost, runs, case.delta, FALSE_ALARM / COMPARISONS)


@pytest.mark.parametrize("name", LEARNERS)
def test_the_truth_is_lost_but_no_more_often_than_delta(name, effort):
    total = 0
    for case, runs in [*DUELS, SIEGE]:
        lost = losses(LEARNERS[name], case, runs * effort)
        print(f"{name}, {len(case.values)} functions: lost in {lost} of {runs * effort} runs")
        assert not too_many(lost, case, runs * effort)
        total += lost
    assert total > 0, "the true function was never at risk"


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("divisor", [8, pytest.param(4, marks=pytest.mark.thorough)])
def test_a_radius_that_is_too_small_is_caught(name, divisor, effort):
    case, runs = SIEGE
    lost = losses(scaled(LEARNERS[name], 1 / divisor), case, runs * effort)
    print(f"{name}, radius / {divisor}: lost in {lost} of {runs * effort} runs")
    assert too_many(lost, case, runs * effort)


def tail(failures, runs, rate):
    """P(at least `failures`), in exact arithmetic."""
    rate = Fraction(rate)
    return sum(
        comb(runs, k) * rate**k * (1 - rate) ** (runs - k) for k in range(failures, runs + 1)
    )


@pytest.mark.parametrize("runs", [1, 5, 40])
@pytest.mark.parametrize("allowed", [0.0, 1e-7, 0.05, 0.5, 1.0])
def test_significance_is_the_exact_binomial_tail(runs, allowed):
    for failures in range(runs + 1):
        expected = tail(failures, runs, allowed) <= FALSE_ALARM
        assert significantly_above(failures, runs, allowed) == expected


def test_the_interval_leaves_a_fortieth_in_each_tail():
    low, high = rate_interval(3, 20)
    assert float(tail(3, 20, low)) == pytest.approx(0.025)
    assert float(1 - tail(4, 20, high)) == pytest.approx(0.025)
    assert rate_interval(0, 20)[0] == 0
    assert rate_interval(20, 20)[1] == 1


@pytest.mark.parametrize(("failures", "runs"), [(3, 2), (-1, 2), (0, 0), (0.5, 2)])
def test_impossible_counts_are_refused(failures, runs):
    with pytest.raises(ValueError, match=r"failures|runs"):
        significantly_above(failures, runs, 0.05)
    with pytest.raises(ValueError, match=r"failures|runs"):
        rate_interval(failures, runs)
