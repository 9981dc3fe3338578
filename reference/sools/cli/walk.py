"""A trace, round by round, as `sools explain` shows it.

The judge does the walking, so the sets and widths are the trace's own.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sools.core.learner import Learner
from sools.core.learners import Betting, CommonVariance
from sools.core.levels import LEVELS, band
from sools.oracle.judge import Judge
from sools.oracle.trace import Round
from sools.oracle.verdict import Violation
from sools.theory.reading import best_k, read_level


@dataclass(frozen=True)
class Level:
    """An active level that has admitted a round."""

    level: int
    rounds: int
    centre: int
    loss: float  # W
    radius: float
    k: int | None  # in Algorithm 2's radius
    distances: list[float]  # of the functions shown
    outside: int  # how many of all the survivors lie beyond the radius


@dataclass(frozen=True)
class Shrink:
    """The step from G_{t−1} to G_t."""

    survivors: int  # before it
    shown: list[int]  # a few functions: the dropped, f*, and those nearest to being dropped
    dropped: list[int]
    levels: list[Level]
    idle_levels: list[int]  # active, with no round
    variance: float | None  # in Algorithm 1's radius
    log_wealths: list[float] | None  # of the functions shown
    wealth_limit: float | None
    as_reference: bool  # False if a tie or rounding let the trace take another step


@dataclass(frozen=True)
class Offer:
    """What the survivors say of one action."""

    action: int
    optimistic: float
    function: int  # the first that claims the optimistic value
    width: float


@dataclass(frozen=True)
class Play:
    """The second half of a round."""

    context: int
    offers: list[Offer]  # the best few, and the action played
    offered: int
    choice: int
    action: int
    width: float
    band: int | None
    admitted_by: tuple[int, int] | None  # the first and last level, active yet or not
    reward: float
    regret: float | None


@dataclass(frozen=True)
class Step:
    round: int
    shrink: Shrink
    play: Play | None  # None if the set is empty or the round is illegal
    violation: Violation | None = None


def walk(
    judge: Judge, lines: Iterable[Round], wanted: Callable[[int, bool], bool], most: int
) -> Iterator[Step]:
    """The rounds for which `wanted(round, someone_is_at_stake)`, and an illegal one.

    At most `most` functions and actions are shown. It ends on an empty set or a violation.
    """
    learner, truth = judge.learner, judge.truth
    for line in lines:
        t, own = learner.round, learner.rejected()
        shown = wanted(t, bool(own or line.eliminated))
        # A drop changes the sums, so they are read first.
        shrink = _read(judge, line, own, most) if shown or own or line.eliminated else None
        regret = truth.regret if truth else 0.0
        try:
            judge.shrink(line)
            if not judge.ended:
                judge.play(line)
        except Violation as violation:
            yield Step(t, shrink or _read(judge, line, own, most), None, violation)
            return
        if shown and shrink:
            play = None
            if not judge.ended:
                play = _play(learner, line, truth.regret - regret if truth else None, most)
            yield Step(t, shrink, play)
        if judge.ended:
            return


def _read(judge: Judge, line: Round, own: list[int], most: int) -> Shrink:
    learner = judge.learner
    indices = learner.survivors.indices
    readings = [read_level(learner, level) for level in learner.active_levels()]
    used = [reading for reading in readings if reading.rounds]
    betting = learner if isinstance(learner, Betting) else None

    rejected = np.isin(np.arange(len(indices)), own)
    reported = rejected if line.eliminated is None else np.isin(indices, line.eliminated)
    ratios = [np.zeros(len(indices)), *(reading.distances / reading.radius for reading in used)]
    if betting:
        ratios.append(betting.wealth.logs / betting.wealth_limit)
    is_truth = indices == (judge.truth.function if judge.truth else -1)
    # The last key leads: f*, then disputed functions, the dropped, and the most endangered.
    order = np.lexsort((-np.max(ratios, axis=0), ~reported, reported == rejected, ~is_truth))
    shown = np.sort(order[:most])
    levels = [
        Level(
            level=reading.level,
            rounds=reading.rounds,
            centre=int(indices[reading.centre]),
            loss=float(reading.losses[reading.centre]),
            radius=reading.radius,
            k=best_k(learner, reading.level),
            distances=reading.distances[shown].tolist(),
            outside=int((reading.distances > reading.radius).sum()),
        )
        for reading in used
    ]
    return Shrink(
        survivors=len(indices),
        shown=indices[shown].tolist(),
        dropped=indices[reported].tolist(),
        levels=levels,
        idle_levels=[reading.level for reading in readings if not reading.rounds],
        variance=learner.variance if isinstance(learner, CommonVariance) else None,
        log_wealths=betting.wealth.logs[shown].tolist() if betting else None,
        wealth_limit=betting.wealth_limit if betting else None,
        as_reference=bool((reported == rejected).all()),
    )


def _play(learner: Learner, line: Round, regret: float | None, most: int) -> Play:
    """Describe a round that the judge has accepted, and whose set still stands."""
    survivors = learner.survivors
    given_context, given_action, reward = line.played()
    context, action = int(given_context), int(given_action)
    choice = action if line.chosen is None else int(line.chosen)
    optimistic = survivors.optimistic_values(context)
    offered = sorted({int(each) for each in line.available or range(len(optimistic))})
    best = sorted(offered, key=lambda each: -optimistic[each])[:most]
    offers = []
    for each in sorted({*best, choice, action}):
        point = survivors.at(context, each)
        claimant = int(survivors.indices[point.values.argmax()])
        offers.append(Offer(each, optimistic[each], claimant, point.width))

    width = learner.width(context, action) if line.width is None else line.width
    width = min(max(width, 0.0), learner.bound)
    own_band, levels = band(width, learner.bound), learner.filter(width)
    return Play(
        context=context,
        offers=offers,
        offered=len(offered),
        choice=choice,
        action=action,
        width=width,
        band=own_band if own_band < LEVELS else None,
        admitted_by=(levels[0], levels[-1]) if levels else None,
        reward=reward,
        regret=regret,
    )
