"""Hypothesis strategies for classes, constants and whole runs. They construct and never filter.

The radii are wide, so a short random run drops nothing and tests nothing. A `Case` is therefore a
short script of long phases, which is cheap to draw and shrinks to something readable.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from hypothesis import strategies as st

from sools.core import checks
from sools.core.checks import LARGEST_BOUND, SMALLEST_BOUND
from sools.core.learner import Learner
from sools.core.learners import build
from sools.core.levels import threshold
from sools.theory.record import Recorder
from sools.theory.run import Run

__all__ = [
    "Between",
    "Case",
    "Noise",
    "Offsets",
    "Phase",
    "Player",
    "Round",
    "action_rules",
    "bounds",
    "context_rules",
    "deltas",
    "hostile_cases",
    "noises",
    "realizable_cases",
    "reward_rules",
    "tables",
    "tight_cases",
]

Values = tuple[tuple[tuple[float, ...], ...], ...]
ContextRule = int | Literal["widest", "cyclic", "random"]
ActionRule = int | Literal["widest", "own", "random"]

LONGEST_PHASE = 2500
"""Enough rounds for `ols` to drop a function that is B/8 away, at δ = 0.05."""


class Player(Protocol):
    """What a case reads of a learner, whoever wrote it."""

    @property
    def confidence_set(self) -> Sequence[int]: ...
    def act(self, context: int, /, *args: Any, **kwargs: Any) -> int: ...
    def width(self, context: int, action: int, /) -> float: ...


@dataclass(frozen=True)
class Noise:
    """Rewards of f*(z) + up or f*(z) − down, at the odds that give the noise mean 0."""

    up: float
    down: float

    @property
    def variance(self) -> float:
        return self.up * self.down

    def sample(self, uniform: float) -> float:
        return self.up if uniform * (self.up + self.down) < self.down else -self.down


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


@dataclass(frozen=True)
class Round:
    """The arguments of one `Recorder.update`."""

    context: int
    action: int
    reward: float
    variance: float | None  # σ_t², if the reward is the true function plus noise
    available: tuple[int, ...] | None


@dataclass(frozen=True)
class Case:
    """A learner's arguments, and a seeded script for its rounds."""

    values: Values
    bound: float
    delta: float
    variance: float  # what `known-variance` is told
    truth: int | None
    phases: tuple[Phase, ...]
    seed: int = 0

    def learner(self, kind: type[Learner]) -> Learner:
        """A new learner of this kind."""
        return build(kind, self.values, self.bound, self.delta, self.variance)

    def play(self, kind: type[Learner]) -> Run:
        """The record of a new learner of this kind on this case."""
        recorder = Recorder(self.learner(kind), self.truth)
        for r in self.rounds(recorder.learner):
            recorder.update(r.context, r.action, r.reward, r.variance, r.available)
        return recorder.finish()

    def rounds(self, player: Player) -> Iterator[Round]:
        """The rounds, until the set is empty. Update `player` with each before taking the next."""
        chance = random.Random(self.seed)
        for phase in self.phases:
            size, points = 0, []
            for step in range(phase.rounds):
                if not (remaining := len(player.confidence_set)):
                    return
                if remaining != size:  # choices and widths change only with the set
                    if step and phase.until_drop:
                        break
                    size, points = remaining, self._points(phase, player)
                elif phase.until_drop and step == 1 and not any(player.width(*z) for z in points):
                    break
                shuffled = "random" in (phase.contexts, phase.actions)
                context, action = chance.choice(points) if shuffled else points[step % len(points)]
                reward = self._reward(phase.rewards, context, action, step, chance)
                variance = phase.rewards.variance if isinstance(phase.rewards, Noise) else None
                yield Round(context, action, reward, variance, phase.available)

    def _points(self, phase: Phase, player: Player) -> list[tuple[int, int]]:
        """The points among which a phase moves while the set stands still."""
        offered = phase.available or range(len(self.values[0][0]))

        def actions_at(context: int) -> Sequence[int]:
            if phase.actions == "random":
                return offered
            if phase.actions == "widest":
                return [max(offered, key=lambda action: player.width(context, action))]
            if phase.actions == "own":
                if phase.available is None:
                    return [player.act(context)]
                return [player.act(context, available=list(offered))]
            return [phase.actions]

        fixed = phase.contexts
        contexts = [fixed] if isinstance(fixed, int) else range(len(self.values[0]))
        points = [(context, action) for context in contexts for action in actions_at(context)]
        if phase.contexts == "widest":
            widest = max(points, key=lambda point: player.width(*point))[0]
            return [point for point in points if point[0] == widest]
        return points

    def _reward(
        self,
        rule: Noise | Offsets | Between,
        context: int,
        action: int,
        step: int,
        chance: random.Random,
    ) -> float:
        values = self.values
        if isinstance(rule, Offsets):
            return values[rule.function][context][action] + rule.offsets[step % len(rule.offsets)]
        if isinstance(rule, Between):
            first = values[rule.first][context][action]
            return first + rule.share * (values[rule.second][context][action] - first)
        if self.truth is None:
            raise ValueError("noise needs the index of the true function")
        return values[self.truth][context][action] + rule.sample(chance.random())


