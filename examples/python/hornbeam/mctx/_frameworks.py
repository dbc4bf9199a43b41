"""The arrays of NumPy, PyTorch and JAX, of which the last two are used only if the caller does."""

import sys
from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .._core import Error
from .outputs import Array


def is_jax(array: object) -> bool:
    return isinstance(array, getattr(sys.modules.get("jax"), "Array", ()))


def is_tensor(array: object) -> bool:
    return isinstance(array, getattr(sys.modules.get("torch"), "Tensor", ()))


def to_numpy(array: Array, name: str) -> NDArray[Any]:
    if is_tensor(array):
        array = array.detach().cpu().float()
    try:
        return np.asarray(array, np.float32, order="C")
    except (TypeError, ValueError) as error:
        raise Error(f"{name} is not an array of numbers: {error}") from None


class Framework(Protocol):
    """A table holds one array of an embedding for all nodes, as [nodes, B, ...]."""

    def from_numpy(self, array: NDArray[Any]) -> Array: ...

    def tables(self, roots: list[Array], nodes: int) -> list[Array]:
        """With the roots as node 0."""

    def put(self, tables: list[Array], node: int, arrays: list[Array]) -> list[Array]:
        """Returns the tables, of which the old ones must not be used again."""

    def take(self, tables: list[Array], nodes: Array, moves: Array) -> tuple[list[Array], Array]:
        """The row of one node for each search, and the moves as an array of this kind."""


class NumPy:
    def from_numpy(self, array: NDArray[Any]) -> Array:
        return array

    def tables(self, roots: list[Array], nodes: int) -> list[Array]:
        return self.put([np.empty((nodes, *root.shape), root.dtype) for root in roots], 0, roots)

    def put(self, tables: list[Array], node: int, arrays: list[Array]) -> list[Array]:
        for table, array in zip(tables, arrays, strict=True):
            table[node] = array.detach().cpu().numpy() if is_tensor(array) else array
        return tables

    def take(self, tables: list[Array], nodes: Array, moves: Array) -> tuple[list[Array], Array]:
        rows = np.arange(len(nodes))
        return [table[nodes, rows] for table in tables], moves


class Torch:
    def __init__(self, device: Any) -> None:
        self._torch = sys.modules["torch"]
        self._device = device

    def from_numpy(self, array: NDArray[Any]) -> Array:
        """Whole numbers become int64, which `one_hot` and `gather` need."""
        dtype = self._torch.int64 if array.dtype == np.int32 else None
        return self._torch.as_tensor(array, dtype=dtype, device=self._device)

    def tables(self, roots: list[Array], nodes: int) -> list[Array]:
        """NumPy's arrays among the tensors stay what they are."""
        tables = [
            root.new_empty((nodes, *root.shape))
            if is_tensor(root)
            else np.empty((nodes, *root.shape), root.dtype)
            for root in roots
        ]
        return self.put(tables, 0, roots)

    def put(self, tables: list[Array], node: int, arrays: list[Array]) -> list[Array]:
        for table, array in zip(tables, arrays, strict=True):
            if is_tensor(table):
                table[node] = self._torch.as_tensor(array).detach()
            else:
                NumPy().put([table], node, [array])
        return tables

    def take(self, tables: list[Array], nodes: Array, moves: Array) -> tuple[list[Array], Array]:
        host = np.stack([nodes, np.arange(len(nodes), dtype=np.int32), moves])
        here = self.from_numpy(host)
        indices = [here.to(table.device) if is_tensor(table) else host for table in tables]
        return [table[at[0], at[1]] for table, at in zip(tables, indices, strict=True)], here[2]


def framework_of(arrays: Iterable[Array]) -> Framework:
    """That of the first array that is not NumPy's."""
    for array in arrays:
        if is_tensor(array):
            return Torch(array.device)
        if is_jax(array):
            from ._jax import Jax

            return Jax()
    return NumPy()
