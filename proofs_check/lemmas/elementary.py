"""Inequalities for exp, log, roots and sums that the theorems share."""

# ruff: noqa: SIM300 (capitals are variables here, not constants)

from fractions import Fraction

from proofs_check.kernel import NOTHING, Have, Taylor, Use
from proofs_check.ledger import Cited, Proved, Theorem
from proofs_check.lemmas import sources
from proofs_check.lemmas.symbols import HALF, B, P, Q, gap, n, nearly, noise, r, tau, u, w, x, y, z
from proofs_check.terms import exp, log

ASSUMED = Cited(
    "analysis",
    "These are all the facts about exp, ln and roots that are assumed. The kernel uses: e^y > 0; "
    "e^0 = 1; ln 1 = 0; the derivative of e^y is e^y and that of ln y is 1/y for y > 0; the chain "
    "rule; and Taylor's theorem with Lagrange's remainder. The prose also uses: exp and ln are "
    "increasing and inverse to each other; e^(x+y) = e^x e^y, hence ln(xy) = ln x + ln y; and each "
    "x ≥ 0 has a root r ≥ 0 with r² = x.",
    source=sources.ANALYSIS,
)

TANGENT = Proved(
    "tangent",
    "The exponential lies above each of its tangents. At x = 0 this is 1 + y ≤ e^y.",
    "analysis",
    goal=exp(x) * (1 + y - x) <= exp(y),
    taylor=Taylor(y, x, 2),
    false=exp(x) * (1 + y - x + (y - x) ** 2 / 2) <= exp(y),
    point={y: 0},
)

_right, _left = Use(TANGENT, {x: z * u, y: z}), Use(TANGENT, {x: z * u, y: -z})
_chord = (1 + u) / 2 * exp(z) + (1 - u) / 2 * exp(-z)
CHORD = Proved(
    "chord",
    "So it lies below each of its chords.",
    given=(u >= -1, u <= 1),
    goal=exp(z * u) <= _chord,
    steps=(_right, _left),
    by=(1 + u) / 2 * _right.fact.slack + (1 - u) / 2 * _left.fact.slack,
    false=exp(z * u) <= nearly(_chord),
)

COSH = Proved(
    "cosh",
    "The midpoint of a symmetric chord is at most exp(y²/2).",
    "analysis",
    goal=log((exp(y) + exp(-y)) / 2) <= y**2 / 2,
    taylor=Taylor(y, NOTHING, 2),
    by=((exp(y) - exp(-y)) / (exp(y) + exp(-y))) ** 2,
    false=log((exp(y) + exp(-y)) / 2) <= nearly(y**2 / 2),
    point={y: Fraction(1, 10)},
)

CLEARED = Proved(
    "bernstein-cleared",
    "Bernstein's bound on the exponential, with its denominator cleared.",
    "analysis",
    goal=(3 - y) * (exp(y) - 1 - y) <= 3 * y**2 / 2,
    taylor=Taylor(y, NOTHING, 3),
    false=(4 - y) * (exp(y) - 1 - y) <= 2 * y**2,
)

BERNSTEIN = Proved(
    "bernstein",
    "Bernstein's bound, for any y up to a cap u < 3.",
    given=(y <= u, u < 3),
    goal=exp(y) <= 1 + y + 3 * y**2 / (2 * (3 - u)),
    steps=(Have(y < 3, (u - y) + (3 - u)), Use(CLEARED)),
    by=CLEARED.goal.slack / (3 - y) + 3 * y**2 * (u - y) / (2 * (3 - u) * (3 - y)),
    false=exp(y) <= 1 + y + 2 * y**2 / (4 - y),
)

_at_y = Use(BERNSTEIN, {u: y})
SEVEN_QUARTERS = Proved(
    "seven-quarters",
    "A straight line above e^y on [0, 1].",
    given=(y >= 0, y <= 1),
    goal=exp(y) <= 1 + 7 * y / 4,
    steps=(Have(y < 3, 1 - y), _at_y),
    by=_at_y.fact.slack + 9 * y * (1 - y) / (4 * (3 - y)),
    false=exp(y) <= 1 + 17 * y / 10,
)

