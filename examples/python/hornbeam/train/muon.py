"""Muon (Jordan et al., 2024), which needs far fewer samples than Adam on these networks."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring all singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    """For the weights of hidden layers. Steps are scaled to suit Adam's learning rates."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(
            [{"params": list(weights)}], {"lr": lr, "weight_decay": weight_decay, "momentum": 0.9}
        )

    def step(self, closure: Any = None) -> Any:
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    if weight.grad is not None:  # The loss may leave out a part of the network.
                        self._update(weight, weight.grad.flatten(1), group)

    def _update(self, weight: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        average = self.state[weight].setdefault("average", torch.zeros_like(gradient))
        average.lerp_(gradient, 1 - group["momentum"])
        direction = _orthogonalised(gradient.lerp(average, group["momentum"]))
        weight.mul_(1 - group["lr"] * group["weight_decay"])
        weight.sub_(
            direction.reshape(weight.shape), alpha=group["lr"] * 0.2 * max(gradient.shape) ** 0.5
        )
