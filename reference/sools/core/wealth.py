"""The wealth test of `betting`, this project's extension.

A bettor stakes against each f, on the side where the survivors expect the reward. Against the true
function the bet is fair, so a bettor who gets rich has found a false one.
"""

import numpy as np

from sools.core.arithmetic import Number
from sools.core.checks import Floats, Mask
from sools.core.survivors import Point


def stake(edge: Number, edge_size: Number, variance: Number, bound: Number) -> Number:
    """λ = (m − f) / (v + B|m − f|), with edge = m − f and edge_size = |m − f|."""
    return edge / (variance + bound * edge_size)


class Wealth:
    """ln K(f) for each survivor; K itself would underflow."""

    def __init__(self, size: int, bound: float) -> None:
        self.bound = bound
        self.logs: Floats = np.zeros(size)
        self.losses: Floats = np.zeros(size)  # ℓ(f), over all rounds

    def bet(self, point: Point, reward: float, round_number: int) -> None:
        """Stake on one round, from what was known before its reward, and settle."""
        errors = reward - point.values
        if point.spread > 0:  # survivors that agree stake nothing
            least_loss = self.losses.item(self.losses.argmin())
            variance = (self.bound * self.bound + least_loss) / round_number
            weights = np.exp((least_loss - self.losses) / (2 * variance))
            # Measured from the lowest value, so that a large common offset costs no precision.
            heights = point.values - point.lowest
            edges = weights.dot(heights) / weights.sum() - heights
            stakes = stake(edges, np.abs(edges), variance, self.bound)
            self.logs += np.log1p(stakes * np.minimum(np.maximum(errors, -self.bound), self.bound))
        self.losses += errors * errors

    def reached(self, limit: float) -> list[int]:
        """The positions of the survivors with ln K(f) ≥ limit."""
        if self.logs.item(self.logs.argmax()) < limit:
            return []
        positions: list[int] = (self.logs >= limit).nonzero()[0].tolist()
        return positions

    def restrict(self, kept: Mask) -> None:
        self.logs = self.logs[kept]
        self.losses = self.losses[kept]
