"""The games and the search."""

import re
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import numpy as np

import hornbeam as hb

GO9 = hb.go_start(9, komi=7, rules="chinese")


def even(planes, numbers):
    return np.zeros((len(planes), 7)), np.zeros(len(planes))


class Games(unittest.TestCase):
    def test_chess(self):
        position = hb.Position("chess", moves=["f3", "e7e5", "g4"])
        before = position.copy()
        position.play("Qh4#")
        self.assertEqual((position.result, position.legal_moves()), (-1, []))
        self.assertEqual((before.result, before.to_move, len(before.legal_moves())), (None, 1, 30))
        self.assertEqual(before.move_of(before.action("Qh4")), "d8h4")
        self.assertEqual(before.encode()[0][:12].sum(), 32)

    def test_go(self):
        position = hb.Position("go", GO9, ["C3", "pass", "pass"])
        self.assertEqual((position.result, position.layout.actions), (1, 82))
        planes, numbers = hb.Position("go", GO9, ["C3"]).encode()
        self.assertEqual((planes[2, 6, 2], planes[2].sum(), numbers.shape), (1, 1, (19,)))

    def test_bad_input_is_named(self):
        for call, mention in [
            (lambda: hb.Position("shogi"), "there are chess, connect-four, go"),
            (lambda: hb.Position("chess", "8/8 w"), "8/8"),
            (lambda: hb.Position("connect-four", moves=["7"]), "'7' is not legal"),
            (lambda: hb.load("chess", "absent.pb.gz"), "absent.pb.gz"),
            (lambda: hb.load("connect-four"), "name a file"),
            (lambda: hb.load("go", backend="tpu"), "tpu"),
            (lambda: hb.uniform("go").evaluate([hb.Position("chess")]), "of chess .* of go"),
            (lambda: hb.Search(hb.Position("go"), hb.SearchOptions(seed=-1)), "`seed`"),
        ]:
            with self.assertRaisesRegex(hb.Error, mention):
                call()


class Searches(unittest.TestCase):
    def test_the_bundled_networks_know_their_games(self):
        position = hb.Position("chess", moves="e4 e5 Qh5 Nc6 Qxe5+".split())
        report = hb.Search(position).run(hb.load("chess"), visits=100)
        self.assertEqual((report.best_move, report.visits), ("c6e5", 100))
        self.assertGreater(report.value.win_minus_loss, 0.4)
        report = hb.Search(hb.Position("go", GO9)).run(hb.load("go"), visits=50, threads=2)
        self.assertRegex(report.best_move, "[C-G][3-7]")

    def test_a_function_guides_the_search_and_the_tree_is_kept(self):
        def likes_the_left(planes, numbers):
            return np.tile(-np.arange(7.0), (len(planes), 1)), np.zeros(len(planes))

        evaluator = hb.from_function("connect-four", likes_the_left, batch=8)
        search = hb.Search(hb.Position("connect-four"))
        best = search.run(evaluator, visits=60, threads=2).moves[0]
        self.assertEqual((best.move, best.line[0]), ("0", "0"))
        self.assertAlmostEqual(best.prior, 1 / np.exp(-np.arange(7)).sum(), 2)
        search.advance("0")
        self.assertEqual(search.run(evaluator, visits=1).visits, best.visits)
        self.assertEqual(search.position.to_move, 1)

    def test_the_tree_is_dropped_once_a_function_gives_other_results(self):
        value = [0.0]

        def learning(planes, numbers):
            return np.zeros((len(planes), 7)), np.full(len(planes), value[0])

        evaluator = hb.from_function("connect-four", learning)
        search = hb.Search(hb.Position("connect-four"))
        search.run(evaluator, visits=30)
        self.assertEqual(search.run(evaluator, visits=1).visits, 30)
        value[0] = 0.5
        self.assertEqual(search.run(evaluator, visits=1).visits, 1)

    def test_a_function_gets_one_board_size_at_a_time(self):
        def by_size(planes, numbers):
            rows, _, height, width = planes.shape
            return np.zeros((rows, height * width + 1)), np.full(rows, width / 100)

        positions = [hb.Position("go", hb.go_start(size)) for size in (5, 9, 5)]
        values = [e.value[0] for e in hb.from_function("go", by_size).evaluate(positions)]
        np.testing.assert_allclose(values, [0.05, 0.09, 0.05], rtol=1e-6)

    def test_an_evaluators_faults_reach_the_caller_and_the_search_goes_on(self):
        search = hb.Search(hb.Position("connect-four"))
        for function, error, mention in [
            (lambda p, n: 1 / 0, ZeroDivisionError, "division"),
            (lambda p, n: (np.zeros((len(p), 6)), np.zeros(len(p))), hb.Error, r"\(1, 7\)"),
            (lambda p, n: (np.zeros((len(p), 7)), np.full(len(p), np.nan)), hb.Error, "NaN"),
            (lambda p, n: search.advance("1"), hb.Error, "in use"),
        ]:
            with self.assertRaisesRegex(error, mention):
                search.run(hb.from_function("connect-four", function), visits=50, threads=2)
        self.assertEqual(search.run(hb.from_function("connect-four", even), visits=50).visits, 50)

    def test_the_gil_is_released_during_a_search(self):
        """A second search thread could not call the function if the first held the GIL."""
        callers = set()

        def until_two_have_called(planes, numbers):
            callers.add(threading.get_ident())
            if len(callers) == 2:
                raise StopIteration
            return even(planes, numbers)

        with self.assertRaises(StopIteration):
            evaluator = hb.from_function("connect-four", until_two_have_called)
            hb.Search(hb.Position("connect-four")).run(evaluator, seconds=300, threads=2)

    def test_the_manuals_listing_runs(self):
        page = (Path(__file__).parents[2] / "docs/guide/6-training.md").read_text(encoding="utf-8")
        listing = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
        with tempfile.TemporaryDirectory() as folder:
            output = subprocess.check_output([sys.executable, "-c", listing], cwd=folder, text=True)
        self.assertIn(output.split()[0], hb.Position("chess", moves=["e4", "e5"]).legal_moves())

    def test_the_references_listings_run(self):
        for name in ("python.md", "python-games.md"):
            page = (Path(__file__).parents[2] / "docs/reference" / name).read_text(encoding="utf-8")
            program = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
            with tempfile.TemporaryDirectory() as folder:
                output = subprocess.check_output([sys.executable, "-c", program], cwd=folder)
            self.assertIn(b"(256, 7)" if name == "python.md" else b"2\n", output)

    def test_more_visits_win_a_match(self):
        uct = hb.SearchOptions(uct=True)
        first, second = (hb.Player(hb.rollouts("connect-four"), n, uct) for n in (300, 10))
        so_far = []
        result = hb.match(first, second, 20, parallel=2, progress=so_far.append)
        self.assertEqual((len(so_far), so_far[-1]), (20, result))
        self.assertGreater(result.score, 0.8)
        self.assertEqual(result, hb.match(first, second, 20))


if __name__ == "__main__":
    unittest.main()
