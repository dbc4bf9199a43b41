"""`review` in both engines, read back by python-chess and sgfmill; `analyze --game --move`."""

import fcntl
import io
import json
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import unittest

import chess.engine
import chess.pgn
from sgfmill import sgf, sgf_grammar
from support import BIN, PATIENCE, ProgramTest, json_lines, run

CHESS, GO = "hornbeam-chess", "hornbeam-go"
# Without a network, chess is judged by proven mates alone, so the results are certain.
FLAGS = {
    CHESS: ("--net", "uniform", "--visits", 300, "--threads", 1),
    GO: ("--visits", 6, "--threads", 1),
}
HOSTILE = "</script><!--<img src=x onerror=alert(1)> ] \\ \x1b[2J\x9b é"
SCHOLAR = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0"
# Black passes on an open board.
PASSING = "(;SZ[9]KM[7]RU[Chinese];B[ee];W[cc];B[];W[gg];B[cg])"


def pgn_games(text):
    stream, games = io.StringIO(text, newline=None), []
    while game := chess.pgn.read_game(stream):
        games.append(game)
    return games


def comment_of(node):
    return " ".join(node.comments) if hasattr(node, "comments") else node.comment


def sgf_games(data):
    return [sgf.Sgf_game.from_coarse_game_tree(t) for t in sgf_grammar.parse_sgf_collection(data)]


def main_line(game):
    return [node.get_raw_move() for node in game.get_main_sequence()]


def page_data(page):
    """Reads up to the first end tag, as a browser does."""
    return json.loads(page.split('id="data">')[1].split("</script")[0])


class ReviewTest(ProgramTest):
    def call(self, content, *more, name="game"):
        path = self.write(name + self.suffix, content)
        return run(self.program, "review", path, *FLAGS[self.program], *more)

    def review(self, content, *more):
        """Sets `records`, `stderr` and `page`, and returns the annotated file's bytes."""
        out, page = self.folder / ("out" + self.suffix), self.folder / "out.html"
        done = self.call(content, "--out", out, "--picture", page, "--json", "--force", *more)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.records, self.stderr = json_lines(done.stdout), done.stderr
        self.page = page.read_text(encoding="utf-8")
        return out.read_bytes()

    def assert_stays_text(self, content):
        self.review(content)
        (game,) = page_data(self.page)["games"]
        shown = HOSTILE.replace("\x1b", "\ufffd")
        self.assertEqual((game["players"][0]["name"], game["comments"][1]), (shown, shown))
        self.assertEqual(self.page.count("</script>"), 2)
        self.assertNotIn("<!--", self.page)
        self.assertIn("default-src 'none'", self.page)
        self.assertEqual(self.records[0]["players"][0]["name"], HOSTILE)
        summary = self.call(content).stdout
        self.assertIn("onerror", summary)
        self.assertNotRegex(summary, "[\x1b\x9b]")


