"""What the programs write, what they leave alone, and how they end."""

import functools
import os
import resource
import shutil
import signal
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import BIN, PATIENCE, ROOT, ProgramTest, json_lines, run

CHESS = "hornbeam-chess"
GO = "hornbeam-go"
SAMPLES = ROOT / "tests/compatibility/samples/1"
QUICK = ("--net", "uniform", "--visits", 20, "--threads", 1)
GAME = "1. e4 e5 *\n"


def command(program, *arguments):
    return [BIN / program, *map(str, arguments)]


def analyze(*arguments):
    return run(CHESS, "analyze", *arguments)


class Writers(ProgramTest):
    def writers(self):
        """A file's name, and a function that writes it under a name and with more flags."""
        chess_games, go_games = SAMPLES / "chess-games", SAMPLES / "go-games"
        net = ("--net", SAMPLES / "chess.safetensors")
        commands = {
            "a.tree": (CHESS, "analyze", "startpos", *QUICK, "--save-tree"),
            "a.html": (CHESS, "analyze", "startpos", *QUICK, "--picture"),
            "a.dot": (GO, "analyze", "(;SZ[5])", *QUICK, "--picture"),
            "a.pgn": (CHESS, "export", chess_games, "--pgn"),
            "a.sgf": (GO, "export", go_games, "--sgf"),
            "a.onnx": (CHESS, "export-onnx", *net),
            "a.cfg": (CHESS, "tune", "--net", "uniform", "--seconds", 0.1, "--out"),
            "printed.sgf": None,
        }
        for name, words in commands.items():
            yield self.folder / name, functools.partial(self.call, words)

    def call(self, words, path, *more, **how):
        """Returns whether it succeeded, and what it said."""
        stdin = "" if words else f"play b D4\nprintsgf {path}\n"
        line = command(*words, path, *more) if words else command(GO, *QUICK, *more)
        done = subprocess.run(
            line, input=stdin, capture_output=True, text=True, timeout=PATIENCE, check=False, **how
        )
        refused = done.returncode != 0 or (not words and "\n? " in done.stdout)
        return not refused, done.stdout + done.stderr

    def assert_writes(self, outcome):
        self.assertTrue(*outcome)

    def assert_fails(self, outcome, cause):
        self.assertFalse(*outcome)
        self.assertIn(cause, outcome[1])

    def test_another_kind_of_file_stays_unless_forced(self):
        for path, write in self.writers():
            path.write_text("my thesis\n")
            self.assert_fails(write(path), "--force")
            self.assertEqual(path.read_text(), "my thesis\n")
            self.assert_writes(write(path, "--force"))
            self.assertNotIn(b"thesis", path.read_bytes())

    def test_its_own_file_is_replaced_through_a_link_and_keeps_its_mode(self):
        for path, write in self.writers():
            target = path.with_suffix(".target")
            target.unlink(missing_ok=True)
            path.symlink_to(target.name)
            self.assert_writes(write(path))
            target.chmod(0o600)
            before = target.stat().st_ino
            self.assert_writes(write(path))
            self.assertTrue(path.is_symlink())
            self.assertEqual(target.stat().st_mode & 0o777, 0o600)
            self.assertNotEqual(target.stat().st_ino, before)

    def test_a_pipe_is_written_through(self):
        for path, write in self.writers():
            os.mkfifo(path)
            with subprocess.Popen(["wc", "-c", path], stdout=subprocess.PIPE) as reader:
                outcome = write(path)
                if not outcome[0]:
                    reader.kill()
                self.assert_writes(outcome)
                self.assertGreater(int(reader.communicate(timeout=PATIENCE)[0].split()[0]), 40)
            self.assertTrue(path.is_fifo())

    def test_a_full_disk_leaves_the_old_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (30, 30))

        for path, write in self.writers():
            self.assert_writes(write(path))
            old = path.read_bytes()
            self.assert_fails(write(path, preexec_fn=limit), "cannot be written")
            self.assertEqual(path.read_bytes(), old)
        self.assertEqual(list(self.folder.glob("*.partial")), [])

    def test_a_missing_folder_fails_before_the_work(self):
        for path, write in self.writers():
            outcome = write(self.folder / "missing" / path.name)
            self.assert_fails(outcome, "cannot be written: No such file")
            self.assertNotIn("Evaluator" if path.name != "printed.sgf" else "wrote", outcome[1])


