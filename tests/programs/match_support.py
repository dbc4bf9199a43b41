"""Matches between mock engines."""

import json
import sys
from pathlib import Path

from support import ProgramTest, json_lines, run

MOCK = Path(__file__).with_name("mock_engine.py")


class MatchTest(ProgramTest):
    program = None

    def mock(self, key, **script):
        """The command of an engine that follows the script; see mock_engine.py."""
        log = self.write(f"{key}.log", "")
        file = self.write(f"{key} $x.json", json.dumps({"name": key, "log": str(log), **script}))
        return f"'{sys.executable}' -S '{MOCK}' \"{file}\""

    def heard(self, key, prefix=""):
        lines = (self.folder / f"{key}.log").read_text().splitlines()
        return [line for line in lines if line.startswith(prefix)]

    def arguments(self, first, second, *more):
        """Two games from the usual start, unless `more` says otherwise."""
        engines = ["--first", first, "--second", second]
        return ["match", *engines, "--games", 2, "--opening-plies", 0, "--json", *more]

    def attempt(self, *arguments):
        return run(self.program, *self.arguments(*arguments))

    def match(self, *arguments):
        done = self.attempt(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.log = done.stderr
        (result,) = json_lines(done.stdout)
        return result

    def assert_tally(self, result, wins, draws, losses, endings):
        found = [result[key] for key in ("wins", "draws", "losses", "endings")]
        self.assertEqual(found, [wins, draws, losses, endings], self.log)
