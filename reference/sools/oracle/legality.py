"""Is a reported drop *a* legal step? Some choice of one possible centre a level must give it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sools.core.checks import Floats, Mask
from sools.core.learner import Learner
from sools.core.learners import Betting, EstimatedVariance
from sools.oracle.verdict import Undecided, Violation
from sools.theory.reading import best_k, read_level

WEALTH_SLACK = 100  # ln K is a long sum of logarithms, so it gets this multiple of the tolerance
MOST_TERMS = 2_000_000_000  # squared gaps summed for the possible centres of one level
MOST_BRANCHES = 100_000  # combinations of centres tried in one step


@dataclass(frozen=True)
class Ball:
    """One level's verdict under one centre. Everything goes by position among the survivors."""

    level: int
    centre: int
    distances: Floats
    radius: float
    slack: float

    @property
    def must_drop(self) -> Mask:
        return self.distances - self.radius > self.slack

    @property
    def may_drop(self) -> Mask:
        return self.distances - self.radius >= -self.slack


def possible_balls(learner: Learner, level: int, tolerance: float) -> Iterator[Ball]:
    """The level's ball around each possible centre, starting with the reference's."""
    reading = read_level(learner, level)
    unit = learner.bound * learner.bound
    slack = tolerance * (unit + reading.radius) if math.isfinite(reading.radius) else 0.0
    yield Ball(level, reading.centre, reading.distances, reading.radius, slack)

    least = reading.losses.item(reading.centre)
    tied = (reading.losses <= least + tolerance * (unit + least)).nonzero()[0]
    others = tied[reading.distances[tied] > 0]  # at distance 0, a centre has the same ball
    # No two survivors are more than twice as far apart as the farthest is from one centre.
    if not len(others) or 4 * reading.distances.max() < reading.radius - slack:
        return
    regression = learner.regressions.by_level[level]
    values = learner.survivors.values_at(regression.visits)
    distinct = others[np.unique(values[:, others], axis=1, return_index=True)[1]]
    for count, centre in enumerate(distinct.tolist()):
        if count * values.size > MOST_TERMS:
            raise Undecided(f"undecided: level {level} has {len(distinct):,} tied centres")
        yield Ball(level, centre, regression.distances(centre), reading.radius, slack)


def wealth_verdicts(learner: Learner, tolerance: float) -> tuple[Mask, Mask]:
    """Whom the wealth test must drop, and whom it may."""
    if not isinstance(learner, Betting):
        nobody = np.zeros(len(learner.survivors.indices), dtype=bool)
        return nobody, nobody
    excess = learner.wealth.logs - learner.wealth_limit
    return excess > WEALTH_SLACK * tolerance, excess >= -WEALTH_SLACK * tolerance


def centres_disagree(learner: Learner, tolerance: float) -> bool:
    """Whether another possible centre would change what some level drops."""
    for level in _levels_in_use(learner):
        balls = possible_balls(learner, level, tolerance)
        first = next(balls)
        try:
            if any((ball.must_drop != first.must_drop).any() for ball in balls):
                return True
        except Undecided:
            return True
    return False


def on_an_edge(learner: Learner, tolerance: float) -> bool:
    """Whether some function is within the tolerance of a radius or of the wealth limit."""
    balls = [next(possible_balls(learner, level, tolerance)) for level in _levels_in_use(learner)]
    verdicts = [(ball.must_drop, ball.may_drop) for ball in balls]
    verdicts.append(wealth_verdicts(learner, tolerance))
    return any((must != may).any() for must, may in verdicts)


def _levels_in_use(learner: Learner) -> list[int]:
    return [level for level in learner.active_levels() if level in learner.regressions.by_level]


def fault(learner: Learner, dropped: Mask, tolerance: float) -> Violation | None:
    """Why dropping exactly these survivors is illegal, or None if it is legal."""
    too_rich, rich = wealth_verdicts(learner, tolerance)
    if (wrong := too_rich & ~dropped).any():
        reason = "was kept, but the wealth against it has reached the limit"
        return _blame(learner, "wealth", int(wrong.argmax()), reason, None)

    unexplained = dropped & ~rich
    options: list[set[int]] = []  # by level: the sets, as bits, that one of its centres explains
    legal_balls: list[Ball] = []
    droppable = np.zeros_like(dropped)
    for level in learner.active_levels():
        options.append(set())
        for ball in possible_balls(learner, level, tolerance):
            if not (ball.must_drop & ~dropped).any():
                if not options[-1]:
                    legal_balls.append(ball)
                droppable |= ball.may_drop
                options[-1].add(_bits(ball.may_drop[unexplained]))
                if ball.may_drop[unexplained].all():
                    break
        if not options[-1]:
            ball = next(possible_balls(learner, level, tolerance))
            reason = (
                "was kept, but is outside the level's ball, and no possible centre fits all kept"
            )
            return _blame(
                learner, "radius", int((ball.must_drop & ~dropped).argmax()), reason, ball
            )

    if (wrong := unexplained & ~droppable).any():
        position = int(wrong.argmax())
        tightest = max(
            (ball for ball in legal_balls if ball.radius > 0),
            key=lambda ball: ball.distances[position] / ball.radius,
            default=None,
        )
        reason = "was dropped, but passes every test under each centre that fits those kept"
        return _blame(learner, "drop", position, reason, tightest)
    if not _coverable(_bits(unexplained[unexplained]), options):
        return Violation(
            learner.round,
            "centre",
            "each drop has a tied centre to explain it, but no one centre a level explains all",
            functions=learner.survivors.indices[unexplained].tolist(),
        )
    return None


def _bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())


def _coverable(everyone: int, options: list[set[int]]) -> bool:
    """Whether one set from each level can cover `everyone`."""
    uncovered, branches = {everyone}, 0
    for sets in sorted(options, key=len):
        branches += len(uncovered) * len(sets)
        if branches > MOST_BRANCHES:
            raise Undecided(f"undecided: over {MOST_BRANCHES:,} combinations of tied centres")
        uncovered = {rest & ~explained for rest in uncovered for explained in sets}
        if 0 in uncovered:
            return True
    return 0 in uncovered


def _blame(learner: Learner, rule: str, position: int, reason: str, ball: Ball | None) -> Violation:
    indices = learner.survivors.indices
    numbers: dict[str, Any] = {"function": int(indices[position])}
    if ball is not None:
        numbers |= {
            "level": ball.level,
            "centre": int(indices[ball.centre]),
            "distance": float(ball.distances[position]),
            "radius": ball.radius,
        }
        if (k := best_k(learner, ball.level)) is not None:
            numbers |= {"least_loss": learner.regressions.least_loss(ball.level), "k": k}
    if isinstance(learner, EstimatedVariance):
        numbers["variance_estimate"] = learner.variance
    if isinstance(learner, Betting):
        numbers["log_wealth"] = float(learner.wealth.logs[position])
        numbers["log_wealth_limit"] = learner.wealth_limit
    return Violation(learner.round, rule, f"function {indices[position]} {reason}", **numbers)
