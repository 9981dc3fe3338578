"""The loop that all five learners share.

    G_1 = F. In round t:
      act       choose an action that maximises max over G_t of f(x_t, a)
      record    add the reward to every level whose filter admits the width ω_t
      rejected  for each active level, find the f in G_t farther from the level's centre
                than its radius
      drop      G_{t+1} is G_t without them

A learner supplies the active levels, the filter and the radius.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import Mask
from sools.core.functions import FunctionClass, Table
from sools.core.regression import Regressions
from sools.core.survivors import Point, whole_class


class Learner(ABC):
    """Optimistic least squares over a finite class.

    `values` is a table `[function][context][action]` or a `FunctionClass`. `bound` is B, which
    limits both the noise and the gap between two functions at a point. `delta` is δ, the
    probability with which the true function may ever be dropped.
    """

    name: ClassVar[str]

    def __init__(
        self, values: ArrayLike | FunctionClass, bound: float, delta: float = 0.05
    ) -> None:
        self.bound = checks.bound(bound)
        self.delta = checks.delta(delta)
        self.functions = values if isinstance(values, FunctionClass) else Table(values)
        self.survivors = whole_class(self.functions, self.bound)
        self.regressions = Regressions()
        self.round = 1  # t: the round whose reward comes next

    @abstractmethod
    def active_levels(self) -> range:
        """The levels that may drop functions in the current round."""

    @abstractmethod
    def filter(self, width: float) -> range:
        """The levels, active yet or not, that learn from a round of this width."""

    @abstractmethod
    def radius(self, level: int) -> float:
        """β_i in the current round. Override this to try other constants."""

    @abstractmethod
    def governing_level(self, band: int) -> int:
        """The level whose radius limits the number of rounds in a band."""

    @property
    def confidence_set(self) -> tuple[int, ...]:
        """The indices of the functions in G_t, ascending. After k updates, t = k + 1."""
        return self.survivors.members

    def act(self, context: Any, available: Iterable[int] | None = None) -> int:
        """The optimistic action, the lowest on a tie. Changes nothing."""
        optimistic = self.survivors.optimistic_values(context)
        if available is None:
            return optimistic.index(max(optimistic))
        return max(checks.available(available, len(optimistic)), key=optimistic.__getitem__)

    def width(self, context: Any, action: int) -> float:
        """ω: max − min of f(context, action) over G_t, capped at B. Changes nothing."""
        return self.survivors.at(context, action).width

    def update(self, context: Any, action: int, reward: float) -> None:
        """Learn from the reward of any action, and go from G_t to G_{t+1}."""
        point = self.survivors.at(context, action)
        self.record(point, self.checked_reward(point, reward), point.width)
        if rejected := self.rejected():
            self.drop(rejected)

    def checked_reward(self, point: Point, reward: float) -> float:
        """The reward as a double, if it is within B of some function of the class."""
        reward = checks.real(reward, "reward")
        if not -self.bound <= reward - point.lowest <= point.spread + self.bound:
            checks.reward(reward, point.column, self.bound)
        return reward

    def record(self, point: Point, reward: float, width: float) -> None:
        """Add a round to the levels that admit its width, and begin the next round."""
        self.regressions.add(self.filter(width), self.survivors, point, reward)
        self.round += 1

    def rejected(self) -> list[int]:
        """The positions of the survivors outside some level's ball; all see the same set."""
        active = self.active_levels()
        rejected: list[int] = []
        for level, regression in self.regressions.by_level.items():
            if level in active:
                rejected += regression.outside(self.radius(level))
        return rejected

    def drop(self, positions: list[int]) -> None:
        """Remove the survivors at these positions."""
        kept = np.ones(len(self.survivors.indices), dtype=bool)
        kept[positions] = False
        self.restrict(kept)

    def restrict(self, kept: Mask) -> None:
        """Narrow the set, and every sum over it, to those marked in `kept`."""
        self.survivors = self.survivors.subset(kept)
        if len(self.survivors.indices):
            for regression in self.regressions.by_level.values():
                regression.restrict(self.survivors, kept)

    def __copy__(self) -> Self:
        # A shallow copy would share the running sums, and corrupt both learners.
        return copy.deepcopy(self)
