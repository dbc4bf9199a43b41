"""The two sides of a race in network evaluations: Hornbeam in a search, and OpenVINO without."""

import json
import shlex
import tempfile
import time
from abc import abstractmethod

from engines import Engine, EngineError, InteractiveEngine, Round, Work

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
GTP_COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


class Analysis(Engine):
    """Hornbeam's `analyze`, which counts the positions that reach the network. GTP does not, and
    UCI rounds its rate to a whole number, which is too coarse for a large network."""

    unit = "evaluations"

    def __init__(self, name: str, command: str, work: Work) -> None:
        # The empty game is the warm-up, and its answer starts the clock.
        text = "".join(self.record(moves, work.size) for moves in [[], *work.positions])
        self.file = tempfile.NamedTemporaryFile("w", encoding="utf-8")
        self.file.write(text)
        self.file.flush()
        arguments = ["analyze", self.file.name, "--json", "--visits", str(work.visits)]
        super().__init__(name, f"{command} {shlex.join(arguments)}", work)
        self.last_sent = "analyze"

    @staticmethod
    @abstractmethod
    def record(moves: list[str], size: int) -> str:
        """A game as `analyze` reads it."""

    def measure(self) -> Round:
        self.read_until("{", self.work.patience + self.work.timeout)
        start = time.perf_counter()
        lines = [self.read_until("{", self.work.timeout) for _ in self.work.positions]
        seconds = time.perf_counter() - start
        answers = [json.loads(line.splitlines()[-1]) for line in lines]
        evaluations = sum(each["evaluations"] for each in answers)
        if evaluations == 0 and self.work.visits > 1:
            raise EngineError(f"{self.name} evaluated nothing")
        own_seconds = sum(each["seconds"] for each in answers)
        # If this process woke late for the first answer, its clock has missed some of the work.
        speed = evaluations / max(seconds, own_seconds)
        return Round(speed, speed_by_own_clock=evaluations / own_seconds)

    def close(self) -> None:
        super().close()
        self.file.close()


class ChessAnalysis(Analysis):
    @staticmethod
    def record(moves: list[str], size: int) -> str:
        return " ".join([START, *(["moves", *moves] if moves else [])]) + "\n"


class GoAnalysis(Analysis):
    @staticmethod
    def record(moves: list[str], size: int) -> str:
        nodes = (f";{'BW'[i % 2]}[{sgf_point(move, size)}]" for i, move in enumerate(moves))
        return f"(;GM[1]FF[4]SZ[{size}]{''.join(nodes)})\n"


def sgf_point(move: str, size: int) -> str:
    if move.lower() == "pass":
        return ""
    column, row = GTP_COLUMNS.find(move[0].upper()), move[1:]
    if not (0 <= column < size and row.isdecimal() and 1 <= int(row) <= size):
        raise ValueError(f"the positions: {move!r} is not a point of a board of size {size}")
    return chr(ord("a") + column) + chr(ord("a") + size - int(row))


class OpenVino(InteractiveEngine):
    """openvino_runner.py. In place of a search it evaluates at least as many made-up positions."""

    unit = "evaluations"
    limit = 1

    def prepare(self, moves: list[str], visits: int) -> None:
        self.send("version")
        self.version = self.read_until("OpenVINO").splitlines()[-1]
        self.limit = visits

    def search(self, seconds: float) -> int:
        self.send(f"evaluate {self.limit}")
        return int(self.read_until("evaluated", seconds).split()[-1])

    def measure(self) -> Round:
        """The memory and the start are mostly Python's, so they are left out."""
        return Round(super().measure().speed)
