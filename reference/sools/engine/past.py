"""The points that a level has admitted, kept so that distances from any centre can be found."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from sools.engine.survivors import StoredSurvivors, Survivors, TableSurvivors
from sools.engine.types import MARGIN, Floats, Indices, Mask

PARKED = 8  # earlier centres whose distances are kept, since a centre tends to go back and forth
LONGEST_LOG = 1024  # rounds, beyond four for each distinct point
CHEAP_REPLAY = 200_000  # terms; a replay of fewer is quicker than bounding it
CHUNK = 1 << 18  # terms summed at a time


@dataclass(slots=True)
class Anchor:
    """Upper bounds on the distances from one centre, by slot."""

    bounds: Floats
    loose: Mask | None = None  # where they are not the distances themselves


class Gram:
    """Of a linear class: rows R with RᵀR = Σ φφᵀ, so that time and memory do not grow with t.

    This factor of the Gram matrix keeps the digits that the matrix itself would square away.
    """

    def __init__(self, survivors: Survivors, weights: Floats) -> None:
        self.survivors, self.weights = survivors, weights
        self.log: list[Floats] = []

    def tidy(self) -> None:
        if len(self.log) > self.weights.shape[1] + 16:
            self.log[:] = np.linalg.qr(np.array(self.log), mode="r")

    def distances(self, centre: int, slots: Indices | None = None) -> Floats:
        self.tidy()
        numbers = self.survivors.numbers
        gaps = self.weights[numbers if slots is None else numbers[slots]]
        gaps -= self.weights[numbers[centre]]
        rows = np.reshape(self.log, (-1, gaps.shape[1]))
        distances: Floats = np.square(rows.dot(gaps.T)).sum(axis=0)
        return distances

    def anchor(self, centre: int) -> Anchor:
        return Anchor(self.distances(centre))

    def park(self, centre: int, anchor: Anchor) -> None:
        """A new anchor is cheap, so none is kept."""

    def compact(self, live: Indices) -> None:
        """It holds no slots."""

    def essence(self) -> Hashable:
        return np.array(self.log).tobytes()


class Visits:
    """Of a table or callables: how often each row was played, and a log of the latest rounds."""

    def __init__(self, survivors: StoredSurvivors | TableSurvivors) -> None:
        self.survivors = survivors
        self.counts: Counter[int] = Counter()
        self.log: list[int] = []
        self._counted = 0  # the length of the log that `counts` covers
        self._parked: dict[int, tuple[Anchor, int]] = {}  # and the length that each covers

    def tidy(self) -> None:
        if len(self.log) > LONGEST_LOG and len(self.log) > LONGEST_LOG + 4 * len(self._all()):
            self.log.clear()
            self._counted, self._parked = 0, {}

    def distances(self, centre: int, slots: Indices | None = None) -> Floats:
        """D(f), by a replay of all the rounds."""
        return self._sum(self._all(), centre, slots)

    def anchor(self, centre: int) -> Anchor:
        if centre in self._parked:
            return self._unpark(centre)
        if not self._parked or len(self._all()) * len(self.survivors.numbers) < CHEAP_REPLAY:
            return Anchor(self.distances(centre))
        # The roots of distances obey the triangle inequality, by way of the last centre.
        last = next(reversed(self._parked))
        self.park(last, known := self._unpark(last))
        roots = np.sqrt(np.maximum(known.bounds, 0))
        return Anchor(np.square(roots + roots[centre]) * (1 + MARGIN), roots < inf)

    def park(self, centre: int, anchor: Anchor) -> None:
        """Keep an anchor that is up to date, in case its centre comes back."""
        self._parked[centre] = anchor, len(self.log)
        if len(self._parked) > PARKED:
            del self._parked[next(iter(self._parked))]

    def compact(self, live: Indices) -> None:
        self._parked = {
            int(live.searchsorted(centre)): (compacted(anchor, live), seen)
            for centre, (anchor, seen) in self._parked.items()
            if centre in live
        }

    def essence(self) -> Hashable:
        rows, live = self.survivors.rows, self.survivors.live
        return tuple(sorted((rows[row, live].tobytes(), n) for row, n in self._all().items()))

    def _unpark(self, centre: int) -> Anchor:
        anchor, seen = self._parked.pop(centre)
        anchor.bounds += self._sum(Counter(self.log[seen:]), centre)
        return anchor

    def _all(self) -> Counter[int]:
        if self._counted < len(self.log):
            self.counts.update(self.log[self._counted :])
            self._counted = len(self.log)
        return self.counts

    def _sum(self, counts: Counter[int], centre: int, slots: Indices | None = None) -> Floats:
        table = self.survivors.rows
        keys = np.fromiter(counts, np.intp, len(counts))
        weights = np.fromiter(counts.values(), float, len(counts))
        total = np.zeros(table.shape[1] if slots is None else len(slots))
        step = 1 + CHUNK // len(total)
        for start in range(0, len(keys), step):
            rows = keys[start : start + step]
            gaps = table.take(rows, axis=0) if slots is None else table[rows[:, None], slots]
            gaps -= table[:, centre][rows][:, None]
            gaps *= gaps
            total += weights[start : start + step].dot(gaps)
        return total

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"counts": self._all(), "log": [], "_counted": 0, "_parked": {}}


def compacted(anchor: Anchor, live: Indices) -> Anchor:
    return Anchor(anchor.bounds[live], None if anchor.loose is None else anchor.loose[live])


def new_past(survivors: Survivors) -> Gram | Visits:
    if isinstance(survivors, StoredSurvivors | TableSurvivors):
        return Visits(survivors)
    assert survivors.functions.weights is not None
    return Gram(survivors, survivors.functions.weights)
