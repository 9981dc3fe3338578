"""That the running code hands the proved formulas the proved shares, thresholds, logs and roots.

The formulas are shared with the proofs, but their arguments are chosen in floating point. So this
part is a comparison of numbers at a few settings, and not a proof.
"""

import copy
import math
from collections.abc import Iterator, Mapping
from itertools import product

from proofs_check.ledger import Tested, Theorem
from proofs_check.lemmas import symbols as s
from proofs_check.lemmas.bands import LEAST_SHARES
from proofs_check.lemmas.budget import ESTIMATE_SHARE, SHARES, WEALTH_SHARE, log_of
from proofs_check.lemmas.coverage import (
    BAND_RADIUS,
    OLS_RADIUS,
    VARIANCE_ESTIMATE,
    VARIANCE_RADIUS,
)
from proofs_check.lemmas.rates import REMAINDER
from proofs_check.lemmas.regret import BOUNDS, FAILURES, RADICANDS
from proofs_check.lemmas.widths import CHAIN_RATIO
from proofs_check.terms import Term
from sools.core.learner import Learner
from sools.core.learners import (
    LEARNERS,
    Betting,
    CommonVariance,
    EstimatedVariance,
    UnknownVariance,
    build,
)
from sools.theory import regret

Comparisons = Iterator[tuple[str, float, float]]
"""What is compared, the running code's value, and the proved one."""

SETTINGS = ((3, 1.0, 0.05), (7, 2.5, 1e-4))  # N, B, δ
VARIANCE = 0.3
ROUNDS = 200
LEVELS = range(1, 7)


def value(term: Term, at: Mapping[Term, float]) -> float:
    """A term in floating point."""

    def leaf(atom: Term) -> float:
        if atom.kind == "log":
            return math.log(value(atom.parts[0], at))
        return float(atom.value) if atom.kind == "number" else at[atom]

    return float(term.fold(leaf))


def _learners(name: str) -> Iterator[tuple[Learner, dict[Term, float], float]]:
    """A learner after some rounds at one point of band 4, its setting, and its least loss."""
    for size, bound, delta in SETTINGS:
        table = [[[bound * (index > 0) / 10]] for index in range(size)]
        learner = build(LEARNERS[name], table, bound, delta, VARIANCE)
        # Rewards centred between the two values keep both, and so keep the width.
        rewards = [bound * (0.05 + 0.5 * (-1) ** round_) for round_ in range(ROUNDS)]
        for reward in rewards:
            learner.update(0, 0, reward)
        yield learner, {s.N: size, s.B: bound, s.delta: delta}, sum(r * r for r in rewards)


def radii() -> Comparisons:
    for learner, at, _ in _learners("ols"):
        radius = OLS_RADIUS.substitute({s.L: log_of(SHARES["ols"])})
        yield "ols: radius", learner.radius(0), value(radius, at)
    for name in ("known-variance", "estimated-variance"):
        radius = VARIANCE_RADIUS.substitute({s.L: log_of(SHARES[name])})
        for (learner, at, loss), level in product(_learners(name), [0, *LEVELS]):
            assert isinstance(learner, CommonVariance)
            variance = VARIANCE
            if isinstance(learner, EstimatedVariance):
                log = value(log_of(ESTIMATE_SHARE), at)
                yield f"{name}: estimate_log", learner.estimate_log, log
                variance = value(VARIANCE_ESTIMATE, at | {s.V: loss, s.n: ROUNDS, s.L: log})
            at = at | {s.level: level, s.tau: at[s.B] / 2**level, s.variance: variance}
            yield f"{name}: variance", learner.variance, variance
            yield f"{name}: share({level})", learner.share(level), value(SHARES[name], at)
            yield f"{name}: radius({level})", learner.radius(level), value(radius, at)
    for name in ("unknown-variance", "betting"):
        radius = BAND_RADIUS.substitute({s.L: log_of(SHARES[name])})
        for (learner, at, loss), level in product(_learners(name), LEVELS):
            assert isinstance(learner, UnknownVariance)
            at = at | {s.band: level, s.tau: at[s.B] / 2 ** (level - 1), s.W: loss * (level == 4)}
            choices = [at | {s.k: k, s.scale: 2.0**k} for k in range(12)]
            for k, choice in enumerate(choices):
                share = value(SHARES[name], choice)
                yield f"{name}: share({level}, {k})", learner.share(level, k), share
            least = min(value(radius, choice) for choice in choices)
            yield f"{name}: radius({level})", learner.radius(level), least
    for size, bound, delta in SETTINGS:
        fresh = EstimatedVariance([[[0.0]]] * size, bound, delta)
        yield "estimated-variance: first variance", fresh.variance, bound * bound


