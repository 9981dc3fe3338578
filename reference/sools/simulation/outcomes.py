"""What is kept of a checked run, and what the runs of one learner add up to."""

from collections.abc import Sequence
from dataclasses import dataclass

from sools.theory.invariants import check_run
from sools.theory.rates import significantly_above
from sools.theory.record import Run
from sools.theory.report import Check, Report


@dataclass(frozen=True)
class Outcome:
    rounds: int  # fewer than the horizon if the set became empty
    regret: float
    total_variance: float
    survivors: int
    truth_survived: bool
    report: Report

    @staticmethod
    def of(run: Run) -> "Outcome":
        return Outcome(
            rounds=run.rounds,
            regret=float(run.regrets().sum()),
            total_variance=float(run.noise_variances.sum()),
            survivors=int(run.set_sizes()[-1]),
            truth_survived=bool(run.covered().all()),
            report=check_run(run),
        )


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
