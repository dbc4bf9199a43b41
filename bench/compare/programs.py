"""Asks a program what it is."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Program:
    path: Path
    kind: str
    """Hornbeam, KataGo or Lc0."""
    game: str
    version: str


def run_program(command: list[str | Path], seconds: float, typed: str = "") -> tuple[int, str]:
    """The exit status, and both outputs."""
    try:
        done = subprocess.run(
            command,
            input=typed.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise ValueError(f"{command[0]}: ran past --patience") from error
    return done.returncode, done.stdout.decode(errors="replace")


def identify(flag: str, name: str, seconds: float) -> Program:
    """`name` is a path or is on the PATH, and came from `flag`."""
    found = shutil.which(name)
    if not found:
        raise ValueError(f"{flag}: {name} is not a program that can be run")
    path = Path(found).absolute()
    _, said = run_program([path, "--version"], seconds)
    if hornbeam := re.search(r"^hornbeam-(chess|go) \S+", said, re.MULTILINE):
        return Program(path, "Hornbeam", hornbeam[1], hornbeam[0])
    _, said = run_program([path, "version"], seconds)
    if katago := re.search(r"^KataGo v\S+", said, re.MULTILINE):
        build = re.findall(r"^Using (.* backend)|^Compiled with (.*)", said, re.MULTILINE)
        return Program(path, "KataGo", "go", ", ".join([katago[0], *map("".join, build)]))
    _, said = run_program([path], seconds, "uci\nquit\n")
    if lc0 := re.search(r"^id name (Lc0 \S+)", said, re.MULTILINE):
        return Program(path, "Lc0", "chess", lc0[1])
    last_words = "".join(f"\n  {line}" for line in said.strip().splitlines()[-3:])
    raise ValueError(
        f"{flag}: {name} does not answer as Lc0, KataGo or Hornbeam does. "
        f"bench/compare/compare.py takes any engine.{last_words}"
    )
