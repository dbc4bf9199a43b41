"""A bad command or file is named, and never leads to a move for another position or network."""

import gzip
import struct
import unittest

from chess_support import PROGRAM, START, UciTest, tiny_network
from support import run


class Commands(UciTest):
    def test_a_bad_command_is_named_and_changes_nothing(self):
        engine = self.engine()
        engine.send("position startpos moves e2e4")
        before = engine.fen(), engine.sync("uci")
        for command, cause in (
            ("go nodes many", "many"),
            ("go movetime", "movetime"),
            ("go wtime nan", "nan"),
            ("setoption name Threads value -1", "Threads"),
            ("setoption name CPuct value inf", "CPuct"),
            ("setoption name MultiPV value 99999999999999999999", "MultiPV"),
            ("setoption name Backend value abacus", "reference"),
            ("setoption name BackendOptions value policy_head=x", "vanilla"),
            ("setoption name ConfigFile value nowhere.config", "nowhere.config"),
            ("setoption name LogFile value no/such/folder/log", "log"),
            ("setoption", "name"),
            ("xyzzy \x01\u00e9", "xyzzy"),
            ("x" * 17_000_000, "16 MB"),
        ):
            (message,) = engine.sync(command)
            self.assertRegex(message, f"^info string error: .*{cause}")
            self.assertEqual((engine.fen(), engine.sync("uci")), before)

    def test_after_a_refused_position_there_is_no_move(self):
        engine = self.engine()
        for command, cause in (
            ("position startpos moves d2d4 d7d5 e1e3", "e1e3"),
            ("position startpos e2e4", "moves"),
            ("position fen 8/8/8/8/8/8/8/8 w - - 0 1", "no king"),
            ("position fen rnbqkbnr/pppppppp w", "8 ranks"),
            ("position fen", "empty"),
            ("position", "startpos"),
        ):
            self.assertNotEqual(engine.go("nodes 1", "startpos").move, "0000")
            (message,) = engine.sync(command)
            self.assertRegex(message, f"^info string error: .*{cause}")
            self.assertEqual(engine.go("nodes 1").move, "0000")
        self.assertNotIn("bestmove 0000", engine.sync("go infinite"))
        self.assertEqual(engine.sync("stop"), ["bestmove 0000"])

    def test_an_unknown_option_gets_one_line(self):
        (message,) = self.engine().sync("setoption name Skill Level value 0")
        self.assertRegex(message, "^info string .*Skill Level.*ignored")

    def test_a_faulty_part_of_a_limited_go_is_passed_over(self):
        answer = self.engine().go("nodes 5 quickly searchmoves e2e5 a2a3")
        self.assertRegex(answer.text, "(?s)quickly.*e2e5")
        self.assertEqual(answer.move, "a2a3")

    def test_impossible_castling_rights_are_dropped_with_a_warning(self):
        engine = self.engine()
        warnings = engine.sync("position fen 4k3/8/8/8/8/8/8/4K2R w KQkq - 0 1")
        self.assertRegex(warnings[0], "^info string warning: .*castl")
        self.assertEqual(engine.fen(), "4k3/8/8/8/8/8/8/4K2R w K - 0 1")

    def test_untidy_input_is_read_as_the_clean_one(self):
        untidy = (
            "  POSITION \t fen  " + "  ".join(START.split()[:4]) + " moves  e2e4 \r\n\r\nfen\r\n"
        )
        clean = run(PROGRAM, stdin="position startpos moves e2e4\nfen\n").stdout
        self.assertIn("4P3", clean)
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.assertEqual(run(PROGRAM, stdin=untidy.encode(encoding)).stdout, clean, encoding)


class Networks(UciTest):
    def priors(self, engine):
        engine.send("setoption name VerboseMoveStats value true", "ucinewgame")
        return engine.go("nodes 1").priors

    def test_a_flag_with_a_bad_network_ends_the_program(self):
        missing, page = self.folder / "typo.pb.gz", self.write("page", "<!DOCTYPE html>")
        for path in (missing, page):
            self.assert_refused(run(PROGRAM, "--net", path), path)
        cut = self.write("cut.pb", gzip.decompress(tiny_network())[:-100])
        for script in ("uci\nisready\ngo nodes 1\n", "uci\ngo nodes 1\n"):
            done = run(PROGRAM, "--net", cut, stdin=script)
            self.assert_refused(done, cut, "truncated")
            # So `uci` is answered before the network is read.
            self.assertEqual(done.stdout.splitlines()[-1], "uciok")

    def test_after_an_option_with_a_bad_network_nothing_is_searched_until_one_loads(self):
        path = self.folder / "missing.pb.gz"
        engine = self.engine("--backend", "reference")
        engine.set(WeightsFile=path)
        for _ in range(2):
            answer = engine.go("nodes 5")
            self.assertRegex(answer.text, f"(?m)^info string ERROR: .*{path}")
            self.assertEqual((answer.move, answer.infos), ("0000", []))
        path.write_bytes(tiny_network())
        engine.set(WeightsFile=path)
        self.assertRegex(engine.go("nodes 5").text, "(?s)on reference.*bestmove [a-h]")
        done = run(PROGRAM, stdin=f"setoption name WeightsFile value {path}x\nisready\n")
        self.assertEqual((done.returncode, done.stdout.splitlines()[-1]), (0, "readyok"))
        self.assertIn(f"ERROR: {path}x", done.stderr)

    def test_a_bad_file_is_told_by_content(self):
        network = tiny_network()
        engine = self.engine(WeightsFile=self.write("a n\u00e9t value with no suffix", network))
        self.assertNotIn(self.priors(engine), ({}, self.priors(self.engine())))
        largest_weight = (struct.pack("<Bf", 2 << 3 | 5, size) for size in (0.25, 1e30))
        overflowing = gzip.decompress(network).replace(*largest_weight)
        for content, cause in (
            (network[: len(network) // 2], "truncated|cut|ends"),
            (b"<!DOCTYPE html><html>Not Found</html>", "HTML|web page"),
            (gzip.compress(b"b6c96\n8\n22\n19\ntrunk\n"), "KataGo"),
            (b"", "empty"),
            (overflowing, "row 0.*infinite"),
        ):
            engine.set(WeightsFile=self.write("bad.pb.gz", content))
            self.assertRegex("\n".join(engine.sync()), f"ERROR: .*bad.pb.gz.*({cause})")
            self.assertEqual(engine.go("nodes 1").move, "0000")

    def test_a_change_of_provider_is_never_passed_over(self):
        engine = self.engine("--net", self.write("good", tiny_network()))
        engine.set(OnnxProvider="cuda")
        self.assertRegex("\n".join(engine.sync()), "ERROR: .*needs --backend onnx")
        engine.set(OnnxProvider="cpu")
        self.assertNotEqual(engine.go("nodes 1").move, "0000")

    def test_nothing_stale_survives_a_change_of_network_or_its_options(self):
        first, second = (self.write(f"{seed}.pb.gz", tiny_network(seed)) for seed in (1, 2))
        engine = self.engine("--net", first, VerboseMoveStats=True)
        seen = [engine.go("nodes 30").priors]
        options = {}
        for change in (
            {"WeightsFile": second},
            {"PolicyTemperature": 3},
            {"HistoryFill": "always"},
        ):
            options |= change
            engine.set(**change)
            seen.append(engine.go("nodes 30").priors)
            self.assertNotEqual(seen[-1], seen[-2], change)
            self.assertEqual(seen[-1], self.priors(self.engine(**options)), change)


if __name__ == "__main__":
    unittest.main()
