#!/usr/bin/env python3
"""Games a second of one and of two one-core Ray workers, in turns, on loopback.

Needs the package with its extra `cluster`, and two idle cores.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import hornbeam as hb
from hornbeam.cluster.node import LOOPBACK, running_node
from hornbeam.cluster.players import RayPlayers
from hornbeam.train import Config
from hornbeam.train.players import GamesTask, Players

NETWORK = Path(__file__).parents[1] / "examples/engines/chess/chess.safetensors"
CONFIG = Config.of("chess", visits=16, gumbel=0, max_moves=30)


def games_a_second(workers: int, games: int, port: int) -> float:
    """From the end of one generation to the end of the next, when its last game is stored and
    checked. As in training, the workers always have a later one to go on with."""
    half = games // 2
    tasks = [
        GamesTask(CONFIG, NETWORK, 0, 0, 0, half),
        GamesTask(CONFIG, NETWORK, 1, 0, half, games),
        GamesTask(CONFIG, NETWORK, 2, 0, half + games, games),
    ]
    ends = []
    with tempfile.TemporaryDirectory() as folder, running_node(port=port, cores=workers):
        store = hb.Store("chess", Path(folder) / "games")
        players = RayPlayers(f"{LOOPBACK}:{port}", Players(), patience=60)
        with players.session(Path(folder), store, lambda _: None):
            for task in tasks:
                players.prepare(task)
            for task in tasks[:2]:
                players.play(task, store, lambda _: None)
                ends.append(time.perf_counter())
    return games / (ends[1] - ends[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=500, help="for each worker")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--port", type=int, default=6379)
    arguments = parser.parse_args()
    ratios = []
    for number in range(arguments.rounds):
        order = (2, 1) if number % 2 else (1, 2)  # So that a drift favours neither.
        speeds = {n: games_a_second(n, n * arguments.games, arguments.port) for n in order}
        ratios.append(speeds[2] / speeds[1])
        print(f"one {speeds[1]:.1f}, two {speeds[2]:.1f} games a second", flush=True)
    print(f"ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
