"""Keeps a second trainer out of an experiment's folder."""

import logging
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from .. import _core
from .._core import Error

PATIENCE_SECONDS = 300
"""An NFS server keeps a dead machine's lock until its lease ends, by default after 90 seconds."""

_log = logging.getLogger("hornbeam")


class Busy(Error):
    """Another process holds the lock."""


def _try_lock(file: IO[str]) -> bool:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError as error:
            _log.warning("%s: cannot be locked: %s", file.name, error.strerror)
    return True


def _is_running(pid: int) -> bool:
    try:
        with suppress(PermissionError):  # It is another user's.
            os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    return True


def _holder(note: Path) -> tuple[str, bool]:
    """Its name, and whether it is known to be alive."""
    try:
        number, host = note.read_text().split()
        pid = int(number)
    except (OSError, ValueError):
        return "an unknown process", False
    return f"process {pid} on {host}", host == socket.gethostname() and _is_running(pid)


def _acquire(file: IO[str], note: Path, should_stop: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    named = ""
    while not _try_lock(file):
        holder, is_alive = _holder(note)
        held = f"{file.name} is held by {holder}"
        if is_alive or time.monotonic() >= deadline or should_stop():
            raise Busy(f"{note.parent}: another process is training there: {held}")
        if holder != named:
            named = holder
            _log.warning("%s. In case that has died, waiting up to %d s", held, PATIENCE_SECONDS)
        time.sleep(0.5)


@contextmanager
def locked(folder: Path, should_stop: Callable[[], bool]) -> Iterator[None]:
    """Waits for a holder that may be dead, until `should_stop`. A living one is an error."""
    note = folder / "lock.holder"
    with (folder / "lock").open("a") as file:
        _acquire(file, note, should_stop)
        _core.write_durably(note, f"{os.getpid()} {socket.gethostname()}\n".encode())
        try:
            yield
        finally:
            note.unlink(missing_ok=True)
