"""Othello on a board of 6 by 6. Train it with `hornbeam-train othello.py:Othello --out run`."""

import numpy as np
from numpy.typing import NDArray

PASS = 36
STEPS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
GRID = np.arange(36).reshape(6, 6)
# For each of the board's eight symmetries, the square that each place shows.
VIEWS = [np.rot90(grid, turns).ravel() for grid in (GRID, GRID.T) for turns in range(4)]
PLACES = [[*np.argsort(view).tolist(), PASS] for view in VIEWS]


def ray(square: int, right: int, down: int) -> list[int]:
    x, y = square % 6 + right, square // 6 + down
    return [6 * y + x, *ray(6 * y + x, right, down)] if 0 <= x < 6 and 0 <= y < 6 else []


RAYS = [[r for step in STEPS if len(r := ray(square, *step)) > 1] for square in range(36)]


class Othello:
    actions = 37  # The length of the policy: the squares, and a pass.
    symmetries = 8

    def __init__(self) -> None:
        self.board = [0] * 36  # 1 for the mover's discs, and -1 for the other's.
        self.board[15] = self.board[20] = 1
        self.board[14] = self.board[21] = -1
        self.player = self.passes = 0

    def to_move(self) -> int:
        return self.player

    def flips(self, square: int) -> list[int]:
        board, flipped = self.board, []
        for line in RAYS[square]:
            if board[line[0]] == -1:
                for length, other in enumerate(line):
                    if board[other] != -1:
                        flipped += line[:length] if board[other] == 1 else []
                        break
        return flipped

    def legal_moves(self) -> list[int]:
        return [s for s in range(36) if self.board[s] == 0 and self.flips(s)] or [PASS]

    def play(self, move: int) -> None:
        self.passes = self.passes + 1 if move == PASS else 0
        for square in [] if move == PASS else [move, *self.flips(move)]:
            self.board[square] = 1
        self.board = [-disc for disc in self.board]
        self.player = 1 - self.player

    def outcome(self) -> int | None:  # For player 0, once the game is over.
        if self.passes < 2 and 0 in self.board:
            return None
        return int(np.sign(sum(self.board))) * (1 - 2 * self.player)

    def encode(self, symmetry: int) -> NDArray[np.bool_]:
        board = np.array(self.board)[VIEWS[symmetry]].reshape(6, 6)
        return np.array([board == 1, board == -1, board == 0, np.full((6, 6), self.passes > 0)])

    def action(self, move: int, symmetry: int) -> int:
        return int(PLACES[symmetry][move])
