"""Six martingales. Each sums over the rounds that a filter `keep`s, and gets δ/share."""

import z3
from z3 import And, If, Implies, Q

from proofs_check.kernel import Term, Theorem, exp
from proofs_check.lemmas.probability import *
from proofs_check.model import Model, edge, leader

xi, pull = noise(w, s), gap(f, star, s)  # ξ_s and Δ_s
FUNCTIONS, LEVELS, BANDS, BRANCHES = (
    Index(f, 1, N),
    Index(i, 0, q(T)),
    Index(i, 1, q(T)),
    Index(k, 0, T),
)
always = z3.BoolVal(True)


def kept(keep: Term, term: Term) -> Term:
    return Sum(s, n, If(keep, term, 0))


def near(keep: Term, widest: Term) -> Term:
    """The filter, and |Δ_s| ≤ τ: which is known before ξ_s, and is sure while f and f* survive."""
    return And(keep, pull <= widest, -pull <= widest)


def S(keep: Term) -> Term:
    return kept(keep, square(pull))


def M(keep: Term) -> Term:
    return kept(keep, xi * pull)


def bounded_by(first: Term, most: Term, second: Term, greatest: Term) -> Theorem:
    product, limit = first * second, most * greatest
    given = first <= most, -first <= most, second <= greatest, -second <= greatest
    return algebra(*given, And(product <= limit, -product <= limit), whole=[first, second])


def compensated(
    given: Term, exponent: Term, cost: Term, slopes: tuple[Term, Term], *by: Theorem
) -> tuple[Theorem, tuple[Term, Term]]:
    """From e^exponent ≤ e^cost + slopes · (ξ, ξ² − σ²), the factor of the gain exponent − cost."""
    room = exp(cost) + slopes[0] * xi + slopes[1] * excess - exp(exponent)
    scaled = slopes[0] * exp(-cost), slopes[1] * exp(-cost)
    goal = Implies(given, exp(exponent - cost) <= 1 + scaled[0] * xi + scaled[1] * excess)
    sums = EXP_SUM(x=exponent, y=-cost), EXP_SUM(x=cost, y=-cost)
    return show(goal, *by, *sums, times(room, exp(-cost))), scaled


@lemma
def hoeffding(keep: Term, share: int) -> Rare:
    """M < S/4 + 2B²L, from the bound on the noise alone."""
    keep, unit = near(keep, B), 1 / B
    height, sign = pull * unit / 2, xi * unit
    slopes = unit * (exp(height) - exp(-height)) / 2, real(0)
    facts = hoeffding_factor()(x=height, z=sign), NOISE, times(B - xi, unit), times(B + xi, unit)
    factor = compensated(keep, height * sign, height * height * Q(1, 2), slopes, *facts)
    total = unit * unit * (M(keep) / 2 - S(keep) / 8)
    rare = martingale(keep, *factor, total, share, [FUNCTIONS])
    given, below = rare.otherwise.formula.children()
    goal = M(keep) < S(keep) / 4 + 2 * B * B * below.arg(1)
    return rare._replace(
        otherwise=show(Implies(given, goal), rare.otherwise, algebra(B > 0, below, goal))
    )


@lemma
def bernstein(promise: Theorem, share: int) -> Rare:
    """S ≤ 2M gives S ≤ (9σ² + τ_i B)L, where no variance exceeds σ²."""
    keep, reach = near(admitted, tau(i)), tau(i) * B
    rate = define("rate", [i], 2 / (3 * sigma2 + reach))(i)
    bend = define("bend", [i], 3 * rate * rate / (6 - 2 * rate * reach))(i)
    positive = show(sigma2 >= 0, promise(s=1), VARIANCE(s=1))
    numbers = And(
        rate > 0, rate * reach <= 2, bend >= 0, bend * (6 - 2 * rate * reach) == 3 * rate * rate
    )
    laws = sigma2 >= 0, reach > 0, unfold(rate).formula, unfold(bend).formula
    signs = positive, rate, bend, times(tau(i), B)
    known = show(Implies(i >= 0, numbers), *signs, algebra(*laws, numbers, whole=[reach]))
    product, given = xi * pull, And(i >= 0, s >= 1, s <= T, keep)
    exponent, cost = rate * product, bend * sigma2 * square(pull)
    quadratic = exp(exponent) <= 1 + exponent + bend * square(product)
    under = algebra(
        numbers, product <= reach, pade()(x=exponent).formula, quadratic, whole=[product, reach]
    )
    facts: Facts = known, under, pade()(x=exponent), bounded_by(xi, B, pull, tau(i)), NOISE, promise
    more = (
        EXP_TANGENT(x=cost),
        *signed(pull * pull, bend * square(pull)),
        times(-pull, -pull),
        times(sigma2 - var(w, s), bend * square(pull)),
    )
    factor = compensated(given, exponent, cost, (rate * pull, bend * square(pull)), *facts, *more)
    total = rate * M(keep) - bend * sigma2 * S(keep)
    rare = martingale(keep, *factor, total, share, [FUNCTIONS, LEVELS])
    given, below = rare.otherwise.formula.children()
    L = below.arg(1)
    goal = Implies(S(keep) <= 2 * M(keep), S(keep) <= (9 * sigma2 + reach) * L)
    margin = (rate / 2 - bend * sigma2) * (9 * sigma2 + reach) == 1
    facts = (
        algebra(*laws, margin, whole=[reach]),
        times(2 * M(keep) - S(keep), rate),
        times(margin.arg(0) - 1, S(keep)),
    )
    scale = times(L - (rate / 2 - bend * sigma2) * S(keep), 9 * sigma2 + reach)
    return rare._replace(
        otherwise=show(Implies(given, goal), rare.otherwise, *signs, known, *facts, scale)
    )


