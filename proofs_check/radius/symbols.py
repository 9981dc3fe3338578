"""Real numbers that stand for every value at once, and following code down each of its branches."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, NoReturn

import z3

MAX_PATHS, MAX_BRANCHES = 200, 200
EFFORT = 100_000  # Z3's count of its work on one question, so no verdict depends on the clock
PATIENCE = 120  # seconds, as the count misses some work on roots. Then there is no verdict at all

_Z3 = z3.Context()  # apart from the theorems', whose resource counts must not depend on ours


class Unproved(Exception):
    """The code does something that a proof on symbols cannot follow."""


def term(x: Any) -> Any:
    """The Z3 term of a symbol or number. Floats are read as decimals: 0.1 is one tenth."""
    if isinstance(x, Symbol):
        return x.term
    if not isinstance(x, int | float | Fraction):
        raise Unproved(f"it computes with a {type(x).__name__}")
    return z3.RealVal(str(Fraction(repr(x) if type(x) is float else x)), _Z3)


def _constant(value: Any) -> Fraction | None:
    value = z3.simplify(value, som=True)
    return value.as_fraction() if z3.is_rational_value(value) else None


def _solve(facts: list[Any]) -> tuple[Any, Any]:
    solver = z3.SolverFor("QF_NRA", ctx=_Z3)
    solver.set(rlimit=EFFORT, timeout=1000 * PATIENCE)
    solver.add(z3.And(*facts))
    if (answer := solver.check()) == z3.unknown and solver.reason_unknown() == "timeout":
        raise TimeoutError(f"Z3 spent {PATIENCE} s on one question: simplify the radius's roots")
    return answer, solver


def _implied(claim: Any, facts: list[Any]) -> bool:
    return bool(_solve([*facts, z3.Not(claim)])[0] == z3.unsat)


_i, _t, _N, _B, _delta, _variance, _width, _q = z3.Reals("i t N B δ σ² ω q", _Z3)
_DOMAIN = [_t >= 2, _N >= 1, _B > 0, _delta > 0, _delta < 1, _variance >= 0, _width >= 0]
_DOMAIN += [_width <= _B, z3.Or(_i == 0, _i >= 1), _q >= 1, _i <= _q, _q <= _t - 1]


@cache
def _surely(claim: Any) -> bool:
    """Whether a claim holds whatever the path."""
    return _implied(claim, _DOMAIN)


class Path:
    """One way through the branches, and what is known on it."""

    def __init__(self, script: list[bool]) -> None:
        self.script, self.taken = script, 0  # the branches to take, and how many have been
        self.forks: list[list[bool]] = []  # the scripts of the branches not taken
        self.facts = list(_DOMAIN)
        self.named: dict[str, Symbol] = {}
        self.logs: list[tuple[Any, Any]] = []  # x and ln x
        self.wholes: list[Symbol] = []
        self.i, self.t, self.N, self.B = (Symbol(self, x) for x in (_i, _t, _N, _B))
        self.delta, self.variance = Symbol(self, _delta), Symbol(self, _variance)
        self.width, self.q = Symbol(self, _width), Symbol(self, _q)

    def proves(self, claim: Any) -> bool:
        claim = z3.simplify(claim)
        return z3.is_true(claim) or _implied(claim, self.facts)

    def example(self) -> dict[str, float]:
        """Values, by name, that lead down this path, if Z3 finds any."""
        answer, solver = _solve(self.facts)
        found = solver.model() if answer == z3.sat else []
        values = {x.name(): found[x] for x in found if z3.is_rational_value(found[x])}
        return {name: float(value.as_fraction()) for name, value in values.items()}

    def at_least(self, x: Any, y: Any) -> bool:
        return self.proves(term(x) >= term(y))

    def branch(self, condition: Any) -> bool:
        """Take one side of a condition, and leave the other for later unless it is impossible."""
        if self.taken == MAX_BRANCHES:
            raise Unproved(f"it branches more than {MAX_BRANCHES} times")
        if self.taken == len(self.script):
            side = not self.proves(z3.Not(condition))
            if side and not self.proves(condition):
                self.forks.append([*self.script, False])
            self.script.append(side)
        side, self.taken = self.script[self.taken], self.taken + 1
        self.facts.append(condition if side else z3.Not(condition))
        return side

    def require(self, condition: Any, fault: str) -> None:
        if not (_surely(condition) or self.proves(condition)):
            raise Unproved(f"it may {fault}")

    def unknown(self, name: str, of: Any, facts: Callable[[Any], list[Any]]) -> "Symbol":
        """name(of): a number of which only these facts are known."""
        key = f"{name} {z3.simplify(term(of), som=True, sort_sums=True).sexpr()}"
        if key not in self.named:
            self.named[key] = Symbol(self, z3.Real(f"{name}{len(self.named)}", _Z3))
            self.facts += facts(self.named[key].term)
        return self.named[key]

    def whole(self) -> "Symbol":
        """Any one of 0, 1, 2, …"""
        self.wholes.append(self.unknown("k", len(self.wholes), lambda k: [k >= 0]))
        return self.wholes[-1]

    def extreme(self, sign: int, *items: Any) -> Any:
        """min for sign 1, and max for −1: one path for each item, not for each order."""
        *rest, last = items = tuple(items[0]) if len(items) == 1 else items
        for x in rest:
            if len(items) > 3:  # let it be any of them, as so many conditions would swamp Z3
                chosen = z3.FreshBool(ctx=_Z3)
            else:
                chosen = z3.And([sign * term(x) <= sign * term(y) for y in items])
            if self.branch(chosen):
                return x
        return last

    def sqrt(self, x: Any) -> "Symbol":
        self.require(term(x) >= 0, "take the root of a negative number")
        return self.unknown("root", x, lambda root: [root >= 0, root * root == term(x)])

    def ceil(self, x: Any) -> "Symbol":
        return self.unknown("ceiling", x, lambda c: [term(x) <= c, c < term(x) + 1])

    def ln(self, x: Any) -> "Symbol":
        self.require(term(x) > 0, "take the logarithm of a number that is not positive")
        return Symbol(self, self._ln(term(x)))

    def _ln(self, x: Any) -> Any:
        """ln x as a sum over its factors, so that ways of writing one formula agree."""
        parts = x.children() if z3.is_mul(x) or z3.is_div(x) else []
        if (value := _constant(x)) is not None:
            return self._ln_whole(value.numerator) - self._ln_whole(value.denominator)
        if parts and self._positive(parts):
            first, *others = map(self._ln, parts)
            return first + sum(others) if z3.is_mul(x) else first - others[0]
        return self.unknown("ln", Symbol(self, x), lambda ln: self._ln_facts(x, ln)).term

    def _positive(self, parts: list[Any]) -> bool:
        return all(_surely(part > 0) or self.proves(part > 0) for part in parts)

    def _ln_whole(self, n: int) -> Any:
        if n == 1:
            return term(0)
        if p := next((p for p in range(2, 100) if p < n and n % p == 0), None):
            return self._ln_whole(p) + self._ln_whole(n // p)
        low = Fraction(round(math.log(n) * 10**6) - 1, 10**6)
        return self.unknown("ln", n, lambda ln: [term(low) < ln, ln < term(low) + term(2e-6)]).term

    def _ln_facts(self, x: Any, ln: Any) -> list[Any]:
        """ln increases: compare x with 1, 2, its own addends and the other factors."""
        ln2 = self._ln_whole(2)
        facts = [(x >= 1) == (ln >= 0), (x >= 2) == (ln >= ln2)]
        if z3.is_add(x) and self._positive(x.children()):
            facts += [ln >= self._ln(part) for part in x.children()]
        for y, ln_y in self.logs:
            for a, ln_a, b, ln_b in (x, ln, y, ln_y), (y, ln_y, x, ln):
                if _surely(a <= 2 * b):
                    facts.append(ln_a <= ln_b + (0 if _surely(a <= b) else ln2))
        self.logs.append((x, ln))
        return facts

    def power(self, base: Any, exponent: Any) -> Any:
        value = _constant(term(exponent))
        if value is not None and value.denominator <= 2 and abs(value) <= 16:
            factor = self.sqrt(base) if value.denominator == 2 else base
            product = math.prod([factor] * abs(value.numerator))
            return product if value >= 0 else 1 / product
        # A power of 2, to a whole unknown n or to −n, give or take a constant.
        bits = {Fraction(2) ** m: m for m in (-2, -1, 1, 2)}.get(
            _constant(term(base)) or Fraction()
        )
        for n in self.i, *self.wholes:
            for sign in 1, -1:
                shift = _constant(term(exponent - sign * n))
                if bits and shift is not None and shift.denominator == 1:
                    scale = Fraction(2) ** (bits * int(shift))
                    return self.power(self._two_to(n), bits * sign) * scale
        raise Unproved("it takes a power that is not a root, a small whole one or 2^level")

    def _two_to(self, n: "Symbol") -> "Symbol":
        return self.unknown("power", n, lambda power: [power >= n.term + 1])

    def quotient(self, x: Any, y: Any) -> "Symbol":
        self.require(term(y) != 0, "divide by 0")
        return Symbol(self, term(x) / term(y))


def slope(y: Any, x: "Symbol") -> Fraction | None:
    """What y gains as the unknown x goes from 0 to 1, if that is a constant."""
    high, low = (z3.substitute(term(y), (x.term, term(end))) for end in (1, 0))
    return _constant(high - low)


def _arithmetic(operation: Callable[[Any, Any], Any]) -> Callable[["Symbol", Any], "Symbol"]:
    return lambda x, y: Symbol(x.path, operation(x.term, term(y)))


def _comparison(relation: Callable[[Any, Any], Any]) -> Callable[["Symbol", Any], bool]:
    return lambda x, y: x.path.branch(relation(x.term, term(y)))


def refuse(*_: object, **__: object) -> NoReturn:
    raise Unproved("it converts, looks up or inspects a value that may be anything")


class Symbol:
    """A comparison branches. Whatever else would tell its value is refused or is not defined."""

    def __init__(self, path: Path, term: Any) -> None:
        self.path, self.term = path, term

    __add__ = __radd__ = _arithmetic(lambda x, y: x + y)
    __mul__ = __rmul__ = _arithmetic(lambda x, y: x * y)
    __sub__, __rsub__ = _arithmetic(lambda x, y: x - y), _arithmetic(lambda x, y: y - x)
    __lt__, __le__ = _comparison(lambda x, y: x < y), _comparison(lambda x, y: x <= y)
    __gt__, __ge__ = _comparison(lambda x, y: x > y), _comparison(lambda x, y: x >= y)
    __eq__ = _comparison(lambda x, y: x == y)
    __hash__ = __repr__ = __format__ = __index__ = refuse

    def __bool__(self) -> bool:
        return self != 0

    def __neg__(self) -> "Symbol":
        return 0 - self

    def __abs__(self) -> "Symbol":
        return self if self >= 0 else -self

    def __truediv__(self, other: Any) -> "Symbol":
        return self.path.quotient(self, other)

    def __rtruediv__(self, other: Any) -> "Symbol":
        return self.path.quotient(other, self)

    def __pow__(self, other: Any) -> Any:
        return self.path.power(self, other)

    def __rpow__(self, other: Any) -> Any:
        return self.path.power(other, self)


def always(claim: Callable[[Path], bool]) -> bool:
    """Whether a claim comes out true down every possible path."""
    scripts: list[list[bool]] = [[]]
    for _ in range(MAX_PATHS):
        path = Path(scripts.pop())
        if not claim(path):
            return False
        scripts += path.forks
        if not scripts:
            return True
    raise Unproved(f"it has more than {MAX_PATHS} paths")
