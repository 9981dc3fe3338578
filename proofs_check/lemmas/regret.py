"""Theorem 3: every constant of the regret bounds."""

# ruff: noqa: SIM300 (capitals are variables here, not constants)

from fractions import Fraction

from proofs_check.kernel import Have, Use
from proofs_check.latex import typeset
from proofs_check.ledger import Cited, Proved, Step, Tested, Theorem
from proofs_check.lemmas import sources
from proofs_check.lemmas.bands import (
    ENERGY,
    FAILURE_WITH_ENERGY,
    LEAST_SHARES,
    QUADRATIC,
    count_limit,
    summed,
)
from proofs_check.lemmas.coverage import BAND_RADIUS, OLS_RADIUS
from proofs_check.lemmas.elementary import ROOT
from proofs_check.lemmas.symbols import (
    A,
    B,
    C,
    L,
    P,
    Q,
    R,
    T,
    V,
    W,
    X,
    beta,
    d,
    delta,
    delta_log,
    estimate,
    m,
    n,
    nearly,
    own_log,
    q,
    r,
    scale,
    tau,
    total_variance,
    variance,
    w,
    widths,
    x,
)
from proofs_check.lemmas.widths import CHAIN_RATIO
from proofs_check.terms import Exact, Term
from sools.core import radii
from sools.theory import regret

BOUNDS = {
    "ols": regret.ols_regret(B, d, r),
    "known-variance": regret.known_variance_regret(B, d, L, q, r),
    "estimated-variance": regret.estimated_variance_regret(B, d, L, q, r),
    "unknown-variance": regret.unknown_variance_regret(B, d, L, q, r),
    "betting": regret.unknown_variance_regret(B, d, L, q, r),
}
"""Each bound without H, where r is the root of the learner's radicand."""
RADICANDS = {
    "ols": d * L * T,
    "known-variance": variance * d * L * T,
    "estimated-variance": variance * d * L * T,
    "unknown-variance": q * L * ENERGY,
    "betting": q * L * ENERGY,
}
FAILURES = dict.fromkeys(BOUNDS, FAILURE_WITH_ENERGY) | {"ols": delta, "known-variance": delta}

_counted = n <= d * (1 + CHAIN_RATIO)


def _summed_bands(
    name: str,
    shape: tuple[Exact, Exact, Exact],
    leading: Term,
    false: Term,
    point: dict[Term, Exact],
) -> Proved:
    """The bound from counts of this (a, b, c), where X ≤ `leading` is the step with the root."""
    total, excess = summed(*shape)
    rooted = RADICANDS[name] <= r**2
    return Proved(
        f"{name}-sum",
        "The sum over bands, with these a, b and c.",
        f"{name}-count best-split",
        given=(total, excess, rooted),
        goal=widths <= BOUNDS[name],
        steps=(
            Have(X**2 <= leading**2, excess.slack + leading.substitute({r: 1}) ** 2 * rooted.slack),
            Use(ROOT, {x: X, r: leading}),
        ),
        by=total.slack + (leading - X),
        false=widths <= false,
        point=point,
    )


_shape: tuple[Exact, Exact, Exact] = (32 * B**2 * L, 0, 1)
_OLS = (
    Proved(
        "ols-count",
        "**`ols`.** In this step and the next few, τ = τ_i.",
        "count",
        given=(_counted, beta <= OLS_RADIUS),
        goal=n <= count_limit(*_shape),
        by=_counted.slack + 4 * d / tau**2 * (OLS_RADIUS - beta),
        false=n <= count_limit(31 * B**2 * L, 0, 1),
        point={n: 33, beta: 8},
    ),
    _summed_bands("ols", _shape, 32 * B * r, 31 * B * r + 2 * B * d, {X: 32, widths: 34}),
)

_shape = (36 * variance * L, 8 * B * L, 1)
_radius = beta <= radii.variance_radius(variance, 2 * tau, B, own_log)
_KNOWN = (
    Proved(
        "known-variance-count",
        "**`known-variance`.** The governing level has threshold 2τ, and its own logarithm L'.",
        "count log-known-variance",
        given=(_counted, _radius, own_log <= L),
        goal=n <= count_limit(*_shape),
        by=_counted.slack
        + 4 * d / tau**2 * (_radius.slack + (9 * variance + 2 * tau * B) * (L - own_log)),
        false=n <= count_limit(35 * variance * L, 8 * B * L, 1),
        point={n: 45, beta: 11},
    ),
    _summed_bands(
        "known-variance",
        _shape,
        34 * r,
        33 * r + 16 * B * d * L * q + 2 * B * d,
        {X: Fraction(67, 2), widths: Fraction(103, 2)},
    ),
)

