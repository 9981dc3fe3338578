import pickle
from decimal import Decimal
from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest

import sools
from sools.core.learners import LEARNERS, build

each_learner = pytest.mark.parametrize("kind", LEARNERS.values(), ids=LEARNERS)
TABLE = [[[0, 1], [1, 1]], [[1, 0], [1, 0]]]
REFUSAL = (ValueError, TypeError)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"values": [[[nan]]]}, "NaN"),
        ({"values": [[[inf]]]}, "infinite"),
        ({"values": [[[10**400]]]}, "too large"),
        ({"values": [[[0, 1]], [[0]]]}, "ragged"),
        ({"values": []}, "empty"),
        ({"values": [[[]]]}, "empty"),
        ({"values": [[0, 1]]}, "3 dimensions"),
        ({"values": [[["0.5"]]]}, "numeric"),
        ({"values": [[[None]]]}, "numeric"),
        ({"values": [[[1j]]]}, "real"),
        ({"values": np.zeros((1, 1, 1), "timedelta64[ns]")}, "numeric"),
        ({"values": np.ma.masked_equal(TABLE, 0)}, "masked"),
        ({"values": [[[0]], [[1.00001]]]}, "spread"),
        ({"values": [[[-1e308]], [[1e308]]]}, "spread"),
        ({"values": np.array([[[-100]], [[100]]], np.int8), "bound": 100}, "spread"),
        *[({"bound": bound}, "bound") for bound in (0, -1, nan, inf, "1", None, 1e200, [1])],
        *[({"delta": delta}, "delta") for delta in (0, 1, -0.1, nan, "0.1")],
        *[({"variance": variance}, "variance") for variance in (-1e-9, nan, inf, None)],
    ],
)
def test_bad_settings_are_refused(change, cause):
    with pytest.raises(REFUSAL, match=cause):
        sools.KnownVariance(**{"values": TABLE, "bound": 1, "variance": 0} | change)


@each_learner
@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        *[("update", (0, 0, r), "reward") for r in (nan, inf, 2.001, -1.001, "1", None, [1, 1])],
        ("update", (-1, 0, 0), "context -1 is negative"),
        ("update", (2, 0, 0), "context 2 is too large"),
        ("update", (0, 2, 0), "action 2 is too large"),
        ("update", (1, -1, 0), "action -1 is negative"),
        ("update", (0, 0.5, 0), "action .* fractional"),
        ("width", (0, np.int8(-1)), "action -1 is negative"),
        ("act", (0.5,), "context .* fractional"),
        ("act", (2**64,), "too large"),
        ("act", (True,), "boolean"),
        ("act", ("0",), "context"),
        ("act", (0, []), "available is empty"),
        ("act", (0, 1), "available"),
        ("act", (0, [-1]), "negative"),
        ("act", (0, [False, True]), "boolean"),
        ("act", (0, [1, 1]), "mask"),
    ],
)
def test_bad_calls_are_refused_and_change_nothing(kind, method, arguments, cause):
    learner = build(kind, TABLE, 1, 0.05, 0)
    learner.update(0, 0, 0.5)
    before = pickle.dumps(learner)
    with pytest.raises(REFUSAL, match=cause):
        getattr(learner, method)(*arguments)
    assert pickle.dumps(learner) == before


@pytest.mark.parametrize(
    ("value", "cause"), [(nan, "NaN"), (5, "spread"), ("1", "numeric"), ([0, 1], "ragged")]
)
def test_bad_values_from_callables_are_refused(value, cause):
    functions = sools.FunctionClass.from_callables([lambda x, a: 0, lambda x, a: x], actions=2)
    learner = sools.Betting(functions, bound=1)
    for call in (lambda: learner.act(value), lambda: learner.update(value, 0, 0)):
        with pytest.raises(REFUSAL, match=cause):
            call()
    assert learner.round == 1


