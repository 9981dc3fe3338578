"""The eluder dimension against brute force, known values and its own verifier."""

import itertools
import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sools.core.functions import FunctionClass
from sools.theory import eluder
from sools.theory.eluder import (
    DEFAULT_BUDGET,
    Step,
    dimension_upper_bound,
    eluder_dimension,
    search,
    verify_witness,
)
from sools.theory.eluder.gaps import GAP_COST, Work, gaps_of

ABOVE_THE_SIZE = [(0, 0, 0), (0.375, 0.625, 0), (0.75, 0.625, 0.625)]


def brute_force(table, epsilon):
    """Every order of points at every ε' where the answer can change, in exact arithmetic."""
    squares = [
        [(a - b) ** 2 for a, b in zip(f, g, strict=True)]
        for f, g in itertools.combinations(table, 2)
    ]

    def longest(earlier, limit):
        close = [pair for pair in squares if sum(pair[z] for z in earlier) <= limit]
        following = [z for z in range(len(table[0])) if any(pair[z] > limit for pair in close)]
        return max((longest([*earlier, z], limit) for z in following), default=len(earlier))

    # Lowering ε' to the largest norm that a sequence uses, or to ε, keeps it independent.
    sums = {
        sum(part)
        for pair in squares
        for length in range(len(pair))
        for part in itertools.combinations(pair, length)
    }
    return max(longest([], limit) for limit in sums | {epsilon**2} if limit >= epsilon**2)


def check_witness(values, epsilon, found):
    """The definition itself, in fractions, at the reported scale."""
    table = np.asarray(values, dtype=float)
    table = table.reshape(*table.shape[:2], -1)
    assert len(found.witness) == found.lower <= found.upper
    assert found.scale >= epsilon
    assert verify_witness(values, epsilon, found.witness)
    limit = Fraction(found.scale) ** 2 * (1 + Fraction(1, 10**14))  # the scale is a rounded root
    for number, step in enumerate(found.witness):
        difference = table[step.first] - table[step.second]
        *earlier, here = (
            Fraction(difference[z.context, z.action]) ** 2 for z in found.witness[: number + 1]
        )
        assert sum(earlier) <= limit < here


def cube(points):
    return list(itertools.product([0, 1], repeat=points))


def parities(bits):
    return [[(a & b).bit_count() % 2 for b in range(2**bits)] for a in range(2**bits)]


def awkward(random, size, points):
    """A table of one of several kinds that make the search work."""
    shape = (size, points)
    rank = random.integers(1, 6)
    return [
        random.random(shape),
        random.normal(size=(size, rank)) @ random.normal(size=(rank, points)),
        random.random(shape) * 2.0 ** -random.integers(0, 6, points),
        random.integers(0, 2, shape) + random.integers(0, 4, shape) * 5e-10,
        random.integers(0, 2, shape) + random.random(shape) / 10,
        random.integers(0, 4, shape) / 10,
    ][random.integers(6)]


@st.composite
def whole_tables(draw):
    points = draw(st.integers(1, 5))
    values = st.integers(0, draw(st.sampled_from([1, 2, 5, 10, 40])))
    return draw(
        st.lists(st.lists(values, min_size=points, max_size=points), min_size=1, max_size=5)
    )


@given(whole_tables(), st.sampled_from([0, 1, 2, 3, 5]), st.sampled_from([1, 0.1, 1 / 3]))
def test_matches_brute_force_from_the_definition(table, epsilon, unit):
    # The units that doubles cannot hold turn exact ties into ties up to rounding.
    values = np.array(table) * unit
    truth = brute_force(table, epsilon)
    found = eluder_dimension(values, epsilon * unit)
    assert (found.lower, found.upper, found.exact) == (truth, truth, True)
    assert dimension_upper_bound(values, epsilon * unit) == truth
    check_witness(values, epsilon * unit, found)


def test_the_search_alone_matches_brute_force(effort):
    # On tiny tables the greedy attempts and the counting bounds leave it little to do.
    random = np.random.default_rng(1)
    seen = set()
    for _ in range(60 * effort):
        table = random.integers(0, random.choice([2, 4, 9, 30]), (random.integers(3, 7), 5))
        epsilon = int(random.integers(3))
        truth = brute_force(table.tolist(), epsilon)
        seen.add(truth)
        assert eluder_dimension(table, epsilon).lower == truth
        if truth:
            gaps = gaps_of(table.astype(float), epsilon, Work(DEFAULT_BUDGET))
            path, upper = search.longest_path(gaps.sizes, gaps.scales, 0, 99, Work(DEFAULT_BUDGET))
            assert len(path) == upper == truth
            witness = [Step(point, 0, *gaps.pairs[pair]) for point, pair in path]
            assert verify_witness(table, epsilon, witness)
    assert seen >= {0, 2, 3, 4, 5}


