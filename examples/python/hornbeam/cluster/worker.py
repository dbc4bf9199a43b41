"""What runs on a node: one GPU's or one group of cores' share of the games."""

from __future__ import annotations

import hashlib
import logging
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .._core import Error
from ..evaluator import Evaluator, load
from ..self_play import SelfplayProgress
from ..store import Store
from ..train.config import Config
from ..train.players import GamesTask, MatchTask, Players, Standings, needs_pytorch

PATIENCE_SECONDS = 300
"""For a file from another machine. NFS caches a listing, and a name's absence, for a minute."""
GREETING_SECONDS = 120
"""Less, since a folder that is not shared at all holds up the start for so long."""

_log = logging.getLogger("hornbeam")
_TOLERANCE = 0.05
"""Far above what half precision changes."""


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _probe(evaluator: Evaluator, config: Config) -> list[float]:
    chance = random.Random(0)
    positions = [config.openings()[0]]
    while len(positions) < 8:
        position = positions[-1].copy()
        position.play(chance.choice(position.legal_moves()))
        if position.result is not None:
            break
        positions.append(position)
    return [x for e in evaluator.evaluate(positions) for x in (e.value[0], *e.priors.values())]


def _soon(path: Path, is_right: Callable[[Path], bool], patience: float) -> bool:
    def holds() -> bool:
        try:
            return is_right(path)
        except OSError:
            return False

    if holds():
        return True
    _log.warning("waiting up to %d s for the shared folder to show %s", patience, path)
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        time.sleep(0.5)
        if holds():
            return True
    return False


@dataclass(frozen=True)
class Reference:
    """A network as the driver sees it."""

    path: Path
    digest: str
    outputs: Sequence[float]

    @staticmethod
    def of(path: Path, config: Config) -> Reference:
        return Reference(path, _digest(path), _probe(load(config.game, path, cache_mb=0), config))


class Untrusted(Error):
    """A fault of one worker. Any other error, such as a full disk, ends the run."""


@contextmanager
def _blaming_the_device(folder: Path | None = None) -> Iterator[None]:
    """An error that is not about the folder or the encoding is a NaN or a failed device."""
    try:
        yield
    except Error as error:
        if needs_pytorch(error) or (folder and str(error).startswith(str(folder))):
            raise
        raise Untrusted(str(error)) from error


class Worker:
    def __init__(self, players: Players, patience: float) -> None:
        self._players = players
        self._patience = patience
        self._store: Store | None = None
        self._now: SelfplayProgress | None = None

    def greet(self, tokens: Sequence[Path]) -> None:
        for token in tokens:
            if not _soon(token, Path.exists, min(self._patience, GREETING_SECONDS)):
                raise Untrusted(f"it does not share the folder {token.parent}")

    def play(self, task: GamesTask, folder: Path, network: Reference) -> SelfplayProgress:
        """The outputs are checked afterwards too, since a device can fail at any time."""
        self._check(network, task.config)
        self._store = self._store or Store(task.config.game, folder)
        try:
            with _blaming_the_device(folder):
                done = self._players.play(task, self._store, self._note)
        finally:
            self._now = None
        self._check(network, task.config)
        return done

    def match(self, task: MatchTask, networks: Sequence[Reference]) -> Standings:
        for network in networks:
            self._check(network, task.config)
        with _blaming_the_device():
            return self._players.match(task)

    def progress(self) -> SelfplayProgress | None:
        return self._now

    def _note(self, now: SelfplayProgress) -> None:
        self._now = now

    def _check(self, network: Reference, config: Config) -> None:
        if not _soon(network.path, lambda path: _digest(path) == network.digest, self._patience):
            raise Untrusted(f"it has a stale network: its {network.path} is not the driver's")
        with _blaming_the_device():
            outputs = _probe(self._players.load(config.game, network.path), config)
        error = max(abs(a - b) for a, b in zip(outputs, network.outputs, strict=True))
        if error > _TOLERANCE:
            raise Untrusted(
                f"it has bad outputs: those of {network.path.name} are off by {error:.2f}"
            )
