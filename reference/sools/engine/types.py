"""What the engine needs of a class of functions."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Functions(Protocol):
    """Each method refuses bad input. A class has `rows` if it is a table, `weights` if linear."""

    size: int
    actions: int
    rows: Floats | None  # [point, function]
    weights: Floats | None  # [function, feature]

    def at(self, context: Any, bound: float) -> Floats: ...
    def column(self, context: Any, action: Any, bound: float) -> Floats: ...
    def key(self, context: Any, action: Any) -> Any: ...
    def check_reward(self, reward: float, column: Floats, bound: float) -> None: ...
