"""Exported networks against PyTorch."""

import unittest

import numpy as np
import safetensors.torch
import torch
from common import FolderTest
from torch import nn

import hornbeam as hb
from hornbeam.train import Config, Flatten, Network, Pool, Spread, export

POSITIONS = {
    "connect-four": [("", ""), ("", "3 3 3 3 3 3 2")],
    "chess": [("", "e4 d5 exd5"), ("r3k3/1P6/8/8/8/8/6p1/4K2R b Kq - 40 60", "")],
    "go": [(hb.go_start(9), "C3 D3 pass"), (hb.go_start(19, komi=6.5, rules="japanese"), "Q16")],
    "pig": [("", "roll 6"), ("", "roll 6 hold roll 2"), ("", "roll 1 roll 3 hold roll")],
    "orchard": [
        ("", " ".join(["1 0"] * days + ["1"] * waits)) for days in range(4) for waits in (0, 1)
    ],
}


class OwnNetwork(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 8, 5, padding=2, bias=False), nn.BatchNorm2d(8), nn.Mish()
        )
        self.gate = nn.Sequential(Pool(), nn.Linear(24, 8), nn.Sigmoid(), Spread())
        self.policy = nn.Sequential(Flatten(), nn.Linear(8 * 42, 7))
        self.value = nn.Sequential(Pool(), nn.Linear(24, 3))

    def forward(self, planes, numbers):
        x = self.stem(planes)
        x = torch.tanh(x * self.gate(x))
        return {"policy": self.policy(x), "value": self.value(x)}


class OnlyForward(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, planes, numbers):
        return self.network(planes, numbers)


class Export(FolderTest):
    def differences(self, network, game, backend="cpu", **options):
        path = self.folder / "net.safetensors"
        export(network, game, path, generation=9, **options)
        ours = hb.load(game, path, backend=backend, precision="fp32")
        self.assertEqual(ours.generation, 9)
        positions = [hb.Position(game, start, moves.split()) for start, moves in POSITIONS[game]]
        found, wanted = (
            np.concatenate(
                [[*e.value, *e.values, *e.priors.values()] for e in evaluator.evaluate(positions)]
            )
            for evaluator in (ours, hb.from_torch(game, network))
        )
        self.assertGreater(len(set(wanted)), 10)
        return np.abs(found - wanted).max()

    def test_each_game_gives_pytorchs_outputs(self):
        torch.manual_seed(0)
        for game in hb.games():
            network = Network(game, 2, 16)
            with torch.no_grad():
                for weight in network.parameters():
                    weight += 0.03 * torch.randn_like(weight) * weight.requires_grad
            for backend in ("cpu", "reference"):
                self.assertLess(self.differences(network, game, backend), 1e-4, (game, backend))
            self.assertLess(self.differences(network, game, half=True), 0.1)
            self.assertLess(self.differences(OnlyForward(network), game), 1e-4, game)

    def test_an_architecture_of_ones_own(self):
        network = OwnNetwork()
        network(torch.rand(4, 3, 6, 7), None)  # Gives the norm its statistics.
        self.assertLess(self.differences(network, "connect-four"), 1e-4)
        self.assertTrue(network.stem[1].training)

    def test_a_file_of_another_kind_is_replaced_only_by_force(self):
        path = self.folder / "file"
        writers = [
            lambda **force: export(OwnNetwork(), "connect-four", path, **force),
            lambda **force: Config.of("go").save(path, **force),
        ]
        others = [b"1. e4 e5 *", b'{"version": 1}', safetensors.torch.save({"a": torch.ones(1)})]
        for write in writers:
            for content in others:
                path.write_bytes(content)
                self.assertRaisesRegex(hb.Error, "file: exists, and is not .* force=True", write)
                self.assertEqual(path.read_bytes(), content)
            write(force=True)
            self.assertNotIn(path.read_bytes(), others)
            write()
            path.write_bytes(b"")
            write()

    def test_a_link_is_written_through_and_the_mode_is_kept(self):
        target, link = self.folder / "target", self.folder / "link"
        target.touch(0o600)
        link.symlink_to(target)
        export(OwnNetwork(), "connect-four", link, generation=3)
        self.assertEqual((link.is_symlink(), target.stat().st_mode & 0o777), (True, 0o600))
        self.assertEqual(hb.load("connect-four", target).generation, 3)

    def test_what_cannot_be_exported_is_named(self):
        network = OwnNetwork()
        network.stem[2] = nn.GELU()
        with self.assertRaisesRegex(hb.Error, "`stem.2`.*GELU"):
            export(network, "connect-four", self.folder / "net")
        network = OwnNetwork()
        nn.init.constant_(network.value[1].bias, float("nan"))
        with self.assertRaisesRegex(hb.Error, "NaN"):
            export(network, "connect-four", self.folder / "net")
        with self.assertRaisesRegex(hb.Error, "lacks the output `moves_left`"):
            export(OwnNetwork(), "chess", self.folder / "net")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
