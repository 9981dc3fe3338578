"""The regret: bound each band's radius, count its rounds, and add up the widths."""

import z3
from z3 import And, Implies, Not, Q

from proofs_check import statements
from proofs_check.formulas import run, symbolic, term
from proofs_check.kernel import Term, Theorem
from proofs_check.lemmas.bands import *
from proofs_check.lemmas.count import crowd, governing, one_wide
from proofs_check.lemmas.coverage import *
from proofs_check.model import Model, fit
from proofs_check.statements import depth, dimension

alive = And(G(w, T, star), T >= 2)
a_band, a_round = And(i >= 1, i <= depth), And(t >= 2, t <= T)


def reported(learner: Model) -> tuple[Term, Term, Term]:
    """The bound's L, and its first two constants."""
    shape = learner.rules.regret(symbolic(T), symbolic(depth))
    return term(shape.L), term(shape.a), term(shape.b)


@lemma
def dimension_bounds() -> Theorem:
    facts = (
        DIMENSION(x=tau(depth), eps=tau(i)),
        deeper()(j=depth),
        one_wide()(eps=tau(depth)),
        deepest()(t=T),
    )
    goal = And(
        dimension >= 0,
        depth >= 0,
        Implies(T >= 2, depth >= 1),
        Implies(a_band, longest(tau(i)) <= dimension),
    )
    return show(goal, *facts, DIMENSION(x=tau(depth), eps=tau(depth)))


def band_count(
    learner: Model, given: Term, most: Term, early: Term, *by: Theorem | Term
) -> Theorem:
    """`crowd` for band i, where the facts put its radius under `most` once t − 1 > early."""
    values = {
        "R": band(w, i),
        "eps": tau(i),
        "j": run(learner.rules.governing_level, i, sort=Int),
        "b": most,
        "x": early,
        "m": 1,
    }
    general = crowd()(d=dimension, **values)
    hypothesis, goal = general.formula.arg(0).arg(0), general.formula.arg(1)
    is_crowded = for_every(And(given, a_band), hypothesis, band(w, i)[t], governing(learner), *by)
    return show(
        implies(given, a_band, most >= 0, early >= 0, goal), general, is_crowded, dimension_bounds()
    )


@lemma
def estimate_below(learner: Model) -> Theorem:
    """σ̂_t² ≤ slope · σ² + price · B²L/(t − 1), as V ≤ Σξ²."""
    (promise,), rare, (L, _, _) = learner.promise, energy(always, 1, 1), reported(learner)
    V, odds = whole_loss(w, fit(w, t), t - 1), odds_in(learner.estimate)
    slope, price = estimate_constants(learner)
    goal = (in_use(w, t) - slope * sigma2) * (t - 1) <= price * B * B * L
    known = (
        t >= 2,
        in_use(w, t) <= learner.estimate,
        4 * V <= 7 * sigma2 * (t - 1) + 4 * B * B * L,
        log(odds) <= L,
    )
    clear = algebra(*learner.constant, *known, goal)
    logs = [logs_ordered(1, each, L.arg(0), a_round, depth >= 1) for each in (real(1), odds)]
    losses = (
        learner.fit(f=star),
        whole_losses()(n=t - 1),
        nested()(f=star, s=t - 1, t=T),
        variance_sum(promise)(n=t - 1),
    )
    facts = (
        rare.otherwise(n=t - 1),
        learner.variance,
        *learner.constant,
        dimension_bounds(),
        times(B, B),
        times(L - log(1), B * B),
    )
    return show(implies(alive, Not(rare.event), a_round, goal), clear, *logs, *losses, *facts)


def estimate_constants(learner: Model) -> tuple[Term, Term]:
    return (Q(7, 2), 2 + C) if learner.constant else (Q(14, 5), real(8))


