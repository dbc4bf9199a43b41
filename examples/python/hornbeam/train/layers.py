"""The layers of our network format that PyTorch lacks.

A tensor is spatial, [row, channel, y, x], or flat, [row, channel].
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn


def _per_channel(values: Tensor, x: Tensor) -> Tensor:
    return values.to(x.dtype).view(-1, *[1] * (x.dim() - 2))


class Affine(nn.Module):
    """A scale and a bias for each channel. With `learn` off, they are constants."""

    weight: Tensor
    bias: Tensor

    def __init__(self, scale: Sequence[float], learn: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(scale, dtype=torch.float32), learn)
        self.bias = nn.Parameter(torch.zeros(len(scale)), learn)

    def forward(self, x: Tensor) -> Tensor:
        """The same shape as `x`, whose second axis is the channels."""
        return torch.addcmul(_per_channel(self.bias, x), x, _per_channel(self.weight, x))


class Gather(nn.Module):
    """Picks channels."""

    indices: Tensor

    def __init__(self, indices: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("indices", torch.tensor(indices), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """Those channels of `x`, in the order of `indices`."""
        return x.index_select(1, self.indices)


class Pool(nn.Module):
    """Spatial to flat: the means, the means scaled by the board's size, and the maxima."""

    def forward(self, x: Tensor) -> Tensor:
        """From [row, channel, y, x] to [row, 3 * channel]."""
        mean = x.mean((2, 3))
        size = (math.sqrt(x.shape[2] * x.shape[3]) - 14) / 10
        return torch.cat(
            [mean, mean * size, nn.functional.max_pool2d(x, x.shape[2:]).flatten(1)], 1
        )


class Flatten(nn.Module):
    """Spatial to flat, point by point. `nn.Flatten` goes channel by channel instead."""

    def forward(self, x: Tensor) -> Tensor:
        """From [row, channel, y, x] to [row, y * x * channel]."""
        return x.permute(0, 2, 3, 1).flatten(1)


class Spread(nn.Module):
    """Repeats a flat tensor at every point, so that it can meet a spatial one."""

    def forward(self, x: Tensor) -> Tensor:
        """From [row, channel] to a shape that adds to [row, channel, y, x]."""
        return x[:, :, None, None]


class Pairs(nn.Module):
    """At each point, one channel for each point: its query times the other's key."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """From two of [row, channel, y, x] to [row, y * x, y, x]."""
        products = queries.flatten(2).transpose(1, 2) @ keys.flatten(2) * self.scale
        return products.view(len(products), *queries.shape[2:], -1).permute(0, 3, 1, 2)
