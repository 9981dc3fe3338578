"""Following a run line by line, and reading the numbers of the rounds that are to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import UNSET

from sools.bands import LEVELS, band
from sools.core.checks import Floats
from sools.core.learner import Learner
from sools.definition import wealth
from sools.formats.trace import Round
from sools.oracle.verdict import Truth


@dataclass(frozen=True)
class Level:
    """An active level that has admitted a round."""

    level: int
    rounds: int
    centre: int
    loss: float
    radius: float
    terms: dict[str, float]  # of the radius
    k: float | None
    distances: list[float]  # of the functions shown
    outside: int  # how many of all the survivors lie beyond the radius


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

    context: int | None  # None where it is a table of features
    offers: list[Offer]  # the best few, and the action played
    offered: int
    choice: int
    action: int
    width: float
    band: int | None
    admitted_by: tuple[int, int] | None  # the first and last level, active yet or not
    reward: float
    regret: float | None


@dataclass(repr=False)
class ExplainedRound:
    """The step from G_{t−1} to G_t, and then the play."""

    round: int
    survivors: int  # before the step
    shown: list[int]  # a few functions: f*, the dropped, and those nearest to being dropped
    dropped: list[int]
    levels: list[Level]
    idle_levels: list[int]  # active, with no round
    variance: float | None
    log_wealths: list[float] | None  # of the functions shown
    wealth_limit: float | None
    lazy: bool
    as_reference: bool  # whether it drops just what the learner's own tests do
    play: Play | None = None  # None if the set is empty or the round is illegal

    def __repr__(self) -> str:
        return f"<round {self.round:,}: {len(self.dropped):,} of {self.survivors:,} dropped>"


class Walk:
    """Keeps the rounds in `spans`; or else the first, and each with a drop made or newly missed."""

    def __init__(self, spans: Sequence[range], most: int) -> None:
        self.spans, self.most = spans, most
        self.last = max((span[-1] for span in spans), default=0)
        self.regret: float | None = None  # of the whole run, once it is known
        self.means: Floats | None = None  # [context, action], where a simulation knows them
        self.steps: list[ExplainedRound] = []
        self.rounds = self.lazy = 0
        self._own: list[int] = []  # what the learner's own tests rejected at the last full step
        self._step: ExplainedRound | None = None

    @property
    def left(self) -> int:
        return len(self.learner.members)

    def watch(self, learner: Learner, truth: Truth | None, line: Round) -> None:
        """Call with each line, before the learner takes its step."""
        self.settle()
        self.learner, self.truth, self._line = learner, truth, line
        if not self.left:
            return
        self.rounds += 1
        news = False
        if line.lazy:
            self.lazy += 1
        else:
            before, self._own = self._own, learner.rejected()
            news = bool(self._own) and self._own != before
        news = news or bool(line.eliminated)
        t, spans = self.rounds, self.spans
        self._wanted = any(t in span for span in spans) if spans else news or t == 1
        if self._wanted or news:  # it may prove illegal, and a drop will have changed the sums
            self._step = self._shrinking()

    def settle(self, illegal: bool = False) -> None:
        """Finish the last line, whose set still stands. An illegal one is always kept."""
        step, self._step = self._step, None
        if illegal and (step or self.left):
            self.steps.append(step or self._shrinking())
        elif step and self._wanted:
            step.play = self._play() if self.left else None
            self.steps.append(step)

    def _shrinking(self) -> ExplainedRound:
        learner, line, members, t = self.learner, self._line, self.learner.members, self.rounds
        rules, balls, logs = learner.rules, learner.balls(), learner.log_wealth()
        used = [(ball, np.asarray(ball.distances)) for ball in balls if ball.rounds]
        rejected = np.isin(members, [] if line.lazy else self._own)
        reported = rejected if line.eliminated is UNSET else np.isin(members, line.eliminated or [])
        with np.errstate(all="ignore"):  # a user's radius may be 0
            danger = [distances / ball.radius for ball, distances in used]
        danger.append(np.zeros(len(members)) if logs is None else logs / wealth.limit(rules))
        truth = self.truth.function if self.truth else -1
        # The last key leads: f*, then disputed functions, the dropped, and the most endangered.
        keys = -np.fmax.reduce(danger), ~reported, reported == rejected, members != truth
        shown = np.sort(np.lexsort(keys)[: self.most])
        levels, has_terms = [], rules.formula and not learner.overridden
        for ball, distances in used:
            i, W, radius = ball.level, float(ball.least_loss), float(ball.radius)
            terms = rules.terms(i, t, W, learner.variance) if has_terms else {}
            seen = distances[shown].tolist(), int((distances > radius).sum())
            levels.append(
                Level(i, ball.rounds, ball.centre, W, radius, terms, terms.get("k"), *seen)
            )
        return ExplainedRound(
            round=t,
            survivors=len(members),
            shown=members[shown].tolist(),
            dropped=members[reported].tolist(),
            levels=levels,
            idle_levels=[ball.level for ball in balls if not ball.rounds],
            variance=learner.variance if rules.assumption or rules.estimates else None,
            log_wealths=None if logs is None else logs[shown].tolist(),
            wealth_limit=None if logs is None else wealth.limit(rules),
            lazy=bool(line.lazy),
            as_reference=bool((reported == rejected).all()),
        )

    def _play(self) -> Play:
        learner, line, weights = self.learner, self._line, self.learner.functions.weights
        context, action, reward = line.played(weights is not None)
        values = learner.functions.at(context) if weights is None else np.dot(context, weights.T)
        members, action = learner.members, int(action)
        optimistic = values[:, members].max(axis=1).tolist()
        claims = members[values[:, members].argmax(axis=1)].tolist()
        widths = np.ptp(values[:, members], axis=1).clip(max=learner.bound).tolist()
        choice = int(line.choice) if isinstance(line.choice, int | float) else action
        offered = sorted(map(int, line.available or range(len(values))))
        listed = {*sorted(offered, key=lambda a: -optimistic[a])[: self.most], choice, action}
        width = line.width if isinstance(line.width, float) else widths[action]
        width = min(max(width, 0.0), learner.bound)
        levels = [i for i in range(LEVELS) if learner.rules.admits(i, width)]
        means = None if self.truth is None else values[:, self.truth.function]
        means = means if self.means is None else self.means[context]
        return Play(
            context=int(context) if weights is None else None,
            offers=[Offer(a, optimistic[a], claims[a], widths[a]) for a in sorted(listed)],
            offered=len(offered),
            choice=choice,
            action=action,
            width=width,
            band=own_band if (own_band := band(width, learner.bound)) < LEVELS else None,
            admitted_by=(levels[0], levels[-1]) if levels else None,
            reward=reward,
            regret=None if means is None else float(means[offered].max() - means[action]),
        )
