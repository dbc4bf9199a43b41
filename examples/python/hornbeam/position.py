"""Games and their positions."""

from __future__ import annotations

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Layout:
    """What a network sees of a game, and what it answers."""

    game: str
    width: int
    height: int
    planes: int
    actions: int
    globals: int
    symmetries: int
    players: int = 2
    chance: bool = False
    value_kind: Literal["wdl", "bounded", "returns"] = "wdl"
    """Wins, draws and losses; or a number for each player, which is bounded or a return."""
    value_outputs: int = 3
    """The length of the output `value`. With two players and zero-sum returns it is 1."""
    value_bound: float = 1
    """No player's value is further from 0."""


class Estimate(NamedTuple):
    """A value for the player to move. `extra` is the moves left in chess and the score in Go.

    In a game with a number for each player, the first field is the mover's, and the others are 0.
    """

    win_minus_loss: float = 0
    draw: float = 0
    extra: float = 0


def games() -> list[str]:
    return list(_core.games())


def layout(game: str) -> Layout:
    """That of the game's largest board."""
    return Layout(*_core.layout(game))


def go_start(size: int = 19, *, komi: float = 7.5, rules: str = "tromp-taylor") -> str:
    """The start of a game of Go on an empty board."""
    escaped = rules.replace("\\", "\\\\").replace("]", "\\]")
    return f"(;SZ[{size}]KM[{komi}]RU[{escaped}])"


class Position:
    """A game so far. `start` is a FEN in chess and an SGF record in Go, or empty for the usual one.

    Moves are written as in UCI (SAN is read too) and in GTP. A game without names for its moves
    has the numbers of their actions, as text. The outcomes of a chance event are moves too.
    """

    def __init__(self, game: str, start: str = "", moves: Iterable[str] = ()) -> None:
        self.game = game
        self._core: Any = _core.position(game, start)
        for move in moves:
            self.play(move)

    def copy(self) -> Position:
        other = Position.__new__(Position)
        other.game, other._core = self.game, self._core.copy()
        return other

    def __copy__(self) -> Position:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Position:
        return self.copy()

    def __str__(self) -> str:
        return str(self._core.text())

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
        return bool(self._core.probabilities())

    def probabilities(self) -> dict[str, float]:
        """Of the outcomes of this chance event."""
        if not self.is_chance:
            raise _core.Error("chance is not to move")
        return dict(zip(self.legal_moves(), self._core.probabilities(), strict=True))

    def sample_outcome(self, source: random.Random) -> str:
        """Rolls the dice. Pass the move to `play`, or to a search's `advance`."""
        outcomes = self.probabilities()
        return source.choices(list(outcomes), list(outcomes.values()))[0]

    @property
    def layout(self) -> Layout:
        return Layout(*self._core.layout())

    def legal_moves(self) -> list[str]:
        return list(self._core.legal_moves())

    def play(self, move: str) -> None:
        self._core.play(move)

    def action(self, move: str) -> int:
        """A legal move's place in the policy, or an outcome's among those of its chance event."""
        return int(self._core.action(move))

    def move_of(self, action: int) -> str:
        return str(self._core.move_of(action))

    def encode(self) -> tuple[Floats, Floats]:
        """A network's input: [plane, y, x], and the globals."""
        shape = self.layout
        planes = np.empty((shape.planes, shape.height, shape.width), np.float32)
        numbers = np.empty(shape.globals, np.float32)
        self._core.encode(planes, numbers)
        return planes, numbers
