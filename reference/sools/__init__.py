"""Second-order optimistic least squares for contextual bandits (Pacchiano, ICLR 2025)."""

import importlib
from typing import TYPE_CHECKING

from sools import paper
from sools.core.functions import FunctionClass
from sools.core.learner import EmptyConfidenceSet, Learner
from sools.core.learners import (
    Betting,
    EstimatedVariance,
    KnownVariance,
    OptimisticLeastSquares,
    UnknownVariance,
)
from sools.core.sieve import Sieved

if TYPE_CHECKING:
    from sools import oracle, simulation, strategies, testing, theory
    from sools.explanation import explain
    from sools.theory.eluder import eluder_dimension
else:

    def __getattr__(name: str) -> object:
        # Loaded on use, since Hypothesis is slow to import.
        if name in ("oracle", "simulation", "strategies", "testing", "theory"):
            return importlib.import_module(f"sools.{name}")
        if name == "eluder_dimension":
            return importlib.import_module("sools.theory.eluder").eluder_dimension
        if name == "explain":
            return importlib.import_module("sools.explanation").explain
        raise AttributeError(f"module 'sools' has no attribute {name!r}")


__all__ = [
    "Betting",
    "EmptyConfidenceSet",
    "EstimatedVariance",
    "FunctionClass",
    "KnownVariance",
    "Learner",
    "OptimisticLeastSquares",
    "Sieved",
    "UnknownVariance",
    "eluder_dimension",
    "explain",
    "oracle",
    "paper",
    "simulation",
    "strategies",
    "testing",
    "theory",
]
