"""The random numbers of a copied environment.

A copy with the original's generator would know the future. So every copy has `GENERATOR` instead,
which holds no state: it either reports that it was asked, or passes on to the draw in progress.
"""

from __future__ import annotations

import hashlib
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


class Asked(BaseException):
    """The environment wants a random number. It is no `Exception`, which the step might catch."""


class _Draw(threading.local):
    def __init__(self) -> None:
        self.generator = np.random.Generator(np.random.PCG64(0))
        self.in_progress = False


class _StandIn(np.random.Generator):
    def __getattribute__(self, name: str) -> Any:
        if name.startswith("__"):
            return super().__getattribute__(name)
        if not _draw.in_progress:
            raise Asked
        return getattr(_draw.generator, name)

    def __reduce__(self) -> str:  # type: ignore[override]
        return "GENERATOR"

    def __repr__(self) -> str:
        return "GENERATOR"


_draw = _Draw()
GENERATOR = _StandIn(np.random.PCG64(0))


def next_key(key: bytes, move: int) -> bytes:
    """Each position has a key of its own, so that no sample's luck is repeated in the next step."""
    return hashlib.blake2b(b"%d " % move + key, digest_size=40).digest()


@contextmanager
def drawing(key: bytes, sample: int, samples: int) -> Iterator[None]:
    """Lets `GENERATOR` give the numbers of one of the equally likely samples of a chance event."""
    high, increment, first = struct.unpack_from("<3Q", next_key(key, sample))
    # Stratified sampling: each sample's first number lies in a part of the range of its own. A
    # float is made of the upper half of the 64 bits and a small integer of the lower.
    parts = sample, (sample + int.from_bytes(key[:4], "little")) % samples
    upper, lower = (
        ((part << 32) + offset) // samples
        for part, offset in zip(parts, divmod(first, 1 << 32), strict=True)
    )
    _begin_with(upper << 32 | lower, high, increment | 1)
    _draw.in_progress = True
    try:
        yield
    finally:
        _draw.in_progress = False


def _begin_with(number: int, high: int, increment: int) -> None:
    """PCG64 steps, and then gives its two halves' XOR, rotated right by its top six bits."""
    turn = high >> 58
    low = ((number << turn | number >> (64 - turn)) % (1 << 64)) ^ high
    bits: Any = _draw.generator.bit_generator
    state = {"state": high << 64 | low, "inc": increment}
    bits.state = {"bit_generator": "PCG64", "state": state, "has_uint32": 0, "uinteger": 0}
    bits.advance(-1)
