"""Making a failure small. Each smaller version gets a fresh start of the candidate."""

import re
import time
from collections.abc import Iterator

import numpy as np

from sools.oracle.cases import HardCase
from sools.oracle.trial import Failure, Trial

MOST_TRIALS = 400

Batch = tuple[HardCase, ...]


def shrink(trial: Trial, failure: Failure, seconds: float) -> Failure:
    """The smallest version found that still fails, in the same general way."""
    if failure.violation.rule == "hang":  # every try would cost a whole timeout
        return failure
    deadline = time.monotonic() + seconds
    tried: set[int] = set()
    for smaller in 2 * (_fewer_cases, _shorter, _fewer_functions, _fewer_points, _fewer_rounds):
        versions = smaller(failure)
        while version := next(versions, None):
            if len(tried) >= MOST_TRIALS or time.monotonic() > deadline:
                return failure
            if (digest := hash(tuple(case.encoded() for case in version))) in tried:
                continue
            tried.add(digest)
            found = trial.run(version, {})
            if found and _kind(found) == _kind(failure):
                failure, versions = found, smaller(found)
    return failure


def _kind(failure: Failure) -> tuple[str, str]:
    """The learner, and the first words of any breakdown but for their numbers."""
    return failure.case.header.algorithm, re.sub(r"[\d,]", "", str(failure.breakdown))[:30]


def _without_a_stretch(length: int) -> Iterator[list[int]]:
    """The indices that remain when a half is left out, then a quarter, and so on."""
    stretch = length // 2
    while stretch:
        for start in range(0, length, stretch)[:16]:
            yield [*range(start), *range(start + stretch, length)]
        stretch //= 2


def _fewer_cases(failure: Failure) -> Iterator[Batch]:
    """Earlier cases stay only if they matter, as when state leaks from one case to the next."""
    cases, place = failure.cases, failure.place
    for start in (place, max(place - 1, 0), 0):
        if place + 1 - start < len(cases):
            yield cases[start : place + 1]
    for kept in _without_a_stretch(len(cases)):
        yield tuple(cases[i] for i in kept)


def _with(failure: Failure, case: HardCase) -> Iterator[Batch]:
    try:
        case.validate()
    except ValueError:  # the function that kept a reward within the bound is gone
        return
    yield (*failure.cases[: failure.place], case, *failure.cases[failure.place + 1 :])


def _shorter(failure: Failure) -> Iterator[Batch]:
    case = failure.case
    if failure.violation.round < len(case.rounds):
        yield from _with(failure, case._replace(rounds=case.rounds[: failure.violation.round]))


def _fewer_rounds(failure: Failure) -> Iterator[Batch]:
    case = failure.case
    for kept in _without_a_stretch(len(case.rounds)):
        yield from _with(failure, case._replace(rounds=tuple(case.rounds[t] for t in kept)))


def _fewer_functions(failure: Failure) -> Iterator[Batch]:
    case = failure.case
    values, delta = case.header.values, case.header.delta
    for kept in _without_a_stretch(len(values)):
        # Scaling δ with N leaves every radius as it was.
        for scaled in (delta, delta * len(kept) / len(values)):
            yield from _with(
                failure, case.with_header(values=[values[f] for f in kept], delta=scaled)
            )


def _fewer_points(failure: Failure) -> Iterator[Batch]:
    """Leave out the contexts, and then the actions, that no round plays."""
    case = failure.case
    values = np.array(case.header.values)
    contexts = sorted({context for context, _, _ in case.rounds})
    played = sorted({action for _, action, _ in case.rounds})
    for actions in (played, list(range(values.shape[2]))):
        if len(contexts) * len(actions) < values[0].size:
            header = case.with_header(values=values[:, contexts][:, :, actions].tolist()).header
            rounds = tuple((contexts.index(x), actions.index(a), r) for x, a, r in case.rounds)
            yield from _with(failure, case._replace(header=header, rounds=rounds))
