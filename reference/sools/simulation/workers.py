"""A pool of worker processes that never outlives its caller."""

import contextlib
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from multiprocessing import resource_tracker
from typing import Any

import loky
from loky.process_executor import TerminatedWorkerError

from sools.core import checks
from sools.simulation.players import player_named


class _Pool(loky.ProcessPoolExecutor):  # type: ignore[misc]
    def map(self, call: Callable[..., Any], *columns: Iterable[Any], timeout: Any = None) -> Any:
        """Cancels nothing, since loky prints a traceback if it is killed with cancelled tasks."""
        futures = [self.submit(call, *row) for row in zip(*columns, strict=False)]
        return (future.result(timeout) for future in futures)


@contextlib.contextmanager
def worker_pool(jobs: int, specs: Sequence[str] = ()) -> Iterator[Executor]:
    """An executor of `jobs` processes, which end at once on an error or Ctrl-C.

    It can send them lambdas and a notebook's classes. Each first loads the learners in `specs`.
    """
    pool = _Pool(checks.count(jobs, "jobs"), initializer=_begin, initargs=(os.getpid(), specs))
    try:
        # Signals are raised in the main thread alone, so none cuts another thread's start in half.
        with ThreadPoolExecutor(1, initializer=_block_interrupts) as starter:
            starter.submit(pool.submit, int).result()
        with warnings.catch_warnings():  # loky takes a long run's record for a leak
            warnings.filterwarnings("ignore", "A worker (was restarted|stopped)")
            yield pool
        pool.shutdown()
    except TerminatedWorkerError:
        raise ChildProcessError("a worker died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(kill_workers=True)


def _block_interrupts() -> None:
    """Workers inherit the thread's mask, so Ctrl-C cannot make one complain as it starts."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # first, since starting it clears the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _begin(parent: int, specs: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle
    sys.stdout = sys.stderr  # what a learner prints is no part of the report
    threading.Thread(target=_exit_without, args=(parent,), daemon=True).start()
    for spec in specs:
        player_named(spec)


def _exit_without(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(2)
