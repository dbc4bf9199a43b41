"""./run compare, with the real programs against stand-ins for Lc0, KataGo and OpenVINO."""

import gzip
import io
import json
import os
import subprocess
import sys
import unittest
from contextlib import redirect_stderr
from dataclasses import replace
from xml.etree import ElementTree

from chess_support import tiny_network
from go_random_network import write_network
from support import BIN, PATIENCE, ROOT, ProgramTest, run

sys.path.insert(0, str(ROOT / "bench" / "compare"))
if sys.platform == "linux":
    from contest import Entrant, Setting, run_contest
    from engines import EngineError, Round, SlowSearch, UciEngine, Work
    from evaluations import ChessAnalysis, GoAnalysis
    from pace import LEAST_VISITS, fit, probe
    from processor import describe

CHESS_NET = b"\x0d\xc0\x01\x00\x00"
# So many that no load on the machine can make another setting look faster.
MANY = 10**12

LC0 = f"""
import os, sys
flags = " ".join(sys.argv[1:])
if "version" in flags:
    sys.exit("Unknown command line flag")
nodes = {MANY} if "onnx-cpu --minibatch-size=8" in flags or "=1024" in flags else 1
nodes = max(nodes, {MANY} // 1000) if "onnx-cpu" in flags else nodes
answers = {{
    "uci": "id name Lc0 " + os.environ.get("LC0_VERSION", "v0.99") + "\\nuciok",
    "isready": "error no oneDNN" if "onednn" in flags else "readyok",
    "go": f"info nodes {{nodes}}\\nbestmove e2e4",
}}
for line in sys.stdin:
    print(answers.get(line.split()[0], ""), flush=True)
"""
KATAGO = """
import os, sys
if "version" in sys.argv[1]:
    sys.exit("KataGo v1.99\\nUsing Eigen(CPU) backend" if sys.argv[1] == "version" else "Unknown")
if "KATAGO_FAULT" in os.environ:
    sys.exit(os.environ["KATAGO_FAULT"])
for line in sys.stdin:
    print("=\\n", flush=True)
"""
# It records what it is asked to compile.
OPENVINO = """
import json, os
from types import SimpleNamespace as Object

class Anything:
    def __getattr__(self, name): return self
    def __call__(self, *arguments, **keywords): return self
    def __setitem__(self, key, value): pass

def get_version():
    return "2099.1-abc"

class Core:
    def get_property(self, device, name):
        return ["FP32", "BF16"]

    def read_model(self, path):
        assert os.path.getsize(path) > 1000
        free, fixed = Object(is_static=False), Object(is_static=True, get_length=lambda: 22)
        port = Object(any_name="planes", partial_shape=[free, fixed, free, free])
        model = Object(inputs=[port])
        model.reshape = lambda shapes: setattr(model, "shapes", shapes)
        return model

    def compile_model(self, model, device, properties):
        with open(os.path.join(os.path.dirname(__file__), "compiled"), "a") as log:
            print(json.dumps(model.shapes | properties), file=log)
        return Object(inputs=model.inputs, create_infer_request=Anything)
"""


