"""The record of a run: all that the invariants, the figures and a trace need."""

import math
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sools.core import checks
from sools.core.checks import Floats, Indices, Mask
from sools.core.functions import Table
from sools.core.learner import Learner
from sools.core.learners import CommonVariance
from sools.core.levels import band, deepest_level


@dataclass(frozen=True)
class Change:
    """How G_t differs from G_{t−1}. Only a broken learner regains functions."""

    round: int
    dropped: Indices
    regained: Indices


@dataclass(frozen=True)
class Run:
    """T finished rounds and the sets G_1 … G_{T+1}. Entry t − 1 of an array is round t."""

    learner: Learner  # the recorded learner itself, for its name and constants
    table: Table
    truth: int | None
    contexts: Indices
    actions: Indices
    choices: Indices  # what the learner would have played
    rewards: Floats
    widths: Floats
    bands: Indices  # the band in which the round counts, or 0
    radii: Floats  # of the governing level, in counted rounds
    learner_variances: Floats  # the σ² in Algorithm 1's radius; otherwise NaN
    noise_variances: Floats  # σ_t², or NaN where it was not given
    changes: tuple[Change, ...]
    available: dict[int, list[int]]  # by round, where not all actions were on offer

    @property
    def rounds(self) -> int:
        return len(self.rewards)

    def regrets(self) -> Floats:
        """Each round's regret against the true function."""
        if self.truth is None:
            raise ValueError("regret needs the index of the true function")
        means = self.table.values[self.truth]
        best: Floats = means.max(axis=1)[self.contexts]
        for round_number, offered in self.available.items():
            best[round_number - 1] = means[self.contexts[round_number - 1], offered].max()
        best -= means[self.contexts, self.actions]
        return best

    def sets(self) -> Iterator[tuple[slice, Mask]]:
        """Each stretch of entries over which G_t stands still, with G_t as a mask of the class."""
        members, start = np.ones(self.table.size, dtype=bool), 0
        for change in self.changes:
            yield slice(start, change.round - 1), members.copy()
            members[change.dropped], members[change.regained] = False, True
            start = change.round - 1
        yield slice(start, self.rounds + 1), members

    def set_sizes(self) -> Indices:
        """|G_t| for t = 1 … T + 1."""
        steps = np.zeros(self.rounds + 1, dtype=np.intp)
        steps[0] = self.table.size
        for change in self.changes:
            steps[change.round - 1] = len(change.regained) - len(change.dropped)
        return steps.cumsum()

    def covered(self) -> Mask:
        """Whether the true function is in G_t, for t = 1 … T + 1."""
        if self.truth is None:
            raise ValueError("coverage needs the index of the true function")
        covered = np.empty(self.rounds + 1, dtype=bool)
        for stretch, members in self.sets():
            covered[stretch] = members[self.truth]
        return covered


class Recorder:
    """Passes rounds to a new learner, and keeps what the guarantees speak of.

    For a class of callables it stores every value at every context seen, and the run's contexts
    are then the rows of that table. Contexts with the same values share a row.
    """

    def __init__(self, learner: Learner, truth: int | None = None) -> None:
        if not isinstance(learner, Learner):
            raise TypeError(f"a recorder needs a sools learner, not {learner!r:.40}")
        if learner.round != 1 or len(learner.survivors.indices) != learner.functions.size:
            raise ValueError("a recording must start before the learner's first update")
        self.learner = learner
        self.truth = None if truth is None else checks.index(truth, learner.functions.size, "truth")
        self._table = learner.functions if isinstance(learner.functions, Table) else None
        self._estimator = learner if isinstance(learner, CommonVariance) else None
        self._seen: dict[bytes, int] = {}
        self._round, self._survivors = 1, learner.survivors
        self._rows = array("d")
        self._changes: list[Change] = []
        self._available: dict[int, list[int]] = {}

    def update(
        self,
        context: Any,
        action: int,
        reward: float,
        variance: float | None = None,
        available: Iterable[int] | None = None,
    ) -> None:
        """Call in place of the learner's `update`. `variance` is the round's true σ_t²."""
        learner = self.learner
        before, round_number = self._survivors, self._round
        if learner.round != round_number or learner.survivors is not before:
            raise ValueError("the learner was updated without the recorder, so a round is missing")
        noise = math.nan if variance is None else checks.variance(variance)
        offered = None
        if available is not None:
            offered = checks.available(available, learner.functions.actions)
            if checks.index(action, learner.functions.actions, "action") not in offered:
                raise ValueError(f"action {action} is not among the available {offered}")
        choice = learner.act(context, offered)
        width = learner.width(context, action)
        counted, radius = self._governed(width) if width else (0, 0.0)
        assumed = self._estimator.variance if self._estimator else math.nan

        learner.update(context, action, reward)

        self._round, self._survivors = round_number + 1, learner.survivors
        if self._table is None:
            values = learner.functions.at(context).tobytes()
            context = self._seen.setdefault(values, len(self._seen))
        row = context, action, choice, counted, reward, width, radius, assumed, noise
        self._rows.extend(row)
        if offered is not None:
            self._available[round_number] = offered
        if learner.survivors is not before:
            self._note_change(round_number + 1, before.indices, learner.survivors.indices)

    def finish(self) -> Run:
        """The run so far."""
        if not self._rows:
            raise ValueError("the run has no rounds")
        columns = np.array(self._rows).reshape(-1, 9).T
        contexts, actions, choices, bands = columns[:4].astype(np.intp)
        rewards, widths, radii, assumed, noise = columns[4:]
        table = self._table or self._table_of_seen()
        return Run(
            self.learner, table, self.truth, contexts, actions, choices, rewards, widths, bands,
            radii, assumed, noise, tuple(self._changes), dict(self._available),
        )  # fmt: skip

    def _table_of_seen(self) -> Table:
        shape = len(self._seen), self.learner.functions.actions, -1
        return Table(np.frombuffer(b"".join(self._seen)).reshape(shape).transpose(2, 0, 1))

    def _governed(self, width: float) -> tuple[int, float]:
        """The band in which a round counts and the radius that governs it, or zeros."""
        learner = self.learner
        own_band = band(width, learner.bound)
        level = learner.governing_level(own_band)
        # Asking the learner means that one which neglects a level overdraws the remainder H.
        if 1 <= own_band <= deepest_level(learner.round) and level in learner.active_levels():
            return own_band, learner.radius(level)
        return 0, 0.0

    def _note_change(self, round_number: int, before: Indices, after: Indices) -> None:
        step = np.zeros(self.learner.functions.size, dtype=np.int8)
        step[before] -= 1
        step[after] += 1
        if step.any():
            dropped, regained = (step < 0).nonzero()[0], (step > 0).nonzero()[0]
            self._changes.append(Change(round_number, dropped, regained))
