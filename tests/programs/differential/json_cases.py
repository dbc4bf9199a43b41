"""Requests for every field and action of KataGo's Analysis_Engine.md."""

import json

from go_support import PRESETS

from differential.cases import AWAIT_REPORT, ENDLESS, Case, Session
from differential.positions import ODD_GAMES, OPENING, random_game

OMITTED = object()
OUTPUTS = (
    "includeOwnership", "includeOwnershipStdev", "includeMovesOwnership",
    "includeMovesOwnershipStdev", "includePolicy", "includePVVisits",
)  # fmt: skip
EVERYTHING = dict.fromkeys(OUTPUTS, True)


def pairs(moves):
    return [move.split() for move in moves]


def query(**fields):
    usual = {"id": "q", "boardXSize": 7, "boardYSize": 7, "rules": "chinese"}
    whole = {**usual, "moves": pairs(OPENING), **fields}
    return {key: value for key, value in whole.items() if value is not OMITTED}


def each(field, values, **fields):
    """A case for each value of one field."""
    for value in values:
        text = "omitted" if value is OMITTED else json.dumps(value)
        yield Case(f"{field} {text}", [query(**fields, **{field: value})])


def requests():
    for line in ("{", "[1]", "name", '{"id":"a"} x', "{}"):
        yield Case(f"line {line}", [line])
    yield Case("blank lines", ["", "  \r", query()])
    yield from each("id", ["", 'é "\\', 7, None, OMITTED])
    yield from each("colour", ["red"])
    yield from each("maxTime", [1])
    yield from each("terminateId", ["q"])
    for field in ("boardXSize", "boardYSize"):
        yield from each(field, [5, 19, 1, 20, 7.0, "7", None, OMITTED], includePolicy=True)
    for field in OUTPUTS:
        yield from each(field, [True, False, 1, "true", None], maxVisits=2)
    yield from each("maxVisits", [1, 2, 25, 0, -1, 2.5, "2"], **EVERYTHING)
    yield from each("maxVisits", [2**50, 2**50 + 1], overrideSettings={"maxPlayouts": 2})
    yield from each("analysisPVLen", [1, 2, 0, 1001, 1.5], maxVisits=40)
    yield from each(
        "rootPolicyTemperature", [1.5, 0.5, 0, 101, "2"], maxVisits=2, includePolicy=True
    )
    yield from each("rootFpuReductionMax", [0, 2, -0.1, 2.1, "0"], maxVisits=2)
    yield from each("priority", [5, -5, 2**40, 2**62, 1.5, "1"])
    for field in ("reportDuringSearchEvery", "firstReportDuringSearchAfter"):
        yield from each(field, [1000, 0, -1, 1e7, "1"])


def positions():
    policy = {"includePolicy": True}
    moves = [[], [["b", "c3"]], [["black", "C3"], ["White", "PASS"]], [["B", "(2,3)"]], OMITTED]
    moves += [[["B", "H1"]], [["B", "I3"]], [["B", "AA1"]], [["R", "C3"]], [["B"]], ["B C3"], {}]
    yield from each("moves", [*moves, [["B", 3]], [["B", "C3", "x"]], [["B", "resign"]]], **policy)
    boards = [[], ["B C3"], ["B C3", "B E4"], ["B C3", "W E4"], ["B C3", "B E4", "B C3"]]
    boards += [["B C3", "W C3"], ["B A1", "W A2", "W B1"], ["W A2", "W B1", "B A1"], ["B pass"]]
    boards += [["B H9"], ["R C3"]]
    yield from each("initialStones", [*map(pairs, boards), "C3"], moves=[], **policy)
    yield from each("initialPlayer", ["B", "w", "white", "R", 1, None], moves=[])
    yield from each("initialPlayer", ["W"], analyzeTurns=[0, 1])
    yield from each("komi", [0, -3, 6.5, 150, -150, 150.5, 401, 6.25, "7", None])
    objects = [{}, {"scoring": "TERRITORY"}, {"ko": "SITUATIONAL", "tax": "ALL", "suicide": True}]
    objects += [{"hasButton": True}, {"scoring": "TERRITORY", "hasButton": True}, {"komi": 2.5}]
    objects += [{"komi": 2.25}, {"ko": "ETERNAL"}, {"colour": "red"}, '{"tax":"SEKI"}']
    names = [*PRESETS, "Korean", "Stone Scoring", "stone_scoring", "new zealand", "martian", ""]
    yield from each("rules", [*names, *objects, 1, OMITTED])
    yield from each("rules", [{"komi": 1.5, "tax": "ALL"}], komi=9)
    handicap = {"initialStones": pairs(["B C3", "B E5", "B C4"]), "moves": pairs(["W E3"])}
    yield from each("whiteHandicapBonus", ["0", "N", "N-1", "N+1", 0, OMITTED], **handicap)
    yield from each("analyzeTurns", [[], [0], [4, 1, 2], [1, 1], [5], [-1], ["1"], 1], **policy)
    yield from each("priorities", [[1]])
    yield from each("priorities", [[3], [], [1, 2], ["1"], 1], analyzeTurns=[2])
    yield from each("priorities", [[4]], analyzeTurns=[2], priority=1)


