"""The command line: flags, configuration and the subcommands."""

import json
import unittest

import chess
from chess_support import CASTLING, MATE_IN_TWO, MATED, PROGRAM, START, tiny_network
from support import Process, ProgramTest, json_lines, run

QUICK = ("--visits", 40, "--threads", 1)


class Analyze(ProgramTest):
    def analyze(self, *arguments):
        done = run(PROGRAM, "analyze", *arguments, "--json", *QUICK)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.stderr = done.stderr
        return json_lines(done.stdout)

    def test_a_fen(self):
        (record,) = self.analyze(CASTLING, "--lines", 100)
        self.assertEqual((record["visits"], record["fen"]), (40, CASTLING))
        self.assertEqual(record["best_move"], record["moves"][0]["move"])
        legal = {move.uci() for move in chess.Board(CASTLING).legal_moves}
        self.assertEqual({move["move"] for move in record["moves"]}, legal)
        self.assertIn("built-in", self.stderr)

    def test_piped_output_is_a_plain_board_and_table(self):
        text = run(PROGRAM, "--visits", 3000, "--threads", 1, "analyze", MATE_IN_TWO).stdout
        self.assertIn("1  . R . . . . K .", text)
        self.assertRegex(text, r"\nR[ab]7 .* #2 .*1\.R[ab]7 Kg8 2\.R[ab]8#")
        self.assertNotIn("\x1b", text)

    def test_the_main_line_of_each_game_and_bad_games_are_named(self):
        games = (
            '[White "A \\"B\\""]\n\n1. e4 {a} {b} e5?! (1... c5) 2. Nf3 *\n\n'
            '[White "Bad"]\n\n1. Ke2 e5 *\n\n'
            '[White "Fool"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n'
        )
        for encoding in ("utf-8", "utf-16"):
            first, last = self.analyze(self.write("games.txt", games.encode(encoding)))
            self.assertTrue(first["fen"].startswith("rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/"))
            self.assertEqual(first["name"], 'A "B" - ?')
            self.assertEqual((last["fen"], last["best_move"]), (MATED, None))
            self.assertRegex(self.stderr, r"(?s)games.txt: line 7: .*Ke2.*1 skipped")

    def test_a_game_is_analysed_up_to_its_first_bad_move(self):
        (record,) = self.analyze(self.write("game.pgn", "1. e4 e5 2. Ke4 1/2-1/2"))
        self.assertTrue(record["fen"].startswith("rnbqkbnr/pppp1ppp/8/4p3/4P3/8/"))
        self.assertRegex(self.stderr, "game.pgn: line 1: .*Ke4.*moves before it")

    def test_a_position_past_the_fifty_move_count_is_searched(self):
        fen = "7k/8/8/8/8/8/R7/1R4K1 w - - 110 90"
        done = run(PROGRAM, "analyze", fen, "--visits", 3000, "--threads", 1, "--json")
        (record,) = json_lines(done.stdout)
        self.assertEqual((record["fen"], record["moves"][0].get("mate")), (fen, 2))

    def test_of_moves_that_reach_that_count_it_shows_none_that_allows_mate(self):
        fen = "7K/8/6k1/8/8/8/4r3/R7 w - - 99 120"
        (record,) = json_lines(run(PROGRAM, "analyze", fen, "--visits", 400, "--json").stdout)
        board = chess.Board(fen)
        board.push_uci(record["best_move"])
        self.assertNotIn("#", "".join(map(board.san, board.legal_moves)))

    def test_a_list_of_positions(self):
        text = f'My positions\r\n{START}\r\n\r\n{MATE_IN_TWO[:-4]} bm Ra7; id "two";\r\n'
        records = self.analyze(self.write("list.pgn", text))
        self.assertEqual([record["fen"] for record in records], [START, MATE_IN_TWO])
        self.assertEqual(records[1]["name"], "two")

    def test_moves_after_a_fen_are_played(self):
        text = f"{START} moves f2f3 e7e5 g2g4 d8h4\n{START} moves e2e5\n"
        self.assertEqual([record["fen"] for record in self.analyze(self.write("l", text))], [MATED])
        self.assertRegex(self.stderr, r"(?s)line 2: .*e2e5.*1 skipped")

    def test_an_unusable_file_is_named(self):
        paths = [self.folder / "missing.pgn", self.folder, self.write("empty", "")]
        paths += [self.write("page", "<html>Gone</html>"), self.write("bytes", bytes(range(256)))]
        paths += [self.write("list.json", "[1, 2, 3]"), self.write("a.ini", "[section]")]
        for path in paths:
            done = run(PROGRAM, "analyze", path, *QUICK)
            self.assert_refused(done, path)
            self.assertEqual(done.stdout, "")
            self.assert_refused(run(PROGRAM, "analyze", START, "--net", path), path)
        self.assert_refused(run(PROGRAM, "analyze", START.replace("/8/", "/9/", 1)), "rank 6")


