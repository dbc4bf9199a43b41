"""A UCI client that hides nothing, and a network small enough to make on the spot."""

import gzip
import random
import re
import struct

from support import Process, ProgramTest

PROGRAM = "hornbeam-chess"
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
CASTLING = "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq - 0 1"
MATED = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3"
STALEMATED = "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"
MATE_IN_TWO = "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1"


class Answer:
    """What an engine said up to its `bestmove`."""

    def __init__(self, lines):
        self.text = "\n".join(lines)
        self.move = lines[-1].split()[1]
        self.infos = [line for line in lines if line.startswith("info depth")]
        rows = re.findall(r"info string (\S+) .* N: +(\d+) .*\(P: +([\d.]+)%", self.text)
        self.visits = {move: int(visits) for move, visits, _ in rows if move != "node"}
        self.priors = {move: float(prior) for move, _, prior in rows if move != "node"}

    def number(self, field):
        return int(re.search(rf" {field} (-?\d+)", self.infos[-1])[1])


class Uci(Process):
    def set(self, **options):
        self.send(*(f"setoption name {name} value {value}" for name, value in options.items()))

    def sync(self, *commands):
        """What the commands print."""
        self.send(*commands, "isready")
        return self.read_until("readyok")[:-1]

    def answer(self):
        return Answer(self.read_until("bestmove"))

    def go(self, limits, position=None):
        self.send(*([f"position {position}"] if position else []), f"go {limits}")
        return self.answer()

    def fen(self):
        return self.sync("fen")[-1].removeprefix("info string fen ")


class UciTest(ProgramTest):
    def engine(self, *arguments, **options):
        engine = self.keep(Uci(PROGRAM, "--threads", 1, *arguments))
        engine.set(**options)
        self.greeting = "\n".join(engine.sync())
        return engine


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    return b"".join(_varint(n << 3 | 2) + _varint(len(body)) + body for n, body in fields)


def tiny_network(seed=0):
    """Lc0's oldest layout, with four channels, one block and random weights."""
    generator = random.Random(seed)

    def layer(size, least=-0.2):
        bounds = struct.pack("<BfBf", 1 << 3 | 5, least, 2 << 3 | 5, 0.25)
        return bounds + _message((3, generator.randbytes(2 * size)))

    def convolution(inputs, outputs, taps):
        return _message((1, layer(inputs * outputs * taps)), (2, layer(outputs)))

    weights = _message(
        (1, convolution(112, 4, 9)),
        (2, _message((1, convolution(4, 4, 9)), (2, convolution(4, 4, 9)))),
        (3, _message((1, layer(4, least=0.1)), (2, layer(1, least=0.1)))),
        (4, layer(64 * 1858)),
        (5, layer(1858)),
        (6, convolution(4, 1, 1)),
        (7, layer(64 * 4)),
        (8, layer(4)),
        (9, layer(4)),
        (10, layer(1)),
    )
    return gzip.compress(b"\x0d\xc0\x01\0\0" + _message((4, b"\x08\x01"), (10, weights)), mtime=0)
