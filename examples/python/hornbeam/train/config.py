"""The settings of an experiment, which its folder keeps."""

from __future__ import annotations

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import _core
from .._core import Error
from .._files import write_output
from ..game import Game, GameLike, as_game, go_start, layout, require_encoding
from ..options import SearchOptions
from ..position import Position
from ..search import Search
from ..self_play import SelfplayOptions
from .stored_options import from_json, to_json

FORMAT_VERSION = 3
_SINCE_VERSION_3 = ("search", "reanalyse_games", "reanalyse_share")


def _setting(default: Any, text: str, least: float = 0, most: float = 2**62) -> Any:
    return field(default=default, metadata={"help": text, "range": (least, most)})


@dataclass(frozen=True, kw_only=True)
class Config:
    """What decides the outcome of a run. `Config.of(game)` has defaults that suit the game."""

    game: str
    search: SearchOptions | None = None
    """The rule and the methods, for self-play, reanalysis and the network's side of a match."""
    seed: int = _setting(0, "for the weights, the games and the samples")
    blocks: int = _setting(4, "of the network", 0, 256)
    channels: int = _setting(64, "of the network", 1, 4096)

    games: int = _setting(500, "of self-play in each generation; 0 to learn only from the store")
    visits: int = _setting(200, "of a search that is learnt from", 1)
    fast_visits: int = _setting(0, "if positive, of three moves in four, which are not")
    gumbel: int = _setting(0, "if positive, Gumbel search among so many moves", 0, 1000)
    temperature_moves: int = _setting(30, "that are drawn by their visits")
    resign_threshold: float = _setting(
        -1.0, "the value at which a player resigns; -1 for never", -1, 0
    )
    max_moves: int = _setting(1000, "of a game, with the outcomes of chance", 1)
    discount: float = _setting(0.0, "of returns, for each decision; 0 for the game's own", 0, 1)
    sizes: str = _setting("9", "of Go's boards, such as 9,13,19")
    komi: float = _setting(7.0, "in Go", -400, 400)
    rules: str = _setting("tromp-taylor", "in Go")

    store: str = _setting("", "a folder of games that experiments share, in place of their own")
    window: int = _setting(250_000, "the positions from which the window grows more slowly", 1)
    window_mb: int = _setting(1024, "the window's budget", 1, 2**30)

    reanalyse_games: int = _setting(0, "older games that are searched again in each generation")
    reanalyse_share: float = _setting(0.5, "of the steps, that learn from those", 0, 1)

    steps: int = _setting(200, "of training in each generation", 1)
    batch: int = _setting(256, "positions in a step", 1, 2**20)
    learning_rate: float = _setting(0.003, "of Muon and Adam", 0, 1)
    decay_steps: int = _setting(0, "if positive, the rate falls to nothing at this step")
    weight_decay: float = _setting(0.02, "of the hidden weights", 0, 10)
    search_share: float = _setting(0.5, "of the value's target; the rest is the result", 0, 1)
    return_steps: int = _setting(
        0, "if positive, the decisions after which a search's value ends a return"
    )
    bfloat16: bool = _setting(False, "train in mixed precision")
    half: bool = _setting(False, "export weights of two bytes")

    gate_games: int = _setting(0, "if positive, a network must win such a match to play")
    gate_score: float = _setting(0.5, "the share of the points that it needs", 0, 1)
    rate_games: int = _setting(0, "against rollout UCT with 400 visits, in each generation")

    def __post_init__(self) -> None:
        object.__setattr__(self, "game", as_game(self.game))
        for each in plain_settings():
            value, kind = getattr(self, each.name), type(each.default)
            if type(value) not in ((int, float) if kind is float else (kind,)):
                raise Error(f"{each.name} must be of type {kind.__name__}, not {value!r}")
            least, most = each.metadata["range"]
            if kind is not str and not least <= value <= most:
                raise Error(f"{each.name} must be from {least} to {most}, not {value}")
        self._check_game()
        if self.games == 0 and not self.store:
            raise Error("with no games of its own, an experiment needs a store")
        opening = self.openings()[0]
        if self.search is not None:
            if not isinstance(self.search, SearchOptions):
                raise Error(f"search must be a hornbeam.SearchOptions, not {self.search!r}")
            if self.gumbel and _has_own_rule(self.search):
                raise Error("Gumbel search would replace the rule of `search`. Set gumbel to 0.")
            Search(opening, dataclasses.replace(self.search, engine=False))

    def _check_game(self) -> None:
        require_encoding(self.game)
        shape = layout(self.game)
        if self.gate_games % shape.players or self.rate_games % shape.players:
            size = "even" if shape.players == 2 else f"multiples of {shape.players}"
            raise Error(f"gate_games and rate_games must be {size}, since the seats rotate")
        unfit = {
            "discount": shape.value_kind != "returns" and self.discount > 0,
            "return_steps": shape.value_kind == "wdl" and self.return_steps > 0,
            "resign_threshold": shape.value_kind != "wdl" and self.resign_threshold > -1,
            "gate_score": shape.value_kind != "wdl" and self.gate_score != Config.gate_score,
        }
        for name in filter(unfit.get, unfit):
            raise Error(
                f"{name} does not apply to {self.game}, with its {_VALUES[shape.value_kind]}"
            )

    @staticmethod
    def of(game: GameLike, **settings: Any) -> Config:
        """`game` is a name, or a game of your own: its class, one of its objects or a `Game`."""
        game = as_game(game)
        usual = _SMALL_GAME if isinstance(game, Game) else _GAME_DEFAULTS.get(game, {})
        if _has_own_rule(settings.get("search")):
            usual = usual | {"gumbel": 0}
        return Config(game=game, **(usual | settings))

    def openings(self) -> list[Position]:
        """Where its games begin: one for each size of board in Go, and otherwise the start."""
        if self.game != "go":
            return [Position(self.game)]
        sizes = [size.strip() for size in self.sizes.split(",")]
        if not all(size.isdecimal() for size in sizes):
            raise Error(f"sizes must be like 9,13,19, not {self.sizes!r}")
        return [
            Position("go", go_start(int(size), komi=self.komi, rules=self.rules)) for size in sizes
        ]

    def selfplay_options(self, seed: int, threads: int) -> SelfplayOptions:
        """Those that its generations are played with."""
        return SelfplayOptions(
            seed=seed,
            visits=self.visits,
            fast_visits=self.fast_visits,
            gumbel=self.gumbel,
            temperature_moves=self.temperature_moves,
            resign_threshold=self.resign_threshold,
            max_moves=self.max_moves,
            threads=threads,
            discount=self.discount or None,
            search=self.search,
        )

    def search_options(self, *, gumbel: bool) -> SearchOptions:
        """Those of self-play without its noise, and with or without its Gumbel search."""
        search = self.search or SearchOptions()
        return dataclasses.replace(
            search,
            noise=0,
            gumbel=(search.gumbel or self.gumbel) if gumbel else 0,
            discount=self.discount or None if search.discount is None else search.discount,
        )

    def as_json(self) -> dict[str, Any]:
        """The settings as plain data. The game is only its name."""
        return vars(self) | {"game": str(self.game), "search": to_json(self.search)}

    def save(self, path: Path, *, force: bool = False) -> None:
        """Replaces another configuration, but any other file only with `force`."""
        stored = {"version": FORMAT_VERSION, **self.as_json()}
        if all(getattr(self, name) == getattr(Config, name) for name in _SINCE_VERSION_3):
            stored = {k: x for k, x in stored.items() if k not in _SINCE_VERSION_3} | {"version": 2}
        text = json.dumps(stored, indent=2)
        kind = "the configuration of an experiment"
        write_output(path, f"{text}\n".encode(), kind=kind, is_of_kind=_is_config, force=force)

    @staticmethod
    def read(path: Path, game: GameLike = None) -> Config:
        """The file has only the game's name and runs no code, so pass any but a built-in game."""
        stored = _stored_settings(Path(path))
        name = stored.pop("game")
        if game is None and name not in _core.games():
            raise Error(f"{path}: is of the game {name!r}. Pass that game to Config.read.")
        if (game := as_game(name if game is None else game)) != name:
            raise Error(f"{path}: has game {name}. For {game}, use another folder.")
        try:
            return Config.of(game, **stored | {"search": from_json(stored.get("search"))})
        except (Error, TypeError, RecursionError) as error:
            raise Error(f"{path}: {error}") from error


