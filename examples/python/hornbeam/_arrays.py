"""The arrays that go to an evaluator written in Python, and come back from it."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ._core import Error
from .game import Floats, Layout

Padding = bool | int | Sequence[int]

_POWERS_OF_TWO = [1 << exponent for exponent in range(24)]


def require_positive(**numbers: object) -> None:
    for name, number in numbers.items():
        if not isinstance(number, Integral) or not 1 <= int(number) < 2**31:
            raise Error(f"{name} must be a whole number of at least 1, not {number!r}")


def padded_sizes(pad: Padding, rows: int | None) -> list[int]:
    """Rising; empty for no padding. `rows` is the most that a batch has, if that is known."""
    if isinstance(pad, bool):
        return [] if not pad else [rows] if rows else _POWERS_OF_TWO
    sizes = list(pad) if isinstance(pad, Sequence) else [pad]
    for size in sizes:
        require_positive(pad=size)
    return sorted(sizes)


def checked_outputs(
    layout: Layout, shape: tuple[int, int], logits: ArrayLike, values: ArrayLike
) -> tuple[Floats, Floats]:
    """As C++ reads them. `shape` is that which the logits must have."""
    rows, width = shape[0], layout.value_outputs
    logits, values = np.asarray(logits, np.float32), np.asarray(values, np.float32)
    if logits.shape != shape:
        raise Error(f"the evaluator's logits are {logits.shape}, not {shape}")
    one_will_do = layout.value_kind == "wdl" or width == 1
    wanted = [(rows,), (rows, width)] if one_will_do else [(rows, width)]
    if values.shape not in wanted and not (one_will_do and values.shape == (rows, 1)):
        shapes = " or ".join(map(str, wanted))
        raise Error(f"the evaluator's values are {values.shape}, not {shapes}")
    estimates = np.zeros((rows, width), np.float32)
    estimates[:, : values.size // rows] = values.reshape(rows, -1)
    return np.ascontiguousarray(logits), estimates
