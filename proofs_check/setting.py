"""The problem and the loop in symbols, and all that is assumed of every learner.

A run can go in finitely many ways, the paths w = 1 … `paths`. So noise, contexts and any coin that
breaks a tie have finite support. Functions are numbered 1 … N. Rounds after T have no noise.
"""

import z3
from z3 import Abs, And, Function, If, Not, Or

from proofs_check import kernel
from proofs_check.formulas import decided, run
from proofs_check.kernel import Term, Theorem, exp
from proofs_check.symbols import *
from sools.definition import notation, sieve

N, T, star, paths = z3.Ints("N T f* paths")
B, delta, sigma2, C = z3.Reals("B δ σ² C")

chance = Function("p", Int, Real)
past = Function("past", Int, Int, Int)  # (w, t): one path for all that agree with w until r_t
value = Function("value", Int, Int, Int, Real)  # (w, f, t): f(x_t, a_t)
ideal = Function("ideal", Int, Int, Int, Real)  # (w, f, t): max_a f(x_t, a)
reward, var, width, top = (Function(name, Int, Int, Real) for name in ("r", "var", "ω", "U*"))
longest, dim = Function("e", Real, Int), Function("dim", Real, Int)

G, exposed = (Function(name, Int, Int, Int, Bool) for name in ("G", "exposed"))  # (w, t, f)
high, low = Function("high", Int, Int, Int), Function("low", Int, Int, Int)  # they attain ω_t
active, admits = Function("active", Int, Int, Bool), Function("admits", Int, Real, Bool)
centre, radius = Function("centre", Int, Int, Int, Int), Function("β", Int, Int, Int, Real)
in_use = Function("σ²_in_use", Int, Int, Real)  # (w, t): given, or estimated

tau = define("τ", [i], run(notation.threshold, i, B))
log = define("log", [x], run(lambda x, delta: notation.ln(x) - notation.ln(delta), x, delta))
noise = define("ξ", [w, t], reward(w, t) - value(w, star, t))


def q(t: Term) -> Term:
    return run(notation.deepest_level, t, sort=Int)


def Pr(event: Term) -> Term:
    return Sum(w, paths, If(event, chance(w), 0))


def E(quantity: Term) -> Term:
    return Sum(w, paths, chance(w) * quantity)


def in_class(f: Term) -> Term:
    return And(f >= 1, f <= N)


def gap(f: Term, g: Term, s: Term) -> Term:
    return value(w, f, s) - value(w, g, s)


def square(term: Term) -> Term:
    return term * term


def in_band(i: Term, t: Term) -> Term:
    return And(tau(i) < width(w, t), width(w, t) <= tau(i - 1))


admitted, error = admits(i, width(w, s)), square(value(w, f, s) - reward(w, s))
loss = series("loss", [w, i, f], s, If(admitted, error, 0))
distance = series("distance", [w, i, f, g], s, If(admitted, square(gap(f, g, s)), 0))
whole_loss = series("whole_loss", [w, f], s, error)
size = series("size", [R], s, If(R[s], Real.cast(1), 0))
apart = series("apart", [w, R, f, g], s, If(R[s], square(gap(f, g, s)), 0))
total_variance = series("Λ", [w], s, var(w, s))
widths = series("widths", [w], s, width(w, s))
regret = series("regret", [w], s, ideal(w, star, s) - value(w, star, s))


def _outside(i: int, t: int, W: float, radius: float, distance: float) -> bool:
    return 7 in notation.Ball(i, t, 0, W, radius, [7, 0], [W, W], [distance, 0]).outside()


least_loss = loss(w, i, centre(w, i, t), t - 1)
_ball = i, t, least_loss, radius(w, i, t), distance(w, i, f, centre(w, i, t), t - 1)
inside = implies(active(i, t), decided(_outside, *_ball, answer=False))
inside_all = every(i, inside)

NAMES: dict[Theorem, str] = {}
_assumed: dict[tuple[str, int], Theorem] = {}


def assume(name: str, *parts: Term) -> Theorem:
    """All but the last part imply the last. Learners with the same rule share its assumption."""
    formula = implies(*parts) if parts[1:] else parts[0]
    if (key := (name, formula.get_id())) not in _assumed:
        _assumed[key] = kernel.assume(formula)
        NAMES[_assumed[key]] = name
    return _assumed[key]


