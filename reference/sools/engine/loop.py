"""The loop of `definition.paper`, on running sums. Functions go in and out by their numbers."""

from collections.abc import Callable, Collection, Hashable
from math import inf
from typing import Any

from sools.bands import LEVELS, band
from sools.definition.notation import Ball
from sools.definition.rules import Rules
from sools.engine.estimate import Estimate
from sools.engine.formulas import Formulas
from sools.engine.level import Level
from sools.engine.survivors import FULLNESS, whole_class
from sools.engine.types import Floats, Functions, Indices, Point
from sools.engine.wealth import Wealth

LONGEST_WAIT = 512  # rounds
WAITING_VALUES = 1 << 19  # that the waiting rounds of a class other than a table may hold


class Engine:
    def __init__(self, rules: Rules, functions: Functions) -> None:
        self.rules, self.functions, self.bound = rules, functions, rules.B
        self.formulas = Formulas(rules)
        self.survivors = whole_class(functions, rules.B)
        self.t = 1
        self.levels: dict[int, Level] = {}  # each from the first round that it admits
        # A round of width 0 adds no distance, and the same loss to every survivor.
        self.common_rounds, self.common_loss = 0, 0.0
        self.estimate = Estimate(rules, self.formulas) if rules.estimates else None
        self.wealth = Wealth(rules, self.survivors) if rules.bets else None
        self.due: dict[Level, None] = {}  # the levels that could drop a function now
        self.next_chores = 1.0
        self._by_band: dict[int, list[Level]] = {}

    @property
    def members(self) -> Indices:
        return self.survivors.members

    @property
    def variance(self) -> float:
        return self.estimate.settle() if self.estimate else self.rules.first_variance()

    def confidence_set(self) -> tuple[int, ...]:
        return self.survivors.as_tuple()

    def act(self, context: Any) -> int:
        return self.survivors.act(context)

    def optimistic_values(self, context: Any) -> list[float]:
        return self.survivors.optimistic_values(context)

    def width(self, context: Any, action: int) -> float:
        return self.survivors.at(context, action).width

    def record(self, context: Any, action: int, reward: float, width: float | None) -> None:
        point = self.survivors.at(context, action)
        above, spread = reward - point.lowest, point.spread
        if not -self.bound <= above <= spread + self.bound:
            self.functions.check_reward(reward, point.column, self.bound)
        played = point, reward
        if self.wealth:
            self.wealth.bet(point, reward, self.t)
        if self.estimate:
            self.estimate.waiting.append(played)
        if spread or width:
            levels = point.levels
            if levels is None or width is not None:
                levels = self._admitting(point, width)
            square = spread * spread
            # The most by which two survivors' squared errors differ, or a little more.
            drift = spread * (abs(above) + abs(above - spread))
            for level in levels:
                level.waiting.append(played)
                level.mass = mass = level.mass + square
                level.lead = lead = level.lead - drift
                if mass > level.any_safe and (lead <= 0 or mass > level.safe) and level.settle():
                    self.due[level] = None
        else:
            self.common_rounds += 1
            self.common_loss += above * above
        self.t += 1
        if self.t >= self.next_chores:
            self._chores()

    def rejected(self, radius: Callable[[int], float] | None) -> list[int]:
        """The survivors that fail some test. Without a `radius` to ask, rules must be steady."""
        slots = self.wealth.exposed() if self.wealth and self.wealth.room <= 0 else []
        if radius:
            slots += self._test_all(radius)
        elif self.due:
            slots += self._test_due()
        return slots and self.survivors.numbers[sorted(set(slots))].tolist()

    def drop(self, functions: Collection[int]) -> None:
        survivors, slots = self.survivors, self.survivors.slots(list(functions))
        survivors.drop(slots)
        if not len(survivors.live):
            self.levels, self.due = {}, {}
        for part in self._parts():
            part.drop(slots)
        for level in self.levels.values():  # a new centre may see a function outside
            if level.mass > level.safe:
                self.due[level] = None
        if len(survivors.live) < FULLNESS * len(survivors.numbers):
            self._settle()
            for part in self._parts():
                part.compact(survivors.live)
            survivors.compact()

    def least_loss(self, i: int) -> float:
        level = self.levels.get(i)
        if level and level.waiting:
            level.settle()
        common = self.common_loss if self.common_rounds and self.rules.admits(i, 0.0) else 0.0
        return common + level.least_loss if level else common

    def radius(self, i: int) -> float:
        return self.formulas.rules.radius(i, self.t, self.least_loss(i), self.variance)

    def ball(self, i: int, centre: int | None) -> Ball:
        survivors, radius, common = self.survivors, self.radius(i), self.rules.admits(i, 0.0)
        level = self.levels.get(i) or Level(i, survivors)
        slot = level.centre if centre is None else survivors.slots([centre])[0]
        return Ball(
            level=i,
            rounds=level.rounds + common * self.common_rounds,
            centre=survivors.numbers.item(slot),
            least_loss=self.least_loss(i),
            radius=radius,
            functions=survivors.members,
            losses=level.all_losses()[survivors.live] + common * self.common_loss,
            distances=level.past.distances(slot)[survivors.live],
        )

    def log_wealth(self) -> Floats | None:
        return self.wealth.settle()[self.survivors.live] if self.wealth else None

    def essence(self) -> Hashable:
        self._settle()
        live, state = self.survivors.live, list[Hashable]([self.t, self.confidence_set()])
        for i, level in sorted(self.levels.items()):
            state += [i, level.all_losses()[live].tobytes(), level.past.essence()]
        if any(self.rules.admits(i, 0.0) for i in self.rules.levels(self.t + 1)):
            state.append(self.common_loss)
        if self.estimate:
            state += [self.variance, self.estimate.fitted_losses(self.survivors).tobytes()]
        if bets := self.wealth:
            state += [bets.logs[live].tobytes(), bets.losses[live].tobytes(), bets.common_loss]
        return tuple(state)

    def _admitting(self, point: Point, width: float | None) -> list[Level]:
        """The levels, active yet or not, that admit a round of this width, or the point's own."""
        width = point.width if width is None else width
        if point.levels is not None and width == point.width:
            return point.levels
        self.survivors.remember(point)
        key = band(width, self.bound)
        levels = self._by_band.get(key) if self.rules.steady else None
        if levels is None:
            numbers = [i for i in range(LEVELS) if self.rules.admits(i, width)]
            self.levels |= {i: Level(i, self.survivors) for i in numbers if i not in self.levels}
            levels = self._by_band[key] = [self.levels[i] for i in numbers]
        if width == point.width:
            point.levels = levels
        return levels

    def _test_due(self) -> list[int]:
        slots: list[int] = []
        due, self.due = self.due, {}
        for level in due:
            if not level.settle():
                continue
            radius = self.radius(level.number)
            found = level.outside(radius)
            if self.estimate:
                # The radius may fall, but no faster than 1/(t − 1). Half the room is kept for that.
                floor = min(radius, (radius + level.mass - level.discount) / 2)
                level.set_floor(floor, 1 + (self.t - 1) * (radius / floor if floor > 0 else 1))
                self.next_chores = min(self.next_chores, level.expires)
            else:
                level.set_floor(radius)
            if found:  # the level stays due until they are dropped
                self.due[level] = None
                slots += found if level.number in self.rules.levels(self.t) else []
        return slots

    def _test_all(self, radius: Callable[[int], float]) -> list[int]:
        slots: list[int] = []
        for i in self.rules.levels(self.t):
            if i >= LEVELS:
                raise ValueError(f"level {i} is past the limit of {LEVELS - 1}")
            if level := self.levels.get(i):
                if level.waiting:
                    level.settle()
                slots += level.outside(radius(i))
        return slots

    def _chores(self) -> None:
        """Keep memory bounded, and withdraw the floors that have expired."""
        wait = LONGEST_WAIT
        if self.functions.rows is None:
            wait = min(wait, 1 + WAITING_VALUES // (self.functions.size * self.functions.actions))
        self.next_chores = self.t + wait
        for part in self._parts():
            if len(part.waiting) >= wait:
                part.settle()
        for level in self.levels.values():
            level.past.tidy()
            if self.t >= level.expires:
                level.set_floor(-inf)
                self.due[level] = None
            self.next_chores = min(self.next_chores, level.expires)

    def _parts(self) -> list[Level | Estimate | Wealth]:
        return [part for part in (*self.levels.values(), self.estimate, self.wealth) if part]

    def _settle(self) -> None:
        for part in self._parts():
            part.settle()

    def __getstate__(self) -> dict[str, Any]:
        self._settle()
        return vars(self)
