"""A network's named outputs (see docs/reference/formats.md), and what they mean to a search."""

from collections.abc import Collection, Mapping

import torch
from torch import Tensor
from torch.nn.functional import softplus

from .._core import Error
from ..game import Layout, layout

Outputs = dict[str, Tensor]

POINTS_UNIT = 20
"""Go's scores are learnt in units of so many points."""

_FURTHER_OUTPUTS = {"chess": ["moves_left"], "go": ["pass", "score", "ownership"]}
_WIDTHS = {"moves_left": 1, "pass": 1, "score": 4}


def is_flat(shape: Layout) -> bool:
    """Whether the encoding is just a list of numbers, which come as the globals."""
    return shape.planes == shape.width == shape.height == 1 and shape.globals > 0


def needed_outputs(game: str) -> list[str]:
    return ["policy", "value", *_FURTHER_OUTPUTS.get(game, [])]


def require_outputs(game: str, names: Collection[str]) -> None:
    for name in needed_outputs(game):
        if name not in names:
            raise Error(f"the network lacks the output `{name}`, which {game} needs")


def policy_logits(outputs: Mapping[str, Tensor]) -> Tensor:
    logits = outputs["policy"].flatten(1)
    return torch.cat([logits, outputs["pass"]], 1) if "pass" in outputs else logits


def score_deviation(outputs: Outputs) -> Tensor:
    return softplus(outputs["score"][:, 1])


def player_values(shape: Layout, logits: Tensor) -> Tensor:
    """For a game with a number for each player, as `value_from_logits` in C++."""
    if shape.value_kind == "bounded":
        return shape.value_bound * logits.tanh()
    return logits.sinh().clamp(-shape.value_bound, shape.value_bound)


def logits_and_values(
    game: str, outputs: Mapping[str, Tensor], numbers: Tensor
) -> tuple[Tensor, Tensor]:
    """As `hornbeam.from_function` wants them. `numbers` are the globals of the input."""
    require_outputs(game, outputs)
    outputs = {name: outputs[name] for name in needed_outputs(game)}
    shape = layout(game)
    widths = _WIDTHS | {"value": shape.value_outputs}
    for name in ["value", *_FURTHER_OUTPUTS.get(game, [])]:
        found = tuple(outputs[name].shape)
        if name in widths and found != (wanted := (len(numbers), widths[name])):
            raise Error(f"the network's output `{name}` is {found}, not {wanted}")
    logits = outputs["value"].to(torch.float32, copy=True)
    if shape.value_kind != "wdl":
        return policy_logits(outputs), player_values(shape, logits)
    if game == "go":
        # Only simple ko and territory scoring let a game end without a result.
        barred = (numbers[:, 6] == 1) & (numbers[:, 9] == 0)
        logits[:, 2].masked_fill_(barred, -torch.inf)
        win, loss, draw = logits.softmax(1).unbind(1)
        extra = POINTS_UNIT * outputs["score"][:, 0] * (1 - draw)
    else:
        win, draw, loss = logits.softmax(1).unbind(1)
        extra = outputs["moves_left"][:, 0] if game == "chess" else torch.zeros_like(win)
    return policy_logits(outputs), torch.stack([win - loss, draw, extra], 1)
