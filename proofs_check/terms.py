"""The kernel's language: expressions kept exactly as written, and comparisons between them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

Signs: TypeAlias = frozenset[int]
"""The signs that a quantity may have."""

ZERO, POSITIVE = frozenset({0}), frozenset({1})
NON_NEGATIVE, ANY = frozenset({0, 1}), frozenset({-1, 0, 1})

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def _arithmetic(kind: str, swapped: bool = False) -> Callable[[Term, Exact], Term]:
    return lambda a, b: Term(kind, (lift(b), a) if swapped else (a, lift(b)))


@dataclass(frozen=True)
class Term:
    """A number, a variable, or + − × ÷ exp log of terms. Nothing cancels: u/u stays u/u."""

    kind: str
    parts: tuple[Term, ...] = ()
    value: Fraction = Fraction(0)  # of a number
    name: str = ""  # of a variable
    signs: Signs = ANY  # of a variable

    def __post_init__(self) -> None:
        if type(self.value) is not Fraction or not self.signs:
            raise TypeError("a number must be a fraction, and a variable must have some sign")

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", swapped=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", swapped=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", swapped=True)

    def __neg__(self) -> Term:
        return 0 - self

    def __pow__(self, power: int) -> Term:
        if type(power) is not int or power < 1:
            raise TypeError(f"a power must be a positive integer, not {power!r}")
        return self if power == 1 else self ** (power // 2) * self ** (power - power // 2)

    def __le__(self, other: Exact) -> Fact:
        return Fact(self, lift(other), NON_NEGATIVE)

    def __lt__(self, other: Exact) -> Fact:
        return Fact(self, lift(other), POSITIVE)

    def __ge__(self, other: Exact) -> Fact:
        return lift(other) <= self

    def __gt__(self, other: Exact) -> Fact:
        return lift(other) < self

    def equals(self, other: Exact) -> Fact:
        return Fact(self, lift(other), ZERO)

    def subterms(self) -> Iterator[Term]:
        """Every part, innermost first, and last the term itself."""
        for part in self.parts:
            yield from part.subterms()
        yield self

    def substitute(self, values: Mapping[Term, Exact]) -> Term:
        """The term with variables replaced, all at once."""
        if self.parts:
            return Term(self.kind, tuple(part.substitute(values) for part in self.parts))
        return lift(values.get(self, self)) if self.kind == "variable" else self

    def fold(self, leaf: Callable[[Term], Any]) -> Any:
        """Do the arithmetic in any number system; `leaf` converts all that is not + − × ÷."""
        if self.kind in ARITHMETIC:
            return ARITHMETIC[self.kind](*(part.fold(leaf) for part in self.parts))
        return leaf(self)


Exact: TypeAlias = Term | int | Fraction


@dataclass(frozen=True)
class Fact:
    """The statement that the slack, right − left, has one of `signs`."""

    left: Term
    right: Term
    signs: Signs

    @property
    def slack(self) -> Term:
        return self.right - self.left

    def substitute(self, values: Mapping[Term, Exact]) -> Fact:
        return Fact(self.left.substitute(values), self.right.substitute(values), self.signs)

    def __bool__(self) -> bool:
        raise TypeError("a fact has no truth value in Python: only the kernel decides it")


def lift(given: Exact) -> Term:
    """A term, from a term, an integer or a fraction."""
    if isinstance(given, Term):
        return given
    if type(given) not in (int, Fraction):
        raise TypeError(f"only integers and fractions are exact, not {given!r}")
    return Term("number", value=Fraction(given))


def variable(name: str, signs: Signs = ANY) -> Term:
    """A real variable with a name in LaTeX. Its `signs` are a hypothesis wherever it appears."""
    return Term("variable", name=name, signs=signs)


def exp(power: Exact) -> Term:
    return Term("exp", (lift(power),))


def log(argument: Exact) -> Term:
    return Term("log", (lift(argument),))
