"""The explicit regret bounds, and the limit on a band's chains.

The constants are this project's, not the paper's. As in `core.radii`, the formulas use only
+ − × ÷ and integers, and `proofs_check` calls them with symbols. The evaluators below them supply
the logarithms and roots. `depth` is q = ⌈log₂ T⌉ and `dimension` is d = dim(τ_q).
"""

import math

from sools.core import checks, radii
from sools.core.arithmetic import Number
from sools.core.learners import confidence_log, named
from sools.core.levels import deepest_level


def chain_ratio(radius: Number, threshold: Number) -> Number:
    """4β/τ²."""
    return 4 * radius / (threshold * threshold)


def uncounted_widths(bound: Number, log: Number) -> Number:
    """H = B(1 + ln T), with log = ln T."""
    return bound * (1 + log)


def noise_energy(total_variance: Number, bound: Number, log: Number) -> Number:
    """7Λ/4 + B² ln(1/δ), with log = ln(1/δ): above Σ ξ² with probability 1 − δ."""
    return 7 * total_variance / 4 + bound * bound * log


def failure_with_energy(delta: Number) -> Number:
    """2δ: either f* is lost, or Σ ξ² passes `noise_energy`."""
    return 2 * delta


def least_threshold_share(size: Number, depth: Number) -> Number:
    """1 / (Nq(q+1)): the least share of δ among the levels that govern a band in Algorithm 1."""
    return radii.threshold_share(size, depth - 1)


def least_band_share(size: Number, depth: Number) -> Number:
    """1 / (Nq(q+1)(2q+1)(2q+2)): the least share of δ that the bound of Algorithm 2 uses."""
    return radii.band_share(size, depth, 2 * depth)


def ols_regret(bound: Number, dimension: Number, root: Number) -> Number:
    """32B√(dLT) + 2Bd, with root = √(dLT). Like the next three, it leaves out H."""
    return 32 * bound * root + 2 * bound * dimension


def known_variance_regret(
    bound: Number, dimension: Number, log: Number, depth: Number, root: Number
) -> Number:
    """34σ√(dLT) + 16BdLq + 2Bd, with root = σ√(dLT)."""
    return 34 * root + 16 * bound * dimension * log * depth + 2 * bound * dimension


def estimated_variance_regret(
    bound: Number, dimension: Number, log: Number, depth: Number, root: Number
) -> Number:
    """81σ√(dLT) + 100BdLq + 4Bd, with root = σ√(dLT)."""
    return 81 * root + 100 * bound * dimension * log * depth + 4 * bound * dimension


def unknown_variance_regret(
    bound: Number, dimension: Number, log: Number, depth: Number, root: Number
) -> Number:
    """48d√(qLE) + 64BdLq + 2Bd, with root = √(qLE) and E = `noise_energy`."""
    return 48 * dimension * root + 64 * bound * dimension * log * depth + 2 * bound * dimension


def chain_limit(radius: float, threshold: float) -> float:
    """max(1, ⌈4β/τ²⌉): the last chain in which a round of this radius and band can land."""
    ratio = chain_ratio(radius, threshold)
    # An infinite radius promises nothing, and one that is NaN fails every comparison.
    return float(max(1, math.ceil(ratio))) if math.isfinite(ratio) else ratio


def remainder(bound: float, horizon: int) -> float:
    """H: the most that the widths of the rounds counted in no band add up to."""
    return uncounted_widths(checks.bound(bound), math.log(checks.count(horizon, "horizon")))


def regret_failure(algorithm: str, delta: float) -> float:
    """The probability with which the regret may pass `regret_bound`: δ or 2δ."""
    named(algorithm)
    delta = checks.delta(delta)
    return delta if algorithm in ("ols", "known-variance") else failure_with_energy(delta)


def regret_bound(
    algorithm: str,
    *,
    size: int,
    bound: float,
    delta: float,
    horizon: int,
    dimension: int,
    variance: float,
    total_variance: float,
) -> float:
    """The bound on Regret(T) for T ≥ 2. It exceeds the trivial BT until T is large.

    Algorithm 1 uses `variance`, σ². Algorithm 2 and `betting` use `total_variance`, Λ = Σ σ_t².
    """
    named(algorithm)
    functions = float(checks.count(size, "size"))
    bound, delta = checks.bound(bound), checks.delta(delta)
    variance, total_variance = checks.variance(variance), checks.variance(total_variance)
    horizon, dimension = checks.whole(horizon, "horizon"), checks.whole(dimension, "dimension")
    if horizon < 2:
        raise ValueError(f"horizon must be at least 2, not {horizon}")
    if dimension < 0:
        raise ValueError(f"dimension must not be negative, but is {dimension}")
    depth = float(deepest_level(horizon))

    if algorithm == "ols":
        log = confidence_log(radii.function_share(functions), delta)
        counted = ols_regret(bound, dimension, math.sqrt(dimension * log * horizon))
    elif algorithm == "known-variance":
        log = confidence_log(least_threshold_share(functions, depth), delta)
        root = math.sqrt(variance * dimension * log * horizon)
        counted = known_variance_regret(bound, dimension, log, depth, root)
    elif algorithm == "estimated-variance":
        log = confidence_log(radii.halved(least_threshold_share(functions, depth)), delta)
        root = math.sqrt(variance * dimension * log * horizon)
        counted = estimated_variance_regret(bound, dimension, log, depth, root)
    else:
        share = least_band_share(functions, depth)
        log = confidence_log(radii.halved(share) if algorithm == "betting" else share, delta)
        root = math.sqrt(depth * log * noise_energy(total_variance, bound, -math.log(delta)))
        counted = unknown_variance_regret(bound, dimension, log, depth, root)
    return counted + remainder(bound, horizon)
