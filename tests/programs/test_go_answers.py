"""Answers of hornbeam-go that clients rely on to be KataGo's."""

import json
import unittest

from go_support import COLUMNS, KO, PROGRAM, GoTest, infos, query
from support import REFERENCE, needs_reference, run

G170 = REFERENCE / "go" / "nets" / "g170-b6c96-s175395328-d26788732.bin.gz"
CORNER = [f"{column}{row}" for column in "ABC" for row in (1, 2, 3)]


def turns(vertices):
    return [["BW"[i % 2], vertex] for i, vertex in enumerate(vertices)]


def opposite(vertex, size):
    return f"{COLUMNS[size - 1 - COLUMNS.index(vertex[0])]}{size + 1 - int(vertex[1:])}"


def raw(engine, key):
    words = engine.ask("kata-raw-nn 0").split()
    return float(words[words.index(key) + 1])


class Boards(GoTest):
    def test_given_moves_are_tolerated_and_generated_ones_are_legal(self):
        engine = self.gtp("--size", 9, "--rules", "chinese")
        engine.ask(*(f"play {move}" for move in KO))
        self.assertIn("no legal move", engine.refusal("kata-search_analyze w allow w D4 1"))
        self.assertIn("D4", engine.ask("play w D4", "list_stones w"))
        engine.set_board([".XO", "OOO", "..."])
        self.assertEqual(engine.ask("play b A3", "list_stones b"), "")
        self.assertEqual(engine.ask("boardsize 9", "set_free_handicap E5", "list_stones b"), "E5")
        analysis = self.analysis()
        for fields in (
            {"moves": [move.split() for move in [*KO, "W D4", "B E4"]]},
            {"initialStones": [["B", "C3"], ["B", "C3"]]},
            {"initialStones": [["B", "A1"], ["W", "A2"], ["W", "B1"]]},
        ):
            self.assertEqual(analysis.ask(query(size=9, **fields))["rootInfo"]["visits"], 20)

    def test_the_score_and_the_dead_stones_tell_one_story(self):
        engine = self.gtp("--komi", 0.5, "--rules", "tromp-taylor")
        engine.set_board([".O..XO...", *["....XO..."] * 8])
        engine.ask("play b pass", "play w pass")
        self.assertEqual(engine.ask("final_score"), "W+28.5")
        self.assertEqual(engine.ask("final_status_list dead"), "")
        self.assertIn("B9", engine.ask("final_status_list alive"))

    def test_a_period_of_byo_yomi_is_planned_when_the_main_time_has_just_ended(self):
        engine = self.gtp("--size", 9)
        for clock, left, least, most in (
            ("byoyomi 120 2 5", "0 5", 1.7, 2),
            ("byoyomi 120 2 5", "0 1", 1.7, 2),
            ("byoyomi 120 2 5", "0.05 5", 1.7, 2),
            ("byoyomi 120 2 5", "0.4 1", 0.1, 0.4),
            ("canadian 120 50 25", "0 25", 1.7, 2),
        ):
            plan = engine.ask(
                f"kata-time_settings {clock}", f"time_left b {left}", "kata-debug-print-tc"
            )
            self.assertTrue(least < float(plan.split()[4]) < most, (clock, left, plan))

    def test_the_hash_is_katagos_and_ignores_komi_and_rules(self):
        engine = self.analysis()
        for fields in ({"komi": 0}, {"rules": "japanese"}):
            root = engine.ask(query(size=9, maxVisits=1, **fields))["rootInfo"]
            self.assertEqual(root["thisHash"], "1521075FDD85FFE1B074F776AFC4E49D")