QUARTIC = Proved(
    "quartic",
    "The Taylor polynomial of degree 4 lies above e^(−y).",
    "analysis",
    given=(y >= 0,),
    goal=exp(-y) <= 1 - y + y**2 / 2 - y**3 / 6 + y**4 / 24,
    taylor=Taylor(y, NOTHING, 5),
    by=y * exp(-y),
    false=exp(-y) <= 1 - y + y**2 / 2 - y**3 / 6 + y**4 / 30,
)

FIVE_EIGHTHS = Proved(
    "five-eighths",
    "A straight line above e^(−y) on [0, 1].",
    given=(y >= 0, y <= 1),
    goal=exp(-y) <= 1 - 5 * y / 8,
    steps=(Use(QUARTIC),),
    by=QUARTIC.goal.slack + y * (1 - y) * ((2 * y - 3) ** 2 + 27) / 96,
    false=exp(-y) <= 1 - 2 * y / 3,
)

LOG_QUADRATIC = Proved(
    "log-quadratic",
    "A parabola below ln(1 + y), for any y down to a floor −u > −1.",
    "analysis",
    given=(u >= 0, u < 1, y >= -u),
    goal=y - y**2 / (2 * (1 - u)) <= log(1 + y),
    steps=(Have(1 + y > 0, (1 - u) + (y + u)),),
    taylor=Taylor(y, NOTHING, 1),
    by=y**2 * (y + u) / ((1 + y) * (1 - u)),
    false=y - y**2 / 2 <= log(1 + y),
    point={u: HALF, y: -HALF},
)

LOG_GROWTH = Proved(
    "log-growth",
    "The logarithm grows at least this fast; in particular it is increasing.",
    "analysis",
    given=(w <= y,),
    goal=log(w) + 2 * (y - w) / (y + w) <= log(y),
    steps=(Have(y > 0, y - w), Have(y + w > 0, y - w)),
    taylor=Taylor(y, w, 1),
    by=(y - w) * (y - w) ** 2 / (y * (y + w) ** 2),
    false=log(w) + (y - w) / w <= log(y),
    point={y: Fraction(11, 10)},
)

ROOT = Proved(
    "root",
    "Roots keep order. This lets every root be a variable that is known only by its square.",
    given=(x**2 <= r**2,),
    goal=x <= r,
    indirect=True,
    by=(r**2 - x**2) + (x - r) * ((x - r) + 2 * r),
    false=x <= nearly(r),
)

BOUNDED = (noise >= -B, noise <= B)
"""|ξ| ≤ B."""
NARROW = (gap >= -tau, gap <= tau)
"""|Δ| ≤ τ."""

PRODUCT = Proved(
    "product",
    "A product is at most the product of the bounds on its factors.",
    given=BOUNDED + NARROW,
    goal=noise * gap <= B * tau,
    by=((B - noise) * (tau + gap) + (B + noise) * (tau - gap)) / 2,
    false=noise * gap <= nearly(B * tau),
)

CAUCHY_SCHWARZ = Proved(
    "cauchy-schwarz",
    "The step of the Cauchy–Schwarz inequality: P is a sum of n numbers, Q the sum of their "
    "squares, and x the next number. For n = 1 the hypothesis is an equality.",
    given=(P**2 <= n * Q,),
    goal=(P + x) ** 2 <= (n + 1) * (Q + x**2),
    by=(n * Q - P**2) * (1 + 1 / n) + (P - n * x) ** 2 / n,
    false=(P + x) ** 2 <= n * (Q + x**2),
)

THEOREM = Theorem(
    "Elementary inequalities",
    "These hold for all real numbers that meet their hypotheses. The theorems draw on them.",
    (
        ASSUMED,
        TANGENT,
        CHORD,
        COSH,
        CLEARED,
        BERNSTEIN,
        SEVEN_QUARTERS,
        QUARTIC,
        FIVE_EIGHTHS,
        LOG_QUADRATIC,
        LOG_GROWTH,
        ROOT,
        PRODUCT,
        CAUCHY_SCHWARZ,
    ),
)
