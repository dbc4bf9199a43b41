"""Searching stored games again with a newer evaluator (Schrittwieser et al., 2021)."""

from __future__ import annotations

import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ._arrays import require_positive
from ._core import Error
from .evaluator import Evaluator
from .game import layout
from .options import SearchOptions
from .position import Position
from .report import Report
from .search_batch import SearchBatch
from .store import GameRecord, MoveKind, MoveRecord, Origin, Store

_SECONDS_BETWEEN_CHUNKS = 30


def reanalyse(
    evaluator: Evaluator,
    source: Store,
    into: Store,
    *,
    visits: int = 200,
    options: SearchOptions | None = None,
    batch: int = 256,
    threads: int = 1,
    progress: Callable[[int], None] | None = None,
) -> int:
    """Copies the games of `source` to `into`, with the policies and values of fresh searches.

    Their moves, results and generations stay, and `source` is only read. Games that `into` has
    already are left out, so a call that was killed is simply made again. Returns how many it added.

    `batch` is the positions that are searched at once. `progress` gets the games done so far. If it
    raises, or on Ctrl-C, those are written first.
    """
    if not evaluator.game == source.game == into.game:
        raise Error(
            f"the evaluator is of {evaluator.game}, but the stores of {source.game} and {into.game}"
        )
    if os.path.samefile(source.folder, into.folder):
        raise Error(f"{into.folder}: is the source. Reanalyse into another folder.")
    searches = Reanalysis(evaluator, visits, options or SearchOptions(), batch, threads)
    added = 0

    def tell(done: int) -> None:
        if progress:
            progress(added + done)

    for origin, games in _lacking(source, into):
        added += searches.add(games, replace(origin, network=evaluator.name), into, tell)
    return added


def _lacking(source: Store, into: Store) -> Iterator[tuple[Origin, list[GameRecord]]]:
    """The games that `into` lacks, each under an origin in which its number identifies it."""
    source.refresh()
    into.refresh()
    present = {
        (origin.run, origin.seed, game.number)
        for name, origin in into.chunks().items()
        for game in into.read(name)
    }
    contents: defaultdict[tuple[int, int, int], list[int]] = defaultdict(list)
    for name, origin in source.chunks().items():
        by_run = defaultdict(list)
        for game in source.read(name):
            # Games that share a number but differ all count. Each gets a run of its own.
            known = contents[origin.run, origin.seed, game.number]
            if (content := 0 if origin.unique_numbers else _digest(game)) in known:
                continue
            run = _digest((origin.run, len(known))) if known else origin.run
            known.append(content)
            if (run, origin.seed, game.number) not in present:
                by_run[run].append(game)
        for run, games in by_run.items():
            yield replace(origin, run=run, unique_numbers=True), games


def _digest(content: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(content).encode()).digest()[:7], "little")


@dataclass(frozen=True)
class _Root:
    position: Position
    moves: list[MoveRecord]
    """Of its game. The one at `place` is to be replaced."""
    place: int


@dataclass(frozen=True)
class Reanalysis:
    evaluator: Evaluator
    visits: int
    options: SearchOptions
    batch: int
    threads: int

    def __post_init__(self) -> None:
        require_positive(visits=self.visits, batch=self.batch, threads=self.threads)

    def add(
        self,
        games: Iterable[GameRecord],
        origin: Origin,
        into: Store,
        progress: Callable[[int], None],
    ) -> int:
        """Only whole groups are written, so the games that a kill leaves form the same groups."""
        added, written_at = 0, time.monotonic()
        waiting: list[GameRecord] = []

        def tell() -> None:
            progress(added + len(waiting))

        try:
            for group in self._groups(games):
                waiting += self._renewed(group, tell)
                if time.monotonic() - written_at > _SECONDS_BETWEEN_CHUNKS:
                    added += into.add(waiting, origin)
                    waiting, written_at = [], time.monotonic()
                tell()
        finally:
            added += into.add(waiting, origin)
        return added

    def _groups(self, games: Iterable[GameRecord]) -> Iterator[list[GameRecord]]:
        group, positions = [], 0
        for game in games:
            group.append(game)
            positions += len(self._places(game))
            if positions >= self.batch:
                yield group
                group, positions = [], 0
        if group:
            yield group

    def _places(self, game: GameRecord) -> set[int]:
        """A fast search is repeated only where the targets of other positions rest on its value."""
        shape = layout(self.evaluator.game)
        bootstraps = shape.chance or shape.value_kind != "wdl"
        return {i for i, m in enumerate(game.moves) if m.policy or (bootstraps and m.visits > 0)}

    def _renewed(
        self, games: Sequence[GameRecord], meanwhile: Callable[[], None]
    ) -> list[GameRecord]:
        has_returns = layout(self.evaluator.game).value_kind == "returns"
        renewed, alike = [], defaultdict(list)
        for game in games:
            moves = list(game.moves)
            discount = game.discount if self.options.discount is None else self.options.discount
            renewed.append(replace(game, moves=moves, discount=discount))
            setting = discount if has_returns else self.options.discount
            for root in self._roots(game, moves):
                alike[root.position.layout, setting].append(root)
        for (_, setting), roots in alike.items():
            for first in range(0, len(roots), self.batch):
                meanwhile()
                seed = _digest((self.options.seed, games[0].number, first))
                options = replace(self.options, seed=seed, discount=setting)
                self._search(roots[first : first + self.batch], options)
        return renewed

    def _roots(self, game: GameRecord, moves: list[MoveRecord]) -> Iterator[_Root]:
        places = self._places(game)
        position = Position(self.evaluator.game, game.start)
        for place, move in enumerate(game.moves):
            if place in places:
                yield _Root(position.copy(), moves, place)
            try:
                if position.is_chance != (move.kind != MoveKind.DECISION):
                    raise Error("the rules disagree on whether chance is to move")
                position.play(position.move_of(move.action))
            except Error as error:
                raise Error(f"stored game {game.number}, move {place + 1}: {error}") from error

    def _search(self, roots: Sequence[_Root], options: SearchOptions) -> None:
        searches = SearchBatch([root.position for root in roots], options)
        searches.run(self.evaluator, visits=self.visits, threads=self.threads)
        for root, search in zip(roots, searches, strict=True):
            root.moves[root.place] = self._record(root, search.report())

    def _record(self, root: _Root, report: Report) -> MoveRecord:
        """As self-play would have written it."""
        old = root.moves[root.place]
        found = {root.position.action(move.move): move for move in report.moves}
        counted = report.visits > 1 and not self.options.gumbel
        policy = {action: m.visits if counted else m.policy for action, m in found.items()}
        best = report.moves[0]
        return replace(
            old,
            policy=policy if old.policy else {},
            visits=report.visits,
            root=report.value,
            best=best.value,
            played=found[old.action].value if old.action in found else report.value,
            values=best.values if old.values else (),
        )
