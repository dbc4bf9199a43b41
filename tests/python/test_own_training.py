"""Training with a game, a network, a loss and search options of the user's own."""

import json
import os
import select
import subprocess
import sys
import threading
import traceback
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import own_networks
import torch
from common import FolderTest
from own_games import Coins, Gamble, Nim, Race, TicTacToe
from own_networks import Linear, Named, Pair

import hornbeam as hb
from hornbeam.cluster import players as on_ray
from hornbeam.train import Config, Observer, command, load_best, train
from hornbeam.train.players import Players
from hornbeam.train.process_players import joined
from hornbeam.train.processes import Processes

HERE = Path(__file__).parent
SMALL = {"blocks": 1, "channels": 8, "games": 6, "visits": 6, "steps": 4, "batch": 16}


class Locked(TicTacToe):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()

    def copy(self):
        twin = Locked()
        twin.rows, twin.to_move = [row[:] for row in self.rows], self.to_move
        return twin


class Figures(Observer):
    def __init__(self, last_step=10**6):
        self.seen, self.step, self.last_step = {}, 0, last_step

    def record(self, step, figures):
        self.seen |= figures

    def saved(self, generation, step):
        self.step = step

    def should_stop(self):
        return self.step >= self.last_step


class Training(FolderTest):
    def setUp(self):
        super().setUp()
        torch.set_num_threads(1)

    def train(self, game, generations=1, name="run", settings=None, **options):
        config = Config.of(game, **SMALL | (settings or {}))
        train(config, self.folder / name, generations, **{"threads": 1, "device": "cpu"} | options)
        return self.folder / name

    def through_pytorch(self, cause, *arguments, **options):
        with self.assertLogs("hornbeam", "WARNING") as logs:
            folder = self.train(*arguments, **options)
        (said,) = logs.output
        self.assertRegex(said, f"plays through PyTorch.*{cause}")
        self.assertEqual([path.name for path in folder.glob("best.*")], ["best.pt"])
        return folder


class OwnGames(Training):
    def test_a_game_with_chance_and_rewards_learns_its_worth(self):
        settings = {"channels": 32, "games": 60, "visits": 32, "steps": 50, "batch": 32}
        folder = self.train(Gamble, 4, settings=settings)
        (start,) = load_best(Gamble, folder).evaluate([hb.Position(Gamble)])
        self.assertAlmostEqual(start.values[0], 4.5, delta=0.8)
        self.assertGreater(start.priors["toss"], 0.5)

    def test_six_players_and_zero_sum_returns_train_and_are_gated(self):
        class Six(Coins):
            players = 6

            def play(self, end):
                self.to_move += 1
                return self.coins.pop(-end)

            def outcome(self):
                return None if self.coins else [0] * 6

        for game in (Coins, Six):
            figures = Figures()
            folder = self.train(game, 1, game.__name__, {"gate_games": 6}, observers=[figures])
            self.assertIn("gate/score", figures.seen)
            self.assertEqual(hb.load(game, folder / "networks/000001.safetensors").generation, 1)

    def test_the_folder_names_its_game_and_runs_nothing(self):
        path = self.train(TicTacToe) / "config.json"
        stored = json.loads(path.read_text())
        self.assertEqual((stored["game"], stored["version"]), ("TicTacToe", 2))
        self.assertEqual(Config.read(path, TicTacToe), Config.of(TicTacToe, **SMALL))
        self.assertRaisesRegex(hb.Error, "has game TicTacToe. For Coins", self.train, Coins)
        (self.folder / "code.py").write_text("raise SystemExit('it ran')")
        path.write_text(json.dumps(stored | {"game": f"{self.folder}/code.py:Game"}))
        self.assertRaisesRegex(hb.Error, "Pass that game", Config.read, path)

    def test_a_changed_or_broken_game_is_refused_and_nothing_changes(self):
        folder = self.train(TicTacToe)
        before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        for members, cause in [
            ({"actions": 10}, "had actions 9, but now it has 10"),
            ({"action": lambda self, move: 0}, "two legal moves have the action 0"),
        ]:
            with self.assertRaisesRegex(hb.Error, cause):
                self.train(type("TicTacToe", (TicTacToe,), members), 2)
        self.assertEqual({p: p.read_bytes() for p in folder.rglob("*") if p.is_file()}, before)
        self.assertRaisesRegex(hb.Error, "lacks `encode`", Config.of, Nim)

    def test_planes_of_several_numbers_play_through_pytorch(self):
        folder = self.through_pytorch("several numbers", Race)
        hb.Search(hb.Position(Race)).run(load_best(Race, folder), visits=30)

    def test_so_they_do_if_they_first_turn_up_in_the_middle_of_a_run(self):
        class Late(TicTacToe):
            is_due = False

            def encode(self):
                return np.array(super().encode()) * np.arange(1, 4) ** Late.is_due

        class Due(Observer):
            def saved(self, generation, step):
                Late.is_due = generation > 0

        folder = self.through_pytorch("several numbers", Late, 2, observers=[Due()])
        self.assertEqual(hb.Store(Late, folder / "games").games, 2 * SMALL["games"])
        self.through_pytorch("several numbers", Late, 3)


