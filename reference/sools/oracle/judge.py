"""The judge: every rule about a line. It checks each report, then follows it rather than itself."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from msgspec import UNSET

from sools.core import checks
from sools.core.functions import FunctionClass
from sools.core.learner import Learner
from sools.core.learners import Factory
from sools.formats.reader import check_table_size
from sools.formats.trace import Header, Round
from sools.oracle import legality, tally
from sools.oracle.allowance import Allowance
from sools.oracle.hints import Hints
from sools.oracle.rounding import SAMPLE, Rounding
from sools.oracle.verdict import Reach, Truth, Undecided, Verdict, Violation

DEFAULT_TOLERANCE = 1e-9
Result = TypeVar("Result")


def checked_tolerance(tolerance: float) -> float:
    if not 0 <= checks.real(tolerance, "tolerance") < 1:
        raise ValueError(f"tolerance must be at least 0 and under 1, not {tolerance}")
    return float(tolerance)


def checked_reference(built: object) -> Learner:
    if not isinstance(built, Learner):
        raise ValueError(f"a reference must be a sools learner, not {built!r:.60}")
    return built


class Judge:
    """Judges one run. `reference` replaces the learner that the header names.

    An illegal line raises `Violation`, and an unusable one `ValueError`. A step that only rounding
    explains is followed, and the first is kept in `doubt`: the run can then no longer pass.
    """

    def __init__(
        self,
        header: Header,
        tolerance: float = DEFAULT_TOLERANCE,
        reference: Factory | None = None,
        reach: Reach | None = None,
        plain: bool = False,
        functions: FunctionClass | None = None,
    ) -> None:
        self.tolerance, self.reach = checked_tolerance(tolerance), reach or Reach()
        self.bound = header.bound
        self.functions = functions or header.functions()
        self.functions.leeway = max(checks.ROUNDING, tolerance)
        self.doubt: Undecided | None = None
        self.ended = False  # the set is empty
        self.notes_ties = True  # in steps that go unreported, which is slow
        self._round, self._width = 1, 0.0  # the width is the last one played
        self._linear = self.functions.weights is not None
        self._allowed = Allowance(tolerance)
        self._rounding = Rounding(header, self.functions, tolerance)
        self._hints = Hints(self._rounding, header.bound)
        self._tolerated = 0  # the last round that needed the tolerance

        built = self._within_bound(partial(header.learner, reference, self.functions))
        self.learner = checked_reference(built)
        if plain:
            self.learner.plain()
        self.truth = None
        if header.truth is not None:
            self.truth = Truth(checks.index(header.truth, self.functions.size, "truth"))
            self._means: Any = (header.values or header.weights)[self.truth.function]

    def judge(self, line: Round) -> None:
        """Both halves of a round."""
        self.shrink(line)
        self.play(line)

    def verdict(self, violation: Violation | None = None) -> Verdict:
        """On the lines so far. With a doubt and no violation there is none, and it is raised."""
        if self.doubt and not violation:
            raise self.doubt
        caveat = "" if self.learner.guaranteed else "no guarantee is proved for this learner"
        return Verdict(self.learner.name, violation, self.reach, self.truth, caveat)

    def shrink(self, line: Round) -> None:
        """Judge the step from G_{t−1} to G_t, and take it."""
        reach, eliminated = self.reach, line.eliminated
        if self.ended:
            self._round += 1
            reach.rounds_after_empty += 1
            self._survivors(eliminated or ())
            return
        self._round = self.learner.round
        reach.rounds += 1
        reach.reported_eliminated += eliminated is not UNSET
        if line.lazy:
            reach.lazy += 1
            if eliminated:
                reason, first = "a skipped step eliminates nothing", self._survivors(eliminated)[0]
                raise Violation(self._round, "lazy", reason, function=first)
            return
        own = self.learner.rejected()
        if eliminated is UNSET:
            if self.notes_ties and len(self.learner.members) > 1:
                self._hints.note_unreported_step(self.learner, self._width)
            if own:
                self._drop(own, own)
            if self.ended and line.choice is UNSET and line.action is not None:
                raise self._violation("empty set", "the set is empty, yet an action was chosen")
        elif own or eliminated:
            self._drop(self._survivors(eliminated or ()), own)

    def play(self, line: Round) -> None:
        """Judge the choice and the width, and record the reward under that width."""
        learner, choice, reported = self.learner, line.choice, line.width
        if self.ended or choice is None or reported is None:
            return self._judge_emptiness(line)
        context, action, reward = line.played(self._linear)
        if self._linear:
            context = self._features(line)
        try:
            optimistic = learner.optimistic_values(context)
        except ValueError:
            optimistic = self._within_bound(partial(learner.optimistic_values, context))
        action = checks.index(action, len(optimistic), "action")
        choice = action if choice is UNSET else checks.index(choice, len(optimistic), "choice")
        offered = None
        if line.available is not None:
            offered = checks.available(line.available, len(optimistic))
        if len(rewards := self._rounding.rewards) < SAMPLE:
            rewards.add(reward)

        self._judge_choice(line, choice, optimistic, offered)
        if offered is not None and action not in offered:
            raise ValueError(f"action {action} was played, but is not available")
        own = learner.width(context, action)
        self.reach.reported_width += reported is not UNSET
        taken = None if reported is UNSET else self._judged_width(reported, own)
        width = own if taken is None else taken
        if width not in self._hints.clear:
            error = reward - optimistic[action]
            width = self._hints.note_width(self._round, width, taken is not None, error)
        self._width = width
        try:
            learner.record(context, action, reward, None if width == own else width)
        except ValueError:
            self._within_bound(partial(learner.record, context, action, reward, width))
        if self.truth:
            means = context.dot(self._means).tolist() if self._linear else self._means[int(context)]
            best = max(means if offered is None else [means[other] for other in offered])
            self.truth.regret += best - means[action]

    def _features(self, line: Round) -> Any:
        rows = line.features or []
        if len(set(map(len, rows))) > 1:
            raise ValueError("features must be a table [action][feature], with rows of one length")
        if line.context is not None:
            checks.index(line.context, sys.maxsize, "context")
        check_table_size(len(rows) * self.functions.size)
        self.functions.actions = len(rows)
        if len(sample := self._rounding.features) < SAMPLE:
            sample.update(x for row in rows[:SAMPLE] for x in row[:SAMPLE])
        return np.array(rows)

    def _judge_emptiness(self, line: Round) -> None:
        """Nothing is learnt from a line with an empty set, but it must still be well formed."""
        if line.eliminated is UNSET and line.choice is not None:
            line.played(self._linear)
        if self._linear and line.features:
            self.functions.at(self._features(line))
        elif line.context is not None:
            checks.index(line.context, getattr(self.functions, "contexts", sys.maxsize), "context")
        actions = sys.maxsize if self._linear and not line.features else self.functions.actions
        if line.available is not None:
            checks.available(line.available, actions)
        for key in ("action", "choice"):
            checks.index(getattr(line, key) or 0, actions, key)
        for key in ("choice", "width"):
            if self.ended and getattr(line, key) not in (None, UNSET):
                raise self._violation("empty set", f"the set is empty, yet a {key} is reported")
            if not self.ended and getattr(line, key) is None:
                raise self._violation("empty set", f"{key} is null, but the set is not empty")

    def _survivors(self, eliminated: Sequence[float]) -> list[int]:
        """The functions that a line eliminates, ascending."""
        size = self.functions.size
        functions = sorted(checks.index(f, size, "eliminated function") for f in eliminated)
        if len(set(functions)) < len(functions):
            raise ValueError(
                "eliminated repeats a function, so it may be a mask: list their numbers, once each"
            )
        if functions and (gone := set(functions).difference(self.learner.confidence_set)):
            reason = f"function {min(gone)} is eliminated, but was dropped in an earlier round"
            raise self._violation("nesting", reason, function=min(gone))
        return functions

    def _drop(self, reported: list[int], own: list[int]) -> None:
        learner = self.learner
        if reported != own:
            self._judge_drop(partial(legality.fault, learner, np.isin(learner.members, reported)))
        tally.count_step(self.reach, learner, self._allowed, reported, reported == own)
        if self.truth and self.truth.function in reported:
            self.truth.lost_in = self._round
        learner.drop(reported)
        self.ended = not len(learner.members)

    def _judge_drop(self, fault: Callable[[Allowance], Violation | None]) -> None:
        try:
            if not (violation := fault(self._allowed)):
                if fault(Allowance(0)):
                    self._tolerate()
                return
            excuse = self._rounding.allowance()
            if not (real := fault(excuse)):
                if excuse.strays and fault(excuse._replace(strays=())):
                    t = min(stray.first for _, stray in excuse.strays)
                    cause = f"rounding hides the side of a threshold that round {t}'s width was on"
                    raise Undecided(self._round, f'{cause}. Record "width", with all its digits')
                return self._doubt()
        except Undecided as doubt:
            self.doubt = self.doubt or doubt
            return
        # Prefer the plain report, unless it blames what rounding could explain.
        same = real.numbers.get("function") == violation.numbers.get("function")
        raise self._blamed(violation if same else real)

    def _judge_choice(
        self, line: Round, choice: int, optimistic: list[float], offered: list[int] | None
    ) -> None:
        rivals = optimistic if offered is None else [optimistic[action] for action in offered]
        best = max(rivals)
        if offered is not None and choice not in offered:
            reason = f"action {choice} was chosen, but is not available"
            raise self._violation("choice", reason, choice=choice, available=offered)
        if (error := best - optimistic[choice]) and not self._near(error):
            reason = f"action {choice} does not have the highest optimistic value"
            numbers = {"choice": choice, "optimistic_values": optimistic}
            violation = self._violation("choice", reason, **numbers)
            if line.choice is UNSET:
                violation.hints.append('If the learner did not choose the action, record "choice".')
            raise violation
        self.reach.choice_ties += rivals.count(best) > 1

    def _judged_width(self, reported: float, own: float) -> float | None:
        """The width to go on with, or None if too few of its digits are left to tell its band."""
        rounding = self._rounding
        if len(rounding.widths) < SAMPLE * (1 if reported == own else 2):
            rounding.widths.add(reported)
        if reported == own:
            return own
        rounding.inexact = True
        if self._near(error := abs(reported - own), printed=True):
            return min(max(reported, 0.0), self.bound)
        if error > rounding.fixed_decimals(reported) + self.tolerance * self.bound:
            reason = "the width is not max - min over the set, at the action played"
            raise self._violation("width", reason, reported=reported, width=own)
        self.doubt = self.doubt or Undecided(self._round, rounding.cause(cut=True))
        return None

    def _near(self, error: float, printed: bool = False) -> bool:
        """Whether the tolerance covers an error in a gap, or else rounding could explain it."""
        if error <= self.tolerance * self.bound:
            self._tolerate()
            return True
        excuse = self._rounding.allowance()
        if near := error <= excuse.on_gap(self.bound) + printed * excuse.width:
            self._doubt()
        return near

    def _within_bound(self, attempt: Callable[[], Result]) -> Result:
        """The result of an attempt that checks the bound. Rounding may be why it refuses."""
        try:
            return attempt()
        except ValueError:
            excuse = self._rounding.allowance()
            excess = excuse.on_gap(self.bound) + excuse.reward
            self.functions.leeway = excess / self.bound + excuse.setting
            result = attempt()
            self._doubt()
            return result

    def _doubt(self) -> None:
        self.doubt = self.doubt or Undecided(self._round, self._rounding.cause())

    def _tolerate(self) -> None:
        self.reach.by_tolerance += self._tolerated != self._round
        self._tolerated = self._round

    def _violation(self, rule: str, reason: str, **numbers: object) -> Violation:
        return self._blamed(Violation(self._round, rule, reason, **numbers))

    def _blamed(self, violation: Violation) -> Violation:
        return self._hints.attach(violation, self.reach.reported_eliminated == self.reach.rounds)
