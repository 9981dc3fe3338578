"""Theorem 1: the true function stays in the confidence set."""

# ruff: noqa: SIM300 (capitals are variables here, not constants)

from fractions import Fraction

from sools.core.wealth import stake

from proofs_check.kernel import Have, Use
from proofs_check.ledger import Cited, Proved, Step, Tested, Theorem
from proofs_check.lemmas import sources
from proofs_check.lemmas.elementary import (
    BERNSTEIN,
    BOUNDED,
    FIVE_EIGHTHS,
    LOG_QUADRATIC,
    NARROW,
    PRODUCT,
)
from proofs_check.lemmas.symbols import (
    B,
    L,
    M,
    Q,
    S,
    V,
    W,
    estimate,
    gap,
    n,
    nearly,
    noise,
    r,
    scale,
    tau,
    u,
    variance,
    w,
    y,
)
from proofs_check.terms import exp, log
from sools.core import radii

OLS_RADIUS = radii.ols_radius(B, L)
VARIANCE_RADIUS = radii.variance_radius(variance, tau, B, L)
VARIANCE_ESTIMATE = radii.variance_estimate(V, n, B, L)
BAND_MARGIN = radii.band_margin(scale, tau, B, L)
BAND_RADIUS = radii.band_radius(W, scale, BAND_MARGIN)

SURE_INVARIANTS = "tests/theory/test_properties.py::test_sure_invariants_hold_on_hostile_data"
_SMALL = Fraction(1, 100)
_CENTRE = S <= 2 * M
_CLOSE = (gap >= -B, gap <= B)

_SHARED: tuple[Step, ...] = (
    Tested(
        "nesting",
        "Each set is a subset of the one before. So if f and f* are both in G_{t−1}, they were "
        "both in G_s in every round s < t, and their gap Δ_s = f(z_s) − f*(z_s) has |Δ_s| ≤ ω_s.",
        test=SURE_INVARIANTS,
    ),
    Cited(
        "predictable",
        "Fix a level and a function f. Let τ be the widest width that the level admits (B for "
        "`ols`). Take the rounds that pass the filter and have |Δ_s| ≤ τ, and over them let "
        "S = Σ Δ_s² and M = Σ ξ_s Δ_s. The set, the action and the width are settled before the "
        "reward, so whether a round is taken, and its Δ_s, are known before ξ_s. While f and f* "
        "both survive, these are all the rounds that the level has.",
        "nesting",
        source=sources.EXPECTATION,
    ),
    Cited(
        "ville",
        "Let a product start at 1 and gain non-negative factors, each with conditional mean at "
        "most 1. The probability that its logarithm ever reaches L is at most e^(−L).",
        "analysis",
        source=sources.VILLE,
    ),
    Proved(
        "excess-loss",
        "The reward is f* + ξ, so f errs by Δ − ξ. Summed over the rounds, ℓ(f) = ℓ(f*) + S − 2M.",
        goal=((gap - noise) ** 2).equals(noise**2 + gap**2 - 2 * noise * gap),
        false=((gap - noise) ** 2).equals(noise**2 + gap**2 - noise * gap),
    ),
    Proved(
        "centre",
        "Write Q for ℓ(f*). If f is the centre and f* is in G_{t−1}, then ℓ(f) ≤ Q. For that f, S "
        "is the distance D(f*), so it remains to show that S is at most the radius.",
        "excess-loss predictable",
        given=(Q + S - 2 * M <= Q,),
        goal=_CENTRE,
        false=S <= nearly(2 * M),
        point={S: 2},
    ),
)

_rate = 1 / (2 * B**2)
_ville = _rate * M <= _rate**2 * B**2 * S / 2 + L
_OLS = (
    Cited(
        "ols-martingale",
        "**`ols`.** Apply the chord with u = ξ/B and z = λΔB. It is linear in ξ, which has mean 0, "
        "so exp(λξΔ − λ²B²Δ²/2) has conditional mean at most 1. Outside an event of probability "
        "e^(−L), λM ≤ λ²B²S/2 + L in every round.",
        "chord cosh predictable ville",
        source=sources.EXPECTATION,
    ),
    Proved(
        "ols-radius",
        "Take λ = 1/(2B²).",
        "ols-martingale centre",
        given=(_ville, _CENTRE),
        goal=S <= OLS_RADIUS,
        by=8 * B**2 * _ville.slack + 2 * _CENTRE.slack,
        false=S <= 7 * B**2 * L,
        point={S: 8, M: 4},
    ),
)

