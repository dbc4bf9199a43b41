"""Starts hornbeam-go as Go's clients start KataGo, sends what they send, and reads as they read."""

import json
import re
import subprocess
import unittest

from go_random_network import write_network
from go_support import PROGRAM, infos, query
from support import PATIENCE, Process, ProgramTest

GTP_KEYS = """
logAllGTPCommunication = true
logSearchInfo = true
logToStderr = false
rules = tromp-taylor
allowResignation = false
resignThreshold = -0.90
maxVisits = 20
ponderingEnabled = false
numSearchThreads = 1
playoutDoublingAdvantage = 0
ogsChatToStderr = true
"""
ANALYSIS_KEYS = """
logErrorsAndWarnings = false
reportAnalysisWinratesAs = BLACK
maxVisits = 500
numAnalysisThreads = 2
numSearchThreadsPerAnalysisThread = 2
nnMaxBatchSize = 64
nnCacheSizePowerOfTwo = 12
nnMutexPoolSizePowerOfTwo = 8
"""
VERTEX = r"([A-HJ-T]\d+|pass)"


class Client(Process):
    """Keeps the lines that are no part of a reply: standard error, where it is merged."""

    def __init__(self, *arguments, stderr):
        super().__init__(PROGRAM, *arguments, stderr=stderr)
        self.log = []

    def line(self, start=""):
        *skipped, line = self.read_until(start)
        self.log += skipped
        return line

    def ask(self, *commands):
        """The lines of the last reply."""
        for command in commands:
            self.send(command)
            lines = [self.line(("=", "?")), *iter(self.line, "")]
            assert lines[0].startswith("="), f"{command}: {lines}"
        return lines

    def analyze(self, command, stop):
        """The reply's first line and its first report."""
        self.send(command)
        header, report = self.line(("=", "?")), self.line("info ")
        self.ask(stop)
        return header, report

    def answer(self, **wanted):
        while True:
            answer = json.loads(self.line("{"))
            if wanted.items() <= answer.items():
                return answer
            assert "error" not in answer and "warning" not in answer, answer


class ClientTest(ProgramTest):
    def start(self, protocol, *flags, stderr=subprocess.STDOUT):
        keys = self.write("engine.cfg", GTP_KEYS if protocol == "gtp" else ANALYSIS_KEYS)
        network = write_network(self.folder / "model.txt.gz", human=False)
        arguments = [protocol, "-config", keys, "-model", network, *flags]
        return self.keep(Client(*arguments, stderr=stderr))

    def assert_numbers(self, words, count):
        self.assertEqual(len([float(word) for word in words]), count)


class Ogatak(ClientTest):
    def test_starts_ponders_and_quits(self):
        engine = self.start("analysis", "-quit-without-waiting")
        engine.send(json.dumps({"id": "query_version", "action": "query_version"}))
        version = engine.answer(action="query_version")["version"]
        # With any other form or an older version, it does not ask for an early first report.
        major, minor, _ = (int(re.match(r"\d+", part)[0]) for part in version.split("."))
        self.assertGreaterEqual((major, minor), (1, 12))
        engine.send(json.dumps(query("test_bs29", 29, rules="Chinese", maxVisits=1)))
        self.assertIn("error", engine.answer(id="test_bs29"))
        fields = {"rules": "Stone Scoring", "komi": 7, "maxVisits": 10**6, "analysisPVLen": 32}
        fields |= {"reportDuringSearchEvery": 0.1, "firstReportDuringSearchAfter": 0.05}
        fields |= {"includePolicy": True, "includeOwnership": True, "includeMovesOwnership": True}
        fields |= {"overrideSettings": {"reportAnalysisWinratesAs": "BLACK", "wideRootNoise": 0.04}}
        engine.send(json.dumps(query("1:1", 9, initialStones=[], initialPlayer="B", **fields)))
        while not (report := engine.answer(isDuringSearch=True))["moveInfos"]:
            pass
        orders = [info["order"] for info in report["moveInfos"]]
        self.assertEqual(orders, list(range(len(orders))))
        self.assert_numbers(report["moveInfos"][0]["ownership"], 81)
        # It shows an alert unless the hash is the one that it computes, which is KataGo's.
        self.assertEqual(report["rootInfo"]["thisHash"], "1521075FDD85FFE1B074F776AFC4E49D")
        # It sends its next query only after this echo, also where the search has ended.
        stop = {"id": "stop!1:1", "action": "terminate", "terminateId": "1:1"}
        for _ in range(2):
            engine.send(json.dumps(stop))
            self.assertEqual(engine.answer(action="terminate"), stop)
        # This query is still open when the input ends, and the program must end too.
        engine.send(json.dumps(query("1:2", 9, **{**fields, "maxVisits": 2**50})))
        self.assertIn("ready to begin handling requests", "\n".join(engine.log))
        self.assertNotIn("exception", "\n".join(engine.log))


