"""What the regret bounds share: optimism, the largest logarithm, and the sum over bands."""

# ruff: noqa: SIM300 (capitals are variables here, not constants)

from fractions import Fraction

from proofs_check.kernel import Have, Use
from proofs_check.ledger import Cited, Proved, Step, Tested, Theorem
from proofs_check.lemmas import sources
from proofs_check.lemmas.budget import ESTIMATE_SHARE, SHARES, log_of
from proofs_check.lemmas.elementary import BOUNDED, LOG_GROWTH, SEVEN_QUARTERS
from proofs_check.lemmas.symbols import (
    HALF,
    ONE,
    A,
    B,
    C,
    N,
    P,
    Q,
    R,
    T,
    X,
    a,
    b,
    band,
    c,
    d,
    delta,
    delta_log,
    gamma,
    k,
    level,
    m,
    n,
    nearly,
    noise,
    q,
    r,
    tau,
    total_variance,
    w,
    widths,
    x,
    y,
)
from proofs_check.terms import Exact, Fact, Term, exp
from sools.core import radii
from sools.theory import regret

_THRESHOLD, _BAND = regret.least_threshold_share(N, q), regret.least_band_share(N, q)
LEAST_SHARES = {
    "ols": SHARES["ols"],
    "known-variance": _THRESHOLD,
    "estimated-variance": radii.halved(_THRESHOLD),
    "unknown-variance": _BAND,
    "betting": radii.halved(_BAND),
}
"""The share whose logarithm is the L of each regret bound."""

ENERGY = regret.noise_energy(total_variance, B, delta_log)
FAILURE_WITH_ENERGY = regret.failure_with_energy(delta)


def count_limit(first: Exact, second: Exact, third: Exact) -> Term:
    """d(a/τ² + b/τ + c)."""
    return d * (first / tau**2 + second / tau + third)


def summed(first: Exact, second: Exact, third: Exact) -> tuple[Fact, Fact]:
    """What the sum over bands gives for these a, b and c."""
    return widths <= X + 2 * d * q * second + 2 * d * B * third, X**2 <= 32 * d * T * first


_growth = Use(LOG_GROWTH, {w: 1 / (m * delta), y: 1 / (w * delta)})
LOG_ORDER = Proved(
    "log-order",
    "A smaller share has a larger logarithm.",
    given=(w <= m,),
    goal=log_of(m) <= log_of(w),
    steps=(Have(1 / (m * delta) <= 1 / (w * delta), (m - w) / (m * w * delta)), _growth),
    by=_growth.fact.slack + 2 * (m - w) / (m + w),
    false=log_of(w) <= log_of(m),
    point={m: 2},
)


def log_order(
    name: str, text: str, given: tuple[Fact, ...], share: Term, least: Term, by: Term
) -> Proved:
    """The claim that `least` has the larger logarithm, where `by` certifies least/share ≤ 1."""
    return Proved(
        f"log-{name}",
        text,
        given=given,
        goal=log_of(share) <= log_of(least),
        steps=(Have(least <= share, share * by), Use(LOG_ORDER, {w: least, m: share})),
        false=log_of(least) + Fraction(1, 100) <= log_of(share),
        point={level: 0, k: 2},
    )


_shallow = level <= q - 1
_shallower = (q - 1 - level) * (q + level + 2) / (q * (q + 1))
_earlier = (q - band) * (q + band + 1) / (q * (q + 1)) + band * (band + 1) * (2 * q - k) * (
    2 * q + k + 3
) / (q * (q + 1) * (2 * q + 1) * (2 * q + 2))
_LOGS = (
    LOG_ORDER,
    *(
        log_order(name, text, given, SHARES[name], LEAST_SHARES[name], by)
        for name, text, given, by in (
            (
                "known-variance",
                "The levels that govern a band in Algorithm 1 have j ≤ q − 1. The right side is "
                "the L of the bound for `known-variance`.",
                (_shallow,),
                _shallower,
            ),
            ("estimated-variance", "Likewise for `estimated-variance`.", (_shallow,), _shallower),
            (
                "unknown-variance",
                "Likewise for `unknown-variance`, whose bound will use only i ≤ q and k ≤ 2q.",
                (band <= q, k <= 2 * q),
                _earlier,
            ),
            ("betting", "Likewise for `betting`.", (band <= q, k <= 2 * q), _earlier),
        )
    ),
    log_order(
        "estimate",
        "The logarithm in the variance estimate is at most L too.",
        (q >= 1,),
        ESTIMATE_SHARE,
        LEAST_SHARES["estimated-variance"],
        ((q - 1) + q**2) / (q * (q + 1)),
    ),
)

