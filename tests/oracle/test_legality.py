"""The edges of the rules, on radii chosen so that every number is exact."""

import math

import numpy as np
import pytest

import sools
from sools.oracle import legality
from sools.oracle.allowance import Allowance
from sools.oracle.verdict import Undecided

EXACT = Allowance(0)


def learner_of(values, radii, reward=0.0, kind=sools.KnownVariance, bound=4):
    """After one round, in which level i has radius `radii[i]`."""

    class Fixed(kind):
        def radius(self, level):
            return radii[level] if level < len(radii) else math.inf

    settings = {"variance": 0} if kind is sools.KnownVariance else {}
    learner = Fixed([[[value]] for value in values], bound, **settings)
    learner.record(0, 0, reward)
    return learner


def fault(learner, *dropped, allowance=EXACT):
    return legality.fault(learner, np.isin(learner.members, dropped), allowance)


def centres(learner, allowance=EXACT):
    return [r.ball.centre for r in legality.rulings(learner, learner.ball(0), allowance)]


def test_a_function_on_the_radius_may_be_kept_or_dropped():
    learner = learner_of([0, 1], [1])
    assert (fault(learner), fault(learner, 1)) == (None, None)
    assert not legality.is_forced(learner, EXACT)
    assert legality.is_forced(learner, EXACT, levels=[1])
    assert all(legality.is_forced(learner_of([0, 1], [r]), EXACT) for r in (0.5, 2))


def test_so_may_one_whose_wealth_is_on_the_limit(monkeypatch):
    learner = learner_of([0, 1], [], kind=sools.Betting)
    monkeypatch.setattr("sools.definition.wealth.limit", lambda _: learner.log_wealth()[1])
    assert (fault(learner), fault(learner, 1)) == (None, None)
    assert not legality.is_forced(learner, EXACT)


@pytest.mark.parametrize(("radius", "tried"), [(12, [1, 0, 2]), (12.5, [1])])
def test_other_centres_are_skipped_only_if_none_could_drop_anyone(radius, tried):
    learner, allowance = learner_of([-1, 0, 1], [radius], bound=2), Allowance(0.5)
    assert centres(learner, allowance) == tried  # the slack is 8, and the ends are 4 apart
    assert (fault(learner, 0, allowance=allowance) is None) == (radius == 12)


def test_copies_of_a_centre_are_tried_once_and_the_rest_count_towards_a_limit(monkeypatch):
    learner = learner_of([0, 0, 0.5, 0.5, 0.25], [0.01], reward=0.25)
    wide = Allowance(0.01)
    monkeypatch.setattr(legality, "MOST_TERMS", 10)
    assert centres(learner, wide) == [4, 0, 2]
    assert centres(learner_of([0, 0, 1], [0.5], reward=0.5)) == [0, 2]
    monkeypatch.setattr(legality, "MOST_TERMS", 9)
    with pytest.raises(Undecided, match="level 0 has too many tied centres"):
        centres(learner, wide)
    assert legality.centres_disagree(learner, [learner.ball(0)], wide)
    monkeypatch.setattr(legality, "MOST_TERMS", 0)
    learner = learner_of([0, 1], [1.5], reward=0.5)
    assert not legality.is_forced(learner, EXACT)
    assert legality.centres_disagree(learner, learner.balls(), EXACT)


@pytest.mark.parametrize(("radius", "disagree"), [(0.5, True), (1.5, False)])
def test_centres_disagree_if_they_differ_on_any_function(radius, disagree):
    learner = learner_of([0, 1, 4], [radius], reward=0.5)
    assert legality.centres_disagree(learner, learner.balls(), EXACT) == disagree
    assert legality.is_forced(learner, EXACT) != disagree


def test_combinations_of_centres_count_towards_a_limit(monkeypatch):
    options = [{0b0001, 0b0010}, {0b0100, 0b1110, 0b1000}, {0, 1, 2, 4}]
    monkeypatch.setattr(legality, "MOST_BRANCHES", 2 + 2 * 3)
    assert legality._coverable(1, 0b1111, options)
    assert legality._coverable(1, 0b1, [{0b1}])
    assert legality._coverable(1, 0b11, [{0b10}, {0b01}])
    monkeypatch.setattr(legality, "MOST_BRANCHES", 7)
    with pytest.raises(Undecided, match="over 7 combinations"):
        legality._coverable(1, 0b1111, options)


def test_a_wrong_drop_is_shown_against_the_first_fitting_centre_of_the_closest_level():
    numbers = fault(learner_of([0, 0.25, 0.5], [0.75, 0.5]), 1).numbers
    assert (numbers["function"], numbers["level"], numbers["radius"]) == (1, 1, 0.5)
    numbers = fault(learner_of([0.5, 0, 1, -0.5], [1.5], reward=0.25), 2).numbers
    assert (numbers["centre"], numbers["distance"]) == (0, 0.25)
