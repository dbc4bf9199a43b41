"""The delays of NFS: a dead machine's lock, and files that show late."""

import fcntl
import importlib
import shutil
import sys
import unittest
from unittest import mock

from common import FolderTest

import hornbeam as hb
from hornbeam.cluster import worker
from hornbeam.train import Config, Network, Observer, export, lock, train
from hornbeam.train.players import GamesTask, Players

CONFIG = Config.of("connect-four", blocks=0, channels=4, games=4, visits=2)


class Lock(FolderTest):
    def setUp(self):
        super().setUp()
        self.clock = self.fake_time(lock)

    def hold_as_a_dead_head(self):
        (self.folder / "lock.holder").write_text("1 old-head\n")
        file = self.enter((self.folder / "lock").open("a"))
        fcntl.flock(file, fcntl.LOCK_EX)
        return file

    def test_a_restart_waits_for_a_dead_heads_lock_and_names_it(self):
        self.clock.at(120, self.hold_as_a_dead_head().close)
        with self.assertLogs("hornbeam", "WARNING") as logs:
            train(CONFIG, self.folder, 0)
        self.assertIn(f"{self.folder}/lock is held by process 1 on old-head", logs.output[0])
        self.assertEqual((self.clock.now, len(logs.output)), (120, 1))
        self.assertTrue((self.folder / "checkpoint.pt").exists())

    def test_a_lock_that_stays_is_an_error_and_the_wait_can_be_stopped(self):
        self.hold_as_a_dead_head()
        stop = mock.Mock(Observer, should_stop=lambda: self.clock.now >= 7)
        for observers, seconds in [([stop], 7), ([], 307)]:
            with self.assertLogs("hornbeam"), self.assertRaisesRegex(hb.Error, "on old-head"):
                train(CONFIG, self.folder, 0, observers=observers)
            self.assertEqual(self.clock.now, seconds)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"lock", "lock.holder"})

    def test_a_living_trainer_on_this_machine_is_not_waited_for(self):
        with lock.locked(self.folder, lambda: False):
            with self.assertRaisesRegex(hb.Error, "another process is training there"):
                train(CONFIG, self.folder, 0)
        self.assertEqual(self.clock.now, 0)


class LateFiles(FolderTest):
    def setUp(self):
        super().setUp()
        self.enter(self.module("ray", mock.Mock(wait=lambda calls, timeout: (calls, []))))
        errors = mock.Mock(RayError=RuntimeError, RayTaskError=RuntimeError)
        self.enter(self.module("ray.exceptions", errors))
        self.enter(self.module("ray.util.scheduling_strategies", mock.Mock()))
        self.dispatcher, self.fleet = (
            importlib.import_module(f"hornbeam.cluster.{name}") for name in ("dispatcher", "fleet")
        )
        for module in (self.dispatcher, self.fleet):
            self.addCleanup(sys.modules.pop, module.__name__)
        self.clock = self.fake_time(worker, self.dispatcher)
        self.network = self.folder / "net"
        export(Network("connect-four", 0, 4), "connect-four", self.network)
        self.task = GamesTask(CONFIG, self.network, 0, 0, 0, CONFIG.games)

    def test_a_worker_waits_minutes_for_a_new_network_and_the_folder(self):
        reference = worker.Reference.of(self.network, CONFIG)
        hidden = self.network.rename(self.folder / "hidden")
        self.clock.at(90, (self.folder / "token").touch)
        self.clock.at(200, lambda: self.network.write_bytes(hidden.read_bytes()[:100]))
        self.clock.at(330, lambda: hidden.replace(self.network))
        player = worker.Worker(Players(), worker.PATIENCE_SECONDS)
        with self.assertLogs("hornbeam", "WARNING") as logs:
            player.greet([self.folder / "token"])
            self.assertEqual(player.play(self.task, self.folder / "games", reference).played, 4)
        self.assertIn(f"300 s for the shared folder to show {self.network}", logs.output[1])

    def start(self, *names):
        """These workers write to a folder that the driver does not see until `show_chunks`."""
        self.dealt = []

        def seat(name):
            def play(piece, folder, network):
                self.dealt.append((name, piece.first))
                store = hb.Store("connect-four", self.folder / name)
                return Players(worker=name).play(piece, store, lambda _: None)

            actor = mock.Mock(**{"play.remote": play, "progress.remote": lambda: None})
            return self.fleet.Seat(name, actor)

        self.dispatcher.ray.get = lambda call: call
        fleet = self.fleet.Fleet(Players(), [], 300, {name: seat(name) for name in names})
        fleet.fill = lambda: None
        store = hb.Store("connect-four", self.folder / "games")
        driver = self.dispatcher.Dispatcher(fleet, store, lambda _: None)
        driver.starting = False
        driver.want(self.task)
        return driver

    def run_for(self, driver, seconds):
        for _ in range(seconds // 2):
            self.clock.sleep(2)
            driver.step()

    def show_chunks(self, name):
        for chunk in self.folder.glob(f"{name}/*.safetensors"):
            shutil.copy(chunk, self.folder / "games")

    def test_games_that_do_not_show_yet_are_not_dealt_again(self):
        driver = self.start("a")
        self.run_for(driver, 120)
        self.assertFalse(driver.take(0))
        self.show_chunks("a")
        self.run_for(driver, 2)
        self.assertTrue(driver.take(0))
        self.assertEqual(self.dealt, [("a", 0), ("a", 2)])

    def test_games_that_never_show_are(self):
        self.run_for(self.start("a"), 320)
        self.assertEqual(self.dealt, [("a", 0), ("a", 2)] * 2)

    def test_a_bad_workers_chunk_is_set_aside_even_if_it_shows_late(self):
        driver = self.start("bad", "good")
        failure = RuntimeError()
        failure.cause = worker.Untrusted("it has bad outputs")
        with mock.patch.object(self.dispatcher.ray, "get", side_effect=[failure, None]):
            with self.assertLogs("hornbeam", "WARNING"):
                self.run_for(driver, 2)
        self.run_for(driver, 30)
        self.show_chunks("bad")
        with self.assertLogs("hornbeam", "WARNING"):
            self.run_for(driver, 2)
        self.show_chunks("good")
        self.run_for(driver, 20)
        self.assertTrue(driver.take(0))
        self.assertEqual({origin.worker for origin in driver.store.chunks().values()}, {"good"})


if __name__ == "__main__":
    unittest.main()
