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


DUELS = [against_rivals(1, Noise(up, 1.0), 0.5) for up in (1.0, 0.5)]
SIEGE = against_rivals(8, Noise(1.0, 1.0), 0.02)
COMPARISONS = len(LEARNERS) * (len(DUELS) + 1)


def losses(kind, case, runs):
    """The runs that lose f*, and whether they are too many.

    All the comparisons together blame a correct learner with probability at most 1e-6.
    """
    lost = sum(bool(coverage(replace(case, seed=s).play(kind)).broken_at) for s in range(runs))
    print(f"{kind.name}, {len(case.values)} functions: lost in {lost} of {runs} runs")
    return lost, significantly_above(lost, runs, case.delta, FALSE_ALARM / COMPARISONS)


@pytest.mark.parametrize("name", LEARNERS)
def test_the_truth_is_lost_no_more_often_than_delta_unless_the_radius_is_cut(name, effort):
    kind, runs = LEARNERS[name], 30 * effort
    assert not losses(kind, SIEGE, runs)[1]
    divisor = (64 if name.startswith("paper") else 8) / (2 if effort > 1 else 1)
    assert losses(scaled(kind, 1 / divisor), SIEGE, runs)[1]


@pytest.mark.parametrize(
    "name",
    ["ols", "betting"]
    + [pytest.param(name, marks=pytest.mark.thorough) for name in list(LEARNERS)[3:6]],
)
def test_our_radii_are_tight_enough_to_lose_the_truth_at_times(name, effort):
    found = [losses(LEARNERS[name], case, 100 * effort) for case in DUELS]
    assert any(lost for lost, _ in found), "the true function was never at risk"
    assert not any(too_many for _, too_many in found)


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