def games():
    seen = {"includePolicy": True, "includeOwnership": True}
    history = {"overrideSettings": {"ignorePreRootHistory": False}}
    for name, game in ODD_GAMES.items():
        for rules, more in (("chinese", history), ("tromp-taylor", {}), ("japanese", history)):
            yield Case(f"{name}, {rules}", [query(moves=pairs(game), rules=rules, **seen, **more)])
    sizes = [(2, 2), (3, 8), (5, 5), (9, 4), (7, 7), (9, 9), (8, 11), (13, 13), (19, 5), (19, 19)]
    for seed, (rules, (width, height)) in enumerate(zip(PRESETS, sizes, strict=True)):
        moves = pairs(random_game(seed, width, height, width * height * 2 // 3))
        board = {"boardXSize": width, "boardYSize": height, "moves": moves, "rules": rules}
        yield Case(f"random game, {rules}", [query(**board, komi=seed / 2, **seen)])
    yield Case("symmetric position", [query(moves=pairs(["B D4"]), maxVisits=2)])


def restrictions():
    def rule(player, moves, depth):
        return {"player": player, "moves": moves.split(), "untilDepth": depth}

    bad = [[rule("R", "C4", 1)], [rule("B", "Z1", 1)], [rule("B", "C4", 0)], [{"player": "B"}]]
    bad += [[rule("B", "C4", 1.5)], rule("B", "C4", 1)]
    good = [[], [rule("B", "B2", 1)], [rule("b", "C4 D3 C6 pass", 1)], [rule("W", "C4", 3)]]
    good += [[rule("B", "", 1)], [rule("B", "C4 B2", 1), rule("W", "D3", 2)]]
    for field in ("avoidMoves", "allowMoves"):
        yield from each(field, [*good, *bad], maxVisits=2, includePolicy=True)
    yield from each("allowMoves", [[rule("B", "F2", 1)]], avoidMoves=[])
    yield from each("allowMoves", [[rule("B", "B2 F6 E2 F3", 50)]], maxVisits=40)
    yield from each("avoidMoves", [[rule(p, "C4 D3 C6", 999) for p in "BW"]], maxVisits=40)


def overrides():
    changes = [{"reportAnalysisWinratesAs": who} for who in "BLACK WHITE SIDETOMOVE b w x".split()]
    for player in ("BLACK", "WHITE"):
        changes.append({"playoutDoublingAdvantage": -1.5, "playoutDoublingAdvantagePla": player})
    for key, values in {
        "playoutDoublingAdvantage": [2, "1.5", 3.5, True],
        "ignorePreRootHistory": [False, "false", 1],
        "ignoreAllHistory": [True],
        "antiMirror": [True],
        "rootNumSymmetriesToSample": [9, 0],
        "nnPolicyTemperature": [2, 0],
        "rootPolicyTemperature": [2],
        "wideRootNoise": [-1],
        "winLossUtilityFactor": [0.5],
        "staticScoreUtilityFactor": [0.5],
        "dynamicScoreUtilityFactor": [0],
        "drawEquivalentWinsForWhite": [0.9],
        "noResultUtilityForWhite": [-1],
        "maxPlayouts": [1],
        "maxVisits": [1],
        "humanSLProfile": ["rank_5k", ""],
        "nodeTableShardsPowerOfTwo": [9],
        "colour": ["red", None],
    }.items():
        changes += [{key: value} for value in values]
    game = {"moves": pairs([*OPENING, "B E2"]), "komi": 7, "maxVisits": 2, **EVERYTHING}
    yield from each("overrideSettings", [{}, [], "maxVisits=2", *changes], **game)
    yield from each("overrideSettings", [{"maxVisits": 9}, {"maxVisits": 30, "maxPlayouts": 8}])
    yield from each("overrideSettings", [{"maxTime": 0.2}], maxVisits=ENDLESS)
    yield from each("overrideSettings", [{"wideRootNoise": 0.04}], maxVisits=40)


def actions():
    def action(name, **fields):
        return {"id": "a", "action": name, **fields}

    for name in ("query_version", "query_models", "clear_cache", "terminate_all", "terminate", "x"):
        yield Case(name, [action(name)])
    yield Case("an action's other fields", [action("clear_cache", note=[1, {"a": None}])])
    yield Case("terminate nothing", [action("terminate", terminateId="none")])
    yield Case("terminate a number", [action("terminate", terminateId=1)])
    for name in ("terminate", "terminate_all"):
        yield Case(f"{name} bad turns", [action(name, terminateId="q", turnNumbers="all")])
    # While this runs, the one analysis thread is busy and other queries wait.
    busy = [query(id="busy", maxVisits=ENDLESS, reportDuringSearchEvery=0.2), AWAIT_REPORT]
    free = action("terminate", terminateId="busy")
    yield Case("terminate a search", [*busy, free])
    first = query(id="busy", maxVisits=ENDLESS, firstReportDuringSearchAfter=0.5, **EVERYTHING)
    yield Case("one early report", [first, AWAIT_REPORT, action("terminate_all")])
    turns = query(analyzeTurns=[1, 2, 3])
    some = action("terminate", terminateId="q", turnNumbers=[2])
    yield Case("terminate a waiting turn", [*busy, turns, some, free])
    yield Case(
        "terminate_all by turn", [*busy, turns, action("terminate_all", turnNumbers=[1]), free]
    )
    yield Case("by priorities", [*busy, {**turns, "priorities": [0, 7, 3]}, free])
    waiting = [query(id=name, priority=rank) for name, rank in (("x", -1), ("y", 2), ("z", 2))]
    yield Case("by priority", [*busy, *waiting, free])


def human_profiles():
    profiles = "rank_20k rank_9d preaz_5k rank_3d_7k proyear_1914 proyear_2023 rank_0k expert"
    settings = [{"humanSLProfile": profile} for profile in [*profiles.split(), ""]]
    rank = {"humanSLProfile": "preaz_8k"}
    settings += [{**rank, "ignorePreRootHistory": False}]
    settings += [{**rank, "playoutDoublingAdvantage": 2}, {**rank, "reportAnalysisWinratesAs": "w"}]
    yield from each("overrideSettings", [{}, *settings], maxVisits=2, includePolicy=True)
    explore = {**rank, "humanSLRootExploreProbWeightless": 0.5, "humanSLCpuctPermanent": 2}
    averaged = {**rank, "rootNumSymmetriesToSample": 8}
    yield from each("overrideSettings", [averaged], maxVisits=2, includePolicy=True)
    yield from each("overrideSettings", [rank], maxVisits=30)
    yield from each("overrideSettings", [{**explore, "maxTime": 0.2}], maxVisits=ENDLESS)
    yield from each("moves", [pairs(ODD_GAMES["ko"])], overrideSettings=rank, includePolicy=True)
    yield Case("query_models", [{"id": "a", "action": "query_models"}])


def configurations():
    white_to_move = query(moves=pairs([*OPENING, "B E2"]), maxVisits=2, **EVERYTHING)
    keys = {"reportAnalysisWinratesAs": "BLACK", "ignorePreRootHistory": "false"}
    keys |= {"warnUnusedFields": "false", "playoutDoublingAdvantage": 1, "numAnalysisThreads": None}
    flags = ("-analysis-threads", "2", "-quit-without-waiting")
    cases = [Case("white to move", [{**white_to_move, "colour": "red"}])]
    yield Session("configured", "analysis", cases, keys, flags=flags)
    optimism = [{}, {"rootPolicyOptimism": 1}, {"rootPolicyOptimism": 0, "policyOptimism": 0}]
    changes = [{}, *({**keys, "useUncertainty": False} for keys in optimism)]
    cases = list(each("overrideSettings", changes, maxVisits=2, **EVERYTHING))
    yield Session("every output", "analysis", cases, model="random")


def sessions(defaults):
    """`defaults` has all of KataGo's parameters."""
    for kind in (requests, positions, games, restrictions, overrides):
        yield Session(kind.__name__, "analysis", list(kind()))
    # Without this key, clear_cache crashes KataGo 1.16.4.
    yield Session("actions", "analysis", list(actions()), {"useEvalCache": "true"})
    cases = list(each("overrideSettings", [{key: value} for key, value in defaults.items()]))
    yield Session("parameters", "analysis", cases, human_model="human")
    yield Session("human profiles", "analysis", list(human_profiles()), human_model="human")
    yield from configurations()
