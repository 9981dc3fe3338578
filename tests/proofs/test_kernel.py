"""The kernel accepts valid proofs, and is fooled by nothing that fools sympy."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from proofs_check.kernel import (
    Claim,
    Have,
    Rejected,
    Taylor,
    Use,
    check,
    combine,
    derivative,
    holds_at,
)
from proofs_check.terms import (
    ANY,
    ARITHMETIC,
    NON_NEGATIVE,
    POSITIVE,
    ZERO,
    Fact,
    Term,
    exp,
    lift,
    log,
    variable,
)

x, y = variable("x"), variable("y")
u, p = variable("u", NON_NEGATIVE), variable("p", POSITIVE)
AT_ZERO = {order: Taylor(y, lift(0), order) for order in range(-1, 4)}


def accepts(**claim):
    try:
        check(Claim(**claim))
    except Rejected:
        return False
    return True


class TestWhatFoolsSympy:
    def test_an_unknown_value_times_a_real_is_not_at_most_one(self):
        assert not accepts(goal=variable("f(1)") * x <= 1)
        with pytest.raises(TypeError):
            x * sympy.Function("f", real=True)(1)

    def test_a_square_that_is_secretly_zero_is_not_positive(self):
        square = (log(6) - log(2) - log(3)) ** 2
        assert not accepts(goal=square > 0)
        assert not accepts(goal=square > 0, by=square)
        assert accepts(goal=square >= 0, by=square)

    def test_a_quotient_needs_a_positive_divisor(self):
        assert not accepts(goal=u / u >= 1)
        assert accepts(goal=p / p >= 1)

    def test_a_fact_has_no_truth_value(self):
        with pytest.raises(TypeError, match="no truth value"):
            bool(x > 0)
        with pytest.raises(TypeError, match="no truth value"):
            _ = 0 <= x <= 1
        assert not accepts(given=(x > 0,), goal=x > 1)

    @pytest.mark.parametrize("value", [-1, 0, 1])
    def test_contradictory_hypotheses_prove_nothing(self, value):
        with pytest.raises(Rejected, match="point does not satisfy"):
            check(Claim(given=(x > 0, x < 0), goal=x > 0, point={x: value}))

    @pytest.mark.parametrize(
        "inexact", [0.1, 1.0, np.float64(1), Decimal("0.1"), sympy.Float(0.1), True, "1"]
    )
    def test_floats_are_refused_at_every_door(self, inexact):
        doors = [
            lambda: x + inexact,
            lambda: x / inexact,
            lambda: x**inexact,
            lambda: x <= inexact,
            lambda: x.equals(inexact),
            lambda: exp(inexact),
            lambda: x.substitute({x: inexact}),
            lambda: Term("number", value=inexact),
            lambda: holds_at(x > 0, {x: inexact}),
        ]
        for door in doors:
            with pytest.raises(TypeError):
                door()


def test_a_float_on_the_left_is_refused():
    with pytest.raises(TypeError):
        _ = 1 / 2 * x


VALID = {
    "identity": {"goal": ((x + y) ** 2).equals(x**2 + 2 * x * y + y**2)},
    "square": {"goal": 2 * x * y <= x**2 + y**2, "by": (x - y) ** 2},
    "rest": {"goal": 2 * x * y < x**2 + y**2 + p, "by": (x - y) ** 2},
    "equation": {"given": (x.equals(y),), "goal": x**2 <= y**2, "by": (y - x) * (x + y)},
    "divisor": {"given": (x < 2,), "goal": 1 / (2 - x) > 0},
    "step": {"given": (x >= 1,), "steps": (Have(x > 0, x - 1),), "goal": 1 / x > 0},
    "taylor": {"goal": 1 + y <= exp(y), "taylor": AT_ZERO[2]},
}

INVALID = {
    "wrong identity": {"goal": ((x + y) ** 2).equals(x**2 + y**2)},
    "an inequality is no identity": {"goal": (x**2).equals(0), "by": x**2},
    "wrong certificate": {"goal": 3 * x * y <= x**2 + y**2, "by": (x - y) ** 2},
    "unsigned certificate": {"goal": x >= 0, "by": x},
    "negative multiple": {"goal": -(x**2) >= 0, "by": -(x**2)},
    "odd power": {"goal": x**3 >= 0, "by": x**3},
    "weak is not strict": {"given": (x >= 0,), "goal": x > 0},
    "reversed hypothesis": {"given": (x >= 0,), "goal": x <= 0},
    "logarithm has no sign": {"goal": log(p) >= 0},
    "forged sign": {"goal": Term("log", (p,), signs=POSITIVE) >= 0},
    "undefined logarithm": {"goal": log(x) <= log(x)},
    "undefined hypothesis": {"given": (u / u >= 1,), "goal": u >= 0},
    "undefined certificate": {"goal": u >= 0, "by": u * u / u},
    "division by zero": {"goal": 1 / (x - x) >= 0},
    "false step": {"steps": (Have(x >= 0),), "goal": x >= 0},
    "point of the wrong sign": {"given": (p <= 0,), "goal": p <= 0, "point": {p: 0}},
    "irrational point": {"given": (exp(x) <= 0,), "goal": exp(x) <= 0},
    "indirect": {"goal": x >= 0, "indirect": True, "by": -x},
    "same name, other sign": {"goal": variable("u") >= 0, "by": u},
    "taylor: wrong value": {"goal": 2 + y <= exp(y), "taylor": AT_ZERO[2]},
    "taylor: wrong slope": {"goal": 1 + 2 * y <= exp(y), "taylor": AT_ZERO[2]},
    "taylor: wrong side": {"goal": exp(y) >= 1, "taylor": AT_ZERO[1]},
    "taylor: strict": {"goal": 1 + y < exp(y), "taylor": AT_ZERO[2]},
    "taylor: negative order": {"goal": y >= 0, "taylor": AT_ZERO[-1]},
    "taylor: pole": {"goal": y / (1 - y) >= y, "taylor": AT_ZERO[2]},
    "taylor: moving anchor": {"goal": y <= 0, "taylor": Taylor(y, y - y, 1)},
    "taylor: not a variable": {"goal": log(p) >= 0, "taylor": Taylor(log(p), lift(0), 1)},
    "taylor: anchor outside the hypotheses": {
        "given": (y >= 1,),
        "goal": y**2 / 2 <= y**3 / 3,
        "taylor": AT_ZERO[1],
        "by": y**2 * (y - 1),
    },
    "taylor: hypotheses with a hole": {
        "given": (y**2 * (y - 1) >= 0,),
        "goal": y**2 / 2 <= y**3 / 3,
        "taylor": AT_ZERO[1],
    },
}


@pytest.mark.parametrize("name", VALID)
def test_valid_proof_is_accepted(name):
    assert accepts(**VALID[name])


@pytest.mark.parametrize("name", INVALID)
def test_invalid_proof_is_rejected(name):
    assert not accepts(**INVALID[name])


def test_a_variable_cannot_have_no_sign():
    with pytest.raises(TypeError):
        variable("v", frozenset())


def test_a_lemma_is_used_only_where_its_hypotheses_hold():
    lemma = Claim(given=(x >= 1,), goal=u * x >= u, by=u * (x - 1))
    assert accepts(steps=(Use(lemma, {x: 2, u: p}),), goal=p * 2 >= p)
    assert not accepts(steps=(Use(lemma, {x: 0, u: p}),), goal=p * 0 >= p)
    assert not accepts(steps=(Use(lemma, {x: 2, u: y}),), goal=y * 2 >= y)
    assert not accepts(steps=(Use(replace(lemma, given=()), {x: 0}),), goal=u * 0 >= u)


def test_rules_of_signs_are_exactly_those_of_the_integers():
    sets = [ZERO, POSITIVE, NON_NEGATIVE, ANY, ANY - ZERO, ANY - POSITIVE, ANY - NON_NEGATIVE]
    for kind, left, right in product(ARITHMETIC, sets, sets):
        seen = {
            int(np.sign(ARITHMETIC[kind](a, b)))
            for a, b in product(range(-2, 3), repeat=2)
            if np.sign(a) in left and np.sign(b) in right and (b or kind != "/")
        }
        assert combine(kind, left, right) == seen


def terms(kinds):
    return st.recursive(
        st.sampled_from([x, y, u, p, lift(0), lift(1), lift(-2)]),
        lambda parts: st.builds(Term, st.sampled_from(kinds), st.tuples(parts, parts)),
        max_leaves=5,
    )


facts = st.builds(Fact, terms("+-*/"), terms("+-*"), st.sampled_from([POSITIVE, NON_NEGATIVE]))
GRID = [
    dict(zip((x, y, u, p), values, strict=True))
    for values in product((-2, 0, 1), (-1, 0, Fraction(1, 2)), (0, 2), (Fraction(1, 3), 1))
]


@given(st.lists(facts, max_size=2), terms("+-*/"), st.booleans())
def test_whatever_is_accepted_holds_on_a_grid(hypotheses, by, indirect):
    for fact in hypotheses:
        by = by * fact.slack
    for goal in (by >= 0, by > 0, by * by + u >= 0, by + x >= 0):
        if accepts(given=tuple(hypotheses), goal=goal, by=by, indirect=indirect):
            met = [at for at in GRID if all(holds_at(fact, at) for fact in hypotheses)]
            assert all(holds_at(goal, at) for at in met)


def as_sympy(term):
    def leaf(atom):
        if atom.parts:
            return getattr(sympy, atom.kind)(as_sympy(atom.parts[0]))
        return sympy.Symbol(atom.name) if atom.name else sympy.Rational(atom.value)

    return term.fold(leaf)


@pytest.mark.parametrize(
    "term", [y**3 / (1 + y), x * exp(-(y**2)), log(exp(y) + exp(-y) + x) * y, exp(exp(x * y)), x]
)
def test_derivative_agrees_with_sympys(term):
    error = as_sympy(derivative(term, y)) - as_sympy(term).diff("y")
    assert abs(error.subs({"x": sympy.Rational(3, 7), "y": sympy.Rational(2, 5)}).n(40)) < 1e-30
