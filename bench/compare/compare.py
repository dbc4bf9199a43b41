#!/usr/bin/env python3
"""Run UCI or GTP engines in turns, on the same positions and cores, and compare them.

Each round starts every engine afresh. Only ratios from one run mean anything, since the speed of a
machine drifts. Give each engine its network in its command, and a peer its other back ends and
settings with --try. An engine's error ends the comparison. Linux only.
"""

import argparse
import os
from pathlib import Path

from contest import Entrant, run_contest
from engines import GtpEngine, UciEngine, Work
from inputs import add_work_flags, cores, positive, read_settings, read_work, run_command
from output import prepare_output, publish
from results import Report, summarise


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
    parser.add_argument("--cores", type=cores, default=os.sched_getaffinity(0), help="such as 0,1")
    add_work_flags(parser, patience=30)
    parser.add_argument("--title", default="Comparison of engines", help="of the chart")
    parser.add_argument("--out", help="write OUT.json, OUT.md and OUT.svg")
    return parser.parse_args()


def read_entrants(arguments: argparse.Namespace, work: Work) -> list[Entrant]:
    protocol = UciEngine if arguments.protocol == "uci" else GtpEngine
    entrants = {name: Entrant(name, protocol, command) for name, command in arguments.engine}
    if len(entrants) != len(arguments.engine):
        raise ValueError("two engines have the same name")
    for name in [arguments.baseline, *(name for name, _ in arguments.tries)]:
        if name is not None and name not in entrants:
            raise ValueError(f"no engine is called {name!r}")
    for name, file in arguments.tries:
        entrants[name].settings += read_settings(Path(file), work)
    return list(entrants.values())


def main() -> None:
    arguments = parse_arguments()
    work = read_work(arguments, "chess" if arguments.protocol == "uci" else "go", arguments.visits)
    entrants = read_entrants(arguments, work)
    prepare_output(arguments.out)
    for entrant in entrants:
        entrant.check(work)
    run_contest(entrants, work, arguments.rounds)
    ranking = summarise(entrants, arguments.baseline)
    publish(Report(arguments.title, work, [ranking]), arguments.out)


if __name__ == "__main__":
    run_command(main)
