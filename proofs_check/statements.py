"""What is claimed. A result is checked only if the kernel made a theorem of this very formula."""

from typing import Any

from z3 import And, Not

from proofs_check.formulas import run, symbolic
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
    rules = learner.rules
    shape = rules.regret(symbolic(T), symbolic(depth))
    value = run(bounds.regret, rules, shape, T, depth, dimension, sigma2, total_variance(w, T))
    return value, shape.failure * delta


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
