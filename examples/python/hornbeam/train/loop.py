"""Self-play, training, export and gating, over and over.

Each stage follows from the checkpoint before it and from seeds, and can be repeated without harm.
So a run that is killed anywhere and started again ends as an unbroken one would.
"""

from __future__ import annotations

import logging
import math
import os
import shutil
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from pathlib import Path
from statistics import fmean

import torch

from .. import _core
from .._core import Error
from .._extras import require
from ..conformance import check_game
from ..game import Game
from ..matches import MatchResult
from ..self_play import SelfplayProgress
from ..store import Store
from ..window import Window
from .archive import Archive
from .config import Config
from .curves import Observer, Stopped, TensorBoard
from .experiment import Experiment
from .exporter import export
from .learner import Learner, derived_seed
from .lock import locked
from .own import OwnLoss, OwnNetwork
from .players import (
    GamesTask,
    MatchTask,
    Players,
    ReanalysisTask,
    Standings,
    add_counts,
    needs_pytorch,
)
from .process_players import ProcessPlayers
from .weights import obstacle_to_export, save_weights

_log = logging.getLogger("hornbeam")
_STEPS_BETWEEN_FIGURES = 20
_MOST_ELO = 800
_KNOWN_TO_EXPORT = ("chess", "go", "connect-four", "pig")


