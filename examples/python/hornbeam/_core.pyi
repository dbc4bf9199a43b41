# The extension module is private. The modules beside it give its objects their types.
from typing import Any

class Error(RuntimeError):
    """Bad input. The message names the place and the cause."""

def __getattr__(name: str) -> Any: ...