class Chess(ReviewTest):
    program, suffix = CHESS, ".pgn"

    def test_a_blunder_is_marked_as_lichess_reads_it(self):
        (game,) = pgn_games(self.review(SCHOLAR).decode())
        self.assertEqual(game.errors, [])
        self.assertEqual(list(game.mainline_moves()), list(pgn_games(SCHOLAR)[0].mainline_moves()))
        *_, blunder, mate = nodes = list(game.mainline())
        self.assertEqual([node.nags for node in nodes], [set()] * 5 + [{4}, set()])
        self.assertEqual([node.eval() is None for node in nodes[:-1]], [False] * 6)
        self.assertEqual(blunder.eval().white(), chess.engine.Mate(1))
        self.assertNotIn("%eval", comment_of(mate))
        better = blunder.parent.variations[1]
        self.assertIn(f"Blunder, allows a mate in 1; {better.san()} was best.", comment_of(blunder))
        record = self.records[0]["moves"][5]
        self.assertEqual((record["mark"], record["played"]["mate"]), ("blunder", -1))
        self.assertEqual(record["best"]["move"], better.uci())
        self.assertEqual([player["blunders"] for player in self.records[0]["players"]], [0, 1])

    def test_the_thresholds_choose_the_nag_and_evals_are_whites(self):
        for thresholds, nag in [("20,40,60", 2), ("40,60,80", 6)]:
            text = self.review("1. f3 e5 2. g4 Qh4# 0-1", "--thresholds", thresholds).decode()
            node = list(pgn_games(text)[0].mainline())[2]
            self.assertEqual((node.nags, node.eval().white()), ({nag}, chess.engine.Mate(-1)))
        self.assert_refused(self.call(SCHOLAR, "--thresholds", "3,2,1"), "three rising numbers")

    def test_a_move_that_the_search_neglects_gets_a_whole_search(self):
        self.review('[FEN "7k/8/6K1/8/8/8/8/R7 w - - 0 1"]\n\n1. Kf5 Kg8 *')
        move = self.records[0]["moves"][0]
        self.assertEqual((move["best"]["mate"], move["played"]["san"]), (1, "Kf5"))
        self.assertGreaterEqual(move["played"]["visits"], 300)

    def test_stalemate_throws_away_a_win(self):
        text = self.review('[FEN "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1"]\n\n1. Qf7 1/2-1/2').decode()
        self.assertIn("Qf7 $4", text)
        self.assertIn("[%eval 0.00] Hornbeam: Blunder, misses a mate in 1; Qf8# was best.", text)

    def test_the_users_text_stays_also_in_a_second_review(self):
        source = (
            b'[White "R\xe9ti"]\r\n[Mine "x"]\r\n\r\n{Intro} 1. e4 $1 {caf\xe9 [%clk 0:01:00]} e5 '
            b"(1... c5 {Sicilian} 2. Nf3) 2. Bc4 Nc6 3. Qh5 Nf6?! 4. Qxf7# 1-0\r\n"
        )
        first = self.review(source)
        rest = iter(first)
        self.assertTrue(all(byte in rest for byte in source))
        self.assertNotRegex(first, rb"[^\r]\n")
        (game,) = pgn_games(first.decode("latin-1"))
        nodes = list(game.mainline())
        self.assertEqual((game.errors, nodes[0].nags, nodes[5].nags), ([], {1}, {6}))
        self.assertEqual((nodes[0].clock(), nodes[0].variations[1].san()), (60, "c5"))
        self.assertEqual(self.review(first), first)
        # Another program merges the comments and breaks the lines anew.
        exported = game.accept(chess.pgn.StringExporter(columns=40))
        again = self.review(exported).decode()
        for part in ("%eval", "Hornbeam:", "(", "café", "Sicilian"):
            self.assertEqual(again.count(part), exported.count(part), part)

    def test_a_game_is_reviewed_up_to_an_illegal_move(self):
        text = self.review("1. e4 e5 2. Ke3 {Oops} Nc6 *").decode()
        self.assertIn("'Ke3' is illegal", self.stderr)
        self.assertEqual((len(self.records[0]["moves"]), text.count("%eval")), (2, 2))
        self.assertTrue(text.endswith(" 2. Ke3 {Oops} Nc6 *"))
        self.assertIn("Ke3", page_data(self.page)["games"][0]["warnings"][0])
        self.assertNotIn(str(self.folder), self.page)

    def test_chess960_null_moves_and_a_start_with_black(self):
        source = (
            '[Variant "Chess960"]\n[FEN "1k5r/8/8/8/8/8/P7/K7 b h - 0 9"]\n\n9... O-O 10. -- Rf1+ *'
        )
        (game,) = pgn_games(self.review(source).decode())
        self.assertEqual([move.uci() for move in game.mainline_moves()], ["b8h8", "0000", "f8f1"])
        moves = self.records[0]["moves"]
        self.assertEqual([move["color"] for move in moves], ["black", "white", "black"])
        self.assertEqual([move["loss"] is None for move in moves], [False, True, False])

    def test_all_games_or_one(self):
        games = ["1. e4 *", "1. Ke3 *", "*", "1. d4 d5 *"]
        source = "".join(f'[Event "{i}"]\n\n{moves}\n\n' for i, moves in enumerate(games))
        self.assertEqual(self.review(source).count(b"%eval"), 3)
        self.assertEqual([game["number"] for game in page_data(self.page)["games"]], [1, 4])
        self.assertEqual(self.stderr.count("Skipped"), 2)
        text = self.review(source, "--game", 4).decode()
        self.assertEqual(
            ([record["game"] for record in self.records], text.count("%eval")), ([4], 2)
        )
        self.assertEqual(text.split("1. d4")[0], source.split("1. d4")[0])
        self.assert_refused(self.call(source, "--game", 5), "has no game 5; it holds 4")
        self.assert_refused(self.call(source, "--game", 3), "no game with moves")

    def test_names_and_comments_stay_text(self):
        name = HOSTILE.replace("\\", "\\\\")
        self.assert_stays_text(f'[White "{name}"]\n\n1. e4 {{{HOSTILE}}} *')

    def test_only_a_review_of_the_same_games_is_replaced(self):
        out, page = self.folder / "out.pgn", self.write("mine.html", "<html>")
        for _ in range(2):
            self.assertEqual(self.call("1. e4 *", "--out", out).returncode, 0)
        out.write_text(out.read_text().replace("*", "{Mine} *"))
        for flags, cause in [
            (("--out", out), "--force"),
            (("--out", self.folder / "game.pgn", "--force"), "is also read"),
            (("--out", self.folder / "absent" / "a.pgn"), "absent"),
            (("--out", self.folder / "a.sgf"), ".pgn"),
            (("--picture", page), "--force"),
            (("--picture", self.folder / "a.png"), ".html"),
        ]:
            done = self.call("1. e4 *", *flags)
            self.assert_refused(done, cause)
            self.assertNotIn("Evaluator", done.stderr)
        self.assertIn("Mine", out.read_text())

    def test_the_review_of_another_game_is_not_replaced(self):
        games, out = "1. Ke3 *\n\n1. e4 *\n\n1. d4 *", self.folder / "out.pgn"
        for _ in range(2):
            self.assertEqual(self.call(games, "--game", 2, "--out", out).returncode, 0)
        self.assert_refused(self.call(games, "--game", 3, "--out", out), "--force")
        self.assertEqual(self.call(games, "--out", out).returncode, 0)

    def test_without_a_terminal_there_is_a_summary_and_no_bar(self):
        done = self.call(SCHOLAR)
        self.assertRegex(done.stdout, r"3\.\.\.Nf6\?\? +Black +50\.0% +0\.0% +3\.\.\.")
        self.assertEqual(done.stderr, "Evaluator: uniform\n")

    def test_an_interrupt_keeps_what_has_been_reviewed(self):
        source = "1. Nf3 Nf6 " + "Ng1 Ng8 Nf3 Nf6 " * 1000 + "{End} *"
        game, out = self.write("game.pgn", source), self.folder / "out.pgn"
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        with subprocess.Popen(
            [BIN / CHESS, "review", game, "--out", out, "--net", "uniform", "--seconds", "0.05"],
            stdout=subprocess.PIPE,
            stderr=terminal,
            env={**os.environ, "TERM": "xterm"},
        ) as process:
            os.close(terminal)
            shown = b""
            while b"] 2/4002 moves" not in shown:
                shown += os.read(reader, 1000)
            process.send_signal(signal.SIGINT)
            summary, _ = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, 130)
        reviewed = int(re.search(rb"Interrupted after (\d+) of 4002", summary)[1])
        self.assertEqual(out.read_text().count("%eval"), reviewed)
        self.assertEqual(re.sub(r"\s\{ \[%eval.*?\}", "", out.read_text()), source)


