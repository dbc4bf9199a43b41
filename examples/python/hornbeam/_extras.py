"""The packages that only some uses need, and how to get them."""

import importlib
import shlex
import sys

from ._core import Error

_REQUIREMENTS = {
    "torch": "hornbeam[train]",
    "tensorboard": "hornbeam[train]",
    "ray": "hornbeam[cluster]",
    "prometheus_client": "hornbeam[cluster]",
    "wandb": "hornbeam[wandb]",
    "determined": "determined",
    "pyspiel": "open_spiel",
    "gymnasium": "gymnasium",
}


class MissingPackage(ModuleNotFoundError, Error):
    pass


def require(*modules: str) -> None:
    """Imports each, or raises an error with the command that installs it."""
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError as error:
            # The `pip` on the PATH may be that of another environment.
            command = shlex.join([sys.executable, "-m", "pip", "install", _REQUIREMENTS[module]])
            message = f"this needs {module} ({error}). Install it with: {command}"
            raise MissingPackage(message, name=module) from None
