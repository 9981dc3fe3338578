"""The only code that can make a theorem.

The logic is Z3's terms without quantifiers, so no variable can be captured. A theorem holds for
all values of its variables, whose names start with `?`. Every other symbol is a constant, over
which no rule generalises. An array is a function, and x/0 is a real number that nobody knows.
"""

from collections.abc import Callable, Sequence
from itertools import count, product
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import sympy
import z3
from z3 import And, Implies

Term: TypeAlias = Any  # z3 has no types

RESOURCES = 20_000_000  # Z3's own count of its work, so no verdict depends on the clock
_OPERATORS = "TRUE FALSE EQ DISTINCT ITE AND OR NOT IMPLIES ANUM LE GE LT GT ADD SUB UMINUS MUL DIV"
_OPERATORS += " TO_REAL TO_INT SELECT STORE UNINTERPRETED"
_KINDS = {getattr(z3, f"Z3_OP_{name}") for name in _OPERATORS.split()}
_ARITHMETIC: dict[int, Callable[..., Any]] = {
    z3.Z3_OP_ADD: sympy.Add,
    z3.Z3_OP_SUB: lambda x, *rest: x - sympy.Add(*rest),
    z3.Z3_OP_MUL: lambda *factors: sympy.Add(
        *(sympy.Mul(*each) for each in product(*map(sympy.Add.make_args, factors)))
    ),
    z3.Z3_OP_UMINUS: lambda x: -x,
    z3.Z3_OP_TO_REAL: lambda x: x,
}

exp = z3.Function("exp", z3.RealSort(), z3.RealSort())


class Refused(Exception):
    """A step does not follow, or Z3 could not tell."""


class Theorem:
    """A token. What it says is kept here, out of its holder's reach."""

    __slots__ = ("__weakref__",)

    @property
    def formula(self) -> Term:
        return _own(_known(self)[0])

    @property
    def assumes(self) -> frozenset["Theorem"]:
        return _known(self)[1]

    def __call__(self, **values: Term) -> "Theorem":
        """The instance with these terms for the variables of these names, all at once."""
        formula, assumes = _known(self)
        named = [(v, v.decl().name()[1:]) for v in _scan(formula)[2].values()]
        pairs = [(v, _own(v.sort().cast(values[k]))) for v, k in named if k in values]
        return _make(z3.substitute(formula, *pairs), assumes)


class Definition(NamedTuple):
    kind: str
    call: Term  # the new function, at its parameters
    parts: tuple[Term, ...]
    law: Theorem


_theorems: WeakKeyDictionary[Theorem, tuple[Term, frozenset[Theorem]]] = WeakKeyDictionary()
_scanned: dict[int, tuple[Term, frozenset[str], dict[int, Term]]] = {}
_polynomials: dict[tuple[int, object], tuple[Term, Any]] = {}  # each cache keeps its term alive
_linears: dict[int, tuple[Term, Term]] = {}
_unknowns: dict[Any, Term] = {sympy.S.One: z3.RealVal(1)}  # their names start with `!`
_quotient = z3.Function("!quotient", z3.RealSort(), z3.RealSort(), z3.RealSort())
_spoken_for = {"exp"}  # every symbol of an assumption or a definition


def _known(theorem: Theorem) -> tuple[Term, frozenset[Theorem]]:
    if type(theorem) is not Theorem or theorem not in _theorems:
        raise Refused("the kernel did not make this theorem")
    return _theorems[theorem]


def _make(formula: Term, assumes: frozenset[Theorem] = frozenset()) -> Theorem:
    theorem = Theorem()
    _theorems[theorem] = _own(z3.BoolSort().cast(formula)), assumes
    return theorem


def _scan(term: Term) -> tuple[Term, frozenset[str], dict[int, Term]]:
    """A term's symbols and variables. It may have only the operators above."""
    if (key := term.get_id()) not in _scanned:
        if not z3.is_app(term) or term.decl().kind() not in _KINDS or term.decl().name()[:1] == "!":
            raise Refused(f"not a term of the logic: {term}")
        name, parts = term.decl().name(), [_scan(part) for part in term.children()]
        free = {number: v for part in parts for number, v in part[2].items()}
        if name.startswith("?") and not parts:
            free[key] = term
        _scanned[key] = term, frozenset({name}).union(*(part[1] for part in parts)), free
    return _scanned[key]


