"""Games: those that come with the package, those of other packages, and those of your own."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _packages
from ._core import Error
from ._members import Members

Floats = NDArray[np.float32]
GameLike: TypeAlias = Any
"""The name of a game, a `Game`, or what a `Game` is made of: a class or one of its objects."""
Recipe = tuple[Callable[..., str], tuple[Any, ...]]


@dataclass(frozen=True)
class Layout:
    """What a network sees of a game, and what it answers."""

    game: str
    width: int
    height: int
    planes: int
    actions: int
    globals: int
    symmetries: int
    players: int = 2
    chance: bool = False
    value_kind: Literal["wdl", "bounded", "returns"] = "wdl"
    """Wins, draws and losses; or a number for each player, which is bounded or a return."""
    value_outputs: int = 3
    """The length of the output `value`. With two players and zero-sum returns it is 1."""
    value_bound: float = 1
    """No player's value is further from 0."""


class Estimate(NamedTuple):
    """A value for the player to move. `extra` is the moves left in chess and the score in Go.

    In a game with a number for each player, the first field is the mover's, and the others are 0.
    """

    win_minus_loss: float = 0
    draw: float = 0
    extra: float = 0


class Game(str):
    """A game of your own, which goes wherever a game's name does. As a string it is that name.

    `source` is a class with `to_move`, `legal_moves`, `play` and `outcome`, or one of its objects,
    which is then the start. Calls that take a game make this themselves, so it is needed only to
    give several of them one start: `game = Game(Othello(size=8))`.
    """

    _core: Any
    _members: Members | None
    _recipe: Recipe
    _encodes = True  # For a game in C++. In Python, its members know.

    def __new__(cls, source: object) -> Game:
        members = Members(_instance(source) if isinstance(source, type) else source)
        if members.name in _built_in():
            raise Error(f"{members.name} comes with Hornbeam, so give your game another `name`")
        return cls._in_python(members, (as_game, (members.start(""),)))

    @classmethod
    def _in_python(cls, members: Members, recipe: Recipe) -> Game:
        return cls._of(_core.python_game(members), recipe, members)

    @classmethod
    def _of(cls, core: Any, recipe: Recipe, members: Members | None = None) -> Game:
        """`recipe` is a call that makes the game in another process."""
        game = str.__new__(cls, core.layout()[0])
        game._core, game._recipe, game._members = core, recipe, members
        return game

    def __repr__(self) -> str:
        return f"<Game {self}>"

    def __reduce__(self) -> Recipe:
        return self._recipe

    def __copy__(self) -> Game:
        return self

    def __deepcopy__(self, memo: object) -> Game:
        return self


def _instance(kind: type) -> object:
    try:
        inspect.signature(kind).bind()
    except TypeError as error:
        name = kind.__name__
        raise Error(f"{name}() is {error}. Pass one of its objects as the game.") from None
    return kind()


@functools.cache
def _built_in() -> dict[str, Any]:
    return dict(_core.games())


@functools.cache
def _installed(name: str) -> Game:
    entry = _packages.entry_point(name)
    if entry is None:
        raise Error(f"there is no game {name!r}; there are {', '.join(games())}")
    if not entry.attr:
        core, encodes = _packages.compiled_game(entry)
        game = Game._of(core, (as_game, (name,)))
        game._encodes = encodes
        return game
    source = entry.load()
    game = source if isinstance(source, Game) else Game(source)
    if game != name:
        raise Error(f"{entry.value} is called {game}, but its entry point is {name}")
    return Game._of(game._core, (as_game, (name,)), game._members)


def as_game(game: GameLike) -> str:
    """A `Game`, or the plain name of one that comes with the package."""
    if isinstance(game, Game):
        return game
    if not isinstance(game, str):
        return Game(game)
    return game if game in _built_in() else _installed(game)


def core_of(game: GameLike) -> Any:
    game = as_game(game)
    return game._core if isinstance(game, Game) else _built_in()[game]


def members_of(game: str) -> Members | None:
    """None unless the game is written in Python."""
    return game._members if isinstance(game, Game) else None


def require_encoding(game: str) -> None:
    if members := members_of(game):
        members.require_encoding()
    elif isinstance(game, Game) and not game._encodes:
        raise Error(f"{game} has no encoder, which a network needs")


def games() -> list[str]:
    """The names of the games that need no definition: the built-in ones, then installed ones."""
    installed = {entry.name for entry in _packages.entry_points()}
    return [*_built_in(), *sorted(installed - _built_in().keys())]


def layout(game: GameLike) -> Layout:
    """The shapes of a game's network on its largest board, and its kind of value."""
    game = as_game(game)
    return Layout(game, *core_of(game).layout()[1:])


def go_start(size: int = 19, *, komi: float = 7.5, rules: str = "tromp-taylor") -> str:
    """The start of a game of Go on an empty board."""
    escaped = rules.replace("\\", "\\\\").replace("]", "\\]")
    return f"(;SZ[{size}]KM[{komi}]RU[{escaped}])"
