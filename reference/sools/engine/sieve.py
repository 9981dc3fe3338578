"""The sieve of `definition.sieve`, on running sums."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sools.definition import sieve, wealth
from sools.definition.notation import sqrt
from sools.engine.types import Floats, Functions, Indices

sqrt.register(np.ndarray, np.sqrt)


class Sieve:
    def __init__(self, functions: Functions, bound: float, members: Indices) -> None:
        self.functions, self.bound, self.members = functions, bound, members
        self.t, self.losses = 1, np.zeros(len(members))
        self._passing: dict[int, tuple[list[int], Floats]] = {}  # by context, on a table

    def follow(self, members: Indices) -> None:
        """Go on with this part of the set."""
        if members is not self.members:
            self.losses = self.losses[self.members.searchsorted(members)]
            self.members, self._passing = members, {}

    def record(self, column: Floats, reward: float) -> None:
        self.t += 1
        if len(self.members) > 1:
            self.losses += np.square(column.take(self.members) - reward)

    def act(self, context: Any, offered: Sequence[int] | None) -> int:
        if offered is None and self.functions.rows is not None:
            key = self.functions.key(context, 0)
            if key not in self._passing:
                self._passing[key] = self._sift(context, None)
            actions, values = self._passing[key]
        else:
            actions, values = self._sift(context, offered)
        if len(actions) == 1:
            return actions[0]
        least = self.losses.item(self.losses.argmin())
        guess = wealth.guess(self.bound / sieve.SHARPNESS, least, self.t)
        weights = np.exp((least - self.losses) * (0.5 / guess))
        weights /= np.add.reduce(weights)
        # Unlike a matrix product, this rounds equal rows alike, so equal actions tie.
        means = np.vecdot(values, weights)
        variances = np.vecdot(np.square(values - means[:, None]), weights)
        scores: Any = sieve.score(means, variances, self.t)
        return actions[int(scores.argmax())]

    def _sift(self, context: Any, offered: Sequence[int] | None) -> tuple[list[int], Floats]:
        """The actions that pass, and their values less the best."""
        values = self.functions.at(context, self.bound).take(self.members, axis=1)
        highest, lowest = values.max(axis=1).tolist(), values.min(axis=1).tolist()
        offered = offered or range(len(values))
        best = max(highest[a] for a in offered)
        actions = [a for a in offered if sieve.passes(best, highest[a], lowest[a])]
        return actions, values.take(actions, axis=0) - best

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_passing": {}}