class Lizzie(ClientTest):
    def test_takes_the_engine_for_katago_and_reads_scores_and_ownership(self):
        engine = self.start("gtp")
        self.assertRegex(engine.ask("1 name")[0], r"^=1 KataGo")
        engine.ask("2 version", "3 boardsize 7 5", "4 komi 0", "5 play B C3", "6 play B E3")
        header, report = engine.analyze("7 kata-analyze 10 ownership true", "8 name")
        self.assertEqual(header.strip(), "=7")
        self.assert_numbers(report.split("ownership")[1].strip().split(" "), 35)
        for info in infos(report):
            self.assertRegex(info["visits"], r"^\d+$")
            self.assert_numbers([info[k] for k in ("winrate", "lcb", "scoreMean", "scoreStdev")], 4)
        engine.ask("9 undo", "10 time_settings 0 2 1")
        _, report = engine.analyze("11 lz-analyze 10 avoid b D3,D2 30 avoid w D3,D2 30", "12 name")
        self.assertNotRegex(report, r"\bD[23]\b|\.")
        moves = [line for line in engine.ask("13 lz-genmove_analyze W 10") if line[:4] == "play"]
        self.assertRegex("\n".join(moves), rf"^play {VERTEX}$")
        # It reads standard error with the replies, and would take such lines for reports or moves.
        for line in engine.log:
            self.assertNotRegex(line, r"^(play|komi=|Tuning|info(?! move))| -> ")


class LizzieYzy(ClientTest):
    def test_start_up_and_settings(self):
        engine = self.start("gtp", stderr=subprocess.DEVNULL)
        self.assertRegex(engine.ask("name")[0], r"(?i)^= kata(?!gopda|gocustom|jigo)")
        # An older version is not asked for the ownership of each move.
        major, minor = engine.ask("version")[0].split()[1].split(".")[:2]
        self.assertGreater((int(major), int(minor)), (1, 10))
        self.assertEqual(engine.ask("list_commands")[0], "= protocol_version")
        settings = {"playoutDoublingAdvantage": 0.5, "analysisWideRootNoise": 0.1}
        settings |= {"rootPolicyTemperature": 1.1, "numSearchThreads": 2}
        settings |= {"maxVisits": 10, "maxPlayouts": 2**50}
        for name, value in settings.items():
            reply = engine.ask(f"kata-set-param {name} {value}", f"kata-get-param {name}")
            self.assertAlmostEqual(float(reply[0].removeprefix("= ")), value)
        rules = {"scoring": "AREA", "ko": "SIMPLE", "suicide": False, "tax": "ALL"}
        rules |= {"whiteHandicapBonus": "N-1", "hasButton": False}
        reply = engine.ask(f"kata-set-rules {json.dumps(rules)}", "kata-get-rules")
        self.assertLessEqual(rules.items(), json.loads(reply[0][2:]).items())
        engine.ask("komi 7.5", "rectangular_boardsize 7 5", "kata-time_settings fischer 600 5")
        self.assertRegex(engine.ask("kata-genmove_analyze B 10")[-1], rf"^play {VERTEX}$")

    def test_region_analysis_and_heat_map(self):
        engine = self.start("gtp", stderr=subprocess.DEVNULL)
        engine.ask("rectangular_boardsize 7 5", "play B A5")
        region = "allow b A1,A2,B1,B2 999 allow w A1,A2,B1,B2 999"
        options = "ownership true pvVisits true movesOwnership true ownership true"
        _, report = engine.analyze(f"kata-analyze W 10 {region} {options}", "stop")
        groups, ownership = report.split("ownership")
        self.assert_numbers(ownership.strip().split(" "), 35)
        for group in groups.split(" info "):
            self.assertRegex(
                group.strip(), r" pv( [AB][12]| pass)+ pvVisits( \d+)+ movesOwnership( \S+){35}$"
            )
        lines = engine.ask("kata-raw-nn 3")
        self.assertEqual(lines[0], "= symmetry 3")
        for heading in ("policy", "whiteOwnership"):
            rows = lines[lines.index(heading) + 1 :][:5]
            self.assertEqual([len(row.split()) for row in rows], [7] * 5)

    def test_quick_analysis_of_a_game(self):
        threads = ("-override-config", "numSearchThreadsPerAnalysisThread=1")
        engine = self.start("analysis", "-quit-without-waiting", *threads)
        fields = {"includePVVisits": True, "includeOwnership": True, "includeMovesOwnership": True}
        fields |= {
            "rules": {"ko": "SIMPLE", "scoring": "AREA", "friendlyPassOk": True},
            "komi": 0.5,
        }
        fields |= {"initialStones": [["B", "B2"], ["B", "D4"]], "analyzeTurns": [0], "maxVisits": 2}
        fields |= {"overrideSettings": {"reportAnalysisWinratesAs": "SIDETOMOVE"}}
        engine.send(json.dumps(query("1", **fields)))
        answer = json.loads(engine.line("{"))
        self.assertEqual(answer["rootInfo"]["currentPlayer"], "W")
        keys = "order move visits winrate lcb prior scoreLead scoreStdev pv pvVisits ownership"
        self.assertLessEqual(set(keys.split()), answer["moveInfos"][0].keys())
        # Its Java casts these to Double, which fails for a number that has no point.
        self.assertEqual({type(value) for value in answer["ownership"]}, {float})


