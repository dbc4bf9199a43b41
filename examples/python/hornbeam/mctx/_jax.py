"""JAX's arrays and keys. Each step is one compiled call, since a dispatch is what costs."""

from numbers import Integral
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from .._core import Error
from ._draws import Draws
from .outputs import Array


def _tables(roots: list[Array], nodes: int) -> list[Array]:
    return [jax.numpy.broadcast_to(root, (nodes, *root.shape)) for root in roots]


def _put(tables: list[Array], node: Array, arrays: list[Array]) -> list[Array]:
    pairs = zip(tables, arrays, strict=True)
    return [t.at[node].set(a if a.dtype == t.dtype else a.astype(t.dtype)) for t, a in pairs]


def _take(tables: list[Array], nodes: Array, moves: Array) -> tuple[list[Array], Array]:
    return [table[nodes, np.arange(len(nodes))] for table in tables], moves


class Jax:
    tables = staticmethod(jax.jit(_tables, static_argnums=1))
    put = staticmethod(jax.jit(_put, donate_argnums=0))
    take = staticmethod(jax.jit(_take))

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return jax.device_put(array)


def is_traced(*nests: Any) -> bool:
    return any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree_util.tree_leaves(nests))


def _draw(key: Any, alpha: Any, shape: tuple[int, int], nodes: int, for_puct: bool) -> Draws:
    """Splits the key where mctx does, so that one key gives both libraries the same draws."""
    if for_puct:
        gumbel_key, noise_key, chain = jax.random.split(key, 3)
    else:
        chain, gumbel_key = jax.random.split(key)
    noise = jax.numpy.zeros(shape)
    if alpha is not None:
        noise = jax.random.dirichlet(noise_key, jax.numpy.full(shape[1], alpha), shape[:1])

    def link(chain: Any, _: None) -> tuple[Any, Any]:
        keys = jax.random.split(chain, 3)
        return keys[0], keys[2]

    keys = jax.numpy.concatenate([key[None], jax.lax.scan(link, chain, length=nodes - 1)[1]])
    return Draws(jax.random.gumbel(gumbel_key, shape, np.float32), noise, keys)


_compiled_draw = jax.jit(_draw, static_argnums=(2, 3, 4))


def draw(key: Any, shape: tuple[int, int], nodes: int, alpha: Any) -> Draws:
    if isinstance(key, Integral):
        key = jax.random.PRNGKey(key)
    is_typed = jax.dtypes.issubdtype(key.dtype, jax.dtypes.prng_key)
    if key.ndim != (0 if is_typed else 1) or not (is_typed or key.dtype == np.uint32):
        raise Error(
            f"rng_key must be one key, not an array of {key.dtype} of the shape {key.shape}"
        )
    noisy = alpha if is_traced(alpha) or alpha else None
    draws: Draws = _compiled_draw(key, noisy, shape, nodes, alpha is not None)
    return draws
