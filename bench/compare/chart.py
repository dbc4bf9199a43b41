"""A report as SVG: a bar for each median speed, with a line over the range of the rounds."""

import textwrap
from html import escape

from contest import figure
from results import Ranking, Report, Row, plain, ratio_text

MARGIN = 10
LETTER = 8
"""A generous width for one letter."""
BARS = 360
LABELS = 250
ROW = 30
LINE = 16


def text(x: int, y: int, content: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(plain(content))}</text>'


def bar(row: Row, left: int, top: int, scale: float, colour: str) -> list[str]:
    speed = row.speed
    least, greatest = left + round(scale * speed.least), left + round(scale * speed.greatest)
    whisker = f"M{least} {top + 6}v10m0 -5H{greatest}m0 -5v10"
    return [
        text(left - MARGIN, top + 16, row.entrant.name, 'text-anchor="end"'),
        f'<rect x="{left}" y="{top}" width="{scale * speed.median:.0f}" height="22" '
        f'fill="{colour}"/>',
        f'<path d="{whisker}" stroke="black" fill="none"/>',
        text(greatest + 8, top + 16, figure(speed.median)),
        text(left + BARS + LABELS - MARGIN, top + 16, ratio_text(row.ratio), 'text-anchor="end"'),
    ]


def panel(ranking: Ranking, left: int, top: int) -> list[str]:
    scale = BARS / max(row.speed.greatest for row in ranking.rows)
    right = left + BARS + LABELS - MARGIN
    parts = [
        text(left, top + 20, f"{ranking.unit.title()} a second", 'fill="#555"'),
        text(right, top + 20, ranking.ratio_heading(), 'fill="#555" text-anchor="end"'),
    ]
    for number, row in enumerate(ranking.rows):
        colour = "#43a047" if number == 0 else "#b0bec5"
        parts += bar(row, left, top + ROW * (number + 1), scale, colour)
    return parts


def chart(report: Report) -> str:
    left = 2 * MARGIN + LETTER * max(len(each.name) for each in report.entrants())
    width = max(left + BARS + LABELS, 2 * MARGIN + (LETTER + 1) * len(report.title))
    parts = [text(MARGIN, 24, report.title, 'font-weight="bold"')]
    top = 30
    for ranking in report.rankings:
        parts += panel(ranking, left, top)
        top += ROW * (len(ranking.rows) + 1)
    for fact in report.facts():
        for line in textwrap.wrap(plain(fact), width // 7, break_on_hyphens=False):
            top += LINE
            parts.append(text(MARGIN, top, line, 'font-size="12" fill="#555"'))
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top + MARGIN}" '
        'font-family="sans-serif" font-size="14">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])
