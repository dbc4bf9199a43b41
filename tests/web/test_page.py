import gzip
import io
import json
import os
import random
import re
import tempfile
import unittest
from pathlib import Path

import chess.pgn
from browser import PAGE, ROOT, Page
from sgfmill import sgf, sgf_moves

REFERENCE = Path(os.environ.get("HORNBEAM_REFERENCE_DIR", ROOT.parent / "shared"))
ENTER = "\ue007"


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.page = Page(downloads=cls.folder)
        cls.addClassCleanup(cls.page.driver.quit)

    def setUp(self):
        self.page.driver.get_log("performance")
        self.page.open()
        self.page.choose(effort_choice="0")

    def tearDown(self):
        """No test may leave a script error, a refused load or a request."""
        self.assertEqual(self.page.driver.get_log("browser"), [])
        log = self.page.driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in log]
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        addresses = {request["request"]["url"] for request in sent}
        self.assertEqual(
            {a for a in addresses if not a.startswith(("blob:", "data:"))}, {PAGE.as_uri()}
        )

    def saved(self, name):
        path = self.folder / name
        path.unlink(missing_ok=True)
        self.page.click("#save")
        self.page.until(lambda: path.exists() and path.stat().st_size > 0)
        return path.read_text()

    def file(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def board(self):
        return chess.pgn.read_game(io.StringIO(self.page.value("position.record"))).end().board()

    def analyse(self, text):
        self.page["#record"].clear()
        self.page.type("#record", text)
        self.page.click("#open")

    def test_a_game_of_chess_to_its_end(self):
        page, dice = self.page, random.Random(1)
        page.choose(side="1", effort_choice="0.2")
        while "to move" in page["#status"].text:
            move = dice.choice([m for m in self.board().legal_moves if not m.promotion]).uci()
            page.press(move[:2], move[2:4])
        game = chess.pgn.read_game(io.StringIO(self.saved("game.pgn")))
        self.assertTrue(game.end().board().is_checkmate())
        self.assertEqual((page["#status"].text, game.headers["Result"]), ("White wins", "1-0"))

    def test_a_game_of_go_to_its_end(self):
        page, dice = self.page, random.Random(1)
        page.choose(game="go", effort_choice="0.2")
        while "to move" in page["#status"].text:
            points = [move["text"] for move in page.value("position.legal")][:-1]
            if page.value("position.moveCount") < 30:
                page.press(dice.choice(points))
            else:
                page.click("#pass")
        game = sgf.Sgf_game.from_string(self.saved("game.sgf"))
        moves = sgf_moves.get_setup_and_moves(game)[1]
        self.assertEqual([point for _, point in moves[-2:]], [None, None])
        self.assertEqual((game.get_size(), game.get_winner()), (9, "w"))
        self.assertEqual(page["#status"].text, "White wins by " + game.get_root().get("RE")[2:])

    def test_analysis_finds_a_mate_and_its_button_plays_it(self):
        self.analyse("6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1")
        self.page.until(lambda: self.page["#candidates"].text.startswith("Ra8# 100% #1"))
        self.page.click("#candidates button")
        self.assertEqual(self.page["#status"].text, "White wins")

    def test_a_move_interrupts_analysis_and_back_and_forward_keep_the_game(self):
        page = self.page
        page.choose(game="go", size="13", side="analyse")
        page.until(lambda: "a second" in page["#effort"].text)
        self.assertEqual(page.value("document.querySelectorAll('.owner').length"), 169)
        page.press("D4", "K10")
        record = page.value("position.record")
        page.click("#back")
        self.assertEqual(page["#status"].text, "After D4: White to move")
        page.click("#forward")
        page.choose(game="chess")
        page.choose(game="go")
        self.assertEqual(page.value("position.record"), record)

    def test_promotion_is_a_choice_and_back_returns_to_the_visitors_turn(self):
        self.analyse("8/P6k/8/8/8/8/7P/K7 w - - 0 1")
        self.page.choose(side="0")
        self.page.press("a7", "a8")
        self.page.click("#choices [value=a7a8n]")
        self.assertEqual(self.board().piece_at(chess.A8).symbol(), "N")
        self.assertEqual(len(self.board().move_stack), 2)
        self.page.click("#back")
        self.assertEqual(self.board().move_stack, [])

    def test_illegal_moves_and_bad_records_are_named_and_change_nothing(self):
        page = self.page
        page.type("#move", "Nf3" + ENTER)
        record = page.value("position.record")
        page.type("#move", "<b>Ke3" + ENTER)
        self.assertIn("'<b>Ke3'", page["#error"].text)
        page.type("#record-file", self.file("bad.pgn", b"1. e4 e5 2. Ke3 *"))
        self.assertRegex(page["#error"].text, "^bad.pgn: line 1: .*'Ke3' is illegal")
        self.assertEqual(page.value("position.record"), record)
        page.choose(game="go")
        page.press("E5", "E5")
        self.assertIn("E5, is illegal", page["#error"].text)

    def test_a_record_opens_as_people_save_it(self):
        text = '[White "Réti"]\r\n\r\n1. e4 {ß} e5 2. Nf3 *\r\n'
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "latin-1"):
            self.page.click("#new")
            self.page.type("#record-file", self.file("saved.pgn", text.encode(encoding)))
            self.assertEqual((self.page["#error"].text, len(self.board().move_stack)), ("", 3))

    def test_a_wrong_network_is_named_and_the_last_one_stays(self):
        go_network = (ROOT / "examples/engines/go/go.safetensors").read_bytes()
        chess_network = gzip.compress(
            (ROOT / "examples/engines/chess/chess.safetensors").read_bytes()
        )
        self.page.type("#move", "e4" + ENTER)
        self.page.type("#network", self.file("mine.gz", chess_network))
        for name, content, cause in (
            ("go.bin", go_network, "is a network for go"),
            ("<img src=x> é.pb.gz", b"<html>", "is a web page"),
            ("half.gz", chess_network[:9000], "is truncated"),
            ("empty", b"", "is empty"),
        ):
            self.page.type("#network", self.file(name, content))
            self.assertRegex(self.page["#error"].text, f"^{re.escape(name)}: {cause}")
            self.assertRegex(self.page["#network-name"].text, r"^mine.gz: .*\(wasm")
        self.page.type("#move", "Nf3" + ENTER)
        self.assertEqual(len(self.board().move_stack), 4)

    @unittest.skipUnless(REFERENCE.is_dir(), "set HORNBEAM_REFERENCE_DIR to the reference material")
    def test_the_kernels_give_lc0s_values(self):
        load = "return engine.ask('load', {game: 'chess', file: input.files[0], precision})"
        self.page.value("document.body.append(html('input', {id: 'input', type: 'file'}))")
        for name in ("maia-1900", "rand-attn-pedense-multihead", "rand-se-attnpolicy-mish"):
            self.page["#input"].send_keys(str(REFERENCE.resolve() / f"chess/nets/{name}.pb.gz"))
            lines = (REFERENCE / f"chess/expected/{name}.jsonl").read_text().splitlines()
            for precision, tolerance in (("fp32", 1e-3), ("int16", 2e-2)):
                self.page.driver.execute_script(f"const precision = '{precision}'; {load}")
                errors = [self.value_error(json.loads(line)) for line in lines[:20]]
                self.assertLess(max(errors), tolerance, (name, precision))

    def value_error(self, record):
        self.page.ask("setPosition", game="chess", text=record["fen"])
        for move in record["moves"]:
            self.page.ask("play", game="chess", move=move)
        report = self.page.ask("analyze", game="chess", visits=1, seconds=60)
        return abs(report["value"] - (record["wdl"][0] - record["wdl"][2]))
