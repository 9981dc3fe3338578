"""The judge: checks each reported round, then follows the candidate rather than itself."""

import contextlib
from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from sools.core import checks
from sools.core.learner import Learner
from sools.core.levels import band
from sools.core.survivors import Point
from sools.oracle import legality
from sools.oracle.trace import Header, Round
from sools.oracle.verdict import Reach, Truth, Undecided, Violation
from sools.theory.reading import WEALTH, best_k, deciders, objections

DEFAULT_TOLERANCE = 1e-9
SINGLE_TOLERANCE = 1e-4


def checked_tolerance(tolerance: float) -> float:
    if not 0 <= checks.real(tolerance, "tolerance") < 1:
        raise ValueError(f"tolerance must be at least 0 and under 1, not {tolerance}")
    return float(tolerance)


class Judge:
    """Judges one run. `reference` replaces the learner that the header names."""

    def __init__(
        self,
        header: Header,
        tolerance: float = DEFAULT_TOLERANCE,
        reference: type[Learner] | None = None,
        reach: Reach | None = None,
    ) -> None:
        self.tolerance = checked_tolerance(tolerance)
        self.learner = header.learner(reference)
        self.reach = reach or Reach()
        self.ended = False  # the set is empty
        self.truth = None
        if header.truth is not None:
            self.truth = Truth(checks.index(header.truth, self.learner.functions.size, "truth"))
            self._means = header.values[self.truth.function]
        self._slack = self.tolerance * self.learner.bound
        self._hints: dict[str, str] = {}
        self._tolerated = False  # in the current round

    def judge(self, line: Round) -> None:
        """Both halves of a round. Raises `Violation`, or `ValueError` for an unusable line."""
        self.shrink(line)
        if not self.ended:
            self.play(line)

    def shrink(self, line: Round) -> None:
        """Judge the step from G_{t−1} to G_t, and take it."""
        self.reach.rounds += 1
        self.reach.reported_width += line.width is not None
        self._tolerated = False
        own = self.learner.rejected()
        if line.eliminated is None:
            self._note_hidden_tie()
            reported = own
        else:
            self.reach.reported_eliminated += 1
            reported = self._positions(line.eliminated) if line.eliminated else []
        if own or reported:
            self._drop(set(reported), set(own))
            if self.ended and line.eliminated is None and (line.chosen, line.width) != (None, None):
                raise self._violation("empty set", "the set is empty, yet an action was chosen")

    def play(self, line: Round) -> None:
        """Judge the choice and the width, and record the reward under that width."""
        learner = self.learner
        context, action, reward = line.played()
        point = learner.survivors.at(context, action)
        reward = learner.checked_reward(point, reward)
        optimistic = learner.survivors.optimistic_values(context)
        choice = action if line.chosen is None else line.chosen
        offered = None
        if line.available is not None:
            offered = checks.available(line.available, len(optimistic))
        try:
            self._judge_choice(checks.index(choice, len(optimistic), "choice"), optimistic, offered)
        except Violation as violation:
            if line.choice is UNSET:
                violation.hints.append('If the learner did not choose the action, record "choice".')
            raise
        if offered is not None and action not in offered:
            raise ValueError(f"action {action} was played, but is not available")
        width = self._judged_width(line.width, point)
        if self.truth is not None:
            means = self._means[int(context)]
            best = max(means if offered is None else [means[other] for other in offered])
            self.truth.regret += best - means[int(action)]
        learner.record(point, reward, width)

    def _positions(self, eliminated: Sequence[float]) -> list[int]:
        indices, size = self.learner.survivors.indices, self.learner.functions.size
        functions = [checks.index(f, size, "eliminated function") for f in eliminated]
        positions = indices.searchsorted(functions).clip(max=len(indices) - 1)
        if (gone := indices[positions] != functions).any():
            function = functions[gone.argmax()]
            reason = f"function {function} is eliminated, but was dropped in an earlier round"
            raise self._violation("nesting", reason, function=function)
        return list(positions.tolist())

    def _drop(self, reported: set[int], own: set[int]) -> None:
        learner, reach = self.learner, self.reach
        if reported == own:
            self._note_depth()
        else:
            dropped = np.zeros(len(learner.survivors.indices), dtype=bool)
            dropped[list(reported)] = True
            if violation := legality.fault(learner, dropped, self.tolerance):
                if self.tolerance < SINGLE_TOLERANCE:
                    with contextlib.suppress(Undecided):
                        if not legality.fault(learner, dropped, SINGLE_TOLERANCE):
                            self._suggest_precision(0.0)
                violation.hints = list(self._hints.values())
                raise violation
            if legality.fault(learner, dropped, 0.0):
                self._tolerate()
        reach.centre_ties += legality.centres_disagree(learner, self.tolerance)
        if not reported:
            return
        if self.truth and self.truth.function in learner.survivors.indices[list(reported)]:
            self.truth.lost_in = learner.round
        learner.drop(list(reported))
        reach.drops += len(reported)
        self.ended = not len(learner.survivors.indices)
        reach.empty_sets += self.ended

    def _judge_choice(
        self, choice: int, optimistic: list[float], offered: list[int] | None
    ) -> None:
        if offered is not None and choice not in offered:
            reason = f"action {choice} was chosen, but is not available"
            raise self._violation("choice", reason, choice=choice, available=offered)
        rivals = optimistic if offered is None else [optimistic[action] for action in offered]
        best = max(rivals)
        if optimistic[choice] < best:
            if best - optimistic[choice] > self._slack:
                self._suggest_precision(best - optimistic[choice])
                reason = f"action {choice} does not have the highest optimistic value"
                raise self._violation("choice", reason, choice=choice, optimistic_values=optimistic)
            self._tolerate()
        if rivals.count(best) > 1:
            self.reach.choice_ties += 1

    def _judged_width(self, reported: float | None, point: Point) -> float:
        """The width that decides the round's band."""
        bound, t = self.learner.bound, self.learner.round
        if reported is None:
            if "width" not in self._hints and self._near_threshold(point.width):
                self._hints["width"] = (
                    f"In round {t} the width was on a threshold, and may fall on either side. "
                    'That could explain this: record "width".'
                )
            return point.width
        if reported in (point.width, point.spread):
            return point.width
        if not abs(reported - point.width) <= self._slack:
            self._suggest_precision(abs(reported - point.width))
            reason = "the width is not max - min over the set, at the action played"
            raise self._violation("width", reason, reported=reported, width=point.width)
        self._tolerate()
        width = min(max(reported, 0.0), bound)
        if width and point.width and band(width, bound) != band(point.width, bound):
            self._hints.setdefault(
                "digits",
                f"In round {t} the reported width {reported} put the round in another band than "
                f'{point.width} would. If it was rounded for printing, record "width" in full. '
                "In single precision, B must also be a power of two.",
            )
        return width

    def _near_threshold(self, width: float) -> bool:
        if width <= self._slack:  # only levels too deep to matter tell such widths apart
            return False
        bound, learner = self.learner.bound, self.learner
        return learner.filter(width - self._slack) != learner.filter(
            min(width + self._slack, bound)
        )

    def _note_hidden_tie(self) -> None:
        if "eliminated" not in self._hints and (
            legality.centres_disagree(self.learner, self.tolerance)
            or legality.on_an_edge(self.learner, self.tolerance)
        ):
            self._hints["eliminated"] = (
                f"In round {self.learner.round} a tie allowed more than one set, and the "
                'reference\'s was assumed. That could explain this: record "eliminated".'
            )

    def _suggest_precision(self, error: float) -> None:
        if error <= SINGLE_TOLERANCE * self.learner.bound:
            self._hints["precision"] = (
                "In single precision, use tolerance 1e-4, at which this step passes. In doubles "
                "the error is real, and can be far larger than this margin."
            )

    def _note_depth(self) -> None:
        reach = self.reach
        for level in deciders(objections(self.learner)):
            if level != WEALTH:
                reach.deepest_level = max(level, reach.deepest_level or 0)
                if (k := best_k(self.learner, level)) is not None:
                    reach.largest_k = max(k, reach.largest_k or 0)

    def _tolerate(self) -> None:
        self.reach.by_tolerance += not self._tolerated
        self._tolerated = True

    def _violation(self, rule: str, reason: str, **numbers: object) -> Violation:
        violation = Violation(self.learner.round, rule, reason, **numbers)
        violation.hints = list(self._hints.values())
        return violation
