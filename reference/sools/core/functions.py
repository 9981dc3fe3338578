"""A finite class F of functions f(context, action): a table, linear, or callables."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import ROUNDING, Floats


class FunctionClass(ABC):
    """N functions and K actions, both numbered from 0. It never changes, so copies share it."""

    size: int
    actions: int
    rows: Floats | None = None  # of a table: [context * actions + action, function]
    weights: Floats | None = None  # of a linear class: [function, feature]
    leeway = ROUNDING  # the relative excess over the bound that is put down to rounding

    @staticmethod
    def from_table(values: ArrayLike) -> "Table":
        """From `values[function][context][action]`, which is copied. A context is an index."""
        return Table(values)

    @staticmethod
    def from_callables(
        functions: Iterable[Callable[[Any, int], float]], actions: int
    ) -> "FunctionClass":
        """From one `function(context, action)` a function. A context is any object."""
        return Callables(functions, actions)

    @staticmethod
    def from_vectorised(
        predict: Callable[[Any], ArrayLike], size: int, actions: int
    ) -> "FunctionClass":
        """From one `predict(context)` that gives the whole class's `[function][action]` values."""
        return Vectorised(predict, size, actions)

    @staticmethod
    def linear(weights: ArrayLike, actions: int) -> "Linear":
        """From `weights[function][feature]`. A context is an array `[action][feature]`."""
        return Linear(weights, actions)

    @abstractmethod
    def evaluate(self, context: Any) -> Floats:
        """Every value at a context, indexed `[action, function]`."""

    def at(self, context: Any, bound: float = math.inf) -> Floats:
        """`evaluate`, refused if two functions are more than `bound` apart."""
        return self.within(self.evaluate(context), bound)

    def column(self, context: Any, action: Any, bound: float = math.inf) -> Floats:
        """Every function's value at one point."""
        action = checks.index(action, self.actions, "action")
        return self.within(self.evaluate(context)[action], bound)

    def key(self, context: Any, action: Any) -> Any:
        """A table's row for a point, or a linear class's features."""
        return None

    def check_bound(self, bound: float) -> None:  # noqa: B027
        """Refuse a bound that the class is already known to exceed."""

    def within(self, values: Floats, bound: float) -> Floats:
        """The `values`, if those along the last axis are no more than `bound` apart."""
        if values.item(values.argmax()) - values.item(values.argmin()) > bound:
            with np.errstate(over="ignore"):
                highest, lowest = values.max(axis=-1), values.min(axis=-1)
                self._refuse_beyond(highest, lowest, bound, "the spread of the values at one point")
        return values

    def check_reward(self, reward: float, column: Floats, bound: float) -> None:
        """Refuse a reward that is farther than `bound` from every function."""
        with np.errstate(over="ignore"):
            nearest = column[np.abs(column - reward).argmin()]
            what = f"the gap from reward {reward} to the nearest function"
            self._refuse_beyond(max(nearest, reward), min(nearest, reward), bound, what)

    def _refuse_beyond(self, high: Any, low: Any, bound: float, what: str) -> None:
        # Far from 0, the last bit of a value is itself more than the leeway.
        last_bit = np.spacing(np.minimum(np.abs(high), np.abs(low)))
        if np.any(high - low > bound * (1 + self.leeway) + 2 * last_bit):
            raise ValueError(f"{what} is {np.max(high - low)}, beyond the bound {bound}")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.size:,} functions, {self.actions:,} actions>"


