"""The chain argument, run on a record: why a band can hold only so many rounds.

Each counted round has a pair of survivors that attains its width. The round joins the first chain
of its band on whose points that pair is at most τ_i apart. Every chain is then τ_i-independent,
and a round cannot pass more chains than its radius pays for.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from sools.core.checks import ROUNDING, Floats, Indices
from sools.theory.bounds import chain_ratio
from sools.theory.eluder import Step
from sools.theory.points import Points
from sools.theory.run import Run

CACHED_GAPS = 10**7
FEW_CHAINS = 64  # are asked one at a time. If they refuse, it is quicker to ask all at once


@dataclass(frozen=True)
class Chains:
    """One band's counted rounds, sorted into chains."""

    band: int
    entries: Indices  # t − 1 of each counted round
    numbers: Indices  # the chain that it joined, from 1
    limits: Floats  # the last chain that it may join: max(1, ⌈4β/τ_i²⌉), unless it is lazy
    lengths: Indices  # that chain's length with it
    witness: tuple[Step, ...]  # τ_i-independent, so e(τ_i) is at least its length

    @property
    def counts(self) -> Floats:
        """Theorem 2's bound on n_i after each round, with the longest chain for e(τ_i)."""
        with np.errstate(over="ignore"):
            return np.maximum.accumulate(self.limits) * np.maximum.accumulate(self.lengths)


def chains_by_band(run: Run) -> list[Chains]:
    """The chains of each band in which a round was counted, widest band first."""
    points = run.played()
    pairs, gaps = _widest_pairs(run, points)
    result = []
    for band in np.unique(run.bands[run.bands > 0]).tolist():
        entries = (run.bands == band).nonzero()[0]
        tau = run.learner.rules.tau(band)
        numbers, lengths = _first_fit(run.points, points[entries], pairs[entries], tau * tau)
        # A gap within rounding of τ_i is in the band, but the eluder dimension counts it as τ_i.
        clear = gaps[entries] > tau * (1 + ROUNDING)
        longest = np.bincount(numbers, clear).argmax()
        witness = tuple(
            Step(int(run.contexts[entry]), int(run.actions[entry]), *pairs[entry].tolist())
            for entry in entries[clear & (numbers == longest)]
        )
        # No radius has paid for the rounds since the last full step, and each may close a chain.
        unpaid = np.arange(len(entries)) - entries.searchsorted(entries - run.lags[entries])
        with np.errstate(over="ignore"):
            limits = np.maximum(1, np.ceil(run.radii[entries] * chain_ratio(1, tau))) + unpaid
        result.append(Chains(band, entries, numbers + 1, limits, lengths, witness))
    return result


def _widest_pairs(run: Run, points: Indices) -> tuple[Indices, Floats]:
    """For each counted round, the highest and the lowest survivor at its point, and their gap."""
    pairs, gaps = np.zeros((run.rounds, 2), dtype=np.intp), np.zeros(run.rounds)
    for stretch, members in run.sets():
        entries = stretch.start + run.bands[stretch].nonzero()[0]
        if len(entries):
            distinct, which = np.unique(points[entries], return_inverse=True)
            functions = members.nonzero()[0]
            found = [
                (values.argmax(axis=1), values.argmin(axis=1), np.ptp(values, axis=1))
                for _, values in run.points.blocks(distinct, functions)
            ]
            highest, lowest, spreads = (np.concatenate(x)[which] for x in zip(*found, strict=True))
            pairs[entries], gaps[entries] = functions[np.column_stack([highest, lowest])], spreads
    return pairs, gaps


def _first_fit(values: Points, points: Indices, pairs: Indices, room: float) -> Indices:
    """Two rows: each round's chain, from 0, and that chain's length with it."""
    distinct, points = np.unique(points, return_inverse=True)
    chains: list[list[int]] = [[]]  # the last is always empty, so some chain accepts
    numbers, lengths = found = np.empty((2, len(points)), dtype=np.intp)
    # Chains only grow, so one that has refused a pair need never be asked again.
    first_open: dict[tuple[int, ...], int] = {}

    @lru_cache(CACHED_GAPS // len(distinct))
    def squared_gaps(f: int, g: int) -> Any:
        return np.square(values.of(f, distinct) - values.of(g, distinct)).data  # quick to index

    rounds = zip(points.tolist(), map(tuple, pairs.tolist()), strict=True)
    for entry, (point, pair) in enumerate(rounds):
        gaps, start = squared_gaps(*pair), first_open.get(pair, 0)
        for number in range(start, start + FEW_CHAINS):
            load = 0.0
            for earlier in chains[number]:  # quicker than `sum` on chains this short
                load += gaps[earlier]
            if load <= room:
                break
        else:
            loads = np.bincount(numbers[:entry], np.take(gaps, points[:entry]), len(chains))
            number = int((loads <= room).argmax())
        chains[number].append(point)
        if chains[-1]:
            chains.append([])
        numbers[entry] = first_open[pair] = number
        lengths[entry] = len(chains[number])
    return found
