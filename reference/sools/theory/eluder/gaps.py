"""What the searches for the eluder dimension work on: the gaps |f − f'|(z) of pairs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from sools.core import checks
from sools.core.checks import Floats, Indices

MARGIN = 1 + checks.ROUNDING
"""A gap exceeds x only if it exceeds x times this."""

MOST_GAPS = 2**21
"""The most gaps held at once."""

GAP_COST = 40
"""The work of forming one gap and sorting it."""

Path = list[tuple[int, int]]
"""An independent sequence, as (point, pair) in the numbering of a `Gaps`."""


@dataclass
class Work:
    """What is left of a budget. A unit is about one array element touched."""

    left: int

    def spend(self, units: int) -> bool:
        """Pay for a step, or say that it cannot be paid for."""
        if units > self.left:
            return False
        self.left -= units
        return True


@dataclass(frozen=True)
class Gaps:
    """The gaps of some pairs at some points, and the scales g worth trying."""

    sizes: Floats  # [point, pair]
    points: Indices
    pairs: Indices  # [pair, 2]
    scales: Floats  # the distinct gaps above ε, ascending
    complete: bool  # nothing that could serve is left out


def distinct(rows: Iterable[Floats]) -> Indices:
    """Where each different row first occurs. Keeping digests saves a copy of the rows."""
    first: dict[bytes, int] = {}
    for number, row in enumerate(rows):
        first.setdefault(sha256(row.tobytes()).digest(), number)
    return np.fromiter(first.values(), np.intp)


def gaps_of(table: Floats, epsilon: float, work: Work) -> Gaps:
    """All gaps of a `[function, point]` table if they fit, or else a promising part of them."""
    size, count = table.shape
    all_pairs = size * (size - 1) // 2
    room = max(1, min(MOST_GAPS, work.left // (2 * GAP_COST)))
    widest = np.argsort(-np.ptp(table, axis=0), kind="stable")
    points = np.sort(widest[: max(room // all_pairs, math.isqrt(room))])
    table = table.take(points, axis=1)
    if all_pairs * len(points) <= room:
        pairs = np.column_stack(np.triu_indices(size, 1))
    else:
        pairs = _peaked_pairs(table, epsilon, room // len(points), work)
    sizes = np.abs(table[pairs[:, 0]] - table[pairs[:, 1]])
    work.spend(GAP_COST * sizes.size)
    useful = np.flatnonzero(sizes.max(axis=1) > epsilon * MARGIN)
    useful = useful[distinct(sizes[useful])]
    sizes = np.ascontiguousarray(sizes[useful].T)
    scales = np.unique(sizes[sizes > epsilon * MARGIN])
    return Gaps(sizes, points, pairs[useful], scales, all_pairs * count <= room)


def _peaked_pairs(table: Floats, epsilon: float, most: int, work: Work) -> Indices:
    """Pairs that differ mainly at one point, since those can serve late in a sequence.

    Anchors spread over the class are each compared with every function.
    """
    size, count = table.shape
    anchors = min(size, 1 + work.left // 4 // (5 * size * (count + 20) + 10_000))
    work.spend(anchors * (5 * size * (count + 20) + 10_000))
    share = min(size, -(-most // anchors))
    chosen = []
    for anchor in np.arange(anchors) * size // anchors:
        blocks = np.array_split(table, 1 + table.size // 2**16)
        flatness = np.concatenate([_flatness(rows - table[anchor], epsilon) for rows in blocks])
        # Ties go to the functions just after the anchor, so that anchors differ in partners.
        partners = (anchor + np.argsort(np.roll(flatness, -anchor), kind="stable")[:share]) % size
        chosen.append(np.column_stack([np.full(share, anchor), partners]))
    return np.stack(chosen, axis=1).reshape(-1, 2)[:most]


def _flatness(differences: Floats, epsilon: float) -> Floats:
    """Each row's sum of squares over its largest square; infinite if no gap exceeds ε."""
    peaks = np.abs(differences).max(axis=1)
    shapes = differences / np.where(peaks > 0, peaks, 1)[:, None]
    return np.where(peaks > epsilon * MARGIN, np.einsum("ij,ij->i", shapes, shapes), np.inf)