class Table(FunctionClass):
    """A class given by all its values. Point number `context * actions + action` is a row."""

    rows: Floats

    def __init__(self, values: ArrayLike, copy: bool = True) -> None:
        table = checks.reals(values, "the table of values", copy=False)
        if table.size == 0:
            raise ValueError("the table of values is empty")
        if table.ndim != 3:
            raise ValueError(
                "the table of values must have 3 dimensions, [function][context][action], "
                f"not {table.ndim}"
            )
        self.size, self.contexts, self.actions = table.shape
        by_point = np.array(table.transpose(1, 2, 0), order="C", copy=copy or None)
        self.rows = by_point.reshape(-1, self.size)
        self.rows.flags.writeable = False
        with np.errstate(over="ignore"):
            self.spread = max(float(np.ptp(block, axis=1).max()) for block in self._blocks())

    @property
    def values(self) -> Floats:
        """The table as it was given, read-only."""
        return self.rows.T.reshape(self.size, self.contexts, self.actions)

    def evaluate(self, context: Any) -> Floats:
        first = checks.index(context, self.contexts, "context") * self.actions
        return self.rows[first : first + self.actions]

    def at(self, context: Any, bound: float = math.inf) -> Floats:
        return self.evaluate(context)  # `check_bound` has seen the whole table

    def column(self, context: Any, action: Any, bound: float = math.inf) -> Floats:
        column: Floats = self.rows[self.key(context, action)]
        return column

    def key(self, context: Any, action: Any) -> int:
        first = checks.index(context, self.contexts, "context") * self.actions
        return first + checks.index(action, self.actions, "action")

    def check_bound(self, bound: float) -> None:
        if self.spread > bound:
            for block in self._blocks():
                self.within(block, bound)

    def _blocks(self) -> list[Floats]:
        """The rows, in pieces whose temporaries are small."""
        return np.array_split(self.rows, 1 + len(self.rows) // 100_000)


class Linear(FunctionClass):
    """f(x, a) = ⟨weights[f], x[a]⟩."""

    weights: Floats

    def __init__(self, weights: ArrayLike, actions: int) -> None:
        # Stored a feature to a row, as the product with a context wants it.
        self.weights = np.asfortranarray(checks.reals(weights, "weights"))
        if self.weights.ndim != 2 or not self.weights.size:
            raise ValueError(
                f"weights must be a table [function][feature], not of shape {self.weights.shape}"
            )
        self.weights.flags.writeable = False
        self.largest_feature = 1e300 / self.weights.shape[1] / max(abs(self.weights).max(), 1)
        self.size, self.actions = len(self.weights), checks.count(actions, "actions")

    def features(self, context: Any) -> Floats:
        features = checks.reals(context, "features", copy=False)
        shape = self.actions, self.weights.shape[1]
        if features.shape != shape:
            raise ValueError(
                f"features must have shape {shape}, [action][feature], not {features.shape}"
            )
        return features

    def evaluate(self, context: Any) -> Floats:
        features = self.features(context)
        if abs(features).max() > self.largest_feature:
            raise ValueError("a product of weights and features could be too large for a double")
        values: Floats = features.dot(self.weights.T)
        return values

    def key(self, context: Any, action: Any) -> Floats:
        features: Floats = self.features(context)[checks.index(action, self.actions, "action")]
        return features.copy()  # the caller may reuse the array


class Callables(FunctionClass):
    """A class given one function at a time."""

    def __init__(self, functions: Iterable[Callable[[Any, int], float]], actions: int) -> None:
        self.functions = tuple(functions)
        if not self.functions:
            raise ValueError("the class of functions is empty")
        if not all(map(callable, self.functions)):
            raise TypeError("every function of the class must be callable")
        self.size = len(self.functions)
        self.actions = checks.count(actions, "actions")

    def evaluate(self, context: Any) -> Floats:
        return np.array([self.column(context, action) for action in range(self.actions)])

    def column(self, context: Any, action: Any, bound: float = math.inf) -> Floats:
        action = checks.index(action, self.actions, "action")
        values = checks.reals([f(context, action) for f in self.functions], "a function's value")
        if values.ndim != 1:
            raise ValueError(f"a function must return one number, not shape {values.shape[1:]}")
        return self.within(values, bound)


class Vectorised(FunctionClass):
    """A class given by one callable."""

    def __init__(self, predict: Callable[[Any], ArrayLike], size: int, actions: int) -> None:
        if not callable(predict):
            raise TypeError("predict must be callable")
        self.predict = predict
        self.size = checks.count(size, "size")
        self.actions = checks.count(actions, "actions")

    def evaluate(self, context: Any) -> Floats:
        values = checks.reals(self.predict(context), "what predict returned")
        if values.shape != (self.size, self.actions):
            raise ValueError(
                f"predict must return shape {(self.size, self.actions)}, [function][action], "
                f"not {values.shape}"
            )
        return values.T