class OwnNetworks(Training):
    def test_one_with_batch_norm_is_exported_and_learns_its_own_loss(self):
        network = Named(hb.layout(TicTacToe))
        own = {"network": network, "loss": own_networks.always_the_corner}
        folder = self.train(TicTacToe, settings={"steps": 40, "learning_rate": 0.1}, **own)
        start = [hb.Position(TicTacToe)]
        (exported,) = hb.load(TicTacToe, folder / "best.safetensors").evaluate(start)
        (module,) = hb.from_torch(TicTacToe, network).evaluate(start)
        self.assertGreater(exported.priors[0, 0], 0.9)
        np.testing.assert_allclose(exported.value, module.value, atol=0.02)

    def test_a_pair_with_dropout_resumes_exactly_with_reanalysis(self):
        own = {"network": Pair, "loss": own_networks.with_entropy}
        own["settings"] = {"reanalyse_games": 3, "gate_games": 2, "gate_score": 0}
        figures = Figures()
        whole = self.through_pytorch("", TicTacToe, 2, "whole", **own, observers=[figures])
        self.assertLessEqual({"loss/entropy", "reanalysis/positions"}, figures.seen.keys())
        self.through_pytorch("", TicTacToe, 2, **own, observers=[Figures(5)], checkpoint_seconds=0)
        self.assertEqual(hb.Store(TicTacToe, self.folder / "run/reanalysis.tmp/000001").games, 3)
        folder = self.through_pytorch("", TicTacToe, 2, **own)
        self.assertEqual((folder / "best.pt").read_bytes(), (whole / "best.pt").read_bytes())
        self.assertEqual(hb.Store(TicTacToe, folder / "games").games, 2 * SMALL["games"])
        self.assertFalse((folder / "reanalysis.tmp").exists())
        load_best(TicTacToe, folder, network=Pair).evaluate([hb.Position(TicTacToe)])
        self.assertRaisesRegex(hb.Error, "weights of Pair. Pass", load_best, TicTacToe, folder)
        for changed, cause in [
            ({"network": None}, "with the network Pair.* give it again"),
            ({"loss": None}, "with the loss with_entropy"),
            ({"network": Pair(8)}, "weights of another network: size mismatch"),
        ]:
            self.assertRaisesRegex(hb.Error, cause, self.train, TicTacToe, 3, **own | changed)

    def test_the_steps_take_turns_between_stored_and_reanalysed_games(self):
        seen = []

        def loss(outputs, samples, usual):
            seen.append(samples["policy"].max(1).values.min().item())
            return usual

        folder = self.train(TicTacToe, settings={"visits": 30, "gumbel": 0})
        # At two visits, a policy is all on one move.
        settings = {"visits": 2, "games": 0, "store": str(folder / "games"), "reanalyse_games": 4}
        self.train(TicTacToe, 2, "offline", settings | {"gumbel": 0}, loss=loss)
        self.assertEqual([least == 1 for least in seen], [False] * 4 + [False, True] * 2)

    def test_a_pair_may_have_returns_or_values_beyond_the_bound(self):
        for game in (Gamble, Race):
            self.through_pytorch("", game, 1, game.__name__, network=Linear)

    def test_faulty_networks_and_losses_are_named(self):
        for own, cause in [
            ({"network": 3}, "must be a PyTorch module"),
            ({"network": dict}, "must .* a PyTorch module"),
            ({"network": torch.nn.Conv2d(2, 9, 3)}, "must return the logits and the values"),
            ({"loss": lambda outputs: 0}, r"must take \(outputs, samples\)"),
            ({"loss": lambda outputs, samples: outputs["value"]}, r"`total` is \(16, 3\)"),
            ({"loss": lambda outputs, samples: torch.ones(())}, "does not depend on"),
        ]:
            self.assertRaisesRegex(hb.Error, cause, self.train, TicTacToe, **own)
        self.train(TicTacToe, network=Named)

    def test_the_command_takes_all_and_remembers_the_search(self):
        words = [f"{HERE}/own_games.py:TicTacToe", f"--out={self.folder}", "--threads=1"]
        words += [
            f"--network={HERE}/own_networks.py:Named",
            "--loss=own_networks:always_the_corner",
        ]
        first = [f"--{name}={value}" for name, value in SMALL.items()]
        first += ["--search=own_networks:OPTIONS", "--generations=1"]
        command.run(command.parse(words + first), Observer())
        with mock.patch("hornbeam.train.players.selfplay", wraps=hb.selfplay) as selfplay:
            self.assertEqual(command.run(command.parse([*words, "--generations=2"]), Observer()), 2)
        self.assertEqual(selfplay.call_args.args[3].search, own_networks.OPTIONS)
        path = self.folder / "config.json"
        path.write_text(path.read_text().replace("FirstPlay", "Error"))
        self.assertRaisesRegex(hb.Error, "have no type `Error`", Config.read, path, TicTacToe)
        wrong = hb.SearchOptions(discount=0.5)
        self.assertRaisesRegex(hb.Error, "a discount needs", Config.of, TicTacToe, search=wrong)
        with self.assertRaisesRegex(hb.Error, "would replace the rule"):
            Config.of(TicTacToe, search=own_networks.OPTIONS, gumbel=4)

    def test_a_cluster_refuses_what_cannot_go_there(self):
        self.enter(mock.patch.object(on_ray, "require_ray"))
        self.enter(mock.patch.object(on_ray, "wait_for_head"))
        for name, game, network, cause in [
            ("a", TicTacToe, Pair, "through PyTorch cannot play on a Ray cluster"),
            ("b", Locked(), None, "Locked cannot be played on a Ray cluster"),
        ]:
            players = on_ray.RayPlayers("127.0.0.1", Players())
            with self.assertRaisesRegex(hb.Error, cause):
                self.train(game, 1, name, network=network, _players=players)