class _Run:
    def __init__(self, experiment: Experiment, learner: Learner, players: Players) -> None:
        self.experiment = experiment
        self.config = experiment.config
        self.learner = learner
        self.players = players
        self.observers: list[Observer] = []
        self.checkpoint_seconds = 60.0
        self.pytorch_cause = ""
        """Why the networks play through PyTorch, if they do."""
        # What a checkpoint holds beside the learner. The last two are of the generations done.
        self.place = {"generation": 0, "best": 0, "elo": 0.0, "games": 0, "steps": 0}
        # Experiments that share a store must not take each other's games for their own.
        owner = str(experiment.folder) if self.config.store else ""
        self.place["games_seed"] = derived_seed(self.config.seed, owner)
        if state := experiment.load():
            self.place = state["place"]
            learner.restore(state["learner"], experiment.folder)
            self.pytorch_cause = state.get("pytorch_cause", "") if learner.step > 0 else ""
        self.config.save(experiment.settings)
        self.store = Store(self.config.game, experiment.games)
        self.archive = Archive(self.store)
        self.window = self.new_window(self.config.window)
        self.saved_at = time.monotonic()
        self.figures: dict[str, float] = {}

    @property
    def generation(self) -> int:
        return int(self.place["generation"])

    @property
    def best(self) -> Path:
        return self.experiment.network(int(self.place["best"]))

    def new_window(self, least_positions: int) -> Window:
        config = self.config
        return Window(
            config.game,
            memory_mb=config.window_mb,
            least_positions=least_positions,
            return_steps=config.return_steps,
        )

    def begin(self) -> None:
        cause = self.pytorch_cause
        if not cause and (
            self.learner.own_names["network"] or self.config.game not in _KNOWN_TO_EXPORT
        ):
            cause = obstacle_to_export(self.learner.network, self.config)
        if cause:
            self.use_pytorch(cause)
        if self.learner.step == 0:
            self.export(0)
        elif not self.best.exists():  # As after a checkpoint was brought back from elsewhere.
            _core.write_durably(self.best, self.experiment.best.read_bytes())
        self.publish()
        if self.learner.step == 0:
            self.save()

    def use_pytorch(self, cause: str) -> None:
        self.players.use_pytorch(self.learner.blueprint, cause)
        self.experiment.suffix = ".pt"
        _log.warning("the network plays through PyTorch, and is saved as best.pt: %s", cause)
        if not self.pytorch_cause:
            # An exported network cannot be read back, so the newest weights become the best.
            self.pytorch_cause, self.place["best"] = cause, self.generation
            self.export(self.generation)
            self.save()

    def next_generation_that_plays(self, is_last: bool) -> None:
        """A position that our format cannot take may first turn up at any time."""
        try:
            self.next_generation(is_last)
        except Error as error:
            if self.pytorch_cause or not needs_pytorch(error):
                raise
            self.use_pytorch(str(error))
            self.publish()
            self.next_generation(is_last)

    def next_generation(self, is_last: bool) -> None:
        began = time.monotonic()
        self.figures = {}
        if self.config.games > 0:
            self.play(is_last)
        self.learn()
        self.export(self.generation + 1)
        if self.config.gate_games or self.config.rate_games:
            self.save()
        self.judge(self.generation + 1)
        self.place["generation"] += 1
        self.place["games"] += self.config.games
        self.place["steps"] = self.learner.step
        self.record({"generation": self.generation})
        self.publish()
        self.save()
        shutil.rmtree(self.experiment.reanalysed(0).parent, ignore_errors=True)
        shown = [name for name in self.figures if name.startswith(("loss/", "gate/", "rate/"))]
        _log.info(
            "generation %d: %d games, %d positions in the window, %s, %.0f s",
            *(self.generation, self.store.games, self.window.positions),
            ", ".join(f"{name} {self.figures[name]:.3f}" for name in shown),
            time.monotonic() - began,
        )

    def games_task(self, ahead: int) -> GamesTask:
        config = self.config
        seed = int(self.place["games_seed"])
        first = int(self.place["games"]) + ahead * config.games
        return GamesTask(config, self.best, self.generation + ahead, seed, first, config.games)

    def play(self, is_last: bool) -> None:
        told = SelfplayProgress()

        def tell(now: SelfplayProgress) -> None:
            nonlocal told
            self.played(add_counts(now, told, -1))
            told = now
            self.stop_if_asked()

        for ahead in (0,) if is_last else (0, 1):
            self.players.prepare(self.games_task(ahead))
        done = self.players.play(self.games_task(0), self.store, tell)
        if done.played > 0:
            self.record(_selfplay_figures(done))

    def played(self, more: SelfplayProgress) -> None:
        for observer in self.observers:
            observer.played(more)

    def learn(self) -> None:
        newest = self.generation if self.config.games > 0 else None
        self.window.update(self.store, newest_generation=newest)
        if self.window.positions == 0:
            raise Error(f"{self.store.folder}: holds no position to learn from")
        self.record(
            {
                "store/games": self.store.games,
                "store/refused_chunks": self.store.refused,
                "window/positions": self.window.positions,
                "window/bytes": self.window.memory_bytes,
            }
        )
        until = int(self.place["steps"]) + self.config.steps
        recent = []
        with closing(self.learner.steps(self.window, until, self.reanalysed())) as steps:
            for parts in steps:
                recent.append(parts)
                if len(recent) == _STEPS_BETWEEN_FIGURES or self.learner.step == until:
                    self.record(
                        {
                            f"loss/{name}": float(sum(each[name] for each in recent)) / len(recent)
                            for name in parts
                        }
                    )
                    recent = []
                if time.monotonic() - self.saved_at >= self.checkpoint_seconds:
                    self.save()
                self.stop_if_asked()

    def reanalysed(self) -> Window | None:
        """Some older games of the window, as the best network searches them now."""
        config = self.config
        if config.reanalyse_games == 0 or self.generation == 0:
            return None
        seed = derived_seed(config.seed, "reanalysis", self.generation)
        older = range(self.generation) if config.games > 0 else None
        among = max(self.window.games - config.games, config.reanalyse_games)
        games = self.archive.draw(config.reanalyse_games, among, older, seed)
        folder = self.experiment.reanalysed(self.generation)
        task = ReanalysisTask(config, self.best, games, folder, seed)
        self.players.reanalyse(task, self.stop_if_asked)
        window = self.new_window(2**62)
        window.update(Store(config.game, folder))
        self.record({"reanalysis/positions": window.positions})
        return window if window.positions > 0 else None

    def export(self, generation: int) -> None:
        config, own = self.config, self.learner.own_names["network"]
        if self.pytorch_cause:
            path = self.experiment.network(generation)
            return save_weights(self.learner.network, config.game, own, path)
        export(
            self.learner.network,
            config.game,
            self.experiment.network(generation),
            name=own or f"{config.blocks}x{config.channels}",
            generation=generation,
            half=config.half,
            force=True,  # A damaged file of an earlier attempt must not end the run.
        )

    def judge(self, generation: int) -> None:
        def against(opponent: Path | None, games: int) -> Standings:
            seed = derived_seed(self.config.seed, "match", generation)
            network = self.experiment.network(generation)
            task = MatchTask(self.config, network, opponent, games, seed)
            return self.players.match(task, self.stop_if_asked)

        if self.config.rate_games > 0:
            self.record(_rating_figures(against(None, self.config.rate_games)))
        if self.config.gate_games == 0 or self.passes(against(self.best, self.config.gate_games)):
            self.place["best"] = generation

    def passes(self, result: Standings) -> bool:
        if not isinstance(result, MatchResult):
            own, best = result[0].mean, fmean(other.mean for other in result[1:])
            self.record({"gate/score": own, "gate/best": best})
            return own >= best
        accepted = result.score >= self.config.gate_score
        self.place["elo"] += max(min(result.elo, _MOST_ELO), -_MOST_ELO) if accepted else 0
        self.record({"gate/score": result.score, "gate/elo": self.place["elo"]})
        return accepted

    def publish(self) -> None:
        _core.write_durably(self.experiment.best, self.best.read_bytes())
        if self.pytorch_cause:  # It would be stale, and networks/ has it too.
            self.experiment.best.with_suffix(".safetensors").unlink(missing_ok=True)

    def record(self, figures: Mapping[str, float]) -> None:
        self.figures |= figures
        for observer in self.observers:
            observer.record(self.learner.step, figures)

    def save(self) -> None:
        state = {"place": self.place, "pytorch_cause": self.pytorch_cause}
        self.experiment.save(state | {"learner": self.learner.state()})
        self.saved_at = time.monotonic()
        for observer in self.observers:
            observer.saved(self.generation, self.learner.step)

    def stop_if_asked(self) -> None:
        if any(observer.should_stop() for observer in self.observers):
            self.save()
            raise Stopped


