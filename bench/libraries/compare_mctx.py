#!/usr/bin/env python3
"""Compare `SearchBatch` with mctx and pgx, on 256 positions of Connect Four.

Needs hornbeam, jax, mctx and pgx. Run it on one core, with `taskset -c 0`. Both sides have the same
positions, rule and JAX network. Speeds are simulations a second, without JAX's compilation.
"""

import argparse
import os
import random
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from mctx_search import (
    COLUMNS,
    Array,
    Network,
    convolutional_network,
    dense_network,
    for_hornbeam,
    searcher,
    states_after,
)
from ratios import ratio_text

import hornbeam as hb

GAME = "connect-four"
POSITIONS = 256
MCTX_BATCHES = (16, 64, 256)
NETWORKS = {"dense": lambda: dense_network(128), "convolutional": lambda: convolutional_network(16)}
# mctx has Q from 0 to 1, and 0 for a move without visits.
PUCT = hb.Puct(c_init=2.5, c_factor=2, first_play=hb.FirstPlay(absolute=-1))

Task = Callable[[], Array]
"""Searches all positions afresh, and returns the visits of the roots' moves."""


def hornbeam_task(network: Network, gumbel: bool, simulations: int, games: list[list[int]]) -> Task:
    positions = [hb.Position(GAME, moves=moves) for moves in games]
    method = hb.Gumbel(noise_scale=0) if gumbel else 0
    searches = hb.SearchBatch(positions, hb.SearchOptions(rule=PUCT, gumbel=method, proofs="none"))
    evaluator = hb.from_function(GAME, for_hornbeam(network), batch=POSITIONS, pad=True)

    def search() -> Array:
        searches.reset(positions)
        return searches.run(evaluator, visits=simulations + 1).visits

    return search


def share_that_differs(ours: Task, theirs: Task) -> float:
    """Hornbeam rounds its priors, and mctx goes on below a finished game."""
    own, other = ours(), theirs()
    share = float(np.abs(own - other).sum() / 2 / other.sum())
    if share > 0.05 or own.sum() != other.sum():
        sys.exit(
            f"compare_mctx: {share:.1%} of the visits differ, so the speeds cannot be compared"
        )
    return share


def speed(task: Task) -> float:
    start, done = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < 0.3:
        done += int(task().sum())
    return done / seconds


def print_row(name: str, gumbel: bool, simulations: int, rounds: int) -> None:
    """Times all in turns, and compares with mctx at its fastest batch size."""
    generator, network = random.Random(0), NETWORKS[name]()
    games = [generator.choices(range(COLUMNS), k=4) for _ in range(POSITIONS)]
    ours, states = hornbeam_task(network, gumbel, simulations, games), states_after(games)
    theirs = {size: searcher(network, gumbel, simulations, states, size) for size in MCTX_BATCHES}
    differs = max(share_that_differs(ours, task) for task in theirs.values())  # JAX compiles here.
    tasks = [ours, *theirs.values()]
    speeds: dict[Task, list[float]] = {task: [] for task in tasks}
    for number in range(rounds):
        for task in tasks[:: -1 if number % 2 else 1]:
            speeds[task].append(speed(task))
    medians = {task: statistics.median(each) for task, each in speeds.items()}
    batch, peer = max(theirs.items(), key=lambda item: medians[item[1]])
    at_best, at_all = (ratio_text(speeds[ours], speeds[task]) for task in (peer, theirs[POSITIONS]))
    print(
        f"| {name} | {'Gumbel' if gumbel else 'PUCT'} | {simulations} | {medians[ours]:,.0f} "
        f"| {medians[peer]:,.0f} at {batch} | {at_best} | {at_all} "
        f"| {differs:.1%} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if len(os.sched_getaffinity(0)) > 1:
        parser.error("JAX would take more cores than Hornbeam. Run this with `taskset -c 0`.")
    print("| Network | Rule | Simulations | Hornbeam | mctx | Ratio | At 256 | Other visits |")
    print("| --- | --- | ---: | ---: | ---: | --- | --- | ---: |")
    for name in arguments.networks:
        for gumbel in (False, True):
            for simulations in (32, 200):
                print_row(name, gumbel, simulations, arguments.rounds)


if __name__ == "__main__":
    main()