class Sabaki(ClientTest):
    def test_analyses_and_plays_with_the_first_commands_that_it_knows(self):
        engine = self.start("gtp", stderr=subprocess.DEVNULL)
        commands = engine.ask("name", "version", "protocol_version", "list_commands")
        # It prefers these, and would read their win rates as whole numbers.
        self.assertFalse({"analyze", "genmove_analyze"} & set(commands))
        self.assertLessEqual({"kata-analyze", "kata-genmove_analyze"}, set(commands))
        engine.ask("boardsize 7", "komi 0", "clear_board", "set_free_handicap C3 E5", "play W E3")
        _, report = engine.analyze("kata-analyze B 10", "protocol_version")
        for group in report.split("info ")[1:]:
            self.assertRegex(group.strip(), rf"^move .* scoreLead .* pv( {VERTEX})+$")
        self.assertRegex(engine.ask("kata-genmove_analyze B 50")[-1], rf"^play {VERTEX}$")
        engine.ask("undo", "undo")


class Gtp2ogs(ClientTest):
    def test_plays_under_every_clock_and_reports_for_the_chat(self):
        errors = self.folder / "errors.txt"
        with errors.open("w") as file:
            engine = self.start("gtp", stderr=file)

        def ask(*commands):
            return engine.ask(*(f"{command}\r" for command in commands))

        needed = "kgs-time_settings kata-list_time_settings kata-time_settings time_settings"
        needed += " time_left set_free_handicap place_free_handicap showboard final_score"
        self.assertLessEqual(set(needed.split()), set(ask("list_commands")))
        self.assertIn("fischer-capped", ask("kata-list_time_settings")[0])
        stones = ask("boardsize 9 7", "clear_board", "komi 0.5", "place_free_handicap 3")[0].split()
        self.assertEqual(len(set(stones[1:]) - {"pass"}), 3)
        for clock, left in (
            ("kgs-time_settings byoyomi 600 30 5", "0 5"),
            ("kgs-time_settings canadian 600 180 10", "100 4"),
            ("kata-time_settings fischer-capped 120 30 300 -1", "119 0"),
            ("time_settings 0 60 1", "59 1"),
            ("time_settings 900 0 0", "899 0"),
        ):
            ask("clear_board", "set_free_handicap c3 g5", clock)
            reply = ask(f"time_left black {left}", f"time_left white {left}", "genmove white")
            self.assertRegex("\n".join(reply), rf"^= {VERTEX}$")
        # An empty line within a reply would be taken for its end.
        ask("showboard")
        engine.send("protocol_version")
        self.assertEqual([engine.line(), engine.line()], ["= 2", ""])
        chat = r"MALKOVICH:Visits \d+ Winrate \d+\.\d\d% ScoreLead -?\d+\.\d ScoreStdev \d+\.\d PV "
        self.assertRegex(errors.read_text(), rf"(?s)KataGo.*\n{chat}{VERTEX}")
        ask("quit")
        self.assertEqual(engine.process.wait(PATIENCE), 0)


if __name__ == "__main__":
    unittest.main()
