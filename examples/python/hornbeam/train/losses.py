"""What a network is trained to predict."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from .._core import Error
from ..game import Layout
from .outputs import POINTS_UNIT, Outputs, needed_outputs, policy_logits, score_deviation


def _mean_where_known(losses: Tensor, target: Tensor) -> Tensor:
    return (losses * target.isfinite()).mean()


def _blend(final: Tensor, searched: Tensor, search_share: float) -> Tensor:
    """An unfinished game has only the search's word."""
    return torch.where(final.isnan(), searched, torch.lerp(final, searched, search_share))


def _policy_loss(logits: Tensor, policy: Tensor) -> Tensor:
    """The divergence from the target, over the legal moves alone. A chance event adds nothing."""
    logs = logits.masked_fill(policy < 0, -1e4).log_softmax(1)
    shares = policy.clamp(min=0)
    return (shares * (shares.clamp(min=1e-9).log() - logs)).sum(1).mean()


def _value_loss(outputs: Outputs, targets: Tensor, search_share: float) -> Tensor:
    result, _, _, searched, searched_draw, _ = targets.unbind(1)
    value = _blend(result, searched, search_share)
    draw = _blend(1 - result.abs(), searched_draw, search_share)
    win, loss = (1 + value - draw) / 2, (1 - value - draw) / 2
    # Go's third output is the chance of no result; a draw is half a win there.
    order = [win + draw / 2, loss + draw / 2, 0 * draw] if "score" in outputs else [win, draw, loss]
    return functional.cross_entropy(outputs["value"], torch.stack(order, 1).clamp(0, 1))


def _bounded_loss(logits: Tensor, shares: Tensor) -> Tensor:
    """For targets from -1 to 1. The evaluator takes the tanh, which is 2 sigmoid(2 x) - 1."""
    chances = ((1 + shares) / 2).clamp(0, 1)
    return functional.binary_cross_entropy_with_logits(2 * logits, chances)


def _return_loss(logits: Tensor, returns: Tensor) -> Tensor:
    """Half the squared error of sinh(logit), relative to its own size, which is held constant.

    So small returns count as much as large ones, and yet the mean return is learnt. The squared
    error of the logit itself would learn something like the geometric mean, and shun good gambles.
    """
    fixed = logits.detach()
    error = fixed.tanh() - returns / fixed.cosh()  # In this form nothing overflows.
    return (error + (logits - fixed)).square().mean() / 2


def _players_loss(shape: Layout, logits: Tensor, values: Tensor, search_share: float) -> Tensor:
    target = torch.lerp(values[:, 0], values[:, 1], search_share)
    if shape.value_kind == "bounded":
        return _bounded_loss(logits, target / shape.value_bound)
    return _return_loss(logits, target)


def _score_loss(outputs: Outputs, targets: Tensor, search_share: float) -> Tensor:
    final, searched = targets[:, 2] / POINTS_UNIT, targets[:, 5] / POINTS_UNIT
    mean, lead = outputs["score"][:, 0], outputs["score"][:, 2]
    target = _blend(final, searched, search_share)
    # The mean absolute error of a normal distribution is 0.8 of its deviation.
    spread = (final.nan_to_num() - mean.detach()).abs() / 0.8
    deviation = functional.huber_loss(score_deviation(outputs), spread, reduction="none")
    return (
        functional.huber_loss(mean, target, delta=0.5)
        + functional.huber_loss(lead, target, delta=0.5)
        + 0.2 * _mean_where_known(deviation, final)
    )


def _ownership_loss(logits: Tensor, owners: Tensor) -> Tensor:
    """The evaluator takes the tanh of a logit, which is 2 sigmoid(2 x) - 1."""
    losses = functional.binary_cross_entropy_with_logits(
        2 * logits[:, 0], (1 + owners.nan_to_num()) / 2, reduction="none"
    )
    return _mean_where_known(losses, owners)


def _pair_losses(
    shape: Layout, pair: Sequence[Tensor], samples: Mapping[str, Tensor], search_share: float
) -> dict[str, Tensor]:
    """For a network that gives the values themselves, with AlphaZero's squared error."""
    logits, values = pair[0].float(), pair[1].float().reshape(len(pair[1]), -1)
    if shape.value_kind != "wdl":
        target = torch.lerp(samples["values"][:, 0], samples["values"][:, 1], search_share)
    elif values.shape[1] == 1:
        target = _blend(samples["targets"][:, :1], samples["targets"][:, 3:4], search_share)
    else:
        raise Error(
            "beside the logits, the value must be one number from -1 to 1. For the logits of a "
            'win, a draw and a loss, return {"policy": ..., "value": ...}.'
        )
    if shape.value_kind == "returns":
        value = 1.5 * _return_loss(values.asinh(), target)
    else:
        value = ((values - target) / shape.value_bound).square().mean()
    return {"policy": _policy_loss(logits, samples["policy"]), "value": value}


def losses(
    shape: Layout,
    outputs: Outputs | Sequence[Tensor],
    samples: Mapping[str, Tensor],
    search_share: float,
) -> dict[str, Tensor]:
    """Already weighted, so that their sum is the loss. `samples` has the fields of `Samples`."""
    if not isinstance(outputs, Mapping):
        return _pair_losses(shape, outputs, samples, search_share)
    outputs = {name: outputs[name].float() for name in needed_outputs(shape.game)}
    targets = samples["targets"]
    if shape.value_kind == "wdl":
        value = _value_loss(outputs, targets, search_share)
    else:
        value = _players_loss(shape, outputs["value"], samples["values"], search_share)
    parts = {
        "policy": _policy_loss(policy_logits(outputs), samples["policy"]),
        "value": 1.5 * value,
    }
    if "moves_left" in outputs:
        left = targets[:, 1]
        errors = functional.huber_loss(
            outputs["moves_left"][:, 0] / 32, left.nan_to_num() / 32, reduction="none", delta=0.5
        )
        parts["moves_left"] = 0.1 * _mean_where_known(errors, left)
    if "score" in outputs:
        parts["score"] = _score_loss(outputs, targets, search_share)
        parts["ownership"] = 1.5 * _ownership_loss(outputs["ownership"], samples["owners"])
    return parts
