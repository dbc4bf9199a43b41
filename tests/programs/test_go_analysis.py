"""hornbeam-go's JSON analysis engine."""

import json
import unittest

from go_support import PROGRAM, GoTest, query
from support import json_lines, run

ENDLESS = 10**9


class Queries(GoTest):
    def test_it_starts_as_katago_does_and_finishes_its_queries_at_the_end(self):
        config = self.write("a.cfg", "maxVisits = 17\nnumSearchThreads = 8\nlogDir = logs\n")
        moves = [["B", "C3"], ["W", "pass"], ["B", "(0,0)"]]
        requests = [
            query(str(size), size, moves=moves, analyzeTurns=[0, 2, 3]) for size in (5, 9, 19)
        ]
        for request in requests:
            del request["maxVisits"]
        flags = ("-model", "uniform", "-config", config, "-override-config", "homeDataDir=/a,b")
        done = run(PROGRAM, "analysis", *flags, stdin="\n".join(map(json.dumps, requests)))
        self.assertEqual(done.returncode, 0, done.stderr)
        found = [
            (a["id"], a["turnNumber"], a["rootInfo"]["currentPlayer"], a["rootInfo"]["visits"])
            for a in json_lines(done.stdout)
        ]
        turns = ((0, "B"), (2, "B"), (3, "W"))
        self.assertCountEqual(found, [(n, *turn, 17) for n in ("5", "9", "19") for turn in turns])

    def test_an_answer_has_what_was_asked_for(self):
        switches = ("Ownership", "OwnershipStdev", "MovesOwnership", "Policy", "PVVisits")
        request = query(moves=[["B", "B5"]], analysisPVLen=1, maxVisits=100)
        answer = self.analysis().ask({**request, **{f"include{s}": True for s in switches}})
        self.assertEqual((len(answer["ownership"]), len(answer["ownershipStdev"])), (25, 25))
        self.assertEqual([i for i, prior in enumerate(answer["policy"]) if prior < 0], [1])
        self.assertAlmostEqual(sum(answer["policy"]) + 1, 1, delta=0.002)
        self.assertEqual(sum(move["visits"] for move in answer["moveInfos"]), 99)
        for order, move in enumerate(answer["moveInfos"]):
            self.assertEqual((move["order"], move["pv"][0]), (order, move["move"]))
            self.assertEqual((move["pvVisits"][0], len(move["ownership"])), (move["visits"], 25))
            self.assertLessEqual(len(move["pv"]), 2)
            self.assertLessEqual(move["lcb"], move["winrate"])

    def test_each_query_has_its_own_komi_and_perspective(self):
        engine = self.analysis()
        for komi, view, wins in ((50, "BLACK", 0), (50, "SIDETOMOVE", 1), (-50, "WHITE", 0)):
            settings = {"reportAnalysisWinratesAs": view, "wideRootNoise": 0.04, "maxTime": 200}
            root = engine.ask(query(komi=komi, initialPlayer="W", overrideSettings=settings))[
                "rootInfo"
            ]
            self.assertAlmostEqual(root["winrate"], wins, delta=0.01)
            self.assertEqual(root["scoreLead"] > 0, bool(wins))

    def test_mirror_images_share_one_hash(self):
        engine = self.analysis()
        a, b, c = (engine.ask(query(moves=[["B", v]]))["rootInfo"] for v in ("A2", "D5", "B2"))
        self.assertTrue(a["symHash"] == b["symHash"] != c["symHash"])
        self.assertNotEqual(a["thisHash"], b["thisHash"])

    def test_moves_can_be_avoided_or_allowed(self):
        engine = self.analysis()
        only = [{"player": "B", "moves": ["A1", "B1"], "untilDepth": 1}]
        answer = engine.ask(query(allowMoves=only, includePolicy=True))
        self.assertLessEqual({move["move"] for move in answer["moveInfos"]}, {"A1", "B1"})
        self.assertGreater(min(answer["policy"]), 0)
        self.assertEqual(engine.ask(query(allowMoves=only, avoidMoves=only))["moveInfos"], [])

    def test_an_endless_query_reports_lets_others_run_and_is_terminated(self):
        engine = self.analysis()
        first = engine.ask(query("long", 9, maxVisits=ENDLESS, reportDuringSearchEvery=0.01))
        self.assertTrue(first["isDuringSearch"])
        answer = engine.ask(query("short"))
        while answer["id"] != "short":
            answer = engine.answer()
        action = {"id": "t", "action": "terminate", "terminateId": "long"}
        answers = [engine.ask(action)]
        while answers[-1].get("isDuringSearch", True):
            answers.append(engine.answer())
        self.assertIn(action, answers)
        self.assertGreaterEqual(answers[-1]["rootInfo"]["visits"], first["rootInfo"]["visits"])

    def test_turns_that_never_started_have_no_results(self):
        engine = self.analysis("-analysis-threads", 1)
        turns = {"analyzeTurns": [0, 1], "priorities": [0, 5], "moves": [["B", "C3"]]}
        first = engine.ask(query(size=9, maxVisits=ENDLESS, reportDuringSearchEvery=0.01, **turns))
        self.assertEqual(first["turnNumber"], 1)
        engine.send(json.dumps({"id": "t", "action": "terminate_all"}))
        last = {}
        while len(last) < 2:
            if not (answer := engine.answer()).get("isDuringSearch", True):
                last[answer["turnNumber"]] = answer.get("noResults", False)
        self.assertEqual(last, {0: True, 1: False})

    def test_actions_are_echoed(self):
        engine = self.analysis()
        self.assertIn("version", engine.ask({"id": "v", "action": "query_version"}))
        self.assertEqual(
            engine.ask({"id": "m", "action": "query_models"})["models"][0]["name"], "built-in"
        )
        action = {"id": "c", "action": "clear_cache"}
        self.assertEqual(engine.ask(action), action)

    def test_a_bad_query_is_named_and_the_next_one_runs(self):
        engine = self.analysis()
        for field, value, mention in (
            ("moves", [["B", "D4"], ["W", "D4"]], "Illegal move: move 2, White D4"),
            ("moves", [["B", "Z1"]], "Z1"),
            ("moves", None, "a list"),
            ("moves", [3], "a pair"),
            ("rules", "martian", "martian"),
            ("boardXSize", 2**70, "19"),
            ("komi", 0.3, "0.3"),
            ("initialStones", [["B", "pass"]], "pass"),
            ("analyzeTurns", [1], "'1'"),
            ("priorities", [1, 2], "each"),
            ("maxVisits", "many", "many"),
            ("includePolicy", 1, "true or false"),
            ("avoidMoves", [7], "player"),
            ("overrideSettings", {"maxTime": []}, "maxTime"),
            ("action", "dance", "dance"),
        ):
            answer = engine.ask(query(size=9, **{field: value}))
            self.assertEqual((answer["id"], answer["field"]), ("q", field))
            self.assertIn(mention, answer["error"])
        for line in ("{", "[]", '{"id":4}', "[" * 100_000):
            self.assertIn("error", engine.ask(line))
        self.assertEqual(engine.ask(query(colour="red"))["field"], "colour")
        self.assertEqual(engine.answer()["rootInfo"]["visits"], 20)

    def test_null_is_no_way_to_leave_a_field_out(self):
        engine = self.analysis("--net", "uniform")
        switches = "Ownership OwnershipStdev MovesOwnership Policy PVVisits NoResultValue"
        fields = (
            "komi rules boardXSize initialStones initialPlayer whiteHandicapBonus analyzeTurns "
            "maxVisits priority priorities avoidMoves allowMoves overrideSettings analysisPVLen "
            "reportDuringSearchEvery action"
        ).split() + [f"include{switch}" for switch in switches.split()]
        terminate = {"id": "t", "action": "terminate", "terminateId": "q"}
        for field, request in (
            *((field, query(**{field: None})) for field in fields),
            *((field, {**terminate, field: None}) for field in ("terminateId", "turnNumbers")),
            ("rules", query(rules={"ko": None})),
            ("overrideSettings", query(overrideSettings={"maxVisits": None})),
            ("avoidMoves", query(avoidMoves=[{"player": "B", "moves": [], "untilDepth": None}])),
        ):
            answer = engine.ask(request)
            self.assertEqual(answer.get("field"), field, answer)
            self.assertIn("null", answer["error"])
        incomplete = query()
        del incomplete["moves"]
        self.assertEqual(engine.ask(incomplete)["error"], "moves: is missing")

    def test_eval_refuses_null_too(self):
        go, chess = {"width": 5, "height": 5}, {"fen": "4k3/8/8/8/8/8/8/4K2R w K - 0 1"}
        for program, record, fields in (
            (PROGRAM, go, "width rules komi setup moves to_move".split()),
            ("hornbeam-chess", chess, "fen moves chess960 input_format history_fill".split()),
        ):
            lines = [json.dumps({**record, field: None}) for field in fields] + [json.dumps(record)]
            done = run(program, "eval", "--net", "uniform", stdin="\n".join(lines))
            *refusals, answer = json_lines(done.stdout)
            for field, refusal in zip(fields, refusals, strict=True):
                self.assertRegex(refusal.get("error", ""), f"{field}.*null")
            self.assertIn("policy", answer)

    def test_terminate_takes_only_the_turns_that_it_names(self):
        engine = self.analysis("-analysis-threads", 1, "--net", "uniform")
        turns = {"analyzeTurns": [0, 1], "moves": [["B", "C3"]], "maxVisits": ENDLESS}
        engine.send(*(json.dumps(query(name, 9, **turns)) for name in "abc"))
        for action, expected in (
            ({"action": "terminate", "terminateId": "b", "turnNumbers": [1, 5]}, [("b", 1)]),
            ({"action": "terminate_all", "turnNumbers": [1]}, [("a", 1), ("c", 1)]),
            ({"action": "terminate_all"}, [("a", 0), ("b", 0), ("c", 0)]),
        ):
            self.assertEqual(engine.ask({"id": "t", **action})["id"], "t")
            answers = [engine.answer() for _ in expected]
            self.assertCountEqual([(a["id"], a["turnNumber"]) for a in answers], expected)


if __name__ == "__main__":
    unittest.main()
