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
from sools.core.learners import LEARNERS, build
from sools.core.levels import LEVELS, band, deepest_level, threshold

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


def feed(learner, *blocks):
    sets = [learner.confidence_set]
    for rounds, point, reward in blocks:
        for _ in range(rounds):
            learner.update(point, 0, reward)
            sets.append(learner.confidence_set)
    return sets


def test_known_variance_first_empties_in_round_15():
    learner = sools.KnownVariance([[[0], [0]], [[0.75], [0.5]]], bound=1, variance=0)
    sets = feed(learner, (3, 0, 0), (11, 1, 0.375))
    assert sets.index(()) + 1 == 15
    for call in (
        lambda: learner.act(0),
        lambda: learner.act(0, available=[0]),
        lambda: learner.width(0, 0),
        lambda: learner.update(0, 0, 0),
    ):
        with pytest.raises(sools.EmptyConfidenceSet):
            call()


def test_unknown_variance_first_empties_in_round_154():
    values = np.array([(0, 0, 0), (1, 0.5, 0), (0.5, 0.25, 0.25)])[:, :, None]
    sets = feed(sools.UnknownVariance(values, bound=1), (29, 0, 0.375), (50, 1, 0.3125), (74, 2, 0))
    assert sets[152:] == [(0, 1), ()]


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


def test_deepest_level():
    assert [deepest_level(t) for t in (1, 2, 3, 4, 5, 2**53, 2**53 + 1)] == [0, 1, 2, 2, 3, 53, 54]


@given(st.floats(1e-100, 1e100), st.integers(1, LEVELS - 2))
def test_bands_are_open_below_and_closed_above(bound, level):
    tau = threshold(level, bound)
    assert Fraction(tau) == Fraction(bound) / 2**level
    assert band(math.nextafter(tau, math.inf), bound) == level
    assert band(tau, bound) == band(math.nextafter(tau, 0), bound) == level + 1


def test_importing_is_light():
    code = (
        "import sys, sools.cli.main;"
        "print({'sympy', 'hypothesis', 'matplotlib', 'scipy', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
