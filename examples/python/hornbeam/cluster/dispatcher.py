"""Deals games and matches to the workers. The store, not a worker's word, says what is done."""

from __future__ import annotations

import itertools
import logging
import time
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from .._core import Error
from ..self_play import SelfplayProgress
from ..store import Store
from ..train.config import Config
from ..train.players import GamesTask, MatchTask, Progress, Standings, add_counts
from .fleet import Fleet, Seat
from .worker import Reference, Untrusted

_log = logging.getLogger("hornbeam")

PIECES_FOR_EACH_WORKER = 2
"""More would even out unequal workers better, but each piece ends on batches that are not full."""


@dataclass(eq=False)
class Match:
    task: MatchTask
    result: Future[Standings] = field(default_factory=Future)


def _numbers(task: GamesTask) -> range:
    return range(task.first, task.first + task.count)


def _is_done(call: Any) -> bool:
    return call is not None and bool(ray.wait([call], timeout=0)[0])


class Dispatcher:
    def __init__(self, fleet: Fleet, store: Store, played: Progress) -> None:
        self.fleet = fleet
        self._played = played
        self.store = store
        self.tasks: dict[int, GamesTask] = {}
        """By generation: those that training has not yet taken."""
        self.matches: list[Match] = []
        self.totals = SelfplayProgress()
        self.starting = True
        self._missing: dict[int, list[int]] = {}
        self._unseen: dict[GamesTask, float] = {}
        """Pieces that were played but that NFS does not show yet, and when to deal them again."""
        self._refused = store.refused
        self._suspect: dict[tuple[str, int], str] = {}
        """Why the chunks of a worker and a generation are set aside, whenever NFS shows them."""
        self._references: dict[Path, Reference] = {}
        self._looked_at = self._asked_at = -float("inf")

    def want(self, task: GamesTask) -> None:
        self.tasks[task.generation] = task
        self._missing.setdefault(task.generation, list(_numbers(task)))
        self._recount()
        self.deal()

    def take(self, generation: int) -> bool:
        """Whether all of its games are stored, and have passed their workers' checks."""
        busy = any(piece.generation == generation for piece in self._pieces())
        if busy or self._missing[generation]:
            return False
        del self.tasks[generation], self._missing[generation]
        return True

    def step(self) -> None:
        if time.monotonic() - self._looked_at > 1:
            self._looked_at = time.monotonic()
            self.fleet.fill()
            if self._unseen:
                self._recount()
        seats = self.fleet.trusted()
        if self.fleet.seats and not seats:
            raise Error("no worker is left that can be used")
        finished = [seat for seat in seats if _is_done(seat.call)]
        for seat in finished:
            self._collect(seat)
        if finished:
            self._recount()
        self._ask_for_progress()
        self.deal()

    def deal(self) -> None:
        for seat in self.fleet.trusted():
            if seat.call is None:
                self._assign(seat)

    def calls(self) -> list[Any]:
        """The end of any of these is a reason for another step."""
        return [seat.call for seat in self.fleet.trusted() if seat.call is not None]

    def _pieces(self) -> list[GamesTask]:
        return [seat.job for seat in self.fleet.trusted() if isinstance(seat.job, GamesTask)]

    def _set_aside_suspects(self) -> None:
        for name, origin in self.store.chunks().items():
            if cause := self._suspect.get((origin.worker, origin.generation)):
                self.store.set_aside(name, cause)

    def _recount(self) -> None:
        self.store.refresh()
        if self._suspect:
            self._set_aside_suspects()
        for generation, task in self.tasks.items():
            missing = self._missing[generation]
            missing[:] = [number for number in missing if not self.store.has(task.seed, number)]
        if (refused := self.store.refused) != self._refused:
            self._refused = refused
            self._unseen.clear()  # The games may be in the chunk that was set aside.
        self._unseen = {
            piece: deadline
            for piece, deadline in self._unseen.items()
            if time.monotonic() < deadline
            and not set(_numbers(piece)).isdisjoint(self._missing.get(piece.generation, ()))
        }

    def _reference(self, path: Path, config: Config) -> Reference:
        if path not in self._references:
            self._references[path] = Reference.of(path, config)
        return self._references[path]

    def _assign(self, seat: Seat) -> None:
        if self.matches:
            seat.job = self.matches.pop(0)
            task = seat.job.task
            networks = [self._reference(p, task.config) for p in (task.network, task.opponent) if p]
            seat.call = seat.actor.match.remote(task, networks)
        elif piece := self._next_piece():
            seat.job = piece
            network = self._reference(piece.network, piece.config)
            seat.call = seat.actor.play.remote(piece, self.store.folder, network)

    def _next_piece(self) -> GamesTask | None:
        if not any(self._missing.values()):
            return None
        dealt = {number for piece in [*self._pieces(), *self._unseen] for number in _numbers(piece)}
        for generation, task in sorted(self.tasks.items()):
            size = -(-task.count // (PIECES_FOR_EACH_WORKER * len(self.fleet.trusted())))
            free = (number for number in self._missing[generation] if number not in dealt)
            numbers = list(itertools.islice(free, size))
            if count := sum(number == numbers[0] + i for i, number in enumerate(numbers)):
                return replace(task, first=numbers[0], count=count)
        return None

    def _collect(self, seat: Seat) -> None:
        call, job = seat.call, seat.job
        seat.call = seat.job = seat.asked = None
        try:
            result = ray.get(call)
        except RayError as error:
            self.matches += [job] if isinstance(job, Match) else []
            if not isinstance(error, RayTaskError):
                return self.fleet.drop(seat, str(error))
            if isinstance(error.cause, Untrusted):
                return self._bar(seat, str(error.cause))
            raise Error(f"worker {seat.name}: {error.cause}") from error
        if isinstance(job, Match):
            job.result.set_result(result)
        elif job is not None:
            self._count(seat, result)
            self._unseen[job] = time.monotonic() + self.fleet.patience
            self.fleet.deaths[seat.name] = 0
        seat.counted = None

    def _bar(self, seat: Seat, cause: str) -> None:
        if self.starting:
            raise Error(f"worker {seat.name}: {cause}")
        seat.barred = True
        _log.warning("worker %s gets no more work: %s", seat.name, cause)
        self._suspect |= {(seat.name, g): f"its worker failed: {cause}" for g in self.tasks}
        self._missing = {g: list(_numbers(task)) for g, task in self.tasks.items()}

    def _ask_for_progress(self) -> None:
        if time.monotonic() - self._asked_at < 1:
            return
        self._asked_at = time.monotonic()
        for seat in self.fleet.trusted():
            if _is_done(seat.asked):
                try:
                    self._count(seat, ray.get(seat.asked))
                except RayError:
                    pass  # Its other call fails too, and is dealt with there.
                seat.asked = None
            if seat.asked is None and isinstance(seat.job, GamesTask):
                seat.asked = seat.actor.progress.remote()

    def _count(self, seat: Seat, now: SelfplayProgress | None) -> None:
        if now is not None:
            more = add_counts(now, seat.counted or SelfplayProgress(), -1)
            self.totals = add_counts(more, self.totals)
            self._played(more)
            seat.counted = now
