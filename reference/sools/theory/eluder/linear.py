"""A linear class in d features has dim(ε) ≤ d(3 + 2 ln(1 + 8(γD/ε)²)).

Here γ bounds the norm of the features, and D the distance between two functions' weights.
docs/invariants.md has the proof. It leaves room for gaps that are out by ε/(100(√n + 1)), over n
points, so it also covers a table that is linear up to rounding.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import Floats
from sools.theory.eluder.definition import checked_epsilon
from sools.theory.points import BLOCK

SAMPLE = 64
"""A table's rank is sought among this many of its functions."""


def linear_bound(weights: ArrayLike, features: ArrayLike, epsilon: float) -> int:
    """A number that is at least dim(ε), for `weights[function][feature]` at some points.

    The last axis of `features` is the feature. Only their largest norm and their number matter.
    """
    weights, features = checks.reals(weights, "weights"), checks.reals(features, "features")
    if weights.ndim != 2 or not weights.size or features.shape[-1:] != weights.shape[1:]:
        raise ValueError(f"weights {weights.shape} and features {features.shape} do not fit")
    size, d = weights.shape
    known: int = min(features.size // d, size * (size - 1) // 2)
    if not (known and checked_epsilon(epsilon)):
        return known
    diameter = 2 * float(np.hypot.reduce(weights - weights.mean(axis=0), axis=1, initial=0).max())
    ratio = diameter * float(np.hypot.reduce(features, axis=-1, initial=0).max()) / epsilon
    return int(min(known, d * (3 + 2 * math.log1p(8 * ratio * ratio))))


def low_rank_bound(table: Floats, epsilon: float, known: int) -> int:
    """A bound for a `[function, point]` table, which beats the `known` one if its rank is low."""
    if known < 8:  # the bound is at least 7 for each feature
        return known
    sample = table[:: 1 + len(table) // SAMPLE]
    corner = sample[:, :: 1 + table.shape[1] // (4 * SAMPLE)]
    if np.linalg.matrix_rank(corner - corner[0], rtol=1e-9) >= min(len(sample) - 1, known / 7):
        return known
    _, strengths, directions = np.linalg.svd(sample - table[0], full_matrices=False)
    features = directions[strengths > strengths[0] * 1e-9].T
    weights, error = np.empty((len(table), features.shape[1])), 0.0
    for rows in np.array_split(np.arange(len(table)), min(len(table), 1 + table.size // BLOCK)):
        gaps = table[rows] - table[0]
        weights[rows] = gaps @ features
        error = max(error, 2 * np.abs(gaps - weights[rows] @ features.T).max())
    if error > epsilon / (100 * (math.sqrt(len(features)) + 1)):
        return known
    return min(known, linear_bound(weights, features, epsilon))
