"""When to start a process again after it has failed."""

import logging
import time

from .._core import Error

MOST_FAILURES = 5
HEALTHY_SECONDS = 600
_FIRST_PAUSE_SECONDS = 5

_log = logging.getLogger("hornbeam")


class Restarts:
    """Counts only failures in quick succession, so a long run may have any number of them."""

    def __init__(self) -> None:
        self._failures = 0
        self._started_at = time.monotonic()

    def after_failure(self, cause: str) -> None:
        """Returns when it is time for another start, or raises if that would be in vain."""
        if time.monotonic() - self._started_at >= HEALTHY_SECONDS:
            self._failures = 0
        self._failures += 1
        if self._failures == MOST_FAILURES:
            raise Error(f"{cause}. That is {MOST_FAILURES} failures in a row")
        pause = _FIRST_PAUSE_SECONDS * 2 ** (self._failures - 1)
        _log.warning("%s; restarting it in %d s", cause, pause)
        time.sleep(pause)
        self._started_at = time.monotonic()
