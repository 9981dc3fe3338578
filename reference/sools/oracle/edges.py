"""Whether a run has reached enough to be a pass: it must have pinned each main test to 1%."""

from sools.core.learner import Learner
from sools.definition.rules import Rules
from sools.oracle import legality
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
        allowance = Allowance(tolerance)
        balls = [ball for ball in learner.balls() if ball.rounds]
        tests = {ball.level: next(legality.rulings(learner, ball, allowance)) for ball in balls}
        tests[WEALTH] = legality.wealth_ruling(learner, allowance)
        objections = sum(ruling.may.astype(int) for ruling in tests.values())
        for test, ruling in tests.items():
            near = abs(ruling.excess) < NEAR * ruling.limit
            if (near & ruling.must & (objections == 1)).any():
                self.outside.add(test)
            if (near & (objections == 0)).any():
                self.inside.add(test)

    def missing(self, rules: Rules) -> list[str]:
        """The main tests in which an error of 1% could have gone unseen."""
        names = {i: f"level {i}" for i in rules.levels(LONGEST)[:MAIN_LEVELS]}
        names |= {WEALTH: "the wealth test"} if rules.bets else {}
        return [name for test, name in names.items() if test not in self.outside & self.inside]