def _rating_figures(result: Standings) -> dict[str, float]:
    if isinstance(result, MatchResult):
        return {"rate/score": result.score}
    own = result[0]
    interval = {"rate/low": own.low, "rate/high": own.high} if math.isfinite(own.low) else {}
    return {"rate/score": own.mean, **interval}


def _selfplay_figures(done: SelfplayProgress) -> dict[str, float]:
    figures = {
        "selfplay/evaluations_per_second": done.evaluations / done.seconds,
        "selfplay/moves_per_game": done.moves / done.played,
        "selfplay/batch_fill": done.evaluations / max(done.batches * done.batch_size, 1),
        "selfplay/cache_hits": done.cache_hits / max(done.cache_hits + done.evaluations, 1),
    }
    if done.checked_resignations > 0:
        figures["selfplay/false_resignations"] = done.false_resignations / done.checked_resignations
    return figures


def _device(name: str) -> torch.device:
    try:
        device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise Error(f"PyTorch cannot use the device {name!r}: {error}") from error
    return device


def train(
    config: Config,
    folder: str | os.PathLike[str],
    generations: int,
    *,
    network: OwnNetwork | None = None,
    loss: OwnLoss | None = None,
    device: str = "",
    threads: int | None = None,
    backend: str = "cpu",
    devices: Sequence[int] = (),
    observers: Sequence[Observer] = (),
    checkpoint_seconds: float = 60,
    _players: Players | None = None,
    _watchers: Iterable[AbstractContextManager[Observer]] = (),
) -> int:
    """Goes on with the experiment in `folder` until it has so many generations.

    Returns how many it has, which is fewer if an observer stopped it. `device` is PyTorch's; by
    default a GPU if there is one. `threads` (by default all cores), `backend` and `devices` play.

    `network` is a module, which is trained in place, or a class or function that makes one. `loss`
    takes its outputs, the samples as tensors by name, and optionally the usual loss's parts. It
    returns a tensor, or a dict of them to be summed. Give both again to resume.
    """
    require("tensorboard")
    players = _players or ProcessPlayers(threads or _core.usable_cores(), backend, devices)
    if isinstance(config.game, Game):
        check_game(config.game, games=3, max_moves=min(config.max_moves, 200))
    learner = Learner(config, _device(device), network, loss)
    folder = Path(folder).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, lambda: any(observer.should_stop() for observer in observers)):
        run = _Run(Experiment(folder, config), learner, players)
        with suppress(Stopped), ExitStack() as stack:
            curves = stack.enter_context(closing(TensorBoard(folder / "tensorboard", learner.step)))
            # Entered only now, so that a trainer that is refused reports nothing of this run.
            run.observers = [curves, *observers, *map(stack.enter_context, _watchers)]
            run.checkpoint_seconds = checkpoint_seconds
            run.begin()
            stack.enter_context(run.players.session(run.best.parent, run.store, run.played))
            while run.generation < generations:
                run.stop_if_asked()
                run.next_generation_that_plays(run.generation + 1 == generations)
        return run.generation
