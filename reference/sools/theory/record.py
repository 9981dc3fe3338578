"""Recording a run as it is played."""

import math
from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sools.core import checks
from sools.core.checks import ROUNDING, Floats
from sools.core.learner import Learner
from sools.core.levels import LEVELS, band, deepest_level
from sools.core.sieve import Sieved
from sools.theory.points import Points
from sools.theory.run import Change, Run

ESTIMATE_EVERY = 64
"""Reading σ̂² costs more than a round, so outside counted rounds it is read only this often."""


def is_baseline(learner: Learner) -> bool:
    """Whether it never has a level, like uniform play, and so claims nothing of its choices."""
    return not learner.rules.levels(2 ** (LEVELS - 1))


class Recorder:
    """Passes rounds to a new learner, sieved or not, and keeps what the guarantees speak of.

    `truth` is the index of f*. In its place, `means` gives true mean rewards that need not be in
    the class: `[context][action]` for a table, or else a callable from a context to `[action]`.
    """

    def __init__(
        self,
        learner: Learner | Sieved,
        truth: int | None = None,
        *,
        means: ArrayLike | Callable[[Any], ArrayLike] | None = None,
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
        self._means: list[Floats] = []  # by context
        self._means_at = means if callable(means) else None
        if functions.rows is not None and means is not None:
            contexts = len(functions.rows) // functions.actions
            given = [means(x) for x in range(contexts)] if callable(means) else means
            self._means = list(_shaped(given, (contexts, functions.actions)))
        elif not (means is None or callable(means)):
            raise TypeError("this class does not number its contexts, so means must be a callable")
        self._baseline = is_baseline(learner)
        self._seen: dict[tuple[bytes, bytes], int] = {}
        self._round, self._members = 1, learner.members
        self._stale = False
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
        choice: int | None = None,
    ) -> None:
        """Call in place of the learner's `update`. `variance` is the round's true σ_t².

        `choice` is what `act` gave in this round. Without it, the learner is asked again.
        """
        learner, player, t = self.learner, self.player, self._round
        if learner.round != t or learner.members is not self._members:
            raise ValueError("the learner was updated without the recorder, so a round is missing")
        if type(variance) is not float or not 0 <= variance < math.inf:
            variance = math.nan if variance is None else checks.variance(variance)
        offered = None if available is None else self._offer(available, action)
        if choice is None and not self._baseline:
            choice = player.act(context) if offered is None else player.act(context, offered)
        elif choice is None or choice is action:
            choice = action
        else:
            choice = checks.index(choice, self._functions.actions, "choice")
        width = learner.width(context, action)
        counted, radius = self._governed(width) if width and not self._stale else (0, 0.0)
        reads = learner.rules.estimates and (counted or t % ESTIMATE_EVERY == 1)
        estimate = learner.variance if reads else math.nan
        described = None if self._functions.rows is not None else self._described(context)

        player.update(context, action, reward)

        self._round, self._stale = t + 1, bool(getattr(learner, "lazy", False))
        number = context if described is None else self._seen.setdefault(described, len(self._seen))
        self._rows.extend(
            (
                number,
                action,
                choice,
                counted,
                self._stale,
                reward,
                width,
                radius,
                estimate,
                variance,
            )
        )
        if offered is not None:
            self._available[t] = offered
        if learner.members is not self._members:
            self._note_change()

    def finish(self) -> Run:
        """The run so far."""
        if not self._rows:
            raise ValueError("the run has no rounds")
        columns = np.array(self._rows).reshape(self._round - 1, -1).T
        contexts, actions, choices, bands, lazy = columns[:5].astype(np.intp)
        rewards, widths, radii, estimates, variances = columns[5:]
        points, means = self._points_and_means()
        truth, misfit = (self.truth, 0.0) if means is None else self._closest(points, means)
        means = means if truth is None else points.of(truth)
        last = self.learner.variance if self.learner.rules.estimates else math.nan
        return Run(
            learner=self.learner,
            sieved=self.player is not self.learner,
            points=points,
            truth=truth,
            means=None if means is None else means.reshape(-1, self._functions.actions),
            misfit=misfit,
            contexts=contexts,
            actions=actions,
            choices=choices,
            rewards=rewards,
            widths=widths,
            bands=bands,
            radii=radii,
            lazy=lazy.astype(bool),
            estimates=np.append(estimates, last),
            noise_variances=variances,
            changes=tuple(self._changes),
            available=dict(self._available),
        )

    def _offer(self, available: Iterable[int], action: int) -> list[int]:
        offered = checks.available(available, self._functions.actions)
        if checks.index(action, self._functions.actions, "action") not in offered:
            raise ValueError(f"action {action} is not among the available {offered}")
        return offered

    def _governed(self, width: float) -> tuple[int, float]:
        """The band in which a round counts and the radius that governs it, or zeros."""
        rules, t = self.learner.rules, self._round
        own_band = band(width, rules.B)
        if 1 <= own_band <= deepest_level(t) and not self._baseline:
            level = rules.governing_level(own_band)
            # Asking the rules means that a learner which neglects a level overdraws H.
            if level in rules.levels(t):
                return own_band, self.learner.radius(level)
        return 0, 0.0

    def _described(self, context: Any) -> tuple[bytes, bytes]:
        """A context's features, or else all its values; and its true means, if they are given."""
        functions, means = self._functions, b""
        if self._means_at:
            means = _shaped(self._means_at(context), (functions.actions,)).tobytes()
        if functions.weights is None:
            return functions.at(context).tobytes(), means
        return np.asarray(context, dtype=float).tobytes(), means

    def _points_and_means(self) -> tuple[Points, Floats | None]:
        functions = self._functions
        if functions.rows is not None:
            return Points(functions.rows), np.ravel(self._means) if self._means else None
        rows, means = (np.frombuffer(b"".join(part)) for part in zip(*self._seen, strict=True))
        points = Points(rows.reshape(len(self._seen) * functions.actions, -1), functions.weights)
        return points, means if len(means) else None

    def _closest(self, points: Points, means: Floats) -> tuple[int | None, float]:
        """The function that has these means, if one does, and the misfit."""
        misfits = np.zeros(self._functions.size)
        for some, values in points.blocks(np.arange(len(means)), np.arange(len(misfits))):
            misfits = np.abs(values - means[some, None]).max(axis=0, initial=0).clip(misfits)
        if misfits.min() <= ROUNDING * self.learner.bound:
            return int(misfits.argmin()), 0.0
        return None, float(misfits.min())

    def _note_change(self) -> None:
        step = np.zeros(self._functions.size, dtype=np.int8)
        step[self._members] -= 1
        self._members = self.learner.members
        step[self._members] += 1
        if step.any():
            dropped, regained = (step < 0).nonzero()[0], (step > 0).nonzero()[0]
            self._changes.append(Change(self._round, dropped, regained))


def _shaped(means: object, shape: tuple[int, ...]) -> Floats:
    given = checks.reals(means, "means")
    if given.shape != shape:
        raise ValueError(f"means must have shape {shape}, not {given.shape}")
    return given
