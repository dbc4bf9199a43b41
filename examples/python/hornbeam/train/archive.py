"""Which stored games a generation searches again."""

from __future__ import annotations

import itertools
import random
from dataclasses import replace

from ..store import GameRecord, Store


class Archive:
    """Remembers the numbers in each chunk, so that it opens only those that it draws from."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._numbers: dict[str, list[int]] = {}

    def draw(
        self, count: int, among: int, generations: range | None, seed: int
    ) -> list[GameRecord]:
        """So many of the newest games, numbered from 0. How they lie in chunks does not matter."""
        newest = self._newest(among, generations)
        drawn = random.Random(seed).sample(newest, min(count, len(newest)))
        wanted = set(drawn)
        games = {
            (name, game.number): game
            for name in {name for name, _ in drawn}
            for game in self._store.read(name)
            if (name, game.number) in wanted
        }
        return [replace(games[key], number=n) for n, key in enumerate(drawn) if key in games]

    def _newest(self, count: int, generations: range | None) -> list[tuple[str, int]]:
        """The chunk and the number of each."""
        chunks = sorted(self._store.chunks().items(), key=lambda chunk: -chunk[1].generation)
        found: dict[tuple[int, int, int], tuple[int, str]] = {}
        for generation, alike in itertools.groupby(chunks, lambda chunk: chunk[1].generation):
            if len(found) >= count:
                break
            for name, origin in alike if generations is None or generation in generations else ():
                if name not in self._numbers:
                    self._numbers[name] = [game.number for game in self._store.read(name)]
                for number in self._numbers[name]:
                    found.setdefault((number, origin.seed, origin.run), (generation, name))
        ages = sorted(found, key=lambda game: (found[game][0], game), reverse=True)
        return [(found[game][1], game[0]) for game in ages[:count]]
