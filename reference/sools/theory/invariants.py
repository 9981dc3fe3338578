"""The guarantees, each as a check of a finished run."""

from dataclasses import replace

import numpy as np

from sools.core import radii
from sools.core.learners import LEARNERS, EstimatedVariance, KnownVariance
from sools.core.levels import deepest_level, threshold
from sools.theory import regret
from sools.theory.chains import Chains, chains_by_band
from sools.theory.eluder import dimension_upper_bound
from sools.theory.record import Run
from sools.theory.report import Check, Report, compare

NO_TRUTH = "the true function is not known"


def check_run(run: Run) -> Report:
    """Check every guarantee that applies to the run's learner."""
    bands = chains_by_band(run)
    checks = [nesting(run), shrinking_widths(run), optimism(run)]
    for chains in bands:
        checks += band_checks(run, chains)
    checks.append(remainder(run))
    if isinstance(run.learner, EstimatedVariance):
        checks += [falling_estimate(run), estimate_above_variance(run)]
    checks += [coverage(run), regret_bound(run)]
    return Report(tuple(checks), {chains.band: chains.witness for chains in bands})


def nesting(run: Run) -> Check:
    """Sure: G_t ⊆ G_{t−1}. Observes the number of functions regained."""
    regained = np.zeros(run.rounds)
    for change in run.changes:
        regained[change.round - 2] = len(change.regained)
    return compare("nesting", np.arange(run.rounds) + 2, regained, 0)


def shrinking_widths(run: Run) -> Check:
    """Sure: the width at a point is at most what it was at the last visit."""
    points = run.contexts * run.table.actions + run.actions
    order = points.argsort(kind="stable")
    again = points[order[1:]] == points[order[:-1]]
    later, earlier = order[1:][again], order[:-1][again]
    return compare("widths", later + 1, run.widths[later], run.widths[earlier])


def optimism(run: Run) -> Check:
    """Sure: while f* is in G_t, the learner's own choice has regret at most ω_t."""
    if run.truth is None:
        return Check("optimism", note=NO_TRUTH)
    entries = (run.covered()[:-1] & (run.actions == run.choices)).nonzero()[0]
    return compare("optimism", entries + 1, run.regrets()[entries], run.widths[entries])


def band_checks(run: Run, chains: Chains) -> list[Check]:
    """Sure: the bounds on one band, after each of its rounds.

    The longest chain stands in for e(τ_i). It is no larger, so this asks more than the theorem.
    """
    band, rounds, bound = chains.band, chains.entries + 1, run.learner.bound
    distinct, which = np.unique(run.radii[chains.entries], return_inverse=True)
    tau = threshold(band, bound)
    limits = np.array([regret.chain_limit(radius, tau) for radius in distinct.tolist()])[which]
    with np.errstate(over="ignore"):
        counts = np.maximum.accumulate(chains.lengths) * np.maximum.accumulate(limits)
        width_limits = threshold(band - 1, bound) * counts
    widths = run.widths[chains.entries].cumsum()
    return [
        compare("chain", rounds, chains.numbers, limits, band=band),
        compare("count", rounds, np.arange(len(rounds)) + 1, counts, band=band),
        compare("width sum", rounds, widths, width_limits, band=band),
    ]


def remainder(run: Run) -> Check:
    """Sure: the widths of the rounds counted in no band add up to at most H = B(1 + ln t)."""
    entries = ((run.bands == 0) & (run.widths > 0)).nonzero()[0]
    rounds = entries + 1
    limits = [regret.uncounted_widths(run.learner.bound, log) for log in np.log(rounds).tolist()]
    return compare("remainder", rounds, run.widths[entries].cumsum(), limits)


def falling_estimate(run: Run) -> Check:
    """Sure: σ̂_t² ≤ σ̂_{t−1}²."""
    estimates = run.learner_variances
    return compare("estimate falls", np.arange(2, run.rounds + 1), estimates[1:], estimates[:-1])


def estimate_above_variance(run: Run) -> Check:
    """With probability 1 − δ/2: σ² ≤ σ̂_t² in every round."""
    allowed = radii.halved(1.0) * run.learner.delta
    entries = np.isfinite(run.noise_variances).nonzero()[0]
    if not len(entries):
        return Check("estimate covers", allowed=allowed, note="the true variance is not known")
    variances, estimates = run.noise_variances[entries], run.learner_variances[entries]
    return compare("estimate covers", entries + 1, variances, estimates, allowed)


def coverage(run: Run) -> Check:
    """With probability 1 − δ: f* is in every G_t. Observes the number of sets without it."""
    if run.truth is None:
        return Check("coverage", allowed=run.learner.delta, note=NO_TRUTH)
    missing = (~run.covered()).cumsum()
    return compare("coverage", np.arange(run.rounds + 1) + 1, missing, 0, run.learner.delta)


def regret_bound(run: Run) -> Check:
    """With probability 1 − δ or 1 − 2δ: the explicit bound. Observes Regret(T)."""
    learner = run.learner
    # A subclass with other constants is held to the bound of the learner that it extends.
    family = next((name for name, kind in LEARNERS.items() if isinstance(learner, kind)), None)
    if family is None:
        return Check("regret", allowed=learner.delta, note="no bound is proved for this learner")
    unchecked = Check("regret", allowed=min(regret.regret_failure(family, learner.delta), 1.0))
    if run.truth is None:
        return replace(unchecked, note=NO_TRUTH)
    if run.rounds < 2:
        return replace(unchecked, note="the bound needs two rounds")
    if (run.actions != run.choices).any():
        return replace(unchecked, note="not every action was the learner's choice")

    variances = np.nan_to_num(run.noise_variances, nan=learner.bound * learner.bound)
    variance = learner.variance if isinstance(learner, KnownVariance) else float(variances.max())
    totals, regrets = variances.cumsum(), run.regrets().cumsum()
    dimension = dimension_upper_bound(
        run.table, threshold(deepest_level(run.rounds), learner.bound)
    )

    def limit(t: int) -> float:
        return regret.regret_bound(
            family,
            size=run.table.size,
            bound=learner.bound,
            delta=learner.delta,
            horizon=t,
            dimension=dimension,
            variance=variance,
            total_variance=float(totals[t - 1]),
        )

    # Both sides grow with t, so skip to the first round whose regret passes the last limit.
    t = 2
    while t <= run.rounds and regrets[t - 1] <= limit(t):
        t = int(regrets.searchsorted(limit(t), side="right")) + 1
    return replace(
        unchecked,
        observed=float(regrets[-1]),
        bound=limit(run.rounds),
        broken_at=t if t <= run.rounds else None,
        cases=run.rounds - 1,
        trivial=limit(run.rounds) > learner.bound * run.rounds,
        note=f"uses the upper bound {dimension} on the eluder dimension",
    )
