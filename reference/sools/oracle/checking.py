"""Judging a trace as it streams by."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from sools.core.learner import Learner
from sools.oracle.judge import DEFAULT_TOLERANCE, Judge, checked_tolerance
from sools.oracle.trace import ROUND, Header, Round, decode, decode_header, numbered_lines
from sools.oracle.verdict import Verdict, Violation


def open_trace(source: str | Path | int) -> TextIO:
    """Open a path or a file descriptor. Only ignored keys can hold text that is not ASCII."""
    return open(source, encoding="utf-8-sig", errors="replace")


class TraceReader:
    """A trace's header and rounds. As a context, it adds the current line to any ValueError."""

    def __init__(self, file: TextIO) -> None:
        self._lines = numbered_lines(file)
        self._number, self._line = 0, ""

    def header(self) -> Header:
        for self._number, line in self._lines:  # noqa: B020
            return decode_header(line)
        raise ValueError("the trace is empty: it has no header and no rounds")

    def __iter__(self) -> Iterator[Round]:
        header_line = self._number
        for self._number, self._line in self._lines:  # noqa: B020
            yield decode(self._line, ROUND)
        if self._number == header_line:
            raise ValueError("the trace has a header but no rounds")

    def skip_rest(self) -> int:
        return sum(1 for _ in self._lines)

    def __enter__(self) -> "TraceReader":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ValueError) and self._number and not str(error).startswith("line "):
            second_header = '"sools-trace"' in self._line
            cause = "a second header: a trace holds one run" if second_header else error
            error.args = (f"line {self._number}: {cause}",)


def check_trace(
    file: TextIO,
    tolerance: float = DEFAULT_TOLERANCE,
    reference: type[Learner] | None = None,
    progress: Callable[[int], object] = lambda rounds: None,
) -> Verdict:
    """Judge a trace up to its first violation. An unusable trace raises ValueError."""
    checked_tolerance(tolerance)
    with TraceReader(file) as reader:
        header = reader.header()
        judge = Judge(header, tolerance, reference)
        algorithm = header.algorithm
        del header  # its lists are several times the size of the table
        try:
            for count, line in enumerate(reader, 1):
                judge.judge(line)
                if judge.ended:
                    break
                if count % 1000 == 0:
                    progress(1000)
        except Violation as violation:
            return Verdict(algorithm, violation, judge.reach, judge.truth)
        return Verdict(algorithm, None, judge.reach, judge.truth, reader.skip_rest())
