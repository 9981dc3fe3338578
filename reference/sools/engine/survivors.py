"""The confidence set G_t and what its functions predict, for each form of class."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from sools.engine.types import Floats, Functions, Indices, Point

FULLNESS = 0.8  # with fewer live slots than this share, they are compacted


class Survivors:
    """Of a linear class: contexts do not come back, so nothing about them is kept."""

    def __init__(self, functions: Functions, bound: float) -> None:
        self.functions, self.bound = functions, bound
        self.numbers: Indices = np.arange(functions.size)  # the function in each slot
        self.alive = np.ones(functions.size, dtype=bool)
        self._keep()

    def _keep(self) -> None:
        self.live = self.alive.nonzero()[0]
        self.members = self.numbers.take(self.live)
        self.members.flags.writeable = False
        self._tuple: tuple[int, ...] | None = None

    def as_tuple(self) -> tuple[int, ...]:
        if self._tuple is None:
            self._tuple = tuple(self.members.tolist())
        return self._tuple

    def slots(self, functions: list[int]) -> list[int]:
        return list(self.numbers.searchsorted(functions).tolist())

    def blank(self, dead: float) -> Floats:
        """0 in the live slots."""
        return np.where(self.alive, 0.0, dead)

    def drop(self, slots: list[int]) -> None:
        self.alive[slots] = False
        self._keep()

    def compact(self) -> None:
        self.numbers, self.alive = self.members, self.alive[self.live]
        self.live = np.arange(len(self.live))

    def values(self, context: Any) -> Floats:
        """Indexed `[action, survivor]`."""
        return self.functions.at(context, self.bound).take(self.members, axis=1)

    def act(self, context: Any) -> int:
        return int(self.values(context).argmax()) // len(self.members)

    def optimistic_values(self, context: Any) -> list[float]:
        return list(self.values(context).max(axis=1).tolist())

    def at(self, context: Any, action: Any) -> Point:
        column = self.functions.column(context, action, self.bound)
        key = self.functions.key(context, action)
        return self._point(key, column, column.take(self.numbers))[0]

    def _point(self, key: Any, column: Floats, values: Floats) -> tuple[Point, tuple[int, int]]:
        """With the slots of the two functions that give its width."""
        seen = values.take(self.live)
        low, high = self.live.item(seen.argmin()), self.live.item(seen.argmax())
        lowest = values.item(low)
        spread = values.item(high) - lowest
        return Point(key, column, values, lowest, spread, min(spread, self.bound)), (low, high)

    def remember(self, point: Point) -> None:
        """Make sure that the key of a point that is played will go on meaning it."""

    def stack(self, points: Sequence[Point]) -> Floats:
        """A new array of their values."""
        return np.array([point.values for point in points])


class StoredSurvivors(Survivors):
    """Of a class of callables: the values at each distinct point played are kept, as a row."""

    def __init__(self, functions: Functions, bound: float) -> None:
        super().__init__(functions, bound)
        self.rows: Floats = np.empty((1, functions.size))
        self.used = 0
        self.known: dict[int, int] = {}  # rows, by a checksum

    def remember(self, point: Point) -> None:
        checksum = zlib.crc32(point.column.tobytes())
        point.key = self.known.get(checksum)
        if point.key is None or not np.array_equal(self.rows[point.key], point.values):
            if self.used == len(self.rows):
                self.rows, full = np.empty((2 * self.used, len(self.numbers))), self.rows
                self.rows[: self.used] = full
            self.rows[self.used] = point.values
            point.key = self.known[checksum] = self.used
            self.used += 1

    def compact(self) -> None:
        self.rows = self.rows[: max(self.used, 1)].take(self.live, axis=1)
        super().compact()

    def __getstate__(self) -> dict[str, Any]:
        # Spare rows hold whatever was in memory.
        rows = self.rows[: self.used] if self.used else np.zeros_like(self.rows)
        return vars(self) | {"rows": rows}


class TableSurvivors(Survivors):
    """Of a table: an answer is kept until a function that it rests on is dropped."""

    def __init__(self, functions: Functions, bound: float) -> None:
        super().__init__(functions, bound)
        self._start()

    def _start(self) -> None:
        assert self.functions.rows is not None
        self.rows: Floats = self.functions.rows
        if len(self.numbers) < self.functions.size:
            self.rows = self.rows.take(self.numbers, axis=1)
        self._answers: dict[Any, Any] = {}  # by context, (context,) and (context, action)
        self._resting: defaultdict[int, list[Any]] = defaultdict(list)  # their keys, by slot

    def drop(self, slots: list[int]) -> None:
        super().drop(slots)
        for slot in self._resting.keys() & slots:
            for key in self._resting.pop(slot):
                self._answers.pop(key, None)

    def compact(self) -> None:
        super().compact()
        self._start()

    def act(self, context: Any) -> int:
        if type(context) is not int:
            context, _ = self._indices(context)
        action: int | None = self._answers.get(context)
        if action is None:
            action, place = divmod(int(self.values(context).argmax()), len(self.members))
            self._store(context, action, [self.live.item(place)])  # rivals can only fall
        return action

    def optimistic_values(self, context: Any) -> list[float]:
        if type(context) is not int:
            context, _ = self._indices(context)
        highest: list[float] | None = self._answers.get((context,))
        if highest is None:
            values = self.values(context)
            claimants = values.argmax(axis=1)
            highest = [values.item(place) for place in enumerate(claimants.tolist())]
            self._store((context,), highest, self.live[claimants].tolist())
        return highest.copy()

    def at(self, context: Any, action: Any) -> Point:
        if type(context) is not int or type(action) is not int:
            context, action = self._indices(context, action)
        point: Point | None = self._answers.get((context, action))
        if point is None:
            row = self.functions.key(context, action)
            assert self.functions.rows is not None
            point, extremes = self._point(row, self.functions.rows[row], self.rows[row])
            self._store((context, action), point, extremes)
        return point

    def _indices(self, context: Any, action: Any = 0) -> tuple[int, int]:
        """Checked, as plain integers. Unchecked, True would find the answer for 1."""
        row: int = self.functions.key(context, action)
        return divmod(row, self.functions.actions)

    def _store(self, key: Any, answer: Any, slots: Sequence[int]) -> None:
        self._answers[key] = answer
        for slot in slots:
            self._resting[slot].append(key)

    def stack(self, points: Sequence[Point]) -> Floats:
        return self.rows.take([point.key for point in points], axis=0)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.functions, self.bound, self.numbers, self.alive

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.functions, self.bound, self.numbers, self.alive = state
        self._keep()
        self._start()


def whole_class(functions: Functions, bound: float) -> Survivors:
    if functions.rows is not None:
        return TableSurvivors(functions, bound)
    return (StoredSurvivors if functions.weights is None else Survivors)(functions, bound)