class Searches(GoTest):
    def test_a_filter_holds_along_the_line_to_its_depth(self):
        engine = self.analysis()

        def black_moves(depth):
            allowed = [{"player": "B", "moves": CORNER, "untilDepth": depth}]
            answer = engine.ask(query(size=9, maxVisits=300, allowMoves=allowed))
            lines = [info["pv"] for info in answer["moveInfos"]]
            self.assertLessEqual({line[0] for line in lines}, set(CORNER))
            return {move for line in lines for move in line[2::2]}

        self.assertTrue(set() < black_moves(999) <= set(CORNER))
        self.assertTrue(black_moves(2) - set(CORNER))

    def test_a_filter_does_not_outlast_its_command(self):
        engine = self.gtp("--size", 9, visits=200)

        def white_moves(options):
            line = engine.ask(f"kata-search_analyze b {options}").split("\n")[-2]
            return {move for info in infos(line) for move in info["pv"][1::2]}

        self.assertTrue(white_moves("") - set(CORNER))
        self.assertTrue(set() < white_moves(f"allow w {','.join(CORNER)} 50") <= set(CORNER))
        self.assertTrue(white_moves("") - set(CORNER))

    def test_a_filter_on_the_first_move_neither_leaves_nor_takes_a_tree(self):
        engine = self.gtp("--size", 9, visits=100)
        line, _ = engine.ask("kata-search b", "kata-search_analyze b allow b A1 1").split("\n")
        self.assertEqual([(i["move"], i["visits"]) for i in infos(line)], [("A1", "99")])
        self.assertNotEqual(engine.ask("kata-search b"), "A1")
        engine.ask("kata-genmove_analyze b allow b A1 1", "kata-search w", "undo")
        self.assertNotEqual(engine.ask("genmove b"), "A1")

    def test_a_line_ends_where_the_filter_leaves_no_move(self):
        allowed = [{"player": "B", "moves": ["C3"], "untilDepth": 50}]
        answer = self.analysis().ask(query(maxVisits=100, allowMoves=allowed))
        self.assertEqual([len(info["pv"]) for info in answer["moveInfos"]], [2])
        self.assertEqual(answer["rootInfo"]["visits"], 100)

    def test_a_lone_query_gets_its_visits_whatever_its_share_of_the_memory(self):
        for memory, visits in ((256, 20_000), (4, 20_000)):
            engine = self.analysis("--net", "uniform", "--memory", memory, "--threads", 32)
            answer = engine.ask(query(size=13, maxVisits=visits))
            self.assertEqual(answer["rootInfo"]["visits"], visits, memory)

    def test_a_first_report_may_come_early_and_alone(self):
        engine = self.analysis()
        first = engine.ask(query(size=9, maxVisits=10**9, firstReportDuringSearchAfter=0.001))
        self.assertTrue(first["isDuringSearch"])
        self.assertEqual(engine.ask(query("other", maxVisits=200))["id"], "other")
        engine.ask({"id": "t", "action": "terminate_all"})
        self.assertFalse(engine.answer()["isDuringSearch"])

    def test_kata_search_leaves_the_board_and_can_be_cancelled(self):
        engine = self.gtp("--size", 9)
        for command in ("kata-search", "kata-search_cancellable", "kata-search_debug"):
            self.assertRegex(engine.ask(f"{command} b"), "^[A-J][1-9]$")
        self.assertRegex(engine.ask("kata-search_analyze_cancellable b"), "\nplay [A-J][1-9]$")
        self.assertEqual(engine.ask("list_stones b", "kata-set-param maxVisits 1000000000"), "")
        engine.send("7 kata-search_cancellable b", "8 kata-search_analyze_cancellable b", "")
        self.assertEqual(engine.reply(), "=7 cancelled")
        self.assertRegex(engine.reply(), "^=8\n(.*\n)*play cancelled$")
        self.assertGreater(float(engine.ask("cputime")), 0)
        self.assertEqual(engine.ask("gomill-cpu_time"), engine.ask("cputime"))
        self.assertIn("visits/s", engine.ask("kata-benchmark 4"))

    def test_gogui_is_offered_only_commands_that_work(self):
        engine = self.gtp("--size", 5)
        entries = [entry.split("/") for entry in engine.ask("gogui-analyze_commands").split("\n")]
        self.assertGreater(len(entries), 2)
        for _, _, command in entries:
            engine.ask(command)


