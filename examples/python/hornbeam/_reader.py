"""Finding the members and the settings of a game's class."""

import inspect
import math
import operator
import reprlib
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

from ._core import Error

_ABSENT = object()


class Reader:
    def __init__(self, state: Any) -> None:
        self._class = type(state).__name__
        self._start = state

    def _has(self, name: str) -> bool:
        """It runs no property. None on the class takes a member away; on the object it is false."""
        found = inspect.getattr_static(self._start, name, _ABSENT)
        if found is _ABSENT:
            return hasattr(type(self._start), "__getattr__") and hasattr(self._start, name)
        return found is not None or name in getattr(self._start, "__dict__", ())

    def _setting(self, name: str, kind: type, default: Any, most: float = math.inf) -> Any:
        value = getattr(self._start, name, default)
        words = {str: "a string", bool: "True or False", Real: "a number"}
        is_of_kind = isinstance(value, kind) and value != ""
        if not is_of_kind:
            wanted = words.get(kind, "a whole number")
        elif kind in (str, bool) or 0 <= value <= most:
            return int(value) if kind is Integral else value
        else:
            wanted = f"from 0 to {most}"
        raise Error(f"{self._class}.{name} must be {wanted}, not {reprlib.repr(value)}")

    def _count(self, name: str, default: int, most: int) -> int:
        if (count := self._setting(name, Integral, default)) not in range(1, most + 1):
            raise Error(f"{self._class}.{name} must be from 1 to {most}, not {count}")
        return int(count)

    def _method(self, name: str) -> Callable[..., Any]:
        bound = getattr(self._start, name)
        if not callable(bound):
            raise Error(f"{self._class}.{name} must be a method, not {reprlib.repr(bound)}")
        if inspect.ismethod(bound) and bound.__self__ is self._start:
            return bound.__func__
        return lambda state, *arguments: getattr(state, name)(*arguments)

    def _reader(self, name: str) -> Callable[[Any], Any]:
        """A member without parameters may also be an attribute or a property."""
        is_property = isinstance(inspect.getattr_static(self._start, name, None), property)
        is_method = not is_property and callable(getattr(self._start, name))
        return self._method(name) if is_method else operator.attrgetter(name)

    def _fault(self, member: str, value: object, advice: str) -> Error:
        return Error(f"{self._class}.{member} gave {reprlib.repr(value)}. {advice}")
