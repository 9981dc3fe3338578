"""Is a reported drop *a* legal step? Some choice of one possible centre a level must give it.

Masks run in step with the learner's `members`.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import and_, or_
from typing import Any, NamedTuple

import numpy as np

from sools.core.checks import Floats, Mask
from sools.core.learner import Learner
from sools.definition import wealth
from sools.definition.notation import Ball
from sools.oracle.allowance import Allowance
from sools.oracle.verdict import Undecided, Violation

MOST_TERMS = 20_000_000  # distances from the possible centres of one level
MOST_BRANCHES = 100_000  # combinations of centres tried in one step


class Ruling(NamedTuple):
    """Whom one test must drop, and whom it may. The wealth test has no ball."""

    excess: Floats  # of each survivor, over the limit
    limit: float
    slack: float
    ball: Ball | None = None

    @property
    def must(self) -> Mask:
        return self.excess > self.slack

    @property
    def may(self) -> Mask:
        return self.excess >= -self.slack


def rulings(learner: Learner, ball: Ball, allowance: Allowance) -> Iterator[Ruling]:
    """A level's ruling around each possible centre, starting with the reference's."""
    slack, distances = allowance.on_distance(learner, ball), np.asarray(ball.distances)
    yield Ruling(distances - ball.radius, ball.radius, slack, ball)
    # No two survivors are more than twice as far apart as the farthest is from one centre.
    if 4 * distances.max() < ball.radius - slack:
        return
    tied = np.asarray(ball.losses) <= ball.least_loss + allowance.on_tie(learner, ball)
    tied &= distances > 0  # at distance 0, a centre has the same ball
    terms = 0
    while tied.any():
        if (terms := terms + len(tied)) > MOST_TERMS:
            raise Undecided(learner.round, f"level {ball.level} has too many tied centres")
        position = int(tied.argmax())
        other = learner.ball(ball.level, int(learner.members[position]))
        tied &= np.asarray(other.distances) > 0
        tied[position] = False
        yield Ruling(np.asarray(other.distances) - other.radius, other.radius, slack, other)


def wealth_ruling(learner: Learner, allowance: Allowance) -> Ruling:
    if (logs := learner.log_wealth()) is None:
        return Ruling(np.full(len(learner.members), -np.inf), 0, 0)
    limit = wealth.limit(learner.rules)
    return Ruling(logs - limit, limit, allowance.on_wealth(learner))


def centres_disagree(learner: Learner, balls: list[Ball], allowance: Allowance) -> bool:
    """Whether another possible centre would change what some level drops."""
    try:
        for ball in balls:
            options = rulings(learner, ball, allowance)
            first = next(options)
            if any((other.must != first.must).any() for other in options):
                return True
    except Undecided:
        return True
    return False


def is_forced(learner: Learner, allowance: Allowance, levels: Iterable[int] | None = None) -> bool:
    """Whether the reference's drops are the only legal ones, in the step that is now due."""
    bets = wealth_ruling(learner, allowance)
    must, may = bets.must, bets.may
    try:
        for ball in learner.balls() if levels is None else map(learner.ball, levels):
            if ball.rounds:
                options = list(rulings(learner, ball, allowance))
                must = must | reduce(and_, (option.must for option in options))
                may = reduce(or_, (option.may for option in options), may)
    except Undecided:
        return False
    return bool((must == may).all())


def fault(learner: Learner, dropped: Mask, allowance: Allowance) -> Violation | None:
    """Why dropping exactly these survivors is illegal, or None if it is legal."""
    bets = wealth_ruling(learner, allowance)
    if (wrong := bets.must & ~dropped).any():
        reason = "was kept, but the wealth against it has reached the limit"
        return _blame(learner, "wealth", wrong, reason, None)

    unexplained = dropped & ~bets.may
    options: list[set[int]] = []  # by level: the sets, as bits, that one of its centres explains
    fitting: list[Ball] = []
    droppable = np.zeros_like(dropped)
    for ball in learner.balls():
        options.append(set())
        for ruling in rulings(learner, ball, allowance):
            if not (ruling.must & ~dropped).any():
                if ruling.ball and not options[-1]:
                    fitting.append(ruling.ball)
                droppable |= (may := ruling.may)
                options[-1].add(_bits(may[unexplained]))
                if may[unexplained].all():
                    break
        if not options[-1]:
            wrong = next(rulings(learner, ball, allowance)).must & ~dropped
            reason = (
                "was kept, but is outside the level's ball, and no possible centre fits all kept"
            )
            return _blame(learner, "radius", wrong, reason, ball)

    if (wrong := unexplained & ~droppable).any():
        tightest = max(
            fitting,  # none has radius 0, as that would explain any drop
            key=lambda ball: np.asarray(ball.distances)[wrong.argmax()] / ball.radius,
            default=None,
        )
        reason = "was dropped, but passes every test under each centre that fits those kept"
        return _blame(learner, "drop", wrong, reason, tightest)
    if not _coverable(learner.round, _bits(unexplained[unexplained]), options):
        reason = "each drop has a tied centre to explain it, but no one centre a level explains all"
        functions = learner.members[unexplained].tolist()
        return Violation(learner.round, "centre", reason, functions=functions)
    return None


def _bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())


def _coverable(t: int, everyone: int, options: list[set[int]]) -> bool:
    """Whether one set from each level can cover `everyone`."""
    uncovered, branches = {everyone}, 0
    for sets in sorted(options, key=len):
        if 0 in uncovered:
            break
        branches += len(uncovered) * len(sets)
        if branches > MOST_BRANCHES:
            raise Undecided(t, f"it has over {MOST_BRANCHES:,} combinations of tied centres")
        uncovered = {rest & ~explained for rest in uncovered for explained in sets}
    return 0 in uncovered


def terms(learner: Learner, ball: Ball) -> dict[str, float]:
    """The terms of a ball's radius."""
    return learner.rules.terms(ball.level, learner.round, ball.least_loss, learner.variance)


def _blame(learner: Learner, rule: str, wrong: Mask, reason: str, ball: Ball | None) -> Violation:
    position = int(wrong.argmax())
    function = int(learner.members[position])
    numbers: dict[str, Any] = {"function": function}
    if ball:
        distance = float(np.asarray(ball.distances)[position])
        numbers |= {"level": ball.level, "centre": ball.centre}
        numbers |= {"distance": distance, "radius": ball.radius}
        used = terms(learner, ball)
        numbers |= {
            name: used[key] for key, name in (("W", "least_loss"), ("k", "k")) if key in used
        }
    if learner.rules.estimates:
        numbers["variance_estimate"] = learner.variance
    if (logs := learner.log_wealth()) is not None:
        numbers["log_wealth"] = float(logs[position])
        numbers["log_wealth_limit"] = wealth.limit(learner.rules)
    return Violation(learner.round, rule, f"function {function} {reason}", **numbers)
