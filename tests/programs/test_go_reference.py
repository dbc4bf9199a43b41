"""hornbeam-go with real networks, against what KataGo itself gave."""

import json
import unittest

from go_support import PRESETS, PROGRAM, GoTest, query
from support import REFERENCE, json_lines, needs_reference, reference_lines, run

GO = REFERENCE / "go"
G170 = "g170-b6c96-s175395328-d26788732"
AS_RECORDED = "preventCleanupPhase=false,assumeMultipleStartingBlackMovesAreHandicap=false"
STATE = ("board", "illegal", "legal_occupied", "phase", "game_over", "white_margin")
POSITION = ("id", "tags", "origin", "width", "height", "rules", "komi", "setup", "moves", "to_move")
# The stones at B7 and H2 are dead.
SETTLED = [
    "...XO....",
    "..XXO.O..",
    ".OX.XO...",
    "..X.XOOOO",
    "XXXXXO...",
    "...XOO.O.",
    ".X.XO....",
    "...XO.OX.",
    "...XO....",
]

EXACT = ("--precision", "fp32")


def network(name=G170):
    return next((GO / "nets").glob(f"{name}.*"))


def expected(name):
    return reference_lines(GO / "expected" / f"{name}.jsonl")


def set_up(engine, record):
    engine.ask(
        f"rectangular_boardsize {record['width']} {record['height']}",
        f"kata-set-rules {json.dumps(record['rules'])}",
        f"komi {record['komi']}",
        "set_position " + " ".join(" ".join(stone) for stone in record["setup"]),
        *(f"play {colour} {vertex}" for colour, vertex in record["moves"]),
    )


def raw_outputs(engine, record):
    text = engine.ask(f"kata-raw-nn {record['to_move']} 0 0")
    head, rest = text.split("\npolicy\n")
    policy, ownership = rest.replace("policyPass", "").split("whiteOwnership")
    return dict(line.split() for line in head.split("\n")), policy.split(), ownership.split()


