"""Copying a Gymnasium environment cheaply, and refusing one whose copy would mislead."""

from __future__ import annotations

import copy
import functools
import gc
import random
from collections.abc import Iterator
from types import CellType, FunctionType, ModuleType
from typing import Any

import gymnasium
import numpy as np

from .._core import Error
from ._draws import GENERATOR

_ATOMS = frozenset({bool, int, float, str, bytes, type(None), np.float32, np.float64, np.int64})
_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__new__")
_GENERATORS = (np.random.Generator, np.random.BitGenerator, np.random.RandomState, random.Random)
# These change nothing of an episode, and a copy must not draw or record one.
_ONLY_WATCH = frozenset(
    getattr(gymnasium.wrappers, name)
    for name in (
        "HumanRendering",
        "OrderEnforcing",
        "PassiveEnvChecker",
        "RecordEpisodeStatistics",
        "RecordVideo",
        "RenderCollection",
    )
)


def layers(env: Any) -> Iterator[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    yield env
    if isinstance(env, gymnasium.Wrapper):
        yield from layers(env.env)


def quick_copy(env: Any, constants: dict[int, Any]) -> Any:
    """Of what `detached` has returned. It shares `constants`, which are listed by their `id`."""
    return _copy(env, dict(constants))


def constants_of(env: Any) -> dict[int, Any]:
    parts = [GENERATOR, *_tables(env)]
    for layer in layers(env):
        for name, part in vars(layer).items():
            if isinstance(part, gymnasium.Space) or name in ("spec", "_cached_spec", "metadata"):
                parts.append(part)
        parts.append(getattr(layer, "_saved_kwargs", None))
    return {id(part): part for part in parts}


def detached(env: Any, name: str) -> Any:
    """A copy that has no random generator of its own, and does not render."""
    for layer in layers(env):
        if isinstance(layer, gymnasium.utils.EzPickle) and not hasattr(layer, "__deepcopy__"):
            raise _refusal(name, f"{type(layer).__name__} is an EzPickle, so a copy is built anew")
    memo = {id(table): table for table in _tables(env)}
    for part in _parts(env):
        if isinstance(part, np.random.Generator):
            memo[id(part)] = GENERATOR
        elif type(part).__module__.startswith("pygame"):
            memo[id(part)] = None
    try:
        twin = _copy(env, memo)
    except Exception as error:
        raise _refusal(name, f"{type(error).__name__}: {error}") from error
    _require_faithful(env, twin, name)
    if twin.unwrapped.render_mode == "human":
        twin.unwrapped.render_mode = None
    for part in _parts(twin):
        if isinstance(part, gymnasium.Space) or part is twin.unwrapped:
            vars(part).update(_np_random=GENERATOR, _np_random_seed=-1)  # Or it makes its own.
    if kept := [part for part in _parts(twin) if isinstance(part, _GENERATORS)]:
        raise Error(
            f"{name} keeps a {type(kept[0]).__name__}, so a copy would know its future. Let it "
            "draw from `self.np_random`."
        )
    return twin


def _refusal(name: str, cause: str) -> Error:
    return Error(
        f"{name} cannot be copied: {cause}. Give it a `__deepcopy__` that keeps its state."
    )


def _tables(env: Any) -> list[Any]:
    """The transitions of the toy text environments, which take far longer to copy than to use."""
    bare = env.unwrapped
    is_toy = type(bare).__module__.startswith("gymnasium.envs.toy_text.")
    return [bare.P] if is_toy and hasattr(bare, "P") else []


def _copy(layer: Any, memo: dict[int, Any]) -> Any:
    kind: type = type(layer)
    if isinstance(layer, gymnasium.Wrapper):
        inner = _copy(layer.env, memo)
        if kind in _ONLY_WATCH:
            memo[id(layer)] = inner
            return inner
    if not _is_plain(kind):
        own = copy.deepcopy(layer, memo)
        if own is layer:
            raise TypeError(f"a copy of {kind.__name__} is the original")
        own.unwrapped._np_random = GENERATOR  # Its hook may have left the generator out.
        return own
    twin: Any = object.__new__(kind)
    memo[id(layer)] = twin
    twin.__dict__ = fields = vars(layer).copy()
    for name, part in fields.items():
        if type(part) in _ATOMS:
            continue
        if id(part) in memo:
            fields[name] = memo[id(part)]
        elif isinstance(part, FunctionType):
            fields[name] = _rebound(part, memo)
        else:
            fields[name] = copy.deepcopy(part, memo)
    return twin


def _rebound(function: FunctionType, memo: dict[int, Any]) -> FunctionType:
    """Many wrappers keep a closure over their environment, which `deepcopy` would share."""
    cells = function.__closure__ or ()
    if not any(id(cell.cell_contents) in memo for cell in cells):
        return function
    closure = tuple(
        CellType(memo[id(cell.cell_contents)]) if id(cell.cell_contents) in memo else cell
        for cell in cells
    )
    twin = FunctionType(
        function.__code__, function.__globals__, function.__name__, function.__defaults__, closure
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


@functools.cache
def _is_plain(kind: type) -> bool:
    has_hook = any(getattr(kind, name, None) is not getattr(object, name, None) for name in _HOOKS)
    return not has_hook and not any(vars(base).get("__slots__") for base in kind.__mro__)


def _parts(env: Any) -> Iterator[Any]:
    """All that can be reached from it, also through closures, but not through globals."""
    seen = {id(part): part for part in [GENERATOR, *_tables(env)]}
    waiting = [env]
    while waiting:
        part = waiting.pop()
        if type(part) in _ATOMS or id(part) in seen or isinstance(part, type | ModuleType):
            continue
        seen[id(part)] = part
        yield part
        is_function = isinstance(part, FunctionType)
        waiting += [part.__closure__, part.__defaults__] if is_function else gc.get_referents(part)


def _require_faithful(env: Any, twin: Any, name: str) -> None:
    originals = {id(layer) for layer in layers(env)}
    if any(id(part) in originals for part in _parts(twin)):
        raise _refusal(name, "a copy still refers to the original, as through a function")
    kept = [layer for layer in layers(env) if type(layer) not in _ONLY_WATCH]
    copies = [layer for layer in layers(twin) if type(layer) not in _ONLY_WATCH]
    for layer, copied in zip(kept, copies, strict=True):
        for field, part in vars(layer).items():
            is_data = type(part) in _ATOMS or isinstance(part, np.ndarray) and part.dtype != object
            if is_data and part is not None and not _same(part, getattr(copied, field, None)):
                raise _refusal(name, f"a copy has another `{field}`")


def _same(part: Any, other: Any) -> bool:
    """By the bytes, so that NaN equals itself."""
    return part is other or np.asarray(part).tobytes() == np.asarray(other).tobytes()
