"""Upper bounds on the length of an independent sequence, by counting."""

import numpy as np

from sools.core import checks
from sools.core.checks import Floats, Indices
from sools.theory.eluder.gaps import Gaps, Work

RANGES = 32
"""The scales are bounded in this many runs of neighbours."""

LENIENT = 1 + checks.ROUNDING / 2
"""Half the margin of the search, so that rounding can only loosen a bound."""


def table_bound(table: Floats) -> int:
    """A bound for every scale, in time linear in the `[function, point]` table."""
    size, points = len(table), len(table.T)
    # No point and no pair serves twice.
    bound = min(points, size * (size - 1) // 2)
    if bound >= size:
        low, high = table.min(axis=0), table.max(axis=0)
        spreads = high - low
        if spreads.max() <= spreads.min() * LENIENT and ((table == low) | (table == high)).all():
            # With one size of gap, a pair must agree on all earlier points. So each step
            # splits a group of functions that agreed so far.
            return size - 1
    return bound


def scale_bounds(gaps: Gaps, known: int, work: Work) -> Indices:
    """A bound for each of `gaps.scales`, no worse than the `known` one."""
    bounds = np.full(len(gaps.scales), known)
    runs = np.array_split(np.arange(len(bounds)), min(RANGES, len(bounds)))
    if not work.spend(10 * gaps.sizes.size + len(runs) * (gaps.sizes.size + 10_000)):
        return bounds
    peaks, spreads = gaps.sizes.max(axis=0), gaps.sizes.max(axis=1)
    # Row k is each pair's least possible norm over k + 1 points.
    least_norms = np.hypot.accumulate(np.sort(gaps.sizes, axis=0)) * LENIENT
    for run in runs:
        low, high = gaps.scales[run[[0, -1]]]
        latest = 1 + (least_norms < np.minimum(peaks, high)).sum(axis=0)
        latest = np.sort(latest[peaks >= low])
        # Pairs up to the j-th fill at most latest[j] places, and the others one place each.
        places = (latest + np.arange(len(latest))[::-1]).min()
        bounds[run] = min(known, places, len(latest), (spreads >= low).sum())
    return bounds
