"""Theorem 2: how many rounds a band can hold, and what the other rounds add."""

# ruff: noqa: SIM300 (capitals are variables here, not constants)

from fractions import Fraction

from proofs_check.kernel import Use
from proofs_check.ledger import Cited, Proved, Tested, Theorem
from proofs_check.lemmas import sources
from proofs_check.lemmas.coverage import SURE_INVARIANTS
from proofs_check.lemmas.elementary import LOG_GROWTH
from proofs_check.lemmas.symbols import B, P, Q, R, beta, m, nearly, scale, t, tau, w, x, y, z
from proofs_check.terms import log
from sools.theory.regret import chain_ratio, uncounted_widths

CHAIN_RATIO = chain_ratio(beta, tau)

_growth = Use(LOG_GROWTH, {w: t, y: t + 1})

THEOREM = Theorem(
    "Theorem 2: widths",
    r"A sequence $z_1, \dots, z_n$ is $\varepsilon$-independent if each $z_k$ has a pair $f, f'$ "
    r"in the class with $\sum_{j \lt k} (f - f')^2(z_j) \le \varepsilon^2$ and "
    r"$\lvert f - f' \rvert (z_k) \gt \varepsilon$. Let $e(\varepsilon)$ be the greatest such $n$. "
    r"The *eluder dimension* $\dim(\varepsilon)$ is the greatest $e(\varepsilon')$ over "
    r"$\varepsilon' \ge \varepsilon$."
    "\n\n"
    r"Round $t$ is *counted* in band $i$ if $\tau_i \lt \omega_t \le \tau_{i-1}$ and $i \le q_t$. "
    "The band's *governing level* is 0 for `ols`, $i - 1$ for Algorithm 1, and $i$ for Algorithm 2 "
    r"and `betting`. Take any $n$ of a band's counted rounds, and let $\beta$ be the largest "
    "radius of the governing level in them. Then, for any rewards and any actions,\n\n"
    "```math\n"
    r"n \le e(\tau_i) \max\left(1, \left\lceil 4\beta / \tau_i^2 \right\rceil\right) ."
    "\n```\n\n"
    r"The widths of the rounds up to $T$ that no band counts add up to at most $H = B(1 + \ln T)$.",
    (
        Proved(
            "two-balls",
            "Let x and y be two functions' values at a point, and z the centre's.",
            goal=(x - y) ** 2 <= 2 * (x - z) ** 2 + 2 * (y - z) ** 2,
            by=(x + y - 2 * z) ** 2,
            false=(x - y) ** 2 <= nearly(2 * (x - z) ** 2 + 2 * (y - z) ** 2),
            point={y: -1, z: 0},
        ),
        Proved(
            "refusals",
            "In a counted round, take the pair f, f' in G_t that attains the width. The governing "
            "level is active and holds all the band's earlier rounds. Sum the last step over them: "
            "P is the pair's squared distance, and Q and R are their distances from the centre. If "
            "m disjoint sets of those rounds each hold more than τ² of P, where τ = τ_i, then m is "
            "small.",
            "two-balls",
            given=(P <= 2 * Q + 2 * R, Q <= beta, R <= beta, m * tau**2 < P),
            goal=m < CHAIN_RATIO,
            by=((2 * Q + 2 * R - P) + 2 * (beta - Q) + 2 * (beta - R) + (P - m * tau**2)) / tau**2,
            false=m < 3 * beta / tau**2,
            point={P: 4, m: 3},
        ),
        Tested(
            "chains",
            "Go through the rounds in order. Put each at the end of the first chain on which its "
            "pair has Σ (f − f')² ≤ τ², or else start a new chain. The pair's gap at the round "
            "itself is more than τ, so each chain is τ-independent, and no longer than e(τ). Fewer "
            "than 4β/τ² chains refuse a round, or none does, so there are at most max(1, ⌈4β/τ²⌉) "
            "chains.",
            "refusals",
            test=SURE_INVARIANTS,
        ),
        Tested(
            "dimension",
            "For every band i ≤ q, e(τ_i) ≤ dim(τ_q), by definition. Nothing here depends on how "
            "the dimension is computed, but a bound that is shown does: the package's search is "
            "compared with the definition.",
            test="tests/theory/test_eluder.py::test_matches_brute_force_from_the_definition",
        ),
        Cited(
            "count",
            "For x ≥ 0, max(1, ⌈x⌉) ≤ 1 + x. With d = dim(τ_q), that gives n ≤ d(1 + 4β/τ²), the "
            "form that the regret bounds use.",
            "chains dimension",
            source=sources.INTEGERS,
        ),
        Proved(
            "uncounted",
            "A round that no band counts has width 0, or lies in a band deeper than q_t. So its "
            "width x is at most B/s, where s = 2^(q_t) ≥ t.",
            given=(x <= B / scale, t <= scale),
            goal=x <= B / t,
            by=(B / scale - x) + B * (scale - t) / (scale * t),
            false=x <= B / (t + 1),
        ),
        Proved(
            "harmonic-start",
            "H covers the first round.",
            "analysis",
            goal=B <= uncounted_widths(B, log(1)),
            false=B <= nearly(B * (1 + log(1))),
        ),
        Proved(
            "harmonic-step",
            "And H grows by enough to cover each later round.",
            goal=uncounted_widths(B, log(t)) + B / (t + 1) <= uncounted_widths(B, log(t + 1)),
            steps=(_growth,),
            by=B * _growth.fact.slack,
            false=B * (1 + log(t)) + B / t <= B * (1 + log(t + 1)),
            point={t: Fraction(10)},
        ),
        Cited(
            "remainder",
            "So the widths of the uncounted rounds up to T add up to at most H.",
            "uncounted harmonic-start harmonic-step",
            source=sources.INDUCTION,
        ),
    ),
)
