"""OpenSpiel's games, as games written in Python."""

from __future__ import annotations

import difflib
import importlib
import math
import re
import threading
from typing import Any, ClassVar

import numpy as np

from .._core import Error
from .._encoding import MOST_ACTIONS
from .._extras import require
from .._members import Members
from .._values import MOST_PLAYERS
from ..game import Floats, Game

_CHANCE, _TERMINAL = -1, -4  # Of `pyspiel.PlayerId`.
_LONGEST_SIDE = 32


def open_spiel(source: Any) -> Game:
    """One of OpenSpiel's games of perfect information in which the players take turns.

    `source` is a text such as "pig(players=3)", a `pyspiel.Game`, or a `pyspiel.State` to start
    from. Moves and outcomes of chance are OpenSpiel's action numbers, and `Position.state.spiel` is
    a copy of the `pyspiel.State`.
    """
    require("pyspiel")
    import pyspiel

    if isinstance(source, pyspiel.State):
        return _game(source.get_game(), source, _clone(source))
    if isinstance(source, str):
        game = _load(source)
    elif isinstance(source, pyspiel.Game):
        game = source
    else:
        kind = type(source).__name__
        raise Error(f"open_spiel takes a text, a pyspiel.Game or a pyspiel.State, not {kind}")
    # Another process loads a text. For a game in Python, it may need the object and its module.
    by_text = game is not source or type(game).__module__ == "pyspiel"
    return _game(game, None, _text_of(game) if by_text else game)


def _text_of(game: Any) -> str:
    return str(game).removesuffix("()")


def _game(game: Any, start: Any, source: Any) -> Game:
    """`source` makes it again in another process."""
    _require_searchable(game)
    start = game.new_initial_state() if start is None else start
    members = Members(_class_of(game, start)(start))
    return Game._in_python(members, (open_spiel, (source,)))


def _load(text: str) -> Any:
    import pyspiel

    # For an unknown name, also in a wrapper, OpenSpiel would print every name that it has.
    for name in [text.partition("(")[0], *re.findall(r"=(\w+)\(", text)]:
        if name not in pyspiel.registered_names():
            importlib.import_module("open_spiel.python.games")
        if name not in (known := pyspiel.registered_names()):
            similar = " or ".join(difflib.get_close_matches(name, known))
            advice = f"Did you mean {similar}?" if similar else "See pyspiel.registered_names()."
            raise Error(f"OpenSpiel has no game {name!r}. {advice}")
    try:
        return pyspiel.load_game(text)
    except (pyspiel.SpielError, IndexError, ValueError) as error:
        raise Error(f"OpenSpiel cannot load {text}: {' '.join(str(error).split())}") from None


def _require_searchable(game: Any) -> None:
    kind = game.get_type()
    faults = {
        "hidden information": kind.information.name == "IMPERFECT_INFORMATION",
        "simultaneous moves": kind.dynamics.name == "SIMULTANEOUS",
        "mean-field dynamics": kind.dynamics.name == "MEAN_FIELD",
        f"{game.num_players()} players": not 1 <= game.num_players() <= MOST_PLAYERS,
    }
    if found := [fault for fault, holds in faults.items() if holds]:
        raise Error(
            f"{_text_of(game)} has {' and '.join(found)}. The search needs perfect information, "
            f"and 1 to {MOST_PLAYERS} players who take turns."
        )


def _clone(spiel: Any) -> Any:
    twin = spiel.clone()
    # A state written in Python copies its attributes, and a copied game has lost its own.
    for name, part in getattr(spiel, "__dict__", {}).items():
        if part is spiel.get_game():
            setattr(twin, name, part)
    return twin


