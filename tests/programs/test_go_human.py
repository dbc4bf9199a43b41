"""hornbeam-go with a second, human-style network, whose weights are random."""

import unittest
from collections import Counter

from go_random_network import write_network
from go_support import COLUMNS, PROGRAM, GoTest, infos, query
from support import run

SIZE = 5
VERTICES = [f"{COLUMNS[x]}{SIZE - y}" for y in range(SIZE) for x in range(SIZE)] + ["pass"]


class Human(GoTest):
    def setUp(self):
        super().setUp()
        self.human = write_network(self.folder / "human.txt.gz", human=True)

    def ask(self, engine, visits=1, **settings):
        settings = {"humanSLProfile": "rank_5k", **settings}
        return engine.ask(query(maxVisits=visits, includePolicy=True, overrideSettings=settings))

    def test_each_query_has_its_own_profile(self):
        engine = self.analysis("-human-model", self.human)
        self.assertNotIn("humanPolicy", engine.ask(query(includePolicy=True)))
        weak, strong = (self.ask(engine, 20, humanSLProfile=p) for p in ("rank_20k", "preaz_9d"))
        self.assertEqual(weak["policy"], strong["policy"])
        self.assertNotEqual(weak["humanPolicy"], strong["humanPolicy"])
        self.assertAlmostEqual(sum(weak["humanPolicy"]), 1, places=4)
        for info in weak["moveInfos"]:
            self.assertEqual(info["humanPrior"], weak["humanPolicy"][VERTICES.index(info["move"])])
        models = engine.ask({"id": "m", "action": "query_models"})["models"]
        self.assertEqual([model["usesHumanSLProfile"] for model in models], [False, True])

    def test_the_settings_are_refused_without_such_a_network(self):
        self.assertIn("-human-model", self.ask(self.analysis())["error"])
        self.assertIn("-human-model", self.gtp().refusal("kata-raw-human-nn 0"))
        self.assert_refused(run(PROGRAM, "--imitate", "rank_5k"), "--human-net")
        self.assert_refused(run(PROGRAM, "--human-net", self.folder / "absent"), "absent")
        self.assertIn("not set", self.gtp("--human-net", self.human).refusal("kata-raw-human-nn 0"))

    def test_a_profile_alone_in_the_configuration_only_gets_a_warning(self):
        done = run(PROGRAM, "gtp", "-override-config", "humanSLProfile=rank_5k")
        self.assertEqual(done.returncode, 0)
        self.assertIn("humanSLProfile has no effect", done.stderr)

    def test_other_flags_override_the_settings_of_an_imitation(self):
        engine = self.gtp("--temperature", 0.3, "--human-net", self.human, "--imitate", "rank_5k")
        self.assertEqual(engine.ask("kata-get-param chosenMoveTemperature"), "0.3")

    def test_an_imitation_draws_its_moves_from_the_human_policy(self):
        engine = self.gtp(
            "--size", SIZE, "--human-net", self.human, "--imitate", "rank_5k", visits=2
        )
        engine.ask("kata-set-param nnRandomize false")
        words = engine.ask("kata-raw-human-nn 0").split()
        policy = [float(word) for word in words[words.index("policy") + 1 :][: SIZE * SIZE]]
        draws = 2000
        moves = Counter(engine.ask("reg_genmove b") for _ in range(draws))
        self.assertEqual(moves["pass"], 0)
        for vertex, prior in zip(VERTICES, policy, strict=False):
            expected = draws * prior / sum(policy)
            self.assertAlmostEqual(moves[vertex], expected, delta=4 * expected**0.5 + 2, msg=vertex)

    def test_pikl_keeps_to_the_moves_that_the_search_finds_good(self):
        engine = self.gtp("--size", SIZE, "--human-net", self.human, "--imitate", "rank_5k")
        engine.ask(
            'kata-set-params {"humanSLChosenMovePiklLambda":0.001,"maxVisits":100,'
            '"humanSLRootExploreProbWeightless":0.8,"humanSLCpuctPermanent":2}'
        )
        line, play = engine.ask("kata-search_analyze b").split("\n")
        found = [info for info in infos(line) if info["move"] != "pass"]
        self.assertEqual(sum(int(info["visits"]) for info in infos(line)), 99)
        self.assertEqual(sum(int(info["edgeVisits"]) for info in infos(line)), 19)
        self.assertEqual(play, "play " + max(found, key=lambda i: float(i["utility"]))["move"])

    def test_weightless_visits_reach_the_human_moves_and_leave_the_judgement(self):
        engine = self.analysis("-human-model", self.human, "--threads", 1)
        plain = self.ask(engine, 100)
        wide = {"humanSLRootExploreProbWeightless": 0.5, "humanSLCpuctPermanent": 2}
        explored = self.ask(engine, 200, **wide)
        likely = {v for v, p in zip(VERTICES, plain["humanPolicy"], strict=True) if p > 0.03}
        self.assertFalse(likely <= {info["move"] for info in plain["moveInfos"]})
        self.assertTrue(likely <= {info["move"] for info in explored["moveInfos"]})
        self.assertAlmostEqual(explored["rootInfo"]["visits"], 100, delta=4)
        self.assertEqual(explored["moveInfos"][0]["move"], plain["moveInfos"][0]["move"])
        root = self.ask(engine, 2, humanSLRootExploreProbWeightless=1)["rootInfo"]
        self.assertAlmostEqual(root["winrate"], root["rawWinrate"], places=5)
        weightful = self.ask(engine, 200, humanSLRootExploreProbWeightful=0.5)
        self.assertEqual(weightful["rootInfo"]["visits"], 200)

    def test_an_endless_analysis_explores_them_too(self):
        settings = "humanSLProfile=rank_5k,humanSLRootExploreProbWeightless=0.5"
        engine = self.gtp("--size", SIZE, "--human-net", self.human, "-override-config", settings)
        found = infos(engine.first_analysis("kata-analyze b 5"))
        self.assertTrue(any(int(info["visits"]) > int(info["edgeVisits"]) for info in found))

    def test_the_opponent_can_be_expected_to_answer_as_a_human(self):
        engine = self.analysis("-human-model", self.human, "-override-config", "nnRandomize=false")
        settings = {"humanSLProfile": "rank_5k", "ignorePreRootHistory": False}
        after = query(moves=[["B", "C3"]], includePolicy=True, overrideSettings=settings)
        policies = engine.ask(after)
        only = [{"player": "B", "moves": ["C3"], "untilDepth": 1}]
        for key, policy in (("Opp", "humanPolicy"), ("Pla", "policy")):
            shares = {**settings, f"humanSL{key}ExploreProbWeightful": 1}
            answer = engine.ask(query(maxVisits=3, allowMoves=only, overrideSettings=shares))
            reply = answer["moveInfos"][0]["pv"][1]
            self.assertAlmostEqual(
                policies[policy][VERTICES.index(reply)], max(policies[policy]), delta=1e-3
            )


if __name__ == "__main__":
    unittest.main()
