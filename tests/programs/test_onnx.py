"""`export-onnx`, and `--backend onnx` where the programs were built with it."""

import json
import os
import unittest

from chess_support import CASTLING, PROGRAM, START, UciTest, tiny_network
from support import json_lines, run

QUERIES = "".join(json.dumps({"fen": fen, "moves": []}) + "\n" for fen in (START, CASTLING))


def has_onnx():
    """Where the build has found ONNX Runtime, a program that lacks it must fail, and not skip."""
    return (
        os.environ.get("HORNBEAM_HAS_ONNX") == "1"
        or "without the onnx back end" not in run(PROGRAM, "--backend", "onnx").stderr
    )


class OnnxTest(UciTest):
    def setUp(self):
        super().setUp()
        self.net = self.write("tiny.pb.gz", tiny_network())
        self.model = self.folder / "tiny model.onnx"
        done = run(PROGRAM, "export-onnx", "--net", self.net, self.model)
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)

    def without_input_format(self):
        model = self.model.read_bytes().replace(b"hornbeam.input_format", b"somebody.input_format")
        return self.write("plain.onnx", model)


class Export(OnnxTest):
    def test_a_refused_export_changes_no_file(self):
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for arguments, mention in (
            ((self.model, "--net", "uniform"), "--net FILE"),
            ((self.net, "--net", self.net), "is also read"),
            ((self.model, "--net", self.folder / "lost.pb"), "lost.pb"),
            ((self.folder / "no" / "folder.onnx", "--net", self.net), "cannot be written"),
            ((self.model, "--net", self.net, "--precision", "int16"), "fp32 or fp16"),
            ((self.model, "--net", self.net, "--policy-head", "soft"), "no policy head 'soft'"),
        ):
            self.assert_refused(run(PROGRAM, "export-onnx", *arguments), mention)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_other_back_ends_name_the_right_one(self):
        done = run(PROGRAM, "eval", "--net", self.model, stdin=QUERIES)
        self.assert_refused(done, self.model, "onnx back end")

    def test_a_model_that_states_no_input_format_is_asked_for_one(self):
        plain, stated = self.without_input_format(), self.folder / "stated.onnx"
        self.assert_refused(run(PROGRAM, "export-onnx", "--net", plain, stated), "--input-format")
        done = run(PROGRAM, "export-onnx", "--net", plain, "--input-format", 4, stated)
        self.assertEqual(done.returncode, 0, done.stderr)
        for net, mention in ((stated, "format 4, but 2"), (self.net, "format 1, but 2")):
            self.assert_refused(run(PROGRAM, "eval", "--net", net, "--input-format", 2), mention)
        self.assert_refused(run(PROGRAM, "eval", "--input-format", 2), "built-in", "but 2")

    def test_a_provider_needs_the_onnx_back_end(self):
        done = run(PROGRAM, "eval", "--net", self.net, "--provider", "cuda", stdin=QUERIES)
        self.assert_refused(done, "needs --backend onnx")

    def test_the_go_program_refuses_a_chess_model(self):
        done = run("hornbeam-go", "export-onnx", "--net", self.model, self.folder / "go.onnx")
        self.assert_refused(done, self.model, "for chess, not for go")


@unittest.skipUnless(has_onnx(), "the programs were built without ONNX Runtime")
class Backend(OnnxTest):
    def evaluate(self, *arguments):
        done = run(PROGRAM, "eval", *arguments, stdin=QUERIES)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json_lines(done.stdout)

    def test_the_export_gives_what_the_original_gives(self):
        expected = self.evaluate("--net", self.net)
        self.assertEqual(len(expected), 2)
        for net in (self.net, self.model):
            found = self.evaluate("--net", net, "--backend", "onnx")
            for ours, theirs in zip(found, expected, strict=True):
                self.assertAlmostEqual(ours["wdl"][0], theirs["wdl"][0], delta=1e-4)
                self.assertTrue(ours["policy"].keys() == theirs["policy"].keys() != set())
                for move, share in theirs["policy"].items():
                    self.assertAlmostEqual(ours["policy"][move], share, delta=1e-4)

    def test_an_export_in_half_precision_is_read_again(self):
        half = self.folder / "half.onnx"
        done = run(PROGRAM, "export-onnx", "--net", self.net, "--precision", "fp16", half)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(b"hornbeam.overflow", half.read_bytes())
        self.assertNotIn(b"hornbeam.overflow", self.model.read_bytes())
        found = self.evaluate("--net", half, "--backend", "onnx")
        for ours, theirs in zip(found, self.evaluate("--net", self.net), strict=True):
            self.assertAlmostEqual(ours["wdl"][0], theirs["wdl"][0], delta=1e-2)
        self.engine(Backend="onnx", WeightsFile=half)
        self.assertIn("half.onnx on onnx (cpu)", self.greeting)

    def test_the_engine_plays_with_an_exported_model(self):
        engine = self.engine(Backend="onnx", WeightsFile=self.model, Threads=2)
        self.assertIn("onnx (cpu)", self.greeting)
        mate = engine.go("nodes 400", "fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
        self.assertEqual(mate.move, "a1a8")

    def test_a_given_input_format_is_the_one_that_the_model_gets(self):
        flags = ("--backend", "onnx", "--net")
        plain, expected = self.without_input_format(), self.evaluate(*flags, self.model)
        self.assertEqual(self.evaluate(*flags, plain, "--input-format", 1), expected)
        self.assertNotEqual(self.evaluate(*flags, plain, "--input-format", 5), expected)
        self.engine(Backend="onnx", WeightsFile=plain)
        self.assertIn("does not state its input format", self.greeting)
        self.engine(Backend="onnx", WeightsFile=plain, InputFormat=1)
        self.assertIn("plain.onnx on onnx (cpu)", self.greeting)

    def test_a_provider_that_cannot_run_is_an_error(self):
        # No machine has so many GPUs, so this holds with a GPU build of ONNX Runtime too.
        flags = ("--net", self.net, "--backend", "onnx", "--devices", 1000)
        for provider in ("cuda", "tensorrt"):
            chosen = ("--provider", provider, "--tensorrt-cache", self.folder / "cache")
            done = run(PROGRAM, "eval", *flags, *chosen, "--precision", "fp16", stdin=QUERIES)
            self.assert_refused(done, f"{provider} provider")
            self.assertEqual(done.stdout, "")

    def test_half_precision_needs_a_gpu(self):
        done = run(PROGRAM, "eval", "--net", self.net, "--backend", "onnx", "--precision", "fp16")
        self.assert_refused(done, "--provider cuda or tensorrt")


if __name__ == "__main__":
    unittest.main()
