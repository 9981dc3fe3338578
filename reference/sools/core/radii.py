"""Every radius, every share of δ, and the variance estimate.

The constants are this project's, not the paper's. `proofs_check` calls these same functions with
symbols, so they use only + − × ÷ and integers. A share is the fraction of δ that one event may
fail with, and `log` is L = ln(1 / (share · δ)).
"""

from sools.core.arithmetic import Number


def function_share(size: Number) -> Number:
    """1/N: the same share for each function."""
    return 1 / size


def threshold_share(size: Number, level: Number) -> Number:
    """1 / (N(i+1)(i+2)), for a function and a level i ≥ 0 of Algorithm 1."""
    return 1 / (size * (level + 1) * (level + 2))


def band_share(size: Number, level: Number, k: Number) -> Number:
    """1 / (N i(i+1)(k+1)(k+2)), for a function, a level i ≥ 1 and a k ≥ 0 of Algorithm 2."""
    return 1 / (size * level * (level + 1) * (k + 1) * (k + 2))


def halved(share: Number) -> Number:
    """What is left of a share when δ is split with the variance estimate or the wealth test."""
    return share / 2


def ols_radius(bound: Number, log: Number) -> Number:
    """8B²L."""
    return 8 * bound * bound * log


def variance_radius(variance: Number, threshold: Number, bound: Number, log: Number) -> Number:
    """(9σ² + τB)L, with τ = τ_i."""
    return (9 * variance + threshold * bound) * log


def variance_estimate(least_loss: Number, rounds: Number, bound: Number, log: Number) -> Number:
    """(8/5)(V + 4B²L)/n: above σ² after n rounds with least loss V."""
    return 8 * (least_loss + 4 * bound * bound * log) / (5 * rounds)


def band_margin(scale: Number, threshold: Number, bound: Number, log: Number) -> Number:
    """2τ(2^k τ + B)L, with scale = 2^k and τ = τ_{i−1}."""
    return 2 * threshold * (scale * threshold + bound) * log


def band_radius(least_loss: Number, scale: Number, margin: Number) -> Number:
    """W/2^k + 2τ(2^k τ + B)L, for one k; the second term is `band_margin`."""
    return least_loss / scale + margin
