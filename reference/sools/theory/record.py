"""Recording a run as it is played."""

import math
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sools.bands import band
from sools.core import checks
from sools.core.learner import Learner
from sools.core.sieve import Sieved
from sools.definition.notation import deepest_level
from sools.theory.assumptions import closest
from sools.theory.points import Points
from sools.theory.run import Change, Run

WHOLES = "contexts", "actions", "choices", "bands", "lags"
REALS = "rewards", "widths", "radii", "noise_variances"


class Recorder:
    """Passes rounds to a new learner, sieved or not, and keeps what the guarantees speak of.

    `truth` is the index of f*. In its place, `means[context][action]` gives true mean rewards that
    need not be in the class, which must then be a table.
    """

    def __init__(
        self, learner: Learner | Sieved, truth: int | None = None, *, means: ArrayLike | None = None
    ) -> None:
        self.player = learner
        self.learner = learner = learner.learner if isinstance(learner, Sieved) else learner
        if not isinstance(learner, Learner):
            raise TypeError(f"a recorder needs a sools learner, not {learner!r:.40}")
        self._functions = functions = learner.functions
        if learner.round != 1 or len(learner.members) != functions.size:
            raise ValueError("a recording must start before the learner's first update")
        if truth is not None and means is not None:
            raise ValueError("give either the index of the true function or the means, not both")
        self.truth = None if truth is None else checks.index(truth, functions.size, "truth")
        self._means = None if means is None else checks.reals(means, "means")
        self._misfit = 0.0
        if self._means is not None:
            self.truth, self._misfit = closest(functions, self._means, learner.bound)
        self._round, self._members, self._lag = 1, learner.members, 0
        self._rows, self._estimates = array("d"), array("d", [learner.variance])
        self._seen: dict[bytes, int] = {}  # the contexts of a class that does not number them
        self._changes: list[Change] = []
        self._available: dict[int, list[int]] = {}
        self._radii: dict[int, float] = {}  # of a lazy learner's last full step

    def update(
        self,
        context: Any,
        action: int,
        reward: float,
        variance: float | None = None,
        available: Iterable[int] | None = None,
        choice: int | None = None,
    ) -> None:
        """Call in place of the learner's `update`. `variance` is the round's true σ_t².

        `choice` is what `act` gave in this round. Without it, the learner is asked again.
        """
        learner, player, functions, t = self.learner, self.player, self._functions, self._round
        if learner.round != t or learner.members is not self._members:
            raise ValueError("the learner skipped an update, or had one without the recorder")
        if type(variance) is not float or not 0 <= variance < math.inf:  # else it needs no check
            variance = math.nan if variance is None else checks.variance(variance)
        offered = None if available is None else checks.available(available, functions.actions)
        if offered and checks.index(action, functions.actions, "action") not in offered:
            raise ValueError(f"action {action} is not among the available {offered}")
        if choice is None:
            choice = player.act(context, offered) if offered else player.act(context)
        choice = checks.index(choice, functions.actions, "choice")
        width = learner.width(context, action)
        counted, radius = self._governed(width)

        player.update(context, action, reward)

        number = self._number(context) if functions.rows is None else context
        wholes = number, action, choice, counted, self._lag
        self._rows.extend((*wholes, reward, width, radius, variance))
        if offered:
            self._available[t] = offered
        self._note_step()

    def finish(self) -> Run:
        """The run so far."""
        if not self._rows:
            raise ValueError("the run has no rounds")
        functions, rows, means = self._functions, self._functions.rows, self._means
        if rows is None:
            count = len(self._seen) * functions.actions
            rows = np.frombuffer(b"".join(self._seen)).reshape(count, -1)
        points = Points(rows, functions.weights)
        if self.truth is not None:
            means = points.of(self.truth).reshape(-1, functions.actions)
        table = np.array(self._rows).reshape(self._round - 1, -1).T
        columns: dict[str, Any] = dict(zip(WHOLES + REALS, table, strict=True))
        columns |= {name: columns[name].astype(np.intp) for name in WHOLES}
        return Run(
            learner=self.learner,
            sieved=self.player is not self.learner,
            points=points,
            truth=self.truth,
            means=means,
            misfit=self._misfit,
            estimates=np.array(self._estimates),
            changes=tuple(self._changes),
            available=dict(self._available),
            **columns,
        )

    def _governed(self, width: float) -> tuple[int, float]:
        """The band in which a round counts and the radius that governs it, or zeros."""
        rules, t = self.learner.rules, self._round
        if 1 <= (i := band(width, rules.B)) <= deepest_level(t):
            level = rules.governing_level(i)
            # Asking the rules means that a learner which neglects a level overdraws H.
            if level in rules.levels(t):
                return i, self._radii[level] if level in self._radii else self.learner.radius(level)
        return 0, 0.0

    def _number(self, context: Any) -> int:
        """Contexts are the same if their features are, or else all their values."""
        rows = self._functions.at(context) if self._functions.weights is None else context
        return self._seen.setdefault(np.asarray(rows, dtype=float).tobytes(), len(self._seen))

    def _note_step(self) -> None:
        learner, before = self.learner, self._members
        self._round, self._members = self._round + 1, learner.members
        if self._members is not before and not np.array_equal(before, after := self._members):
            dropped = np.setdiff1d(before, after, assume_unique=True)
            regained = np.setdiff1d(after, before, assume_unique=True)
            self._changes.append(Change(self._round, dropped, regained))
        if learner.rules.estimates:
            self._estimates.append(learner.variance)
        if hasattr(learner, "lazy"):
            self._lag = self._lag + 1 if learner.lazy else 0
            if not self._lag and len(self._members):
                self._radii = {i: learner.radius(i) for i in learner.rules.levels(self._round)}