class Go(ReviewTest):
    program, suffix = GO, ".sgf"

    def test_a_blunder_is_marked_as_sabaki_reads_it(self):
        (game,) = sgf_games(self.review(PASSING))
        self.assertEqual(main_line(game), main_line(sgf_games(PASSING.encode())[0]))
        nodes, moves = game.get_main_sequence(), self.records[0]["moves"]
        for node, move in zip(nodes[1:], moves, strict=True):
            winrate = 100 * move["played"]["winrate"]
            blacks = winrate if move["color"] == "black" else 100 - winrate
            self.assertAlmostEqual(float(node.get_raw("SBKV")), blacks, delta=0.011)
            loss = move["best"]["score_lead"] - move["played"]["score_lead"]
            self.assertAlmostEqual(move["loss"], loss, delta=0.001)
        self.assertLess(float(nodes[3].get_raw("SBKS")), float(nodes[2].get_raw("SBKS")))
        self.assertIn(f"{moves[2]['best']['move']} was best.", nodes[3].get("C"))
        self.assertEqual([child.get_move()[0] for child in nodes[2]], ["b", "b"])
        self.assertEqual([child.get_move()[0] for child in nodes[2][1]], ["w"])
        self.assertEqual(
            {len(s["ownership"]) for s in page_data(self.page)["games"][0]["steps"]}, {81}
        )

    def test_the_thresholds_choose_the_property(self):
        for thresholds, found in [
            ("0.1,900,900", {"DO": b""}),
            ("0.1,0.1,900", {"BM": b"1"}),
            ("0.1,0.1,0.1", {"BM": b"2"}),
        ]:
            node = sgf_games(self.review(PASSING, "--thresholds", thresholds))[
                0
            ].get_main_sequence()[3]
            marks = {name: node.get_raw(name) for name in ("DO", "BM") if node.has_property(name)}
            self.assertEqual(marks, found)

    def test_the_users_text_stays_also_in_a_second_review(self):
        source = (
            b"(;SZ[9]CA[ISO-8859-1]PB[R\xe9]XX[?];B[ee](;W[cc];B[]C[caf\xe9 \\]]TE[1];W[gg])"
            b"(;W[gc]C[Mine]))"
        )
        first = self.review(source)
        rest = iter(first)
        self.assertTrue(all(byte in rest for byte in source))
        (game,) = sgf_games(first)
        nodes = game.get_main_sequence()
        self.assertEqual(main_line(game), main_line(sgf_games(source)[0]))
        self.assertRegex(nodes[3].get("C"), r"^Hornbeam: .*\n\ncafé \]$")
        self.assertFalse(nodes[3].has_property("BM") or nodes[3].has_property("DO"))
        self.assertEqual(nodes[1][1].get("C"), "Mine")
        self.assertEqual(self.review(first), first)
        again = self.review(game.serialise())
        for part in (b"SBKV[", b"Hornbeam:", b"HBN[line", b"caf\xe9"):
            self.assertEqual(again.count(part), first.count(part), part)

    def test_a_root_without_its_semicolon_gets_one(self):
        (game,) = sgf_games(self.review(PASSING.replace("(;", "(")))
        self.assertEqual(main_line(game), main_line(sgf_games(PASSING.encode())[0]))

    def test_utf16_becomes_utf8_and_says_so(self):
        (game,) = sgf_games(self.review("(;SZ[9]PB[本因坊];B[ee])".encode("utf-16")))
        self.assertEqual(game.get_player_name("b"), "本因坊")

    def test_a_game_is_reviewed_up_to_an_illegal_move(self):
        for move, cause in [("ee", "occupied"), ("pp", "not a point")]:
            text = self.review(f"(;SZ[9];B[ee];W[cc];B[{move}]C[Oops];W[gg])").decode()
            self.assertRegex(self.stderr, f"move 3.*{cause}")
            self.assertEqual(len(self.records[0]["moves"]), 2)
            self.assertIn(f";B[{move}]C[Oops];W[gg])", text)

    def test_handicap_moves_are_not_judged_and_setup_stones_are_no_loss(self):
        self.review("(;SZ[9];B[cc];B[gg];W[cg];B[gc];W[ee])")
        moves = self.records[0]["moves"]
        self.assertEqual(
            [move["loss"] is None for move in moves], [True, True, False, False, False]
        )
        self.review("(;SZ[9];B[cc];B[gg];W[cg];B[gc];AW[ce][ec][eg][ge];W[ee])")
        self.assertEqual(self.records[0]["moves"][:4], moves[:4])
        self.assertNotEqual(self.records[0]["moves"][4], moves[4])

    def test_names_and_comments_stay_text(self):
        value = HOSTILE.replace("\\", "\\\\").replace("]", "\\]")
        self.assert_stays_text(f"(;SZ[9]PB[{value}];B[ee]C[{value}])")


