"""Self-play, chunks and the window."""

import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import safetensors.numpy
import safetensors.torch
from common import FolderTest

import hornbeam as hb

QUICK = hb.SelfplayOptions(visits=6, threads=2)


def labelled(position, moves, result=0.0, finish=hb.Finish.RULES):
    """Only the last move has a policy."""
    records = []
    for move in moves:
        records.append(hb.MoveRecord(position.action(move)))
        position.play(move)
    records[-1] = replace(records[-1], policy={records[-1].action: 1})
    return hb.GameRecord(0, records, result, finish)


class Data(FolderTest):
    def samples(self, game, record, rows):
        store = hb.Store(game, self.folder)
        store.add([record], hb.Origin())
        self.assertEqual(store.read(*store.chunks()), [record])
        window = hb.Window(game)
        window.update(store)
        return window.sample(rows, seed=1)

    def test_numpy_and_pytorch_open_chunks(self):
        store = hb.Store("connect-four", self.folder)
        done = hb.selfplay(hb.rollouts("connect-four"), store, 10, QUICK, generation=4)
        self.assertEqual((done.games, store.games, store.positions), (10, 10, done.moves))
        for name, origin in store.chunks().items():
            arrays = safetensors.numpy.load_file(self.folder / name)
            games = store.read(name)
            self.assertEqual(origin.generation, 4)
            self.assertEqual(list(arrays["game.result"]), [game.result for game in games])
            first = arrays["policy"][: arrays["move.policy_size"][0]]
            self.assertEqual(dict(first.tolist()), games[0].moves[0].policy)
            tensors = safetensors.torch.load_file(self.folder / name)
            self.assertEqual(tensors["move.values"].shape, (arrays["game.moves"].sum(), 3, 3))

    def test_an_error_in_a_callback_keeps_the_finished_games(self):
        def give_up(now):
            if now.played > 0:
                raise KeyboardInterrupt

        store = hb.Store("connect-four", self.folder)
        with self.assertRaises(KeyboardInterrupt):
            hb.selfplay(hb.uniform("connect-four"), store, 10**9, QUICK, progress=give_up)
        self.assertGreater(hb.Store("connect-four", self.folder).games, 0)

    def test_calls_that_fill_one_folder_share_the_work(self):
        def play(_):
            store = hb.Store("connect-four", self.folder)
            return hb.selfplay(hb.rollouts("connect-four"), store, 200, QUICK)

        with ThreadPoolExecutor(2) as pool:
            ends = list(pool.map(play, range(2)))
        self.assertEqual([end.games for end in ends], [200, 200])
        self.assertEqual(sum(end.played for end in ends), 200)

    def test_games_that_are_handed_on_keep_their_run(self):
        merged = hb.Store("connect-four", self.folder / "merged")
        runs = [(hb.uniform, ""), (hb.rollouts, ""), (hb.uniform, "a"), (hb.rollouts, "a")]
        totals = []
        for place, (evaluator, name) in enumerate(runs):
            store = hb.Store("connect-four", self.folder / str(place))
            hb.selfplay(evaluator("connect-four"), store, 3, QUICK, run=name)
            for chunk, origin in store.chunks().items():
                merged.add(store.read(chunk), origin)
            totals.append(merged.games)
        self.assertEqual(totals, [3, 6, 9, 9])

    def test_chess_is_mirrored_together_with_its_policy(self):
        start, mirror = "8/8/8/8/8/k7/6p1/2K5 b - - 0 1", "8/8/8/8/8/7k/1p6/5K2 b - - 0 1"
        record = labelled(hb.Position("chess", start), ["g2g1r"], -1, hb.Finish.ADJUDICATED)
        samples = self.samples("chess", replace(record, start=start), 16)
        expected = {
            (position.encode()[0].tobytes(), position.action(move))
            for position, move in [
                (hb.Position("chess", start), "g2g1r"),
                (hb.Position("chess", mirror), "b2b1r"),
            ]
        }
        found = {(samples.planes[i].tobytes(), samples.policy[i].argmax()) for i in range(16)}
        self.assertEqual(found, expected)
        self.assertEqual(set(samples.targets[:, 0]), {1})

    def test_chess_is_not_mirrored_while_anyone_can_castle(self):
        samples = self.samples("chess", labelled(hb.Position("chess"), ["e4", "c5"]), 16)
        self.assertEqual(len({planes.tobytes() for planes in samples.planes}), 1)
        self.assertEqual((samples.policy >= 0).sum(), 16 * 20)

    def test_go_turns_planes_policy_and_owners_alike(self):
        start = "(;SZ[5]KM[0.5]RU[tromp-taylor]AB[ba][bb][bc][bd][be]AW[ca][cb][cc][cd][ce]PL[B])"
        record = labelled(hb.Position("go", start), ["A4"], -1)
        record = replace(record, start=start, moves=[*record.moves, *[hb.MoveRecord(25)] * 2])
        samples = self.samples("go", record, 200)
        self.assertEqual(len(set(samples.policy.argmax(1))), 8)
        rows = zip(samples.planes, samples.policy, samples.targets, samples.owners, strict=True)
        for planes, policy, targets, owners in rows:
            self.assertEqual(list(targets[:3]), [-1, 3, -5.5])
            np.testing.assert_array_equal(owners, planes[18] - planes[19])
            np.testing.assert_array_equal(policy[:25] < 0, (planes[1] + planes[2]).ravel() > 0)
            self.assertEqual(owners.ravel()[policy.argmax()], 1)

    def test_boards_are_drawn_by_their_share_of_the_positions(self):
        store = hb.Store("go", self.folder)
        openings = [hb.Position("go", hb.go_start(size)) for size in (3, 7)]
        hb.selfplay(hb.uniform("go"), store, 4, QUICK, openings=openings)
        games = [game for chunk in store.chunks() for game in store.read(chunk)]
        share = sum(len(g.moves) for g in games if "SZ[7]" in g.start) / store.positions
        window = hb.Window("go")
        window.update(store)
        drawn = [window.sample(1, seed=seed).planes.shape[-1] == 7 for seed in range(1000)]
        self.assertAlmostEqual(np.mean(drawn), share, delta=0.05)

    def test_bad_records_are_refused(self):
        store = hb.Store("connect-four", self.folder)
        for move, mention in [
            (hb.MoveRecord(7), "action 7 in a policy of length 7"),
            (hb.MoveRecord(0, {65536: 1}), "policy of length 7"),
            (hb.MoveRecord(0, {0: float("nan")}), "NaN"),
        ]:
            with self.assertRaisesRegex(hb.Error, mention):
                store.add([hb.GameRecord(0, [move])], hb.Origin())
        with self.assertRaisesRegex(hb.Error, "holds no position"):
            hb.Window("connect-four").sample(1, seed=0)


if __name__ == "__main__":
    unittest.main()
