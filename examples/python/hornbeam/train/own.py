"""The network and the loss that a user brings."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn

from .._core import Error
from ..game import layout
from .config import Config
from .inference import takes
from .network import Network

OwnNetwork: TypeAlias = nn.Module | Callable[..., nn.Module]
"""A module; or a class or function that makes one, of nothing, the `Layout`, or a `game`."""
OwnLoss: TypeAlias = Callable[..., Tensor | Mapping[str, Tensor]]
"""`loss(outputs, samples)`, or `loss(outputs, samples, usual)`."""


def name_of(own: object) -> str:
    """Empty for the trainer's own."""
    return "" if own is None else str(getattr(own, "__name__", type(own).__name__))


@dataclass(frozen=True)
class Blueprint:
    """Makes networks of one shape, in any process."""

    game: str
    blocks: int
    channels: int
    own: OwnNetwork | None

    @staticmethod
    def of(config: Config, own: OwnNetwork | None) -> Blueprint:
        own = copy.deepcopy(own).cpu() if isinstance(own, nn.Module) else own
        return Blueprint(config.game, config.blocks, config.channels, own)

    def __call__(self) -> nn.Module:
        own = self.own
        if own is None:
            return Network(self.game, self.blocks, self.channels)
        if isinstance(own, nn.Module):
            return copy.deepcopy(own)
        if not callable(own) or not (takes(own, 0) or takes(own, 1)):
            raise Error(
                "the network must be a PyTorch module, or a class or function that makes one of no "
                f"argument or of the game's layout, but is {own!r}"
            )
        if takes(own, 0):
            made = own()
        else:
            wants_game = next(iter(inspect.signature(own).parameters)) == "game"
            made = own(self.game if wants_game else layout(self.game))
        if not isinstance(made, nn.Module):
            raise Error(f"{name_of(own)} must make a PyTorch module, not {type(made).__name__}")
        return made


def own_losses(
    loss: OwnLoss, outputs: Any, samples: Mapping[str, Tensor], usual: Callable[[], Any]
) -> dict[str, Tensor]:
    given = loss(outputs, samples) if takes(loss, 2) else loss(outputs, samples, usual())
    parts = dict(given) if isinstance(given, Mapping) else {"total": given}
    for name, part in parts.items():
        if not isinstance(part, Tensor) or part.numel() != 1:
            found = tuple(part.shape) if isinstance(part, Tensor) else type(part).__name__
            raise Error(
                f"the loss {name_of(loss)} must give a tensor of one number, or a dict of them, "
                f"but `{name}` is {found}"
            )
    if not any(part.requires_grad for part in parts.values()):
        raise Error(f"the loss {name_of(loss)} does not depend on the network's weights")
    return {name: torch.squeeze(part) for name, part in parts.items()}


def require_loss(loss: object) -> None:
    if not callable(loss) or not (takes(loss, 2) or takes(loss, 3)):
        raise Error(
            f"the loss must take (outputs, samples) or (outputs, samples, usual), but is {loss!r}"
        )
