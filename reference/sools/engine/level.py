"""One level's least squares, brought up to date only when it could drop a function.

Two bounds say when that is. A round adds at most its squared spread to any distance, so a level
has nothing to say until the sum of those, its `mass`, has used up the room left in the ball. And a
round takes at most its *drift* from the centre's `lead` in loss, so until then the centre stays.
"""

from math import inf

import numpy as np

from sools.engine.past import Anchor, compacted, new_past
from sools.engine.survivors import Survivors
from sools.engine.types import MARGIN, Floats, Indices, Played

BATCH = 8  # from this many waiting rounds on, one sum over them all is quicker
LARGEST_BATCH = 1 << 17  # terms
SHORT = 1 - MARGIN


class Level:
    def __init__(self, number: int, survivors: Survivors) -> None:
        self.number, self.survivors = number, survivors
        self.past = new_past(survivors)
        self.waiting: list[Played] = []  # admitted, but not yet in the sums
        self.rounds = 0  # that are in the sums
        self.centre, self.least_loss = survivors.live.item(0), 0.0
        self.losses = survivors.blank(inf)  # of the centre's rivals: its own slot holds inf
        self.losses[self.centre] = inf
        self.anchor: Anchor | None = None  # found only when it is needed
        self.lead, self.lead_margin = 0.0, MARGIN * survivors.bound**2
        self.mass = 0.0
        # No distance exceeds the mass less a discount: that of this centre, or that of any.
        self.discount = self.any_discount = 0.0
        self.set_floor(-inf)

    def set_floor(self, floor: float, expires: float = inf) -> None:
        """Take note that the radius will be at least `floor`, until round `expires`."""
        self.floor, self.expires = floor, expires
        self.safe = (floor + self.discount) * SHORT  # the mass up to which no one is outside
        self.any_safe = (floor + self.any_discount) * SHORT

    def settle(self) -> bool:
        """Take in the waiting rounds, and say whether a distance may have passed the floor."""
        waiting, losses, centre, anchor = self.waiting, self.losses, self.centre, self.anchor
        if len(waiting) >= BATCH and len(waiting) * len(losses) <= LARGEST_BATCH:
            self._add_batch()
        else:
            for point, reward in waiting:
                errors = point.errors(reward)
                losses += errors
                self.least_loss += errors.item(centre)
                self.past.log.append(point.key)
                if anchor:
                    anchor.bounds += point.squared_gaps(centre)
        self.rounds += len(waiting)
        waiting.clear()

        rival = losses.argmin()
        loss = losses.item(rival)
        if loss <= self.least_loss and (loss, rival) < (self.least_loss, centre):
            self._move(int(rival))
            loss = losses.item(losses.argmin())
        elif anchor and self.mass > self.safe:
            self._measure(anchor.bounds)
        self.lead = loss * SHORT - self.least_loss - self.lead_margin
        return self.mass > self.safe

    def outside(self, radius: float) -> list[int]:
        """The slots with D(f) > β, once the level is settled."""
        if self.mass <= (radius + self.discount) * SHORT:
            return []
        if not self.anchor:
            self.anchor = self.past.anchor(self.centre)
            self.anchor.bounds += self.survivors.blank(-inf)
        bounds, loose = self.anchor.bounds, self.anchor.loose
        near = (bounds > radius * SHORT).nonzero()[0]
        if loose is not None and loose[near].any():
            # Those that are nearly undecided would soon each ask for a replay of their own.
            undecided = (loose & (bounds > 0.8 * radius)).nonzero()[0]
            bounds[undecided], loose[undecided] = self.past.distances(self.centre, undecided), False
            near = near[bounds[near] > radius * SHORT]
        self._measure(bounds)
        slots: list[int] = near.tolist()
        if slots and min(bounds[near].tolist()) < radius * (1 + MARGIN):
            # So close that the order of a sum could decide, which must not depend on a cache.
            slots = near[self.past.distances(self.centre)[near] > radius].tolist()
        return slots

    def all_losses(self) -> Floats:
        """By slot, once the level is settled."""
        losses = self.losses.copy()
        losses[self.centre] = self.least_loss
        return losses

    def drop(self, slots: list[int]) -> None:
        for slot in slots:
            self.losses[slot] = inf
            if self.anchor:
                self.anchor.bounds[slot] = -inf
        if self.centre in slots:
            self.least_loss = inf
            self.settle()

    def compact(self, live: Indices) -> None:
        """Keep only these slots, once the level is settled."""
        self.centre, self.losses = int(live.searchsorted(self.centre)), self.losses[live]
        self.anchor = self.anchor and compacted(self.anchor, live)
        self.past.compact(live)

    def _add_batch(self) -> None:
        points, rewards = zip(*self.waiting, strict=True)
        values, losses, centre = self.survivors.stack(points), self.losses, self.centre
        if self.anchor:
            gaps = values - values[:, centre, None]
            self.anchor.bounds += np.add.reduce(gaps * gaps)
        values -= np.array(rewards)[:, None]
        values *= values
        losses[centre] = self.least_loss
        values[0] += losses  # the order of the sum, and so its rounding, is that of the rounds
        np.add.reduce(values, out=losses)
        self.least_loss, losses[centre] = losses.item(centre), inf
        self.past.log += [point.key for point in points]

    def _move(self, centre: int) -> None:
        if self.anchor:
            self.past.park(self.centre, self.anchor)
        self.losses[self.centre], self.least_loss = self.least_loss, self.losses.item(centre)
        self.centre, self.losses[centre], self.anchor = centre, inf, None
        self.discount, self.safe = self.any_discount, self.any_safe

    def _measure(self, bounds: Floats) -> None:
        reach = bounds.item(bounds.argmax())
        self.discount = self.mass - reach
        self.safe = (self.floor + self.discount) * SHORT
        # No two survivors are more than twice as far apart as the farthest is from the centre.
        if self.mass - 4 * reach > self.any_discount:
            self.any_discount = self.mass - 4 * reach
            self.any_safe = (self.floor + self.any_discount) * SHORT
