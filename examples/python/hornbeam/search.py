"""One tree over one position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from . import _core
from ._guard import Guard
from .evaluator import Evaluator
from .game import Estimate, Position


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    seed: int = 0
    memory_mb: int = 2048
    uct: bool = False
    """Plain UCT in place of the game's own rule and methods."""
    exploration: float | None = None
    """The rule's constant, if not its default."""
    noise: float = 0
    noise_alpha: float = 0.3
    gumbel: int = 0
    """If positive, Gumbel search among so many moves."""
    discount: float | None = None
    """In a game with returns, if not the game's own."""


@dataclass(frozen=True)
class MoveReport:
    move: str
    visits: int
    prior: float
    policy: float
    """What a network should learn."""
    value: Estimate
    line: list[str]
    values: tuple[float, ...] = ()
    """For each player, by its number."""


@dataclass(frozen=True)
class Report:
    value: Estimate
    moves: list[MoveReport]
    """Best first; empty only if the game is over."""
    visits: int
    evaluations: int
    cache_hits: int
    seconds: float
    values: tuple[float, ...] = ()
    """For each player, by its number."""

    @property
    def best_move(self) -> str | None:
        return self.moves[0].move if self.moves else None


class Search:
    def __init__(self, position: Position, options: SearchOptions | None = None) -> None:
        self._core: Any = _core.search(position._core, options or SearchOptions())
        self._position = position.copy()
        self._guard = Guard("the search")

    @property
    def position(self) -> Position:
        """A copy of the root."""
        return self._position.copy()

    def run(
        self,
        evaluator: Evaluator,
        *,
        visits: int | None = None,
        seconds: float | None = None,
        threads: int = 1,
        batch: int = 0,
    ) -> Report:
        """Searches, without the GIL, until the root has so many visits or the time is up."""
        if visits is None and seconds is None:
            raise _core.Error("a search needs a limit on visits or on seconds")
        with self._guard():
            value, moves, *rest = self._core.run(evaluator._core, visits, seconds, threads, batch)
        reports = [
            MoveReport(m, n, prior, policy, Estimate(*q), *more)
            for m, n, prior, policy, q, *more in moves
        ]
        return Report(Estimate(*value), reports, *rest)

    def advance(self, move: str) -> None:
        """Plays a move and keeps its subtree."""
        with self._guard():
            self._core.advance(move)
            self._position.play(move)

    def sample_move(self, temperature: float) -> str:
        """Draws a move with weight visits ** (1 / temperature), or an outcome by its odds."""
        with self._guard():
            return str(self._core.sample_move(temperature))
