"""The eluder dimension straight from its definition: by brute force, and checking a witness."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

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


def dimension_by_definition(table: Sequence[Sequence[float]], epsilon: float) -> int:
    """dim(ε) of a tiny `[function][point]` table, in exponential time. Exact on `Fraction`s."""
    points = range(len(table[0]))
    pairs = [[(f[z] - g[z]) ** 2 for z in points] for f, g in combinations(table, 2)]

    def longest(earlier: list[int], limit: float) -> int:
        close = [pair for pair in pairs if sum(pair[z] for z in earlier) <= limit]
        following = [z for z in points if any(pair[z] > limit for pair in close)]
        return max((longest([*earlier, z], limit) for z in following), default=len(earlier))

    # Lowering ε' to the largest norm that a sequence uses, or to ε, keeps it independent.
    sums = {sum(part) for pair in pairs for n in points for part in combinations(pair, n)}
    return max(longest([], max(limit, epsilon**2)) for limit in sums | {0})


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
    epsilon = checked_epsilon(epsilon)
    if isinstance(values, Table):
        table = values.values
    elif isinstance(values, FunctionClass) or callable(values):
        raise TypeError("the eluder dimension needs a table. For features, use `linear_bound`")
    else:
        table = checks.reals(values, "the table of values")
        table = Table(table[..., None] if table.ndim == 2 else table).values
    if max(table.max(), -table.min()) > LARGEST:
        raise ValueError(f"the table of values is too large: its limit is ±{LARGEST}")
    if epsilon < SMALLEST and table[(table > -SMALLEST) & (table < SMALLEST)].any():
        raise ValueError(f"non-zero values below {SMALLEST} need an epsilon of at least that")
    return table, epsilon


def checked_epsilon(given: float) -> float:
    if (epsilon := checks.real(given, "epsilon")) < 0:
        raise ValueError(f"epsilon must not be negative, but is {epsilon}")
    return epsilon
