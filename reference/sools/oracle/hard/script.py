"""A run that is written while the reference plays it. Values and rewards are in units of B.

Functions have roles. `c` ends as the centre, and `g` and `h` are bystanders. The twins `f` and `e`
differ only once they are sharpened: `f` then ends just outside the test, and `e` just inside.
"""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

from sools.core.checks import Floats
from sools.core.functions import FunctionClass
from sools.core.learner import Learner
from sools.definition import wealth

LONGEST = 4_860  # rounds, which leaves room for a tail within the protocol's 5,000
WEALTH = -1  # the wealth test, among the levels
TWINS = {"f": 1, "e": -1}  # the side of the edge on which each ends

Point = dict[str, float]  # values by role; a role that is left out has 0


def at(**values: float) -> Point:
    return {"e": values.get("f", 0.0)} | values


class Block(NamedTuple):
    """Rounds at one point, with the rewards in turn."""

    point: Point
    rewards: tuple[float, ...]
    rounds: int

    def played(self) -> Iterator[float]:
        return islice(cycle(self.rewards), self.rounds)


class Missed(Exception):
    """The reference did not do what the situation needs."""


class TooLong(Missed):
    """The situation needs more rounds than a case may have."""


@dataclass(frozen=True)
class Situation:
    """A program for a script, and the settings under which it is played."""

    program: Callable[["Script"], object]
    cast: Sequence[str] = "cfe"  # the role of each function
    gap: float = 1  # of the twins from the centre, which picks the level that decides
    by_wealth: bool = False  # the wealth test decides instead
    other_gap: float = 0  # picks a second level
    ordered: bool = False  # the functions keep the order of the cast
    cold: bool = False  # the program calls `warm_up` itself
    delta: float | None = None
    bound: float | None = None
    variance: float | None = None  # over B²
    constant: float | None = None  # over the reference's own
    margin: float = 2e-7  # of the twins from a ball's edge, over its radius
    layout: tuple[int, int] | None = None  # contexts and actions

    @property
    def name(self) -> str:
        other = f" and {self.other_gap:g}" * bool(self.other_gap)
        test = ", by wealth" * self.by_wealth
        return f"{self.program.__name__.replace('_', ' ')}, gap {self.gap:g}{other}{test}"


