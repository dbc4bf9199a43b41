"""selfplay, export and import. Chunks are read here with nothing but the standard library."""

import gzip
import json
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
import unittest
import zlib

import chess
import chess.pgn
from chess_support import tiny_network
from support import BIN, PATIENCE, ROOT, ProgramTest, json_lines, run

CHESS = "hornbeam-chess"
GO = "hornbeam-go"
QUICK = ["--net", "uniform", "--visits", 4, "--threads", 2, "--max-moves", 12, "--json"]
V6 = 8356


def header_of(path):
    """Checks the checksum as docs/formats.md defines it."""
    content = path.read_bytes()
    (length,) = struct.unpack_from("<Q", content)
    tensors, data = json.loads(content[8 : 8 + length]), content[8 + length :]
    metadata = tensors.pop("__metadata__")
    checksum = int(metadata.pop("checksum"))
    parts = [text.encode() for pair in sorted(metadata.items()) for text in pair]
    for name, tensor in sorted(tensors.items()):
        parts += [str(word).encode() for word in (name, tensor["dtype"], *tensor["shape"])]
        parts.append(data[slice(*tensor["data_offsets"])])
    assert zlib.crc32(b"".join(part + b"\0" for part in parts)) == checksum, path
    return metadata


class SelfplayTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "the games é"

    def headers(self):
        return [header_of(path) for path in sorted(self.out.glob("*.safetensors"))]

    def stored(self):
        return sum(int(header["games"]) for header in self.headers())

    def play(self, games, *flags, program=CHESS):
        done = run(program, "selfplay", "--out", self.out, "--games", games, *QUICK, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json_lines(done.stdout)[-1]

    def start(self, *flags, **options):
        command = [BIN / CHESS, "selfplay", "--out", self.out, *QUICK, *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = self.enter(subprocess.Popen(list(map(str, command)), **pipes, **options))
        self.addCleanup(process.kill)
        return process

    def enter(self, manager):
        self.addCleanup(manager.__exit__, None, None, None)
        return manager.__enter__()

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def pgn_games(self, folder=None):
        target = self.folder / "games.pgn"
        target.unlink(missing_ok=True)
        self.assertEqual(run(CHESS, "export", folder or self.out, "--pgn", target).returncode, 0)
        with target.open(encoding="utf-8") as file:
            games = list(iter(lambda: chess.pgn.read_game(file), None))
        self.assertEqual([game.errors for game in games], [[]] * len(games))
        return games


class Runs(SelfplayTest):
    def test_it_plays_until_the_folder_holds_exactly_the_games(self):
        self.assertEqual(self.play(5, "--seed", 3, "--worker", "w1")["games"], 5)
        self.assertEqual(self.play(8, "--seed", 4)["played"], 3)
        self.assertEqual((self.play(2)["games"], self.stored()), (8, 8))
        origins = {(h["seed"], h["worker"] == "w1", h["network"][:7]) for h in self.headers()}
        self.assertEqual(origins, {("3", True, "uniform"), ("4", False, "uniform")})

    def test_many_games_make_few_files_that_name_their_device(self):
        net = self.write("tiny.pb.gz", tiny_network())
        self.play(1500, "--net", net, "--visits", 2, "--max-moves", 1)
        self.assertLess(len(list(self.out.iterdir())), 30)
        self.assertEqual({header["device"][:3] for header in self.headers()}, {"cpu"})

    def test_a_flag_counts_before_the_subcommand_and_in_a_config_too(self):
        config = self.write("cold.cfg", "temperature = 0\nnoise = 0\n")
        for name, first in enumerate([["--temperature", 0, "--noise", 0], ["--config", config]]):
            out = self.folder / str(name)
            run(CHESS, *first, "selfplay", "--out", out, "--games", 3, *QUICK)
            self.assertEqual(len({str(game.mainline()) for game in self.pgn_games(out)}), 1)

    def test_killed_runs_lose_no_chunk_and_end_with_the_games_of_an_unbroken_one(self):
        chance = random.Random(1)
        kept = set()
        for _ in range(5):
            process = self.start("--games", 10**6, "--chunk-games", 2, "--threads", 1)
            self.wait_for(lambda old=kept: set(self.out.glob("*.safetensors")) - old)
            time.sleep(chance.random() / 100)
            process.kill()
            process.wait()
            self.assertLessEqual(kept, kept := set(self.out.glob("*.safetensors")))
        total = self.stored() + 3
        self.assertEqual((self.play(total)["games"], self.stored()), (total, total))
        broken, self.out = self.out, self.folder / "unbroken"
        self.play(total)
        self.assertEqual(*(sorted(map(str, self.pgn_games(out))) for out in (broken, self.out)))

    def test_a_damaged_chunk_is_set_aside_and_made_up_for(self):
        self.play(4, "--chunk-games", 2)
        victim = next(self.out.glob("*.safetensors"))
        victim.write_bytes(victim.read_bytes()[:-1])
        again = self.play(4)
        self.assertEqual((again["refused_chunks"], self.stored()), (1, 4))

    def test_a_full_disk_stops_it_with_a_message_and_only_whole_chunks(self):
        self.play(2)
        before = set(self.out.iterdir())
        process = self.start(
            "--games", 9, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))
        )
        errors = process.communicate(timeout=PATIENCE)[1]
        self.assertEqual(process.returncode, 1)
        self.assertRegex(errors, r"the games é.*safetensors: cannot be written")
        self.assertEqual(set(self.out.iterdir()), before)

    def test_it_picks_up_a_new_network_and_ends_cleanly_on_a_signal(self):
        net = self.folder / "net"
        shutil.copy(ROOT / "examples/chess/chess.safetensors", net)
        process = self.start("--games", 10**6, "--net", net, "--visits", 1, "--generation", 50)
        self.wait_for(self.headers)
        net.write_bytes(b"half a network")
        self.assertIn("the earlier network plays on", next(x for x in process.stderr if "net" in x))
        os.replace(self.write("next", tiny_network()), net)
        self.wait_for(lambda: self.headers()[-1]["generation"] == "51")
        process.send_signal(signal.SIGTERM)
        self.assertEqual(json_lines(process.communicate()[0])[-1]["games"], self.stored())
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)
        self.assertEqual(len({header["network"] for header in self.headers()}), 2)

    def test_bad_input_is_named_before_anything_is_written(self):
        for flags, mention in [
            (["--net", self.write("a.pb", "<html>")], "a.pb"),
            (["--net", ROOT / "examples/go/go.safetensors"], "for go, not for chess"),
            (["--book", self.folder / "absent.epd"], "absent.epd"),
            (["--resign-threshold", 0.5], "--resign-threshold"),
        ]:
            self.assert_refused(run(CHESS, "selfplay", "--out", self.out, *flags), mention)
        self.assert_refused(run(GO, "selfplay", "--out", self.out, "--sizes", "9,20"), "--sizes")
        self.assertFalse(self.out.exists())
        self.assert_refused(run(CHESS, "selfplay", "--out", self.write("file", "x")), "file")
        self.play(1)
        self.assert_refused(run(GO, "selfplay", "--out", self.out), "holds games of chess")
        self.assert_refused(run(GO, "export", self.out), "no usable game")


