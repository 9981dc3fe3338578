"""From a count for each band to the sum of all widths."""

from z3 import And, If, Implies

from proofs_check.kernel import Term, Theorem
from proofs_check.lemmas.coverage import widths_bounded
from proofs_check.lemmas.elementary import *
from proofs_check.lemmas.martingales import always, kept, xi
from proofs_check.statements import counted, depth

band = define("band", [w, i], counted(i, t), [t])
number = size(band(w, i), T)  # n_i
mass = series("mass", [w], i, tau(i) * number)  # Σ τ_i n_i
band_energy = put(kept(in_band(i, s), square(xi)), (n, T))
whole_energy = put(kept(always, square(xi)), (n, T))
H = B * (1 + ln(T))


def _above(term: Term) -> Term:
    """The sum of a term over the rounds that are counted in bands 1 … m."""
    return Sum(s, T, If(And(width(w, s) > tau(m), width(w, s) > tau(q(s))), term, 0))


def _next_band() -> list[Theorem | Term]:
    orders = deeper()(i=m + 1, j=q(s)), deeper()(i=q(s), j=m)
    return [band(w, m + 1)[s], deepest()(t=s), *orders]


@lemma
def harmonic() -> Theorem:
    """Σ τ_{q_t} ≤ Σ B/t ≤ H."""
    total, rise = Sum(s, n, tau(q(s))), ln(n + 1) - ln(n)
    last, scale = tau(q(n + 1)), two(q(n + 1))
    small = algebra(
        B > 0,
        n >= 1,
        last * scale == B,
        scale >= n + 1,
        (n + 1) * rise >= 1,
        last <= B * rise,
        whole=[rise],
    )
    first = put(total, (n, 0)), deepest()(t=1), times(ln(1), B), log_large()
    steps = total, small, deepest()(t=n + 1), ln_tangent()(x=n, y=n + 1)
    return induction(n, 1, Implies(n <= T, total <= B * (1 + ln(n))), *first, *steps)(n=T)


@lemma
def by_bands() -> Theorem:
    """Σω_t ≤ H + 2Σ τ_i n_i."""
    above = _above(width(w, s))
    claim = put(above, (m, m + 1)) <= above + 2 * tau(m + 1) * put(number, (i, m + 1))
    step = termwise(s, T, Implies(m >= 0, claim), *_next_band())
    none = termwise(s, T, put(above, (m, 0)) == 0, widths_bounded()(t=s))
    banded = induction(m, 0, above <= 2 * mass(w, m), none, step, mass(w, m))(m=depth)
    claim = widths(w, T) <= put(above, (m, depth)) + Sum(s, T, tau(q(s)))
    split = termwise(s, T, claim, deepest()(t=s), deeper()(i=q(s), j=depth))
    return show(widths(w, T) <= H + 2 * mass(w, depth), split, banded, harmonic(), deepest()(t=T))


each_count = every(
    i, implies(i >= 1, i <= depth, number * square(tau(i)) <= a + b * tau(i) + c * square(tau(i)))
)


