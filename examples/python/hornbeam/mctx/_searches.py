"""The searches themselves, in NumPy's terms. All numbers are checked here."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import Error
from ..game import Floats
from ._frameworks import to_numpy
from ._model import ROOT, Source
from ._settings import checked, gumbel_rule, puct_rule
from .outputs import Array, GumbelMuZeroExtraData, PolicyOutput, SearchSummary, Tree

_TINY = np.finfo(np.float32).tiny
_LOWEST = np.finfo(np.float32).min
_LEAST_LOG_PRIOR = -69

# To make 256 searches takes longer than to run 32 simulations in each, so those of the last calls
# are kept, unless they are large. A call takes its set out, so no two threads share one.
_spare: deque[Any] = deque(maxlen=2)
_MOST_SPARE_BYTES = 256 << 20


class Shape(NamedTuple):
    """What is known of a call even while JAX traces it."""

    sources: tuple[Source, ...]
    searches: int
    actions: int
    outcomes: int
    simulations: int
    max_depth: int
    considered: int
    """0 for PUCT."""


class Start(NamedTuple):
    """The rest of a call."""

    logits: Array
    value: Array
    invalid: Array
    numbers: Mapping[str, Any]
    gumbel: Array
    """Unscaled. PUCT draws its action with it."""
    dirichlet: Array


class Requests(NamedTuple):
    """Each is [steps, B]. A row that is not wanted still has a parent and a move that fit."""

    parents: NDArray[np.int32]
    moves: NDArray[np.int32]
    wanted: NDArray[np.bool_]


class Searches:
    def __init__(self, shape: Shape, start: Start) -> None:
        self._shape, self._numbers = shape, checked(start.numbers)
        self.simulations_done = 0
        logits, value = _checked(ROOT, [start.logits, start.value], np.ones(shape.searches, bool))
        allowed = to_numpy(start.invalid, "invalid_actions") == 0
        self._ended = ~allowed.any(axis=1)
        allowed[self._ended, 0] = True  # As in mctx, which then searches the first action.
        self._gumbel = to_numpy(start.gumbel, "the noise")
        if shape.considered:
            rule = gumbel_rule(self._numbers, shape.considered)
            self._gumbel = self._gumbel * np.float32(self._numbers["gumbel_scale"])
            # The search would take a smaller prior for this one, which a good Q can outweigh.
            best = np.where(allowed, logits, _LOWEST).max(axis=1, keepdims=True)
            allowed &= logits >= best + _LEAST_LOG_PRIOR
        else:
            rule = puct_rule(self._numbers)
            logits = _with_noise(logits, start.dirichlet, self._numbers["dirichlet_fraction"])
        logits = np.where(allowed, logits, np.float32(-np.inf))
        self._core = _take_spare()
        self._core.begin(shape, rule, logits, value, allowed, self._gumbel)

    def gather(self) -> Requests:
        self._requests = Requests(
            *(a.reshape(-1, self._shape.searches) for a in self._core.gather())
        )
        return self._requests

    def apply(self, outputs: Sequence[Sequence[Array] | None]) -> None:
        """One for each step; None if no row of it was wanted."""
        steps = zip(self._shape.sources, outputs, self._requests.wanted, strict=True)
        self._core.apply(
            *(arrays and _for_core(source, arrays, rows) for source, arrays, rows in steps)
        )
        self.simulations_done += 1

    def finish(self) -> PolicyOutput:
        shape = self._shape
        visits, q, weights, value, action = self._core.summary()
        node_bytes = 100 + 4 * max(shape.actions, shape.outcomes)
        if shape.searches * (100_000 + shape.simulations * node_bytes) <= _MOST_SPARE_BYTES:
            _spare.append(self._core)
        del self._core
        summary = SearchSummary(visits, visits / np.float32(shape.simulations), value, q)
        if shape.considered:
            weights[self._ended] = 1 / shape.actions
            return PolicyOutput(action, weights, Tree(summary, GumbelMuZeroExtraData(self._gumbel)))
        action = _sample(visits, self._numbers["temperature"], self._gumbel)
        return PolicyOutput(action, weights, Tree(summary, None))


def _take_spare() -> Any:
    with suppress(IndexError):
        return _spare.pop()
    return _core.model_searches()


def _for_core(source: Source, arrays: Sequence[Array], rows: NDArray[np.bool_]) -> list[Floats]:
    numbers = _checked(source, arrays, rows)
    if len(numbers) == 2:  # The way to an afterstate has no reward and no discount.
        numbers += [np.zeros_like(numbers[1]), np.ones_like(numbers[1])]
    return numbers


def _checked(source: Source, arrays: Sequence[Array], rows: NDArray[np.bool_]) -> list[Floats]:
    """Only these rows must be fit."""
    results = []
    for field, given in zip(source.fields, arrays, strict=True):
        array = to_numpy(given, f"{source.name}: {field}")
        if array.ndim == 2:
            fit, rule = array < np.inf, "a number or -inf"
            results.append(np.maximum(array, _LOWEST))  # A row of only -inf is then uniform.
        else:
            bound = 1 if field == "discount" else 1e15
            fit, rule = np.abs(array) <= bound, f"from {-bound:g} to {bound:g}"
            results.append(array)
        if not fit.all() and len(faults := np.argwhere((~fit.T & rows).T)):
            place = faults[0].tolist()
            raise Error(f"{source.name}: {field}{place} is {array[tuple(place)]}, not {rule}")
    return results


def _with_noise(logits: Floats, dirichlet: Array, fraction: float) -> Floats:
    with np.errstate(over="ignore"):
        priors = np.exp(logits - logits.max(axis=1, keepdims=True))
    priors /= priors.sum(axis=1, keepdims=True)
    priors = (1 - fraction) * priors + fraction * to_numpy(dirichlet, "the noise")
    return np.asarray(np.log(np.maximum(priors, _TINY)), np.float32)


def _sample(visits: Floats, temperature: float, gumbel: Floats) -> NDArray[np.int32]:
    """With the weights visits^(1 / temperature), by the Gumbel-max trick."""
    logits = np.log(np.maximum(visits, 1) / visits.max(axis=1, keepdims=True), dtype=np.float64)
    scores = np.where(visits > 0, logits / max(temperature, 1e-30) + gumbel, -np.inf)
    return np.asarray(scores.argmax(axis=1), np.int32)
