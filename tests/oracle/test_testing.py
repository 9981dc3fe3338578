import re
from functools import partial

import pytest

import sools
from sools.core.learners import LEARNERS
from tests.oracle.variants import BUGS, LEVELLED, factory, lazy


def test_a_correct_learner_passes_and_its_reach_is_returned():
    reach = sools.testing.check(sools.UnknownVariance, "unknown-variance")
    assert min(reach.drops, reach.centre_ties, reach.choice_ties, reach.empty_sets) > 0
    assert reach.deepest_level >= 9
    assert reach.largest_k >= 6


def test_a_wrong_learner_gets_a_small_case():
    wrong = factory("known-variance", *BUGS["optimism over the class"][1:])
    with pytest.raises(AssertionError, match="breaks the choice rule") as caught:
        sools.testing.check(wrong, "known-variance")
    assert int(re.search(r"round (\d+)", str(caught.value))[1]) <= 12
    assert '"values":' in str(caught.value)


def test_an_exception_is_a_failure_with_its_cause():
    class Raises(sools.Betting):
        def act(self, context):
            return 1 // (3 - self.round) * 0 + super().act(context)

    with pytest.raises(AssertionError, match="round 3 breaks the crash rule") as caught:
        sools.testing.check(Raises, "betting")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize("container", [set, lambda members: map(float, members[::-1])])
def test_a_set_may_come_in_any_order_and_container(container):
    class Other(sools.KnownVariance):
        confidence_set = property(lambda self: container(self.members))

    assert sools.testing.check(Other, "known-variance").drops


@pytest.mark.parametrize(
    ("members", "phrase"),
    [
        (lambda learner: [1] * len(learner.members), "may be a mask"),
        (lambda learner: [True] * len(learner.members), "not a boolean"),
        (lambda learner: [-1], "negative"),
        (
            lambda learner: range(learner.functions.size) if learner.round % 2 else learner.members,
            "rule",
        ),
    ],
)
def test_what_is_no_set_of_functions_is_a_failure(members, phrase):
    class Wrong(sools.KnownVariance):
        confidence_set = property(members)

    with pytest.raises(AssertionError, match=phrase):
        sools.testing.check(Wrong, "known-variance")


def scaled(algorithm, factor, deepest=99):
    class Scaled(LEARNERS[algorithm]):
        def radius(self, level):
            return super().radius(level) * (factor if level <= deepest else 1e9)

    return Scaled


def some(*quick):
    marks = {name: () if name in quick else pytest.mark.thorough for name in LEARNERS}
    return [pytest.param(name, marks=marks[name]) for name in LEARNERS]


@pytest.mark.parametrize("algorithm", some("known-variance"))
def test_a_radius_ten_times_ours_keeps_the_power(algorithm):
    wide = scaled(algorithm, 10)
    assert sools.testing.check(wide, algorithm, reference=wide).drops
    wrong = [scaled(algorithm, 10.1), scaled(algorithm, 9.9)]
    for learner in wrong + [scaled(algorithm, 10, deepest=1)] * (algorithm in LEVELLED):
        with pytest.raises(AssertionError, match=r"breaks the (radius|drop) rule"):
            sools.testing.check(learner, algorithm, reference=wide)


def test_radii_too_wide_to_reach_are_inconclusive():
    wide, idle = scaled("unknown-variance", 1e5), scaled("unknown-variance", 1e9)
    with pytest.raises(AssertionError, match=r"inconclusive.*level 1, level 2, level 3"):
        sools.testing.check(idle, "unknown-variance", reference=wide)


def test_a_reference_may_be_a_factory_that_fixes_the_constant():
    name = "paper-unknown-variance"
    fixed = partial(sools.paper.UnknownVariance, constant=3)
    ignoring = factory(name, *BUGS["constant ignored"][1:])
    with pytest.raises(AssertionError, match='"constant":3'):
        sools.testing.check(ignoring, name, reference=fixed)
    assert sools.testing.check(factory(name), name, reference=fixed).drops


@pytest.mark.parametrize("condition", ["t % 16 > 0", "t & (t - 1) > 0"])
@pytest.mark.parametrize("algorithm", some("paper-unknown-variance"))
def test_a_lazy_learner_passes_and_is_still_held_to_1_per_cent(algorithm, condition):
    assert sools.testing.check(factory(algorithm, *lazy(condition)), algorithm).lazy_share > 0.8
    for factor in 1.01, 0.99:
        wrong = factory(algorithm, *lazy(condition), "<= radius]", f"<= {factor} * radius]")
        with pytest.raises(AssertionError, match=r"breaks the (radius|drop) rule"):
            sools.testing.check(wrong, algorithm)


def test_laziness_must_be_real_and_not_total():
    with pytest.raises(AssertionError, match=r"inconclusive.*lazy"):
        sools.testing.check(factory("ols", *lazy("True")), "ols")
    with pytest.raises(AssertionError, match="lazy rule"):
        sools.testing.check(factory("ols", "= 1, False", "= 1, True"), "ols")


def test_a_bad_call_is_no_assertion_error():
    with pytest.raises(ValueError, match="unknown algorithm"):
        sools.testing.check(sools.Betting, "Betting")
    with pytest.raises(TypeError, match="callable"):
        sools.testing.check(sools.Betting([[[0]]], 1), "betting")


def test_the_strategies_are_exported():
    assert sools.testing.strategies.tables is sools.strategies.tables
