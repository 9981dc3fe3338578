"""What a candidate is, and the answers of anything that plays as a learner does."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

import numpy as np

from sools.core import checks
from sools.core.learner import Player
from sools.core.learners import Factory, takes
from sools.formats.trace import Answer
from sools.oracle.cases import HardCase


class Breakdown(Exception):
    """The candidate gave no answer that could be judged: a crash, a hang or nonsense."""

    def __init__(self, rule: str, reason: str, standard_error: str = "") -> None:
        super().__init__(reason)
        self.rule = rule
        self.standard_error = standard_error


Answers = Generator[Answer, None, None]
Candidate = Callable[[Sequence[HardCase]], Answers]
"""Gives one answer a round, for all the cases in turn, or raises `Breakdown`."""


def in_process(factory: Callable[..., Player], reference: Factory | None = None) -> Candidate:
    """The candidate that builds a learner with `factory` for each case."""
    keys = ["bound", "delta"]
    for key in "variance", "constant":  # a reference may have fixed one, and so may the factory
        if not reference or takes(reference, key) or takes(factory, key):
            keys.append(key)

    def candidate(cases: Sequence[HardCase]) -> Answers:
        for case in cases:
            settings = {k: v for k in keys if (v := getattr(case.header, k)) is not None}
            try:
                yield from answers_of(factory(np.array(case.header.values), **settings), case)
            except Breakdown:
                raise
            except (Exception, SystemExit) as error:
                raise Breakdown("crash", f"it raised {error!r:.500}") from error

    return candidate


def answers_of(learner: Player, case: HardCase) -> Answers:
    size = case.header.size
    shown, members = None, set(range(size))
    for context, action, reward in case.rounds:
        eliminated: list[int] = []
        if (latest := list(learner.confidence_set)) != shown:
            shown = latest
            current = {_usable(checks.index, f, size, "a member of confidence_set") for f in shown}
            if len(current) < len(shown):
                raise Breakdown("protocol", "confidence_set repeats a number, so it may be a mask")
            if back := current - members:
                raise Breakdown("nesting", f"function {min(back)} has come back into the set")
            eliminated, members = sorted(members - current), current
        lazy = bool(getattr(learner, "lazy", False)) or None
        if not members:
            yield Answer(eliminated, None, None, lazy)
            continue
        choice = _usable(checks.whole, learner.act(context), "the result of act")
        width = _usable(checks.real, learner.width(context, action), "the result of width")
        yield Answer(eliminated, choice, width, lazy)
        learner.update(context, action, reward)


def _usable(check: Callable[..., Any], *arguments: object) -> Any:
    try:
        return check(*arguments)
    except (TypeError, ValueError) as error:
        raise Breakdown("protocol", f"its answer is unusable: {error}") from None
