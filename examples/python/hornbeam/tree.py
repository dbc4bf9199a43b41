"""Looking at a search's tree: its nodes, and its picture."""

from __future__ import annotations

import html
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._core import Error
from ._files import write_output
from ._moves import same_move
from .game import Estimate
from .position import Move, Position

if TYPE_CHECKING:
    from .search import Search


@dataclass(frozen=True, eq=False)
class Node:
    """A position in a search's tree, with the figures that it had when it was read.

    `node[move]` is a child. The tree can be read through a node until the search's root changes.
    """

    move: Move | None
    """That leads here; None at the root."""
    visits: int
    prior: float
    """Of that move, before any noise."""
    utility: float
    """Q, for the player who made the move. At the root, for the player to move."""
    to_move: int
    game_over: bool
    is_chance: bool
    value: Estimate
    """For the player to move here."""
    values: tuple[float, ...]
    """For each player: what is still to come."""
    rewards: tuple[float, ...]
    """For each player: what the move gave."""
    parent: Node | None = field(repr=False)
    _search: Search = field(repr=False)
    _roots: int = field(repr=False)
    _path: tuple[int, ...] = field(repr=False)

    @property
    def depth(self) -> int:
        """The number of moves from the root."""
        return len(self._path)

    @property
    def line(self) -> list[Move]:
        """The moves from the root."""
        moves, node = [], self
        while node.parent is not None:
            moves.append(node.move)
            node = node.parent
        return moves[::-1]

    @property
    def position(self) -> Position:
        """The root's position, after `line`."""
        self._require_same_root()
        position = self._search.position
        for move in self.line:
            position.play(move)
        return position

    @property
    def children(self) -> list[Node]:
        """Those with a visit, the most visited first."""
        with self._search._guard():
            self._require_same_root()
            found = self._search._core.children(self._path)
        nodes = [node_of(fields, self._search, self) for fields in found]
        return sorted(nodes, key=lambda node: -node.visits)

    def __getitem__(self, move: Move) -> Node:
        for child in self.children:
            if same_move(child.move, move) or str(child.move) == str(move):
                return child
        raise KeyError(move)

    def __iter__(self) -> Iterator[Node]:
        return iter(self.children)

    def walk(self, min_visits: int = 1) -> Iterator[Node]:
        """This node and those below it that have so many visits, depth first."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += [child for child in node.children[::-1] if child.visits >= min_visits]

    def _require_same_root(self) -> None:
        if self._search._core.roots != self._roots:
            raise Error("the search's root has changed since this node was read")


def node_of(fields: tuple[Any, ...], search: Search, parent: Node | None = None) -> Node:
    place, move, visits, prior, utility, player, over, chance, value, values, rewards = fields
    figures = (visits, prior, utility, player, over, chance, Estimate(*value), values, rewards)
    if parent is None:
        return Node(None, *figures, None, search, search._core.roots, ())
    return Node(move, *figures, parent, search, parent._roots, (*parent._path, place))


class Picture:
    """The top of a tree, beside the board of the selected node. A notebook shows it."""

    def __init__(self, core: Any) -> None:
        self._core = core

    @property
    def html(self) -> str:
        """One page that needs no other file."""
        return str(self._core.html())

    @property
    def dot(self) -> str:
        """The tree for Graphviz, without boards."""
        return str(self._core.dot())

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes `dot` to a file that ends in .dot or .gv, and `html` to any other.

        Without `force`, it replaces only another picture.
        """
        text = self.dot if Path(path).suffix in (".dot", ".gv") else self.html
        write_output(path, text.encode(), kind="a picture", is_of_kind=_is_picture, force=force)

    def _repr_html_(self) -> str:
        # In a frame, so that its styles and keys leave the notebook alone.
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 560px; border: 0" '
            f'title="Search tree" srcdoc="{html.escape(self.html)}"></iframe>'
        )


def _is_picture(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(512)
    return start.startswith(b"digraph search {") or (
        start.startswith(b"<!DOCTYPE html>\n") and b"<title>Search tree</title>" in start
    )
