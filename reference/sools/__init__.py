"""Second-order optimistic least squares for contextual bandits (Pacchiano, ICLR 2025)."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sools import definition, oracle, paper, simulation, strategies, testing, theory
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
    from sools.explanation import explain
    from sools.theory.eluder import eluder_dimension
else:
    # Loaded on use, so that a command handles Ctrl-C before it waits for numpy.
    _HOMES = {
        "EmptyConfidenceSet": "core.learner",
        "Sieved": "core.sieve",
        "eluder_dimension": "theory.eluder",
        "explain": "explanation",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'sools' has no attribute {name!r}")
        learners = importlib.import_module("sools.core.learners")  # and all of `definition`
        if name in _HOMES:
            found = getattr(importlib.import_module(f"sools.{_HOMES[name]}"), name)
        elif name.islower():
            found = importlib.import_module(f"sools.{name}")
        else:
            found = getattr(learners, name)
        return globals().setdefault(name, found)

    def __dir__() -> list[str]:
        return __all__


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
    "definition",
    "eluder_dimension",
    "explain",
    "oracle",
    "paper",
    "simulation",
    "strategies",
    "testing",
    "theory",
]
