"""From a policy's keywords to the constants of the search."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._core import Error

_LARGE = 1e15
_RANGES = {
    "dirichlet_fraction": (0, 1),
    "dirichlet_alpha": (1e-15, _LARGE),
    "pb_c_init": (0, _LARGE),
    "pb_c_base": (1e-15, _LARGE),
    "temperature": (0, math.inf),
    "gumbel_scale": (0, _LARGE),
    "epsilon": (1e-15, _LARGE),
    "min_value": (-_LARGE, _LARGE),
    "max_value": (-_LARGE, _LARGE),
    "value_scale": (0, _LARGE),
    "maxvisit_init": (0, _LARGE),
}


def checked(given: Mapping[str, Any]) -> dict[str, float]:
    numbers = {}
    for name, value in given.items():
        try:
            numbers[name] = float(value)
        except (TypeError, ValueError):
            raise Error(f"{name} must be one number, not {value!r}") from None
        least, most = _RANGES[name]
        if not least <= numbers[name] <= most:
            raise Error(f"{name} must be from {least:g} to {most:g}, not {numbers[name]}")
    return numbers


@dataclass(frozen=True)
class Rule:
    """As C++ reads it."""

    c_init: float = 0
    c_base: float = 1
    c_factor: float = 1
    untried: float = 0
    by_siblings: bool = False
    least_spread: float = 1e-8
    considered: int = 0
    c_visit: float = 0
    c_scale: float = 0


def gumbel_rule(numbers: Mapping[str, float], considered: int) -> Rule:
    c_visit, c_scale = numbers["maxvisit_init"], numbers["value_scale"]
    return Rule(considered=considered, c_visit=c_visit, c_scale=c_scale)


def puct_rule(numbers: Mapping[str, float]) -> Rule:
    c_init, c_base = numbers["pb_c_init"], numbers["pb_c_base"]
    if "epsilon" in numbers:
        return Rule(c_init, c_base, by_siblings=True, least_spread=numbers["epsilon"])
    least, most = numbers["min_value"], numbers["max_value"]
    if most <= least:
        raise Error(f"max_value must be above min_value, but they are {most} and {least}")
    # To divide Q by the range is to multiply the exploration by it.
    return Rule(c_init * (most - least), c_base, c_factor=most - least, untried=least)
