"""The sieve: acting greedily, at no more than twice the guarantee of optimism."""

from collections.abc import Sequence

from sools.definition.notation import Values


def passes(best: float, highest: float, lowest: float) -> bool:
    """Whether an action's worst case, against the `best` value on offer, is within 2ω."""
    return best - lowest <= 2 * (highest - lowest)


def sieve(G: Sequence[int], context: Sequence[Values]) -> list[int]:
    """The actions that pass. The optimistic one always does."""
    spans = [(max(values[f] for f in G), min(values[f] for f in G)) for values in context]
    return [a for a, span in enumerate(spans) if passes(max(spans)[0], *span)]
