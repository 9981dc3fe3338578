"""What a trace's own numbers show of how they were rounded."""

import math
from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sools.core.functions import FunctionClass
from sools.formats.trace import Header
from sools.oracle.allowance import Allowance, Stray

SINGLE, DOUBLE = 2.0**-24, 2.0**-53  # the relative error of one operation
SINGLE_TOLERANCE = 1e-7  # from here up, a tolerance says that the program may use single precision
SAMPLE = 64  # the distinct numbers of each kind that are looked at
TYPED, USUAL, FULL = 2, 6, 16  # digits: at most as typed, as `%g` prints, at least when in full


class Spelling(NamedTuple):
    """A double's shortest decimal."""

    digits: int
    first: int  # the power of ten of its first digit
    binary: bool  # it has few bits, as 0.375 has, which rounding would seldom give
    single: bool  # it could stand for a single-precision number

    def error(self, digits: int = 0) -> float:
        """The most that was lost in printing it with its own digits, or with more."""
        return 0.5 * 10.0 ** (self.first - max(digits, self.digits) + 1)


@lru_cache(4096)
def spelling(number: float) -> Spelling:
    decimal, bits = Decimal(repr(number)), abs(number.as_integer_ratio()[0])
    digits = len("".join(map(str, decimal.as_tuple().digits)).strip("0"))
    few_bits = abs(number) < 1000 or 10 * bits < (bits & -bits) * 10**digits
    room = 0.5 * 10.0 ** (decimal.adjusted() - digits + 1) + math.ulp(number) * (digits < FULL)
    single = abs(number) < 1e38 and abs(float(np.float32(number)) - number) <= room
    return Spelling(digits, decimal.adjusted(), decimal == number and few_bits, single)


def _digits(numbers: Iterable[float]) -> int:
    return max((spelling(number).digits for number in numbers), default=0)


def _typed(numbers: Iterable[float]) -> bool:
    return _digits(number for number in numbers if not spelling(number).binary) <= TYPED


def _last_place(numbers: Iterable[float]) -> float:
    return min(spelling(number).error() for number in numbers)


def _largest(numbers: Iterable[float]) -> float:
    return max(map(abs, numbers), default=0.0)


def _printing_error(numbers: Collection[float], everything: Collection[float]) -> float:
    """Of numbers that were printed alike, to so many digits or else to so many decimals."""
    alike = numbers if _digits(numbers) >= USUAL else everything
    if _typed(numbers) or _digits(alike) >= FULL:
        return 0.0
    return max(_last_place(alike), spelling(_largest(numbers)).error(_digits(alike)))


class Rounding:
    """Samples of a trace's numbers, and the errors that their digits leave room for."""

    def __init__(self, header: Header, functions: FunctionClass, tolerance: float) -> None:
        table = functions.rows if functions.weights is None else functions.weights
        assert table is not None
        sample = table.flat[:: table.size // SAMPLE | 1].tolist()
        self.values = {*sample, float(table.min()), float(table.max())}  # or weights
        given = header.bound, header.delta, header.variance, header.constant
        self.settings = [float(setting) for setting in given if setting]
        self.tolerance, self.terms = tolerance, 0 if functions.weights is None else table.shape[1]
        self.features: set[float] = set()
        self.rewards: set[float] = set()
        self.widths: set[float] = set()
        self.inexact = False  # some reported width was not the judge's own
        self.unsure_sides = False  # of a threshold, whatever the digits show
        self.strays: dict[float, Stray] = {}  # by threshold
        self.blur = tolerance * header.bound + 2 * _printing_error(self.values, self.values)
        self._cut: bool  # some numbers lost digits in printing
        self._known: tuple[object, Allowance] = None, Allowance(0)

    def allowance(self) -> Allowance:
        """What rounding could explain."""
        evidence = len(self.features), len(self.rewards), len(self.widths), self.inexact
        if evidence != self._known[0]:
            self._known = evidence, self._estimated()
        allowance = self._known[1]
        if self.unsure_sides or ((self.inexact or self._cut) and _digits(self.widths) < FULL):
            return allowance._replace(strays=tuple(self.strays.items()))
        return allowance

    def fixed_decimals(self, reported: float) -> float:
        """What a width may have lost if all have a fixed number of decimals, as from `%f`."""
        return min(_last_place([reported, *self.widths]), 0.5 * 10.0**-USUAL)

    def cause(self, cut: bool = False) -> str:
        """Why a step that only rounding explains cannot be judged, and what to do."""
        operation = self.allowance().operation
        if cut or self._cut:
            return (
                f"the numbers have too few digits for tolerance {self.tolerance:g}. Print them in "
                "full, or raise the tolerance: 1e-4 suits six digits, and single precision. "
                "If they are exact as they stand, suspect the program"
            )
        if operation == SINGLE and self.tolerance < SINGLE_TOLERANCE:
            return "the numbers are in single precision, so use tolerance 1e-4"
        return "accumulated rounding could explain it. Keep sums in doubles, or raise the tolerance"

    def _estimated(self) -> Allowance:
        header, rounds = [*self.values, *self.settings], [*self.features, *self.rewards]
        everything, inputs = [*header, *rounds, *self.widths], [*self.values, *rounds]
        # A double in full shows that the header's short numbers are exact, while the widths agree.
        exact = not self.inexact and _digits(x for x in header if not spelling(x).single) >= FULL
        value = 0.0 if exact else _printing_error(self.values, everything)
        feature, reward, width = (
            _printing_error(kind, everything) for kind in (self.features, self.rewards, self.widths)
        )
        if not self.inexact:
            width = 0.0
        elif _digits(self.widths) <= USUAL:  # `%g` prints 0.5000001 as 0.5
            width = max(width, spelling(_largest(self.widths)).error(USUAL) * any(self.widths))
        setting = variance = 0.0
        if value or _printing_error(self.settings, everything):
            setting, variance = self._settings_errors([*inputs, *self.widths])
        self._cut = any((value, feature, reward, width, setting))

        witnesses = self.widths if self.inexact else [*inputs, *self.widths]
        suspect = self.inexact or not (exact or _typed(inputs))
        single = suspect and all(spelling(x).single for x in witnesses)
        operation = SINGLE if single or self.tolerance >= SINGLE_TOLERANCE else DOUBLE
        value += operation * (self.terms + 1) * _largest(self.values)
        if self.terms:
            value = self.terms * (value * _largest(self.features) + feature * _largest(self.values))
        reward += operation * _largest(self.rewards)
        return Allowance(self.tolerance, operation, setting, value, reward, width, variance)

    def _settings_errors(self, others: list[float]) -> tuple[float, float]:
        """In a header that was rounded: the relative error, and σ²'s absolute one."""
        alike = self.values if _digits(self.values) >= USUAL else others
        digits = max(USUAL, _digits(alike))
        decimals = [x for x in self.settings if not spelling(x).binary]
        relative = sum(spelling(x).error(digits) / x for x in decimals)
        # With a fixed number of decimals, a small setting loses most of its digits.
        place = _last_place(alike)
        place *= place <= _last_place(self.settings)
        return relative + place / self.settings[0], place
