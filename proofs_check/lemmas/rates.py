"""The paper's two rates, from the explicit bounds."""

# ruff: noqa: SIM300 (capitals are variables here, not constants)

from fractions import Fraction

from proofs_check.kernel import Have, Use
from proofs_check.ledger import Proved, Theorem
from proofs_check.lemmas.bands import LEAST_SHARES
from proofs_check.lemmas.elementary import LOG_GROWTH, ROOT
from proofs_check.lemmas.regret import BOUNDS, RADICANDS
from proofs_check.lemmas.symbols import (
    B,
    L,
    N,
    T,
    d,
    delta_log,
    g,
    horizon_log,
    m,
    q,
    r,
    rho,
    size_log,
    total_variance,
    variance,
    w,
    x,
    y,
)
from proofs_check.terms import Exact, Term, log
from sools.theory.regret import uncounted_widths

REMAINDER = uncounted_widths(B, horizon_log)

_LEAST = Fraction(2, 3)  # below ln 2
_POINT: dict[Term, Exact] = {L: _LEAST, size_log: _LEAST, delta_log: _LEAST, horizon_log: 0}
_unit = g**2 * B * d * size_log
_ABSORBED = (L <= g * size_log, q <= g, 1 + horizon_log <= g, g >= 1, d >= 1, size_log >= _LEAST)

_growth = Use(LOG_GROWTH, {w: 1, y: N})
_main, _constant = B * d * L * q <= _unit, B * d * g <= 3 * _unit / 2
LOWER_ORDER = Proved(
    "lower-order",
    "Let L_T = ln T, and let g be the largest of q, 1 + L_T and 1 + 3m/2. The terms without a root "
    "are then multiples of g²Bd ln N; x and y stand for their constants.",
    "log-factor",
    given=(*_ABSORBED, x >= 0, y >= 0),
    goal=x * B * d * L * q + y * B * d + REMAINDER <= (x + 3 * (y + 1) / 2) * _unit,
    steps=(
        Have(_main, B * d * (q * (g * size_log - L) + g * size_log * (g - q))),
        Have(_constant, B * d * g * (3 * g * (size_log - _LEAST) / 2 + (g - 1))),
    ),
    by=x * _main.slack
    + (y + 1) * _constant.slack
    + y * B * d * (g - 1)
    + B * g * (d - 1)
    + B * (g - (1 + horizon_log)),
    false=x * B * d * L * q + y * B * d + B * (1 + horizon_log) <= (x + y + 1) * _unit,
    point=_POINT,
)


def _first_rate(name: str, constants: tuple[int, int, int], factor: int, root: int) -> Proved:
    leading, second, third = constants
    own, paper = r**2 <= RADICANDS[name], variance * d * T * size_log <= rho**2
    lower = Use(LOWER_ORDER, {x: second, y: third})
    rate = g**2 * (rho + B * d * size_log)
    return Proved(
        f"{name}-rate",
        f"The rate of `{name}`, with ρ = σ√(dT ln N).",
        "regret",
        given=(*_ABSORBED, own, paper),
        goal=BOUNDS[name] + REMAINDER <= factor * rate,
        steps=(
            Have(
                r**2 <= (g**2 * rho) ** 2,
                own.slack
                + variance * d * T * (g * size_log - L)
                + g * paper.slack
                + rho**2 * g * (g - 1) * (g**2 + g + 1),
            ),
            Use(ROOT, {x: r, r: g**2 * rho}),
            lower,
        ),
        by=leading * (g**2 * rho - r) + lower.fact.slack,
        false=BOUNDS[name] + REMAINDER <= (factor - 1) * rate,
        point=_POINT | {r: root, rho: root, variance: root * root / _LEAST},
    )


