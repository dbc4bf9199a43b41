"""A real Ray cluster of two nodes, on loopback."""

import os
import sys
import unittest
from dataclasses import dataclass
from pathlib import Path

from common import SMALL, ClusterTest, free_port, kill

import hornbeam as hb
from hornbeam.cluster.node import is_reachable
from hornbeam.cluster.players import RayPlayers
from hornbeam.cluster.worker import Reference, Worker
from hornbeam.train import Config, Network, export, train
from hornbeam.train.players import GamesTask, Players

CONFIG = Config.of("connect-four", **SMALL)


@dataclass
class OneGoesBad(Players):
    """The first worker to finish some games has other outputs from then on."""

    marker: Path = Path()

    def play(self, task, store, progress):
        done = super().play(task, store, progress)
        if not self.marker.is_symlink():
            try:
                self.marker.symlink_to(self.worker)
            except FileExistsError:
                pass
        return done

    def load(self, game, network, cache_mb=64):
        if self.marker.is_symlink() and os.readlink(self.marker) == self.worker:
            return hb.from_function(game, lambda p, n: ([range(7)] * len(p), [1] * len(p)))
        return super().load(game, network, cache_mb)


class Cluster(ClusterTest):
    def start_nodes(self):
        port = free_port()
        self.address = f"127.0.0.1:{port}"
        head = self.start_module("cluster.node", "--port", port, "--cores", 1)
        self.wait_for(lambda: is_reachable(self.address), head)
        return self.join()

    def join(self):
        return self.start_module("cluster.node", "--join", self.address, "--cores", 1)

    def origins(self):
        return hb.Store("connect-four", self.folder / "run/games").chunks().values()

    def newest(self):
        return max((origin.generation for origin in self.origins()), default=-1)

    def assert_each_game_is_stored_once(self, generations):
        store = hb.Store("connect-four", self.folder / "run/games")
        numbers = sorted(game.number for chunk in store.chunks() for game in store.read(chunk))
        self.assertEqual(numbers, list(range(generations * CONFIG.games)))

    def test_a_node_and_then_the_driver_are_killed(self):
        node = self.start_nodes()
        driver = self.train(
            "--ray", self.address, "--gate-games=2", "--gate-score=0", "--generations=9999"
        )
        self.wait_for(lambda: len({origin.worker for origin in self.origins()}) == 2, driver)
        kill(node)
        self.wait_for(lambda: "has left" in self.log.read_text(), driver)
        reached = self.newest()
        self.wait_for(lambda: self.newest() >= reached + 2, driver)
        kill(driver)
        last = self.newest() + 3
        self.join()
        self.assert_exits(self.train("--ray", self.address, "--generations", last))
        self.assert_each_game_is_stored_once(last)
        networks = {Path(o.network).stem for o in self.origins() if o.generation == last - 1}
        self.assertGreaterEqual(int(min(networks)), last - 2)
        self.assert_nothing_was_sent_out()

    def test_faulty_workers_and_folders_are_named(self):
        self.start_nodes()
        # This path leads each process to its own working folder.
        (self.folder / "elsewhere").mkdir()
        self.assert_exits(
            self.train(
                "--ray", self.address, out="/proc/self/cwd/run", cwd=self.folder / "elsewhere"
            ),
            1,
        )
        self.assertRegex(self.log.read_text(), r"worker \S+: it does not share the folder /proc")

        from ray import cloudpickle

        cloudpickle.register_pickle_by_value(sys.modules[__name__])
        marker = self.folder / "bad"
        with self.assertLogs("hornbeam", "WARNING") as logs:
            train(
                CONFIG,
                self.folder / "run",
                2,
                _players=RayPlayers(self.address, OneGoesBad(marker=marker)),
            )
        culprit = os.readlink(marker)
        self.assertRegex(
            "\n".join(logs.output), f"worker {culprit} gets no more work: it has bad outputs"
        )
        self.assertNotIn(culprit, {origin.worker for origin in self.origins()})
        self.assertGreater(hb.Store("connect-four", self.folder / "run/games").refused, 0)
        self.assert_each_game_is_stored_once(2)

    def test_a_node_restarts_ray_and_joins_a_new_head(self):
        port = free_port()
        self.address = f"127.0.0.1:{port}"
        node = self.join()
        for generations in (1, 2):
            # The head has no core for a worker, so the games are the node's.
            head = self.start_module("cluster.node", "--port", port, "--cores", 0)
            self.assert_exits(self.train("--ray", self.address, "--generations", generations))
            kill(head)
        self.assertIsNone(node.poll())
        self.assert_each_game_is_stored_once(2)

    def test_a_stale_network_plays_no_game(self):
        path = self.folder / "net"
        export(Network("connect-four", 0, 4), "connect-four", path)
        reference = Reference.of(path, CONFIG)
        export(Network("connect-four", 0, 4), "connect-four", path)
        with self.assertRaisesRegex(hb.Error, "stale network"):
            Worker(Players(), 0).play(
                GamesTask(CONFIG, path, 0, 0, 0, 1), self.folder / "games", reference
            )
        self.assertFalse((self.folder / "games").exists())

    def test_an_unreachable_cluster_is_named(self):
        address = f"127.0.0.1:{free_port()}"
        with self.assertRaisesRegex(hb.Error, f"no Ray cluster answers at {address}"):
            RayPlayers(address, Players(), patience=0)
        with self.assertRaisesRegex(hb.Error, "HOST:PORT"):
            RayPlayers("ray://head:10001", Players())


if __name__ == "__main__":
    unittest.main()
