"""Noise with mean 0 and a known variance.

Every law here has two values, +up and −down. Mean 0 then fixes the rest: the chance of +up is
down/(up + down), and the variance is up · down.
"""

from typing import NamedTuple

import numpy as np

from sools.core.checks import Floats

NOISES = ("two-point", "skewed", "bernoulli", "bursts", "by-action")


class Law(NamedTuple):
    """The law at each point, for a stretch of rounds. A noise repeats its laws in turn."""

    up: Floats  # indexed [context, action]
    down: Floats
    rounds: int = 1


def laws_of(name: str, means: Floats, sigma: float) -> list[Law]:
    """The named noise around the true `means`. But for Bernoulli's, its mean variance is σ²."""
    if sigma < 0:
        raise ValueError(f"sigma must not be negative, but is {sigma}")
    size = np.full(means.shape, sigma)
    match name:
        case "two-point":
            return [Law(size, size)]
        case "skewed":  # up one time in ten
            return [Law(3 * size, size / 3)]
        case "bernoulli":  # rewards of 0 or 1
            if means.min() < 0 or means.max() > 1:
                raise ValueError("Bernoulli rewards need the true means to lie in [0, 1]")
            return [Law(1 - means, means)]
        case "bursts":  # in one sixteenth of the rounds
            return [Law(4 * size, 4 * size, rounds=25), Law(0 * size, 0 * size, rounds=375)]
        case "by-action":  # on the even actions only
            even = np.arange(means.shape[1]) % 2 == 0
            size = size * even / np.sqrt(even.mean())
            return [Law(size, size)]
    raise ValueError(f"unknown noise {name!r}: choose from {', '.join(NOISES)}")
