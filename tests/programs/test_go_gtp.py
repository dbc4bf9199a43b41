"""hornbeam-go as controllers and graphical clients use it."""

import json
import unittest

from go_support import KO, PROGRAM, GoTest, infos
from support import run

# White's stone at B4 is dead.
FINISHED = ["..XXO..", ".OXXO..", "..XOOOO", "XXXXO..", "..XXO.."]


class Standard(GoTest):
    def test_replies_carry_ids_and_ignore_comments_and_line_ends(self):
        done = run(
            PROGRAM, stdin="\ufeff1 name\r\n\n # note\n22\tprotocol_version # x\n3 no\nquit\nname\n"
        )
        self.assertEqual(done.stdout, "=1 Hornbeam\n\n=22 2\n\n?3 unknown command\n\n= \n\n")
        self.assertIn("built-in", done.stderr)
        self.assertIn("'no'", done.stderr)

    def test_the_name_and_version_can_be_set(self):
        engine = self.gtp("--name", "KataGo", "--gtp-version", "1.17.2")
        self.assertEqual((engine.ask("name"), engine.ask("version")), ("KataGo", "1.17.2"))

    def test_every_listed_command_is_known(self):
        engine = self.gtp()
        names = engine.ask("list_commands").split()
        self.assertLessEqual({"kata-analyze", "lz-genmove_analyze", "list_stones"}, set(names))
        self.assertEqual({engine.ask(f"known_command {name}") for name in names}, {"true"})
        self.assertEqual(engine.ask("known_command analyze"), "false")

    def test_play_captures_takes_any_turn_and_undoes(self):
        engine = self.gtp()
        engine.ask("rectangular_boardsize 7 5", "play w A1", "play b a2", "play BLACK B1")
        self.assertEqual((engine.ask("list_stones b"), engine.ask("list_stones w")), ("A2 B1", ""))
        self.assertIn(" 1 .(X). . . . . 1", engine.ask("showboard"))
        self.assertEqual(engine.ask("undo", "list_stones white"), "A1")
        engine.ask("undo", "undo")
        self.assertIn("cannot undo", engine.refusal("undo"))

    def test_handicaps(self):
        engine = self.gtp()
        self.assertEqual(engine.ask("fixed_handicap 3"), "D4 Q16 D16")
        self.assertEqual(engine.refusal("fixed_handicap 2"), "board not empty")
        placed = engine.ask("boardsize 7", "place_free_handicap 6").split()
        self.assertEqual(
            (len(set(placed)), set(placed)), (6, set(engine.ask("list_stones b").split()))
        )
        engine.ask("clear_board", "kata-set-rules chinese", "komi 0.5", "set_free_handicap A1 B2")
        self.assertIn("HA[2]AB[ag][bf]", engine.ask("printsgf"))

    def test_rules_decide_what_may_be_generated(self):
        engine = self.gtp()
        engine.set_board([".XO", "OOO", "..."])
        engine.ask("kata-set-rules japanese")
        self.assertIn("no legal move", engine.refusal("kata-search_analyze b allow b A3 1"))
        reply = engine.ask("kata-set-rule suicide true", "kata-genmove_analyze b allow b A3 1")
        self.assertEqual((reply.split("\n")[-1], engine.ask("list_stones b")), ("play A3", ""))
        rules = engine.ask("kata-get-rules")
        self.assertEqual(json.loads(rules)["tax"], "SEKI")
        self.assertIn("POSITIONAL", engine.ask("kgs-rules chinese", "kata-get-rules"))
        self.assertEqual(engine.ask(f"kata-set-rules {rules}", "kata-get-rules"), rules)

    def test_a_record_is_written_and_read_up_to_a_move(self):
        engine = self.gtp()
        path = self.folder / "a gamé.sgf"
        engine.ask("boardsize 9", "komi -2", *(f"play {move}" for move in KO), f"printsgf {path}")
        board = engine.ask("showboard")
        self.assertEqual(engine.ask("boardsize 5", "komi 3", f"loadsgf {path}", "showboard"), board)
        self.assertEqual(engine.ask(f"loadsgf {path} 3", "list_stones b"), "C4")

    def test_the_score_and_dead_stones_of_a_finished_game(self):
        engine = self.gtp(visits=64)
        for rules, score in (
            ("chinese", "B+2.5"),
            ("japanese", "B+0.5"),
            ("stone-scoring", "B+2.5"),
        ):
            engine.ask(f"kata-set-rules {rules}", "komi 0.5")
            engine.set_board(FINISHED)
            engine.ask("play b pass", "play w pass")
            self.assertEqual(engine.ask("final_status_list dead"), "B4")
            self.assertNotIn("B4", engine.ask("final_status_list alive").split())
            self.assertEqual(engine.ask("final_score"), score, rules)

    def test_games_end_and_a_lost_one_is_resigned(self):
        engine = self.gtp("--size", 5, "--resign-threshold", -1)
        self.play_to_the_end(engine, 150)
        engine.ask("clear_board", "komi 100", "kata-set-param resignThreshold -0.9")
        moves = []
        while "resign" not in moves and len(moves) < 14:
            moves.append(engine.ask(f"genmove {'bw'[len(moves) % 2]}"))
        self.assertEqual((moves[-1], len(moves) % 2), ("resign", 1))

    def test_every_kind_of_clock_gives_a_move_even_with_no_time_left(self):
        engine = self.gtp("--size", 9, visits=0)
        for clock in (
            "time_settings 1 0 0",
            "kgs-time_settings absolute 1",
            "kgs-time_settings byoyomi 0 0.2 3",
            "kgs-time_settings canadian 0 1 10",
            "kata-time_settings fischer 1 0.1",
            "kata-time_settings fischer-capped 900 1 900 0.2",
        ):
            engine.ask("clear_board", clock)
            self.assertRegex(engine.ask("genmove b"), "^[A-J][1-9]$")
            self.assertRegex(engine.ask("time_left w -1 0", "genmove w"), "^[A-J][1-9]$")

    def test_pondering_never_gets_in_the_way(self):
        commands = "genmove b\ntime_left b 9 0\nundo\ngenmove b\nkomi 3\ngenmove w\nboardsize 7\n"
        flags = ("--ponder", "--net", "uniform", "--visits", 50, "--threads", 2)
        done = run(PROGRAM, *flags, stdin=commands * 10 + "genmove b\n")
        self.assertEqual(
            (done.returncode, done.stdout.count("="), done.stdout.count("?")), (0, 71, 0)
        )


