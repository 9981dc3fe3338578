"""The wealth test, for all the survivors at once."""

from typing import Any

import numpy as np

from sools.definition import wealth
from sools.definition.rules import Rules
from sools.engine.survivors import Point
from sools.engine.types import Floats, Mask


class Wealth:
    def __init__(self, rules: Rules) -> None:
        self.bound, self.limit = rules.B, wealth.limit(rules)
        self.logs: Floats = np.zeros(rules.N)  # ln K(f)
        self.losses: Floats = np.zeros(rules.N)  # ℓ(f), over all rounds

    def bet(self, point: Point, reward: float, t: int) -> None:
        errors = reward - point.values
        if point.spread > 0:  # survivors that agree stake nothing
            least_loss = self.losses.item(self.losses.argmin())
            variance = wealth.guess(self.bound, least_loss, t)
            weights = np.exp((least_loss - self.losses) / (2 * variance))
            heights = point.values - point.lowest
            edges: Any = weights.dot(heights) / weights.sum() - heights
            stakes = wealth.stake(edges, variance, self.bound)
            self.logs += np.log1p(stakes * np.minimum(np.maximum(errors, -self.bound), self.bound))
        self.losses += errors * errors

    def exposed(self) -> list[int]:
        """The positions of the survivors whose wealth has reached the limit."""
        if self.logs.item(self.logs.argmax()) < self.limit:
            return []
        return list((self.logs >= self.limit).nonzero()[0].tolist())

    def restrict(self, kept: Mask) -> None:
        self.logs = self.logs[kept]
        self.losses = self.losses[kept]
