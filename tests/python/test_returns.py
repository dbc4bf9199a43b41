"""Chance, rewards and other numbers of players than two."""

import random
import unittest
from dataclasses import replace
from unittest import mock

import numpy as np
import torch
from common import FolderTest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hornbeam as hb
from hornbeam.train import Config, train
from hornbeam.train.players import Players

SMALL = {"blocks": 1, "channels": 16, "visits": 8, "gumbel": 2}
BANKS_SIX = ["roll", "6", "hold"]


class Trained(FolderTest):
    def train(self, config, generations):
        torch.set_num_threads(1)
        train(config, self.folder, generations, threads=1, device="cpu")
        return hb.load(config.game, self.folder / "best.safetensors")

    def curve(self, name):
        curves = EventAccumulator(str(self.folder / "tensorboard")).Reload()
        return [event.value for event in curves.Scalars(name)]


class Pig(Trained):
    def test_a_position_rolls_the_die_and_ends_with_a_result_for_each(self):
        shape = hb.layout("pig")
        self.assertEqual((shape.players, shape.chance, shape.value_kind), (3, True, "bounded"))
        position = hb.Position("pig")
        self.assertRaisesRegex(hb.Error, "chance is not to move", position.probabilities)
        position.play("roll")
        self.assertAlmostEqual(position.probabilities()["4"], 1 / 6)
        self.assertEqual((position.action("4"), position.move_of(5)), (3, "6"))
        source = random.Random(0)
        self.assertEqual({position.sample_outcome(source) for _ in range(99)}, set("123456"))
        for move in ["1", *["roll", "5"] * 20, "hold"]:
            self.assertIsNone(position.results)
            position.play(move)
        self.assertEqual((position.results, position.result), ((-0.5, 1, -0.5), -0.5))

    def test_a_function_gives_its_values_from_the_mover_on(self):
        def judge(planes, numbers):
            return np.zeros((len(planes), 2)), np.tile(values, (len(planes), 1))

        values = [0.5, 0.25, -0.75]
        network, position = hb.from_function("pig", judge), hb.Position("pig", moves=BANKS_SIX)
        (found,) = network.evaluate([position])
        self.assertEqual((found.values, found.value.win_minus_loss), ((-0.75, 0.5, 0.25), 0.5))
        search = hb.Search(position)
        self.assertEqual(search.run(network, visits=2).moves[0].values, found.values)
        search.advance("roll")
        self.assertIn(search.sample_move(0), "123456")
        for wrong, cause in [([0.5], r"not \(1, 3\)"), ([0, 0, 2], "outside the range")]:
            values[:] = wrong
            with self.assertRaisesRegex(hb.Error, cause):
                hb.Search(position).run(network, visits=1)

    def test_stored_games_come_back_and_give_each_players_result(self):
        store = hb.Store("pig", self.folder / "a")
        hb.selfplay(hb.rollouts("pig"), store, 1, hb.SelfplayOptions(visits=4, max_moves=5000))
        (game,) = store.read(*store.chunks())
        position = hb.Position("pig")
        for move in game.moves:
            self.assertEqual(move.kind == hb.MoveKind.LEARNT_OUTCOME, position.is_chance)
            position.play(position.move_of(move.action))
        self.assertEqual((game.results, store.positions), (position.results, len(game.moves)))
        copy = hb.Store("pig", self.folder / "b")
        copy.add([game], hb.Origin())
        self.assertEqual(copy.read(*copy.chunks()), [game])
        with self.assertRaisesRegex(hb.Error, "`results` has 2 numbers, but this game stores 3"):
            copy.add([replace(game, results=[1, 0])], hb.Origin(seed=1))
        window = hb.Window("pig")
        window.update(copy)
        samples = window.sample(200, seed=0)
        rotations = {game.results[i:] + game.results[:i] for i in range(3)}
        self.assertEqual(set(map(tuple, samples.values[:, 0].tolist())), rotations)
        np.testing.assert_array_equal(samples.policy.max(1) < 0, samples.planes[:, 6, 0, 0] == 1)

    def test_a_series_rotates_the_seats_and_repeats(self):
        players = [hb.Player(hb.rollouts("pig"), visits) for visits in (30, 2, 2)]
        seen = {}
        scores = hb.series(players, 12, seed=1, parallel=2, progress=seen.__setitem__)
        self.assertEqual(scores, hb.series(players, 12, seed=1))
        self.assertEqual(sum(score.wins for score in scores), 12)
        self.assertAlmostEqual(scores[0].mean, sum(game[0] for game in seen.values()) / 12)
        self.assertRaisesRegex(hb.Error, "as many entrants", hb.series, players[:2])
        self.assertRaisesRegex(hb.Error, "pig has 3. Play a series", hb.match, *players[:2])

    def test_the_trainer_rates_and_gates_by_a_series(self):
        config = Config.of("pig", **SMALL, games=3, steps=2, gate_games=3, max_moves=60)
        self.assertEqual(self.train(config, 1).generation, 1)
        lost = [hb.MeanScore(6, mean, -1, 1, 2) for mean in (0.1, 0.3, 0)]
        with mock.patch.object(Players, "match", return_value=lost):
            self.assertEqual(self.train(replace(config, rate_games=6), 2).generation, 1)
        self.assertEqual(self.curve("rate/low"), [-1])

    def test_settings_that_do_not_apply_are_named(self):
        for game, name, value in [
            ("pig", "discount", 0.9),
            ("pig", "resign_threshold", -0.9),
            ("pig", "gate_score", 0.6),
            ("pig", "rate_games", 4),
            ("chess", "return_steps", 5),
        ]:
            self.assertRaisesRegex(hb.Error, name, Config.of, game, **{name: value})
        with self.assertRaisesRegex(hb.Error, "a discount needs a game with returns"):
            hb.Search(hb.Position("pig"), hb.SearchOptions(discount=0.9))


