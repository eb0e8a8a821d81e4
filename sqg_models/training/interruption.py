"""Graceful shutdown: Ctrl-C lets the training loop finish its step and save."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """An event that Ctrl-C or a scheduler's SIGTERM sets. Only the same signal again goes to its usual handler.

    One of each is a single request: `accelerate launch` follows Ctrl-C with SIGTERM at once.
    """
    requested = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    usual = {int(number): signal.getsignal(number) for number in signals}

    def request(number: int, _frame: object) -> None:
        signal.signal(number, usual[number])
        if not requested.is_set():  # a handler can interrupt another, which may hold the event's lock
            requested.set()

    for number in usual:
        signal.signal(number, request)
    try:
        yield requested
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