def first_widths(learner: Model, given: Term) -> Theorem:
    """The radius is (spread + tilt · τ_i)L, and `surplus`²/(4(t − 1)) more if σ² is estimated."""
    (L, _, _), (value, _), rules = reported(learner), statements.bound(learner), learner.rules
    level = run(rules.governing_level, i, sort=Int)
    beta = put(learner.beta, (i, level))
    factor = put(beta, (log(odds_in(beta)), 1))
    weight, surplus = put(factor, (in_use(w, t), 1)) - put(factor, (in_use(w, t), 0)), real(0)
    facts: list[Theorem | Term] = [
        dimension_bounds(),
        *learner.constant,
        *(each(s=1) for each in learner.promise),
        VARIANCE(s=1),
    ]
    logs = (
        logs_ordered(1, odds_in(beta), L.arg(0), a_band, a_round),
        logs_ordered(1, real(1), L.arg(0), T >= 2, depth >= 1),
    )
    variance, ruled = sigma2, learner.variance
    weight = z3.simplify(weight, som=True)
    if rules.estimates:
        slope, price = estimate_constants(learner)
        variance, surplus, ruled = slope * sigma2, sqrt(4 * weight * price), estimate_below(learner)
    # Count each band. Its first `early` rounds are excused, and then its radius is at most `most`.
    steady = put(factor, (in_use(w, t), variance), (tau(level), 2 * tau(i)))
    spread, tilt = put(steady, (tau(i), 0)), put(steady, (tau(i), 1)) - put(steady, (tau(i), 0))
    extra = surplus * B * L
    early, most = extra / tau(i), L * steady + extra * tau(i) / 4
    signs: Facts = signed(B * B, B * tau(i), surplus * B * L, extra * tau(i), L * steady)
    signs += (algebra(extra >= 0, tau(i) > 0, early >= 0, whole=[extra]),)
    # In a late round, the estimate's surplus is at most extra · τ_i/4.
    over = weight * (in_use(w, t) - variance) * L
    late = algebra(
        t >= 2,
        extra >= 0,
        tau(i) > 0,
        t - 1 > early,
        4 * over * (t - 1) <= extra * extra,
        4 * over <= extra * tau(i),
        whole=[extra, over],
    )
    if rules.estimates:
        room = ruled.formula.arg(1)
        signs += (
            times(room.arg(1) - room.arg(0), weight * L),
            times(surplus * surplus - surplus.arg(0), square(B * L)),
        )
    else:
        signs += (times(in_use(w, t) - variance, L * (t - 1)),)
    grows = (
        times(factor, L - log(odds_in(beta))),
        times(-factor, log(odds_in(beta))),
        times(tau(level) - 2 * tau(i), B * L),
    )
    counts = band_count(learner, given, most, early, ruled, late, *grows, *logs, *signs, *facts)

    # Bring the counts to the form a/τ_i² + b/τ_i + d, and compare their sum with the bound.
    d, root = dimension, calls_of(value, "sqrt", T)
    a_, b_ = 4 * d * L * spread, d * (4 * L * tilt + 2 * extra)
    hypothesis = put(each_count, (a, a_), (b, b_), (c, d))
    known = counts.formula.arg(1)
    scale = times(known.arg(1) - known.arg(0), square(tau(i))), times(tau(i), tau(i))
    undo = (
        times(4 * most / square(tau(i)) * square(tau(i)) - 4 * most, d),
        times(early * tau(i) - extra, d * tau(i)),
    )
    each = for_every(given, hypothesis, counts, *scale, *undo, *signs, logs[1], *facts)
    lead = value - put(value, (root, 0))
    signs += signed(d * L * spread, d * L * B, d * extra, d * L * T * sigma2, d * B)
    signs += (*signed(d * L * B * depth, B * root), times(root * root - root.arg(0), B * B))
    if rules.estimates:
        allowed = reported(learner)[2] - 4 * surplus - z3.simplify(8 * put(tilt, (B, 1)))
        roots = [SQRT(x=call.arg(0)) for name, call in calls(allowed).values() if name == "sqrt"]
        signs += (
            algebra(*learner.constant, *roots, allowed >= 0),
            times(allowed, d * L * B * depth),
        )
    total = sum_of_counts()(a=a_, b=b_, c=d, r=lead)
    return show(Implies(given, widths(w, T) <= value), total, each, *signs, logs[1], *facts)