def levels() -> Comparisons:
    for name, band in product(LEARNERS, LEVELS):
        learner = build(LEARNERS[name], [[[0.0]]], 2.5, 0.05, VARIANCE)
        first, last = (band, band) if isinstance(learner, UnknownVariance) else (0, band - 1)
        last = 0 if name == "ols" else last
        yield f"{name}: governing_level({band})", learner.governing_level(band), last
        for width in (math.nextafter(2.5 / 2**band, math.inf), 2.5 / 2 ** (band - 1)):
            yield f"{name}: first level of filter({width})", learner.filter(width)[0], first
            yield f"{name}: last level of filter({width})", learner.filter(width)[-1], last


def wealth() -> Comparisons:
    for learner, at, _ in _learners("betting"):
        assert isinstance(learner, Betting)
        yield "betting: wealth_limit", learner.wealth_limit, value(log_of(WEALTH_SHARE), at)
        mean = 0.0
        for reward, probability in ((at[s.B], 0.2), (-at[s.B] / 4, 0.8)):  # fair to function 0
            after = copy.deepcopy(learner)
            after.record(point := after.survivors.at(0, 0), reward, point.width)
            mean += probability * math.exp(after.wealth.logs[0] - learner.wealth.logs[0])
        yield "betting: mean of the true function's factor", mean, 1.0


def bounds() -> Comparisons:
    horizons = ((2, 1), (1024, 10), (1025, 11))
    for name, (size, bound, delta), (horizon, depth) in product(LEARNERS, SETTINGS, horizons):
        at: dict[Term, float] = {s.N: size, s.B: bound, s.delta: delta, s.T: horizon, s.q: depth}
        at |= {s.d: 5, s.variance: VARIANCE, s.total_variance: 17.0}
        at |= {s.horizon_log: math.log(horizon), s.delta_log: math.log(1 / delta)}
        at[s.L] = value(log_of(LEAST_SHARES[name]), at)
        at[s.r] = math.sqrt(value(RADICANDS[name], at))
        running = regret.regret_bound(
            name,
            size=size,
            bound=bound,
            delta=delta,
            horizon=horizon,
            dimension=5,
            variance=VARIANCE,
            total_variance=17.0,
        )
        yield f"{name}: regret_bound", running, value(BOUNDS[name] + REMAINDER, at)
        failure = regret.regret_failure(name, delta)
        yield f"{name}: regret_failure", failure, value(FAILURES[name], at)
        yield "remainder", regret.remainder(bound, horizon), value(REMAINDER, at)
    for radius, threshold in product((0.0, 0.01, 1.0, 7.3), (0.25, 2.5)):
        ratio = value(CHAIN_RATIO, {s.beta: radius, s.tau: threshold})
        yield "chain_limit", regret.chain_limit(radius, threshold), max(1, math.ceil(ratio))


_TEST = "tests/proofs/test_lemmas.py::test_running_code_agrees_with_the_proofs"

THEOREM = Theorem(
    "The code that runs",
    "The lemmas call the functions of `sools.core.radii`, `sools.core.wealth` and "
    "`sools.theory.regret` with symbols, so the formulas above are the ones that run. Their "
    "arguments are chosen in floating point, and are compared with the proved ones at a few "
    "settings. The theorems are about real numbers: they do not cover rounding.",
    (
        Tested(
            "running-radii",
            "Each learner's shares, radii and variance estimate are the proved ones.",
            "coverage",
            test=_TEST,
            comparison=radii,
        ),
        Tested(
            "running-levels",
            "At both ends of a band, each learner's filter and governing level are as stated.",
            "coverage count",
            test=_TEST,
            comparison=levels,
        ),
        Tested(
            "running-wealth",
            "The wealth test has the proved limit, and its bet against the true function is fair.",
            "wealth-martingale budget-wealth",
            test=_TEST,
            comparison=wealth,
        ),
        Tested(
            "running-bounds",
            "The evaluators of the bounds pass the proved logarithms and roots.",
            "regret",
            test=_TEST,
            comparison=bounds,
        ),
        Tested(
            "running-loop",
            "The learners follow the loop: they agree with a literal transcription of it.",
            test="tests/core/test_transcription.py::test_learners_match_the_literal_transcription",
        ),
    ),
)
