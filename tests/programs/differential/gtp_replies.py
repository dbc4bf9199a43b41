"""Reads the reply to a GTP command into values that can be compared."""

import json
import re

from differential.comparison import Message
from differential.searches import Restriction, summarize

UNTIL_STOPPED = ("analyze", "lz-analyze", "kata-analyze")
SECTIONS = ("info", "rootInfo", "ownership", "ownershipStdev")
LISTS = ("pv", "pvVisits", "pvEdgeVisits", "movesOwnership", "movesOwnershipStdev")
WORD_SETS = (
    "list_commands", "kata-list-params", "kata-list_time_settings", "final_status_list",
    "fixed_handicap",
)  # fmt: skip
FOR_PEOPLE = ("showboard", "kata-benchmark", "kata-debug-print-tc", "debug_moves")
VERTEX = re.compile(r"[A-T]\d+|pass")


def value_of(word):
    if re.fullmatch(r"-?\d+", word):
        return int(word)
    return float(word) if re.fullmatch(r"-?\d+\.?\d*(e[-+]?\d+)?", word) else word


def keyed(words):
    """Each word that is neither a number nor a vertex starts a list."""
    lists = {}
    for word in map(value_of, words):
        if isinstance(word, str) and word != "NAN" and not VERTEX.fullmatch(word):
            values = lists[word] = []
        else:
            values.append(word)
    return {key: v if key in LISTS or len(v) != 1 else v[0] for key, v in lists.items()}


def analysis_line(line):
    """In the form of an answer of the JSON protocol."""
    report = {"moveInfos": []}
    parts = re.split(rf"(?:^| )({'|'.join(SECTIONS)}) ", line)[1:]
    for section, text in zip(parts[::2], parts[1::2], strict=True):
        if section == "info":
            report["moveInfos"].append(keyed(text.split()))
        elif section == "rootInfo":
            report[section] = keyed(text.split())
        else:
            report[section] = [float(word) for word in text.split()]
    return report


def analysis(name, arguments, lines):
    answer = {"other lines": [line for line in lines if not line.startswith("info ")]}
    reports = [analysis_line(line) for line in lines if line.startswith("info ")]
    # A search may or may not have reported before it was cancelled.
    if not reports or "play cancelled" in lines:
        return answer
    infos = reports[-1]["moveInfos"]
    # Clients take all that follows `pv` for the variation, unless they asked for more.
    answer["last keys"] = sorted({" ".join([*info][[*info].index("pv") :]) for info in infos})
    if name.startswith("lz-"):
        scaled = [(info, key) for info in infos for key in ("winrate", "prior", "lcb")]
        answer["whole numbers"] = all(isinstance(info[key], int) for info, key in scaled)
        for info, key in scaled:
            info[key] /= 10000
    for limit, count in re.findall(r"(minmoves|maxmoves) (\d+)", arguments):
        answer[limit] = (min if limit == "minmoves" else max)(len(infos), int(count))
    restrictions = [
        Restriction(kind == "allow", player, moves.split(","), int(depth))
        for kind, player, moves, depth in re.findall(r"(allow|avoid) (\w+) (\S+) (\d+)", arguments)
    ]
    mover = "W" if arguments.lower().startswith("w") else "B"
    endless = name in UNTIL_STOPPED
    answer["search"] = summarize(reports[-1], mover, restrictions, endless)
    if "each pv starts with its move" in answer["search"]:
        answer["other lines"] = [VERTEX.sub("MOVE", line) for line in answer["other lines"]]
    return answer


def game_record(text):
    """What makes the position. Each engine names the rules and the players in its own way."""
    kept = {"moves": re.findall(r";\s*([BW]\[\w*\])", text)}
    for name, values in re.findall(r"(?<![A-Z])(SZ|KM|AB|AW)((?:\[[^\]]*\]\s*)+)", text):
        kept[name] = sorted(map(value_of, re.findall(r"\[(.*?)\]", values)))
    return kept


def content(name, arguments, text):
    if "analyze" in name:
        return analysis(name, arguments, text.splitlines())
    if name in ("kata-raw-nn", "kata-raw-human-nn"):
        # "raw" keeps these apart from the policy that a tree has stored, which is less exact.
        text = text.replace("policy", "rawPolicy")
        return [keyed(["symmetry", *part.split()]) for part in text.split("symmetry")[1:]]
    if name == "kata-get-params":
        # Some numbers come as strings, such as "1e+06".
        return json.loads(re.sub(r'"(\d[\d.e+]*)"', lambda number: f'"{float(number[1])}"', text))
    if name in ("kata-get-rules", "kata-get-models"):
        return json.loads(text)
    if name in WORD_SETS:
        return dict.fromkeys(text.split(), "listed")
    if name in FOR_PEOPLE:
        return "text" if text else ""
    if name == "printsgf" and text:
        return game_record(text)
    if name == "place_free_handicap":
        return len(set(text.split()) - {"pass"})
    if name.endswith(("cputime", "cpu_time")):
        return float(text) >= 0
    return value_of(text)


def read_reply(command, reply):
    name, arguments = re.match(r"\s*\d*\s*(\S+)\s*([^#]*)", command).groups()
    status, number, text = re.fullmatch(r"(.)(\d*)(.*)", reply, re.DOTALL).groups()
    if status != "=":
        return {"status": status, "id": number, "message": Message(text.strip())}
    return {"status": status, "id": number, "reply": content(name, arguments, text.strip())}
