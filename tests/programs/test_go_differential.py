"""Sends the same GTP scripts and JSON queries to hornbeam-go and to KataGo, and compares."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from differential import gtp_cases, json_cases
from differential.cases import Case, Session
from differential.comparison import compare
from differential.drivers import run_session
from differential.exceptions import EXCUSES
from go_random_network import write_network
from go_support import PROGRAM
from support import REFERENCE, ROOT, needs_reference

VERSION = "1.16.4"
DIFFERENCES_PAGE = ROOT / "docs" / "reference" / "katago-differences.md"
DOCUMENTED_KEYS = """
    isDuringSearch turnNumber noResults moveInfos rootInfo ownership ownershipStdev policy
    humanPolicy move visits edgeVisits winrate scoreMean scoreStdev scoreLead scoreSelfplay prior
    humanPrior utility lcb utilityLcb weight edgeWeight order playSelectionValue isSymmetryOf pv
    pvVisits pvEdgeVisits movesOwnership movesOwnershipStdev thisHash symHash currentPlayer
    rawWinrate rawLead rawScoreSelfplay rawScoreSelfplayStdev rawNoResultProb rawStWrError
    rawStScoreError rawVarTimeLeft humanWinrate humanScoreMean humanScoreStdev humanStWrError
    humanStScoreError version git_hash models internalName maxBatchSize usesHumanSLProfile usingFP16
""".split()


def find_katago():
    """The one that is named, else the one that .ci/run installs, else one on the PATH."""
    path = os.pathsep.join([str(ROOT / "build" / "katago" / "bin"), *os.get_exec_path()])
    program = shutil.which(os.environ.get("HORNBEAM_KATAGO", "katago"), path=path)
    if not program:
        raise unittest.SkipTest(f"set HORNBEAM_KATAGO to KataGo {VERSION}")
    version = subprocess.run([program, "version"], capture_output=True, text=True, check=True)
    if f"KataGo v{VERSION}" not in version.stdout.splitlines():
        raise unittest.SkipTest(f"{program} is not KataGo {VERSION}")
    return Path(program).absolute()


@needs_reference
class Differential(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        katago = find_katago()
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        for name, text in gtp_cases.RECORDS.items():
            (cls.folder / name).write_text(text)
        cls.networks = {
            "g170": REFERENCE / "go" / "nets" / "g170-b6c96-s175395328-d26788732.bin.gz",
            "random": REFERENCE / "go" / "nets" / "random-b4c64nbt-v15.bin.gz",
            "human": write_network(cls.folder / "human.txt.gz", human=True),
        }
        lists = Session("lists", "gtp", [Case("lists", ["list_commands", "kata-get-params"])])
        cls.commands, defaults = (answer["reply"] for _, answer in cls.ask(katago, lists)[0])
        cls.sessions = [*gtp_cases.sessions(defaults), *json_cases.sessions(defaults)]
        cls.katago_answers, cls.differences = [], []
        for session in cls.sessions:
            # KataGo's cache leaves the history out of its keys, so it would mix cases up. Ours
            # stays on: a setting that its keys lack then shows as a difference.
            uncached = session._replace(settings={**session.settings, "nnCacheSizePowerOfTwo": -1})
            both = cls.ask(PROGRAM, session), cls.ask(katago, uncached)
            for case, ours, theirs in zip(session.cases, *both, strict=True):
                cls.katago_answers += theirs
                cls.differences += compare(f"{session.name}: {case.name}", ours, theirs)

    @classmethod
    def ask(cls, program, session):
        return run_session(program, session, cls.networks, cls.folder)

    def test_every_difference_is_one_that_the_manual_lists(self):
        unlisted = [d for d in self.differences if not any(e.covers(d) for e in EXCUSES)]
        if unlisted:
            self.fail("\n".join([f"{len(unlisted)} differences", *map(str, unlisted)]))

    def test_every_excuse_is_still_needed(self):
        unused = [e for e in EXCUSES if not any(map(e.covers, self.differences))]
        self.assertEqual(unused, [])

    def test_the_manual_lists_exactly_the_excuses(self):
        listed = re.findall(r"^\| `([a-z-]+)` \|", DIFFERENCES_PAGE.read_text(), re.MULTILINE)
        self.assertCountEqual(listed, {excuse.id for excuse in EXCUSES})

    def test_each_protocol_has_200_distinct_cases(self):
        for protocol in ("gtp", "analysis"):
            sessions = [session for session in self.sessions if session.protocol == protocol]
            distinct = {json.dumps(case.steps) for session in sessions for case in session.cases}
            self.assertGreaterEqual(len(distinct), 200, protocol)

    def test_katago_accepts_each_of_its_commands_and_gives_each_documented_key(self):
        for step, answer in self.katago_answers:
            self.assertIn(answer["status"], ("=", "?", "accepted", "error"), step)
        accepted = {step.split()[0] for step, a in self.katago_answers if a["status"] == "="}
        self.assertEqual(set(self.commands) - accepted, set())
        keys = re.findall(r'"(\w+)":', json.dumps([answer for _, answer in self.katago_answers]))
        self.assertEqual(set(DOCUMENTED_KEYS) - set(keys), set())


if __name__ == "__main__":
    unittest.main()
