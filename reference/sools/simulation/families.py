"""The built-in instances. All have values in [0.25, 0.75] and B = 0.5."""

import math
from random import Random

import numpy as np

from sools.core import checks
from sools.core.checks import Floats
from sools.core.functions import Table
from sools.formats.reader import check_table_size
from sools.simulation.draws import stream, uniforms, unit_vectors
from sools.simulation.instances import Instance

FAMILIES = {  # with their default numbers of functions, contexts and actions
    "sphere": (1000, 20, 5),
    "grid": (2500, 20, 5),
    "bumps": (500, 20, 5),
    "indicator": (10, 1, 10),
    "ladder": (33, 1, 33),
    "tiny": (4, 1, 4),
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
    if name in ("indicator", "ladder"):
        if len({functions, actions} - {None}) > 1:
            raise ValueError(f"the {name} class needs as many functions as actions")
        functions = actions = actions if functions is None else functions
    given = {"functions": functions, "contexts": contexts, "actions": actions}
    shape = tuple(
        usual if size is None else checks.count(size, what)
        for (what, size), usual in zip(given.items(), FAMILIES[name], strict=True)
    )
    if name == "tiny" and shape != FAMILIES[name]:
        raise ValueError("the tiny instance has a fixed size")
    check_table_size(math.prod(shape))
    random = stream("instance", seed)
    values, features = _draw(name, random, *shape)
    truth = 0 if name in ("ladder", "tiny") else int(random.random() * shape[0])
    return Instance(name, Table(0.5 + 0.25 * np.broadcast_to(values, shape)), 0.5, truth, features)


def _draw(name: str, random: Random, N: int, X: int, K: int) -> tuple[Floats, Floats | None]:
    """Values in [−1, 1] of N functions, X contexts and K actions; and the features, if linear."""
    match name:
        case "sphere":
            features, weights = unit_vectors(random, X, K, 4), unit_vectors(random, N, 4)
        case "grid":
            side = math.isqrt(N - 1) + 1
            cells = np.stack(np.divmod(np.arange(N), side), axis=1)
            weights = (2 * cells - (side - 1)) / (side * math.sqrt(2))
            features = unit_vectors(random, X, K, 2)
        case "bumps":  # each function is a bell around its own peak in the unit square
            places, peaks = uniforms(random, X, K, 2), uniforms(random, N, 1, 1, 2)
            return 2 * np.exp(-8 * np.square(places - peaks).sum(axis=-1)) - 1, None
        case "indicator":
            return 2 * np.eye(K)[:, None, :] - 1, None
        case _:  # Action 0 is safe. Action j is worse by a height, yet function j calls it better.
            heights = np.append(0, 2.0 ** (-np.arange(K - 1) / (1 if name == "tiny" else 2)))
            return heights * (2 * np.eye(K)[:, None, :] - 1), None
    return np.einsum("fd,xad->fxa", weights, features), features
