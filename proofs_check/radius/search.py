"""Looking for a small instance on which a learner loses the true function too often."""

import copy
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product
from typing import Any, NamedTuple

from sools.core.learner import Learner
from sools.core.learners import Factory, build, takes

# Gaps and noise are in units of B. With powers of 1/2, sums are exact and paths merge.
GAPS = (1, 3 / 4, 1 / 2, 1 / 4)
NOISES = ((1, -1), (1, -1 / 4), (1, -1 / 16), (1 / 2, -1 / 2), (1 / 4, -1 / 4))
DELTAS = (0.5, 0.05, 1e-3, 1e-6, 1e-12, 1e-24, 1e-48)
BOUNDS = (1.0, 16.0, 1 / 16)
HORIZONS = (0, 25, 100, 400)  # in turn, since the exact computation costs the square
ATTEMPTS = 4  # for each horizon
REPLAYS = 20  # that must all lose f*: a learner with a coin of its own has no exact figure


class Trial(NamedTuple):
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
        built: object = build(factory, self.values, self.bound, self.delta, self.variance)
        if not isinstance(built, Learner):
            raise TypeError(f"it must build a sools.Learner, not a {type(built).__name__}")
        if built.functions.at(0).tolist() != [[0, self.gap]]:
            raise ValueError("it must build a learner for the values that it is given")
        return built


def promised(factory: Factory, rules: Any, kind: Any, told: Any) -> Any:
    """The σ² that a learner may rely on, when `told` is on offer. Its rules are of this `kind`."""
    if takes(factory, "variance"):
        return told
    if "variance" in kind.__dataclass_fields__:
        own = rules.variance
    else:
        own = rules.B**2 if rules.estimates else rules.first_variance()
    fixed = getattr(factory, "keywords", {}).get("variance")
    return own if fixed is None else fixed


def _trials() -> Iterator[Trial]:
    for B, delta, gap, (up, down) in product(BOUNDS, DELTAS, GAPS, NOISES):
        if gap < 2 * up and (B == 1 or delta == 1e-6):  # else, the noise cannot mislead
            yield Trial(B, delta, gap * B, up * B, down * B)
    for level in range(3, 10):  # for a radius that is small only further down
        yield Trial(1.0, 0.05, 0.5**level, 1.0, -1.0)


def _unlucky(factory: Factory, trial: Trial, horizon: int) -> list[float]:
    """Rewards that lose the truth, if those with at least their mean have a chance above δ.

    The mean stays just over half the gap. This only chooses what to compute exactly.
    """
    learner, up, down = trial.learner(factory), trial.up, trial.down
    if promised(factory, learner.rules, type(learner.rules), trial.variance) < trial.variance:
        return []
    p, ups, rewards = down / (down - up), 0, []
    for n in range(1, horizon + 1):
        lucky = ups * up + (n - ups) * down > n * trial.gap / 2
        ups += not lucky
        rewards.append(down if lucky else up)
        learner.update(0, 0, rewards[-1])
        if (dropped := len(learner.members) < 2) or n % 16 == 0:
            ways = range(ups, min(n, ups + 30) + 1)
            if sum(math.comb(n, j) * p**j * (1 - p) ** (n - j) for j in ways) <= trial.delta:
                break
            if dropped:
                return [] if 0 in learner.confidence_set else rewards
    return []


def _course(learner: Learner, rewards: list[float], copying: bool) -> list[object]:
    """Each round's radii and set. Copying changes them only if some state is not in the learner."""
    course: list[object] = []
    for reward in rewards:
        if copying:
            learner, sibling = copy.deepcopy(learner), learner
            sibling.update(0, 0, 0.0)
        course += [ball.radius for ball in learner.balls()]
        learner.update(0, 0, reward)
        course.append(learner.confidence_set)
    return course


def suspects(factory: Factory) -> Iterator[tuple[Trial, int]]:
    """Instances that are worth an exact computation, each with its number of rounds."""
    for shortest, horizon in pairwise(HORIZONS):
        found = []
        for trial in _trials():
            with suppress(Exception):  # a learner may refuse some instances, or to be copied
                if len(rewards := _unlucky(factory, trial, horizon)) > shortest:
                    found.append((rewards, trial))
        for rewards, trial in sorted(found, key=lambda each: len(each[0]))[:ATTEMPTS]:
            with suppress(Exception):
                alone, copied = (_course(trial.learner(factory), rewards, c) for c in (False, True))
                replays = (_unlucky(factory, trial, horizon) for _ in range(REPLAYS))
                if alone != copied or any(each != rewards for each in replays):
                    return
                yield trial, len(rewards)
