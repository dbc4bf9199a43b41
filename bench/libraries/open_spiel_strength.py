#!/usr/bin/env python3
"""Play OpenSpiel's C++ MCTS at equal simulations, in games with chance or more players.

Needs hornbeam and open_spiel. Both sides have one random rollout for each leaf, and start each move
from an empty tree. Hornbeam has the default constants of its rule, and one leaf at a time.
OpenSpiel has its solver on, and fills the other seats. Each deal of the dice is played from each
seat.
"""

import argparse
import random
import statistics
from typing import Any

import pyspiel

import hornbeam as hb

# The deals, and OpenSpiel's UCT constant: none that --tune tries is clearly better.
GAMES = {
    "pig(players=3,winscore=30)": (200, 2.8),
    "einstein_wurfelt_nicht": (200, 1.4),
    "maedn": (60, 1.4),
}
CONSTANTS = (0.7, 2.8, 5.6)
USUAL_CONSTANT = 1.4


class Ours:
    def __init__(self, name: str, simulations: int, seed: int, rule: str) -> None:
        self.game, self.simulations = hb.open_spiel(name), simulations
        self.rollouts = hb.rollouts(self.game)
        options = hb.SearchOptions(seed=seed, uct=rule == "UCT")
        self.search = hb.Search(hb.Position(self.game), options)

    def step(self, state: Any) -> Any:
        self.search.reset(hb.Position(self.game, moves=state.history()))
        return self.search.run(self.rollouts, visits=self.simulations, batch=1).best_move


def theirs(name: str, simulations: int, seed: int, constant: float) -> Any:
    game, rollouts = pyspiel.load_game(name), pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, rollouts, constant, simulations, 1000, True, seed, False)


def share(game: Any, seat: int, player: Any, rival: Any, deal: int) -> float:
    """1 for a win, 0 for a loss, and a part for a draw."""
    state, dice = game.new_initial_state(), random.Random(deal)
    while not state.is_terminal():
        if state.is_chance_node():
            outcomes, weights = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(dice.choices(outcomes, weights)[0])
        elif len(legal := state.legal_actions()) == 1:
            state.apply_action(legal[0])
        else:
            state.apply_action((player if state.current_player() == seat else rival).step(state))
    results = state.returns()
    return float((results[seat] == max(results)) / results.count(max(results)))


def score(name: str, player: Any, rival: Any, deals: range) -> str:
    """The cells for the games, the share of the wins with its interval, and a level share."""
    game = pyspiel.load_game(name)
    seats = range(game.num_players())
    means = [statistics.mean(share(game, s, player, rival, deal) for s in seats) for deal in deals]
    mean, error = statistics.mean(means), 1.96 * statistics.stdev(means) / len(means) ** 0.5
    interval = f"{mean:.1%} ({mean - error:.1%} to {mean + error:.1%})"
    return f"{len(deals) * len(seats)} | {interval} | {1 / len(seats):.1%}"


def print_rows(name: str, arguments: argparse.Namespace) -> None:
    (count, best), simulations, seed = GAMES[name], arguments.simulations, arguments.seed
    deals = range(seed << 32, (seed << 32) + max(round(count * arguments.scale), 2))
    entries: Any = CONSTANTS if arguments.tune else arguments.rules
    for each in entries:
        if arguments.tune:
            label, player = f"OpenSpiel, c = {each}", theirs(name, simulations, seed, each)
            constant, rival_seed = USUAL_CONSTANT, seed + 1
        else:
            label, player = f"Hornbeam, {each}", Ours(name, simulations, seed, each)
            constant, rival_seed = best, seed
        cells = score(name, player, theirs(name, simulations, rival_seed, constant), deals)
        print(f"| `{name}` | {label} | {constant} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=GAMES, default=list(GAMES))
    parser.add_argument("--rules", nargs="+", choices=["UCT", "PUCT"], default=["UCT"])
    parser.add_argument("--simulations", type=int, default=100)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of deals")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tune", action="store_true", help="try OpenSpiel's constants instead")
    arguments = parser.parse_args()
    if arguments.simulations < 2 or not 0 <= arguments.seed < 2**30:
        parser.error("--simulations must be at least 2, and --seed from 0 to 2**30 - 1")
    print("| Game | Player | The rival's c | Games | Wins (95% interval) | Level is |")
    print("| --- | --- | ---: | ---: | --- | ---: |")
    for name in arguments.games:
        print_rows(name, arguments)


if __name__ == "__main__":
    main()
