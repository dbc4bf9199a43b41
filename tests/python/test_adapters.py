"""OpenSpiel's games and Gymnasium's environments."""

import copy
import logging
import pickle
import random
import subprocess
import sys
import threading
import unittest

import gymnasium as gym
import numpy as np
import open_spiel.python.games  # noqa: F401
import pyspiel
from common import FolderTest
from gymnasium import spaces
from own_games import flat

import hornbeam as hb

logging.getLogger("absl").setLevel(logging.ERROR)

# A coin decides whether going on pays. Its results are neither zero-sum nor within 1.
EFG = """EFG 2 R "" { "A" "B" }
p "" 1 1 "" { "stop" "go" } 0
t "" 1 "" { 1.0 1.0 }
c "" 1 "" { "heads" 0.75 "tails" 0.25 } 0
t "" 2 "" { 4.0 2.0 }
t "" 3 "" { 0.0 6.0 }
"""
WRAPPED = [
    "add_noise(game=tic_tac_toe(),epsilon=0.5,seed=1)",
    "misere(game=hex(board_size=4))",
    "start_at(game=connect_four(),history=3;3)",
    "zerosum(game=python_ant_foraging())",
]
MORE_PLAYERS = ["pig(players=3)", "maedn(players=4)", "chinese_checkers(players=6)"]


def registered():
    """Those of perfect information and sequential moves that need no parameter."""
    return [
        kind.short_name
        for kind in pyspiel.registered_games()
        if (kind.information.name, kind.dynamics.name) == ("PERFECT_INFORMATION", "SEQUENTIAL")
        and kind.default_loadable
    ]


def search(position, visits, evaluator=hb.rollouts, **options):
    found = hb.Search(position, hb.SearchOptions(**options))
    return found.run(evaluator(position.game), visits=visits, batch=1)


def played_by_search(game, evaluator, visits):
    """The last position."""
    found, judge = hb.Search(hb.Position(game)), evaluator(game)
    while (position := found.position).results is None:
        if not position.is_chance:
            found.run(judge, visits=visits)
        found.advance(found.sample_move(1))
    return position


class Adapter(FolderTest):
    def check_self_play(self, game, openings=()):
        store = hb.Store(game, self.folder / "games")
        options = hb.SelfplayOptions(visits=8, threads=2)
        hb.selfplay(hb.from_function(game, flat(game)), store, 4, options, openings=openings)
        window = hb.Window(game)
        window.update(store)
        self.assertEqual((window.games, store.refused), (4, 0))
        self.assertEqual(len(window.sample(16, seed=1).policy), 16)
        for record in (record for chunk in store.chunks() for record in store.read(chunk)):
            position = hb.Position(game)
            for move in record.moves:
                position.play(position.move_of(move.action))
            self.assertIsNotNone(position.results)


