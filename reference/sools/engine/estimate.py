"""The estimate of the variance, worked out only when it is asked for."""

from collections.abc import Callable
from math import inf
from typing import Any

import numpy as np

from sools.definition.notation import ln
from sools.definition.rules import Rules
from sools.engine.formulas import Formulas
from sools.engine.survivors import Survivors
from sools.engine.types import Floats, Indices, Played

BATCH = 30  # from this many waiting rounds on, one pass over them all is quicker
LARGEST_BATCH = 1 << 20  # terms

ln.register(np.ndarray, np.log)


class Estimate:
    def __init__(self, rules: Rules, formulas: Formulas) -> None:
        self.formulas = formulas
        self.rules, self.whole_class = rules, len(rules.fitted([])) > 0
        self.losses: Floats = np.zeros(rules.N)  # by function if over the class, or else by slot
        self.waiting: list[Played] = []
        self.t, self.variance = 1, rules.first_variance()  # as of the rounds before those

    def settle(self) -> float:
        """σ̂_t², after all the waiting rounds."""
        rules, waiting, losses = self.rules, self.waiting, self.losses
        if rules.steady and len(waiting) >= BATCH and len(waiting) * len(losses) <= LARGEST_BATCH:
            rounds: Any = np.arange(len(waiting)) + self.t + 1
            least: Any = self._least_losses()
            estimate: Callable[..., Any] = rules.estimate
            self.variance = min(self.variance, float(estimate(rounds, least).min()))
            self.t += len(waiting)
        else:
            for point, reward in waiting:
                losses += (
                    np.square(point.column - reward) if self.whole_class else point.errors(reward)
                )
                self.t += 1
                least = losses.item(losses.argmin())
                self.variance = min(self.variance, self.formulas.rules.estimate(self.t, least))
        waiting.clear()
        return self.variance

    def _least_losses(self) -> Floats:
        """Take in the waiting rounds, and give the least loss after each."""
        points, given = zip(*self.waiting, strict=True)
        places = {point: place for place, point in enumerate(dict.fromkeys(points))}
        which = np.fromiter(map(places.get, points), np.intp, len(points))
        values = np.array([p.column if self.whole_class else p.values for p in places])
        base = values[:, 0].copy()  # so that an offset costs no precision
        values -= base[:, None]
        rewards = np.array(given) - base[which]
        counts = np.bincount(which)
        means = np.bincount(which, rewards) / counts
        before, scatter = self.losses, np.square(rewards - means[which]).sum()
        self.losses = before + counts.dot(np.square(values - means[:, None])) + scatter
        # Losses only grow, so one that began above the final least was never the least.
        rivals = (before <= self.losses.min()).nonzero()[0]
        errors = np.square(values.take(rivals, axis=1).T.take(which, axis=1) - rewards)
        least: Floats = (errors.cumsum(axis=1) + before[rivals, None]).min(axis=0)
        return least

    def drop(self, slots: list[int]) -> None:
        if not self.whole_class:
            self.settle()
            self.losses[slots] = inf

    def compact(self, live: Indices) -> None:
        if not self.whole_class:
            self.losses = self.losses[live]

    def fitted_losses(self, survivors: Survivors) -> Floats:
        """Once it is settled."""
        return self.losses if self.whole_class else self.losses[survivors.live]
