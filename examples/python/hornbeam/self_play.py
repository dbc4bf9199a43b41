"""Self-play into a store."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from . import _core
from .evaluator import Evaluator
from .game import members_of
from .options import Gumbel, SearchOptions
from .position import Position
from .store import Store


@dataclass(frozen=True, kw_only=True)
class SelfplayOptions:
    """As those of C++; docs/reference/selfplay.md explains them."""

    seed: int = 0
    visits: int = 200
    fast_visits: int = 0
    full_share: float = 0.25
    noise: float = 0.25
    noise_alpha: float = 0
    gumbel: int = 0
    temperature: float = 1
    temperature_moves: int = 30
    final_temperature: float = 0
    resign_threshold: float = -1
    resign_moves: int = 3
    playthrough: float = 0.1
    max_moves: int = 1000
    threads: int = 1
    batch: int = 0
    parallel: int = 4096
    chunk_games: int = 1024
    memory_mb: int = 2048
    discount: float | None = None
    """In a game with returns, if not the game's own."""
    search: SearchOptions | None = None
    """The rule and the methods. Its seed and memory are not read, and its noise, Gumbel search and
    discount, if it has any, replace those above."""

    def _settled(self) -> tuple[SelfplayOptions, SearchOptions]:
        own, search = self, self.search or SearchOptions()
        if isinstance(given := search.gumbel, Gumbel) and (
            given.visits or given.noise or given.noise_scale != 1
        ):
            raise _core.Error("self-play sets the `visits` and the noise of Gumbel search itself")
        if search.noise_alpha != SearchOptions.noise_alpha:
            own = replace(own, noise_alpha=search.noise_alpha)
        if search.noise > 0:
            own = replace(own, noise=search.noise, noise_alpha=search.noise_alpha)
        if gumbel := search.gumbel:
            own = replace(own, gumbel=gumbel.considered if isinstance(gumbel, Gumbel) else gumbel)
        discount = self.discount if search.discount is None else search.discount
        return own, replace(search, discount=discount, memory_mb=max(self.memory_mb, 0))


@dataclass(frozen=True)
class SelfplayProgress:
    """How far self-play has got."""

    games: int = 0
    """In the store; or, with `first_game`, those of the range."""
    waiting: int = 0
    """Finished, but not yet written. The counts that follow are of one call."""
    played: int = 0
    moves: int = 0
    evaluations: int = 0
    cache_hits: int = 0
    batches: int = 0
    batch_size: int = 0
    resignations: int = 0
    checked_resignations: int = 0
    false_resignations: int = 0
    generation: int = 0
    seconds: float = 0


def selfplay(
    evaluator: Evaluator,
    store: Store,
    games: int,
    options: SelfplayOptions | None = None,
    *,
    first_game: int | None = None,
    openings: Sequence[Position] = (),
    generation: int | None = None,
    worker: str | None = None,
    progress: Callable[[SelfplayProgress], None] | None = None,
    newer: Callable[[], Evaluator | None] | None = None,
    run: str = "",
) -> SelfplayProgress:
    """Plays, without the GIL, until the store holds `games`; or those from `first_game` on.

    Game n starts from opening n, modulo their number. `generation` replaces the network's in the
    chunks. `newer` is asked about once a second for another evaluator. If a callback raises, or on
    Ctrl-C, the finished games are written first.

    Calls that fill one folder at once share the work. A program that deals out ranges itself names
    its `run` instead: a number that it stores twice then counts once, whatever the networks.
    """

    def report(fields: tuple[Any, ...]) -> None:
        if progress:
            progress(SelfplayProgress(*fields))

    def ask() -> Any:
        found = newer() if newer else None
        return found._core if found else None

    options, search = (options or SelfplayOptions())._settled()
    plan = SimpleNamespace(
        search=search._settled(),
        games=games,
        first_game=first_game,
        generation=generation,
        worker=worker or f"{socket.gethostname()}:{os.getpid()}",
        run=run,
        progress=report,
        newer=ask,
    )
    if not openings and members_of(evaluator.game):
        openings = [Position(evaluator.game)]
    book = [_marked(position)._core for position in openings]
    with store._guard():
        done = _core.selfplay(evaluator._core, store._core, options, book, plan)
    return SelfplayProgress(*done)


def _marked(opening: Position) -> Position:
    """A stored game says how it began, since a class can have many starts."""
    members = members_of(opening.game)
    if members is None or opening.start:
        return opening.copy()
    return Position(opening.game, members.start_mark, opening.moves)