def calls_of(value: Term, function: str, argument: Term) -> Term:
    """The one call of this function that depends on the argument."""
    (call,) = (
        each
        for name, each in calls(value).values()
        if name == function and argument.get_id() in calls(each)
    )
    return call


@lemma
def least_below_energy(learner: Model) -> Theorem:
    """W_i is at most the loss of f*, and so at most the band's Σξ²."""
    spent = kept(in_band(i, s), square(xi))
    facts: Facts = learner.filter(x=width(w, s)), truth_loss()(f=star)
    same = termwise(s, n, Implies(i >= 1, loss(w, i, star, n) == spent), *facts)(n=t - 1)
    more = put(spent, (n, n + m))
    grows = induction(
        m, 0, Implies(n >= 0, spent <= more), more, algebra(square(noise(w, n + m + 1)) >= 0)
    )
    return show(
        implies(
            alive, a_round, i >= 1, active(i, t), And(least_loss >= 0, least_loss <= band_energy)
        ),
        same,
        grows(n=t - 1, m=T - t + 1),
        CENTRE(f=star),
        nested()(f=star, s=t - 1, t=T),
        losses_positive(),
    )


@lemma
def searched_radius(learner: Model) -> Theorem:
    """Some k ≤ 2q makes our Algorithm 2's radius at most 6τ_i√(LX_i) + 8τ_i BL."""
    (L, _, _), X, widest = reported(learner), band_energy, tau(i - 1)
    root, last = sqrt(L * X), 2 * depth
    chosen = pick(root, widest * L, last)
    offered = run(learner.rules.radius_k, i, chosen, least_loss)
    small = odds_in(offered)
    logs = logs_ordered(4, small, L.arg(0), a_band, chosen >= 0, chosen <= last)
    known = B > 0, widest > 0, two(chosen) >= 1, least_loss <= X, log(small) <= L
    grows = algebra(*known, offered <= branch(X, chosen, L))
    bounded = termwise(s, T, X <= repeated(B * B, T), NOISE, times(B - xi, B + xi), times(B, B))
    same = (
        times(two(i + k + 1) - 2 * two(i + k), tau(i)),
        times(two(k + 1) - 2 * two(k), B),
        two(0),
        times(two(0) - 1, B),
    )
    shift = induction(k, 0, Implies(i >= 0, two(i + k) * tau(i) == two(k) * B), *same)(
        i=depth, k=depth
    )
    reach = two(last) * widest
    far = (
        times(two(last), widest - tau(depth)),
        times(two(depth) - T, B),
        deeper()(i=i - 1, j=depth),
        deepest()(t=T),
    )
    found = algebra(
        B > 0,
        T >= 1,
        L >= 1,
        X <= B * B * T,
        root * root == L * X,
        reach >= T * B,
        root <= 2 * reach * L,
        whole=[reach],
    )
    picked = (
        nearest_power()(x=root, y=widest * L, m=last),
        best_branch()(x=X, y=L, r=root, k=chosen),
    )
    facts = (
        learner.search(x=least_loss, k=chosen),
        least_below_energy(learner),
        bounded,
        constant_sum()(c=B * B, n=T),
        shift,
    )
    halves = times(widest - 2 * tau(i), root), times(widest - 2 * tau(i), B * L), times(L, X)
    goal = learner.beta <= tau(i) * (6 * root + 8 * B * L)
    return show(
        implies(alive, a_round, a_band, active(i, t), goal),
        *picked,
        *facts,
        *far,
        found,
        grows,
        logs,
        *halves,
    )


