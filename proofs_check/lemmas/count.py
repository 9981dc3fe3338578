"""Theorem 2: peel independent chains off a set of wide rounds, until none is left."""

import z3
from z3 import And, If, Implies, Not, Or

from proofs_check import statements
from proofs_check.formulas import run
from proofs_check.kernel import Term, Theorem
from proofs_check.lemmas.coverage import nested
from proofs_check.lemmas.elementary import *
from proofs_check.model import Model

(_so_far,) = variable("R_so_far", R.sort())
member = And(t >= 1, t <= T, R[t])


def load(rounds: Term, t: Term) -> Term:
    """How far apart the pair that attains ω_t lies on these rounds before t."""
    return apart(w, rounds, high(w, t), low(w, t), t - 1)


_joins = And(R[n + 1], load(_so_far, n + 1) <= eps * eps)
growing = recursion("growing", [w, R, eps, n], R, _so_far, z3.Store(_so_far, n + 1, _joins))
chain = define("chain", [w, R, eps], growing(w, R, eps, t)[t], [t])
rest = define("rest", [w, R, eps], And(R[t], Not(chain(w, R, eps)[t])), [t])
peeled = recursion("peeled", [w, R, eps, k], R, _so_far, rest(w, _so_far, eps))
wide = every(t, Implies(member, width(w, t) > eps))


def ruled(level: Term, most: Term) -> Term:
    """The level is active in round t, admits it, and has at most this radius."""
    return And(active(level, t), admits(level, width(w, t)), radius(w, level, t) <= most)


@lemma
def first_fit() -> Theorem:
    """A round joins the chain if its pair lies close on the chain so far."""
    links, now = chain(w, R, eps), growing(w, R, eps, s + m)
    stable = induction(m, 0, Implies(s >= 1, now[s] == links[s]), now, links[s])
    before = growing(w, R, eps, t - 1)
    same = termwise(s, t - 1, load(before, t) == load(links, t), stable(m=t - 1 - s))
    return show(
        Implies(t >= 1, links[t] == And(R[t], load(links, t) <= eps * eps)), same, before, links[t]
    )


def _independent(rounds: Term, given: Term, *by: Theorem | Term) -> Theorem:
    """given → size ≤ e(ε), where the facts show that each round's own pair will do."""
    ends = high(w, t), low(w, t)
    pairs = use(put(no_pair, (R, rounds)), *ends), WIDTH, *(nested()(f=end, s=0) for end in ends)
    is_independent = for_every(And(given, eps >= 0), put(independent, (R, rounds)), *pairs, *by)
    return show(
        implies(given, eps >= 0, size(rounds, T) <= longest(eps)), is_independent, LONGEST(R=rounds)
    )


@lemma
def chain_short() -> Theorem:
    return _independent(chain(w, R, eps), wide, first_fit(), use(wide, t))


@lemma
def one_wide() -> Theorem:
    """e(ε) ≥ 0; and one wide round is an independent sequence."""
    alone = define("alone", [w, eps, n], And(t == n, width(w, t) > eps), [t])(w, eps, n)
    empty = termwise(s, t - 1, Implies(alone[t], load(alone, t) == 0), alone[s], alone[t])
    short = _independent(alone, z3.BoolVal(True), empty, alone[t], times(eps, eps))
    has = size(alone, m) >= If(And(n >= 1, n <= m, width(w, n) > eps), 1, 0)
    counted = induction(m, 0, has, size(alone, m), alone[m + 1])(m=T)
    goal = And(longest(eps) >= 0, implies(n >= 1, n <= T, width(w, n) > eps, longest(eps) >= 1))
    return show(Implies(eps >= 0, goal), short, counted)


@lemma
def peeling() -> Theorem:
    """Each chain takes at most e(ε) rounds, and over ε² of the load of any that it refuses."""
    left = peeled(w, R, eps, k)
    links, after = chain(w, left, eps), rest(w, left, eps)
    laws = left, after[t], first_fit()(R=left)
    subset = induction(k, 0, Implies(left[t], R[t]), *laws)
    at_s = after[s], first_fit()(R=left, t=s)
    loads = termwise(s, t - 1, load(left, t) == load(links, t) + load(after, t), *at_s)
    sizes = termwise(s, T, size(left, T) == size(links, T) + size(after, T), *at_s)
    used = load(R, t) - load(left, t) - k * eps * eps
    heavy = induction(
        k, 0, implies(t >= 1, left[t], And(used >= 0, Or(k == 0, used > 0))), *laws, loads
    )
    still = for_every(And(wide, k >= 0), put(wide, (R, left)), subset, use(wide, t))
    goal = implies(wide, eps >= 0, size(R, T) <= size(left, T) + real(k) * longest(eps))
    few = induction(k, 0, goal, left, sizes, still, chain_short()(R=left))
    positive = termwise(
        s, t - 1, load(left, t) >= 0, algebra(square(gap(high(w, t), low(w, t), s)) >= 0)
    )
    refused = implies(t >= 1, k >= 1, left[t], And(R[t], load(R, t) > k * eps * eps))
    return show(Implies(k >= 0, And(goal, refused)), few, heavy, subset, positive)


