"""bench/compare/compare.py, with the real programs and with engines that misbehave."""

import json
import shlex
import subprocess
import sys
import unittest

from support import BIN, PATIENCE, ROOT, ProgramTest, run

# A UCI engine. `nodes=N` is what it reports, and `COMMAND=PYTHON` runs before it answers that.
MOCK = """
import os, sys, time
script = dict(argument.split("=", 1) for argument in sys.argv[1:])
answers = {
    "uci": "option name SmartPruningFactor type string\\nuciok",
    "isready": "readyok",
    "go": f"info nodes {script.get('nodes', 1)}\\nbestmove e2e4",
}
for line in sys.stdin:
    command = line.split()[0]
    exec(script.get(command, ""))
    print(answers.get(command, ""), flush=True)
"""
PROGRAMS = {"uci": "hornbeam-chess", "gtp": "hornbeam-go"}
# So many nodes that no load on the machine can make another mock look faster.
MANY = 10**12


def real(protocol, *flags):
    return shlex.join(map(str, [BIN / PROGRAMS[protocol], "--threads", 1, *flags]))


@unittest.skipUnless(sys.platform == "linux", "the tool reads /proc")
class Compare(ProgramTest):
    def mock(self, *script):
        return shlex.join([sys.executable, str(self.write("mock.py", MOCK)), *script])

    def compare(self, protocol, first, second, *flags):
        command = [sys.executable, "-B", ROOT / "bench/compare/compare.py", protocol]
        command += ["--engine", "A", first, "--engine", "B", second, "--out", self.folder / "out"]
        command += ["--visits", 20, "--rounds", 2, "--first", 2, "--patience", PATIENCE, *flags]
        return subprocess.run(
            list(map(str, command)), capture_output=True, text=True, timeout=PATIENCE, check=False
        )

    def engines(self, done):
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads((self.folder / "out.json").read_text())["engines"]

    def assert_failed_at_once(self, done, *mentions):
        self.assert_refused(done, *mentions)
        self.assertNotIn("visits/s", done.stderr)
        self.assertEqual((done.stdout, list(self.folder.glob("out.*"))), ("", []))

    def test_both_programs_are_measured_with_and_without_encoding(self):
        for protocol, program in PROGRAMS.items():
            plain = ("--net", "uniform")
            done = self.compare(
                protocol, real(protocol, *plain), real(protocol, *plain, "--encode")
            )
            self.assertEqual([len(engine["rounds"]) for engine in self.engines(done)], [2, 2])
            done = run(program, *plain, "--encode", stdin="isready\n")
            self.assertIn("uniform, encoded", done.stdout + done.stderr)
            self.assert_refused(run(program, "--encode"), "--net uniform")

    def test_a_wrong_network_or_flag_on_either_side_fails(self):
        lost, damaged = self.folder / "lost.gz", self.write("damaged.gz", "not a network")
        for protocol in PROGRAMS:
            good = real(protocol, "--net", "uniform")
            for flags in (("--net", lost), ("--net", damaged), ("--no-such-flag",)):
                bad = real(protocol, *flags)
                self.assert_failed_at_once(self.compare(protocol, bad, good), ": A", flags[-1])
                self.assert_failed_at_once(self.compare(protocol, good, bad), ": B", flags[-1])

    def test_an_illegal_position_fails(self):
        for protocol, moves in (("uci", "e2e4 e2e4"), ("gtp", "D4 D4")):
            engine = real(protocol, "--net", "uniform")
            positions = self.write("positions.txt", moves)
            done = self.compare(protocol, engine, engine, "--positions", positions)
            self.assert_failed_at_once(done, moves.split()[0])

    def test_an_engine_that_complains_or_ends_is_quoted(self):
        for script, mention in (
            # As Lc0 does, it reports the error and never moves.
            ("go=print('error Cannot read weights', flush=True); time.sleep(900)", "read weights"),
            ("setoption=print('No such option: Smart')", "No such option: Smart"),
            ("isready=print('WARNING: Unused key x', file=sys.stderr, flush=True)", "Unused key x"),
            ("uci=sys.exit('out of cheese')", "out of cheese"),
            ("go=print('last words', end=''); sys.exit()", "last words"),
            ("nodes=0", "no nodes"),
        ):
            done = self.compare("uci", self.mock(), self.mock(script))
            self.assert_failed_at_once(done, ": B", mention)
        self.assert_failed_at_once(self.compare("uci", self.mock(), "/no/engine"), "/no/engine")

    def test_an_engine_that_hangs_is_ended_with_its_children(self):
        for script in ("uci=os.fork(); time.sleep(900)", "go=while True: print('info string')"):
            done = self.compare("uci", self.mock(script), self.mock(), "--patience", 1)
            self.assert_failed_at_once(done, "A ran past --patience")

    def test_the_fastest_setting_is_kept_and_all_are_recorded(self):
        lines = ["nodes=2", f"nodes={MANY} cores={{cores}}", "go=\"print('error no GPU')\""]
        flags = ("--try", "B", self.write("settings.txt", "\n".join(["# A comment", *lines])))
        done = self.compare("uci", self.mock(), self.mock(), *flags, "--baseline", "B")
        ours, peer = self.engines(done)
        self.assertRegex(peer["command"], rf" nodes={MANY} cores=\d+$")
        self.assertEqual(
            [each["refusal"] for each in peer["tried"]], [""] * 3 + ["B: error no GPU"]
        )
        self.assertLess(ours["greatest_ratio"], 1e-3)
        self.assertRegex(done.stdout, rf"(?s)nodes={MANY}[^\n]*kept.*no GPU")

    def test_settings_cannot_hide_a_broken_command_or_all_fail(self):
        flags = ("--try", "B", self.write("settings.txt", "uci=pass"))
        done = self.compare("uci", self.mock(), self.mock("uci=sys.exit('no file')"), *flags)
        self.assert_failed_at_once(done, "no file")
        flags = ("--try", "B", self.write("settings.txt", "uci=sys.exit(1)"))
        self.assert_refused(self.compare("uci", self.mock(), self.mock(), *flags), "every setting")
        done = self.compare("uci", self.mock(), self.mock(), "--baseline", "C")
        self.assert_failed_at_once(done, "no engine is called 'C'")


if __name__ == "__main__":
    unittest.main()
