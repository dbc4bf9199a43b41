"""Games in C++ that are built against the installed wheel, as packages of their own."""

import os
import pickle
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import ROOT, FolderTest

import hornbeam as hb

INSTALLED = Path(hb.__file__).parent
PACKAGES = [ROOT / "examples/python/game_package", ROOT / "tests/python/games/package"]


def install(source, folder):
    pip = [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index"]
    done = subprocess.run([*pip, "--target", folder, source], capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(done.stdout + done.stderr)
    return str(folder)


def setUpModule():
    if not (INSTALLED / "cmake").exists():
        raise unittest.SkipTest("Hornbeam was not installed from a wheel")
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    with ThreadPoolExecutor() as pool:
        for path in pool.map(install, PACKAGES, [Path(folder.name, p.name) for p in PACKAGES]):
            sys.path.append(path)
            unittest.addModuleCleanup(sys.path.remove, path)


def visits(position, evaluator):
    options = hb.SearchOptions(seed=5, proofs="none")
    report = hb.Search(position, options).run(evaluator, visits=300)
    return [(move.move, move.visits) for move in report.moves]


def made_up_network(game):
    shape = hb.layout(game)
    inputs = shape.planes * shape.width * shape.height
    values = 1 if shape.value_kind == "wdl" else shape.value_outputs
    weights = np.random.default_rng(1).normal(size=(inputs, shape.actions + values)) / 4

    def network(planes, _):
        out = planes.reshape(len(planes), -1) @ weights
        return out[:, values:], np.tanh(out[:, 0] if values == 1 else out[:, :values])

    return hb.from_function(game, network)


class Twins(FolderTest):
    def test_a_search_is_that_of_the_built_in_game(self):
        for own, twin, moves in [
            ("four-in-a-row", "connect-four", ["3", "2"]),
            ("own-pig", "pig", ["roll", "6", "hold", "roll", "4"]),
        ]:
            self.assertEqual(replace(hb.layout(own), game=twin), hb.layout(twin))
            for make in (hb.rollouts, made_up_network):
                with self.subTest(game=own, evaluator=make.__name__):
                    first, second = (
                        visits(hb.Position(g, "", moves), make(g)) for g in (own, twin)
                    )
                    self.assertEqual(first, second)

    def test_the_picture_is_the_games(self):
        own, twin = (str(hb.Position(g, "", ["3"])) for g in ("four-in-a-row", "connect-four"))
        self.assertEqual(own, twin)

    def test_symmetries_reach_the_encoder(self):
        samples = []
        for game in ("four-in-a-row", "connect-four"):
            store = hb.Store(game, self.folder / game)
            options = hb.SelfplayOptions(visits=8, search=hb.SearchOptions(proofs="none"))
            hb.selfplay(hb.uniform(game), store, 2, options)
            window = hb.Window(game)
            window.update(store)
            samples.append(window.sample(32, seed=1))
        np.testing.assert_array_equal(samples[0].planes, samples[1].planes)
        np.testing.assert_array_equal(samples[0].policy, samples[1].policy)


class Kinds(unittest.TestCase):
    def test_each_keeps_the_promises_of_a_game(self):
        for game in ("own-pig", "coins", "zero-sum-coins", "three-coins", "heap", "bare-four"):
            hb.check_game(game, games=3)

    def test_rewards_go_to_the_right_players(self):
        for game, outputs, rewards, results in [
            ("coins", 1, (50,), (100,)),
            ("zero-sum-coins", 1, (10, -10), (100, -100)),
            ("three-coins", 3, (10, 20, 20), (100, 0, 0)),
        ]:
            end = hb.Position(game, "", ["0", "1", "1"])
            self.assertEqual((end.rewards, end.results), (rewards, results))
            self.assertEqual(
                (end.layout.value_kind, end.layout.value_outputs), ("returns", outputs)
            )

    def test_the_discount_is_the_games_own(self):
        report = hb.Search(hb.Position("coins", "", ["0", "0"])).run(hb.uniform("coins"), visits=20)
        self.assertAlmostEqual(report.moves[0].values[0], 20 + 0.5 * 100, 3)

    def test_large_moves_a_start_and_keys(self):
        position = hb.Position("heap", "11", ["1"])
        self.assertEqual((position.legal_moves(), position.encode()[0].item()), (["2", "1"], 10))
        search = hb.Search(position, hb.SearchOptions(recompute=hb.Recompute(transpositions=True)))
        report = search.run(hb.uniform("heap"), visits=1000)
        self.assertEqual(report.best_move, "1")
        self.assertGreater(report.transpositions, 0)

    def test_a_game_without_an_encoder_is_searched_but_has_no_network(self):
        position = hb.Position("bare-four", "", list("000000" + "445566"))
        self.assertEqual(position.legal_moves(), list("123456"))
        self.assertEqual(
            hb.Search(position).run(hb.rollouts("bare-four"), visits=200).best_move, "3"
        )
        with self.assertRaisesRegex(hb.Error, "bare-four has no encoder"):
            hb.from_function("bare-four", print)

    def test_exceptions_arrive(self):
        with self.assertRaisesRegex(hb.Error, "a heap needs stones"):
            hb.Position("heap", "none")
        with self.assertRaisesRegex(ValueError, "13 is unlucky"):
            hb.Search(hb.Position("heap", "15")).run(hb.rollouts("heap"), visits=50, threads=2)


class Names(FolderTest):
    def test_they_are_listed_after_the_built_in_ones(self):
        self.assertLess(hb.games().index("pig"), hb.games().index("four-in-a-row"))
        with self.assertRaisesRegex(hb.Error, "there is no game 'four'.*four-in-a-row"):
            hb.Position("four")

    def test_positions_are_unpickled_in_another_process(self):
        positions = [hb.Position("heap", "9", ["2"]), hb.Position("in-python", "", [1])]
        (self.folder / "many_games.py").write_text("# It must not hide the library.")
        program = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
        output = subprocess.check_output(
            [sys.executable, "-B", "-c", program],
            input=pickle.dumps(positions),
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self.assertEqual(output.decode().strip(), repr(positions))

    def test_the_trainer_takes_the_name(self):
        from hornbeam.train import command

        self.assertEqual(command.parse(["four-in-a-row", "--out=run"]).game, "four-in-a-row")


class Refusals(FolderTest):
    def test_a_package_that_does_not_fit_is_named(self):
        for game, message in [
            ("old-abi", r"old_abi.so: was built for hornbeam-\S+ and libstdc.. with its old ABI"),
            ("misnamed", "has own-pig, .* but its entry point is misnamed"),
            ("lost", "its library lost.library is not"),
        ]:
            with self.subTest(game), self.assertRaisesRegex(hb.Error, message):
                hb.Position(game)

    def test_the_compiler_points_to_the_other_way(self):
        source = (PACKAGES[0] / "game.cpp").read_text()
        sizes = "static hornbeam::Layout layout_of(const Game&) { return layout(); }\n};"
        done = subprocess.run(
            ["c++", "-std=c++20", "-fsyntax-only", '-DHORNBEAM_HEADERS=""', "-xc++", "-"]
            + [f"-I{INSTALLED / 'include'}", f"-I{PACKAGES[0]}"],
            input=source.replace("\n};", sizes),
            capture_output=True,
            text=True,
        )
        self.assertRegex(done.stderr, "boards of several sizes.*HORNBEAM_PYTHON_GAMES")


if __name__ == "__main__":
    unittest.main()
