"""Test vectors: the cases, with the reference's answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np
from msgspec import to_builtins

from sools.formats.reader import encode
from sools.oracle import legality
from sools.oracle.allowance import Allowance
from sools.oracle.answers import answers_of
from sools.oracle.cases import HardCase
from sools.oracle.hard.plan import Workshop

FORCED_BYTES = 999_000
# Some situations show what no other does, and some add little to the rest.
WORTH = dict.fromkeys(
    [
        *("centre is dropped", "set empties", "centre moves after a drop", "crowd of rivals"),
        *("dropped function fits best", "widths by a hair"),
    ],
    4,
) | dict.fromkeys(
    [
        *("ordinary run", "plain drop", "usual settings", "crowd strays", "staircase"),
        *("repeated reward", "widths on thresholds", "centre jumps", "faint noise"),
    ],
    0.1,
)


def every_vector(workshops: Sequence[Workshop], seed: int) -> Iterator[bytes]:
    for workshop in workshops:
        yield from (_written(workshop, case) for case in workshop.cases(seed))


def forced_vectors(workshops: Sequence[Workshop]) -> Iterator[bytes]:
    """As many named cases with only one legal answer a round as there is room for."""
    ranked = []
    for place, workshop in enumerate(workshops):
        seen = Counter[tuple[str, bool]]()
        cases = [_trimmed(workshop, c) for c in workshop.cases(None) if len(c.rounds) < 500]
        for case in sorted(cases, key=_size):
            # A second case of one situation is worth less than the first of another.
            situation = case.name.partition(",")[0]
            seen[kind := (situation, "wealth" in case.name)] += 1
            ranked.append((_size(case) * seen[kind] ** 2 / WORTH.get(situation, 1), place, case))
    room, chosen = FORCED_BYTES, []
    for _, place, case in sorted(ranked, key=itemgetter(0)):
        text = _written(workshops[place], case) if _size(case) < room else b""
        if 0 < len(text) <= room and _is_forced(workshops[place], case):
            room -= len(text)
            chosen.append((place, len(case.rounds), text))
    return (text for *_, text in sorted(chosen))


def _size(case: HardCase) -> int:
    """A little less than the bytes that it will take."""
    return 70 * len(case.rounds) + len(encode([case.header]))


def _trimmed(workshop: Workshop, case: HardCase) -> HardCase:
    """Without the rounds after the last drop."""
    answers = answers_of(workshop.learner(case.header), case)
    drops = [t for t, answer in enumerate(answers, 1) if answer.eliminated]
    return case._replace(rounds=case.rounds[: max(drops, default=None)])


def _is_forced(workshop: Workshop, case: HardCase) -> bool:
    learner, allowance = workshop.learner(case.header), Allowance(workshop.tolerance)
    for context, action, reward in case.rounds:
        if not legality.is_forced(learner, allowance):
            return False
        learner.drop(learner.rejected())
        if not learner.confidence_set:
            break
        *others, best = sorted(learner.optimistic_values(context))
        if others and best - others[-1] <= allowance.on_gap(learner.bound):
            return False
        if np.ptp(learner.functions.column(context, action)) > learner.bound:
            return False  # the width may be reported with or without its cap
        learner.record(context, action, reward)
    return True


def _written(workshop: Workshop, case: HardCase) -> bytes:
    label = {"name": f"{case.header.algorithm}: {case.name}", "reason": case.reason}
    answers = answers_of(workshop.learner(case.header), case)
    rounds = [answer.to(play) for play, answer in zip(case.rounds, answers, strict=True)]
    return encode([label | to_builtins(case.header), *rounds])