@lemma
def product(share: int) -> Rare:
    """2M < Σξ²/2^k + 2τ(2^k τ + B)L with τ = τ_{i−1}, from Π(1 + λξΔ). It needs no variance."""
    widest = tau(i - 1)
    keep, scale = near(admitted, widest), widest * (two(k) * widest + B)
    rate = define("rate", [i, k], 1 / scale)(i, k)
    bend = define("bend", [i, k], (two(k) * widest + B) / (2 * two(k) * widest))(i, k)
    part = define("part", [k], 1 / two(k))(k)
    laws = B > 0, widest > 0, two(k) >= 1, *(unfold(each).formula for each in (rate, bend, part))
    numbers = [rate > 0, rate * scale == 1, 2 * bend >= 1, 2 * bend * (1 - rate * widest * B) == 1]
    numbers += [2 * bend * rate * square(widest) == part]
    known = show(
        implies(i >= 1, k >= 0, And(*numbers)),
        rate,
        bend,
        part,
        *(algebra(*laws, each) for each in numbers),
    )
    bet, given = rate * xi * pull, And(i >= 1, k >= 0, keep)
    gain, weight = bet - rate * part * square(xi) / 2, bend * square(rate * xi)
    floor = (
        bounded_by(xi, B, pull, widest),
        NOISE,
        times(xi * pull + widest * B, rate),
        times(bet + rate * widest * B, bend),
    )
    cheap = (
        algebra(bend > 0, weight >= 0),
        times(widest - pull, widest + pull),
        times(square(widest) - square(pull), weight),
    )
    same = (
        times(numbers[-1].arg(0) - part, rate * square(xi)),
        exp_grows()(x=gain, y=bet - bend * bet * bet),
    )
    factor = show(
        Implies(given, exp(gain) <= 1 + bet),
        known,
        log_factor()(x=bet, c=bend),
        *floor,
        *cheap,
        *same,
    )
    energy = kept(keep, square(xi))
    total = rate * M(keep) - rate * part * energy / 2
    rare = martingale(keep, factor, (rate * pull, 0), total, share, [FUNCTIONS, BANDS, BRANCHES])
    given, below = rare.otherwise.formula.children()
    goal = 2 * M(keep) < energy / two(k) + 2 * scale * below.arg(1)
    clear = algebra(*numbers[:2], laws[2], laws[-1], below, goal, whole=[scale, below.arg(1)])
    return rare._replace(otherwise=show(Implies(given, goal), rare.otherwise, known, part, clear))


def _squared(
    keep: Term, centre: Term, unit: Term, slope: Term, share: int, over: list[Index], *by: Theorem
) -> Rare:
    """The martingale of Y = unit · (ξ − centre)², where the facts give e^Y ≤ 1 + slope · Y."""
    exponent, cost = unit * square(xi - centre), slope * unit * var(w, s)
    given = by[0].formula.arg(0)
    slopes = -2 * slope * unit * centre, slope * unit
    factor = compensated(given, exponent, cost, slopes, EXP_TANGENT(x=cost), *by)
    total = unit * kept(keep, square(xi - centre)) - slope * unit * kept(keep, var(w, s))
    return martingale(keep, *factor, total, share, over)


