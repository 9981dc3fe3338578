"""Judging a trace as it streams by."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace

import msgspec

from sools.core.learners import Factory, named
from sools.formats.reader import Source
from sools.formats.trace import Round, TraceReader
from sools.oracle import hints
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
        name = "" if reference else judge.learner.rules.twin
        # The header's lists are several times the size of the table, and are let go.
        header = msgspec.structs.replace(header, values=[], weights=[], truth=None)

        def new_twin() -> Judge | None:
            try:
                return Judge(header, tolerance, named(name), None, plain, copy(judge.functions))
            except ValueError:  # there is no twin
                return None

        # A pipe is read once, so there the twin keeps step until its own first objection.
        twin = None if reader.can_rewind else new_twin()
        try:
            for line in reader.rounds():
                if twin and not _accepts(twin, [line]):
                    twin = None
                if watch:
                    watch(judge, line)
                judge.judge(line)
        except Violation as violation:
            if reader.can_rewind and (twin := new_twin()):
                reader.rewind()
            if not twin or not _accepts(twin, reader.rounds(may_end=True)):
                return judge.verdict(violation)
            violation.hints.append(hints.twin(name))
            return replace(judge.verdict(violation), twin=name)
    return judge.verdict()


def _accepts(judge: Judge, lines: Iterable[Round]) -> bool:
    try:
        for line in lines:
            judge.judge(line)
    except (Violation, ValueError):
        return False
    return not judge.doubt
