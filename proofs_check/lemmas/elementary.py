"""Facts of exp, ln, roots and powers of 2."""

import z3
from z3 import And, If, Implies, Or, Q

from proofs_check.kernel import Term, Theorem, exp, induct, mean_value, prove
from proofs_check.setting import *
from proofs_check.tactics import *

repeated = series("repeated", [c], s, c)


@lemma
def constant_sum() -> Theorem:
    return induction(n, 0, repeated(c, n) == c * n, repeated(c, n))


@lemma
def exp_positive() -> Theorem:
    zero, half = exp(0), exp(x / 2)
    signs = algebra(
        zero == zero * zero,
        zero >= 1,
        zero == exp(x) * exp(-x),
        exp(x) == half * half,
        And(zero == 1, exp(x) > 0),
    )
    sums = EXP_SUM(x=0, y=0), EXP_SUM(y=-x), EXP_SUM(x=x / 2, y=x / 2)
    return prove(And(zero == 1, exp(x) > 0), signs, EXP_TANGENT(x=0), *sums)


@lemma
def tangent() -> Theorem:
    above = times(exp(y - x) - 1 - y + x, exp(x))
    return show(exp(x) * (1 + y - x) <= exp(y), EXP_SUM(y=y - x), EXP_TANGENT(x=y - x), above)


@lemma
def exp_grows() -> Theorem:
    goal = And(Implies(x < y, exp(x) < exp(y)), Implies(x == y, exp(x) == exp(y)))
    return show(goal, tangent(), times(y - x, exp(x)))


@lemma
def ln_grows() -> Theorem:
    return show(implies(x > 0, x <= y, ln(x) <= ln(y)), LN, LN(x=y), exp_grows()(x=ln(y), y=ln(x)))


@lemma
def ln_product() -> Theorem:
    both, parts = ln(x * y), ln(x) + ln(y)
    inverse = LN, LN(x=y), LN(x=x * y), times(x, y), EXP_SUM(x=ln(x), y=ln(y))
    same = times(exp(ln(x)) - x, exp(ln(y))), times(exp(ln(y)) - y, x)
    grows = exp_grows()(x=both, y=parts), exp_grows()(x=parts, y=both)
    return show(implies(x > 0, y > 0, both == parts), *inverse, *same, *grows)


@lemma
def ln_tangent() -> Theorem:
    """ln y − ln x ≥ 1 − x/y."""
    goal = implies(x > 0, y > 0, y * (ln(y) - ln(x)) >= y - x)
    same = times(exp(ln(y)) - y, 1 + ln(x) - ln(y))
    return show(goal, tangent()(x=ln(y), y=ln(x)), LN, LN(x=y), same)


@lemma
def log_large() -> Theorem:
    steps = [ln_tangent()(x=low, y=2 * low) for low in (1, 2)]
    grows = [ln_grows()(x=low, y=x) for low in (1, 2, 4)]
    sizes = (
        Implies(x >= 1, log(x) >= 0),
        Implies(x >= 2, 2 * log(x) >= 1),
        Implies(x >= 4, log(x) >= 1),
    )
    return show(
        And(ln(1) == 0, *sizes),
        *steps,
        *grows,
        ln_grows()(x=delta, y=1),
        ln_product()(x=1, y=1),
        log(x),
    )


def odds_in(term: Term) -> Term:
    """The x of the outermost ln(x/δ) in a formula."""
    return [call for name, call in calls(term).values() if name == log.symbol.name()][-1].arg(0)


def logs_ordered(least: int, small: Term, large: Term, *given: Term) -> Theorem:
    """given → 0 ≤ log(small) ≤ log(large), with `log_large` for both if least ≤ small ≤ large."""
    ordered = algebra(N >= 1, *given, And(least <= small, small <= large))
    floor = {1: 0, 2: Q(1, 2), 4: 1}[least]
    goal = implies(*given, And(floor <= log(small), log(small) <= log(large)))
    return show(
        goal, ordered, log_large()(x=small), ln_grows()(x=small, y=large), log(small), log(large)
    )


