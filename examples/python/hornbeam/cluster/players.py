"""The players of `hornbeam-train --ray`."""

from __future__ import annotations

import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from .._core import Error
from ..game import Game
from ..self_play import SelfplayProgress
from ..store import Store
from ..train.players import GamesTask, MatchTask, Players, Progress, Standings, add_counts
from ..train.processes import dumps
from .node import require_ray, split_address, wait_for_head
from .worker import GREETING_SECONDS, PATIENCE_SECONDS

if TYPE_CHECKING:
    from ..train.own import Blueprint
    from .dispatcher import Dispatcher

_log = logging.getLogger("hornbeam")
_POLL_SECONDS = 0.25
_HEAD_SECONDS = 120
"""Longer than a head takes over all its restarts."""


def _require_portable(game: str) -> None:
    try:
        if isinstance(game, Game):
            dumps(game)
    except Exception as error:  # Pickling runs the user's code, which may raise anything.
        raise Error(
            f"{game} cannot be played on a Ray cluster, since it cannot be pickled: {error}"
        ) from error


class RayPlayers(Players):
    """A thread keeps the workers busy, also while the caller trains.

    `each` describes a worker. `patience` is for a file that another machine has written.
    """

    def __init__(
        self,
        address: str,
        each: Players,
        patience: float = PATIENCE_SECONDS,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        super().__init__()
        self._address = split_address(address)
        require_ray(self._address[0])
        if not wait_for_head(address, min(patience, _HEAD_SECONDS), give_up=should_stop):
            raise Error(f"stopped while waiting for Ray's head at {address}")
        self._should_stop = should_stop
        self._each = each
        self._patience = patience
        self._lock = threading.Condition()  # Guards the dispatcher, and tells of its steps.
        self._dispatcher: Dispatcher
        self._pump: Future[None]
        self._reported = SelfplayProgress()
        self._reported_at = time.monotonic()

    def use_pytorch(self, blueprint: Blueprint, cause: str) -> None:
        raise Error(
            "a network that plays through PyTorch cannot play on a Ray cluster, so leave out "
            f"--ray. This one must: {cause}"
        )

    @contextmanager
    def session(self, networks: Path, store: Store, played: Progress) -> Iterator[None]:
        _require_portable(store.game)
        import ray

        from .dispatcher import Dispatcher
        from .fleet import Fleet

        with ExitStack() as stack:
            on_termination = signal.getsignal(signal.SIGTERM)
            try:
                ray.init("{}:{}".format(*self._address), logging_level=logging.ERROR)
            except (OSError, RuntimeError, ray.exceptions.RayError) as error:
                raise Error(f"cannot join Ray at {self._address[0]}: {error}") from error
            stack.callback(ray.shutdown)
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_termination)  # Ray's would exit without saving.
            tokens = [folder / f".shared-{uuid.uuid4().hex}" for folder in (networks, store.folder)]
            for token in tokens:
                token.touch()
                stack.callback(token.unlink, missing_ok=True)
            fleet = Fleet(self._each, tokens, self._patience)
            self._dispatcher = Dispatcher(fleet, Store(store.game, store.folder), played)
            stop = threading.Event()
            self._pump = stack.enter_context(ThreadPoolExecutor(1)).submit(self._dispatch, stop)
            stack.callback(stop.set)
            self._await_first_workers()
            yield

    def _dispatch(self, stop: threading.Event) -> None:
        import ray

        while not stop.is_set():
            with self._lock:
                self._dispatcher.step()
                calls = self._dispatcher.calls()
                self._lock.notify_all()
            if calls:
                ray.wait(calls, timeout=_POLL_SECONDS)
            else:
                stop.wait(_POLL_SECONDS)

    def _await_first_workers(self) -> None:
        """So that a node which lacks the folder is an error now, and only a warning later."""
        fleet = self._dispatcher.fleet
        with self._lock:
            fleet.fill()
            if not fleet.seats:
                lacking = "a GPU" if self._each.backend == "cuda" else f"{self._each.threads} cores"
                _log.warning("no node has %s for a worker; waiting for one to join", lacking)
        deadline = time.monotonic() + GREETING_SECONDS + 60  # Another job may hold some devices.
        self._wait(
            lambda: (
                len(fleet.ready()) == len(fleet.seats)
                or time.monotonic() > deadline
                or self._should_stop()
            )
        )
        with self._lock:
            self._dispatcher.starting = False
            _log.info("%d workers are ready; more may join at any time", len(fleet.ready()))

    def _wait(
        self, holds: Callable[[], bool], meanwhile: Callable[[], None] = lambda: None
    ) -> None:
        while True:
            if self._pump.done():
                self._pump.result()
            with self._lock:
                if holds():
                    return
                self._lock.wait(_POLL_SECONDS)
            meanwhile()

    def prepare(self, task: GamesTask) -> None:
        with self._lock:
            self._dispatcher.want(task)

    def play(self, task: GamesTask, store: Store, progress: Progress) -> SelfplayProgress:
        self.prepare(task)
        self._wait(
            lambda: self._dispatcher.take(task.generation),
            lambda: progress(SelfplayProgress()),
        )
        with self._lock:
            done = add_counts(self._dispatcher.totals, self._reported, -1)
            done = replace(done, seconds=time.monotonic() - self._reported_at)
            self._reported, self._reported_at = self._dispatcher.totals, time.monotonic()
        return done

    def match(self, task: MatchTask, meanwhile: Callable[[], None] = lambda: None) -> Standings:
        from .dispatcher import Match

        wanted = Match(task)
        with self._lock:
            self._dispatcher.matches.append(wanted)
            self._dispatcher.deal()
        self._wait(wanted.result.done, meanwhile)
        return wanted.result.result()