def _own(term: Term) -> Term:
    """A new handle on a checked term: a caller's handle could be changed, or be a subclass's."""
    if not z3.is_expr(term) or term.ctx is not z3.main_ctx():
        raise Refused(f"not a term of the logic: {term!r}")
    ast = term.ast
    _scan(z3.z3._to_expr_ref(ast, z3.main_ctx()))
    return z3.z3._to_expr_ref(ast, z3.main_ctx())


def variables(*terms: Term) -> list[Term]:
    free = {number: v for term in terms for number, v in _scan(_own(term))[2].items()}
    return sorted((_own(v) for v in free.values()), key=lambda v: v.decl().name())


def _distinct_variables(terms: Sequence[Term]) -> list[Term]:
    own = [_own(term) for term in terms]
    if sorted(v.get_id() for v in own) != sorted(v.get_id() for v in variables(*own)):
        raise Refused(f"not distinct variables: {own}")
    return own


def assume(formula: Term) -> Theorem:
    """Every theorem that uses this one lists it in `assumes`."""
    theorem = _make(formula)
    _theorems[theorem] = theorem.formula, frozenset({theorem})
    _spoken_for.update(_scan(theorem.formula)[1])
    return theorem


def discharge(assumption: Theorem, theorem: Theorem) -> Theorem:
    """The theorem with this assumption as its premise. It must have no variable."""
    (premise, _), (formula, assumes) = _known(assumption), _known(theorem)
    if variables(premise):
        raise Refused("an assumption with variables says more than a premise can")
    return _make(Implies(premise, formula), assumes - {assumption})


def _polynomial(term: Term, unknown: Callable[[Term], Any]) -> Any:
    """A term in sympy, multiplied out. `unknown` stands in for each part that is not arithmetic."""
    if (key := (term.get_id(), unknown)) not in _polynomials:
        kind, parts = term.decl().kind(), term.children()
        if kind == z3.Z3_OP_ANUM:
            value = sympy.Rational(term.as_string())
        elif kind == z3.Z3_OP_DIV and (divisor := _polynomial(parts[1], unknown)).is_Rational:
            value = _polynomial(parts[0], unknown) / divisor if divisor else unknown(term)
        elif kind in _ARITHMETIC:
            value = _ARITHMETIC[kind](*(_polynomial(part, unknown) for part in parts))
        else:
            value = unknown(term)
        _polynomials[key] = term, value
    return _polynomials[key][1]


def _symbol(term: Term) -> Any:
    """One symbol for all the ways to write a call."""
    parts = [_linear(part) for part in term.children()]
    call = (_quotient if z3.is_div(term) else term.decl())(*parts)
    _unknowns[symbol := sympy.Symbol(str(call.get_id()))] = z3.RealSort().cast(call)
    return symbol


def _linear(term: Term) -> Term:
    """The term with an unknown for each product. What holds of any unknowns holds of these."""
    if (key := term.get_id()) not in _linears:
        if z3.is_real(term):
            terms = _polynomial(term, _symbol).as_coefficients_dict().items()
            for monomial, _ in terms:
                if monomial not in _unknowns:
                    _unknowns[monomial] = z3.Real(f"!{len(_unknowns)}")
            ordered = sorted(terms, key=lambda each: _unknowns[each[0]].get_id())
            linear = z3.Sum([z3.RealVal(str(c)) * _unknowns[monomial] for monomial, c in ordered])
        elif z3.is_int(term) and term.decl().kind() in _ARITHMETIC:
            linear = z3.simplify(term.decl()(*map(_linear, term.children())), sort_sums=True)
        else:
            linear = term.decl()(*map(_linear, term.children())) if term.num_args() else term
        _linears[key] = term, linear
    return _linears[key][1]


def prove(goal: Term, *by: Theorem, nonlinear: bool = False) -> Theorem:
    """The goal, if Z3 finds that it follows from these very instances.

    Products of reals are unknowns to it, or else all must be `nonlinear` real arithmetic. So
    a proof need not rest on its heuristics for products.
    """
    goal, known = _own(goal), [_known(theorem) for theorem in by]
    denial = And(z3.Not(goal), *(formula for formula, _ in known))
    context = z3.Context()  # a new one, so that the steps before leave no trace
    solver = z3.Then("solve-eqs", "qfnra-nlsat" if nonlinear else "smt", ctx=context).solver()
    solver.set(rlimit=RESOURCES, ctrl_c=False)
    solver.add((denial if nonlinear else _linear(denial)).translate(context))
    if solver.check() != z3.unsat:
        raise Refused("Z3 does not find that it follows", goal)
    return _make(goal, frozenset().union(*(assumes for _, assumes in known)))