all_ruled = every(t, Implies(member, And(width(w, t) > eps, ruled(j, b))))


@lemma
def chains() -> Theorem:
    """If level j rules the rounds of R with radius b, and all are wider than ε, |R| ≤ K e(ε)."""
    ends, middle = (high(w, t), low(w, t)), centre(w, j, t)
    sides = [distance(w, j, end, middle, t - 1) for end in ends]
    triangle = algebra(
        square(gap(*ends, s))
        <= 2 * square(gap(ends[0], middle, s)) + 2 * square(gap(ends[1], middle, s))
    )
    squares = [algebra(square(gap(end, middle, s)) >= 0) for end in ends]
    claim = Implies(And(all_ruled, t <= T), load(R, t) <= 2 * sides[0] + 2 * sides[1])
    light = termwise(s, t - 1, claim, triangle, *squares, use(all_ruled, s))
    given, left = And(all_ruled, eps >= 0, K >= 1, K * eps * eps >= 4 * b), peeled(w, R, eps, K)
    facts = light, peeling()(k=K), use(all_ruled, t), WIDTH, *(DROPPED(i=j, f=end) for end in ends)
    none = termwise(t, T, Implies(given, size(left, T) == 0), *facts)
    is_wide = for_every(all_ruled, wide, use(all_ruled, t))
    return show(Implies(given, size(R, T) <= real(K) * longest(eps)), none, peeling()(k=K), is_wide)


crowded = every(t, Implies(member, And(width(w, t) > eps, t > m, Or(t <= m + x, ruled(j, b)))))


@lemma
def crowd() -> Theorem:
    """With no rounding, and x early rounds excused: |R| ≤ d(4b/ε² + 1 + x)."""
    late = table("late", [t], And(R[t], t > m + x))
    given = And(crowded, eps > 0, b >= 0, x >= 0, longest(eps) <= d)
    is_ruled = for_every(crowded, put(all_ruled, (R, late)), use(crowded, t), late[t])
    early = size(R, n) - size(late, n)
    goal = implies(
        given, n <= T, And(early <= x, Or(early <= 0, early <= n - m), Or(size(R, n) <= 0, d >= 1))
    )
    steps = size(R, n), size(late, n), late[n + 1], use(crowded, n + 1), one_wide()(n=n + 1)
    excused = induction(n, 0, goal, *steps)(n=T)
    ratio = 4 * b / (eps * eps)
    enough = z3.ToInt(ratio) + 1
    signs = (
        times(eps, eps),
        algebra(b >= 0, eps > 0, ratio >= 0),
        times(enough - ratio, eps * eps),
        one_wide(),
    )
    scale = (
        times(enough, d - longest(eps)),
        times(ratio + 1 - enough, d),
        times(d - 1, x),
        times(d, ratio + 1 + x),
    )
    goal = size(R, T) <= d * (ratio + 1 + x)
    return show(Implies(given, goal), chains()(R=late, K=enough), is_ruled, excused, *signs, *scale)


@lemma
def governing(learner: Model) -> Theorem:
    """A band's governing level is active in its counted rounds, and admits them."""
    level = run(learner.rules.governing_level, i, sort=Int)
    facts = (
        learner.levels(i=level),
        learner.filter(i=level, x=width(w, t)),
        learner.radius(i=level),
        deepest(),
    )
    goal = And(t >= 2, ruled(level, put(learner.beta, (i, level))))
    return show(implies(t >= 1, t <= T, statements.counted(i, t), goal), *facts)


@lemma
def count(learner: Model) -> Theorem:
    level, governed = run(learner.rules.governing_level, i, sort=Int), statements.governed(learner)
    is_ruled = for_every(
        governed, put(all_ruled, (j, level), (eps, tau(i))), use(governed, t), governing(learner)
    )
    claim = statements.count(learner)
    enough = algebra(tau(i) > 0, claim.arg(0).arg(2), K * tau(i) * tau(i) >= 4 * b)
    return show(claim, chains()(j=level, eps=tau(i)), is_ruled, enough)