@lemma
def pade() -> Theorem:
    """e^x ≤ 1 + x + x²/(2(1 − x/3)), times 6 − 2x. The difference is convex, and flat at 0."""
    slack, slope = 6 + 4 * x + x * x - (6 - 2 * x) * exp(x), 4 + 2 * x - (4 - 2 * x) * exp(x)
    bend = 2 - (2 - 2 * x) * exp(x)
    point, rise = mean_value(slope, x, bend)
    convex = (tangent()(x=point, y=0), times(x, put(bend, (x, point))))
    turns = show(And(Implies(x >= 0, slope >= 0), Implies(x <= 0, slope <= 0)), rise, *convex)
    point, rise = mean_value(slack, x, slope)
    there = put(slope, (x, point))
    return show(slack >= 0, rise, turns(x=point), times(x, there), times(-x, -there))


def under_pade(given: Term, exponent: Term, bound: Term) -> Theorem:
    """given → e^exponent ≤ bound, where that follows from `pade` by algebra."""
    known = pade()(x=exponent)
    return show(
        Implies(given, exp(exponent) <= bound), known, algebra(given, known, exp(exponent) <= bound)
    )


@lemma
def cosh_bound() -> Theorem:
    """cosh x ≤ e^(x²/2)."""
    odd = (1 + x) * exp(-x) - (1 - x) * exp(x)
    point, rise = mean_value(odd, x, x * (exp(x) - exp(-x)))
    signs = times(point, exp(point) - exp(-point)), times(x, point * (exp(point) - exp(-point)))
    positive = show(Implies(x >= 0, odd >= 0), rise, exp_grows()(x=-point, y=point), *signs)
    bell = exp(-Q(1, 2) * x * x)
    slack = 2 - bell * (exp(x) + exp(-x))
    point, rise = mean_value(slack, x, bell * odd)
    there = [put(term, (x, point)) for term in (bell, odd)]
    signs = times(*there), times(x, there[0] * there[1])
    ones = replace(
        put(slack, (x, 0)), *((exp(put(each, (x, 0))), 1) for each in (bell.arg(0), x, -x))
    )
    right = show(Implies(x >= 0, slack >= 0), rise, positive(x=point), *signs, ones)
    grown = exp(Q(1, 2) * x * x)
    undo = EXP_SUM(x=grown.arg(0), y=bell.arg(0)), times(bell * grown - 1, exp(x) + exp(-x))
    return show(exp(x) + exp(-x) <= 2 * grown, right, right(x=-x), *undo, times(slack, grown))


@lemma
def hoeffding_factor() -> Theorem:
    """On [−1, 1], e^(xz) is under its chord."""
    ends = [tangent()(x=x * z, y=end) for end in (x, -x)]
    weighted = [
        times(e.formula.arg(1) - e.formula.arg(0), 1 + side)
        for e, side in zip(ends, (z, -z), strict=True)
    ]
    chord = exp(x * x * Q(1, 2)) + z * (exp(x) - exp(-x)) / 2
    return show(implies(z >= -1, z <= 1, exp(x * z) <= chord), *ends, *weighted, cosh_bound())


@lemma
def log_factor() -> Theorem:
    """ln(1 + x) ≥ x − cx², if 2c ≥ 1 and 2c(1 + x) ≥ 1."""
    inverse = exp(c * x * x - x)
    point, rise = mean_value((1 + x) * inverse, x, inverse * x * (2 * c * (1 + x) - 1))
    given, there = And(2 * c >= 1, 2 * c * (1 + x) >= 1), put(inverse, (x, point))
    sign = algebra(
        given, rise.formula.arg(1), there > 0, x * there * point * (2 * c * (1 + point) - 1) >= 0
    )
    undo = EXP_SUM(x=c * x * x - x, y=x - c * x * x), times(inverse * exp(x - c * x * x) - 1, 1 + x)
    scaled = times((1 + x) * inverse - 1, exp(x - c * x * x))
    return show(Implies(given, exp(x - c * x * x) <= 1 + x), rise, sign, *undo, scaled)


