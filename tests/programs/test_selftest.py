"""`selftest`, and `--backend cuda` in whichever build this is: without, emulated or real."""

import json
import os
import unittest
from unittest import mock

from chess_support import START, tiny_network
from support import ROOT, ProgramTest, json_lines, run

PROGRAMS = ("hornbeam-chess", "hornbeam-go")
QUICK = ("--batch", 2, "--seconds", 0.01)


class SelftestCase(ProgramTest):
    def selftest(self, *arguments, program="hornbeam-chess", status=0):
        done = run(program, "selftest", "--json", *QUICK, *arguments)
        self.assertEqual(done.returncode, status, done.stderr)
        result = json.loads(done.stdout)
        self.assertEqual(result["passed"], status == 0)
        self.assertTrue(result["comparisons"])
        return result["comparisons"]

    def network(self):
        return self.write("tiny.pb.gz", tiny_network())


class Selftest(SelftestCase):
    def test_random_networks_rank_or_equally_probable_a_missing_one(self):
        for program in PROGRAMS:
            self.assertEqual(len(self.selftest(program=program)), 5)
            comparisons = self.selftest("--precision", "fp32", program=program)
            self.assertEqual(len(comparisons), 5)
            for comparison in comparisons:
                self.assertTrue(comparison["backend"].startswith("cpu"))
                self.assertTrue(0 < comparison["errors"]["outputs"] < 1e-4)
                self.assertTrue(0 < comparison["errors"]["batches"] < 1e-4)
                self.assertGreater(comparison["evaluations_per_second"], 0)

    def test_a_network_is_compared_on_real_positions(self):
        (comparison,) = self.selftest("--net", self.network(), "--precision", "auto")
        self.assertEqual(set(comparison["errors"]), {"priors", "value", "other"})
        self.assertTrue(0 < comparison["errors"]["priors"] < 1e-4)

    def test_fixed_point_passes_with_the_bundled_networks_or_is_refused(self):
        for program, game in zip(PROGRAMS, ["chess", "go"], strict=True):
            net = ROOT / "examples/engines" / game / f"{game}.safetensors"
            done = run(program, "selftest", *QUICK, "--precision", "int16", "--net", net)
            if done.returncode == 0:
                self.assertIn("int16", done.stdout)
            else:
                self.assert_refused(done, "int16 gains nothing")

    def test_a_miss_is_named_and_fails(self):
        self.selftest("--strictness", 1e9, status=1)
        done = run(PROGRAMS[0], "selftest", *QUICK, "--net", self.network(), "--strictness", 1e9)
        self.assert_refused(done, "differs from the reference")
        self.assertRegex(done.stdout, r"priors +error \S+ +allowed \S+ +MISS")

    def test_bad_arguments_are_refused(self):
        for arguments, mention in (
            (("--net", self.folder / "missing"), "missing"),
            (("--precision", "fp16"), "no half precision"),
            (("--precision", "int16", "--backend", "reference"), "needs --backend cpu"),
            (("--devices", "0"), "needs --backend cuda"),
            (("--backend", "cuda", "--devices", "0,,1"), "--devices"),
            (("--backend", "cuda", "--devices", "1, 1"), "twice"),
        ):
            self.assert_refused(run(PROGRAMS[0], "selftest", *arguments), mention)

    def test_cuda_without_a_gpu_is_an_error_with_the_remedy(self):
        with mock.patch.dict(os.environ, CUDA_VISIBLE_DEVICES=""):
            for program in PROGRAMS:
                done = run(program, "selftest", "--backend", "cuda")
                self.assert_refused(done)
                self.assertRegex(done.stderr, "run build --cuda|NVIDIA driver|nvidia-smi")
                self.assertEqual(done.stdout, "")


class Cuda(SelftestCase):
    def setUp(self):
        super().setUp()
        self.cuda = ("--backend", "cuda", "--net", self.network())
        self.probe = run(PROGRAMS[0], "eval", *self.cuda, stdin=json.dumps({"fen": START}))
        if os.environ.get("HORNBEAM_HAS_EMULATED_CUDA") == "1":
            self.assertIn("emulated", self.probe.stderr)
        if "built without" in self.probe.stderr or "looking for a driver" in self.probe.stderr:
            self.skipTest("needs a GPU, or the emulated build")

    def test_both_precisions_pass(self):
        for flags, name, most in (((), "fp16", 1e-2), (("--precision", "fp32"), "fp32", 1e-4)):
            for comparison in self.selftest("--backend", "cuda", *flags) + self.selftest(
                *self.cuda, *flags
            ):
                self.assertIn(name, comparison["backend"])
                self.assertTrue(0 < comparison["errors"]["priors"] < most)

    def test_graphs_are_counted(self):
        for comparison in self.selftest("--backend", "cuda", "--precision", "fp32"):
            self.assertGreater(comparison["replays"], 0)
            self.assertEqual(comparison["warnings"], 0)

    def test_eval_agrees_with_the_cpu(self):
        cpu = run(PROGRAMS[0], "eval", "--net", self.network(), stdin=json.dumps({"fen": START}))
        (expected,), (found,) = json_lines(cpu.stdout), json_lines(self.probe.stdout)
        for move, prior in expected["policy"].items():
            self.assertAlmostEqual(found["policy"][move], prior, delta=1e-2)

    def test_a_search_runs_on_two_threads(self):
        limits = ("--visits", 100, "--threads", 2, "--batch", 8)
        done = run(PROGRAMS[0], "analyze", START, "--json", *self.cuda, *limits)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertGreaterEqual(json.loads(done.stdout)["visits"], 100)

    def test_a_search_runs_on_two_devices(self):
        if "emulated" not in self.probe.stderr:
            self.skipTest("needs two GPUs")
        limits = ("--visits", 100, "--batch", 4, "--devices", "0,1")
        done = run(PROGRAMS[0], "analyze", START, "--json", *self.cuda, *limits)
        self.assertRegex(done.stderr, "device 0.* and .*device 1")
        self.assertEqual(json.loads(done.stdout)["visits"], 100)

    def test_each_device_is_tried(self):
        done = run(PROGRAMS[0], "selftest", *QUICK, *self.cuda, "--devices", "0,99")
        self.assert_refused(done, "device 99", "no such device")
        if "emulated" in self.probe.stderr:
            first, second = self.selftest(*self.cuda, "--devices", "1,0")
            self.assertIn("device 1", first["backend"])
            self.assertIn("device 0", second["backend"])


if __name__ == "__main__":
    unittest.main()