_rate = 2 / (3 * variance + tau * B)
_cap = _rate * tau * B
_curve = 3 * _rate**2 / (2 * (3 - _cap))
_ville = _rate * M <= _curve * variance * S + L
_capped = Use(BERNSTEIN, {y: _rate * noise * gap, u: _cap})
_KNOWN = (
    Proved(
        "variance-factor",
        "**`known-variance`.** Take λ = 2/(3σ² + τB). Bernstein's bound applies to λξΔ, with the "
        "cap λτB.",
        given=BOUNDED + NARROW,
        goal=exp(_rate * noise * gap) <= 1 + _rate * noise * gap + _curve * noise**2 * gap**2,
        steps=(
            Use(PRODUCT),
            Have(_rate * noise * gap <= _cap, _rate * PRODUCT.goal.slack),
            _capped,
        ),
        false=exp(_rate * noise * gap) <= 1 + _rate * noise * gap + (_rate * noise * gap) ** 2 / 2,
    ),
    Cited(
        "variance-martingale",
        "Let κ be the coefficient of ξ²Δ² there. As ξ has mean 0 and variance at most σ², the "
        "right side has conditional mean at most 1 + κσ²Δ² ≤ exp(κσ²Δ²). Outside an event of "
        "probability e^(−L), λM ≤ κσ²S + L in every round.",
        "variance-factor tangent predictable ville",
        source=sources.EXPECTATION,
    ),
    Proved(
        "variance-radius",
        "That gives the radius of Algorithm 1.",
        "variance-martingale centre",
        given=(_ville, _CENTRE),
        goal=S <= VARIANCE_RADIUS,
        by=(9 * variance + tau * B) * (_ville.slack + _rate * _CENTRE.slack / 2),
        false=S <= (8 * variance + tau * B) * L,
        point={S: 10, M: 5},
    ),
)

_error = (gap - noise) ** 2 / (4 * B**2)
_line = Use(FIVE_EIGHTHS, {y: _error})
_ville = 5 * n * variance / (32 * B**2) - V / (4 * B**2) <= L
_ESTIMATED = (
    Proved(
        "estimate-factor",
        "**`estimated-variance`.** Any function's squared error, divided by 4B², lies in [0, 1].",
        given=BOUNDED + _CLOSE,
        goal=exp(-_error) <= 1 - 5 * (noise**2 - 2 * noise * gap) / (32 * B**2),
        steps=(
            Have(_error <= 1, ((B - noise) + (B + gap)) * ((B + noise) + (B - gap)) / (4 * B**2)),
            _line,
        ),
        by=_line.fact.slack,
        false=exp(-_error) <= 1 - (noise**2 - 2 * noise * gap) / (4 * B**2),
        point={gap: 0},
    ),
    Cited(
        "estimate-martingale",
        "Here every round has variance exactly σ², so the right side has conditional mean "
        "1 − 5σ²/(32B²) ≤ exp(−5σ²/(32B²)). Let V be the function's loss on all of the first n "
        "rounds. Outside an event of probability e^(−L), 5nσ²/(32B²) − V/(4B²) ≤ L for every n. "
        "With one such event for each function, this holds for the least loss too.",
        "estimate-factor tangent ville",
        source=sources.EXPECTATION,
    ),
    Proved(
        "estimate-covers",
        "So no estimate falls below the variance.",
        "estimate-martingale",
        given=(_ville,),
        goal=variance <= VARIANCE_ESTIMATE,
        by=32 * B**2 / (5 * n) * _ville.slack,
        false=variance <= 3 * (V + 4 * B**2 * L) / (2 * n),
        point={variance: 8},
    ),
    Proved(
        "first-estimate",
        "Nor does the first one, B², as σ² is the mean of ξ². So neither does their minimum.",
        given=BOUNDED,
        goal=noise**2 <= B**2,
        by=(B - noise) * (B + noise),
        false=noise**2 <= nearly(B**2),
    ),
    Proved(
        "estimated-radius",
        "A larger variance gives a larger radius. The martingale keeps the λ of the true σ².",
        "variance-radius estimate-covers first-estimate",
        given=(S <= VARIANCE_RADIUS, variance <= estimate),
        goal=S <= radii.variance_radius(estimate, tau, B, L),
        by=(VARIANCE_RADIUS - S) + 9 * L * (estimate - variance),
        false=S <= (8 * estimate + tau * B) * L,
        point={S: 10},
    ),
)