class InProcesses(Training):
    def test_they_play_the_games_of_one_process(self):
        class Local(TicTacToe):
            def play(self, move):
                (marks / str(os.getpid())).touch()
                super().play(move)

        marks = self.folder / "marks"
        marks.mkdir()
        settings = {"gate_games": 4, "gate_score": 0, "reanalyse_games": 2, "gumbel": 0}
        folders = [self.train(Local, 2, str(n), settings, threads=n) for n in (1, 2)]
        self.assertEqual(*[(folder / "best.safetensors").read_bytes() for folder in folders])
        others = {int(mark.name) for mark in marks.iterdir()} - {os.getpid()}
        self.assertEqual(len(others), 2)
        for pid in others:
            self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def test_a_game_that_cannot_be_pickled_plays_here(self):
        with self.assertLogs("hornbeam", "WARNING") as logs:
            self.train(Locked(), 2, threads=2)
        (said,) = logs.output
        self.assertIn("only one core plays", said)

    def test_an_exception_comes_back_with_its_traceback_and_so_does_a_death(self):
        class Fault(Exception):
            pass

        def faulty_rules(tell):
            raise Fault("in the rules")

        with self.assertRaisesRegex(Fault, "in the rules") as caught:
            Processes().run([faulty_rules], lambda _: None)
        self.assertIn("in faulty_rules", "".join(traceback.format_exception(caught.exception)))
        with self.assertRaisesRegex(hb.Error, "ended with status 7"):
            Processes().run([lambda tell: os._exit(7)], lambda _: None)

    def test_a_busy_one_ends_when_its_parent_is_killed(self):
        program = (
            "from hornbeam.train.processes import Processes\n"
            "def spin(tell):\n"
            "    print('busy')\n"
            "    while True: pass\n"
            "Processes().run([spin], lambda _: None)"
        )
        with subprocess.Popen(
            [sys.executable, "-B", "-c", program], stderr=subprocess.PIPE
        ) as parent:
            self.assertEqual(parent.stderr.readline(), b"busy\n")
            parent.kill()
            self.assertTrue(select.select([parent.stderr], [], [], 60)[0])
            self.assertEqual(parent.stderr.read(), b"")  # The child has let go of the pipe.

    def test_the_parts_of_a_match_add_up(self):
        part = hb.MatchResult(30, 0, 10, 190.8, 90.8, 290.8)
        whole = joined([part] * 4)
        self.assertEqual((whole.wins, whole.losses), (120, 40))
        np.testing.assert_allclose((whole.elo_low, whole.elo_high), (140.8, 240.8), atol=0.1)
        score = hb.MeanScore(3, 1, 0, 2, 1)
        (both,) = joined([[score], [replace(score, games=9, mean=5)]])
        self.assertEqual((both.games, both.mean, both.wins), (12, 4, 2))
