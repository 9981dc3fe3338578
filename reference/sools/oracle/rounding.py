"""What a trace's own numbers show of how they were rounded."""

from collections.abc import Collection, Sequence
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
FULL = 16  # the digits from which a double counts as printed in full


class Spelling(NamedTuple):
    """A double's shortest decimal."""

    digits: int
    first: int  # the power of ten of its first digit
    cut: bool  # it has three digits or more and is no binary fraction, so it may have been rounded
    single: bool  # it could stand for a single-precision number

    def error(self, digits: int) -> float:
        """The most that printing it with so many digits could lose."""
        return 0.5 * 10.0 ** (self.first - digits + 1)


@lru_cache(4096)
def spelling(number: float) -> Spelling:
    decimal = Decimal(repr(number))
    digits = len("".join(map(str, decimal.as_tuple().digits)).strip("0"))
    spelt = Spelling(digits, decimal.adjusted(), digits >= 3 and decimal != number, False)
    single = abs(number) < 1e38 and abs(float(np.float32(number)) - number) <= spelt.error(digits)
    return spelt._replace(single=single)


def _digits(numbers: Collection[float]) -> int:
    return max((spelling(number).digits for number in numbers), default=0)


def _printing_error(numbers: Collection[float], others: Collection[float]) -> float:
    """Of numbers that were printed alike, to so many digits or to so many decimals."""
    if _digits(numbers) < 5:  # these may have been typed, so the rest of the file decides
        numbers = [*numbers, *others]
    digits = _digits(numbers)
    if digits >= FULL or not any(spelling(number).cut for number in numbers):
        return 0.0
    return max(spelling(x).error(digits) for x in numbers if Decimal(repr(x)) != x)


class Rounding:
    """Samples of a trace's numbers, and the errors that their digits leave room for."""

    def __init__(self, header: Header, functions: FunctionClass, tolerance: float) -> None:
        table = functions.rows if functions.weights is None else functions.weights
        assert table is not None
        places = np.linspace(0, table.size - 1, min(table.size, SAMPLE), dtype=int)
        self.values = {*table.flat[places].tolist(), float(table.min()), float(table.max())}
        self.settings = [header.bound, header.delta, header.variance or 0.0, header.constant or 0.0]
        self.tolerance, self.terms = tolerance, 0 if functions.weights is None else table.shape[1]
        self.features: set[float] = set()
        self.rewards: set[float] = set()
        self.widths: set[float] = set()
        self.inexact = False  # some reported width was not the judge's own
        self.snapped = False  # some width was taken for a single-precision threshold
        self.strays: dict[float, Stray] = {}
        self._known: tuple[object, Allowance] | None = None

    def note_features(self, features: Sequence[Sequence[float]]) -> None:
        for row in features:
            if len(self.features) < SAMPLE:
                self.features.update(row)

    def note_stray(self, t: int, tau: float, width: float, error: float) -> None:
        """A round by a threshold, in which no survivor is more than `error` from the reward."""
        first, distance, loss, gap = self.strays.get(tau) or Stray(t)
        self.strays[tau] = Stray(
            first, distance + width**2, loss + error**2, gap + 2 * width * error
        )

    def for_gaps(self) -> Allowance:
        """What rounding could explain of a width, a choice or a bound."""
        state = len(self.features), len(self.rewards), len(self.widths), self.inexact
        if not self._known or self._known[0] != state:
            self._known = state, self._estimate()
        return self._known[1]

    def for_steps(self) -> Allowance:
        """What rounding could explain of a drop."""
        strays, rounded = tuple(self.strays.items()), self.for_gaps()
        # A header with a double in full shows that its short numbers are exact.
        header = map(spelling, [*self.values, *self.settings])
        if not self.inexact and any(s.digits >= FULL and not s.single for s in header):
            rounded = self._arithmetic(self.tolerance >= SINGLE_TOLERANCE)
        lossy = (self.inexact or rounded.setting) and _digits(self.widths) < FULL
        return Allowance(**vars(rounded) | {"strays": strays if lossy or self.snapped else ()})

    def cause(self) -> str:
        """Why a step that only rounding explains cannot be judged, and what to do."""
        numbers = [*self.values, *self.features, *self.widths]
        if self.for_gaps().setting or (self.inexact and _digits(self.widths) < 7):
            digits = max((s.digits for s in map(spelling, numbers) if s.digits < FULL), default=0)
            if digits not in (8, 9) or self.tolerance < SINGLE_TOLERANCE:
                return (
                    f"the numbers have too few digits for tolerance {self.tolerance:g}. Print them "
                    "in full; for single precision, use tolerance 1e-4"
                )
        if self.for_gaps().operation == SINGLE and self.tolerance < SINGLE_TOLERANCE:
            return "the numbers are in single precision, for which use tolerance 1e-4"
        return "accumulated rounding could explain it. Keep sums in doubles, or raise the tolerance"

    def _arithmetic(self, single: bool) -> Allowance:
        operation = SINGLE if single else DOUBLE
        size = max(map(abs, self.values))
        if self.terms:
            size *= self.terms * (self.terms + 2) * max(map(abs, self.features), default=0.0)
        reward = operation * max(map(abs, self.rewards), default=0.0)
        return Allowance(self.tolerance, operation, value=operation * size, reward=reward)

    def _estimate(self) -> Allowance:
        inputs = [*self.values, *self.features, *self.rewards]
        everything = [*inputs, *self.widths]
        single = self.tolerance >= SINGLE_TOLERANCE
        single |= self.inexact and all(spelling(width).single for width in self.widths)
        single |= any(spelling(x).cut for x in inputs) and all(
            spelling(x).single for x in everything
        )
        arithmetic = self._arithmetic(single)

        value = _printing_error(self.values, everything)
        if self.terms:
            value *= self.terms * max(map(abs, self.features), default=0.0)
            value += (
                self.terms * max(map(abs, self.values)) * _printing_error(self.features, inputs)
            )
        width = _printing_error(self.widths, everything)
        if not width and _digits(self.widths) <= 6:  # `%g` prints 0.5000001 as 0.5
            width = max((spelling(w).error(6) for w in self.widths if w), default=0.0)
        setting = variance = 0.0
        if value:
            spelt = [spelling(x) for x in [*self.values, *self.settings] if x]
            digits = max(s.digits for s in spelt if s.digits < FULL)
            cut = [x for x in self.settings if spelling(x).cut]
            setting = DOUBLE + sum(
                spelling(x).error(max(spelling(x).digits, digits - 1)) / x for x in cut
            )
            # With a fixed number of decimals, a small σ² loses all its digits.
            last_place = min(s.error(s.digits) for s in spelt)
            variance = last_place if last_place < 1e-6 else 0.0
        value += arithmetic.value
        reward = arithmetic.reward + _printing_error(self.rewards, everything)
        return Allowance(
            self.tolerance, arithmetic.operation, setting, value, reward, width, variance
        )
