"""Matches and series inside one process."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _core
from .evaluator import Evaluator
from .options import SearchOptions
from .position import Position


@dataclass(frozen=True)
class Player:
    """A search with so many visits for each move, in a match or a series."""

    evaluator: Evaluator
    visits: int
    options: SearchOptions = field(default_factory=SearchOptions)
    batch: int = 0
    """The leaves that a search evaluates at once; 0 asks the evaluator. At 1 it is strongest."""


@dataclass(frozen=True)
class MatchResult:
    """For the first player, with a 95% interval over pairs of games."""

    wins: int
    draws: int
    losses: int
    elo: float
    elo_low: float
    elo_high: float

    @property
    def score(self) -> float:
        """The share of the points."""
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


@dataclass(frozen=True)
class MeanScore:
    """Of one player in a series. A game's score is the plain sum of its rewards and its result."""

    games: int
    mean: float
    low: float
    high: float
    """The 95% interval of the mean, over the rotations of the seats."""
    wins: int
    """The games in which it scored more than every other player."""


def _extended(opening: Position, moves: int, chance: random.Random) -> Position:
    position = opening.copy()
    game_has_pass = position.game == "go"
    for _ in range(moves):
        while position.is_chance:
            position.play(position.sample_outcome(chance))
        legal = [move for move in position.legal_moves() if not (game_has_pass and move == "pass")]
        if legal:
            position.play(chance.choice(legal))
    return position


def _starts(
    game: str, openings: Sequence[Position], count: int, moves: int, seed: int
) -> list[Any]:
    chance = random.Random(seed)
    book = list(openings) or [Position(game)]
    return [_extended(book[i % len(book)], moves, chance)._core for i in range(max(count, 1))]


def match(
    first: Player,
    second: Player,
    games: int = 100,
    *,
    openings: Sequence[Position] = (),
    random_moves: int = 2,
    seed: int = 0,
    parallel: int = 1,
    max_moves: int = 1000,
    progress: Callable[[MatchResult], None] | None = None,
) -> MatchResult:
    """Plays each opening, followed by some random moves, from both sides.

    `progress` gets the result so far after each game, and ends the match if it raises.
    """
    starts = _starts(first.evaluator.game, openings, games // 2, random_moves, seed)

    def report(fields: tuple[Any, ...]) -> None:
        if progress:
            progress(MatchResult(*fields))

    return MatchResult(
        *_core.match(first, second, starts, games, parallel, max_moves, seed % 2**64, report)
    )


def series(
    players: Sequence[Player],
    games: int = 120,
    *,
    openings: Sequence[Position] = (),
    random_moves: int = 0,
    seed: int = 0,
    parallel: int = 1,
    max_moves: int = 0,
    progress: Callable[[int, Sequence[float]], None] | None = None,
) -> list[MeanScore]:
    """Plays a game of one to six players, and returns their scores in the same order.

    Each opening, followed by some random moves, is played once in each rotation of the seats, with
    the same random numbers for the dice. `max_moves` of 0 is no limit. `progress` gets each game's
    number and scores, and ends the series if it raises.
    """
    if not players:
        raise _core.Error("a series needs a player for each seat, but there is none")
    starts = _starts(players[0].evaluator.game, openings, games // len(players), random_moves, seed)
    report = progress or (lambda number, scores: None)
    scores = _core.series(list(players), starts, games, parallel, max_moves, seed % 2**64, report)
    return [MeanScore(*fields) for fields in scores]