_from_one = Use(LOG_GROWTH, {w: 1, y: 1 / (w * delta)})
LOG_ABOVE_ONE = Proved(
    "log-above-one",
    "A share of at most 1/3 has a logarithm of at least 1.",
    given=(w <= Fraction(1, 3), delta <= 1),
    goal=log_of(w) >= 1,
    steps=(
        Have(1 / (w * delta) >= 3, 3 * ((Fraction(1, 3) - w) + w * (1 - delta)) / (w * delta)),
        Have(1 / (w * delta) >= 1, 1 / (w * delta) - 3),
        _from_one,
    ),
    by=_from_one.fact.slack + (1 / (w * delta) - 3) / (1 / (w * delta) + 1),
    false=log_of(w) >= Fraction(11, 10),
    point={w: Fraction(1, 3)},
)


def _small_share(name: str, least_denominator: int) -> Proved:
    """The share, with N = 1 + P and q = 1 + Q, is largest at P = Q = 0."""
    share = LEAST_SHARES[name].substitute({N: 1 + P, q: 1 + Q})
    return Proved(
        f"share-{name}",
        f"With N = 1 + P and q = 1 + Q, the share of `{name}` is below 1/3. So L ≥ 1, and "
        "L ≥ ln(1/δ), which is the logarithm of the share 1.",
        "log-order log-above-one",
        goal=share <= ONE / least_denominator,
        false=share <= nearly(ONE / least_denominator),
        point={P: 0, Q: 0},
    )


_squared = noise**2 / B**2
_ville = Q / B**2 - 7 * total_variance / (4 * B**2) <= delta_log
_ENERGY = (
    Proved(
        "energy-factor",
        "**The noise's energy.** The squared noise, divided by B², lies in [0, 1].",
        given=BOUNDED,
        goal=exp(_squared) <= 1 + 7 * _squared / 4,
        steps=(
            Have(_squared <= 1, (B - noise) * (B + noise) / B**2),
            Use(SEVEN_QUARTERS, {y: _squared}),
        ),
        false=exp(_squared) <= 1 + 17 * _squared / 10,
    ),
    Cited(
        "energy-martingale",
        "The right side has conditional mean at most exp(7σ_t²/(4B²)). Let Q = Σ ξ² and Λ = Σ σ_t² "
        "over the first n rounds, and L_δ = ln(1/δ). Outside an event of probability δ, "
        "Q/B² − 7Λ/(4B²) ≤ L_δ for every n.",
        "energy-factor tangent ville",
        source=sources.EXPECTATION,
    ),
    Proved(
        "energy",
        "That bounds the loss of the true function.",
        "energy-martingale",
        given=(_ville,),
        goal=Q <= ENERGY,
        by=B**2 * _ville.slack,
        false=Q <= 3 * total_variance / 2 + B**2 * delta_log,
        point={Q: Fraction(11, 4)},
    ),
    Proved(
        "failure",
        "A bound that needs this as well as coverage fails when either does. Here x and y are the "
        "two probabilities, which add by the union bound.",
        "coverage energy",
        given=(x <= delta, y <= delta),
        goal=x + y <= FAILURE_WITH_ENERGY,
        by=(delta - x) + (delta - y),
        false=x + y <= nearly(2 * delta),
        point={x: HALF, y: HALF, delta: HALF},
    ),
)