@needs_reference
class WithG170(GoTest):
    def engine(self):
        return self.analysis("-model", G170, "-override-config", "nnRandomize=false")

    def test_two_white_moves_cancel_the_handicap_and_undo_restores_it(self):
        engine = self.gtp("--net", G170, "--rules", "chinese", "--size", 9)
        engine.ask(*(f"play b {vertex}" for vertex in "C3 G7 C7 G3".split()), "play w E5")
        handicapped = raw(engine, "whiteLead")
        engine.ask("play w E3")
        self.assertNotIn("HA[", engine.ask("printsgf"))
        self.assertIn("HA[4]", engine.ask("undo", "printsgf"))
        self.assertEqual(raw(engine, "whiteLead"), handicapped)
        self.assertIn("HA[4]", engine.ask("kata-search w", "play b E3", "undo", "printsgf"))
        self.assertEqual(raw(engine, "whiteLead"), handicapped)

    def test_each_query_has_its_own_advantage(self):
        engine = self.engine()
        stones = {"initialStones": [["B", "C3"], ["B", "G7"]], "komi": 0.5, "rules": "japanese"}

        def white_wins(**settings):
            request = query(size=9, maxVisits=1, overrideSettings=settings, **stones)
            return engine.ask(request)["rootInfo"]["winrate"]

        self.assertLess(white_wins(), 0.05)
        strong = white_wins(playoutDoublingAdvantage=-3, playoutDoublingAdvantagePla="BLACK")
        self.assertTrue(0.25 < strong < 0.4, strong)
        self.assertEqual(white_wins(playoutDoublingAdvantage=3), strong)

    def test_white_fights_on_in_a_handicap_game(self):
        def chances(*flags):
            engine = self.gtp("--net", G170, "--size", 9, "--komi", 0.5, *flags, visits=1)
            line = engine.ask("fixed_handicap 2", "kata-search_analyze w rootInfo true")
            return float(line.split("rootInfo")[1].split()[5])

        self.assertGreater(chances(), 3 * chances("-override-config", "playoutDoublingAdvantage=0"))

    def test_analysis_ignores_the_history_unless_it_is_told_not_to(self):
        moves = turns("Q16 D4 Q4 D16 R14 C6 F3 C3 K4 O17".split())
        engine = self.engine()
        for settings, lead in (({}, 2.40), ({"ignorePreRootHistory": False}, 2.78)):
            request = query(size=19, moves=moves, maxVisits=1, overrideSettings=settings)
            found = engine.ask(request)["rootInfo"]["rawLead"]
            self.assertAlmostEqual(abs(found), lead, delta=0.02)

    def test_so_does_the_subcommand(self):
        game = "(;RU[Chinese];B[pd];W[dp];B[pp];W[dd];B[qf];W[cn];B[fq];W[cq];B[jp];W[nc])"
        flags = ["--net", G170, "--visits", 1, "--json", "--playouts", 7, "--override-config"]
        for ignores, lead in (("true", 2.40), ("false", 2.78)):
            keys = f"nnRandomize=false,analysisIgnorePreRootHistory={ignores}"
            done = run(PROGRAM, "analyze", game, *flags, keys)
            self.assertAlmostEqual(abs(json.loads(done.stdout)["score_lead"]), lead, delta=0.02)
            self.assertIn("--playouts has no effect on `analyze`", done.stderr)

    def test_a_query_after_a_pass_gets_its_share_of_the_visits(self):
        settings = {"searchFactorAfterOnePass": 0.5}
        request = query(moves=[["B", "pass"]], maxVisits=40, overrideSettings=settings)
        self.assertEqual(self.engine().ask(request)["rootInfo"]["visits"], 20)

    def test_a_kept_root_is_analysed_with_the_priors_of_a_fresh_one(self):
        def first_moves(engine):
            line = engine.first_analysis("kata-analyze 1 minmoves 82")
            return {info["move"]: info["prior"] for info in infos(line)}

        used, fresh = (self.gtp("--net", G170, "--size", 9) for _ in range(2))
        move = next(iter(first_moves(used)))
        used.ask(f"play b {move}")
        fresh.ask(f"set_position b {move}", "reg_genmove w", "kata-search w")
        self.assertEqual(first_moves(used), first_moves(fresh))

    def test_what_the_network_lacks_is_negative(self):
        root = self.engine().ask(query(maxVisits=1))["rootInfo"]
        found = [root[key] for key in ("rawStWrError", "rawStScoreError", "rawVarTimeLeft")]
        self.assertEqual(found, [-0.5, -1, -1])
        self.assertEqual(raw(self.gtp("--net", G170, "--size", 5), "varTimeLeft"), -1)

    def test_anti_mirror_expects_the_mirror(self):
        black = "D4 K4 C6 F3 L6 H3 B4 C3 D2 L3 K2 G2 B6 M5 E5 J5".split()
        moves = turns([v for vertex in black for v in (vertex, opposite(vertex, 13))])
        engine = self.engine()

        def replies_mirror(counters):
            settings = {"antiMirror": counters}
            found = engine.ask(
                query(size=13, moves=moves, maxVisits=150, overrideSettings=settings)
            )
            lines = [info["pv"] for info in found["moveInfos"] if len(info["pv"]) > 1]
            return {line[1] == opposite(line[0], 13) for line in lines if line[0] != "G7"}

        self.assertIn(False, replies_mirror(False))
        self.assertEqual(replies_mirror(True), {True})


if __name__ == "__main__":
    unittest.main()
