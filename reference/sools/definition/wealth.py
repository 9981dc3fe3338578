"""The wealth test of `betting`, this project's extension.

A bettor stakes against each f, on the side where the survivors expect the reward. Against the true
function the bet is fair, so a bettor who gets rich has found a false one.
"""

from collections.abc import Sequence
from math import exp, log1p

from sools.definition.notation import History, Sample, loss
from sools.definition.rules import Rules


def guess(B: float, V: float, t: int) -> float:
    """v, a guess at the variance in round t, from the least loss V so far."""
    return (B**2 + V) / t


def weights(B: float, G: Sequence[int], history: History) -> tuple[dict[int, float], float]:
    """How well each survivor has fitted all rounds, adding up to 1; and v."""
    losses = {f: loss(f, history) for f in G}
    V = min(losses.values())
    v = guess(B, V, history.total() + 1)
    fits = {f: exp((V - losses[f]) / (2 * v)) for f in G}
    total = sum(fits.values())
    return {f: fit / total for f, fit in fits.items()}, v


def stake(edge: float, v: float, B: float) -> float:
    """λ, where the weighted mean of the survivors is `edge` above f."""
    return edge / (v + B * abs(edge))


def winnings(rules: Rules, G: Sequence[int], history: History, s: Sample) -> dict[int, float]:
    """What ln K(f) gains in round s. K itself would underflow."""
    if not rules.bets:
        return {}
    B, (weight, v) = rules.B, weights(rules.B, G, history)
    height = {f: s.values[f] - s.values[G[0]] for f in G}  # so an offset costs no precision
    mean = sum(weight[g] * height[g] for g in G)
    error = {f: min(max(s.reward - s.values[f], -B), B) for f in G}
    return {f: log1p(stake(mean - height[f], v, B) * error[f]) for f in G}


def limit(rules: Rules) -> float:
    """ln(2/δ)."""
    return rules.log(2)


def exposed(rules: Rules, G: Sequence[int], log_wealth: Sequence[float]) -> set[int]:
    return {f for f in G if rules.bets and log_wealth[f] >= limit(rules)}
