"""Each learner's rules against its formulas, typed again from the manual."""

from math import inf, log, nextafter, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sools.core.learners import LEARNERS
from sools.definition import paper, tight
from tests.definition.test_loop import rules_of

each_learner = pytest.mark.parametrize("name", LEARNERS)
N, B, DELTA, LEVEL, T, W, VARIANCE = 7, 3, 0.03, 2, 100, 5000, 0.2
TAU = B / 4


def least_over_k(events):
    logs = [log(events * 6 * (k + 1) * (k + 2) / DELTA) for k in range(40)]
    return min(W / 2**k + 4 * TAU * (2**k * 2 * TAU + B) * L for k, L in enumerate(logs))


L2 = log(8 * T * N / DELTA)
RADII = {
    "paper-known-variance": (4 * TAU * B + 16 * VARIANCE) * log(18 * T * N / DELTA),
    "paper-estimated-variance": (4 * TAU * B + 16 * VARIANCE) * log(36 * T * N / DELTA),
    "paper-unknown-variance": 8 * TAU * (sqrt(W * L2) + B * L2),
    "known-variance": (9 * VARIANCE + TAU * B) * log(12 * N / DELTA),
    "estimated-variance": (9 * VARIANCE + TAU * B) * log(24 * N / DELTA),
    "unknown-variance": least_over_k(N),
    "ols": 8 * B * B * log(N / DELTA),
    "betting": least_over_k(2 * N),
}


def example(name):
    return rules_of(name, N, B, DELTA, variance=VARIANCE)


@each_learner
def test_the_radius(name):
    assert example(name).radius(LEVEL, T, W, VARIANCE) == pytest.approx(RADII[name], rel=1e-14)


@each_learner
def test_the_terms_that_explain_shows_give_the_radius(name):
    rules = example(name)
    terms = rules.terms(LEVEL, T, W, VARIANCE)
    tau, variance, least, k, L = map(terms.get, ["τ", "σ²", "W", "k", "L"])
    formulas = {
        "(4τB + 16σ²)L": lambda: (4 * tau * B + 16 * variance) * L,
        "C′τ(√(WL) + BL)": lambda: 8 * tau * (sqrt(least * L) + B * L),
        "(9σ² + τB)L": lambda: (9 * variance + tau * B) * L,
        "W/2^k + 2τ(2^k τ + B)L": lambda: least / 2**k + 2 * tau * (2**k * tau + B) * L,
        "8B²L": lambda: 8 * B * B * L,
    }
    assert formulas[rules.formula]() == pytest.approx(RADII[name])
    assert all(term in rules.formula for term in terms)


def test_the_estimates():
    theirs, ours = example("paper-estimated-variance"), example("estimated-variance")
    assert theirs.estimate(T, W) == pytest.approx((2 * W + 57.6 * log(2 * T * N / DELTA)) / 99)
    assert ours.estimate(T, W) == pytest.approx(1.6 * (W + 36 * log(2 * N / DELTA)) / 99)
    assert (list(theirs.fitted([3])), ours.fitted([3])) == (list(range(N)), [3])
    assert theirs.first_variance() == ours.first_variance() == 9


@pytest.mark.parametrize(
    ("names", "levels", "on_it", "above_it", "governing"),
    [
        (["known", "estimated"], range(4), [0, 1, 2], [0, 1], 2),
        (["unknown", "betting"], range(1, 4), [3], [2], 3),
        (["ols"], range(1), [0], [0], 0),
    ],
)
def test_levels_and_filters(names, levels, on_it, above_it, governing):
    for name in (name for name in LEARNERS if set(name.split("-")) & set(names)):
        rules = example(name)
        assert rules.levels(5) == rules.levels(8) == levels
        assert [i for i in range(1 - (0 in levels), 9) if rules.admits(i, TAU)] == on_it
        assert [i for i in levels if rules.admits(i, nextafter(TAU, inf))] == above_it
        assert rules.governing_level(3) == governing


@each_learner
@given(
    i=st.integers(1, 40),
    t=st.integers(2, 10**9),
    more=st.tuples(st.integers(0, 10**6), st.floats(0, 1e6), st.floats(0, 9)),
    loss=st.floats(0, 1e6),
)
def test_the_promise_on_which_the_engine_skips_work(name, i, t, more, loss):
    rules, short = example(name), 1 - 1e-12
    later, greater, noisier = t + more[0], loss + more[1], VARIANCE + more[2]
    assert rules.steady
    now = rules.radius(i, t, loss, VARIANCE)
    assert rules.radius(i, later, greater, noisier) >= now * short
    if rules.estimates:
        assert (
            rules.estimate(later, greater) * (later - 1)
            >= rules.estimate(t, loss) * (t - 1) * short
        )
        fallen = VARIANCE * (t - 1) / (later - 1)
        assert rules.radius(i, later, greater, fallen) * (later - 1) >= now * (t - 1) * short
        assert rules.estimate(np.array([t]), np.array([loss])) == pytest.approx(
            rules.estimate(t, loss)
        )


@pytest.mark.parametrize("name", [name for name in LEARNERS if name.startswith("paper")])
def test_the_papers_radii_grow_in_every_round(name):
    radii = [example(name).radius(LEVEL, t, W, VARIANCE) for t in range(1, 50)]
    assert radii == sorted(set(radii))


def test_a_subclass_inherits_no_claim():
    class Mine(paper.UnknownVariance):
        pass

    mine = Mine(N, B, DELTA)
    assert mine.regret(T, 7) is None
    assert example("ols").least_constant == 0
    assert not any([mine.steady, mine.label, mine.formula, mine.twin, mine.lemma])


def test_rules_are_frozen():
    for name in LEARNERS:
        with pytest.raises(AttributeError):
            example(name).B = 1


def test_twins_name_each_other():
    twins = {name: kind.definition.twin for name, kind in LEARNERS.items() if kind.definition.twin}
    assert len(twins) == 6
    assert all(twins[twin] == name != twin for name, twin in twins.items())


def test_a_tiny_delta_does_not_overflow():
    assert tight.OptimisticLeastSquares(10**6, 1, 5e-324).radius(0, 1, 0, 0) < 6100


def test_the_regret_bounds_are_those_of_the_manual():
    """The proofs refuse a smaller constant, but would let a larger one pass."""
    L1, L2, L3 = (log(factor * T * N / DELTA) for factor in (98, 196, 98))
    L4 = log(56 * 15 * 16 * N / DELTA)
    expected = {
        "paper-known-variance": ("σ√(dLT)", L1, 46, 64, 2, 1),
        "paper-estimated-variance": ("σ√(dLT)", L2, 120, 128 + 32 * sqrt(8.4), 4, 2),
        "paper-unknown-variance": ("d√(qLE)", L3, 64, 64, 2, 2),
        "known-variance": ("σ√(dLT)", log(56 * N / DELTA), 34, 16, 2, 1),
        "estimated-variance": ("σ√(dLT)", log(112 * N / DELTA), 81, 100, 4, 2),
        "unknown-variance": ("d√(qLE)", L4, 48, 64, 2, 2),
        "ols": ("B√(dLT)", log(N / DELTA), 32, 0, 2, 1),
        "betting": ("d√(qLE)", L4 + log(2), 48, 64, 2, 2),
    }
    for name in LEARNERS:
        assert tuple(example(name).regret(T, 7)) == pytest.approx(expected[name])
