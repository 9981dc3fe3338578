"""Theorem 1: f* stays. Each family of learners shows that it lies in every ball."""

from collections.abc import Sequence

from z3 import And, Implies, Not, Or

from proofs_check import statements
from proofs_check.kernel import Term, Theorem
from proofs_check.lemmas.martingales import *
from proofs_check.model import Model, best_k, fit
from sools.definition import paper

fitted = centre(w, i, t)
reach = distance(w, i, star, fitted, t - 1)  # D_i(f*) in round t
tested = And(t >= 1, t <= T, active(i, t), G(w, t - 1, star))


def now(term: Term) -> Term:
    """A sum for f up to n, taken for the centre in round t."""
    return put(term, (f, fitted), (n, t - 1))


@lemma
def nested() -> Theorem:
    earlier = induction(m, 0, implies(s >= 0, G(w, s + m, f), G(w, s, f)), NESTED(t=s + m + 1))
    goal = implies(s >= 0, s <= t, G(w, t, f), And(G(w, s, f), in_class(f)))
    return show(goal, earlier(m=t - s), earlier(s=0, m=t), START)


@lemma
def truth_loss() -> Theorem:
    """The loss of f* in a round is ξ²."""
    same = replace(square(xi), (xi, parts(xi)[0])), replace(xi * pull, (xi, parts(xi)[0]))
    return show(error == square(xi) - 2 * xi * pull + square(pull), xi, *same)


@lemma
def centre_fits(levels: Theorem, filter: Theorem, widest: Term) -> Theorem:
    """For the centre, S ≤ 2M and S = D(f*), where the filter admits nothing above `widest`."""
    keep, both = near(admitted, widest), And(t >= 1, active(i, t), G(w, n, f), G(w, n, star))
    survivors = nested()(t=n), nested()(t=n, f=star), WIDTH(t=s), WIDTH(t=s, f=star)
    narrow = levels, filter(x=width(w, s)), widths_bounded()(t=s)
    same = show(implies(both, s >= 1, s <= n, keep == admitted), *narrow, *survivors)
    spent = kept(keep, square(xi))
    claims = [
        distance(w, i, star, f, n) == S(keep),
        loss(w, i, f, n) == spent - 2 * M(keep) + S(keep),
        loss(w, i, star, n) == spent,
    ]
    sums = [
        termwise(s, n, Implies(both, claim), same, truth_loss(), truth_loss()(f=star))(
            f=fitted, n=t - 1
        )
        for claim in claims
    ]
    goal = And(in_class(fitted), now(S(keep) <= 2 * M(keep)), now(claims[0]), now(claims[1]))
    return show(Implies(tested, goal), *sums, CENTRE(f=star), nested()(f=fitted, s=0, t=t - 1))


@lemma
def widths_bounded() -> Theorem:
    ends = high(w, t), low(w, t)
    members = [nested()(f=end, s=0) for end in ends]
    goal = Implies(t >= 1, And(width(w, t) >= 0, width(w, t) <= B))
    return show(goal, WIDTH(f=ends[0]), GAPS(f=ends[0], g=ends[1], s=t), *members)


def fits(learner: Model, widest: Term) -> Theorem:
    return centre_fits(learner.levels, learner.filter, widest)


def is_inside(
    learner: Model, rares: Sequence[Rare], *by: Theorem | Term
) -> tuple[Sequence[Rare], Theorem]:
    good = [Not(rare.event) for rare in rares]
    facts = learner.levels, learner.radius, deepest(), *learner.constant
    return rares, show(implies(*good, tested, reach <= radius(w, i, t)), *facts, *by)


def baseline(learner: Model) -> tuple[Sequence[Rare], Theorem]:
    rare = hoeffding(put(admitted, (i, 0)), 1)
    keep, first = near(admitted, B), near(put(admitted, (i, 0)), B)
    same = [
        termwise(s, n, Implies(i == 0, each(keep) == each(first)))(f=fitted, n=t - 1)
        for each in (S, M)
    ]
    logs = (
        logs_ordered(1, real(N), odds_in(learner.beta)),
        times(log(odds_in(learner.beta)) - log(N), B * B),
        *signed(log(N) * (B * B), B * B),
    )
    return is_inside(
        learner, [rare], rare.otherwise(f=fitted, n=t - 1), fits(learner, B), *same, *logs
    )


@lemma
def variance_small(promise: Theorem) -> Theorem:
    """A constant variance is at most B²."""
    one, first = table("one", [w], real(1)), put(excess, (s, 1))
    room = B * B - sigma2
    claim = put(mean_excess, (Y, one), (s, 1)) <= room * certain
    facts = (
        one[past(w, 1)],
        times(one[past(w, 1)] - 1, chance(w) * first),
        times(room - first, chance(w)),
    )
    small = NOISE(s=1), times(B - noise(w, 1), B + noise(w, 1)), promise(s=1), CHANCES
    mean = termwise(w, paths, claim, *facts, *small)
    return show(room >= 0, mean, VARIANCE(Y=one, s=1), CHANCES, times(certain - 1, room))


