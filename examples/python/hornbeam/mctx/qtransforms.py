"""How Q is scaled for selection. The search does that in C++, so these only name a way."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NoReturn

from .._core import Error

QTransform = Callable[..., Any]


def qtransform_by_min_max(tree: Any, node_index: Any, *, min_value: float, max_value: float) -> Any:
    """For PUCT: these two values become 0 and 1. Give them with `functools.partial`."""
    _refuse_call()


def qtransform_by_parent_and_siblings(tree: Any, node_index: Any, *, epsilon: float = 1e-8) -> Any:
    """For PUCT: the least and the greatest value of a node and its tried actions become 0 and 1."""
    _refuse_call()


def qtransform_completed_by_mix_value(
    tree: Any,
    node_index: Any,
    *,
    value_scale: float = 0.1,
    maxvisit_init: float = 50.0,
    rescale_values: bool = True,
    use_mixed_value: bool = True,
    epsilon: float = 1e-8,
) -> Any:
    """For Gumbel search: the paper's sigma, with c_scale and c_visit. The rest cannot change."""
    _refuse_call()


def _refuse_call() -> NoReturn:
    raise Error("a qtransform cannot be called. Pass it to a policy, or a functools.partial of it.")


def settings_of(given: QTransform, *possible: QTransform) -> dict[str, Any]:
    """All keywords of one of the possible, or of mctx's function of that name, or of a partial."""
    keywords: dict[str, Any] = {}
    while isinstance(given, functools.partial) and not given.args:
        keywords = given.keywords | keywords
        given = given.func
    name = getattr(given, "__name__", repr(given))
    module = str(getattr(given, "__module__", ""))
    ours = next((each for each in possible if each.__name__ == name), None)
    if ours is None or not (given is ours or module.startswith("mctx.")):
        names = " or ".join(each.__name__ for each in possible)
        raise Error(f"qtransform cannot be {name}. This policy takes only {names}.")
    try:
        arguments = inspect.signature(ours).bind(None, None, **keywords)
    except TypeError as error:
        raise Error(f"qtransform {name}: {error}") from None
    arguments.apply_defaults()
    return arguments.kwargs