class Losses(ProgramTest):
    def test_an_input_is_never_replaced(self):
        game = self.write("game.html", GAME)
        net = shutil.copy(SAMPLES / "chess.safetensors", self.folder)
        config = self.write("my.cfg", "hornbeam-config = 1\n")
        (self.folder / "link").symlink_to(game)
        for arguments in (
            ("analyze", game, "--save-tree", game),
            ("analyze", game, "--save-tree", self.folder / "link"),
            ("analyze", game, "--picture", game),
            ("analyze", game, "--save-tree", net),
            ("analyze", game, "--save-tree", config),
            ("analyze", game, "--save-tree", game.with_stem("b"), "--picture", game.with_stem("b")),
            ("export-onnx", net),
            ("tune", "--out", config),
            ("match", "--visits", 1, "--book", game, "--pgn", game),
            ("match", "--visits", 1, "--pgn", net),
        ):
            done = run(CHESS, *arguments, "--net", net, "--config", config, "--force")
            self.assert_refused(done, "is also read")
        self.assertEqual(game.read_text(), GAME)

    def test_games_that_would_not_be_written_again_stay(self):
        for program, kind in ((CHESS, "pgn"), (GO, "sgf")):
            out = self.folder / f"games.{kind}"
            play = ("selfplay", *QUICK, "--max-moves", 4, "--out")
            ours, other = self.folder / kind, self.folder / f"other {kind}"
            run(program, *play, other, "--games", 3, "--seed", 5)
            for games in (1, 2):
                run(program, *play, ours, "--games", games)
                self.assertEqual(run(program, "export", ours, f"--{kind}", out).returncode, 0)
            old = out.read_text()
            self.assert_refused(run(program, "export", other, f"--{kind}", out), "other games")
            self.assertEqual(out.read_text(), old)

    def test_printsgf_follows_one_game_and_spares_it_from_the_next(self):
        out = self.folder / "game.sgf"
        save = f"printsgf {out}"
        script = ["play b D4", save, "play w Q4", save, "undo", save, "clear_board", save]
        replies = run(GO, *QUICK, stdin="\n".join(script)).stdout.split("\n\n")
        self.assertEqual([reply[0] for reply in replies[:8]], list("=======?"))
        self.assertIn(";B[dp]", out.read_text())
        self.assertNotIn("?", run(GO, *QUICK, stdin=f"loadsgf {out}\nplay w C3\n{save}").stdout)

    def test_tune_spares_a_setting_that_was_added_to_its_file(self):
        out = self.folder / "a.cfg"
        tune = ("tune", "--net", "uniform", "--seconds", 0.1, "--out", out)
        run(CHESS, *tune)
        self.assertEqual(run(CHESS, *tune, "--config", out).returncode, 0)
        out.write_text(out.read_text() + "cpuct = 2\n")
        self.assert_refused(run(CHESS, *tune), "--force")

    def test_two_processes_leave_one_whole_tree(self):
        tree = self.folder / "a.tree"
        flags = ("startpos", "--net", "uniform", "--threads", 1, "--json")
        with ThreadPoolExecutor() as pool:
            runs = pool.map(
                lambda n: analyze(*flags, "--visits", n, "--save-tree", tree), (5000, 5001)
            )
            self.assertEqual([done.returncode for done in runs], [0, 0])
        (found,) = json_lines(analyze(*flags, "--visits", 1, "--load-tree", tree).stdout)
        self.assertIn(found["visits"], (5000, 5001))

    def test_standard_output_is_not_renamed_over(self):
        out = self.write("out.txt", "before\n")
        with out.open("a") as stream:
            export = command(CHESS, "export", SAMPLES / "chess-games", "--pgn", "/dev/stdout")
            subprocess.run(export, stdout=stream, stderr=subprocess.DEVNULL, check=True)
        self.assertTrue(out.read_text().startswith("before\n[Event"))

    def test_force_spares_a_loaded_game_and_the_records_of_a_failed_match(self):
        game = self.write("game.sgf", "(;SZ[9]C[my notes];B[cc])")
        done = run(GO, *QUICK, "--force", stdin=f"loadsgf {game}\nprintsgf {game}\n")
        self.assertIn("is also read", done.stdout)
        done = run(GO, "match", *QUICK, "--second", "no-such-engine", "--sgf", game, "--force")
        self.assert_refused(done, "no-such-engine")
        self.assertIn("my notes", game.read_text())

    def test_a_stranger_named_index_stays(self):
        notes = self.write("index", "my notes")
        done = run(CHESS, "selfplay", *QUICK, "--games", 1, "--max-moves", 2, "--out", self.folder)
        self.assertEqual((done.returncode, notes.read_text()), (0, "my notes"))
        done = run(CHESS, "export", self.folder, "--pgn", self.folder / "a.pgn", "--v6", notes)
        self.assert_refused(done, "cannot be written")
        self.assertFalse((self.folder / "a.pgn").exists())

    def test_a_picture_names_its_file_but_not_the_folder(self):
        game = self.write("secret.sgf", "(;SZ[5];B[cc])")
        run(GO, "analyze", game, *QUICK, "--picture", self.folder / "a.html")
        page = (self.folder / "a.html").read_text()
        self.assertIn("secret.sgf", page)
        self.assertNotIn(self.folder.name, page)

    def test_merged_runs_are_all_exported_and_name_no_folder(self):
        net = shutil.copy(SAMPLES / "chess.safetensors", self.folder)
        merged, v6 = self.folder / "merged", self.folder / "v6"
        for visits in (2, 3):
            out = self.folder / f"run {visits}"
            flags = ("--net", net, "--visits", visits, "--games", 2, "--max-moves", 4)
            run(CHESS, "selfplay", *flags, "--out", out)
            shutil.copytree(out, merged, dirs_exist_ok=True)
        for _ in range(2):
            self.assertEqual(run(CHESS, "export", merged, "--v6", v6).returncode, 0)
        self.assertEqual(len(list(v6.iterdir())), 4)
        pgn = run(CHESS, "export", merged).stdout
        self.assertEqual(pgn.count('[White "chess.safetensors#'), 4)
        for chunk in merged.glob("*.safetensors"):
            self.assertNotIn(self.folder.name.encode(), chunk.read_bytes())

    def test_a_tree_is_refused_under_another_draw_score_or_utility_factor(self):
        tree = self.folder / "a.tree"
        for program, position, other in (
            (CHESS, "startpos", ("--draw-score", 0.5)),
            (GO, "(;SZ[5])", ("--override-config", "staticScoreUtilityFactor=0.2")),
            (GO, "(;SZ[5])", ("--override-config", "winLossUtilityFactor=0.5")),
        ):
            start = (program, "analyze", position, *QUICK)
            run(*start, "--save-tree", tree)
            self.assertEqual(run(*start, "--load-tree", tree).returncode, 0)
            self.assert_refused(run(*start, "--load-tree", tree, *other), tree, "value model")


