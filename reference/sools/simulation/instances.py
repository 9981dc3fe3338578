"""An instance: a class, its bound and the true mean rewards."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import ROUNDING, Floats
from sools.core.functions import FunctionClass, Table
from sools.formats.instance import read_instance_file
from sools.formats.reader import check_table_size
from sools.theory.display import html_table, plural, printable


@dataclass(frozen=True, repr=False)
class Instance:
    """What a simulation plays on. Build one with `Instance.of`."""

    name: str
    table: Table
    bound: float
    truth: int | None  # None if no function has the true means
    features: Floats | None = None  # φ[context, action], where the class is linear in them
    outside_means: Floats | None = None  # the true means, where there is no `truth`

    @staticmethod
    def of(
        values: ArrayLike | FunctionClass,
        bound: float,
        truth: int | None = None,
        name: str = "custom",
        *,
        means: ArrayLike | None = None,
        contexts: Iterable[Any] | None = None,
    ) -> "Instance":
        """From a class, B, and either the index of f* or the true `means[context][action]`.

        A class that is no table needs the `contexts` that may arrive.
        """
        if (truth is None) == (means is None):
            raise ValueError("an instance needs either truth or means, and not both")
        (table, features), bound = _tabulated(values, contexts), checks.bound(bound)
        if means is None:
            return Instance(name, table, bound, checks.index(truth, table.size, "truth"), features)
        means, shape = checks.reals(means, "means"), (table.contexts, table.actions)
        if means.shape != shape:
            raise ValueError(f"means must have shape {shape}, [context][action], not {means.shape}")
        misfits = _misfits(table, means)
        if misfits.min() <= ROUNDING * bound:
            return Instance(name, table, bound, int(misfits.argmin()), features)
        return Instance(name, table, bound, None, features, means)

    def __post_init__(self) -> None:
        self.table.check_bound(checks.bound(self.bound))

    @property
    def means(self) -> Floats:
        """The true mean rewards, indexed `[context, action]`."""
        return np.array(self.outside_means if self.truth is None else self.table.values[self.truth])

    @cached_property
    def misfit(self) -> float:
        """The least, over the class, of a function's greatest distance from the true means."""
        return float(_misfits(self.table, self.means).min()) if self.truth is None else 0.0

    def describe(self, order: str = "") -> str:
        """One line. `order` is how the contexts arrive."""
        name, table = printable(self.name).replace("\n", "\\n"), self.table
        contexts = plural(table.contexts, "context") + (order and f" ({order})")
        return (
            f"{name}: {plural(table.size, 'function')}, {contexts}, "
            f"{plural(table.actions, 'action')}, B = {self.bound:g}"
        )

    def __repr__(self) -> str:
        truth = f"misfit {self.misfit:.4g}" if self.truth is None else f"truth {self.truth}"
        return f"<Instance {self.describe()}, {truth}>"

    def _repr_html_(self) -> str:
        header = ["instance", "functions", "contexts", "actions", "B", "truth", "misfit"]
        truth = "none" if self.truth is None else self.truth
        return html_table(
            header, [[self.name, *self.table.values.shape, self.bound, truth, self.misfit]]
        )


def read_instance(path: str | Path, bound: float | None = None) -> Instance:
    """Read a JSON or .npz file. A given `bound` replaces its own."""
    file = read_instance_file(path, bound)
    return Instance.of(file.table, file.bound, file.truth, Path(path).name, means=file.means)


def _tabulated(
    values: ArrayLike | FunctionClass, contexts: Iterable[Any] | None
) -> tuple[Table, Floats | None]:
    functions = values if isinstance(values, FunctionClass) else Table(values)
    if contexts is None:
        if not isinstance(functions, Table):
            raise ValueError("a class that is no table needs contexts=: those that may arrive")
        return functions, None
    contexts = list(contexts)
    if not contexts:
        raise ValueError("contexts is empty")
    check_table_size(functions.size * len(contexts) * functions.actions)
    table = Table(np.array([functions.at(context) for context in contexts]).transpose(2, 0, 1))
    return table, None if functions.weights is None else checks.reals(contexts, "features")


def _misfits(table: Table, means: Floats) -> Floats:
    with np.errstate(over="ignore"):
        gaps = table.rows - means.reshape(-1, 1)
    misfits: Floats = np.abs(gaps, out=gaps).max(axis=0)
    return misfits