def _class_of(game: Any, start: Any) -> type[_State]:
    """A class for each game holds its settings, so that a state need not."""
    kind = game.get_type()
    tensor = game.observation_tensor_size() if kind.provides_observation_tensor else 0
    settings = {
        "__slots__": (),
        # The clones of morpion_solitaire point into the first state, so it must outlive them.
        "origin": (game, start),
        "name": f"open_spiel:{_text_of(game)}",
        "players": game.num_players(),
        "zero_sum": kind.utility.name == "ZERO_SUM",
        "returns": not -1 <= game.min_utility() <= game.max_utility() <= 1,
        "rewards": kind.reward_model.name == "REWARDS",
        "state_bytes": _state_bytes(tensor, game.max_game_length()),
    }
    if kind.chance_mode.name == "DETERMINISTIC":
        settings["is_chance"] = None
    if game.num_distinct_actions() <= MOST_ACTIONS:
        settings["actions"] = game.num_distinct_actions()
    if tensor and "actions" in settings:
        settings["observer"] = _Observer(game)
    else:
        settings["encode"] = None
    return type(kind.short_name, (_State,), settings)


def _state_bytes(tensor: int, longest_game: int) -> int:
    """A guess at a board and a history, since a state is opaque. With no tensor, a high one."""
    return 1024 + (4 * tensor or 1 << 16) + 24 * min(max(longest_game, 0), 500)


class _State:
    """`to_move` stays the last player who moved while chance moves, and once the game is over."""

    __slots__ = ("_player", "spiel", "to_move")
    players: ClassVar[int]
    rewards: ClassVar[bool]
    observer: ClassVar[_Observer]

    def __init__(self, spiel: Any) -> None:
        self.spiel = spiel
        self._player: int = spiel.current_player()
        players = [0, *(step.player for step in spiel.full_history()), self._player]
        self.to_move: int = next(player for player in reversed(players) if player >= 0)

    def copy(self) -> _State:
        twin = object.__new__(type(self))
        twin.spiel, twin._player, twin.to_move = _clone(self.spiel), self._player, self.to_move
        return twin

    def legal_moves(self) -> Any:
        return self.spiel.legal_actions()

    def play(self, move: int) -> list[float] | None:
        spiel = self.spiel
        # Not `rewards()`, which some games repeat after a move of chance.
        before = spiel.returns() if self.rewards else None
        spiel.apply_action(move)
        self._player = player = spiel.current_player()
        if player >= 0:
            self.to_move = player
        if before is None:
            return None
        return [now - then for now, then in zip(spiel.returns(), before, strict=True)]

    def outcome(self) -> Any:
        if self._player != _TERMINAL:
            return None
        return [0] * self.players if self.rewards else self.spiel.returns()

    def is_chance(self) -> bool:
        return self._player == _CHANCE

    def probabilities(self) -> dict[int, float]:
        return dict(self.spiel.chance_outcomes())

    def encode(self) -> Floats | tuple[Floats, Floats]:
        return self.observer.encode(self.spiel, self.to_move, self._player == _CHANCE)

    def move_text(self, move: int) -> str:
        return str(self.spiel.action_to_string(self._player, move))

    def __str__(self) -> str:
        return str(self.spiel)


class _Observer:
    """The mover's observation tensor, then who moves, and then whether chance does.

    Many tensors hide those two, and a game does not say whether its own does.
    """

    def __init__(self, game: Any) -> None:
        # It fills an array, where `observation_tensor` takes far longer to make a list.
        observations = importlib.import_module("open_spiel.python.observation")
        self._observation = observations.make_observation(game)
        self._lock = threading.Lock()
        self._shape = shape = tuple(game.observation_tensor_shape())
        self._is_board = len(shape) == 3 or (len(shape) == 2 and max(shape) <= _LONGEST_SIDE)
        self._planes_last = len(shape) == 3 and game.observation_tensor_layout().name == "HWC"
        self._players = game.num_players() if game.num_players() > 1 else 0
        self._has_chance = game.get_type().chance_mode.name != "DETERMINISTIC"

    def encode(self, spiel: Any, player: int, is_chance: bool) -> Floats | tuple[Floats, Floats]:
        size = math.prod(self._shape)
        numbers = np.zeros(size + self._players + self._has_chance, np.float32)
        with self._lock:
            self._observation.set_from(spiel, player)
            numbers[:size] = self._observation.tensor
        if self._players:
            numbers[size + player] = 1
        if is_chance:
            numbers[-1] = 1
        if not self._is_board:
            return numbers
        planes = numbers[:size].reshape(self._shape)
        return planes.transpose(2, 0, 1) if self._planes_last else planes, numbers[size:]
