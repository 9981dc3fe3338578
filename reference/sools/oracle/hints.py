"""Where the judge had to assume something, so that a later violation can point back to it."""

import math

from sools.core.learner import Learner
from sools.oracle import legality
from sools.oracle.allowance import Allowance
from sools.oracle.rounding import Rounding

MOST_REMEMBERED = 4096  # widths


class Hints:
    def __init__(self, rounding: Rounding, bound: float) -> None:
        self.rounding, self.bound, self.slack = rounding, bound, rounding.tolerance * bound
        self.texts: dict[str, str] = {}
        self.unsure_step: int | None = None  # unreported, and rounding could have changed it
        self.clear: set[float] = set()  # widths that are by no threshold

    def note_width(self, t: int, width: float, reported: bool, error: float) -> float:
        """The width that decides the band. `error` is the reward less the highest value."""
        blur = self.slack + 2 * self.rounding.first_estimate.value + 1e-5 * width
        tau = self.bound * 2.0 ** round(math.log2(width / self.bound)) if width > blur else 0.0
        if not 0 < tau < self.bound or abs(width - tau) > blur:
            if len(self.clear) < MOST_REMEMBERED:
                self.clear.add(width)
            return width
        key = "width" if not reported else "on" if width == tau else "by"
        if key not in self.texts and abs(width - tau) <= self.slack:
            side = "above" if width > tau else "not above"
            advice = '"width" must be the number compared' if reported else 'record "width"'
            self.texts[key] = (
                f"In round {t} the width {width} was on the threshold {tau}, or within rounding of "
                f"it, and counts as {side} it. The other side could explain this: {advice}."
            )
        return self.rounding.note_stray(t, tau, width, max(abs(error), abs(error + width)))

    def note_unreported_step(self, learner: Learner) -> None:
        if self.unsure_step or "eliminated" in self.texts or len(learner.members) == 1:
            return
        if legality.is_forced(learner, self.rounding.for_steps()):
            return
        if legality.is_forced(learner, Allowance(self.rounding.tolerance)):
            self.unsure_step = learner.round
        else:
            self.texts["eliminated"] = (
                f"In round {learner.round} a tie allowed more than one set, and the reference's "
                'was assumed. That could explain this: record "eliminated".'
            )
