"""Looking for a small instance on which a learner loses the true function too often."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from proofs_check.exact import Round, TooManyStates, exact_coverage, two_point
from sools.core.learner import Learner
from sools.core.learners import Factory, build, takes

# Gaps and noise are in units of B. With powers of 1/2, sums are exact and paths merge.
GAPS = (1, 3 / 4, 1 / 2, 1 / 4)
NOISES = ((1, -1), (1, -1 / 4), (1, -1 / 16), (1 / 2, -1 / 2), (1 / 4, -1 / 4))
DELTAS = (0.5, 0.05, 1e-3, 1e-6, 1e-12, 1e-24, 1e-48)
BOUNDS = (1.0, 16.0, 1 / 16)
HORIZONS = (25, 100, 400)  # in turn, since the exact computation costs the square
ATTEMPTS, MAX_STATES = 4, 600  # exact computations for each horizon, and the size of each


@dataclass(frozen=True)
class Trial:
    """One point, where the true function 0 is at 0 and function 1 at `gap`; the same noise always.

    That meets every learner's assumptions, if it is told the noise's variance.
    """

    bound: float
    delta: float
    gap: float
    up: float
    down: float

    @property
    def values(self) -> list[list[list[float]]]:
        return [[[0.0]], [[self.gap]]]

    @property
    def variance(self) -> float:
        return -self.up * self.down

    def learner(self, factory: Factory) -> Learner:
        learner: object = build(factory, self.values, self.bound, self.delta, self.variance)
        if not isinstance(learner, Learner):
            raise ValueError(f"--radius needs a sools.Learner, not a {type(learner).__name__}")
        return learner


@dataclass(frozen=True)
class Refutation:
    trial: Trial
    rounds: int
    lost: Fraction


def _screen(factory: Factory, trial: Trial, horizon: int) -> int | None:
    """When one unlucky path loses the truth, if paths at least as unlucky have more than δ.

    Its mean reward stays just over half the gap. This only chooses what to compute exactly.
    """
    learner, up, down = trial.learner(factory), trial.up, trial.down
    rules = learner.rules
    fixes_variance = rules.assumption and not rules.estimates and not takes(factory, "variance")
    if fixes_variance and learner.variance < trial.variance:
        return None
    p, ups = down / (down - up), 0
    for n in range(1, horizon + 1):
        lucky = ups * up + (n - ups) * down > n * trial.gap / 2
        ups += not lucky
        learner.update(0, 0, down if lucky else up)
        if len(learner.members) < 2 or n % 16 == 0:
            ways = range(ups, min(n, ups + 30) + 1)
            if sum(math.comb(n, j) * p**j * (1 - p) ** (n - j) for j in ways) <= trial.delta:
                return None
            if len(learner.members) < 2:
                return None if 0 in learner.confidence_set else n
    return None


def _trials() -> Iterator[Trial]:
    for B, delta, gap, (up, down) in product(BOUNDS, DELTAS, GAPS, NOISES):
        if gap < 2 * up and (B == 1 or delta == 1e-6):  # else, the noise cannot mislead
            yield Trial(B, delta, gap * B, up * B, down * B)
    for level in range(3, 10):  # for a radius that is small only further down
        yield Trial(1.0, 0.05, 0.5**level, 1.0, -1.0)


def refute(factory: Factory) -> Refutation | None:
    """An instance with an exact probability above δ of losing the truth, if one is found."""
    done = 0
    for horizon in HORIZONS:
        found = [
            (rounds, trial)
            for trial in _trials()
            if (rounds := _screen(factory, trial, horizon) or 0) > done
        ]
        for rounds, trial in sorted(found, key=lambda each: each[0])[:ATTEMPTS]:
            plan = [Round(0, two_point(trial.up, trial.down))] * rounds
            try:
                lost = exact_coverage(trial.learner(factory), 0, plan, max_states=MAX_STATES).lost
            except TooManyStates:
                continue
            # State kept outside the learner is shared by all paths, and would spoil the figure.
            if lost > trial.delta and _screen(factory, trial, horizon) == rounds:
                return Refutation(trial, rounds, lost)
        done = horizon
    return None
