"""Where the judge had to assume something, so that a later violation can point back to it."""

import math
from collections.abc import Sequence

import numpy as np

from sools.core.learner import Learner
from sools.oracle import legality
from sools.oracle.allowance import Stray
from sools.oracle.rounding import SINGLE, SINGLE_TOLERANCE, Rounding, spelling
from sools.oracle.verdict import Undecided, Violation

MOST_REMEMBERED = 4096  # widths


class Hints:
    def __init__(self, rounding: Rounding, bound: float) -> None:
        self.rounding, self.bound = rounding, bound
        self.thresholds: dict[bool, str] = {}  # the first width on one, and the first beside one
        self.tie: int | None = None  # the first unreported step that could have been another
        self.clear: set[float] = set()  # widths that are by no threshold
        self._look: tuple[int, ...] = ()

    def note_width(self, t: int, width: float, reported: bool, error: float) -> float:
        """The width that decides the band. `error` is the reward less the highest value."""
        rounding = self.rounding
        blur = rounding.blur + 1e-5 * width
        tau = self.bound * 2.0 ** round(math.log2(width / self.bound)) if width > blur else math.inf
        if tau >= self.bound or abs(width - tau) > blur:
            if len(self.clear) < MOST_REMEMBERED:
                self.clear.add(width)
            return width
        if abs(width - tau) <= rounding.tolerance * self.bound:
            rounding.unsure_sides |= not reported and width != tau
            if (width == tau) not in self.thresholds:
                side = "above" if width > tau else "not above"
                self.thresholds[width == tau] = (
                    f"In round {t} the width {width} was on the threshold {tau}, or within "
                    f"rounding of it, and counts as {side} it. The other side could explain this: "
                    'record as "width" the number that was compared.'
                )
        stray, error = rounding.strays.get(tau) or Stray(t), max(abs(error), abs(error + width))
        rounding.strays[tau] = stray.adding(width, error)
        # In single precision the threshold is rounded too, and a width that equals it is on it.
        on_it = width > tau and spelling(width).single and np.float32(width) == np.float32(tau)
        if on_it and rounding.allowance().operation == SINGLE:
            rounding.unsure_sides = True
            return tau if rounding.tolerance >= SINGLE_TOLERANCE else width
        return width

    def note_unreported_step(self, learner: Learner, last_width: float) -> None:
        rules, t = learner.rules, learner.round
        levels: Sequence[int] = rules.levels(t)
        last_look, self._look = self._look, (t, len(learner.members), len(levels))
        # Where radii never fall, only the levels that took in the last round can be in doubt anew.
        steady = rules.steady and not (rules.estimates or learner.overridden)
        if steady and last_look == (t - 1, *self._look[1:]):
            levels = [i for i in levels if last_width and rules.admits(i, last_width)]
        if not (self.tie or legality.is_forced(learner, self.rounding.allowance(), levels)):
            self.tie = t

    def attach(self, violation: Violation, steps_reported: bool) -> Violation:
        """The violation, with each assumption that could be its cause."""
        if self.tie:
            cause = f"a tie or rounding could have changed the drops of round {self.tie}"
            raise Undecided(violation.round, f'{cause}, which went unreported. Record "eliminated"')
        if not steps_reported or violation.rule in ("radius", "drop", "centre"):
            violation.hints += self.thresholds.values()
        return violation
