"""What a comparison found, and what a reader must know to judge it."""

import statistics
from dataclasses import astuple, dataclass

from contest import Entrant
from engines import Round, Work
from processor import processor


@dataclass(frozen=True)
class Spread:
    median: float
    least: float
    greatest: float

    @staticmethod
    def of(values: list[float]) -> "Spread":
        return Spread(statistics.median(values), min(values), max(values))


@dataclass(frozen=True)
class Row:
    """An entrant at its fastest setting. Each round gives one ratio of speeds."""

    entrant: Entrant
    median: Round
    speed: Spread
    ratio: Spread


@dataclass(frozen=True)
class Ranking:
    """Entrants whose speeds have one unit."""

    unit: str
    baseline: str | None
    rows: list[Row]

    def ratio_heading(self) -> str:
        return f"Times {self.baseline}" if self.baseline else "First engine's lead"


def summarise(entrants: list[Entrant], baseline: str | None) -> Ranking:
    """Ratios are each engine's speed over the baseline's, or else the first's over each one's."""
    speeds = {each.name: [one.speed for one in each.fastest().rounds] for each in entrants}
    rows = []
    for each in entrants:
        own = speeds[each.name]
        over, under = (own, speeds[baseline]) if baseline else (speeds[entrants[0].name], own)
        ratios = [a / b for a, b in zip(over, under, strict=True)]
        columns = zip(*map(astuple, each.fastest().rounds), strict=True)
        median = Round(*map(statistics.median, columns))
        rows.append(Row(each, median, Spread.of(own), Spread.of(ratios)))
    return Ranking(entrants[0].protocol.unit, baseline, rows)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(entrant: Entrant) -> str:
    parts = (entrant.version, entrant.back_end, entrant.fastest().arguments)
    return "; ".join(filter(None, parts)) or "gave no version"


@dataclass(frozen=True)
class Report:
    title: str
    work: Work
    rankings: list[Ranking]
    network: str = ""
    """Empty where only the engines' commands say."""

    def processor(self) -> str:
        return processor(min(self.work.cores))

    def entrants(self) -> list[Entrant]:
        return [row.entrant for ranking in self.rankings for row in ranking.rows]

    def facts(self) -> list[str]:
        """Lines of plain text."""
        work = self.work
        rounds = len(self.entrants()[0].fastest().rounds)
        programs = {each.name: describe(each) for each in self.entrants()}
        return [
            f"Processor: {self.processor()}, {counted(len(work.cores), 'core')}",
            *([f"Network: {self.network}"] if self.network else []),
            *(f"{name}: {description}" for name, description in programs.items()),
            f"Method: {counted(work.visits, 'visit')} a search, "
            f"{counted(len(work.positions), 'position')}; the median and range of "
            f"{counted(rounds, 'round')}",
        ]


def plain(text: str) -> str:
    """One line, with nothing that would steer a terminal or that XML forbids."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def ratio_text(ratio: Spread) -> str:
    return f"{ratio.median:.2f} ({ratio.least:.2f} to {ratio.greatest:.2f})"
