"""An engine as a child process, for soak.py."""

import contextlib
import queue
import re
import shlex
import subprocess
import threading
from pathlib import Path


class ProtocolError(Exception):
    """An engine failed a command, answered out of form, hung or died."""


class Engine:
    """Exchanges lines of any protocol. `ask` speaks GTP, and is strict about the replies."""

    def __init__(self, command: str, timeout: float) -> None:
        self.name = Path(shlex.split(command)[0]).name
        self.timeout = timeout
        self.count = 0
        self.lines: queue.Queue[str | None] = queue.Queue()
        self.process = subprocess.Popen(
            shlex.split(command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            errors="replace",
        )
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        for line in self.process.stdout or ():
            self.lines.put(line.rstrip("\r\n"))
        self.lines.put(None)

    def read_line(self, command: str) -> str:
        try:
            line = self.lines.get(timeout=self.timeout)
        except queue.Empty:
            raise ProtocolError(f"{self.name}: no reply to `{command}`") from None
        if line is None:
            raise ProtocolError(f"{self.name}: ended during `{command}`")
        return line

    def send(self, line: str) -> None:
        with contextlib.suppress(BrokenPipeError):  # The missing reply then tells of it.
            print(line, file=self.process.stdin, flush=True)

    def ask(self, command: str) -> str:
        self.count += 1
        self.send(f"{self.count} {command}")
        lines = [self.read_line(command)]
        if not re.match(rf"[=?]{self.count}( |$)", lines[0]):
            raise ProtocolError(f"{self.name}: `{command}` got the stray line {lines[0]!r}")
        while line := self.read_line(command):
            lines.append(line)
        reply = "\n".join(lines)
        if reply.startswith("?"):
            raise ProtocolError(f"{self.name}: `{command}` failed: {reply}")
        return reply.removeprefix(f"={self.count}").strip()

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            if self.process.stdin:
                self.process.stdin.close()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
