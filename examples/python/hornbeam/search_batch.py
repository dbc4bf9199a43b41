"""Many searches, whose leaves share batches."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Padding, checked_outputs, padded_sizes, require_positive
from ._core import Error
from ._guard import Guard
from .evaluator import Evaluator, evaluator_of
from .game import Floats, layout, members_of, require_encoding
from .options import SearchOptions
from .position import Move, Position, position_of, require_same_discount
from .search import Search


@dataclass(frozen=True, eq=False)
class BatchResult:
    """The roots of B searches, in a game with A actions. Values are for each root's player.

    An action that is not legal has 0 throughout. So have all actions where the game is over or
    chance is to move.
    """

    visits: NDArray[np.int32]
    """[B, A]. A row sums to one less than its root's visits."""
    q: Floats
    """[B, A]: each move's utility, with its reward. A move without visits has the root's."""
    priors: Floats
    """[B, A], with any noise."""
    policy: Floats
    """[B, A]: the improved policy. It is the share of the visits, except in Gumbel search."""
    legal: NDArray[np.bool_]
    """[B, A]"""
    value: Floats
    """[B]: the root's utility."""
    values: Floats
    """[B, player]"""
    action: NDArray[np.int32]
    """[B]: the best, or -1 where there is none."""
    moves: list[Move | None]
    """The same as moves, for `SearchBatch.advance`."""


@dataclass(frozen=True, eq=False)
class Leaves:
    """The positions that a batch of searches waits for. Rows from `count` on are padding."""

    planes: Floats
    """[row, plane, y, x]"""
    globals: Floats
    """[row, global]"""
    legal: NDArray[np.bool_]
    """[row, action]"""
    searches: NDArray[np.int32]
    """[row]: the index of the search that the row is for, or -1."""
    count: int


class SearchBatch:
    """A search for each position, all of one game and one size of board.

    Each has one leaf in a batch unless `leaves` says more, so it is as strong as a search alone.
    `batch[i]` is that `Search`, whose seed is the options' plus i.
    """

    def __init__(self, positions: Iterable[Position], options: SearchOptions | None = None) -> None:
        given = [position_of(position) for position in positions]
        if not given:
            raise Error("a batch needs at least one position")
        self._game = given[0].game
        self._games = self._games_of(given)
        if (members := members_of(self._game)) is None:
            require_encoding(self._game)
        elif not members.has_actions:
            raise Error(f"{self._game} lacks `actions` (the policy's length), which a batch needs")
        self._options = replace(options or SearchOptions(), engine=False)
        self._core: Any = _core.search_batch([p._core for p in given], self._options._settled())
        self._size = len(given)
        self._layout = layout(self._game)
        self._guard = Guard("the batch of searches")
        self._searches: dict[int, Search] = {}
        self._shape: tuple[int, int] | None = None  # Of the logits that `apply` waits for.

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: int) -> Search:
        index = range(self._size)[operator.index(index)]
        if index not in self._searches:
            options = replace(self._options, seed=self._options.seed + index)
            search = self._searches[index] = Search.__new__(Search)
            search._adopt(self._core.search(index), self._games[index], options, self._guard)
            search._in_batch = True
        return self._searches[index]

    def __iter__(self) -> Iterator[Search]:
        return (self[index] for index in range(self._size))

    def run(
        self,
        evaluator: Evaluator,
        *,
        visits: int,
        leaves: int = 1,
        batch: int = 0,
        threads: int = 1,
    ) -> BatchResult:
        """Searches until each root has so many visits, of which its own evaluation is one.

        `batch` is the most rows of a call. At 0 a network is asked, and a function without a
        `batch` of its own gets the leaves of all searches. Each thread takes a share of the
        searches. The trees are discarded first if another evaluator built them. After an exception
        or Ctrl-C, the searches can go on.
        """
        require_positive(visits=visits, leaves=leaves, threads=threads, batch=batch or 1)
        with self._guard():
            self._core.run(evaluator_of(evaluator)._core, visits, leaves, batch, threads)
            return BatchResult(*self._core.result())

    def gather(self, visits: int, *, leaves: int = 1, pad: Padding = False) -> Leaves | None:
        """For a loop of your own: the next leaves, or None once each root has so many visits.

        With `pad=True` there are always `len(self) * leaves` rows. With a list of sizes, there are
        as many as the least that holds the leaves. Trees that `run` has built are discarded first.
        """
        require_positive(visits=visits, leaves=leaves)
        require_encoding(self._game)
        with self._guard():
            fields = self._core.gather(visits, leaves, padded_sizes(pad, self._size * leaves))
            found = Leaves(*fields) if fields else None
            self._shape = found.legal.shape if found else None
            return found

    def apply(self, logits: ArrayLike, values: ArrayLike) -> None:
        """Expands the gathered leaves. The arrays are those that `from_function` asks for.

        With a wrong shape, the leaves still wait. With a NaN, they are dropped.
        """
        with self._guard():
            if self._shape is None:
                raise Error("apply: no leaves have been gathered")
            arrays = checked_outputs(self._layout, self._shape, logits, values)
            self._shape = None
            self._core.apply(*arrays)

    def drop(self) -> None:
        """Gives the gathered leaves back unevaluated."""
        with self._guard():
            self._shape = None
            self._core.drop()

    def result(self) -> BatchResult:
        """The roots as they are now."""
        with self._guard():
            return BatchResult(*self._core.result())

    def advance(self, moves: Sequence[Move | None]) -> None:
        """Plays a move in each search and keeps its subtree. None leaves a search as it is."""
        with self._guard():
            self._core.advance(self._one_each(list(moves), "moves"))

    def reset(self, positions: Iterable[Position]) -> None:
        """Starts afresh. That is quicker than making another batch."""
        given = self._one_each([position_of(position) for position in positions], "positions")
        games = self._games_of(given)
        with self._guard():
            self._core.reset([position._core for position in given])
            self._games = games
            for index, search in self._searches.items():
                search._game = games[index]

    def _games_of(self, positions: list[Position]) -> list[str]:
        """They may differ in their starts."""
        for position in positions:
            if position.game is not self._game:
                require_same_discount(position, self._game)
        return [position.game for position in positions]

    def _one_each(self, items: list[Any], name: str) -> list[Any]:
        if len(items) != self._size:
            raise Error(f"there are {len(items)} {name} for {self._size} searches")
        return items
