"""hornbeam-chess match."""

import os
import pty
import subprocess
import time
import unittest

import chess.pgn
from chess_support import MATE_IN_TWO, MATED, PROGRAM, tiny_network
from match_support import MatchTest
from support import BIN, PATIENCE, json_lines, run

VISITS = ("--visits", 5)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process):
    """An orphan may stay a zombie, where nothing reaps it."""
    try:
        os.kill(int(process), 0)
        with open(f"/proc/{process}/stat") as stat:
            return stat.read().rpartition(") ")[2][0] != "Z"
    except ProcessLookupError:
        return False
    except FileNotFoundError:
        return True


class ChessMatchTest(MatchTest):
    program = PROGRAM

    def setUp(self):
        super().setUp()
        self.pgn, self.journal = self.folder / "games.pgn", self.folder / "match.jsonl"

    def games(self):
        with self.pgn.open(encoding="utf-8") as file:
            games = list(iter(lambda: chess.pgn.read_game(file), None))
        self.assertFalse([game.errors for game in games if game.errors])
        return sorted(games, key=lambda game: int(game.headers["Round"]))


class Play(ChessMatchTest):
    def test_hornbeam_plays_itself_from_a_book(self):
        book = self.write("book.epd", f'{MATED}\n{MATE_IN_TWO} id "ladder";\n')
        flags = ("--visits", 400, "--book", book, "--pgn", self.pgn, "--max-moves", 4)
        result = self.match("hornbeam", "hornbeam --visits 1 --net uniform", *flags)
        self.assert_tally(result, 1, 1, 0, {"checkmate": 1, "move cap": 1})
        self.assertEqual(result["pairs"], [0, 0, 0, 1, 0])
        self.assertAlmostEqual(result["elo"], 190.8485, 3)
        self.assertIn("1 skipped", self.log)
        won, drawn = self.games()
        self.assertTrue(won.end().board().is_checkmate())
        self.assertEqual(won.headers["Opening"], "ladder")
        self.assertTrue(won.headers["White"].endswith("(first)"))
        self.assertEqual(won.headers["White"], drawn.headers["Black"])

    def test_random_openings_are_paired_and_follow_the_seed(self):
        def openings(*flags):
            self.pgn.unlink(missing_ok=True)
            engine = self.mock("a", answers=["bestmove 0000"])
            self.match(engine, engine, *VISITS, "--opening-plies", 6, "--pgn", self.pgn, *flags)
            return [game.end().board().fen() for game in self.games()]

        first = openings("--games", 4, "--parallel", 2)
        self.assertTrue(first[0] == first[1] != first[2] == first[3] and first[0].endswith(" 4"))
        self.assertEqual(openings(), first[:2])
        self.assertNotIn(openings("--seed", 1)[0], first)

    def test_limits_and_options_reach_the_engines(self):
        flags = ("--seconds", 0.15, "--second-limit", "clock=900+2")
        options = ("--first-options", "skill level = 3;")
        result = self.match(self.mock("a"), self.mock("b"), *flags, *options)
        self.assert_tally(result, 0, 2, 0, {"repetition": 2})
        self.assertEqual(self.heard("a", "setoption"), ["setoption name skill level value 3"])
        self.assertEqual(set(self.heard("a", "go")), {"go movetime 150"})
        clocks = self.heard("b", "go")
        self.assertEqual(clocks[0], "go wtime 900000 btime 900000 winc 2000 binc 2000")
        self.assertNotEqual(clocks[1], clocks[0])
        self.assertEqual(clocks[4], clocks[0])
        self.assertEqual(result["players"][0]["nodes_per_move"], 7)
        self.assertEqual(self.heard("a")[-1], "quit")

    def test_adjudication_needs_both_engines(self):
        white_wins = ["cp 600", "mate -9"]
        flags = (*VISITS, "--resign-cp", 600, "--resign-moves", 2, "--pgn", self.pgn)
        a = self.mock("a", scores=white_wins)
        result = self.match(a, self.mock("b", scores=["cp 599", "cp -600"]), *flags)
        self.assert_tally(result, 1, 1, 0, {"adjudicated win": 1, "repetition": 1})
        self.assertEqual(self.games()[0].end().ply(), 4)
        self.pgn.unlink()
        flags = (*VISITS, "--draw-cp", 5, "--draw-moves", 1, "--draw-after", 2, "--pgn", self.pgn)
        result = self.match(self.mock("a"), self.mock("b", scores=["cp 6", "cp -5"]), *flags)
        self.assert_tally(result, 0, 2, 0, {"adjudicated draw": 1, "repetition": 1})
        self.assertEqual(self.games()[0].end().ply(), 6)

    def test_sprt_ends_the_match(self):
        a, b = self.mock("a", scores=["cp 9"] * 2), self.mock("b", scores=["cp -9"] * 2)
        flags = (*VISITS, "--resign-cp", 9, "--games", 500, "--sprt", "0,100", "--parallel", 2)
        result = self.match(a, b, *flags)
        self.assertEqual((result["pairs"], result["sprt"]["accepted"]), ([0, 0, 0, 0, 12], "elo1"))
        self.assertIsNone(result["elo"])

    def test_names_stay_text(self):
        engine = self.mock("a", name='x"] [Result "1-0\\ \x1b\xe9')
        flags = (*VISITS, "--pgn", self.pgn, "--second-name", "two\nlines")
        names = [player["name"] for player in self.match(engine, engine, *flags)["players"]]
        self.assertEqual(names, ['x"] [Result "1-0\\  \ufffd', "two lines"])
        self.assertIn('[White "x\\"] [Result \\"1-0\\\\  \ufffd"]\n', self.pgn.read_text("utf-8"))

    def test_a_terminal_gets_a_bar(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        words = self.arguments(self.mock("a"), self.mock("b"), *VISITS)
        words.remove("--json")
        command, environment = [BIN / PROGRAM, *map(str, words)], {**os.environ, "TERM": "xterm"}
        text = subprocess.check_output(command, stderr=theirs, env=environment, timeout=PATIENCE)
        self.assertIn(b"a against b: +0 =2 -0, 50.0% of 2 games", text)
        self.assertIn(b"\r[######......] 1/2", os.read(ours, 4096))


class Faults(ChessMatchTest):
    def test_a_fault_costs_one_game_and_the_engine_is_restarted(self):
        faulty = self.mock("b", faults=["crash", "cheat"])
        result = self.match(self.mock("a"), faulty, *VISITS, "--games", 4, "--pgn", self.pgn)
        self.assert_tally(result, 2, 2, 0, {"crash": 1, "illegal move": 1, "repetition": 2})
        self.assertEqual([player["forfeits"] for player in result["players"]], [0, 2])
        self.assertEqual([len(self.heard(key, "start")) for key in "ab"], [1, 3])
        self.assertIn("exit status 3 at 'go nodes 5', saying: out of cheese", self.log)
        self.assertEqual([game.headers["Result"] for game in self.games()[:2]], ["1-0", "0-1"])

    def test_silence_and_endless_talk_are_cut_off(self):
        patient = ("--second-limit", f"clock={PATIENCE}")
        for ending, limit in ("hang", (*VISITS, "--timeout", 0.1)), ("time", ("--clock", 0.01)):
            faulty = self.mock("a", faults=["hang", "flood"])
            result = self.match(faulty, self.mock("b"), *limit, *patient)
            self.assert_tally(result, 0, 0, 2, {ending: 2})
            self.assertFalse([line for line in self.heard("a", "start") if is_running(line[6:])])

    def test_bad_input_is_refused(self):
        a, missing = self.mock("a"), self.folder / "missing"
        for second, flags, *mentions in [
            (missing, VISITS, "--second", "cannot be started"),
            ("hornbeam --wrong", VISITS, "--second", "exit status 1"),
            (f"hornbeam --net '{missing}'", VISITS, "--second", missing),
            ("hornbeam", (*VISITS, "--net", missing), "--second", missing),
            ("'open", VISITS, "--second", "not closed"),
            (a, (*VISITS, "--second-options", "Skil=1"), "--second", "no option 'Skil'"),
            (a, (*VISITS, "--chess960"), "no option 'UCI_Chess960'"),
            (a, (), "one limit"),
            (a, (*VISITS, "--seconds", 1), "one limit"),
            (a, ("--clock", "1+x"), "--clock", "'x'"),
            (a, (*VISITS, "--games", 3), "--games", "even"),
            (a, (*VISITS, "--sprt", "5,0"), "--sprt", "elo0 below elo1"),
            (a, (*VISITS, "--book", self.write("over.epd", MATED)), "over.epd"),
            (a, (*VISITS, "--pgn", self.write("mine.pgn", "1. e4")), "mine.pgn", "other games"),
            (a, (*VISITS, "--journal", self.write("notes", "mine")), "notes", "not the journal"),
        ]:
            with self.subTest(second=second, flags=flags):
                self.assert_refused(self.attempt(a, second, *flags), *mentions)
        self.assertEqual((self.folder / "notes").read_text(), "mine")


class Resuming(ChessMatchTest):
    def test_a_killed_match_leaves_no_process_and_resumes(self):
        stall = self.write("stall", "")
        engines = self.mock("a", stall=str(stall)), self.mock("b")
        flags = (*VISITS, "--games", 6, "--journal", self.journal, "--pgn", self.pgn)
        command = [BIN / PROGRAM, *map(str, self.arguments(*engines, *flags))]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as match:
            try:
                wait_until(lambda: self.heard("a", "stalled") or match.poll() is not None)
                self.assert_refused(self.attempt(*engines, *flags), self.journal, "already")
            finally:
                match.kill()
        processes = [line.split()[1] for line in self.heard("a", "sta") + self.heard("b", "sta")]
        self.assertEqual(len(processes), 3)
        wait_until(lambda: not any(map(is_running, processes)))

        stall.unlink()
        with self.journal.open("a") as journal:
            journal.write('{"game":4,"resu')
        self.pgn.write_bytes(self.pgn.read_bytes()[:-30])
        self.assertEqual(self.match(*engines, *flags)["games"], 6)
        self.assertIn("resuming after 3 games", self.log)
        self.assertEqual(self.match(*engines, *flags)["games"], 6)
        self.assertEqual(len(self.heard("b", "start")), 2)
        self.assertEqual(self.match(*engines, *flags, "--games", 8)["pairs"], [0, 0, 4, 0, 0])
        numbers = list(range(1, 9))
        self.assertEqual([int(game.headers["Round"]) for game in self.games()], numbers)
        lines = json_lines(self.journal.read_text())
        self.assertEqual([line["game"] for line in lines[1:]], numbers)

    def test_another_match_or_a_damaged_journal_is_refused(self):
        net = self.write("net.pb.gz", tiny_network())
        words = ["match", "--net", net, "--games", 2, "--max-moves", 2, "--journal", self.journal]
        self.assertEqual(run(PROGRAM, *words, *VISITS).returncode, 0)
        kept = self.journal.read_text()
        self.assert_refused(run(PROGRAM, *words, "--visits", 6), self.journal, "first-limit")
        self.assert_refused(run(PROGRAM, *words, *VISITS, "--cpuct", 3), "another match", "cpuct")
        for damaged, mention in [
            (kept.replace(":2,", ":3,", 1), "versions 1 and 2, not '3'"),
            (kept.replace('"game":2', '"game":1'), "line 3: repeats a game"),
            (kept.replace('"ending"', '"end"', 1), "line 2: a field"),
        ]:
            self.journal.write_text(damaged)
            self.assert_refused(run(PROGRAM, *words, *VISITS), self.journal, mention)
        self.journal.write_text(kept)
        net.write_bytes(tiny_network(1))
        self.assert_refused(run(PROGRAM, *words, *VISITS), self.journal, "first-net")
        self.assertEqual(self.journal.read_text(), kept)


if __name__ == "__main__":
    unittest.main()
