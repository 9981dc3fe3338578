"""The paper's three learners."""

from numpy.typing import ArrayLike

from sools.core.functions import FunctionClass
from sools.core.learner import Learner
from sools.definition import paper


class KnownVariance(Learner):
    """Algorithm 1, given a `variance` σ² that no round's variance exceeds."""

    definition = paper.KnownVariance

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
    """Algorithm 1 with an estimate for σ², which must be the same in every round.

    `constant` is the estimate's C, which the paper leaves open. Under 32/5 nothing is proved.
    """

    definition = paper.EstimatedVariance

    def __init__(
        self,
        values: ArrayLike | FunctionClass,
        bound: float,
        delta: float = 0.05,
        *,
        constant: float = definition.least_constant,
    ) -> None:
        super().__init__(values, bound, delta, constant=constant)


class UnknownVariance(Learner):
    """Algorithm 2. It assumes nothing about the variances.

    `constant` is the radius's C′, which the paper leaves open. Under 8 nothing is proved.
    """

    definition = paper.UnknownVariance

    def __init__(
        self,
        values: ArrayLike | FunctionClass,
        bound: float,
        delta: float = 0.05,
        *,
        constant: float = definition.least_constant,
    ) -> None:
        super().__init__(values, bound, delta, constant=constant)