class Endings(ProgramTest):
    def start(self, *words):
        pipe = subprocess.PIPE
        process = subprocess.Popen(command(*words), stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_ctrl_c_gives_the_result_and_the_tree(self):
        tree = self.folder / "a.tree"
        flags = ("startpos", "--memory", 16, "--json")
        process = self.start(CHESS, "analyze", *flags, "--seconds", 1e6, "--save-tree", tree)
        self.assertIn("Evaluator", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        (found,) = json_lines(process.communicate(timeout=PATIENCE)[0])
        self.assertEqual(process.returncode, 130)
        (loaded,) = json_lines(analyze(*flags, "--visits", 1, "--load-tree", tree).stdout)
        self.assertEqual(loaded["visits"], found["visits"])

    def test_a_search_ends_when_nobody_listens(self):
        query = '{"id":"a","moves":[],"rules":"chinese","boardXSize":9,"boardYSize":9}'
        for words, line in (
            ((GO,), "genmove b"),
            ((GO, "analysis"), query),
            ((CHESS, "analyze", "startpos"), ""),
            ((CHESS,), "go"),
            ((CHESS, "bench", "--seconds", 1e6), ""),
            ((CHESS, "match"), ""),
        ):
            process = self.start(*words, "--visits", 10**9, "--threads", 1)
            process.stdin.write(line + "\n")
            process.stdin.close()
            process.stdout.close()
            self.assertIn(process.wait(PATIENCE), (1, -signal.SIGPIPE), words)


class Memory(ProgramTest):
    def peak_mb(self, *words, lines=None):
        """Of a run to its end, or to so many lines of output."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        quiet = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=1"}
        with subprocess.Popen(command(*words), env=quiet, **pipes) as process:
            if lines:
                self.assertTrue(all(process.stdout.readline() for _ in range(lines)))
                process.kill()
            else:
                process.stdout.read()
            return os.wait4(process.pid, 0)[2].ru_maxrss / 1024

    def test_analyze_holds_one_game_at_a_time(self):
        moves = "1. Nf3 Nf6 2. Ng1 Ng8 " * 25
        for program, game in ((CHESS, f'[Event "a"]\n\n{moves}*\n\n'), (GO, "(;B[aa];W[bb])")):
            flags = (*QUICK, "--json")
            few = self.peak_mb(program, "analyze", self.write("few", game * 3), *flags, lines=2)
            many = self.write("many", game * 10_000)
            self.assertLess(self.peak_mb(program, "analyze", many, *flags, lines=2) - few, 25)

    def test_a_picture_takes_a_few_times_its_size(self):
        page = self.folder / "a.html"
        search = (CHESS, "analyze", "startpos", "--net", "uniform", "--visits", 5000)
        small = self.peak_mb(*search, "--picture", page, "--picture-nodes", 1)
        large = self.peak_mb(*search, "--picture", page, "--picture-nodes", 5000)
        self.assertGreater(page.stat().st_size, 2e6)
        self.assertLess(large - small, 12 * page.stat().st_size / 2**20)


if __name__ == "__main__":
    unittest.main()
