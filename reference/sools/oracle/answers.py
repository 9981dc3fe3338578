"""A candidate's answers, and the answers of anything shaped like a learner."""

from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import pairwise
from typing import Any, Protocol

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from sools.core import checks
from sools.oracle.cases import Case
from sools.simulation.files import Index


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line from a candidate. A key that it left out is UNSET, which is not null."""

    eliminated: Sequence[Index] | UnsetType = UNSET
    choice: Index | UnsetType | None = UNSET
    width: float | UnsetType | None = UNSET
    unsupported: bool = False


class Breakdown(Exception):
    """The candidate gave no answer that could be judged: a crash, a hang or nonsense."""

    def __init__(self, rule: str, reason: str, standard_error: str = "") -> None:
        super().__init__(reason)
        self.rule = rule
        self.standard_error = standard_error


Candidate = Callable[[Sequence[Case]], Generator[Answer, None, None]]
"""Gives one answer a round, for all the cases in turn, or raises `Breakdown`."""


class LearnerLike(Protocol):
    @property
    def confidence_set(self) -> Iterable[int]: ...
    def act(self, context: int, /) -> int: ...
    def width(self, context: int, action: int, /) -> float: ...
    def update(self, context: int, action: int, reward: float, /) -> object: ...


Factory = Callable[..., LearnerLike]


def in_process(factory: Factory) -> Candidate:
    """The candidate that builds a learner with `factory` for each case."""

    def candidate(cases: Sequence[Case]) -> Generator[Answer, None, None]:
        for case in cases:
            header = case.header
            settings: dict[str, Any] = {"bound": header.bound, "delta": header.delta}
            if header.variance is not None:
                settings["variance"] = header.variance
            try:
                yield from answers_of(factory(np.array(header.values), **settings), case)
            except Breakdown:
                raise
            except Exception as error:
                raise Breakdown("crash", f"it raised {error!r:.500}") from error

    return candidate


def answers_of(learner: LearnerLike, case: Case) -> Generator[Answer, None, None]:
    previous = list(range(len(case.header.values)))
    for context, action, reward in case.rounds:
        eliminated = []
        if (current := list(learner.confidence_set)) != previous:
            if any(a >= b for a, b in pairwise(current)) or not set(current) <= set(previous):
                reason = f"confidence_set is {current}: not an ascending part of {previous}"
                raise Breakdown("nesting", reason)
            eliminated = [int(function) for function in sorted(set(previous) - set(current))]
            previous = current
        if not current:
            yield Answer(eliminated, None, None)
            continue
        choice = checks.whole(learner.act(context), "the result of act")
        yield Answer(eliminated, choice, float(learner.width(context, action)))
        learner.update(context, action, reward)
