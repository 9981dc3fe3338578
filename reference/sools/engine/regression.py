"""The running sums of one level: losses, centre and distances."""

from typing import Any

import numpy as np

from sools.engine.survivors import Point, Survivors
from sools.engine.types import Floats, Mask


class Regression:
    """Least squares over the survivors, on the rounds that passed one level's filter."""

    def __init__(self, survivors: Survivors) -> None:
        self.survivors = survivors
        self.losses: Floats = np.zeros(len(survivors.members))  # ℓ(f)
        self.centre = 0  # the position of f̂: the first with the least loss
        self.visits: dict[Any, int] = {}  # the number of rounds at each point
        self._distances: Floats | None = np.zeros(len(survivors.members))  # None: centre moved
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
        old_centre = self.survivors.members[self.centre]
        self.survivors = survivors
        self.losses = self.losses[kept]
        self.centre = int(self.losses.argmin())
        if survivors.members[self.centre] != old_centre:
            self._move(self.centre)
        elif self._distances is not None:
            self._distances = self._distances[kept]

    def _move(self, centre: int) -> None:
        self.centre = centre
        self._distances = None
        self._reach = self._diameter
