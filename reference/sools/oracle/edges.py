"""Whether a run has reached enough to be a pass: it must have pinned each main test to 1%."""

import numpy as np

from sools.core.learner import Learner
from sools.definition import wealth
from sools.definition.rules import Rules
from sools.oracle.allowance import Allowance
from sools.oracle.hard.script import LONGEST, WEALTH

NEAR = 0.01
MAIN_LEVELS = 3


class Edges:
    """The tests that a judged step found with a function just outside, and one just inside."""

    def __init__(self) -> None:
        self.outside: set[int] = set()
        self.inside: set[int] = set()

    def note(self, learner: Learner, tolerance: float) -> None:
        """Look at the step that is now due."""
        if not self.missing(learner.rules):
            return
        allowance, tests = Allowance(tolerance), {}
        for ball in learner.balls():
            if ball.rounds:
                slack = allowance.on_distance(learner, ball)
                tests[ball.level] = np.asarray(ball.distances) - ball.radius, ball.radius, slack
        if (logs := learner.log_wealth()) is not None:
            limit = wealth.limit(learner.rules)
            tests[WEALTH] = logs - limit, limit, allowance.on_wealth(learner)
        objections = sum(excess >= -slack for excess, _, slack in tests.values())
        for test, (excess, limit, slack) in tests.items():
            near = (slack < abs(excess)) & (abs(excess) < NEAR * limit)
            if (near & (excess > 0) & (objections == 1)).any():
                self.outside.add(test)
            if (near & (objections == 0)).any():
                self.inside.add(test)

    def missing(self, rules: Rules) -> list[str]:
        """The main tests in which an error of 1% could have gone unseen."""
        names = {i: f"level {i}" for i in rules.levels(LONGEST)[:MAIN_LEVELS]}
        names |= {WEALTH: "the wealth test"} if rules.bets else {}
        return [name for test, name in names.items() if test not in self.outside & self.inside]
