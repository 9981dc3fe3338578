"""Test vectors: the cases, with the reference's answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec import to_builtins

from sools.formats.reader import encode
from sools.oracle import legality
from sools.oracle.allowance import Allowance
from sools.oracle.answers import answers_of
from sools.oracle.cases import HardCase
from sools.oracle.hard.plan import Workshop

FORCED_BYTES = 990_000


def every_vector(workshops: Sequence[Workshop], seed: int) -> Iterator[bytes]:
    for workshop in workshops:
        yield from (_written(workshop, case) for case in workshop.cases(seed))


def forced_vectors(workshops: Sequence[Workshop]) -> Iterator[bytes]:
    """As many named cases with only one legal answer a round as there is room for."""
    room = FORCED_BYTES
    for place, workshop in enumerate(workshops):
        seen, ranked = Counter[str](), []
        for case in sorted(map(partial(_trimmed, workshop), workshop.cases(None)), key=_length):
            # A second case of one situation is worth less than the first of another.
            seen[case.reason] += 1
            ranked.append((_length(case) * seen[case.reason] ** 2, len(ranked), case))
        share = room // (len(workshops) - place)
        for *_, case in sorted(ranked):
            if _length(case) > share:
                continue
            if len(text := _written(workshop, case)) <= share and _is_forced(workshop, case):
                share, room = share - len(text), room - len(text)
                yield text


def _length(case: HardCase) -> int:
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
        learner.record(context, action, reward)
    return True


def _written(workshop: Workshop, case: HardCase) -> bytes:
    label = {"name": f"{case.header.algorithm}: {case.name}", "reason": case.reason}
    answers = answers_of(workshop.learner(case.header), case)
    rounds = [answer.to(play) for play, answer in zip(case.rounds, answers, strict=True)]
    return encode([label | to_builtins(case.header), *rounds])
