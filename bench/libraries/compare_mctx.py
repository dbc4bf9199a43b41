#!/usr/bin/env python3
"""Compare the Python package with mctx at Connect Four: one search, and many searches at once.

Needs hornbeam, jax and mctx. Run it on one core, with `taskset -c 0`. Both sides have the same
positions, rule and evaluator. Speeds are positions evaluated a second, without JAX's compilation.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from mctx_search import COLUMNS, ROWS, Array, searcher

import hornbeam as hb

GAME = "connect-four"
# Does the work once, and returns the number of positions that it evaluated.
Task = Callable[[], int]


def openings(count: int) -> tuple[list[hb.Position], Array]:
    """After four random moves; for Hornbeam, and as boards for mctx."""
    generator = random.Random(0)
    games = [map(str, generator.choices(range(COLUMNS), k=4)) for _ in range(count)]
    positions = [hb.Position(GAME, moves=moves) for moves in games]
    planes = np.stack([position.encode()[0] for position in positions])
    return positions, (planes[:, 0] - planes[:, 1]).astype(np.int8)


def dense_layer(weights: Array, planes: Array, _globals: Array) -> tuple[Array, Array]:
    outputs = planes.reshape(len(planes), -1) @ weights
    return outputs[:, :-1], np.tanh(outputs[:, -1])


def one_by_one(positions: list[hb.Position], evaluator: hb.Evaluator, visits: int) -> int:
    return sum(
        hb.Search(position).run(evaluator, visits=visits, batch=1).evaluations
        for position in positions
    )


def as_selfplay(positions: list[hb.Position], evaluator: hb.Evaluator, visits: int) -> int:
    """Games of one move: only self-play fills a batch from many searches. It also stores them."""
    count = len(positions)
    options = hb.SelfplayOptions(visits=visits, noise=0, max_moves=1, batch=count, parallel=count)
    with tempfile.TemporaryDirectory() as folder:
        store = hb.Store(GAME, folder)
        return hb.selfplay(evaluator, store, count, options, openings=positions).evaluations


def mctx_task(weights: Array | None, boards: Array, visits: int, batch: int) -> Task:
    search = searcher(weights, visits, batch)
    return lambda: int(search(boards).sum()) + len(boards)


def check_agreement(weights: Array, evaluator: hb.Evaluator, visits: int, count: int) -> None:
    """Hornbeam rounds its priors and proves wins, so a few visits go elsewhere."""
    positions, boards = openings(count)
    counts = searcher(weights, visits, count)(boards)
    for row, position in zip(counts, positions, strict=True):
        for move in hb.Search(position).run(evaluator, visits=visits, batch=1).moves:
            row[int(move.move)] -= move.visits
    moved = np.abs(counts).sum() / 2 / count / (visits - 1)
    print(f"{moved:.1%} of the root's visits differ between the two", file=sys.stderr)
    if moved > 0.05:
        sys.exit("compare_mctx: the two do not search alike, so their speeds cannot be compared")


def speed(task: Task) -> float:
    start = time.perf_counter()
    return task() / (time.perf_counter() - start)


def print_rows(ours: dict[str, Task], theirs: dict[int, Task], rounds: int) -> None:
    """Times all in turns, and compares each of ours with mctx at its fastest batch size."""
    tasks = [*ours.values(), *theirs.values()]
    speeds: dict[Task, list[float]] = {task: [] for task in tasks}
    for task in tasks:
        task()  # JAX compiles at the first call.
    for number in range(rounds):
        for task in tasks[:: -1 if number % 2 else 1]:
            speeds[task].append(speed(task))
    medians = {task: statistics.median(each) for task, each in speeds.items()}
    batch, peer = max(theirs.items(), key=lambda item: medians[item[1]])
    for name, task in ours.items():
        ratios = [a / b for a, b in zip(speeds[task], speeds[peer], strict=True)]
        print(
            f"| {name} | {medians[task]:,.0f} | {medians[peer]:,.0f} | {batch} "
            f"| {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    if len(os.sched_getaffinity(0)) > 1:
        parser.error("JAX would take more cores than Hornbeam. Run this with `taskset -c 0`.")
    shape = (3 * ROWS * COLUMNS, COLUMNS + 1)
    weights = np.random.default_rng(0).normal(0, 0.05, shape).astype(np.float32)
    layer = hb.from_function(GAME, partial(dense_layer, weights))
    check_agreement(weights, layer, visits=64, count=64)

    print("| Work | Hornbeam | mctx | Its fastest batch | Ratio (range) |")
    print("| --- | ---: | ---: | ---: | --- |")
    positions, boards = openings(32)
    alone = partial(one_by_one, positions, hb.uniform(GAME), 800)
    print_rows({"One search of 800 visits": alone}, {1: mctx_task(None, boards, 800, 1)}, rounds)
    positions, boards = openings(1024)
    ours: dict[str, Task] = {
        "1,024 of 64 visits, a `Search` each": partial(one_by_one, positions, layer, 64),
        "1,024 of 64 visits, in one `selfplay`": partial(as_selfplay, positions, layer, 64),
    }
    theirs = {batch: mctx_task(weights, boards, 64, batch) for batch in (16, 64, 256, 1024)}
    print_rows(ours, theirs, rounds)


if __name__ == "__main__":
    main()
