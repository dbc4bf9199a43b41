#!/usr/bin/env python3
"""Compare hornbeam.mctx with mctx on one small learned model, a multilayer perceptron in JAX.

Needs hornbeam, jax and mctx. Run it on one core, with `taskset -c 0`. Speeds are simulations a
second, without JAX's compilation. mctx is compiled whole, and ours both ways.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import mctx
import numpy as np

import hornbeam.mctx

Array = Any
ACTIONS, WIDTH = 18, 64
SIZES = [(1, 50), (256, 32), (256, 200)]


def drawn(*shape: int) -> Array:
    return jax.random.normal(jax.random.key(sum(shape)), shape)


def recurrent(params: Any, _key: Array, action: Array, state: Array) -> tuple[Any, Array]:
    hidden = jax.nn.relu(state @ params["in"] + params["action"][action])
    state = jax.numpy.tanh(hidden @ params["out"])
    heads = state @ params["heads"]
    discount = jax.numpy.full(len(state), 0.99)
    return mctx.RecurrentFnOutput(
        reward=heads[:, 0] / 10, discount=discount, value=heads[:, 1], prior_logits=heads[:, 2:]
    ), state


def searchers(policy: str, searches: int, simulations: int) -> list[Callable[[], Array]]:
    """mctx, ours called from Python, and ours within `jax.jit`. Each returns the visits."""
    shapes = {"in": (WIDTH, 2 * WIDTH), "out": (2 * WIDTH, WIDTH), "heads": (WIDTH, ACTIONS + 2)}
    params = {name: drawn(*shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    params["action"] = drawn(ACTIONS, 2 * WIDTH)
    logits, state = drawn(searches, ACTIONS), drawn(searches, WIDTH)
    root = mctx.RootFnOutput(prior_logits=logits, value=drawn(searches), embedding=state)
    model = jax.jit(recurrent)

    def search(library: Any, params: Any, key: Array, root: Any) -> Array:
        output = getattr(library, policy)(params, key, root, model, simulations)
        return output.search_tree.summary().visit_counts

    ours = partial(search, hornbeam.mctx)
    ways = [jax.jit(partial(search, mctx)), ours, jax.jit(ours)]
    return [partial(way, params, jax.random.key(0), root) for way in ways]


def seconds(search: Callable[[], Array]) -> float:
    start = time.perf_counter()
    search().block_until_ready()
    return time.perf_counter() - start


def print_row(policy: str, searches: int, simulations: int, rounds: int) -> None:
    ways = searchers(policy, searches, simulations)
    theirs, *ours = (np.asarray(way()) for way in ways)
    equal = min(np.all(visits == theirs, axis=1).mean() for visits in ours)
    if equal < 0.9:
        sys.exit(f"compare_learned_model: only {equal:.0%} of the searches have mctx's visits")
    times = zip(*([seconds(way) for way in ways] for _ in range(rounds)), strict=True)
    peer, *speeds = (searches * simulations / statistics.median(each) for each in times)
    cells = " | ".join(f"{speed:,.0f} ({speed / peer:.2f})" for speed in speeds)
    print(f"| `{policy}` | {searches} | {simulations} | {peer:,.0f} | {cells} | {equal:.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    if len(os.sched_getaffinity(0)) > 1:
        parser.error("JAX would take more cores than Hornbeam. Run this with `taskset -c 0`.")
    print("| Policy | B | Simulations | mctx | Ours (ratio) | Within `jax.jit` | Equal visits |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for policy in ("muzero_policy", "gumbel_muzero_policy"):
        for searches, simulations in SIZES:
            print_row(policy, searches, simulations, rounds)


if __name__ == "__main__":
    main()