class Analysing(GoTest):
    def root_visits(self, engine):
        """How many visits a search of one visit ends with."""
        engine.ask("kata-set-param maxVisits 1")
        line = engine.ask("kata-genmove_analyze rootInfo true")
        return int(line.split("rootInfo visits ")[1].split()[0])

    def test_lz_analyze_answers_its_id_at_once_and_ends_at_the_next_command(self):
        engine = self.gtp("--size", 9)
        engine.send("12 lz-analyze b 1")
        self.assertEqual(engine.line(), "=12")
        groups = infos(engine.line())
        self.assertEqual(
            list(groups[0]), ["move", "visits", "winrate", "prior", "lcb", "order", "pv"]
        )
        self.assertEqual([int(group["order"]) for group in groups], list(range(len(groups))))
        for group in groups:
            self.assertEqual(group["pv"][0], group["move"])
            self.assertTrue(all(0 <= int(group[key]) <= 10000 for key in ("winrate", "prior")))
            self.assertLessEqual(int(group["lcb"]), int(group["winrate"]))
        engine.send("13 name")
        engine.reply()
        self.assertEqual(engine.reply(), "=13 Hornbeam")

    def test_kata_analyze_reports_for_the_player_asked_about(self):
        engine = self.gtp("--komi", -20)
        engine.set_board(FINISHED)
        for colour, sign in (("b", 1), ("w", -1)):
            line = engine.first_analysis(f"kata-analyze {colour} interval 1 ownership true")
            ownership = [sign * float(word) for word in line.split(" ownership ")[1].split()]
            self.assertEqual(len(ownership), 35)
            self.assertTrue(ownership[28] > 0.5 and ownership[6] < -0.5)
            self.assertGreater(sign * float(infos(line)[0]["scoreLead"]), 10)

    def test_options_shape_the_list_of_moves(self):
        engine = self.gtp("--size", 3)

        def moves(command):
            return [group["move"] for group in infos(engine.first_analysis(command))]

        self.assertEqual(set(moves("kata-analyze 1 minmoves 9 allow b A1,pass 1")), {"A1", "pass"})
        self.assertEqual(len(moves("lz-analyze 1 minmoves 20 avoid b B2,A1 1 avoid w C3 1")), 8)
        self.assertEqual(len(moves("lz-analyze 1 minmoves 20")), 10)
        self.assertEqual(len(moves("lz-analyze 1 minmoves 5 maxmoves 2")), 2)

    def test_the_genmove_forms_play_the_move_that_they_list_first(self):
        engine = self.gtp("--size", 9)
        for command, colour in (("lz-genmove_analyze", "w"), ("kata-genmove_analyze", "b")):
            *_, last, play = engine.ask(f"{command} {colour} 1").split("\n")
            self.assertEqual(play, "play " + infos(last)[0]["move"])
            self.assertEqual(engine.ask(f"list_stones {colour}"), play.split()[1])

    def test_a_move_costs_exactly_the_visits_that_were_set(self):
        engine = self.gtp("--net", "uniform")
        command = "kata-genmove_analyze B 100000 maxmoves 1 rootInfo true"
        report, move = engine.ask("kata-set-param maxVisits 77", command).split("\n")
        self.assertEqual(move, "play " + infos(report)[0]["move"])
        self.assertIn(" rootInfo visits 77 ", report)
        # The tree is kept, so this would show any search that had followed the report.
        again = engine.ask("undo", "kata-set-param maxVisits 1", command)
        self.assertIn(" rootInfo visits 77 ", again)

    def test_the_tree_is_kept_until_something_makes_it_stale(self):
        engine = self.gtp("--size", 4, "--net", "uniform")
        for change in (
            "time_left b 100 0",
            "komi 1.5",
            "kata-set-rules aga",
            "kata-set-param winLossUtilityFactor 0.5",
            "hornbeam-load_net uniform",
            "clear_cache",
        ):
            engine.ask("clear_board", "kata-set-param maxVisits 500", "genmove b", change)
            self.assertEqual(self.root_visits(engine) > 10, change.startswith("time_left"), change)

    def test_an_analysis_ends_with_the_input(self):
        done = run(PROGRAM, stdin="kata-analyze 1\n")
        self.assertEqual((done.returncode, done.stdout[:2], done.stdout[-2:]), (0, "=\n", "\n\n"))


