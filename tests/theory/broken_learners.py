"""Learners with one mistake each, and for every check of the report a case that exposes one."""

import math
from dataclasses import dataclass, replace

from sools.core.regression import Regressions
from sools.core.survivors import whole_class

from sools import EstimatedVariance, KnownVariance, UnknownVariance
from sools.core import radii
from sools.strategies import Case, Noise, Offsets, Phase


class Forgetful(UnknownVariance):
    """Starts again from the whole class every 50 rounds."""

    def update(self, context, action, reward):
        super().update(context, action, reward)
        if self.round % 50 == 0:
            self.survivors = whole_class(self.functions, self.bound)
            self.regressions = Regressions()


class GrowingBonus(UnknownVariance):
    """Adds a bonus in ln t to each width, as a UCB rule would."""

    def width(self, context, action):
        bonus = self.bound * math.log(self.round) / 1000
        return min(super().width(context, action) + bonus, self.bound)


class Pessimist(UnknownVariance):
    """Plays the action whose lowest value is highest."""

    def act(self, context, available=None):
        offered = range(self.functions.actions) if available is None else available
        return max(offered, key=lambda action: self.survivors.at(context, action).lowest)


class LooseBall(KnownVariance):
    """Keeps functions up to 10% beyond the radius that it states."""

    def rejected(self):
        return [
            position
            for level, regression in self.regressions.by_level.items()
            if level in self.active_levels()
            for position in regression.outside(1.1 * self.radius(level))
        ]


class SkipsOddRounds(KnownVariance):
    """Learns from every other reward only."""

    def filter(self, width):
        return range(0) if self.round % 2 else super().filter(width)


class NeverDrops(KnownVariance):
    """Keeps every function."""

    def rejected(self):
        return []


class OneLevel(UnknownVariance):
    """Never activates a level past the first."""

    def active_levels(self):
        return super().active_levels()[:1]


class RisingEstimate(EstimatedVariance):
    """Takes each new estimate, not the least so far."""

    def record(self, point, reward, width):
        super().record(point, reward, width)
        loss, rounds = self.regressions.least_loss(0), self.round - 1
        estimate = radii.variance_estimate(loss, rounds, self.bound, self.estimate_log)
        self.variance = min(estimate, self.bound * self.bound)


class PlugInEstimate(EstimatedVariance):
    """Takes the mean squared residual for σ², with no margin."""

    def record(self, point, reward, width):
        super().record(point, reward, width)
        self.variance = min(self.variance, self.regressions.least_loss(0) / (self.round - 1))


def scaled(kind, factor):
    """The learner `kind` with every radius multiplied by `factor`."""

    class Scaled(kind):
        def radius(self, level):
            return factor * super().radius(level)

    return Scaled


SmallRadius = scaled(UnknownVariance, 1 / 16)


def at_one_point(values, rewards, rounds, *, truth=None, seed=0):
    """Constant functions with B = 1 and δ = 0.05. `known-variance` is told σ² = 0."""
    table = tuple(((value,),) for value in values)
    return Case(table, 1.0, 0.05, 0.0, truth, (Phase(rounds, 0, 0, rewards),), seed)


SILENCE = Noise(0.0, 0.0)
GAP = 1 / 4 + 2**-12

TIGHT_CHAINS = at_one_point((0.0, GAP, 2 * GAP), Offsets(1, (0.0,)), 1000)
"""The outer two functions are as far apart as a ball allows, and barely inside their band."""

WIDE_GAP = at_one_point((0.0, 1.0), SILENCE, 200, truth=0)
NARROW_GAP = at_one_point((0.0, 0.25), SILENCE, 200, truth=0)
LOUD = at_one_point((0.0, 1.0), Noise(1.0, 1.0), 200, truth=0, seed=4)
QUIET_THEN_LOUD = replace(
    WIDE_GAP, phases=tuple(Phase(200, 0, 0, Offsets(0, (size, -size))) for size in (0.0, 1.0))
)
TEMPTING_ARM = Case(
    (((0.5, 0.0),), ((0.5, 1.0),)), 1.0, 0.05, 0.0, 0, (Phase(5000, 0, "own", SILENCE),)
)
HIDDEN_ARM = Case(TEMPTING_ARM.values, 1.0, 0.05, 0.0, 1, (Phase(20, 0, "own", SILENCE),))


@dataclass(frozen=True)
class Broken:
    """`kind` breaks a check on `case`, and the learner that it extends breaks none."""

    kind: type
    case: Case

    @property
    def correct(self):
        return self.kind.__base__


BROKEN = {
    "nesting": Broken(Forgetful, WIDE_GAP),
    "widths": Broken(GrowingBonus, NARROW_GAP),
    "optimism": Broken(Pessimist, HIDDEN_ARM),
    "chain": Broken(LooseBall, TIGHT_CHAINS),
    "count": Broken(SkipsOddRounds, TIGHT_CHAINS),
    "width sum": Broken(NeverDrops, WIDE_GAP),
    "remainder": Broken(OneLevel, NARROW_GAP),
    "estimate falls": Broken(RisingEstimate, QUIET_THEN_LOUD),
    "estimate covers": Broken(PlugInEstimate, LOUD),
    "coverage": Broken(SmallRadius, LOUD),
    "regret": Broken(NeverDrops, TEMPTING_ARM),
}
"""By the name of the check that must catch it."""