_loss = V <= ENERGY.substitute({total_variance: m * variance})
_early = estimate <= radii.variance_estimate(V, m, B, own_log)
_late = estimate <= 14 * variance / 5 + 16 * B**2 * L / n
_half = n / 2 <= d * (1 + CHAIN_RATIO)
_radius = beta <= radii.variance_radius(estimate, 2 * tau, B, own_log)
_steady = count_limit(1008 * variance * L / 5, 16 * B * L, 2)
_fading = 1152 * d * B**2 * L**2 / tau**2
_fading_root = 34 * d * B * L / tau
_shape = (1008 * variance * L / 5, 50 * B * L, 2)
_ESTIMATED: tuple[Step, ...] = (
    Tested(
        "last-half",
        "**`estimated-variance`.** Early radii are large, so count only the last ⌈n/2⌉ of a band's "
        "n rounds. Round 1 is never counted, so each of them has m ≥ n/2 rounds before it. "
        "Theorem 2 applies to them alone.",
        "count",
        test="tests/theory/test_properties.py::test_count_bound_holds_on_the_last_half_of_a_band",
    ),
    Proved(
        "estimate-shrinks",
        "The least loss V after m rounds is at most that of f*, so in those rounds the estimate "
        "is near the variance.",
        "last-half energy log-estimate share-estimated-variance",
        given=(_early, _loss, own_log <= L, delta_log <= L, n / 2 <= m),
        goal=_late,
        by=_early.slack
        + 8 * (_loss.slack + 4 * B**2 * (L - own_log) + B**2 * (L - delta_log)) / (5 * m)
        + 16 * B**2 * L * (m - n / 2) / (m * n),
        false=estimate <= 14 * variance / 5 + 15 * B**2 * L / n,
        point={n: 2, V: Fraction(11, 4), estimate: Fraction(54, 5)},
    ),
    Proved(
        "self-bound",
        "That leaves n on both sides of the count.",
        "estimate-shrinks log-estimated-variance",
        given=(_half, _radius, _late, own_log <= L),
        goal=n <= _steady + _fading / n,
        by=2 * _half.slack
        + 8 * d / tau**2 * (_radius.slack + (9 * estimate + 2 * tau * B) * (L - own_log))
        + 72 * d * L / tau**2 * _late.slack,
        false=n <= _steady + nearly(_fading) / n,
        point={n: 48, B: 1, variance: 0, estimate: Fraction(1, 3), beta: 5, d: Fraction(8, 7)},
    ),
    Proved(
        "estimated-variance-count",
        "Solve for n. A band with a counted round has d ≥ 1, so √d ≤ d.",
        "self-bound",
        given=(n <= _steady + _fading / n, d >= 1),
        goal=n <= count_limit(*_shape),
        steps=(
            Have(_fading <= _fading_root**2, _fading * (d - 1)),
            Use(QUADRATIC, {A: _steady, C: _fading, r: _fading_root}),
        ),
        false=n <= count_limit(1008 * variance * L / 5, 41 * B * L, 2),
        point={n: 44, variance: 0},
    ),
    _summed_bands(
        "estimated-variance",
        _shape,
        81 * r,
        80 * r + 100 * B * d * L * q + 4 * B * d,
        {X: Fraction(321, 4), widths: Fraction(737, 4)},
    ),
)

