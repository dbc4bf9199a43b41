"""Finds each engine's fastest settings, and times the engines in turns."""

import statistics
import sys
import time
from contextlib import closing
from dataclasses import dataclass, field, replace

from engines import Engine, EngineError, Work

# One trial is noisy, so this many of an engine's settings go on to the rounds.
FINALISTS = 2


@dataclass(frozen=True)
class Round:
    """One engine's figures in one round."""

    visits_per_second: float
    resident_bytes_per_visit: float
    seconds_to_first_move: float


@dataclass
class Setting:
    """Arguments that are added to an engine's command, and how it fared with them."""

    arguments: str
    trial_speed: float = 0
    refusal: str = ""
    rounds: list[Round] = field(default_factory=list)


class Entrant:
    """An engine. Its first setting is the command as given."""

    def __init__(self, name: str, command: str) -> None:
        self.name = name
        self.command = command
        self.settings = [Setting("")]

    def add(self, arguments: str) -> None:
        self.settings.append(Setting(arguments))

    def command_of(self, setting: Setting) -> str:
        return f"{self.command} {setting.arguments}".strip()

    def finalists(self) -> list[Setting]:
        working = [each for each in self.settings if not each.refusal]
        return sorted(working, key=lambda each: -each.trial_speed)[:FINALISTS]

    def fastest(self) -> Setting:
        return max(
            self.finalists(),
            key=lambda each: statistics.median(one.visits_per_second for one in each.rounds),
        )


def measure(engine: Engine) -> Round:
    work = engine.work
    engine.prepare([], 1)
    engine.search(work.patience)
    seconds_to_first_move = time.perf_counter() - engine.started
    visits = []
    seconds = 0.0
    for moves in work.positions:
        engine.prepare(moves, work.visits)
        start = time.perf_counter()
        visits.append(engine.search(work.timeout if work.visits > 1 else work.patience))
        seconds += time.perf_counter() - start
    engine.check_standard_error()
    resident = engine.peak_resident_bytes() / max(visits)
    return Round(sum(visits) / seconds, resident, seconds_to_first_move)


@dataclass(frozen=True)
class Contest:
    protocol: type[Engine]
    work: Work

    def run(self, entrants: list[Entrant], rounds: int) -> None:
        """Fills in the entrants' settings. Nothing slow starts until every command has worked."""
        for entrant in entrants:
            self.measure(entrant, entrant.settings[0], replace(self.work, visits=1))
        for entrant in entrants:
            if len(entrant.settings) > 1:
                self.try_settings(entrant)
        turns = [(entrant, each) for entrant in entrants for each in entrant.finalists()]
        for number in range(rounds):
            # Every other round goes backwards, so that a drift favours nobody.
            for entrant, setting in turns[:: -1 if number % 2 else 1]:
                setting.rounds.append(self.measure(entrant, setting, self.work))
                speed = setting.rounds[-1].visits_per_second
                label = f"{entrant.name} {setting.arguments}".strip()
                print(f"round {number + 1}, {label}: {speed:,.0f} visits/s", file=sys.stderr)

    def try_settings(self, entrant: Entrant) -> None:
        """On the first position. A build or a processor may lack a back end, which is recorded."""
        work = replace(self.work, positions=self.work.positions[:1])
        for setting in entrant.settings:
            try:
                setting.trial_speed = self.measure(entrant, setting, work).visits_per_second
            except EngineError as error:
                if not setting.arguments:
                    raise
                setting.refusal = str(error)
            outcome = setting.refusal or f"{setting.trial_speed:,.0f} visits/s"
            print(f"trial, {entrant.name} {setting.arguments}: {outcome}", file=sys.stderr)
        if all(each.refusal for each in entrant.settings[1:]):
            raise EngineError(f"every setting of --try failed: {entrant.settings[1].refusal}")

    def measure(self, entrant: Entrant, setting: Setting, work: Work) -> Round:
        with closing(self.protocol(entrant.name, entrant.command_of(setting), work)) as engine:
            return measure(engine)
