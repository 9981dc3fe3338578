"""The probable guarantees: true in all but a share of runs, under the learner's assumptions."""

from dataclasses import replace

import numpy as np

from sools.definition.notation import deepest_level
from sools.theory.eluder import dimension_upper_bound, linear_bound
from sools.theory.points import BLOCK
from sools.theory.regret import bound_of
from sools.theory.report import NO_TRUTH, Check, compare
from sools.theory.run import Run


def estimate_above_variance(run: Run) -> Check:
    """With probability 1 − δ/2: σ² ≤ σ̂_t² in every round."""
    allowed = run.learner.delta / 2
    if np.isnan(run.noise_variances).all():
        return Check("estimate covers", allowed=allowed, note="the true variance is not known")
    rounds, variance = np.arange(run.rounds + 1) + 1, np.nanmax(run.noise_variances)
    return compare("estimate covers", rounds, variance, run.estimates, allowed)


def coverage(run: Run) -> Check:
    """With probability 1 − δ: f* is in every G_t. Observes the number of sets without it."""
    if run.truth is None:
        return Check("coverage", allowed=run.learner.delta, note=NO_TRUTH)
    missing = (~run.covered()).cumsum()
    return compare("coverage", np.arange(run.rounds + 1) + 1, missing, 0, run.learner.delta)


def regret(run: Run, caveat: str) -> Check:
    """With probability 1 − δ or 1 − 2δ: the explicit bound. Observes Regret(T)."""
    rules, T = run.learner.rules, run.rounds
    if caveat or not (proved := rules.regret(2, 1)):
        return Check("regret", allowed=1.0)
    unchecked = Check("regret", allowed=min(proved.failure * rules.delta, 1.0))
    if run.truth is None:
        return replace(unchecked, note=NO_TRUTH)
    if T < 2:
        return replace(unchecked, note="the bound needs two rounds")
    if (run.actions != run.choices).any():
        return replace(unchecked, note="not every action was the learner's choice")

    variances, regrets = run.variances(), run.regrets().cumsum()
    variance = rules.first_variance() if rules.assumption == "bounded" else float(variances.max())
    totals, lags = variances.cumsum(), np.maximum.accumulate(run.lags)
    d = _dimension(run, rules.tau(deepest_level(T)))

    def limit(t: int) -> float:
        laziness = (8 if rules.estimates else 2) * rules.B * d * lags[t - 1]
        return float((bound_of(rules, t, d, variance, totals[t - 1]) + laziness) * (1 + run.sieved))

    # Both sides grow with t, so skip to the first round whose regret passes the last limit.
    t = 2
    while t <= T and (first := int(regrets.searchsorted(limit(t), side="right")) + 1) > t:
        t = first
    return replace(
        unchecked,
        observed=float(regrets[-1]),
        bound=limit(T),
        broken_at=t if t <= T else None,
        cases=T - 1,
        trivial=limit(T) >= run.worst_regret(),
        note=f"uses the upper bound {d} on the eluder dimension",
    )


def _dimension(run: Run, epsilon: float) -> int:
    rows, weights = run.points.rows, run.points.weights
    if weights is not None and len(rows) * len(weights) > BLOCK:
        return linear_bound(weights, rows, epsilon)
    return dimension_upper_bound(run.table, epsilon)
