"""Where a run's figures go."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ..self_play import SelfplayProgress


class Stopped(Exception):
    """Unwinds a run that an observer has stopped."""


class Observer:
    """Is told of a run's figures as they come. Each name is like "loss/policy"."""

    def record(self, step: int, figures: Mapping[str, float]) -> None:
        """Some figures, as they are at this step of training."""

    def played(self, more: SelfplayProgress) -> None:
        """Called often during self-play, with the counts since the last call; on any thread."""

    def saved(self, generation: int, step: int) -> None:
        """A checkpoint has been written."""

    def should_stop(self) -> bool:
        """Asked often. The run then saves its state and returns."""
        return False

    def close(self) -> None:
        """Ends its work. The trainer closes only the observers that it has made."""


class TensorBoard(Observer):
    def __init__(self, folder: Path, first_step: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        # What a killed run logged after its last checkpoint is dropped from the curves.
        self._writer = SummaryWriter(str(folder), purge_step=first_step + 1)

    def record(self, step: int, figures: Mapping[str, float]) -> None:
        for name, value in figures.items():
            self._writer.add_scalar(name, value, step)

    def saved(self, generation: int, step: int) -> None:
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
