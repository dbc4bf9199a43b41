"""The recent games, as a trainer draws from them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._guard import Guard
from .game import Floats, GameLike, Layout, as_game, core_of, require_encoding
from .store import Store


@dataclass(frozen=True)
class Samples:
    """One row for each position. Targets are for the player to move, and NaN where unknown."""

    planes: Floats
    """[row, plane, y, x]"""
    globals: Floats
    policy: Floats
    """[row, action]: shares that sum to 1, and -1 for illegal moves; at a chance event, for all."""
    targets: Floats
    """[row, 6]: the result, the moves until the end, the score, and the search's `Estimate`.

    In a game with a number for each player, the result is the mover's n-step return.
    """
    owners: Floats
    """[row, y, x]"""
    values: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    """Only in such a game, [row, 2, `Layout.value_outputs`]: the n-step returns and then the
    search's values, each from the mover on."""


def _arrays(samples: Samples) -> tuple[Floats, ...]:
    return tuple(vars(samples).values())


def _shapes(layout: Layout, rows: int) -> list[tuple[int, ...]]:
    board = (layout.height, layout.width)
    rests = [(layout.planes, *board), (layout.globals,), (layout.actions,), (6,), board]
    values = (0,) if layout.value_kind == "wdl" else (rows, 2, layout.value_outputs)
    return [*((rows, *rest) for rest in rests), values]


class Window:
    """Of N positions it holds the newest c (1 + growth ((N / c) ** exponent - 1) / exponent),
    where c is `least_positions`, or as many as fit in the budget.

    In a game with a number for each player, a return is bootstrapped from the search's value after
    `return_steps` decisions. At 0 it goes on to the game's end.
    """

    def __init__(
        self,
        game: GameLike,
        *,
        memory_mb: int = 1024,
        least_positions: int = 250_000,
        growth: float = 0.4,
        exponent: float = 0.75,
        return_steps: int = 0,
    ) -> None:
        if return_steps < 0:
            raise _core.Error(f"return_steps must be at least 0, not {return_steps}")
        game = as_game(game)
        require_encoding(game)
        self._core: Any = _core.window(
            core_of(game), memory_mb << 20, least_positions, growth, exponent, return_steps
        )
        self._guard = Guard("the window")

    def update(self, store: Store, *, newest_generation: int | None = None) -> None:
        """Takes in the store's new games, up to that generation, and lets old ones go."""
        newest = 2**64 - 1 if newest_generation is None else newest_generation
        with self._guard(), store._guard():
            self._core.update(store._core, newest)

    @property
    def games(self) -> int:
        """How many it holds."""
        return self._size(0)

    @property
    def positions(self) -> int:
        """Those that it draws from."""
        return self._size(1)

    @property
    def memory_bytes(self) -> int:
        """An upper bound on what its games take."""
        return self._size(2)

    def sample(self, rows: int, *, seed: int, out: Samples | None = None) -> Samples:
        """Draws positions of one board size, without the GIL. Many threads may do so at once.

        The arrays of `out` are filled and returned if they have the right shapes.
        """
        with self._guard(shared=True):
            shapes = _shapes(Layout(*self._core.layout(seed)), rows)
            if out is None or [array.shape for array in _arrays(out)] != shapes:
                out = Samples(*(np.empty(shape, np.float32) for shape in shapes))
            if not all(a.dtype == np.float32 and a.flags.c_contiguous for a in _arrays(out)):
                raise _core.Error("the arrays of `out` must be contiguous and of float32")
            self._core.sample(seed, _arrays(out))
            return out

    def _size(self, index: int) -> int:
        with self._guard(shared=True):
            return int(self._core.sizes()[index])
