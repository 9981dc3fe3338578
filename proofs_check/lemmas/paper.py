"""The paper's own statements, and its rates."""

from collections.abc import Sequence

from z3 import And, If, Implies, Not, Q

from proofs_check import statements
from proofs_check.kernel import Term, Theorem
from proofs_check.lemmas.bands import band_energy
from proofs_check.lemmas.count import crowd, one_wide
from proofs_check.lemmas.coverage import covered, truth_loss, widths_bounded
from proofs_check.lemmas.probability import Rare, unless
from proofs_check.lemmas.regret import *
from proofs_check.model import Model
from proofs_check.statements import chosen, depth, dimension


@lemma
def log_square() -> Theorem:
    facts = ln_grows()(y=y * y), ln_product()(x=y), ln_grows()(x=delta, y=1), log_large()
    return show(implies(x > 0, y > 0, x <= y * y, log(x) <= 2 * log(y)), *facts, log(y), log(x))


def rounds_with(condition: Term) -> Term:
    return Sum(s, T, If(condition, real(1), 0))


def few(given: Term, condition: Term, values: dict[str, Term], *by: Theorem | Term) -> Theorem:
    """`crowd`, for the rounds s with this condition, and d = dim(ε)."""
    rounds = table("rounds", [s], condition)
    general = crowd()(R=rounds, m=0, **values)
    hypotheses, goal = general.formula.children()
    is_crowded = for_every(given, hypotheses.arg(0), rounds[t], deepest()(i=values["j"]), *by)
    same = termwise(s, T, size(rounds, T) == rounds_with(condition), rounds[s])
    claim = implies(given, *hypotheses.children()[1:], rounds_with(condition) <= goal.arg(1))
    return show(claim, general, is_crowded, same)


@lemma
def count_above(learner: Model) -> Theorem:
    """Whole bands down to a threshold between 2ε and 4ε, and then one slab from there to ε."""
    L, d, omega = log(T * N), dim(eps), width(w, s)
    given = And(sigma2 >= 0, eps > 0, j >= 0, 8 * two(j) <= T, x >= eps)
    slab, odds = And(omega > x, omega <= tau(j)), put(odds_in(learner.beta), (i, j))
    weight = 4 * tau(j) * B + 16 * sigma2
    small = algebra(
        N >= 1,
        j >= 0,
        t >= 1,
        t <= T,
        2 * (j + 1) * (j + 2) <= T,
        And(odds > 0, odds <= square(T * N)),
    )
    logs = (
        small,
        log_square()(x=odds, y=T * N),
        logs_ordered(1, real(1), T * real(N), T >= 1),
        times(T, N),
    )
    wider = (
        times(2 * L - log(odds), weight),
        times(tau(j), B),
        times(in_use(w, t) - sigma2, log(odds)),
    )
    rules = (
        learner.levels(i=j),
        learner.filter(i=j, x=width(w, t)),
        learner.radius(i=j),
        learner.variance,
    )
    values = {"eps": x, "j": j, "b": 2 * L * weight, "x": two(j), "d": d}
    counted = few(given, slab, values, *rules, *wider, *logs)
    positive = (
        *signed(L * weight, tau(j) * B),
        logs[2],
        DIMENSION(x=eps, eps=x),
        one_wide()(eps=x),
    )
    cost = (32 * tau(j) * B * L + 128 * sigma2 * L) / (x * x) + 1 + two(j)
    each = show(Implies(given, And(d >= 0, rounds_with(slab) <= d * cost)), counted, *positive)
    above, whole = rounds_with(omega > tau(j)), rounds_with(omega > x)
    split = termwise(s, T, Implies(x <= tau(j), whole == above + rounds_with(slab)))
    none = termwise(s, T, Implies(x >= B, whole == 0), widths_bounded()(t=s))

    unit, noisy = B * L, sigma2 * L
    so_far = (128 * unit + 2 * B) / tau(j) + Q(512, 3) * noisy / square(tau(j))
    known: Facts = B > 0, tau(j) > 0, tau(j) <= B, tau(j) * two(j) == B
    halved = put(so_far, (j, j + 1)) - so_far - put(cost, (x, tau(j + 1)))
    step = algebra(*known, tau(j) == 2 * tau(j + 1), halved >= 0), times(halved, d)
    renamed = [
        termwise(s, T, put(whole, (x, tau(level))) == put(above, (j, level)))
        for level in (j, j + 1)
    ]
    start = algebra(*known, L >= 0, sigma2 >= 0, so_far >= 0), times(so_far, d), logs[2]
    goal = implies(sigma2 >= 0, eps > 0, 8 * two(j) <= T, tau(j) >= eps, above <= d * so_far)
    facts = each(x=tau(j + 1)), each(x=eps), split(x=tau(j + 1)), none(x=tau(j)), *renamed
    bands = induction(j, 0, goal, *facts, *step, *start)

    claim = statements.count_above(learner)
    allowed = 3 * (64 * unit / eps + 64 * noisy / (eps * eps) + 1)
    last = put(cost, (x, eps))
    known += (eps > 0, 2 * L >= 1, sigma2 >= 0, tau(j) <= 4 * eps)
    deep = algebra(
        *known, tau(j) > 2 * eps, And(so_far + last <= allowed, 1 + 8 * two(j) <= allowed)
    )
    shallow = algebra(*known, two(j) == 1, eps < B, And(last <= allowed, allowed >= 9))
    least = algebra(B > 0, eps > 0, L >= 0, sigma2 >= 0, allowed >= 3)
    same = algebra(eps > 0, claim.arg(1).arg(1) == d * allowed)
    trivial = few(eps > 0, omega > eps, {"eps": eps, "j": j, "b": real(0), "x": real(T), "d": d})
    scale = [times(allowed - each, d) for each in (so_far + last, last, 1 + T, 0)]
    near = (times(2 * eps - tau(j), two(j)),)
    picked = (
        nearest_power()(x=B, y=2 * eps, m=depth),
        times(eps - tau(depth), two(depth)),
        deepest()(t=T),
    )
    facts = (
        bands,
        each(x=eps),
        split(x=eps),
        none(x=eps),
        none(x=tau(j)),
        renamed[0],
        trivial,
        two(0),
    )
    sizes = (
        logs[2],
        logs_ordered(2, real(2), T * real(N), T >= 2),
        DIMENSION(x=eps),
        one_wide(),
        algebra(eps > 0, 4 * 0 / (eps * eps) == 0),
    )
    chosen = pick(B, 2 * eps, depth)
    steps = (
        *facts,
        deep,
        shallow,
        least,
        same,
        *scale,
        *near,
        *sizes,
        times(tau(j) - 4 * eps, two(j)),
        times(0 / (eps * eps), d),
    )
    instance = termwise(s, T, claim.arg(1).arg(0) == put(whole, (x, eps)))
    return show(claim, *(unfold(each)(j=chosen) for each in steps), *picked, instance)


