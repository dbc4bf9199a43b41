"""UCI and GTP engines as child processes, timed from outside."""

import os
import re
import select
import shlex
import signal
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# How Hornbeam, Lc0, Stockfish and KataGo report a fault after which they carry on, with another
# network or setting than the one that was asked for.
COMPLAINT = re.compile(
    r"^(info string )?(error\b|unknown command|no such option|warning: unused key).*",
    re.IGNORECASE | re.MULTILINE,
)
# Hornbeam names its network, then the back end. The uniform evaluator has none.
EVALUATOR = re.compile(
    r"^(?:info string e|E)valuator: (?:.* on (?=cpu|cuda|onnx|reference))?(.+)", re.MULTILINE
)


class EngineError(Exception):
    """An engine could not be started, complained, ended early or did not answer."""


class Overdue(EngineError):
    """An answer did not come within its limit."""


class SlowSearch(Overdue):
    """That answer was to a timed search."""


@dataclass(frozen=True)
class Work:
    """What every engine is asked to do."""

    positions: list[list[str]]
    visits: int
    size: int
    cores: frozenset[int]
    timeout: float
    """Seconds for a timed search."""
    patience: float
    """Seconds for any other answer."""


@dataclass(frozen=True)
class Round:
    """One engine's figures in one round."""

    speed: float
    """In the engine's unit, a second."""
    resident_bytes_per_visit: float = 0
    seconds_to_first_move: float = 0
    speed_by_own_clock: float = 0


