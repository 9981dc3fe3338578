"""Long independent sequences, found greedily: the lower bound on the eluder dimension."""

import random

import numpy as np

from sools.core import checks
from sools.core.checks import Floats
from sools.theory.eluder.gaps import Gaps, Path, Work

STRICT = 1 + 2 * checks.ROUNDING
"""Twice the margin of the search, so that rounding cannot spoil a sequence."""

CALL_COST = 10_000
"""The work of one step beyond its array elements."""


def greedy_path(gaps: Gaps, enough: int, work: Work) -> Path:
    """The longest of many seeded attempts at different scales. Stops at `enough` steps."""
    uniform = random.Random(0).random
    count = len(gaps.scales)
    points, pairs = gaps.sizes.shape
    best: Path = []
    best_rank = 0.0
    for attempt in range(points**2):
        if len(best) >= enough or not work.spend(4 * gaps.sizes.size + CALL_COST):
            break
        # Rank r stands for the count^r-th largest scale: the large ones are few and matter most.
        rank = best_rank + (uniform() - 0.5) / 6 if attempt % 3 == 2 else uniform()
        rank = float(attempt if attempt < 2 else np.clip(rank, 0, 1))
        scale = gaps.scales[-round(count**rank)]
        # Gaps that differ from the scale by rounding alone should serve too.
        scale = max(scale * (1 - checks.ROUNDING), gaps.scales[0])
        # Multiples of the squares scatter evenly, and unlike numpy's draws they never change.
        weights = (np.arange(1, pairs + 1) ** 2 * uniform() % 1) ** (attempt % 4 * 4)
        path = _attempt(gaps.sizes, scale, weights, work)
        if len(path) > len(best):
            best, best_rank = path, rank
    return best


def _attempt(sizes: Floats, scale: float, weights: Floats, work: Work) -> Path:
    """Always take the point that uses up least of the weighted room left to the pairs."""
    pairs = np.flatnonzero(sizes.max(axis=0) >= scale)
    sizes = sizes.T[pairs]
    serves = sizes >= scale
    loads = np.square(np.minimum(sizes, scale) / scale)
    # A pair that is small almost everywhere can serve late, so it is worth sparing.
    weights = weights[pairs] / loads.sum(axis=1) ** 2
    servers, harm = serves.sum(axis=0), np.einsum("i,ij->j", weights, loads)
    used = np.zeros(len(pairs))
    alive = np.ones(len(pairs), dtype=bool)
    path: Path = []
    while servers.any() and work.spend(2 * sum(sizes.shape) + CALL_COST):
        point = int(np.where(servers > 0, harm, np.inf).argmin())
        path.append((point, int(pairs[(alive & serves[:, point]).argmax()])))
        used += loads[:, point]
        spent = np.flatnonzero(alive & (used * STRICT**2 >= 1))
        alive[spent] = False
        servers -= serves[spent].sum(axis=0)
        harm -= np.einsum("i,ij->j", weights[spent], loads[spent])
    return path
