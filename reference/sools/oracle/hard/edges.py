"""Knife edges: values of δ at which a drop only just happens, so that any small error shows."""

import math
from itertools import zip_longest

from sools.oracle.cases import Case

PRECISION = 1e-7  # of ln δ


def edge(case: Case) -> tuple[float, int] | None:
    """The δ, below the case's own, at which its drops first change, and the updates before that."""
    drops = list(case.drops())

    def first_change(log_delta: float) -> int | None:
        for own, other in zip_longest(drops, case.with_header(delta=math.exp(log_delta)).drops()):
            if own != other:
                return min(change[0] for change in (own, other) if change)
        return None

    same, step = math.log(case.header.delta), 0.05
    while (updates := first_change(same - step)) is None:
        if step > 3:
            return None
        same, step = same - step, step * 4
    while step > PRECISION:
        step /= 2
        if (change := first_change(same - step)) is None:
            same -= step
        else:
            updates = change
    return math.exp(same), updates


def both_sides(case: Case, delta: float, tolerance: float) -> list[Case]:
    """The case just above and just below an edge, by a little more than the tolerance hides."""
    margin = min(max(1e-6, 150 * tolerance), 1)
    deltas = min(delta * math.exp(margin), 0.999), delta * math.exp(-margin)
    return [case.with_header(delta=side) for side in deltas]
