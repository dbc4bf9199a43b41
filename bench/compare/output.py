"""Writes a report as JSON, Markdown and SVG."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from chart import chart
from contest import Setting
from engines import Round
from results import Ranking, Report, Row
from tables import markdown

FORMAT_VERSION = 1


def round_record(figures: Round, unit: str) -> dict[str, float]:
    """What was not measured is left out."""
    others = {key: value for key, value in asdict(figures).items() if value and key != "speed"}
    return {f"{unit}_per_second": figures.speed, **others}


def setting_record(setting: Setting, unit: str) -> dict[str, object]:
    return {
        "arguments": setting.arguments,
        "trial_speed": setting.trial_speed,
        "refusal": setting.refusal,
        "dropped": setting.dropped,
        "rounds": [round_record(each, unit) for each in setting.rounds],
    }


def engine_record(row: Row, ranking: Ranking) -> dict[str, object]:
    entrant, unit = row.entrant, ranking.unit
    return {
        "name": entrant.name,
        "version": entrant.version,
        "back_end": entrant.back_end,
        "unit": unit,
        "baseline": ranking.baseline,
        "median": round_record(row.median, unit),
        "ratio": row.ratio.median,
        "least_ratio": row.ratio.least,
        "greatest_ratio": row.ratio.greatest,
        "command": entrant.command_of(entrant.fastest()),
        "rounds": [round_record(each, unit) for each in entrant.fastest().rounds],
        "tried": [setting_record(each, unit) for each in entrant.settings],
    }


def record(report: Report) -> dict[str, object]:
    return {
        "version": FORMAT_VERSION,
        "processor": report.processor(),
        "network": report.network or None,
        "visits": report.work.visits,
        "cores": sorted(report.work.cores),
        "positions": [" ".join(moves) for moves in report.work.positions],
        "baseline": report.rankings[0].baseline,
        "engines": [engine_record(row, each) for each in report.rankings for row in each.rows],
    }


def prepare_output(out: str | None) -> None:
    """Before the timing, so that none of it is lost to a bad name."""
    if not out:
        return
    folder = Path(f"{out}.json").parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"--out: cannot make the folder {folder}: {error.strerror}") from error
    if not os.access(folder, os.W_OK):
        raise ValueError(f"--out: the folder {folder} cannot be written")


def publish(report: Report, out: str | None) -> None:
    tables = markdown(report)
    print(tables, end="")
    if not out:
        return
    files = {
        "json": json.dumps(record(report), indent=2) + "\n",
        "md": tables,
        "svg": chart(report),
    }
    for suffix, content in files.items():
        Path(f"{out}.{suffix}").write_text(content, encoding="utf-8")
    print(f"wrote {out}.json, .md and .svg", file=sys.stderr)
