"""Processes that carry out calls for this one, and end with it.

`multiprocessing` would run the user's script again in each, or fork a process that has threads.
These start afresh, and get what a script or a notebook defines by value, through cloudpickle.
"""

from __future__ import annotations

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from .._core import Error
from ..game_files import files_run, run_file

Result = TypeVar("Result")
Call = Callable[[Callable[[Any], None]], Result]
"""Its argument takes news for the parent, and raises once the parent has gone."""

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 0.5
"""In which a call that is stopped may write its finished games."""
_START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from hornbeam.train.processes import serve; serve()"
)


class Unportable(Exception):
    """A call cannot be taken to another process. None of it has run there."""


class _RemoteTraceback(Exception):
    pass


def dumps(value: object) -> bytes:
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class Processes:
    """They start when they are first needed."""

    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []
        self._messages: queue.SimpleQueue[tuple[int, str, Any]] = queue.SimpleQueue()

    def run(self, calls: Sequence[Call[Result]], news: Callable[[list[Any]], None]) -> list[Result]:
        """Runs all at once. `news` often gets the latest of each call, or None, and may raise."""
        try:
            packed = [dumps(call) for call in calls]
        except Exception as error:  # Pickling runs the user's code, which may raise anything.
            raise Unportable(f"{type(error).__name__}: {error}") from error
        try:
            while len(self._children) < len(calls):
                self._start()
            for place, call in enumerate(packed):
                self._tell(place, (files_run(), call))
            return self._collect(len(calls), news)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        children, self._children, self._messages = self._children, [], queue.SimpleQueue()
        for child in children:
            assert child.stdin
            with suppress(OSError):
                child.stdin.close()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(deadline - time.monotonic(), 0))
            child.kill()
            child.wait()

    def _start(self) -> None:
        child = subprocess.Popen(
            [sys.executable, *["-B"] * sys.dont_write_bytecode, "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for this process to deal with.
        )
        place = len(self._children)
        self._children.append(child)
        threading.Thread(target=_listen, args=(child, place, self._messages), daemon=True).start()
        self._tell(place, sys.path)

    def _tell(self, place: int, message: object) -> None:
        pipe = self._children[place].stdin
        assert pipe
        with suppress(BrokenPipeError):  # `_listen` reports the end of the process.
            _send(pipe, message)

    def _collect(self, count: int, news: Callable[[list[Any]], None]) -> list[Any]:
        latest: list[Any] = [None] * count
        results: dict[int, Any] = {}
        while len(results) < count:
            try:
                place, kind, content = self._messages.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                news(latest)
                continue
            if kind == "news":
                latest[place] = content
                news(latest)
            elif kind == "result":
                results[place] = content
            else:
                raise self._failure(place, kind, content)
        return [results[place] for place in range(count)]

    def _failure(self, place: int, kind: str, content: Any) -> BaseException:
        if kind == "unportable":
            return Unportable(content)
        if kind == "ended":
            child = self._children[place]
            return Error(f"process {child.pid}, which played, ended with status {child.wait()}")
        packed, text = content
        try:
            error: BaseException = pickle.loads(packed)
        except Exception:
            error = RuntimeError(text.splitlines()[-1])
        error.__cause__ = _RemoteTraceback(f"in a process that played:\n{text}")
        return error


def _listen(
    child: subprocess.Popen[bytes], place: int, messages: queue.SimpleQueue[tuple[int, str, Any]]
) -> None:
    assert child.stdout
    with child.stdout, suppress(EOFError, pickle.UnpicklingError):
        while True:
            kind, content = pickle.load(child.stdout)
            messages.put((place, kind, content))
    messages.put((place, "ended", None))


def serve() -> None:
    """The child's side. Its input closes when the parent ends, even by SIGKILL."""
    for number in (signal.SIGINT, signal.SIGTERM):  # A scheduler signals every process of a job.
        signal.signal(number, signal.SIG_IGN)
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # For what the game prints.
    sys.stdout = sys.stderr
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    orphaned, lock = threading.Event(), threading.Lock()

    def watch() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                calls.put(pickle.load(requests))
        orphaned.set()
        calls.put(None)
        time.sleep(_GRACE_SECONDS)
        os._exit(0)

    def reply(kind: str, content: object) -> None:
        if orphaned.is_set():
            raise BrokenPipeError
        with lock:
            _send(replies, (kind, content))

    threading.Thread(target=watch, daemon=True).start()
    with suppress(BrokenPipeError):
        for files, packed in iter(calls.get, None):
            reply(*_outcome(files, packed, lambda news: reply("news", news)))
    os._exit(0)


def _outcome(files: Sequence[str], packed: bytes, tell: Callable[[Any], None]) -> tuple[str, Any]:
    try:
        for file in files:
            with suppress(Error):  # If it has been removed and is needed, unpickling says so.
                run_file(Path(file))
        call = pickle.loads(packed)
    except Exception as error:
        return "unportable", f"{type(error).__name__}: {error}"
    try:
        return "result", call(tell)
    except BaseException as error:
        packed = b""
        with suppress(Exception):
            packed = dumps(error)
        return "error", (packed, traceback.format_exc())
