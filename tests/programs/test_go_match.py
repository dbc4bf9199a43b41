"""hornbeam-go match."""

import re
import unittest

from go_support import PROGRAM
from match_support import MatchTest

# Black has three columns and White two. White's stone at A3 is dead: with it off the board Black is
# 5 points ahead by area, and with it alive 6 behind.
WALLS = "(;SZ[5]KM[0.5]AB[ca:ce]AW[da:de][ac]PL[B])"
CLEANS = {"knows": ["kgs-genmove_cleanup"], "moves": {"clean B": "A2 A4 B3"}}


class GoMatch(MatchTest):
    program = PROGRAM

    def play(self, first, second, *flags, book=WALLS):
        """Returns the results of the records."""
        sgf = self.folder / "games.sgf"
        sgf.unlink(missing_ok=True)
        files = ("--sgf", sgf, "--book", self.write("book.sgf", book))
        self.result = self.match(first, second, "--seconds", 1, *files, *flags)
        self.sgf = sgf.read_text()
        return re.findall(r"RE\[([^\\\]]*)\]", self.sgf)

    def test_hornbeam_plays_itself(self):
        flags = ("--size", 5, "--komi", 2, "--net", "uniform", "--opening-plies", 2, "--visits", 4)
        sgf = self.folder / "games.sgf"
        result = self.match("hornbeam", "hornbeam", *flags, "--sgf", sgf)
        self.assertEqual([player["forfeits"] for player in result["players"]], [0, 0], self.log)
        first, second = re.findall(
            r"SZ\[5\]KM\[2\].*\n(;B\[[b-d]{2}\];W\[[b-d]{2}\])C", sgf.read_text()
        )
        self.assertEqual(first, second)

    def test_agreed_dead_stones_are_taken_off(self):
        a, b = self.mock("a", dead="A3"), self.mock("b", dead="a3")
        self.assertEqual(self.play(a, b), ["B+4.5"] * 2)
        self.assert_tally(self.result, 1, 0, 1, {"count": 2})
        self.assertEqual(self.play(a, b, "--rules", "japanese"), ["B+5.5"] * 2)

    def test_strict_rules_count_the_board_as_it_stands(self):
        engine = self.mock("a", dead="A3", knows=["kata-set-rules"])
        self.assertEqual(self.play(engine, engine), ["W+6.5"] * 2)
        self.assertEqual(self.play(engine, engine, "--rules", "chinese"), ["B+4.5"] * 2)

    def test_a_dispute_is_played_out(self):
        honest, denier = self.mock("a", dead="A3", **CLEANS), self.mock("b")
        # In the second game the stone is the honest engine's own, and it gives it up.
        self.assertEqual(self.play(honest, denier), ["B+4.5"] * 2)
        self.assert_tally(self.result, 1, 0, 1, {"played out": 2})
        self.assertIn(";B[bc]", self.sgf)
        self.assertEqual(self.play(honest, denier, "--rules", "japanese"), ["B+5.5"] * 2)

    def test_calling_living_stones_dead_wins_nothing(self):
        liar = self.mock("b", dead="C1 C2 C3 C4 C5")
        book = WALLS.replace("[ac]", "")
        self.assertEqual(self.play(self.mock("a"), liar, book=book)[0], "B+4.5")

    def test_the_move_cap_counts_the_board(self):
        engine = self.mock("a", dead="A3", moves={"B": "A1 B1", "W": "E1 E2"})
        self.assertEqual(self.play(engine, engine, "--max-moves", 2), ["B+4.5"] * 2)
        self.assertNotIn("B[be]", self.sgf)

    def test_faults_and_resignation(self):
        for script, results, endings in [
            (
                {"moves": {"B": "C3", "W": "resign"}},
                ["W+F", "B+R"],
                ["illegal move", "resignation"],
            ),
            (
                {"faults": ["crash"], "refuses": "play B pass"},
                ["W+F", "B+F"],
                ["crash", "protocol"],
            ),
        ]:
            self.assertEqual(self.play(self.mock("a", **script), self.mock("b")), results)
            self.assert_tally(self.result, 0, 0, 2, dict.fromkeys(endings, 1))

    def test_limits_setup_and_handicap_reach_the_engines(self):
        a = self.mock("a", name="x]RE[B+9\\", knows=["level"])
        b = self.mock("b", knows=["kata-set-param", "set_free_handicap"])
        flags = ("--first-setup", "level 1; level 2", "--second-limit", "visits=64")
        self.play(a, b, *flags, "--opening-plies", 1, book="(;SZ[9]AB[cc][gg];W[ee];B[dd])")
        self.assertEqual(self.heard("a", "level"), ["level 1", "level 2"])
        self.assertEqual(self.heard("a", "time")[:2], ["time_settings 0 1 1", "time_left B 1 1"])
        self.assertEqual(self.heard("a", "play")[:3], ["play B C7", "play B G3", "play W E5"])
        self.assertEqual(self.heard("b", "kata"), ["kata-set-param maxVisits 64"] * 2)
        self.assertEqual(self.heard("b", "set_")[0], "set_free_handicap C7 G3")
        self.assertIn("PB[x\\]RE[B+9\\\\]", self.sgf)

    def test_what_an_engine_refuses_ends_the_match(self):
        a = self.mock("a", refuses="boardsize 7")
        for flags, *mentions in [
            (("--visits", 9), "maxVisits", "--first-limit"),
            (("--clock", "9+1"), "fischer 9 1"),
            (("--clock", 9, "--size", 7), "--first", "'boardsize 7': not here"),
            (("--clock", 9, "--second-setup", "level 1"), "--second", "'level 1'"),
        ]:
            self.assert_refused(self.attempt(a, a, *flags), *mentions)


if __name__ == "__main__":
    unittest.main()
