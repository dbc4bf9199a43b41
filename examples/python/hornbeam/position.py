"""A game so far."""

from __future__ import annotations

import random
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from ._core import Error
from ._moves import as_key
from .game import Floats, GameLike, Layout, as_game, core_of, members_of

Move: TypeAlias = Any
"""A string; or in a game written in Python, whatever its `legal_moves` lists."""


class Position:
    """A game so far. `start` is a FEN in chess and an SGF record in Go, or empty for the usual one.

    Moves are written as in UCI (SAN is read too) and in GTP. A game in C++ without names for its
    moves has the numbers of their actions, as text. A game written in Python has its own moves, and
    reads their text too. The outcomes of a chance event are moves like any other.

    In place of the game, pass an object of a game written in Python to start from a copy of it. A
    position can be pickled.
    """

    def __init__(self, game: GameLike, start: str = "", moves: Iterable[Move] = ()) -> None:
        self.game = as_game(game)
        self._core: Any = core_of(self.game).position(start)
        for move in moves:
            self.play(move)

    @staticmethod
    def _of(game: str, core: Any) -> Position:
        position = Position.__new__(Position)
        position.game, position._core = game, core
        return position

    def copy(self) -> Position:
        """One that can be played on by itself."""
        return Position._of(self.game, self._core.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        return Position, (self.game, self.start, self.moves)

    def __copy__(self) -> Position:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Position:
        return self.copy()

    def __str__(self) -> str:
        return str(self._core.text())

    def __repr__(self) -> str:
        return f"Position({self.game!r}, {self.start!r}, {self.moves!r})"

    @property
    def start(self) -> str:
        """The text that the game began from."""
        return str(self._core.start())

    @property
    def moves(self) -> list[Move]:
        """Those played since the start."""
        return list(self._core.history())

    @property
    def state(self) -> Any:
        """In a game written in Python, a copy of its object; otherwise None."""
        return self._core.object()

    @property
    def to_move(self) -> int:
        """0 for White in chess and for Black in Go."""
        return int(self._core.to_move())

    @property
    def result(self) -> float | None:
        """For player 0, once the game is over."""
        results = self.results
        return None if results is None else results[0]

    @property
    def results(self) -> tuple[float, ...] | None:
        """For each player, once the game is over. They leave out the rewards."""
        results = self._core.results()
        return None if results is None else tuple(results)

    @property
    def rewards(self) -> tuple[float, ...]:
        """What each player has collected since the start, without a discount."""
        return tuple(self._core.rewards())

    @property
    def is_chance(self) -> bool:
        """Whether chance makes the next move."""
        return bool(self._core.is_chance())

    def probabilities(self) -> dict[Move, float]:
        """Of the outcomes of this chance event."""
        weights = self._core.probabilities()
        return dict(zip(map(as_key, self.legal_moves()), weights, strict=True))

    def sample_outcome(self, source: random.Random) -> Move:
        """Rolls the dice. Pass the move to `play`, or to a search's `advance`."""
        weights = self._core.probabilities()
        return source.choices(self.legal_moves(), weights)[0]

    @property
    def layout(self) -> Layout:
        """That of this position's board."""
        return Layout(self.game, *self._core.layout()[1:])

    def legal_moves(self) -> list[Move]:
        """Empty once the game is over."""
        return list(self._core.legal_moves())

    def play(self, move: Move) -> None:
        """Makes a legal move. If it raises, the position is as it was."""
        self._core.play(move)

    def action(self, move: Move) -> int:
        """A legal move's place in the policy, or an outcome's among those of its chance event."""
        return int(self._core.action(move))

    def move_of(self, action: int) -> Move:
        """The legal move that has this action."""
        return self._core.move_of(action)

    def encode(self) -> tuple[Floats, Floats]:
        """A network's input: [plane, y, x], and the globals."""
        shape = self.layout
        planes = np.empty((shape.planes, shape.height, shape.width), np.float32)
        numbers = np.empty(shape.globals, np.float32)
        self._core.encode(planes, numbers)
        return planes, numbers


def position_of(given: object) -> Position:
    if not isinstance(given, Position):
        raise Error(
            f"a Position is needed, not {type(given).__name__}. Pass hornbeam.Position(game)."
        )
    return given


def require_same_discount(position: Position, game: str) -> None:
    """A search has the discount of the game that it began with."""
    own, other = members_of(position.game), members_of(game)
    if own and other and own.discount != other.discount:
        raise Error(f"the position has the discount {own.discount}, the search {other.discount}")
