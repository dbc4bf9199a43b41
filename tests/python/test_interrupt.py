"""Ctrl-C ends each call. Without it, each of these would go on for minutes or for ever."""

import os
import signal
import subprocess
import sys
import threading
import unittest

from common import FolderTest
from own_games import Nim, TicTacToe

import hornbeam as hb

ENDLESS = 2**31 - 1


class Interrupts(FolderTest):
    def setUp(self):
        super().setUp()
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, before)

    def interrupt(self, call, *arguments, **settings):
        timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
        self.addCleanup(timer.cancel)
        with self.assertRaises(KeyboardInterrupt):
            timer.start()
            call(*arguments, **settings)

    def test_searches_which_then_go_on(self):
        for game in ("go", hb.Game(Nim(500)), TicTacToe):
            for threads in (1, 2):
                search, judge = hb.Search(hb.Position(game)), hb.rollouts(game)
                self.interrupt(search.run, judge, visits=ENDLESS, threads=threads)
                more = search.root.visits + 5
                self.assertEqual(search.run(judge, visits=more).visits, more)

    def test_batches(self):
        for game in ("chess", TicTacToe):
            for threads in (1, 2):
                batch = hb.SearchBatch([hb.Position(game)] * 4)
                self.interrupt(batch.run, hb.rollouts(game), visits=ENDLESS, threads=threads)

    def test_matches_in_the_middle_of_a_move(self):
        for game in ("chess", "pig", TicTacToe):
            player = hb.Player(hb.rollouts(game), ENDLESS)
            for parallel in (1, 2):
                players = [player] * hb.layout(game).players
                self.interrupt(hb.series, players, 6, parallel=parallel)
        self.interrupt(hb.match, player, player, 2, parallel=2)

    def test_self_play_in_the_middle_of_a_move(self):
        game = hb.Game(Nim(2000))
        options = hb.SelfplayOptions(visits=10**6, threads=2)
        self.interrupt(hb.selfplay, hb.rollouts(game), hb.Store(game, self.folder), 9, options)

    def test_python_exits_while_a_daemon_thread_searches(self):
        program = """
import threading, hornbeam as hb
begun, search = threading.Event(), hb.Search(hb.Position("chess"))
limits = {"seconds": 600, "progress": lambda _: begun.set(), "progress_seconds": 0}
threading.Thread(target=search.run, args=[hb.uniform("chess")], kwargs=limits, daemon=True).start()
begun.wait()
"""
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_checks_and_evaluations(self):
        self.interrupt(hb.check_game, "chess", games=ENDLESS)
        self.interrupt(hb.rollouts("go").evaluate, [hb.Position("go")] * 20_000)


if __name__ == "__main__":
    unittest.main()
