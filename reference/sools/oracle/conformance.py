"""Testing a candidate: batches of hard cases, the quick ones first, up to the first failure."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from sools.core import checks
from sools.core.learners import named
from sools.oracle.cases import Case
from sools.oracle.hard.plan import fresh_cases, stored_cases
from sools.oracle.judge import checked_tolerance
from sools.oracle.shrinking import shrink
from sools.oracle.trial import Examiner, Failure, Findings

BATCH_ROUNDS = 25_000  # so that a candidate which answers only at the end is not silent for long


@dataclass(frozen=True)
class Result:
    failure: Failure | None
    findings: Findings


def batches(
    algorithms: Sequence[str], seed: int, tolerance: float, skip: Iterable[str] = ()
) -> Iterator[list[Case]]:
    """The cases, one list for each start of the candidate. `skip` is read anew for each stage."""
    checked_tolerance(tolerance)
    seed, algorithms = checks.whole(seed, "seed"), [named(name).name for name in algorithms]
    for stage in (partial(stored_cases, long=False), fresh_cases, partial(stored_cases, long=True)):
        cases = [c for name in algorithms if name not in skip for c in stage(name, seed, tolerance)]
        # Short cases first give small failures; mixing the learners exposes leaked state.
        Random(seed).shuffle(cases)
        cases.sort(key=lambda case: len(case.rounds).bit_length())
        batch: list[Case] = []
        rounds = 0
        for case in cases:
            if rounds + len(case.rounds) > BATCH_ROUNDS:
                yield batch
                batch, rounds = [], 0
            batch.append(case)
            rounds += len(case.rounds)
        if batch:
            yield batch


def conform(
    examiner: Examiner,
    algorithms: Sequence[str],
    seed: int = 0,
    replay: list[Case] | None = None,
    progress: Callable[[int], object] = lambda cases: None,
) -> Result:
    """Try the generated cases, or those in `replay`. A lone replayed case is not shrunk."""
    findings = Findings()
    generated = batches(algorithms, seed, examiner.tolerance, findings.unsupported)
    for batch in [replay] if replay else generated:
        if failure := examiner.trial(batch, findings):
            as_given = replay is not None and len(replay) == 1
            return Result(failure if as_given else shrink(examiner, failure), findings)
        progress(len(batch))
    return Result(None, findings)
