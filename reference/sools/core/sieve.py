"""A learner that acts through the sieve."""

import copy
from collections.abc import Iterable
from typing import Any, Self

from sools.core import checks
from sools.core.learner import EmptyConfidenceSet, Learner
from sools.engine.sieve import Sieve


class Sieved:
    """Plays the best-looking action among those whose worst case is within twice their width.

    The `learner` keeps the set. Its coverage and counts stand, and its regret bound is doubled.
    Actions are ranked on the rewards that have come through `update`.
    """

    def __init__(self, learner: Learner) -> None:
        if not isinstance(learner, Learner):
            raise TypeError(f"the sieve needs a built sools learner, not {learner!r:.40}")
        self.learner = learner
        self._sieve = Sieve(learner.functions, learner.bound, learner.members)

    @property
    def confidence_set(self) -> tuple[int, ...]:
        return self.learner.confidence_set

    def act(self, context: Any, available: Iterable[int] | None = None) -> int:
        """The action with the top score among those that pass. Changes nothing."""
        members = self.learner.members
        if not len(members):
            raise EmptyConfidenceSet
        if available is not None:
            available = checks.available(available, self.learner.functions.actions)
        self._sieve.follow(members)  # the learner may have been updated directly
        return self._sieve.act(context, available)

    def width(self, context: Any, action: int) -> float:
        return self.learner.width(context, action)

    def update(self, context: Any, action: int, reward: float) -> None:
        learner = self.learner
        learner.update(context, action, reward)
        self._sieve.follow(learner.members)
        self._sieve.record(learner.functions.column(context, action, learner.bound), float(reward))

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        return f"Sieved({self.learner!r})"
