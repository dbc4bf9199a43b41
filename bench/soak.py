#!/usr/bin/env python3
"""Plays fast games for a long time, with pondering and random stops, and watches the memory.

    bench/soak.py uci 'build/bin/hornbeam-chess --threads 2 --memory 16 --cache 8'
    bench/soak.py gtp 'build/bin/hornbeam-go --threads 2 --memory 16 --cache 8 --ponder'

One process plays all games. python-chess or GNU Go judges its moves. A crash, a hang or an illegal
move ends the run with status 1. The resident memory is read from /proc, so this needs Linux.
"""

import argparse
import json
import random
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import chess
from controller import Engine, ProtocolError

COLOURS = ("black", "white")
REFEREE = "gnugo --mode gtp --allow-all-suicide"


def pause() -> None:
    """Half of the time none, since commands that follow at once find other races."""
    time.sleep(random.choice((0, random.uniform(0, 0.06))))


def wait_for(engine: Engine, word: str) -> list[str]:
    """The line that starts with `word`. Only `info` may come before it, and no error."""
    while not (line := engine.read_line(word)).startswith(word):
        if not line.startswith("info") or line.lower().startswith("info string error"):
            raise ProtocolError(f"{engine.name}: {line!r} came in place of {word}")
    return line.split()


def chess_move(engine: Engine, board: chess.Board) -> chess.Move:
    clock = "wtime 500 btime 500 winc 5 binc 5"
    limit, interruption = random.choice(
        (
            (clock, None),
            (f"nodes {random.randint(1, 200)}", None),
            ("infinite", "stop"),
            (f"ponder {clock}", "stop"),
            (f"ponder {clock}", "ponderhit"),
        )
    )
    engine.send("position startpos moves " + " ".join(move.uci() for move in board.move_stack))
    engine.send(f"go {limit}")
    if interruption:
        pause()
        engine.send(interruption)
    text = wait_for(engine, "bestmove")[1]
    if text not in (move.uci() for move in board.legal_moves):
        raise ProtocolError(f"{engine.name}: {text} is illegal in {board.fen()}")
    return chess.Move.from_uci(text)


def chess_games(engine: Engine) -> Iterator[int]:
    """Yields the length of each game."""
    while True:
        engine.send(random.choice(("ucinewgame\nisready", "isready")))
        wait_for(engine, "readyok")
        board = chess.Board()
        while not board.is_game_over() and board.ply() < 300:
            move = chess_move(engine, board)
            board.push(move if random.random() < 0.9 else random.choice(list(board.legal_moves)))
            if random.random() < 0.02:
                board.pop()
        yield board.ply()


def interrupt_analysis(engine: Engine) -> None:
    engine.send("kata-analyze 1 ownership true")
    pause()
    engine.send("stop")
    for _ in range(2):
        if not (line := engine.read_line("kata-analyze")).startswith("="):
            raise ProtocolError(f"{engine.name}: an analysis got {line!r}")
        while engine.read_line("kata-analyze"):
            pass


def go_game(engine: Engine, referee: Engine, size: int) -> int:
    moves: list[str] = []
    while moves[-2:] != ["PASS", "PASS"] and len(moves) < 2 * size * size:
        colour = COLOURS[len(moves) % 2]
        if random.random() < 0.3:
            interrupt_analysis(engine)
        engine.ask(f"kata-set-param maxTime {random.uniform(0.001, 0.04):.3f}")
        move = engine.ask(f"genmove {colour}").upper()
        if move == "RESIGN":
            break
        referee.ask(f"play {colour} {move}")
        moves.append(move)
        pause()  # The engine ponders until the next command.
        if random.random() < 0.02:
            engine.ask("undo")
            referee.ask("undo")
            moves.pop()
    return len(moves)


def go_games(engine: Engine) -> Iterator[int]:
    with closing(Engine(REFEREE, engine.timeout)) as referee:
        while True:
            size = random.choice((5, 7, 9, 9, 13, 19))
            for command in (f"boardsize {size}", "clear_board"):
                engine.ask(command)
                referee.ask(command)
            yield go_game(engine, referee, size)


def resident_megabytes(engine: Engine) -> int:
    status = Path(f"/proc/{engine.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) // 1024


def soak(engine: Engine, play: Callable[[Engine], Iterator[int]], minutes: float) -> None:
    start = time.monotonic()
    peaks: dict[int, int] = {}
    lengths: list[int] = []
    for length in play(engine):
        lengths.append(length)
        done = (time.monotonic() - start) / (60 * minutes)
        tenth = min(int(10 * done), 9)
        peaks[tenth] = max(peaks.get(tenth, 0), resident_megabytes(engine))
        print(f"{len(lengths)} games, {done:.0%} of the time, {peaks[tenth]} MB", file=sys.stderr)
        if done >= 1:
            break
    print(json.dumps({"games": len(lengths), "moves": sum(lengths), "peak_mb_by_tenth": peaks}))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("protocol", choices=("uci", "gtp"))
    parser.add_argument("engine", help="a command line, in quotes")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--timeout", type=float, default=60, help="seconds of silence for a hang")
    options = parser.parse_args()
    try:
        with closing(Engine(options.engine, options.timeout)) as engine:
            soak(engine, chess_games if options.protocol == "uci" else go_games, options.minutes)
    except (ProtocolError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
