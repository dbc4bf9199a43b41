"""The entry point under Determined AI, which runs it once in each container of a trial.

The first container is Ray's head and trains; the others only play. The trial's hyperparameters are
the flags of hornbeam-train.

Determined ends the whole allocation when one container fails, and allows a trial only so many
restarts in its life. So each container restarts its own processes.
"""

from __future__ import annotations

import logging
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import _core
from .._core import Error
from .._extras import require
from ..game_files import import_game
from ..train import command
from ..train.config import best_file
from ..train.curves import Observer
from ..train.lock import Busy
from .node import (
    LOOPBACK,
    PATIENCE_SECONDS,
    PORT,
    require_ray,
    running_node,
    serve,
    wait_for_head,
)
from .restarts import Restarts
from .watch import WANDB_ID

_RUN_MAIN = "from hornbeam.cluster import determined_trial as t; t.exit_on_error(t.main)"


def _kept_files(folder: Path) -> list[Path]:
    """The checkpoint is the last, so a folder that has it has been restored whole."""
    optional = [path for path in [folder / WANDB_ID] if path.exists()]
    return [*optional, best_file(folder), folder / "config.json", folder / "checkpoint.pt"]


class Trial(Observer):
    """Reports to the Core API `core`, and stops the run when it is pre-empted."""

    def __init__(self, core: Any, folder: Path, generations: int) -> None:
        self._core = core
        self._folder = folder
        self._generations = generations
        self._figures: dict[str, float] = {}
        self._preempted = False

    def record(self, step: int, figures: Mapping[str, float]) -> None:
        self._figures |= {name.replace("/", "_"): value for name, value in figures.items()}

    def should_stop(self) -> bool:
        self._preempted = self._preempted or self._core.preempt.should_preempt(auto_ack=False)
        return self._preempted

    def saved(self, generation: int, step: int) -> None:
        if "generation" in self._figures:
            figures, self._figures = self._figures, {}
            self._core.train.report_training_metrics(step, figures)
            self._core.train.report_validation_metrics(step, {"elo": figures.get("gate_elo", 0)})
            self._core.train.report_progress(min(generation / self._generations, 1))
        elif not self._preempted:
            return
        with self._core.checkpoint.store_path({"steps_completed": step}) as (path, _):
            for kept in _kept_files(self._folder):
                shutil.copyfile(kept, path / kept.name)

    def restore(self, checkpoint: str | None) -> None:
        """The folder, where it has survived, is at least as new as the master's checkpoint."""
        if checkpoint is None or any(self._folder.glob("checkpoint*.pt")):
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._core.checkpoint.restore_path(checkpoint) as path:
            for kept in _kept_files(path):
                _core.write_durably(self._folder / kept.name, kept.read_bytes())


def flags(hyperparameters: Mapping[str, Any], trial: int) -> list[str]:
    """Each trial has a folder of its own below `out`."""
    given = dict(hyperparameters)
    if missing := {"game", "out"} - given.keys():
        raise Error(f"the experiment lacks the hyperparameter `{min(missing)}`")
    words = [str(given.pop("game")), f"--out={Path(given.pop('out')) / f'trial-{trial}'}"]
    for name, value in given.items():
        flag = name.replace("_", "-")
        words.append(
            f"--{'' if value else 'no-'}{flag}" if isinstance(value, bool) else f"--{flag}={value}"
        )
    return words


def run_trial(core: Any, words: list[str], latest_checkpoint: str | None) -> None:
    arguments = command.parse(words)
    trial = Trial(core, arguments.out, arguments.generations)
    trial.restore(latest_checkpoint)
    try:
        is_done = command.run(arguments, trial) >= arguments.generations
    except Busy:
        if not trial.should_stop():
            raise
        is_done = False
    if not is_done:
        # Without this, a clean exit would count as the end of the trial.
        core.preempt.acknowledge_preemption_signal()


def _cluster_info() -> Any:
    require("determined")
    import determined

    logging.basicConfig(level=logging.INFO, format=determined.LOG_FORMAT)
    info = determined.get_cluster_info()
    if info is None or info.task_type != "TRIAL":
        raise Error("this runs as a trial of Determined AI. Elsewhere, use hornbeam-train.")
    return info


def _train(info: Any, words: list[str], address: str) -> None:
    import determined

    # The trainer keeps the head's last GPU, unless that is all there is.
    spare = len(info.gpu_uuids) - 1
    alone = spare < 1 and len(info.container_addrs) == 1
    with determined.core.init(distributed=determined.core.DummyDistributedContext()) as core:
        if alone:
            return run_trial(core, words, info.latest_checkpoint)
        require_ray(address)
        with running_node(ip=address, port=PORT, gpus=max(spare, 0)):
            head = f"{address}:{PORT}"
            wait_for_head(head, PATIENCE_SECONDS)
            device = [f"--device=cuda:{spare}"] if spare >= 0 else []
            run_trial(core, [*words, *device, f"--ray={head}"], info.latest_checkpoint)


def main() -> None:
    """This container's part in the trial."""
    info = _cluster_info()
    words = flags(info.trial.hparams, info.trial.trial_id)
    folder = command.parse(words).out
    # The containers share the bind mount, but no home.
    os.environ.setdefault("RAY_AUTH_TOKEN_PATH", str(folder / "ray-token"))
    # A lone container is on Docker's bridge, where the host's address that it is given is not its
    # own. Several containers are on their hosts' network.
    addresses = info.container_addrs if len(info.container_addrs) > 1 else [LOOPBACK]
    # By this note the others tell a head that has finished from one that is lost.
    note, allocation = folder / "ended-allocation", str(info.allocation_id).encode()

    def has_ended() -> bool:
        with suppress(OSError):
            return bool(note.read_bytes() == allocation)
        return False

    if info.container_rank > 0:
        head, address = f"{addresses[0]}:{PORT}", addresses[info.container_rank]
        require_ray(address)
        return serve(lambda: running_node(head, address), head, has_ended=has_ended)
    folder.mkdir(parents=True, exist_ok=True)
    _train(info, words, addresses[0])
    if len(addresses) > 1:
        _core.write_durably(note, allocation)


def _run_main_apart() -> int:
    """Returns its status. A trainer that is killed must not leave Ray's head behind."""
    process = subprocess.Popen([sys.executable, "-c", _RUN_MAIN], start_new_session=True)
    try:
        return process.wait()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def supervise() -> None:
    """Runs the trainer in a process of its own, since Ray ends one that has lost its head."""
    info = _cluster_info()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if info.container_rank > 0:
        return main()
    # No restart would mend these.
    import_game(command.parse(flags(info.trial.hparams, info.trial.trial_id)).game)
    require("torch", "tensorboard")
    restarts = Restarts()
    while status := _run_main_apart():
        restarts.after_failure(f"the trainer ended with status {status}")


def exit_on_error(function: Callable[[], None]) -> None:
    try:
        function()
    except (Error, OSError) as error:
        sys.exit(f"hornbeam: {error}")


if __name__ == "__main__":
    exit_on_error(supervise)