class Eval(ProgramTest):
    def test_a_bad_line_is_named_and_the_rest_go_on(self):
        good = json.dumps({"fen": START, "moves": ["e2e4"], "tag": "t", "policy_geometric": 1})
        bad = ["{", "[]", "{}", '{"fen": 3}', "[" * 100_000, json.dumps({"fen": MATED})]
        bad += [json.dumps({"fen": START, "history_fill": fill}) for fill in ("always", "often")]
        bad += [json.dumps({"fen": START, "moves": moves}) for moves in (["e2e5"], [1], "e2e4")]
        path = self.write("in.jsonl", "\n".join([good, *bad, "", good]))
        done = run(PROGRAM, "eval", path, "--net", self.write("net", tiny_network()))
        self.assert_refused(done, *(f"in.jsonl: line {2 + i}: " for i in range(len(bad))))
        first, *errors, last = json_lines(done.stdout)
        self.assertEqual([error["line"] for error in errors], list(range(2, 2 + len(bad))))
        self.assertEqual(first, last)
        fields = ["tag", "fen", "moves", "chess960", "policy", "wdl", "moves_left"]
        self.assertEqual(list(first), fields)
        self.assertAlmostEqual(sum(first["policy"].values()), 1, places=5)

    def test_each_line_is_answered_before_the_next_is_sent(self):
        process = self.keep(Process(PROGRAM, "eval", "--net", "uniform"))
        for chess960, castling in ((False, "e1g1"), (True, "e1h1")):
            process.send(json.dumps({"fen": CASTLING, "chess960": chess960}) + "\r")
            self.assertEqual(json.loads(process.read_until("{")[0])["policy"][castling], 0.04)


class Others(ProgramTest):
    def bench(self, *arguments):
        done = run(PROGRAM, *arguments, "--json", "--visits", 30)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_perft(self):
        def count(*arguments):
            return int(run(PROGRAM, "perft", *arguments).stdout.splitlines()[-1])

        self.assertEqual([count("--fen", START, "--depth", n) for n in (0, 1, 3)], [1, 20, 8902])
        fen = "1rk3r1/8/8/8/8/8/8/1RK3R1 w KQkq - 0 1"
        moves = chess.Board(fen, chess960=True).legal_moves.count()
        self.assertEqual(count("--fen", fen, "--depth", 1, "--chess960"), moves)
        self.assertLess(count("--fen", fen, "--depth", 1), moves)
        self.assert_refused(run(PROGRAM, "perft", "--depth", -1), "--depth")

    def test_bench(self):
        network = self.write("net", tiny_network())
        for flags in (["uniform"], ["uniform", "--encode"], [network, "--backend", "reference"]):
            result = self.bench("bench", "--threads", 1, "--net", *flags)
            self.assertEqual(result["visits"], 30 * result["positions"])
            self.assertAlmostEqual(
                result["visits_per_second"] * result["seconds"], result["visits"]
            )
        self.assertEqual(result["backend"], "reference")

    def test_flags_go_before_or_after_the_subcommand_and_override_the_config(self):
        config = self.write("a.cfg", "hornbeam-config = 1\nthreads = 3\nbatch = 5  # why\nnet=n\n")
        network = self.write("n", tiny_network())
        result = self.bench("--batch", 2, "bench", "--config", config)
        self.assertEqual((result["threads"], result["batch"], result["net"]), (3, 2, str(network)))

    def test_bad_flags_and_configs_are_named(self):
        self.assertRegex(run(PROGRAM, "--version").stdout, r"^hornbeam-chess \d+\.\d+")
        self.assert_refused(run(PROGRAM, "--threads", "two"), "--threads", "two")
        self.assert_refused(run(PROGRAM, "bench", "--speed"), "--speed")
        self.assert_refused(run(PROGRAM, "bench", "--precision", "fp16"), "fp32")
        self.assert_refused(run(PROGRAM, "bench", "--encode"), "uniform")
        config = self.write("bad.cfg", "threads = 1\nthreds = 2\n")
        self.assert_refused(run(PROGRAM, "--config", config), config, "line 2", "threds")

    def test_tune_writes_a_config_that_applies(self):
        network = self.write("net #1", tiny_network())
        config = self.folder / "tuned.cfg"
        flags = ("tune", "--net", network, "--threads", 2, "--seconds", 0.5, "--out", config)
        self.assertIn("Chosen", run(PROGRAM, *flags).stdout)
        tuned = json.loads(run(PROGRAM, *flags, "--json").stdout)
        result = self.bench("bench", "--config", config)
        self.assertEqual(
            (result["threads"], result["batch"], result["net"]),
            (tuned["threads"], tuned["batch"], str(network)),
        )
        config.write_text("threads = 1\n")
        self.assert_refused(run(PROGRAM, *flags), config)
        self.assertEqual(config.read_text(), "threads = 1\n")


if __name__ == "__main__":
    unittest.main()