@lemma
def sum_of_counts() -> Theorem:
    """If n_i ≤ a/τ_i² + b/τ_i + c and r² ≥ 32aT, then Σω_t ≤ H + r + 2bq + 2cB."""
    above, later, count = _above(real(1)), tau(m + 1), put(number, (i, m + 1))
    step = termwise(s, T, Implies(m >= 0, put(above, (m, m + 1)) == above + count), *_next_band())
    ranged = [termwise(s, T, claim) for claim in (above >= 0, above <= repeated(1, T), count >= 0)]
    # A band with τ_i ≤ γ = r/(4T) costs γ a round. The others cost a/τ_i each, and r/4 in all.
    price, now, then = define("price", [r], r / (4 * T))(r), a / tau(m), a / later
    dear = [If(8 * share <= r, 2 * share, r / 4) for share in (now, then)]
    given = And(each_count, a >= 0, b >= 0, c >= 0, r >= 0, r * r >= 32 * a * T)
    cheap = algebra(T >= 1, unfold(price), r >= 0, And(price >= 0, 4 * price * T == r))
    wide = algebra(
        T >= 1, 4 * price * T == r, r >= 0, r * r >= 32 * a * T, later > price, 8 * then <= r
    )
    shares = algebra(a >= 0, later > 0, tau(m) == 2 * later, And(now >= 0, then == 2 * now))
    room = then + b + c * later - later * count
    costs = (
        *signed(room * later, price * count, c * later),
        times(price - later, count),
        times(tau(m) - 2 * later, c),
    )
    start = times(price, above), times(c, B - tau(m))
    goal = implies(
        given, m <= depth, mass(w, m) <= price * above + dear[0] + b * m + c * (B - tau(m))
    )
    facts = (
        mass(w, m),
        use(each_count, m + 1),
        price,
        cheap,
        wide,
        shares,
        times(price, step.formula.arg(1).arg(0) - above - count),
    )
    total = induction(m, 0, goal, *facts, step, *ranged, *costs, *start)(m=depth)
    last = (
        ranged[1](m=depth),
        constant_sum()(c=1, n=T),
        times(price, T - put(above, (m, depth))),
        times(c, tau(depth)),
    )
    goal = widths(w, T) <= H + r + 2 * b * depth + 2 * c * B
    return show(Implies(given, goal), by_bands(), total, *last, price, cheap, deepest()(t=T))


each_energy = every(
    i, implies(i >= 1, i <= depth, number * tau(i) <= a * sqrt(y * band_energy) + b + c * tau(i))
)


@lemma
def energies() -> Theorem:
    return termwise(s, T, band_energy >= 0, algebra(square(xi) >= 0))


@lemma
def sum_of_roots() -> Theorem:
    """If τ_i n_i ≤ a√(yX_i) + b + cτ_i, with X_i the band's Σξ², add up by Cauchy–Schwarz."""
    above, energy = Sum(s, T, If(width(w, s) > tau(m), square(xi), 0)), put(band_energy, (i, m + 1))
    after, positive = put(above, (m, m + 1)), algebra(square(xi) >= 0)
    step = termwise(s, T, Implies(m >= 0, after == above + energy))
    ranged = [termwise(s, T, claim, positive) for claim in (above >= 0, above <= whole_energy)]
    root, added = sqrt(y * above * m), sqrt(y * energy)
    grown = put(root, (m, m + 1))
    signs: Facts = (*signed(y * above * m, y * energy, y * after), times(y * after, m + 1))
    known = m >= 0, u >= 0, x >= 0, x * x == u * m, z >= 0, z * z == (u + v * v) * (m + 1)
    cauchy = algebra(*known, x + v <= z)(u=y * above, x=root, v=added, z=grown)
    same = times(after - above - energy, y * (m + 1)), times(added * added - y * energy, m + 1)
    given = And(each_energy, a >= 0, y >= 0, c >= 0)
    goal = implies(given, m <= depth, mass(w, m) <= a * root + b * m + c * (B - tau(m)))
    scale = (
        times(grown - root - added, a),
        times(a, root),
        times(tau(m) - 2 * tau(m + 1), c),
        times(c, B - tau(m)),
    )
    facts = mass(w, m), use(each_energy, m + 1), step, ranged[0], energies()(i=m + 1), cauchy
    total = induction(m, 0, goal, *facts, *signs, *same, *scale)(m=depth)
    last, whole = put(above, (m, depth)), sqrt(y * z * depth)
    wider = (
        roots_grow()(x=y * last * depth, y=y * z * depth),
        times(whole - put(root, (m, depth)), a),
    )
    signs = (*signed(y * depth, last * (y * depth), c * tau(depth)), times(z - last, y * depth))
    goal = implies(
        given, whole_energy <= z, widths(w, T) <= H + 2 * a * whole + 2 * b * depth + 2 * c * B
    )
    return show(
        goal, by_bands(), total, *(each(m=depth) for each in ranged), *wider, *signs, deepest()(t=T)
    )