_radius_root = 3 * tau * r + 4 * L * tau * B
_own_radius = BAND_RADIUS.substitute({L: own_log})
_first_radius = _own_radius.substitute({scale: 1})
_large_enough = W <= 4 * L * tau**2 * scale**2
_not_too_large = L * tau**2 * scale**2 <= W
_balanced = W / scale + 2 * L * tau**2 * scale
_rooted = L * W <= r**2
_wide_count = n <= d * (1 + regret.chain_ratio(beta, tau / 2))
_all_bands = widths <= d * P + 48 * d * R + 64 * d * L * B * q
_UNKNOWN = (
    Proved(
        "dyadic-choice",
        "**`unknown-variance` and `betting`.** From here τ = τ_{i−1}, and W is the level's least "
        "loss. Choose the least s = 2^k with W ≤ 4Lτ²s². If k > 0, then s/2 failed that test, so "
        "s is not too large.",
        given=(4 * L * tau**2 * (scale / 2) ** 2 < W,),
        goal=_not_too_large,
        false=2 * L * tau**2 * scale**2 <= W,
        point={W: Fraction(3, 2)},
    ),
    Proved(
        "dyadic-depth",
        "Write w for 2^q, so that T ≤ w and B ≤ wτ. As W is at most the loss of f*, s ≤ w², which "
        "says that k ≤ 2q. So the logarithm L' in the radius for this k is at most L.",
        "dyadic-choice share-unknown-variance share-betting log-unknown-variance log-betting",
        given=(_not_too_large, W <= T * B**2, L >= 1, T <= w, B <= w * tau, w >= 1),
        goal=scale**2 <= w**4,
        by=(_not_too_large.slack + (T * B**2 - W) + (w - T) * B**2) / tau**2
        + w * (w * tau - B) * (w * tau + B) / tau**2
        + (L - 1) * scale**2
        + w**3 * (w - 1),
        false=scale**2 <= w**2,
        point={w: 4, T: 4, B: 4, W: 64, scale: 8},
    ),
    Proved(
        "dyadic-first",
        "Let r = √(LW). The radius when k = 0:",
        "dyadic-depth",
        given=(W <= 4 * L * tau**2, _rooted, own_log <= L, tau <= B),
        goal=_first_radius <= _radius_root,
        steps=(
            Have(W**2 <= (2 * tau * r) ** 2, W * (4 * L * tau**2 - W) + 4 * tau**2 * _rooted.slack),
            Use(ROOT, {x: W, r: 2 * tau * r}),
        ),
        by=(2 * tau * r - W) + 2 * tau * (tau + B) * (L - own_log) + 2 * L * tau * (B - tau),
        false=W + 2 * tau * (tau + B) * own_log <= 3 * tau * r + 3 * L * tau * B,
        point={W: 0, r: 0},
    ),
    Proved(
        "dyadic-later",
        "The radius when k > 0, where its two main terms are within a factor 2 of each other:",
        "dyadic-depth",
        given=(_large_enough, _not_too_large, _rooted, own_log <= L),
        goal=_own_radius <= _radius_root,
        steps=(
            Have(
                _balanced**2 <= (3 * tau * r) ** 2,
                _large_enough.slack * _not_too_large.slack / scale**2 + 9 * tau**2 * _rooted.slack,
            ),
            Use(ROOT, {x: _balanced, r: 3 * tau * r}),
        ),
        by=(3 * tau * r - _balanced) + 2 * tau * (scale * tau + B) * (L - own_log),
        false=_balanced + 2 * tau * B * own_log <= nearly(3 * tau * r) + 4 * L * tau * B,
        point={scale: 128, W: 128**2, r: 128},
    ),
    Proved(
        "band-widths",
        "In every round the least loss is at most the band's Σ ξ² up to T, so from here r² is L "
        "times that sum. The band's threshold is τ/2, and each of its widths is at most τ.",
        "count dyadic-first dyadic-later",
        given=(_wide_count, beta <= _radius_root),
        goal=tau * n <= d * tau + 48 * d * r + 64 * d * L * B,
        by=tau * _wide_count.slack + 16 * d / tau * (_radius_root - beta),
        false=tau * n <= d * tau + 47 * d * r + 64 * d * L * B,
        point={n: 113, beta: 7},
    ),
    Cited(
        "band-roots",
        "The bands share no round. So the sum R of their q roots has R² ≤ qLQ, where Q is Σ ξ² "
        "over all rounds.",
        "cauchy-schwarz",
        source=sources.INDUCTION,
    ),
    Proved(
        "unknown-variance-sum",
        "Add up the bands, with P = Σ τ_{i−1}.",
        "band-widths band-roots geometric energy",
        given=(_all_bands, P <= 2 * B, R**2 <= q * L * Q, Q <= ENERGY, q * L * ENERGY <= r**2),
        goal=widths <= BOUNDS["unknown-variance"],
        steps=(
            Have(R**2 <= r**2, (q * L * Q - R**2) + q * L * (ENERGY - Q) + (r**2 - q * L * ENERGY)),
            Use(ROOT, {x: R}),
        ),
        by=_all_bands.slack + d * (2 * B - P) + 48 * d * (r - R),
        false=widths <= 47 * d * r + 64 * B * d * L * q + 2 * B * d,
        point={P: 2, widths: 114, total_variance: 0},
    ),
)


def _row(name: str) -> str:
    cells = (
        rf"1 - {typeset(FAILURES[name])}",
        rf"\ln {typeset(1 / (LEAST_SHARES[name] * delta))}",
        rf"\sqrt{{{typeset(RADICANDS[name])}}}",
        f"{typeset(BOUNDS[name])} + H",
    )
    return f"| `{name}` | " + " | ".join(f"$`{cell}`$" for cell in cells) + " |"


THEOREM = Theorem(
    "Theorem 3: regret",
    r"Write $L_\delta = \ln(1/\delta)$. Under each learner's assumptions:"
    "\n\n| learner | with probability | $L$ | $r$ | regret at most |\n|---|---|---|---|---|\n"
    + "\n".join(map(_row, BOUNDS))
    + "\n\nThe constants are large: each bound exceeds the trivial $BT$ until $T$ is large.",
    (
        *_OLS,
        *_KNOWN,
        *_ESTIMATED,
        *_UNKNOWN,
        Cited(
            "regret",
            "On the event of Theorem 1, the regret is at most the sum of the widths, which is at "
            "most Ω + H. The last three learners also need the bound on the noise's energy. A band "
            "with no counted round meets every count above.",
            "coverage optimism remainder failure "
            "ols-sum known-variance-sum estimated-variance-sum unknown-variance-sum",
            source=sources.SUBSTITUTION,
        ),
    ),
)
