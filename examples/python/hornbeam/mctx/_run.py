"""One call of a policy, from its arguments to its output."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arrays import require_positive
from .._core import Error
from ._draws import draw
from ._frameworks import framework_of, is_jax, to_numpy
from ._model import Model, require_shape
from ._nests import flatten
from ._searches import Searches, Shape, Start
from ._settings import checked
from .outputs import Array, PolicyOutput, RecurrentFn


class Limits(NamedTuple):
    simulations: int
    invalid: Array | None
    max_depth: int | None
    considered: int = 0
    """0 for PUCT."""


def run(
    params: Any,
    key: Any,
    root: Any,
    functions: Sequence[RecurrentFn],
    limits: Limits,
    numbers: Mapping[str, Any],
    loop_fn: Any,
) -> PolicyOutput:
    depth = limits.simulations if limits.max_depth is None else limits.max_depth
    require_positive(num_simulations=limits.simulations, max_depth=depth)
    simulations = int(limits.simulations)
    # JAX's numbers may not be known yet. They are checked when the search begins.
    known = checked({name: number for name, number in numbers.items() if not is_jax(number)})
    model = Model(params, functions, root, simulations + 1)
    size = (model.rows, model.widths[0])
    invalid = _mask(limits.invalid, size)
    alpha = 0 if known.get("dirichlet_fraction") == 0 else numbers.get("dirichlet_alpha")
    for_jax = any(map(is_jax, [model.logits, *model.embeddings[0].tables]))
    draws = draw(key, size, simulations + 1, alpha, for_jax)
    if len(functions) == 2:
        model.find_afterstates(draws.keys[0], invalid.argmin(axis=1).astype(np.int32))
    outcomes = sum(model.widths[1:])
    shape = Shape(model.sources, *size, outcomes, simulations, int(depth), limits.considered)
    start = Start(model.logits, model.value, invalid, {**numbers, **known}, *draws[:2])
    if is_jax(draws.keys):
        from . import _jax, _traced

        if loop_fn is not None or _jax.is_traced(params, start, model.embeddings[0].tables):
            return _traced.run(model, shape, start, draws.keys, loop_fn)
    elif loop_fn is not None:
        raise Error("loop_fn is only for a model and a key of JAX")
    return _like(model.logits, _simulate(model, shape, start, draws.keys))


def _mask(invalid: Array | None, size: tuple[int, int]) -> Array:
    if invalid is None:
        return np.zeros(size, bool)
    mask = invalid if is_jax(invalid) else to_numpy(invalid, "invalid_actions")
    require_shape("invalid_actions", mask.shape, size)
    return mask


def _simulate(model: Model, shape: Shape, start: Start, keys: Sequence[Any]) -> PolicyOutput:
    searches = Searches(shape, start)
    for node, key in enumerate(keys):
        if node == 0:
            continue
        steps = enumerate(zip(*searches.gather(), strict=True))
        searches.apply(
            [
                model.expand(step, key, parents, moves, node) if wanted.any() else None
                for step, (parents, moves, wanted) in steps
            ]
        )
    return searches.finish()


def _like(logits: Array, output: PolicyOutput) -> PolicyOutput:
    arrays: dict[str, Array] = {}
    build = flatten(output, "", arrays)
    converted: PolicyOutput = build(map(framework_of([logits]).from_numpy, arrays.values()))
    return converted
