"""The proof checker. With `terms`, it is all the code that a proof has to trust.

A claim is reduced to obligations, each a comparison of rational functions. An obligation holds if
its slack is its certificate plus a rest, and the rules of signs settle both. Of sympy, only exact
arithmetic and differentiation of rational functions over the rationals are used.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from sympy.polys import QQ, xfield

from proofs_check.terms import ANY, ARITHMETIC, POSITIVE, ZERO, Exact, Fact, Signs, Term, lift

NOTHING = lift(0)


class Rejected(Exception):
    """The kernel does not accept a proof. `fact` is what it could not show."""

    def __init__(self, reason: str, fact: Fact) -> None:
        super().__init__(reason)
        self.fact = fact


@dataclass(frozen=True)
class Have:
    """A step of a proof: a fact with its own certificate."""

    fact: Fact
    by: Term = NOTHING


@dataclass(frozen=True)
class Use:
    """A step of a proof: an earlier claim, at values where its hypotheses are known to hold."""

    claim: "Claim"
    values: Mapping[Term, Exact] = field(default_factory=dict)

    @property
    def fact(self) -> Fact:
        return self.claim.goal.substitute(self.values)


@dataclass(frozen=True)
class Taylor:
    """Taylor's theorem: the slack's first `order` terms vanish, and the remainder is ≥ 0."""

    variable: Term
    anchor: Term
    order: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Claim:
    """For all values of the variables, `given` implies `goal`."""

    given: tuple[Fact, ...] = ()
    goal: Fact
    point: Mapping[Term, Exact] = field(default_factory=dict)  # satisfies `given`; 1 if unlisted
    steps: tuple[Have | Use, ...] = ()
    by: Term = NOTHING  # the certificate
    taylor: Taylor | None = None
    indirect: bool = False  # assume the goal false


@dataclass(frozen=True)
class Obligation:
    """`known` implies `goal`, with each exponential and logarithm read as a variable."""

    known: tuple[Fact, ...]
    goal: Fact
    by: Term = NOTHING


class Algebra:
    """The rational functions in the variables, exponentials and logarithms of some terms."""

    def __init__(self, *terms: Term) -> None:
        parts = (part for term in terms for part in term.subterms())
        self.atoms = list(dict.fromkeys(p for p in parts if p.kind in ("variable", "exp", "log")))
        self.field, self.symbols = xfield(f"x:{len(self.atoms) + 1}", QQ)

    def leaf(self, term: Term) -> Any:
        if term.kind == "number":
            return self.field(QQ(term.value.numerator, term.value.denominator))
        if term.kind == "exp" and term.parts[0].fold(self.leaf) == 0:
            return self.field.one
        if term.kind == "log" and term.parts[0].fold(self.leaf) == 1:
            return self.field.zero
        return self.symbols[self.atoms.index(term)]

    def term(self, polynomial: Any) -> Term:
        total = NOTHING
        for powers, coefficient in polynomial.terms():
            product = lift(Fraction(int(coefficient.numerator), int(coefficient.denominator)))
            factors = [atom**n for atom, n in zip(self.atoms, powers, strict=False) if n]
            total += reduce(ARITHMETIC["*"], factors, product)
        return total

    def slope(self, term: Term, variable: Term) -> Any:
        """The derivative, by the chain rule."""
        total = self.field.zero
        for atom in dict.fromkeys(p for p in term.subterms() if p == variable or p.kind in _SLOPES):
            inner = 1 if atom == variable else self.slope(atom.parts[0], variable)
            outer = 1 if atom == variable else _SLOPES[atom.kind](atom).fold(self.leaf)
            total += term.fold(self.leaf).diff(self.symbols[self.atoms.index(atom)]) * outer * inner
        return total


_SLOPES: dict[str, Any] = {"exp": lambda atom: atom, "log": lambda atom: 1 / atom.parts[0]}


def derivative(term: Term, variable: Term) -> Term:
    algebra = Algebra(term)
    slope = algebra.slope(term, variable)
    return algebra.term(slope.numer) / algebra.term(slope.denom)


def combine(kind: str, left: Signs, right: Signs) -> Signs:
    """The rules of signs. A divisor is never 0: that is an obligation of its own."""
    if kind in "*/":
        return frozenset(a * b for a in left for b in right if b or kind == "*")
    pairs = [(a, b if kind == "+" else -b) for a in left for b in right]
    return frozenset(sign for a, b in pairs for sign in (ANY if a * b < 0 else [a or b]))


def written_signs(term: Term, learn: Any = lambda term: ANY) -> Signs:
    """The signs that a term may have, from its form and what `learn` knows of each part."""
    if term.kind == "number":
        return frozenset({(term.value > 0) - (term.value < 0)})
    signs = {"variable": term.signs, "exp": POSITIVE}.get(term.kind, ANY)
    if term.kind in ARITHMETIC:
        left, right = (written_signs(part, learn) for part in term.parts)
        square = term.kind == "*" and term.parts[0] == term.parts[1]
        signs = frozenset(a * a for a in left) if square else combine(term.kind, left, right)
    return signs & frozenset(learn(term))


@cache
def discharge(obligation: Obligation) -> None:
    """Accept an obligation, or raise `Rejected`."""
    goal, by = obligation.goal, obligation.by
    algebra = Algebra(goal.slack, by, *(fact.slack for fact in obligation.known))
    known = [(fact.slack.fold(algebra.leaf), fact.signs) for fact in obligation.known]
    known += [(-slack, combine("-", ZERO, signs)) for slack, signs in known]

    def learn(term: Term) -> Signs:
        value = term.fold(algebra.leaf)
        expanded = written_signs(algebra.term(value.numer) / algebra.term(value.denom))
        return expanded.intersection(*(signs for slack, signs in known if value == slack))

    if not written_signs(goal.slack, learn) <= goal.signs:
        signs = combine("+", written_signs(by, learn), learn(goal.slack - by))
        if not signs <= goal.signs:
            raise Rejected("the certificate does not show", goal)


def defined(known: tuple[Fact, ...], *terms: Term) -> Iterator[Obligation]:
    """Every divisor, and every argument of a logarithm, is positive."""
    parts = (part for term in terms for part in term.subterms())
    for inner in dict.fromkeys(part.parts[-1] for part in parts if part.kind in ("/", "log")):
        yield Obligation(known, inner > 0)


def shown(known: tuple[Fact, ...], goal: Fact, by: Term = NOTHING) -> Iterator[Obligation]:
    yield from defined(known, goal.slack, by)
    yield Obligation(known, goal, by)


def obligations(claim: Claim) -> Iterator[Obligation]:
    """All that a claim rests on, but for the claims it uses. Each relies on those before it."""
    known: tuple[Fact, ...] = ()
    for fact in claim.given:
        yield from defined(known, fact.slack)
        known += (fact,)
    for step in claim.steps:
        if isinstance(step, Have):
            yield from shown(known, step.fact, step.by)
        else:
            for name, value in step.values.items():
                yield from shown(known, Fact(NOTHING, lift(value), name.signs))
            yield from (Obligation(known, f.substitute(step.values)) for f in step.claim.given)
        known += (step.fact,)
    goal = claim.goal
    yield from defined(known, goal.slack)
    if claim.taylor:
        y, anchor, slack = claim.taylor.variable, claim.taylor.anchor, goal.slack
        if y.kind != "variable" or y.signs != ANY or y in anchor.subterms() or 0 not in goal.signs:
            raise Rejected("Taylor's theorem needs a free variable and a fixed anchor for", goal)
        yield from defined(known, anchor)
        for fact in claim.given:  # linear and true at the anchor, so true all the way there
            if fact.signs == ANY - ZERO:
                raise Rejected("Taylor's theorem needs an interval, not", fact)
            yield Obligation((), derivative(derivative(fact.slack, y), y).equals(0))
            yield from shown(known, fact.substitute({y: anchor}))
        for _ in range(order := max(claim.taylor.order, 0)):
            yield Obligation(known, slack.substitute({y: anchor}).equals(0))
            slack = derivative(slack, y)
        goal = Fact(NOTHING, slack * (y - anchor) if order % 2 else slack, goal.signs)
    yield from defined(known, claim.by)
    if claim.indirect:
        known += (Fact(goal.left, goal.right, ANY - goal.signs),)
    yield Obligation(known, goal, claim.by)


def holds_at(fact: Fact, point: Mapping[Term, Exact]) -> bool:
    """Whether a fact without exp or log is true at a rational point; unlisted variables are 1."""

    def leaf(term: Term) -> Fraction:
        number = lift(point.get(term, 1)) if term.kind == "variable" else term
        if number.kind != "number" or not written_signs(number) <= term.signs:
            raise Rejected("the point is not rational, or has a wrong sign, in", fact)
        return number.value

    try:
        return written_signs(lift(fact.slack.fold(leaf))) <= fact.signs
    except ZeroDivisionError:
        return False


@cache
def check(claim: Claim) -> None:
    """Accept a claim and every claim that it uses, or raise `Rejected`."""
    for fact in claim.given:
        if not holds_at(fact, claim.point):
            raise Rejected("the point does not satisfy", fact)
    for step in claim.steps:
        if isinstance(step, Use):
            check(step.claim)
    for obligation in obligations(claim):
        discharge(obligation)
