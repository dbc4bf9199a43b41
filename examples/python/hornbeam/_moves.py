"""The moves of a game written in Python, which may be any objects."""

import functools
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any, NoReturn

import numpy as np

from ._core import Error
from ._reader import Reader


def same_move(move: Any, other: Any) -> bool:
    if isinstance(move, np.ndarray) or isinstance(other, np.ndarray):
        return bool(np.array_equal(move, other))
    return move is other or bool(move == other)


def as_key(move: Any) -> Any:
    """For a dict: the move, or if that cannot be hashed, its text."""
    try:
        hash(move)
    except TypeError:
        return str(move)
    return move


class MoveMembers(Reader):
    legal_moves: Callable[[Any], Any]

    @functools.cached_property
    def _names_moves(self) -> bool:
        return self._has("move_text")

    def refuse_none(self) -> NoReturn:
        advice = 'That stands for no move at all, so give a pass another name, such as "pass".'
        raise Error(f"{self._class}.legal_moves lists None. {advice}")

    def moves_of(self, given: Any) -> tuple[Any, ...]:
        if isinstance(given, set | frozenset) and not all(isinstance(x, Integral) for x in given):
            raise self._fault("legal_moves", given, "The order must not vary, so give a list.")
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise self._fault("legal_moves", given, "It must be a list of the moves.")
        return tuple(sorted(given) if isinstance(given, set | frozenset) else given)

    def move_text(self, state: Any, move: Any) -> str:
        return str(state.move_text(move) if self._names_moves else move)

    def find(self, state: Any, legal: Sequence[Any], given: Any) -> int | None:
        """A move's place among the legal ones. It may also be given as its text."""
        if not isinstance(given, str):
            return next((i for i, move in enumerate(legal) if same_move(move, given)), None)
        for text_of in (lambda move: move, lambda move: self.move_text(state, move), str):
            for place, move in enumerate(legal):
                if isinstance(text := text_of(move), str) and text == given:
                    return place
        return None
