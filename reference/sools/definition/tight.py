"""This project's learners: the paper's loop and filters with tighter radii, and a baseline."""

from math import inf

from sools.definition import paper
from sools.definition.rules import Regret, Rules


class Algorithm1(paper.Algorithm1):
    def L(self, i: int, t: int) -> float:
        return self.log(self.N * (i + 1) * (i + 2))

    def radius(self, i: int, t: int, W: float, variance: float) -> float:
        return (9 * variance + self.tau(i) * self.B) * self.L(i, t)


class KnownVariance(Algorithm1, paper.KnownVariance):
    name, label, twin = "known-variance", "our tighter Algorithm 1", "paper-known-variance"
    formula, steady = "(9σ² + τB)L", True

    def regret(self, T: int, q: int) -> Regret:
        return Regret("σ√(dLT)", self.L(q - 1, T), 34, 16, 2, failure=1)


class EstimatedVariance(Algorithm1):
    name, label, twin = "estimated-variance", "our tighter Algorithm 1", "paper-estimated-variance"
    formula, assumption, estimates, steady = "(9σ² + τB)L", "constant", True, True

    def L(self, i: int, t: int) -> float:
        return self.log(2 * self.N * (i + 1) * (i + 2))

    def estimate(self, t: int, V: float) -> float:
        return 8 * (V + 4 * self.B**2 * self.log(2 * self.N)) / (5 * (t - 1))

    def regret(self, T: int, q: int) -> Regret:
        return Regret("σ√(dLT)", self.L(q - 1, T), 81, 100, 4, failure=2)


class UnknownVariance(paper.Algorithm2):
    name, label, twin = "unknown-variance", "our tighter Algorithm 2", "paper-unknown-variance"
    formula, steady = "W/2^k + 2τ(2^k τ + B)L", True

    def L_k(self, i: int, k: int) -> float:
        return self.log(self.N * i * (i + 1) * (k + 1) * (k + 2))

    def margin(self, i: int, k: int) -> float:
        tau = self.tau(i - 1)
        scale: int = 2**k
        return 2 * tau * (scale * tau + self.B) * self.L_k(i, k)

    def radius_k(self, i: int, k: int, W: float) -> float:
        scale: int = 2**k
        return W / scale + self.margin(i, k)

    def best_k(self, i: int, W: float) -> int:
        """The k that gives the least radius. Margins grow with k, so the search can stop."""
        best, least, k = 0, inf, 0
        while self.margin(i, k) < least:
            if (radius := self.radius_k(i, k, W)) < least:
                best, least = k, radius
            k += 1
        return best

    def radius(self, i: int, t: int, W: float, variance: float) -> float:
        return self.radius_k(i, self.best_k(i, W), W)

    def terms(self, i: int, t: int, W: float, variance: float) -> dict[str, float]:
        k = self.best_k(i, W)
        return {"τ": self.tau(i - 1), "W": W, "k": k, "L": self.L_k(i, k)}

    def regret(self, T: int, q: int) -> Regret:
        return Regret("d√(qLE)", self.L_k(q, 2 * q), 48, 64, 2, failure=2)


class Betting(UnknownVariance):
    """Algorithm 2 on half of δ, and the test of `wealth` on the other half."""

    name, label, bets = "betting", "our extension", True
    formula, steady, regret = UnknownVariance.formula, True, UnknownVariance.regret

    def L_k(self, i: int, k: int) -> float:
        return self.log(2 * self.N * i * (i + 1) * (k + 1) * (k + 2))


class OptimisticLeastSquares(Rules):
    """One level, every round, and a radius that ignores the variance."""

    name, label, formula, steady = "ols", "our baseline", "8B²L", True

    def levels(self, t: int) -> range:
        return range(1)

    def admits(self, i: int, width: float) -> bool:
        return i == 0

    def radius(self, i: int, t: int, W: float, variance: float) -> float:
        return 8 * self.B**2 * self.L(i, t)

    def governing_level(self, band: int) -> int:
        return 0

    def regret(self, T: int, q: int) -> Regret:
        return Regret("B√(dLT)", self.L(0, T), 32, 0, 2, failure=1)
