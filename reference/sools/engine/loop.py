"""The loop of `definition.paper`, on running sums."""

from collections.abc import Callable, Collection, Hashable
from typing import Any

import numpy as np

from sools.definition.notation import Ball
from sools.definition.rules import Rules
from sools.engine.bands import LEVELS, band
from sools.engine.regression import Regression
from sools.engine.survivors import Survivors, TableSurvivors
from sools.engine.types import Floats, Functions, Indices
from sools.engine.wealth import Wealth


class Engine:
    def __init__(self, rules: Rules, functions: Functions) -> None:
        self.rules, self.functions = rules, functions
        kind = Survivors if functions.rows is None else TableSurvivors
        self.survivors = kind(functions, rules.B, np.arange(rules.N))
        self.t, self.variance = 1, rules.first_variance()
        self.levels: dict[int, Regression] = {}
        self.common_loss = 0.0
        self.wealth = Wealth(rules) if rules.bets else None
        self.totals = np.zeros(rules.N)
        self._filters: dict[int, list[int]] = {}

    @property
    def members(self) -> Indices:
        return self.survivors.members

    def confidence_set(self) -> tuple[int, ...]:
        return self.survivors.numbers

    def optimistic_values(self, context: Any) -> list[float]:
        return self.survivors.optimistic_values(context)

    def width(self, context: Any, action: int) -> float:
        return self.survivors.at(context, action).width

    def _filter(self, width: float) -> list[int]:
        key = band(width, self.rules.B)
        if key not in self._filters or not self.rules.steady:
            self._filters[key] = [i for i in range(LEVELS) if self.rules.admits(i, width)]
        return self._filters[key]

    def record(self, context: Any, action: int, reward: float, width: float | None) -> None:
        point, rules = self.survivors.at(context, action), self.rules
        if not -rules.B <= reward - point.lowest <= point.spread + rules.B:
            self.functions.check_reward(reward, point.column, rules.B)
        width = point.width if width is None else width
        if self.wealth:
            self.wealth.bet(point, reward, self.t)
        if point.spread == 0 and width == 0:
            self.common_loss += (point.lowest - reward) ** 2
        else:
            errors = np.square(point.values - reward)
            for i in self._filter(width):
                if i not in self.levels:
                    self.levels[i] = Regression(self.survivors)
                self.levels[i].add(point, errors)
        self.t += 1
        if rules.estimates:
            self.totals += np.square(point.column - reward)
            whole = len(rules.fitted(self.confidence_set())) == rules.N
            V = float((self.totals if whole else self.totals[self.members]).min())
            self.variance = min(self.variance, rules.estimate(self.t, V))

    def least_loss(self, i: int) -> float:
        common = self.common_loss * self.rules.admits(i, 0.0)
        level = self.levels.get(i)
        return common + level.losses.item(level.centre) if level else common

    def ball(self, i: int, centre: int | None) -> Ball:
        level = self.levels.get(i) or Regression(self.survivors)
        position = level.centre if centre is None else int(self.members.searchsorted(centre))
        W = self.least_loss(i)
        losses = level.losses + self.common_loss * self.rules.admits(i, 0.0)
        radius = self.rules.radius(i, self.t, W, self.variance)
        distances = level.distances(position).copy() if level.visits else level.losses
        rounds = sum(level.visits.values())
        return Ball(
            i, rounds, self.members.item(position), W, radius, self.members, losses, distances
        )

    def rejected(self, radius: Callable[[int], float] | None) -> list[int]:
        active = self.rules.levels(self.t)
        positions = self.wealth.exposed() if self.wealth else []
        for i, level in self.levels.items():
            if i in active:
                beta = (
                    radius(i)
                    if radius
                    else self.rules.radius(i, self.t, self.least_loss(i), self.variance)
                )
                positions += level.outside(beta)
        return positions and self.members[sorted(set(positions))].tolist()

    def log_wealth(self) -> Floats | None:
        return self.wealth.logs.copy() if self.wealth else None

    def drop(self, functions: Collection[int]) -> None:
        kept = np.ones(len(self.members), dtype=bool)
        kept[self.members.searchsorted(list(functions))] = False
        self.survivors = self.survivors.subset(kept)
        if self.wealth:
            self.wealth.restrict(kept)
        if kept.any():
            for level in self.levels.values():
                level.restrict(self.survivors, kept)

    def essence(self) -> Hashable:
        levels = tuple(
            (i, x.losses.tobytes(), frozenset(x.visits.items()))
            for i, x in sorted(self.levels.items())
        )
        wealth = self.wealth and (self.wealth.logs.tobytes(), self.wealth.losses.tobytes())
        return (
            self.t,
            self.confidence_set(),
            self.variance,
            self.common_loss,
            levels,
            wealth,
            self.totals.tobytes(),
        )

    def choice(self, context: Any) -> int:
        optimistic = self.survivors.optimistic_values(context)
        return optimistic.index(max(optimistic))
