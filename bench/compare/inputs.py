"""The flags, positions and files of settings that compare.py and race.py share."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from contest import Setting
from engines import EngineError, Work

FOLDER = Path(__file__).resolve().parent


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def cores(text: str) -> frozenset[int]:
    return frozenset(int(core) for core in text.split(","))


def add_work_flags(parser: argparse.ArgumentParser, patience: int) -> None:
    parser.add_argument("--rounds", type=positive, default=5)
    parser.add_argument("--size", type=positive, default=19, help="of the Go board")
    parser.add_argument("--positions", type=Path, help="a file with the moves of a game a line")
    parser.add_argument("--first", type=positive, metavar="N", help="use only N positions")
    parser.add_argument("--timeout", type=positive, default=600, help="seconds for a search")
    parser.add_argument(
        "--patience", type=positive, default=patience, help="seconds for any other answer"
    )


def read_lines(path: Path) -> list[str]:
    """Indentation is kept."""
    try:
        lines = [line.rstrip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: is not text in UTF-8") from error
    lines = [line for line in lines if line and not line.lstrip().startswith("#")]
    if not lines:
        raise ValueError(f"{path}: there is nothing but comments")
    return lines


def read_settings(path: Path, work: Work) -> list[Setting]:
    """A setting a line. An indented one is a variant of the last that is not."""
    settings = []
    main = None
    for line in read_lines(path):
        arguments = line.strip().replace("{cores}", str(len(work.cores)))
        settings.append(Setting(arguments, main if line[0].isspace() else None))
        main = settings[-1].variant_of or settings[-1]
    return settings


def check_cores(wanted: frozenset[int]) -> None:
    """The system silently leaves out a core that it lacks, as long as one remains."""
    before = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, wanted)
        missing = wanted - os.sched_getaffinity(0)
    except (OSError, OverflowError, ValueError):
        missing = wanted
    finally:
        os.sched_setaffinity(0, before)
    if missing:
        raise ValueError(f"--cores: core {min(missing)} is not available on this machine")


def read_work(arguments: argparse.Namespace, game: str, visits: int) -> Work:
    name = game if game == "chess" else f"go{arguments.size}"
    path = arguments.positions or FOLDER / "positions" / f"{name}.txt"
    if not arguments.positions and not path.exists():
        raise ValueError(f"--size {arguments.size}: only 9 and 19 need no --positions")
    check_cores(frozenset(arguments.cores))
    return Work(
        positions=[line.split() for line in read_lines(path)][: arguments.first],
        visits=visits,
        size=arguments.size,
        cores=frozenset(arguments.cores),
        timeout=arguments.timeout,
        patience=min(arguments.patience, arguments.timeout),
    )


def run_command(main: Callable[[], None]) -> None:
    try:
        main()
    except (EngineError, OSError, ValueError) as error:
        sys.exit(f"compare: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
