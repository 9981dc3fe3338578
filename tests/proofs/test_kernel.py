"""Misuses of the kernel. Each would give a false theorem."""

import copy

import pytest
import z3
from z3 import And, Implies

from proofs_check import kernel
from proofs_check.formulas import run
from proofs_check.kernel import Refused, Theorem, exp, prove
from proofs_check.printing import Printer
from proofs_check.setting import Pr, chance, paths
from proofs_check.symbols import Sum, doubled, every, k, m, n, two, w, x, y, z
from proofs_check.tactics import for_every, unfold, use

FALSE = z3.BoolVal(False)
constant = z3.Int("constant")


@pytest.mark.parametrize("nonlinear", [False, True])
@pytest.mark.parametrize(
    "claim",
    [
        FALSE,
        x * y >= 0,  # a wrong set of signs
        Implies(x >= y, x * z >= y * z),
        x / x == 1,
        x / 0 == 0,
        y * (x / y) == x,
        x / y == x * (1 / y),
        x / (y - y) == z / (y - y),
        x * x * y == x * y * y,
        z3.ToReal(z3.ToInt(x)) == x,
        z3.ToReal(n / 2) * 2 == n,
        exp(x) * y == exp(y) * y,
        z3.If(x > 0, x, y) * z == x * z,
        x**2 >= 0,
        z3.ForAll([x], x == x),
        z3.Real("!1") == z3.Real("!1"),
    ],
    ids=str,
)
def test_what_is_false_or_outside_the_logic_is_refused(claim, nonlinear):
    with pytest.raises(Refused):
        prove(claim, nonlinear=nonlinear)


def test_products_are_multiplied_out():
    claim = (x + y) * (x - y) / 2 + z3.ToReal(n * (n + 1)) == x * x / 2 - y * y / 2 + n + z3.ToReal(
        n
    ) * n
    assert prove(claim).formula.eq(claim)


def test_running_out_of_resources_is_a_failure(monkeypatch):
    claim = x * x + y * y + z * z >= x * y + y * z + z * x
    prove(claim, nonlinear=True)
    monkeypatch.setattr(kernel, "RESOURCES", 10)
    with pytest.raises(Refused):
        prove(claim, nonlinear=True)


class Disguised(str):
    def __format__(self, _):
        return "?variable"


class Forged(Theorem):
    formula, assumes = FALSE, frozenset()


@pytest.mark.parametrize(
    "forge", [Theorem, Forged, lambda: copy.copy(prove(x == x)), lambda: FALSE]
)
def test_only_the_kernel_makes_a_theorem(forge):
    with pytest.raises(Refused):
        prove(FALSE, forge())


def test_a_theorem_cannot_be_changed():
    theorem = prove(x + 1 > x)
    for name in "formula", "assumes":
        with pytest.raises(AttributeError):
            setattr(theorem, name, FALSE)


def test_changing_a_term_afterwards_changes_no_theorem():
    claim = x + 2 > x
    theorem = prove(claim)
    for handle in claim, theorem.formula:
        real, handle.ast = handle.ast, FALSE.ast
        try:
            with pytest.raises(Refused):
                prove(FALSE, theorem)
        finally:
            handle.ast = real


def test_an_assumption_follows_every_rule():
    assumed = kernel.assume(z3.Function("positive", z3.IntSort(), z3.BoolSort())(n))
    goal, later = assumed.formula, assumed(n=n + 1)
    step = prove(Implies(And(n >= z3.IntVal(0), goal), later.formula), later)
    base = prove(z3.substitute(goal, (n, z3.IntVal(0))), assumed(n=0))
    assert kernel.induct(n, 0, goal, base, step)(n=3).assumes == {assumed}


def test_only_an_assumption_with_no_variable_becomes_a_premise():
    closed, general = kernel.assume(constant > 1), kernel.assume(x > 0)
    theorem = kernel.discharge(closed, prove(constant > 0, closed))
    assert theorem.formula.eq(Implies(constant > 1, constant > 0)) and not theorem.assumes
    with pytest.raises(Refused):
        kernel.discharge(general, prove(FALSE, general(x=0)))


