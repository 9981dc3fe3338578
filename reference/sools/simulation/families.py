"""The built-in instances. All have values in [0.25, 0.75] and B = 0.5."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from sools.core import checks
from sools.core.checks import Floats
from sools.core.functions import Table
from sools.formats.reader import check_table_size
from sools.simulation.draws import stream, uniforms, unit_vectors
from sools.simulation.instances import Instance

Shape = tuple[int, int, int]  # functions, contexts, actions
Drawn = tuple[Floats, Floats | None]  # values in [−1, 1], and their features if linear


def _linear(weights: Floats, features: Floats) -> Drawn:
    return np.einsum("fd,xad->fxa", weights, features), features


def sphere(random: Random, shape: Shape) -> Drawn:
    """⟨θ, φ⟩ with θ and φ uniform on the unit sphere of R^4."""
    features = unit_vectors(random, *shape[1:], 4)
    return _linear(unit_vectors(random, shape[0], 4), features)


def grid(random: Random, shape: Shape) -> Drawn:
    """⟨θ, φ⟩ in the plane, with θ on a square grid and φ on the unit circle: a fine class."""
    side = math.isqrt(shape[0] - 1) + 1
    weights = np.stack(np.divmod(np.arange(shape[0]), side), axis=1)
    weights = (2 * weights - (side - 1)) / (side * math.sqrt(2))
    return _linear(weights, unit_vectors(random, *shape[1:], 2))


def bumps(random: Random, shape: Shape) -> Drawn:
    """Not linear: each function is a bell around its own peak in the unit square."""
    places = uniforms(random, *shape[1:], 2)
    peaks = uniforms(random, shape[0], 1, 1, 2)
    return 2 * np.exp(-8 * np.square(places - peaks).sum(axis=-1)) - 1, None


def indicator(random: Random, shape: Shape) -> Drawn:
    """Each function rewards one action of its own, so nothing avoids trying them in turn."""
    _, contexts, actions = shape
    return np.repeat(2 * np.eye(actions)[:, None, :] - 1, contexts, axis=1), None


def _rungs(heights: Floats, contexts: int) -> Drawn:
    """Action 0 is safe. Action j is worse by a height, yet function j alone calls it better."""
    heights = np.append(0.0, heights)
    values = heights * (2 * np.eye(len(heights)) - 1)
    return np.repeat(values[:, None, :], contexts, axis=1), None


def ladder(random: Random, shape: Shape) -> Drawn:
    """One false promise at every scale, each √2 smaller than the last, so learning goes on."""
    return _rungs(2.0 ** (-np.arange(shape[0] - 1) / 2), shape[1])


def tiny(random: Random, shape: Shape) -> Drawn:
    """A ladder of three rungs that halve, small enough to follow by hand."""
    if shape != (4, 1, 4):
        raise ValueError("the tiny instance has a fixed size")
    return _rungs(np.array([1, 0.5, 0.25]), 1)


@dataclass(frozen=True)
class Family:
    draw: Callable[[Random, Shape], Drawn]
    shape: Shape  # the default
    truth: int | None = None  # drawn at random, unless fixed here
    square: bool = False  # it has one function an action


FAMILIES = {
    "sphere": Family(sphere, (1000, 20, 5)),
    "grid": Family(grid, (2500, 20, 5)),
    "bumps": Family(bumps, (500, 20, 5)),
    "indicator": Family(indicator, (10, 1, 10), square=True),
    "ladder": Family(ladder, (33, 1, 33), truth=0, square=True),
    "tiny": Family(tiny, (4, 1, 4), truth=0),
}


def built_in(
    name: str,
    seed: int = 0,
    *,
    functions: int | None = None,
    contexts: int | None = None,
    actions: int | None = None,
) -> Instance:
    """A seeded instance of a family, at its default size unless one is given."""
    if name not in FAMILIES:
        raise ValueError(f"unknown instance {name!r}: the built-in ones are {', '.join(FAMILIES)}")
    family = FAMILIES[name]
    if family.square:  # one size sets the other
        functions = actions if functions is None else functions
        actions = functions if actions is None else actions
    shape = (
        family.shape[0] if functions is None else checks.count(functions, "functions"),
        family.shape[1] if contexts is None else checks.count(contexts, "contexts"),
        family.shape[2] if actions is None else checks.count(actions, "actions"),
    )
    if family.square and shape[0] != shape[2]:
        raise ValueError(f"the {name} class needs as many functions as actions")
    check_table_size(math.prod(shape))
    random = stream("instance", seed)
    values, features = family.draw(random, shape)
    truth = int(random.random() * shape[0]) if family.truth is None else family.truth
    return Instance(name, Table(0.5 + 0.25 * values), 0.5, truth, features)
