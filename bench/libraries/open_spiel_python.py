#!/usr/bin/env python3
"""Compare the speed at games written in Python with OpenSpiel's Python MCTS, on one core.

Needs hornbeam and open_spiel. Both sides run the same class, with its own `copy`, UCT with c = 1.4,
no solver and one leaf at a time, from an empty tree. OpenSpiel's search gets a plain Python object,
which spares it the calls through C++ and the deep copies that a `pyspiel.State` would cost.
"""

import argparse
import random
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts
from ratios import ratio_text

import hornbeam as hb

C = 1.4
OTHELLO = Path(__file__).parents[2] / "examples/python/games/othello.py"


class InARow:
    """A board of `width` by `height` in one list, with a border of None."""

    width = height = goal = 0

    def __init__(self) -> None:
        self.stride = self.width + 1
        row = [0] * self.width + [None]
        self.board = [None] * (self.stride + 1) + row * self.height + [None] * (self.stride + 1)
        self.player, self.empty = 0, self.width * self.height
        self.result: int | None = None

    def copy(self) -> Any:
        twin = object.__new__(type(self))
        twin.stride, twin.board = self.stride, self.board[:]
        twin.player, twin.empty, twin.result = self.player, self.empty, self.result
        return twin

    def to_move(self) -> int:
        return self.player

    def outcome(self) -> int | None:
        return self.result

    def place(self, point: int) -> None:
        board, stone = self.board, 1 - 2 * self.player
        board[point] = stone
        self.player, self.empty = 1 - self.player, self.empty - 1
        for step in (1, self.stride - 1, self.stride, self.stride + 1):
            ahead, behind = point + step, point - step
            while board[ahead] == stone:
                ahead += step
            while board[behind] == stone:
                behind -= step
            if ahead - behind > self.goal * step:
                self.result = stone
                return
        if not self.empty:
            self.result = 0


class TicTacToe(InARow):
    width = height = goal = 3
    play = InARow.place

    def legal_moves(self) -> list[int]:
        return [point for point in (5, 6, 7, 9, 10, 11, 13, 14, 15) if self.board[point] == 0]


class ConnectFour(InARow):
    width, height, goal = 7, 6, 4

    def legal_moves(self) -> list[int]:
        return [column for column in range(7) if self.board[49 + column] == 0]

    def play(self, column: int) -> None:
        point = 9 + column
        while self.board[point] != 0:
            point += 8
        self.place(point)


def othello() -> type:
    """The example, which has no `copy` of its own."""

    def copied(self: Any) -> Any:
        twin = object.__new__(type(self))
        twin.board, twin.player, twin.passes = self.board[:], self.player, self.passes
        return twin

    example = type(hb.Position(hb.import_game(f"{OTHELLO}:Othello")).state)
    return type("Othello", (example,), {"copy": copied})


def for_open_spiel(rules: Any) -> Any:
    """The start, with the rules' own functions under OpenSpiel's names wherever they fit."""

    class State(rules):  # type: ignore[misc]
        clone, apply_action, current_player = rules.copy, rules.play, rules.to_move
        legal_actions = rules.legal_moves

        def is_terminal(self) -> bool:
            return self.outcome() is not None

        def is_chance_node(self) -> bool:
            return False

        def returns(self) -> tuple[int, int]:
            return (result := self.outcome()), -result

    return State()


class Constant(mcts.Evaluator):  # type: ignore[misc]
    def evaluate(self, state: Any) -> tuple[int, int]:
        return 0, 0

    def prior(self, state: Any) -> list[tuple[int, float]]:
        moves = state.legal_actions()
        return [(move, 1 / len(moves)) for move in moves]


class Rollouts(Constant):
    """OpenSpiel's own, whose `prior` would pass the player to `legal_actions`."""

    def __init__(self) -> None:
        self.evaluate = mcts.RandomRolloutEvaluator(1, np.random.RandomState(0)).evaluate  # type: ignore[method-assign]


class QuickRollouts(Constant):
    """OpenSpiel's own draw each move with NumPy, which takes longer than most rules."""

    def evaluate(self, state: Any) -> Any:
        state, choose = state.clone(), random.choice
        while state.outcome() is None:
            state.apply_action(choose(state.legal_actions()))
        return state.returns()


EVALUATORS = {
    "rollouts": (hb.rollouts, Rollouts),
    "rollouts, the peer's rewritten": (hb.rollouts, QuickRollouts),
    "constant": (hb.uniform, Constant),
}


def ours(rules: type, evaluator: Any, simulations: int) -> Any:
    position, judge, seeds = hb.Position(rules), evaluator(rules), random.Random(0)

    def search() -> int:
        options = hb.SearchOptions(rule=hb.Uct(c=C), proofs="none", seed=seeds.getrandbits(32))
        return hb.Search(position, options).run(judge, visits=simulations, batch=1).visits

    return search


def theirs(rules: type, evaluator: Any, simulations: int) -> Any:
    game = pyspiel.load_game("tic_tac_toe")  # The bot reads only its kind and its greatest result.
    bot = mcts.MCTSBot(game, C, simulations, evaluator(), solve=False)
    start = for_open_spiel(rules)
    return lambda: bot.mcts_search(start).explore_count


def rate(search: Any, seconds: float) -> float:
    done, start = 0, time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        done += search()
    return done / elapsed


def print_row(rules: type, name: str, simulations: int, arguments: argparse.Namespace) -> None:
    own_evaluator, peer_evaluator = EVALUATORS[name]
    sides = ours(rules, own_evaluator, simulations), theirs(rules, peer_evaluator, simulations)
    pairs = [[rate(side, arguments.seconds) for side in sides] for _ in range(arguments.rounds)]
    speeds = list(zip(*pairs, strict=True))
    own, peer = map(statistics.median, speeds)
    print(
        f"| {rules.__name__} | {name} | {simulations:,} | {own:,.0f} | {peer:,.0f} "
        f"| {ratio_text(*speeds)} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, nargs="+", default=[1000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each side in a round")
    arguments = parser.parse_args()
    if min(*arguments.simulations, arguments.rounds, arguments.seconds) <= 0:
        parser.error("--simulations, --rounds and --seconds must be positive")
    print("| Game | Evaluator | Simulations | Hornbeam | OpenSpiel | Ratio (range) |")
    print("| --- | --- | ---: | ---: | ---: | --- |")
    for rules in (TicTacToe, ConnectFour, othello()):
        for name in EVALUATORS:
            for simulations in arguments.simulations:
                print_row(rules, name, simulations, arguments)


if __name__ == "__main__":
    main()
