"""Terms and facts in LaTeX, in the order in which they were written. No proof relies on this."""

from collections import Counter
from fractions import Fraction

from proofs_check.terms import NON_NEGATIVE, POSITIVE, ZERO, Fact, Term, lift

RELATIONS = {ZERO: "=", POSITIVE: r"\lt", NON_NEGATIVE: r"\le"}
REVERSED = {ZERO: "=", POSITIVE: r"\gt", NON_NEGATIVE: r"\ge"}


def typeset_fact(fact: Fact) -> str:
    if _is_negative(fact.left) or fact.left.kind == "number":
        return f"{typeset(fact.right)} {REVERSED[fact.signs]} {typeset(fact.left)}"
    return f"{typeset(fact.left)} {RELATIONS[fact.signs]} {typeset(fact.right)}"


def typeset(term: Term) -> str:
    match term.kind:
        case "variable":
            return term.name
        case "exp":
            return rf"\exp\left({typeset(term.parts[0])}\right)"
        case "log":
            return rf"\ln\left({typeset(term.parts[0])}\right)"
        case "+" | "-":
            return _sum(term)
    return _product(term)


def _is_negative(term: Term) -> bool:
    return term.kind == "-" and term.parts[0] == lift(0)


def _addends(term: Term, sign: int) -> list[tuple[int, Term]]:
    if term.kind not in ("+", "-"):
        number = _factors(term)[0]
        return [(-sign, -1 * term)] if number < 0 else [(sign, term)] if number else []
    left, right = term.parts
    return _addends(left, sign) + _addends(right, sign if term.kind == "+" else -sign)


def _sum(term: Term) -> str:
    addends = _addends(term, 1)
    constant = sum(sign * part.value for sign, part in addends if part.kind == "number")
    if sum(part.kind == "number" for _, part in addends) > 1:
        addends = [(sign, part) for sign, part in addends if part.kind != "number"]
        addends += [(1 if constant > 0 else -1, lift(abs(constant)))] if constant else []
    text = " ".join(f"{'+' if sign > 0 else '-'} {typeset(part)}" for sign, part in addends)
    return text.removeprefix("+ ") or "0"


def _factors(term: Term) -> tuple[Fraction, Counter[Term]]:
    """A product's number, and the power of each other factor."""
    if term.kind == "number":
        return term.value, Counter()
    if term.kind not in ("*", "/"):
        return Fraction(1), Counter({term: 1})
    (left, powers), (right, others) = map(_factors, term.parts)
    if term.kind == "/" and right == 0:
        right, others = Fraction(1), Counter({lift(0): 1})
    (powers.update if term.kind == "*" else powers.subtract)(others)
    return left * right if term.kind == "*" else left / right, powers


def _product(term: Term) -> str:
    number, powers = _factors(term)
    if number == 0:
        return "0"
    if number < 0:
        return f"-{_product(-1 * term)}"
    if number.denominator == 1 and not -powers:
        return _row(number.numerator, +powers)
    above = _row(number.numerator, +powers, enclosed=True)
    below = _row(number.denominator, -powers, enclosed=True)
    return rf"\frac{{{above}}}{{{below}}}"


def _row(number: int, powers: Counter[Term], enclosed: bool = False) -> str:
    """Factors side by side. One that stands alone in a fraction needs no brackets."""
    words = [] if number == 1 else [str(number)]
    for factor, power in powers.items():
        word = typeset(factor)
        alone = enclosed and number == 1 and powers.total() == 1
        bare = (
            factor.kind == "variable"
            or (word.isalpha() and len(word) == 1)
            or (power == 1 and factor.kind in ("exp", "log"))
        )
        if not (bare or alone) or (power > 1 and "^" in word):
            word = rf"\left({word}\right)"
        words.append(word if power == 1 else f"{word}^{{{power}}}")
    return " ".join(words) or "1"
