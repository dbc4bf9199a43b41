"""hornbeam-go's subcommands and configuration files."""

import json
import unittest

from go_support import PROGRAM, GoTest
from support import json_lines, run

CAPTURE = (
    "(;SZ[5]KM[0.5]PB[Ann]PW[Bo]AB[ab][bb][cb][db][ac][ad][bd][cd][dd]AW[bc][cc][dc][eb][ed]PL[B])"
)
KATAGO_CONFIG = """# As KataGo's users have it
logDir = gtp_logs    # a comment
rules = japanese
koRule = POSITIONAL
maxVisits = 12#no space
numSearchThreads = 6
nnCacheSizePowerOfTwo = 12
ponderingEnabled = false
maxTime = 1e20
logDir = again
"""


class Commands(GoTest):
    def test_analyze_draws_the_board_and_gives_json(self):
        path = self.write("game.sgf", CAPTURE)
        flags = ("analyze", path, "--visits", 200, "--threads", 1)
        (line,) = json_lines(run(PROGRAM, *flags, "--json").stdout)
        self.assertEqual((line["visits"], line["board"][2]), (200, "XOOO."))
        self.assertGreater(line["black_ownership"][11], 0.5)
        page = run(PROGRAM, *flags).stdout
        # Many moves win, and rounding decides among them. But all three outputs must agree.
        best = line["best_move"]
        self.assertIn(f"\n1 {best} ", page)
        rows = {row[1]: row[3::2] for row in page.splitlines()[2:7]}
        self.assertEqual(rows[best[1]]["ABCDE".index(best[0])], "1")
        self.assertIn(" 3 X O!O!O!", page)
        self.assertIn("Ann (Black) against Bo", page)

    def test_analyze_skips_bad_games_and_refuses_a_file_of_them(self):
        bad = "(;SZ[5];B[aa];W[aa])"
        done = run(
            PROGRAM, "analyze", self.write("two.sgf", bad + CAPTURE), "--visits", 2, "--json"
        )
        self.assertEqual((done.returncode, len(json_lines(done.stdout))), (0, 1))
        self.assertIn("move 2, White A5", done.stderr)
        for path in (
            self.write("bad.sgf", bad * 2),
            self.write("empty.sgf", ""),
            self.folder / "no",
        ):
            self.assert_refused(run(PROGRAM, "analyze", path), path)

    def test_eval_answers_each_line(self):
        good = {"id": 7, "width": 3, "height": 2, "moves": [["W", "B2"]], "white_win": 9}
        lines = [json.dumps(record) for record in (good, {**good, "width": 1}, good)]
        done = run(PROGRAM, "eval", "--net", "uniform", stdin="\n".join(lines))
        first, bad, last = json_lines(done.stdout)
        self.assert_refused(done, "line 2: width")
        self.assertEqual((first["id"], first["to_move"], first["white_win"]), (7, "B", 0.5))
        self.assertEqual([prior is None for prior in first["policy"]], [i == 1 for i in range(7)])
        self.assertEqual((first["board"], first["white_margin"]), ([".O.", "..."], None))
        self.assertEqual((bad["line"], last), (2, first))

    def test_bench_takes_a_size_and_can_encode(self):
        def bench(*flags):
            flags += ("--net", "uniform", "--visits", 3000, "--threads", 1, "--json")
            return json.loads(run(PROGRAM, "bench", *flags).stdout)

        small, large, encoded = bench("--size", 9), bench(), bench("--size", 9, "--encode")
        self.assertEqual(small["visits"], 3000 * small["positions"])
        self.assertLess(small["tree_bytes_per_visit"], large["tree_bytes_per_visit"])
        self.assertEqual(encoded["evaluations"], small["evaluations"])

    def test_tune_writes_a_config_that_applies(self):
        config = self.folder / "tuned.cfg"
        flags = ("--net", "uniform", "--size", 5, "--seconds", 0.3, "--out", config, "--json")
        tuned = json.loads(run(PROGRAM, "tune", *flags).stdout)
        done = run(PROGRAM, "bench", "--config", config, "--visits", 5, "--json")
        self.assertEqual(json.loads(done.stdout)["batch"], tuned["batch"])
        self.assertNotIn("ignored", done.stderr)

    def test_a_katago_config_applies_and_the_rest_is_listed_once(self):
        commands = "kata-get-param maxVisits\nkata-get-rules\nget_komi\nkata-get-param lagBuffer\n"
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            config = self.write("gtp.cfg", KATAGO_CONFIG.replace("\n", "\r\n").encode(encoding))
            flags = ("-config", config, "-override-config", "logDir=x, lagBuffer=2")
            done = run(PROGRAM, "gtp", *flags, "-override-config", "hue=red", stdin=commands)
            visits, rules, komi, lag = (reply[2:] for reply in done.stdout.split("\n\n")[:4])
            self.assertEqual((visits, komi, lag), ("12", "6.5", "2.0"))
            self.assertRegex(rules, "POSITIONAL.*TERRITORY")
            self.assertEqual(
                [done.stderr.count(key) for key in ("logDir", "hue", "maxV")], [1, 1, 0]
            )
        done = run(PROGRAM, "--visits", 5, "--config", config, stdin="kata-get-param maxVisits\n")
        self.assertEqual(done.stdout, "= 5\n\n")

    def test_a_bad_setting_is_named(self):
        config = self.write("bad.cfg", "rules = chinese\nmaxVisits = lots\n")
        self.assert_refused(run(PROGRAM, "--config", config), config, "line 2", "lots")
        self.assert_refused(run(PROGRAM, "gtp", "-override-config", "rules=odd"), "odd")
        self.assert_refused(run(PROGRAM, "--size", 20), "--size")


if __name__ == "__main__":
    unittest.main()
