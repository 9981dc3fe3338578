"""A learner: checks of its input, around its rules and the engine that runs them."""

import copy
import math
from collections.abc import Collection, Hashable, Iterable
from typing import Any, ClassVar, Protocol, Self

from numpy.typing import ArrayLike

from sools.bands import LEVELS
from sools.core import checks
from sools.core.checks import Floats, Indices
from sools.core.functions import FunctionClass, Table
from sools.core.plain import Plain
from sools.definition.notation import Ball
from sools.definition.rules import Rules
from sools.engine.loop import Engine


class EmptyConfidenceSet(RuntimeError):
    """Every function has been dropped: evidence against the learner's assumptions."""

    def __str__(self) -> str:
        return "the confidence set is empty: the rewards contradict the learner's assumptions"


_SETTINGS = {"variance": checks.variance, "constant": checks.constant}


class Player(Protocol):
    """Anything that plays as a learner does."""

    @property
    def confidence_set(self) -> Iterable[int]: ...
    def act(self, context: Any, /) -> int: ...
    def width(self, context: Any, action: int, /) -> float: ...
    def update(self, context: Any, action: int, reward: float, /) -> object: ...


class Learner:
    """Optimistic least squares over a finite class, by the rules in a subclass's `definition`.

    `values` is a table `[function][context][action]` or a `FunctionClass`. `bound` is B, which
    limits both the noise and the gap between two functions at a point. `delta` is δ, the
    probability with which the true function may ever be dropped. `settings` go to the rules.
    """

    definition: ClassVar[type[Rules]]
    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "definition" in vars(cls) and "name" not in vars(cls):
            cls.name = vars(cls.definition).get("name", cls.__name__)

    def __init__(
        self, values: ArrayLike | FunctionClass, bound: float, delta: float = 0.05, **settings: Any
    ) -> None:
        if not hasattr(self, "definition"):
            raise TypeError(f"{type(self).__name__} needs a `definition`: a subclass of Rules")
        self.bound = checks.bound(bound)
        self.delta = checks.delta(delta)
        self.functions = values if isinstance(values, FunctionClass) else Table(values)
        self.functions.check_bound(self.bound)
        settings |= {key: _SETTINGS[key](settings[key]) for key in _SETTINGS if key in settings}
        self.rules = self.definition(self.functions.size, self.bound, self.delta, **settings)
        if type(self).filter is not Learner.filter:  # so that all who read the rules see it
            vars(self.rules).update(admits=self._admits, steady=False)
        self._engine: Engine | Plain = Engine(self.rules, self.functions)
        self._emptied = False

    @property
    def confidence_set(self) -> tuple[int, ...]:
        """The functions of G_t, ascending."""
        return self._engine.confidence_set()

    @property
    def members(self) -> Indices:
        """`confidence_set` as an array. It is the same object until the set changes."""
        return self._engine.members

    @property
    def round(self) -> int:
        """t, the round whose reward comes next. After k updates it is k + 1."""
        return self._engine.t

    @property
    def variance(self) -> float:
        """The σ² in Algorithm 1's radius in this round, given or estimated. Otherwise B²."""
        return self._engine.variance

    @property
    def overridden(self) -> bool:
        """Whether `radius` is not that of the rules."""
        return getattr(self.radius, "__func__", None) is not _RADIUS

    @property
    def guaranteed(self) -> bool:
        """Whether coverage and a regret bound are proved for this very learner."""
        rules = self.rules
        large_enough = getattr(rules, "constant", 0) >= rules.least_constant
        changed = self.overridden or type(self).filter is not Learner.filter
        return large_enough and not changed and rules.regret(2, 1) is not None

    def act(self, context: Any, available: Iterable[int] | None = None) -> int:
        """The optimistic action, the lowest on a tie. Changes nothing."""
        if available is None and not self._emptied:
            return self._engine.act(context)
        optimistic = self.optimistic_values(context)
        return max(checks.available(available, len(optimistic)), key=optimistic.__getitem__)

    def width(self, context: Any, action: int) -> float:
        """ω: max − min of f(context, action) over G_t, capped at B. Changes nothing."""
        return self._running().width(context, action)

    def update(self, context: Any, action: int, reward: float) -> None:
        """Learn from the reward of any action, and go from G_t to G_{t+1}."""
        self.record(context, action, reward)
        if rejected := self.rejected():
            self.drop(rejected)

    def radius(self, level: int) -> float:
        """β_i in the current round. Override this to try other constants."""
        return self._engine.radius(level)

    def filter(self, width: float) -> Collection[int]:
        """The levels, active yet or not, that learn from a round of this width. Overridable too."""
        return [i for i in range(LEVELS) if self.definition.admits(self.rules, i, width)]

    # The rest opens up a round, for the judge, `explain` and learners that skip a step.

    def optimistic_values(self, context: Any) -> list[float]:
        """U_t(context, a), for each action a."""
        return self._running().optimistic_values(context)

    def record(self, context: Any, action: int, reward: float, width: float | None = None) -> None:
        """Take in a round, under its own width or the one given. Nothing is dropped yet."""
        if self._emptied:
            raise EmptyConfidenceSet
        if type(reward) is not float or reward - reward:  # a finite float needs no more checks
            reward = checks.real(reward, "reward")
        self._engine.record(context, action, reward, width)

    def least_loss(self, level: int) -> float:
        """W_i, the loss of the level's centre."""
        return self._running().least_loss(level)

    def ball(self, level: int, centre: int | None = None) -> Ball:
        """The level's test of the present set, around its centre or any other survivor."""
        ball = self._running().ball(level, centre)
        return ball._replace(radius=self.radius(level)) if self.overridden else ball

    def balls(self) -> list[Ball]:
        """The ball of each active level."""
        return [self.ball(level) for level in self.rules.levels(self.round)]

    def log_wealth(self) -> Floats | None:
        """ln K of each survivor, in the order of `confidence_set`, if the learner bets."""
        return self._engine.log_wealth()

    def rejected(self) -> list[int]:
        """The survivors that fail some test, ascending."""
        trusted = self.rules.steady and not self.overridden
        return self._engine.rejected(None if trusted else self._checked_radius)

    def drop(self, functions: Collection[int]) -> None:
        """Remove these survivors."""
        if len(functions):
            self._engine.drop(functions)
            self._emptied = not len(self._engine.members)

    def plain(self) -> Self:
        """Make a new learner run on the definition alone, which is slow. Returns the learner."""
        if self.round != 1:
            raise ValueError("a learner can go over to the definition only before its first update")
        self._engine = Plain(self.rules, self.functions)
        return self

    def essence(self) -> Hashable:
        """Equal for two copies only if their sums are, so that they will go on alike."""
        return self._engine.essence()

    def _running(self) -> Engine | Plain:
        if self._emptied:
            raise EmptyConfidenceSet
        return self._engine

    def _checked_radius(self, level: int) -> float:
        radius = self.radius(level)
        return radius if radius == math.inf else checks.real(radius, f"level {level}'s radius")

    def _admits(self, level: int, width: float) -> bool:
        return level in self.filter(width)

    def __copy__(self) -> Self:
        # A shallow copy would share the running sums, and corrupt both learners.
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        survivors = f"{len(self.members):,} of {self.functions.size:,} functions left"
        return f"<{self.name} in round {self.round:,}: {survivors}>"


_RADIUS = Learner.radius
