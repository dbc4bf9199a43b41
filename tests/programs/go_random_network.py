"""Writes a tiny network with random weights, in KataGo's text format, version 15."""

import gzip
import random

CHANNELS = 8
PROFILE_INPUTS = 192


class Layers:
    """Each method gives the text of one layer."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def weights(self, count, inputs):
        limit = (3 / inputs) ** 0.5
        return " ".join(f"{self.random.uniform(-limit, limit):.4f}" for _ in range(count))

    def conv(self, size, inputs, outputs):
        area = size * size * inputs
        return f"conv {size} {size} {inputs} {outputs} 1 1 {self.weights(area * outputs, area)}"

    def dense(self, inputs, outputs, gain=1):
        return f"dense {inputs} {outputs} {self.weights(inputs * outputs, inputs / gain**2)}"

    def biased(self, inputs, outputs):
        return f"{self.dense(inputs, outputs)}\nbias {outputs} {self.weights(outputs, 30)}"

    def hidden(self, inputs):
        return f"{self.biased(inputs, CHANNELS)}\nact ACTIVATION_MISH"

    def norm(self):
        means, variances, biases = "0 " * CHANNELS, "1 " * CHANNELS, self.weights(CHANNELS, 30)
        return f"norm {CHANNELS} 0.0001 0 1 {means}{variances}{biases}\nact ACTIVATION_MISH"


def write_network(path, human):
    """A human-style network also takes the players' profile."""
    make, c = Layers(seed=1), CHANNELS
    header = ["random 15 22 19", "20 20 20 20 40 0.25 150", f"{human:d} 0 0 0 0 0 0 0"]
    stem = [f"trunk 1 {c} {c} {c} {c} {c} 0 0 0 0 0 0", make.conv(3, 22, c), make.dense(19, c)]
    profile = [f"profile {PROFILE_INPUTS}", make.hidden(PROFILE_INPUTS), make.hidden(c)]
    # Large, so that neighbouring ranks give policies that a test can tell apart.
    profile += [make.dense(c, c, gain=20)]
    trunk = ["ordinary_block block", make.norm(), make.conv(3, c, c), make.norm()]
    trunk += [make.conv(3, c, c), make.norm()]
    policy = ["policy", make.conv(1, c, c), make.conv(1, c, c), make.norm(), make.dense(3 * c, c)]
    policy += [make.norm(), make.conv(1, c, 2), make.hidden(3 * c), make.dense(c, 2)]
    value = ["value", make.conv(1, c, c), make.norm(), make.hidden(3 * c), make.biased(c, 3)]
    value += [make.biased(c, 6), make.conv(1, c, 1)]
    layers = header + stem + (profile if human else []) + trunk + policy + value
    with gzip.open(path, "wt") as file:
        file.write("\n".join(layers) + "\n")
    return path
