"""An instance: a class, its bound and its true function."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import Floats
from sools.core.functions import Table

MOST_VALUES = 12_000_000
"""The largest table, in functions × contexts × actions, that a command builds or reads."""


def check_table_size(values: int) -> None:
    if values > MOST_VALUES:
        raise ValueError(f"a table of {values:,} values is past the limit of {MOST_VALUES:,}")


def checked_seed(given: object) -> int:
    seed = checks.whole(given, "seed")
    if seed < 0:
        raise ValueError(f"seed must not be negative, but is {seed}")
    return seed


@dataclass(frozen=True)
class Instance:
    """What a simulation plays on. Build one with `Instance.of`."""

    name: str
    table: Table
    bound: float
    truth: int
    features: Floats | None = None  # φ[context, action], where the class is linear in them

    @staticmethod
    def of(values: ArrayLike, bound: float, truth: int, name: str = "custom") -> "Instance":
        """From `values[function][context][action]`, B and the index of f*."""
        table = Table(values)
        return Instance(name, table, checks.bound(bound), checks.index(truth, table.size, "truth"))

    def __post_init__(self) -> None:
        self.table.check_bound(checks.bound(self.bound))

    @property
    def means(self) -> Floats:
        """f*, indexed `[context, action]`."""
        return np.array(self.table.values[self.truth])
