"""Python searches chess and Go as the library's players, and so the engines, do."""

import json
import unittest
from pathlib import Path

import numpy as np

import hornbeam as hb

SIGNATURE = json.loads((Path(__file__).parents[1] / "signature/networks.json").read_text())


def exact(game):
    """The signature is of single precision."""
    return hb.load(game, precision="fp32")


class Players(unittest.TestCase):
    def assert_matches(self, name, report):
        expected = SIGNATURE[name]
        self.assertEqual(report.best_move, expected["best"])
        common = sum(min(m.visits, expected["visits"].get(m.move, 0)) for m in report.moves)
        self.assertGreaterEqual(1 + common, 0.95 * report.visits)

    def test_chess_gives_the_signature(self):
        fens = [name for name in SIGNATURE if "/" in name]
        self.assertEqual(len(fens), 2)
        for fen in fens:
            search = hb.Search(hb.Position("chess", fen))
            self.assert_matches(fen, search.run(exact("chess"), visits=200, batch=8))

    def test_go_gives_the_signature(self):
        start = hb.go_start(9, komi=7, rules="tromp-taylor")
        search = hb.Search(hb.Position("go", start, ["E5", "C4", "D3", "C3"]))
        report = search.run(exact("go"), visits=200, batch=1)
        self.assert_matches("9x9 after E5 C4 D3 C3", report)

    def test_a_function_is_searched_at_the_same_policy_temperature(self):
        position = hb.Position("chess")

        def likes_e4(planes, numbers):
            logits = np.zeros((len(planes), 1858))
            logits[:, position.action("e4")] = 1.359
            return logits, np.zeros(len(planes))

        best, other, *_ = (
            hb.Search(position).run(hb.from_function("chess", likes_e4), visits=1).moves
        )
        self.assertAlmostEqual(best.prior / other.prior, np.e, delta=0.01)

    def test_a_function_that_has_changed_gets_a_new_tree(self):
        logits = np.zeros(7)

        def judge(planes, numbers):
            return np.tile(logits, (len(planes), 1)), np.zeros(len(planes))

        search, network = (
            hb.Search(hb.Position("connect-four")),
            hb.from_function("connect-four", judge),
        )
        for column in (1, 5):
            logits[:] = 5 * (np.arange(7) == column)
            self.assertEqual(search.run(network, visits=10).best_move, str(column))
            self.assertEqual(search.run(network, visits=1).visits, 10)

    def test_the_tree_follows_advance_and_its_evaluator(self):
        search, network = hb.Search(hb.Position("chess")), hb.load("chess")
        search.advance(search.run(network, visits=200).best_move)
        self.assertIn(search.sample_move(1), search.position.legal_moves())
        self.assertGreater(search.run(network, visits=1).visits, 20)
        self.assertEqual(search.run(hb.uniform("chess"), visits=1).visits, 1)


if __name__ == "__main__":
    unittest.main()