_rate = 1 / (tau * (scale * tau + B))
_bet = _rate * noise * gap
_floor = Use(PRODUCT, {noise: -noise})
_above = Have(_bet >= -(_rate * tau * B), _rate * _floor.fact.slack)
_parabola = Use(LOG_QUADRATIC, {y: _bet, u: _rate * tau * B})
BAND_POSITIVE = Proved(
    "band-positive",
    "**`unknown-variance`.** Fix k, write s = 2^k, and take 1/λ = τ(sτ + B). The factor 1 + λξΔ is "
    "positive.",
    given=BOUNDED + NARROW,
    goal=1 + _bet > 0,
    steps=(_floor,),
    by=_rate * _floor.fact.slack,
    false=1 + noise * gap / (tau * B) > 0,
    point={noise: -1},
)
_ville = _rate * M - _rate * Q / (2 * scale) <= L
_loss = Q.equals(W + 2 * M - S)
_UNKNOWN = (
    BAND_POSITIVE,
    Proved(
        "band-factor",
        "Its logarithm falls short of λξΔ by at most a multiple of the noise that was seen.",
        given=BOUNDED + NARROW,
        goal=_bet - _rate * noise**2 / (2 * scale) <= log(1 + _bet),
        steps=(Use(BAND_POSITIVE), _floor, _above, _parabola),
        by=_parabola.fact.slack
        + _rate * noise**2 * (tau - gap) * (tau + gap) / (2 * scale * tau**2),
        false=_bet - _rate * noise**2 / (3 * scale) <= log(1 + _bet),
        point={noise: -1},
    ),
    Cited(
        "band-martingale",
        "The factor has conditional mean 1, whatever the variance. Let Q be the sum of ξ² over the "
        "rounds taken, which is ℓ(f*). Outside an event of probability e^(−L), λM − λQ/(2s) ≤ L in "
        "every round.",
        "band-positive band-factor predictable ville",
        source=sources.EXPECTATION,
    ),
    Proved(
        "band-radius",
        "The centre's loss W stands in for the unknown Q. There is one event for each k, so the "
        "least of these radii holds too.",
        "band-martingale centre",
        given=(_ville, _CENTRE, _loss, scale >= 1),
        goal=S <= BAND_RADIUS,
        by=2 / _rate * _ville.slack + (scale - 1) / scale * _CENTRE.slack + _loss.slack / scale,
        false=S <= nearly(W / scale + 2 * tau * (scale * tau + B) * L),
        point={S: 5, M: Fraction(5, 2)},
    ),
)

_BETTING = (
    Proved(
        "wealth-positive",
        "**`betting`.** Let y be the survivors' weighted mean value minus f(z), r = |y|, and w a "
        "guess at the variance. The stake against f is λ = y/(w + Br), and its wealth K, from 1, "
        "is multiplied by 1 + λξ, where ξ is the error of f clipped to [−B, B]. That is positive.",
        given=(*BOUNDED, y >= -r, y <= r),
        goal=1 + stake(y, r, w, B) * noise > 0,
        by=((r + y) * (B + noise) + (r - y) * (B - noise)) / (2 * (w + B * r)),
        false=1 + y / (w + nearly(B * r)) * noise > 0,
        point={noise: -1, w: _SMALL},
    ),
    Cited(
        "wealth-martingale",
        "The stake is fixed before the reward; take it as 0 once f* has left the set. The error of "
        "f* is the noise, which the clip leaves alone, so its factor has conditional mean 1. Its "
        "ln K ever reaches L = ln(2/δ) with probability at most δ/2.",
        "wealth-positive ville",
        source=sources.EXPECTATION,
    ),
)

THEOREM = Theorem(
    "Theorem 1: coverage",
    "For each learner, under its assumptions and whichever actions are played,\n\n"
    "```math\n"
    r"\Pr(f^* \in G_t \text{ for all } t) \ge 1 - \delta ."
    "\n```",
    (
        *_SHARED,
        *_OLS,
        *_KNOWN,
        *_ESTIMATED,
        *_UNKNOWN,
        *_BETTING,
        Cited(
            "coverage",
            "With probability at least 1 − δ, none of the learner's bad events happens. Suppose "
            "so, and that f* is in G_{t−1}. Every centre is in G_{t−1} too, so at each active "
            "level D(f*) = S is within the radius, and f* passes the wealth test. So f* is in G_t. "
            "It is in G_0, which is the whole class.",
            "budget ols-radius variance-radius estimated-radius band-radius wealth-martingale",
            source=f"{sources.UNION}, and induction on t",
        ),
        Tested(
            "exact-coverage",
            "As a check on the whole argument, the probability of losing f* is computed exactly on "
            "small instances, through the learners themselves.",
            "coverage",
            test="tests/proofs/test_exact_figures.py::test_truth_is_lost_with_probability_at_most_delta",
        ),
    ),
)