@lemma
def paper_radius(learner: Model) -> Theorem:
    """The paper's radius grows with W and L."""
    L, X = log(odds_in(learner.beta)), x
    inner, outer = sqrt(least_loss * L), sqrt(y * X)
    given = a_round, i >= 1, active(i, t), L >= 0, L <= y, least_loss >= 0, least_loss <= X
    signs = (
        *signed(least_loss * L, C * tau(i)),
        times(X - least_loss, L),
        times(y - L, X),
        times(B, y - L),
    )
    scale = (
        times(outer + B * y - inner - B * L, C * tau(i)),
        roots_grow()(x=inner.arg(0), y=outer.arg(0)),
    )
    return show(
        implies(*given, learner.beta <= C * tau(i) * (outer + B * y)),
        *signs,
        *scale,
        *learner.constant,
    )


def second_widths(learner: Model, given: Term) -> Theorem:
    """The radius is at most τ_i(steep · √(LX_i) + flat · BL), with X_i the band's Σξ²."""
    (L, _, _), (value, _), d = reported(learner), statements.bound(learner), dimension
    root = sqrt(L * band_energy)
    facts = (
        dimension_bounds(),
        logs_ordered(1, real(1), L.arg(0), T >= 2, depth >= 1),
        energies(),
        *learner.constant,
    )
    if learner.searches:
        steep, flat, radii = real(6), real(8), [searched_radius(learner)]
    else:
        logs = logs_ordered(1, odds_in(learner.beta), L.arg(0), a_band, a_round)
        steep, flat, radii = (
            C,
            C,
            [paper_radius(learner)(x=band_energy, y=L), least_below_energy(learner), logs],
        )
    per_width = steep * root + flat * B * L
    most = tau(i) * per_width
    counts = band_count(learner, given, most, real(0), *radii)
    signs = signed(L * band_energy, steep * root, B * L, flat * (B * L), tau(i) * per_width)
    clear = algebra(
        tau(i) > 0,
        counts.formula.arg(1),
        number * tau(i) <= 4 * d * per_width + d * tau(i),
        whole=[per_width],
    )
    values = {"a": 4 * d * steep, "b": 4 * d * flat * B * L, "c": d, "y": L}
    spent = Q(7, 4) * total_variance(w, T) + B * B * log(1)
    total = sum_of_roots()(z=spent, **values)
    each = for_every(given, total.formula.arg(0).arg(0).arg(0), counts, clear, *signs, *facts)
    same = termwise(s, T, put(kept(always, var(w, s)), (n, T)) == total_variance(w, T))
    outside = energy(always, 1, 1).otherwise(n=T)
    return show(
        Implies(given, widths(w, T) <= value), total, each, outside, same, times(d, steep), *facts
    )


@lemma
def narrow(learner: Model) -> tuple[list[Rare], Theorem]:
    """Outside these events, f* stays and the widths add up to no more than the bound."""
    rares, second = [covered(learner)], is_second(learner)
    if second or learner.rules.estimates:
        rares.append(energy(always, 1, 1))
    good = And(*(Not(rare.event) for rare in rares))
    widths = (second_widths if second else first_widths)(learner, And(alive, good))
    return rares, show(
        implies(T >= 2, good, And(alive, widths.formula.arg(1))), widths, rares[0].otherwise(t=T)
    )


@lemma
def sum_of_widths(learner: Model) -> Theorem:
    rares, outside = narrow(learner)
    return unless(statements.sum_of_widths(learner), rares, outside)


@lemma
def regret_within(action: Theorem, factor: int) -> Theorem:
    """While f* is in G_t, a round's regret is at most factor · ω_t."""
    facts = action(f=star, t=s), TOP(f=star, t=s), WIDTH(f=star, t=s), nested()(f=star, t=T)
    return termwise(s, T, Implies(G(w, T, star), regret(w, T) <= factor * widths(w, T)), *facts)


@lemma
def optimistic_regret(learner: Model) -> Theorem:
    rares, outside = narrow(learner)
    return unless(statements.optimistic_regret(learner), rares, outside, regret_within(OPTIMISM, 1))


@lemma
def sieved_regret(learner: Model) -> Theorem:
    rares, outside = narrow(learner)
    return unless(statements.sieved_regret(learner), rares, outside, regret_within(SIEVE, 2))