@lemma
def powers() -> Theorem:
    def sizes(power: Defined) -> Term:
        return And(power(k) >= k + 1, 4 * power(k) >= (real(k) + 1) * (k + 2))

    goal, law = sizes(doubled), unfold(doubled(k))
    step = prove(Implies(And(k >= z3.IntVal(0), goal), put(goal, (k, k + 1))), law)
    grows = induct(k, 0, goal, prove(put(goal, (k, 0)), law(k=0)), step)
    goal = And(sizes(two), two(k + 1) == 2 * two(k), Implies(k == 0, two(k) == 1))
    return prove(Implies(k >= 0, goal), grows, law, unfold(two(k)), unfold(two(k + 1)))


@lemma
def halving() -> Theorem:
    now, later = tau(i) == tau.parts[0], tau(i + 1) == put(tau.parts[0], (i, i + 1))
    goal = And(tau(i) > 0, tau(i) <= B, tau(i) * two(i) == B, tau(i) == 2 * tau(i + 1))
    halves = algebra(B > 0, two(i) >= 1, two(i + 1) == 2 * two(i), now, later, goal)
    first = times(tau(i), two(i) - 1)
    laws = unfold(tau(i)), unfold(tau(i + 1)), powers()(k=i)
    return prove(
        Implies(i >= 0, And(goal, Implies(i == 0, tau(i) == B))), RANGES, halves, *laws, first
    )


SIGNS["exp"] = lambda call: exp_positive()(x=call.arg(0))
SIGNS["sqrt"] = lambda call: SQRT(x=call.arg(0))
SIGNS[two.symbol.name()] = lambda call: powers()(k=call.arg(0))
SIGNS[tau.symbol.name()] = lambda call: halving()(i=call.arg(0))


@lemma
def deeper() -> Theorem:
    later = induction(k, 0, Implies(i >= 0, And(tau(i + k) <= tau(i), two(i) <= two(i + k))))
    return show(implies(i >= 0, i <= j, And(tau(j) <= tau(i), two(i) <= two(j))), later(k=j - i))


@lemma
def deepest() -> Theorem:
    """q_t is the first level with 2^q ≥ t."""
    early = implies(i > q(t), t < two(i)), implies(i >= 1, i <= q(t), And(i < t, q(t) <= q(T)))
    orders = deeper()(i=q(t) + 1, j=i), deeper()(i=q(T), j=q(t) - 1)
    goal = And(q(t) >= 0, q(t) <= q(T), t <= two(q(t)), Implies(t >= 2, q(t) >= 1), *early)
    return show(implies(t >= 1, t <= T, goal), BITS(n=t - 1), BITS(n=T - 1), *orders, two(0))


_fits = x <= 2 * two(m) * y
pick = recursion("pick", [x, y, m], 0, k, If(_fits, k, m + 1))


@lemma
def nearest_power() -> Theorem:
    """Some k ≤ m has 2^k y < x ≤ 2^(k+1) y, or is 0."""
    k = pick(x, y, m)
    near = And(k >= 0, k <= m, Or(k == 0, two(k) * y < x), Implies(_fits, x <= 2 * two(k) * y))
    after = pick(x, y, m + 1)
    same = [times(two(one) - two(other), y) for one, other in ((after, k), (after, m + 1), (k, m))]
    return induction(m, 0, near, k, times(two(m + 1) - 2 * two(m), y), *same)


@lemma
def roots_grow() -> Theorem:
    goal = implies(x >= 0, x <= y, sqrt(x) <= sqrt(y))
    return show(goal, algebra(SQRT, SQRT(x=y).formula, goal))
