"""A report as Markdown."""

import re

from contest import Entrant, Setting, figure
from results import Ranking, Report, Row, plain, ratio_text


def escaped(text: str) -> str:
    """An underscore within a word is left alone: it has no meaning, and names are full of them."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", plain(text))


def bullet(text: str) -> str:
    """The text must not start a heading or another list."""
    return "- " + re.sub(r"^(\d*)([#+.)-])", r"\1\\\2", escaped(text)) + "\n"


def table(headings: list[str], alignment: list[str], rows: list[list[str]]) -> str:
    lines = [list(map(escaped, headings)), alignment, *(list(map(escaped, row)) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def speed_cells(row: Row) -> list[str]:
    speed = row.speed
    return [
        row.entrant.name,
        f"{figure(speed.median)} ({figure(speed.least)} to {figure(speed.greatest)})",
        ratio_text(row.ratio),
    ]


def ranking_table(ranking: Ranking) -> str:
    headings = ["Engine", f"{ranking.unit.title()}/s (range)", f"{ranking.ratio_heading()} (range)"]
    rows = list(map(speed_cells, ranking.rows))
    if ranking.unit == "visits":
        headings += ["Bytes a visit", "First move, s"]
        for cells, row in zip(rows, ranking.rows, strict=True):
            cells.append(f"{row.median.resident_bytes_per_visit:,.0f}")
            cells.append(f"{row.median.seconds_to_first_move:.3f}")
    return table(headings, ["---"] + ["---:"] * (len(headings) - 1), rows)


def trial_cells(entrant: Entrant, setting: Setting) -> list[str]:
    kept = setting is entrant.fastest()
    return [
        setting.arguments or "as given",
        figure(setting.trial_speed) if setting.trial_speed else "",
        "kept" if kept else setting.refusal or setting.dropped or "slower",
    ]


def trial_table(entrant: Entrant) -> str:
    """What became of each of an engine's settings."""
    speed = f"{entrant.protocol.unit.title()}/s in the trial"
    return table(
        [f"Settings of {entrant.name}", speed, "Outcome"],
        ["---", "---:", "---"],
        [trial_cells(entrant, each) for each in entrant.settings],
    )


def markdown(report: Report) -> str:
    facts = "".join(map(bullet, report.facts()))
    trials = [trial_table(each) for each in report.entrants() if len(each.settings) > 1]
    return "\n".join([*map(ranking_table, report.rankings), facts, *trials])
