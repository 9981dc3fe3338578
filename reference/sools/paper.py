"""The paper's three learners, with the radii that it states. `definition.paper` defines them."""

from sools.core.paper import EstimatedVariance, KnownVariance, UnknownVariance

__all__ = ["EstimatedVariance", "KnownVariance", "UnknownVariance"]
