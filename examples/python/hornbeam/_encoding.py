"""What a network sees of a game written in Python."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from ._core import Error
from ._moves import MoveMembers

MOST_ACTIONS = 32767


def _is_pair(given: Any) -> bool:
    """Of planes and globals, and not two planes."""
    is_two = isinstance(given, tuple | list) and len(given) == 2
    return is_two and np.ndim(given[0]) >= 2 and np.ndim(given[1]) == 1


class EncodingMembers(MoveMembers):
    def _read_actions(self) -> None:
        self.has_actions = self._has("actions")
        self.actions = self._count("actions", MOST_ACTIONS, MOST_ACTIONS)
        self.symmetries = self._count("symmetries", 1, 1 << 16)
        self.action: Callable[..., Any] | None = None
        if self.symmetries > 1:
            if missing := [name for name in ("encode", "action") if not self._has(name)]:
                raise Error(f"{self._class} has `symmetries`, but lacks `{missing[0]}`")
            self.action = self._method("action")
        elif not self.has_actions:  # Stored games then name a move by its place.
            self.action = lambda state, move, _: self.find(
                state, self.moves_of(self.legal_moves(state)), move
            )
        elif self._has("action"):
            action = self._method("action")
            self.action = lambda state, move, _: action(state, move)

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
        self._encode: Callable[..., Any] = (self._method if self.symmetries > 1 else self._reader)(
            "encode"
        )
        given = self._encoded(self._start, 0)
        self._is_pair = _is_pair(given)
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
            advice = "It must be an array of numbers, or a pair of planes and a flat list."
            raise self._fault("encode", given, advice) from None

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
