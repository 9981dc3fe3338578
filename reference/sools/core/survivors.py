"""One confidence set G_t, and what its functions predict.

Arrays here and in the running sums hold one entry a survivor. A *position* is a place in such an
array; `indices[position]` is that function's number in the class.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sools.core import checks
from sools.core.checks import Floats, Indices
from sools.core.functions import FunctionClass, Table


class EmptyConfidenceSet(RuntimeError):
    """Every function has been dropped: evidence against the learner's assumptions."""


@dataclass(slots=True)
class Point:
    """A point z = (context, action), as the survivors see it."""

    key: Any  # lets `Survivors.values_at` find the point again
    column: Floats  # f(z) for every f of the class
    values: Floats  # f(z) for each survivor
    lowest: float
    spread: float  # max − min of `values`
    width: float  # ω: the spread, capped at B
    _gaps: tuple[int, Floats] | None = None

    def squared_gaps(self, centre: int) -> Floats:
        """(f(z) − centre(z))² for each survivor; levels tend to ask for the same centre."""
        if self._gaps is None or self._gaps[0] != centre:
            self._gaps = centre, np.square(self.values - self.values.item(centre))
        return self._gaps[1]


class Survivors:
    """A set of functions of any class. It never changes: a drop makes a new one."""

    def __init__(self, functions: FunctionClass, bound: float, indices: Indices) -> None:
        self.functions = functions
        self.bound = bound
        self.indices = indices

    @cached_property
    def members(self) -> tuple[int, ...]:
        return tuple(self.indices.tolist())

    def subset(self, kept: Indices) -> Self:
        """The survivors at the positions `kept`."""
        return type(self)(self.functions, self.bound, self.indices[kept])

    def optimistic_values(self, context: Any) -> list[float]:
        """max over G_t of f(x, a), for each action a."""
        self._refuse_if_empty()
        values = self.functions.at(context)
        self._check_spread(values)
        highest: list[float] = values.take(self.indices, axis=1).max(axis=1).tolist()
        return highest

    def at(self, context: Any, action: object) -> Point:
        self._refuse_if_empty()
        action = checks.index(action, self.functions.actions, "action")
        column = self.functions.column(context, action)
        self._check_spread(column)
        # Keyed by its values, since the caller may change or free the context.
        return self._point(column.tobytes(), column)

    def values_at(self, keys: Collection[Any]) -> Floats:
        """The survivors' values at earlier points, indexed `[point, position]`."""
        columns = np.frombuffer(b"".join(keys)).reshape(len(keys), self.functions.size)
        return columns.take(self.indices, axis=1)

    def _point(self, key: Any, column: Floats) -> Point:
        values = column.take(self.indices)
        lowest = values.item(values.argmin())
        spread = values.item(values.argmax()) - lowest
        return Point(key, column, values, lowest, spread, min(spread, self.bound))

    def _check_spread(self, values: Floats) -> None:
        checks.spread(float(np.ptp(values, axis=-1).max()), self.bound)

    def _refuse_if_empty(self) -> None:
        if not len(self.indices):
            raise EmptyConfidenceSet(
                "the confidence set is empty: the rewards contradict the learner's assumptions"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.functions, self.bound, self.indices)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class TableSurvivors(Survivors):
    """On a table the same points come back, so each answer is worked out once a set."""

    functions: Table

    def __init__(self, functions: Table, bound: float, indices: Indices) -> None:
        checks.spread(functions.spread, bound)
        super().__init__(functions, bound, indices)
        self._optimistic_values: dict[int, list[float]] = {}
        self._points: dict[int, Point] = {}

    def optimistic_values(self, context: Any) -> list[float]:
        context = checks.index(context, self.functions.contexts, "context")
        if context not in self._optimistic_values:
            self._optimistic_values[context] = super().optimistic_values(context)
        return self._optimistic_values[context]

    def at(self, context: Any, action: object) -> Point:
        table = self.functions
        row = checks.index(context, table.contexts, "context") * table.actions
        row += checks.index(action, table.actions, "action")
        if row not in self._points:
            self._refuse_if_empty()
            self._points[row] = self._point(row, table.rows[row])
        return self._points[row]

    def values_at(self, keys: Collection[Any]) -> Floats:
        rows = np.fromiter(keys, np.intp, len(keys))
        return self.functions.rows.take(rows[:, None] * self.functions.size + self.indices)

    def _check_spread(self, values: Floats) -> None:
        """The whole table was checked at the start."""


def whole_class(functions: FunctionClass, bound: float) -> Survivors:
    """G_0 = F."""
    indices = np.arange(functions.size)
    if isinstance(functions, Table):
        return TableSurvivors(functions, bound, indices)
    return Survivors(functions, bound, indices)