# Elementary functions. The first two facts hold of exp and of no other function.
EXP_SUM = assume("exp of a sum", exp(x + y) == exp(x) * exp(y))
EXP_TANGENT = assume("exp is above its tangent", 1 + x <= exp(x))
LN = assume("ln inverts exp", x > 0, exp(ln(x)) == x)
SQRT = assume("square root", x >= 0, And(sqrt(x) >= 0, square(sqrt(x)) == x))
_digits = And(bits(n) >= 0, n + 1 <= two(bits(n)), Or(bits(n) == 0, two(bits(n) - 1) <= n))
BITS = assume("bit length", n >= 0, _digits)

# The problem.
RANGES = assume("ranges", And(N >= 1, T >= 1, paths >= 1, B > 0, delta > 0, delta < 1))
certain = Sum(w, paths, chance(w))
CHANCES = assume("probabilities", And(chance(w) >= 0, certain == 1))
REALIZABLE = assume("realizable", in_class(star))
GAPS = assume("bounded class", in_class(f), in_class(g), gap(f, g, s) <= B)
NOISE = assume("bounded noise", Abs(noise(w, s)) <= B)
mean_noise = E(Y[past(w, s)] * noise(w, s))
mean_excess = E(Y[past(w, s)] * (square(noise(w, s)) - var(w, s)))
MEAN = assume("noise has mean 0 given the past", s >= 1, mean_noise == 0)
VARIANCE = assume(
    "var is its variance given the past", s >= 1, And(var(w, s) >= 0, mean_excess == 0)
)


def settled(*terms: Term) -> Term:
    """These are the same on all paths that agree until r_t is seen."""
    return And(*(put(term, (w, past(w, t))) == term for term in terms))


_known = settled(past(w, s), value(w, f, s), width(w, s), var(w, s))
PAST = assume("the past is settled", s >= 1, s <= t, And(_known, Or(s == t, settled(reward(w, s)))))

# The eluder dimension. Rounds R, in order, are independent if each has a pair such as this.
pair = And(in_class(f), in_class(g), apart(w, R, f, g, t - 1) <= eps * eps, Abs(gap(f, g, t)) > eps)
no_pair = every(f, every(g, Not(pair)))
independent = every(t, implies(t >= 1, t <= T, R[t], Not(no_pair)))
LONGEST = assume(
    "e(ε) is the longest independent", eps >= 0, independent, size(R, T) <= longest(eps)
)
DIMENSION = assume("dim(ε) is the greatest e above ε", x >= 0, x <= eps, longest(eps) <= dim(x))

# The steps of `Loop`. When a set is empty the run is over, and later widths count as 0.
START = assume("G_0 is the class", G(w, 0, f) == in_class(f))
NESTED = assume("the sets are nested", t >= 1, G(w, t, f), G(w, t - 1, f))
_least = And(G(w, t - 1, centre(w, i, t)), least_loss <= loss(w, i, f, t - 1))
CENTRE = assume("a centre has the least loss", t >= 1, active(i, t), G(w, t - 1, f), _least)
_safe = And(G(w, t - 1, f), inside_all, Not(exposed(w, t, f)))
KEPT = assume("a function that passes every test stays", t >= 1, _safe, G(w, t, f))
DROPPED = assume("a function outside a ball goes", t >= 1, G(w, t, f), inside)
_ends = And(G(w, t, high(w, t)), G(w, t, low(w, t)), width(w, t) == gap(high(w, t), low(w, t), t))
_between = And(_ends, gap(high(w, t), f, t) >= 0, gap(f, low(w, t), t) >= 0)
WIDTH = assume("width", t >= 1, And(Or(_ends, width(w, t) == 0), implies(G(w, t, f), _between)))
TOP = assume("U* is the greatest value on offer", t >= 1, G(w, t, f), ideal(w, f, t) <= top(w, t))

SHARED = frozenset(NAMES)

# The two ways to act. A theorem may use one of them, and only if it says so.
_played = value(w, high(w, t), t), value(w, low(w, t), t)
OPTIMISM = assume("the action is optimistic", t >= 1, G(w, t, f), _played[0] == top(w, t))
SIEVE = assume(
    "the action passes the sieve", t >= 1, G(w, t, f), run(sieve.passes, top(w, t), *_played)
)
