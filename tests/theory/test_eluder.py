"""The eluder dimension against brute force, known values and its own verifier."""

import itertools
import math
import tracemalloc
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sools.core.functions import FunctionClass
from sools.theory import eluder
from sools.theory.eluder import (
    DEFAULT_BUDGET,
    Step,
    dimension_by_definition,
    dimension_upper_bound,
    eluder_dimension,
    linear_bound,
    search,
    verify_witness,
)
from sools.theory.eluder.gaps import GAP_COST, Work, gaps_of
from sools.theory.eluder.linear import low_rank_bound
from tests.theory.draws import uniforms, wholes

ABOVE_THE_SIZE = [(0, 0, 0), (0.375, 0.625, 0), (0.75, 0.625, 0.625)]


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
    shape, rank = (size, points), one_of(random, range(1, 6))
    return one_of(random, [
        uniforms(random, *shape),
        (uniforms(random, size, rank) - 0.5) @ (uniforms(random, rank, points) - 0.5) * 12,
        uniforms(random, *shape) * 2.0 ** -wholes(random, 6, points),
        wholes(random, 2, *shape) + wholes(random, 4, *shape) * 5e-10,
        wholes(random, 2, *shape) + uniforms(random, *shape) / 10,
        wholes(random, 4, *shape) / 10,
    ])  # fmt: skip


def one_of(random, options):
    return options[int(random.random() * len(options))]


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
    truth = dimension_by_definition(table, epsilon)
    found = eluder_dimension(values, epsilon * unit)
    assert (found.lower, found.upper, found.exact) == (truth, truth, True)
    assert dimension_upper_bound(values, epsilon * unit) == truth
    check_witness(values, epsilon * unit, found)


def test_the_search_alone_matches_brute_force(effort):
    # On tiny tables the greedy attempts and the counting bounds leave it little to do.
    random = Random(1)
    seen = set()
    for _ in range(60 * effort):
        table = wholes(random, one_of(random, [2, 4, 9, 30]), one_of(random, range(3, 7)), 5)
        epsilon = one_of(random, range(3))
        truth = dimension_by_definition(table.tolist(), epsilon)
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
    random = Random(6)
    for _ in range(40 * effort):
        table = awkward(random, one_of(random, range(4, 12)), 8)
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
    random = Random(2)
    apart = set()
    for _ in range(6 * effort):
        table = awkward(random, one_of(random, [6, 12, 30]), 12)
        epsilon = one_of(random, [0, 0.1])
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
    random = Random(3)
    for shape in [(8, 6), (12, 9), (300, 20)] * effort:
        table, factor = awkward(random, *shape), 2.0**power
        plain = eluder_dimension(table, 0.05, budget=10**7)
        scaled = eluder_dimension(table * factor, 0.05 * factor, budget=10**7)
        assert (scaled.witness, scaled.upper) == (plain.witness, plain.upper)
        assert scaled.scale == plain.scale * factor


