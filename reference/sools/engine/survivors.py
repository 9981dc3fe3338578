"""One confidence set G_t, and what its functions predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sools.engine.types import Floats, Functions, Indices, Mask


@dataclass(slots=True)
class Point:
    """A point z = (context, action), as the survivors see it."""

    key: Any
    column: Floats  # f(z) for every f of the class
    values: Floats  # f(z) for each survivor
    lowest: float
    spread: float  # max − min of `values`
    width: float  # ω: the spread, capped at B
    _gaps: tuple[int, Floats] | None = None

    def squared_gaps(self, centre: int) -> Floats:
        if self._gaps is None or self._gaps[0] != centre:
            self._gaps = centre, np.square(self.values - self.values.item(centre))
        return self._gaps[1]


class Survivors:
    """A set of functions of any class. It never changes: a drop makes a new one."""

    def __init__(self, functions: Functions, bound: float, members: Indices) -> None:
        self.functions, self.bound, self.members = functions, bound, members
        members.flags.writeable = False

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        return tuple(self.members.tolist())

    def subset(self, kept: Mask) -> Self:
        return type(self)(self.functions, self.bound, self.members[kept])

    def optimistic_values(self, context: Any) -> list[float]:
        values = self.functions.at(context, self.bound)
        return list(values.take(self.members, axis=1).max(axis=1).tolist())

    def at(self, context: Any, action: Any) -> Point:
        column = self.functions.column(context, action, self.bound)
        return self._point(column.tobytes(), column)

    def distances(self, centre: int, visits: dict[Any, int]) -> Floats:
        rows = self.functions.rows
        if rows is None:
            rows = np.frombuffer(b"".join(visits)).reshape(len(visits), self.functions.size)
        else:
            rows = rows.take(list(visits), axis=0)
        values = rows.take(self.members, axis=1)
        values -= values[:, centre, None].copy()
        values *= values
        distances: Floats = np.fromiter(visits.values(), float, len(visits)).dot(values)
        return distances

    def _point(self, key: Any, column: Floats) -> Point:
        values = column.take(self.members)
        lowest = values.item(values.argmin())
        spread = values.item(values.argmax()) - lowest
        return Point(key, column, values, lowest, spread, min(spread, self.bound))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.functions, self.bound, self.members)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class TableSurvivors(Survivors):
    def __init__(self, functions: Functions, bound: float, members: Indices) -> None:
        super().__init__(functions, bound, members)
        self._points: dict[int, Point] = {}
        self._claims: dict[int, list[float]] = {}

    def optimistic_values(self, context: Any) -> list[float]:
        first = self.functions.key(context, 0)
        if first not in self._claims:
            self._claims[first] = super().optimistic_values(context)
        return self._claims[first]

    def at(self, context: Any, action: Any) -> Point:
        row = self.functions.key(context, action)
        if row not in self._points:
            self._points[row] = self._point(row, self.functions.column(context, action, self.bound))
        return self._points[row]
