"""Statistics of a step that was found legal. No verdict depends on them."""

from collections.abc import Collection

from sools.core.learner import Learner
from sools.oracle import legality
from sools.oracle.allowance import Allowance
from sools.oracle.verdict import Reach


def count_step(
    reach: Reach, learner: Learner, allowance: Allowance, dropped: Collection[int], own: bool
) -> None:
    """Before the drop. `own` says that the reference drops the same functions."""
    balls = [ball for ball in learner.balls() if ball.rounds]
    reach.drops += len(dropped)
    reach.empty_sets += len(dropped) == len(learner.members)
    reach.centre_ties += legality.centres_disagree(learner, balls, allowance)
    if not own:
        return
    exact = Allowance(0)
    outside = [next(legality.rulings(learner, ball, exact)).must for ball in balls]
    objections = sum(outside, legality.wealth_ruling(learner, exact).may.astype(int))
    for ball, rejected in zip(balls, outside, strict=True):
        if (objections[rejected] == 1).any():
            reach.deepest_level = max(ball.level, reach.deepest_level or 0)
            if (k := legality.terms(learner, ball).get("k")) is not None:
                reach.largest_k = max(int(k), reach.largest_k or 0)