def test_the_counting_bounds_cut_off_nothing_that_the_search_alone_finds(effort):
    random = np.random.default_rng(6)
    for _ in range(40 * effort):
        table = awkward(random, random.integers(4, 12), 8)
        gaps = gaps_of(table, 0, Work(DEFAULT_BUDGET))
        path, _ = search.longest_path(gaps.sizes, gaps.scales, 0, 99, Work(DEFAULT_BUDGET))
        found = eluder_dimension(table, 0)
        assert found.lower == found.upper == len(path)


@pytest.mark.parametrize(
    ("values", "epsilon", "truth"),
    [
        *[(np.eye(n), 0.5, n - 1) for n in (1, 2, 5, 12, 50)],
        *[(np.eye(n + 1, n), 0.5, n) for n in (1, 5, 50)],
        *[(cube(n), 0.99, n) for n in (1, 3, 8, 12)],
        *[(parities(k), 0, k) for k in (1, 2, 3, 4, 5)],
        (np.eye(5), 1, 0),
        ([(0.2, 0.7), (0.5, 1.0), (0.1, 0.6)], 0.05, 1),
        (ABOVE_THE_SIZE, 0.5, 3),
        ([(0, 0), (1, 1 + 0.9e-9)], 1, 0),
        ([(0, 0), (1, 1 + 1.1e-9)], 1, 1),
        ([(0, 0), (1, 1 + 0.9e-9), (9, 9)], 0, 1),
        ([(0, 0), (1, 1 + 1.1e-9), (9, 9)], 0, 2),
        ([(0, 0, 0), (1e-250, 0, 0), (0, 1e250, 0), (0, 0, 1e-250)], 0, 3),
    ],
)
def test_known_values(values, epsilon, truth):
    found = eluder_dimension(values, epsilon)
    assert (found.lower, found.upper) == (truth, truth)
    assert dimension_upper_bound(values, epsilon) >= truth
    check_witness(values, epsilon, found)


def test_the_scale_may_exceed_epsilon():
    assert eluder_dimension(ABOVE_THE_SIZE, 0).scale >= 0.375


def test_contexts_and_actions_are_numbered_as_given():
    table = np.zeros((3, 2, 3))
    table[2, 1, 2] = 1
    for values in (table, table.tolist(), FunctionClass.from_table(table)):
        assert eluder_dimension(values, 0.5).witness == (Step(1, 2, 0, 2),)
    assert eluder_dimension(table.reshape(3, 6), 0.5).witness == (Step(5, 0, 0, 2),)


def test_the_default_budget_covers_every_set_of_twelve_points():
    points, pairs = 12, math.comb(30, 2)
    gaps = points * pairs
    one_set = search.visit_cost(points, pairs, gaps) + search.set_cost(pairs)
    # The greedy attempts may take a third; 10^6 more than covers the counting bounds.
    assert 2**points * one_set < (DEFAULT_BUDGET - GAP_COST * gaps - 10**6) * 2 // 3
    assert math.comb(points, 6) * pairs < search.MOST_CELLS


def test_twelve_points_are_exact_and_small_budgets_bracket_them(effort):
    random = np.random.default_rng(2)
    apart = set()
    for _ in range(15 * effort):
        table = awkward(random, random.choice([6, 12, 30]), 12)
        epsilon = random.choice([0, 0.1])
        truth = eluder_dimension(table, epsilon)
        assert truth.exact
        check_witness(table, epsilon, truth)
        assert dimension_upper_bound(table, epsilon) >= truth.lower
        for budget in (1, 10**3, 10**5, 10**6, 10**7):
            found = eluder_dimension(table, epsilon, budget=budget)
            assert 1 <= found.lower <= truth.lower <= found.upper
            assert verify_witness(table, epsilon, found.witness)
            if not found.exact:
                apart.add(budget)
    assert len(apart) == 5


@pytest.mark.parametrize("power", [-432, -1, 432])
def test_scaling_by_a_power_of_two_changes_only_the_scale(power, effort):
    random = np.random.default_rng(3)
    for shape in [(8, 6), (12, 9), (300, 20)] * effort:
        table, factor = awkward(random, *shape), 2.0**power
        plain = eluder_dimension(table, 0.05, budget=10**7)
        scaled = eluder_dimension(table * factor, 0.05 * factor, budget=10**7)
        assert (scaled.witness, scaled.upper) == (plain.witness, plain.upper)
        assert scaled.scale == plain.scale * factor