class Records(SelfplayTest):
    def test_books_and_chess960_reach_the_pgn(self):
        book = self.write(
            "book.pgn", '[FEN "4k3/8/8/8/8/8/PP6/4K3 b - - 0 9"]\n\n9... Kd7 10. a4 *'
        )
        self.play(1, "--book", book)
        self.play(3, "--chess960")
        games = sorted(self.pgn_games(), key=lambda game: game.headers["Round"])
        self.assertEqual([m.uci() for m in games[0].mainline_moves()][:2], ["e8d7", "a2a4"])
        self.assertEqual([game.board().chess960 for game in games], [False, True, True])
        self.assertNotEqual(games[1].board(), games[2].board())

    def test_v6_records_hold_the_game_and_come_back_the_same(self):
        book = self.write("book.epd", "r3k2r/1P6/8/3pP3/8/8/6p1/R3K2R w KQkq d6")
        self.play(3, "--book", book, "--visits", 40)
        self.assertEqual(run(CHESS, "export", self.out, "--v6", self.folder / "v6").returncode, 0)
        originals = sorted(self.pgn_games(), key=lambda game: game.headers["Round"])
        records = gzip.decompress((self.folder / "v6/training.0.0.gz").read_bytes())
        board = originals[0].board()
        for ply, move in enumerate(originals[0].mainline_moves()):
            self.check_record(records[ply * V6 : (ply + 1) * V6], board)
            board.push(move)
        self.assertEqual(len(records), len(board.move_stack) * V6)
        (self.folder / "v6/cut.gz").write_bytes(gzip.compress(records[:-1]))
        nan = records[:8280] + struct.pack("<f", float("nan")) + records[8284:]
        (self.folder / "v6/nan").write_bytes(nan)
        back = self.folder / "back"
        for _ in range(2):
            done = run(CHESS, "import", self.folder / "v6", "--out", back)
            self.assertRegex(done.stderr, "cut.gz: is truncated.*\n.*nan: record 1: .* NaN")
        self.assertEqual(
            *(
                sorted(str(g.mainline()) for g in games)
                for games in (originals, self.pgn_games(back))
            )
        )
        run(CHESS, "export", back, "--v6", self.folder / "again")
        self.assertIn(
            records, [gzip.decompress(p.read_bytes()) for p in self.folder.glob("again/*")]
        )
        self.assert_refused(run(CHESS, "import", book, "--out", back), book, "version 6")

    def check_record(self, record, board):
        policy = struct.unpack_from("<1858f", record, 8)
        self.assertEqual(struct.unpack_from("<2I", record), (6, 1))
        self.assertEqual(sum(share >= 0 for share in policy), board.legal_moves.count())
        self.assertAlmostEqual(sum(share for share in policy if share > 0), 1, 5)
        own = board if board.turn else board.mirror()
        masks = [own.pieces_mask(kind, side) for side in chess.COLORS for kind in chess.PIECE_TYPES]
        self.assertEqual(
            struct.unpack_from("<12Q", record, 7440), tuple(map(chess.flip_horizontal, masks))
        )
        rights = [
            bool(own.castling_rights & rook)
            for rook in (chess.BB_A1, chess.BB_H1, chess.BB_A8, chess.BB_H8)
        ]
        self.assertEqual(list(record[8272:8278]), [*rights, not board.turn, board.halfmove_clock])
        self.assertEqual(struct.unpack_from("<I", record, 8340), (40,))

    def test_go_mixes_sizes_and_exports_sgf(self):
        self.play(4, "--sizes", "3,5", "--rules", "japanese", "--max-moves", 200, program=GO)
        self.play(5, "--book", self.write("b.sgf", "(;SZ[4]AB[aa][bb];W[cc];W[dd])"), program=GO)
        sgf = run(GO, "export", self.out).stdout
        self.assertEqual([sgf.count(f"SZ[{size}]") for size in (3, 4, 5)], [2, 1, 2])
        self.assertIn("AB[aa][bb]AW[cc][dd]", sgf)
        done = run(
            GO, "analyze", self.write("all.sgf", sgf), "--net", "uniform", "--visits", 1, "--json"
        )
        self.assertEqual(sum(line["rules"] == "japanese" for line in json_lines(done.stdout)), 4)


if __name__ == "__main__":
    unittest.main()