@needs_reference
class Reference(GoTest):
    def assert_close(self, ours, theirs, delta):
        for a, b in zip(ours, theirs, strict=True):
            self.assertEqual(a is None, b is None)
            self.assertAlmostEqual(a or 0, b or 0, delta=delta)

    def test_eval_gives_every_recorded_field(self):
        for name in (G170, "random-tiny-v10", "random-tiny-v17", "random-b4c64nbt-v15"):
            records = expected(name)[:30]
            lines = "\n".join(json.dumps({key: r[key] for key in POSITION}) for r in records)
            done = run(PROGRAM, "eval", *EXACT, "--net", network(name), stdin=lines)
            for ours, theirs in zip(json_lines(done.stdout), records, strict=True):
                self.assertEqual(set(ours), {*theirs, *STATE, "features"})
                for key in set(theirs) - set(POSITION):
                    if key == "features":
                        self.assertEqual(ours[key]["spatial"], theirs[key]["spatial"])
                        self.assert_close(ours[key]["global"], theirs[key]["global"], 1e-5)
                    elif isinstance(theirs[key], list):
                        self.assert_close(ours[key], theirs[key], 1e-4)
                    else:
                        is_chance = key in ("white_win", "white_loss", "no_result")
                        delta = 1e-4 if is_chance else 0.005 + 1e-4 * abs(theirs[key])
                        self.assertAlmostEqual(ours[key], theirs[key], delta=delta, msg=key)

    def test_eval_gives_the_recorded_state_of_the_game(self):
        records = expected("rules")
        lines = "\n".join(json.dumps({key: r[key] for key in POSITION}) for r in records)
        done = run(PROGRAM, "eval", "--net", "uniform", stdin=lines)
        for ours, theirs in zip(json_lines(done.stdout), records, strict=True):
            for key in STATE:
                self.assertEqual(ours[key], theirs[key], f"{theirs['id']}: {key}")

    def test_kata_raw_nn_gives_the_recorded_outputs(self):
        engine = self.gtp(*EXACT, "--net", network(), "-override-config", AS_RECORDED)
        for record in expected(G170)[::8]:
            set_up(engine, record)
            values, policy, ownership = raw_outputs(engine, record)
            self.assertAlmostEqual(float(values["whiteWin"]), record["white_win"], delta=1e-4)
            self.assert_close(
                [None if p == "NAN" else float(p) for p in policy], record["policy"], 1e-4
            )
            self.assert_close(map(float, ownership), record["white_ownership"], 1e-4)

    def test_final_score_is_exact_where_the_rules_count_the_board_as_it_stands(self):
        engine = self.gtp("--net", "uniform", "-override-config", AS_RECORDED)
        for record in expected("rules"):
            if (margin := record["white_margin"]) is None:
                continue
            set_up(engine, {**record, "rules": {**record["rules"], "friendlyPassOk": False}})
            text = "0" if margin == 0 else f"{'BW'[margin > 0]}+{abs(margin):.1f}"
            self.assertEqual(engine.ask("final_score"), text, record["id"])

    def test_loadsgf_gives_the_recorded_boards(self):
        engine = self.gtp()
        for game in reference_lines(GO / "sgf" / "expected.jsonl"):
            if game["game"] == 0:
                engine.ask(f"loadsgf {GO / 'sgf' / game['file']}")
                counts = [len(engine.ask(f"list_stones {colour}").split()) for colour in "bw"]
                self.assertEqual(counts, [game["black_stones"], game["white_stones"]], game["file"])

    def test_a_scored_game_gets_the_servers_result(self):
        engine = self.gtp("--net", network(), visits=8)
        engine.ask(f"loadsgf {GO / 'sgf' / 'kgs-2005-scored.sgf'}")
        self.assertEqual(engine.ask("final_score"), "W+58.5")

    def test_a_settled_game_is_finished_without_loss_under_every_preset(self):
        engine = self.gtp("--net", network(), "--resign-threshold", -1, "--komi", 0.5, visits=8)
        for rules in PRESETS:
            engine.ask(f"kata-set-rules {rules}")
            engine.set_board(SETTLED)
            self.assertEqual(engine.ask("final_status_list dead"), "B7 H2", rules)
            before = engine.ask("play b pass", "play w pass", "final_score")
            engine.ask("undo", "undo")
            self.play_to_the_end(engine, 50)
            if rules == "tromp-taylor":
                self.assertEqual(engine.ask("final_status_list dead"), "")
                before = "W+3.5"
            self.assertEqual(engine.ask("final_score"), before, rules)

    def test_nothing_stale_follows_a_change_of_komi_rules_size_or_network(self):
        changes = ("komi 20", "kata-set-rules japanese", "boardsize 7")
        changes += (f"hornbeam-load_net {network('random-tiny-v10')}",)
        flags = ("--net", network(), "--size", 9, "--temperature", 0, "--early-temperature", 0)
        flags += ("--override-config", "playoutDoublingAdvantage=0")
        used = self.gtp(*flags, visits=8)
        for count, change in enumerate(changes, 1):
            used.ask("reg_genmove b", change)
            fresh = self.gtp(*flags, visits=8)
            search = ("kata-genmove_analyze b", "undo")
            self.assertEqual(used.ask(search[0]), fresh.ask(*changes[:count], search[0]), change)
            used.ask(search[1])

    def test_a_damaged_or_foreign_network_leaves_the_loaded_one(self):
        engine = self.gtp("--net", network(), "--size", 5)
        outputs = engine.ask("kata-raw-nn 0")
        half = self.write("half.bin.gz", network().read_bytes()[:1_000_000])
        self.assertIn(str(half), engine.refusal(f"hornbeam-load_net {half}"))
        chess = REFERENCE / "chess" / "nets" / "maia-1900.pb.gz"
        self.assertIn("chess", engine.refusal(f"hornbeam-load_net {chess}").replace(str(chess), ""))
        self.assertEqual(engine.ask("kata-raw-nn 0"), outputs)
        bare = self.write("no suffix", network().read_bytes())
        self.assertEqual(engine.ask(f"hornbeam-load_net {bare}", "kata-raw-nn 0"), outputs)

    def test_the_json_engine_gives_the_recorded_policy_and_ownership(self):
        settings = "nnRandomize=false,ignorePreRootHistory=false"
        engine = self.analysis(*EXACT, "-model", network(), "-override-config", settings)
        for record in [r for r in expected(G170) if "pass" not in r["tags"]][::10]:
            size = {"boardXSize": record["width"], "boardYSize": record["height"]}
            fields = {key: record[key] for key in ("rules", "komi", "moves")}
            fields |= {"initialStones": record["setup"], "maxVisits": 1, **size}
            fields |= {"overrideSettings": {"reportAnalysisWinratesAs": "WHITE"}}
            answer = engine.ask(query(includePolicy=True, includeOwnership=True, **fields))
            self.assert_close(
                [p if p >= 0 else None for p in answer["policy"]], record["policy"], 1e-3
            )
            self.assert_close(answer["ownership"], record["white_ownership"], 0.005)
            self.assertAlmostEqual(
                answer["rootInfo"]["scoreLead"], record["white_lead"], delta=0.01
            )


if __name__ == "__main__":
    unittest.main()
