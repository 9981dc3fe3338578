"""Learners that a user might ask about, by the verdict that each must get."""

import math
import random
from dataclasses import dataclass
from functools import partial

import numpy as np

import sools
from sools import paper
from sools.definition import tight
from sools.definition.paper import Algorithm1

Ols, Known = sools.OptimisticLeastSquares, sools.KnownVariance
Estimated, Unknown = sools.EstimatedVariance, sools.UnknownVariance


def changed(kind, change):
    """A subclass whose radius is `change(self, level, the usual radius)`."""

    class Changed(kind):
        def radius(self, level):
            return change(self, level, super().radius(level))

    return Changed


def ruled(base, **rules):
    """A learner with rules of its own, which differ from `base` in these members."""
    return type("Ruled", (sools.Learner,), {"definition": type("Own", (base,), rules)})


def with_factor(of_variance):
    class Factor(Known):
        def radius(self, level):
            events = self.functions.size * (level + 1) * (level + 2)
            factor = self.bound**2 / 2**level + of_variance * self.variance
            return factor * math.log(events / self.delta)

    return Factor


# Covered


Doubled = changed(Unknown, lambda self, i, r: 2 * r)
DoubledBetting = changed(sools.Betting, lambda self, i, r: 2 * r)
Rewritten = with_factor(9)
Growing = changed(Estimated, lambda self, i, r: r * (1 + np.log(self.round)))
Branching = changed(Known, lambda self, i, r: r if i < 2 or self.round > 50 else 1.5 * r)
Floored = changed(Unknown, lambda self, i, r: max(r, np.float64(0.1) * self.bound**2))
OnlyLevelOne = changed(Unknown, lambda self, i, r: r if i == 1 else math.inf)
SmallWhereInactive = changed(Unknown, lambda self, i, r: r if i else 0)
LargerC = partial(paper.EstimatedVariance, constant=10)
LargerCPrime = partial(paper.UnknownVariance, constant=8.5)
FixedVariance = partial(Known, variance=0.25)
Cautious = ruled(
    tight.EstimatedVariance,
    estimate=lambda s, t, V: 2 * (V + 9 * s.B**2 * s.log(2 * s.N)) / (t - 1),
)


class Scaled(Ols):
    def __init__(self, values, bound, delta=0.05, scale=1.25):
        super().__init__(values, bound, delta)
        self.scale = scale

    def radius(self, level):
        return self.scale * super().radius(level)


class OneK(Unknown):
    def radius(self, level):
        tau = self.bound * 0.5 ** (level - 1)
        L = math.log(self.functions.size * level * (level + 1) * 12 / self.delta)
        return self.least_loss(level) / 4 + 2 * tau * (4 * tau + self.bound) * L


@dataclass(frozen=True)
class AnytimeRules(Algorithm1):
    variance: float

    def first_variance(self):
        return self.variance

    def radius(self, i, t, W, variance):
        return (10 * variance + 2 * self.tau(i) * self.B) * self.log(2 * self.N * t * (i + 1) ** 2)


class Anytime(sools.Learner):
    definition = AnytimeRules


def fixed_anytime(values, bound, delta):
    return Anytime(values, bound, delta, variance=0.01)  # whose rules declare no assumption


Quiet = ruled(tight.EstimatedVariance, estimates=False, first_variance=lambda self: 0.01)


def half_delta(values, bound, delta):
    return Unknown(values, bound, delta / 2)


# Refuted


Talking = changed(Ols, lambda self, i, r: print(r) or 0)
FourSigma = with_factor(4)
PaperFourSigma = changed(
    paper.KnownVariance,
    lambda s, i, r: (s.bound**2 / 2**i + 4 * s.variance) * s.rules.L(i, s.round),
)
TwoFifths = changed(Unknown, lambda self, i, r: 0.4 * r)
SmallerCPrime = partial(paper.UnknownVariance, constant=1)
SmallerScale = partial(Scaled, scale=0.5)
BoldEstimate = changed(Estimated, lambda self, i, r: r / 4)
BoldBetting = changed(sools.Betting, lambda self, i, r: r / 4)
NoEstimate = ruled(tight.EstimatedVariance, estimate=lambda self, t, V: 0.0)
Hasty = ruled(
    tight.Betting, log=lambda self, events: math.log(events / self.delta) if events != 2 else 0.1
)
ZeroInOneRound = changed(Ols, lambda self, i, r: 0 if self.round == 7 else r)
ZeroAtOneLevel = changed(Unknown, lambda self, i, r: 0 if i == 4 else r)
Capped = changed(Ols, lambda self, i, r: min(r, 50 * self.bound**2))
WrongUnits = changed(Ols, lambda self, i, r: r / self.bound)
RoundedAway = changed(Ols, lambda self, i, r: r + 1e30 - 1e30)  # the usual radius, over the reals


class Unfiltered(Known):
    def filter(self, width):
        return range(64)


class Counting(Ols):
    calls = 0

    def radius(self, level):
        self.calls += 1
        return super().radius(level) / self.calls


class Greedy(Ols):
    def update(self, context, action, reward):
        super().update(context, action, reward)
        self.drop([f for f in self.confidence_set if f != self.ball(0).centre])


def ignores_delta(values, bound, delta):
    return Ols(values, bound)


def understates(values, bound, delta, variance):
    return Known(values, bound, delta, variance=variance / 4)


# Unsettled: valid or nearly so, but with no proof


AlmostOurs = changed(Unknown, lambda self, i, r: 0.999 * r)
SlightlySmallerC = partial(paper.EstimatedVariance, constant=6)
SlightlySmallerCPrime = partial(paper.UnknownVariance, constant=7.9)


class Narrower(Unknown):
    def filter(self, width):
        return [level for level in super().filter(width) if level < 5]


def fixed_bound(values, bound, delta):
    return Ols(values, 1.0, delta)


# Unsettled: state that the paths would share, so that a figure would mean nothing


Random = changed(Ols, lambda self, i, r: r * random.uniform(0.1, 0.6))


class Gambler(Ols):
    """Valid: it spends half of δ on a coin."""

    def __init__(self, values, bound, delta):
        super().__init__(values, bound, delta / 2)
        self.bold = random.random() < delta / 2

    def radius(self, level):
        return 0 if self.bold else super().radius(level)


class Memoised(Ols):
    """Valid for the first δ that a process uses."""

    known = {}  # noqa: RUF012

    def radius(self, level):
        return self.known.setdefault(level, super().radius(level))


def counts_in_a_closure(values, bound, delta):
    """Valid, as `calls` keeps step with the rounds. But copies of one learner share it."""
    calls = []

    class Closed(Ols):
        def update(self, context, action, reward):
            calls.append(None)
            super().update(context, action, reward)

        def radius(self, level):
            return super().radius(level) * (1 if len(calls) < self.round else 0)

    return Closed(values, bound, delta)


def bold_with_a_closure(values, bound, delta):
    """Invalid, but its copies would go on differently."""
    calls = []
    return changed(Ols, lambda self, i, r: calls.append(i) or r / len(calls))(values, bound, delta)


# Cannot run


class Exiting(Ols):
    def radius(self, level):
        raise SystemExit(0)


Broken = changed(Ols, lambda self, i, r: r / i)


def sieved(values, bound, delta):
    return sools.Sieved(Ols(values, bound, delta))


def other_values(values, bound, delta):
    return Ols([[[0.0]], [[0.5]]], bound, delta)
