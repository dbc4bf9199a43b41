"""All that is random in a call."""

import sys
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._core import Error
from ._frameworks import is_jax
from .outputs import Array


class Draws(NamedTuple):
    gumbel: Array
    dirichlet: Array
    keys: Sequence[Any]
    """By the node that a call of the model makes."""


def draw(key: Any, shape: tuple[int, int], nodes: int, alpha: Any, for_jax: bool) -> Draws:
    """`alpha` is None for Gumbel search, and 0 where PUCT has no noise."""
    is_seed = isinstance(key, Integral) and 0 <= int(key) < 2**63
    is_raw_key = isinstance(key, np.ndarray) and key.dtype == np.uint32 and "jax" in sys.modules
    if is_jax(key) or is_raw_key or (is_seed and for_jax):
        from . import _jax

        return _jax.draw(key, shape, nodes, alpha)
    torch = sys.modules.get("torch")
    if is_seed:
        generator = np.random.default_rng(int(key))
        keys = generator.choice(2**31, nodes, replace=False).tolist()
    elif isinstance(key, np.random.Generator):
        generator, keys = key, [key] * nodes
    elif torch and isinstance(key, torch.Generator):
        seed = torch.randint(2**62, (), generator=key, device=key.device)
        generator, keys = np.random.default_rng(int(seed)), [key] * nodes
    else:
        raise Error(
            "rng_key must be a JAX key, a seed of at least 0, or a Generator of NumPy or PyTorch, "
            f"not {key!r}"
        )
    noise = generator.dirichlet([float(alpha)] * shape[1], shape[0]) if alpha else np.zeros(shape)
    return Draws(generator.gumbel(size=shape), noise, keys)
