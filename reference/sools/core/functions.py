"""A finite class F of functions f(context, action): a table, or callables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import Floats


class FunctionClass(ABC):
    """N functions and K actions, both numbered from 0. It never changes, so copies share it."""

    size: int
    actions: int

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

    @abstractmethod
    def at(self, context: Any) -> Floats:
        """Every value at a context, indexed `[action, function]`."""

    def column(self, context: Any, action: int) -> Floats:
        """Every function's value at one point."""
        values: Floats = self.at(context)[action]
        return values

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Table(FunctionClass):
    """A class given by all its values. Point number `context * actions + action` is a row."""

    def __init__(self, values: ArrayLike) -> None:
        table = checks.reals(values, "the table of values")
        if table.size == 0:
            raise ValueError("the table of values is empty")
        if table.ndim != 3:
            raise ValueError(
                "the table of values must have 3 dimensions, [function][context][action], "
                f"not {table.ndim}"
            )
        self.size, self.contexts, self.actions = table.shape
        self.rows: Floats = np.ascontiguousarray(table.reshape(self.size, -1).T)
        self.rows.flags.writeable = False
        with np.errstate(over="ignore"):
            self.spread = float(np.ptp(self.rows, axis=1).max())

    @property
    def values(self) -> Floats:
        """The table as it was given, read-only."""
        return self.rows.T.reshape(self.size, self.contexts, self.actions)

    def at(self, context: Any) -> Floats:
        first = checks.index(context, self.contexts, "context") * self.actions
        return self.rows[first : first + self.actions]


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

    def at(self, context: Any) -> Floats:
        return np.array([self.column(context, action) for action in range(self.actions)])

    def column(self, context: Any, action: int) -> Floats:
        values = checks.reals([f(context, action) for f in self.functions], "a function's value")
        if values.ndim != 1:
            raise ValueError(f"a function must return one number, not shape {values.shape[1:]}")
        return values


class Vectorised(FunctionClass):
    """A class given by one callable."""

    def __init__(self, predict: Callable[[Any], ArrayLike], size: int, actions: int) -> None:
        if not callable(predict):
            raise TypeError("predict must be callable")
        self.predict = predict
        self.size = checks.count(size, "size")
        self.actions = checks.count(actions, "actions")

    def at(self, context: Any) -> Floats:
        values = checks.reals(self.predict(context), "what predict returned")
        if values.shape != (self.size, self.actions):
            raise ValueError(
                f"predict must return shape {(self.size, self.actions)}, [function][action], "
                f"not {values.shape}"
            )
        return values.T