@unittest.skipUnless(sys.platform == "linux", "the tool reads /proc")
class Race(ProgramTest):
    def network(self, game):
        if game == "chess":
            return self.write("chess.pb.gz", tiny_network())
        write_network(self.folder / "go.txt.gz", human=False)
        return self.folder / "go.txt.gz"

    def program(self, name, source):
        path = self.write(name, f"#!{sys.executable} -S\n{source}")
        path.chmod(0o755)
        return path

    def race(self, *flags, through=None, **environment):
        command = through or [sys.executable, "-B", "-S", ROOT / "bench/compare/race.py"]
        command += ["--bin", BIN, "--out", self.folder / "out", "--visits", 4, "--rounds", 2]
        command += ["--first", 2, "--size", 9, "--patience", PATIENCE, *flags]
        return subprocess.run(
            list(map(str, command)),
            env=os.environ | {"PYTHONPATH": str(self.folder)} | environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )

    def written(self, done):
        """The JSON, the Markdown, and the chart's text."""
        self.assertEqual(done.returncode, 0, done.stderr)
        chart = ElementTree.parse(self.folder / "out.svg").getroot()
        record = json.loads((self.folder / "out.json").read_text())
        self.assertEqual(len(chart.findall("{*}path")), len(record["engines"]), "a range a bar")
        words = " ".join(each.text for each in chart.findall("{*}text"))
        return record, (self.folder / "out.md").read_text(), words

    def assert_failed(self, done, *mentions):
        self.assert_refused(done, *mentions)
        self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(list(self.folder.glob("out.*")), [])

    def test_lc0_is_kept_at_its_fastest_and_every_output_names_the_conditions(self):
        net = self.network("chess")
        done = self.race("--net", net, "--peer", self.program("peer", LC0), "--also=--batch 1")
        record, table, chart = self.written(done)
        ours, variant, peer = record["engines"]
        self.assertEqual(variant["name"], "Hornbeam --batch 1")
        self.assertIn("--threads 1", ours["command"])
        self.assertRegex(ours["back_end"], "^cpu")
        self.assertIn("--backend=onnx-cpu --minibatch-size=8", peer["command"])
        self.assertLess(ours["greatest_ratio"], 1e-3)
        self.assertIn("Lc0: error no oneDNN", table)
        for fact in (record["processor"], net.name, ours["version"], ours["back_end"], "Lc0 v0.99"):
            for output in (json.dumps(record), table, chart):
                self.assertIn(fact, output)

    def test_without_a_network_the_peer_tells_the_game(self):
        for source, program, flag in ((LC0, "chess", "=random"), (KATAGO, "go", "/dev/null")):
            done = self.race("--net", "uniform", "--peer", self.program("peer", source))
            ours, peer = self.written(done)[0]["engines"]
            self.assertRegex(ours["command"], f"hornbeam-{program}.* --encode --cache 0")
            self.assertIn(flag, peer["command"])
        self.assertEqual(peer["version"], "KataGo v1.99, Eigen(CPU) backend")

    def test_run_races_another_build_without_building(self):
        flags = ("--net", "uniform", "--peer", BIN / "hornbeam-go")
        record, _, _ = self.written(self.race(*flags, through=[ROOT / "run", "compare"]))
        self.assertEqual(record["baseline"], "Other Hornbeam")

    def test_openvino_is_raced_in_evaluations_in_the_same_rounds_as_a_peer(self):
        self.write("openvino.py", OPENVINO)
        peer = self.program("peer", KATAGO)
        done = self.race("--net", self.network("go"), "--peer", peer, "--openvino")
        record, table, chart = self.written(done)
        self.assertEqual(
            [(each["name"], each["unit"], len(each["rounds"])) for each in record["engines"]],
            [("Hornbeam", "visits", 2), ("KataGo", "visits", 2)]
            + [("Hornbeam", "evaluations", 2), ("OpenVINO", "evaluations", 2)],
        )
        self.assertLess(done.stderr.index("round 1, OpenVINO"), done.stderr.index("round 2"))
        self.assertIn("this processor has no f16", table)
        self.assertIn("OpenVINO 2099.1", chart)
        compiled = list(map(json.loads, (self.folder / "compiled").read_text().splitlines()))
        self.assertEqual({each["INFERENCE_PRECISION_HINT"] for each in compiled}, {"f32", "bf16"})
        self.assertEqual(compiled[0]["planes"], [1, 22, 9, 9])
        for each in compiled:
            self.assertEqual((each["INFERENCE_NUM_THREADS"], each["NUM_STREAMS"]), (1, 1))

    def test_cache_hits_are_not_evaluations(self):
        entrant = Entrant("A", ChessAnalysis, f"'{BIN}/hornbeam-chess' --threads 1")
        work = Work([["a2a3", "h7h6"]], 4, 8, os.sched_getaffinity(0), PATIENCE, PATIENCE)
        self.assertGreater(entrant.measure(Setting(""), work).speed, 0)
        # The warm-up has searched the start, so all of that is in the cache.
        with self.assertRaisesRegex(EngineError, "evaluated nothing"):
            entrant.measure(Setting(""), replace(work, positions=[[]]))

    def test_openvino_is_not_imported_beside_its_telemetry(self):
        flags = ("--net", self.network("go"), "--openvino")
        self.assert_failed(self.race(*flags), "--openvino", "./run compare installs it")
        self.write("openvino.py", "open(__file__ + '.imported', 'w')")
        self.write("openvino_telemetry.py", "")
        self.assert_failed(self.race(*flags), "pip uninstall openvino-telemetry")
        runner = [sys.executable, "-B", ROOT / "bench/compare/openvino_runner.py", "model.onnx"]
        runner += "--threads 1 --size 9 --precision f32 --batch 1".split()
        environment = os.environ | {"PYTHONPATH": str(self.folder)}
        done = subprocess.run(runner, env=environment, capture_output=True, text=True, check=False)
        self.assertIn("pip uninstall openvino-telemetry", done.stdout)
        self.assertFalse((self.folder / "openvino.py.imported").exists())

    def test_a_peer_that_cannot_load_the_network_is_quoted(self):
        flags = ("--net", self.network("go"), "--peer", self.program("peer", KATAGO))
        done = self.race(*flags, KATAGO_FAULT="unknown \x1b[31mactivation")
        self.assert_failed(done, "KataGo v1.99", "cannot run", "unknown activation")

    def test_text_stays_text(self):
        version = "<b>*a*|[b](c)&amp;`_d_`\x01"
        flags = ("--net", "uniform", "--peer", self.program("peer", LC0))
        _, table, chart = self.written(self.race(*flags, LC0_VERSION=version))
        self.assertIn(r"\<b\>\*a\*\|\[b\](c)\&amp;\`\_d\_\`", table)
        self.assertIn(version[:-1], chart)

    def test_bad_input_is_named(self):
        chess, lc0 = self.write("chess.pb", CHESS_NET), self.program("lc0", LC0)
        cut = self.write("cut.gz", gzip.compress(os.urandom(100))[:20])
        for flags, *mentions in (
            (["--net", self.folder / "lost"], "--net", "No such file"),
            (["--net", self.write("notes.txt", "text")], "notes.txt", "neither Lc0 nor KataGo"),
            (["--net", self.folder / "notes.txt", "--game", "go"], "cannot run notes"),
            (["--net", cut], "--net", "cut.gz"),
            (["--net", chess], "Hornbeam", "cannot run chess"),
            (["--net", chess, "--game", "go"], "--game is go"),
            (["--net", chess, "--peer", self.program("katago", KATAGO)], "KataGo plays go"),
            (["--net", chess, "--peer", chess], "--peer", "not a program"),
            (["--net", chess, "--peer", self.program("other", "print('hello')")], "hello"),
            (["--net", chess, "--bin", self.folder], "--bin", "hornbeam-chess"),
            (["--net", chess, "--cores", 99999], "--cores", "99999"),
            (["--net", chess, "--out", chess / "out"], "--out"),
            (["--net", "uniform"], "--peer or --game"),
            (["--net", "uniform", "--peer", lc0, "--openvino"], "--openvino needs"),
            (["--net", "uniform", "--game", "go", "--size", 13], "--positions"),
            (["--net", "uniform", "--game", "go", "--also=--no-such-flag"], "--no-such-flag"),
        ):
            with self.subTest(flags):
                self.assert_failed(self.race(*flags), *mentions)