@unittest.skipUnless("orchard" in hb.games(), "./run test-python builds this game into the wheel")
class Orchard(Trained):
    """Its moves are 0, to pick or for sun, and 1, to wait or for frost."""

    def test_rewards_are_summed_and_discounted(self):
        self.assertEqual(hb.Position("orchard", moves="1 0 0 0".split()).rewards, (4000,))
        position = hb.Position("orchard", moves="0 0".split())
        for discount, best, value in [(None, "1", 2500), (0.25, "0", 1250)]:
            search = hb.Search(position, hb.SearchOptions(discount=discount))
            report = search.run(hb.rollouts("orchard"), visits=3000)
            self.assertEqual(report.best_move, best)
            self.assertAlmostEqual(report.moves[0].values[0], value, delta=0.05 * value)

    def test_it_learns_the_mean_of_large_returns(self):
        # The best play waits three times, for 13,469 on average but only 1,000 one time in four.
        settings = {"games": 150, "steps": 80, "batch": 64, "window": 2000, "decay_steps": 320}
        config = Config.of(
            "orchard", **SMALL | {"visits": 64}, **settings, learning_rate=0.01, return_steps=1
        )
        network = self.train(config, 4)
        start, last_day = network.evaluate(
            [hb.Position("orchard", moves=moves.split()) for moves in ("", "1 0 1 0 1 0")]
        )
        self.assertAlmostEqual(start.values[0], 13469, delta=2700)
        self.assertAlmostEqual(last_day.values[0], 27000, delta=5400)
        self.assertGreater(min(start.priors["1"], last_day.priors["0"]), 0.6)
        (score,) = hb.series([hb.Player(network, 8)], 400)
        self.assertLess(abs(score.mean - 13469), score.high - score.low)

    def test_a_network_alone_is_gated_on_the_same_dice_as_the_best(self):
        config = Config.of("orchard", **SMALL, games=4, steps=1, gate_games=20, discount=0.5)
        self.train(replace(config, learning_rate=0), 1)
        self.assertEqual(self.curve("gate/score"), self.curve("gate/best"))
        store = hb.Store("orchard", self.folder / "games")
        self.assertEqual(store.read(next(iter(store.chunks())))[0].discount, 0.5)


if __name__ == "__main__":
    unittest.main()
