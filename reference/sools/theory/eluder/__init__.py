"""The eluder dimension of a table of functions: a verified lower bound and a true upper bound.

A sequence of points is ε-independent if each has a pair of functions whose difference has norm at
most ε over the earlier points, and exceeds ε at that point. dim(ε) is the greatest length of a
sequence that is ε'-independent for one ε' ≥ ε (Russo and Van Roy, 2013).
"""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import Floats, Indices
from sools.core.functions import FunctionClass
from sools.display import html_table
from sools.theory.eluder.bounds import scale_bounds, table_bound
from sools.theory.eluder.definition import (
    Step,
    checked,
    dimension_by_definition,
    verify_witness,
    witness_scale,
)
from sools.theory.eluder.gaps import MARGIN, Work, distinct, gaps_of
from sools.theory.eluder.greedy import greedy_path
from sools.theory.eluder.linear import linear_bound, low_rank_bound
from sools.theory.eluder.search import longest_path

__all__ = [
    "DEFAULT_BUDGET", "EluderDimension", "Step", "dimension_by_definition",
    "dimension_upper_bound", "eluder_dimension", "linear_bound", "verify_witness",
]  # fmt: skip

DEFAULT_BUDGET = 1_500_000_000
"""Enough to visit every set of 12 points with 30 functions, at every scale."""

QUICK_BUDGET = 4_000_000
QUICK_GAPS = 20_000
"""`dimension_upper_bound` searches, on that budget, tables with at most this many gaps."""


@dataclass(frozen=True)
class EluderDimension:
    """lower ≤ dim(ε) ≤ upper. The witness has `lower` steps, independent at ε' = `scale`."""

    lower: int
    upper: int
    witness: tuple[Step, ...]
    scale: float

    @property
    def exact(self) -> bool:
        """Whether the bounds meet."""
        return self.lower == self.upper

    def __repr__(self) -> str:
        span = self.lower if self.exact else f"{self.lower} to {self.upper}"
        return f"<eluder dimension {span}, with a witness at scale {self.scale:.4g}>"

    def _repr_html_(self) -> str:
        header = ["context", "action", "first function", "second function"]
        return html_table(header, map(astuple, self.witness), repr(self)[1:-1])


def eluder_dimension(
    values: ArrayLike | FunctionClass, epsilon: float, *, budget: int = DEFAULT_BUDGET
) -> EluderDimension:
    """dim(ε) of `values[function][context][action]`, `values[function][point]` or a table class.

    `budget` counts work, not time. The default settles any table of up to 12 points and 30
    functions; on a larger one the bounds may stay apart.
    """
    table, epsilon = checked(values, epsilon)
    work = Work(checks.count(budget, "budget"))
    essential, functions, points = _essential(table, epsilon)
    steps, upper = _solve(essential, epsilon, work)
    contexts, actions = np.divmod(points, table.shape[2])
    witness = tuple(
        Step(int(contexts[point]), int(actions[point]), int(functions[one]), int(functions[two]))
        for point, one, two in steps
    )
    scale = witness_scale(table, epsilon, witness)
    if scale is None or len(witness) > upper:
        raise RuntimeError(f"a bug in sools: {witness} is not a witness of at most {upper} steps")
    return EluderDimension(len(witness), upper, witness, scale)


def dimension_upper_bound(values: ArrayLike | FunctionClass, epsilon: float) -> int:
    """A quick number that is at least dim(ε), in time linear in the size of the table."""
    table, epsilon = checked(values, epsilon)
    essential, functions, points = _essential(table, epsilon)
    if len(functions) * (len(functions) - 1) // 2 * len(points) > QUICK_GAPS:
        return low_rank_bound(essential, epsilon, table_bound(essential))
    return _solve(essential, epsilon, Work(QUICK_BUDGET))[1]


def _essential(table: Floats, epsilon: float) -> tuple[Floats, Indices, Indices]:
    """The `[function, point]` table without repeats or points no wider than ε, and what is kept."""
    flat = table.reshape(len(table), -1)
    points = np.flatnonzero(np.ptp(flat, axis=0) > epsilon * MARGIN)
    points = points[distinct(flat[:, point] for point in points)]
    functions = distinct(values[points] for values in flat)
    whole = flat.shape == (len(functions), len(points))  # so that a large one is not copied
    return flat if whole else flat[np.ix_(functions, points)], functions, points


def _solve(table: Floats, epsilon: float, work: Work) -> tuple[list[tuple[int, int, int]], int]:
    """The longest sequence found, as (point, function, function), and an upper bound."""
    upper = low_rank_bound(table, epsilon, table_bound(table))
    if upper == 0:
        return [], 0
    # Every point that is left is wider than ε, so one step is free.
    steps = [(0, int(table[:, 0].argmin()), int(table[:, 0].argmax()))]
    if upper == 1:
        return steps, 1
    gaps = gaps_of(table, epsilon, work)
    if not len(gaps.scales):
        return steps, upper
    if not gaps.complete:
        path = greedy_path(gaps, upper, work)
    else:
        bounds = scale_bounds(gaps, upper, work)
        upper = int(bounds.max())
        share = Work(work.left // 3)
        work.spend(share.left)
        path = greedy_path(gaps, upper, share)
        work.left += share.left
        known = max(1, len(path))
        longer, upper = longest_path(gaps.sizes, gaps.scales[bounds > known], known, upper, work)
        path = longer or path
    return [(gaps.points[point], *gaps.pairs[pair]) for point, pair in path] or steps, upper
