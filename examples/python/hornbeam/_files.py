"""Writing to a path that the user has named."""

import os
from collections.abc import Callable
from pathlib import Path

from . import _core
from ._core import Error


def write_output(
    path: str | os.PathLike[str],
    content: bytes,
    *,
    kind: str,
    is_of_kind: Callable[[Path], bool],
    force: bool,
) -> None:
    """Writes the file whole or not at all. Without `force`, it replaces only one of its kind."""
    if not force:
        require_replaceable(path, kind=kind, is_of_kind=is_of_kind)
    _core.write_durably(path, content)


def require_replaceable(
    path: str | os.PathLike[str], *, kind: str, is_of_kind: Callable[[Path], bool]
) -> None:
    path = Path(path)
    if path.is_file() and path.stat().st_size > 0 and not is_of_kind(path):
        raise Error(f"{path}: exists, and is not {kind}. Pass force=True to replace it.")
