"""The methods of search, saved trees and pictures, through both programs."""

import unittest

from chess_support import MATE_IN_TWO, UciTest, tiny_network
from support import ProgramTest, json_lines, run

GO_GAME = "(;SZ[7]KM[7];B[dd];W[cc])"
GAMES = {"hornbeam-chess": "startpos", "hornbeam-go": GO_GAME}


class Analyze(ProgramTest):
    def analyze(self, program, *arguments):
        done = run(program, "analyze", GAMES[program], "--json", *arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json_lines(done.stdout)[0]

    def test_a_repeatable_search_survives_threads_and_a_file(self):
        for program in GAMES:
            tree = self.folder / f"{program} é.tree"
            whole = self.analyze(program, "--repeatable", "--visits", 150, "--threads", 1)
            self.analyze(program, "--repeatable", "--visits", 70, "--save-tree", tree)
            resumed = self.analyze(
                program, "--repeatable", "--visits", 150, "--threads", 8, "--load-tree", tree
            )
            self.assertEqual(resumed["moves"], whole["moves"])
            self.assertLess(resumed["evaluations"], whole["evaluations"])

    def test_the_tree_of_another_position_or_network_is_refused(self):
        tree = self.folder / "start.tree"
        self.analyze("hornbeam-chess", "--visits", 20, "--save-tree", tree)
        for arguments, cause in [
            ([MATE_IN_TWO], "another position"),
            (["startpos", "--net", "uniform"], "another network"),
        ]:
            done = run("hornbeam-chess", "analyze", *arguments, "--load-tree", tree)
            self.assert_refused(done, tree, cause)

    def test_gumbel_search_halves_its_moves(self):
        for program in GAMES:
            moves = self.analyze(program, "--gumbel", 4, "--visits", 17, "--threads", 1)["moves"]
            self.assertEqual([move["visits"] for move in moves[:5]], [6, 6, 2, 2, 0])

    def test_each_game_runs_with_the_others_methods(self):
        katago = "--transpositions --value-weighting 0.25 --noise-pruning 0.15 --uncertainty 0.25"
        katago += " --subtree-bias 0.45 --variance-scaling 0.85"
        common = ["--visits", 200, "--threads", 1]
        plain = self.analyze("hornbeam-chess", *common)
        other = self.analyze("hornbeam-chess", *common, *katago.split())
        self.assertNotEqual(plain["moves"], other["moves"])
        # White has passed, and Black wins by passing too.
        won = "(;SZ[3]KM[0.5]RU[tromp-taylor];B[bb];W[])"
        done = run("hornbeam-go", "analyze", won, "--json", "--proofs", "any", *common)
        self.assertEqual(json_lines(done.stdout)[0]["moves"][0]["proof"], "win")

    def test_a_search_goes_on_within_its_memory(self):
        found = self.analyze("hornbeam-chess", "--net", "uniform", "--memory", 1, "--visits", 20000)
        self.assertEqual(found["visits"], 20000)

    def test_pictures(self):
        for program in GAMES:
            for name, mark in [("tree.html", "<html"), ("tree.dot", "digraph")]:
                found = self.analyze(program, "--visits", 30, "--picture", self.folder / name)
                text = (self.folder / name).read_text(encoding="utf-8")
                self.assertIn(mark, text)
                self.assertIn(found["moves"][0].get("san", found["best_move"]), text)
        done = run("hornbeam-chess", "analyze", "startpos", "--picture", self.folder / "tree.png")
        self.assert_refused(done, "tree.png", ".html")


class Uci(UciTest):
    def test_a_move_is_taken_back_with_its_tree(self):
        engine = self.engine()
        first = engine.go("nodes 200", "startpos")
        engine.go("nodes 600", "startpos moves g2g4")
        again = engine.go("nodes 1", "startpos")
        self.assertEqual(again.move, first.move)
        self.assertIn(again.number("nodes"), [200, 201])
        self.assertEqual(engine.go("nodes 1", "startpos moves g2g4").number("nodes"), 600)
        engine.set(KeptMoves=0)
        engine.go("nodes 1", f"startpos moves {first.move}")
        self.assertEqual(engine.go("nodes 1", "startpos").number("nodes"), 1)

    def test_the_shortest_mate_is_found_among_longer_ones(self):
        answer = self.engine("--net", "uniform").go("mate 2", f"fen {MATE_IN_TWO}")
        self.assertEqual(answer.number("mate"), 2)
        self.assertIn(answer.move, ["a2a7", "b1b7"])

    def test_a_warm_cache_does_not_hide_the_fifty_move_rule(self):
        net = self.write("tiny.pb.gz", tiny_network())
        fresh, late = (f"fen 7k/8/8/8/8/8/8/KQ6 w - - {clock} 80" for clock in (0, 99))
        warm = self.engine("--net", net, "--threads", 1, VerboseMoveStats=True)
        warm.go("nodes 60", fresh)
        cold = self.engine("--net", net, "--threads", 1, "--cache", 0, VerboseMoveStats=True)
        found, expected = (engine.go("nodes 60", late) for engine in (warm, cold))
        self.assertEqual((found.move, found.priors), (expected.move, expected.priors))
        self.assertEqual(found.number("cp"), 0)

    def test_only_the_loose_cache_ignores_the_way_to_a_position(self):
        net = self.write("tiny.pb.gz", tiny_network())
        ways = ["startpos moves g1f3 g8f6 b1c3 b8c6", "startpos moves b1c3 b8c6 g1f3 g8f6"]
        for loose in [False, True]:
            engine = self.engine("--net", net, VerboseMoveStats=True, LooseCache=loose)
            first, second = (engine.go("nodes 1", way).priors for way in ways)
            self.assertEqual(first == second, loose)


if __name__ == "__main__":
    unittest.main()
