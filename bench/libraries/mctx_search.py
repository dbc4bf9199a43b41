"""Connect Four in JAX, searched by mctx with the rule that Hornbeam has by default."""
# mypy: disable-error-code="import-not-found"

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np

Array = Any
ROWS, COLUMNS = 6, 7
FPU_REDUCTION = 0.25
ILLEGAL = -1e9


def lines_of_four() -> Array:
    """[cell, line]"""
    lines = [
        [(row + i * up) * COLUMNS + column + i * across for i in range(4)]
        for row in range(ROWS)
        for column in range(COLUMNS)
        for up, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        if row + 3 * up < ROWS and 0 <= column + 3 * across < COLUMNS
    ]
    return np.eye(ROWS * COLUMNS, dtype=np.float32)[lines].sum(axis=1).T


def judge(weights: Array | None, boards: Array) -> tuple[Array, Array]:
    """Logits and values. A board is [row, column]: 1 for the mover's discs, -1 for the other's."""
    if weights is None:
        outputs = jnp.zeros((len(boards), COLUMNS + 1))
    else:
        planes = jnp.stack([boards == 1, boards == -1, jnp.ones_like(boards, bool)], axis=1)
        outputs = planes.reshape(len(boards), -1).astype(jnp.float32) @ weights
    return jnp.where(boards[:, -1] == 0, outputs[:, :-1], ILLEGAL), jnp.tanh(outputs[:, -1])


def play(weights: Array | None, _key: Array, columns: Array, boards: Array) -> tuple[Any, Array]:
    heights = (boards != 0).sum(axis=1, keepdims=True)
    disc = (heights == jnp.arange(ROWS)[:, None]) & (jnp.arange(COLUMNS) == columns[:, None, None])
    boards = boards + disc
    own = (boards == 1).reshape(len(boards), -1).astype(jnp.float32)
    won = (own @ lines_of_four()).max(axis=1) == 4
    over = won | (boards[:, -1] != 0).all(axis=1)
    logits, values = judge(weights, -boards)
    step = mctx.RecurrentFnOutput(
        reward=won.astype(jnp.float32),
        discount=jnp.where(over, 0.0, -1.0),
        prior_logits=logits,
        value=values,
    )
    return step, -boards


def with_first_play_urgency(tree: Any, node: Array) -> Array:
    logits = tree.children_prior_logits[node]
    visited = tree.children_visits[node] > 0
    tried = jnp.sum(jax.nn.softmax(logits) * visited)
    untried = tree.node_values[node] - FPU_REDUCTION * jnp.sqrt(tried)
    return jnp.where(visited, tree.qvalues(node), jnp.where(logits > ILLEGAL, untried, ILLEGAL))


def searcher(weights: Array | None, visits: int, batch: int) -> Callable[[Array], Array]:
    """A function from boards to their root moves' visits, compiled for `batch` boards at once."""

    def search(boards: Array) -> Array:
        logits, values = judge(weights, boards)
        return mctx.muzero_policy(
            weights,
            jax.random.key(0),
            mctx.RootFnOutput(prior_logits=logits, value=values, embedding=boards),
            play,
            num_simulations=visits - 1,
            invalid_actions=boards[:, -1] != 0,
            qtransform=with_first_play_urgency,
            dirichlet_fraction=0.0,
        ).search_tree.children_visits[:, 0]

    compiled = jax.jit(search)
    return lambda boards: np.concatenate(
        [compiled(boards[first : first + batch]) for first in range(0, len(boards), batch)]
    )
