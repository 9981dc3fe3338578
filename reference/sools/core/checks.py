"""Turning a caller's input into doubles and indices, or refusing it with the cause."""

import math
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real

import numpy as np

from sools.engine.types import Floats as Floats
from sools.engine.types import Indices as Indices
from sools.engine.types import Mask as Mask

ROUNDING = 1e-9
"""The relative excess over the bound that is put down to rounding."""

SMALLEST_BOUND, LARGEST_BOUND = 1e-130, 1e130
"""Between these, sums of squares neither overflow nor vanish."""

_SCALARS = (float, bool, np.floating, np.integer, np.bool_)


def reals(given: object, name: str, copy: bool = True) -> Floats:
    """An array of finite doubles, of any shape. It is a new one, unless `copy` is false."""
    if not copy and type(given) is np.ndarray and given.dtype == float and np.isfinite(given).all():
        return given
    try:
        array = np.asarray(given)
    except ValueError:
        raise ValueError(f"{name} is ragged: its rows differ in length") from None
    if isinstance(given, np.ndarray) and np.any(getattr(given, "mask", False)):
        raise ValueError(f"{name} has masked entries")
    if array.dtype.kind in "mM":
        raise TypeError(f"{name} must be numeric, not dates or durations")
    if array.dtype.kind not in "biuf":
        for item in np.asarray(given, dtype=object).flat:
            if not isinstance(item, Real | Decimal | np.bool_):
                raise TypeError(f"{name} must be numeric and real, not {item!r:.40}")
    try:
        with np.errstate(over="ignore"):
            doubles = array.astype(np.float64)
    except OverflowError:
        raise ValueError(f"{name} is too large for a double") from None
    if not np.isfinite(doubles).all():
        raise ValueError(f"{name} must be finite, not NaN or infinite")
    return doubles


def real(given: object, name: str) -> float:
    """One finite double."""
    if isinstance(given, _SCALARS) and math.isfinite(given):
        return float(given)
    if type(given) is int and given.bit_length() < 1000:
        return float(given)
    doubles = reals(given, name)
    if doubles.ndim:
        raise TypeError(f"{name} must be one number, not an array of shape {doubles.shape}")
    return float(doubles)


def index(given: object, count: int, name: str) -> int:
    """A whole number in 0 … count − 1. Negative ones do not wrap around."""
    if type(given) is not int:
        given = whole(given, name)
    if not 0 <= given < count:
        cause = "negative" if given < 0 else "too large"
        raise ValueError(f"{name} {given} is {cause}: it must be in the range 0 to {count - 1}")
    return given


def whole(given: object, name: str) -> int:
    """An integer, which may be spelt as 2.0 or as a numpy scalar."""
    if isinstance(given, np.integer):
        return int(given)
    if isinstance(given, bool | np.bool_):
        raise TypeError(f"{name} must be an integer, not a boolean")
    number = real(given, name)
    if not number.is_integer():
        raise ValueError(f"{name} must be an integer, not the fractional {number}")
    return int(number)


def available(given: Iterable[object] | None, actions: int) -> list[int]:
    """The actions on offer, ascending."""
    if not isinstance(given, Iterable):
        raise TypeError(f"available must be a list of actions, not {given!r:.40}")
    offered = sorted(index(action, actions, "available action") for action in given)
    if len(set(offered)) < len(offered):
        raise ValueError(
            "available repeats an action, so it may be a mask: list the actions' numbers, once each"
        )
    if not offered:
        raise ValueError("available is empty: there is no action to choose")
    return offered


def count(given: object, name: str) -> int:
    """A whole number of at least 1."""
    number = whole(given, name)
    if number < 1:
        raise ValueError(f"{name} must be at least 1, not {number}")
    return number


def bound(given: object) -> float:
    """A usable B."""
    number = real(given, "bound")
    if not SMALLEST_BOUND <= number <= LARGEST_BOUND:
        raise ValueError(
            f"bound must be positive, from {SMALLEST_BOUND} to {LARGEST_BOUND}, not {number}"
        )
    return number


def delta(given: object) -> float:
    """A usable δ."""
    number = real(given, "delta")
    if not 0 < number < 1:
        raise ValueError(f"delta must be strictly between 0 and 1, not {number}")
    return number


def variance(given: object) -> float:
    """A usable σ²."""
    number = real(given, "variance")
    if number < 0:
        raise ValueError(f"variance must not be negative, but is {number}")
    return number


def constant(given: object) -> float:
    """A usable C or C′."""
    number = real(given, "constant")
    if number <= 0 or isinstance(given, bool | np.bool_):
        raise ValueError(f"constant must be a positive number, not {given}")
    return number
