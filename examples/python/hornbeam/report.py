"""What a search has found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from .game import Estimate
from .position import Move

Proof = Literal["none", "win", "draw", "loss"]


@dataclass(frozen=True)
class MoveReport:
    """One move of the root. Its values are for the player to move there, and include its reward."""

    move: Move
    visits: int
    prior: float
    """With any noise."""
    policy: float
    """What a network should learn: the share of the visits, or Gumbel search's improved policy."""
    value: Estimate
    """The mean over its visits; with none, the root's."""
    line: list[Move]
    """The best play, starting with this move."""
    values: tuple[float, ...] = ()
    """For each player, by its number."""
    utility: float = 0
    """Q: the one number that the search maximises."""
    own_utility: float | None = None
    """That of the evaluation of the position after the move."""
    score: float = 0
    """What the selection rule gives the move now."""
    prior_bonus: float = 0
    """The part of `score` that is due to the prior: PUCT's U."""
    game_over: bool = False
    proof: Proof = "none"
    proof_moves: int = 0
    """Within which a proven win or loss comes, this one and both sides' counted."""


@dataclass(frozen=True)
class Report:
    """The root of a search. The counts of work are those since `run` began."""

    value: Estimate
    moves: list[MoveReport]
    """Best first; empty only if the game is over."""
    visits: int
    """The root's own evaluation and kept visits included."""
    evaluations: int
    cache_hits: int
    seconds: float
    values: tuple[float, ...] = ()
    """For each player, by its number."""
    utility: float = 0
    own_utility: float = 0
    """That of the root's own evaluation."""
    proof: Proof = "none"
    chance: bool = False
    """Chance is to move, and `moves` are its outcomes."""
    stop_reason: str = "none"
    """One of "visits", "time", "memory", "requested", "decided" (smart pruning) or "game_over"."""
    memory_bytes: int = 0
    finished_games: int = 0
    collisions: int = 0
    transpositions: int = 0
    batches: int = 0
    mean_depth: float = 0
    max_depth: int = 0

    @property
    def best_move(self) -> Move | None:
        """The first of `moves`."""
        return self.moves[0].move if self.moves else None


def report_of(fields: tuple[Any, ...]) -> Report:
    value, moves, *rest = fields
    reports = [
        MoveReport(move, visits, prior, policy, Estimate(*q), *more)
        for move, visits, prior, policy, q, *more in moves
    ]
    return Report(Estimate(*value), reports, *rest)
