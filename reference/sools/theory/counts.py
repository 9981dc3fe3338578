"""The paper's two counts of wide rounds, in its form, at the end of a run.

For dim(τ) they use the longest chain at a threshold of τ or more. That is no larger, so a run that
passes meets the paper's statement, and the proofs need no more.
"""

from dataclasses import replace
from typing import Any

from sools.theory import bounds
from sools.theory.chains import Chains
from sools.theory.guarantees import true_variances
from sools.theory.report import Check, compare
from sools.theory.run import Run


def count_above(run: Run, bands: list[Chains]) -> list[Check]:
    """Sure: #{t ≤ T : ω_t > τ_i}, for Algorithm 1 with a known variance."""
    rules: Any = run.learner.rules
    widths, found = run.widths[~run.stale()], []
    for i, d in _dimensions(bands).items():
        limit = bounds.count_above(rules, run.rounds, rules.tau(i), d)
        found.append(_check("count above", run, i, (widths > rules.tau(i)).sum(), limit, 0))
    return found


def count_in_band(run: Run, bands: list[Chains]) -> list[Check]:
    """With probability 1 − 2δ: #{t ≤ T : τ_i < ω_t ≤ τ_{i−1}}, for Algorithm 2."""
    rules: Any = run.learner.rules
    variances, fresh, found = true_variances(run), ~run.stale(), []
    for i, d in _dimensions(bands).items():
        inside = rules.admits(i, run.widths)
        limit = bounds.count_in_band(rules, run.rounds, i, d, variances[inside].sum())
        count, allowed = (inside & fresh).sum(), min(2 * rules.delta, 1)
        found.append(_check("count in band", run, i, count, limit, allowed))
    return found


def _dimensions(bands: list[Chains]) -> dict[int, int]:
    """For each band in which a round was counted, a lower bound on dim(τ_i)."""
    return {
        chains.band: max(int(wider.lengths.max()) for wider in bands if wider.band <= chains.band)
        for chains in bands
    }


def _check(name: str, run: Run, band: int, count: int, limit: float, allowed: float) -> Check:
    check = compare(name, [run.rounds], count, limit, allowed, band)
    return replace(check, trivial=bool(limit >= run.rounds))
