"""The five learners, word for word: no running sums, no caches, nothing from `sools`.

Every sum is an exact fraction, recomputed from the whole history in every round. Only logarithms
and exponentials are floats. It is slow, and meant to be read.
"""

from collections import Counter
from fractions import Fraction
from itertools import count
from math import exp, inf, log
from typing import NamedTuple


class Round(NamedTuple):
    context: int
    action: int
    reward: Fraction
    width: Fraction


class Transcription:
    def __init__(
        self,
        name: str,
        values: list[list[list[float]]],
        bound: float,
        delta: float,
        variance: float = 0,
    ) -> None:
        self.name = name
        self.f = [[[Fraction(v) for v in row] for row in function] for function in values]
        self.N, self.B, self.delta = len(values), Fraction(bound), delta
        self.variance = self.B**2 if name == "estimated-variance" else Fraction(variance)
        self.history: Counter[Round] = Counter()  # each round, and how often it happened
        self.log_wealth = [0.0] * self.N
        self.G = list(range(self.N))

    def act(self, context: int) -> int:
        actions = range(len(self.f[0][context]))
        return max(actions, key=lambda a: max(self.f[g][context][a] for g in self.G))

    def width(self, context: int, action: int) -> Fraction:
        values = [self.f[g][context][action] for g in self.G]
        return min(max(values) - min(values), self.B)

    def update(self, context: int, action: int, reward: float) -> None:
        played = Round(context, action, Fraction(reward), self.width(context, action))
        if self.name == "betting":
            self.bet(played)
        self.history[played] += 1
        t = self.history.total() + 1

        if self.name == "estimated-variance":
            V = min(self.loss(g, self.history) for g in self.G)
            L = Fraction(log(2 * self.N / self.delta))
            self.variance = min(self.variance, Fraction(8, 5) * (V + 4 * self.B**2 * L) / (t - 1))

        kept = set(self.G)
        for i in self.active_levels(t):
            rounds = Counter({s: n for s, n in self.history.items() if self.admits(i, s.width)})
            centre = min(self.G, key=lambda g: self.loss(g, rounds))
            beta = self.radius(i, self.loss(centre, rounds))
            kept &= {g for g in self.G if self.distance(g, centre, rounds) <= beta}
        if self.name == "betting":
            kept &= {g for g in self.G if self.log_wealth[g] < log(2 / self.delta)}
        self.G = sorted(kept)

    def value(self, g: int, s: Round) -> Fraction:
        return self.f[g][s.context][s.action]

    def loss(self, g: int, rounds: Counter[Round]) -> Fraction:
        return Fraction(sum(n * (self.value(g, s) - s.reward) ** 2 for s, n in rounds.items()))

    def distance(self, g: int, h: int, rounds: Counter[Round]) -> Fraction:
        terms = (n * (self.value(g, s) - self.value(h, s)) ** 2 for s, n in rounds.items())
        return Fraction(sum(terms))

    def tau(self, i: int) -> Fraction:
        return self.B / (1 << i)

    def active_levels(self, t: int) -> range:
        q = next(q for q in count() if 2**q >= t)
        if self.name == "ols":
            return range(1)
        if self.name in ("known-variance", "estimated-variance"):
            return range(q + 1)
        return range(1, q + 1)

    def admits(self, i: int, width: Fraction) -> bool:
        if self.name == "ols":
            return True
        if self.name in ("known-variance", "estimated-variance"):
            return width <= self.tau(i)
        return self.tau(i) < width <= self.tau(i - 1)

    def radius(self, i: int, W: Fraction) -> float:
        B, delta = self.B, self.delta
        N = 2 * self.N if self.name in ("estimated-variance", "betting") else self.N
        if self.name == "ols":
            return 8 * B**2 * log(N / delta)
        if self.name in ("known-variance", "estimated-variance"):
            return (9 * self.variance + self.tau(i) * B) * log(N * (i + 1) * (i + 2) / delta)
        tau, best = self.tau(i - 1), inf
        for k in count():
            second = 2 * tau * (2**k * tau + B) * log(N * i * (i + 1) * (k + 1) * (k + 2) / delta)
            if second >= best:
                break
            best = min(best, W / 2**k + second)
        return best

    def bet(self, played: Round) -> None:
        B, t = self.B, self.history.total() + 1
        loss = {g: self.loss(g, self.history) for g in self.G}
        V = min(loss.values())
        v = (B**2 + V) / t
        weight = {g: Fraction(exp((V - loss[g]) / (2 * v))) for g in self.G}
        m = Fraction(sum(weight[g] * self.value(g, played) for g in self.G)) / sum(weight.values())
        for g in self.G:
            f = self.value(g, played)
            stake = (m - f) / (v + B * abs(m - f))
            self.log_wealth[g] += log(1 + stake * max(-B, min(B, played.reward - f)))
