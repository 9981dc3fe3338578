"""Ways to call the kernel. Nothing here is trusted: a fault can only make a proof fail.

Where a step is handed a term in place of a theorem, it gets the term's definition.
"""

import operator
from collections.abc import Callable, Iterable
from functools import cache, reduce, wraps
from typing import Any, TypeVar, cast

import z3
from z3 import And, Implies

from proofs_check import kernel
from proofs_check.kernel import Refused, Term, Theorem, prove
from proofs_check.setting import RANGES
from proofs_check.symbols import *

Proof = TypeVar("Proof", bound=Callable[..., Any])
Facts = tuple[Theorem | Term, ...]
LEMMAS: dict[str, Callable[..., Any]] = {}
SIGNS: dict[str, Callable[[Term], Theorem]] = {}  # what every step knows of a call, by function
_calls: dict[int, tuple[Term, dict[int, tuple[str, Term]]]] = {}
_signs: dict[int, Theorem] = {}
_upto = z3.Int("?upto")


def lemma(proof: Proof) -> Proof:
    """It is proved once, on first use, and a step that fails is named after it."""

    @cache
    @wraps(proof)
    def proved(*arguments: Any) -> Any:
        try:
            return proof(*arguments)
        except Exception as error:
            error.add_note(proof.__name__)
            raise

    LEMMAS[proof.__name__] = proved
    return cast(Proof, proved)


def calls(term: Term) -> dict[int, tuple[str, Term]]:
    """The quotients and the calls of functions in a term, with their names."""
    if (key := term.get_id()) not in _calls:
        found = {k: call for part in term.children() for k, call in calls(part).items()}
        if term.decl().kind() in (z3.Z3_OP_UNINTERPRETED, z3.Z3_OP_DIV):
            found[key] = term.decl().name(), term
        _calls[key] = term, found
    return _calls[key][1]


def defined(call: Term) -> Defined:
    return DEFINED[call.decl().name()]


def parts(call: Term) -> list[Term]:
    """What a defined function stands for, at the arguments of this call."""
    pairs = list(zip(defined(call).over, call.children(), strict=True))
    return [put(part, *pairs) for part in defined(call).parts]


def at(theorem: Theorem, index: Term, value: Any) -> Theorem:
    return theorem(**{index.decl().name()[1:]: value})


def unfold(fact: Theorem | Term) -> Theorem:
    if isinstance(fact, Theorem):
        return fact
    if not z3.is_select(fact):
        return defined(fact).law(fact)
    array, *indices = fact.children()
    names = [each.decl().name()[1:] for each in (*defined(array).over, *defined(array).parts[1:])]
    return defined(array).definition.law(
        **dict(zip(names, [*array.children(), *indices], strict=True))
    )


def show(goal: Term, *by: Theorem | Term) -> Theorem:
    """Linear reasoning, from the facts given, the ranges of the settings, and `SIGNS`."""
    facts, found = [unfold(fact) for fact in by], dict(calls(goal))
    for fact in facts:
        found |= calls(fact.formula)
    for key, (name, call) in found.items():
        if name in SIGNS:
            if key not in _signs:
                _signs[key] = SIGNS[name](call)
            facts.append(_signs[key])
    return prove(goal, RANGES, *facts)


_ARITHMETIC: dict[int, Callable[..., Term]] = {
    getattr(z3, f"Z3_OP_{name.upper()}"): getattr(operator, name)
    for name in ("add", "sub", "mul", "le", "lt", "ge", "gt", "eq")
} | {z3.Z3_OP_DIV: operator.truediv, z3.Z3_OP_DISTINCT: operator.ne}
_LOGIC = z3.Z3_OP_AND, z3.Z3_OP_OR, z3.Z3_OP_NOT, z3.Z3_OP_IMPLIES, z3.Z3_OP_TRUE, z3.Z3_OP_FALSE


@cache
def _valid(formula: Term) -> Theorem:
    return prove(formula, nonlinear=True)


def algebra(*claim: Theorem | Term, whole: Iterable[Term] = ()) -> Theorem:
    """All but the last imply the last, for any reals in place of the calls and of each `whole`."""
    opaque, unknowns = (
        {term.get_id(): term for term in whole if term.num_args()},
        dict[str, tuple[Term, Term]](),
    )

    def general(term: Term) -> Term:
        kind = None if term.get_id() in opaque else term.decl().kind()
        if kind == z3.Z3_OP_ANUM:
            number = z3.RealVal(term.as_string())
            return z3.ArithRef(number.ast)  # Python would turn `x > number` round
        if kind in _ARITHMETIC:
            return reduce(_ARITHMETIC[kind], map(general, term.children()))
        if kind in _LOGIC:
            return term.decl()(*map(general, term.children()))
        if kind == z3.Z3_OP_ITE:
            return z3.If(*map(general, term.children()))
        if kind in (z3.Z3_OP_TO_REAL, z3.Z3_OP_UMINUS):
            return general(term.arg(0)) if kind == z3.Z3_OP_TO_REAL else -general(term.arg(0))
        new = z3.Const(f"?_{len(unknowns)}", Bool if z3.is_bool(term) else Real)
        return unknowns.setdefault(
            z3.simplify(term, som=True, sort_sums=True).sexpr(), (new, term)
        )[0]

    formula = implies(*(each.formula if isinstance(each, Theorem) else each for each in claim))
    try:
        valid = _valid(general(formula))
    except Refused as error:
        raise Refused(error.args[0], formula) from None
    return valid(**{new.decl().name()[1:]: term for new, term in unknowns.values()})


