"""Runs the learners' own code on sympy's symbols, and turns what it returns into a term."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import reduce
from typing import Any, NoReturn

import sympy
import z3

from proofs_check import symbols
from proofs_check.kernel import Term
from proofs_check.samples import SAMPLES, any_k, numbers
from sools.definition import notation
from sools.definition.rules import Rules

_meanings: dict[Any, Term] = {}  # of sympy's symbols and functions
_twins: dict[type, list[Rules]] = {}  # rules of each kind, on the numbers of each sample
_OPERATORS: dict[Any, Callable[..., Term]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.And: z3.And,
    sympy.Or: z3.Or,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Le: operator.le,
    sympy.Lt: operator.lt,
    sympy.Ge: operator.ge,
    sympy.Gt: operator.gt,
}


def _lifted(operation: Callable[..., Any], reflected: bool = False) -> Any:
    def method(*operands: Any) -> "Symbolic":
        expressions = [_expression(each) for each in operands]
        return Symbolic(operation(*(reversed(expressions) if reflected else expressions)))

    return method


def _connective(operation: Callable[..., Any]) -> Any:
    def joined(*parts: Any) -> Any:
        if not all(part.is_Relational or part.func in (sympy.And, sympy.Or) for part in parts):
            raise TypeError("& and | may only join comparisons")
        return operation(*parts)

    return _lifted(joined)


def _power(base: Any, exponent: Any) -> Any:
    return (
        _named(symbols.two.symbol)(exponent)
        if base == 2 and not exponent.is_number
        else base**exponent
    )


class Branches(TypeError):
    condition: Any


class Symbolic:
    """A sympy expression that refuses to steer an `if`. On a bare one, `t == 5` is just False."""

    def __init__(self, expression: Any) -> None:
        self.expression = expression

    def __bool__(self) -> NoReturn:
        error = Branches("it branches on an argument, so it is not one formula")
        error.condition = self.expression
        raise error

    def bit_length(self) -> Any:
        return opaque(symbols.bits)(self)

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(operator.sub, True)
    __truediv__, __rtruediv__ = _lifted(operator.truediv), _lifted(operator.truediv, True)
    __pow__, __rpow__ = _lifted(_power), _lifted(_power, True)
    __neg__, __abs__ = _lifted(operator.neg), _lifted(sympy.Abs)
    __and__, __or__ = _connective(sympy.And), _connective(sympy.Or)
    __eq__, __ne__, __le__ = _lifted(sympy.Eq), _lifted(sympy.Ne), _lifted(sympy.Le)
    __lt__, __ge__, __gt__ = _lifted(sympy.Lt), _lifted(sympy.Ge), _lifted(sympy.Gt)


def _expression(value: Any) -> Any:
    if isinstance(value, Symbolic):
        return value.expression
    if isinstance(value, float):
        return sympy.Rational(*value.as_integer_ratio())  # the very double, which must be finite
    if not z3.is_expr(value):
        return sympy.sympify(value, strict=True)
    symbol = sympy.Symbol(value.sexpr())
    return _meaning(symbol, value)


def _named(function: Any) -> Any:
    return _meaning(sympy.Function(function.name()), function)


def _meaning(name: Any, meaning: Term) -> Any:
    if not meaning.eq(_meanings.setdefault(name, meaning)):
        raise TypeError(f"two things are called {name}")
    return name


def symbolic(value: Any) -> Any:
    return Symbolic(_expression(value))


def opaque(function: Any) -> Any:
    """A function of the logic, for the learners' code to call."""
    return _lifted(_named(function))


def term(value: Any, sort: Any = symbols.Real) -> Term:
    """The term for an expression. Its arithmetic is that of `sort`, so 1/t is never rounded."""
    e = _expression(value)
    if e is sympy.true or e is sympy.false:
        return z3.BoolVal(bool(e))
    if e.is_Rational:
        return sort.cast(z3.IntVal(e.p) if e.q == 1 else z3.Q(e.p, e.q))
    if e.is_Symbol:
        return sort.cast(_meanings[e])
    if e.func in _meanings:
        function = _meanings[e.func]
        return sort.cast(function(*(term(x, function.domain(k)) for k, x in enumerate(e.args))))
    if e.is_Pow and e.exp.is_Integer and (e.exp > 0 or sort == symbols.Real):
        power = reduce(operator.mul, [term(e.base, sort)] * abs(int(e.exp)))
        return power if e.exp > 0 else 1 / power
    if e.func is sympy.Abs:
        return z3.Abs(term(e.args[0], sort))
    if e.func not in _OPERATORS:
        raise TypeError(f"the logic has no {e.func.__name__}")
    return reduce(_OPERATORS[e.func], [term(part, sort) for part in e.args])


def _sampled(argument: Any) -> list[Any]:
    if not isinstance(argument, Rules):
        return numbers(argument) if z3.is_expr(argument) else [argument] * SAMPLES
    if (kind := type(argument)) not in _twins:
        given = {each.name: getattr(argument, each.name).expression for each in fields(kind)}
        rows = zip(*(numbers(_meanings[each]) for each in given.values()), strict=True)
        _twins[kind] = [kind(**dict(zip(given, row, strict=True))) for row in rows]
        for twin in _twins[kind] if hasattr(kind, "best_k") else []:
            vars(twin)["best_k"] = any_k
    return _twins[kind]


def confirm(reading: Term, code: Callable[..., Any], *arguments: Any) -> Term:
    """The reading, if in each sample it is what the code returns, or neither has a value."""
    if isinstance(rules := getattr(code, "__self__", None), Rules):
        code, arguments = code.__func__, (rules, *arguments)  # type: ignore[attr-defined]
    for expected, *given in zip(numbers(reading), *map(_sampled, arguments), strict=True):
        actual = math.nan
        with suppress(ArithmeticError, ValueError):
            actual = code(*given)
        if not math.isclose(actual, expected) and any(map(math.isfinite, (actual, expected))):
            raise TypeError(f"on numbers, {code.__qualname__} is not what it is on symbols")
    return reading


def _on_symbols(code: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return code(*(symbolic(each) if z3.is_expr(each) else each for each in arguments))


def run(code: Callable[..., Any], *arguments: Any, sort: Any = symbols.Real) -> Term:
    """What the code returns for these terms. Other arguments are passed as they are."""
    return confirm(term(_on_symbols(code, arguments), sort), code, *arguments)


def decided(code: Callable[..., bool], *arguments: Any, answer: bool = True) -> Term:
    """The condition on which the code gives this answer. Its first comparison must settle that."""
    try:
        reading = _on_symbols(code, arguments) == answer
    except Branches as asked:
        reading = asked.condition if answer else sympy.Not(asked.condition)
    return confirm(term(reading), lambda *given: code(*given) == answer, *arguments)


notation.ln.register(Symbolic, opaque(symbols.ln))
notation.sqrt.register(Symbolic, opaque(symbols.sqrt))
