"""How the object of a game written in Python is copied, and what a copy takes."""

import copy
import gc
import inspect
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__new__")
_SHARED = (type, ModuleType, FunctionType, BuiltinFunctionType)
_MOST_PARTS = 100_000


def copier(state: object) -> Callable[[Any], Any] | None:
    """None where the module's own quick `deepcopy` will do."""
    kind = type(state)
    # The `copy` that comes from `list` or `dict` is shallow.
    if inspect.isfunction(own := getattr(kind, "copy", None)):
        return own
    has_hook = any(getattr(kind, name, None) is not getattr(object, name, None) for name in _HOOKS)
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    return copy.deepcopy if has_hook or has_slots or not hasattr(state, "__dict__") else None


def bytes_apart(state: object, duplicate: object) -> int:
    """The size of what the two do not share."""
    shared = _parts(state)
    return sum(sys.getsizeof(part) for key, part in _parts(duplicate).items() if key not in shared)


def _parts(whole: object) -> dict[int, object]:
    parts: dict[int, object] = {}
    waiting = [whole]
    while waiting and len(parts) < _MOST_PARTS:
        part = waiting.pop()
        if id(part) not in parts and not isinstance(part, _SHARED):
            parts[id(part)] = part
            waiting += gc.get_referents(part)
    return parts
