"""Reads the class of a game written in Python, for core/python_rules.hpp.

Each member becomes a function of the game's object. What such a function returns is checked here,
unless it is the usual thing, which C++ takes at once.
"""

from __future__ import annotations

import copy
import functools
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from ._copying import bytes_apart, copier
from ._core import Error
from ._encoding import EncodingMembers
from ._values import ValueMembers

_NEEDED = {
    "to_move": "the player who moves next, from 0",
    "legal_moves": "a list of the moves",
    "play": "makes a move",
    "outcome": "None until the game is over",
}
_FOR_METHODS = ("transposition_key", "pattern_key", "repetition_distance")
_BYTES_BESIDE_STATE = 256
_MARK = "#start-"


class Members(ValueMembers, EncodingMembers):
    def __init__(self, state: Any) -> None:
        super().__init__(state)
        if missing := [f"`{n}` ({text})" for n, text in _NEEDED.items() if not self._has(n)]:
            raise Error(f"{self._class} is not a game: it lacks {' and '.join(missing)}")
        self.name = self._setting("name", str, self._class)
        self.to_move = self._reader("to_move")
        self.legal_moves = self._reader("legal_moves")
        self.outcome = self._reader("outcome")
        self.play = self._method("play")
        self.copy = copier(state)
        self._start = (self.copy or copy.deepcopy)(state)
        if self._start is state or not isinstance(self._start, type(state)):
            raise Error(f"{self._class}.copy must return a new {self._class}")
        size = self._setting("state_bytes", Integral, 0) or bytes_apart(state, self._start)
        self.state_bytes = size + _BYTES_BESIDE_STATE
        self._read_values()
        self._read_chance()
        self._read_keys()
        self._read_actions()
        self._read_encoding()

    def start(self, text: str) -> Any:
        if not text or (text.startswith(_MARK) and text == self.start_mark):
            return self._start
        if text.startswith(_MARK):
            raise Error(
                f"a game of {self.name} was played from another start or under other rules. Give "
                "all calls the same game, and make what is random in its start a chance event."
            )
        if not self._has("from_text"):
            raise Error(f"{self.name} has only one starting position, since it lacks `from_text`")
        if "\n" in text:
            raise Error(f"the start of {self.name} must be one line of text, not {text!r}")
        if type(state := self._start.from_text(text)) is not type(self._start):
            raise self._fault("from_text", state, f"It must return a {self._class}.")
        return state

    @functools.cached_property
    def start_mark(self) -> str:
        """What stored games have as their start, so that none is replayed from another.

        It goes by how a few games are played, so that it outlasts other changes to the class.
        """
        seen = [entry for game in range(8) for entry in self._trace(game)]
        return _MARK + hashlib.sha256(" ".join(seen).encode()).hexdigest()[:16]

    def _trace(self, number: int) -> Iterator[str]:
        state = (self.copy or copy.deepcopy)(self._start)
        for _ in range(64):
            if (outcome := self.outcome(state)) is not None:
                yield from (f"{result + 0:.3g}" for result in self.results_of(outcome))
                return
            moves, mover = self.moves_of(self.legal_moves(state)), self.to_move(state)
            if self.is_chance and self.is_chance(state):
                weights = self.probabilities(state, moves)
                moves = tuple(m for m, weight in zip(moves, weights, strict=True) if weight > 0)
            yield f"{self.player_of(mover)}:{len(moves)}"
            if not moves:
                return
            number = (number * 1103515245 + 12345) % 2**31  # The same in every Python.
            if (given := self.play(state, moves[(number >> 8) % len(moves)])) is not None:
                yield from (f"{x + 0:.3g}" for x in self.rewards_of(state, given, mover))

    def text(self, state: Any) -> str:
        return (
            str(state) if any("__str__" in vars(base) for base in type(state).__mro__[:-1]) else ""
        )

    def _read_chance(self) -> None:
        self.chance = self._has("is_chance")
        self.is_chance = self._reader("is_chance") if self.chance else None
        if self.chance and not (self._has("probabilities") or self._has("probability")):
            raise Error(f"{self._class} has `is_chance`, but lacks `probabilities`")
        self._all_at_once = self._reader("probabilities") if self._has("probabilities") else None

    def probabilities(self, state: Any, outcomes: Sequence[Any]) -> list[float]:
        if self._all_at_once is None:
            return [float(state.probability(outcome)) for outcome in outcomes]
        given = self._all_at_once(state)
        numbers = [given.get(x, 0) for x in outcomes] if isinstance(given, Mapping) else given
        if len(floats := list(map(float, numbers))) != len(outcomes):
            raise self._fault("probabilities", given, f"There are {len(outcomes)} legal moves.")
        return floats

    def _read_keys(self) -> None:
        self._optional = {name: self._reader(name) for name in _FOR_METHODS if self._has(name)}
        self.has_transposition_key = "transposition_key" in self._optional
        self.has_pattern_key = "pattern_key" in self._optional
        self.has_repetition_distance = "repetition_distance" in self._optional

    def _key(self, state: Any, name: str) -> int:
        """Not by `hash`, which takes -1 for -2, folds large numbers, and differs between runs."""
        key = self._optional[name](state)
        if isinstance(key, Integral) and 0 <= int(key) < 2**64:
            return int(key)
        if not _is_plain(key):
            raise self._fault(name, key, "A key is a number, a string, bytes, or a tuple of them.")
        return int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=8).digest(), "little")

    def transposition_key(self, state: Any) -> int:
        return self._key(state, "transposition_key")

    def pattern_key(self, state: Any) -> int:
        return self._key(state, "pattern_key")

    def repetition_distance(self, state: Any) -> int:
        distance = self._optional["repetition_distance"](state)
        if not isinstance(distance, Integral) or int(distance) < 0:
            raise self._fault("repetition_distance", distance, "It must be 0 or more moves.")
        return int(distance)


def _is_plain(key: object) -> bool:
    if isinstance(key, tuple):
        return all(map(_is_plain, key))
    return key is None or isinstance(key, Real | str | bytes)
