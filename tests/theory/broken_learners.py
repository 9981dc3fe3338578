"""Learners with one mistake each, and for every check of the report a case that exposes one."""

import math
from dataclasses import dataclass, replace
from functools import wraps

from sools import EstimatedVariance, KnownVariance, Sieved, UnknownVariance, paper
from sools.strategies import Case, Noise, Offsets, Phase


class Forgetful(UnknownVariance):
    """Starts again from the whole class every 50 rounds."""

    round = 1

    def update(self, context, action, reward):
        super().update(context, action, reward)
        self.round += 1
        if self.round % 50 == 0:
            self.__init__(self.functions, self.bound, self.delta)


class GrowingBonus(UnknownVariance):
    """Adds a bonus in ln t to each width, as a UCB rule would."""

    def width(self, context, action):
        bonus = self.bound * math.log(self.round) / 1000
        return min(super().width(context, action) + bonus, self.bound)


def safest(learner, context, available):
    """The action whose lowest value is highest."""
    lowest = learner.functions.at(context)[:, learner.members].min(axis=1)
    return max(available or range(len(lowest)), key=lowest.__getitem__)


class Pessimist(UnknownVariance):
    def act(self, context, available=None):
        return safest(self, context, available)


def sieved(kind, sieve=Sieved):
    """A factory of sieved learners that takes the settings that `kind` does."""
    return wraps(kind, updated=())(lambda *given, **settings: sieve(kind(*given, **settings)))


class LeakySieve(Sieved):
    """Lets every action pass."""

    def act(self, context, available=None):
        return safest(self.learner, context, available)


def untrue(kind, factor):
    """The learner `kind`, which states its own radii but tests with `factor` times those."""

    class Untrue(kind):
        def rejected(self):
            balls = [ball._replace(radius=factor * ball.radius) for ball in self.balls()]
            return sorted({f for ball in balls for f in ball.outside()})

    return Untrue


def never_drops(kind):
    class NeverDrops(kind):
        def update(self, context, action, reward):
            self.record(context, action, reward)

    return NeverDrops


NeverDrops = never_drops(KnownVariance)


class SkipsOddRounds(UnknownVariance):
    """Learns from every other reward only."""

    def record(self, context, action, reward, width=None):
        super().record(context, action, reward, 0.0 if self.round % 2 else width)


class OneLevel(UnknownVariance):
    """Never activates a level past the first."""

    class definition(UnknownVariance.definition):
        def levels(self, t):
            return super().levels(t)[:1]


class RisingEstimate(EstimatedVariance):
    """States each new estimate, not the least so far."""

    @property
    def variance(self):
        if self.round == 1:
            return self.bound**2
        return min(self.rules.estimate(self.round, self.least_loss(0)), self.bound**2)


class PlugInEstimate(EstimatedVariance):
    """States the least mean squared residual so far, with no margin."""

    variance = math.inf

    def record(self, context, action, reward, width=None):
        super().record(context, action, reward, width)
        self.variance = min(self.variance, self.least_loss(0) / (self.round - 1))


def lazy(kind, period, admits=True):
    """The learner `kind`, which shrinks its set once in `period` rounds."""

    class Lazy(kind):
        def update(self, context, action, reward):
            skips = self.round % period != 0
            self.lazy = skips and admits
            (self.record if skips else super().update)(context, action, reward)

    return Lazy


def scaled(kind, factor):
    """The learner `kind` with every radius multiplied by `factor`."""

    class Scaled(kind):
        def radius(self, level):
            return factor * super().radius(level)

    return Scaled


def at_one_point(values, rewards, rounds, *, truth=None, seed=0):
    """Constant functions with B = 1 and δ = 0.05. A learner that asks is told σ² = 0."""
    table = tuple(((value,),) for value in values)
    return Case(table, 1.0, 0.05, 0.0, truth, (Phase(rounds, 0, 0, rewards),), seed)


SILENCE = Noise(0.0, 0.0)
GAP = 1 / 4 + 2**-12

TIGHT_CHAINS = at_one_point((0.0, GAP, 2 * GAP), Offsets(1, (0.0,)), 2500)
"""The outer two functions are as far apart as a ball allows, and barely inside their band."""

WIDE_GAP = at_one_point((0.0, 1.0), SILENCE, 200, truth=0)
LONG_WIDE_GAP = at_one_point((0.0, 1.0), SILENCE, 6000, truth=0)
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
    """`kind` breaks a check on `case`, and the learner that it imitates breaks none."""

    kind: object
    case: Case
    imitates: object = None

    @property
    def correct(self):
        return self.imitates or self.kind.__base__


BROKEN = {
    "nesting": Broken(Forgetful, WIDE_GAP),
    "widths": Broken(GrowingBonus, NARROW_GAP),
    "optimism": Broken(Pessimist, HIDDEN_ARM),
    "sieve": Broken(sieved(UnknownVariance, LeakySieve), HIDDEN_ARM, sieved(UnknownVariance)),
    "chain": Broken(untrue(KnownVariance, 1.1), TIGHT_CHAINS),
    "count": Broken(SkipsOddRounds, TIGHT_CHAINS),
    "width sum": Broken(NeverDrops, WIDE_GAP),
    "remainder": Broken(OneLevel, NARROW_GAP),
    "count above": Broken(never_drops(paper.KnownVariance), LONG_WIDE_GAP),
    "count in band": Broken(never_drops(paper.UnknownVariance), LONG_WIDE_GAP),
    "estimate falls": Broken(RisingEstimate, QUIET_THEN_LOUD),
    "estimate covers": Broken(PlugInEstimate, LOUD),
    "coverage": Broken(untrue(UnknownVariance, 1 / 16), LOUD),
    "regret": Broken(NeverDrops, TEMPTING_ARM),
}
"""By the name of the check that must catch it."""