def bounds() -> st.SearchStrategy[float]:
    """Scales B: round ones, ones whose multiples round, and the extremes that a learner accepts."""
    return st.one_of(
        st.sampled_from([1.0, 0.5, 4.0, 0.3, 10.0]),
        st.floats(1e-3, 1e3),
        st.sampled_from([1e-6, 1e6, SMALLEST_BOUND, LARGEST_BOUND]),
    )


def deltas() -> st.SearchStrategy[float]:
    """δ from 1e-6 to almost 1. Large ones are common, since they shrink sets soonest."""
    return st.one_of(st.sampled_from([0.5, 0.05, 0.9, 0.999, 0.25, 1e-6]), st.floats(0.01, 0.99))


def _shares() -> st.SearchStrategy[float]:
    """Numbers in [0, 1]. The round ones make ties, and widths that fall on a threshold."""
    return st.sampled_from([0.0, 1.0, 0.5, 0.25, 0.75, 0.125]) | st.floats(2**-20, 1)


@st.composite
def tables(
    draw: st.DrawFn,
    bound: float = 1.0,
    *,
    max_functions: int = 6,
    max_contexts: int = 3,
    max_actions: int = 3,
) -> Values:
    """Classes `[function][context][action]` of two functions or more, with spread at most `bound`.

    Each point has a band of its own, and a pair of functions that spans it. |values| ≤ 10B.
    """
    bound = checks.bound(bound)
    if checks.count(max_functions, "max_functions") < 2:
        raise ValueError("max_functions must be at least 2: one function leaves nothing to learn")
    size = draw(st.integers(2, max_functions))
    contexts = draw(st.integers(1, checks.count(max_contexts, "max_contexts")))
    actions = draw(st.integers(1, checks.count(max_actions, "max_actions")))
    offset = bound * draw(st.sampled_from([0.0, -1.0, 0.1, 8.0]))
    top_level = draw(st.sampled_from([0, 1, 2, 3]))
    anchor = draw(st.integers(0, contexts * actions - 1))
    columns = []
    for point in range(contexts * actions):
        # The anchor keeps the class within reach of a drop. Others may be flat or very narrow.
        level = top_level + (0 if point == anchor else draw(st.sampled_from([0, 1, 0, 2, 8, 100])))
        spread = threshold(level, bound) * draw(st.sampled_from([1.0, 0.75, 0.9, 0.5 + 2**-12]))
        lowest = offset + threshold(top_level, bound) * draw(st.sampled_from([0.0, 0.5, 0.25]))
        shares = [draw(_shares()) for _ in range(size - 2)]
        shares.insert(draw(st.integers(0, size - 2)), 1.0)
        shares.insert(draw(st.integers(0, size - 1)), 0.0)
        columns.append([lowest + spread * share for share in shares])
    return tuple(
        tuple(row[start : start + actions] for start in range(0, len(row), actions))
        for row in zip(*columns, strict=True)
    )


@st.composite
def noises(draw: st.DrawFn, bound: float = 1.0) -> Noise:
    """Two-point laws within ±`bound`: silent, faint or as loud as allowed; even or skewed."""
    sizes = st.sampled_from([0.0, 0.01, 0.1, 0.25, 1.0]) | st.floats(1e-3, 1)
    up = draw(sizes)
    return Noise(bound * up, bound * draw(st.just(up) | sizes))


def context_rules(contexts: int) -> st.SearchStrategy[ContextRule]:
    """How a phase picks among `contexts` contexts: against the learner, in turn, or otherwise."""
    rules: list[ContextRule] = ["widest", "cyclic", "random", *range(contexts)]
    return st.sampled_from(rules)


