"""Who plays an experiment's games."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..evaluator import Evaluator, load, rollouts
from ..game import layout
from ..matches import MatchResult, MeanScore, Player, match, series
from ..options import SearchOptions
from ..self_play import SelfplayProgress, selfplay
from ..store import Store
from .config import Config

Progress = Callable[[SelfplayProgress], None]
Standings = MatchResult | list[MeanScore]
"""The scores of a series, the network's first, in a game with a number for each player."""


def add_counts(base: SelfplayProgress, other: SelfplayProgress, sign: int = 1) -> SelfplayProgress:
    """`base`, with the counts of `other` added or taken off."""
    counts = vars(base).keys() - {"games", "waiting", "batch_size", "generation"}
    return replace(base, **{n: getattr(base, n) + sign * getattr(other, n) for n in counts})


@dataclass(frozen=True)
class GamesTask:
    """The games numbered from `first`. It does no harm to carry it out twice."""

    config: Config
    network: Path
    generation: int
    seed: int
    first: int
    count: int


@dataclass(frozen=True)
class MatchTask:
    config: Config
    network: Path
    opponent: Path | None
    """None for rollout UCT."""
    games: int
    seed: int


@dataclass
class Players:
    """Those of this process."""

    threads: int = 1
    backend: str = "cpu"
    devices: Sequence[int] = ()
    worker: str | None = None

    def session(
        self, networks: Path, store: Store, played: Progress
    ) -> AbstractContextManager[None]:
        """Lasts for a run that uses these folders. Players elsewhere tell `played` of their counts
        as they go, in place of the `progress` of `play`."""
        return nullcontext()

    def prepare(self, task: GamesTask) -> None:
        """Players elsewhere may begin these games as soon as they have no earlier ones."""

    def load(self, game: str, network: Path, cache_mb: int = 64) -> Evaluator:
        return load(game, network, backend=self.backend, devices=self.devices, cache_mb=cache_mb)

    def play(self, task: GamesTask, store: Store, progress: Progress) -> SelfplayProgress:
        options = task.config.selfplay_options(task.seed, self.threads)
        done = selfplay(
            self.load(task.config.game, task.network),
            store,
            task.count,
            replace(options, batch=32 if self.backend == "cpu" else 0),
            first_game=task.first,
            openings=task.config.openings(),
            generation=task.generation,
            worker=self.worker,
            run=repr(task.config),
            progress=progress,
        )
        progress(done)
        return done

    def match(self, task: MatchTask, meanwhile: Callable[[], None] = lambda: None) -> Standings:
        config, shape = task.config, layout(task.config.game)
        first, second = self._contestants(task)
        settings: dict[str, Any] = {
            "openings": config.openings(),
            # Dice vary the games by themselves.
            "random_moves": 0 if shape.chance else 2 if task.opponent is None else 4,
            "seed": task.seed,
            "parallel": self.threads,
            "max_moves": config.max_moves,
            "progress": lambda *_: meanwhile(),
        }
        if shape.value_kind == "wdl":
            return match(first, second, task.games, **settings)
        scores = series([first, *[second] * (shape.players - 1)], task.games, **settings)
        if shape.players == 1 and task.opponent is not None:
            scores += series([second], task.games, **settings)
        return scores

    def _contestants(self, task: MatchTask) -> tuple[Player, Player]:
        """Without a cache, through which games on other threads would change a search."""
        config = task.config
        options = SearchOptions(discount=config.discount or None)
        network = self.load(config.game, task.network, 0)
        if task.opponent is None:
            plain = replace(options, uct=True, seed=task.seed)
            return Player(network, 100, options), Player(rollouts(config.game), 400, plain)
        opponent = self.load(config.game, task.opponent, 0)
        return Player(network, config.visits, options), Player(opponent, config.visits, options)
