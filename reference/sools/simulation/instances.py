"""An instance: a class, its bound and the true mean rewards."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import Floats
from sools.core.functions import FunctionClass, Table
from sools.display import plural, printable
from sools.formats.instance import opened
from sools.formats.reader import check_table_size
from sools.theory.assumptions import closest


@dataclass(frozen=True, repr=False)
class Instance:
    """What a simulation plays on. Build one with `Instance.of`."""

    name: str
    table: Table
    bound: float
    truth: int | None  # None if no function has the true means
    features: Floats | None = None  # φ[context, action], of a built-in class that is linear
    outside_means: Floats | None = None  # the true means, where there is no `truth`
    misfit: float = 0.0  # the least, over the class, of a function's greatest distance from them

    @staticmethod
    def of(
        values: ArrayLike | FunctionClass,
        bound: float,
        truth: int | None = None,
        name: str = "custom",
        *,
        means: ArrayLike | None = None,
        contexts: Iterable[Any] = (),
    ) -> "Instance":
        """From a class, B, and either the index of f* or the true `means[context][action]`.

        A class that is no table needs the `contexts` that may arrive.
        """
        if (truth is None) == (means is None):
            raise ValueError('an instance needs either "truth" or "means", and not both')
        table, bound = _tabulated(values, list(contexts)), checks.bound(bound)
        if means is None:
            return Instance(name, table, bound, checks.index(truth, table.size, "truth"))
        means = checks.reals(means, "means")
        truth, misfit = closest(table, means, bound)
        return Instance(name, table, bound, truth, None, means if misfit else None, misfit)

    def __post_init__(self) -> None:
        self.table.check_bound(checks.bound(self.bound))

    @property
    def means(self) -> Floats:
        """The true mean rewards, indexed `[context, action]`."""
        return np.array(self.outside_means if self.truth is None else self.table.values[self.truth])

    def describe(self, order: str = "") -> str:
        """One line. `order` follows the number of contexts."""
        name = printable(str(self.name)).replace("\n", "\\n")
        N, X, K = map(plural, self.table.values.shape, ("function", "context", "action"))
        return f"{name}: {N}, {X}{order}, {K}, B = {self.bound:g}"

    def __repr__(self) -> str:
        truth = f"misfit {self.misfit:.4g}" if self.truth is None else f"truth {self.truth}"
        return f"<Instance {self.describe()}, {truth}>"


def read_instance(path: str | Path, bound: float | None = None) -> Instance:
    """Read a JSON or .npz file. A given `bound` replaces its own."""
    with opened(Path(path)) as (keys, arrays):
        table, truth = Table(arrays["values"], copy=False), cast(int | None, keys.truth)
        if (bound := keys.bound if bound is None else bound) is None:
            raise ValueError('it lacks "bound"')
        return Instance.of(table, bound, truth, Path(path).name, means=arrays.get("means"))


def _tabulated(values: ArrayLike | FunctionClass, contexts: list[Any]) -> Table:
    functions = values if isinstance(values, FunctionClass) else Table(values)
    if contexts:
        check_table_size(functions.size * len(contexts) * functions.actions)
        return Table(np.array([functions.at(context) for context in contexts]).transpose(2, 0, 1))
    if not isinstance(functions, Table):
        raise ValueError("a class that is no table needs contexts=: those that may arrive")
    return functions
