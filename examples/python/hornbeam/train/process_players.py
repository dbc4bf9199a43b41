"""Players for games and networks that run in Python, where threads would only share the GIL."""

from __future__ import annotations

import functools
import itertools
import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..game import layout, members_of
from ..matches import MatchResult, MeanScore
from ..self_play import SelfplayProgress
from ..store import Store
from .players import GamesTask, MatchTask, Players, Progress, ReanalysisTask, Standings, add_counts
from .processes import Call, Processes, Result, Unportable

_log = logging.getLogger("hornbeam")


@dataclass
class ProcessPlayers(Players):
    """Uses a process in place of each thread where that helps."""

    _processes: Processes = field(default_factory=Processes)
    _is_portable: bool = True

    @contextmanager
    def session(self, networks: Path, store: Store, played: Progress) -> Iterator[None]:
        with closing(self._processes):
            yield

    def play(self, task: GamesTask, store: Store, progress: Progress) -> SelfplayProgress:
        store.refresh()
        if not self._holds_gil(task.config.game):
            return super().play(task, store, progress)
        if all(store.has(task.seed, task.first + i) for i in range(task.count)):
            return SelfplayProgress(games=task.count)
        calls = [
            functools.partial(_play, self._one(), piece, store.folder)
            for part in _parts(task.count, self.threads)
            for piece in [replace(task, first=task.first + part.start, count=len(part))]
        ]
        began = time.monotonic()
        done = _total(self._share(calls, lambda latest: progress(_total(latest))))
        done = replace(done, seconds=time.monotonic() - began)
        store.refresh()
        progress(done)
        return done

    def match(self, task: MatchTask, meanwhile: Callable[[], None] = lambda: None) -> Standings:
        if not self._holds_gil(task.config.game):
            return super().match(task, meanwhile)
        seats = layout(task.config.game).players
        calls = [
            functools.partial(_match, self._one(), piece)
            for part in _parts(task.games // seats, self.threads)
            for piece in [replace(task, games=seats * len(part), seed=task.seed + part.start)]
        ]
        return joined(self._share(calls, lambda _: meanwhile()))

    def reanalyse(self, task: ReanalysisTask, meanwhile: Callable[[], None]) -> None:
        if not self._holds_gil(task.config.game):
            return super().reanalyse(task, meanwhile)
        calls = [
            functools.partial(_reanalyse, self._one(), piece)
            for part in _parts(len(task.games), self.threads)
            for piece in [replace(task, games=task.games[part.start : part.stop])]
        ]
        self._share(calls, lambda _: meanwhile())

    def _holds_gil(self, game: str) -> bool:
        is_torch_on_cpu = self.blueprint is not None and self.backend == "cpu"
        return members_of(game) is not None or is_torch_on_cpu

    def _one(self) -> Players:
        return Players(1, self.backend, self.devices, self.worker, self.blueprint)

    def _share(
        self, calls: Sequence[Call[Result]], news: Callable[[list[Any]], None]
    ) -> list[Result]:
        if len(calls) > 1 and self._is_portable:
            try:
                return self._processes.run(calls, news)
            except Unportable as cause:
                self._is_portable = False
                _log.warning("only one core plays, since pickling has failed: %s", cause)
        results: list[Result] = []
        for call in calls:
            results.append(call(lambda latest: news([*results, latest])))
        return results


def _parts(count: int, most: int) -> list[range]:
    ends = sorted({count * part // most for part in range(most + 1)})
    return [range(*pair) for pair in itertools.pairwise(ends)]


def _play(players: Players, task: GamesTask, folder: Path, tell: Progress) -> SelfplayProgress:
    return players.play(task, Store(task.config.game, folder), tell)


def _match(players: Players, task: MatchTask, tell: Callable[[None], None]) -> Standings:
    return players.match(task, lambda: tell(None))


def _reanalyse(players: Players, task: ReanalysisTask, tell: Callable[[None], None]) -> None:
    players.reanalyse(task, lambda: tell(None))


def _total(parts: Sequence[SelfplayProgress | None]) -> SelfplayProgress:
    known = [part for part in parts if part] or [SelfplayProgress()]
    return replace(functools.reduce(add_counts, known), games=sum(part.games for part in known))


def _margin(parts: Sequence[tuple[int, float, float]]) -> float:
    """Half the interval of a mean of independent parts, from each one's games and interval."""
    if not all(math.isfinite(high - low) for _, low, high in parts):
        return math.inf
    spread = math.hypot(*(games * (high - low) / 2 for games, low, high in parts))
    return spread / sum(games for games, _, _ in parts)


def joined(parts: Sequence[Any]) -> Standings:
    """The standings of a match or a series that was played in parts."""
    if isinstance(parts[0], MatchResult):
        return _joined_match(parts) if len(parts) > 1 else parts[0]
    return [_joined_scores(scores) for scores in zip(*parts, strict=True)]


def _joined_match(parts: Sequence[MatchResult]) -> MatchResult:
    wins, draws, losses = map(sum, zip(*((p.wins, p.draws, p.losses) for p in parts), strict=True))
    won, lost = wins + draws / 2, losses + draws / 2
    elo = 400 * math.log10(won / lost) if won and lost else math.copysign(math.inf, won - lost)
    margin = _margin([(p.wins + p.draws + p.losses, p.elo_low, p.elo_high) for p in parts])
    low, high = (elo - margin, elo + margin) if margin < math.inf else (-math.inf, math.inf)
    return MatchResult(wins, draws, losses, elo, low, high)


def _joined_scores(parts: Sequence[MeanScore]) -> MeanScore:
    games = sum(part.games for part in parts)
    mean = sum(part.games * part.mean for part in parts) / games
    margin = _margin([(part.games, part.low, part.high) for part in parts])
    return MeanScore(games, mean, mean - margin, mean + margin, sum(part.wins for part in parts))
