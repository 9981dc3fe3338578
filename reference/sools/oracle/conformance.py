"""Testing a candidate: each learner on its own cases, and then all that are left together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from sools.core import checks
from sools.oracle.cases import HardCase
from sools.oracle.hard.plan import Workshop
from sools.oracle.shrinking import shrink
from sools.oracle.trial import Result, Trial

BATCH_ROUNDS = 25_000  # so that a candidate which answers only at the end is not silent for long
SHRINKING_SECONDS = 10.0  # for the first failure; the next gets half, and so on
MIXED_CASES = 6  # of each learner


def conform(trial: Trial, algorithms: Sequence[str], seed: int = 0) -> dict[str, Result]:
    """A result for each learner, on cases that are built for the trial's rules."""
    seed, results, samples = checks.whole(seed, "seed"), dict[str, Result](), []
    for name in algorithms:
        workshop = Workshop(name, trial.tolerance, trial.reference, trial.plain)
        result, cases = results.setdefault(name, Result()), workshop.cases(seed)
        # The first case goes alone, so that no more are built for a learner that is not there,
        # or whose answers have too few digits to be judged.
        _try(trial, [next(cases)], results)
        if result.verdict != "ok":
            continue
        # Short cases first give small failures.
        rest = sorted(cases, key=lambda case: len(case.rounds).bit_length())
        _try(trial, rest, results)
        if result.verdict == "ok" and (missing := result.edges.missing(workshop.rules)):
            result.doubt = _too_little(result, missing)
        if result.verdict == "ok":
            samples.append(list(islice((c for c in rest if len(c.rounds) > 20), MIXED_CASES)))
    if len(samples) > 1:  # state may leak from one learner to another
        again = {name: Result(r.cases) for name, r in results.items() if r.verdict == "ok"}
        _try(trial, chain(*zip(*samples, strict=False)), again)  # which adds to no figure
        for name, result in again.items():
            results[name].failure, results[name].doubt = result.failure, result.doubt
    return results


def replay(trial: Trial, cases: Sequence[HardCase]) -> dict[str, Result]:
    """A result for each learner among the cases. A lone case is not shrunk."""
    results = {case.header.algorithm: Result() for case in cases}
    _try(trial, cases, results, shrinks=len(cases) > 1)
    for result in results.values():
        if result.reach.lazy and result.reach.rounds - result.reach.lazy <= result.cases:
            result.doubt = "every step was skipped as lazy"
    return results


def _try(
    trial: Trial, cases: Iterable[HardCase], results: dict[str, Result], shrinks: bool = True
) -> None:
    """Send the cases. When one fails, the other learners' cases are still sent."""
    for batch in _batches(cases):
        while batch := [c for c in batch if not results[c.header.algorithm].is_final]:
            if not (failure := trial.run(batch, results)):
                break
            batch = batch[failure.place + 1 :]
            seconds = SHRINKING_SECONDS / 2 ** sum(bool(r.failure) for r in results.values())
            result = results[failure.case.header.algorithm]
            result.failure = shrink(trial, failure, seconds) if shrinks else failure


def _batches(cases: Iterable[HardCase]) -> Iterator[list[HardCase]]:
    batch: list[HardCase] = []
    rounds = 0
    for case in cases:
        if rounds + len(case.rounds) > BATCH_ROUNDS:
            yield batch
            batch, rounds = [], 0
        batch.append(case)
        rounds += len(case.rounds)
    yield batch


def _too_little(result: Result, missing: list[str]) -> str:
    cause = "The radii are too wide for cases of 5,000 rounds, or the tolerance is too large"
    if result.reach.lazy:
        cause = (
            f"{result.reach.lazy_share:.1%} of its rounds were lazy: test it with more full steps"
        )
    return f"no violation, but an error of 1% in {', '.join(missing)} could go unseen. {cause}."
