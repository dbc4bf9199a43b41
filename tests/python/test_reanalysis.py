"""Stored games that are searched again."""

from contextlib import suppress
from dataclasses import replace
from unittest import mock

import numpy as np
from common import FolderTest
from own_games import Coins, Gamble, Race, TicTacToe, flat

import hornbeam as hb
from hornbeam import reanalysis


def games_of(store):
    games = [game for name in store.chunks() for game in store.read(name)]
    return sorted(games, key=lambda game: (game.number, [move.action for move in game.moves]))


def course(game):
    moves = [(move.action, move.kind, move.rewards, bool(move.policy)) for move in game.moves]
    return replace(game, moves=moves)


class Reanalysis(FolderTest):
    def played(self, evaluator, games, openings=(), **options):
        store = hb.Store(evaluator.game, self.folder / evaluator.game)
        options = hb.SelfplayOptions(**{"visits": 6, "max_moves": 14} | options)
        hb.selfplay(evaluator, store, games, options, openings=openings, generation=3)
        return store

    def empty(self, source, name="fresh"):
        return hb.Store(source.game, self.folder / f"{source.game}-{name}")

    def test_the_same_network_gives_what_self_play_stored_without_noise(self):
        for evaluator, options in [
            (hb.load("chess", cache_mb=0), {}),
            (hb.from_function(TicTacToe, flat(TicTacToe, 0.3)), {}),
            (hb.from_function(Coins, flat(Coins, 7)), {"discount": 0.5}),
        ]:
            source = self.played(evaluator, 2, noise=0, **options)
            into = self.empty(source)
            self.assertEqual(hb.reanalyse(evaluator, source, into, visits=6), 2)
            for before, after in zip(games_of(source), games_of(into), strict=True):
                self.assertEqual(course(before), course(after))
                for old, new in zip(before.moves, after.moves, strict=True):
                    self.assertEqual((old.policy, old.visits), (new.policy, new.visits))
                    numbers = [[*m.root, *m.best, *m.played, *m.values] for m in (old, new)]
                    np.testing.assert_allclose(*numbers, atol=0.02, rtol=0.02)

    def test_each_kind_of_game_keeps_its_course_and_gets_new_targets(self):
        boards = [hb.Position("go", hb.go_start(size), ["A1"]) for size in (3, 5)]
        for game, openings in [("go", boards), ("pig", ()), (Race, ()), (Gamble, ())]:
            source = self.played(hb.uniform(game), 4, openings, fast_visits=2, full_share=0.6)
            newer = hb.load(game) if game == "go" else hb.from_function(game, flat(game, 0.25))
            into = self.empty(source)
            hb.reanalyse(newer, source, into, visits=9, options=hb.SearchOptions(gumbel=4), batch=7)
            before, after = games_of(source), games_of(into)
            self.assertEqual(list(map(course, before)), list(map(course, after)))
            old, new = (
                [m for g in games for m in g.moves if m.policy] for games in (before, after)
            )
            self.assertEqual({move.visits for move in new}, {9})
            self.assertNotEqual(
                [(m.best, m.values) for m in old], [(m.best, m.values) for m in new]
            )
            window = hb.Window(game)
            window.update(into)
            self.assertEqual((window.positions, into.refused), (source.positions, 0))
            self.assertEqual({origin.generation for origin in into.chunks().values()}, {3})

    def test_a_call_that_is_stopped_anywhere_goes_on_to_the_same_games(self):
        self.enter(mock.patch.object(reanalysis, "_SECONDS_BETWEEN_CHUNKS", -1))
        source = self.played(hb.uniform(Gamble), 9)
        whole, broken = self.empty(source), self.empty(source, "broken")
        settings = {"visits": 12, "batch": 4}
        hb.reanalyse(hb.rollouts(Gamble), source, whole, **settings)
        counts = []
        while broken.games < 9:
            stop = mock.Mock(side_effect=[None] * len(counts) + [KeyboardInterrupt])
            with suppress(KeyboardInterrupt):
                hb.reanalyse(hb.rollouts(Gamble), source, broken, **settings, progress=stop)
            counts.append(broken.games)
        self.assertGreater(len(set(counts)), 2)
        self.assertEqual(games_of(broken), games_of(whole))
        self.assertEqual(hb.reanalyse(hb.rollouts(Gamble), source, broken), 0)

    def test_copies_count_once_and_games_that_share_a_number_all_count(self):
        evaluator = hb.uniform(TicTacToe)
        source = self.played(evaluator, 2)
        origin, (first, second) = next(iter(source.chunks().values())), games_of(source)
        other = self.empty(source, "other")
        other.add([replace(first, number=1), replace(second, number=0)], origin)
        for chunk in [*source.folder.glob("*.safetensors"), *other.folder.glob("*.safetensors")]:
            (source.folder / f"copy-{chunk.name}").write_bytes(chunk.read_bytes())
        into = self.empty(source)
        self.assertEqual([hb.reanalyse(evaluator, source, into, visits=2) for _ in "12"], [4, 0])
        self.assertEqual((into.games, into.positions), (source.games, source.positions))

    def test_bad_input_is_named(self):
        evaluator = hb.uniform(TicTacToe)
        source = self.played(evaluator, 1)
        source.add([hb.GameRecord(7, [hb.MoveRecord(4, {4: 1})] * 2)], hb.Origin())
        for arguments, settings, cause in [
            ((evaluator, source, source), {}, "is the source"),
            ((hb.uniform("go"), source, self.empty(source)), {}, "evaluator is of go"),
            ((evaluator, source, self.empty(source)), {"visits": 0}, "visits must be"),
            ((evaluator, source, self.empty(source)), {}, "stored game 7, move 2"),
        ]:
            self.assertRaisesRegex(hb.Error, cause, hb.reanalyse, *arguments, **settings)
