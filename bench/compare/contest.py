"""Finds each engine's fastest settings, and times the engines in turns."""

import statistics
import sys
from contextlib import closing
from dataclasses import dataclass, field, replace

from engines import Engine, EngineError, Round, SlowSearch, Work

# One trial is noisy, so this many of an engine's settings go on to the rounds, if they are close.
FINALISTS = 2
CLOSE = 1.5
# The variants of a setting are left out if the best is this many times as fast.
HOPELESS = 2
# A trial is stopped after this many times the best one's time, but never so soon that a hiccup of
# the machine could be the cause.
CUTOFF = 3
LEAST_CUTOFF_SECONDS = 5


@dataclass
class Setting:
    """Arguments that are added to an engine's command, and how it fared with them."""

    arguments: str
    variant_of: "Setting | None" = None
    trial_speed: float = 0
    refusal: str = ""
    dropped: str = ""
    """Why it has no speed, though it was not refused."""
    rounds: list[Round] = field(default_factory=list)


@dataclass
class Entrant:
    """An engine. Its first setting must work, while any other may be refused."""

    name: str
    protocol: type[Engine]
    command: str
    settings: list[Setting] = field(default_factory=lambda: [Setting("")])
    version: str = ""
    """Unless it is given, the program's own word is taken."""
    back_end: str = ""

    def command_of(self, setting: Setting) -> str:
        return f"{self.command} {setting.arguments}".strip()

    def best_trial_speed(self) -> float:
        return max(each.trial_speed for each in self.settings)

    def finalists(self) -> list[Setting]:
        close = [
            each for each in self.settings if CLOSE * each.trial_speed >= self.best_trial_speed()
        ]
        return sorted(close, key=lambda each: -each.trial_speed)[:FINALISTS]

    def fastest(self) -> Setting:
        return max(
            self.finalists(), key=lambda each: statistics.median(one.speed for one in each.rounds)
        )

    def measure(self, setting: Setting, work: Work) -> Round:
        with closing(self.protocol(self.name, self.command_of(setting), work)) as engine:
            result = engine.measure()
            self.version = self.version or engine.version
            self.back_end = self.back_end or engine.back_end()
            return result

    def check(self, work: Work) -> None:
        """Quickly finds a command, network or position that does not work."""
        self.measure(self.settings[0], replace(work, visits=1))


def figure(speed: float) -> str:
    """Large networks make only a few evaluations a second."""
    return f"{speed:,.{0 if speed >= 100 else 1 if speed >= 10 else 2}f}"


def tell(stage: str, entrant: Entrant, setting: Setting, outcome: str | float) -> None:
    if not isinstance(outcome, str):
        outcome = f"{figure(outcome)} {entrant.protocol.unit}/s"
    label = f"{entrant.name} {setting.arguments}".strip()
    print(f"{stage}, {label}: {outcome}", file=sys.stderr)


def run_contest(entrants: list[Entrant], work: Work, rounds: int) -> None:
    """Fills in the settings of entrants that have been checked."""
    for entrant in entrants:
        if len(entrant.settings) > 1:
            try_settings(entrant, replace(work, positions=work.positions[:1]))
    turns = [(entrant, each) for entrant in entrants for each in entrant.finalists()]
    for number in range(rounds):
        # Every other round goes backwards, so that a drift favours nobody.
        for entrant, setting in turns[:: -1 if number % 2 else 1]:
            setting.rounds.append(entrant.measure(setting, work))
            tell(f"round {number + 1}", entrant, setting, setting.rounds[-1].speed)


def try_settings(entrant: Entrant, work: Work) -> None:
    """Variants come last, when it is known which settings are worth varying."""
    first, *others = entrant.settings
    first.trial_speed = entrant.measure(first, work).speed
    tell("trial", entrant, first, first.trial_speed)
    for setting in (each for each in others if not each.variant_of):
        try_setting(entrant, setting, work)
    bar = entrant.best_trial_speed() / HOPELESS
    for setting in others:
        if setting.variant_of and setting.variant_of.trial_speed >= bar:
            try_setting(entrant, setting, work)
        elif setting.variant_of:
            setting.dropped = "not tried"
    if all(each.refusal for each in others):
        raise EngineError(f"every setting to try failed: {others[0].refusal}")


def try_setting(entrant: Entrant, setting: Setting, work: Work) -> None:
    """A build or a processor may lack a back end, which is recorded."""
    cutoff = max(CUTOFF * work.visits / entrant.best_trial_speed(), LEAST_CUTOFF_SECONDS)
    try:
        limited = replace(work, timeout=min(cutoff, work.timeout))
        setting.trial_speed = entrant.measure(setting, limited).speed
    except SlowSearch:
        setting.dropped = "stopped: far slower than the best"
    except EngineError as error:
        setting.refusal = str(error)
    tell("trial", entrant, setting, setting.refusal or setting.dropped or setting.trial_speed)