@pytest.mark.parametrize("shape", [(20_000, 50), (30, 10_000), (200, 100)])
def test_large_tables_get_bounds_in_bounded_memory(shape):
    table = uniforms(4, *shape)
    tracemalloc.start()
    found = eluder_dimension(table, 0.1, budget=DEFAULT_BUDGET // 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert 15 < found.lower < found.upper <= dimension_upper_bound(table, 0.1) <= 435
    check_witness(table, 0.1, found)


def test_a_large_linear_table_is_bounded_without_a_copy():
    table = FunctionClass.from_table((uniforms(1, 20_000, 3) @ uniforms(2, 3, 300))[..., None])
    tracemalloc.start()
    bound = dimension_upper_bound(table, 0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert bound < 100 and peak < table.rows.nbytes / 2


def test_many_indicators_are_exact_without_all_pairs():
    found = eluder_dimension(np.eye(400), 0.5)
    assert (found.lower, found.upper) == (399, 399)


def test_the_quick_bound_ignores_repeats_and_narrow_points():
    random = Random(5)
    wide = uniforms(random, 1000, 30)
    assert dimension_upper_bound(np.hstack([wide, wide, wide / 100]), 0.1) == 30
    assert dimension_upper_bound(np.tile(uniforms(random, 4, 9000), (50, 1)), 0.1) == 6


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


def test_the_definition_is_exact_on_fractions():
    shifted = [("0.2", "0.7"), ("0.5", "1.0"), ("0.1", "0.6")]
    decimals = [[Fraction(value) for value in f] for f in shifted]
    doubles = [[Fraction(float(value)) for value in f] for f in shifted]
    assert dimension_by_definition(decimals, Fraction(1, 20)) == 1
    assert dimension_by_definition(doubles, Fraction(1, 20)) == 2
    assert dimension_by_definition(ABOVE_THE_SIZE, 0.5) == 3


def ladder(d, rungs):
    """A linear class of dimension d · rungs: on each axis, features double as weights halve."""
    features = np.kron(np.eye(d), 2.0 ** np.arange(1 - rungs, 1)[:, None])
    weights = np.kron(np.eye(d), 2.0 ** -np.arange(rungs)[:, None])
    return np.vstack([weights, np.zeros(d)]), features, 0.99 * 2.0 ** (1 - rungs)


@pytest.mark.parametrize(("d", "rungs"), [(1, 3), (1, 12), (2, 6), (3, 4), (1, 40), (3, 20)])
def test_the_linear_bound_is_within_a_factor_of_eight_on_ladders(d, rungs):
    weights, features, epsilon = ladder(d, rungs)
    found = eluder_dimension(weights @ features.T, epsilon, budget=10**8)
    assert found.lower == d * rungs
    # Repeats leave the dimension alone, and keep the numbers of points and pairs from deciding.
    bound = linear_bound(np.tile(weights, (9, 1)), np.tile(features, (99, 1)), epsilon)
    assert found.lower <= bound <= 8 * found.lower


@given(st.integers(0, 2**32), st.integers(1, 3), st.sampled_from([0.3, 0.05, 1e-4]))
def test_the_linear_bound_is_above_the_exact_dimension(seed, d, epsilon):
    random = Random(seed)
    weights, features = ((2 * uniforms(random, n, d) - 1) ** 5 for n in (10, 9))
    exact = eluder_dimension(weights @ features.T, epsilon)
    assert exact.exact
    assert linear_bound(weights, np.tile(features, (9, 1)), epsilon) >= exact.lower


def test_the_linear_bound_solves_the_inequality_of_its_proof():
    """No u = n/d beyond the bound has u · ln(1 + x) ≤ ln(1 + 8uR), where R = (γD/ε)²."""
    x, R = 0.99**2 / (1.01**2 + 1 / 8), np.geomspace(1e-9, 1e100, 999)
    for u in np.outer([1, 1.01, 2, 100], 3 + 2 * np.log1p(8 * R)):
        assert (u * math.log1p(x) > np.log1p(8 * u * R)).all()


def test_the_linear_bound_by_hand():
    weights, features = [(7 + k / 50, 1) for k in range(-50, 51)], [[(3, -4), (0, 1)]] * 500
    assert linear_bound(weights, features, 0.1) == int(2 * (3 + 2 * math.log(1 + 8 * 100**2)))
    assert linear_bound(weights, features, 0) == linear_bound(weights, features, 1e-300) == 1000
    with pytest.raises(ValueError, match="do not fit"):
        linear_bound(weights, [(1, 2, 3)], 0.1)
    with pytest.raises(ValueError, match="negative"):
        linear_bound(weights, features, -1)


def test_a_table_of_low_rank_gets_the_linear_bound_and_a_disturbed_one_does_not():
    table = uniforms(1, 200, 2) @ uniforms(2, 2, 500)
    found = eluder_dimension(table, 0.01, budget=10**7)
    assert found.lower <= found.upper == dimension_upper_bound(table, 0.01) < 60
    # These functions are outside the sample from which the rank is guessed.
    table[1::4] += np.eye(50, 500)
    assert low_rank_bound(table, 0.01, 500) == 500


def test_the_result_is_short_to_show():
    found = eluder_dimension(np.eye(50), 0.5)
    assert repr(found) == "<eluder dimension 49, with a witness at scale 0.5>"
    assert found._repr_html_().count("<tr>") == 50
    assert "1 to 12," in repr(eluder_dimension(uniforms(0, 30, 12), 0, budget=1))
