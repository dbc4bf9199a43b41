"""Finds where two nested answers differ."""

import re
from typing import NamedTuple

ABSENT = "(absent)"
# Errors whose words a client or the GTP standard relies on.
STANDARD_ERRORS = (
    "^illegal move", "^unacceptable size", "^unacceptable komi", "^cannot undo", "^unknown command",
    "Illegal move(?! in )",
)  # fmt: skip


class Overlap(dict):
    """Values by move. Two searches need not try the same moves, but must share one."""


class Message(str):
    """The text of an error. Each engine has its own words, except for the standard ones."""


class Difference(NamedTuple):
    case: str
    step: str
    path: str
    ours: object
    theirs: object

    def __str__(self):
        ours, theirs = repr(self.ours)[:200], repr(self.theirs)[:200]
        return f"[{self.case}] {self.path}: ours {ours}, KataGo's {theirs}\n    {self.step}"


def tolerance(key, value):
    if key in ("ownership", "movesOwnership", "ownershipStdev", "movesOwnershipStdev"):
        return 0.005  # The tree keeps a byte for each point.
    if key in ("prior", "humanPrior", "policy", "humanPolicy"):
        return 1e-4 + 1e-3 * abs(value)  # The tree keeps 16 bits for each move.
    if key in ("utility", "utilityLcb"):
        return 1e-3  # KataGo interpolates the score's part in a table.
    if key.startswith(("raw", "white", "human", "short", "var", "score")):
        if any(word in key.lower() for word in ("score", "lead", "time", "shortterm")):
            return 0.005 + 1e-4 * abs(value)  # kata-raw-nn prints three decimals.
    return 1e-4 * max(1.01, abs(value))


def is_number(value):
    return isinstance(value, int | float) and not isinstance(value, bool)


def agree(ours, theirs, key):
    if isinstance(theirs, Message):
        return all(re.search(words, ours) for words in STANDARD_ERRORS if re.search(words, theirs))
    if is_number(ours) and is_number(theirs):
        return abs(ours - theirs) <= tolerance(key, theirs)
    return type(ours) is type(theirs) and ours == theirs


def differences(ours, theirs, path=()):
    """Yields (path, ours, theirs). Of a list of numbers, only the first that differs."""
    if isinstance(ours, Overlap) and isinstance(theirs, Overlap):
        shared = [move for move in theirs if move in ours]
        if not shared and (ours or theirs):
            yield ".".join(path), list(ours), list(theirs)
        yield from differences([ours[m] for m in shared], [theirs[m] for m in shared], path)
    elif isinstance(ours, dict) and isinstance(theirs, dict):
        for key in {**theirs, **ours}:
            yield from differences(ours.get(key, ABSENT), theirs.get(key, ABSENT), (*path, key))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        first_by_path = {}
        for our_item, their_item in zip(ours, theirs, strict=True):
            for found in differences(our_item, their_item, path):
                first_by_path.setdefault(found[0], found)
        yield from first_by_path.values()
    elif ours is ABSENT or theirs is ABSENT or not agree(ours, theirs, path[-1]):
        yield ".".join(path), ours, theirs


def compare(case, ours, theirs):
    """The differences between two lists of (step, answer), up to a step that only one accepts."""
    found = []
    for (step, our_answer), (_, their_answer) in zip(ours, theirs, strict=False):
        if our_answer["status"] != their_answer["status"]:
            statuses = [
                " ".join([answer["status"], answer.get("message", "")]).strip()
                for answer in (our_answer, their_answer)
            ]
            return [*found, Difference(case, step, "status", *statuses)]
        found += [Difference(case, step, *item) for item in differences(our_answer, their_answer)]
    return found
