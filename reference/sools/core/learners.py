"""The five learners: each is its active levels, its filter and its radius."""

import math

from numpy.typing import ArrayLike

from sools.core import checks, radii
from sools.core.checks import Mask
from sools.core.functions import FunctionClass
from sools.core.levels import LEVELS, band, deepest_level, threshold
from sools.core.optimism import Learner
from sools.core.survivors import Point
from sools.core.wealth import Wealth


def confidence_log(share: float, delta: float) -> float:
    """L = ln(1 / (share · δ))."""
    return -math.log(share) - math.log(delta)


class CommonVariance(Learner):
    """The paper's Algorithm 1: nested levels, with one `variance` for all rounds in the radius."""

    variance: float

    def __init__(
        self, values: ArrayLike | FunctionClass, bound: float, delta: float = 0.05
    ) -> None:
        super().__init__(values, bound, delta)
        self._terms: dict[int, tuple[float, float]] = {}

    def active_levels(self) -> range:
        return range(deepest_level(self.round) + 1)

    def filter(self, width: float) -> range:
        """Every level i with ω ≤ τ_i."""
        return range(band(width, self.bound))

    def share(self, level: int) -> float:
        return radii.threshold_share(float(self.functions.size), level)

    def radius(self, level: int) -> float:
        if level not in self._terms:
            log = confidence_log(self.share(level), self.delta)
            self._terms[level] = threshold(level, self.bound), log
        tau, log = self._terms[level]
        return radii.variance_radius(self.variance, tau, self.bound, log)

    def governing_level(self, band: int) -> int:
        return band - 1


class KnownVariance(CommonVariance):
    """Algorithm 1, given a `variance` σ² that no round's variance exceeds."""

    name = "known-variance"

    def __init__(
        self,
        values: ArrayLike | FunctionClass,
        bound: float,
        delta: float = 0.05,
        *,
        variance: float,
    ) -> None:
        super().__init__(values, bound, delta)
        self.variance = checks.variance(variance)


class EstimatedVariance(CommonVariance):
    """Algorithm 1 with σ̂_t² for σ². Every round must have the same unknown variance."""

    name = "estimated-variance"

    def __init__(
        self, values: ArrayLike | FunctionClass, bound: float, delta: float = 0.05
    ) -> None:
        super().__init__(values, bound, delta)
        self.variance = self.bound * self.bound
        share = radii.halved(radii.function_share(float(self.functions.size)))
        self.estimate_log = confidence_log(share, self.delta)

    def share(self, level: int) -> float:
        return radii.halved(super().share(level))

    def record(self, point: Point, reward: float, width: float) -> None:
        super().record(point, reward, width)
        least_loss = self.regressions.least_loss(0)  # level 0 admits every round
        estimate = radii.variance_estimate(
            least_loss, self.round - 1, self.bound, self.estimate_log
        )
        self.variance = min(self.variance, estimate)


class UnknownVariance(Learner):
    """The paper's Algorithm 2. It assumes nothing about the variances."""

    name = "unknown-variance"

    def __init__(
        self, values: ArrayLike | FunctionClass, bound: float, delta: float = 0.05
    ) -> None:
        super().__init__(values, bound, delta)
        self._margins: dict[int, list[float]] = {}
        self._radii: dict[int, tuple[float, float]] = {}

    def active_levels(self) -> range:
        return range(1, deepest_level(self.round) + 1)

    def filter(self, width: float) -> range:
        """The one level i with τ_i < ω ≤ τ_{i−1}, if there is one."""
        level = band(width, self.bound)
        return range(level, min(level + 1, LEVELS))

    def share(self, level: int, k: int) -> float:
        return radii.band_share(float(self.functions.size), level, k)

    def radius(self, level: int) -> float:
        least_loss = self.regressions.least_loss(level)
        if level not in self._radii or self._radii[level][0] != least_loss:
            self._radii[level] = least_loss, self.best_radius(level, least_loss)[0]
        return self._radii[level][1]

    def best_radius(self, level: int, least_loss: float) -> tuple[float, int]:
        """The least radius over k = 0, 1, …, and the k that gives it."""
        margins = self._margins.setdefault(level, [])
        best, best_k, k = math.inf, 0, 0
        while True:
            if k == len(margins):
                tau = threshold(level - 1, self.bound)
                log = confidence_log(self.share(level, k), self.delta)
                margins.append(radii.band_margin(2.0**k, tau, self.bound, log))
            if margins[k] >= best:  # margins grow with k, so no later k can win
                return best, best_k
            radius = radii.band_radius(least_loss, 1 << k, margins[k])
            if radius < best:
                best, best_k = radius, k
            k += 1

    def governing_level(self, band: int) -> int:
        return band


class OptimisticLeastSquares(Learner):
    """The baseline: one level, every round, and a radius that ignores the variance."""

    name = "ols"

    def active_levels(self) -> range:
        return range(1)

    def filter(self, width: float) -> range:
        return range(1)

    def radius(self, level: int) -> float:
        share = radii.function_share(float(self.functions.size))
        return radii.ols_radius(self.bound, confidence_log(share, self.delta))

    def governing_level(self, band: int) -> int:
        return 0


class Betting(UnknownVariance):
    """This project's extension: Algorithm 2 at δ/2, and a wealth test at δ/2."""

    name = "betting"

    def __init__(
        self, values: ArrayLike | FunctionClass, bound: float, delta: float = 0.05
    ) -> None:
        super().__init__(values, bound, delta)
        self.wealth = Wealth(self.functions.size, self.bound)
        self.wealth_limit = confidence_log(radii.halved(1.0), self.delta)  # ln(2/δ)

    def share(self, level: int, k: int) -> float:
        return radii.halved(super().share(level, k))

    def record(self, point: Point, reward: float, width: float) -> None:
        self.wealth.bet(point, reward, self.round)
        super().record(point, reward, width)

    def rejected(self) -> list[int]:
        return super().rejected() + self.wealth.reached(self.wealth_limit)

    def restrict(self, kept: Mask) -> None:
        super().restrict(kept)
        self.wealth.restrict(kept)


LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner
    for learner in (
        KnownVariance,
        EstimatedVariance,
        UnknownVariance,
        OptimisticLeastSquares,
        Betting,
    )
}
"""By name: the paper's algorithms, then the baseline, then the extension."""


def named(name: str) -> type[Learner]:
    if name not in LEARNERS:
        raise ValueError(f"unknown algorithm {name!r:.60}: choose from {', '.join(LEARNERS)}")
    return LEARNERS[name]


def build(
    kind: type[Learner],
    values: ArrayLike | FunctionClass,
    bound: float,
    delta: float,
    variance: float | None,
) -> Learner:
    """A learner of any kind. Only those that are given a variance see `variance`."""
    if issubclass(kind, KnownVariance):
        if variance is None:
            raise ValueError(f"{kind.name} needs a variance")
        return kind(values, bound, delta, variance=variance)
    return kind(values, bound, delta)