def action_rules(offered: Sequence[int]) -> st.SearchStrategy[ActionRule]:
    """How a phase picks among the `offered` actions: as the learner would, or regardless of it."""
    rules: list[ActionRule] = ["widest", "own", "random", *offered]
    return st.sampled_from(rules)


def reward_rules(size: int, bound: float = 1.0) -> st.SearchStrategy[Offsets | Between]:
    """Rewards that no function of `size` need explain, though each is within `bound` of one."""
    functions = st.integers(0, size - 1)
    offsets = st.sampled_from([0.0, 1.0, -1.0, 0.125, -0.125]) | st.floats(-1, 1)
    cycles = st.lists(offsets.map(lambda share: share * bound), min_size=1, max_size=4).map(tuple)
    return st.builds(Between, functions, functions, _shares()) | st.builds(
        Offsets, functions, cycles
    )


@st.composite
def _phases(
    draw: st.DrawFn,
    values: Values,
    rewards: st.SearchStrategy[Noise | Offsets | Between],
    own_actions: bool,
    restrict_actions: bool,
) -> tuple[Phase, ...]:
    """A few free phases, and among them one that presses on the widest point until a drop."""
    contexts, actions = len(values[0]), range(len(values[0][0]))
    phases = []
    for _ in range(draw(st.integers(0, 4))):
        available = None
        if restrict_actions and draw(st.booleans()):
            order = draw(st.permutations(actions))
            available = tuple(sorted(order[: draw(st.integers(1, len(order)))]))
        rule: ActionRule = "own" if own_actions else draw(action_rules(available or actions))
        rounds = draw(st.integers(1, 20) | st.integers(21, 300))
        context = draw(context_rules(contexts))
        phases.append(Phase(rounds, context, rule, draw(rewards), draw(st.booleans()), available))
    rule = "own" if own_actions else "widest"
    press = Phase(LONGEST_PHASE, "widest", rule, draw(rewards), until_drop=True)
    phases.insert(draw(st.integers(0, len(phases))), press)
    return tuple(phases)


@st.composite
def realizable_cases(
    draw: st.DrawFn,
    *,
    same_variance: bool = False,
    own_actions: bool = False,
    restrict_actions: bool = False,
) -> Case:
    """Cases whose rewards are a function of the class plus noise of mean 0.

    `same_variance` keeps the assumption of `estimated-variance` too. `own_actions` plays only the
    learner's choices, as the regret bounds require. `restrict_actions` makes use of `available`.
    """
    bound = draw(bounds())
    values = draw(tables(bound))
    laws = st.just(draw(noises(bound))) if same_variance else noises(bound)
    phases = draw(_phases(values, laws, own_actions, restrict_actions))
    variance = max(phase.rewards.variance for phase in phases if isinstance(phase.rewards, Noise))
    truth = draw(st.integers(0, len(values) - 1))
    return Case(values, bound, draw(deltas()), variance, truth, phases, draw(_seeds()))


@st.composite
def hostile_cases(draw: st.DrawFn, *, restrict_actions: bool = False) -> Case:
    """Cases with no true function, arbitrary actions, and a variance that means nothing."""
    bound = draw(bounds())
    values = draw(tables(bound))
    phases = draw(_phases(values, reward_rules(len(values), bound), False, restrict_actions))
    variance = draw(noises(bound)).variance
    return Case(values, bound, draw(deltas()), variance, None, phases, draw(_seeds()))


@st.composite
def tight_cases(draw: st.DrawFn) -> Case:
    """Cases that fill a band to the limit of its chains, for every learner but `betting`.

    The true function lies midway between two others, which are as far apart as a ball allows and
    barely inside their band.
    """
    bound = draw(bounds())
    gap = threshold(draw(st.integers(2, 3)), bound) * (1 + draw(st.floats(2**-20, 2**-6)))
    steps = draw(st.permutations([0, 1, 2]))
    values = tuple(((step * gap,),) for step in steps)
    press = Phase(LONGEST_PHASE, 0, "own", Noise(0.0, 0.0), until_drop=True)
    return Case(values, bound, draw(deltas()), 0.0, steps.index(1), (press,))


def _seeds() -> st.SearchStrategy[int]:
    return st.integers(0, 2**16)
