"""The wealth test. Bets wait until they could have taken some wealth to the limit."""

from math import inf
from typing import Any

import numpy as np

from sools.definition import wealth
from sools.definition.rules import Rules
from sools.engine.survivors import Survivors
from sools.engine.types import MARGIN, Floats, Indices, Point

BATCH = 4  # from this many waiting rounds on, one pass over them all is quicker
LARGEST_BATCH = 1 << 14  # terms


class Wealth:
    def __init__(self, rules: Rules, survivors: Survivors) -> None:
        self.bound, self.limit, self.survivors = rules.B, wealth.limit(rules), survivors
        self.logs: Floats = np.zeros(rules.N)  # ln K(f)
        self.losses: Floats = np.zeros(rules.N)  # on the rounds in which the survivors disagreed
        self.common_loss = 0.0  # on the rest
        self.waiting: list[tuple[Point, float, float, int]] = []  # with reward, common loss and t
        self.least = 0.0  # of the losses, before the waiting rounds
        self.room = self.limit - MARGIN  # no ln K is nearer than this to the limit

    def bet(self, point: Point, reward: float, t: int) -> None:
        above, spread = reward - point.lowest, point.spread
        if not spread:  # survivors that agree stake nothing
            self.common_loss += above * above
            return
        self.waiting.append((point, reward, self.common_loss, t))
        least_guess = wealth.guess(self.bound, self.least + self.common_loss, t)
        self.room -= wealth.stake(spread, least_guess, self.bound) * max(above, spread - above)
        if len(self.waiting) * len(self.logs) > LARGEST_BATCH:
            self.settle()

    def settle(self) -> Floats:
        """ln K by slot, after all the waiting rounds."""
        if len(self.waiting) >= BATCH:
            points, *columns = zip(*self.waiting, strict=True)
            values, (rewards, *rest) = self.survivors.stack(points), np.array(columns)[..., None]
            errors = rewards - values
            losses = np.vstack([self.losses, errors * errors]).cumsum(axis=0)
            least = losses[:-1].min(axis=1, keepdims=True)
            gains = self._winnings(values - values[:, :1], errors, losses[:-1], least, *rest)
            self.logs, self.losses = np.vstack([self.logs, gains]).sum(axis=0), losses[-1]
        else:
            for point, reward, *rest in self.waiting:
                values, errors = point.values, reward - point.values
                least = self.losses.item(self.losses.argmin())
                self.logs += self._winnings(values - values[0], errors, self.losses, least, *rest)
                self.losses += errors * errors
        self.waiting.clear()
        if len(self.logs):
            self.least = self.losses.item(self.losses.argmin())
            self.room = self.limit - self.logs.item(self.logs.argmax()) - MARGIN
        return self.logs

    def exposed(self) -> list[int]:
        """The slots whose wealth has reached the limit."""
        logs = self.settle()
        return [] if self.room > 0 else list((logs >= self.limit).nonzero()[0].tolist())

    def drop(self, slots: list[int]) -> None:
        self.settle()
        self.logs[slots], self.losses[slots] = -inf, inf

    def compact(self, live: Indices) -> None:
        self.logs, self.losses = self.logs[live], self.losses[live]

    def _winnings(
        self, heights: Floats, errors: Floats, losses: Floats, least: Any, common: Any, t: Any
    ) -> Any:
        """Of one round, or of several in rows."""
        bound, variance = self.bound, wealth.guess(self.bound, least + common, t)
        weights = np.exp((least - losses) / (2 * variance))
        mean = np.vecdot(weights, heights) / np.add.reduce(weights, axis=-1)
        stakes = wealth.stake((mean - heights.T).T, variance, bound)
        return np.log1p(stakes * np.minimum(np.maximum(errors, -bound), bound))
