#!/usr/bin/env python3
"""Race Hornbeam against Lc0, KataGo or OpenVINO at their fastest settings.

The programs run in turns, on the same network, positions and cores. The result is written as JSON,
Markdown and SVG. See docs/reference/comparing.md. Linux only.
"""

import argparse
import importlib.util
import os
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from contest import Entrant, run_contest
from engines import EngineError, Work
from inputs import FOLDER, add_work_flags, cores, positive, read_work, run_command
from lineup import Lineup
from network import Network, read_network
from openvino_runner import refuse_telemetry
from output import prepare_output, publish
from pace import fit, probe
from programs import Program, identify, run_program
from results import Report, counted, summarise

ROOT = FOLDER.parents[1]
# Ratios change with the size of the tree, so all machines that are fast enough use the same.
MOST_VISITS = 2000
MOST_VISITS_WITHOUT_NETWORK = {"chess": 200_000, "go": 10_000}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run compare", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--net", required=True, metavar="FILE", help="or `uniform`, for the search alone")
    add("--peer", metavar="PROGRAM", help="Lc0, KataGo, or another build of Hornbeam")
    add("--openvino", action="store_true", help="race OpenVINO on the bare network")
    add("--game", choices=["chess", "go"], help="where the network does not tell")
    add(
        "--also",
        action="append",
        default=[],
        metavar="FLAGS",
        help="a further row of Hornbeam, as in --also='--precision fp32'",
    )
    add("--bin", type=Path, metavar="FOLDER", help="of Hornbeam's programs, in place of a build")
    add("--cores", type=cores, default={min(os.sched_getaffinity(0))}, help="such as 0,1")
    add("--visits", type=positive, help="for each position; by default, as --minutes allows")
    add("--minutes", type=positive, default=3, help="of searching in all, roughly")
    add_work_flags(parser, patience=120)
    add("--out", help="write OUT.json, OUT.md and OUT.svg; by default in build/compare")
    # For ./run, so that it builds only what is needed, and nothing for a command with a mistake.
    add("--list-needs", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def choose_network(arguments: argparse.Namespace, peer: Program | None) -> Network:
    if arguments.net != "uniform":
        network = read_network(Path(arguments.net), arguments.game)
    elif arguments.openvino:
        raise ValueError("--openvino needs a network's file, and --net is uniform")
    elif game := arguments.game or (peer and peer.game):
        network = Network(game, None)
    else:
        raise ValueError("--net uniform needs --peer or --game, to tell the game")
    if arguments.game not in (None, network.game):
        raise ValueError(f"--game is {arguments.game}, but {arguments.net} is for {network.game}")
    if peer and peer.game != network.game:
        raise ValueError(f"--peer: {peer.kind} plays {peer.game}, but the game is {network.game}")
    return network


def find_hornbeam(arguments: argparse.Namespace, game: str) -> Program:
    """The version of a build of this checkout includes its commit."""
    path = (arguments.bin or ROOT / "build" / "bin").absolute() / f"hornbeam-{game}"
    program = identify("--bin", str(path), arguments.patience)
    if not arguments.bin:
        with suppress(OSError):
            describe: list[str | Path] = ["git", "-C", ROOT, "describe", "--always", "--dirty"]
            status, commit = run_program(describe, arguments.patience)
            if status == 0:
                return replace(program, version=f"{program.version} at {commit.strip()}")
    return program


def check_openvino() -> None:
    refuse_telemetry()
    if not importlib.util.find_spec("openvino"):
        raise ValueError(f"--openvino: {sys.executable} lacks it; ./run compare installs it")


def check(entrants: list[Entrant], network: Network, work: Work) -> None:
    for entrant in entrants:
        try:
            entrant.check(work)
        except EngineError as error:
            who = f"{entrant.name} ({entrant.version})" if entrant.version else entrant.name
            raise EngineError(f"{who} cannot run {network.name()}:\n  {error}") from error


def race(arguments: argparse.Namespace, lineup: Lineup, groups: list[list[Entrant]]) -> Report:
    """Each group has a unit of its own, and its last entrant is the baseline."""
    network, work = lineup.network, lineup.work
    entrants = [each for group in groups for each in group]
    check(entrants, network, work)
    if not arguments.visits:
        timed = [(each, probe(each, work)) for each in entrants]
        work = fit(timed, work, arguments.rounds, 60 * arguments.minutes)
    plan = f"{counted(work.visits, 'visit')} a search, {counted(len(work.positions), 'position')}"
    print(plan, file=sys.stderr)
    run_contest(entrants, work, arguments.rounds)
    rankings = [summarise(group, group[-1].name) for group in groups]
    return Report(network.name(), work, rankings, network.describe(work.size))


def main() -> None:
    arguments = parse_arguments()
    peer = identify("--peer", arguments.peer, arguments.patience) if arguments.peer else None
    network = choose_network(arguments, peer)
    most = MOST_VISITS if network.path else MOST_VISITS_WITHOUT_NETWORK[network.game]
    work = read_work(arguments, network.game, arguments.visits or most)
    if arguments.list_needs:
        needs = {f"hornbeam-{network.game}": not arguments.bin, "openvino": arguments.openvino}
        print(*(name for name, needed in needs.items() if needed))
        return
    if arguments.openvino:
        check_openvino()
    lineup = Lineup(find_hornbeam(arguments, network.game), arguments.also, network, work)
    out = arguments.out or str(ROOT / "build" / "compare" / network.name())
    prepare_output(out)
    with tempfile.TemporaryDirectory() as scratch:
        groups = [lineup.in_visits(peer)] if peer or not arguments.openvino else []
        if arguments.openvino:
            groups.append(lineup.in_evaluations(Path(scratch)))
        publish(race(arguments, lineup, groups), out)


if __name__ == "__main__":
    run_command(main)