@pytest.mark.parametrize("shape", [(20_000, 50), (30, 10_000), (200, 100)])
def test_large_tables_get_bounds_in_bounded_memory(shape):
    table = np.random.default_rng(4).random(shape)
    tracemalloc.start()
    found = eluder_dimension(table, 0.1, budget=DEFAULT_BUDGET // 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert 15 < found.lower < found.upper <= dimension_upper_bound(table, 0.1) <= 435
    check_witness(table, 0.1, found)


def test_many_indicators_are_exact_without_all_pairs():
    found = eluder_dimension(np.eye(400), 0.5)
    assert (found.lower, found.upper) == (399, 399)


def test_the_quick_bound_ignores_repeats_and_narrow_points():
    random = np.random.default_rng(5)
    wide = random.random((1000, 30))
    assert dimension_upper_bound(np.hstack([wide, wide, wide / 100]), 0.1) == 30
    assert dimension_upper_bound(np.tile(random.random((4, 9000)), (50, 1)), 0.1) == 6


@pytest.mark.parametrize(
    ("values", "epsilon", "steps", "valid"),
    [
        (np.eye(3), 0.5, [], True),
        (np.eye(3), 0.5, [(0, 0, 2), (1, 1, 2)], True),
        (np.eye(3), 1, [(0, 0, 2)], False),  # the gap only equals ε
        (np.eye(3), 0, [(0, 1, 1)], False),  # one function
        (np.eye(3), 0.5, [(0, 1, 2)], False),  # no gap
        (np.eye(3), 0.5, [(0, 0, 1), (0, 0, 2)], False),  # a point twice
        (np.eye(3), 0.5, [(0, 0, 2), (1, 0, 1)], False),  # the pair is apart already
        ([(0, 0), (1, 2)], 0, [(0, 0, 1), (1, 0, 1)], False),  # each step at its own scale
        ([(0, 0), (1, 0), (0.3, 0.300001)], 0, [(0, 0, 1), (1, 0, 2)], True),
        ([(0, 0), (1, 0), (0.3, 0.1 + 0.2)], 0, [(0, 0, 1), (1, 0, 2)], False),  # by rounding only
        (
            np.vstack([np.eye(3), [0, 0, 0], [0.8, 0.8, 1]]),
            0,
            [(0, 0, 3), (1, 1, 3), (2, 4, 3)],
            False,
        ),
    ],
)
def test_the_verifier(values, epsilon, steps, valid):
    witness = [Step(point, 0, first, second) for point, first, second in steps]
    assert verify_witness(values, epsilon, witness) is valid


@pytest.mark.parametrize(
    "step", [Step(-1, 0, 0, 1), Step(2, 0, 0, 1), Step(0, 1, 0, 1), Step(0, 0, 0, -1), (0, 0, 0, 1)]
)
def test_the_verifier_refuses_malformed_steps(step):
    with pytest.raises((ValueError, TypeError), match=r"range|Step"):
        verify_witness(np.eye(2), 0.5, [step])


def test_an_invalid_witness_is_never_returned(monkeypatch):
    monkeypatch.setattr(eluder, "greedy_path", lambda *_: [(0, 0), (0, 0)])
    with pytest.raises(RuntimeError, match="not a witness"):
        eluder_dimension(np.eye(3), 0.5)


@pytest.mark.parametrize(
    "call", [eluder_dimension, dimension_upper_bound, lambda *given: verify_witness(*given, [])]
)
@pytest.mark.parametrize(
    ("values", "epsilon", "error", "cause"),
    [
        (np.eye(2), -0.1, ValueError, "negative"),
        (np.eye(2), math.nan, ValueError, "finite"),
        (np.eye(2), math.inf, ValueError, "finite"),
        (np.eye(2), "0.1", TypeError, "numeric"),
        ([[]], 0.1, ValueError, "empty"),
        ([0, 1], 0.1, ValueError, "dimensions"),
        ([[0, 1], [0]], 0.1, ValueError, "ragged"),
        ([[0], [math.nan]], 0.1, ValueError, "finite"),
        ([[-1e308], [1e308]], 0.1, ValueError, "too large"),
        ([[0], [5e-324]], 0, ValueError, "need an epsilon"),
        (FunctionClass.from_callables([max], 2), 0.1, TypeError, "needs a table"),
        ([max, min], 0.1, TypeError, "numeric"),
    ],
)
def test_bad_input_is_refused(call, values, epsilon, error, cause):
    with pytest.raises(error, match=cause):
        call(values, epsilon)


@pytest.mark.parametrize("budget", [0, -1, 1.5, math.inf])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(ValueError, match="budget"):
        eluder_dimension(np.eye(2), 0.5, budget=budget)
