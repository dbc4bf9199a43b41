"""Running a user's module without changing it."""

import inspect
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from .._core import Error
from ..game import Floats, layout
from .outputs import is_flat, logits_and_values

_lock = threading.Lock()
_users: Counter[int] = Counter()
"""For the id of each module that was taken out of training mode, the calls that are using it."""


@contextmanager
def evaluation_mode(module: nn.Module) -> Iterator[None]:
    """Each submodule gets its own mode back when the last call that uses it ends.

    `module.eval()` and `module.train()` would thaw a frozen layer, and do so under other threads.
    """
    with _lock:
        # A module that TorchScript has frozen has no mode.
        parts = [m for m in module.modules() if getattr(m, "training", False) or id(m) in _users]
        for part in parts:
            _users[id(part)] += 1
            part.training = False
    try:
        yield
    finally:
        with _lock:
            for part in parts:
                _users[id(part)] -= 1
                if _users[id(part)] == 0:
                    del _users[id(part)]
                    part.training = True


def takes(function: Callable[..., Any], count: int) -> bool:
    """Whether it can be called with so many arguments."""
    try:
        called = function.forward if isinstance(function, nn.Module) else function
        inspect.signature(called).bind(*[None] * count)
    except ValueError:  # Compiled code, such as TorchScript's, has no signature.
        return True
    except TypeError:
        return False
    return True


def input_names(game: str, forward: Callable[..., Any]) -> list[str]:
    """Which of "planes" and "globals" it takes. One parameter will do where the game fills one."""
    if takes(forward, 2):
        return ["planes", "globals"]
    if is_flat(shape := layout(game)):
        return ["globals"]
    if shape.globals > 0:
        raise Error(f"{game} has planes and globals, so `forward` must take both")
    return ["planes"]


def with_both_inputs(game: str, forward: Callable[..., Any]) -> Callable[[Tensor, Tensor], Any]:
    if len(names := input_names(game, forward)) == 2:
        return forward
    return lambda planes, numbers: forward(planes if names == ["planes"] else numbers)


def batch_function(
    game: str, module: nn.Module
) -> Callable[[Floats, Floats], tuple[Floats, Floats]]:
    device = next((parameter.device for parameter in module.parameters()), "cpu")
    forward = with_both_inputs(game, getattr(module, "estimate", module))

    def run(planes: Floats, numbers: Floats) -> tuple[Floats, Floats]:
        with evaluation_mode(module), torch.inference_mode():
            inputs = [torch.from_numpy(x).to(device) for x in (planes, numbers)]
            outputs = forward(*inputs)
            if isinstance(outputs, Mapping):
                outputs = logits_and_values(game, outputs, inputs[1])
            if not isinstance(outputs, tuple | list) or len(outputs) != 2:
                raise Error(
                    "the network must return the logits and the values, or its outputs by name, "
                    f"not {type(outputs).__name__}"
                )
            logits, values = outputs
            return logits.float().cpu().numpy(), values.float().cpu().numpy()

    return run
