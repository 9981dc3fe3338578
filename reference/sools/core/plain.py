"""The definition behind the engine's interface, so that a learner can run on either."""

from collections.abc import Callable, Collection, Hashable
from typing import Any

import numpy as np

from sools.core.checks import Floats, Indices
from sools.core.functions import FunctionClass
from sools.definition import wealth
from sools.definition.notation import Ball
from sools.definition.paper import Loop
from sools.definition.rules import Rules


class Plain:
    def __init__(self, rules: Rules, functions: FunctionClass) -> None:
        self.rules, self.functions, self.loop = rules, functions, Loop(rules)
        self.members: Indices = np.array(self.loop.G)

    @property
    def t(self) -> int:
        return self.loop.t

    @property
    def variance(self) -> float:
        return self.loop.variance

    def confidence_set(self) -> tuple[int, ...]:
        return tuple(self.loop.G)

    def act(self, context: Any) -> int:
        return self.loop.act(self.functions.at(context, self.rules.B).tolist())

    def optimistic_values(self, context: Any) -> list[float]:
        return self.loop.optimistic_values(self.functions.at(context, self.rules.B).tolist())

    def width(self, context: Any, action: int) -> float:
        return self.loop.width(self.functions.column(context, action, self.rules.B).tolist())

    def record(self, context: Any, action: int, reward: float, width: float | None) -> None:
        column = self.functions.column(context, action, self.rules.B)
        self.functions.check_reward(reward, column, self.rules.B)
        values = column.tolist()
        self.loop.record(values, reward, self.loop.width(values) if width is None else width)

    def least_loss(self, i: int) -> float:
        return self.loop.ball(i).least_loss

    def radius(self, i: int) -> float:
        return self.rules.radius(
            i, self.t, self.least_loss(i) if self.loop.G else 0.0, self.variance
        )

    def ball(self, i: int, centre: int | None) -> Ball:
        return self.loop.ball(i, centre)

    def rejected(self, radius: Callable[[int], float] | None) -> list[int]:
        outside = wealth.exposed(self.rules, self.loop.G, self.loop.log_wealth)
        for i in self.rules.levels(self.t):
            ball = self.loop.ball(i)
            outside.update((ball._replace(radius=radius(i)) if radius else ball).outside())
        return sorted(outside)

    def log_wealth(self) -> Floats | None:
        return np.array(self.loop.log_wealth)[self.members] if self.rules.bets else None

    def drop(self, functions: Collection[int]) -> None:
        self.members = np.setdiff1d(self.members, list(functions))
        self.loop.G = self.members.tolist()

    def essence(self) -> Hashable:
        history, log_wealth = frozenset(self.loop.history.items()), tuple(self.loop.log_wealth)
        return self.confidence_set(), history, self.variance, log_wealth
