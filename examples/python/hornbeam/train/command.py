"""hornbeam-train: self-play and training in one loop. Run it again to resume."""

from __future__ import annotations

import argparse
import dataclasses
import json
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Any

from .. import _core
from .._core import Error
from .._extras import require
from ..game import games
from ..game_files import import_game, module_at
from .config import Config, best_file, plain_settings
from .curves import Observer
from .players import Players
from .process_players import ProcessPlayers

_SETTINGS = plain_settings()


class _StopOnSignal(Observer):
    """Ctrl-C or SIGTERM saves and stops; a second Ctrl-C ends the process at once.

    A second SIGTERM does not, since a scheduler and a job's script may each send one.
    """

    def __init__(self) -> None:
        self.number = 0
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._note)

    def _note(self, number: int, frame: object) -> None:
        self.number = number
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def should_stop(self) -> bool:
        return self.number != 0


def _devices(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def parse(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("hornbeam-train", description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "game",
        help=f"{', '.join(games())}, FILE.py:CLASS, MODULE:CLASS, open_spiel:GAME or gymnasium:ID",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the experiment")
    parser.add_argument("--generations", type=int, default=20, metavar="N", help="in all")
    parser.add_argument("--json", action="store_true", help="end with a line of JSON")
    own = parser.add_argument_group("your own code", "Each is FILE.py:NAME or MODULE:NAME.")
    own.add_argument("--network", metavar="NAME", help="a PyTorch class; give it again to resume")
    own.add_argument("--loss", metavar="NAME", help="of (outputs, samples); likewise")
    own.add_argument("--search", metavar="NAME", help="a SearchOptions, which the folder remembers")
    machine = parser.add_argument_group("this machine")
    machine.add_argument("--threads", type=int, default=_core.usable_cores(), metavar="N")
    machine.add_argument("--device", default="", help="PyTorch's; by default a GPU if there is one")
    machine.add_argument("--backend", default="cpu", choices=["cpu", "cuda"], help="for play")
    machine.add_argument("--devices", type=_devices, default=(), metavar="N,N", help="for play")
    machine.add_argument("--checkpoint-seconds", type=float, default=60, metavar="X")
    machine.add_argument("--deterministic", action="store_true", help="on a GPU too; slower")
    cluster = parser.add_argument_group("a cluster", "These need the extra `cluster`.")
    cluster.add_argument("--ray", metavar="ADDRESS", help="play on the cluster of this head")
    cluster.add_argument("--worker-threads", type=int, metavar="N", help="1; or 2 for a GPU")
    cluster.add_argument("--metrics", metavar="[HOST:]PORT", help="for Prometheus; on loopback")
    cluster.add_argument("--wandb", metavar="URL|offline", help="a Weights & Biases server")
    cluster.add_argument("--wandb-project", default="hornbeam", metavar="TEXT")
    kept = parser.add_argument_group("the experiment", "Its folder remembers these.")
    for each in _SETTINGS:
        flag, kind, text = (
            "--" + each.name.replace("_", "-"),
            type(each.default),
            each.metadata["help"],
        )
        if kind is bool:
            kept.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            kept.add_argument(
                flag, type=kind, metavar={int: "N", float: "X", str: "TEXT"}[kind], help=text
            )
    return parser.parse_args(words)


def _own(arguments: argparse.Namespace, flag: str) -> Any:
    """Runs the code that the flag names, if it is given."""
    if (text := getattr(arguments, flag)) is None:
        return None
    place, _, name = text.rpartition(":")
    if not place:
        raise Error(f"--{flag} must be like FILE.py:NAME or MODULE:NAME, not {text!r}")
    if (found := getattr(module_at(place), name, None)) is None:
        raise Error(f"{place}: has no `{name}`")
    return found


def _config(arguments: argparse.Namespace) -> Config:
    given = {e.name: value for e in _SETTINGS if (value := getattr(arguments, e.name)) is not None}
    if given.get("store"):
        given["store"] = os.path.abspath(given["store"])
    game, stored = import_game(arguments.game), arguments.out / "config.json"
    if arguments.search:
        given["search"] = _own(arguments, "search")
    if stored.exists():
        return dataclasses.replace(Config.read(stored, game), **given)
    return Config.of(game, **given)


def _players(arguments: argparse.Namespace, observer: Observer) -> Players:
    if not arguments.ray:
        return ProcessPlayers(arguments.threads, arguments.backend, arguments.devices)
    from ..cluster.players import RayPlayers

    threads = arguments.worker_threads or (2 if arguments.backend == "cuda" else 1)
    return RayPlayers(
        arguments.ray, Players(threads, arguments.backend), should_stop=observer.should_stop
    )


def _watchers(
    arguments: argparse.Namespace, config: Config
) -> Iterator[AbstractContextManager[Observer]]:
    from ..cluster.watch import Prometheus, weights_and_biases

    folder = arguments.out.absolute()
    if arguments.metrics:
        yield closing(Prometheus(arguments.metrics, folder.name))
    if arguments.wandb:
        yield weights_and_biases(arguments.wandb, arguments.wandb_project, folder, config)


def run(arguments: argparse.Namespace, observer: Observer) -> int:
    """Returns the generations that are done."""
    if min(arguments.threads, arguments.worker_threads or 1) < 1:
        raise Error("--threads and --worker-threads must be at least 1")
    require("torch")
    import torch

    from .loop import train

    torch.set_num_threads(arguments.threads)
    if arguments.deterministic:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    config = _config(arguments)
    return train(
        config,
        arguments.out,
        arguments.generations,
        network=_own(arguments, "network"),
        loss=_own(arguments, "loss"),
        device=arguments.device,
        observers=[observer],
        checkpoint_seconds=arguments.checkpoint_seconds,
        _players=_players(arguments, observer),
        _watchers=_watchers(arguments, config),
    )


def main(words: Sequence[str] | None = None) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hornbeam").setLevel(logging.INFO)
    arguments = parse(words)
    stop = _StopOnSignal()
    try:
        done = run(arguments, stop)
    except (Error, OSError) as error:
        sys.exit(f"hornbeam-train: {error}")
    best = str(best_file(arguments.out))
    print(json.dumps({"generations": done, "net": best}) if arguments.json else best)
    sys.exit(0 if done >= arguments.generations else 128 + stop.number)
