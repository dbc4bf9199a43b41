"""Many searches in one batch."""

import unittest
from dataclasses import replace

import numpy as np
from own_games import Gamble, TicTacToe, flat

import hornbeam as hb

FOUR = "connect-four"
WEIGHTS = np.random.default_rng(0).normal(0, 0.3, (126, 8))


def layer(planes, _):
    outputs = planes.reshape(len(planes), -1) @ WEIGHTS
    return outputs[:, :7], np.tanh(outputs[:, 7])


def openings(count):
    return [hb.Position(FOUR, moves=[n % 7, n // 7 % 7]) for n in range(count)]


def noting(rows, function=layer):
    return lambda planes, numbers: rows.append(len(planes)) or function(planes, numbers)


class Running(unittest.TestCase):
    def test_each_row_is_that_of_a_search_alone(self):
        judge, positions = hb.from_function(FOUR, layer), openings(9)
        for options in (hb.SearchOptions(noise=0.25, seed=5), hb.SearchOptions(gumbel=4)):
            found = hb.SearchBatch(positions, options).run(judge, visits=40)
            for row, position in enumerate(positions):
                alone = hb.Search(position, replace(options, seed=options.seed + row))
                report = alone.run(judge, visits=40, batch=1)
                self.assertEqual(found.moves[row], report.best_move)
                self.assertEqual(found.action[row], int(report.best_move))
                self.assertAlmostEqual(found.value[row], report.utility, 5)
                for move in report.moves:
                    ours = [a[row, int(move.move)] for a in (found.visits, found.q, found.priors)]
                    ours.append(found.policy[row, int(move.move)])
                    theirs = [move.visits, move.utility, move.prior, move.policy]
                    np.testing.assert_allclose(ours, theirs, atol=1e-5)

    def test_all_searches_share_each_call(self):
        rows = []
        hb.SearchBatch(openings(200)).run(hb.from_function(FOUR, noting(rows)), visits=8)
        self.assertEqual(rows, [200] * 8)

    def test_the_result_does_not_depend_on_batches_or_threads(self):
        judge = hb.from_function(FOUR, layer)
        whole = hb.SearchBatch(openings(20)).run(judge, visits=30)
        for settings in ({"batch": 7}, {"threads": 3}):
            parted = hb.SearchBatch(openings(20)).run(judge, visits=30, **settings)
            np.testing.assert_array_equal(parted.visits, whole.visits)

    def test_more_leaves_make_fewer_calls(self):
        rows = []
        found = hb.SearchBatch(openings(4)).run(
            hb.from_function(FOUR, noting(rows)), visits=200, leaves=8
        )
        self.assertEqual(found.visits.sum(1).tolist(), [199] * 4)
        self.assertLess(len(rows), 80)

    def test_padding(self):
        for settings, sizes in [
            ({"pad": True}, {1, 2, 4, 8}),
            ({"pad": True, "batch": 3}, {3}),
            ({"pad": [4, 2]}, {2, 4}),
        ]:
            rows = []
            judge = hb.from_function(FOUR, noting(rows), **settings)
            found = hb.SearchBatch(openings(5)).run(judge, visits=30)
            hb.Search(hb.Position(FOUR)).run(judge, visits=60)
            self.assertEqual(set(rows), sizes)
            plain = hb.SearchBatch(openings(5)).run(hb.from_function(FOUR, layer), visits=30)
            np.testing.assert_array_equal(found.visits, plain.visits)

    def test_games_are_played_to_their_ends(self):
        for game in (TicTacToe, Gamble):
            batch = hb.SearchBatch([hb.Position(game)] * 4)
            judge = hb.from_function(game, flat(game))
            while any(search.position.results is None for search in batch):
                found = batch.run(judge, visits=20)
                dice = [s.sample_move(1) if s.position.is_chance else None for s in batch]
                np.testing.assert_array_equal(found.legal.any(1), found.action >= 0)
                batch.advance([move or die for move, die in zip(found.moves, dice, strict=True)])
            self.assertEqual(batch.run(judge, visits=20).moves, [None] * 4)

    def test_chess_and_go(self):
        for position in (hb.Position("chess"), hb.Position("go", hb.go_start(9))):
            found = hb.SearchBatch([position] * 2).run(hb.load(position.game), visits=10)
            self.assertEqual(found.visits.shape, (2, position.layout.actions))
            self.assertEqual(found.action[0], position.action(found.moves[0]))
            self.assertEqual(found.visits.sum(), 18)
        boards = [hb.Position("go", hb.go_start(size)) for size in (9, 7)]
        with self.assertRaisesRegex(hb.Error, "one size"):
            hb.SearchBatch(boards).run(hb.uniform("go"), visits=2)

    def test_trees_are_kept_unless_the_function_has_changed(self):
        value = [0.5]
        judge = hb.from_function(FOUR, lambda planes, x: flat(FOUR, value[0])(planes, x))
        batch = hb.SearchBatch(openings(3))
        batch.advance(batch.run(judge, visits=100).moves)
        self.assertGreater(batch.run(judge, visits=2).visits.sum(), 10)
        value[0] = -0.25
        self.assertEqual(batch.run(judge, visits=1).value.tolist(), [-0.25] * 3)
        self.assertEqual(batch.run(hb.uniform(FOUR), visits=1).value.tolist(), [0] * 3)

    def test_the_searches_go_on_after_an_exception(self):
        rows = []

        def unlucky(planes, numbers):
            if len(rows) == 5:
                raise KeyError
            return layer(planes, numbers)

        for threads in (1, 2):
            rows.clear()
            batch, judge = (
                hb.SearchBatch(openings(6)),
                hb.from_function(FOUR, noting(rows, unlucky)),
            )
            self.assertRaises(KeyError, batch.run, judge, visits=20, threads=threads)
            self.assertEqual(batch.run(judge, visits=20).visits.sum(), 6 * 19)

    def test_a_search_of_the_batch_has_its_own_settings(self):
        batch, judge = hb.SearchBatch(openings(3)), hb.from_function(FOUR, layer)
        batch[0].restrict_root([2, 5])
        batch[1].options = hb.SearchOptions(gumbel=hb.Gumbel(considered=2))
        batch[2].run(hb.uniform(FOUR), visits=99)
        found = batch.run(judge, visits=21)
        self.assertEqual(np.flatnonzero(found.legal[0]).tolist(), [2, 5])
        self.assertEqual(sorted(found.visits[1]), [0] * 5 + [10] * 2)
        self.assertEqual(found.visits[2].sum(), 20)

    def test_a_small_budget(self):
        options = hb.SearchOptions(memory_mb=1)
        found = hb.SearchBatch(openings(2), options).run(hb.uniform(FOUR), visits=40_000)
        self.assertEqual(found.visits.sum(1).tolist(), [39_999] * 2)


class ByHand(unittest.TestCase):
    def test_it_equals_run(self):
        positions = [*openings(5), hb.Position(FOUR, moves=[0, 1] * 3 + [0])]
        batch = hb.SearchBatch(positions)
        while leaves := batch.gather(25, pad=True):
            self.assertEqual(leaves.planes.shape, (6, 3, 6, 7))
            self.assertEqual(leaves.searches.tolist()[leaves.count :], [-1] * (6 - leaves.count))
            self.assertNotIn(5, leaves.searches)
            np.testing.assert_array_equal(leaves.legal.any(1), leaves.searches >= 0)
            logits, values = layer(leaves.planes, leaves.globals)
            values[leaves.count :] = np.nan
            batch.apply(logits, values)
        run = hb.SearchBatch(positions).run(hb.from_function(FOUR, layer), visits=25)
        np.testing.assert_array_equal(batch.result().visits, run.visits)

    def test_it_keeps_to_a_halving_in_go(self):
        def judge(planes, _):
            weights = np.random.default_rng(0).normal(0, 0.2, (planes[0].size, 51))
            outputs = planes.reshape(len(planes), -1) @ weights
            return outputs[:, :50], np.tanh(outputs[:, 50])

        eyes = [hb.Position("go", "(;SZ[7]KM[7]AB[ba][ab][bb][cb][db][da]AW[ff])")]
        by_hand, run = (hb.SearchBatch(eyes, hb.SearchOptions(gumbel=8)) for _ in range(2))
        while leaves := by_hand.gather(40):
            by_hand.apply(*judge(leaves.planes, leaves.globals))
        found = run.run(hb.from_function("go", judge), visits=40)
        self.assertFalse(found.legal[0, 0])  # Self-play leaves out a move into one's own eye.
        np.testing.assert_array_equal(by_hand.result().visits, found.visits)

    def test_mistakes_change_nothing(self):
        batch = hb.SearchBatch(openings(2))
        self.assertRaisesRegex(hb.Error, "no leaves", batch.apply, [], [])
        leaves = batch.gather(5)
        for call in (lambda: batch.gather(5), lambda: batch[0].advance(0)):
            self.assertRaisesRegex(hb.Error, "a batch is out", call)
        self.assertRaisesRegex(
            hb.Error, r"logits are \(2, 6\)", batch.apply, np.zeros((2, 6)), [0, 0]
        )
        self.assertRaisesRegex(hb.Error, "NaN", batch.apply, np.zeros((2, 7)), [0, np.nan])
        np.testing.assert_array_equal(batch.gather(5).planes, leaves.planes)
        batch.drop()
        self.assertRaisesRegex(hb.Error, "search 1: .*not legal", batch.advance, [0, 9])
        self.assertRaisesRegex(hb.Error, "1 moves for 2 searches", batch.advance, [0])
        self.assertRaisesRegex(hb.Error, "of chess", batch.reset, [hb.Position("chess")] * 2)
        self.assertEqual([len(search.position.moves) for search in batch], [2, 2])
        batch.reset([hb.Position(FOUR)] * 2)
        self.assertEqual(batch[-1].position.moves, [])


if __name__ == "__main__":
    unittest.main()
