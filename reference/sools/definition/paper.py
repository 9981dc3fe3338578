"""Algorithms 1 and 2 of the paper: the loop that they share, then what each puts into it.

The numbers are Algorithm 1's lines. Algorithm 2 has one more, for W, after line 4.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sools.definition import notation as sums
from sools.definition import wealth
from sools.definition.notation import Ball, History, Sample, Values, deepest_level, sqrt
from sools.definition.rules import Regret, Rules


class Loop:
    """A round is `shrink`, `act` and `record`. A context is its values, `[action][function]`."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.variance = rules, rules.first_variance()  # 1: the input
        self.G = list(range(rules.N))  # 2: G_0 = F
        self.t, self.history = 1, History()  # 3: for t = 1, 2, …
        self.log_wealth = [0.0] * rules.N  # not the paper's: only `betting` has a wealth

    def ball(self, i: int, centre: int | None = None) -> Ball:
        rounds = History({s: n for s, n in self.history.items() if self.rules.admits(i, s.width)})
        losses = [sums.loss(f, rounds) for f in self.G]
        W = min(losses)
        if centre is None:  # the oracle also tries those that tie with it
            centre = self.G[losses.index(W)]  # 4: least squares over G_{t−1}
        distances = [sums.distance(f, centre, rounds) for f in self.G]  # 5: the level's set
        radius = self.rules.radius(i, self.t, W, self.variance)
        return Ball(i, rounds.total(), centre, W, radius, self.G, losses, distances)

    def shrink(self) -> None:
        outside = {f for i in self.rules.levels(self.t) for f in self.ball(i).outside()}
        outside |= wealth.exposed(self.rules, self.G, self.log_wealth)
        self.G = [f for f in self.G if f not in outside]  # 6: G_t, the intersection

    def optimistic_values(self, context: Sequence[Values]) -> list[float]:  # 7: receive x_t
        return [max(values[f] for f in self.G) for values in context]  # 8: U_t(x_t, a)

    def act(self, context: Sequence[Values]) -> int:
        U = self.optimistic_values(context)
        return U.index(max(U))  # 9: play a_t …

    def width(self, values: Values) -> float:
        """ω_t. The cap acts only where rounding has put two functions more than B apart."""
        return min(max(values[f] for f in self.G) - min(values[f] for f in self.G), self.rules.B)

    def record(self, values: Values, reward: float, width: float) -> None:  # … and receive r_t
        sample = Sample(tuple(values), reward, width)
        for f, gain in wealth.winnings(self.rules, self.G, self.history, sample).items():
            self.log_wealth[f] += gain
        self.history[sample] += 1
        self.t += 1
        if self.rules.estimates:
            V = min(sums.loss(f, self.history) for f in self.rules.fitted(self.G))
            self.variance = min(self.variance, self.rules.estimate(self.t, V))


class Algorithm1(Rules):
    def levels(self, t: int) -> range:
        return range(deepest_level(t) + 1)

    def admits(self, i: int, width: float) -> bool:
        return width <= self.tau(i)

    def L(self, i: int, t: int) -> float:
        return self.log(2 * (i + 1) ** 2 * t * self.N)

    def radius(self, i: int, t: int, W: float, variance: float) -> float:
        return (4 * self.tau(i) * self.B + 16 * variance) * self.L(i, t)

    def governing_level(self, band: int) -> int:
        return band - 1


@dataclass(frozen=True)
class KnownVariance(Algorithm1):
    variance: float  # σ², which no round's variance exceeds

    name, label, twin = "paper-known-variance", "the paper's Algorithm 1", "known-variance"
    formula, assumption, lemma, steady = "(4τB + 16σ²)L", "bounded", "count above", True

    def first_variance(self) -> float:
        return self.variance

    def regret(self, T: int, q: int) -> Regret:
        return Regret("σ√(dLT)", self.L(q - 1, T), 46, 64, 2, failure=1)


@dataclass(frozen=True)
class EstimatedVariance(Algorithm1):
    least_constant = 32 / 5
    constant: float = least_constant  # C, which the paper leaves open

    name, label, twin = "paper-estimated-variance", "the paper's Algorithm 1", "estimated-variance"
    formula, assumption, estimates, steady = "(4τB + 16σ²)L", "constant", True, True

    def L(self, i: int, t: int) -> float:
        return self.log(4 * (i + 1) ** 2 * t * self.N)

    def fitted(self, G: Sequence[int]) -> Sequence[int]:
        return range(self.N)

    def estimate(self, t: int, V: float) -> float:
        return (2 * V + self.constant * self.B**2 * self.log(2 * t * self.N)) / (t - 1)

    def regret(self, T: int, q: int) -> Regret:
        return Regret("σ√(dLT)", self.L(q - 1, T), 120, 128 + 32 * sqrt(2 + self.constant), 4, 2)


class Algorithm2(Rules):
    def levels(self, t: int) -> range:
        return range(1, deepest_level(t) + 1)

    def admits(self, i: int, width: float) -> bool:
        return (self.tau(i) < width) & (width <= self.tau(i - 1))

    def governing_level(self, band: int) -> int:
        return band


@dataclass(frozen=True)
class UnknownVariance(Algorithm2):
    least_constant = 8
    constant: float = least_constant  # C′, which the paper leaves open

    name, label, twin = "paper-unknown-variance", "the paper's Algorithm 2", "unknown-variance"
    formula, lemma, steady = "C′τ(√(WL) + BL)", "count in band", True

    def L(self, i: int, t: int) -> float:
        return self.log(2 * i**2 * t * self.N)

    def radius(self, i: int, t: int, W: float, variance: float) -> float:
        L = self.L(i, t)
        return self.constant * self.tau(i) * (sqrt(W * L) + self.B * L)

    def regret(self, T: int, q: int) -> Regret:
        return Regret("d√(qLE)", self.L(q, T), 8 * self.constant, 8 * self.constant, 2, failure=2)
