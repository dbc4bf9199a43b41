"""The networks that play through PyTorch, since our own format cannot hold them."""

from __future__ import annotations

import io
import os
import random
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .. import _core
from .._core import Error
from ..evaluator import Evaluator, from_function, load
from ..game import Floats, GameLike, layout
from ..position import Position
from .config import Config, best_file
from .exporter import export
from .inference import batch_function
from .own import Blueprint, OwnNetwork, name_of

FORMAT = "hornbeam-weights"
FORMAT_VERSION = 1

_PROBED_GAMES = 8
_PROBED_MOVES = 64
_TOLERANCE = 0.02


def save_weights(network: nn.Module, game: str, own: str, path: Path) -> None:
    """`own` is the name of a user's network."""
    weights = network.state_dict()
    if not all(x.isfinite().all() for x in network.parameters()):
        raise Error(f"{path}: a weight is NaN or infinite")
    content = io.BytesIO()
    header = {"format": FORMAT, "version": FORMAT_VERSION, "game": str(game), "network": own}
    torch.save(header | {"weights": weights}, content)
    _core.write_durably(path, content.getvalue())


def _read(path: Path) -> dict[str, Any]:
    content = io.BytesIO(path.read_bytes())
    try:
        stored = dict(torch.load(content, map_location="cpu", weights_only=True))
        is_ours, is_later = stored["format"] == FORMAT, stored["version"] > FORMAT_VERSION
    except Exception:  # PyTorch has no one error for a damaged file.
        is_ours = False
    if not is_ours:
        raise Error(f"{path}: is damaged, or is not the weights of an experiment")
    if is_later:
        raise Error(f"{path}: has version {stored['version']}, and needs a later Hornbeam")
    return stored


def are_weights(path: Path) -> bool:
    try:
        _read(path)
    except Error:
        return False
    return True


def restore_weights(network: nn.Module, weights: Mapping[str, Tensor], place: Path) -> None:
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        cause = str(error).partition("\n")[2].strip().partition("\n")[0].strip()
        raise Error(f"{place}: has the weights of another network: {cause}") from error


def load_weights(blueprint: Blueprint, path: Path, device: str = "cpu") -> Evaluator:
    stored = _read(path)
    if stored["game"] != blueprint.game:
        raise Error(f"{path}: is for {stored['game']}, not for {blueprint.game}")
    if stored["network"] and blueprint.own is None:
        raise Error(f"{path}: has the weights of {stored['network']}. Pass that as `network`.")
    with torch.random.fork_rng(devices=[]):
        network = blueprint()
    restore_weights(network, stored["weights"], path)
    return _evaluator(blueprint.game, network.to(device))


def _evaluator(game: str, network: nn.Module) -> Evaluator:
    """A value head without a tanh may overshoot, which must not end a run."""
    run, shape = batch_function(game, network), layout(game)

    def bounded(planes: Floats, numbers: Floats) -> tuple[Floats, Floats]:
        logits, values = run(planes, numbers)
        is_estimate = shape.value_kind == "wdl" and values.shape[1:] == (3,)
        return logits, values if is_estimate else values.clip(-shape.value_bound, shape.value_bound)

    return from_function(game, bounded)


def load_best(
    game: GameLike,
    folder: str | os.PathLike[str],
    *,
    network: OwnNetwork | None = None,
    device: str = "cpu",
) -> Evaluator:
    """The best network of the experiment in `folder`, whichever way it is stored.

    One that plays through PyTorch runs on `device`, and needs the `network` that `train` was given.
    """
    if not (path := best_file(Path(folder))).exists():
        raise Error(f"{folder}: holds no trained network")
    if path.suffix != ".pt":
        return load(game, path)
    config = Config.read(path.with_name("config.json"), game)
    return load_weights(Blueprint.of(config, network), path, device)


def _probed_positions(config: Config) -> list[Position]:
    chance, positions = random.Random(0), []
    for _ in range(_PROBED_GAMES):
        position = config.openings()[0]
        for _ in range(_PROBED_MOVES):
            if position.results is not None:
                break
            positions.append(position.copy())
            is_chance = position.is_chance
            position.play(
                position.sample_outcome(chance)
                if is_chance
                else chance.choice(position.legal_moves())
            )
    return positions


def _outputs(evaluator: Evaluator, positions: list[Position]) -> Floats:
    found = evaluator.evaluate(positions)
    return np.array([x for e in found for x in (*e.values, *e.priors.values())], np.float32)


def obstacle_to_export(network: nn.Module, config: Config) -> str:
    """Why the network must play through PyTorch; empty if our format plays it just the same."""
    positions = _probed_positions(config)
    expected = _outputs(_evaluator(config.game, network), positions)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name_of(network)
        try:
            export(network, config.game, path)
            found = _outputs(load(config.game, path, precision="fp32", cache_mb=0), positions)
        except Error as error:
            return str(error).replace(f"{folder}{os.sep}", "")
    if np.allclose(found, expected, _TOLERANCE, _TOLERANCE):
        return ""
    return "the exported network gives other outputs than the module"
