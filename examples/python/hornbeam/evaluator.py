"""What judges positions for a search: a network's file, a function, or a PyTorch module."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import Error
from ._extras import require
from .game import Estimate, Floats, Position, layout

BatchFunction = Callable[[Floats, Floats], tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True)
class Evaluation:
    value: Estimate
    priors: dict[str, float]
    """At a chance event, the game's probabilities."""
    values: tuple[float, ...] = ()
    """For each player, by its number."""


class Evaluator:
    """Made by the functions below. Any number of searches and threads may share one."""

    def __init__(self, game: str, core: Any) -> None:
        self.game = game
        self._core = core

    def __repr__(self) -> str:
        return f"<Evaluator of {self.game}: {self.name}>"

    @property
    def name(self) -> str:
        return str(self._core.name)

    @property
    def generation(self) -> int:
        """The rounds of training that made a network of our own format; otherwise 0."""
        return int(self._core.generation)

    def evaluate(self, positions: Sequence[Position]) -> list[Evaluation]:
        """As one batch, with no search."""
        found = self._core.evaluate([position._core.copy() for position in positions])
        return [
            Evaluation(Estimate(*value), {move[0]: move[2] for move in moves}, values)
            for value, moves, *_, values in found
        ]


def load(
    game: str,
    path: str | os.PathLike[str] | None = None,
    *,
    backend: str = "cpu",
    precision: str = "auto",
    provider: str = "cpu",
    devices: Sequence[int] = (),
    cache_mb: int = 64,
) -> Evaluator:
    """Any network that the engines' --net takes; by default, the one that comes with the game."""
    if path is None:
        path = Path(_core.__file__).parent / "networks" / f"{layout(game).game}.safetensors"
        if not path.exists():
            raise Error(f"no network comes with {game}; name a file")
    name = os.path.abspath(path)
    return Evaluator(game, _core.load(game, name, backend, precision, provider, devices, cache_mb))


def uniform(game: str) -> Evaluator:
    """Finds all moves and positions equal."""
    return Evaluator(game, _core.load(game, "uniform", "cpu", "", "cpu", [], 0))


def rollouts(game: str) -> Evaluator:
    """Plays a random game from each position."""
    return Evaluator(game, _core.load(game, "rollouts", "cpu", "", "cpu", [], 0))


def from_function(game: str, function: BatchFunction, *, batch: int = 64) -> Evaluator:
    """`function(planes, globals)` returns the policy's logits and the values.

    The planes are [row, plane, y, x], all of one board size, and the logits [row, action]. The
    values are [row] from -1 to 1, or [row, 3] as in `Estimate`, for the player to move. In a game
    with a number for each player they are [row, `Layout.value_outputs`]: first the mover's, then
    those of the players with the next numbers. The logits of a chance event are ignored.

    Only this call holds the GIL, and it may come from any of a search's threads.
    """
    if batch < 1:
        raise Error(f"batch must be at least 1, not {batch}")
    shape = layout(game)
    width = shape.value_outputs
    one_will_do = shape.value_kind == "wdl" or width == 1

    def checked(planes: Floats, numbers: Floats, actions: int) -> tuple[Floats, Floats]:
        rows = len(planes)
        logits, values = (np.asarray(part, np.float32) for part in function(planes, numbers))
        if logits.shape != (rows, actions):
            raise Error(f"the evaluator's logits are {logits.shape}, not {(rows, actions)}")
        wanted = [(rows,), (rows, width)] if one_will_do else [(rows, width)]
        if values.shape not in wanted and not (one_will_do and values.shape == (rows, 1)):
            shapes = " or ".join(map(str, wanted))
            raise Error(f"the evaluator's values are {values.shape}, not {shapes}")
        estimates = np.zeros((rows, width), np.float32)
        estimates[:, : values.size // rows] = values.reshape(rows, -1)
        return np.ascontiguousarray(logits), estimates

    return Evaluator(game, _core.wrap(game, checked, batch))


def from_torch(game: str, module: Any, *, batch: int = 64) -> Evaluator:
    """As `from_function`, with tensors on the device of the module's parameters.

    The module may instead return the game's outputs by name, as for `hornbeam.train.export`. If it
    has a method `estimate`, that is called. It runs in evaluation mode, and keeps its own.
    """
    require("torch")
    from .train.inference import batch_function

    return from_function(game, batch_function(layout(game).game, module), batch=batch)