def induct(n: Term, start: int, goal: Term, base: Theorem, step: Theorem) -> Theorem:
    """n ≥ start → goal, from the goal at `start`, and a step that carries it from n to n + 1."""
    (n,), goal, first = _distinct_variables([n]), _own(goal), z3.IntVal(start)
    (at_first, assumes), (carried, more) = _known(base), _known(step)
    if not z3.is_int(n) or not at_first.eq(z3.substitute(goal, (n, first))):
        raise Refused("not the base of an induction over an integer")
    if not carried.eq(Implies(And(n >= first, goal), z3.substitute(goal, (n, n + 1)))):
        raise Refused("not the step of this induction")
    return _make(Implies(n >= first, goal), assumes | more)


def _fresh(name: str, over: Sequence[Term], bound: Sequence[Term], sort: Any, *terms: Term) -> Term:
    """A new function at `over`, which with `bound` must be all the variables of the terms."""
    listed = _distinct_variables([*over, *bound])
    plain = type(name) is str and name.isidentifier()
    if len(variables(*listed, *terms)) > len(listed) or not plain:
        raise Refused(f"{name}: a definition needs a plain name, and all its variables listed")
    _spoken_for.update(*(_scan(term)[1] for term in terms))
    name = next(new for k in count() if (new := f"{name}#{k}") not in _spoken_for)
    _spoken_for.add(name)
    return z3.Function(name, *(v.sort() for v in over), sort)(*over)


def define(name: str, over: Sequence[Term], body: Term, at: Sequence[Term] = ()) -> Definition:
    """name(over) = body; or the array with name(over)[at] = body."""
    over, at, body = [_own(v) for v in over], [_own(v) for v in at], _own(body)
    sort = z3.ArraySort(*(v.sort() for v in at), body.sort()) if at else body.sort()
    call = _fresh(name, over, at, sort, body)
    law = (z3.Select(call, *at) if at else call) == body
    return Definition("value", call, (body, *at), _make(law))


def choose(name: str, over: Sequence[Term], x: Term, formula: Term) -> Definition:
    """name(over) is an x with this formula, if there is any."""
    over, x, formula = [_own(v) for v in over], _own(x), _own(formula)
    call = _fresh(name, over, [x], x.sort(), formula)
    law = Implies(formula, z3.substitute(formula, (x, call)))
    return Definition("choice", call, (x, formula), _make(law))


def recur(
    name: str, over: Sequence[Term], start: int, first: Term, previous: Term, step: Term
) -> Definition:
    """With n the last of `over`: `first` up to n = start; then at n + 1, `step` of the one at n."""
    over, first, previous, step = [_own(v) for v in over], _own(first), _own(previous), _own(step)
    n, least = over[-1], z3.IntVal(start)
    if not z3.is_int(n) or not first.sort() == step.sort() == previous.sort():
        raise Refused(f"{name}: recursion is over an integer, and keeps its sort")
    if any(v.eq(previous) for v in variables(first)):
        raise Refused(f"{name}: nothing comes before the first value")
    call = _fresh(name, over, [previous], first.sort(), first, step)
    later = z3.substitute(call, (n, n + 1)) == z3.substitute(step, (previous, call))
    law = And(Implies(n <= least, call == first), Implies(n >= least, later))
    return Definition("recursion", call, (least, first, previous, step), _make(law))


def _smooth(term: Term) -> Any:
    if term.decl().eq(exp):
        return sympy.exp(_polynomial(term.arg(0), _smooth))
    if term.num_args():
        raise Refused(f"not known to be smooth: {term}")
    return sympy.Symbol(str(term.get_id()))


def mean_value(f: Term, x: Term, slope: Term) -> tuple[Term, Theorem]:
    """A point c between 0 and x with f(x) − f(0) = x · slope(c), if sympy finds that f′ = slope."""
    (x,), f, slope = _distinct_variables([x]), _own(f), _own(slope)
    if not all(z3.is_real(term) for term in (f, x, slope)):
        raise Refused("a derivative is of a real by a real")
    curve, by, claimed = (_polynomial(term, _smooth) for term in (f, x, slope))
    if sympy.expand(sympy.diff(curve, by) - claimed) != 0:
        raise Refused("sympy finds another derivative", slope)
    c = _fresh("between", variables(f, slope, x), [], z3.RealSort(), f, slope)
    rise = f - z3.substitute(f, (x, z3.RealVal(0))) == x * z3.substitute(slope, (x, c))
    return c, _make(And(rise, z3.Or(And(c >= 0, c <= x), And(x <= c, c <= 0))))
