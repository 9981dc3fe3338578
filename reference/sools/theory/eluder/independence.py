"""Checking a witness of the eluder dimension, straight from the definition."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import Floats
from sools.core.functions import FunctionClass, Table

SUMMATION = 1e-12
"""Taken off the 1e-9 rule here, so that the order of a sum cannot overturn a witness."""

SMALLEST, LARGEST = 1e-290, 1e290
"""Between these, differences and their norms keep full precision."""


@dataclass(frozen=True)
class Step:
    """A point, and two functions that are close on all earlier points but far apart on it."""

    context: int
    action: int
    first: int
    second: int


def verify_witness(
    values: ArrayLike | FunctionClass, epsilon: float, witness: Iterable[Step]
) -> bool:
    """Whether the steps are ε'-independent for one ε' ≥ ε. An index out of range is an error."""
    return witness_scale(*checked(values, epsilon), witness) is not None


def witness_scale(table: Floats, epsilon: float, witness: Iterable[Step]) -> float | None:
    """The least ε' ≥ ε at which the steps are independent, or None if there is none."""
    size, contexts, actions = table.shape
    visited: list[int] = []
    played: list[int] = []
    scale, least_gap = epsilon, math.inf
    for step in witness:
        if not isinstance(step, Step):
            raise TypeError(f"a witness must consist of Step records, not {step!r:.40}")
        visited.append(checks.index(step.context, contexts, "context"))
        played.append(checks.index(step.action, actions, "action"))
        first = table[checks.index(step.first, size, "function"), visited, played]
        second = table[checks.index(step.second, size, "function"), visited, played]
        *earlier, here = (first - second).tolist()
        scale = max(scale, math.hypot(*earlier))
        least_gap = min(least_gap, abs(here))
    apart = least_gap > scale * (1 + checks.ROUNDING - SUMMATION)
    return scale if apart or not visited else None


def checked(values: ArrayLike | FunctionClass, epsilon: float) -> tuple[Floats, float]:
    """The table, indexed `[function, context, action]`, and ε."""
    epsilon = checks.real(epsilon, "epsilon")
    if epsilon < 0:
        raise ValueError(f"epsilon must not be negative, but is {epsilon}")
    if isinstance(values, Table):
        table = values.values
    elif isinstance(values, FunctionClass) or callable(values):
        raise TypeError("the eluder dimension needs a table: callables do not list their points")
    else:
        table = checks.reals(values, "the table of values")
    if table.size == 0:
        raise ValueError("the table of values is empty")
    if table.ndim not in (2, 3):
        raise ValueError(
            "the table of values must have 3 dimensions, [function][context][action], "
            f"or 2, [function][point], not {table.ndim}"
        )
    if max(table.max(), -table.min()) > LARGEST:
        raise ValueError(f"the table of values is too large: its limit is ±{LARGEST}")
    if epsilon < SMALLEST and table[(table > -SMALLEST) & (table < SMALLEST)].any():
        raise ValueError(f"non-zero values below {SMALLEST} need an epsilon of at least that")
    return table.reshape(*table.shape[:2], -1), epsilon
