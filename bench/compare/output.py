"""The results of a comparison as a summary, a table and a chart."""

import statistics
from dataclasses import dataclass
from html import escape

from contest import Entrant, Round


@dataclass(frozen=True)
class Summary:
    """Medians over the rounds. Each round gives one ratio of speeds."""

    name: str
    median: Round
    ratio: float
    least_ratio: float
    greatest_ratio: float


def summarise(results: dict[str, list[Round]], baseline: str | None) -> list[Summary]:
    """Ratios are each engine's speed over the baseline's, or else the first's over each one's."""
    first = next(iter(results.values()))
    summaries = []
    for name, rounds in results.items():
        over, under = (rounds, results[baseline]) if baseline else (first, rounds)
        ratios = [
            a.visits_per_second / b.visits_per_second for a, b in zip(over, under, strict=True)
        ]
        median = Round(
            statistics.median(each.visits_per_second for each in rounds),
            statistics.median(each.resident_bytes_per_visit for each in rounds),
            statistics.median(each.seconds_to_first_move for each in rounds),
        )
        summaries.append(Summary(name, median, statistics.median(ratios), min(ratios), max(ratios)))
    return summaries


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def table(summaries: list[Summary], baseline: str | None) -> str:
    """Markdown."""
    ratio = f"Times {cell(baseline)}" if baseline else "First engine's lead"
    lines = [
        f"| Engine | Visits/s | {ratio} (range) | Bytes a visit | First move, s |",
        "| --- | ---: | ---: | ---: | ---: |",
    ]
    for each in summaries:
        lines.append(
            f"| {cell(each.name)} | {each.median.visits_per_second:,.0f} "
            f"| {each.ratio:.2f} ({each.least_ratio:.2f} to {each.greatest_ratio:.2f}) "
            f"| {each.median.resident_bytes_per_visit:,.0f} "
            f"| {each.median.seconds_to_first_move:.3f} |"
        )
    return "\n".join(lines) + "\n"


def trial_table(entrant: Entrant) -> str:
    """What became of each of an engine's settings, if it had several, as Markdown."""
    if len(entrant.settings) == 1:
        return ""
    lines = [
        "",
        f"| Settings of {cell(entrant.name)} | Visits/s in the trial | Outcome |",
        "| --- | ---: | --- |",
    ]
    for each in entrant.settings:
        speed = "" if each.refusal else f"{each.trial_speed:,.0f}"
        outcome = "kept" if each is entrant.fastest() else cell(each.refusal) or "slower"
        lines.append(f"| {cell(each.arguments) or 'as given'} | {speed} | {outcome} |")
    return "\n".join(lines) + "\n"


def chart(title: str, summaries: list[Summary]) -> str:
    """A bar for each engine's speed, as SVG."""
    fastest = max(each.median.visits_per_second for each in summaries)
    left = 20 + 8 * max(len(each.name) for each in summaries)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + 500}" '
        f'height="{50 + 30 * len(summaries)}" font-family="sans-serif" font-size="14">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="24" font-weight="bold">{escape(title)}</text>',
    ]
    for row, each in enumerate(summaries):
        top = 40 + 30 * row
        speed = each.median.visits_per_second
        width = round(400 * speed / fastest)
        colour = "#2e7d32" if row == 0 else "#90a4ae"
        parts += [
            f'<text x="{left - 10}" y="{top + 16}" text-anchor="end">{escape(each.name)}</text>',
            f'<rect x="{left}" y="{top}" width="{width}" height="22" fill="{colour}"/>',
            f'<text x="{left + width + 8}" y="{top + 16}">{speed:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
