"""A learner that acts through the sieve."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sools.core import checks
from sools.core.learner import Learner
from sools.definition import sieve, wealth


class Sieved:
    """Plays the best-looking action among those whose worst case is within twice their width.

    The `learner` keeps the set. Its coverage and counts stand, and its regret bound is doubled.
    """

    def __init__(self, learner: Learner) -> None:
        if not isinstance(learner, Learner):
            raise TypeError(f"the sieve needs a built sools learner, not {learner!r:.40}")
        self.learner = learner
        self.losses = np.zeros(learner.functions.size)
        self.rounds = 0

    @property
    def confidence_set(self) -> tuple[int, ...]:
        return self.learner.confidence_set

    def act(self, context: Any, available: Iterable[int] | None = None) -> int:
        learner = self.learner
        highest = learner.optimistic_values(context)
        offered = (
            range(len(highest)) if available is None else checks.available(available, len(highest))
        )
        values = learner.functions.at(context).take(learner.members, axis=1)
        lowest, best = values.min(axis=1).tolist(), max(highest[a] for a in offered)
        losses = self.losses[learner.members]
        variance = wealth.guess(learner.bound, losses.min(), self.rounds + 1)
        means = values.dot(np.exp((losses.min() - losses) / (2 * variance))).tolist()
        return max(
            (a for a in offered if sieve.passes(best, highest[a], lowest[a])), key=means.__getitem__
        )

    def width(self, context: Any, action: int) -> float:
        return self.learner.width(context, action)

    def update(self, context: Any, action: int, reward: float) -> None:
        self.learner.update(context, action, reward)
        self.losses += np.square(self.learner.functions.column(context, action) - float(reward))
        self.rounds += 1
