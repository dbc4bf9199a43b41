"""The folder of one experiment."""

from __future__ import annotations

import filecmp
import hashlib
import io
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from .. import _core
from .._core import Error
from .config import Config, stored_game
from .exporter import is_network
from .weights import are_weights

CHECKPOINT_VERSION = 1

_log = logging.getLogger("hornbeam")
_FIXED = ("blocks", "channels", "seed")
_WRITTEN = [
    "checkpoint.pt",
    "config.json",
    *(f"{name}.{suffix}" for name in ("best", "networks/*") for suffix in ("safetensors", "pt")),
]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Experiment:
    """The caller holds the folder's lock."""

    def __init__(self, folder: Path, config: Config) -> None:
        self.folder = folder.absolute()
        self.config = config
        self.checkpoint = self.folder / "checkpoint.pt"
        self.earlier_checkpoint = self.folder / "checkpoint.earlier.pt"
        self.suffix = ".safetensors"
        """Of the networks: ".pt" once they play through PyTorch."""
        self.games = Path(config.store).absolute() if config.store else self.folder / "games"
        (self.folder / "networks").mkdir(parents=True, exist_ok=True)
        for pattern in _WRITTEN:
            for leftover in self.folder.glob(f"{pattern}.*.partial"):
                leftover.unlink()
        self.settings = self.folder / "config.json"
        self._agree()

    @property
    def best(self) -> Path:
        return self.folder / f"best{self.suffix}"

    def reanalysed(self, generation: int) -> Path:
        return self.folder / "reanalysis.tmp" / f"{generation:06}"

    def network(self, generation: int) -> Path:
        return self.folder / "networks" / f"{generation:06}{self.suffix}"

    def save(self, state: dict[str, Any]) -> None:
        """The checkpoint before this one stays, in case the disk damages the newer."""
        inner, outer = io.BytesIO(), io.BytesIO()
        torch.save(state, inner)
        content = inner.getvalue()
        torch.save(
            {
                "version": CHECKPOINT_VERSION,
                "sha256": _digest(content),
                "state": torch.frombuffer(bytearray(content), dtype=torch.uint8),
            },
            outer,
        )
        if self.checkpoint.exists():
            os.replace(self.checkpoint, self.earlier_checkpoint)
        _core.write_durably(self.checkpoint, outer.getvalue())

    def load(self) -> dict[str, Any] | None:
        found = [path for path in (self.checkpoint, self.earlier_checkpoint) if path.exists()]
        for path in found:
            if (state := self._read(path)) is None:
                continue
            if path != found[0]:
                _log.warning("%s: is damaged, so %s is used", found[0], path.name)
                os.replace(found[0], found[0].with_suffix(".damaged"))
            return state
        if found:
            raise Error(f"{found[0]}: is damaged. Restore it, or start afresh in another folder.")
        if self._would_lose(".safetensors", is_network) or self._would_lose(".pt", are_weights):
            raise Error(f"{self.folder}: has networks but no checkpoint. Use another folder.")
        return None

    def _would_lose(self, suffix: str, is_ours: Callable[[Path], bool]) -> bool:
        """A run that was killed before its first checkpoint has left only its first network."""
        first, second, best = (
            path.with_suffix(suffix) for path in (self.network(0), self.network(1), self.best)
        )
        if second.exists() or (first.exists() and not is_ours(first)):
            return True
        return best.exists() and not (first.exists() and filecmp.cmp(best, first, False))

    @staticmethod
    def _read(path: Path) -> dict[str, Any] | None:
        stream = io.BytesIO(path.read_bytes())
        try:
            outer = torch.load(stream, weights_only=True)
            version = outer["version"]
            if version <= CHECKPOINT_VERSION:
                content = outer["state"].numpy().tobytes()
                if _digest(content) != outer["sha256"]:
                    return None
                return dict(torch.load(io.BytesIO(content), map_location="cpu", weights_only=True))
        except Exception:  # PyTorch has no one error for a damaged file.
            return None
        raise Error(f"{path}: has version {version}, and needs a later Hornbeam")

    def _agree(self) -> None:
        path, game = self.settings, self.config.game
        begun = self.checkpoint.exists() or self.earlier_checkpoint.exists()
        if not path.exists() or (not begun and stored_game(path) != game):
            return
        stored = Config.read(path, game).as_json()
        for name, value in self.config.as_json().items():
            if (before := stored[name]) == value:
                continue
            if name in _FIXED and begun:
                raise Error(f"{path}: has {name} {before}. For {value}, use another folder.")
            _log.warning("%s changes from %s to %s", name, before, value)
