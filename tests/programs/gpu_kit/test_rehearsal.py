"""Runs the GPU kit on the emulated GPU, from a copy of nothing but the kit.

Run `./run gpu-kit --emulated` first. The kit gets this Python, and its PyTorch if it has one.
"""

import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
KIT = Path(os.environ.get("HORNBEAM_KIT", HERE.parents[2] / "build" / "gpu-kit-emulated"))
HAS_TORCH = importlib.util.find_spec("torch") is not None
NETWORKS = {"bt4", "30x384", "b18c384nbt", "b28c512nbt", "b11c768"}
TOOLS = ("compute-sanitizer", "ncu", "lc0", "katago")
# Only turns a hang into a failure.
PATIENCE = 1200


class Machine:
    """A folder with the kit, and a PATH with next to nothing on it."""

    def __init__(self, case: type[unittest.TestCase], tools: tuple[str, ...] = TOOLS) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="a machine "))
        case.addClassCleanup(shutil.rmtree, self.home)
        self.kit = Path(shutil.copytree(KIT, self.home / "the kit"))
        self.out = self.home / "the results"
        self.path = self.home / "bin"
        self.path.mkdir()
        (self.home / "tmp").mkdir()
        self.write(self.path / "dirname", f'exec {shutil.which("dirname")} "$@"')
        self.write(self.path / "python3", f'exec {shlex.quote(sys.executable)} "$@"')
        for tool in tools:
            stand_in = shlex.quote(str(HERE / "stand_in.py"))
            self.write(self.path / tool, f'exec python3 -S {stand_in} {tool} "$@"')
        self.environment = {
            "PATH": str(self.path),
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "CUDA_HOME": str(self.home),
        }

    @staticmethod
    def write(script: Path, text: str) -> None:
        script.write_text(f"#!/bin/sh\n{text}\n")
        script.chmod(0o755)

    def wrap(self, program: str, text: str) -> None:
        """Puts a script in its place, in which "$0.real" is the program."""
        file = self.kit / "bin" / program
        file.rename(f"{file}.real")
        self.write(file, text)

    def remove_torch(self) -> None:
        (self.home / "torch.py").write_text("raise ImportError('no module named torch')")
        self.environment["PYTHONPATH"] = str(self.home)

    def run(self, *words: object, mood: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.kit / "run.sh", *map(str, words or [self.out])],
            env={**self.environment, "STAND_IN": mood},
            cwd=self.home,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )

    def records(self, kind: str, **fields: object) -> list[dict[str, Any]]:
        lines = map(json.loads, (self.out / "report.jsonl").read_text().splitlines())
        return [each for each in lines if {"kind": kind, **fields}.items() <= each.items()]

    def results(self, status: str) -> dict[str, str]:
        return {each["name"]: each["reason"] for each in self.records("result", status=status)}


