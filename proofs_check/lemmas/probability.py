"""Ville's inequality and the union bound: all the probability that the proofs need."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import z3
from z3 import And, If, Implies, Not, Or

from proofs_check.kernel import Term, Theorem, exp
from proofs_check.lemmas.elementary import *

GAIN, LINEAR, SQUARE = variable("GAIN LINEAR SQUARE", z3.ArraySort(Int, Int, Real))
_flag = z3.Bool("?flag")

excess = square(noise(w, s)) - var(w, s)
_under = exp(GAIN[w, s]) <= 1 + LINEAR[w, s] * noise(w, s) + SQUARE[w, s] * excess
_known = Implies(s <= t, settled(LINEAR[w, s], SQUARE[w, s])), Implies(s < t, settled(GAIN[w, s]))
fair = every(w, every(s, every(t, implies(s >= 1, s <= T, And(_under, *_known)))))
gained = series("gained", [GAIN, w], s, GAIN[w, s])
stopped = recursion("stopped", [GAIN, x, w, n], 0, y, If(y >= x, y, y + GAIN[w, n + 1]))


class Rare(NamedTuple):
    """An event, a theorem that bounds its probability, and one of what holds outside it."""

    event: Term
    chance: Theorem
    otherwise: Theorem

    @property
    def probability(self) -> Term:
        (call,) = (c for name, c in calls(self.chance.formula).values() if name.startswith("sum#"))
        return call


@lemma
def stopping() -> Theorem:
    """A sum that is stopped on reaching x, and ends below x, was always below x."""
    now = stopped(GAIN, x, w, n)
    same = induction(n, 0, Or(now >= x, now == gained(GAIN, w, n)), now, gained(GAIN, w, n))
    later = stopped(GAIN, x, w, n + m)
    stays = induction(m, 0, implies(n >= 0, now >= x, later >= x), later)
    goal = implies(stopped(GAIN, x, w, T) < x, n >= 0, n <= T, gained(GAIN, w, n) < x)
    return show(goal, same, stays(m=T - n))


@lemma
def supermartingale() -> Theorem:
    now, then = stopped(GAIN, x, w, n), stopped(GAIN, x, w, n + 1)
    steps = now, put(now, (w, past(w, t))), use(fair, w, n + 1, t)
    known = induction(n, 0, implies(fair, n < t, n <= T, settled(now)), *steps)
    held = define("held", [GAIN, x, w, n], If(now >= x, 0, exp(now)))(GAIN, x, w, n)
    before, facts = past(w, n + 1), [known(t=n + 1), use(fair, w, n + 1, n + 1), held, now]
    facts.append(put(held, (w, before)))
    means = []
    for part, law, mean in (LINEAR, MEAN, mean_noise), (SQUARE, VARIANCE, mean_excess):
        stake = table("stake", [w], held * part[w, n + 1])
        means.append((law(Y=stake, s=n + 1), put(mean, (Y, stake), (s, n + 1))))
        pairs = [(each, put(each, (w, before))) for each in (held, part[w, n + 1])]
        factor = put(noise(w, s) if part is LINEAR else excess, (s, n + 1))
        facts += [stake[before], replace(held * part[w, n + 1], *pairs)]
        facts.append(times(stake[before] - held * part[w, n + 1], factor))
    under = put(_under, (s, n + 1))
    facts += [EXP_SUM(x=now, y=GAIN[w, n + 1]), times(under.arg(1) - under.arg(0), held)]
    facts += [times(held - exp(now), under.arg(0))]
    facts.append(times(held, under.arg(1) - 1))
    given = And(fair, n >= 0, n < T)
    terms = [parts(each.decl()(*each.children()[:-1], w))[0] for _, each in means]
    room = exp(now) - exp(then) + sum(each.arg(1) for each in terms)
    each = show(Implies(given, room >= 0), *facts)
    mean, after = E(exp(now)), put(E(exp(now)), (n, n + 1))
    step = mean + means[0][1] + means[1][1]
    falls = termwise(w, paths, Implies(given, after <= step), each, CHANCES, times(room, chance(w)))
    zero = put(now, (n, 0))
    start = termwise(w, paths, put(mean, (n, 0)) == certain, zero, times(exp(zero) - 1, chance(w)))
    return induction(
        n, 0, implies(fair, n <= T, mean <= 1), falls, start, CHANCES, *(law for law, _ in means)
    )


crossed = stopped(GAIN, log(x), w, T) >= log(x)


@lemma
def ville() -> Theorem:
    """If each e^GAIN is at most 1 on average, their product reaches x/δ with probability δ/x."""
    whole = supermartingale()(x=log(x), n=T)
    mean, last = whole.formula.arg(1).arg(1).arg(0), crossed.arg(0)
    signs = times(exp(last) - exp(log(x)), chance(w)), times(exp(last), chance(w))
    rare = Pr(crossed)
    markov = termwise(
        w, paths, rare * exp(log(x)) <= mean, exp_grows()(x=log(x), y=last), CHANCES, *signs
    )
    undo = (
        log(x),
        LN,
        LN(x=delta),
        EXP_SUM(x=log(x), y=ln(delta)),
        times(exp(ln(delta)) - delta, exp(log(x))),
    )
    scale = times(1 - rare * exp(log(x)), delta), times(exp(log(x)) * delta - x, rare)
    return show(implies(fair, x > 0, rare * x <= delta), whole, markov, *undo, *scale)


@lemma
def noise_settled() -> Theorem:
    facts = PAST(f=star), noise(w, s), noise(past(w, t), s)
    return show(implies(s >= 1, s < t, settled(noise(w, s))), *facts)


def unchanged(term: Term) -> Theorem:
    """The term is settled if every call at the path w in it is."""
    inputs = [call for _, call in calls(term).values() if call.num_args() and call.arg(0).eq(w)]
    return replace(term, *((call, put(call, (w, past(w, t)))) for call in inputs))


class Index(NamedTuple):
    """δ is split over it: equally over the class, and otherwise in shares 1/(j(j + 1))."""

    index: Term
    first: int
    last: Term

    @property
    def in_range(self) -> Term:
        return And(self.index >= self.first, self.index <= self.last)

    @property
    def weight(self) -> Term:
        rank = real(self.index) - self.first + 1
        return real(N) if self.last.eq(N) else rank * (rank + 1)


def _odds(share: int, over: Sequence[Index]) -> tuple[Term, Term, Theorem]:
    given, odds = (
        And(N >= 1, *(each.in_range for each in over)),
        prod((each.weight for each in over), start=real(share)),
    )
    return given, odds, algebra(given, odds > 0)


def union(rare: Rare, share: int, over: Sequence[Index]) -> Rare:
    """The event at some value of the last index."""
    (index, first, last), (given, odds, positive) = over[-1], _odds(share, over[:-1])
    rest, one, count = (
        others(rare.event, index),
        put(rare.event, (index, m + first)),
        last - first + 1,
    )
    some = recursion("some", [*rest, m], False, _flag, Or(_flag, one))(*rest, m)
    so_far, chance = Pr(some), put(rare.probability, (index, m + first))
    after, whole = put(so_far, (m, m + 1)), put(so_far, (m, count))
    adds = termwise(w, paths, Implies(m >= 0, after <= so_far + chance), some, CHANCES)
    none = termwise(w, paths, put(so_far, (m, 0)) == 0, put(some, (m, 0)))
    parts = N if last.eq(N) else m + 1
    bound, single = so_far * odds * parts <= m * delta, at(rare.chance, index, m + first)
    known = (
        odds > 0,
        m >= 0,
        N >= 1,
        bound,
        chance * odds * put(over[-1].weight, (index, m + first)) <= delta,
    )
    step = algebra(*known, after <= so_far + chance, put(bound, (m, m + 1)), whole=[odds])
    start = times(put(so_far, (m, 0)), odds * put(real(parts), (m, 0)))
    total = induction(
        m, 0, implies(given, m <= count, bound), adds, none, single, step, start, positive
    )
    end = algebra(
        count >= 0, N >= 1, delta > 0, put(bound, (m, count)), whole * odds <= delta, whole=[odds]
    )
    chance = show(Implies(given, whole * odds <= delta), total(m=count), end, deepest()(t=T))
    within = implies(index >= first, index < first + m, rare.event, some)
    member = induction(m, 0, within, some, replace(rare.event, (index, m + first)))(m=count)
    event, (old, fact) = put(some, (m, count)), rare.otherwise.formula.children()
    goal = implies(Not(event), over[-1].in_range, *old.children()[1:], fact)
    return Rare(event, chance, show(goal, member, rare.otherwise))


def martingale(
    keep: Term,
    factor: Theorem,
    slopes: tuple[Any, Any],
    total: Term,
    share: int,
    over: Sequence[Index],
    *by: Theorem | Term,
) -> Rare:
    """But with probability δ/share, total < log(odds) for every n ≤ T and every index.

    `factor` says that in a round s that is kept, e^gain ≤ 1 + slopes · (ξ, ξ² − σ²). The `total`
    is the sum of those gains up to n.
    """
    given, odds, positive = _odds(share, over)
    gain = factor.formula.arg(1).arg(0).arg(0)
    bodies = [If(keep, real(each), 0) for each in (gain, *slopes)]
    tables = [table("entry", [w, s], body) for body in bodies]
    arrays = list(zip((GAIN, LINEAR, SQUARE), tables, strict=True))
    laws = [each[path, s] for each in tables for path in (w, past(w, t))]
    same = [times(tables[1][w, s] - each, noise(w, s)) for each in (0, slopes[0])]
    same += [times(tables[2][w, s] - each, excess) for each in (0, slopes[1])]
    facts = *laws, *same, *map(unchanged, bodies), factor, PAST, PAST(f=star), noise_settled(), *by
    is_fair = for_every(given, put(fair, *arrays), *facts)
    bound = ville()(GAIN=tables[0], LINEAR=tables[1], SQUARE=tables[2], x=odds)
    chance = show(Implies(given, bound.formula.arg(1)), bound, is_fair, positive)
    event = put(crossed, arrays[0], (x, odds))
    adds = termwise(s, n, gained(tables[0], w, n) == total, tables[0][w, s])
    below = stopping()(GAIN=tables[0], x=log(odds))
    rare = Rare(
        event, chance, show(implies(Not(event), n >= 0, n <= T, total < log(odds)), adds, below)
    )
    for count in range(len(over), 0, -1):
        rare = union(rare, share, over[:count])
    return rare


def unless(failure: Term, rares: Sequence[Rare], *by: Theorem | Term) -> Theorem:
    """The `failure`, Pr(…) ≤ …, where the facts show that it needs one of these events."""
    given, goal = failure.children() if z3.is_implies(failure) else (z3.BoolVal(True), failure)
    claim = Implies(given, goal.arg(0) <= sum(rare.probability for rare in rares))
    covered = termwise(w, paths, claim, CHANCES, *by)
    return show(failure, covered, *(rare.chance for rare in rares))
