"""The theorems, a file each, in the order in which they are proved."""

from proofs_check.lemmas import (
    bands,
    budget,
    coverage,
    elementary,
    rates,
    regret,
    shortcuts,
    widths,
    wiring,
)

THEOREMS = tuple(
    module.THEOREM
    for module in (elementary, budget, coverage, widths, bands, regret, rates, shortcuts, wiring)
)