@unittest.skipUnless((BIN / "random-net").exists(), "it is built with the benchmarks")
class RandomNet(ProgramTest):
    def test_the_engine_runs_the_file(self):
        net = self.folder / "t1.pb.gz"
        self.assertEqual(run("random-net", "t1-256x10", net).returncode, 0)
        done = run("hornbeam-chess", "analyze", "startpos", "--net", net, "--visits", 1, "--json")
        self.assertEqual(json.loads(done.stdout)["evaluations"], 1)

    def test_a_go_transformer_is_written_plain_and_with_fewer_blocks(self):
        net = self.folder / "b11.bin"
        self.assertEqual(run("random-net", "b11c768", net, 1).returncode, 0)
        done = run("hornbeam-go", "bench", "--net", net, "--size", 5, "--visits", 2, "--json")
        self.assertGreater(json.loads(done.stdout)["evaluations"], 0)
        self.assertLess(net.stat().st_size, 40e6)  # All eleven blocks take 280 MB.

    def test_a_wrong_shape_or_place_is_refused(self):
        self.assertIn("usage", run("random-net", "bt4", self.folder / "net", "many").stderr)
        self.assertIn("usage", run("random-net", "t2", self.folder / "net").stderr)
        self.assert_refused(run("random-net", "t1-256x10", self.folder), "cannot be written")