def test_bad_classes_of_callables_are_refused():
    with pytest.raises(ValueError, match="empty"):
        sools.FunctionClass.from_callables([], actions=1)
    with pytest.raises(TypeError, match="callable"):
        sools.FunctionClass.from_callables([1], actions=1)
    with pytest.raises(ValueError, match="actions"):
        sools.FunctionClass.from_callables([max], actions=0)
    transposed = sools.FunctionClass.from_vectorised(lambda x: np.zeros((2, 3)), size=3, actions=2)
    with pytest.raises(ValueError, match="shape"):
        sools.Betting(transposed, bound=1).act(None)


@each_learner
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.longdouble, object])
def test_any_numeric_type_gives_the_same_run(kind, dtype):
    learner = build(kind, np.array(TABLE, dtype), np.float32(1), Fraction(1, 2), np.int8(0))
    for reward in 20 * [True, np.True_, 1, np.float32(1), np.array(1.0), Decimal(1)]:
        learner.update(np.uint8(0), 1.0, reward)
    assert learner.confidence_set == (0,)


@each_learner
@pytest.mark.parametrize("values", [[[[0.5]]], [[[0.5]], [[0.5]]]], ids=["one", "duplicates"])
def test_degenerate_classes_keep_everything(kind, values):
    learner = build(kind, values, 1, 0.9, 0)
    for _ in range(100):
        learner.update(0, learner.act(0), 1.5)
    assert learner.confidence_set == tuple(range(len(values)))


def test_a_reward_need_only_be_near_some_function_of_the_class():
    learner = sools.KnownVariance([[[0]], [[1]]], bound=1, variance=0)
    for _ in range(10):
        learner.update(0, 0, 0)
    assert learner.confidence_set == (0,)
    learner.update(0, 0, 2 + 1e-10)
    assert learner.round == 12


@pytest.mark.parametrize("kind", [sools.paper.EstimatedVariance, sools.paper.UnknownVariance])
@pytest.mark.parametrize("constant", [0, -1, nan, inf, "8", None, True])
def test_a_constant_must_be_a_positive_finite_number(kind, constant):
    with pytest.raises(REFUSAL, match="constant"):
        kind(TABLE, 1, constant=constant)


def test_far_from_zero_the_last_bit_is_not_held_against_the_bound():
    learner = sools.UnknownVariance([[[1e9 + 0.1]], [[1e9 + 0.4]]], bound=0.3)
    learner.update(0, 0, 1e9 + 0.7)
    with pytest.raises(ValueError, match="spread"):
        sools.UnknownVariance([[[1e9 + 0.1]], [[1e9 + 0.40001]]], bound=0.3)


@pytest.mark.parametrize(
    ("features", "cause"),
    [
        ([[0, 1]], r"shape \(2, 2\)"),
        (0, "shape"),
        ([[0, nan], [0, 0]], "finite"),
        ([[0, 1e308], [0, 0]], "too large"),
        ([[0, 5], [0, 0]], "spread"),
    ],
)
def test_bad_features_are_refused(features, cause):
    learner = sools.Betting(sools.FunctionClass.linear([[0, 0], [0, 1]], actions=2), bound=1)
    for call in (lambda: learner.act(features), lambda: learner.update(features, 0, 0)):
        with pytest.raises(REFUSAL, match=cause):
            call()
    assert learner.round == 1


@pytest.mark.parametrize("weights", [[], [1, 2], [[nan]], [[[1]]]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights"):
        sools.FunctionClass.linear(weights, actions=2)


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("value", [nan, None, "1"])
def test_a_radius_that_is_no_number_is_refused(value, plain):
    class Broken(sools.OptimisticLeastSquares):
        def radius(self, level):
            return value

    learner = Broken(TABLE, 1).plain() if plain else Broken(TABLE, 1)
    with pytest.raises(REFUSAL, match="level 0's radius"):
        learner.update(0, 0, 0)


def test_a_factory_may_take_its_settings_by_position_or_by_name():
    for factory in (
        lambda table, B, chance: sools.Betting(table, B, chance),
        lambda *settings: sools.Betting(*settings),
        lambda values, *, delta, bound: sools.Betting(values, bound, delta),
    ):
        assert build(factory, TABLE, 2, 0.25).rules == sools.Betting(TABLE, 2, 0.25).rules