class Engine(ABC):
    """One run of a program, on the given cores."""

    unit = "visits"
    version = ""
    """As the program gives it, once it has been measured."""

    def __init__(self, name: str, command: str, work: Work) -> None:
        self.name = name
        self.work = work
        self.last_sent = ""
        self.unread = b""
        self.heard: list[str] = []
        self.log = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")
        self.started = time.perf_counter()
        everywhere = os.sched_getaffinity(0)
        try:
            os.sched_setaffinity(0, work.cores)  # The child inherits it.
            self.process = subprocess.Popen(
                shlex.split(command),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log,
                start_new_session=True,  # So that a wrapper's children end with it.
            )
        except (OSError, ValueError, IndexError) as error:
            self.log.close()
            raise EngineError(f"{name}: cannot run {command!r} on these cores: {error}") from error
        finally:
            os.sched_setaffinity(0, everywhere)

    @abstractmethod
    def measure(self) -> Round:
        """Does all the work, after a warm-up that is not timed."""

    def back_end(self) -> str:
        """Hornbeam's description of it, once it has been measured. Empty for other programs."""
        found = EVALUATOR.search("\n".join([*self.heard, self.standard_error()]))
        return found[1] if found else ""

    def send(self, line: str) -> None:
        assert self.process.stdin is not None
        self.last_sent = line
        # If the engine has ended, the next read finds that out, after what it had to say.
        with suppress(BrokenPipeError):
            self.process.stdin.write(line.encode() + b"\n")

    def read_until(self, last: str, seconds: float | None = None) -> str:
        """The output up to the first line that matches the pattern `last`."""
        deadline = time.perf_counter() + (seconds or self.work.patience)
        lines: list[str] = []
        while not lines or not re.match(last, lines[-1]):
            while b"\n" not in self.unread:
                self.read_more(deadline, lines)
            line, self.unread = self.unread.split(b"\n", 1)
            lines.append(line.decode(errors="replace").rstrip())
            if COMPLAINT.match(lines[-1]):
                raise EngineError(f"{self.name}: {lines[-1]}")
        self.heard += lines
        return "\n".join(lines)

    def read_more(self, deadline: float, lines: list[str]) -> None:
        assert self.process.stdout is not None
        left = deadline - time.perf_counter()
        if left <= 0 or not select.select([self.process.stdout], [], [], left)[0]:
            raise Overdue(self.failure("ran past --patience or --timeout", lines))
        more = self.process.stdout.read(1 << 16)
        if not more:
            raise EngineError(self.failure("ended", lines))
        self.unread += more

    def failure(self, event: str, lines: list[str]) -> str:
        """With the end of what the engine wrote to each stream."""
        output = [*lines[-3:], self.unread[-1000:].decode(errors="replace")]
        said = [line for line in output + self.standard_error().splitlines()[-8:] if line.strip()]
        summary = f"{self.name} {event} before it answered {self.last_sent!r}"
        return "\n  ".join([summary, *said])

    def standard_error(self) -> str:
        """Without colour codes, which Lc0 writes even to a file."""
        self.log.seek(0)
        return re.sub(r"\x1b\[[\d;]*m", "", self.log.read())

    def check_standard_error(self) -> None:
        if complaint := COMPLAINT.search(self.standard_error()):
            raise EngineError(f"{self.name}: {complaint[0]}")

    def peak_resident_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        if peak := re.search(r"VmHWM:\s*(\d+)", status):
            return int(peak[1]) * 1024
        raise EngineError(f"{self.name} ended after its last search")

    def close(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        self.log.close()


class InteractiveEngine(Engine):
    """It is told to search one position at a time."""

    @abstractmethod
    def prepare(self, moves: list[str], visits: int) -> None:
        """Set up a position with no tree, and return once the engine is ready."""

    @abstractmethod
    def search(self, seconds: float) -> int:
        """Search the prepared position within so many seconds, and return how much was done."""

    def measure(self) -> Round:
        work = self.work
        self.prepare([], 1)
        self.search(work.patience)
        seconds_to_first_move = time.perf_counter() - self.started
        counts = []
        seconds = 0.0
        for moves in work.positions:
            self.prepare(moves, work.visits)
            start = time.perf_counter()
            try:
                counts.append(self.search(work.timeout if work.visits > 1 else work.patience))
            except Overdue as error:
                raise SlowSearch(error) from error
            seconds += time.perf_counter() - start
        self.check_standard_error()
        resident = self.peak_resident_bytes() / max(counts)
        return Round(sum(counts) / seconds, resident, seconds_to_first_move)


class UciEngine(InteractiveEngine):
    greeted = False
    limit = 1

    def greet(self) -> None:
        self.send("uci")
        greeting = self.read_until("uciok")
        self.version = "".join(re.findall(r"^id name (.*)", greeting, re.MULTILINE))
        if "SmartPruningFactor" in greeting:
            self.send("setoption name SmartPruningFactor value 0")
        self.greeted = True

    def prepare(self, moves: list[str], visits: int) -> None:
        if not self.greeted:
            self.greet()
        self.send("ucinewgame")
        self.send(" ".join(["position startpos", *(["moves", *moves] if moves else [])]))
        self.send("isready")
        self.read_until("readyok")
        self.limit = visits

    def search(self, seconds: float) -> int:
        self.send(f"go nodes {self.limit}")
        answer = self.read_until("bestmove", seconds)
        counts = re.findall(r"^info .*\bnodes (\d+)", answer, re.MULTILINE)
        if not counts or int(counts[-1]) == 0:
            raise EngineError(f"{self.name} reported no nodes")
        return int(counts[-1])


class GtpEngine(InteractiveEngine):
    """Without KataGo's extensions, an engine must get its limit on visits in its own command."""

    colour = "B"
    limit = 1
    extended = False

    def ask(self, command: str, seconds: float | None = None) -> str:
        self.send(command)
        answer = self.read_until("$", seconds)
        if not answer.startswith("="):
            raise EngineError(f"{self.name} refused {command!r}: {answer.strip()}")
        return answer

    def prepare(self, moves: list[str], visits: int) -> None:
        commands = self.ask("list_commands").split()
        if not self.version and {"name", "version"} <= set(commands):
            self.version = " ".join(self.ask(each).strip("= \n") for each in ("name", "version"))
        self.extended = {"kata-set-param", "kata-genmove_analyze"} <= set(commands)
        if self.extended:
            self.ask(f"kata-set-param maxVisits {visits}")
        self.ask(f"boardsize {self.work.size}")
        self.ask("clear_board")
        if "clear_cache" in commands:
            self.ask("clear_cache")
        for number, move in enumerate(moves):
            self.ask(f"play {'BW'[number % 2]} {move}")
        self.colour = "BW"[len(moves) % 2]
        self.limit = visits

    def search(self, seconds: float) -> int:
        if not self.extended:
            self.ask(f"genmove {self.colour}", seconds)
            return self.limit
        answer = self.ask(
            f"kata-genmove_analyze {self.colour} 100000 maxmoves 1 rootInfo true", seconds
        )
        counts = re.findall(r"rootInfo visits (\d+)", answer)
        if not counts and self.limit > 1:
            raise EngineError(f"{self.name} reported no visits")
        return int(counts[-1]) if counts else 1
