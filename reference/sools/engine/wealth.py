"""The wealth test, for all the survivors at once."""

from math import inf
from typing import Any

import numpy as np

from sools.definition import wealth
from sools.definition.rules import Rules
from sools.engine.types import Floats, Indices, Point


class Wealth:
    def __init__(self, rules: Rules) -> None:
        self.bound, self.limit = rules.B, wealth.limit(rules)
        self.logs: Floats = np.zeros(rules.N)  # ln K(f)
        self.losses: Floats = np.zeros(rules.N)  # on the rounds in which the survivors disagreed
        self.common_loss = 0.0  # on the rest
        self.anyone_exposed = False

    def bet(self, point: Point, reward: float, t: int) -> None:
        if not point.spread:  # survivors that agree stake nothing
            self.common_loss += (point.lowest - reward) ** 2
            return
        bound, losses, errors = self.bound, self.losses, reward - point.values
        least = losses.item(losses.argmin())
        variance = wealth.guess(bound, least + self.common_loss, t)
        weights = np.exp((least - losses) / (2 * variance))
        heights = point.values - point.lowest
        edges: Any = weights.dot(heights) / np.add.reduce(weights) - heights
        losses += errors * errors
        stakes = wealth.stake(edges, variance, bound)
        self.logs += np.log1p(stakes * np.minimum(np.maximum(errors, -bound), bound))
        self.anyone_exposed = self.logs.item(self.logs.argmax()) >= self.limit

    def exposed(self) -> list[int]:
        """The slots whose wealth has reached the limit."""
        slots: list[int] = (self.logs >= self.limit).nonzero()[0].tolist()
        self.anyone_exposed = bool(slots)
        return slots

    def drop(self, slots: list[int]) -> None:
        self.logs[slots], self.losses[slots] = -inf, inf

    def compact(self, live: Indices) -> None:
        self.logs, self.losses = self.logs[live], self.losses[live]
