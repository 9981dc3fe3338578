"""The language of the statements: variables, finite sums, and "for every"."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import z3
from z3 import And, ArraySort, BoolSort, Const, Function, Implies, IntSort, RealSort

from proofs_check import kernel
from proofs_check.kernel import Definition, Term, Theorem, variables

Int, Real, Bool = IntSort(), RealSort(), BoolSort()


def variable(names: str, sort: Any) -> list[Term]:
    """Each stands for any value of its sort."""
    return [Const(f"?{name}", sort) for name in names.split()]


w, f, g = variable("w f g", Int)  # a path, which is one way for a run to go; and functions
s, t, n = variable("s t n", Int)  # rounds
i, j, k, m, d, K = variable("i j k m d K", Int)  # a level, and other whole numbers
a, b, c, r, u, v, x, y, z, eps = variable("a b c r u v x y z eps", Real)
(R,) = variable("R", ArraySort(Int, Bool))  # a set of rounds
(Y,) = variable("Y", ArraySort(Int, Real))  # a number for each path
_so_far = Const("?so_far", Real)

ln, sqrt = Function("ln", Real, Real), Function("sqrt", Real, Real)
bits = Function("bit_length", Int, Int)


class Defined:
    """A function that the kernel has defined. `parts` say what it is, for tactics and printing."""

    def __init__(self, definition: Definition, kind: str = "", *parts: Term) -> None:
        self.definition, self.symbol = definition, definition.call.decl()
        self.over = definition.call.children()
        self.kind, self.parts = kind or definition.kind, parts or definition.parts
        DEFINED[self.symbol.name()] = self

    def __call__(self, *arguments: Any) -> Term:
        return self.symbol(*arguments)

    def law(self, call: Term) -> Theorem:
        names = [each.decl().name()[1:] for each in self.over]
        return self.definition.law(**dict(zip(names, call.children(), strict=True)))


DEFINED: dict[str, Defined] = {}


def put(term: Term, *pairs: tuple[Term, Any]) -> Term:
    return z3.substitute(term, *((old, old.sort().cast(new)) for old, new in pairs))


def others(term: Term, *bound: Term) -> list[Term]:
    return [each for each in variables(term) if not any(each.eq(one) for one in bound)]


def implies(*parts: Term) -> Term:
    """All but the last imply the last."""
    return Implies(And(*parts[:-1]), parts[-1])


def define(name: str, over: Sequence[Term], body: Term, at: Sequence[Term] = ()) -> Defined:
    return Defined(kernel.define(name, over, body, at))


def series(name: str, over: Sequence[Term], index: Term, term: Term) -> Defined:
    """name(*over, n) is the sum of the term over index = 1 … n."""
    term = Real.cast(term)
    step = _so_far + put(term, (index, index + 1))
    return Defined(kernel.recur(name, [*over, index], 0, Real.cast(0), _so_far, step), "sum", term)


@cache
def _series(index: Term, term: Term) -> Defined:
    return series("sum", others(term, index), index, term)


def Sum(index: Term, last: Term, term: Term) -> Term:
    return _series(index, term)(*others(term, index), last)


@cache
def every(index: Term, formula: Term) -> Term:
    """It holds for every value of the index: that is, at a counter-example, if there is one."""
    over = others(formula, index)
    worst = Defined(kernel.choose("worst", over, index, z3.Not(formula)))(*over)
    definition = kernel.define("every", over, put(formula, (index, worst)))
    return Defined(definition, "every", index, formula, worst)(*over)


doubled = Defined(kernel.recur("doubled", [k], 0, Real.cast(1), _so_far, 2 * _so_far))
two = define("two", [k], z3.If(k >= 0, doubled(k), 1 / doubled(-k)))  # 2^k
