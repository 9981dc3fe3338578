"""What is kept of a checked run, and what the runs of one learner add up to.

An outcome has the same small size whatever the horizon, so many runs fit in memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sools.core.checks import Floats, Indices
from sools.core.levels import threshold
from sools.theory.invariants import check_run
from sools.theory.rates import significantly_above
from sools.theory.record import Run
from sools.theory.regret import chain_limit
from sools.theory.report import Check, Report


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


@dataclass(frozen=True)
class BandCount:
    """A band's counted rounds n_i at the end, and the bound that its longest chain gives."""

    band: int
    count: int
    bound: float


def _band_counts(run: Run, report: Report) -> tuple[BandCount, ...]:
    counts = []
    for band, witness in report.witnesses.items():
        radii = run.radii[run.bands == band]
        chains = chain_limit(float(radii.max()), threshold(band, run.learner.bound))
        counts.append(BandCount(band, len(radii), len(witness) * chains))
    return tuple(counts)


@dataclass(frozen=True)
class Outcome:
    rounds: int  # fewer than the horizon if the set became empty
    regret: float
    total_variance: float
    survivors: int
    truth_survived: bool
    report: Report
    curves: Curves
    bands: tuple[BandCount, ...]

    @staticmethod
    def of(run: Run, horizon: int | None = None) -> "Outcome":
        """Check a run. `horizon` is the one that it was meant to reach, if it stopped short."""
        report, curves = check_run(run), Curves.of(run, horizon or run.rounds)
        return Outcome(
            rounds=run.rounds,
            regret=float(curves.regret[-1]),
            total_variance=float(run.noise_variances.sum()),
            survivors=int(curves.survivors[-1]),
            truth_survived=bool(run.covered().all()),
            report=report,
            curves=curves,
            bands=_band_counts(run, report),
        )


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
    return sum(not outcome.truth_survived for outcome in outcomes)


@dataclass(frozen=True)
class Tally:
    """One guarantee over several runs."""

    tightest: Check  # from the first run that broke it, or else the one that came closest
    failures: int
    runs: int

    @property
    def violated(self) -> bool:
        """A sure invariant broke, or a probable one failed significantly too often."""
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