@cache
def _product() -> Theorem:
    signs = Implies(And(x >= 0, y >= 0), x * y >= 0), Implies(And(x > 0, y > 0), x * y > 0)
    cancel = Implies(And(x < 0, y > 0), x * y < 0), Implies(z3.Or(x == 0, y == 0), x * y == 0)
    return prove(And(*signs, *cancel), nonlinear=True)


def times(first: Any, second: Any) -> Theorem:
    """The sign of a product. With it, linear reasoning can multiply or divide by `second`."""
    return _product()(x=first, y=second)


def signed(*products: Term) -> Facts:
    """The signs of these products, built up factor by factor."""
    parts = [each.children() for each in products if z3.is_mul(each)]
    return tuple(fact for left, right in parts for fact in (*signed(left), times(left, right)))


@cache
def _quotient() -> Theorem:
    return algebra(And(Implies(y != 0, x / y * y == x), Implies(And(x > 0, y > 0), x / y > 0)))


SIGNS["/"] = lambda call: _quotient()(x=call.arg(0), y=call.arg(1))


def replace(term: Term, *pairs: tuple[Term, Any]) -> Theorem:
    """If the two of each pair are equal, so is the term with one in place of the other."""
    olds, news = (
        [z3.Const(f"?_{side}{k}", old.sort()) for k, (old, _) in enumerate(pairs)] for side in "ab"
    )
    before, after = (
        put(term, *((old, each) for (old, _), each in zip(pairs, side, strict=True)))
        for side in (olds, news)
    )
    general = prove(implies(*map(operator.eq, olds, news), before == after), nonlinear=True)
    return general(
        **{
            f"_{side}{k}": each
            for k, pair in enumerate(pairs)
            for side, each in zip("ab", pair, strict=True)
        }
    )


def induction(index: Term, start: int, goal: Term, *by: Theorem | Term) -> Theorem:
    """index ≥ start → goal. The base has the facts as they are, and also at `start`."""
    facts = [unfold(fact) for fact in by]
    base = show(put(goal, (index, start)), *facts, *(at(fact, index, start) for fact in facts))
    step = Implies(And(index >= z3.IntVal(start), goal), put(goal, (index, index + 1)))
    return kernel.induct(index, start, goal, base, show(step, *facts))


def termwise(index: Term, last: Term, claim: Term, *by: Theorem | Term) -> Theorem:
    """A claim that is linear in sums up to `last` ≥ 0, from facts about their terms at `index`."""
    given, goal = claim.children() if z3.is_implies(claim) else (z3.BoolVal(True), claim)
    sums = [
        call
        for name, call in calls(goal).values()
        if name in DEFINED and DEFINED[name].kind == "sum" and call.children()[-1].eq(last)
    ]

    def upto(call: Term, end: Term) -> Term:
        return call.decl()(*call.children()[:-1], end)

    terms = [(call, parts(upto(call, index))[0]) for call in sums]
    facts, cases = [upto(call, _upto) for call in sums], []
    for call, term in terms:
        ones = [(other, int(other is call)) for other in sums]
        factor = z3.simplify(put(goal.arg(0) - goal.arg(1), *ones))
        if not z3.is_rational_value(factor):
            rise = upto(call, _upto + 1) - upto(call, _upto) - put(term, (index, _upto + 1))
            facts += [times(factor, rise), times(factor, upto(call, 0))]
            cases += [
                times(factor, term - case)
                for case in term.children()[1:]
                if z3.is_app_of(term, z3.Z3_OP_ITE)
            ]
    each = show(implies(given, index >= 1, index <= last, put(goal, *terms)), *by, *cases)
    facts.append(at(each, index, _upto + 1))
    partial = implies(
        given, _upto <= last, put(goal, *((call, upto(call, _upto)) for call in sums))
    )
    whole = induction(_upto, 0, partial, *facts)(upto=last)
    return prove(implies(given, last >= 0, goal), whole)


def use(universal: Term, *values: Any) -> Theorem:
    """An `every` gives its formula at this value. Nested ones take a value each."""
    index, formula, worst = defined(universal).parts
    over = [*defined(universal).over, index]
    actual = [*universal.children(), values[0]]
    law = prove(
        Implies(defined(universal)(*over[:-1]), formula),
        defined(universal).definition.law,
        unfold(worst),
    )
    one = law(**{each.decl().name()[1:]: value for each, value in zip(over, actual, strict=True)})
    if not values[1:]:
        return one
    rest = use(one.formula.arg(1), *values[1:])
    return prove(Implies(universal, rest.formula.arg(1)), one, rest)


def for_every(given: Term, universal: Term, *by: Theorem | Term) -> Theorem:
    """given → an `every`, from facts about its formula at its own index."""
    index, (_, formula, worst) = defined(universal).parts[0], parts(universal)
    nested = formula.decl().name().startswith("every#")
    each = for_every(given, formula, *by) if nested else show(Implies(given, formula), *by)
    return prove(Implies(given, universal), at(each, index, worst), unfold(universal))


def recursion(name: str, over: list[Term], first: Any, previous: Term, step: Term) -> Defined:
    """It is `first` up to 0 in its last argument; then at n + 1, `step` of its value at n."""
    return Defined(kernel.recur(name, over, 0, previous.sort().cast(first), previous, step))


def table(name: str, indices: list[Term], body: Term) -> Term:
    """The array with this entry at these indices."""
    over = others(body, *indices)
    return define(name, over, body, indices)(*over)


def real(term: Any) -> Term:
    return Real.cast(term)
