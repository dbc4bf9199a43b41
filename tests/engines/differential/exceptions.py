"""The differences that remain on purpose. docs/reference/katago-differences.md says why."""

import re
from typing import NamedTuple


class Excuse(NamedTuple):
    """Regular expressions: `step` is searched for, and the others must match from the start."""

    id: str
    step: str
    path: str
    ours: str = ""
    theirs: str = ""

    def covers(self, difference):
        return bool(
            re.search(self.step, difference.step)
            and re.fullmatch(self.path, difference.path)
            and re.match(self.ours, str(difference.ours))
            and re.match(self.theirs, str(difference.theirs))
        )


EXCUSES = [
    Excuse("identity", "^(name|version)$", "reply"),
    Excuse("identity", "query_version", r"actions\.(version|git_hash)"),
    Excuse("more-commands", "^list_commands$", r"reply\..*", ours="listed"),
]