class BadInput(GoTest):
    def test_a_bad_command_is_named_and_changes_nothing(self):
        engine = self.gtp("--size", 9)
        engine.ask(*(f"play {move}" for move in KO))
        before = engine.ask("printsgf")
        for command, mention in (
            ("play b E4", "Black E4, is illegal: the point is occupied"),
            ("play w K1", "K1 is off"),
            ("play red A2", "'red'"),
            ("play w", "COLOUR VERTEX"),
            ("boardsize 25", "unacceptable size"),
            ("boardsize :", "syntax error"),
            ("komi 6.3", "6.3"),
            ("komi nan", "nan"),
            ("kata-set-rules martian", "martian"),
            ("kata-set-rule ko maybe", "maybe"),
            ("set_position b A1 w A1", "A1"),
            ("set_free_handicap A2 A3", "board not empty"),
            ("kata-set-param maxVisits many", "many"),
            ("kata-set-param speed 9", "speed"),
            ("kata-analyze b 10 colour true", "colour"),
            ("kata-analyze avoid w Z9 1", "Z9"),
            ("lz-genmove_analyze w allow w E4 1", "no legal move"),
            ("kata-raw-nn 8", "'8'"),
            ("time_settings 5 5 five", "five"),
            ("final_status_list sleepy", "sleepy"),
            (f"printsgf {self.folder}", str(self.folder)),
        ):
            self.assertIn(mention, engine.refusal(command), command)
        self.assertEqual(engine.ask("printsgf"), before)
        self.assertEqual(engine.ask("kata-get-param maxVisits"), "30")

    def test_records_as_servers_save_them(self):
        engine = self.gtp()
        path = self.write("odd.sgf", "(;SZ[19]KM[]B[pd];W[dp])")
        self.assertEqual(engine.ask(f"loadsgf {path}", "list_stones b"), "Q16")
        path = self.write("fox.sgf", "(;SZ[19]KM[375];B[pd])")
        self.assertEqual(engine.ask("komi 0", f"loadsgf {path}", "get_komi"), "7.5")

    def test_a_failed_load_keeps_the_board(self):
        engine = self.gtp()
        board = engine.ask("play b K10", "showboard")
        ko = "(;SZ[9];B[cf];W[ff];B[de];W[ee];B[dg];W[eg];B[ai];W[df];B[ef];W[ef])"
        self.assertIn("move 10, White E4", engine.refusal(f"loadsgf {self.write('ko.sgf', ko)}"))
        self.assertIn("none.sgf", engine.refusal(f"loadsgf {self.folder / 'none.sgf'}"))
        self.assertIn("page.sgf", engine.refusal(f"loadsgf {self.write('page.sgf', '<html>')}"))
        self.assertEqual(engine.ask("showboard"), board)

    def test_a_failed_load_keeps_the_evaluator(self):
        engine = self.gtp("--size", 5, "--net", "uniform")
        outputs = engine.ask("kata-raw-nn 0")
        page = self.write("net.bin.gz", "<!DOCTYPE html><html>404</html>")
        self.assertIn("HTML", engine.refusal(f"hornbeam-load_net {page}"))
        self.assertIn("absent", engine.refusal(f"hornbeam-load_net {self.folder / 'absent'}"))
        self.assertEqual(engine.ask("kata-raw-nn 0"), outputs)
        self.assert_refused(run(PROGRAM, "--net", page, stdin="name\n"), page)


if __name__ == "__main__":
    unittest.main()