_own, _paper = r**2 <= RADICANDS["unknown-variance"], total_variance * size_log <= rho**2
_lower = Use(LOWER_ORDER, {x: 64, y: 2})
_inner = 7 * total_variance / 4 + B**2 * delta_log
_above = g**2 * (4 * rho / 3 + B * size_log)
_rate = g**2 * (d * rho + B * d * size_log)
_radicand = r**2 <= g**2 * size_log * _inner
ENERGY_ROOT = Proved(
    "energy-root",
    "The root in the bound of Algorithm 2 splits in two, with ρ = √(Λ ln N).",
    given=(_radicand, _paper, delta_log <= g * size_log, g >= 1),
    goal=r <= _above,
    steps=(
        Have(
            r**2 <= _above**2,
            _radicand.slack
            + 7 * g**2 * (_paper.slack + rho**2 * (g - 1) * (g + 1)) / 4
            + g**2 * B**2 * size_log * (g * size_log - delta_log)
            + g**3 * B**2 * size_log**2 * (g - 1),
        ),
        Use(ROOT, {x: r, r: _above}),
    ),
    false=r <= g**2 * (rho + B * size_log),
    point={total_variance: 100, rho: 10, r: 13},
)

THEOREM = Theorem(
    "The paper's rates",
    r"Let $N \ge 2$ and $d \ge 1$. There is a factor $g$ of order $\ln T + \ln(1/\delta)$, which "
    r"does not depend on $N$, $d$, $B$ or the noise, such that the bounds of Theorem 3 are at most "
    "a constant times\n\n```math\n"
    r"g^2 \left(\sigma \sqrt{d T \ln N} + B d \ln N\right) \quad \text{for Algorithm 1,} \qquad "
    r"g^2 \left(d \sqrt{\Lambda \ln N} + B d \ln N\right) \quad \text{for Algorithm 2.}"
    "\n```\n\nThese are the two rates in the paper's abstract.",
    (
        Proved(
            "size-log",
            "Write L_N for ln N. It is bounded away from 0.",
            given=(N >= 2,),
            goal=log(N) >= _LEAST,
            steps=(Have(N >= 1, N - 2), _growth),
            by=_growth.fact.slack + 4 * (N - 2) / (3 * (N + 1)),
            false=log(N) >= Fraction(7, 10),
            point={N: 2},
        ),
        *(
            Proved(
                f"size-free-{name}",
                f"The share of `{name}` is 1/N of one that does not depend on N. Here it is "
                "multiplied by N on the left, and taken at N = 1 on the right.",
                goal=(N * share).equals(share.substitute({N: 1})),
                false=share.equals(share.substitute({N: 1})),
                point={N: 2},
            )
            for name, share in LEAST_SHARES.items()
            if name != "ols"
        ),
        Proved(
            "log-factor",
            "So L = L_N + m, where m is the value of L at N = 1. That is ln(1/δ) plus the "
            "logarithm of a polynomial in q.",
            "analysis size-log "
            + " ".join(f"size-free-{name}" for name in LEAST_SHARES if name != "ols"),
            given=(size_log >= _LEAST,),
            goal=size_log + m <= (1 + 3 * m / 2) * size_log,
            by=3 * m * (size_log - _LEAST) / 2,
            false=size_log + m <= (1 + m) * size_log,
            point=_POINT,
        ),
        LOWER_ORDER,
        _first_rate("known-variance", (34, 16, 2), 34, 100),
        _first_rate("estimated-variance", (81, 100, 4), 108, 0),
        ENERGY_ROOT,
        Proved(
            "unknown-variance-rate",
            "The rate of `unknown-variance` and of `betting`.",
            "regret share-unknown-variance share-betting",
            given=(*_ABSORBED, delta_log <= L, _own, _paper),
            goal=BOUNDS["unknown-variance"] + REMAINDER <= 117 * _rate,
            steps=(
                Have(delta_log <= g * size_log, (L - delta_log) + (g * size_log - L)),
                Have(
                    _radicand,
                    _own.slack + _inner * (q * (g * size_log - L) + g * size_log * (g - q)),
                ),
                Use(ENERGY_ROOT),
                _lower,
            ),
            by=48 * d * (_above - r) + _lower.fact.slack,
            false=BOUNDS["unknown-variance"] + REMAINDER <= 116 * _rate,
            point=_POINT | {r: _LEAST, rho: 0, total_variance: 0},
        ),
    ),
)
