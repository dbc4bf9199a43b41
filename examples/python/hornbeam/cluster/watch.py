"""A run's figures for Prometheus and for Weights & Biases."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import _core
from .._core import Error
from .._extras import require
from ..self_play import SelfplayProgress
from ..train.config import Config
from ..train.curves import Observer, Stopped

WANDB_ID = "wandb-id"
"""The file, in an experiment's folder, that names its run."""

_COUNTERS = {
    "games_played": "Games of self-play that were finished",
    "positions": "Positions that self-play's networks evaluated",
    "cache_hits": "Positions that their caches answered",
    "batch_rows": "Rows that their batches had room for",
}
_GAUGES = {
    "generation": ("generation", "Generations that are done"),
    "store/games": ("games", "Games in the store"),
    "store/refused_chunks": ("refused_chunks", "Chunks that were set aside"),
    "window/positions": ("window_positions", "Positions in the window"),
    "window/bytes": ("window_bytes", "The window's memory"),
    "gate/elo": ("elo", "The sum of the gains of the networks that passed their gate"),
}


class Prometheus(Observer):
    """`address` is PORT, for loopback, or HOST:PORT."""

    def __init__(self, address: str, experiment: str) -> None:
        require("prometheus_client")
        import prometheus_client as client

        host, _, port = address.rpartition(":")
        registry = client.CollectorRegistry()

        def metric(kind: Any, name: str, text: str, *labels: str) -> Any:
            return kind(f"hornbeam_{name}", text, ["experiment", *labels], registry=registry)

        self._experiment = experiment
        self._counters = [metric(client.Counter, *entry) for entry in _COUNTERS.items()]
        self._gauges = {name: metric(client.Gauge, *entry) for name, entry in _GAUGES.items()}
        self._loss = metric(client.Gauge, "loss", "Of the latest steps", "part")
        self.played(SelfplayProgress())
        try:
            self._server, _ = client.start_http_server(int(port), host or "127.0.0.1", registry)
        except (OSError, ValueError, OverflowError) as error:
            raise Error(f"cannot serve metrics at {address}: {error}") from error

    def played(self, more: SelfplayProgress) -> None:
        counts = (more.played, more.evaluations, more.cache_hits, more.batches * more.batch_size)
        for counter, count in zip(self._counters, counts, strict=True):
            counter.labels(self._experiment).inc(count)

    def record(self, step: int, figures: Mapping[str, float]) -> None:
        for name, value in figures.items():
            if name in self._gauges:
                self._gauges[name].labels(self._experiment).set(value)
            elif name.startswith("loss/"):
                self._loss.labels(self._experiment, name.removeprefix("loss/")).set(value)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


class _WandbCurves(Observer):
    def __init__(self, run: Any) -> None:
        self._run = run
        # Its own step may never go back, but a resumed run's does.
        run.define_metric("*", step_metric="step")

    def record(self, step: int, figures: Mapping[str, float]) -> None:
        self._run.log({"step": step, **figures})


def _run_id(path: Path) -> str:
    """Random, since a server never takes the id of a deleted run again."""
    if not path.exists():
        _core.write_durably(path, f"{secrets.token_hex(8)}\n".encode())
    return path.read_text(errors="replace").strip()


def _start_wandb(server: str, project: str, folder: Path, config: Config) -> Any:
    offline = server == "offline"
    if not offline and not server.startswith(("http://", "https://")):
        raise Error(f"the server of Weights & Biases must be a URL or offline, not {server!r}")
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    require("wandb")
    import wandb

    # Its monitor of the machine would ask a cloud's metadata service.
    settings: dict[str, Any] = {
        "x_disable_stats": True,
        "x_disable_meta": True,
        "disable_git": True,
    }
    settings |= {"mode": "offline"} if offline else {"base_url": server, "resume": "allow"}
    try:
        return wandb.init(
            project=project,
            dir=folder,
            name=folder.name,
            id=_run_id(folder / WANDB_ID),
            config=config.as_json(),
            settings=wandb.Settings(console="off", **settings),
        )
    except wandb.Error as error:
        raise Error(
            f"Weights & Biases at {server}: {error}\n"
            f"If the run was deleted there, remove {folder / WANDB_ID} to begin another."
        ) from error


@contextmanager
def weights_and_biases(
    server: str, project: str, folder: Path, config: Config
) -> Iterator[Observer]:
    """`server` is a URL, or "offline". There is no default, so nothing leaves the lab unasked."""
    run = _start_wandb(server, project, folder, config)
    exit_code = 1
    try:
        yield _WandbCurves(run)
        exit_code = 0
    except Stopped:
        run.mark_preempting()
        raise
    finally:
        run.finish(exit_code=exit_code)
