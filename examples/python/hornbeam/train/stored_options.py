"""Search options as JSON. Reading makes only the classes of `hornbeam.options`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from .. import options
from .._core import Error

_CLASSES = {name: x for name, x in vars(options).items() if dataclasses.is_dataclass(x)}


def to_json(value: Any) -> Any:
    """An object has its `type`, and the fields that differ from their defaults."""
    if type(value) in _CLASSES.values():
        usual = vars(type(value)())
        changed = {name: to_json(x) for name, x in vars(value).items() if x != usual[name]}
        return {"type": type(value).__name__, **changed}
    if isinstance(value, Mapping):
        return {name: float(number) for name, number in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [float(number) for number in value]
    return value.item() if hasattr(value, "item") else value  # NumPy's numbers have it.


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(value)
    if not isinstance(value, dict) or "type" not in value:
        return value
    fields = {name: from_json(x) for name, x in value.items()}
    kind: Any = _CLASSES.get(name := str(fields.pop("type")))
    if kind is None:
        raise Error(f"search options have no type `{name}`")
    if unknown := fields.keys() - vars(kind()).keys():
        raise Error(f"{name} has no option `{min(unknown)}`")
    return kind(**fields)
