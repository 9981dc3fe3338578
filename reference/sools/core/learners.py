"""This project's five learners, the names of all eight, and building any learner."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from sools.core import paper
from sools.core.functions import FunctionClass
from sools.core.learner import Learner
from sools.definition import tight

Built = TypeVar("Built")
Factory = Callable[..., Learner]
"""A learner's class, or anything that is called as one is: `factory(values, bound=, delta=)`."""


class KnownVariance(Learner):
    """Algorithm 1 with our tighter radius, given a `variance` σ² that no round's exceeds."""

    definition = tight.KnownVariance

    def __init__(
        self,
        values: ArrayLike | FunctionClass,
        bound: float,
        delta: float = 0.05,
        *,
        variance: float,
    ) -> None:
        super().__init__(values, bound, delta, variance=variance)


class EstimatedVariance(Learner):
    """Algorithm 1 with our tighter radius and estimate. All rounds must have the same variance."""

    definition = tight.EstimatedVariance


class UnknownVariance(Learner):
    """Algorithm 2 with our tighter radius. It assumes nothing about the variances."""

    definition = tight.UnknownVariance


class OptimisticLeastSquares(Learner):
    """Our baseline: one level, every round, and a radius that ignores the variance."""

    definition = tight.OptimisticLeastSquares


class Betting(UnknownVariance):
    """Our extension: the tighter Algorithm 2 at δ/2, and a wealth test at δ/2."""

    definition = tight.Betting


LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner
    for learner in (
        paper.KnownVariance,
        paper.EstimatedVariance,
        paper.UnknownVariance,
        KnownVariance,
        EstimatedVariance,
        UnknownVariance,
        OptimisticLeastSquares,
        Betting,
    )
}
"""By name: the paper's, then our tighter variants, the baseline and the extension."""


def named(name: str) -> type[Learner]:
    if name not in LEARNERS:
        raise ValueError(f"unknown algorithm {name!r:.60}: choose from {', '.join(LEARNERS)}")
    return LEARNERS[name]


def takes(factory: Callable[..., object], setting: str) -> bool:
    """Whether a factory is to be given `variance` or `constant`."""
    if isinstance(factory, partial):
        return setting not in factory.keywords and takes(factory.func, setting)
    parameters = inspect.signature(factory).parameters
    if setting in parameters:
        return True
    rules = getattr(factory, "definition", None)
    forwards = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return rules is not None and forwards and setting in {field.name for field in fields(rules)}


def build(
    factory: Callable[..., Built],
    values: ArrayLike | FunctionClass,
    bound: float,
    delta: float,
    variance: float | None = None,
    constant: float | None = None,
) -> Built:
    """A new learner. It sees `variance` and `constant` only if it takes them."""
    settings: dict[str, Any] = {}
    if takes(factory, "variance"):
        if variance is None:
            raise ValueError(f"{getattr(factory, 'name', 'this learner')} needs a variance")
        settings["variance"] = variance
    if constant is not None and takes(factory, "constant"):
        settings["constant"] = constant
    try:
        inspect.signature(factory).bind_partial(values, bound=bound, delta=delta)
    except TypeError:  # it has names of its own for them
        return factory(values, bound, delta, **settings)
    return factory(values, bound=bound, delta=delta, **settings)
