import copy
import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sools
from sools.bands import LEVELS, band
from sools.core.learners import LEARNERS, build
from sools.definition.notation import threshold

each_learner = pytest.mark.parametrize("kind", LEARNERS.values(), ids=LEARNERS)

VALUES = np.random.default_rng(0).integers(0, 17, size=(12, 3, 2)) / 16


def new(kind, values=VALUES, shift=0.0, scale=1.0):
    if isinstance(values, np.ndarray):
        values = (values + shift) * scale
    return build(kind, values, scale, 0.5, scale * scale / 256)


def play(learner, rounds=400, shift=0.0, scale=1.0, seed=1):
    """Every action, width and set of a seeded run on dyadic data."""
    random, seen = np.random.default_rng(seed), []
    for _ in range(rounds):
        context = random.integers(3)
        action = learner.act(context)
        seen.append((action, learner.width(context, action) / scale, learner.confidence_set))
        reward = VALUES[3, context, action] + random.choice([-1, 1]) / 16
        learner.update(context, action, (reward + shift) * scale)
    return seen


def test_an_empty_set_ends_the_run():
    learner = sools.KnownVariance([[[0], [0]], [[0.75], [0.5]]], bound=1, variance=0)
    for context, reward in 3 * [(0, 0)] + 11 * [(1, 0.375)]:
        learner.update(context, 0, reward)
    assert (learner.round, learner.confidence_set) == (15, ())
    for call in (
        lambda: learner.act(0),
        lambda: learner.act(0, available=[0]),
        lambda: learner.width(0, 0),
        lambda: learner.update(0, 0, 0),
    ):
        with pytest.raises(sools.EmptyConfidenceSet):
            call()


@each_learner
@pytest.mark.parametrize(
    ("shift", "scale"), [(1e6, 1), (-1e6, 4), (0, 2.0**-400), (0, 2.0**400), (3, 2.0**-20)]
)
def test_shifting_and_scaling_change_nothing(kind, shift, scale):
    plain = play(new(kind))
    assert len(plain[-1][2]) < len(VALUES)
    assert play(new(kind, shift=shift, scale=scale), shift=shift, scale=scale) == plain


@each_learner
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_goes_on_identically_and_apart(kind, clone):
    learner = new(kind)
    play(learner, 5)
    twin = clone(learner)
    rest = play(learner, seed=2)
    assert rest[0][2] != rest[-1][2]
    assert play(twin, seed=2) == rest


@each_learner
def test_looking_changes_nothing(kind):
    learner = new(kind)
    play(learner, 30)
    before = pickle.dumps(learner)
    for context in range(3):
        learner.width(context, learner.act(context))
        learner.act(context, available=[1])
    assert learner.confidence_set
    assert pickle.dumps(learner) == before


@each_learner
def test_all_forms_of_a_class_agree(kind):
    one_by_one = sools.FunctionClass.from_callables(
        [lambda x, a, row=row: row[x, a] for row in VALUES], actions=2
    )
    vectorised = sools.FunctionClass.from_vectorised(lambda x: VALUES[:, x], len(VALUES), 2)
    table = play(new(kind))
    assert play(new(kind, one_by_one)) == table
    assert play(new(kind, vectorised)) == table
    assert play(new(kind, sools.FunctionClass.from_table(VALUES))) == table


def test_a_context_may_be_any_object_and_be_reused():
    functions = [lambda x, a, slope=slope: slope * x["size"] * a for slope in (0, 0.5, 1)]
    learner = sools.OptimisticLeastSquares(sools.FunctionClass.from_callables(functions, 2), 1, 0.9)
    context = {}
    for t in range(100):
        context["size"] = 1 - t / 1000
        learner.update(context, 1, context["size"])
        context["size"] = 0
    assert learner.confidence_set == (2,)


@each_learner
def test_the_callers_array_is_neither_changed_nor_aliased(kind):
    for layout in (
        VALUES.copy(),
        np.ascontiguousarray(VALUES.transpose(1, 2, 0)).transpose(2, 0, 1),
    ):
        learner = build(kind, layout, 1, 0.5, 1 / 256)
        assert layout.flags.writeable
        assert (layout == VALUES).all()
        layout[:] = 0
        assert play(learner) == play(new(kind))


