"""The loop: its results, its resuming and its errors."""

import dataclasses
import json
import multiprocessing
import random
import subprocess
import sys
import time
import unittest
from unittest import mock

import torch
from common import FolderTest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hornbeam as hb
from hornbeam.train import Config, Observer, train
from hornbeam.train.learner import Learner
from hornbeam.train.players import Players

SMALL = {"blocks": 2, "channels": 16, "games": 12, "visits": 8, "steps": 6, "batch": 16}
TINY = Config.of("connect-four", **SMALL, window=200, gate_games=2)


class StopAtStep(Observer):
    def __init__(self, step):
        self.step, self.now = step, 0

    def saved(self, generation, step):
        self.now = step

    def should_stop(self):
        return self.now >= self.step


class Saves(Observer):
    def __init__(self, count):
        self.count = count

    def saved(self, generation, step):
        self.count.release()


class Training(FolderTest):
    def run_in(self, name, generations, config=TINY, **options):
        torch.set_num_threads(1)  # Sums depend on it, and a fork forgets it.
        folder = self.folder / name
        train(config, folder, generations, threads=1, device="cpu", **options)
        return folder / "networks" / f"{generations:06}.safetensors"

    def test_a_run_killed_at_fifty_moments_loses_no_chunk_and_ends_like_an_unbroken_one(self):
        self.run_in("warm", 2, checkpoint_seconds=0)
        began = time.monotonic()
        self.run_in("warm", 3, checkpoint_seconds=0)
        longest = 1.2 * (time.monotonic() - began)
        # Forked, since PyTorch takes far longer to import than a generation takes here.
        processes = multiprocessing.get_context("fork")
        chance = random.Random(0)
        chunks = set()
        for kill in range(50):
            saves = Saves(processes.Semaphore(0))
            options = {"checkpoint_seconds": 0, "observers": [saves]}
            process = processes.Process(target=self.run_in, args=("killed", 10**6), kwargs=options)
            process.start()
            for _ in range(2 * (kill % 2)):  # So that the run gets on, however slow the machine.
                self.assertTrue(saves.count.acquire(timeout=300))
            time.sleep(chance.uniform(0, longest))
            process.kill()
            process.join()
            self.assertEqual(process.exitcode, -9)
            self.assertLessEqual(
                chunks, chunks := set(self.folder.glob("killed/games/*.safetensors"))
            )
        last = len(list(self.folder.glob("killed/networks/*.safetensors"))) + 1
        self.assertGreater(last, 3)
        self.assertEqual(
            self.run_in("killed", last).read_bytes(), self.run_in("warm", last).read_bytes()
        )
        store = hb.Store("connect-four", self.folder / "killed/games")
        self.assertEqual((store.games, store.refused), (last * TINY.games, 0))

    def test_a_kill_before_the_first_step_or_inside_a_checkpoint_changes_nothing(self):
        expected = self.run_in("whole", 1).read_bytes()
        with (
            mock.patch.object(Learner, "steps", side_effect=KeyboardInterrupt),
            self.assertRaises(KeyboardInterrupt),
        ):
            self.run_in("early", 1)
        self.assertEqual(self.run_in("early", 1).read_bytes(), expected)
        self.run_in("torn", 1, observers=[StopAtStep(2)], checkpoint_seconds=0)
        checkpoint = self.folder / "torn/checkpoint.pt"
        checkpoint.with_suffix(".pt.1.partial").write_bytes(checkpoint.read_bytes()[:1000])
        checkpoint.replace(checkpoint.with_name("checkpoint.earlier.pt"))
        self.assertEqual(self.run_in("torn", 1).read_bytes(), expected)

    def test_a_damaged_checkpoint_gives_way_to_the_one_before(self):
        self.run_in("a", 2, observers=[StopAtStep(9)], checkpoint_seconds=0)
        self.assertFalse((self.folder / "a/networks/000002.safetensors").exists())
        checkpoint = self.folder / "a/checkpoint.pt"
        content = bytearray(checkpoint.read_bytes())
        content[len(content) // 2] ^= 1
        checkpoint.write_bytes(content)
        with self.assertLogs("hornbeam", "WARNING") as logs:
            self.assertEqual(self.run_in("a", 2).read_bytes(), self.run_in("b", 2).read_bytes())
        self.assertIn("checkpoint.pt: is damaged", logs.output[0])

    def test_files_that_are_not_the_experiments_stay(self):
        (self.folder / "a/networks").mkdir(parents=True)
        foreign = [self.folder / "a" / name for name in ("film.partial", "networks/x.partial")]
        ours = self.folder / "a/checkpoint.pt.1.partial"
        first = self.folder / "a/networks/000000.safetensors"
        for path in [*foreign, ours, first]:
            path.write_text("mine")
        with self.assertRaisesRegex(hb.Error, "networks but no checkpoint"):
            self.run_in("a", 0)
        self.assertEqual([path.read_text() for path in [*foreign, first]], ["mine"] * 3)
        self.assertFalse(ours.exists())

    def test_it_learns(self):
        config = Config.of(
            "connect-four", **SMALL | {"games": 60, "steps": 120, "batch": 32}, rate_games=2
        )
        self.run_in("a", 1, config)
        curves = EventAccumulator(str(self.folder / "a/tensorboard")).Reload()
        values = [event.value for event in curves.Scalars("loss/value")]
        self.assertLess(values[-1], 0.85 * values[0])
        self.assertLessEqual({"rate/score", "window/positions"}, set(curves.Tags()["scalars"]))

    def test_chess_and_go_go_through_the_loop(self):
        for game in ("chess", "go"):
            settings = SMALL | {"games": 4, "visits": 2, "fast_visits": 0, "max_moves": 30}
            network = self.run_in(game, 2, Config.of(game, **settings, sizes="3,5", gate_games=2))
            self.assertEqual(hb.load(game, network).generation, 2)

    def test_a_network_that_fails_its_gate_does_not_play(self):
        with mock.patch.object(Players, "match", return_value=hb.MatchResult(0, 1, 1, -190, 0, 0)):
            self.run_in("a", 2)
        self.assertEqual(hb.load("connect-four", self.folder / "a/best.safetensors").generation, 0)
        origins = hb.Store("connect-four", self.folder / "a/games").chunks().values()
        self.assertEqual(
            {(o.generation, "000000." in o.network) for o in origins}, {(0, True), (1, True)}
        )

    def test_experiments_share_a_store_and_go_on_past_a_damaged_chunk(self):
        shared = dataclasses.replace(TINY, store=str(self.folder / "store"))
        self.run_in("a/run", 1, shared)
        self.run_in("b/run", 1, shared)
        (self.folder / "store/cut.safetensors").write_bytes(b"12345678")
        with self.assertLogs("hornbeam", "WARNING"):
            self.run_in("c", 1, dataclasses.replace(shared, games=0, channels=8))
        store = hb.Store("connect-four", shared.store)
        self.assertEqual((store.games, store.refused), (2 * TINY.games, 1))

    def test_a_loader_that_dies_stops_the_trainer(self):
        with mock.patch.object(hb.Window, "sample", side_effect=MemoryError("the loader")):
            with self.assertRaisesRegex(MemoryError, "the loader"):
                self.run_in("a", 1)

    def test_bad_settings_are_named(self):
        self.run_in("a", 0)
        with self.assertRaisesRegex(hb.Error, "has channels 16. For 8"):
            self.run_in("a", 1, dataclasses.replace(TINY, channels=8))
        for settings, mention in [
            ({"steps": 0}, "steps must be"),
            ({"sizes": "9;13"}, "9;13"),
            ({"games": 0}, "store"),
        ]:
            with self.assertRaisesRegex(hb.Error, mention):
                Config.of("go", **settings)
        self.run_in("b", 1)
        for checkpoint in self.folder.glob("b/*.pt"):
            checkpoint.unlink()
        with self.assertRaisesRegex(hb.Error, "networks but no checkpoint"):
            self.run_in("b", 1)
        path = self.folder / "a/config.json"
        path.write_text(path.read_text(), encoding="utf-16")
        self.assertEqual(Config.read(path), TINY)
        path.write_text('{"version": 1, "game": "go", "stpes": 3}')
        with self.assertRaisesRegex(hb.Error, "config.json: there is no setting `stpes`"):
            Config.read(path)

    def test_the_command_resumes_with_the_settings_in_its_folder(self):
        self.run_in("a", 1)
        command = [
            sys.executable,
            "-m",
            "hornbeam.train",
            "connect-four",
            "--out",
            self.folder / "a",
        ]
        output = subprocess.check_output(
            [*command, "--generations", "2", "--threads", "1", "--json"]
        )
        self.assertEqual(json.loads(output)["generations"], 2)
        resumed = (self.folder / "a/networks/000002.safetensors").read_bytes()
        self.assertEqual(resumed, self.run_in("b", 2).read_bytes())


if __name__ == "__main__":
    unittest.main()