class WholeRun(unittest.TestCase):
    machine: Machine
    done: subprocess.CompletedProcess[str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.machine = machine = Machine(cls)
        peers = ["--lc0", machine.path / "lc0", "--katago", "katago"]
        cls.done = machine.run(machine.out, *peers, "--seconds", 2 * PATIENCE)

    def networks(self, kind: str, **fields: object) -> set[str]:
        return {each["network"] for each in self.machine.records(kind, **fields)}

    def test_it_passes_and_skips_only_what_is_missing(self) -> None:
        self.assertEqual(self.done.returncode, 0, self.done.stdout + self.done.stderr)
        expected = {f"b11c768 in KataGo, {case}" for case in ("2 x 2", "1 x 2", "1 x 1")}
        if not (KIT / "reference").exists():
            expected.add("recorded outputs")
        if not HAS_TORCH:
            expected.add("PyTorch, and the card's ceilings")
        self.assertEqual(set(self.machine.results("skipped")), expected)
        checks = {"selftest in fp16", "selftest in fp32", "operations", "memcheck", "racecheck"}
        self.assertLess(checks, set(self.machine.results("passed")))

    def test_it_leaves_three_files_and_no_others(self) -> None:
        names = {file.name for file in self.machine.out.iterdir()}
        self.assertEqual(names, {"report.jsonl", "summary.txt", "log.txt"})
        self.assertEqual(list((self.machine.home / "tmp").glob("hornbeam*")), [])
        summary = (self.machine.out / "summary.txt").read_text()
        self.assertTrue(self.done.stdout.strip().endswith(summary.split("\n", 1)[1].strip()))
        self.assertIn("emulated", summary)

    def test_every_network_is_checked_timed_and_profiled(self) -> None:
        for precision in ("fp16", "fp32"):
            self.assertEqual(self.networks("error", precision=precision), NETWORKS)
        for batch, in_flight in ((1, 1), (2, 1), (2, 2)):
            case = {"program": "Hornbeam", "batch": batch, "in_flight": in_flight}
            self.assertEqual(self.networks("speed", **case), NETWORKS)
        self.assertEqual(self.networks("step"), NETWORKS)
        self.assertEqual(self.networks("kernel", nanoseconds=12345, sm_percent=50.5), NETWORKS)

    def test_a_switch_is_timed_where_it_changes_the_steps(self) -> None:
        timed = [each for each in self.machine.records("switch") if "speed" in each]
        by_switch: dict[str, set[str]] = {
            each["switch"]: set() for each in self.machine.records("switch")
        }
        for each in timed:
            by_switch[each["switch"]].add(each["network"])
        self.assertTrue(all(by_switch.values()), by_switch)
        self.assertEqual(by_switch["fused_attention"], {"bt4", "b11c768"})
        self.assertEqual(by_switch["half_sums"], NETWORKS)

    @unittest.skipUnless(HAS_TORCH, "this Python has no PyTorch")
    def test_pytorch_computes_what_hornbeam_does(self) -> None:
        self.assertEqual(self.networks("speed", program="PyTorch"), NETWORKS)
        for each in self.machine.records("speed", program="PyTorch"):
            self.assertTrue(0 < each["error"] < 1e-2, each)

    def test_the_summary_divides_by_the_peer_s_speed(self) -> None:
        for network, peer in (("bt4", 200), ("b28c512nbt", 100)):
            case = {"program": "Hornbeam", "network": network, "in_flight": 2}
            ratio = self.machine.records("speed", **case)[0]["speed"] / peer
            row = rf"^{network} +2 x 2 .* {peer} +{ratio:.2f}$"
            self.assertRegex(self.done.stdout, re.compile(row, re.MULTILINE))

    def test_the_sweep_covers_both_games_and_all_threads(self) -> None:
        for game in ("chess", "go"):
            for evaluator in ("none", "cpu", "cuda"):
                found = self.machine.records("search", game=game, evaluator=evaluator)
                self.assertEqual(sorted(each["threads"] for each in found), [1, 2, 4, 8, 16])
                backends = {(each["backend"] or "none").split()[0] for each in found}
                self.assertEqual(backends, {evaluator})


class Faults(unittest.TestCase):
    def assert_failed(self, machine: Machine, *words: object, mood: str = "") -> dict[str, str]:
        done = machine.run(machine.out, *words, mood=mood)
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertIn("FAILED", done.stdout.splitlines()[-1])
        return machine.results("failed")

    def test_a_stage_that_fails_or_hangs_fails_the_kit_and_the_next_still_runs(self) -> None:
        machine = Machine(type(self))
        machine.wrap("hornbeam-chess", "exit 3")
        machine.wrap("hornbeam-go", "echo no JSON")
        failed = self.assert_failed(machine, "sanitize", "search", "--seconds", 9, mood="faulty")
        self.assertIn("3 errors", failed["memcheck"])
        self.assertIn("no summary", failed["racecheck"])
        self.assertIn("time limit", failed["synccheck"])
        self.assertIn("exit status 3", failed["chess, cuda, 1 threads"])
        self.assertIn("no result", failed["go, cuda, 1 threads"])
        # The hanging tool's child has ended too, though nobody may have reaped it.
        state = Path("/proc", (machine.home / "child").read_text(), "stat")
        self.assertTrue(not state.exists() or ") Z " in state.read_text())

    def test_wrong_outputs_fail(self) -> None:
        machine = Machine(type(self))
        machine.wrap("test-gpu", "exit 1")
        spoil = (
            "import json, sys; facts = json.load(open(sys.argv[1]));"
            "facts['expected'][1][0][0] += 0.2; json.dump(facts, open(sys.argv[1], 'w'))"
        )
        machine.wrap(
            "gpu-bench",
            f"""case "$1 $2" in *b18c384nbt*) ;; *) exit 4 ;; esac
            [ "$1" = prepare ] || exec "$0.real" "$@"
            "$0.real" "$@" && python3 -c "{spoil}" "$2.json" """,
        )
        failed = self.assert_failed(machine, "check", "speed")
        for part in ["against the CPU", "in Hornbeam", *["in PyTorch"] * HAS_TORCH]:
            self.assertRegex(failed[f"b18c384nbt {part}"], "off by 0.[12]")
        self.assertLess({"operations", "recorded outputs", "writing bt4-1.pb"}, set(failed))
        self.assertNotIn("Positions a second", (machine.out / "summary.txt").read_text())

    def test_a_warning_a_missing_replay_or_a_nan_fails(self) -> None:
        machine = Machine(type(self))
        machine.wrap("test-gpu", "")
        machine.wrap(
            "gpu-bench",
            """say() { echo "{\\"kind\\": \\"error\\", \\"precision\\": \\"fp16\\", $1}"; }
            case "$1 $2" in
              check*/bt4*) say '"error": 0, "replays": 1' && echo "Warning: overflow" >&2 ;;
              check*/30x384*) say '"error": 0, "replays": 0' ;;
              check*/b11c768*) say '"error": null, "replays": 1' ;;
              check*) say '"error": 0, "replays": 1' ;;
            esac""",
        )
        failed = self.assert_failed(machine, "check")
        self.assertEqual(len(failed), 3, failed)
        self.assertIn("overflow", failed["bt4 against the CPU"])
        self.assertIn("replayed", failed["30x384 against the CPU"])
        self.assertIn("not finite", failed["b11c768 against the CPU"])

    def test_a_peer_that_gives_no_speed_fails_and_tools_that_cannot_run_are_skipped(self) -> None:
        machine = Machine(type(self))
        machine.remove_torch()
        machine.wrap("gpu-bench", 'case "$2" in */30x384*) exec "$0.real" "$@" ;; esac; exit 4')
        stages = ["sanitize", "speed", "profile"]
        failed = self.assert_failed(machine, *stages, "--lc0", "lc0", mood="refuses")
        self.assertIn("Unknown backend", failed["30x384 in Lc0, 2 x 2"])
        missing = {"PyTorch, and the card's ceilings", "KataGo", "ncu", "memcheck", "synccheck"}
        self.assertLess(missing, set(machine.results("skipped")))
        self.assertFalse(missing & set(machine.results("passed")))

    def test_a_run_that_could_do_nothing_does_not_pass_and_the_next_appends(self) -> None:
        machine = Machine(type(self), tools=())
        for _ in range(2):
            done = machine.run(machine.out, "sanitize")
            self.assertEqual(done.returncode, 1)
            self.assertIn("Nothing ran", done.stdout)
        self.assertEqual(len(machine.records("result", status="skipped")), 2)

    def test_bad_arguments_are_refused_before_anything_runs(self) -> None:
        machine = Machine(type(self))
        for words, message in (
            ([machine.out, "sped"], "there is no stage 'sped'"),
            ([machine.out, "--lc0", "/no/lc0"], "/no/lc0 is not a program"),
            ([machine.out, "--lc0", "katago"], "is KataGo, not Lc0"),
            ([machine.out, "--seconds", 0], "at least 1"),
            ([machine.kit / "run.sh" / "out"], "cannot write to"),
        ):
            with self.subTest(message):
                done = machine.run(*words)
                self.assertEqual(done.returncode, 2)
                self.assertIn(message, done.stderr)
                self.assertFalse(machine.out.exists())


if __name__ == "__main__":
    if not (KIT / "kit.json").exists():
        sys.exit(f"There is no kit in {KIT}. Run `./run gpu-kit --emulated` first.")
    unittest.main()
