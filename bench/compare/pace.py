"""Chooses how much to search, so that a race takes about as long with any network."""

from dataclasses import replace

from contest import FINALISTS, Entrant
from engines import Work

# Small searches fill no batches, so positions are given up before visits fall below the first.
ENOUGH_VISITS = 100
LEAST_VISITS = 16
PROBE_SECONDS = 0.3


def probe(entrant: Entrant, work: Work) -> float:
    """A rough speed at the first setting, from searches that grow until they can be timed."""
    visits = min(LEAST_VISITS, work.visits)
    while True:
        short = replace(work, positions=work.positions[:1], visits=visits)
        speed = entrant.measure(entrant.settings[0], short).speed
        if visits / speed >= PROBE_SECONDS or visits == work.visits:
            return speed
        visits = min(8 * visits, work.visits)


def searches(entrant: Entrant, positions: int, rounds: int) -> int:
    settings = len(entrant.settings)
    return (settings if settings > 1 else 0) + min(settings, FINALISTS) * positions * rounds


def fit(timed: list[tuple[Entrant, float]], work: Work, rounds: int, seconds: float) -> Work:
    """Cuts `work` down until entrants of these speeds search for about `seconds` in all."""
    for positions in range(len(work.positions), 0, -1):
        visits = seconds / sum(searches(each, positions, rounds) / speed for each, speed in timed)
        if visits >= ENOUGH_VISITS:
            break
    rounded = int(float(f"{visits:.2g}"))
    return replace(
        work,
        positions=work.positions[:positions],
        visits=min(max(rounded, LEAST_VISITS), work.visits),
    )
