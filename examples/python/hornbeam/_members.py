"""Reads the class of a game written in Python, for core/python_rules.hpp.

Each member becomes a function of the game's object. What such a function returns is checked here,
unless it is the usual thing, which C++ takes at once.
"""

from __future__ import annotations

import copy
import hashlib
import inspect
import math
import operator
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._copying import bytes_apart, copier
from ._core import Error

_NEEDED = {
    "to_move": "the player who moves next, from 0",
    "legal_moves": "a list of the moves",
    "play": "makes a move",
    "outcome": "None until the game is over",
}
_MOST_ACTIONS = 32767
_MOST_PLAYERS = 6
_LARGEST_RETURN = 1e15
_BYTES_BESIDE_STATE = 256


class Members:
    def __init__(self, state: Any) -> None:
        self._class = type(state).__name__
        self._start = state
        if missing := [f"`{n}` ({text})" for n, text in _NEEDED.items() if not hasattr(state, n)]:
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

    def _has(self, name: str) -> bool:
        return getattr(self._start, name, None) is not None

    def _setting(self, name: str, kind: type, default: Any, most: float = math.inf) -> Any:
        value = getattr(self._start, name, default)
        words = {str: "a string", bool: "True or False", Real: "a number"}
        if not isinstance(value, kind) or value == "":
            wanted = words.get(kind, "a whole number")
        elif kind in (str, bool) or 0 <= value <= most:
            return int(value) if kind is Integral else value
        else:
            wanted = f"from 0 to {most}"
        raise Error(f"{self._class}.{name} must be {wanted}, not {reprlib.repr(value)}")

    def _count(self, name: str, default: int, most: int) -> int:
        if (count := self._setting(name, Integral, default)) not in range(1, most + 1):
            raise Error(f"{self._class}.{name} must be from 1 to {most}, not {count}")
        return int(count)

    def _method(self, name: str) -> Callable[..., Any]:
        bound = getattr(self._start, name)
        if not callable(bound):
            raise Error(f"{self._class}.{name} must be a method, not {reprlib.repr(bound)}")
        if inspect.ismethod(bound) and bound.__self__ is self._start:
            return bound.__func__
        return lambda state, *arguments: getattr(state, name)(*arguments)

    def _reader(self, name: str) -> Callable[[Any], Any]:
        """A member without parameters may also be an attribute or a property."""
        is_method = callable(getattr(self._start, name))
        return self._method(name) if is_method else operator.attrgetter(name)

    def _fault(self, member: str, value: object, advice: str) -> Error:
        return Error(f"{self._class}.{member} gave {reprlib.repr(value)}. {advice}")

    def start(self, text: str) -> Any:
        if not text:
            return self._start
        if not self._has("from_text"):
            raise Error(f"{self.name} has only one starting position, since it lacks `from_text`")
        if not isinstance(state := self._start.from_text(text), type(self._start)):
            raise self._fault("from_text", state, f"It must return a {self._class}.")
        return state

    # Players and values

    def _read_values(self) -> None:
        self.players = self._count("players", 2, _MOST_PLAYERS)
        self.rewards = self._setting("rewards", bool, False)
        self.zero_sum = self._setting("zero_sum", bool, True) and self.players == 2
        self.discount = self._setting("discount", Real, 1, most=1)
        returns = self._setting("returns", bool, False) or self.rewards or self.players == 1
        if self.discount != 1 and not returns:
            raise Error(f"{self._class}.discount needs `rewards = True` or `returns = True`")
        self.value_kind = "returns" if returns else "wdl" if self.zero_sum else "bounded"
        self.value_outputs = self.players if not self.zero_sum else 1 if returns else 3
        self.value_bound = _LARGEST_RETURN if returns else 1

    def player_of(self, given: Any) -> int:
        if not isinstance(given, Integral | np.bool_) or not 0 <= given < self.players:
            raise self._fault("to_move", given, f"The players are 0 to {self.players - 1}.")
        return int(given)

    def results_of(self, given: Any) -> Sequence[float]:
        is_number = isinstance(given, Real) and not isinstance(given, bool)
        if is_number and (self.zero_sum or self.players == 1):
            return self._in_range("outcome", given, (given, -given)[: self.players])
        or_number = ", or just player 0's" if self.zero_sum or self.players == 1 else ""
        advice = (
            "It must be None until the game is over, and then a result for each of the "
            f"{self.players} players{or_number}."
        )
        return self._for_each_player("outcome", given, advice)

    def rewards_of(self, state: Any, given: Any, mover: int) -> Sequence[float]:
        """What `play` has returned, if not None."""
        if given is not state and isinstance(given, type(state)):
            raise self._fault("play", given, "It must change the position, not return another.")
        is_number = isinstance(given, Real) and not isinstance(given, bool)
        if not self.rewards:
            if is_number and given != 0:
                raise self._fault("play", given, "If that is a reward, set `rewards = True`.")
            return ()
        if not is_number:
            advice = f"A reward is the mover's number, or one for each of {self.players} players."
            return self._for_each_player("play", given, advice)
        rewards = [-given if self.zero_sum else 0] * self.players
        rewards[mover] = given
        return self._in_range("play", given, rewards)

    def _for_each_player(self, member: str, given: Any, advice: str) -> Sequence[float]:
        is_list = isinstance(given, Sequence) or (isinstance(given, np.ndarray) and given.ndim == 1)
        numbers = list(given) if is_list else []
        if len(numbers) != self.players or not all(isinstance(x, Real) for x in numbers):
            raise self._fault(member, given, advice)
        if self.zero_sum and abs(numbers[0] + numbers[1]) > 1e-6 * (1 + abs(numbers[0])):
            raise self._fault(member, given, "These do not sum to 0, so set `zero_sum = False`.")
        return self._in_range(member, given, numbers)

    def _in_range(self, member: str, given: Any, numbers: Sequence[Any]) -> Sequence[float]:
        if all(abs(number) <= self.value_bound for number in numbers):
            return numbers
        if self.value_kind != "returns" and all(map(math.isfinite, numbers)):
            raise self._fault(member, given, "For results beyond -1 to 1, set `returns = True`.")
        raise self._fault(member, given, f"It must be finite, and within {_LARGEST_RETURN:g}.")

    # Chance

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

    # What some methods of the search need

    def _read_keys(self) -> None:
        self.has_transposition_key = self._has("transposition_key")
        self.has_pattern_key = self._has("pattern_key")
        self.has_repetition_distance = self._has("repetition_distance")

    def _ask(self, state: Any, name: str) -> Any:
        member = getattr(state, name)
        return member() if callable(member) else member

    def _key(self, state: Any, name: str) -> int:
        """Not by `hash`, which takes -1 for -2, folds large numbers, and differs between runs."""
        key = self._ask(state, name)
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
        distance = self._ask(state, "repetition_distance")
        if not isinstance(distance, Integral) or int(distance) < 0:
            raise self._fault("repetition_distance", distance, "It must be 0 or more moves.")
        return int(distance)

    # Moves

    def moves_of(self, given: Any) -> tuple[Any, ...]:
        if isinstance(given, set | frozenset) and not all(isinstance(x, Integral) for x in given):
            raise self._fault("legal_moves", given, "The order must not vary, so give a list.")
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise self._fault("legal_moves", given, "It must be a list of the moves.")
        return tuple(sorted(given) if isinstance(given, set | frozenset) else given)

    def move_text(self, state: Any, move: Any) -> str:
        return str(state.move_text(move) if self._has("move_text") else move)

    def find(self, state: Any, legal: Sequence[Any], given: Any) -> int | None:
        """A move's place among the legal ones. It may also be given as its text."""
        if not isinstance(given, str):
            return next((i for i, move in enumerate(legal) if _equal(move, given)), None)
        for text_of in (lambda move: move, lambda move: self.move_text(state, move), str):
            for place, move in enumerate(legal):
                if isinstance(text := text_of(move), str) and text == given:
                    return place
        return None

    def text(self, state: Any) -> str:
        return "" if type(state).__str__ is object.__str__ else str(state)

    # What a network sees

    def _read_actions(self) -> None:
        self.has_actions = self._has("actions")
        self.actions = self._count("actions", _MOST_ACTIONS, _MOST_ACTIONS)
        self.symmetries = self._count("symmetries", 1, 1 << 16)
        self.action: Callable[..., Any] | None = None
        if self.symmetries > 1:
            if missing := [name for name in ("encode", "action") if not self._has(name)]:
                raise Error(f"{self._class} has `symmetries`, but lacks `{missing[0]}`")
            self.action = self._method("action")
        elif not self.has_actions:  # Stored games then name a move by its place.
            self.action = lambda state, move, _: self.find(state, self._listed(state), move)
        elif self._has("action"):
            action = self._method("action")
            self.action = lambda state, move, _: action(state, move)

    def _listed(self, state: Any) -> tuple[Any, ...]:
        return self.moves_of(self.legal_moves(state))

    def action_of(self, given: Any) -> int:
        if isinstance(given, Integral) and 0 <= int(given) < self.actions:
            return int(given)
        wanted = f"a number from 0 to {self.actions - 1}"
        if self.action is not None:
            raise self._fault("action", given, f"It must be {wanted}.")
        raise Error(f"{self._class} lacks `action`, and its move {given!r} is not {wanted}")

    def _read_encoding(self) -> None:
        self.encodes = self._has("encode")
        self.planes, self.height, self.width, self.globals = 1, 1, 1, 0
        if not self.encodes:
            return
        if not self.has_actions:
            raise Error(f"{self._class} has `encode`, but lacks `actions` (the policy's length)")
        self._encode = self._method("encode")
        given = self._encoded(self._start, 0)
        self._is_pair = isinstance(given, tuple) and [min(np.ndim(x), 2) for x in given] == [2, 1]
        self._shapes = [array.shape for array in self._arrays(given)]
        first = self._shapes[0]
        if not 1 <= len(first) <= 3 or 0 in first:
            raise Error(
                f"{self._class}.encode gave the shape {first}. It must be [plane, y, x], "
                "[y, x], or a flat list of numbers."
            )
        if len(first) > 1:
            self.planes, self.height, self.width = (1, *first)[-3:]
        self.globals = self._shapes[-1][0] if len(self._shapes[-1]) == 1 else 0

    def _encoded(self, state: Any, symmetry: int) -> Any:
        return self._encode(state, symmetry) if self.symmetries > 1 else self._encode(state)

    def _arrays(self, given: Any) -> list[Any]:
        try:
            return [np.asarray(part, np.float32) for part in (given if self._is_pair else [given])]
        except (TypeError, ValueError):
            raise self._fault("encode", given, "It must be an array of numbers.") from None

    def require_encoding(self) -> None:
        if not self.encodes:
            raise Error(f"{self._class} lacks `encode`, which a network needs")

    def encode(self, state: Any, symmetry: int) -> bytes:
        """The planes and then the globals. A flat encoding is globals, beside one point of 1."""
        self.require_encoding()
        arrays = self._arrays(self._encoded(state, symmetry))
        if (shapes := [array.shape for array in arrays]) != self._shapes:
            now, first = (" and ".join(map(str, each)) for each in (shapes, self._shapes))
            raise Error(f"{self._class}.encode gave the shape {now}, but {first} at the start")
        point = np.float32(1).tobytes() if len(shapes[0]) == 1 else b""
        return point + b"".join([array.tobytes() for array in arrays])


def _is_plain(key: object) -> bool:
    if isinstance(key, tuple):
        return all(map(_is_plain, key))
    return key is None or isinstance(key, Real | str | bytes)


def _equal(move: Any, other: Any) -> bool:
    if isinstance(move, np.ndarray) or isinstance(other, np.ndarray):
        return bool(np.array_equal(move, other))
    return move is other or bool(move == other)
