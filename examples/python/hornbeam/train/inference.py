"""Running a user's module without changing it."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import nn

from ..evaluator import BatchFunction
from ..game import Floats
from .outputs import logits_and_values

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


def batch_function(game: str, module: nn.Module) -> BatchFunction:
    device = next((parameter.device for parameter in module.parameters()), "cpu")
    forward = getattr(module, "estimate", module)

    def run(planes: Floats, numbers: Floats) -> tuple[Floats, Floats]:
        with evaluation_mode(module), torch.inference_mode():
            inputs = [torch.from_numpy(x).to(device) for x in (planes, numbers)]
            outputs = forward(*inputs)
            if isinstance(outputs, Mapping):
                outputs = logits_and_values(game, outputs, inputs[1])
            logits, values = outputs
            return logits.float().cpu().numpy(), values.float().cpu().numpy()

    return run
