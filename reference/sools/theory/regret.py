"""The explicit regret bound of a learner, from its name and the sizes of a problem."""

from dataclasses import replace

from sools.core import checks
from sools.core.learners import Factory, build, named
from sools.definition.notation import deepest_level
from sools.definition.rules import Rules
from sools.theory import bounds


def bound_of(rules: Rules, T: int, d: int, variance: float, total_variance: float) -> float:
    """The bound on Regret(T) of rules that have one, for T ≥ 2."""
    q = deepest_level(T)
    if (proved := rules.regret(T, q)) is None:
        raise ValueError("no regret bound is proved for these rules")
    return bounds.regret(rules, proved, T, q, d, variance, total_variance)


def regret_bound(
    algorithm: str | Factory,
    *,
    size: int,
    bound: float,
    delta: float,
    horizon: int,
    dimension: int,
    variance: float,
    total_variance: float,
    constant: float | None = None,
) -> float:
    """The bound on Regret(T) for T ≥ 2. It is trivial until T is large.

    Algorithm 1 uses `variance`, σ². Algorithm 2 and `betting` use `total_variance`, Λ = Σ σ_t².
    """
    factory = named(algorithm) if isinstance(algorithm, str) else algorithm
    variance, total_variance = checks.variance(variance), checks.variance(total_variance)
    horizon, dimension = checks.whole(horizon, "horizon"), checks.whole(dimension, "dimension")
    if horizon < 2:
        raise ValueError(f"horizon must be at least 2, not {horizon}")
    if dimension < 0:
        raise ValueError(f"dimension must not be negative, but is {dimension}")
    learner = build(factory, [[[0.0]]], bound, delta, variance, constant)
    if not learner.guaranteed:
        raise ValueError(f"no regret bound is proved for {learner.name} with these settings")
    rules = replace(learner.rules, N=checks.count(size, "size"))
    return bound_of(rules, horizon, dimension, variance, total_variance)
