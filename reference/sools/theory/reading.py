"""A look inside a learner between `record` and `drop`: what each level says, and why."""

from dataclasses import dataclass

import numpy as np

from sools.core.checks import Floats
from sools.core.learner import Learner
from sools.core.learners import Betting, UnknownVariance

WEALTH = -1
"""Stands for the wealth test where a level is expected."""


@dataclass(frozen=True)
class Reading:
    """One active level. Arrays and `centre` go by position among the learner's survivors."""

    level: int
    rounds: int  # that it has admitted, apart from Algorithm 1's rounds of width 0
    losses: Floats
    centre: int
    distances: Floats
    radius: float


def read_level(learner: Learner, level: int) -> Reading:
    common, radius = learner.regressions.common_loss, learner.radius(level)
    regression = learner.regressions.by_level.get(level)
    if regression is None:
        zeros = np.zeros(len(learner.survivors.indices))
        return Reading(level, 0, zeros + common, 0, zeros, radius)
    distances = regression.distances(regression.centre).copy()
    rounds = sum(regression.visits.values())
    return Reading(level, rounds, regression.losses + common, regression.centre, distances, radius)


def best_k(learner: Learner, level: int) -> int | None:
    """The k that gives Algorithm 2's radius at this level; other learners have none."""
    if not isinstance(learner, UnknownVariance):
        return None
    return learner.best_radius(level, learner.regressions.least_loss(level))[1]


def objections(learner: Learner) -> dict[int, list[int]]:
    """For each level that rejects someone, and for `WEALTH`, the positions that it rejects."""
    found = {
        level: regression.outside(learner.radius(level))
        for level, regression in learner.regressions.by_level.items()
        if level in learner.active_levels()
    }
    if isinstance(learner, Betting):
        found[WEALTH] = learner.wealth.reached(learner.wealth_limit)
    return {level: positions for level, positions in found.items() if positions}


def deciders(found: dict[int, list[int]]) -> dict[int, int]:
    """The levels that reject someone whom no other rejects, each with one such position."""
    return {
        level: min(alone)
        for level in found
        if (alone := set(found[level]).difference(*(found[o] for o in found if o != level)))
    }
