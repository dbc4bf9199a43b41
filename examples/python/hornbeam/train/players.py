"""Who plays an experiment's games."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..evaluator import Evaluator, load, rollouts
from ..game import layout
from ..matches import MatchResult, MeanScore, Player, match, series
from ..options import SearchOptions
from ..reanalysis import Reanalysis
from ..self_play import SelfplayProgress, selfplay
from ..store import GameRecord, Origin, Store
from .config import Config

if TYPE_CHECKING:
    from .own import Blueprint

Progress = Callable[[SelfplayProgress], None]
Standings = MatchResult | list[MeanScore]
"""The scores of a series, the network's first, in a game with a number for each player."""
_TORCH_LEAVES = 8
"""Of a search in a match. A function's own 64 would weaken one of 100 visits."""


def needs_pytorch(error: Exception) -> bool:
    """Whether a network of our own format has met a plane that holds several numbers."""
    return "holds several numbers beside 0" in str(error)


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


@dataclass(frozen=True)
class ReanalysisTask:
    """Those of the games that the folder lacks are searched again, and put there."""

    config: Config
    network: Path
    games: Sequence[GameRecord]
    folder: Path
    seed: int


@dataclass
class Players:
    """Those of this process."""

    threads: int = 1
    backend: str = "cpu"
    devices: Sequence[int] = ()
    worker: str | None = None
    blueprint: Blueprint | None = None
    """Set if the networks play through PyTorch."""

    def use_pytorch(self, blueprint: Blueprint, cause: str) -> None:
        self.blueprint = blueprint

    def session(
        self, networks: Path, store: Store, played: Progress
    ) -> AbstractContextManager[None]:
        """Lasts for a run that uses these folders. Players elsewhere tell `played` of their counts
        as they go, in place of the `progress` of `play`."""
        return nullcontext()

    def prepare(self, task: GamesTask) -> None:
        """Players elsewhere may begin these games as soon as they have no earlier ones."""

    def load(self, game: str, network: Path, cache_mb: int = 64) -> Evaluator:
        if self.blueprint is not None:
            from .weights import load_weights

            on_gpu = f"cuda:{self.devices[0]}" if self.devices else "cuda"
            return load_weights(self.blueprint, network, "cpu" if self.backend == "cpu" else on_gpu)
        return load(game, network, backend=self.backend, devices=self.devices, cache_mb=cache_mb)

    def _batch(self) -> int:
        """The rows that suit the device; 0 to ask the network."""
        if self.blueprint is not None:
            return 128 if self.backend == "cpu" else 1024
        return 32 if self.backend == "cpu" else 0

    def play(self, task: GamesTask, store: Store, progress: Progress) -> SelfplayProgress:
        options = task.config.selfplay_options(task.seed, self.threads)
        done = selfplay(
            self.load(task.config.game, task.network),
            store,
            task.count,
            replace(options, batch=self._batch()),
            first_game=task.first,
            openings=task.config.openings(),
            generation=task.generation,
            worker=self.worker,
            run=repr(task.config),
            progress=progress,
        )
        progress(done)
        return done

    def reanalyse(self, task: ReanalysisTask, meanwhile: Callable[[], None]) -> None:
        config, into = task.config, Store(task.config.game, task.folder)
        Reanalysis(
            self.load(config.game, task.network),
            config.visits,
            replace(config.search_options(gumbel=True), seed=task.seed),
            self.threads * (self._batch() or 256),
            self.threads,
        ).add(
            [game for game in task.games if not into.has(task.seed, game.number)],
            Origin(seed=task.seed, network=task.network.name, unique_numbers=True),
            into,
            lambda _: meanwhile(),
        )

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
        options = config.search_options(gumbel=False)

        def player(network: Path, visits: int) -> Player:
            leaves = _TORCH_LEAVES if self.blueprint else 0
            return Player(self.load(config.game, network, 0), visits, options, leaves)

        if task.opponent is None:
            plain = SearchOptions(uct=True, seed=task.seed, discount=options.discount)
            return player(task.network, 100), Player(rollouts(config.game), 400, plain)
        return player(task.network, config.visits), player(task.opponent, config.visits)
