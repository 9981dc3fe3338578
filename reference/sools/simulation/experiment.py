"""An experiment: everything but the learner. It knows which learners' assumptions it keeps."""

from dataclasses import dataclass
from functools import cached_property

from sools.core import checks
from sools.core.checks import ROUNDING
from sools.core.learner import Learner
from sools.core.learners import EstimatedVariance, KnownVariance, build
from sools.simulation.instances import Instance
from sools.simulation.noise import Phase, phases_of

CONTEXT_ORDERS = ("iid", "cyclic", "adversarial")
LONGEST_HORIZON = 5_000_000
"""A run's record takes about 300 bytes a round while it is checked."""


@dataclass(frozen=True)
class Experiment:
    instance: Instance
    noise: str = "two-point"
    sigma: float = 0.01
    contexts: str = "iid"
    horizon: int = 20_000
    delta: float = 0.05
    seed: int = 0
    variance: float | None = None  # what known-variance is told; by default, the largest σ_t²

    def __post_init__(self) -> None:
        if self.contexts not in CONTEXT_ORDERS:
            raise ValueError(f"contexts must be one of {CONTEXT_ORDERS}, not {self.contexts!r}")
        object.__setattr__(self, "horizon", checks.count(self.horizon, "horizon"))
        if self.horizon > LONGEST_HORIZON:
            raise ValueError(f"horizon {self.horizon:,} is past the limit of {LONGEST_HORIZON:,}")
        if checks.whole(self.seed, "seed") < 0:
            raise ValueError(f"seed must not be negative, but is {self.seed}")
        checks.delta(self.delta)
        if self.variance is not None:
            checks.variance(self.variance)
        size = max(max(phase.up.max(), phase.down.max()) for phase in self.phases)
        if size > self.instance.bound * (1 + ROUNDING):
            raise ValueError(
                f"{self.noise} noise reaches {size:g}, beyond the bound {self.instance.bound:g}: "
                "lower sigma or raise the bound"
            )

    @cached_property
    def phases(self) -> list[Phase]:
        return phases_of(self.noise, self.instance.means, self.sigma)

    @cached_property
    def variance_range(self) -> tuple[float, float]:
        """The least and the greatest σ_t² that a round can have."""
        variances = [phase.up * phase.down for phase in self.phases]
        return float(min(v.min() for v in variances)), float(max(v.max() for v in variances))

    def broken_assumption(self, kind: type[Learner]) -> str | None:
        """Why the guarantees of this kind of learner do not apply here, if they do not."""
        least, greatest = self.variance_range
        floor = greatest * (1 - ROUNDING)
        if issubclass(kind, KnownVariance) and self.variance is not None and self.variance < floor:
            return f"it is told a variance of {self.variance:g}, but the noise reaches {greatest:g}"
        if issubclass(kind, EstimatedVariance) and least < floor:
            return (
                "it assumes the same variance in every round, "
                f"but here it ranges from {least:g} to {greatest:g}"
            )
        return None

    def learner(self, kind: type[Learner]) -> Learner:
        """A new learner for this experiment."""
        variance = self.variance_range[1] if self.variance is None else self.variance
        return build(kind, self.instance.table, self.instance.bound, self.delta, variance)
