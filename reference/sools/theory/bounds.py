"""The proved bounds, as formulas that run on floats here and on symbols in the proofs.

Every constant is this project's, but for those of `count_above`.
"""

from sools.definition import paper
from sools.definition.notation import ln, sqrt
from sools.definition.rules import Regret, Rules


def chain_ratio(radius: float, threshold: float) -> float:
    """4β/τ². A band's rounds fill at most max(1, ⌈4β/τ²⌉) chains."""
    return 4 * radius / (threshold * threshold)


def remainder(B: float, T: int) -> float:
    """H = B(1 + ln T): above the widths of the rounds that are counted in no band."""
    return B * (1 + ln(T))


def noise_energy(rules: Rules, total_variance: float) -> float:
    """E = 7Λ/4 + B² ln(1/δ): above Σ ξ² with probability 1 − δ."""
    return 7 * total_variance / 4 + rules.B**2 * rules.log(1)


def regret(
    rules: Rules, bound: Regret, T: int, q: int, d: int, variance: float, total_variance: float
) -> float:
    """The value of `bound` = `rules.regret(T, q)`, for T ≥ 2, q = q_T and d = dim(τ_q)."""
    B, L = rules.B, bound.L
    match bound.root:
        case "σ√(dLT)":
            root = sqrt(variance * d * L * T)
        case "B√(dLT)":
            root = B * sqrt(d * L * T)
        case "d√(qLE)":
            root = d * sqrt(q * L * noise_energy(rules, total_variance))
    return bound.a * root + bound.b * B * d * L * q + bound.c * B * d + remainder(B, T)


def count_above(rules: paper.KnownVariance, T: int, tau: float, d: int) -> float:
    """The paper's bound on #{t ≤ T : ω_t > τ}, for τ ≥ τ_{q_T} and d = dim(τ). It holds surely."""
    L = rules.log(T * rules.N)
    return 3 * d * (64 * rules.B * L / tau + 64 * rules.variance * L / tau**2 + 1)


def count_in_band(rules: paper.UnknownVariance, T: int, i: int, d: int, variance: float) -> float:
    """The paper's bound on the rounds of band i ≤ q_T, whose σ_t² add up to `variance`.

    Here d = dim(τ_i), and the open constant C̃ is 16C′. It may fail with probability 2δ.
    """
    L, tau = rules.log(i * T * rules.N), rules.tau(i)
    return 16 * rules.constant * d * (sqrt(variance * L) / tau + rules.B * L / tau + 1)
