"""The chain argument, run on a record: why a band can hold only so many rounds.

Each counted round has a pair of survivors that attains its width. The round joins the first chain
of its band on whose points that pair is at most τ_i apart. Every chain is then τ_i-independent,
and a round cannot pass more chains than its radius pays for.
"""

from dataclasses import dataclass

import numpy as np

from sools.core.checks import ROUNDING, Floats, Indices
from sools.core.levels import threshold
from sools.theory.eluder import Step
from sools.theory.record import Run

CACHED_GAPS = 10**6


@dataclass(frozen=True)
class Chains:
    """One band's counted rounds, sorted into chains."""

    band: int
    entries: Indices  # t − 1 of each counted round
    numbers: Indices  # the chain that it joined, from 1
    lengths: Indices  # that chain's length with it
    witness: tuple[Step, ...]  # τ_i-independent, so e(τ_i) is at least its length


def chains_by_band(run: Run) -> list[Chains]:
    """The chains of each band in which a round was counted, widest band first."""
    points = run.contexts * run.table.actions + run.actions
    pairs = _widest_pairs(run, points)
    result = []
    for band in np.unique(run.bands[run.bands > 0]).tolist():
        entries = (run.bands == band).nonzero()[0]
        tau = threshold(band, run.learner.bound)
        numbers, lengths = _first_fit(run.table.rows, points[entries], pairs[entries], tau * tau)
        # A gap within rounding of τ_i is in the band, but the eluder dimension counts it as τ_i.
        highest, lowest = run.table.rows[points[entries], pairs[entries].T]
        clear = highest - lowest > tau * (1 + ROUNDING)
        longest = np.bincount(numbers, clear).argmax()
        witness = tuple(
            Step(int(run.contexts[entry]), int(run.actions[entry]), *pairs[entry].tolist())
            for entry in entries[clear & (numbers == longest)]
        )
        result.append(Chains(band, entries, numbers + 1, lengths, witness))
    return result


def _widest_pairs(run: Run, points: Indices) -> Indices:
    """For each round, the survivors with the highest and the lowest value at its point."""
    pairs = np.zeros((run.rounds, 2), dtype=np.intp)
    for stretch, members in run.sets():
        if len(points[stretch]):
            distinct, which = np.unique(points[stretch], return_inverse=True)
            indices = members.nonzero()[0]
            values = run.table.rows.take(distinct[:, None] * run.table.size + indices)
            pairs[stretch, 0] = indices[values.argmax(axis=1)][which]
            pairs[stretch, 1] = indices[values.argmin(axis=1)][which]
    return pairs


def _first_fit(
    rows: Floats, points: Indices, pairs: Indices, room: float
) -> tuple[Indices, Indices]:
    """For each round, its chain (from 0) and that chain's new length."""
    distinct, points = np.unique(points, return_inverse=True)
    chains: list[list[int]] = [[]]  # the last is always empty, so some chain accepts
    numbers = np.empty(len(points), dtype=np.intp)
    lengths: list[int] = []
    # Chains only grow, so one that has refused a pair need never be asked again.
    first_open: dict[tuple[int, int], int] = {}
    squared_gaps: dict[tuple[int, int], list[float]] = {}
    for entry, (point, pair) in enumerate(
        zip(points.tolist(), zip(*pairs.T.tolist(), strict=True), strict=True)
    ):
        if pair not in squared_gaps:
            if len(squared_gaps) * len(distinct) > CACHED_GAPS:
                squared_gaps.clear()
            gaps = np.square(rows[distinct, pair[0]] - rows[distinct, pair[1]])
            loads = np.bincount(numbers[:entry], gaps[points[:entry]], len(chains))
            squared_gaps[pair], first_open[pair] = gaps.tolist(), int((loads > room).argmin())
        number, gap_at = first_open[pair], squared_gaps[pair]
        while True:
            load = 0.0
            for earlier in chains[number]:
                load += gap_at[earlier]
            if load <= room:
                break
            number += 1
        chains[number].append(point)
        if chains[-1]:
            chains.append([])
        numbers[entry] = first_open[pair] = number
        lengths.append(len(chains[number]))
    return numbers, np.array(lengths, dtype=np.intp)
