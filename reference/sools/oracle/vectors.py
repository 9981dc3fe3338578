"""Test vectors: the cases, with the reference's answers."""

from collections import Counter
from collections.abc import Iterator, Sequence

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
        cases = [case for case in workshop.cases(None) if _is_forced(workshop, case)]
        seen, ranked = Counter[str](), []
        # The shortest case of each situation comes before the second of any.
        for case in sorted(cases, key=lambda case: len(case.encoded())):
            seen[case.reason] += 1
            text = _written(workshop, case)
            ranked.append((len(text) * 2 ** (seen[case.reason] > 1), text))
        share = room // (len(workshops) - place)
        for _, text in sorted(ranked):
            if len(text) <= share:
                share, room = share - len(text), room - len(text)
                yield text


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
