"""What the engine needs of a class of functions, and what it makes of a point."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

MARGIN = 1e-9
"""Bounds that let work be skipped are widened by this share, so that rounding cannot break them."""


class Functions(Protocol):
    """Its methods refuse bad input. It has `rows` if it is a table, and `weights` if linear."""

    @property
    def size(self) -> int: ...
    @property
    def actions(self) -> int: ...
    @property
    def rows(self) -> Floats | None: ...
    @property
    def weights(self) -> Floats | None: ...
    def at(self, context: Any, bound: float) -> Floats: ...
    def column(self, context: Any, action: Any, bound: float) -> Floats: ...
    def key(self, context: Any, action: Any) -> Any: ...
    def check_reward(self, reward: float, column: Floats, bound: float) -> None: ...


@dataclass(slots=True, eq=False)
class Point:
    """A point z = (context, action), as the survivors see it."""

    key: Any  # by which a level's past knows it
    column: Floats  # f(z) for every f of the class
    values: Floats  # f(z) by slot
    lowest: float
    spread: float  # max − min over the survivors
    width: float  # ω: the spread, capped at B
    levels: list[Any] | None = None  # those that admit its width, once it has been played
    _reward: float | None = None
    _errors: Floats | None = None
    _gaps: dict[int, Floats] = field(default_factory=dict)

    def errors(self, reward: float) -> Floats:
        """(f(z) − r)² by slot. Nested levels ask for the same."""
        if self._errors is None or reward != self._reward:
            self._reward, self._errors = reward, self.values - reward
            self._errors *= self._errors
        return self._errors

    def squared_gaps(self, centre: int) -> Floats:
        """(f(z) − centre(z))² by slot."""
        gaps = self._gaps.get(centre)
        if gaps is None:
            if len(self._gaps) > 3:
                self._gaps.clear()
            gaps = self._gaps[centre] = np.square(self.values - self.values.item(centre))
        return gaps


Played = tuple[Point, float]  # and its reward
