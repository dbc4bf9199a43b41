"""Games that other packages install, each named by an entry point in the group `hornbeam.games`."""

from __future__ import annotations

import ctypes
import importlib.machinery
import importlib.util
import os
from typing import TYPE_CHECKING, Any

from . import _core
from ._core import Error

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


def entry_points() -> list[EntryPoint]:
    """They are read each time, so a notebook finds what was installed after it started."""
    from importlib import metadata  # It is slow to import, and most programs never ask.

    return list(metadata.entry_points(group="hornbeam.games"))


def entry_point(name: str) -> EntryPoint | None:
    found = {entry.value: entry for entry in entry_points() if entry.name == name}
    if len(found) > 1:
        raise Error(f"the game {name} is installed as {' and as '.join(found)}. Uninstall one.")
    return next(iter(found.values()), None)


def compiled_game(entry: EntryPoint) -> tuple[Any, bool]:
    """The game of a library that `hornbeam_add_game` has built, and whether it has an encoder."""
    path = _library_of(entry)
    library = _open(path)
    games = _core.packaged_games(ctypes.cast(library.hornbeam_package, ctypes.c_void_p).value)
    by_name = {core.layout()[0]: (core, encodes) for core, encodes in games}
    if entry.name not in by_name:
        raise Error(
            f"{path}: has {', '.join(by_name) or 'no game'}, but its entry point is {entry.name}. "
            "Use the name in the encoder's layout."
        )
    return by_name[entry.name]


def _library_of(entry: EntryPoint) -> str:
    """It is named like an extension module, so that Python can find it, but is never imported."""
    # The package's own file comes first, since a script of the same name would hide it.
    for suffix in importlib.machinery.EXTENSION_SUFFIXES:
        file = entry.module.replace(".", "/") + suffix
        if entry.dist and os.path.isfile(path := str(entry.dist.locate_file(file))):
            return os.path.abspath(path)
    importlib.invalidate_caches()  # After `pip install --editable` it is somewhere else.
    try:
        spec = importlib.util.find_spec(entry.module)
    except ModuleNotFoundError:
        spec = None
    if spec is None or spec.origin is None:
        raise Error(f"the game {entry.name} is installed, but its library {entry.module} is not")
    if spec.origin.endswith(".py"):
        raise Error(f"the entry point {entry.name} needs a class, as in {entry.module}:MyGame")
    return spec.origin


def _open(path: str) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
        read_stamp = library.hornbeam_interface_stamp
    except OSError as error:
        raise Error(f"{path}: cannot be loaded: {error}") from None
    except AttributeError:
        raise Error(f"{path}: has no game. Its source must include package.hpp.") from None
    read_stamp.restype = ctypes.c_char_p
    stamp = read_stamp().decode()
    if stamp != _core.interface_stamp:
        raise Error(
            f"{path}: was built for {stamp}, but this is {_core.interface_stamp}. Build it again "
            "with pip install --force-reinstall --no-cache-dir --no-deps, and the same compiler."
        )
    return library
