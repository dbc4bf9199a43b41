"""Folders of stored games."""

from __future__ import annotations

import enum
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _core
from ._guard import Guard
from .game import Estimate, GameLike, as_game, core_of

_log = logging.getLogger("hornbeam")
_EVEN = Estimate()


@dataclass(frozen=True)
class Origin:
    """Where a chunk comes from. Its generation is its age."""

    generation: int = 0
    seed: int = 0
    network: str = ""
    device: str = ""
    worker: str = ""
    run: int = 0
    """Tells apart games with one seed and number. Self-play makes it from network and settings."""
    unique_numbers: bool = False
    """Games with one run, seed and number count once even if they differ."""


class MoveKind(enum.IntEnum):
    """Who has made a stored move."""

    DECISION = 0
    OUTCOME = 1
    """Of a chance event."""
    LEARNT_OUTCOME = 2
    """Likewise, and the value of that event is to be learnt."""


@dataclass(frozen=True)
class MoveRecord:
    """One move of a stored game, with what its search has found."""

    action: int
    policy: Mapping[int, float] = field(default_factory=dict)
    """Weights by action; empty where there is nothing to learn."""
    visits: int = 0
    best: Estimate = _EVEN
    """The best move's value, which training learns."""
    root: Estimate = _EVEN
    played: Estimate = _EVEN
    kind: MoveKind = MoveKind.DECISION
    values: Sequence[float] = ()
    """In a game with a number for each player: the best move's, which training learns."""
    rewards: Sequence[float] = ()
    """Likewise for each player. Either may be left empty where all are 0."""


class Finish(enum.IntEnum):
    """How a stored game has ended."""

    RULES = 0
    ADJUDICATED = 1
    UNFINISHED = 2


@dataclass(frozen=True)
class GameRecord:
    """One stored game."""

    number: int
    """Among the games of its origin's run and seed."""
    moves: Sequence[MoveRecord]
    result: float = 0
    """For player 0."""
    finish: Finish = Finish.RULES
    start: str = ""
    would_resign: int = -1
    results: Sequence[float] = ()
    """In a game with a number for each player, in place of `result`. They leave out the rewards."""
    discount: float = 1
    """That the searches had."""


def _warn(message: bytes) -> None:
    _log.warning("%s", message.decode(errors="replace"))


def _move_of(fields: Any) -> MoveRecord:
    action, policy, visits, *estimates, kind, values, rewards = fields
    best, root, played = (Estimate(*each) for each in estimates)
    return MoveRecord(action, policy, visits, best, root, played, MoveKind(kind), values, rewards)


def _game_of(fields: Any) -> GameRecord:
    number, moves, result, finish, *rest = fields
    return GameRecord(number, [_move_of(move) for move in moves], result, Finish(finish), *rest)


class Store:
    """A folder of chunks, which many processes may share. Each game in it counts once.

    Damaged chunks are set aside, with a warning to the logger "hornbeam".
    """

    def __init__(self, game: GameLike, folder: str | os.PathLike[str]) -> None:
        self.game = as_game(game)
        self.folder = Path(folder)
        self._core: Any = _core.store(self.folder, core_of(self.game), _warn)
        self._guard = Guard(f"the store {self.folder}")

    def refresh(self) -> None:
        """Takes in what others have written."""
        with self._guard():
            self._core.refresh()

    @property
    def games(self) -> int:
        """How many it holds."""
        with self._guard(shared=True):
            return int(self._core.games())

    @property
    def positions(self) -> int:
        """Those to learn from."""
        with self._guard(shared=True):
            return int(self._core.positions())

    @property
    def refused(self) -> int:
        """The chunks that anyone has set aside."""
        return int(self._core.refused())

    def has(self, seed: int, number: int) -> bool:
        """In any run."""
        with self._guard(shared=True):
            return bool(self._core.has(seed, number))

    def chunks(self) -> dict[str, Origin]:
        """The origin of each, by its name."""
        with self._guard(shared=True):
            return {name: Origin(*origin) for name, origin in self._core.chunks().items()}

    def read(self, chunk: str) -> list[GameRecord]:
        """The games of one chunk; none if it has gone or is damaged."""
        with self._guard():
            return [_game_of(fields) for fields in self._core.read(chunk)]

    def add(self, games: Iterable[GameRecord], origin: Origin) -> int:
        """Writes one chunk of the games whose run, seed and number are new; returns how many."""
        with self._guard():
            return int(self._core.add(core_of(self.game), origin, games))

    def set_aside(self, chunk: str, reason: str) -> None:
        """Moves a chunk to the folder `refused`, with the reason."""
        with self._guard():
            self._core.set_aside(chunk, reason)
