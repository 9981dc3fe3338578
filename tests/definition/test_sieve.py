from math import exp, log, sqrt

import pytest

from sools.definition import sieve, wealth
from sools.definition.notation import History, Sample


def test_an_action_passes_up_to_twice_its_width():
    assert sieve.passes(best=1, highest=0.75, lowest=0.5)
    assert not sieve.passes(best=1.01, highest=0.75, lowest=0.5)


def test_the_score():
    assert sieve.score(0.5, 0.04, 20) == pytest.approx(0.5 + 0.1 * sqrt(log(20)))


def test_the_weights():
    history = History({Sample((0, 1, 3), 0.25, 1): 2})  # losses 1/8 and 9/8; v = (4 + 1/8)/3
    weights, v = wealth.weights(2, [0, 1], history)
    assert v == 1.375
    assert weights == pytest.approx({0: 1 / (1 + exp(-4 / 11)), 1: 1 / (1 + exp(4 / 11))})


def test_it_leaves_optimism_only_for_an_action_that_passes():
    history = History({Sample((0, 1), 0, 1): 9})  # function 0 has fitted
    assert sieve.act(1, [0, 1], history, [(0, 1), (0.5, 0.75)]) == 1
    assert sieve.act(1, [0, 1], history, [(0, 1), (0.5, 0.7)]) == 0


@pytest.mark.parametrize(("nudge", "action"), [(-1e-9, 0), (1e-9, 1)])
def test_the_ranking_by_hand(nudge, action):
    history = History({Sample((0, 0.125), 0, 1): 1})  # v = (1/256)/2, so the weights are as e⁴ : 1
    p = 1 / (1 + exp(4))
    first = 5 + p + sqrt(p * (1 - p) * log(2)) / 2
    low = first - 0.5 * (first - 5) + nudge  # half the width has half the mean's rise and bonus
    assert sieve.act(1, [0, 1], history, [(5, 6), (low, low + 0.5)]) == action
