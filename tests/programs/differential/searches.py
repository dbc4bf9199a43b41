"""Reduces the report of a search, in the JSON protocol's form, to what two engines must agree on.

With one or two visits the network decides every value, so all are kept. Two longer searches differ,
and of those only the keys, the raw values and the limits that were asked for are kept.
"""

from typing import NamedTuple

from differential.comparison import Overlap, is_number

# The starts of the keys whose values do not depend on the search.
FIXED = (
    "raw", "human", "policy", "currentPlayer", "thisHash", "symHash", "id", "turn", "isDuring",
)  # fmt: skip


class Restriction(NamedTuple):
    allow: bool
    player: str
    moves: list
    until_depth: int

    def forbids(self, player, move, depth):
        listed = move.upper() in [vertex.upper() for vertex in self.moves]
        applies = player == self.player[0].upper() and depth < self.until_depth
        return applies and listed != self.allow


def shape(key, value):
    if key.startswith(FIXED):
        return value
    if isinstance(value, list):
        return "list" if key.startswith("pv") else f"{len(value)} numbers"
    return "number" if is_number(value) else type(value).__name__


def forbidden_moves(infos, mover, restrictions):
    players = "BW" if mover == "B" else "WB"
    return [
        f"{move} at depth {depth}"
        for info in infos
        for depth, move in enumerate(info["pv"])
        if any(rule.forbids(players[depth % 2], move, depth) for rule in restrictions)
    ]


def summary_of_long_search(report):
    infos = report["moveInfos"]
    summary = {key: shape(key, value) for key, value in report.items()}
    if "rootInfo" in report:
        summary["rootInfo"] = {key: shape(key, value) for key, value in report["rootInfo"].items()}
    by_move = ("prior", "humanPrior")
    summary["moveInfos"] = {
        key: Overlap({i["move"]: i[key] for i in infos}) if key in by_move else shape(key, value)
        for info in infos
        for key, value in info.items()
    }
    summary["in order"] = [info["order"] for info in infos] == list(range(len(infos)))
    summary["each pv starts with its move"] = all(info["pv"][0] == info["move"] for info in infos)
    summary["each pv has its visits"] = all(
        len(value) == len(info["pv"])
        for info in infos
        for key, value in info.items()
        if key.startswith("pv")
    )
    return summary


def summarize(report, mover, restrictions, endless):
    """`endless` says that the clock or a command ended the search, not a count of visits."""
    visits = sum(info["visits"] for info in report["moveInfos"] if "isSymmetryOf" not in info)
    if not endless and visits <= 1:
        return report
    summary = summary_of_long_search(report)
    summary["forbidden moves"] = forbidden_moves(report["moveInfos"], mover, restrictions)
    if not endless and "rootInfo" in report:
        summary["rootInfo"]["visits"] = report["rootInfo"]["visits"]
    return summary