@lemma
def count_in_band(learner: Model) -> Theorem:
    rares = covered(learner), energy(in_band(i, s), 1, 1, BANDS)
    claim, good = statements.count_in_band(learner), And(*(Not(rare.event) for rare in rares))
    all_bands = event_of(claim).arg(0)
    spread, size = put(kept(in_band(i, s), var(w, s)), (n, T)), i * real(T) * N
    L, odds, shares = log(size), odds_in(learner.beta), odds_in(rares[1].otherwise.formula.arg(1))
    root, outer = sqrt(spread * L), sqrt(2 * L * band_energy)
    given, most = And(good, alive, a_band), C * tau(i) * (outer + 2 * B * L)
    small = algebra(
        N >= 1, i >= 1, t >= 1, t <= T, T >= 2, And(odds > 0, odds <= size * size, size > 0)
    )
    logs = small, log_square()(x=odds, y=size), logs_ordered(1, real(1), odds, i >= 1, t >= 1)
    rules = (
        learner.levels,
        learner.filter(x=width(w, t)),
        learner.radius,
        least_below_energy(learner),
    )
    radii = paper_radius(learner)(x=band_energy, y=2 * L), *rules, *logs
    d = dim(tau(i))
    counted = few(
        given, in_band(i, s), {"eps": tau(i), "j": i, "b": most, "x": two(i), "d": d}, *radii
    )
    positive = termwise(s, T, spread >= 0, VARIANCE), energies(), *learner.constant
    sizes = (
        logs_ordered(2, shares, size, i >= 1, i + 1 <= T),
        deepest()(t=T),
        DIMENSION(x=tau(i), eps=tau(i)),
        one_wide()(eps=tau(i)),
    )
    known: Facts = (
        B > 0,
        L > 0,
        root >= 0,
        root * root == spread * L,
        outer * outer == 2 * L * band_energy,
    )
    roots = algebra(
        *known, 4 * band_energy <= 7 * spread + 4 * B * B * L, 2 * outer <= 4 * root + 3 * B * L
    )
    cost, allowed = (
        4 * most / (tau(i) * tau(i)) + 1 + two(i),
        16 * C * (root + B * L + tau(i)) / tau(i),
    )
    known = (
        C >= 8,
        tau(i) > 0,
        tau(i) * two(i) == B,
        B > 0,
        2 * L >= 1,
        root >= 0,
        2 * outer <= 4 * root + 3 * B * L,
    )
    stated = parts(all_bands)[1].arg(1).arg(1)
    clear = (
        algebra(*known, cost <= allowed),
        times(allowed - cost, d),
        algebra(tau(i) > 0, stated == d * allowed),
    )
    signs = (
        *signed(spread * L, L * band_energy, B * L, C * tau(i)),
        times(C * tau(i), outer + 2 * B * L),
    )
    outside = (
        rares[0].otherwise(t=T),
        rares[1].otherwise(n=T),
        times(B, B),
        times(L - log(shares), B * B),
    )
    each = for_every(good, all_bands, counted, roots, *clear, *signs, *positive, *sizes, *outside)
    return unless(claim, rares, each)


