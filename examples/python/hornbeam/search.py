"""One tree over one position."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from . import _core
from ._core import Error
from ._files import require_replaceable
from ._guard import Guard, interruptibly
from .evaluator import Evaluator, evaluator_of
from .options import SearchOptions
from .position import Move, Position, position_of, require_same_discount
from .report import Report, report_of
from .tree import Node, Picture, node_of


class Search:
    """A tree over a position, which `run` grows and `advance` takes to the next move."""

    _in_batch = False

    def __init__(self, position: Position, options: SearchOptions | None = None) -> None:
        options = options or SearchOptions()
        core = _core.search(position_of(position)._core, options._settled())
        self._adopt(core, position.game, options, Guard("the search"))

    def _adopt(self, core: Any, game: str, options: SearchOptions, guard: Guard) -> None:
        self._core, self._game, self._options, self._guard = core, game, options, guard

    @property
    def position(self) -> Position:
        """A copy of the root."""
        return Position._of(self._game, self._core.position())

    @property
    def options(self) -> SearchOptions:
        """Setting them keeps the tree, unless it was built for other values, proofs or back-up.

        The engine's search of chess or Go starts afresh.
        """
        return self._options

    @options.setter
    def options(self, options: SearchOptions) -> None:
        options = replace(options, engine=False) if self._in_batch else options
        with self._guard():
            self._core.set_options(options._settled())
            self._options = options

    def run(
        self,
        evaluator: Evaluator,
        *,
        visits: int | None = None,
        seconds: float | None = None,
        threads: int = 1,
        batch: int = 0,
        smart_pruning: float = 0,
        stop_when_forced: bool = True,
        repeatable: bool = False,
        progress: Callable[[Report], None] | None = None,
        progress_seconds: float = 0.1,
        stop: threading.Event | None = None,
    ) -> Report:
        """Searches until the root has so many visits, the time is up, or `stop` is set.

        `batch` is the most leaves that a thread evaluates at once; 0 asks the evaluator. With
        `smart_pruning`, which Lc0 has at 1.33, the run ends once no other move can catch up, and
        with `stop_when_forced` at once if only one move is left. A `repeatable` run gives the same
        result at any number of threads. `progress` gets a report every `progress_seconds`.

        The tree is discarded first if another evaluator built it. After an exception in the game,
        the evaluator or `progress`, and after Ctrl-C, the search can go on.
        """
        if visits is None and seconds is None and stop is None:
            raise Error("a search needs a limit on visits or on seconds")
        plan = SimpleNamespace(
            visits=visits,
            seconds=seconds,
            threads=threads,
            batch=batch,
            smart_pruning=smart_pruning,
            stop_when_forced=stop_when_forced,
            repeatable=repeatable,
            progress=(lambda fields: progress(report_of(fields))) if progress else None,
            progress_seconds=progress_seconds,
            stop=stop,
        )
        with self._guard():
            return report_of(self._core.run(evaluator_of(evaluator)._core, plan))

    def report(self) -> Report:
        """The root as it is now."""
        with self._guard():
            return report_of(self._core.report())

    def sample_move(self, temperature: float) -> Move:
        """Draws a move with weight visits ** (1 / temperature), or an outcome by its odds."""
        with self._guard():
            return self._core.sample_move(temperature)

    def advance(self, move: Move) -> None:
        """Plays a move and keeps its subtree."""
        with self._guard():
            self._core.advance(move)

    def take_back(self) -> bool:
        """Undoes the last `advance`. Returns False beyond the last `SearchOptions.kept_moves`."""
        with self._guard():
            return bool(self._core.take_back())

    def reset(self, position: Position) -> None:
        """Starts afresh from a position. The random numbers go on, so the next game differs."""
        require_same_discount(position_of(position), self._game)
        with self._guard():
            self._core.reset(position._core)
            self._game = position.game

    def restrict_root(self, moves: Iterable[Move]) -> None:
        """Searches and reports only these moves, until the root changes. With none, all."""
        with self._guard():
            self._core.restrict_root(list(moves))

    def set_root_priors(self, priors: Sequence[float]) -> None:
        """Selects at the root by these, one for each legal move, until the root changes.

        They are not scaled. With none, the evaluator's count again.
        """
        with self._guard():
            self._core.set_root_priors([float(prior) for prior in priors])

    @property
    def root(self) -> Node:
        """The way into the tree."""
        with self._guard():
            return node_of(self._core.root(), self)

    def picture(self, *, nodes: int = 300, title: str = "Search tree") -> Picture:
        """The best line, and then the most visited nodes."""
        if nodes < 1:
            raise Error(f"nodes must be at least 1, not {nodes}")
        with self._guard():
            return Picture(self._core.picture(title, nodes))

    def _repr_html_(self) -> str:
        return self.picture()._repr_html_()

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the tree, whole or not at all. Without `force`, it replaces only another tree."""
        if not force:
            require_replaceable(path, kind="a saved tree", is_of_kind=_is_tree)
        interruptibly(self._guard()(lambda: self._core.save(path)))

    def load(self, path: str | os.PathLike[str], evaluator: Evaluator) -> None:
        """Takes the tree that was saved for this position, these options and this evaluator.

        Any other file is refused with the cause, and then nothing changes.
        """
        interruptibly(self._guard()(lambda: self._core.load(path, evaluator_of(evaluator)._core)))


def _is_tree(path: os.PathLike[str]) -> bool:
    with open(path, "rb") as file:
        return file.read(8) == b"HORNTREE"
