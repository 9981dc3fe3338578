"""A class's values at the contexts of a run. Point number `context * actions + action` is a row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sools.core.checks import Floats, Indices

BLOCK = 2**18
"""The most values formed at once, so that a linear class never becomes a whole table."""


@dataclass(frozen=True)
class Points:
    rows: Floats  # [point, function], or [point, feature] if there are weights
    weights: Floats | None = None  # [function, feature]

    def of(self, function: int, points: Indices | slice = slice(None)) -> Floats:
        """One function's values."""
        if self.weights is None:
            return self.rows[points, function]
        values: Floats = self.rows[points] @ self.weights[function]
        return values

    def blocks(self, points: Indices, functions: Indices) -> Iterator[tuple[Indices, Floats]]:
        """Some of the points at a time, with their values `[point, function]`."""
        for some in np.array_split(points, 1 + len(points) * len(functions) // BLOCK):
            if self.weights is None:
                yield some, self.rows.take(some[:, None] * self.rows.shape[1] + functions)
            else:
                yield some, self.rows[some] @ self.weights[functions].T

    def gaps(self, targets: Floats) -> Iterator[Floats]:
        """A table's distances `[point, function]` from a target at each point, in blocks."""
        step, column = 1 + BLOCK // self.rows.shape[1], targets.reshape(-1, 1)
        for start in range(0, len(column), step):
            with np.errstate(over="ignore"):
                gaps = np.abs(self.rows[start : start + step] - column[start : start + step])
            yield gaps

    def rounding(self) -> float:
        """How far rounding can move a gap: by the values' last bits, or the order of their sums."""
        if self.weights is None:
            return float(2 * np.spacing(max(self.rows.max(), -self.rows.min())))
        largest = np.abs(self.rows).max(axis=0) @ np.abs(self.weights).max(axis=0)
        return float(8 * self.weights.shape[1] * np.spacing(largest))
