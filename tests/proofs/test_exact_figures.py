"""Theorem 1 by exact enumeration. Each case's figure is the one in docs/radius.md."""

from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path

import pytest

from proofs_check import Round, exact_coverage, two_point
from sools.core.learners import LEARNERS, Betting, EstimatedVariance, build
from sools.definition import wealth

MANUAL = (Path(__file__).parents[2] / "docs/radius.md").read_text(encoding="utf-8")

COIN, SMALL_COIN = two_point(1, -1), two_point(0.5, -0.5)
SKEWED, MIRRORED = two_point(1, -0.25), two_point(0.25, -1)  # each has the variance of SMALL_COIN
SILENT = {0.0: 1}


def one_point(gap):
    return [[[0.0]], [[gap]]]


def instance(name, noise):
    """The class, the rounds of one period, and the largest variance."""
    if noise == "symmetric":
        return one_point(1.0), [Round(0, COIN)], 1.0
    if noise == "skewed":
        return one_point(1.0), [Round(0, SKEWED)], 0.25
    # Optimism plays action 1, where the other function lures, for as long as that one survives.
    table = [[[0.25, 0.0]], [[0.25, 1.0]]]
    if name == "estimated-variance":  # the shape may change, but not the variance
        return (
            table,
            [Round(0, [SMALL_COIN, each]) for each in (SKEWED, SMALL_COIN, MIRRORED)],
            0.25,
        )
    return table, [Round(0, [SMALL_COIN, each]) for each in (COIN, SKEWED, SILENT)], 1.0


def row(name):
    """The cells after this learner's name in the manual's last table."""
    line = [line for line in MANUAL.splitlines() if line.startswith(f"| `{name}`")][-1]
    return [cell.strip() for cell in line.split("|")[2:-1]]


NOISES = ("symmetric", "skewed", "changing")
HORIZONS = dict.fromkeys(["ols", "known-variance", "unknown-variance"], 48)
HORIZONS |= {"estimated-variance": 32, "betting": 10}


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


@pytest.mark.parametrize("noise", ["symmetric", thorough("skewed"), thorough("changing")])
@pytest.mark.parametrize("name", HORIZONS)
def test_truth_is_lost_with_probability_at_most_delta(name, noise):
    table, period, variance = instance(name, noise)
    learner = build(LEARNERS[name], table, 1.0, 0.5, variance)
    lost = exact_coverage(learner, 0, islice(cycle(period), HORIZONS[name])).lost
    assert 0 < lost <= Fraction(1, 2)  # above 0, so the instance does reach the radius
    assert row(name)[0] == str(HORIZONS[name])
    assert row(name)[1 + NOISES.index(noise)] == f"{float(lost):.3g}"


def with_halved_radius(kind):
    class Halved(kind):
        def radius(self, level):
            return super().radius(level) / 2

    return Halved


HALVED = [
    ("ols", 1.0, COIN, "33"),
    thorough("known-variance", 0.5, two_point(1, -0.1), "7.9"),
    ("unknown-variance", 1.0, COIN, "38"),
]


@pytest.mark.parametrize(("name", "gap", "noise", "times_delta"), HALVED)
def test_halved_radius_breaks_coverage(name, gap, noise, times_delta):
    learner = build(with_halved_radius(LEARNERS[name]), one_point(gap), 1.0, 1e-6, 0.1)
    lost = exact_coverage(learner, 0, [Round(0, noise)] * 64).lost
    assert f"{float(lost) / 1e-6:.2g}" == times_delta
    assert f"`{name}` has {times_delta}δ" in MANUAL


@pytest.mark.thorough
def test_estimated_variance_fails_when_the_variance_changes():
    learner = EstimatedVariance([[[0.0], [0.0]], [[0.0], [0.25]]], bound=1.0, delta=0.05)
    coverage = exact_coverage(learner, 0, [Round(0, SILENT)] * 200 + [Round(1, COIN)] * 167)
    assert coverage.lost_after[366] == 0
    assert f"{float(coverage.lost):.5f}" == "0.06072"
    assert "0.06072" in MANUAL


def test_a_lowered_wealth_limit_breaks_coverage():
    class Hasty(Betting):
        def rejected(self):
            return self.members[self.log_wealth() >= wealth.limit(self.rules) / 4].tolist()

    learner = Hasty(one_point(1.0), 1.0, 0.25)
    assert exact_coverage(learner, 0, [Round(0, COIN)] * 8).lost > Fraction(1, 4)


@pytest.mark.thorough
@pytest.mark.parametrize("delta", [0.9, 1e-3])
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("name", LEARNERS)
def test_coverage_holds_for_longer_and_at_other_deltas(name, noise, delta):
    table, period, variance = instance(name, noise)
    learner = build(LEARNERS[name], table, 1.0, delta, variance)
    rounds = islice(cycle(period), 13 if name == "betting" else 36 if "estimated" in name else 96)
    assert exact_coverage(learner, 0, rounds).lost <= delta