class Script:
    """The learner has always recorded the last round, and not yet taken the step after it."""

    def __init__(
        self,
        situation: Situation,
        new: Callable[[FunctionClass], Learner],
        tolerance: float,
        patience: int,
    ) -> None:
        self.situation, self.gap, self.tolerance = situation, situation.gap, tolerance
        self._new: Callable[[], Learner] = lambda: new(AnyValues(len(situation.cast)))
        self.learner = self._new()
        self.rules = self.learner.rules
        self.blocks: list[Block] = []
        self.patience = patience  # the quiet rounds of `warm_up`
        self.spent = 0  # rounds played, trials included
        self._twins = {f for f, role in enumerate(situation.cast) if role in TWINS}

    def level(self, width: float) -> int:
        """The deepest level that admits a width."""
        levels = self.rules.levels(LONGEST)
        admitting = [i for i in levels if self.rules.admits(i, width * self.rules.B)]
        require(bool(admitting))
        return admitting[-1]

    def deciding_test(self, gap: float | None = None) -> int:
        return WEALTH if self.situation.by_wealth else self.level(gap or self.gap)

    def warm_up(self) -> None:
        """Let an estimate settle, or make the bettors lose, so that a level decides a drop."""
        self.play(at(), 0, rounds=self.patience)
        if self.rules.bets and self.patience:
            # The lead changes hands in every round, so each bet is on the wrong side.
            size = len(self.learner.members)
            taken = self.gap, self.situation.other_gap
            gap = next(g for g in (1 / 2, 1 / 4, 1 / 8) if not any(g / 2 < x <= g for x in taken))
            point = dict.fromkeys(self.situation.cast, gap) | {"c": 0.0}
            self.play(point, gap / 4 - 1 / 2)
            self.play(point, gap + 1, -1, rounds=self.patience // 6 * 2)
            self.play(point, 3 * gap / 4 + 1 / 2)
            require(len(self.learner.members) == size)

    def play(self, point: Point, *rewards: float, rounds: int | None = None) -> int:
        """Add a block, and return its number."""
        block = Block(point, rewards, len(rewards) if rounds is None else rounds)
        self._run(self.learner, block)
        self.blocks.append(block)
        return len(self.blocks) - 1

    def until(self, role: str, point: Point, *rewards: float) -> int:
        """Add a block that ends as soon as some test rejects the role."""
        rounds = self._run(self.learner, Block(point, rewards, LONGEST), role)
        self.blocks.append(Block(point, rewards, rounds))
        return len(self.blocks) - 1

    def room(self, role: str, point: Point, *rewards: float) -> int:
        """The rounds that `until` would take."""
        return self._run(copy.copy(self.learner), Block(point, rewards, LONGEST), role)

    def edge(self, *rewards: float, **bystanders: float) -> None:
        """The usual ending: the twins stray from the centre until they are on the edge."""
        self.sharpen(self.until("f", at(f=self.gap, **bystanders), *(rewards or [0])))

    def objections(self, role: str) -> set[int]:
        """The tests that reject a role now."""
        f, learner = self.number(role), self.learner
        levels = {ball.level for ball in learner.balls() if f in ball.outside()}
        return levels | ({WEALTH} if self.rules.bets and self.log_wealth(role) >= 0 else set())

    def number(self, role: str) -> int:
        """The function that has a role, which must still be in the set."""
        f = self.situation.cast.index(role)
        require(f in self.learner.confidence_set)
        return f

    def sharpen(self, number: int, gap: float | None = None) -> None:
        """Move the twins inwards in one block, so that the step to come is on a knife's edge."""
        test = self.deciding_test(gap)
        require(test in self.objections("f"))
        block = self.blocks[number]
        values = self._solve_wealth(number) if test == WEALTH else self._solve_radius(block, test)
        self.blocks[number] = block._replace(point=block.point | values)

    def _solve_radius(self, block: Block, level: int) -> Point:
        """The radius does not depend on the twins, and their distances are linear in gap²."""
        ball, unit = self.learner.ball(level), self.rules.B**2
        role = self.situation.cast[ball.centre]
        require(block.rounds > 0 and role not in TWINS and self._is_tightest(level))
        centre, values = block.point.get(role, 0), {}
        margin = self._margin(self.situation.margin, 10) * (unit + ball.radius)
        for twin, side in TWINS.items():
            place, old = self.learner.confidence_set.index(self.number(twin)), block.point[twin]
            excess = max(list(ball.distances)[place] - ball.radius - side * margin, 0)
            square = (old - centre) ** 2 - excess / (block.rounds * unit)
            require(square > 0)
            new = values[twin] = centre + math.copysign(math.sqrt(square), old - centre)
            gain = sum((old - r) ** 2 - (new - r) ** 2 for r in block.played()) * unit
            require(list(ball.losses)[place] - gain > ball.least_loss)  # it is still no centre
        width = np.ptp(self._column(block.point | values))
        require(self.rules.admits(level, min(width, self.rules.B)))
        return values

    def _is_tightest(self, level: int) -> bool:
        """Whether every other test passes `f` once it is back on this level's edge."""
        place = self.learner.confidence_set.index(self.number("f"))
        excess = {b.level: list(b.distances)[place] - b.radius for b in self.learner.balls()}
        return WEALTH not in self.objections("f") and max(excess.values()) == excess[level]

    def _solve_wealth(self, number: int) -> Point:
        """The secant method on the twins' value, replaying from the block on."""
        require(self.objections("f") == {WEALTH})
        start, (block, *rest) = self._new(), self.blocks[number:]
        for earlier in self.blocks[:number]:
            self._run(start, earlier)
        value, excess = block.point["f"], self.log_wealth("f")
        step = value / (4 * block.rounds)
        for _ in range(12):
            value, learner = value - step, copy.copy(start)
            for later in block._replace(point=block.point | at(f=value)), *rest:
                self._run(learner, later)
            previous, excess = excess, self.log_wealth("f", learner)
            require(previous != excess)
            slope = (previous - excess) / step
            step = excess / slope
            if abs(excess) < 1e-8:
                margin = self._margin(1e-6, 200)
                highest = block.point["f"]
                return {t: min(value + side * margin / slope, highest) for t, side in TWINS.items()}
            require(0 < value - step <= block.point["f"])
        raise Missed

    def log_wealth(self, role: str, learner: Learner | None = None) -> float:
        """ln K, less its limit."""
        learner = learner or self.learner
        logs, f = learner.log_wealth(), self.number(role)
        assert logs is not None
        return float(logs[learner.confidence_set.index(f)]) - wealth.limit(self.rules)

    def _margin(self, least: float, tolerances: float) -> float:
        """How far from an edge the twins end: more than the judge puts down to rounding."""
        return max(least, tolerances * self.tolerance)

    def _column(self, point: Point) -> Floats:
        return np.array([point.get(role, 0.0) * self.rules.B for role in self.situation.cast])

    def _run(self, learner: Learner, block: Block, role: str | None = None) -> int:
        """Play a block, or only until the role is rejected. The twins are never dropped."""
        context, start = self._column(block.point)[None], learner.round
        awaited = None if role is None else self.number(role)
        rejected = learner.rejected()
        try:
            for reward in islice(block.played(), LONGEST + 1 - start):
                if rejected:
                    learner.drop([f for f in rejected if f not in self._twins])
                    require(len(learner.members) > 0)
                learner.record(context, 0, reward * self.rules.B)
                rejected = learner.rejected()
                if awaited in rejected:
                    return learner.round - start
        finally:
            self.spent += learner.round - start
        if role is not None or learner.round - start < block.rounds:
            raise TooLong
        return block.rounds


def require(condition: bool) -> None:
    if not condition:
        raise Missed


class AnyValues(FunctionClass):
    """A class with one action, whose context is the values themselves."""

    def __init__(self, size: int) -> None:
        self.size, self.actions = size, 1

    def evaluate(self, context: Any) -> Floats:
        values: Floats = context
        return values

    def column(self, context: Any, action: Any, bound: float = math.inf) -> Floats:
        values: Floats = context[0]
        return values
