"""Runs the real programs, as their users do."""

import json
import os
import queue
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("HORNBEAM_BIN_DIR", ROOT / "build" / "bin"))
REFERENCE = Path(os.environ.get("HORNBEAM_REFERENCE_DIR", ROOT.parent / "shared"))
# Only turns a hang into a failure; no test asserts a speed.
PATIENCE = 300
# The engines look for the files of an installed Lc0 or KataGo, which must not change a test.
for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_DIRS"):
    os.environ[variable] = str(BIN.absolute() / "no-home")

needs_reference = unittest.skipUnless(
    REFERENCE.is_dir(), "set HORNBEAM_REFERENCE_DIR to the reference material"
)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def reference_lines(path):
    """At least one, so that no loop over them can pass having checked nothing."""
    records = json_lines(path.read_text())
    assert records, f"{path} is empty"
    return records


def run(program, *arguments, stdin=""):
    """Runs to the end. `stdin` is text or bytes; the outputs are text."""
    done = subprocess.run(
        [BIN / program, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        timeout=PATIENCE,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
    return done


class Process:
    """A program that is talked to line by line."""

    def __init__(self, program, *arguments, stderr=subprocess.DEVNULL):
        self.process = subprocess.Popen(
            [BIN / program, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
        )
        self.lines = queue.Queue()
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.put(line.rstrip("\n"))
        self.lines.put(None)

    def send(self, *lines):
        self.process.stdin.write("".join(line + "\n" for line in lines))
        self.process.stdin.flush()

    def read_until(self, prefix):
        """All lines up to and including the first that starts so."""
        lines = []
        while not lines or not lines[-1].startswith(prefix):
            lines.append(self.lines.get(timeout=PATIENCE))
            assert lines[-1] is not None, f"ended before {prefix!r}, after {lines[-6:-1]}"
        return lines

    def close(self):
        """Ends the input and returns the exit status."""
        try:
            self.process.stdin.close()
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.reader.join()
            self.process.stdout.close()


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def keep(self, process):
        """At the end of the test the process must still be alive, and exit cleanly."""
        self.addCleanup(lambda: self.assertEqual(process.close(), 0))
        return process

    def assert_refused(self, done, *mentions):
        self.assertEqual(done.returncode, 1, done.stderr)
        for mention in mentions:
            self.assertIn(str(mention), done.stderr)
