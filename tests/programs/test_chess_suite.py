"""hornbeam-chess suite."""

import unittest

from chess_support import MATE_IN_TWO, PROGRAM, START
from match_support import MatchTest
from support import json_lines, run


class Suite(MatchTest):
    def test_what_counts_as_solved(self):
        mate = "info score mate {}\nbestmove e2e4".format
        cases = [
            ("bm e4 d4", "bestmove d2d4", True),
            ("bm e4", "bestmove d2d4", False),
            ("am e4", "bestmove d2d4", True),
            ("am e4", "bestmove e2e4", False),
            ("dm 3", mate(3), True),
            ("dm 3", mate(4), False),
            ("dm 3", mate(2), False),
            ("dm 3", mate(-3), False),
            ("dm 3", mate("3 lowerbound"), False),
            ("dm 3", mate("3\ninfo score cp 900"), False),
            ("dm 3", mate("3\ninfo multipv 2 score mate 5\ninfo string score cp 1"), True),
            ("bm d4; dm 3", mate(3), False),
        ]
        lines = [f"{START} {wanted};" for wanted, _, _ in cases] + [START, f"{START} bm e5;"]
        file = self.write("suite.epd", "\n".join(lines))
        engine = self.mock("a", answers=[answer for _, answer, _ in cases])
        done = run(PROGRAM, "suite", file, "--engine", engine, "--seconds", 2, "--json")
        *rows, totals = json_lines(done.stdout)
        self.assertEqual([row["solved"] for row in rows], [solved for _, _, solved in cases])
        keys = "positions solved mates exact_mates proven_mates skipped".split()
        self.assertEqual([totals[key] for key in keys], [12, 4, 8, 3, 5, 2])
        self.assertIn(f"{file}: line 14: the move 'e5' is illegal", done.stderr)
        self.assertEqual(self.heard("a", "go"), ["go movetime 2000"] * 12)

    def test_a_crash_costs_one_position(self):
        file = self.write("suite.epd", f"{START} bm Nf3;\n" * 2)
        engine = self.mock("a", faults=["crash"])
        done = run(PROGRAM, "suite", file, "--engine", engine, "--visits", 1)
        self.assertIn("missed  line 1: crash", done.stdout)
        self.assertIn("a solved 1 of 2", done.stdout)

    def test_hornbeam_proves_a_mate(self):
        file = self.write("suite.epd", f'{MATE_IN_TWO} dm 2; id "ladder";')
        row, totals = json_lines(run(PROGRAM, "suite", file, "--visits", 900, "--json").stdout)
        self.assertEqual((row["id"], row["mate"], totals["solved"]), ("ladder", 2, 1))

    def test_a_file_with_nothing_to_solve_is_refused(self):
        file = self.write("suite.epd", START)
        self.assert_refused(run(PROGRAM, "suite", file, "--visits", 1), file, "no bm, am or dm")


if __name__ == "__main__":
    unittest.main()