@unittest.skipUnless(sys.platform == "linux", "the tool reads /proc")
class Parts(unittest.TestCase):
    def setUp(self):
        self.work = Work([["e2e4"]] * 4, 2000, 19, frozenset(), 600, 30)

    def stated(self, settings):
        """An entrant whose settings' arguments are their speeds. It notes the visits asked for."""

        def measure(setting, work):
            entrant.asked.append(work.visits)
            if work.visits / float(setting.arguments) > work.timeout:
                raise SlowSearch()
            return Round(float(setting.arguments))

        entrant = Entrant("A", UciEngine, "", settings)
        entrant.measure, entrant.asked = measure, []
        return entrant

    def test_a_probe_grows_until_it_can_be_timed(self):
        for speed, asked in ((5, [16]), (400, [16, 128]), (10**6, [16, 128, 1024, 2000])):
            entrant = self.stated([Setting(str(speed))])
            self.assertEqual((probe(entrant, self.work), entrant.asked), (speed, asked))

    def test_hopeless_settings_are_stopped_and_not_varied(self):
        slow, fast, stuck = Setting("100"), Setting("300"), Setting("10")
        variants = [Setting("999", slow), Setting("310", fast), Setting("998", stuck)]
        entrant = self.stated([slow, fast, stuck, *variants])
        with redirect_stderr(io.StringIO()):
            run_contest([entrant], self.work, 3)
        self.assertEqual([each.trial_speed for each in entrant.settings], [100, 300, 0, 0, 310, 0])
        self.assertEqual([len(each.rounds) for each in entrant.settings], [0, 3, 0, 0, 3, 0])
        self.assertIn("stopped", stuck.dropped)

    def test_a_slower_network_gets_fewer_visits_and_then_fewer_positions(self):
        def plan(speed):
            work = fit([(Entrant("A", UciEngine, ""), speed)], self.work, 5, 100)
            return work.visits, len(work.positions)

        self.assertEqual(
            list(map(plan, (1e6, 51, 11, 2, 0.1))),
            [(2000, 4), (260, 4), (110, 2), (40, 1), (LEAST_VISITS, 1)],
        )

    def test_go_positions_become_sgf(self):
        record = GoAnalysis.record(["A1", "j9", "pass"], 9)
        self.assertEqual(record, "(;GM[1]FF[4]SZ[9];B[ai];W[ia];B[])\n")
        for move in ("I1", "A10", "K1", "A"):
            self.assertRaisesRegex(ValueError, move, GoAnalysis.record, [move], 9)

    def test_a_processor_is_named_with_its_numbers_and_instructions(self):
        x86 = "cpu family\t: 26\nmodel\t\t: 2\nmodel name\t: AMD EPYC\nflags\t: sse avx2 amx_bf16"
        self.assertEqual(describe(x86), "AMD EPYC (family 26, model 2; avx2, amx_bf16)")
        arm = "Features\t: fp asimddp\nCPU implementer\t: 0x41\nCPU part\t: 0xd40"
        self.assertIn("(implementer 0x41, part 0xd40; asimddp)", describe(arm))


if __name__ == "__main__":
    unittest.main()
