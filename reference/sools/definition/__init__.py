"""What the algorithms are, computed from the history. Start reading at `paper`.

There are no caches and no input checks here, and nothing is imported from the rest of `sools`.
Where a `float` is asked for, a `Fraction` will do: only logarithms, roots and `exp` then round.
"""

from sools.definition import paper, sieve, tight, wealth

__all__ = ["paper", "sieve", "tight", "wealth"]
