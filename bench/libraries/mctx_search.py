"""Connect Four from pgx, searched by mctx, and the small networks that both sides get."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx

Array = Any
Network = Callable[[Array], tuple[Array, Array]]
"""From pgx's observations, [row, y, x, player], to logits and values."""

ROWS, COLUMNS = 6, 7
ILLEGAL = -1e9
ENVIRONMENT = pgx.make("connect_four")


def _weights(*shapes: tuple[int, ...]) -> list[Array]:
    generator = np.random.default_rng(0)
    scales = [np.prod(shape[:-1]) ** -0.5 for shape in shapes]
    return [jnp.float32(generator.normal(0, x, s)) for x, s in zip(scales, shapes, strict=True)]


def _heads(outputs: Array) -> tuple[Array, Array]:
    return outputs[:, :COLUMNS], jnp.tanh(outputs[:, COLUMNS])


def dense_network(width: int) -> Network:
    """Two hidden layers."""
    *hidden, last = _weights((2 * ROWS * COLUMNS, width), (width, width), (width, COLUMNS + 1))

    def network(observations: Array) -> tuple[Array, Array]:
        x = jnp.float32(observations).reshape(len(observations), -1)
        for layer in hidden:
            x = jax.nn.relu(x @ layer)
        return _heads(x @ last)

    return network


def convolutional_network(channels: int) -> Network:
    """Two layers of 3 by 3."""
    kernels = [(3, 3, 2, channels), (3, 3, channels, channels)]
    *hidden, last = _weights(*kernels, (ROWS * COLUMNS * channels, COLUMNS + 1))
    order = ("NHWC", "HWIO", "NHWC")

    def network(observations: Array) -> tuple[Array, Array]:
        x = jnp.float32(observations)
        for kernel in hidden:
            x = jax.lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=order)
            x = jax.nn.relu(x)
        return _heads(x.reshape(len(x), -1) @ last)

    return network


def for_hornbeam(network: Network) -> Callable[[Array, Array], tuple[Array, Array]]:
    """Hornbeam's planes come first, and their rows count from the bottom."""
    compiled = jax.jit(lambda planes: network(planes[:, :2, ::-1].transpose(0, 2, 3, 1)))
    return lambda planes, _globals: compiled(planes)


def states_after(games: Sequence[Sequence[int]]) -> Array:
    states = jax.vmap(ENVIRONMENT.init)(jax.random.split(jax.random.key(0), len(games)))
    step = jax.jit(jax.vmap(ENVIRONMENT.step))
    for columns in jnp.array(games).T:
        states = step(states, columns)
    return states


def _judge(network: Network, states: Array) -> tuple[Array, Array]:
    logits, values = network(states.observation)
    return jnp.where(states.legal_action_mask, logits, ILLEGAL), values * ~states.terminated


def _play(network: Network, _: None, _key: Array, moves: Array, states: Array) -> tuple[Any, Array]:
    after = jax.vmap(ENVIRONMENT.step)(states, moves)
    logits, values = _judge(network, after)
    step = mctx.RecurrentFnOutput(
        reward=after.rewards[jnp.arange(len(moves)), states.current_player],
        discount=jnp.where(after.terminated, 0.0, -1.0),
        prior_logits=logits,
        value=values,
    )
    return step, after


def searcher(
    network: Network, gumbel: bool, simulations: int, states: Array, batch: int
) -> Callable[[], Array]:
    """A function that gives the visits of the roots' moves. It searches `batch` roots at once."""
    if gumbel:
        policy = partial(mctx.gumbel_muzero_policy, gumbel_scale=0.0)
    else:  # Its values are from -1 to 1 already, and this is the cheapest of its transforms.
        bounds = partial(mctx.qtransform_by_min_max, min_value=-1.0, max_value=1.0)
        policy = partial(mctx.muzero_policy, dirichlet_fraction=0.0, qtransform=bounds)

    def search(roots: Array) -> Array:
        logits, values = _judge(network, roots)
        return policy(
            None,
            jax.random.key(0),
            mctx.RootFnOutput(prior_logits=logits, value=values, embedding=roots),
            partial(_play, network),
            num_simulations=simulations,
            invalid_actions=~roots.legal_action_mask,
        ).search_tree.children_visits[:, 0]

    compiled = jax.jit(search)
    firsts = range(0, len(states.terminated), batch)
    parts = [jax.tree.map(lambda x, i=first: x[i : i + batch], states) for first in firsts]
    return lambda: np.concatenate([compiled(part) for part in parts])