def _has_own_rule(search: object) -> bool:
    if not isinstance(search, SearchOptions) or search.gumbel:
        return False
    return bool(search.rule or search.uct or search.exploration is not None)


def plain_settings() -> list[dataclasses.Field[Any]]:
    """Those that are a number, a text, or on and off."""
    return [each for each in dataclasses.fields(Config) if each.metadata]


def _stored_settings(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
        if not isinstance(stored, dict) or not isinstance(stored.get("version"), int):
            raise Error("is not the configuration of an experiment")
        if (version := stored.pop("version")) > FORMAT_VERSION:
            raise Error(f"has version {version}, and needs a later Hornbeam")
        if unknown := stored.keys() - {each.name for each in dataclasses.fields(Config)}:
            raise Error(f"there is no setting `{min(unknown)}`")
        if not isinstance(stored.get("game"), str):
            raise Error("names no game")
        return stored
    except (Error, ValueError, RecursionError) as error:
        raise Error(f"{path}: {error}") from error


def stored_game(path: Path) -> str:
    """Its name."""
    return str(_stored_settings(path)["game"])


def best_file(folder: Path) -> Path:
    """The network that plays in an experiment's folder."""
    ours, weights = folder / "best.safetensors", folder / "best.pt"
    return weights if weights.exists() and not ours.exists() else ours


def _is_config(path: Path) -> bool:
    try:
        _stored_settings(path)
    except Error:
        return False
    return True


_VALUES = {"wdl": "wins and losses", "bounded": "value for each player", "returns": "returns"}

_SMALL_GAME: dict[str, Any] = {
    "blocks": 2,
    "channels": 32,
    "games": 150,
    "visits": 32,
    "gumbel": 16,  # With so few visits, PUCT's counts say little more than the priors.
    "window": 15_000,
    "steps": 100,
    "batch": 128,
}

_GAME_DEFAULTS: dict[str, dict[str, Any]] = {
    "connect-four": {
        "blocks": 3,
        "channels": 32,
        "visits": 64,
        "temperature_moves": 12,
        "window": 20_000,
        "steps": 100,
    },
    "chess": {"visits": 64, "gumbel": 16, "max_moves": 400},
    "go": {"fast_visits": 40, "temperature_moves": 12},
    # Drawing every move keeps both choices in the games, so that both afterstates are learnt.
    "pig": {"blocks": 1, "games": 200, "visits": 64, "temperature_moves": 1000, "window": 50_000},
}
