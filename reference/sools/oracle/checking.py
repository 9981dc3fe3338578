"""Judging a trace as it streams by."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace

import msgspec

from sools.core.learners import LEARNERS, Factory
from sools.formats.reader import Source
from sools.formats.trace import Round, TraceReader
from sools.oracle.judge import DEFAULT_TOLERANCE, Judge, checked_tolerance
from sools.oracle.verdict import Verdict, Violation


def check_trace(
    file: Source,
    tolerance: float = DEFAULT_TOLERANCE,
    reference: Factory | None = None,
    *,
    plain: bool = False,
    watch: Callable[[Judge, Round], object] | None = None,
) -> Verdict:
    """Judge a path or an open file, to its end or its first violation.

    An unusable trace raises ValueError, and one that cannot be judged its subclass `Undecided`.
    `plain` judges with the definition alone. `watch` sees each line just before it is judged.
    """
    checked_tolerance(tolerance)
    with TraceReader(file) as reader:
        header = reader.header()
        judge = Judge(header, tolerance, reference, plain=plain)
        # The header's lists are several times the size of the table, and are let go.
        header = msgspec.structs.replace(header, values=[], weights=[], truth=None)

        def another(factory: Factory | None) -> Judge:
            return Judge(header, tolerance, factory, None, plain, copy(judge.functions))

        # Unreported ties and the twin matter only to a violation, so a file that has one is read
        # again for them. A pipe cannot be: there the twin keeps step, up to its first objection.
        twin = None if reference else LEARNERS.get(judge.learner.rules.twin)
        rival = another(twin) if twin and not reader.can_rewind else None
        judge.notes_ties = not reader.can_rewind
        try:
            for line in reader.rounds():
                if rival and not _accepts(rival, [line]):
                    rival = None
                if watch:
                    watch(judge, line)
                judge.judge(line)
        except Violation as violation:
            verdict = judge.verdict(violation)
        else:
            return judge.verdict()

        if reader.can_rewind and judge.reach.reported_eliminated < judge.reach.rounds:
            reader.rewind()
            if not (again := _violation(another(reference), reader.rounds())):
                raise ValueError("the trace changed while it was being read")
            verdict = replace(verdict, violation=again)
        if reader.can_rewind and twin:
            reader.rewind()
            rival = another(twin)
        if twin and rival and _accepts(rival, reader.rounds(may_end=True)) and verdict.violation:
            verdict.violation.hints.append(
                "The whole trace is legal under the other set of radii. If those are meant, "
                f'put "algorithm": "{twin.name}" in the header.'
            )
            return replace(verdict, twin=twin.name)
        return verdict


def _violation(judge: Judge, lines: Iterable[Round]) -> Violation | None:
    try:
        for line in lines:
            judge.judge(line)
    except Violation as violation:
        return violation
    return None


def _accepts(judge: Judge, lines: Iterable[Round]) -> bool:
    try:
        return not (_violation(judge, lines) or judge.doubt)
    except ValueError:
        return False
