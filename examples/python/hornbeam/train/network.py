"""A residual network with the heads that each game needs.

It has no batch normalisation: each block starts as the identity instead (Zhang et al., 2019). So
batches of different board sizes can follow one another, and play is what training saw.
"""

from torch import Tensor, nn
from torch.nn.functional import relu

from ..game import Game, GameLike, Layout, core_of, layout
from .layers import Affine, Flatten, Gather, Pairs, Pool, Spread
from .outputs import Outputs, is_flat, logits_and_values


def _conv(inputs: int, outputs: int, size: int = 1, gain: float = 1) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, size, padding=size // 2)
    _initialise(layer, gain)
    return layer


def _dense(inputs: int, outputs: int, gain: float = 1) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    _initialise(layer, gain)
    return layer


def _initialise(layer: nn.Conv2d | nn.Linear, gain: float) -> None:
    assert layer.bias is not None
    nn.init.normal_(layer.weight, std=gain * (2 / layer.weight[0].numel()) ** 0.5)
    nn.init.zeros_(layer.bias)


class Block(nn.Module):
    """With `pooled`, it also sees the whole board (Wu, 2019)."""

    def __init__(self, channels: int, pooled: bool, size: int) -> None:
        super().__init__()
        self.first = _conv(channels, channels, size)
        self.second = _conv(channels, channels, size, gain=0)
        self.whole = (
            nn.Sequential(Pool(), _dense(3 * channels, channels, gain=0), Spread())
            if pooled
            else None
        )

    def forward(self, x: Tensor) -> Tensor:
        y = self.first(x)
        if self.whole is not None:
            y = y + self.whole(x)
        return relu(x + self.second(relu(y)))


def _summary(channels: int, size: int) -> nn.Module:
    return nn.Sequential(_conv(channels, 32), nn.ReLU(), Pool(), _dense(96, size), nn.ReLU())


class BoardHeads(nn.Module):
    """For any game on a board of one size."""

    def __init__(self, shape: Layout, channels: int) -> None:
        super().__init__()
        points = shape.width * shape.height
        # A tiny board needs more features at each point. Checkpoints of compiled-in games hold 8.
        depth = max(8, 64 // points) if isinstance(shape.game, Game) else 8
        self.policy = nn.Sequential(
            _conv(channels, depth),
            nn.ReLU(),
            Flatten(),
            _dense(depth * points, shape.actions, gain=0.1),
        )
        self.summary = _summary(channels, 64)
        self.value = _dense(64, shape.value_outputs, gain=0.1)

    def forward(self, x: Tensor) -> Outputs:
        return {"policy": self.policy(x), "value": self.value(self.summary(x))}


class ChessHeads(nn.Module):
    """A move's logit matches its two squares, so it sees what it captures however far away."""

    def __init__(self, shape: Layout, channels: int) -> None:
        super().__init__()
        self.origin = _conv(channels, 32, gain=0.5)
        self.target = _conv(channels, 32, gain=0.5)
        self.pairs = Pairs(32**-0.5)
        self.moves = nn.Sequential(
            Flatten(), Gather(core_of(shape.game).action_pairs()), Affine([1.0] * shape.actions)
        )
        self.summary = _summary(channels, 96)
        self.value = _dense(96, 3, gain=0.1)
        self.moves_left = nn.Sequential(
            _dense(96, 1, gain=0.1), Affine([32.0], learn=False), nn.ReLU()
        )
        nn.init.ones_(self.moves_left.get_parameter("0.bias"))

    def forward(self, x: Tensor) -> Outputs:
        summary = self.summary(x)
        return {
            "policy": self.moves(self.pairs(self.origin(x), self.target(x))),
            "value": self.value(summary),
            "moves_left": self.moves_left(summary),
        }


class GoHeads(nn.Module):
    """For boards of any size."""

    def __init__(self, shape: Layout, channels: int) -> None:
        super().__init__()
        self.summary = _summary(channels, 96)
        self.local = _conv(channels, 32)
        self.whole = nn.Sequential(_dense(96, 32, gain=0.1), Spread())
        self.policy = _conv(32, 1, gain=0.1)
        self.passing = _dense(96, 1, gain=0.1)
        self.value = _dense(96, 3, gain=0.1)
        self.score = _dense(96, 4, gain=0.1)
        self.ownership = _conv(channels, 1, gain=0.1)

    def forward(self, x: Tensor) -> Outputs:
        summary = self.summary(x)
        return {
            "policy": self.policy(relu(self.local(x) + self.whole(summary))),
            "pass": self.passing(summary),
            "value": self.value(summary),
            "score": self.score(summary),
            "ownership": self.ownership(x),
        }


def _chess_stem(channels: int) -> nn.Module:
    """Of the eight boards in Lc0's planes, a small network is better off with two."""
    planes = [*range(26), 104, 105, 106, 107, 109, 111]
    scales = [0.02 if plane == 109 else 1.0 for plane in planes]
    return nn.Sequential(
        Gather(planes), Affine(scales, learn=False), _conv(len(planes), channels, 3)
    )


def _kernel_size(shape: Layout) -> int:
    """A board of one point has no neighbours to look at.

    Compiled-in games for two without chance keep 3 even there, which their checkpoints hold.
    """
    is_point = shape.width == shape.height == 1
    keeps_three = (
        shape.value_kind == "wdl" and not shape.chance and not isinstance(shape.game, Game)
    )
    return 1 if is_point and not keeps_three else 3


class Network(nn.Module):
    """`forward(planes, globals)` gives the outputs listed in docs/reference/formats.md."""

    def __init__(self, game: GameLike, blocks: int = 4, channels: int = 64) -> None:
        super().__init__()
        shape = layout(game)
        self.game = game = shape.game
        size = _kernel_size(shape)
        self.stem = (
            _chess_stem(channels) if game == "chess" else _conv(shape.planes, channels, size)
        )
        gain = 1 if is_flat(shape) else 0  # There they are all that the network sees.
        self.globals = (
            nn.Sequential(_dense(shape.globals, channels, gain), Spread())
            if shape.globals
            else None
        )
        self.blocks = nn.Sequential(*(Block(channels, i % 2 == 1, size) for i in range(blocks)))
        self.heads = {"chess": ChessHeads, "go": GoHeads}.get(game, BoardHeads)(shape, channels)

    def forward(self, planes: Tensor, numbers: Tensor) -> Outputs:
        """The outputs by name, for planes of [row, plane, y, x] and globals of [row, global]."""
        x = self.stem(planes)
        if self.globals is not None:
            x = x + self.globals(numbers)
        outputs: Outputs = self.heads(self.blocks(relu(x)))
        return outputs

    def estimate(self, planes: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values, as `hornbeam.from_torch` wants them."""
        return logits_and_values(self.game, self(planes, numbers), numbers)
