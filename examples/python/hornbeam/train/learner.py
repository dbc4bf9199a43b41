"""A network with its optimisers, and the steps that train it."""

from __future__ import annotations

import hashlib
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor

from .._core import Error
from ..game import layout
from ..window import Samples, Window
from .config import Config
from .losses import losses
from .muon import Muon
from .network import Network

_WARM_UP_STEPS = 50


def derived_seed(*parts: object) -> int:
    """All randomness comes from such seeds, so a checkpoint need hold no generator's state."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:7], "little")


class Learner:
    def __init__(self, config: Config, device: torch.device) -> None:
        self.config = config
        self.device = device
        self.shape = layout(config.game)
        self.step = 0
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(derived_seed(config.seed, "weights"))
            self.network = Network(config.game, config.blocks, config.channels)
        placement: dict[str, Any] = {"device": device, "memory_format": torch.channels_last}
        self.network.to(**placement)
        learnt = [weight for weight in self.network.parameters() if weight.requires_grad]
        hidden = {weight: weight.dim() > 1 and min(weight.shape[:2]) >= 16 for weight in learnt}
        self.optimisers = [
            Muon([w for w in learnt if hidden[w]], config.learning_rate, config.weight_decay),
            torch.optim.Adam([w for w in learnt if not hidden[w]], betas=(0.9, 0.99), fused=True),
        ]

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        for optimiser, kept in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(kept)
        self.optimisers[0].param_groups[0]["weight_decay"] = self.config.weight_decay

    def learning_rate(self) -> float:
        """It rises at first, and may fall over the last two fifths of `decay_steps`."""
        share = min((self.step + 1) / _WARM_UP_STEPS, 1)
        if self.config.decay_steps > 0:
            share = min(share, max(2.5 * (1 - self.step / self.config.decay_steps), 0))
        return share * self.config.learning_rate

    def steps(self, window: Window, until: int) -> Generator[dict[str, Tensor], None, None]:
        """Yields the losses of each step.

        A thread draws the next batch meanwhile. Whatever goes wrong there is raised here.
        """
        buffers: list[Samples | None] = [None, None]

        def draw(step: int) -> Samples:
            seed = derived_seed(self.config.seed, "samples", step)
            samples = window.sample(self.config.batch, seed=seed, out=buffers[step % 2])
            buffers[step % 2] = samples
            return samples

        with ThreadPoolExecutor(1, "loader") as loader:
            coming = loader.submit(draw, self.step)
            while self.step < until:
                samples = coming.result()
                coming = loader.submit(draw, self.step + 1)
                yield self._learn(samples)

    def _learn(self, samples: Samples) -> dict[str, Tensor]:
        batch = {name: torch.from_numpy(x).to(self.device) for name, x in vars(samples).items()}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.config.bfloat16):
            outputs = self.network(batch["planes"], batch["globals"])
        parts = losses(self.shape, outputs, batch, self.config.search_share)
        self.network.zero_grad()
        torch.autograd.backward(list(parts.values()))
        if not torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5).isfinite():
            raise Error(f"step {self.step}: the gradient is not finite. Lower the learning rate.")
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self.learning_rate()
            optimiser.step()
        self.step += 1
        return {name: part.detach() for name, part in parts.items()}
