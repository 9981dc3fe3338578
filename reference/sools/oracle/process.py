"""A candidate that is another program."""

import io
import os
import queue
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO, Any

import psutil

from sools.formats.reader import Reader, typed
from sools.formats.trace import Answer
from sools.oracle.answers import Answers, Breakdown, Candidate
from sools.oracle.cases import HardCase

LONGEST_ANSWER = 1_000_000  # bytes, counting any blank lines before it
ERROR_TAIL = 2_000  # bytes of standard error that are kept
PATIENCE = 1.0  # seconds for a pipe to close, once all who are known to hold it have ended


def program(command: Sequence[str], timeout: float) -> Candidate:
    """The candidate that starts `command` once a batch, and waits `timeout` for each answer."""
    if not 0 < timeout < float("inf"):
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout}")

    def candidate(cases: Sequence[HardCase]) -> Answers:
        # Input from a file cannot deadlock, whether the candidate answers as it reads or later.
        with tempfile.TemporaryFile() as file:
            file.writelines(case.encoded() for case in cases)
            file.seek(0)
            process = _Process(timeout)
            try:
                with process:
                    process.start(command, file)
                    yield from _answers(process, sum(len(case.rounds) for case in cases))
            except Breakdown as breakdown:
                breakdown.standard_error = process.errors.decode(errors="replace").strip()
                raise

    return candidate


def _answers(process: "_Process", expected: int) -> Answers:
    count, reader = 0, Reader(io.BufferedReader(process))
    try:
        for count, content in enumerate(reader, 1):
            if count > expected:
                reason = f"it printed more than {expected:,} lines: one a round, none a header"
                raise Breakdown("flood", reader.blame(ValueError(reason)))
            try:
                yield typed(content, Answer)
            except Breakdown as objection:  # to this answer, so its line is quoted
                raise Breakdown(objection.rule, reader.blame(objection)) from None
            process.unanswered, process.waited = 0, 0.0
    except ValueError as error:
        raise Breakdown("protocol", f"its answer is unusable: {reader.blame(error)}") from None
    progress = f"after {count:,} of {expected:,} answers"
    if status := process.child.returncode:
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        raise Breakdown("crash", f"it crashed with {how}, {progress}")
    if count < expected:
        raise Breakdown("protocol", f"it printed too few lines, ending {progress}")


class _Process(io.RawIOBase):
    """A program's standard output, in bounded time and memory. Closing it ends the whole tree."""

    def __init__(self, timeout: float) -> None:
        self.timeout, self.errors, self.threads = timeout, b"", list[Thread]()
        self.unanswered, self.waited = 0, 0.0  # bytes and seconds since the last answer
        self.chunks = queue.Queue[bytes](64)
        self.pending, self.drained, self.exited = b"", False, False
        # An orphan is no one's child, so it is known by this name in its environment.
        self.mark, self.strangers = f"SOOLS_{os.urandom(8).hex().upper()}", set(psutil.pids())

    def start(self, command: Sequence[str], cases: IO[bytes]) -> None:
        pipe, marked = subprocess.PIPE, os.environ | {self.mark: "1"}
        self.child = subprocess.Popen(command, 0, None, cases, pipe, pipe, env=marked)
        for job in (self.child.stdout, self._keep_output), (self.child.stderr, self._keep_error):
            self.threads.append(Thread(target=_pump, args=job, daemon=True))
            self.threads[-1].start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.unanswered > LONGEST_ANSWER:
            raise Breakdown("flood", f"it printed {self.unanswered:,} bytes with no whole answer")
        while not self.pending and not (self.drained and self.exited):
            start = time.monotonic()
            with suppress(queue.Empty):
                self.pending = self.chunks.get(timeout=PATIENCE if self.exited else 0.005)
                self.drained = not self.pending
            self.drained |= self.exited and not self.pending
            self.waited += time.monotonic() - start
            if not self.exited and self.child.poll() is not None:
                self.exited = True
                self._end_tree()  # which may hold the pipe open
            if not self.exited and self.waited > self.timeout:
                reason = f"it hung: no answer and no exit within the timeout of {self.timeout:g} s"
                raise Breakdown("hang", reason)
        size = min(len(buffer), len(self.pending))
        buffer[:size], self.pending = self.pending[:size], self.pending[size:]
        self.unanswered += size
        return size

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._end_tree()
            for thread in self.threads:
                thread.join(PATIENCE)
                self.child.wait()

    def _end_tree(self) -> None:
        """Again and again, since a process may start another just before it is killed."""
        while tree := self._tree():
            for process in tree:
                self.strangers.add(process.pid)
                with suppress(psutil.Error):
                    process.kill()

    def _tree(self) -> list[psutil.Process]:
        tree, child = [], self.child.pid if self.threads and self.child.poll() is None else None
        for pid in set(psutil.pids()) - self.strangers:
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if pid == child or self.mark in process.environ():
                    tree += [process, *process.children(recursive=True)]
        return tree

    def _keep_output(self, chunk: bytes) -> None:
        while not self.closed:
            with suppress(queue.Full):
                return self.chunks.put(chunk, timeout=0.01)

    def _keep_error(self, chunk: bytes) -> None:
        self.errors = (self.errors + chunk)[-ERROR_TAIL:]


def _pump(pipe: IO[bytes], keep: Callable[[bytes], None]) -> None:
    with pipe:
        while chunk := pipe.read(1 << 16):
            keep(chunk)
    keep(b"")
