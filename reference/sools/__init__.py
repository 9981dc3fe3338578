"""Second-order optimistic least squares for contextual bandits (Pacchiano, ICLR 2025)."""

from sools.core.functions import FunctionClass
from sools.core.learners import (
    Betting,
    EstimatedVariance,
    KnownVariance,
    OptimisticLeastSquares,
    UnknownVariance,
)
from sools.core.optimism import Learner
from sools.core.survivors import EmptyConfidenceSet

__all__ = [
    "Betting",
    "EmptyConfidenceSet",
    "EstimatedVariance",
    "FunctionClass",
    "KnownVariance",
    "Learner",
    "OptimisticLeastSquares",
    "UnknownVariance",
]
