"""The flags, options and files of earlier releases. Add to the samples, and change none."""

import json
import re
import shutil
import unittest

from chess_support import Uci
from go_support import Gtp
from support import ROOT, ProgramTest, json_lines, run

CHESS = "hornbeam-chess"
GO = "hornbeam-go"
SAMPLES = ROOT / "tests/compatibility/samples/1"


def flags_of(command):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", run(*command.split(), "--help").stdout))


class Interface(ProgramTest):
    promised = json.loads((SAMPLES / "interface.json").read_text())

    def test_every_subcommand_keeps_its_flags(self):
        for command, flags in self.promised["flags"].items():
            self.assertEqual(set(flags.split()) - flags_of(command), set(), command)

    def test_the_protocols_keep_their_options_and_commands(self):
        options = "\n".join(self.keep(Uci(CHESS)).sync("uci"))
        for name in self.promised["uci"].split():
            self.assertIn(f"option name {name} type", options)
        commands = self.keep(Gtp()).ask("list_commands").split()
        self.assertEqual(set(self.promised["gtp"].split()) - set(commands), set())


class Files(ProgramTest):
    def test_a_config_and_a_tree(self):
        flags = ["--config", SAMPLES / "chess.cfg", "--load-tree", SAMPLES / "chess.tree"]
        done = run(CHESS, "analyze", "startpos", *flags, "--visits", 30, "--json")
        (found,) = json_lines(done.stdout)
        self.assertEqual((found["visits"], found["evaluations"]), (30, 10))

    def test_a_tree_past_the_fifty_move_count(self):
        fen = "7K/8/6k1/8/8/8/4r3/R7 w - - 102 120"
        flags = ["--net", "uniform", "--load-tree", SAMPLES / "unclaimed.tree", "--json"]
        (found,) = json_lines(run(CHESS, "analyze", fen, *flags, "--visits", 30).stdout)
        self.assertEqual((found["visits"], found["evaluations"]), (30, 0))

    def test_a_journal(self):
        journal = shutil.copy(SAMPLES / "journal.jsonl", self.folder)
        flags = ["--net", "uniform", "--visits", 2, "--max-moves", 4, "--journal", journal]
        (result,) = json_lines(run(CHESS, "match", *flags, "--games", 4, "--json").stdout)
        self.assertEqual(result["games"], 4)
        kept = (SAMPLES / "journal.jsonl").read_bytes()
        self.assertTrue((self.folder / "journal.jsonl").read_bytes().startswith(kept))

    def test_a_tree_of_go_that_knew_the_history_and_another_handicap(self):
        game = "(;SZ[5]RU[Chinese]KM[0.5];B[bb];B[dd];W[cc];W[bd])"
        flags = ["--load-tree", SAMPLES / "go.tree", "--visits", 10, "--json"]
        (found,) = json_lines(run(GO, "analyze", game, *flags).stdout)
        self.assertEqual((found["visits"], found["evaluations"]), (10, 0))

    def test_a_journal_of_go_with_inherited_flags(self):
        journal = shutil.copy(SAMPLES / "go-journal.jsonl", self.folder)
        flags = ["--size", 5, "--rules", "new-zealand", "--visits", 4, "--journal", journal]
        (result,) = json_lines(run(GO, "match", *flags, "--games", 4, "--json").stdout)
        self.assertEqual(result["games"], 4)
        self.assert_refused(run(GO, "match", *flags, "--komi", 3), "another match")

    def test_chunks_of_go(self):
        games = shutil.copytree(SAMPLES / "go-games", self.folder / "games")
        run(GO, "export", games, "--sgf", self.folder / "games.sgf")
        text = (self.folder / "games.sgf").read_text()
        self.assertEqual((text.count("SZ[5]"), len(re.findall(r";[BW]\[", text))), (2, 12))

    def test_an_export_of_go_is_known_as_the_same_games(self):
        old = shutil.copy(SAMPLES / "go-games.sgf", self.folder)
        self.assertEqual(run(GO, "export", SAMPLES / "go-games", "--sgf", old).returncode, 0)


if __name__ == "__main__":
    unittest.main()