@lemma
def variance_sum(promise: Theorem) -> Theorem:
    total = termwise(s, n, Implies(n <= T, kept(always, var(w, s)) == repeated(sigma2, n)), promise)
    return show(
        implies(n >= 0, n <= T, kept(always, var(w, s)) == sigma2 * n),
        total,
        constant_sum()(c=sigma2),
    )


@lemma
def whole_losses() -> Theorem:
    same = termwise(s, n, whole_loss(w, f, n) == kept(always, error))
    truth = termwise(s, n, whole_loss(w, star, n) == kept(always, square(xi)), truth_loss()(f=star))
    positive = termwise(s, n, whole_loss(w, f, n) >= 0, algebra(error >= 0))
    return show(
        Implies(n >= 0, And(*(each.formula.arg(1) for each in (same, truth, positive)))),
        same,
        truth,
        positive,
    )


@lemma
def estimate_above(learner: Model) -> Theorem:
    """But for `misfit`, the estimate never falls below σ²."""
    rare, (promise,), V = misfit(always), learner.promise, whole_loss(w, fit(w, t), t - 1)
    odds, at_fit = odds_in(learner.estimate), {"f": fit(w, t), "n": t - 1}
    half = odds_in(rare.otherwise.formula.arg(1))
    known = (
        t >= 2,
        V >= 0,
        log(half) >= 0,
        log(half) <= log(odds),
        5 * sigma2 * (t - 1) <= 8 * V + 32 * B * B * log(half),
    )
    above = algebra(*learner.constant, *known, learner.estimate >= sigma2)
    facts = (
        rare.otherwise(**at_fit),
        whole_losses()(**at_fit),
        variance_sum(promise)(n=t - 1),
        learner.fit,
    )
    logs = logs_ordered(1, half, odds, t >= 2)
    each = show(
        implies(Not(rare.event), t >= 2, t <= T, learner.estimate >= sigma2),
        *facts,
        above,
        logs,
        *learner.constant,
    )
    goal = implies(Not(rare.event), t <= T, in_use(w, t) >= sigma2)
    return induction(
        t,
        1,
        goal,
        each(t=t + 1),
        learner.variance(t=1),
        learner.variance(t=t + 1),
        variance_small(promise),
    )


def first_algorithm(learner: Model) -> tuple[Sequence[Rare], Theorem]:
    (promise,), estimates = learner.promise, learner.rules.estimates
    rare = bernstein(promise, 2 if estimates else 1)
    needed, odds = odds_in(rare.otherwise.formula.arg(1)), odds_in(learner.beta)
    least, spread = 9 * sigma2 + tau(i) * B, tau(i) * B
    known = (
        sigma2 >= 0,
        sigma2 <= in_use(w, t),
        spread >= 0,
        log(needed) >= 0,
        log(needed) <= log(odds),
    )
    wider = algebra(*known, least * log(needed) <= learner.beta)
    facts = rare.otherwise(f=fitted, n=t - 1), fits(learner, tau(i)), wider, times(tau(i), B)
    more = logs_ordered(1, needed, odds, i >= 0, t >= 1), promise(s=1), VARIANCE(s=1)
    if estimates:
        return is_inside(learner, [rare, misfit(always)], *facts, *more, estimate_above(learner))
    return is_inside(learner, [rare], *facts, *more, learner.variance)


def branch(W: Term, k: Term, L: Term) -> Term:
    return W / two(k) + 2 * tau(i - 1) * (two(k) * tau(i - 1) + B) * L


@lemma
def best_branch() -> Theorem:
    """With r = √(WL), the k of `nearest_power` makes a branch at most 3τr + 4τBL."""
    W, L, widest = x, y, tau(i - 1)
    given = i >= 1, k >= 0, W >= 0, L > 0, r >= 0, r * r == W * L, r <= 2 * two(k) * widest * L
    z = two(k) * widest * L
    part = W / two(k)
    same = algebra(two(k) >= 1, r * r == W * L, part * z == widest * r * r)
    first = (
        times(two(k) - 1, widest * widest * L),
        two(0),
        times(B - widest, widest * L),
        times(2 * z - r, widest * r),
        times(widest, r),
    )
    later = times(r - z, 2 * z - r), times((r - z) * (2 * z - r), widest), times(B, widest * L)
    signs = (
        *signed(widest * L, two(k) * (widest * L)),
        times(part - 2 * widest * r, z),
        times(part + 2 * widest * z - 3 * widest * r, z),
    )
    goal = implies(
        *given, Or(k == 0, z < r), branch(W, k, L) <= 3 * widest * r + 4 * widest * B * L
    )
    return show(goal, same, *first, *later, *signs)


@lemma
def losses_positive() -> Theorem:
    return termwise(s, n, loss(w, i, f, n) >= 0, algebra(error >= 0))(f=fitted, n=t - 1)


