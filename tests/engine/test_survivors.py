"""What the engine keeps of a class and of the wealth."""

import copy
import pickle
import random
import tracemalloc
import zlib

import numpy as np
import pytest

import sools
from sools.core.learners import LEARNERS, build
from sools.definition import wealth
from tests.engine.runs import compare

TABLE = np.array([[[0, 0.5], [0.25, 0]], [[0.125, 0.5], [0, 0.125]]])


def predict(context):
    return TABLE[:, context]


def test_points_with_one_checksum_stay_apart(monkeypatch):
    monkeypatch.setattr(zlib, "crc32", lambda data: 0)
    for seed in range(4):
        compare("unknown-variance", seed, "callables", small=False)


def test_a_point_that_comes_back_is_stored_once_and_survives_a_pickle():
    functions = sools.FunctionClass.from_vectorised(predict, 2, 2)
    learner, sizes = sools.paper.UnknownVariance(functions, 1, constant=1000), []
    for _ in range(3):
        for t in range(400):
            learner.update(t % 2, t // 2 % 2, 0.0)
        distances = learner.ball(4).distances.tolist()
        sizes.append(len(stored := pickle.dumps(learner)))
        learner = pickle.loads(stored)
        assert learner.ball(4).distances.tolist() == distances != [0, 0]
    assert sizes[2] <= sizes[0] + 50


def test_a_boolean_does_not_find_the_answer_for_its_number():
    learner = sools.Betting(TABLE, 1)
    assert (learner.width(1, 1), learner.act(1)) == (0.125, 0)
    assert learner.optimistic_values(1) == [0.25, 0.125]
    calls = (
        ("act", [True]),
        ("optimistic_values", [True]),
        ("width", [True, 1]),
        ("width", [1, True]),
    )
    for call, arguments in calls:
        with pytest.raises(TypeError, match="boolean"):
            getattr(learner, call)(*arguments)


def test_the_members_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        sools.Betting(TABLE, 1).members[0] = 1


def test_a_wealth_on_the_limit_is_exposed():
    learner = sools.Betting([[[0]], [[0.5]], [[1]]], 1)
    learner._engine.wealth.logs[1] = wealth.limit(learner.rules)
    learner._engine.wealth.settle()
    learner.update(0, 0, 0.5)  # which changes no wealth against function 1
    assert learner.confidence_set == (0, 2)


@pytest.mark.parametrize("on", [sools.Learner.plain, lambda learner: learner])
@pytest.mark.parametrize("rewards", [[0.25, 0.5, 0.125], 4 * [0.25, 0, 0.125]])
def test_an_offset_costs_the_wealth_no_precision(on, rewards):
    near, far = (on(sools.Betting(TABLE + offset, 1)) for offset in (0, 2.0**40))
    for reward in rewards:
        near.update(0, 0, reward)
        far.update(0, 0, reward + 2.0**40)
    assert far.log_wealth().tolist() == near.log_wealth().tolist()


def test_a_kept_choice_changes_when_the_function_that_it_rests_on_goes():
    draw = random.Random(0)
    table = np.reshape([draw.randint(0, 64) / 64 for _ in range(40 * 12 * 5)], (40, 12, 5))
    learner, seen = sools.Betting(table, 1), set()
    for f in draw.sample(range(40), 39):
        learner.drop([f])
        best = table[learner.members].max(axis=0).argmax(axis=1).tolist()
        assert [learner.act(x) for x in range(12)] == best
        seen.add(tuple(best))
    assert len(seen) >= 10


@pytest.mark.parametrize("spelt", [int, float, np.int64])
def test_asking_again_takes_no_memory_however_a_number_is_spelt(spelt):
    learner, one = sools.Betting(TABLE, 1), spelt(1)
    tracemalloc.start()
    for _ in range(2000):
        learner.act(one), learner.optimistic_values(one), learner.width(one, one)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 10_000


@pytest.mark.parametrize("name", LEARNERS)
def test_an_emptied_learner_can_be_copied_and_pickled(name):
    learner = build(LEARNERS[name], TABLE, 1, 0.05, variance=0)
    learner.record(0, 0, 0.25)
    learner.drop([0, 1])
    for twin in copy.copy(learner), pickle.loads(pickle.dumps(learner)):
        assert (twin.confidence_set, twin.round, twin.essence()) == ((), 2, learner.essence())
