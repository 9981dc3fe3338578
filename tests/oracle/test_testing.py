import re

import pytest

import sools
from tests.oracle.variants import BUGS, factory


def test_a_correct_learner_passes_and_its_reach_is_returned():
    reach = sools.testing.check(sools.UnknownVariance, "unknown-variance")
    assert min(reach.drops, reach.centre_ties, reach.choice_ties, reach.empty_sets) > 0
    assert reach.deepest_level >= 9
    assert reach.largest_k >= 6


def test_a_wrong_learner_gets_a_small_case():
    wrong = factory("known-variance", *BUGS["optimism over the class"][1:])
    with pytest.raises(AssertionError, match="breaks the choice rule") as caught:
        sools.testing.check(wrong, "known-variance")
    assert int(re.search(r"round (\d+)", str(caught.value))[1]) <= 8
    assert '"values":' in str(caught.value)


def test_an_exception_is_a_failure_with_its_cause():
    class Raises(sools.Betting):
        def act(self, context):
            return 1 // (3 - self.round) * 0 + super().act(context)

    with pytest.raises(AssertionError, match="round 3 breaks the crash rule") as caught:
        sools.testing.check(Raises, "betting")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_set_out_of_order_is_a_failure():
    class Backwards(sools.Betting):
        confidence_set = property(lambda self: self.survivors.members[::-1])

    with pytest.raises(AssertionError, match="ascending"):
        sools.testing.check(Backwards, "betting")


def test_other_constants_are_judged_by_their_own_reference():
    class Narrow(sools.OptimisticLeastSquares):
        def radius(self, level):
            return super().radius(level) / 2

    assert sools.testing.check(Narrow, "ols", reference=Narrow).drops > 0
    with pytest.raises(AssertionError, match="drop rule"):
        sools.testing.check(Narrow, "ols")


def test_a_bad_call_is_no_assertion_error():
    with pytest.raises(ValueError, match="unknown algorithm"):
        sools.testing.check(sools.Betting, "Betting")
    with pytest.raises(TypeError, match="callable"):
        sools.testing.check(sools.Betting([[[0]]], 1), "betting")


def test_the_strategies_are_exported():
    assert sools.testing.strategies.tables is sools.strategies.tables