def second_algorithm(learner: Model) -> tuple[Sequence[Rare], Theorem]:
    rare, widest, W = product(2 if learner.rules.bets else 1), tau(i - 1), least_loss
    keep, needed = near(admitted, widest), odds_in(rare.otherwise.formula.arg(1))
    below = now(rare.otherwise.formula.arg(1))
    sums = (
        now(S(keep) <= 2 * M(keep)),
        reach == now(S(keep)),
        now(loss(w, i, f, n) == kept(keep, square(xi)) - 2 * M(keep) + S(keep)),
    )
    margin = below.arg(1).arg(1)
    solved = algebra(two(k) >= 1, *sums, below, reach <= W / two(k) + margin, whole=[margin])
    good = And(Not(rare.event), tested)
    facts = rare.otherwise(f=fitted, n=t - 1), fits(learner, widest), learner.levels, deepest()
    each = show(implies(good, k >= 0, k <= T, reach <= branch(W, k, log(needed))), *facts, solved)
    # A radius above (t − 1)τ² drops nothing, so the large k need no martingale.
    capped = termwise(
        s,
        n,
        S(keep) <= repeated(square(widest), n),
        times(widest - pull, widest + pull),
        algebra(square(widest) >= 0),
    )
    trivial = (
        capped(f=fitted, n=t - 1),
        constant_sum()(c=square(widest), n=t - 1),
        fits(learner, widest),
        losses_positive(),
    )
    odds = odds_in(learner.beta)
    L = log(odds)
    if learner.searches:
        k_used = best_k(i, W)
        small = put(needed, (k, k_used))
        order = logs_ordered(4, small, odds, i >= 1, k_used >= 0)
        known: Facts = B > 0, widest > 0, two(k_used) >= 1, W >= 0, log(small) >= 1, log(small) <= L
        wider = algebra(*known, branch(W, k_used, log(small)) <= learner.beta)
        large = algebra(*known, two(k_used) >= t, t >= 1, square(widest) * (t - 1) <= learner.beta)
        return is_inside(
            learner, [rare], each(k=k_used), order, wider, large, learner.whole_k(x=W), *trivial
        )
    root = sqrt(W * L)
    k_used = pick(root, widest * L, T)
    small = put(needed, (k, k_used))
    room = 4 * widest * (root + B * L)
    wide = algebra(
        *learner.constant,
        widest == 2 * tau(i),
        tau(i) > 0,
        root >= 0,
        B > 0,
        L >= 1,
        room <= learner.beta,
    )
    events = (real(k_used) + 1) * (k_used + 2)
    logs = (
        logs_ordered(4, real(4), odds, i >= 1, t >= 2),
        logs_ordered(1, small, odds, i >= 1, k_used >= 0, events <= t),
    )
    known = B > 0, widest > 0, L >= 1, root >= 0, room < square(widest) * (t - 1)
    found = algebra(*known, two(T) >= t, root <= 2 * two(T) * widest * L)
    few = algebra(*known, two(k_used) * widest * L < root, two(k_used) >= 1, 4 * two(k_used) <= t)
    grows = algebra(
        B > 0,
        widest > 0,
        two(k_used) >= 1,
        log(small) <= L,
        branch(W, k_used, log(small)) <= branch(W, k_used, L),
    )
    picked = (
        nearest_power()(x=root, y=widest * L, m=T),
        best_branch()(x=W, y=L, r=root, k=k_used),
        each(k=k_used),
    )
    signs = times(W, L), times(widest, root), times(k_used, k_used + 3)
    return is_inside(learner, [rare], *picked, wide, *logs, found, few, grows, *signs, *trivial)


def is_second(learner: Model) -> bool:
    return isinstance(learner.rules, paper.Algorithm2)


@lemma
def covered(learner: Model) -> Rare:
    """Outside an event of probability δ, f* is in every set."""
    rules = learner.rules
    family = (
        first_algorithm if learner.promise else second_algorithm if is_second(learner) else baseline
    )
    rares, inner = family(learner)
    poor = [learner.wealth(f=star, t=t + 1)]
    if rules.bets:
        rares = [*rares, fair_bet(learner)]
        poor.append(rares[-1].otherwise(n=t))
    bad = Or(*(rare.event for rare in rares))
    balls = for_every(
        And(Not(bad), t >= 1, t <= T, G(w, t - 1, star)), put(inside_all, (f, star)), inner
    )
    steps = balls(t=t + 1), KEPT(f=star, t=t + 1), *poor, START(f=star), REALIZABLE
    stays = induction(t, 0, implies(Not(bad), t <= T, G(w, t, star)), *steps)
    return Rare(bad, unless(Pr(bad) <= delta, rares), stays)


@lemma
def coverage(learner: Model) -> Theorem:
    rare = covered(learner)
    return unless(statements.coverage(learner), [rare], rare.otherwise(t=T))
