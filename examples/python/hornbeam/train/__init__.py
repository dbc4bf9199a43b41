"""Training in PyTorch. It needs the extra `hornbeam[train]`.

PyTorch is imported when a name that needs it is first used. So the commands can say that it is
missing, and a cluster's workers do not load it.
"""

import importlib
from typing import TYPE_CHECKING

from .._extras import require
from .config import Config
from .curves import Observer

_MODULES = {"export": "exporter", "train": "loop", "Network": "network", "load_best": "weights"}
_MODULES |= dict.fromkeys(["Affine", "Flatten", "Gather", "Pairs", "Pool", "Spread"], "layers")

if TYPE_CHECKING:
    from .exporter import export
    from .layers import Affine, Flatten, Gather, Pairs, Pool, Spread
    from .loop import train
    from .network import Network
    from .weights import load_best
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        require("torch")
        return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]


__all__ = [
    "Affine",
    "Config",
    "Flatten",
    "Gather",
    "Network",
    "Observer",
    "Pairs",
    "Pool",
    "Spread",
    "export",
    "load_best",
    "train",
]