class Analyze(ProgramTest):
    def call(self, program, path, *more):
        return run(program, "analyze", path, "--net", "uniform", "--visits", 2, "--json", *more)

    def test_a_game_and_a_move_of_chess(self):
        path = self.write("a.pgn", f"1. d4 *\n\n1. Ke3 *\n\n{SCHOLAR}")
        boards = [node.board().fen() for node in pgn_games(SCHOLAR)[0].mainline()]
        for move, ply in [("2", 1), ("3b", 4), ("3...", 4), ("4b", 6)]:
            done = self.call(CHESS, path, "--game", 3, "--move", move)
            self.assertEqual([found["fen"] for found in json_lines(done.stdout)], [boards[ply]])
            self.assertNotIn("Ke3", done.stderr)
        self.assert_refused(self.call(CHESS, path, "--game", 3, "--move", 5), "from 1 to 4b")
        self.assert_refused(self.call(CHESS, path, "--game", 4), "has no game 4")
        self.assert_refused(self.call(CHESS, "startpos", "--move", 2), "from a file")

    def test_a_game_and_a_move_of_go(self):
        path = self.write("a.sgf", "(;SZ[5])(;SZ[9];B[ee];W[cc];B[ee])")
        (found,) = json_lines(self.call(GO, path, "--game", 2, "--move", 2).stdout)
        self.assertEqual((found["width"], found["move_count"], found["to_move"]), (9, 1, "W"))
        self.assert_refused(self.call(GO, path, "--game", 1, "--move", 2), "from 1 to 1")
        self.assert_refused(self.call(GO, path, "--move", "2b"), "--move")

    def test_the_trees_picture_has_win_rates_and_marks(self):
        page, graph = self.folder / "a.html", self.folder / "a.dot"
        for out in (page, graph):
            fen = "6k1/8/6K1/8/8/8/8/R7 b - - 0 3"
            run(CHESS, "analyze", fen, *FLAGS[CHESS], "--picture", out)
        nodes = {n["label"]: n for n in page_data(page.read_text())["nodes"] if n["parent"] == 0}
        self.assertEqual((nodes["3...Kh8"]["mark"], nodes["3...Kh8"]["winrate"]), ("blunder", 0))
        self.assertEqual(nodes["3...Kf8"]["mark"], "")
        self.assertRegex(graph.read_text(), r"3\.\.\.\w+\?\?\\n.*win rate 0\.0%")


if __name__ == "__main__":
    unittest.main()
