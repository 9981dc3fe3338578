"""The exhaustive search for the longest independent sequence, at all scales at once.

At scale g, a point may come next if some pair has a gap of at least g there, and a norm below g
over the earlier points. That depends on their set and not on their order, so the search goes
through sets by size, and keeps for each the scales at which it can be put in order.
"""

from dataclasses import dataclass, field

import numpy as np

from sools.core.checks import Floats, Indices
from sools.theory.eluder.gaps import MARGIN, Path, Work

MOST_CELLS = 2**22
"""The most norms held for the sets of one size, and the most (point, scale) tried at once."""


@dataclass
class _State:
    """Sets of points that leave every pair with the same norm, and so have the same future."""

    points: int  # one of the sets, a bit a point
    scales: int = 0  # a bit a scale
    sources: list[tuple["_State", int, int]] = field(default_factory=list)  # state, point, scales


def visit_cost(points: int, pairs: int, scales: int) -> int:
    """The work of finding which points may follow one set."""
    return points * (2 * pairs + scales + 1_000) + 4 * scales + 10 * pairs + 20_000


def set_cost(pairs: int) -> int:
    """The work of finding the norms over one set."""
    return 8 * pairs + 3_000


def longest_path(
    sizes: Floats, scales: Floats, known: int, limit: int, work: Work
) -> tuple[Path, int]:
    """A longest sequence if one has more than `known` steps, and a bound of at most `limit`.

    If the work runs out, the sequence is the longest so far and the bound is still true.
    """
    if len(sizes) * len(scales) > MOST_CELLS:
        return [], limit
    cost = visit_cost(len(sizes), sizes.shape[1], len(scales))
    peaks = sizes.max(axis=0)
    layer = {np.zeros(len(peaks)).tobytes(): _State(0, (1 << len(scales)) - 1)}
    best: Path = []
    length = 0
    while layer and known < limit:
        by_norms: dict[bytes, _State] = {}
        by_points: dict[int, _State] = {}
        reach = known
        for key, state in layer.items():
            if len(by_norms) * len(peaks) > MOST_CELLS or not work.spend(cost):
                return best, limit
            norms = np.frombuffer(key)
            moves, more = _moves(sizes, peaks, scales, norms, state.scales, known - length)
            reach = max(reach, length + more)
            for point, allowed in moves:
                points = state.points | 1 << point
                if points not in by_points:
                    if not work.spend(set_cost(len(peaks))):
                        return best, limit
                    after = np.hypot(norms, sizes[point])
                    after[after * MARGIN >= peaks] = np.inf  # spent pairs are all alike
                    by_points[points] = by_norms.setdefault(after.tobytes(), _State(points))
                child = by_points[points]
                if allowed & ~child.scales:
                    child.sources.append((state, point, allowed))
                    child.scales |= allowed
        layer, length, limit = by_norms, length + 1, min(limit, reach)
        if layer and length > known:
            best, known = _path(sizes, scales, next(iter(layer.values()))), length
    return best, limit


def _moves(
    sizes: Floats, peaks: Floats, scales: Floats, norms: Floats, bits: int, needed: int
) -> tuple[list[tuple[int, int]], int]:
    """Each next point with its scales, and a bound on the steps that can follow.

    Scales that cannot give more than `needed` further steps are left out.
    """
    live = _unpacked(bits, len(scales))
    tried = scales[live]
    order = np.argsort(norms)[: np.isfinite(norms).sum()]
    close = np.searchsorted(norms[order] * MARGIN, tried)  # how many pairs have a norm below g
    widest = np.zeros((len(sizes), len(order) + 1))
    np.maximum.accumulate(sizes.take(order, axis=1), axis=1, out=widest[:, 1:])
    allowed = widest.take(close, axis=1) >= tried
    # Norms only grow, so a point or pair that cannot serve now never will.
    pairs = close - np.searchsorted(np.sort(peaks[order]), tried)
    more = np.minimum(allowed.sum(axis=0), pairs)
    allowed &= more > needed
    moves = []
    row = np.zeros(len(scales), dtype=bool)
    for point in np.flatnonzero(allowed.any(axis=1)).tolist():
        row[live] = allowed[point]
        moves.append((point, int.from_bytes(np.packbits(row, bitorder="little"), "little")))
    return moves, int(more.max())


def _unpacked(bits: int, count: int) -> Indices:
    """The positions of the set bits, among `count`."""
    packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), dtype=np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little").view(bool))


def _path(sizes: Floats, scales: Floats, state: _State) -> Path:
    """A sequence that leads to the state, at the largest of its scales."""
    scale = state.scales.bit_length() - 1
    points: list[int] = []
    while state.sources:
        state, point, _ = next(source for source in state.sources if source[2] >> scale & 1)
        points.append(point)
    path: Path = []
    norms = np.zeros(sizes.shape[1])
    for point in reversed(points):
        path.append((point, int(np.where(sizes[point] >= scales[scale], norms, np.inf).argmin())))
        norms = np.hypot(norms, sizes[point])
    return path
