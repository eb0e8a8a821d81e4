"""An ordered parallel `map` over a stream, in bounded memory.

`joblib.Parallel` will not do: it reads on however slowly its results are taken, so memory would grow with the input.
This uses its pool, loky, which unlike the standard library's needs neither `fork` nor a `__main__` guard.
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
from typing import TypeVar

from sqg_data.errors import SqgError

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_ITEMS_FOR_A_POOL = 2000  # for fewer, starting the workers costs more than it saves
_ITEMS_PER_TASK = 64
_TASKS_AHEAD_PER_WORKER = 4
_GC_THRESHOLD = 200_000  # more objects than the pending tasks hold


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None, *, is_long: bool = False
) -> Generator[Result, None, None]:
    """Like `map`. By default a long stream uses every core and a short one this process. Close it to stop early.

    If the stream is known to be long, the workers start while its first item is still being read.
    """
    stream = iter(items)
    with _rare_garbage_collection():
        if workers is None and is_long:
            workers = _usable_cores()
        elif workers is None:
            head = list(islice(stream, MIN_ITEMS_FOR_A_POOL))
            workers = _usable_cores() if len(head) == MIN_ITEMS_FOR_A_POOL else 1
            stream = chain(head, stream)
        yield from map(function, stream) if workers == 1 else _map_in_pool(function, stream, workers)


def _usable_cores() -> int:
    from joblib import cpu_count  # respects CPU affinity and container limits

    return 1 if multiprocessing.current_process().daemon else int(cpu_count())  # a daemon may not have children


def _map_in_pool(function: Callable[[Item], Result], items: Iterator[Item], workers: int) -> Iterator[Result]:
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(os.getpid(),))
    pending: deque[Future[bytes]] = deque()
    try:
        with _interrupts_ignored():
            for _ in range(workers):  # these start the workers, which then import what `function` needs
                pool.submit(_map_batch, function, pickle.dumps([]))
        while task := list(islice(items, _ITEMS_PER_TASK)):
            pending.append(pool.submit(_map_batch, function, pickle.dumps(task)))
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


def _map_batch(function: Callable[[Item], Result], items: bytes) -> bytes:
    """Batches travel ready pickled, since loky's own pickler is a third slower on small records."""
    return pickle.dumps(list(map(function, pickle.loads(items))))


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """Queued records trigger full collections, which free nothing and add about 40% to this process's CPU time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Workers started here inherit an ignored SIGINT, so Ctrl-C prints no traceback; the parent stops them."""
    if threading.current_thread() is not threading.main_thread():  # only that thread may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker(parent: int) -> None:
    def exit_with_parent() -> None:  # if it is killed, the worker would wait for a task forever
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    gc.set_threshold(_GC_THRESHOLD)
    if os.name == "posix":
        threading.Thread(target=exit_with_parent, daemon=True).start()
