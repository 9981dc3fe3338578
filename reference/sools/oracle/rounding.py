"""What a trace's own numbers show of how they were rounded."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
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
    binary: bool  # it is exactly the double, as 0.375 is, which rounding would seldom give
    single: bool = False  # it could stand for a single-precision number

    @property
    def cut(self) -> bool:
        """Whether it looks rounded rather than typed."""
        return self.digits >= 3 and not self.binary

    def error(self, digits: int) -> float:
        """The most that printing it with so many digits could lose."""
        return 0.5 * 10.0 ** (self.first - digits + 1)


@lru_cache(4096)
def spelling(number: float) -> Spelling:
    decimal = Decimal(repr(float(number)))
    digits = len("".join(map(str, decimal.as_tuple().digits)).strip("0"))
    spelt = Spelling(digits, decimal.adjusted(), decimal == Decimal(number))
    room = spelt.error(digits) + math.ulp(number) * (digits < FULL)
    return spelt._replace(
        single=abs(number) < 1e38 and abs(float(np.float32(number)) - number) <= room
    )


def _digits(numbers: Iterable[float]) -> int:
    return max((spelling(number).digits for number in numbers), default=0)


def _largest(numbers: Iterable[float]) -> float:
    return max(map(abs, numbers), default=0.0)


def _printing_error(numbers: Collection[float], everything: Collection[float]) -> float:
    """Of numbers that were printed alike, to so many digits or to so many decimals."""
    if _digits(numbers) < 5:  # these may have been typed, so the whole file decides
        numbers = everything
    digits, spelt = _digits(numbers), list(map(spelling, numbers))
    if digits >= FULL or not any(s.cut for s in spelt):
        return 0.0
    return max(s.error(digits) for s in spelt if not s.binary)


class Rounding:
    """Samples of a trace's numbers, and the errors that their digits leave room for."""

    def __init__(self, header: Header, functions: FunctionClass, tolerance: float) -> None:
        table = functions.rows if functions.weights is None else functions.weights
        assert table is not None
        sample = table.flat[:: table.size // SAMPLE | 1].tolist()
        self.values = {*sample, float(table.min()), float(table.max())}  # or weights
        self.settings = [header.bound, header.delta, header.variance or 0.0, header.constant or 0.0]
        self.tolerance, self.terms = tolerance, 0 if functions.weights is None else table.shape[1]
        self.features: set[float] = set()
        self.rewards: set[float] = set()
        self.widths: set[float] = set()
        self.inexact = False  # some reported width was not the judge's own
        self._snapped = False  # some width was taken for a single-precision threshold
        self._strays: dict[float, Stray] = {}
        self._state = self._evidence()
        self.first_estimate = self._estimate = self._estimated()
        # A double in full shows that the header's short numbers are exact.
        spelt = map(spelling, [*self.values, *self.settings])
        self._in_full = any(s.digits >= FULL and not s.single for s in spelt)

    def note_stray(self, t: int, tau: float, width: float, error: float) -> float:
        """Count a round by a threshold, whose errors are at most `error`. Returns its width."""
        first, distance, loss, gap = self._strays.get(tau) or Stray(t)
        self._strays[tau] = Stray(
            first, distance + width**2, loss + error**2, gap + 2 * width * error
        )
        # In single precision the threshold is rounded too, and a width that equals it is on it.
        single = width > tau and self.tolerance >= SINGLE_TOLERANCE and spelling(width).single
        if single and np.float32(width) == np.float32(min(tau, 1e38)):
            self._snapped = True
            return tau
        return width

    def for_gaps(self) -> Allowance:
        """What rounding could explain of a width, a choice or a bound."""
        if self._state != self._evidence():
            self._state, self._estimate = self._evidence(), self._estimated()
        return self._estimate

    def for_steps(self) -> Allowance:
        """What rounding could explain of a drop."""
        if self._in_full and not self.inexact:
            allowance = self._arithmetic(self.tolerance >= SINGLE_TOLERANCE)
        else:
            allowance = self.for_gaps()
        if self._snapped or ((self.inexact or allowance.setting) and _digits(self.widths) < FULL):
            return replace(allowance, strays=tuple(self._strays.items()))
        return allowance

    def cause(self) -> str:
        """Why a step that only rounding explains cannot be judged, and what to do."""
        estimate, causes = self.for_gaps(), []
        if estimate.setting or (estimate.width and self.inexact):
            causes.append(
                f"have too few digits for tolerance {self.tolerance:g} (print them in full)"
            )
        if estimate.operation == SINGLE and self.tolerance < SINGLE_TOLERANCE:
            causes.append("are in single precision (use tolerance 1e-4)")
        if causes:
            return f"the numbers {', or '.join(causes)}"
        return (
            "accumulated rounding could explain it (keep sums in doubles, or raise the tolerance)"
        )

    def _evidence(self) -> tuple[int, ...]:
        return len(self.features), len(self.rewards), len(self.widths), self.inexact

    def _arithmetic(self, single: bool) -> Allowance:
        operation, size = SINGLE if single else DOUBLE, _largest(self.values)
        if self.terms:
            size *= self.terms * (self.terms + 2) * _largest(self.features)
        reward = operation * _largest(self.rewards)
        return Allowance(self.tolerance, operation, value=operation * size, reward=reward)

    def _estimated(self) -> Allowance:
        inputs = [*self.values, *self.features, *self.rewards]
        everything = [*inputs, *self.widths]
        arithmetic = self._arithmetic(
            self.tolerance >= SINGLE_TOLERANCE
            or (self.inexact and all(spelling(width).single for width in self.widths))
            or (
                any(spelling(x).cut for x in inputs) and all(spelling(x).single for x in everything)
            )
        )
        value = _printing_error(self.values, everything)
        if self.terms:
            value *= self.terms * _largest(self.features)
            value += self.terms * _largest(self.values) * _printing_error(self.features, inputs)
        width = _printing_error(self.widths, everything)
        if not width and _digits(self.widths) <= 6:  # `%g` prints 0.5000001 as 0.5
            width = max((spelling(w).error(6) for w in self.widths if w), default=0.0)
        setting, variance = self._settings_errors() if value else (0.0, 0.0)
        value += arithmetic.value
        reward = arithmetic.reward + _printing_error(self.rewards, everything)
        return Allowance(
            self.tolerance, arithmetic.operation, setting, value, reward, width, variance
        )

    def _settings_errors(self) -> tuple[float, float]:
        """In a header whose values were rounded: the relative error, and σ²'s absolute one."""
        spelt = {x: spelling(x) for x in self.settings if x}
        relative = sum(s.error(s.digits) / x for x, s in spelt.items() if s.cut and s.digits >= 5)
        # With a fixed number of decimals, a small setting loses most of its digits.
        last_place = min(s.error(s.digits) for s in [*spelt.values(), *map(spelling, self.values)])
        if last_place > 1e-6:
            return DOUBLE + relative, 0.0
        return DOUBLE + relative + last_place / self.settings[0], last_place
