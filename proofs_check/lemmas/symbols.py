"""The variables of the lemmas. A declared sign is a hypothesis wherever the symbol appears."""

from fractions import Fraction

from proofs_check.terms import NON_NEGATIVE, POSITIVE, Term, lift, variable

ONE = lift(1)
HALF = Fraction(1, 2)

x, y, z, u = (variable(name) for name in "xyzu")
M = variable("M")
noise = variable(r"\xi")
gap = variable(r"\Delta")

B, L, N, T = (variable(name, POSITIVE) for name in "BLNT")
n, m, q, t, g = (variable(name, POSITIVE) for name in "nmqtg")
w = variable("w", POSITIVE)
delta = variable(r"\delta", POSITIVE)
tau = variable(r"\tau", POSITIVE)
gamma = variable(r"\gamma", POSITIVE)
scale = variable("s", POSITIVE)  # 2^k
band = variable("i", POSITIVE)
own_log = variable("L'", POSITIVE)  # the logarithm in one radius, where L is the largest
delta_log = variable(r"L_\delta", POSITIVE)  # ln(1/δ)
size_log = variable("L_N", POSITIVE)  # ln N

A, C, P, Q, R, S, V, W, X = (variable(name, NON_NEGATIVE) for name in "ACPQRSVWX")
a, b, c, d, k, r = (variable(name, NON_NEGATIVE) for name in "abcdkr")
level = variable("j", NON_NEGATIVE)
rho = variable(r"\rho", NON_NEGATIVE)
beta = variable(r"\beta", NON_NEGATIVE)
variance = variable(r"\sigma^2", NON_NEGATIVE)
estimate = variable(r"\hat\sigma^2", NON_NEGATIVE)
total_variance = variable(r"\Lambda", NON_NEGATIVE)
widths = variable(r"\Omega", NON_NEGATIVE)  # the sum of the counted widths
horizon_log = variable("L_T", NON_NEGATIVE)  # ln T


def nearly(term: Term) -> Term:
    """One per cent less: how a false version shrinks a bound that is attained."""
    return 99 * term / 100
