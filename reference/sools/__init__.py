"""Second-order optimistic least squares for contextual bandits (Pacchiano, ICLR 2025)."""

import importlib
from typing import TYPE_CHECKING

from sools import theory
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
from sools.theory.eluder import eluder_dimension

if TYPE_CHECKING:
    from sools import oracle, simulation, strategies, testing
else:

    def __getattr__(name: str) -> object:
        # Loaded on use, since Hypothesis is slow to import.
        if name in ("oracle", "simulation", "strategies", "testing"):
            return importlib.import_module(f"sools.{name}")
        raise AttributeError(f"module 'sools' has no attribute {name!r}")


__all__ = [
    "Betting",
    "EmptyConfidenceSet",
    "EstimatedVariance",
    "FunctionClass",
    "KnownVariance",
    "Learner",
    "OptimisticLeastSquares",
    "UnknownVariance",
    "eluder_dimension",
    "oracle",
    "simulation",
    "strategies",
    "testing",
    "theory",
]
