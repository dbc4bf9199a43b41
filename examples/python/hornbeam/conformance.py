"""Checking that a game keeps the promises that a search relies on."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import require_positive
from ._core import Error
from ._members import Members
from ._moves import as_key, same_move
from .game import GameLike, members_of
from .position import Position

_GAMES_BETWEEN_INTERRUPTS = 10


def check_game(game: GameLike, *, games: int = 100, max_moves: int = 500, seed: int = 0) -> None:
    """Plays random games, and raises an `Error` with the moves that lead to a broken promise.

    `game` may also be a `Position` to start from. It checks that copies are independent, that the
    same moves give the same position, and the players, results, rewards, probabilities, keys,
    actions and encodings. A game that lasts longer than `max_moves` is cut off, which is no fault.
    """
    require_positive(games=games, max_moves=max_moves)
    start = game if isinstance(game, Position) else Position(game)
    if (members := members_of(start.game)) is None:
        for done in range(0, games, _GAMES_BETWEEN_INTERRUPTS):
            count = min(games - done, _GAMES_BETWEEN_INTERRUPTS)
            start._core.check(count, max_moves, (seed + done) % 2**64)
        return
    chance = random.Random(seed)
    # This comes first, since it can name the moves before a fault that `Members` finds.
    for _ in range(games):
        _Walk(members, start).play(max_moves, chance)
    start._core.check(games, max_moves, seed % 2**64)
    if start is not game:
        _check_start(game, start, members)


def _check_start(game: GameLike, start: Position, members: Members) -> None:
    if start.results is not None:
        raise Error("check_game: the game is over at its start. Until the end, outcome gives None.")
    if not isinstance(game, type):
        return
    firsts = {_appearance(members, game()) for _ in range(8)}
    if len(firsts) > 1 or Members(game()).start_mark != members.start_mark:
        raise Error("check_game: two starts differ. Make what is random a chance event.")


def _appearance(members: Members, state: Any) -> tuple[object, ...]:
    outcome = members.outcome(state)
    moves = members.moves_of(members.legal_moves(state)) if outcome is None else ()
    encoding = members.encodes and members.encode(state, 0)
    return members.to_move(state), repr(outcome), len(moves), members.text(state), encoding


class _Walk:
    """One game. It checks what C++ cannot see: the game's own moves, and its encoding."""

    def __init__(self, members: Members, start: Position) -> None:
        self._members = members
        self._position = start.copy()
        self._line: list[str] = []

    def play(self, max_moves: int, chance: random.Random) -> None:
        try:
            while self._position.results is None and len(self._line) < max_moves:
                if not self._step(chance):
                    return
        except Error as error:
            place = f"after {' '.join(self._line)}" if self._line else "at the start"
            raise Error(f"check_game: {str(error).rstrip('.')}, {place}") from None

    def _step(self, chance: random.Random) -> bool:
        position, members = self._position, self._members
        state, moves = position.state, position.legal_moves()
        members.player_of(members.to_move(state))
        _require_distinct(moves, "legal_moves lists {!r} twice")
        again = members.moves_of(members.legal_moves(state))
        if len(again) != len(moves) or not all(map(same_move, moves, again)):
            raise Error("a copy lists other moves than its original. A class of moves needs `==`")
        if members.encodes:
            self._check_encoding(state, chance.randrange(members.symmetries))
        if position.is_chance:
            weights = position._core.probabilities()
            moves = [move for move, weight in zip(moves, weights, strict=True) if weight > 0]
        elif members.has_actions:
            self._check_actions(state, moves, chance.randrange(members.symmetries))
        if not moves:
            return False  # C++ says what is wrong with that.
        move = chance.choice(moves)
        before = _appearance(members, state)
        self._line.append(members.move_text(state, move))
        twin = position.copy()
        position.play(move)
        twin.play(move)
        if _appearance(members, state) != before:
            raise Error("a move in a copy changes the original")
        if _appearance(members, position.state) != _appearance(members, twin.state):
            raise Error("play is not deterministic")
        return True

    def _check_encoding(self, state: Any, symmetry: int) -> None:
        encoding = self._members.encode(state, symmetry)
        if not np.isfinite(np.frombuffer(encoding, np.float32)).all():
            raise Error("encode gives a number that is NaN or infinite")
        if self._members.encode(state, symmetry) != encoding:
            raise Error("encode gives different answers when it is asked twice")

    def _check_actions(self, state: Any, moves: Sequence[Any], symmetry: int) -> None:
        action = self._members.action or (lambda state, move, symmetry: move)
        actions = [self._members.action_of(action(state, move, symmetry)) for move in moves]
        _require_distinct(actions, "two legal moves have the action {}")


def _require_distinct(items: Sequence[Any], fault: str) -> None:
    keys = Counter(map(as_key, items))
    if len(keys) < len(items):
        raise Error(fault.format(keys.most_common(1)[0][0]))
