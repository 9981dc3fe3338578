"""A pool of worker processes that never outlives its caller."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from multiprocessing.connection import Connection

from sools.core import checks


@contextlib.contextmanager
def worker_pool(jobs: int) -> Iterator[Executor]:
    """A process pool that drops its work at once on an error, Ctrl-C or its caller's death.

    A plain pool would first finish the runs that it has begun.
    """
    jobs = checks.count(jobs, "jobs")
    context = multiprocessing.get_context("spawn")  # a fork would copy the progress bar's locks
    lifeline, held = context.Pipe(duplex=False)
    with lifeline, held, ProcessPoolExecutor(jobs, context, _watch, (lifeline,)) as pool:
        try:
            with _interrupts_held():
                for _ in range(jobs):  # each task starts a worker
                    pool.submit(int)
            yield pool
        except BaseException as error:
            held.close()
            if isinstance(error, BrokenExecutor):
                raise ChildProcessError("a worker died, perhaps for lack of memory") from error
            raise


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit the mask, so Ctrl-C cannot make one print a traceback as it starts."""
    if sys.platform == "win32":
        yield
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _watch(lifeline: Connection) -> None:
    """In a worker: leave Ctrl-C to the caller, and exit when its end of the pipe closes."""

    def exit_when_closed() -> None:
        with contextlib.suppress(EOFError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_closed, daemon=True).start()
