"""selfplay, export and import. Chunks are read here with nothing but the standard library."""

import gzip
import json
import os
import random
import re
import resource
import shutil
import signal
import struct
import subprocess
import sys
import time
import unittest
import zlib
from pathlib import Path

import chess
import chess.pgn
from chess_support import tiny_network
from support import BIN, PATIENCE, ROOT, ProgramTest, json_lines, run

CHESS = "hornbeam-chess"
GO = "hornbeam-go"
QUICK = ["--net", "uniform", "--visits", 4, "--threads", 2, "--max-moves", 12, "--json"]
V6 = 8356
NETWORKS = {
    CHESS: "examples/engines/chess/chess.safetensors",
    GO: "examples/engines/go/go.safetensors",
}


def header_of(path):
    """Checks the checksum as docs/reference/formats.md defines it."""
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

    def start(self, *flags, program=CHESS, **options):
        command = [BIN / program, "selfplay", "--out", self.out, *QUICK, *flags]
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

    def test_two_processes_share_the_work(self):
        flags = ["--games", 300, "--visits", 200, "--threads", 1]
        both = [self.start(*flags) for _ in range(2)]
        ends = [json_lines(each.communicate(timeout=PATIENCE)[0])[-1] for each in both]
        self.assertEqual([end["games"] for end in ends], [300, 300])
        self.assertEqual((sum(end["played"] for end in ends), self.stored()), (300, 300))

    def test_the_share_of_a_killed_process_is_taken_over(self):
        slow = self.start("--games", 6, "--visits", 10**6, "--max-moves", 1000, "--threads", 1)
        claim = self.out / ".lock.0"
        self.wait_for(lambda: claim.exists() and claim.stat().st_size > 0)
        quick = self.start("--games", 6)
        self.wait_for(self.headers)
        self.assertIsNone(quick.poll())
        slow.kill()
        self.assertEqual(json_lines(quick.communicate(timeout=PATIENCE)[0])[-1]["played"], 6)
        self.assertEqual(self.stored(), 6)

    def test_merged_runs_keep_all_games(self):
        net = self.write("tiny.pb.gz", tiny_network())
        book = self.write("book.pgn", "1. e4 *")
        merged = self.folder / "merged"
        merged.mkdir()
        for name, flags in enumerate(
            [[], ["--threads", 1], ["--net", net], ["--visits", 5], ["--book", book]]
        ):
            self.out = self.folder / str(name)
            self.play(3, *flags)
            for chunk in self.out.glob("*.safetensors"):
                shutil.copy(chunk, merged)
        self.out = merged
        self.assertEqual((self.play(0)["games"], len(self.pgn_games())), (12, 12))

    @unittest.skipUnless(sys.platform == "linux", "it reads /proc")
    def test_the_memory_holds_for_all_threads_and_batches_together(self):
        def peaks(program, *flags):
            self.out = self.folder / program / "".join(map(str, flags))
            fixed = ["--games", 10**6, "--net", ROOT / NETWORKS[program], "--max-moves", 2]
            process = self.start(*fixed, "--memory", 8, *flags, program=program)
            self.wait_for(self.headers)
            status = Path(f"/proc/{process.pid}/status").read_text()
            process.kill()
            return [int(re.search(rf"{x}:\s*(\d+)", status)[1]) >> 10 for x in ("VmHWM", "VmPeak")]

        for program in NETWORKS:
            resident, addresses = peaks(program, "--threads", 1, "--batch", 1)
            if addresses > 1 << 20:
                self.skipTest("a sanitizer takes memory of its own")
            for flags in (["--threads", 32], ["--batch", 2048]):
                found = peaks(program, *flags)
                self.assertLess(found[0], resident + 24, flags)
                self.assertLess(found[1], addresses + 256, flags)  # Stacks are 8 MB each.

    def test_a_damaged_chunk_is_set_aside_and_made_up_for(self):
        self.play(4, "--chunk-games", 2)
        victim = next(self.out.glob("*.safetensors"))
        victim.write_bytes(victim.read_bytes()[:-1])
        os.utime(victim, (time.time() - 3600,) * 2)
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
        shutil.copy(ROOT / "examples/engines/chess/chess.safetensors", net)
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
            (["--net", ROOT / "examples/engines/go/go.safetensors"], "for go, not for chess"),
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

    def v6_records(self, name="v6"):
        self.assertEqual(run(CHESS, "export", self.out, "--v6", self.folder / name).returncode, 0)
        (file,) = (self.folder / name).iterdir()
        content = gzip.decompress(file.read_bytes())
        return [bytearray(content[at : at + V6]) for at in range(0, len(content), V6)]

    def test_v6_has_a_record_for_each_move_and_marks_those_without_a_policy(self):
        book = self.write("book.pgn", "1. e4 e5 *")
        flags = ["--fast-visits", 2, "--full-share", 0.5, "--net", ROOT / NETWORKS[CHESS]]
        positions = self.play(1, "--book", book, *flags)["positions"]
        records = self.v6_records()
        self.assertEqual(len(records), 14)
        self.assertTrue(0 < positions < 12)
        self.assertEqual([r[8278] for r in records[:2]], [16 | 32 | 64] * 2)
        self.assertEqual([r[8278] for r in records].count(16 | 32), positions)
        (last_estimate,) = struct.unpack_from("<f", records[-1], 8300)
        for ply, record in enumerate(records):
            policy = struct.unpack_from("<1858f", record, 8)
            self.assertAlmostEqual(sum(share for share in policy if share > 0), 1, 5)
            (left,) = struct.unpack_from("<f", record, 8304)
            self.assertAlmostEqual(left, last_estimate + 13 - ply, 3)
        self.out = self.folder / "back"
        run(CHESS, "import", self.folder / "v6", "--out", self.out)
        self.assertEqual(self.play(0)["positions"], positions)
        self.assertEqual(self.v6_records("again"), records)

    def test_imported_positions_keep_their_history_where_the_result_changes(self):
        self.play(1)
        records = self.v6_records()
        for ply in range(5):
            struct.pack_into("<f", records[ply], 8308, (-1) ** ply)
        self.out = self.folder / "back"
        run(CHESS, "import", self.write("rescored", b"".join(records)), "--out", self.out)
        self.assertEqual(self.play(0)["positions"], 12)
        self.assertEqual(sorted(game.end().ply() for game in self.pgn_games()), [5, 12])
        self.assertFalse(any("FEN" in game.headers for game in self.pgn_games()))

    def test_the_first_record_of_an_imported_game_keeps_its_history(self):
        line = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. O-O O-O 5. d4 exd4 6. e5 d5 *"
        self.play(1, "--book", self.write("book.pgn", line))
        records = self.v6_records()
        for first in (3, 12, 13):
            self.out = self.folder / str(first)
            run(CHESS, "import", self.write("end", b"".join(records[first:])), "--out", self.out)
            self.assertEqual(self.v6_records(f"again{first}")[min(first, 7) :], records[first:])

    def test_imports_into_one_folder_keep_all_games_and_each_once(self):
        back, apart = self.folder / "back", self.folder / "apart"
        for visits in (4, 5):
            self.out = self.folder / f"played{visits}"
            self.play(1, "--visits", visits)
            self.v6_records(f"v6-{visits}")
            run(CHESS, "import", self.folder / f"v6-{visits}", "--out", back)
        run(CHESS, "import", self.folder / "v6-4", "--out", apart, "--generation", 3)
        shutil.copy(next(apart.glob("*.safetensors")), back)
        self.assertEqual(len(self.pgn_games(back)), 2)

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