@lemma
def energy(keep: Term, price: int, share: int, *over: Index) -> Rare:
    """Σξ² < (7/4)Σσ² + B²L at price 1, or (3/2)Σσ² + 2B²L at price 2."""
    slope, unit = {1: Q(7, 4), 2: Q(3, 2)}[price], 1 / (price * B * B)
    exponent = unit * square(xi - 0)
    small = And(exponent >= 0, price * exponent <= 1)
    chord = under_pade(And(x >= 0, price * x <= 1), x, 1 + slope * x)(x=exponent)
    under = show(Implies(keep, chord.formula.arg(1)), chord, NOISE, algebra(B > 0, NOISE, small))
    rare = _squared(keep, real(0), unit, slope, share, list(over), under)
    given, below = rare.otherwise.formula.children()
    spent = kept(keep, square(xi - 0))
    goal = spent < slope * kept(keep, var(w, s)) + price * B * B * below.arg(1)
    same = termwise(s, n, spent == kept(keep, square(xi)))
    clear = algebra(B > 0, below, goal)
    return rare._replace(
        otherwise=show(
            Implies(given, put(goal, (spent, kept(keep, square(xi))))), rare.otherwise, clear, same
        )
    )


@lemma
def misfit(keep: Term) -> Rare:
    """No function fits much better than the noise allows: (5/8)Σσ² < ℓ(f) + 4B² ln(2N/δ)."""
    slope, unit, given = Q(5, 8), -1 / (4 * B * B), in_class(f)
    exponent = unit * square(xi - pull)
    small = algebra(
        B > 0,
        NOISE.formula,
        pull <= B,
        -pull <= B,
        And(exponent <= 0, exponent >= -1),
        whole=[pull],
    )
    chord = under_pade(And(x <= 0, x >= -1), x, 1 + slope * x)(x=exponent)
    facts = (
        chord,
        small,
        NOISE,
        REALIZABLE,
        GAPS(g=star),
        GAPS(f=star, g=f),
        algebra(B > 0, unit * square(pull) <= 0),
    )
    loose = 1 + slope * (exponent - unit * square(pull))
    rare = _squared(
        keep,
        pull,
        unit,
        slope,
        2,
        [FUNCTIONS],
        show(Implies(given, exp(exponent) <= loose), *facts),
    )
    given, below = rare.otherwise.formula.children()
    missed = kept(keep, square(xi - pull))
    goal = slope * kept(keep, var(w, s)) < missed + 4 * B * B * below.arg(1)
    same = termwise(
        s, n, missed == kept(keep, error), xi, replace(square(xi - pull), (xi, parts(xi)[0]))
    )
    clear = algebra(B > 0, below, goal)
    return rare._replace(
        otherwise=show(
            Implies(given, put(goal, (missed, kept(keep, error)))), rare.otherwise, clear, same
        )
    )


@lemma
def fair_bet(learner: Model) -> Rare:
    """The bettor against f* stays poor: its stake is settled, under 1/B, and never clipped."""
    V, lead = whole_loss(w, leader(w, s), s - 1), edge(w, star, s)
    stake = define("stake", [w, s], put(learner.stake, (f, star)))(w, s)
    losses = termwise(s, n, whole_loss(w, f, n) >= 0, algebra(error >= 0))(f=leader(w, s), n=s - 1)
    positive = algebra(B > 0, s >= 1, V >= 0, learner.guess > 0)
    bounded = algebra(
        B > 0, learner.guess > 0, unfold(stake).formula, NOISE.formula, 1 + stake * xi > 0
    )
    gain = ln(1 + stake * xi)
    factor = show(
        Implies(s >= 1, exp(gain) <= 1 + stake * xi),
        losses,
        positive,
        bounded,
        stake,
        NOISE,
        LN(x=1 + stake * xi),
    )
    same = termwise(
        s, n, Implies(n < t, settled(whole_loss(w, f, n)).arg(0)), PAST, unchanged(error)
    )
    inputs = [(each, put(each, (w, past(w, t)))) for each in (V, lead)]
    facts = (
        same(f=leader(w, s), n=s - 1),
        learner.bet(f=star),
        replace(parts(stake)[0], *inputs),
        stake,
        put(stake, (w, past(w, t))),
    )
    known = show(implies(s >= 1, s <= t, settled(stake)), *facts)
    rare = martingale(always, factor, (stake, 0), kept(always, gain), 2, [], known)
    wealth, clipped = (
        learner.log_wealth(w, star, n),
        parts(learner.log_wealth(w, star, s))[0].arg(0).arg(1),
    )
    plain = replace(stake * xi, (stake, clipped.arg(0)), (xi, clipped.arg(1)))
    equal = termwise(s, n, wealth == kept(always, gain), plain, stake, xi, NOISE)
    given, below = rare.otherwise.formula.children()
    return rare._replace(
        otherwise=show(Implies(given, wealth < below.arg(1)), rare.otherwise, equal)
    )
