"""The programs against Lc0's and KataGo's own outputs, through `export-onnx` and ONNX Runtime."""

import json
import unittest

from support import REFERENCE, ProgramTest, json_lines, needs_reference, reference_lines, run
from test_onnx import has_onnx

OUTPUTS = ("policy", "wdl", "white_win", "white_ownership")


def numbers(value):
    """Those of a number, of a list with gaps, or of a policy by move."""
    if isinstance(value, dict):
        return [value[move] for move in sorted(value)]
    return [item or 0 for item in value] if isinstance(value, list) else [value]


@needs_reference
@unittest.skipUnless(has_onnx(), "the programs were built without ONNX Runtime")
class Recorded(ProgramTest):
    def check(self, game, net, name):
        records = reference_lines(REFERENCE / game / "expected" / f"{name}.jsonl")
        queries = [{key: r[key] for key in r.keys() - set(OUTPUTS)} for r in records]
        flags = ("--net", net, "--backend", "onnx")
        done = run(f"hornbeam-{game}", "eval", *flags, stdin="\n".join(map(json.dumps, queries)))
        self.assertEqual(done.returncode, 0, done.stderr)
        for ours, theirs in zip(json_lines(done.stdout), records, strict=True):
            self.assertIn("policy", theirs)
            for key in theirs.keys() & set(OUTPUTS):
                for a, b in zip(numbers(ours[key]), numbers(theirs[key]), strict=True):
                    self.assertAlmostEqual(a, b, delta=1e-4)

    def test_an_embedded_model(self):
        self.check("chess", REFERENCE / "chess/nets/rand-onnx-embedded.pb.gz", "rand-onnx-embedded")

    def test_exported_networks(self):
        for game, file in (("chess", "rand-se-canonical.pb.gz"), ("go", "random-tiny-v17.bin.gz")):
            model, net = self.folder / "net.onnx", REFERENCE / game / "nets" / file
            done = run(f"hornbeam-{game}", "export-onnx", "--net", net, model)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.check(game, model, file.split(".")[0])


if __name__ == "__main__":
    unittest.main()
