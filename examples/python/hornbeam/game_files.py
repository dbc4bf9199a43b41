"""Finding a game by a line of text, as a command must."""

from __future__ import annotations

import hashlib
import importlib
import importlib.util
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from ._core import Error
from .game import Game, as_game

_PREFIX = "_hornbeam_file_"


def import_game(text: str) -> str:
    """The game that `hornbeam-train` would take this text for. It runs the code that it names.

    That is a game's name, `file.py:Class`, `module:Class`, `open_spiel:pig(players=3)` or
    `gymnasium:CartPole-v1`. In place of a class, the name of an object or of a `Game` will do.
    """
    kind, _, rest = text.partition(":")
    if kind in ("open_spiel", "gymnasium") and rest:
        return as_game(getattr(sys.modules[__package__], kind)(rest))
    place, _, name = text.rpartition(":")
    if _is_file(text):
        raise Error(f"{text}: say which class is the game, as in {text}:MyGame")
    if not place:
        return as_game(text)
    module = module_at(place)
    if not hasattr(module, name):
        own = [n for n, x in vars(module).items() if isinstance(x, type) and hasattr(x, "play")]
        raise Error(f"{place}: has no `{name}`" + (f", but has {', '.join(own)}" if own else ""))
    game = as_game(getattr(module, name))
    # Another process cannot import a file by its module's name.
    if _is_file(place) and isinstance(game, Game):
        game._recipe = (import_game, (f"{Path(place).resolve()}:{name}",))
    return game


def module_at(place: str) -> ModuleType:
    """`place` is a file or the name of a module."""
    return run_file(Path(place)) if _is_file(place) else _import(place)


def files_run() -> list[str]:
    """Those of `run_file`, which no other process can import by name."""
    modules = list(sys.modules.items())
    return [str(module.__file__) for name, module in modules if name.startswith(_PREFIX)]


def _is_file(place: str) -> bool:
    return place.lower().endswith(".py")


def _import(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise Error(f"there is no module {name}. For a file, write {name}.py.") from None


def run_file(path: Path) -> ModuleType:
    """Once in a process. As for a script, the modules beside it can be imported."""
    if not path.is_file():
        raise Error(f"{path}: there is no such file")
    path = path.resolve()
    name = f"{_PREFIX}{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(path)))
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        sys.path.append(str(path.parent))
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
