"""A search within `jax.jit`: JAX runs the loop and the model, and calls back for each simulation.

A ticket names the searches. Each callback passes it to the next, which also keeps them in order.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.experimental import io_callback

from .._core import Error
from ._jax import Jax
from ._model import Model
from ._searches import Searches, Shape, Start
from .outputs import Array, GumbelMuZeroExtraData, PolicyOutput, SearchSummary, Tree

_running: dict[int, Searches] = {}
_tickets = itertools.count()


def run(model: Model, shape: Shape, start: Start, keys: Array, loop_fn: Any) -> PolicyOutput:
    def simulate(done: Array, state: Any) -> Any:
        (ticket, parents, moves), tables = state
        for embeddings, kept in zip(model.embeddings, tables, strict=True):
            embeddings.tables = kept
        outputs = [
            model.expand(step, keys[done + 1], parents[step], moves[step], done + 1)
            for step in range(len(model.sources))
        ]
        following = _call(partial(_advance, shape), requests, ticket, done, outputs)
        return following, [embeddings.tables for embeddings in model.embeddings]

    for embeddings in model.embeddings:
        embeddings.framework = Jax()  # They may have begun as NumPy's constants.
    steps = jax.ShapeDtypeStruct((len(model.sources), shape.searches), np.int32)
    requests = (jax.ShapeDtypeStruct((), np.int32), steps, steps)
    first = _call(partial(_begin, shape), requests, start), [e.tables for e in model.embeddings]
    (ticket, _, _), _ = (loop_fn or jax.lax.fori_loop)(0, shape.simulations, simulate, first)
    output: PolicyOutput = _call(_finish, _form_of_output(shape), ticket)
    return output


def _call(function: Callable[..., Any], form: Any, *arguments: Any) -> Any:
    return io_callback(function, form, *jax.lax.stop_gradient(arguments))


def _form_of_output(shape: Shape) -> PolicyOutput:
    row = jax.ShapeDtypeStruct((shape.searches,), np.float32)
    table = jax.ShapeDtypeStruct((shape.searches, shape.actions), np.float32)
    extra = GumbelMuZeroExtraData(table) if shape.considered else None
    tree = Tree(SearchSummary(table, table, row, table), extra)
    return PolicyOutput(jax.ShapeDtypeStruct(row.shape, np.int32), table, tree)


def _begin(shape: Shape, start: Start) -> tuple[Array, Array, Array]:
    searches = Searches(shape, start)
    parents, moves, _ = searches.gather()
    ticket = next(_tickets) % 2**31
    _running[ticket] = searches
    return np.int32(ticket), parents, moves


def _advance(shape: Shape, ticket: Array, done: Array, outputs: Any) -> tuple[Array, Array, Array]:
    number = int(np.asarray(ticket))
    searches = _running.pop(number)  # So that an error leaves nothing behind.
    if searches.simulations_done != np.asarray(done):
        raise Error("under vmap, rng_key or the root's logits must be mapped too")
    searches.apply(outputs)
    if searches.simulations_done < shape.simulations:
        parents, moves, _ = searches.gather()
    else:
        parents = moves = np.zeros((len(shape.sources), shape.searches), np.int32)
    _running[number] = searches
    return np.int32(number), parents, moves


def _finish(ticket: Array) -> PolicyOutput:
    return _running.pop(int(np.asarray(ticket))).finish()
