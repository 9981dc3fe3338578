"""An experiment: everything but the learner. It knows which learners' assumptions it keeps."""

from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import Any

from sools.core import checks
from sools.core.checks import ROUNDING
from sools.core.learners import build, takes
from sools.core.sieve import Sieved
from sools.simulation.instances import Instance, checked_seed
from sools.simulation.noise import Phase, phases_of
from sools.simulation.players import Factory, learner_in, name_of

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
    constant: float | None = None  # C or C′, for each learner that takes one
    sieve: bool = False

    def __post_init__(self) -> None:
        if self.contexts not in CONTEXT_ORDERS:
            raise ValueError(f"contexts must be one of {CONTEXT_ORDERS}, not {self.contexts!r}")
        object.__setattr__(self, "horizon", checks.count(self.horizon, "horizon"))
        if self.horizon > LONGEST_HORIZON:
            raise ValueError(f"horizon {self.horizon:,} is past the limit of {LONGEST_HORIZON:,}")
        object.__setattr__(self, "seed", checked_seed(self.seed))
        checks.delta(self.delta)
        if self.variance is not None:
            checks.variance(self.variance)
        if self.constant is not None:
            checks.constant(self.constant)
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

    def broken_assumption(self, kind: Factory) -> str | None:
        """Why the guarantees of this kind of learner do not apply here, if they do not."""
        return None

    def learner(self, kind: Factory, run: int = 0) -> Any:
        """A new learner, or other player, for this experiment."""
        if takes(kind, "seed"):
            kind = partial(kind, seed=int(self.draws("player", run).random() * 2**32))
        instance = self.instance
        variance = self.variance_range[1] if self.variance is None else self.variance
        player = build(kind, instance.table, instance.bound, self.delta, variance, self.constant)
        if not (hasattr(player, "act") and hasattr(player, "update")):
            raise ValueError(f"{name_of(kind)} must give a learner, not {player!r:.40}")
        return Sieved(player) if self.sieve and learner_in(player) is player else player

    def draws(self, purpose: str, run: int) -> Random:
        """A stream of its own. Only its `random` is promised to be the same in every version."""
        return Random(f"{purpose} {self.seed} {checks.whole(run, 'run')}")