_wide = widths <= 2 * gamma * T + 2 * d * (a * R + b * q + c * P)
_at_best = X <= 2 * (X / (4 * T)) * T + 4 * a * d / (X / (4 * T))
_SUM: tuple[Step, ...] = (
    Proved(
        "one-band",
        "**The sum over bands.** Suppose that each band i = 1, …, q has a count n of this form, "
        "with τ = τ_i. Each of its widths is at most 2τ.",
        given=(n <= count_limit(a, b, c),),
        goal=2 * tau * n <= 2 * d * (a / tau + b + c * tau),
        by=2 * tau * (count_limit(a, b, c) - n),
        false=2 * tau * n <= nearly(2 * d * (a / tau + b + c * tau)),
        point={n: 3},
    ),
    Proved(
        "thresholds-step",
        "Let P be the sum of the thresholds τ_1, …, τ_i, and τ the last of them. P + τ ≤ B holds "
        "for i = 0, and passes from one band to the next.",
        given=(P + tau <= B,),
        goal=(P + tau / 2) + tau / 2 <= B,
        false=(P + tau / 2) + tau <= B,
        point={B: 2},
    ),
    Proved(
        "reciprocals-step",
        "Let R be the sum of their reciprocals. R ≤ 2/τ holds for i = 0, and passes on likewise.",
        given=(R <= 2 / tau,),
        goal=R + 1 / (tau / 2) <= 2 / (tau / 2),
        false=R + 1 / (tau / 2) <= nearly(2 / (tau / 2)),
        point={R: 2},
    ),
    Cited(
        "geometric",
        "So Σ τ_i ≤ B and Σ τ_{i−1} ≤ 2B over all bands. For any γ > 0, Σ 1/τ_i ≤ 2/γ over the "
        "bands with τ_i > γ.",
        "thresholds-step reciprocals-step",
        source=sources.INDUCTION,
    ),
    Proved(
        "split",
        "Let Ω be the sum of the counted widths. A round in a band with τ_i ≤ γ adds at most 2γ. "
        "There are at most q other bands.",
        "one-band geometric",
        given=(_wide, R <= 2 / gamma, P <= B),
        goal=widths <= 2 * gamma * T + 4 * a * d / gamma + 2 * b * d * q + 2 * c * d * B,
        by=_wide.slack + 2 * a * d * (2 / gamma - R) + 2 * c * d * (B - P),
        false=widths <= 2 * gamma * T + 3 * a * d / gamma + 2 * b * d * q + 2 * c * d * B,
        point={widths: 10, R: 2},
    ),
    Proved(
        "best-split",
        "Let X be what Ω has beyond 2bdq + 2cdB, or 0. If X is positive, take γ = X/(4T). The "
        "conclusion, X ≤ 4√(2adT), holds for X = 0 as well.",
        "split",
        given=(X > 0, _at_best),
        goal=summed(a, b, c)[1],
        by=2 * X * _at_best.slack,
        false=X**2 <= 31 * a * d * T,
        point={X: 8, a: 2},
    ),
)

QUADRATIC = Proved(
    "quadratic",
    "A count that bounds itself: n ≤ A + C/n gives n ≤ A + √C.",
    given=(n <= A + C / n, C <= r**2),
    goal=n <= A + r,
    indirect=True,
    by=n * (A + C / n - n) + (r**2 - C) + (n - (A + r)) * (n + r) + A * r,
    false=n <= A + nearly(r),
    point={A: 0},
)

THEOREM = Theorem(
    "From widths to regret",
    r"From here on $T \ge 2$, $q = q_T$ and $d = \dim(\tau_q)$. The actions are the optimistic "
    r"ones, and each reward arrives before the next round. While $f^\ast$ survives, "
    r"$\mathrm{Regret}(T) \le \Omega + H$, where $\Omega$ is the sum of the counted widths. If "
    r"each band has at most $d(a/\tau_i^2 + b/\tau_i + c)$ counted rounds, then"
    "\n\n```math\n"
    r"\Omega \le 4\sqrt{2adT} + 2bdq + 2cdB ."
    "\n```",
    (
        Tested(
            "optimism",
            "If f* is in G_t, some survivor's value at the action played is at least the best "
            "value of f*. So the round's regret is at most that survivor's gap from f*, which is "
            "at most ω_t.",
            test="tests/theory/test_properties.py::test_optimism_holds_while_the_truth_survives",
        ),
        *_SUM,
        QUADRATIC,
        *_LOGS,
        LOG_ABOVE_ONE,
        _small_share("estimated-variance", 4),
        _small_share("unknown-variance", 24),
        _small_share("betting", 48),
        *_ENERGY,
    ),
)
