"""`Sieved` plays as the definition's sieve does."""

import pickle
import random

import numpy as np
import pytest

import sools
from sools.definition import sieve
from sools.definition.notation import History, Sample


@pytest.mark.parametrize("as_table", [True, False])
def test_every_action_is_the_definitions(as_table, effort):
    bold = drops = 0
    for seed in range(10 * effort):
        draw, history = random.Random(seed), History()
        table = np.reshape([draw.random() ** 2 for _ in range(8 * 3 * 4)], (8, 3, 4))
        functions = sools.FunctionClass.from_vectorised(lambda x, f=table: f[:, x], 8, 4)
        learner = sools.paper.UnknownVariance(table if as_table else functions, 1, constant=0.5)
        player = sools.Sieved(learner)
        for _ in range(30):
            G, x, offered = (
                player.confidence_set,
                draw.randrange(3),
                sorted(draw.sample(range(4), 2)),
            )
            values, action = table[:, x].T.tolist(), player.act(x)
            assert action == sieve.act(1, G, history, values)
            among = sieve.act(1, G, history, [values[a] for a in offered])
            assert player.act(x, available=offered) == offered[among]
            assert player.width(x, action) == learner.width(x, action)
            bold += action != learner.act(x)
            reward = values[action][0] + draw.uniform(-0.3, 0.3)
            player.update(x, action, reward)
            history[Sample(tuple(values[action]), reward, 0)] += 1
            drops += player.confidence_set != G
    assert min(bold, drops) >= 15


def test_it_follows_a_learner_that_was_updated_directly():
    player = sools.Sieved(sools.OptimisticLeastSquares([[[0, 0.5]], [[1, 0.5]]], 1, 0.9))
    assert player.act(0) == 0
    for _ in range(9):
        player.learner.update(0, 0, 0)
    assert player.act(0) == pickle.loads(pickle.dumps(player)).act(0) == 1
    player.learner.drop([0])
    with pytest.raises(sools.EmptyConfidenceSet):
        player.act(0)


def test_it_learns_with_two_functions_left():
    player = sools.Sieved(sools.paper.UnknownVariance([[[0, 1]], [[1, 0]]], 1))
    assert player.act(0) == 0
    player.update(0, 0, 0.0)
    assert (player.act(0), player.confidence_set) == (1, (0, 1))


def test_it_needs_a_built_learner():
    with pytest.raises(TypeError, match="built sools learner"):
        sools.Sieved(sools.Betting)


@pytest.mark.parametrize("size", [3, 37, 301])
def test_of_equal_actions_the_first_is_played(size):
    draw = random.Random(size)
    table = [[7 * [draw.random()]] for _ in range(size)]
    player = sools.Sieved(sools.paper.UnknownVariance(table, 1))
    for _ in range(40):
        assert player.act(0) == 0
        player.update(0, 0, draw.random())
