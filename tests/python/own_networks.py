"""Networks, losses and search options as a researcher would write them."""

import torch
from torch import nn

import hornbeam as hb
from hornbeam.train import Flatten

OPTIONS = hb.SearchOptions(rule=hb.Puct(c_init=3, first_play=hb.FirstPlay(absolute=1)))


class Pair(nn.Module):
    """For tic-tac-toe: one input, batch norm, dropout, a `view`, and an unused layer."""

    def __init__(self, channels=16):
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Conv2d(2, channels, 3, padding=1), nn.BatchNorm2d(channels), nn.Dropout(0.1)
        )
        self.policy, self.value = nn.Linear(9 * channels, 9), nn.Linear(9 * channels, 1)
        self.unused = nn.Linear(16, 16)

    def forward(self, planes):
        x = self.trunk(planes).relu().view(len(planes), -1)
        return self.policy(x), self.value(x).tanh()


class Named(nn.Module):
    """Our format can hold it."""

    def __init__(self, shape):
        super().__init__()
        features = 4 * shape.width * shape.height
        layers = [nn.Conv2d(shape.planes, 4, 1), nn.BatchNorm2d(4), nn.ReLU(), Flatten()]
        self.trunk = nn.Sequential(*layers)
        self.policy = nn.Linear(features, shape.actions)
        self.value = nn.Linear(features, shape.value_outputs)

    def forward(self, planes, numbers):
        x = self.trunk(planes)
        return {"policy": self.policy(x), "value": self.value(x)}


class Linear(nn.Module):
    """For a flat encoding, or the globals. Its values have no bound."""

    def __init__(self, shape):
        super().__init__()
        self.actions = shape.actions
        self.layer = nn.LazyLinear(shape.actions + shape.value_outputs)

    def forward(self, planes, numbers):
        x = self.layer(numbers) + 3
        return x[:, : self.actions], x[:, self.actions :]


def with_entropy(outputs, samples, usual):
    logs = outputs[0].log_softmax(1)
    return usual | {"entropy": 0.01 * (logs.exp() * logs).sum(1).mean()}


def always_the_corner(outputs, samples):
    corner = torch.zeros(len(samples["planes"]), dtype=torch.long)
    return nn.functional.cross_entropy(outputs["policy"], corner)
