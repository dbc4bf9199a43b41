"""A network with its optimisers, and the steps that train it."""

from __future__ import annotations

import hashlib
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from .._core import Error
from ..game import layout, members_of
from ..window import Samples, Window
from .config import Config
from .inference import evaluation_mode, with_both_inputs
from .losses import losses
from .muon import Muon
from .own import Blueprint, OwnLoss, OwnNetwork, name_of, own_losses, require_loss
from .weights import restore_weights

_WARM_UP_STEPS = 50


def derived_seed(*parts: object) -> int:
    """All randomness comes from such seeds, so a checkpoint need hold no generator's state."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:7], "little")


class Learner:
    def __init__(
        self,
        config: Config,
        device: torch.device,
        network: OwnNetwork | None = None,
        loss: OwnLoss | None = None,
    ) -> None:
        if loss is not None:
            require_loss(loss)
        self.config = config
        self.device = device
        self.shape = layout(config.game)
        self.loss = loss
        self.own_names = {"network": name_of(network), "loss": name_of(loss)}
        self.blueprint = Blueprint.of(config, network)
        self.step = 0
        with self._seeded("weights"):
            self.network = network if isinstance(network, nn.Module) else self.blueprint()
            self._forward = with_both_inputs(config.game, self.network)
            if network is None:
                placement: dict[str, Any] = {"device": device, "memory_format": torch.channels_last}
                self.network.to(**placement)
            else:  # Its `view`s may rely on the usual order in memory.
                self._prepare_own(self.network.to(device))
        learnt = [weight for weight in self.network.parameters() if weight.requires_grad]
        if not learnt:
            raise Error(f"the network {name_of(network)} has no weights to learn")
        hidden = {weight: weight.dim() > 1 and min(weight.shape[:2]) >= 16 for weight in learnt}
        others = [{"params": [w for w in learnt if not hidden[w]]}]
        self.optimisers = [
            Muon([w for w in learnt if hidden[w]], config.learning_rate, config.weight_decay),
            torch.optim.Adam(others, betas=(0.9, 0.99), fused=True),
        ]

    def _prepare_own(self, network: nn.Module) -> None:
        """A first call gives lazy layers their shapes."""
        if not network.training:
            network.train()
        inputs = self.config.openings()[0].encode()
        with evaluation_mode(network), torch.no_grad():
            self._forward(*(torch.from_numpy(x)[None].to(self.device) for x in inputs))

    @contextmanager
    def _seeded(self, *purpose: object) -> Generator[None, None, None]:
        """Leaves the caller's random numbers as they were."""
        seed, on_gpu = derived_seed(self.config.seed, *purpose), self.device.type == "cuda"
        with torch.random.fork_rng(devices=[self.device] if on_gpu else []):
            torch.default_generator.manual_seed(seed)
            if on_gpu:
                with torch.cuda.device(self.device):
                    torch.cuda.manual_seed(seed)
            yield

    def _game_shapes(self) -> dict[str, Any]:
        return {k: x for k, x in vars(self.shape).items() if k not in ("game", "symmetries")}

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
            "layout": self._game_shapes(),
            "own": self.own_names,
        }

    def restore(self, state: dict[str, Any], folder: Path) -> None:
        for name, now in self._game_shapes().items():
            if (before := state.get("layout", {}).get(name, now)) != now:
                raise Error(
                    f"{folder}: was begun when {self.config.game} had {name} {before}, but now it "
                    f"has {now}. For the changed game, use another folder."
                )
        if state["step"] == 0:  # Nothing is lost, and a faulty network may be replaced.
            return
        for kind, before in state.get("own", {}).items():
            if before and not self.own_names[kind]:
                raise Error(
                    f"{folder}: was trained with the {kind} {before}. A folder keeps no code, so "
                    f"give it again, as `{kind}=` or --{kind}."
                )
        self.step = state["step"]
        restore_weights(self.network, state["network"], folder)
        try:
            for optimiser, kept in zip(self.optimisers, state["optimisers"], strict=True):
                optimiser.load_state_dict(kept)
        except ValueError as error:
            raise Error(f"{folder}: was trained with other weights frozen") from error
        self.optimisers[0].param_groups[0]["weight_decay"] = self.config.weight_decay

    def learning_rate(self) -> float:
        """It rises at first, and may fall over the last two fifths of `decay_steps`."""
        share = min((self.step + 1) / _WARM_UP_STEPS, 1)
        if self.config.decay_steps > 0:
            share = min(share, max(2.5 * (1 - self.step / self.config.decay_steps), 0))
        return share * self.config.learning_rate

    def steps(
        self, window: Window, until: int, reanalysed: Window | None = None
    ) -> Generator[dict[str, Tensor], None, None]:
        """Yields the losses of each step.

        A thread draws the next batch meanwhile. Whatever goes wrong there is raised here.
        """
        share = self.config.reanalyse_share
        buffers: list[Samples | None] = [None, None]

        def draw(step: int) -> Samples:
            seed = derived_seed(self.config.seed, "samples", step)
            is_turn = int((step + 1) * share) > int(step * share)
            source = reanalysed if reanalysed and is_turn else window
            samples = source.sample(self.config.batch, seed=seed, out=buffers[step % 2])
            buffers[step % 2] = samples
            return samples

        if members_of(self.config.game):  # Drawing then holds the GIL, so a thread gains nothing.
            while self.step < until:
                yield self._learn(draw(self.step))
            return
        with ThreadPoolExecutor(1, "loader") as loader:
            coming = loader.submit(draw, self.step)
            while self.step < until:
                samples = coming.result()
                coming = loader.submit(draw, self.step + 1)
                yield self._learn(samples)

    def _learn(self, samples: Samples) -> dict[str, Tensor]:
        batch = {name: torch.from_numpy(x).to(self.device) for name, x in vars(samples).items()}
        with self._seeded("step", self.step):  # For dropout and the like.
            parts = self._losses(batch)
        self.network.zero_grad()
        torch.autograd.backward([part for part in parts.values() if part.requires_grad])
        if not torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5).isfinite():
            raise Error(f"step {self.step}: the gradient is not finite. Lower the learning rate.")
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self.learning_rate()
            optimiser.step()
        self.step += 1
        return {name: part.detach() for name, part in parts.items()}

    def _losses(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.config.bfloat16):
            outputs = self._forward(batch["planes"], batch["globals"])

        def usual() -> dict[str, Tensor]:
            return losses(self.shape, outputs, batch, self.config.search_share)

        return usual() if self.loss is None else own_losses(self.loss, outputs, batch, usual)