def event_of(claim: Term) -> Term:
    """The A of Pr(A) ≤ …."""
    probability = claim.arg(0)
    return parts(probability.decl()(*probability.children()[:-1], w))[0].arg(0)


def of_least_squares(claim: Term, rares: Sequence[Rare], odds: int, *by: Theorem) -> Theorem:
    always = event_of(claim).arg(0)
    is_least = parts(parts(always)[1])[1].arg(0).arg(3)
    facts = [use(is_least, star), REALIZABLE, times(B, B), *(rare.otherwise for rare in rares)]
    for small in real(2), real(2 * N):
        facts += (
            logs_ordered(1, small, real(odds * N)),
            times(log(odds * N) - log(small), B * B),
            times(log(small), B * B),
        )
    fitted, truth = kept(chosen, error), put(kept(chosen, error), (f, star))
    facts.append(termwise(s, n, truth == kept(chosen, square(xi)), truth_loss()(f=star)))
    facts.append(
        termwise(
            s, n, fitted == truth - 2 * M(chosen) + S(chosen), truth_loss(), truth_loss()(f=star)
        )
    )
    facts.append(termwise(s, n, fitted >= 0, algebra(error >= 0)))
    each = for_every(And(*(Not(rare.event) for rare in rares)), always, *facts, *by)
    return unless(claim, rares, each)


@lemma
def least_squares(learner: Model) -> Theorem:
    gaps = GAPS(g=star), GAPS(f=star, g=f), REALIZABLE
    same = [
        termwise(s, n, Implies(in_class(f), each(near(chosen, B)) == each(chosen)), *gaps)
        for each in (S, M)
    ]
    positive = termwise(s, n, S(chosen) >= 0, algebra(square(pull) >= 0))
    return of_least_squares(
        statements.least_squares(learner), [hoeffding(chosen, 2)], 2, *same, positive
    )


@lemma
def sandwich(learner: Model) -> Theorem:
    return of_least_squares(statements.sandwich(learner), [misfit(chosen), energy(chosen, 2, 2)], 4)


@lemma
def depth_small() -> Theorem:
    """q_T ≤ 1 + 2 ln T."""
    doubling = (
        ln_tangent()(x=two(k), y=two(k + 1)),
        times(1 - 2 * ln(two(k + 1)) + 2 * ln(two(k)), two(k)),
    )
    same = times(two(k + 1) - 2 * two(k), ln(two(k + 1)) - ln(two(k))), two(0), log_large()
    powers = induction(k, 0, k <= 2 * ln(two(k)), *doubling, *same)(k=depth - 1)
    facts = BITS(n=T - 1), ln_grows()(x=two(depth - 1), y=T), deepest()(t=T, i=depth)
    return show(Implies(T >= 2, And(depth >= 1, depth < T, depth <= 1 + 2 * ln(T))), powers, *facts)


