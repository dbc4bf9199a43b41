"""Calls into C++ objects, which work without the GIL."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from ._core import Error

Result = TypeVar("Result")


class Guard:
    """Keeps two threads out of one object.

    It refuses rather than waits, since the other user may be the caller of a callback.
    """

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._lock = threading.Lock()
        self._users = 0  # -1 for one that needs the object to itself.

    @contextmanager
    def __call__(self, shared: bool = False) -> Iterator[None]:
        step = 1 if shared else -1
        with self._lock:
            if self._users < 0 or (self._users > 0 and not shared):
                raise Error(f"{self._subject} is in use by another call")
            self._users += step
        try:
            yield
        finally:
            with self._lock:
                self._users -= step


def interruptibly(work: Callable[[], Result]) -> Result:
    """For a long call that cannot stop half way. After Ctrl-C it finishes on its own thread."""
    if threading.current_thread() is not threading.main_thread():  # Ctrl-C goes there.
        return work()
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(work).result()
    finally:
        pool.shutdown(wait=False)
