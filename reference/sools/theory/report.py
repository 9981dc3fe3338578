"""What a check of a run reports."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from sools.core.checks import ROUNDING
from sools.display import html_table, plural
from sools.theory.eluder import Step

NO_TRUTH = "the true function is not known"


@dataclass(frozen=True)
class Check:
    """One guarantee, `observed` ≤ `bound`, at the place in a run where it was tightest."""

    name: str
    observed: float = 0.0
    bound: float = 0.0
    broken_at: int | None = None  # the first round that breaks it
    cases: int = 0  # the comparisons made; with none, `note` says why
    allowed: float = 0.0  # the probability with which a correct learner may break it
    band: int | None = None
    trivial: bool = False  # even the worst policy would meet the bound
    note: str = ""
    promised: bool = True  # false under a `Report.caveat`: the check then only observes

    @property
    def sure(self) -> bool:
        return self.allowed == 0

    @property
    def ratio(self) -> float:
        if self.bound > 0:
            return self.observed / self.bound
        return math.inf if self.observed > 0 else 0.0

    @property
    def outcome(self) -> str:
        if self.broken_at is not None:
            return f"failed in round {self.broken_at:,}"
        return "not checked" if not self.cases else "held, trivially" if self.trivial else "held"


@dataclass(frozen=True)
class Report:
    """Every guarantee, checked on one run."""

    checks: tuple[Check, ...]
    witnesses: dict[int, tuple[Step, ...]]  # by band: its longest chain
    caveat: str = ""  # why nothing probable is promised of this run
    band_counts: dict[int, tuple[int, float]] = field(default_factory=dict)  # n_i and its bound
    lazy_share: float = 0.0  # of the rounds, those whose shrinking step was skipped

    @property
    def bugs(self) -> list[Check]:
        """The sure invariants that broke. No luck explains these."""
        return [check for check in self.checks if check.sure and check.broken_at is not None]

    @property
    def events(self) -> list[Check]:
        """The probable guarantees that failed, as each may in a share `allowed` of runs."""
        return [check for check in self.checks if not check.sure and check.broken_at is not None]

    def named(self, name: str) -> list[Check]:
        """The checks of this name: one, or one a band."""
        return [check for check in self.checks if check.name == name]

    def __repr__(self) -> str:
        return f"<Report: {self._summary()}>"

    def _repr_html_(self) -> str:
        rows = [
            [c.name, c.band or "", *([c.observed, c.bound] if c.cases else "––"), c.outcome, c.note]
            for c in self.checks
        ]
        header = ["check", "band", "observed", "bound", "outcome", "note"]
        return html_table(header, rows, self._summary())

    def _summary(self) -> str:
        bugs, events = (
            ", ".join(dict.fromkeys(check.name for check in found)) or "none"
            for found in (self.bugs, self.events)
        )
        lazy = f"{self.lazy_share:.1%} of rounds were lazy" if self.lazy_share else ""
        parts = plural(len(self.checks), "check"), f"bugs: {bugs}", f"events: {events}"
        return "; ".join(filter(None, [*parts, lazy, self.caveat]))


def compare(
    name: str,
    rounds: ArrayLike,
    observed: ArrayLike,
    bounds: ArrayLike,
    allowed: float = 0.0,
    band: int | None = None,
    slack: float = 0.0,
    worst: float = math.nan,
) -> Check:
    """Check `observed` ≤ `bounds`, up to rounding and `slack`, in each of `rounds`.

    The bound is trivial if it reaches `worst`, the most that any policy could observe.
    """
    rounds, observed, bounds = np.broadcast_arrays(rounds, observed, bounds)
    if not len(rounds):
        return Check(name, allowed=allowed, band=band, note="no round to check")
    broken = rounds[~(observed <= bounds * (1 + ROUNDING) + slack)]  # NaN breaks it too
    with np.errstate(all="ignore"):
        ratios = np.where(observed <= slack, 0, observed / bounds)
    tightest = len(ratios) - 1 - ratios[::-1].argmax()
    there = float(observed[tightest]), float(bounds[tightest])
    first, trivial = int(broken.min()) if len(broken) else None, bool(bounds.max() >= worst)
    return Check(name, *there, first, len(rounds), allowed, band, trivial)
