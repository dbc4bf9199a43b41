"""The games of other libraries. Each library is imported only when its adapter is called."""

from ._gymnasium import gymnasium
from ._open_spiel import open_spiel

__all__ = ["gymnasium", "open_spiel"]
