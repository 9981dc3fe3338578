"""Seeded numbers for every term, since code may treat symbols and numbers differently."""

import zlib
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import z3

from proofs_check.kernel import Term
from proofs_check.symbols import DEFINED, put, two

SAMPLES = 100


def any_k(i: Any, W: Any) -> Any:
    """In place of the search for k, which `Model` tries apart."""
    return i % 5


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "=": np.equal},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"and": np.logical_and, "or": np.logical_or, "distinct": np.not_equal},
}
_CALLS: dict[str, Callable[..., Any]] = {
    **{"if": np.where, "to_real": np.positive, "-": np.negative, "ln": np.log, "sqrt": np.sqrt},
    **{"true": lambda: True, "false": lambda: False, two.symbol.name(): np.exp2},
    "bit_length": lambda n: np.frexp(n)[1],
    "best_k": any_k,
}
_columns: dict[int, tuple[Term, Any]] = {}


def _drawn(unknown: Term) -> Any:
    """Mostly near 1, but over many scales. Half are powers of 2, which meet at thresholds."""
    name, seed = unknown.decl().name(), zlib.crc32(unknown.sexpr().encode())
    u, sign = np.random.RandomState(seed).rand(2, SAMPLES)
    bits = np.where(np.arange(SAMPLES) % 2, 40 * u**3, np.floor(40 * u**3))
    if z3.is_int(unknown):
        count = 2 ** np.minimum(bits, 24) + (name == "T")  # beyond that, 2**t would fill memory
        return np.floor(count if name in ("?s", "?t", "T", "N") else bits)
    if name == "δ":
        return 2 ** (-1 - 4 * bits)
    size = 2 ** np.where(sign < 0.5, -bits, bits) * ((sign < 0.93) | (name == "B"))  # a few are 0
    return size * np.sign(np.cos(99 * sign)) if name == "edge" else size


def _column(term: Term) -> Any:
    if (key := term.get_id()) not in _columns:
        name, parts = term.decl().name(), term.children()
        if term.decl().kind() == z3.Z3_OP_ANUM:
            column = float(z3.RealVal(term.as_string()).as_fraction())
        elif name in _FUNCTIONS and parts[1:]:
            column = reduce(_FUNCTIONS[name], map(_column, parts))
        elif name in _CALLS:
            column = _CALLS[name](*map(_column, parts))
        elif (known := DEFINED.get(name)) and known.kind == "value":
            column = _column(put(known.parts[0], *zip(known.over, parts, strict=True)))
        else:
            column = _drawn(term)
        _columns[key] = term, np.full(SAMPLES, column, float)
    return _columns[key][1]


def numbers(term: Term) -> list[Any]:
    """The term's value in each sample, of the type that a learner would have."""
    with np.errstate(all="ignore"):
        return list(_column(term).astype(int if z3.is_int(term) else float).tolist())
