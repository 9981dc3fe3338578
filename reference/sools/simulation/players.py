"""Who can play a simulation: a learner, a sieved one, or anything with `act` and `update`."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import numpy as np

from sools.core.functions import FunctionClass
from sools.core.learner import Learner
from sools.core.learners import LEARNERS
from sools.core.sieve import Sieved
from sools.definition.paper import Algorithm2
from sools.loading import load
from sools.simulation.draws import uniforms

Factory = Callable[..., Any]
"""Called as a learner's class is. It is also given a `seed` for the run, if it takes one."""


class Uniform:
    """Plays at random, and learns nothing."""

    name = "uniform"

    def __init__(self, values: FunctionClass, bound: float, delta: float, seed: int = 0) -> None:
        self.actions, self.random = values.actions, Random(seed)

    def act(self, context: Any) -> int:
        return int(self.random.random() * self.actions)

    def update(self, context: Any, action: int, reward: float) -> None:
        pass


class Greedy:
    """Plays the best action of the least-squares fit, and never explores."""

    name = "greedy"

    def __init__(self, values: FunctionClass, bound: float, delta: float, seed: int = 0) -> None:
        self.functions, self.losses = values, np.zeros(values.size)
        # Ties go by a random order, or a class that lists f* first would give it away.
        self.order = uniforms(Random(seed), values.size).argsort()

    def act(self, context: Any) -> int:
        fit = self.order[self.losses.argmin()]
        return int(self.functions.at(context)[:, fit].argmax())

    def update(self, context: Any, action: int, reward: float) -> None:
        self.losses += np.square(self.functions.column(context, action)[self.order] - reward)


OURS: dict[str, Factory] = {**LEARNERS, "uniform": Uniform, "greedy": Greedy}


class _NoLevels(Algorithm2):
    def levels(self, t: int) -> range:
        return range(0)

    def admits(self, i: int, width: float) -> bool:
        return False

    def radius(self, i: int, t: int, W: float, variance: float) -> float:
        raise NotImplementedError


class Bystander(Learner):
    """Keeps every function. It is recorded in place of a player that is no learner."""

    definition, name = _NoLevels, "a player with no set"


def player_named(spec: str) -> Factory:
    """A learner's or a baseline's name, `file.py:Name` or `module:Name`."""
    if ":" not in spec and spec not in OURS:
        raise ValueError(
            f"unknown algorithm {spec!r:.60}: choose from {', '.join(OURS)}, "
            "or give file.py:Name or module:Name"
        )
    return OURS.get(spec) or load(spec)


def learner_in(player: object) -> Learner | None:
    """The learner that keeps a player's set, if one does."""
    inner = player.learner if isinstance(player, Sieved) else player
    return inner if isinstance(inner, Learner) else None


def name_of(factory: Factory) -> str:
    """What reports call a factory. A subclass does not go by its parent's name."""
    if isinstance(factory, partial):
        settings = ", ".join(f"{key}={value!r:.20}" for key, value in factory.keywords.items())
        return f"{name_of(factory.func)}({settings})"
    own = getattr(factory, "__dict__", {}).get("name")
    return str(own or getattr(factory, "__name__", type(factory).__name__))
