"""The running sums of each level: losses, centre and distances.

Throughout `core`, an attribute with a leading underscore is a cache: it follows from the others.
"""

from typing import Any

import numpy as np

from sools.core.checks import Floats, Mask
from sools.core.levels import LEVELS
from sools.core.survivors import Point, Survivors


class Regression:
    """Least squares over the survivors, on the rounds that passed one level's filter."""

    def __init__(self, survivors: Survivors) -> None:
        self.survivors = survivors
        self.losses: Floats = np.zeros(len(survivors.indices))  # ℓ(f)
        self.centre = 0  # the position of f̂: the first with the least loss
        self.visits: dict[Any, int] = {}  # the number of rounds at each point
        self._distances: Floats | None = np.zeros(len(survivors.indices))  # None: centre moved
        # Two upper bounds spare most rounds a look at the distances.
        self._reach = 0.0  # on distances from the centre
        self._diameter = 0.0  # on distances between any two survivors

    def add(self, point: Point, squared_errors: Floats) -> None:
        """Take in one round."""
        self.losses += squared_errors
        self.visits[point.key] = self.visits.get(point.key, 0) + 1
        self._reach += point.spread * point.spread
        self._diameter += point.spread * point.spread
        centre = int(self.losses.argmin())
        if centre != self.centre:
            self._move(centre)
        elif self._distances is not None and point.spread:
            self._distances += point.squared_gaps(centre)

    def distances(self, centre: int) -> Floats:
        """D(f) = Σ (f(z_s) − centre(z_s))², from the survivor at any position."""
        if centre != self.centre:
            return self.survivors.distances(centre, self.visits)
        if self._distances is None:
            self._distances = self.survivors.distances(centre, self.visits)
        return self._distances

    def outside(self, radius: float) -> list[int]:
        """The positions of the survivors with D(f) > β."""
        if self._reach > radius:
            distances = self.distances(self.centre)
            self._reach = distances.item(distances.argmax())
            if self._reach > radius:
                return list((distances > radius).nonzero()[0].tolist())
        return []

    def restrict(self, survivors: Survivors, kept: Mask) -> None:
        """Keep only the functions marked in `kept`, which now form `survivors`."""
        old_centre = self.survivors.indices[self.centre]
        self.survivors = survivors
        self.losses = self.losses[kept]
        self.centre = int(self.losses.argmin())
        if survivors.indices[self.centre] != old_centre:
            self._move(self.centre)
        elif self._distances is not None:
            self._distances = self._distances[kept]

    def _move(self, centre: int) -> None:
        self.centre = centre
        self._distances = None
        self._reach = self._diameter


class Regressions:
    """The regressions of all levels. A level is kept from the first round that it admits."""

    def __init__(self) -> None:
        self.by_level: dict[int, Regression] = {}
        # Algorithm 1 admits a round of width 0 at every level. It adds no distance and the same
        # loss to every survivor, so one number stands for all such rounds.
        self.common_loss = 0.0

    def add(self, levels: range, survivors: Survivors, point: Point, reward: float) -> None:
        """Take in one round at each of `levels`."""
        if point.spread == 0 and len(levels) == LEVELS:
            self.common_loss += (point.lowest - reward) * (point.lowest - reward)
        elif levels:
            squared_errors = point.values - reward
            squared_errors *= squared_errors
            for level in levels:
                if level not in self.by_level:
                    self.by_level[level] = Regression(survivors)
                self.by_level[level].add(point, squared_errors)

    def least_loss(self, level: int) -> float:
        """W_i, the loss of the level's centre."""
        regression = self.by_level.get(level)
        if regression is None:
            return self.common_loss
        return self.common_loss + regression.losses.item(regression.centre)
