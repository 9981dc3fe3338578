"""A case: a learner's arguments and a script for its rounds.

The radii are wide, so a short random run drops nothing and tests nothing. A script therefore has a
few long phases, which is cheap to draw and shrinks to something readable.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sools.core.learner import Learner, Player
from sools.core.learners import Built, build
from sools.core.sieve import Sieved
from sools.theory import Recorder, Run
from sools.theory.noise import two_point_draw

Values = tuple[tuple[tuple[float, ...], ...], ...]
ContextRule = int | Literal["widest", "cyclic", "random"]
ActionRule = int | Literal["widest", "own", "random"]


@dataclass(frozen=True)
class Noise:
    """Rewards of f*(z) + up or f*(z) − down, at the odds that give the noise mean 0."""

    up: float
    down: float

    @property
    def variance(self) -> float:
        return self.up * self.down

    def sample(self, uniform: float) -> float:
        return two_point_draw(self.up, self.down, uniform)


@dataclass(frozen=True)
class Offsets:
    """Rewards at these distances from one function, in turn. Their mean need not be 0."""

    function: int
    offsets: tuple[float, ...]


@dataclass(frozen=True)
class Between:
    """Rewards this share of the way from one function to another. A half ties their losses."""

    first: int
    second: int
    share: float


@dataclass(frozen=True)
class Phase:
    """A stretch of rounds under one set of rules. A rule that is a number always gives it.

    The action "own" is the learner's choice. "widest" adapts to the learner: the action of greatest
    width, or the context where the action to be played is widest.
    """

    rounds: int
    contexts: ContextRule
    actions: ActionRule
    rewards: Noise | Offsets | Between
    until_drop: bool = False  # end early once the set has shrunk, or if the width is 0
    available: tuple[int, ...] | None = None  # None: every action is on offer


class Move(NamedTuple):
    """The arguments of one `Recorder.update`."""

    context: int
    action: int
    reward: float
    variance: float | None  # σ_t², if the reward is the true function plus noise
    available: tuple[int, ...] | None


@dataclass(frozen=True)
class Case:
    values: Values
    bound: float
    delta: float
    variance: float  # this and `constant` go to the learners that take them
    truth: int | None
    phases: tuple[Phase, ...]
    seed: int = 0
    constant: float | None = None

    def learner(self, factory: Callable[..., Built]) -> Built:
        """A new learner for this case."""
        return build(factory, self.values, self.bound, self.delta, self.variance, self.constant)

    def play(self, factory: Callable[..., Learner | Sieved]) -> Run:
        """The record of a new learner on this case."""
        recorder = Recorder(self.learner(factory), self.truth)
        for move in self.rounds(recorder.player):
            recorder.update(*move)
        return recorder.finish()

    def rounds(self, player: Player) -> Iterator[Move]:
        """The rounds, until the set is empty. Update `player` with each before taking the next."""
        uniform = random.Random(self.seed).random
        for phase in self.phases:
            size, points = 0, []
            shuffled = "random" in (phase.contexts, phase.actions)
            variance = phase.rewards.variance if isinstance(phase.rewards, Noise) else None
            for step in range(phase.rounds):
                if not (remaining := len(tuple(player.confidence_set))):
                    return
                if remaining != size:  # widths change only with the set
                    if step and phase.until_drop:
                        break
                    size, points = remaining, self._points(phase, player)
                elif phase.until_drop and step == 1 and not any(player.width(*z) for z in points):
                    break
                place = int(uniform() * len(points)) if shuffled else step % len(points)
                context, action = points[place]
                if phase.actions == "own":  # a sieved learner's choice can change in any round
                    action = _choice(player, context, phase)
                reward = self._reward(phase.rewards, context, action, step, uniform())
                yield Move(context, action, reward, variance, phase.available)

    def _points(self, phase: Phase, player: Player) -> list[tuple[int, int]]:
        """The points among which a phase moves while the set stands still."""
        offered = phase.available or range(len(self.values[0][0]))

        def actions_at(context: int) -> Sequence[int]:
            if phase.actions == "random":
                return offered
            if phase.actions == "widest":
                return [max(offered, key=lambda action: player.width(context, action))]
            if phase.actions == "own":
                return [_choice(player, context, phase)]
            return [phase.actions]

        fixed = phase.contexts
        contexts = [fixed] if isinstance(fixed, int) else range(len(self.values[0]))
        points = [(context, action) for context in contexts for action in actions_at(context)]
        if phase.contexts == "widest":
            widest = max(points, key=lambda point: player.width(*point))[0]
            return [point for point in points if point[0] == widest]
        return points

    def _reward(
        self, rule: Noise | Offsets | Between, context: int, action: int, step: int, uniform: float
    ) -> float:
        values = self.values
        if isinstance(rule, Offsets):
            return values[rule.function][context][action] + rule.offsets[step % len(rule.offsets)]
        if isinstance(rule, Between):
            first = values[rule.first][context][action]
            return first + rule.share * (values[rule.second][context][action] - first)
        if self.truth is None:
            raise ValueError("noise needs the index of the true function")
        return values[self.truth][context][action] + rule.sample(uniform)


def _choice(player: Any, context: int, phase: Phase) -> int:
    offer = {} if phase.available is None else {"available": list(phase.available)}
    return int(player.act(context, **offer))
