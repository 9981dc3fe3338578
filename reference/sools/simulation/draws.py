"""Random draws. All come from `Random.random`, which Python keeps the same in every version."""

import math
from random import Random

import numpy as np

from sools.core import checks
from sools.core.checks import Floats


def stream(purpose: str, seed: int, *run: int) -> Random:
    """A stream that follows from the seed, and shares nothing with those for other purposes."""
    if (seed := checks.whole(seed, "seed")) < 0:
        raise ValueError(f"seed must not be negative, but is {seed}")
    return Random(" ".join(map(str, (purpose, seed, *run))))


def uniforms(random: Random, *shape: int) -> Floats:
    return np.fromiter(iter(random.random, None), float, math.prod(shape)).reshape(shape)


def unit_vectors(random: Random, *shape: int) -> Floats:
    """Pairs of normal coordinates, by Box and Muller's method, scaled to length 1."""
    lengths, turns = uniforms(random, 2, *shape[:-1], shape[-1] // 2)
    vectors: Floats = (np.sqrt(-np.log1p(-lengths)) * np.exp(2j * np.pi * turns)).view(float)
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors
