"""The record of a run: all that the invariants, the figures and a trace need."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sools.core.checks import Floats, Indices, Mask
from sools.core.functions import Table
from sools.core.learner import Learner
from sools.display import html_table, number
from sools.theory.assumptions import caveat
from sools.theory.points import Points


@dataclass(frozen=True)
class Change:
    """How G_t differs from G_{t−1}. Only a broken learner regains functions."""

    round: int
    dropped: Indices
    regained: Indices


@dataclass(frozen=True)
class Run:
    """T finished rounds and the sets G_1 … G_{T+1}. Entry t − 1 of an array is round t."""

    learner: Learner  # the one that kept the set
    sieved: bool
    points: Points  # the class's values at the contexts that `contexts` numbers
    truth: int | None
    means: Floats | None  # the true mean rewards, [context, action]
    misfit: float  # the least, over f, of the greatest |f − means|
    contexts: Indices
    actions: Indices
    choices: Indices  # what the learner would have played
    rewards: Floats
    widths: Floats
    bands: Indices  # the band in which the round counts, or 0
    radii: Floats  # of the governing level, in counted rounds
    lags: Indices  # the shrinking steps skipped since the last full one
    estimates: Floats  # σ̂_t² for t = 1 … T + 1, if the learner estimates σ²
    noise_variances: Floats  # σ_t², or NaN where it was not given
    changes: tuple[Change, ...]
    available: dict[int, list[int]]  # by round, where not all actions were on offer

    @property
    def rounds(self) -> int:
        return len(self.rewards)

    @property
    def features(self) -> Floats | None:
        """Of a linear class: `[context, action, feature]`."""
        rows, actions = self.points.rows, self.learner.functions.actions
        return None if self.points.weights is None else rows.reshape(-1, actions, rows.shape[1])

    @property
    def table(self) -> Table:
        """The class at the run's contexts. For a linear class this forms every value."""
        functions, rows, weights = self.learner.functions, self.points.rows, self.points.weights
        if isinstance(functions, Table):
            return functions
        values = rows.T if weights is None else weights @ rows.T
        return Table(values.reshape(functions.size, -1, functions.actions))

    def played(self) -> Indices:
        """The number of each round's point z_t."""
        return self.contexts * self.learner.functions.actions + self.actions

    def stale(self) -> Mask:
        """The lazy rounds: those whose shrinking step was skipped."""
        return self.lags > 0

    def variances(self) -> Floats:
        """σ_t², or the greatest possible, B², where it was not given."""
        return np.nan_to_num(self.noise_variances, nan=self.learner.bound**2)

    def regrets(self) -> Floats:
        """Each round's regret against the true means."""
        means = self._known_means()
        regrets: Floats = self._best_on_offer(means) - means[self.contexts, self.actions]
        return regrets

    def worst_regret(self) -> float:
        """The regret of playing the worst action on offer in every round."""
        means = self._known_means()
        return float((self._best_on_offer(means) + self._best_on_offer(-means)).sum())

    def sets(self) -> Iterator[tuple[slice, Mask]]:
        """Each stretch of entries over which G_t stands still, with G_t as a mask of the class."""
        members, start = np.ones(self.learner.functions.size, dtype=bool), 0
        for change in self.changes:
            yield slice(start, change.round - 1), members.copy()
            members[change.dropped], members[change.regained] = False, True
            start = change.round - 1
        yield slice(start, self.rounds + 1), members

    def set_sizes(self) -> Indices:
        """|G_t| for t = 1 … T + 1."""
        return np.concatenate([np.full(s.stop - s.start, G.sum()) for s, G in self.sets()])

    def covered(self) -> Mask:
        """Whether the true function is in G_t, for t = 1 … T + 1."""
        if self.truth is None:
            raise ValueError("coverage needs the index of the true function")
        return np.concatenate([np.full(s.stop - s.start, G[self.truth]) for s, G in self.sets()])

    def _known_means(self) -> Floats:
        if self.means is None:
            raise ValueError("regret needs the index of the true function, or the true means")
        return self.means

    def _best_on_offer(self, means: Floats) -> Floats:
        best: Floats = means.max(axis=1)[self.contexts]
        for t, offered in self.available.items():
            best[t - 1] = means[self.contexts[t - 1], offered].max()
        return best

    def _summary(self) -> dict[str, str]:
        summary = {
            "learner": self.learner.name + ", sieved" * self.sieved,
            "rounds": f"{self.rounds:,}",
            "Σω": number(self.widths.sum()),
            "survivors": f"{self.set_sizes()[-1]:,} of {self.learner.functions.size:,}",
            "regret": "" if self.means is None else number(self.regrets().sum()),
            "caveat:": caveat(self),
        }
        return {key: text for key, text in summary.items() if text}

    def __repr__(self) -> str:
        return f"<Run: {'; '.join(f'{key} {text}' for key, text in self._summary().items())}>"

    def _repr_html_(self) -> str:
        summary = self._summary()
        return html_table(summary, [summary.values()])
