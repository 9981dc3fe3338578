"""The δ budget: each learner's shares add up to at most 1."""

from proofs_check.ledger import Cited, Proved, Theorem
from proofs_check.lemmas import sources
from proofs_check.lemmas.symbols import ONE, N, band, delta, k, level, nearly
from proofs_check.terms import Term, log
from sools.core import radii

SHARES = {
    "ols": radii.function_share(N),
    "known-variance": radii.threshold_share(N, level),
    "estimated-variance": radii.halved(radii.threshold_share(N, level)),
    "unknown-variance": radii.band_share(N, band, k),
    "betting": radii.halved(radii.band_share(N, band, k)),
}
"""The share of δ behind one function's radius."""
ESTIMATE_SHARE = radii.halved(radii.function_share(N))
WEALTH_SHARE = radii.halved(ONE)


def log_of(share: Term) -> Term:
    """L = ln(1 / (share · δ))."""
    return log(1 / (share * delta))


def _within(name: str, text: str, spent: Term, allowed: Term) -> Proved:
    return Proved(f"budget-{name}", text, goal=spent <= allowed, false=spent <= nearly(allowed))


_levels = 1 / (level + 1) - 1 / (level + 2)
_bands = (1 / band - 1 / (band + 1)) * (1 / (k + 1) - 1 / (k + 2))

_STEPS = (
    _within(
        "ols",
        "Each left side here is the shares of all N functions together. `ols` has one event for "
        "each function.",
        N * SHARES["ols"],
        ONE,
    ),
    _within(
        "known-variance",
        "`known-variance` has one for each function and level j ≥ 0. A level's shares are one term "
        "of a telescoping sum.",
        N * SHARES["known-variance"],
        _levels,
    ),
    _within(
        "estimated-variance",
        "`estimated-variance` spends half as much on its radii.",
        N * SHARES["estimated-variance"],
        _levels / 2,
    ),
    _within(
        "estimate",
        "The other half goes to the variance estimate, with one event for each function.",
        N * ESTIMATE_SHARE,
        ONE / 2,
    ),
    _within(
        "unknown-variance",
        "`unknown-variance` has one event for each function, level i ≥ 1 and k ≥ 0. The sum "
        "telescopes in both indices.",
        N * SHARES["unknown-variance"],
        _bands,
    ),
    _within(
        "betting", "`betting` spends half as much on its radii.", N * SHARES["betting"], _bands / 2
    ),
    _within(
        "wealth", "The other half goes to the wealth of the true function.", WEALTH_SHARE, ONE / 2
    ),
)

THEOREM = Theorem(
    "The δ budget",
    r"Each bad event has a *share* $p$. It happens with probability at most $p\delta = e^{-L}$, "
    r"where $L = \ln(1/(p\delta))$ is the logarithm in the radius. For each learner, the shares of "
    "all its events add up to at most 1.",
    (
        *_STEPS,
        Cited(
            "budget",
            "The terms 1/(j+1) − 1/(j+2) for j = 0, …, J add up to 1 − 1/(J+2), which is below 1. "
            "So do those in k, and those in i from 1. Each learner's total is then 1 or 1/2 + 1/2.",
            " ".join(step.name for step in _STEPS),
            source=sources.INDUCTION,
        ),
    ),
)
