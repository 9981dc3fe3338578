"""Seeded arrays that are the same in every version of numpy."""

import math
import random

import numpy as np


def uniforms(seed, *shape):
    """Numbers in [0, 1). `seed` may be a `random.Random`."""
    source = seed if isinstance(seed, random.Random) else random.Random(seed)
    return np.array([source.random() for _ in range(math.prod(shape))]).reshape(shape)


def wholes(seed, count, *shape):
    """Integers in 0 … count − 1."""
    return (uniforms(seed, *shape) * count).astype(int)
