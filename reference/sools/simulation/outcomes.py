"""What is kept of a checked run, and what the runs of one learner add up to.

An outcome has the same small size whatever the horizon, so many runs fit in memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sools.core.checks import Floats, Indices
from sools.display import html_table, number
from sools.simulation.players import Bystander, name_of
from sools.theory import Check, Report, Run, check_run
from sools.theory.rates import significantly_above

HEADINGS = ("learner", "regret", "Σω", "survivors", "f* lost", "guarantees")
UNCHECKED = Report((), {}, "it has no guarantee, and only its regret is measured")


def checkpoints(horizon: int) -> Indices:
    """The rounds at which curves are kept: geometric up to T/10, and then every T/100."""
    early, late = np.geomspace(1, horizon / 10, 100), np.linspace(horizon / 10, horizon, 91)
    rounds = np.rint(np.append(early, late))
    return np.unique(rounds.clip(min=1).astype(np.intp))


@dataclass(frozen=True)
class Curves:
    """A run at its checkpoints. After an empty set, regret stands still and the rest are 0."""

    rounds: Indices
    regret: Floats  # up to and including the round
    survivors: Indices  # after the round's reward
    widest: Floats  # the greatest ω since the checkpoint before

    @staticmethod
    def of(run: Run, horizon: int) -> "Curves":
        rounds = checkpoints(horizon)
        reached = rounds.clip(max=run.rounds)
        widths = np.pad(run.widths, (0, horizon - run.rounds))
        widest = np.maximum.reduceat(widths, np.append(0, rounds[:-1]))
        return Curves(rounds, run.regrets().cumsum()[reached - 1], run.set_sizes()[reached], widest)


@dataclass(frozen=True, repr=False)
class Outcome:
    name: str
    label: str  # whose algorithm it is, if its rules say
    rounds: int  # fewer than the horizon if the set became empty
    regret: float
    total_variance: float
    keeps_set: bool  # if not, the next three speak of the whole class, and reports leave them out
    width_sum: float
    survivors: int
    truth_survived: bool | None  # None if no function is the true one
    report: Report
    curves: Curves

    @staticmethod
    def of(run: Run, horizon: int | None = None) -> "Outcome":
        """Check a run. `horizon` is the one that it was meant to reach, if it stopped short."""
        kind, curves = type(run.learner), Curves.of(run, horizon or run.rounds)
        return Outcome(
            name=name_of(kind),
            label=run.learner.rules.label if "definition" in vars(kind) else "",
            rounds=run.rounds,
            regret=float(curves.regret[-1]),
            total_variance=float(run.noise_variances.sum()),
            keeps_set=kind is not Bystander,
            width_sum=float(run.widths.sum()),
            survivors=int(curves.survivors[-1]),
            truth_survived=None if run.truth is None else bool(run.covered().all()),
            report=UNCHECKED if kind is Bystander else check_run(run),
            curves=curves,
        )

    @property
    def caveat(self) -> str:
        """Why the learner has no guarantee in this run. It is empty if it has."""
        return self.report.caveat

    def __repr__(self) -> str:
        cells = ", ".join(map(" ".join, zip(HEADINGS, row([self]), strict=True)))
        return f"<Outcome: {cells}{self.caveat and f' ({self.caveat})'}>"

    def _repr_html_(self) -> str:
        return html_table(HEADINGS, [row([self])], self.caveat)


def mean_and_margin(samples: ArrayLike) -> tuple[Floats, Floats]:
    """The mean over the first axis, and half its 95% Student interval (NaN for one sample)."""
    values = np.asarray(samples, dtype=float)
    runs, mean = len(values), values.mean(axis=0)
    if runs == 1:
        return mean, mean * np.nan
    from scipy.special import stdtrit  # slow to import

    # Measured from the first sample, so that equal samples give exactly 0.
    deviation = (values - values[0]).std(axis=0, ddof=1)
    return mean, stdtrit(runs - 1, 0.975) * deviation / np.sqrt(runs)


def truth_losses(outcomes: Sequence[Outcome]) -> int:
    """The number of runs that lost f*."""
    return sum(outcome.truth_survived is False for outcome in outcomes)


@dataclass(frozen=True)
class Tally:
    """One guarantee over several runs."""

    tightest: Check  # from the first run that broke it, or else the one that came closest
    failures: int
    runs: int

    @property
    def name(self) -> str:
        check = self.tightest
        return check.name if check.band is None else f"{check.name} (band {check.band})"

    @property
    def violated(self) -> bool:
        """A sure check broke, or a probable one failed far too often, promised or not."""
        if self.tightest.sure:
            return self.failures > 0
        return significantly_above(self.failures, self.runs, self.tightest.allowed)


def tallies(outcomes: Sequence[Outcome]) -> list[Tally]:
    """A tally for each guarantee and band: the sure ones, then the probable ones."""
    groups: dict[tuple[str, int | None], list[Check]] = {}
    for outcome in outcomes:
        for check in outcome.report.checks:
            groups.setdefault((check.name, check.band), []).append(check)
    result = []
    for checks in groups.values():
        broken = [check for check in checks if check.broken_at is not None]
        tightest = broken[0] if broken else max(checks, key=lambda c: (c.ratio, c.cases))
        result.append(Tally(tightest, len(broken), len(outcomes)))
    return sorted(result, key=lambda t: (not t.tightest.sure, t.tightest.band or 0))


def row(runs: Sequence[Outcome]) -> list[str]:
    """One learner's cells under `HEADINGS`."""
    first, lost = runs[0], truth_losses(runs)
    fate = f"{lost:,} of {len(runs):,}" if len(runs) > 1 else "yes" if lost else "no"
    means = np.mean([(run.width_sum, run.survivors) for run in runs], axis=0)
    of_set = [*map(number, means), "-" if first.truth_survived is None else fate]
    standing = "none" if any(run.caveat for run in runs) else "held"
    if any(tally.violated and tally.tightest.promised for tally in tallies(runs)):
        standing = "VIOLATED"
    elif failed := sum(any(check.promised for check in run.report.events) for run in runs):
        standing = "one failed" if len(runs) == 1 else f"failed in {failed:,}"
    regret = with_margin([run.regret for run in runs])
    return [first.name, regret, *(of_set if first.keeps_set else "---"), standing]


def with_margin(samples: Sequence[float]) -> str:
    """The mean, ± half its 95% interval if there are several."""
    mean, margin = map(float, mean_and_margin(samples))
    return number(mean) + (f" ± {number(float(f'{margin:.2g}'))}" if len(samples) > 1 else "")
