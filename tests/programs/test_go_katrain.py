"""KaTrain's own engine, game and opponents, with hornbeam-go in the place of KataGo."""

import importlib.util
import os
import random
import tempfile
import threading
import unittest
from pathlib import Path
from unittest import mock

from go_random_network import write_network
from go_support import PROGRAM, Gtp
from support import BIN, PATIENCE, REFERENCE, needs_reference

G170 = REFERENCE / "go" / "nets" / "g170-b6c96-s175395328-d26788732.bin.gz"
SPECIAL_OPPONENTS = ("ai:handicap", "ai:human", "ai:pro")

# KaTrain and Kivy find their folders as they are imported. These modules open no window.
HOME = tempfile.TemporaryDirectory()
os.environ.update(HOME=HOME.name, USERPROFILE=HOME.name, KIVY_NO_ARGS="1", KIVY_LOG_MODE="PYTHON")
INSTALLED = importlib.util.find_spec("katrain")
if INSTALLED:
    from katrain.core import ai, base_katrain, constants, engine, game


@needs_reference
@unittest.skipUnless(INSTALLED, "KaTrain is not installed")
class KaTrain(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.addClassCleanup(HOME.cleanup)
        cls.folder = Path(HOME.name)
        cls.human_network = write_network(cls.folder / "human.txt.gz", human=True)

    def setUp(self):
        random.seed(1)
        self.logged, self.answers = [], []
        self.katrain = base_katrain.KaTrainBase(force_package_config=True)
        self.katrain.log = lambda message, level=0: self.logged.append((level, str(message)))
        self.katrain.update_state = lambda **_: None
        self.katrain.controls = mock.Mock()
        ours = {"katago": str((BIN / PROGRAM).absolute()), "model": str(G170.absolute())}
        ours |= {"humanlike_model": str(self.human_network), "allow_recovery": False}
        settings = {**self.katrain.config("engine"), **ours, "max_visits": 8, "fast_visits": 4}
        self.engine = engine.KataGoEngine(self.katrain, settings)
        self.record_answers()
        process = self.engine.katago_process
        # KaTrain waits for ever for an answer, but not for an engine that has ended.
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        self.addCleanup(process.communicate)
        self.addCleanup(self.engine.shutdown)
        self.addCleanup(watchdog.cancel)

    def record_answers(self):
        send = self.engine.send_query

        def send_and_record(query, callback, *rest):
            def record(answer, partial):
                if not partial:
                    self.answers.append((query["overrideSettings"], answer))
                callback(answer, partial)

            send(query, callback and record, *rest)

        self.engine.send_query = send_and_record

    def tearDown(self):
        complaints = [
            message
            for level, message in self.logged
            if level == constants.OUTPUT_ERROR
            or "'warning':" in message
            # KaTrain shows such a line as an error of the engine.
            or (level == constants.OUTPUT_KATAGO_STDERR and "error" in message.lower())
        ]
        self.assertEqual(complaints, [])
        self.assertTrue(self.engine.check_alive())

    def new_game(self, size, handicap=0, komi=6.5):
        self.katrain.config("game").update(size=str(size), handicap=handicap, komi=komi)
        self.katrain.game = game.Game(self.katrain, self.engine)
        return self.katrain.game

    def play(self, opponent, **settings):
        """KaTrain's game raises an exception for an illegal move."""
        board = self.katrain.game
        before = board.current_node
        settings = {**self.katrain.config(f"ai/{opponent}"), **settings}
        move, node = ai.generate_ai_move(board, opponent, settings)
        self.assertIs(node.parent, before)
        self.assertFalse(move.is_pass)
        ai.DefaultStrategy(board, {}).wait_for_analysis()
        return move

    def last_answer_with(self, setting):
        return [answer for settings, answer in self.answers if setting in settings][-1]

    def test_the_handicap_opponent_expects_to_outplay_black(self):
        root = self.new_game(19, handicap=6, komi=0.5).root
        self.play("ai:handicap")
        expected = self.last_answer_with("playoutDoublingAdvantage")["rootInfo"]
        # Both are Black's. The symmetry that is drawn changes them by much less.
        self.assertLess(expected["rawLead"], root.analysis["root"]["rawLead"] - 8)
        for opponent in ("ai:default", "ai:handicap") * 2:
            self.play(opponent)

    def human_policies(self, profile, moves):
        """The policy of each symmetry, as a number for each legal move."""
        configuration = self.folder / "gtp.cfg"
        configuration.write_text(
            "rules = japanese\nnumSearchThreads = 1\nlogSearchInfo = false\n"
            f"logAllGTPCommunication = false\nhumanSLProfile = {profile}\n"
        )
        gtp = Gtp("gtp", "-config", configuration, "-model", self.human_network)
        gtp.ask("komi 6.5", *(f"play {move.player} {move.gtp()}" for move in moves))
        replies = [gtp.ask(f"kata-raw-nn {symmetry}") for symmetry in range(8)]
        self.assertEqual(gtp.close(), 0)
        texts = [reply.split("\npolicy\n")[1].split("policyPass")[0] for reply in replies]
        return [[float(word) for word in text.split() if word != "NAN"] for text in texts]

    def distance(self, policy, profile, moves):
        legal = [probability for probability in policy[:-1] if probability >= 0]
        return min(
            sum(abs(a - b) for a, b in zip(legal, other, strict=True))
            for other in self.human_policies(profile, moves)
        )

    def test_the_human_like_opponents_get_the_policy_of_their_profile(self):
        self.new_game(19)
        moves = [self.play("ai:default") for _ in range(2)]
        for opponent, settings, profile, neighbour in (
            ("ai:human", {}, "preaz_8k", "preaz_7k"),
            ("ai:human", {"human_kyu_rank": -1, "modern_style": True}, "rank_2d", "preaz_2d"),
            ("ai:pro", {}, "proyear_1914", "proyear_1915"),
        ):
            move = self.play(opponent, **settings)
            policy = self.last_answer_with("humanSLProfile")["humanPolicy"]
            self.assertLess(self.distance(policy, profile, moves), 0.002)
            self.assertGreater(self.distance(policy, neighbour, moves), 0.004)
            moves.append(move)

    def test_the_antimirror_opponent_expects_more_from_a_mirrored_game(self):
        board = self.new_game(19)
        for vertex in "Q16 Q4 R14 O17 R6 O3 K16 Q10 M17 R12 M3 R8 O15 O5".split():
            x, y = game.Move.from_gtp(vertex).coords
            board.play(game.Move((x, y), "B"), analyze=False)
            mirrored = board.play(game.Move((18 - x, 18 - y), "W"), analyze=False)
        self.engine.config["max_visits"] = 40
        mirrored.analyze(self.engine)
        self.play("ai:antimirror")
        expected = self.last_answer_with("antiMirror")["rootInfo"]
        self.assertGreater(expected["utility"], mirrored.analysis["root"]["utility"] + 0.06)

    def test_every_other_opponent_plays(self):
        others = [name for name in constants.AI_STRATEGIES if name not in SPECIAL_OPPONENTS]
        self.assertIn("ai:antimirror", others)
        for opponent in others:
            with self.subTest(opponent):
                self.new_game(9)
                for _ in range(3):
                    self.play(opponent)

    def test_analysis_keeps_to_a_region(self):
        board = self.new_game(9)
        self.play("ai:default")
        self.play("ai:default")
        done = threading.Event()
        self.engine.request_analysis(
            board.current_node, lambda *_: done.set(), region_of_interest=[0, 1, 0, 1]
        )
        self.assertTrue(done.wait(PATIENCE))
        moves = {info["move"] for info in self.answers[-1][1]["moveInfos"]}
        self.assertTrue(moves)
        self.assertLessEqual(moves, {"A1", "A2", "B1", "B2", "pass"})


if __name__ == "__main__":
    unittest.main()
