"""The paper's two counts of wide rounds, in its form, at the end of a run.

For dim(τ) they use the longest chain at a threshold of τ or more. That is no larger, so a run that
passes meets the paper's statement. The paper has no lazy rounds, so those are not counted.
"""

from typing import Any

import numpy as np

from sools.theory import bounds
from sools.theory.chains import Chains
from sools.theory.report import Check, compare
from sools.theory.run import Run


def dimensions(bands: list[Chains]) -> dict[int, int]:
    """For each band in which a round was counted, a lower bound on dim(τ_i)."""
    longest = np.maximum.accumulate([chains.lengths.max() for chains in bands])
    return {chains.band: int(d) for chains, d in zip(bands, longest, strict=True)}


def count_above(run: Run, i: int, d: int) -> Check:
    """Sure: #{t ≤ T : ω_t > τ_i}, for Algorithm 1 with a known variance."""
    rules: Any = run.learner.rules
    count = ((run.widths > rules.tau(i)) & ~run.stale()).sum()
    limit = bounds.count_above(rules, run.rounds, rules.tau(i), d)
    return compare("count above", [run.rounds], count, limit, band=i, worst=run.rounds)


def count_in_band(run: Run, i: int, d: int) -> Check:
    """With probability 1 − 2δ: #{t ≤ T : τ_i < ω_t ≤ τ_{i−1}}, for Algorithm 2."""
    rules: Any = run.learner.rules
    inside, T = rules.admits(i, run.widths), run.rounds
    limit = bounds.count_in_band(rules, T, i, d, run.variances()[inside].sum())
    count, allowed = (inside & ~run.stale()).sum(), min(2 * rules.delta, 1)
    return compare("count in band", [T], count, limit, allowed, band=i, worst=T)
