"""The reference at play on a script, with what it has itself forgotten."""

from collections import Counter

import numpy as np

from sools.core.checks import Floats
from sools.core.learners import Betting
from sools.oracle.cases import Case

Past = Counter[tuple[int, float, float]]  # rounds, by point, reward and width


class History:
    def __init__(self, case: Case) -> None:
        self.learner = case.header.learner()
        self.values = np.array(case.header.values)[:, :, 0]  # [function, point]
        self.past: Past = Counter()
        self.last_width = 0.0
        self.poorest = np.zeros(len(self.values))  # the least ln K so far
        self.best_was_dropped = False
        self.centres: dict[int, tuple[int, int]] = {}  # by level: the function, and since when

    def record(self, point_number: int, reward: float) -> None:
        learner = self.learner
        point = learner.survivors.at(point_number, 0)
        self.past[point_number, reward, point.width] += 1
        self.last_width = point.width
        learner.record(point, reward, point.width)
        indices = learner.survivors.indices
        for level, regression in learner.regressions.by_level.items():
            centre = indices.item(regression.centre)
            if level not in self.centres or self.centres[level][0] != centre:
                self.centres[level] = centre, learner.round
        if isinstance(learner, Betting):
            self.poorest[indices] = np.minimum(self.poorest[indices], learner.wealth.logs)

    def drop(self, positions: list[int]) -> None:
        losses = self.losses(self.past)[self.learner.survivors.indices]
        self.best_was_dropped |= losses.min() + 0.05 < np.delete(losses, positions).min(initial=1e9)
        self.learner.drop(positions)

    def admitted(self, level: int) -> Past:
        return Counter({k: n for k, n in self.past.items() if level in self.learner.filter(k[2])})

    def losses(self, past: Past) -> Floats:
        """Of every function of the class, dropped or not."""
        losses = np.zeros(len(self.values))
        for (point, reward, _), rounds in past.items():
            losses += rounds * (self.values[:, point] - reward) ** 2
        return losses

    def distances(self, past: Past, centre: int) -> Floats:
        """Of every function of the class, dropped or not."""
        distances = np.zeros(len(self.values))
        for (point, _, _), rounds in past.items():
            distances += rounds * (self.values[:, point] - self.values[centre, point]) ** 2
        return distances
