#!/usr/bin/env python3
"""Compare the search with OpenSpiel's C++ MCTS at Pig for three, with rollouts, on one core.

Needs open_spiel from PyPI, and the program that `./run bench` builds. Both sides have the same
rules, UCT with c = 1.4, and one random rollout for each leaf. Each search starts from an empty
tree, and Python is entered once for a whole search.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pyspiel
from ratios import ratio_text

GAMES = {"pig": 100, "short_pig": 10}
SECONDS = 0.5


def ours(program: Path, name: str, simulations: int) -> tuple[float, float]:
    """Simulations a second, and the root's mean value."""
    case = f"^grow/{name}/visits:{simulations}/"
    command = [str(program), f"--benchmark_filter={case}", "--benchmark_format=json"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    (result,) = json.loads(output)["benchmarks"]
    return result["visits"], result["root_utility"]


def theirs(goal: int, simulations: int) -> tuple[float, float]:
    game = pyspiel.load_game("pig", {"players": 3, "winscore": goal, "horizon": 1_000_000})
    rollouts = pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(game, rollouts, 1.4, simulations, 16_000, False, 0, False)
    state, done, start = game.new_initial_state(), 0, time.perf_counter()
    while True:
        root = bot.mcts_search(state)
        done += root.explore_count
        if (elapsed := time.perf_counter() - start) > SECONDS:
            return done / elapsed, root.total_reward / root.explore_count


def print_row(program: Path, name: str, simulations: int, rounds: int) -> None:
    pairs = [
        (ours(program, name, simulations), theirs(GAMES[name], simulations)) for _ in range(rounds)
    ]
    (_, own_value), (_, peer_value) = pairs[0]
    if abs(own_value - peer_value) > 0.15:
        sys.exit(f"the two value {name} at {own_value:.2f} and {peer_value:.2f}: not the same game")
    speeds = [[pair[side][0] for pair in pairs] for side in (0, 1)]
    own, peer = map(statistics.median, speeds)
    print(
        f"| {GAMES[name]} | {simulations:,} | {own:,.0f} | {peer:,.0f} | {ratio_text(*speeds)} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/bin/hornbeam-bench"))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} does not exist. Build it with `./run bench`.")
    print("| Goal | Simulations | Hornbeam | OpenSpiel | Ratio (range) |")
    print("| ---: | ---: | ---: | ---: | --- |")
    for name in GAMES:
        for simulations in (1000, 100_000):
            print_row(arguments.program.resolve(), name, simulations, arguments.rounds)


if __name__ == "__main__":
    main()
