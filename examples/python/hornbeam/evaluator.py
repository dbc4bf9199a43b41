"""What judges positions for a search: a network's file, a function, or a PyTorch module."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Padding, checked_outputs, padded_sizes, require_positive
from ._core import Error
from ._extras import require
from ._guard import interruptibly
from ._moves import as_key
from .game import Estimate, Floats, Game, GameLike, as_game, core_of, layout, require_encoding
from .position import Move, Position, position_of

BatchFunction = Callable[[Floats, Floats], tuple[ArrayLike, ArrayLike]]

_POSITIONS_BETWEEN_INTERRUPTS = 64


@dataclass(frozen=True)
class Evaluation:
    """What an evaluator thinks of one position."""

    value: Estimate
    priors: dict[Move, float]
    """At a chance event, the game's probabilities."""
    values: tuple[float, ...] = ()
    """For each player, by its number."""


class Evaluator:
    """Judges positions. `load`, `from_function`, `from_torch`, `rollouts` or `uniform` makes it.

    Any number of searches and threads may share one.
    """

    def __init__(self, game: str, core: Any) -> None:
        self.game = game
        self._core = core

    def __repr__(self) -> str:
        return f"<Evaluator of {self.game}: {self.name}>"

    @property
    def name(self) -> str:
        """The network's file, or "function", "rollouts" or "uniform"."""
        return str(self._core.name)

    @property
    def generation(self) -> int:
        """The rounds of training that made a network of our own format; otherwise 0."""
        return int(self._core.generation)

    def evaluate(self, positions: Sequence[Position]) -> list[Evaluation]:
        """Priors and values, with no search. A function gets the positions as one batch."""
        cores = [position_of(position)._core.copy() for position in positions]
        step = max(len(cores), 1) if self._core.is_function else _POSITIONS_BETWEEN_INTERRUPTS
        parts = (cores[first : first + step] for first in range(0, len(cores), step))
        found = [each for part in parts for each in self._core.evaluate(part)]
        return [
            Evaluation(Estimate(*value), {as_key(move[0]): move[2] for move in moves}, values)
            for value, moves, _, _, _, _, values, *_ in found
        ]


def load(
    game: GameLike,
    path: str | os.PathLike[str] | None = None,
    *,
    backend: str = "cpu",
    precision: str = "auto",
    provider: str = "cpu",
    devices: Sequence[int] = (),
    cache_mb: int = 64,
) -> Evaluator:
    """Any network that the engines' --net takes; by default, the one that comes with the game."""
    game = as_game(game)
    require_encoding(game)
    if path is None:
        path = Path(_core.__file__).parent / "networks" / f"{game}.safetensors"
        if isinstance(game, Game) or not path.exists():
            raise Error(f"no network comes with {game}; name a file")
    settings = (os.path.abspath(path), backend, precision, provider, devices, cache_mb)
    return Evaluator(game, interruptibly(lambda: _core.load(core_of(game), *settings)))


def uniform(game: GameLike) -> Evaluator:
    """Finds all moves and positions equal."""
    game = as_game(game)
    return Evaluator(game, core_of(game).uniform())


def rollouts(game: GameLike, *, max_moves: int = 1000) -> Evaluator:
    """Plays a random game from each position. One that is cut off has only its rewards."""
    require_positive(max_moves=max_moves)
    game = as_game(game)
    return Evaluator(game, core_of(game).rollouts(max_moves))


def from_function(
    game: GameLike, function: BatchFunction, *, batch: int | None = None, pad: Padding = False
) -> Evaluator:
    """`function(planes, globals)` returns the policy's logits and the values.

    The planes are [row, plane, y, x], all of one board size, and the logits [row, action]. The
    values are [row] from -1 to 1, or [row, 3] as in `Estimate`, for the player to move. In a game
    with a number for each player they are [row, `Layout.value_outputs`]: first the mover's, then
    those of the players with the next numbers. The logits of a chance event are ignored.

    `batch` is the rows that searches aim for. By default that is 64, but a `SearchBatch` sends the
    leaves of all its searches. For a function that is compiled for each shape, `pad=True` adds rows
    of zeros up to `batch`, or without one, up to a power of two. With a list of sizes, each call
    has one of them. What the function says of the padding is ignored.

    The call may come from any of a search's threads.
    """
    require_positive(batch=1 if batch is None else batch)
    shape = layout(game)
    require_encoding(shape.game)

    def checked(planes: Floats, numbers: Floats, actions: int) -> tuple[Floats, Floats]:
        given = function(planes, numbers)
        outputs = list(given) if isinstance(given, Iterable) else []
        if len(outputs) != 2 or isinstance(given, Mapping):
            raise Error(f"the evaluator must return logits and values, not {type(given).__name__}")
        return checked_outputs(shape, (len(planes), actions), *outputs)

    core = _core.wrap(core_of(shape.game), checked, batch or 0, padded_sizes(pad, batch))
    return Evaluator(shape.game, core)


def from_torch(
    game: GameLike, module: Any, *, batch: int | None = None, pad: Padding = False
) -> Evaluator:
    """As `from_function`, with tensors on the device of the module's parameters.

    The module may instead return the game's outputs by name, as for `hornbeam.train.export`. If it
    has a method `estimate`, that is called. It runs in evaluation mode, and keeps its own.
    """
    require("torch")
    from .train.inference import batch_function

    game = as_game(game)
    return from_function(game, batch_function(game, module), batch=batch, pad=pad)


def evaluator_of(given: object) -> Evaluator:
    if not isinstance(given, Evaluator):
        kind = type(given).__name__
        raise Error(
            f"an Evaluator is needed, not {kind}. `from_function` or `from_torch` makes one."
        )
    return given
