"""Calls the caller's functions, keeps the embeddings of all nodes, and checks every shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core import Error
from ._frameworks import framework_of
from ._nests import flatten
from .outputs import Array, RecurrentFn


@dataclass(frozen=True)
class Source:
    """Where outputs come from, and their fields: the logits, the value, and any others."""

    name: str
    fields: tuple[str, ...]

    def read(self, output: Any, rows: int | None = None, width: int | None = None) -> list[Array]:
        """The logits say what `rows` and `width` are, where they are not given."""
        arrays = [self.field(output, name) for name in self.fields]
        shapes = [tuple(np.shape(array)) for array in arrays]
        if len(shapes[0]) != 2 or 0 in shapes[0]:
            raise Error(
                f"{self.name}: {self.fields[0]} has the shape {shapes[0]}, "
                "and not a row of at least one logit for each search"
            )
        rows, width = rows or shapes[0][0], width or shapes[0][1]
        for i, shape in enumerate(shapes):
            require_shape(f"{self.name}: {self.fields[i]}", shape, (rows,) if i else (rows, width))
        return arrays

    def field(self, output: Any, name: str) -> Any:
        if not hasattr(output, name):
            raise Error(f"{self.name}: a {type(output).__name__} has no `{name}`")
        return getattr(output, name)


ROOT = Source("root", ("prior_logits", "value"))
RECURRENT = Source("recurrent_fn", ("prior_logits", "value", "reward", "discount"))
DECISION = Source("decision_recurrent_fn", ("chance_logits", "afterstate_value"))
CHANCE = Source("chance_recurrent_fn", ("action_logits", "value", "reward", "discount"))


def require_shape(name: str, shape: Sequence[int], wanted: tuple[int, ...]) -> None:
    if tuple(shape) != wanted:
        raise Error(f"{name} has the shape {tuple(shape)}, not {wanted}")


class Embeddings:
    """Those of one form, by node. The first gives the form, and is node 0."""

    def __init__(self, first: Any, source: Source, logits: Array, nodes: int) -> None:
        self._first: dict[str, Array] = {}
        self._build = flatten(first, "embedding", self._first)
        arrays = list(self._first.values())
        for path, array in self._first.items():
            require_shape(f"{source.name}: {path}", array.shape, (len(logits), *array.shape[1:]))
        self.framework = framework_of(arrays or [logits])
        self.tables = self.framework.tables(arrays, nodes)

    def take(self, nodes: Array, moves: Array) -> tuple[Any, Array]:
        arrays, moves = self.framework.take(self.tables, nodes, moves)
        return self._build(iter(arrays)), moves

    def put(self, node: int, embedding: Any, source: Source) -> None:
        arrays: dict[str, Array] = {}
        flatten(embedding, "embedding", arrays)
        if arrays.keys() != self._first.keys():
            raise Error(f"{source.name} gave the arrays {list(arrays)}, not {list(self._first)}")
        for path, first in self._first.items():
            array = arrays[path]
            require_shape(f"{source.name}: {path}", array.shape, tuple(first.shape))
            if array.dtype != first.dtype and _rank(array) > _rank(first):
                raise Error(
                    f"{source.name}: {path} is {array.dtype}, "
                    f"which does not fit the {first.dtype} that it began as"
                )
        self.tables = self.framework.put(self.tables, node, [arrays[path] for path in self._first])


def _rank(array: Array) -> int:
    """An array can be stored as one of an equal or higher rank."""
    kinds = ("bool", "int", "float", "complex", "")
    return next(rank for rank, kind in enumerate(kinds) if kind in str(array.dtype))


class Model:
    """A step is a function's number: 0 takes actions, and 1, if there is one, takes outcomes.

    Each step reads the embeddings of its own number, and writes those that the next one reads.
    """

    def __init__(self, params: Any, functions: Sequence[RecurrentFn], root: Any, nodes: int):
        self.sources = (RECURRENT,) if len(functions) == 1 else (DECISION, CHANCE)
        for source, function in zip(self.sources, functions, strict=True):
            if not callable(function):
                raise Error(f"{source.name} must be a function, not {function!r}")
        self._params, self._functions, self._nodes = params, functions, nodes
        self.logits, self.value = ROOT.read(root)
        self.rows, actions = np.shape(self.logits)
        self.widths = [actions]
        self.embeddings = [Embeddings(ROOT.field(root, "embedding"), ROOT, self.logits, nodes)]

    def find_afterstates(self, key: Any, actions: Array) -> None:
        """Only a call tells the number of outcomes and the form of an afterstate."""
        output, embedding = self._call(0, key, np.zeros(self.rows, np.int32), actions)
        logits, _ = DECISION.read(output, self.rows)
        self.widths.append(np.shape(logits)[1])
        self.embeddings.append(Embeddings(embedding, DECISION, logits, self._nodes))

    def expand(self, step: int, key: Any, parents: Array, moves: Array, node: int) -> list[Array]:
        """Keeps the embedding as that of `node`, and returns the other outputs."""
        output, embedding = self._call(step, key, parents, moves)
        source, following = self.sources[step], (step + 1) % len(self.sources)
        arrays = source.read(output, self.rows, self.widths[following])
        self.embeddings[following].put(node, embedding, source)
        return arrays

    def _call(self, step: int, key: Any, parents: Array, moves: Array) -> tuple[Any, Any]:
        embedding, moves = self.embeddings[step].take(parents, moves)
        result = self._functions[step](self._params, key, moves, embedding)
        if type(result) not in (tuple, list) or len(result) != 2:
            raise Error(
                f"{self.sources[step].name} must return a pair of its output and the embedding, "
                f"not a {type(result).__name__}"
            )
        return result[0], result[1]
