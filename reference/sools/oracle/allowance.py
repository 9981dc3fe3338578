"""How far a correct program's numbers may be from the judge's."""

import math
from typing import NamedTuple

from sools.core.learner import Learner
from sools.definition.notation import Ball

WEALTH_SLACK = 100  # ln K is a long sum of logarithms, so it gets this multiple of the tolerance


class Stray(NamedTuple):
    """Rounds that may have been filed on either side of a threshold, and the most that they add."""

    first: int  # the number of the first
    distance: float = 0.0
    loss: float = 0.0
    loss_gap: float = 0.0  # between two functions

    def adding(self, width: float, error: float) -> "Stray":
        first, distance, loss, gap = self
        return Stray(first, distance + width**2, loss + error * error, gap + 2 * width * error)


class Allowance(NamedTuple):
    """With only a `tolerance`, what passes. With the rest, what rounding could explain."""

    tolerance: float
    operation: float = 0.0  # the relative error of one sum or product
    setting: float = 0.0  # the relative error of B, δ, σ² and C together
    value: float = 0.0  # the absolute error of a function's value
    reward: float = 0.0
    width: float = 0.0
    variance: float = 0.0
    strays: tuple[tuple[float, Stray], ...] = ()  # by threshold

    def on_gap(self, bound: float) -> float:
        """For the difference between two values."""
        return (self.tolerance + self.operation) * bound + 2 * self.value

    def on_tie(self, learner: Learner, ball: Ball) -> float:
        """For a loss above the least, within which a function is a possible centre."""
        strayed = sum(stray.loss_gap for stray in self._strays(learner, ball))
        slack = self.tolerance * (learner.bound**2 + ball.least_loss)
        return slack + 2 * self._on_loss(ball) + strayed

    def on_distance(self, learner: Learner, ball: Ball) -> float:
        """For a distance on either side of the radius."""
        if not math.isfinite(ball.radius):
            return 0.0
        slack = self.tolerance * (learner.bound**2 + ball.radius)
        if not self.operation:
            return slack
        strays = self._strays(learner, ball)
        slack += _on_squares(ball.radius, ball.rounds, 2 * self.value, self.operation)
        slack += sum(stray.distance for stray in strays)
        # The radius itself moves with the settings, the least loss and an estimated variance.
        rules, t, W, variance = learner.rules, learner.round, ball.least_loss, learner.variance
        dW, dv = self._on_loss(ball) + sum(stray.loss for stray in strays), self.variance
        if rules.estimates:
            dv = _on_squares(variance * t, t, 2 * (self.value + self.reward), self.operation) / t
        low = rules.radius(ball.level, t, max(W - dW, 0.0), max(variance - dv, 0.0))
        high = rules.radius(ball.level, t, W + dW, variance + dv)
        return slack + abs(high - low) + 2 * self.setting * ball.radius

    def on_wealth(self, learner: Learner) -> float:
        """For ln K on either side of its limit. The terms in t are estimates, and not bounds."""
        t, inputs = learner.round, (self.value + self.reward) / learner.bound + self.setting
        # The weights turn an error of tεV in a loss into one of t²ε in a stake.
        drift = t * t * self.operation / 8 + 8 * t * inputs
        return WEALTH_SLACK * (self.tolerance + self.operation + inputs) + drift

    def _on_loss(self, ball: Ball) -> float:
        return _on_squares(ball.least_loss, ball.rounds, self.value + self.reward, self.operation)

    def _strays(self, learner: Learner, ball: Ball) -> list[Stray]:
        admits, level = learner.rules.admits, ball.level
        return [s for tau, s in self.strays if admits(level, tau) != admits(level, 1.001 * tau)]


def _on_squares(total: float, terms: int, error: float, operation: float) -> float:
    """The most that a sum of squares moves if each root is off by `error`, and each step rounds."""
    shift = error * math.sqrt(terms)
    return shift * (2 * math.sqrt(total) + shift) + (terms + 8) * operation * total
