"""A journal belongs to the players that began it."""

import os
import shutil
import unittest
from unittest import mock

from match_support import MOCK, MatchTest
from support import BIN, ROOT, run

SAMPLES = ROOT / "tests/compatibility/samples/1"
NETWORKS = SAMPLES / "chess.safetensors", ROOT / "examples/engines/chess/chess.safetensors"


class Journals(MatchTest):
    program = "hornbeam-chess"

    def setUp(self):
        super().setUp()
        self.journal = self.folder / "journal.jsonl"
        self.limits = ("--visits", 2, "--max-moves", 2, "--journal", self.journal)

    def assert_bound_to(self, file, change, first, *more):
        arguments = (first, "hornbeam --net uniform", *self.limits, *more)
        self.journal.unlink(missing_ok=True)
        self.match(*arguments)
        self.assertEqual(self.match(*arguments, "--games", 4)["games"], 4)
        kept = self.journal.read_bytes()
        change()
        self.assert_refused(self.attempt(*arguments, "--games", 6), file.name, "has changed")
        self.assertEqual(self.journal.read_bytes(), kept)

    def test_a_network_that_is_named_in_any_way(self):
        net = self.folder / "my net, new.safetensors"
        config = self.write("a.cfg", f"hornbeam-config = 1\nnet = {net.name} # the newest\n")
        program = BIN / self.program
        for first, *more in (
            ("hornbeam", "--first-options", f"WeightsFile={net}"),
            (f"hornbeam --config '{config}'",),
            (f"'{program}' '--net={net}'",),
        ):
            shutil.copy(NETWORKS[0], net)
            self.assert_bound_to(net, lambda: shutil.copy(NETWORKS[1], net), first, *more)

    def test_the_program_but_not_its_log(self):
        log = self.write("a.txt", "")
        script = self.write("a.json", f'{{"name": "a", "log": "{log}"}}')
        engine = self.write("engine", f"#!/bin/sh\nexec python3 -S '{MOCK}' '{script}'\n")
        engine.chmod(0o755)

        def rebuild():
            engine.write_text(engine.read_text() + "# version 2\n")

        self.assert_bound_to(engine, rebuild, f"'{engine}' --log-file '{log}'")
        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            self.assert_bound_to(engine, rebuild, "nice engine")

    def test_another_hornbeam_shows_the_result_but_does_not_play_on(self):
        arguments = self.arguments("hornbeam", "hornbeam", *self.limits, "--net", "uniform")
        self.assertEqual(run(self.program, *arguments).returncode, 0)
        later = self.write("later", (BIN / self.program).read_bytes() + b"\0")
        later.chmod(0o755)
        self.assertEqual(run(later, *arguments).returncode, 0)
        self.assert_refused(run(later, *arguments, "--games", 4), "this program has changed")

    def test_force_replaces_other_records(self):
        records = self.write("games.pgn", "1. d4 *\n")
        arguments = (self.mock("a"), self.mock("b"), *self.limits, "--pgn", records)
        self.assert_refused(self.attempt(*arguments), records, "--force")
        self.match(*arguments, "--force")
        self.assertEqual(records.read_text().count("[Event "), 2)
        self.assertTrue(records.read_text().startswith("[Event "))


if __name__ == "__main__":
    unittest.main()
