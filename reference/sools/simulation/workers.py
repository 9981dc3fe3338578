"""A pool of worker processes that never outlives its caller.

`ProcessPoolExecutor` finishes the runs that it has begun, and can hang if its workers are killed,
since they share queues; loky's prints a traceback when killed with cancelled runs waiting. Here
each worker has a pipe of its own, and a thread waits on it.
"""

import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any

from sools.core import checks


@contextlib.contextmanager
def worker_pool(jobs: int) -> Iterator[Executor]:
    """An executor of `jobs` processes, which end at once on an error or Ctrl-C."""
    jobs = checks.count(jobs, "jobs")
    pool = _Pool(jobs)
    try:
        # Signals are raised in the main thread alone, so none cuts another thread's start in half.
        with ThreadPoolExecutor(1, initializer=_block_interrupts) as starter:
            for _ in range(jobs):
                starter.submit(pool.start_worker).result()
        yield pool
        pool.shutdown()
    finally:
        pool.kill_workers()
        pool.shutdown(cancel_futures=True)
        for worker in pool.workers:
            worker.join()


class _Pool(ThreadPoolExecutor):
    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self.workers: list[BaseProcess] = []
        self.idle: SimpleQueue[Connection] = SimpleQueue()

    def start_worker(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy other threads' locks
        ours, theirs = context.Pipe()
        with theirs:  # once only the worker holds this end, its death ends our wait
            worker = context.Process(target=_serve, args=(theirs,), daemon=True)
            worker.start()
        self.workers.append(worker)
        self.idle.put(ours)

    def kill_workers(self) -> None:
        for worker in self.workers:
            worker.kill()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._delegate, partial(function, *args, **kwargs))

    def _delegate(self, task: Callable[[], Any]) -> Any:
        pipe = self.idle.get()
        try:
            pipe.send(task)
            result, error = pipe.recv()
        except (EOFError, OSError):
            self.kill_workers()  # so that the caller does not first wait for another's run
            raise ChildProcessError("a worker died, perhaps for lack of memory") from None
        finally:
            self.idle.put(pipe)
        if error is not None:
            raise error
        return result


def _block_interrupts() -> None:
    """Workers inherit the thread's mask, so Ctrl-C cannot make one complain as it starts."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # or the first worker starts it, which lifts the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _serve(pipe: Connection) -> None:
    """A worker's life. It leaves Ctrl-C to the caller."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while message := pipe.recv_bytes():
            try:
                pipe.send((pickle.loads(message)(), None))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                pipe.send((None, error))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
