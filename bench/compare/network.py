"""The network of a race: its game, and a name that tells it from others."""

import gzip
import hashlib
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

# Lc0's magic number; and KataGo's name, version and two counts of inputs.
STARTS = {"chess": rb"\x0d\xc0\x01\x00\x00", "go": rb"\s*\S+(\s+\d+){3}\s"}


@dataclass(frozen=True)
class Network:
    game: str
    path: Path | None
    """None for the search alone."""

    def name(self) -> str:
        if not self.path:
            return f"{self.game}-uniform"
        return re.sub(r"(\.(pb|bin|txt|safetensors))?(\.gz)?$", "", self.path.name)

    def describe(self, size: int) -> str:
        game = "chess" if self.game == "chess" else f"Go on {size}x{size}"
        if not self.path:
            return f"none, and Hornbeam still encodes its inputs; {game}"
        digest = hashlib.sha256(self.path.read_bytes()).hexdigest()
        return f"{self.path.name} (SHA-256 {digest[:12]}); {game}"


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(1024)
    if not start.startswith(b"\x1f\x8b"):
        return start
    with gzip.open(path) as unpacked:
        return unpacked.read(1024)


def read_network(path: Path, stated_game: str | None) -> Network:
    """`stated_game` serves for a file of another kind, such as Hornbeam's own."""
    try:
        start = first_bytes(path)
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"--net {path}: {getattr(error, 'strerror', None) or error}") from error
    for game, pattern in STARTS.items():
        if re.match(pattern, start):
            return Network(game, path.absolute())
    if not stated_game:
        raise ValueError(f"--net {path}: is of neither Lc0 nor KataGo. Name its game with --game")
    return Network(stated_game, path.absolute())
