"""Games and boards for the cases of both protocols. A move is written "B C3"."""

import random

from go_support import COLUMNS, KO

# On 7x7. No symmetry maps it to itself, so no two moves have the same prior.
OPENING = ["B D4", "W C5", "B D5", "W C3"]
FIVE_EACH = [f"B {point}" for point in ("C3", "C5", "E5", "B4", "D6")]
FIVE_EACH += [f"W {point}" for point in ("E3", "F4", "D2", "F2", "F6")]
# Two black stones in the corner, which the last move leaves without a liberty.
SUICIDE = ["B A1", "W B1", "B E5", "W B2", "B E4", "W A3", "B A2"]
# Records that some rules forbid, or that are unusual in another way.
ODD_GAMES = {
    "ko": KO,
    "ko retaken at once": [*KO, "W D4"],
    "ko retaken twice": [*KO, "W D4", "B E4"],
    "ko retaken after passes": [*KO, "W pass", "B pass", "W D4"],
    "ko filled out of turn": [*KO, "B D4"],
    "suicide of two": SUICIDE,
    "suicide of one": ["B E5", "W B1", "B E4", "W A2", "B A1"],
    "occupied point": [*OPENING, "B C5"],
    "white first": ["W D4", "B C5", "W C3"],
    "black thrice": ["B C3", "B E5", "B C4", "W E3"],
    "black twice later": [*OPENING, "B E2", "B B6"],
    "black thrice among white passes": ["B C3", "W pass", "B E5", "W pass", "B C4", "W E3"],
    "five each": FIVE_EACH,
    "one pass": [*OPENING, "B pass"],
    "two passes": [*OPENING, "B pass", "W pass"],
    "play after two passes": [*OPENING, "B pass", "W pass", "B E2"],
    "four passes": [*OPENING, *["B pass", "W pass"] * 2],
}
SETTLED = ["..XO...", ".XXO.O.", "X.XOO..", ".XXXO.O", "..XOOO.", "XXXO.O.", ".XXOO.."]
# The stones at A7 and G1 are dead.
WITH_DEAD_STONES = ["O" + SETTLED[0][1:], *SETTLED[1:-1], SETTLED[-1][:-1] + "X"]


def neighbours(point, width, height):
    x, y = point
    around = ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1))
    return [(i, j) for i, j in around if 0 <= i < width and 0 <= j < height]


def captured(board, start, size):
    """The chain at `start` if it has no liberty, and otherwise nothing."""
    chain = [start]
    for stone in chain:
        for point in neighbours(stone, *size):
            if point not in board:
                return []
            if board[point] == board[start] and point not in chain:
                chain.append(point)
    return chain


def random_game(seed, width, height, length):
    """Moves that are legal under all rules: none is a suicide or repeats a board."""
    generator, size = random.Random(seed), (width, height)
    boards, moves = [{}], []
    while len(moves) < length:
        colour = "BW"[len(moves) % 2]
        point = int(generator.random() * width), int(generator.random() * height)
        board = {**boards[-1], point: colour}
        for other in neighbours(point, *size):
            if board.get(other, colour) != colour:
                for stone in captured(board, other, size):
                    del board[stone]
        if point not in boards[-1] and not captured(board, point, size) and board not in boards:
            boards.append(board)
            moves.append(f"{colour} {COLUMNS[point[0]]}{point[1] + 1}")
    return moves