@each_learner
def test_memory_on_a_table_does_not_grow(kind):
    learner = build(kind, VALUES / 64, 1, 1e-9, 1)
    sizes = []
    for _ in range(2):
        for t in range(1800):
            learner.update(t % 3, t % 2, 0.5 * (-1) ** (t // 6))
        sizes.append(len(pickle.dumps(learner)))
    assert len(learner.confidence_set) == len(VALUES)
    assert sizes[1] <= sizes[0] + 100


def test_ties_go_to_the_lowest_available_action():
    learner = sools.UnknownVariance([[[0.5, 1, 0.5, 1]]], bound=1)
    assert learner.act(0) == 1
    assert learner.act(0, available=[3, 1]) == 1
    assert learner.act(0, available=np.array([2, 0])) == 0
    assert type(learner.act(np.int8(0), available=np.array([2, 3]))) is int


def test_a_width_one_ulp_over_the_bound_is_capped():
    assert sools.UnknownVariance([[[0.1]], [[0.4]]], bound=0.3).width(0, 0) == 0.3


@pytest.mark.parametrize("kind", [kind for kind in LEARNERS.values() if not kind.definition.bets])
def test_an_overridden_radius_is_asked_in_every_round_and_has_no_guarantee(kind):
    class Sudden(kind):
        def radius(self, level):
            return 0 if self.round == 20 else math.inf

    sudden = new(Sudden)
    sizes = [len(survivors) for *_, survivors in play(sudden, 19)]
    assert sizes == 19 * [len(VALUES)]
    assert sizes[-1] > len(sudden.confidence_set)
    assert new(kind).guaranteed and not sudden.guaranteed


def test_an_overridden_filter_is_used_and_has_no_guarantee():
    class Deaf(sools.KnownVariance):
        def filter(self, width):
            return super().filter(width) if width < 0.01 else []

    for deaf in (new(Deaf), new(Deaf).plain()):
        play(deaf, 40)
        assert len(deaf.confidence_set) == len(VALUES) and not deaf.guaranteed


@pytest.mark.parametrize(
    ("kind", "least"), [(sools.paper.EstimatedVariance, 32 / 5), (sools.paper.UnknownVariance, 8)]
)
def test_a_constant_under_the_proved_one_has_no_guarantee(kind, least):
    assert kind(VALUES, 1).rules.constant == least
    constants = math.nextafter(least, 0), least, 2 * least
    assert [kind(VALUES, 1, constant=c).guaranteed for c in constants] == [False, True, True]


def test_a_linear_class_gives_its_tables_run():
    weights, features = VALUES[:, 0] / 2, VALUES[:3, :2]
    table = sools.Betting(np.einsum("fd,xad->fxa", weights, features), 1, 0.5)
    linear = sools.Betting(sools.FunctionClass.linear(weights, actions=2), 1, 0.5)
    for t in range(300):
        x, action = t % 3, table.act(t % 3)
        assert linear.act(features[x].tolist()) == action
        assert linear.width(features[x], action) == table.width(x, action)
        table.update(x, action, weights[0] @ features[x, action])
        linear.update(features[x], action, weights[0] @ features[x, action])
        assert linear.confidence_set == table.confidence_set
    assert len(table.confidence_set) < len(weights)


def test_memory_on_a_linear_class_does_not_grow():
    functions = sools.FunctionClass.linear(VALUES[:, 0] / 512, actions=1)
    learner, sizes = sools.paper.UnknownVariance(functions, 1), []
    for t in range(1, 4000):
        learner.update([[1, 0.5 + 1 / (t + 9)]], 0, 0.5 * (-1) ** t)
        sizes += [len(pickle.dumps(learner))] if t in (1030, 3590) else []
    assert len(learner.confidence_set) == len(VALUES)
    assert sizes[1] <= sizes[0] + 100


@given(st.floats(1e-100, 1e100), st.integers(1, LEVELS - 2))
def test_bands_are_open_below_and_closed_above(bound, level):
    tau = threshold(level, bound)
    assert Fraction(tau) == Fraction(bound) / 2**level
    assert band(math.nextafter(tau, math.inf), bound) == level
    assert band(0, bound) == band(threshold(LEVELS, bound), bound) == LEVELS
    assert band(tau, bound) == band(math.nextafter(tau, 0), bound) == level + 1


def test_importing_is_light():
    code = (
        "import sys, sools.cli.main;"
        "print({'sympy', 'hypothesis', 'matplotlib', 'scipy', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
