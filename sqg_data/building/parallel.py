"""Mapping a function over a stream on every core, in order and in bounded memory.

The pool is loky's, which starts fresh interpreters without running the caller's script again. The standard library's
pools either fork a process that has threads, or need an `if __name__ == "__main__"` guard in that script.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from sqg_data.errors import SqgError

Item = TypeVar("Item")
Result = TypeVar("Result")

ITEMS_WORTH_A_POOL = 2000  # for fewer, starting the workers costs more than it saves
_ITEMS_PER_TASK = 64
_TASKS_AHEAD_PER_WORKER = 4
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # more than the tasks under way hold


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None
) -> Generator[Result, None, None]:
    """Like `map`. By default a long stream uses every core and a short one this process. Close it to stop early."""
    stream = iter(items)
    with _few_collections():
        if workers is None:
            head = list(islice(stream, ITEMS_WORTH_A_POOL))
            workers = _usable_cores() if len(head) == ITEMS_WORTH_A_POOL else 1
            stream = chain(head, stream)
        yield from map(function, stream) if workers == 1 else _map_in_pool(function, stream, workers)


def _usable_cores() -> int:
    from joblib import cpu_count  # heeds affinity and container limits

    return 1 if multiprocessing.current_process().daemon else int(cpu_count())  # a daemon may not have children


def _map_in_pool(function: Callable[[Item], Result], items: Iterator[Item], workers: int) -> Iterator[Result]:
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(os.getpid(),))
    pending: deque[Future[bytes]] = deque()
    try:
        with _interrupts_ignored():
            pool.submit(int)  # the first task starts the workers
        while task := list(islice(items, _ITEMS_PER_TASK)):
            pending.append(pool.submit(_map_task, function, pickle.dumps(task)))
            if len(pending) > workers * _TASKS_AHEAD_PER_WORKER:
                yield from pickle.loads(pending.popleft().result())
        while pending:
            yield from pickle.loads(pending.popleft().result())
    except BrokenProcessPool as error:
        raise SqgError("A worker process died, perhaps for lack of memory. Try again with fewer --workers.") from error
    finally:
        for future in pending:
            future.cancel()
        pool.shutdown()


def _map_task(function: Callable[[Any], object], items: bytes) -> bytes:
    """Items and results travel ready pickled, since the pool's own pickler runs Python code for every object."""
    with _few_collections():
        return pickle.dumps([function(item) for item in pickle.loads(items)])


@contextmanager
def _few_collections() -> Iterator[None]:
    """Records wait in queues long enough to set off full collections, which walk the whole input and free nothing."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Processes started here ignore Ctrl-C from their first instant. They print no traceback; the parent stops them."""
    if threading.current_thread() is not threading.main_thread():  # only that thread may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _follow_parent(parent: int) -> None:
    """End this worker if its parent is killed, which would leave it waiting for a task forever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
