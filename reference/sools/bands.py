"""A width's band, computed without rounding."""

import math

LEVELS = 64
"""Level i becomes active after round 2^(i−1), so no run reaches this one."""


def band(width: float, bound: float) -> int:
    """The i ≥ 1 with τ_i < ω ≤ τ_{i−1}, or `LEVELS` if ω is 0 or under every threshold."""
    if width == 0:
        return LEVELS
    # A logarithm would round; exponents and mantissas compare exactly.
    width_mantissa, width_exponent = math.frexp(width)
    bound_mantissa, bound_exponent = math.frexp(bound)
    level = bound_exponent - width_exponent + (width_mantissa <= bound_mantissa)
    return level if level < LEVELS else LEVELS
