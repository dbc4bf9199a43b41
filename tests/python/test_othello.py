"""The guide's game in Python: its rules, and its page."""

import contextlib
import io
import os
import random
import re
from unittest import mock

import numpy as np
from common import ROOT, FolderTest

import hornbeam as hb

FILE = ROOT / "examples/python/games/othello.py"
PAGE = ROOT / "docs/guide/7-python.md"
LISTINGS = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def captures(discs, player, x, y):
    """The naive twin. `discs` has the owner of each (x, y)."""
    found = []
    for dx, dy in [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if (x, y) not in discs]:
        n = 1
        while discs.get((x + n * dx, y + n * dy)) == 1 - player:
            n += 1
        if discs.get((x + n * dx, y + n * dy)) == player:
            found += [(x + i * dx, y + i * dy) for i in range(1, n)]
    return found


def placings(discs, player):
    return [s for s in range(36) if captures(discs, player, s % 6, s // 6)]


class Othello(FolderTest):
    def test_the_rules_are_those_of_a_naive_twin(self):
        chance, passes, results = random.Random(0), 0, set()
        for _ in range(40):
            position = hb.Position(hb.import_game(f"{FILE}:Othello"))
            discs, player = {(2, 2): 1, (3, 3): 1, (3, 2): 0, (2, 3): 0}, 0
            while placings(discs, 0) or placings(discs, 1):
                self.assertEqual(position.to_move, player)
                self.assertEqual(position.legal_moves(), placings(discs, player) or [36])
                position.play(move := chance.choice(position.legal_moves()))
                if move < 36:
                    square = (move % 6, move // 6)
                    discs |= dict.fromkeys([square, *captures(discs, player, *square)], player)
                passes += move == 36
                player = 1 - player
            for _ in range(2 * (len(discs) < 36)):
                position.play(36)
            self.assertEqual(position.result, np.sign(len(discs) - 2 * sum(discs.values())))
            results.add(position.result)
        self.assertTrue(passes > 0 and results >= {-1, 1})

    def test_an_action_lies_where_its_disc_appears_under_each_symmetry(self):
        position = hb.Position(hb.import_game(f"{FILE}:Othello"), moves=[8, 7])
        before, move = position.state, position.legal_moves()[0]
        position.play(move)
        for symmetry in range(8):
            filled = before.encode(symmetry)[2] & ~position.state.encode(symmetry)[2]
            self.assertEqual(np.flatnonzero(filled).tolist(), [before.action(move, symmetry)])
        self.assertEqual(len({position.state.encode(s).tobytes() for s in range(8)}), 8)

    def test_the_page_has_the_files_code_and_runs(self):
        self.assertEqual(LISTINGS[0], FILE.read_text().split("\n", 2)[2])
        code = "".join(LISTINGS)
        for full, tiny in [
            ("check_game(Othello)", "check_game(Othello, games=5)"),
            ("decay_steps=3000", "decay_steps=3000, games=4, visits=4, steps=2"),
            ("generations=30", "generations=2, threads=2"),
            ("games=100", "games=2"),
            ("(Othello), 400", "(Othello), 10"),
        ]:
            self.assertEqual(code.count(full), 1, full)
            code = code.replace(full, tiny)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        self.enter(mock.patch("logging.basicConfig"))
        with (
            contextlib.redirect_stdout(io.StringIO()) as output,
            self.assertNoLogs("hornbeam", "WARNING"),
        ):
            exec(code, {"__name__": "__main__"})
        self.assertRegex(output.getvalue(), r"^(8|13|22|27) \S+\nThe network scores \d+%\n$")
