"""The sure invariants: true of a correct learner on any rewards, contexts and actions."""

import numpy as np

from sools.theory import bounds
from sools.theory.chains import Chains
from sools.theory.report import NO_TRUTH, Check, compare
from sools.theory.run import Run


def nesting(run: Run) -> Check:
    """G_t ⊆ G_{t−1}. Observes the number of functions regained."""
    regained = np.zeros(run.rounds)
    for change in run.changes:
        regained[change.round - 2] = len(change.regained)
    return compare("nesting", np.arange(run.rounds) + 2, regained, 0)


def shrinking_widths(run: Run) -> Check:
    """The width at a point is at most what it was at the last visit."""
    points = run.played()
    order = points.argsort(kind="stable")
    again = points[order[1:]] == points[order[:-1]]
    later, earlier = order[1:][again], order[:-1][again]
    widths, slack = run.widths, run.points.rounding()
    return compare("widths", later + 1, widths[later], widths[earlier], slack=slack)


def optimism(run: Run) -> Check:
    """While f* is in G_t, the learner's own choice has regret at most ω_t, or 2ω_t if sieved."""
    name = "sieve" if run.sieved else "optimism"
    if run.truth is None:
        return Check(name, note=NO_TRUTH)
    entries = (run.covered()[:-1] & (run.actions == run.choices)).nonzero()[0]
    limits = run.widths[entries] * (1 + run.sieved)
    return compare(name, entries + 1, run.regrets()[entries], limits, slack=run.points.rounding())


@np.errstate(over="ignore")
def band_checks(run: Run, chains: Chains) -> list[Check]:
    """The bounds on one band, after each of its rounds.

    The longest chain stands in for e(τ_i). It is no larger, so this asks more than the theorem.
    """
    i, rounds, counts, T = chains.band, chains.entries + 1, chains.counts, run.rounds
    widest, widths = run.learner.rules.tau(i - 1), run.widths[chains.entries].cumsum()
    return [
        compare("chain", rounds, chains.numbers, chains.limits, band=i, worst=T),
        compare("count", rounds, np.arange(len(rounds)) + 1, counts, band=i, worst=T),
        compare("width sum", rounds, widths, widest * counts, band=i, worst=widest * T),
    ]


def remainder(run: Run) -> Check:
    """The widths of the rounds counted in no band add up to at most H = B(1 + ln t)."""
    entries = ((run.bands == 0) & (run.widths > 0)).nonzero()[0]
    limits = [bounds.remainder(run.learner.bound, t) for t in (entries + 1).tolist()]
    return compare("remainder", entries + 1, run.widths[entries].cumsum(), limits)


def falling_estimate(run: Run) -> Check:
    """σ̂_t² is at most σ̂_{t−1}²."""
    estimates = run.estimates
    return compare("estimate falls", np.arange(run.rounds) + 2, estimates[1:], estimates[:-1])
