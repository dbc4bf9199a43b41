#!/usr/bin/env python3
"""Run UCI or GTP engines in turns, on the same positions and cores, and compare them.

Each round starts every engine afresh. Only ratios from one run mean anything, since the speed of a
machine drifts. Give each engine its network in its command, and a peer its other back ends and
settings with --try. An engine's error ends the comparison. Linux only.
"""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from contest import Contest, Entrant
from engines import EngineError, GtpEngine, UciEngine, Work
from output import chart, summarise, table, trial_table

FORMAT_VERSION = 1


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def cores(text: str) -> frozenset[int]:
    return frozenset(int(core) for core in text.split(","))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("protocol", choices=["uci", "gtp"])
    parser.add_argument(
        "--engine",
        nargs=2,
        action="append",
        required=True,
        metavar=("NAME", "COMMAND"),
        help="once for each engine; the others are compared with the first",
    )
    parser.add_argument(
        "--try",
        nargs=2,
        action="append",
        default=[],
        dest="tries",
        metavar=("NAME", "FILE"),
        help="add each line of FILE to that engine's command in turn, and keep the fastest",
    )
    parser.add_argument("--baseline", metavar="NAME", help="give speeds as multiples of this one's")
    parser.add_argument("--visits", type=positive, default=2000, help="for each position")
    parser.add_argument("--rounds", type=positive, default=5)
    parser.add_argument("--cores", type=cores, default=os.sched_getaffinity(0), help="such as 0,1")
    parser.add_argument("--size", type=positive, default=19, help="of the Go board")
    parser.add_argument("--positions", type=Path, help="a file with the moves of a game a line")
    parser.add_argument("--first", type=positive, metavar="N", help="use only N positions")
    parser.add_argument("--timeout", type=positive, default=600, help="seconds for a search")
    parser.add_argument(
        "--patience", type=positive, default=30, help="seconds for a start, or any other answer"
    )
    parser.add_argument("--title", default="Visits a second", help="of the chart")
    parser.add_argument("--out", help="write OUT.json, OUT.md and OUT.svg")
    return parser.parse_args()


def read_lines(path: Path) -> list[str]:
    lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if not lines:
        raise ValueError(f"{path}: there is nothing but comments")
    return lines


def read_work(arguments: argparse.Namespace) -> Work:
    game = "chess" if arguments.protocol == "uci" else f"go{arguments.size}"
    path = arguments.positions or Path(__file__).parent / "positions" / f"{game}.txt"
    return Work(
        positions=[line.split() for line in read_lines(path)][: arguments.first],
        visits=arguments.visits,
        size=arguments.size,
        cores=frozenset(arguments.cores),
        timeout=arguments.timeout,
        patience=min(arguments.patience, arguments.timeout),
    )


def read_entrants(arguments: argparse.Namespace) -> list[Entrant]:
    entrants = {name: Entrant(name, command) for name, command in arguments.engine}
    if len(entrants) != len(arguments.engine):
        raise ValueError("two engines have the same name")
    for name in [arguments.baseline, *(name for name, _ in arguments.tries)]:
        if name is not None and name not in entrants:
            raise ValueError(f"no engine is called {name!r}")
    for name, file in arguments.tries:
        for line in read_lines(Path(file)):
            entrants[name].add(line.replace("{cores}", str(len(arguments.cores))))
    return list(entrants.values())


def compare(arguments: argparse.Namespace) -> None:
    work = read_work(arguments)
    entrants = read_entrants(arguments)
    if arguments.out:
        Path(arguments.out).parent.mkdir(parents=True, exist_ok=True)
    protocol = UciEngine if arguments.protocol == "uci" else GtpEngine
    Contest(protocol, work).run(entrants, arguments.rounds)
    rounds = {each.name: each.fastest().rounds for each in entrants}
    summaries = summarise(rounds, arguments.baseline)
    text = table(summaries, arguments.baseline) + "".join(map(trial_table, entrants))
    print(text, end="")
    if not arguments.out:
        return
    engines = [
        {
            **asdict(summary),
            "command": each.command_of(each.fastest()),
            "rounds": list(map(asdict, rounds[each.name])),
            "tried": list(map(asdict, each.settings)),
        }
        for each, summary in zip(entrants, summaries, strict=True)
    ]
    record = {
        "version": FORMAT_VERSION,
        "visits": work.visits,
        "cores": sorted(work.cores),
        "positions": [" ".join(moves) for moves in work.positions],
        "baseline": arguments.baseline,
        "engines": engines,
    }
    Path(f"{arguments.out}.json").write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    Path(f"{arguments.out}.md").write_text(text, encoding="utf-8")
    Path(f"{arguments.out}.svg").write_text(chart(arguments.title, summaries), encoding="utf-8")


if __name__ == "__main__":
    try:
        compare(parse_arguments())
    except (EngineError, OSError, ValueError) as error:
        sys.exit(f"compare: {error}")