def test_an_instance_changes_all_variables_at_once_and_no_constant():
    assert prove(Implies(x < y, x <= y))(x=y, y=x).formula.eq(Implies(y < x, y <= x))
    fact = kernel.assume(constant > 0)
    assert fact(constant=0, onstant=0).formula.eq(constant > 0)


def test_induction_needs_its_own_base_and_step():
    goal, trivial = n <= 0, prove(x == x)
    base = prove(z3.substitute(goal, (n, z3.IntVal(0))))
    for parts in (base, trivial), (base, base), (trivial, trivial):
        with pytest.raises(Refused):
            kernel.induct(n, 0, goal, *parts)


@pytest.mark.parametrize("index", [constant, x, n + 1], ids=str)
def test_induction_is_over_an_integer_variable(index):
    goal, first = z3.BoolVal(True), z3.IntVal(0)
    with pytest.raises(Refused):
        kernel.induct(index, 0, goal, prove(goal), prove(Implies(And(index >= first, goal), goal)))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: kernel.define("hidden", [x], x + y),
        lambda: kernel.define("twice", [x, x], x),
        lambda: kernel.define("shadowed", [n], n, [n]),
        lambda: kernel.define("pattern", [x * x], x),
        lambda: kernel.define("?variable", [], z3.RealVal(1)),
        lambda: kernel.define(Disguised("plain"), [], z3.RealVal(1)),
        lambda: kernel.choose("hidden", [], x, x == y),
        lambda: kernel.choose("shadowed", [x], x, x > 0),
        lambda: kernel.recur("hidden", [n], 0, x, y, y),
        lambda: kernel.recur("circular", [n], 0, y, y, y),
        lambda: kernel.recur("shadowed", [m, n], 0, z3.IntVal(0), m, m + 1),
        lambda: kernel.recur("real", [x], 0, z3.RealVal(0), y, y + 1),
        lambda: kernel.mean_value(exp(2 * x), x, exp(2 * x)),
        lambda: kernel.mean_value(1 / (x - 1), x, -1 / ((x - 1) * (x - 1))),
        lambda: kernel.mean_value(z3.If(x > 0, x, 0), x, z3.RealVal(0)),
        lambda: kernel.mean_value(z3.Function("any", z3.RealSort(), z3.RealSort())(x), x, x - x),
    ],
)
def test_a_definition_or_derivative_that_could_contradict_is_refused(misuse):
    with pytest.raises(Refused):
        misuse()


def test_a_definition_never_takes_a_name_in_use():
    first = kernel.define("same", [], z3.RealVal(1))
    assert not first.call.eq(kernel.define("same", [], z3.RealVal(2)).call)
    guessed = z3.Real("guessed#0")
    assert not kernel.define("guessed", [], guessed + 1).call.eq(guessed)


def test_a_bound_variable_cannot_be_reached():
    for term in Sum(k, n, z3.ToReal(k * m)), every(k, k * m >= n):
        assert [str(each) for each in kernel.variables(term)] == ["?m", "?n"]


@pytest.mark.parametrize(
    "code", [lambda t: 0 if t == 5 else 1, lambda t: max(t, 2), float, lambda t: t**0.5]
)
def test_code_that_is_not_one_formula_is_refused(code):
    with pytest.raises(TypeError):
        run(code, n)


def test_division_in_the_learners_code_is_not_rounded():
    prove(z3.substitute(run(lambda t: 1 / t, n), (n, z3.IntVal(2))) == z3.Q(1, 2))


def test_only_a_probability_is_printed_as_one():
    assert Printer().text(Pr(w > 1)) == "Pr[w > 1]"
    assert "Pr" not in Printer().text(Sum(w, paths, z3.If(w > 1, chance(w) / 100, 0)))


def test_two_and_every_mean_what_is_printed():
    laws = [unfold(each) for each in (two(3), two(-2), doubled(0), doubled(1), doubled(2))]
    prove(
        And(two(3) == 8, two(-2) * 4 == 1),
        *laws,
        prove(Implies(x == 4, 1 / x * 4 == 1), nonlinear=True)(x=doubled(2)),
    )
    prove(z3.Not(every(k, k > n)), use(every(k, k > n), n))
    prove(every(k, k + 1 > k), for_every(z3.BoolVal(True), every(k, k + 1 > k)))
