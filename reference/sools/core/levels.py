"""Thresholds, the deepest level and bands."""

from sools.definition.notation import deepest_level, threshold
from sools.engine.bands import LEVELS, band

__all__ = ["LEVELS", "band", "deepest_level", "threshold"]
