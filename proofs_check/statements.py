"""What is claimed. A result is checked only if the kernel made a theorem of this very formula."""

from typing import Any

import z3
from z3 import Abs, And, If, Not

from proofs_check.formulas import run, symbolic, term
from proofs_check.kernel import Term
from proofs_check.model import Model
from proofs_check.setting import *
from proofs_check.symbols import *
from sools.theory import bounds

depth, dimension = q(T), dim(tau(q(T)))  # q and d


def counted(i: Term, t: Term) -> Term:
    return And(i >= 1, i <= q(t), in_band(i, t))


def coverage(learner: Model) -> Term:
    """f* is in G_T, and so in every earlier set, with probability at least 1 − δ."""
    return Pr(Not(G(w, T, star))) <= delta


def governed(learner: Model) -> Term:
    """All rounds of R are counted in band i, and their governing radius is at most b."""
    level = run(learner.rules.governing_level, i, sort=Int)
    return every(
        t, implies(t >= 1, t <= T, R[t], And(counted(i, t), put(learner.beta, (i, level)) <= b))
    )


def count(learner: Model) -> Term:
    """On every path, any rounds of band i number at most e(τ_i) · max(1, ⌈4β̄/τ_i²⌉)."""
    enough = And(K >= 1, K >= run(bounds.chain_ratio, b, tau(i)))
    return implies(i >= 1, governed(learner), enough, size(R, T) <= Real.cast(K) * longest(tau(i)))


def bound(learner: Model) -> tuple[Term, Any]:
    """The regret bound that is reported, and the probability with which it may fail."""

    def reported(rules: Any, T: int, q: int, *rest: Any) -> float:
        return bounds.regret(rules, rules.regret(T, q), T, q, *rest)

    given = learner.rules, T, depth
    failure = run(lambda rules, T, q: rules.regret(T, q).failure, *given)
    return run(reported, *given, dimension, sigma2, total_variance(w, T)), failure * delta


def exceeds(learner: Model, total: Term, factor: int = 1) -> Term:
    value, failure = bound(learner)
    return implies(T >= 2, Pr(total > factor * value) <= failure)


def sum_of_widths(learner: Model) -> Term:
    """Σω_t is within the regret bound, whichever actions are played."""
    return exceeds(learner, widths(w, T))


def optimistic_regret(learner: Model) -> Term:
    """The regret is within the bound that `sools` reports."""
    return exceeds(learner, regret(w, T))


def sieved_regret(learner: Model) -> Term:
    """With any actions that pass the sieve, the regret is within twice that bound."""
    return exceeds(learner, regret(w, T), 2)


# The paper's own statements, in its form.


def count_above(learner: Model) -> Term:
    """The paper's count of the rounds wider than ε ≥ τ_q, on every path."""
    wider = Sum(s, T, If(width(w, s) > eps, Real.cast(1), 0))
    most = run(bounds.count_above, learner.rules, T, eps, dim(eps))
    return implies(sigma2 >= 0, eps >= tau(depth), wider <= most)


def count_in_band(learner: Model) -> Term:
    """The paper's count of each band's rounds, with C̃ = 16C′, for all bands at once."""
    rounds, variance = (Sum(s, T, If(in_band(i, s), each, 0)) for each in (Real.cast(1), var(w, s)))
    most = run(bounds.count_in_band, learner.rules, T, i, dim(tau(i)), variance)
    return Pr(Not(every(i, implies(i >= 1, i <= depth, rounds <= most)))) <= 2 * delta


(FILTER,) = variable("FILTER", z3.ArraySort(Int, Int, Bool))
chosen = FILTER[past(w, s), s]  # any filter that is settled before each reward


def _filtered(term: Term) -> Term:
    return Sum(s, n, If(chosen, term, 0))


_fit = _filtered(error)
_is_least = every(g, implies(in_class(g), _fit <= put(_fit, (f, g))))


def _of_least_squares(claim: Term) -> Term:
    """With probability 1 − δ, it holds after every round n, of every f with the least loss."""
    always = every(n, every(f, implies(n >= 0, n <= T, in_class(f), _is_least, claim)))
    return Pr(Not(always)) <= delta


def least_squares(learner: Model) -> Term:
    """Under any filter, least squares over the class is close to f*, and fits little noise."""
    unit, apart = B * B * log(2 * N), gap(f, star, s)
    close, cross = _filtered(square(apart)), _filtered(noise(w, s) * apart)
    return _of_least_squares(And(close <= 8 * unit, Abs(cross) <= 6 * unit))


def sandwich(learner: Model) -> Term:
    """Under any filter, the least loss over the class is within a factor of the total variance."""
    unit, total = B * B * log(4 * N), _filtered(var(w, s))
    return _of_least_squares(And(2 * _fit / 3 - 11 * unit <= total, total <= 2 * _fit + 48 * unit))


def rate(learner: Model) -> Term:
    """The paper's rate. The hidden factor is a constant times (1 + ln(T/δ))²."""
    shape, d = learner.rules.regret(symbolic(T), symbolic(depth)), dimension
    hidden = term(6 * shape.a + 14 * shape.b + 2 * shape.c + 2) * square(1 + log(T))
    spread = total_variance(w, T)
    root = sqrt(sigma2 * d * T * ln(N)) if learner.promise else d * sqrt(spread * ln(N))
    fails = Pr(regret(w, T) > hidden * (root + B * d * ln(N)))
    return implies(T >= 2, N >= 2, d >= 1, fails <= shape.failure * delta)
