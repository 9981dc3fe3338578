"""A candidate that is another program. Needs POSIX process groups."""

import contextlib
import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Generator, Iterator, Sequence

import msgspec

from sools.oracle.answers import Answer, Breakdown, Candidate
from sools.oracle.cases import Case
from sools.oracle.trace import decode

DEFAULT_TIMEOUT = 30.0
LONGEST_ANSWER = 1_000_000  # bytes, counting any blank lines before it
ERROR_TAIL = 2_000  # bytes of standard error that are kept
ANSWER = msgspec.json.Decoder(Answer)


def program(command: Sequence[str], timeout: float = DEFAULT_TIMEOUT) -> Candidate:
    """The candidate that starts `command` once a batch, and waits `timeout` for each answer."""
    if not 0 < timeout < float("inf"):
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout}")

    def candidate(cases: Sequence[Case]) -> Generator[Answer, None, None]:
        expected, count = sum(len(case.rounds) for case in cases), 0
        with _started(command, b"".join(case.encoded() for case in cases)) as process:
            output = _Output(process, timeout)
            for count, line in enumerate(output.lines(), 1):
                if count > expected:
                    reason = f"it printed more than {expected:,} lines: one a round, none a header"
                    raise output.breakdown("flood", reason)
                try:
                    answer = decode(line, ANSWER)
                except ValueError as error:
                    raise output.breakdown("protocol", f"its answer is unusable: {error}") from None
                try:
                    yield answer
                except Breakdown as objection:  # the judge's, to which standard error is added
                    raise output.breakdown(objection.rule, str(objection)) from None
            progress = f"after {count:,} of {expected:,} answers"
            if status := process.returncode:
                how = f"signal {-status}" if status < 0 else f"exit status {status}"
                raise output.breakdown("crash", f"it crashed with {how}, {progress}")
            if count < expected:
                raise output.breakdown("protocol", f"it printed too few lines, ending {progress}")

    return candidate


@contextlib.contextmanager
def _started(command: Sequence[str], cases: bytes) -> Iterator[subprocess.Popen[bytes]]:
    # Input from a file cannot deadlock, whether the candidate answers as it reads or at the end.
    with tempfile.TemporaryFile() as file:
        file.write(cases)
        file.seek(0)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=file, stdout=pipe, stderr=pipe, start_new_session=True
        ) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


class _Output:
    """Reads both of a process's streams, in bounded time and memory."""

    def __init__(self, process: subprocess.Popen[bytes], timeout: float) -> None:
        assert process.stdout and process.stderr
        self.process, self.timeout = process, timeout
        self.stdout = process.stdout.fileno()
        self.streams = selectors.PollSelector()
        self.streams.register(process.stdout, selectors.EVENT_READ)
        self.streams.register(process.stderr, selectors.EVENT_READ)
        self.errors = b""

    def lines(self) -> Iterator[bytes]:
        """The lines of standard output that are not blank, until the process ends."""
        pending, idle_bytes = b"", 0
        deadline = time.monotonic() + self.timeout
        while True:
            ended = self.process.poll() is not None
            chunk = self._read(0 if ended else 0.005)
            if ended and not chunk:  # not the end of the pipe, which a child may hold open
                break
            *complete, pending = (pending + chunk).split(b"\n")
            idle_bytes += len(chunk)
            if answers := [line for line in complete if line.strip()]:
                yield from answers
                idle_bytes, deadline = 0, time.monotonic() + self.timeout
            if idle_bytes > LONGEST_ANSWER:
                raise self.breakdown(
                    "flood", f"it printed {idle_bytes:,} bytes with no whole answer"
                )
            if time.monotonic() > deadline:
                reason = f"it hung: no answer and no exit within the timeout of {self.timeout:g} s"
                raise self.breakdown("hang", reason)
        if pending.strip():
            yield pending

    def breakdown(self, rule: str, reason: str) -> Breakdown:
        self._read(0.02)
        return Breakdown(rule, reason, self.errors.decode(errors="replace").strip())

    def _read(self, wait: float) -> bytes:
        """What standard output has ready; the end of standard error is kept aside."""
        output = b""
        for key, _ in self.streams.select(wait):
            if not (chunk := os.read(key.fd, 1 << 16)):
                self.streams.unregister(key.fd)
            elif key.fd == self.stdout:
                output = chunk
            else:
                self.errors = (self.errors + chunk)[-ERROR_TAIL:]
        return output
