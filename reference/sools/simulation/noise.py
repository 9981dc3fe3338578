"""Noise with mean 0 and a known variance.

Every law here has two values, +up and −down. Mean 0 then fixes the rest: the chance of +up is
down/(up + down), and the variance is up · down.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sools.core import checks
from sools.core.checks import Floats

BURST_ROUNDS, QUIET_ROUNDS = 25, 375


@dataclass(frozen=True)
class Law:
    """The law at each point, for a stretch of rounds. A noise repeats its laws in turn."""

    rounds: int
    up: Floats  # indexed [context, action]
    down: Floats


def _law(means: Floats, up: Floats | float, down: Floats | float, rounds: int = 1) -> Law:
    return Law(rounds, np.broadcast_to(up, means.shape), np.broadcast_to(down, means.shape))


def two_point(means: Floats, sigma: float) -> list[Law]:
    """±σ."""
    return [_law(means, sigma, sigma)]


def skewed(means: Floats, sigma: float) -> list[Law]:
    """+3σ one time in ten, and otherwise −σ/3."""
    return [_law(means, 3 * sigma, sigma / 3)]


def bernoulli(means: Floats, sigma: float) -> list[Law]:
    """Rewards of 0 or 1. The means set the variance, so σ plays no part."""
    if means.min() < 0 or means.max() > 1:
        raise ValueError("Bernoulli rewards need the true means to lie in [0, 1]")
    return [_law(means, 1 - means, means)]


def bursts(means: Floats, sigma: float) -> list[Law]:
    """±4σ in one sixteenth of the rounds and none in the rest, so σ² on average."""
    loud = sigma * math.sqrt((BURST_ROUNDS + QUIET_ROUNDS) / BURST_ROUNDS)
    return [_law(means, loud, loud, BURST_ROUNDS), _law(means, 0.0, 0.0, QUIET_ROUNDS)]


def by_action(means: Floats, sigma: float) -> list[Law]:
    """Noise on the even actions only, so that σ² is the average over the actions."""
    noisy = np.arange(means.shape[1]) % 2 == 0
    size = noisy * sigma / math.sqrt(noisy.mean())
    return [_law(means, size, size)]


NOISES: dict[str, Callable[[Floats, float], list[Law]]] = {
    "two-point": two_point,
    "skewed": skewed,
    "bernoulli": bernoulli,
    "bursts": bursts,
    "by-action": by_action,
}


def laws_of(name: str, means: Floats, sigma: float) -> list[Law]:
    """The named noise around the true `means`."""
    if name not in NOISES:
        raise ValueError(f"unknown noise {name!r}: choose from {', '.join(NOISES)}")
    if checks.real(sigma, "sigma") < 0:
        raise ValueError(f"sigma must not be negative, but is {sigma}")
    return NOISES[name](means, sigma)
