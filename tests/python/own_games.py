"""Games written in Python, of each kind."""

import numpy as np


class Nim:
    """Take one to three stones; whoever takes the last wins. It has only the four members."""

    def __init__(self, stones=10):
        self.stones, self.player = stones, 0

    def to_move(self):
        return self.player

    def legal_moves(self):
        return [take for take in (1, 2, 3) if take <= self.stones]

    def play(self, take):
        self.stones -= take
        self.player = 1 - self.player

    def outcome(self):
        return None if self.stones else (-1, 1)[self.player]


class TicTacToe:
    """Its moves are pairs, and `to_move` is an attribute."""

    actions = 9
    LINES = [[(r, c) for c in range(3)] for r in range(3)]
    LINES += [[(r, c) for r in range(3)] for c in range(3)]
    LINES += [[(i, i) for i in range(3)], [(i, 2 - i) for i in range(3)]]

    def __init__(self):
        self.rows = [["."] * 3 for _ in range(3)]
        self.to_move = 0

    def legal_moves(self):
        return [(r, c) for r in range(3) for c in range(3) if self.rows[r][c] == "."]

    def play(self, move):
        self.rows[move[0]][move[1]] = "xo"[self.to_move]
        self.to_move = 1 - self.to_move

    def outcome(self):
        last = "ox"[self.to_move]
        if any(all(self.rows[r][c] == last for r, c in line) for line in self.LINES):
            return 1 if last == "x" else -1
        return None if any("." in row for row in self.rows) else 0

    def encode(self):
        return [np.array(self.rows) == mark for mark in ("xo", "ox")[self.to_move]]

    def action(self, move):
        return 3 * move[0] + move[1]

    def move_text(self, move):
        return "abc"[move[1]] + str(move[0] + 1)

    def transposition_key(self):
        return str(self)

    def __str__(self):
        return "\n".join(map("".join, self.rows))


class Gamble:
    """Three rounds of taking 1, or tossing a coin for 3. For one player, with rewards."""

    players = 1
    rewards = True
    actions = 2
    to_move = 0

    def __init__(self):
        self.rounds, self.is_chance = 3, False

    def legal_moves(self):
        return ["heads", "tails"] if self.is_chance else ["take", "toss"]

    def probability(self, outcome):
        return 0.5

    def play(self, move):
        self.is_chance = move == "toss"
        self.rounds -= not self.is_chance
        return {"take": 1, "heads": 3}.get(move, 0)

    def outcome(self):
        return None if self.rounds else 0

    def encode(self):
        return [self.rounds / 3, self.is_chance]

    def action(self, move):
        return int(move == "toss")


class Race:
    """Three players step by 1, or roll for 0 or 3. The first to reach 4 wins."""

    players = 3
    actions = 2

    def __init__(self):
        self.places = np.zeros(3, int)
        self.player, self.rolling = 0, False

    def to_move(self):
        return self.player

    def is_chance(self):
        return self.rolling

    def legal_moves(self):
        return np.array([0, 3] if self.rolling else [0, 1])

    def probabilities(self):
        return [0.25, 0.75]

    def play(self, move):
        if not self.rolling and move == 0:
            self.rolling = True
            return
        self.places[self.player] += move
        self.player, self.rolling = (self.player + 1) % 3, False

    def outcome(self):
        return np.where(self.places >= 4, 1, -0.5) if self.places.max() >= 4 else None

    def encode(self):
        """Its plane holds several numbers."""
        return np.roll(self.places, -self.player).reshape(1, 3) / 4, [self.rolling]


class Coins:
    """Two players take a coin from either end of a row. What one gets, the other pays."""

    rewards = True
    actions = 2

    def __init__(self):
        self.coins, self.to_move = [20, 300, 10, 40], 0

    def legal_moves(self):
        return [0, 1]

    def play(self, end):
        self.to_move = 1 - self.to_move
        return self.coins.pop(-end)

    def outcome(self):
        return None if self.coins else 0

    def encode(self):
        return np.pad(self.coins, (0, 4 - len(self.coins))) / 100


def flat(game, value=0.0):
    """A function for `from_function` that knows nothing."""
    import hornbeam as hb

    shape = hb.layout(game)
    width = () if shape.value_kind == "wdl" else (shape.value_outputs,)
    return lambda planes, _: (
        np.zeros((len(planes), shape.actions)),
        np.full((len(planes), *width), value),
    )
