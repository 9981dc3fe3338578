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
from sools.core.checks import Floats, Indices, Mask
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

    def subset(self, kept: Mask) -> Self:
        """The survivors marked in `kept`."""
        return type(self)(self.functions, self.bound, self.indices[kept])

    def optimistic_values(self, context: Any) -> list[float]:
        """max over G_t of f(x, a), for each action a."""
        self._refuse_if_empty()
        values = self.functions.at(context)
        checks.spread(float(np.ptp(values, axis=1).max()), self.bound)
        return list(values.take(self.indices, axis=1).max(axis=1).tolist())

    def at(self, context: Any, action: object) -> Point:
        self._refuse_if_empty()
        action = checks.index(action, self.functions.actions, "action")
        column = self.functions.column(context, action)
        checks.spread(float(np.ptp(column)), self.bound)
        # Keyed by its values, since the caller may change or free the context.
        return self._point(column.tobytes(), column, column.take(self.indices))

    def values_at(self, keys: Collection[Any]) -> Floats:
        """The survivors' values at earlier points, indexed `[point, position]`."""
        columns = np.frombuffer(b"".join(keys)).reshape(len(keys), self.functions.size)
        return columns.take(self.indices, axis=1)

    def distances(self, centre: int, visits: dict[Any, int]) -> Floats:
        """Σ (f(z) − centre(z))² for each survivor, over earlier points and their counts."""
        return _distances(self.values_at(visits), centre, visits)

    def _point(self, key: Any, column: Floats, values: Floats) -> Point:
        lowest = values.item(values.argmin())
        spread = values.item(values.argmax()) - lowest
        return Point(key, column, values, lowest, spread, min(spread, self.bound))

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
    """The same answers, faster: on a table the same points come back, so answers are kept."""

    functions: Table

    def __init__(self, functions: Table, bound: float, indices: Indices) -> None:
        checks.spread(functions.spread, bound)
        super().__init__(functions, bound, indices)
        # The table without most of the dropped functions, and the survivors' places in it.
        self._rows, self._places = functions.rows, indices
        self._points: dict[int, Point] = {}
        # By context: the optimistic values, and the functions that claim them.
        self._claims: dict[int, tuple[list[float], list[int]]] = {}

    def subset(self, kept: Mask) -> Self:
        subset, dropped = super().subset(kept), set(self.indices[~kept].tolist())
        subset._claims = {x: c for x, c in self._claims.items() if dropped.isdisjoint(c[1])}
        rows, places = self._rows, self._places[kept]
        if len(places) < 0.8 * rows.shape[1]:  # picking a few out of long rows is slow
            rows, places = rows.take(places, axis=1), np.arange(len(places))
        subset._rows, subset._places = rows, places
        return subset

    def optimistic_values(self, context: Any) -> list[float]:
        context = checks.index(context, self.functions.contexts, "context")
        if context not in self._claims:
            self._refuse_if_empty()
            first = context * self.functions.actions
            values = self._rows[first : first + self.functions.actions].take(self._places, axis=1)
            claimants = values.argmax(axis=1)
            highest = [values.item(*place) for place in enumerate(claimants.tolist())]
            self._claims[context] = highest, self.indices[claimants].tolist()
        return self._claims[context][0]

    def at(self, context: Any, action: object) -> Point:
        table = self.functions
        row = checks.index(context, table.contexts, "context") * table.actions
        row += checks.index(action, table.actions, "action")
        if row not in self._points:
            self._refuse_if_empty()
            self._points[row] = self._point(
                row, table.rows[row], self._rows[row].take(self._places)
            )
        return self._points[row]

    def values_at(self, keys: Collection[Any]) -> Floats:
        return self._rows.take(list(keys), axis=0).take(self._places, axis=1)

    def distances(self, centre: int, visits: dict[Any, int]) -> Floats:
        values = self._rows.take(list(visits), axis=0)
        return _distances(values, self._places.item(centre), visits).take(self._places)


def _distances(values: Floats, centre: int, visits: dict[Any, int]) -> Floats:
    values -= values[:, centre, None].copy()
    values *= values
    distances: Floats = np.fromiter(visits.values(), float, len(visits)).dot(values)
    return distances


def whole_class(functions: FunctionClass, bound: float) -> Survivors:
    """G_0 = F."""
    indices = np.arange(functions.size)
    if isinstance(functions, Table):
        return TableSurvivors(functions, bound, indices)
    return Survivors(functions, bound, indices)
