"""An experiment: everything but the learner. It knows which learners' assumptions it keeps."""

from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import Any

import numpy as np

from sools.core import checks
from sools.core.functions import FunctionClass, Table
from sools.core.learner import Learner
from sools.core.learners import build, takes
from sools.core.sieve import Sieved
from sools.simulation.draws import stream
from sools.simulation.instances import Instance
from sools.simulation.noise import Law, laws_of
from sools.simulation.players import Factory, learner_in, name_of
from sools.theory.assumptions import broken_variances
from sools.theory.points import Points

CONTEXT_ORDERS = ("iid", "cyclic", "adversarial")
LONGEST_HORIZON = 5_000_000  # a run's record takes about 300 bytes a round while it is checked


@dataclass(frozen=True, repr=False)
class Experiment:
    instance: Instance
    noise: str = "two-point"
    sigma: float = None  # type: ignore[assignment]  # None becomes B/50
    contexts: str = "iid"
    horizon: int = 20_000
    delta: float = 0.05
    seed: int = 0
    variance: float | None = None  # for learners that are told σ²; by default, the largest σ_t²
    constant: float | None = None  # C or C′, for learners that take one
    sieve: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.instance, Instance):
            raise TypeError(f"an Instance, as from built_in, is needed, not {self.instance!r:.40}")
        sigma = self.instance.bound / 50 if self.sigma is None else self.sigma
        vars(self).update(  # as plain numbers, whatever their types were
            sigma=checks.real(sigma, "sigma"),
            horizon=checks.count(self.horizon, "horizon"),
            delta=checks.delta(self.delta),
            variance=None if self.variance is None else checks.variance(self.variance),
            constant=None if self.constant is None else checks.constant(self.constant),
            sieve=bool(self.sieve),
        )
        if self.horizon > LONGEST_HORIZON:
            raise ValueError(f"horizon {self.horizon:,} is past the limit of {LONGEST_HORIZON:,}")
        if self.contexts not in CONTEXT_ORDERS:
            raise ValueError(f"contexts must be one of {CONTEXT_ORDERS}, not {self.contexts!r}")
        self.draws("noise", 0)  # refuses a bad seed
        instance, reach = self.instance, self.instance.bound * (1 + checks.ROUNDING)
        advice = "lower sigma or " * (self.noise != "bernoulli") + "raise the bound"
        beyond = f"beyond the bound {instance.bound:g}: {advice}"
        for noise in (end for law in self.laws for end in (law.up, -law.down)):
            if (size := abs(noise).max()) > reach:
                raise ValueError(f"{self.noise} noise reaches {size:g}, {beyond}")
            if instance.truth is None:  # or the learner would refuse a reward during the run
                blocks = Points(instance.table.rows).gaps(instance.means + noise)
                if (gap := max(gaps.min(axis=1).max() for gaps in blocks)) > reach:
                    raise ValueError(f"a reward can be {gap:g} from the nearest function, {beyond}")

    @cached_property
    def laws(self) -> list[Law]:
        return laws_of(self.noise, self.instance.means, self.sigma)

    @cached_property
    def variance_range(self) -> tuple[float, float]:
        """The least and the greatest σ_t² that a round can have."""
        variances = [law.up * law.down for law in self.laws]
        return float(min(v.min() for v in variances)), float(max(v.max() for v in variances))

    def broken_assumption(self, kind: Factory) -> str | None:
        """How the noise breaks the assumption of this kind of learner, if it does."""
        learner = learner_in(self.learner(kind))
        return (learner and broken_variances(learner.rules, *self.variance_range)) or None

    def learner(self, kind: Factory, run: int = 0) -> Any:
        """A new learner, or other player, for this experiment."""
        if not callable(kind):
            raise TypeError(f"a learner's class or a factory is needed, not {kind!r:.60}")
        instance, name = self.instance, name_of(kind)
        own = kind.keywords if isinstance(kind, partial) else {}  # a call would override these
        bound, delta = own.get("bound", instance.bound), own.get("delta", self.delta)
        if takes(kind, "seed"):
            kind = partial(kind, seed=int(self.draws("player", run).random() * 2**32))
        variance = self.variance_range[1] if self.variance is None else self.variance
        player = build(kind, instance.table, bound, delta, variance, self.constant)
        if not (hasattr(player, "act") and hasattr(player, "update")):
            raise ValueError(f"{name} must give something with act and update, not {player!r:.40}")
        functions = getattr(learner_in(player), "functions", instance.table)
        if functions is not instance.table and not _same(functions, instance.table):
            raise ValueError(f"{name} must build its learner on the class that it is given")
        return Sieved(player) if self.sieve and isinstance(player, Learner) else player

    def draws(self, purpose: str, run: int) -> Random:
        return stream(purpose, self.seed, checks.whole(run, "run"))

    def describe(self, runs: int = 1) -> tuple[str, str]:
        """Two lines: the instance, and how it is played."""
        sigma = "" if self.noise == "bernoulli" else f" (sigma {self.sigma:g})"
        parts = [f"{self.noise} noise{sigma}", f"T = {self.horizon:,}", f"delta = {self.delta:g}"]
        parts += [f"seed {self.seed}"] + [f"{runs:,} runs"] * (runs > 1) + ["sieved"] * self.sieve
        settings = {"variance": self.variance, "constant": self.constant}
        parts += [f"{name} {value:g}" for name, value in settings.items() if value is not None]
        return self.instance.describe(f" ({self.contexts})"), ", ".join(parts)

    def __repr__(self) -> str:
        return f"<Experiment on {'; '.join(self.describe())}>"


def _same(functions: FunctionClass, table: Table) -> bool:
    return all(np.array_equal(functions.at(x), table.at(x)) for x in range(table.contexts))
