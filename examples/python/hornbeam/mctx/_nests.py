"""Takes a nest of arrays apart, and makes another of its form."""

import copy
import dataclasses
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._core import Error
from ._frameworks import is_jax, is_tensor
from .outputs import Array

# Makes a nest from the next arrays.
Builder = Callable[[Iterator[Array]], Any]


def flatten(nest: Any, path: str, arrays: dict[str, Array]) -> Builder:
    """Adds the arrays to `arrays`, each by a path such as `embedding['board']`."""
    if nest is None:
        return lambda _: None
    if isinstance(nest, np.ndarray | np.generic) or is_jax(nest) or is_tensor(nest):
        arrays[path] = nest
        return next
    parts, join = _split(nest, path)
    builders = [flatten(part, path + step, arrays) for step, part in parts.items()]
    return lambda new: join([build(new) for build in builders])


def _split(nest: Any, path: str) -> tuple[dict[str, Any], Callable[[list[Any]], Any]]:
    """The parts by the steps that lead to them, and how to join others like them."""
    kind = type(nest)
    if kind in (tuple, list):
        return {f"[{i}]": part for i, part in enumerate(nest)}, kind
    if isinstance(nest, tuple) and hasattr(nest, "_fields"):
        return {f".{name}": getattr(nest, name) for name in nest._fields}, kind._make
    if isinstance(nest, dict):
        parts = {f"[{key!r}]": part for key, part in nest.items()}
        return parts, _setter(nest, list(nest), kind.__setitem__)
    # Before data classes, since one that JAX knows may have fields that are not data.
    jax = sys.modules.get("jax")
    if jax and not jax.tree_util.all_leaves([nest]):
        leaves, form = jax.tree_util.tree_flatten_with_path(nest)
        return {jax.tree_util.keystr(steps): leaf for steps, leaf in leaves}, form.unflatten
    if dataclasses.is_dataclass(nest):
        names = [field.name for field in dataclasses.fields(nest)]
        parts = {f".{name}": getattr(nest, name) for name in names}
        return parts, _setter(nest, names, object.__setattr__)
    raise Error(f"{path} is of type {kind.__name__}, and not an array or a nest of arrays")


def _setter(
    nest: Any, keys: list[Any], put: Callable[[Any, Any, Any], None]
) -> Callable[[list[Any]], Any]:
    def join(parts: list[Any]) -> Any:
        new = copy.copy(nest)
        for key, part in zip(keys, parts, strict=True):
            put(new, key, part)
        return new

    return join