@lemma
def rate(learner: Model) -> Theorem:
    """With g = 1 + ln(T/δ): q ≤ 2g, L ≤ 7g ln N and H ≤ Bg."""
    claim, (value, _), (L, lead, second) = (
        statements.rate(learner),
        statements.bound(learner),
        reported(learner),
    )
    given, g, size, d = claim.arg(0), 1 + log(T), ln(N), dimension
    cube = real(T) * T * T
    factors = [
        (real(T), real(T)),
        (real(T) * T, real(T)),
        (cube, real(N)),
        (real(2), real(2)),
        (real(4), cube * N),
    ]
    products = [fact for x, y in factors for fact in (ln_product()(x=x, y=y), times(x, y))]
    odds = algebra(N >= 1, depth >= 1, depth < T, And(L.arg(0) >= 1, L.arg(0) <= 4 * cube * N))
    logs = [ln_grows()(x=x, y=y) for x, y in ((L.arg(0), 4 * cube * N), (2, N), (2, T), (delta, 1))]
    logs += ln_tangent()(x=2, y=1), log_large()(x=L.arg(0)), ln_tangent()(x=1, y=2), depth_small()
    facts = And(
        g >= 1, 2 * size >= 1, depth >= 1, depth <= 2 * g, L >= 0, L <= 7 * g * size, ln(T) + 1 <= g
    )
    scale = times(g - 1, size), times(g, 2 * size - 1)
    sizes = show(Implies(given, facts), L, log(T), odds, *products, *logs, *scale)

    mine, theirs = calls_of(value, "sqrt", T), calls_of(event_of(claim.arg(1)), "sqrt", T)
    spread, unit = sigma2 * d * T if learner.promise else total_variance(w, T), g * g * B * d * size
    signs = [*signed(sigma2 * d * T), VARIANCE(s=1), *(each(s=1) for each in learner.promise)]
    if learner.promise:
        known: Facts = (
            spread >= 0,
            theirs >= 0,
            theirs * theirs == spread * size,
            mine * mine == spread * L,
        )
        root = algebra(
            g >= 1,
            size > 0,
            L <= 7 * g * size,
            *known,
            mine <= 6 * g * g * theirs,
            whole=[g, spread],
        )
        room = 6 * g * g * theirs - mine
        signs += root, times(spread, L), times(spread, size)
    else:
        energy, both = 7 * spread / 4 + B * B * log(1), depth * L
        known = (
            both <= 14 * g * g * size,
            energy >= 0,
            energy <= 7 * spread / 4 + B * B * g,
            mine * mine == both * energy,
        )
        squared = algebra(
            *known,
            g >= 1,
            size > 0,
            mine * mine <= 14 * g * g * size * (7 * spread / 4 + B * B * g),
            whole=[g, both, energy],
        )
        known = (
            g >= 1,
            B > 0,
            2 * size >= 1,
            theirs >= 0,
            mine * mine <= 14 * g * g * (7 * theirs * theirs / 4 + B * B * g * size),
        )
        root = algebra(*known, mine <= 6 * g * g * (theirs + B * size), whole=[g])
        room = d * (6 * g * g * (theirs + B * size) - mine)
        signs += (
            squared,
            root,
            times(theirs * theirs - spread * size, g * g),
            times(6 * g * g * (theirs + B * size) - mine, d),
        )
        signs += (
            termwise(s, T, spread >= 0, VARIANCE),
            *signed(spread * size, depth * L, both * energy, B * B),
        )
        signs += (
            times(log(1), B * B),
            times(g - log(1), B * B),
            logs_ordered(1, real(1), real(T), T >= 1),
        )
    lower = (
        algebra(facts, depth * L <= 14 * g * g * size, whole=[g]),
        times(14 * g * g * size - depth * L, B * d),
    )
    rest = algebra(
        facts,
        d >= 1,
        B > 0,
        And(B * d <= 2 * unit, B * (1 + ln(T)) <= 2 * unit, g * g >= 0, unit >= 0),
        whole=[g],
    )
    shown = event_of(claim.arg(1)).arg(1)
    main = g * g * (theirs if learner.promise else d * theirs)
    weights = (*signed(room * lead, main * second), times(14 * unit - B * d * depth * L, second))
    signs += times(B, d), times(g * g, theirs), times(g * g * theirs, d), *learner.constant
    within = show(Implies(given, value <= shown), sizes, *lower, rest, *weights, *signs)
    rares, outside = narrow(learner)
    return unless(claim, rares, outside, regret_within(OPTIMISM, 1), within)
