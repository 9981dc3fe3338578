"""Machine-checked proofs of each learner's coverage, count of wide rounds, and regret.

`python -m proofs_check` checks them; start reading at `statements`. `exact_coverage` computes, on a
small instance, the exact probability that a learner loses the true function.
"""

from proofs_check.exact import Coverage, Round, TooManyStates, exact_coverage, two_point

__all__ = ["Coverage", "Round", "TooManyStates", "exact_coverage", "two_point"]