class OpenSpiel(Adapter):
    def test_every_game_is_sound_and_is_played_to_its_end(self):
        self.assertGreaterEqual(len(registered()), 45)
        for name in registered() + WRAPPED + MORE_PLAYERS:
            with self.subTest(name):
                game = hb.open_spiel(name)
                hb.check_game(game, games=1, max_moves=40)
                end = played_by_search(game, hb.uniform, 3)
                state = end.state.spiel.get_game().new_initial_state()
                for move in end.moves:
                    state.apply_action(move)
                self.assertTrue(state.is_terminal())
                np.testing.assert_allclose(np.add(end.results, end.rewards), state.returns(), 1e-6)

    def test_every_encoding_is_the_movers_tensor_and_then_who_moves(self):
        for name in registered() + WRAPPED + MORE_PLAYERS:
            spiel, chance = pyspiel.load_game(name), random.Random(0)
            if not spiel.get_type().provides_observation_tensor:
                continue
            position = hb.Position(hb.open_spiel(name))
            players = spiel.num_players() if spiel.num_players() > 1 else 0
            while position.results is None and len(position.moves) < 5:
                planes, numbers = position.encode()
                expected = position.state.spiel.observation_tensor(position.to_move)
                expected += [player == position.to_move for player in range(players)]
                expected += [position.is_chance] * position.layout.chance
                found = np.append(planes, numbers) if planes.size > 1 else numbers
                np.testing.assert_array_equal(found, np.float32(expected), name)
                position.play(chance.choice(position.legal_moves()))

    def test_the_layout_follows_from_the_game(self):
        for name, expected in {
            "connect_four": ((3, 6, 7), 2, 7, 2, False, "wdl"),
            "pig(players=3)": ((1, 1, 1), 4 * 101 + 4, 2, 3, True, "bounded"),
            "2048": ((1, 4, 4), 1, 4, 1, True, "returns"),
            "chinese_checkers(players=6)": ((1, 1, 1), 853 + 6, 727, 6, False, "returns"),
        }.items():
            x = hb.layout(hb.open_spiel(name))
            found = (x.planes, x.height, x.width), x.globals, x.actions, x.players, x.chance
            self.assertEqual((*found, x.value_kind), expected)

    def test_moves_are_action_numbers_or_their_text(self):
        position = hb.Position(hb.open_spiel("pig(players=3)"), moves=["roll"])
        self.assertEqual(list(position.probabilities()), [0, 1, 2, 3, 4, 5])
        position.play(0)
        self.assertEqual((position.moves, position.to_move), ([0, 0], 1))
        position.play(0)
        self.assertEqual((position.is_chance, position.to_move), (True, 1))
        self.assertEqual(str(position), str(position.state.spiel))

    def test_a_state_is_a_start(self):
        state = pyspiel.load_game("chess").new_initial_state("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
        game, mate = hb.open_spiel(state), state.string_to_action("Ra8#")
        state.apply_action(mate)
        position = pickle.loads(pickle.dumps(hb.Position(game)))
        report = hb.Search(position).run(hb.uniform(hb.open_spiel("chess")), visits=300)
        self.assertEqual(report.best_move, mate)

    def test_a_game_from_a_file(self):
        (path := self.folder / "coin.efg").write_text(EFG)
        game = hb.open_spiel(f"efg_game(filename={path})")
        hb.check_game(game, games=5)
        best = search(hb.Position(game), 2000).moves[0]
        self.assertEqual(best.move, 1)
        np.testing.assert_allclose(best.values, [3, 3], atol=0.1)
        with self.assertRaisesRegex(hb.Error, "lacks `encode`"):
            hb.from_function(game, flat(game))

    def test_one_text_is_one_game(self):
        game = hb.open_spiel("pig(winscore=8,players=3)")
        same = [
            hb.open_spiel(pyspiel.load_game("pig", {"players": 3, "winscore": 8})),
            hb.import_game(str(game)),
            pickle.loads(pickle.dumps(game)),
        ]
        self.check_self_play(game, [hb.Position(each, moves=[0, 3]) for each in same])

    def test_another_process_takes_a_pickle(self):
        positions = [
            hb.Position(hb.open_spiel("python_tic_tac_toe"), moves=[4]),
            hb.Position(hb.gymnasium("FrozenLake-v1"), moves=[0, 2, 9]),
            hb.Position(hb.gymnasium(gym.make("CartPole-v1")), moves=[5, 1]),
        ]
        code = "import pickle, sys; print([*map(str, pickle.load(sys.stdin.buffer))])"
        given = pickle.dumps(positions)
        output = subprocess.check_output([sys.executable, "-c", code], input=given)
        self.assertEqual(output.decode().strip(), str([*map(str, positions)]))

    def test_refusals(self):
        for source, message in [
            ("kuhn_poker", "kuhn_poker has hidden information"),
            ("oshi_zumo", "oshi_zumo has simultaneous moves"),
            ("matrix_rps", "matrix_rps has simultaneous moves"),
            ("mfg_crowd_modelling", "has mean-field dynamics"),
            ("pig(players=7)", r"pig\(players=7\) has 7 players"),
            ("conect_four", r"no game 'conect_four'. Did you mean connect_four\?$"),
            ("misere(game=qqq())", "no game 'qqq'"),
            ("pig(dice=2)", "Unknown parameter 'dice'"),
            ("pig(players=3", "bracket"),
            (3, "not int"),
        ]:
            with self.subTest(source), self.assertRaisesRegex(hb.Error, message):
                hb.open_spiel(source)

    def test_the_libraries_are_needed_only_when_called(self):
        for module, call in [("pyspiel", hb.open_spiel), ("gymnasium", hb.gymnasium)]:
            with self.module(module, None), self.assertRaisesRegex(hb.Error, "pip install"):
                call("any")


class Guess(gym.Env):
    """Actions -1 and 0 pay 0.25, and 1 tosses a coin for 1. The third step ends it."""

    def __init__(self):
        self.action_space = spaces.Discrete(3, start=-1)
        self.observation_space = spaces.Discrete(4)
        self.taken = []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.taken = []
        return 0, {}

    def toss(self):
        return self.np_random.integers(2)

    def step(self, action):
        self.taken.append(action)
        reward = self.toss() if action == 1 else 0.25
        return len(self.taken), reward, len(self.taken) == 3, False, {}


def changed(base=Guess, **members):
    return type("Changed", base if isinstance(base, tuple) else (base,), members)()


def having(**fields):
    env = Guess()
    vars(env).update(fields)
    return env


def lake_values(env, discount):
    """Of each state and action, by value iteration."""
    table, q = env.unwrapped.P, np.zeros((env.observation_space.n, 4))
    for _ in range(200):
        v = q.max(1)
        for state, action in np.ndindex(q.shape):
            steps = table[state][action]
            q[state, action] = sum(
                p * (r + discount * v[to] * (not end)) for p, to, r, end in steps
            )
    return q


class Gymnasium(Adapter):
    def test_the_stock_environments_are_sound(self):
        for name in ("Acrobot-v1", "Blackjack-v1", "CliffWalkingSlippery-v1", "Taxi-v4"):
            with self.subTest(name):
                hb.check_game(hb.gymnasium(name), games=2, max_moves=30)

    def test_a_game_is_the_episode_of_its_seed(self):
        env = gym.make("MountainCar-v0")
        env.reset(seed=7)
        position = hb.Position(hb.gymnasium("MountainCar-v0"), moves=[7])
        for step in range(1, 201):
            self.assertIsNone(position.results)
            position.play(step % 3)
            observation, _, _, truncated, _ = env.step(step % 3)
            expected = np.float32([*observation, step / 200, 0, 0, 0, 0])
            np.testing.assert_array_equal(position.encode()[1], expected)
        self.assertEqual((truncated, position.results, position.rewards), (True, (0,), (-200,)))

    def test_the_usual_loop_balances_the_pole(self):
        env = gym.make("CartPole-v1", max_episode_steps=80)
        observation, _ = env.reset(seed=1)
        evaluator, terminated, truncated = hb.rollouts(hb.gymnasium("CartPole-v1")), False, False
        while not (terminated or truncated):
            position = hb.Position(hb.gymnasium(env, observation))
            move = hb.Search(position).run(evaluator, visits=30).best_move
            observation, _, terminated, truncated, _ = env.step(move)
        self.assertFalse(terminated)

    def test_the_environment_is_not_changed(self):
        env = gym.wrappers.RecordEpisodeStatistics(gym.make("FrozenLake-v1"))
        env.reset(seed=1)
        before = pickle.dumps(env)
        search(hb.Position(hb.gymnasium(env)), 100)
        self.assertEqual(pickle.dumps(env), before)

    def test_values_on_a_slippery_lake_are_not_clairvoyant(self):
        """With the true generator, some action would reach the goal for sure, and be worth 1."""
        env = gym.make("FrozenLake-v1", desc=["HHH", "HSG", "HHH"])
        exact, reports = lake_values(env, 1)[4], []
        for seed in (1, 2):
            env.reset(seed=seed)
            position = hb.Position(hb.gymnasium(env))
            reports.append({x.move: x.utility for x in search(position, 2000, uct=True).moves})
        self.assertEqual(reports[0], reports[1])
        np.testing.assert_allclose([reports[0][move] for move in range(4)], exact, atol=0.04)
        self.assertAlmostEqual(exact.max(), 1 / 3)

    def test_samples_are_stratified_and_differ_from_step_to_step(self):
        position, patterns = hb.Position(hb.gymnasium(Guess(), samples=8)), set()
        for _ in range(3):
            position.play(1)
            before, tosses = position.rewards[0], []
            for outcome in position.legal_moves():
                (after := position.copy()).play(outcome)
                tosses.append(after.rewards[0] - before)
            self.assertEqual(sum(tosses), 4)
            patterns.add(tuple(tosses))
            position = after
        self.assertGreater(len(patterns), 1)

    def test_only_a_step_that_draws_is_a_chance_event(self):
        state = hb.Position(hb.gymnasium(Guess(), 0)).state
        self.assertEqual([state.play(-1), state.play(0), state.play(1)], [0.25, 0.25, 0])
        self.assertEqual(list(state.encode()), [0, 0, 1, 0, 0, 1, 0, 0, 1])
        state.play(0)
        self.assertEqual((state.observation, state.outcome()), (3, 0))

    def test_a_discount_counts_once_for_each_step(self):
        game = hb.gymnasium(Guess(), discount=0.5, samples=2)
        best = search(hb.Position(game), 5000).moves[0]
        self.assertEqual(best.move, 1)
        self.assertAlmostEqual(best.utility, 0.5 + 0.25 + 0.125, delta=0.03)

    def test_other_generators_of_numpy_are_replaced_too(self):
        for toss in (lambda x: x.own.integers(2), lambda x: x.observation_space.sample()):
            env = changed(toss=toss)
            env.own = np.random.default_rng(1)
            self.assertTrue(hb.Position(hb.gymnasium(env), moves=[1]).is_chance)

    def test_wrappers_act_on_the_copy(self):
        env = gym.wrappers.FrameStackObservation(gym.make("CartPole-v1"), 2)
        env = gym.wrappers.NormalizeReward(gym.wrappers.FlattenObservation(env))
        env = gym.wrappers.TimeAwareObservation(env)
        position, total = hb.Position(hb.gymnasium(env, env.reset(seed=1)[0])), 0
        for move in (0, 1, 1):
            position.play(move)
        for move in (0, 1, 1):
            observation, reward, *_ = env.step(move)
            total += reward
        np.testing.assert_array_equal(position.state.observation, observation)
        self.assertAlmostEqual(position.rewards[0], total, 3)

    def test_a_closure_over_the_environment_follows_the_copy(self):
        env = Guess()
        env.toss = lambda: len(env.taken)
        self.assertEqual(hb.Position(hb.gymnasium(env), moves=[1, 1]).rewards, (3,))

    def test_a_list_of_actions(self):
        env = gym.make("Pendulum-v1")
        env.reset(seed=3)
        position = hb.Position(hb.gymnasium("Pendulum-v1", actions=[-2, 0, 2]), moves=[3, 2])
        self.assertAlmostEqual(position.rewards[0], env.step(np.float32([2]))[1], 5)

    def test_a_picture_becomes_planes(self):
        env = having(observation_space=spaces.Box(0, 255, (5, 6, 3), np.uint8))
        picture = np.arange(90, dtype=np.uint8).reshape(5, 6, 3)
        planes, _ = hb.Position(hb.gymnasium(env, picture)).encode()
        np.testing.assert_allclose(planes[2], picture[:, :, 2] / 255, 1e-6)

    def test_a_network_needs_the_observation(self):
        game = hb.gymnasium(Guess())
        with self.assertRaisesRegex(hb.Error, r"gymnasium\(env, observation\)"):
            hb.from_function(game, flat(game)).evaluate([hb.Position(game)])

    def test_self_play(self):
        opening = hb.Position(hb.import_game("gymnasium:FrozenLake-v1"), moves=[4, 1, 7])
        self.check_self_play(hb.gymnasium("FrozenLake-v1"), [opening])

    def test_an_environments_own_deepcopy_is_used(self):
        def deepcopy(self, memo):
            twin = type(self)()
            twin.taken = copy.copy(self.taken)
            return twin

        env = changed((Guess, gym.utils.EzPickle), __deepcopy__=deepcopy)
        env.step(0)
        with self.subTest("its state is kept"):
            self.assertEqual(hb.Position(hb.gymnasium(env), moves=[0, 0]).results, (0,))
        with self.subTest("its generator is replaced"):
            self.assertTrue(hb.Position(hb.gymnasium(env), moves=[1]).is_chance)

    def test_refusals(self):
        closed, forgetful = Guess(), changed(__getstate__=lambda self: vars(Guess()))
        closed.helpers = [lambda: closed.taken.pop()]
        forgetful.score = 3
        unruly = changed(step=lambda self, action: (0, np.random.random(), False, False, {}))
        for source, options, message in [
            ("Pendulum-v1", {}, "Pendulum-v1 has a Box action space"),
            ("Pendulum-v1", {"actions": [0, 3]}, r"actions\[1\] is 3"),
            ("CartPole-v1", {"actions": []}, "empty"),
            ("CartPole-v1", {"samples": 0}, "samples"),
            ("CartPole-v1", {"discount": 2}, "discount"),
            ("CartPol-v1", {}, "cannot make CartPol-v1.*CartPole"),
            (gym.make_vec("CartPole-v1"), {}, "one gymnasium.Env"),
            (changed((Guess, gym.utils.EzPickle)), {}, "EzPickle"),
            (having(lock=threading.Lock()), {}, "cannot be copied.*lock"),
            (having(dice=random.Random(1)), {}, "keeps a Random"),
            (closed, {}, "refers to the original"),
            (forgetful, {}, "another `score`"),
            (unruly, {}, "two copies differ"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(hb.Error, message):
                hb.gymnasium(source, **options)


if __name__ == "__main__":
    unittest.main()
