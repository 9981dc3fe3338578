"""The sieve: acting nearly greedily, at no more than twice the guarantee of optimism."""

from collections.abc import Sequence

from sools.definition.notation import History, Values, ln, sqrt
from sools.definition.wealth import weights

SHARPNESS = 16  # the weights start from a noise of B/16; like `score`, it bears on no guarantee


def passes(best: float, highest: float, lowest: float) -> bool:
    """Whether an action's worst case, against the `best` value on offer, is within 2ω."""
    return best - lowest <= 2 * (highest - lowest)


def score(mean: float, variance: float, t: int) -> float:
    return mean + sqrt(variance * ln(t)) / 2


def act(B: float, G: Sequence[int], history: History, context: Sequence[Values]) -> int:
    """Of the actions that pass, as the optimistic one always does, the first with the top score."""
    weight, _ = weights(B / SHARPNESS, G, history)
    best, scores = max(values[f] for values in context for f in G), {}
    for a, values in enumerate(context):
        if passes(best, max(values[f] for f in G), min(values[f] for f in G)):
            mean = sum(weight[f] * (values[f] - best) for f in G)
            variance = sum(weight[f] * (values[f] - best - mean) ** 2 for f in G)
            scores[a] = score(mean, variance, history.total() + 1)
    return max(scores, key=scores.__getitem__)
