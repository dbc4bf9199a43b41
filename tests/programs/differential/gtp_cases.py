"""GTP scripts for every command and option of KataGo's GTP_Extensions.md."""

import json

from go_support import PRESETS, stones

from differential.cases import ENDLESS, Case, Session
from differential.positions import (
    FIVE_EACH,
    ODD_GAMES,
    OPENING,
    SETTLED,
    WITH_DEAD_STONES,
    random_game,
)

# Shows the stones, the player to move, the history, the rules and the komi in one reply.
RAW = "kata-raw-nn 0"
NEW_GAME = ["boardsize 7", "clear_board", "kata-set-rules chinese", "komi 7.5"]
NEW_GAME += ["kata-time_settings none", "clear_cache"]
RECORDS = {
    "game.sgf": "(;GM[1]SZ[7]KM[5.5]RU[Japanese];B[dd];W[cc];B[dc];W[ce];B[])",
    "handicap.sgf": "(;GM[1]SZ[7]HA[2]KM[0.5]RU[Chinese]AB[cc][ee];W[ce];B[dd])",
    "problem.sgf": "(;GM[1]SZ[7]KM[7]RU[AGA]AB[cc][dc]AW[ee]PL[W])",
    "no-rules.sgf": "(;GM[1]SZ[7]KM[6.5];B[dd];W[cc])",
    "suicide.sgf": "(;SZ[7]KM[7.5]RU[Chinese];B[ag];W[bg];B[ec];W[bf];B[ed];W[ae];B[af])",
    "occupied.sgf": "(;GM[1]SZ[7]KM[7.5];B[dd];W[dd])",
    "not-a-record.sgf": "B D4",
}


def play(moves):
    return [f"play {move}" for move in moves]


def script(*steps, after=()):
    """A case on 7x7, named by its first command."""
    return Case(steps[0], list(steps), [*NEW_GAME, *play(after)])


def each(commands, *then, after=()):
    """A script for each of the commands, which are separated by semicolons."""
    if isinstance(commands, str):
        commands = commands.split("; ")
    return [script(command, *then, after=after) for command in commands]


def basics():
    yield from each("protocol_version; name; version; list_commands; kata-get-models; stop")
    yield from each("known_command play; known_command kata-search; known_command dance")
    yield from each("known_command; dance; 12 get_komi; 13 dance; get_komi # comment; PLAY b C3")
    yield from each(["play\tb   C3\r", "cputime", "gomill-cpu_time", "showboard"])
    yield from each("kata-debug-print-tc; debug_moves; debug_moves rawstats E3; debug_moves Z9")
    yield from each("clear_cache; clear_board; undo", RAW, after=OPENING)
    yield from each("kata-benchmark 2; kata-benchmark", RAW, after=OPENING)
    yield script("undo", "play b C3", "undo", "undo")
    for komi in "0 -3 6.5 +7 7.50 1e1 150 -150 150.5 401 6.25 nan seven".split():
        yield script(f"komi {komi}", "get_komi", RAW, after=OPENING)
    yield from each("komi; komi 5 6", "get_komi")
    # There is no human-style network here.
    yield from each("kata-set-param humanSLProfile rank_5k; kata-set-param humanSLChosenMoveProp 1")


def sizes():
    yield from each("boardsize 2; boardsize 19; boardsize 5 9; boardsize 9:4", RAW)
    yield from each("rectangular_boardsize 3 8; boardsize 7", RAW, after=OPENING)
    yield from each("boardsize 1; boardsize 20; boardsize 7 20; boardsize x", RAW, after=OPENING)
    yield from each("boardsize; boardsize 7.5; boardsize 7 7 7; rectangular_boardsize 7")
    yield script("boardsize 13", *play(random_game(1, 13, 13, 90)), RAW)


def rules():
    names = [*PRESETS, "chinese-kgs", "korean", "bga", "french", "nz", "goe", "ancient-area"]
    names += ["Japanese", "TrompTaylor", "new_zealand", "Stone Scoring", "martian", ""]
    names += ["koPOSITIONALscoreTERRITORYtaxALLsui1", "koSIMPLEscoreAREAtaxNONEsui0button1whbN-1"]
    objects = [
        {},
        {"ko": "SITUATIONAL", "scoring": "AREA", "tax": "SEKI", "suicide": True, "hasButton": True},
        {"scoring": "TERRITORY", "whiteHandicapBonus": "N-1", "friendlyPassOk": True},
        {"score": "TERRITORY", "tax": "NONE"},
        {"scoring": "TERRITORY", "hasButton": True},
        {"ko": "simple"},
        {"ko": "SIMPLE", "komi": 3},
        {"suicide": "yes"},
        {"colour": "red"},
    ]
    commands = [f"kata-set-rules {name}" for name in [*names, *map(json.dumps, objects), "{"]]
    values = "ko POSITIONAL; ko SITUATIONAL; scoring TERRITORY; tax SEKI; tax ALL; suicide true"
    values += "; hasButton true; whiteHandicapBonus 0; whiteHandicapBonus N-1; friendlyPassOk false"
    values += "; ko ETERNAL; suicide maybe; colour red; ko; komi 3"
    commands += [f"kata-set-rule {value}" for value in values.split("; ")]
    commands += [f"kgs-rules {name}" for name in "chinese aga Japanese new_zealand ing".split()]
    yield from each([*commands, "kgs-rules"], "kata-get-rules", "get_komi", RAW, after=OPENING)


def moves():
    vertices = "black c3; WHITE G7; b PASS; b H1; b A8; b I3; b A0; b (2,3); b resign; red C3; b"
    yield from each([f"play {words}" for words in vertices.split("; ")], RAW, after=["B E4"])
    for name, game in ODD_GAMES.items():
        for preset in ("chinese", "tromp-taylor", "japanese"):
            steps = [f"kata-set-rules {preset}", *play(game), RAW, "undo", RAW]
            yield script(*steps)._replace(name=f"{name}, {preset}")
    for seed, preset in enumerate(PRESETS):
        game = play(random_game(seed, 7, 7, 20 + 3 * seed))
        steps = [f"kata-set-rules {preset}", f"komi {seed - 1.5}", *game, f"kata-raw-nn {seed % 8}"]
        yield script(*steps)._replace(name=f"random game, {preset}")
    yield from each("kata-raw-nn all; kata-raw-nn ALL; kata-raw-nn 8; kata-raw-nn", after=OPENING)
    yield from each("kata-raw-nn 0 0.5; kata-raw-nn -1; kata-raw-human-nn 0", after=OPENING)
    yield script("undo", "undo", "undo", "undo", RAW, after=FIVE_EACH)


def set_ups():
    boards = ["", "b C3", "b C3 w E4 black D5", "b C3 b E5", "b C3 b C3", "b C3 w C3", "b pass"]
    boards += ["b A1 w A2 w B1", "b H9", "b", "red C3"]
    yield from each([f"set_position {board}" for board in boards], RAW, "undo", after=OPENING)
    yield from each([f"fixed_handicap {n}" for n in (1, 2, 3, 4, 5, 10, "x", "")], RAW, "undo")
    yield from each([f"place_free_handicap {n}" for n in (1, 2, 5, "x")])
    points = ["C3 E5 C4", "C3", "", "C3 C3", "C3 pass", "C3 H9"]
    yield from each([f"set_free_handicap {words}" for words in points], RAW)
    yield from each(
        "fixed_handicap 2; place_free_handicap 2; set_free_handicap A1 B2", after=OPENING
    )
    for size, count in ((9, 9), (13, 7), (19, 6), (8, 4), (6, 2)):
        yield script(f"boardsize {size}", f"fixed_handicap {count}")
    for preset in ("aga", "japanese", "tromp-taylor"):
        yield script(f"kata-set-rules {preset}", "set_free_handicap C3 E5 C4", "play w E3", RAW)


def clocks():
    systems = "none; absolute 60; absolute 0.5; byoyomi 60 10 3; byoyomi 60 10 0; canadian 60 30 5"
    systems += "; fischer 60 2.5; fischer-capped 60 5 90 -1; fischer-capped 60 5 -1 20"
    systems += "; fischer-capped 60 5 30 -1; fischer 60; absolute -1; absolute nan; byoyomi 60 10"
    systems += "; canadian 60 30 1.5; absolute 2147483647; ABSOLUTE 60; hourglass 60; "
    for command in ("kata-time_settings", "kgs-time_settings"):
        yield from each([f"{command} {system}" for system in systems.split("; ")])
    for times in ("60 10 5", "0 5 1", "60 0 0", "0 1 0", "1.5 0.5 1", "-1 0 0", "60 10", "a b c"):
        yield script(f"time_settings {times}", "time_left b 30 0", "genmove b", after=OPENING)
    for left in ("b 20 0", "white 5.5 2", "b -1 0", "b -11 0", "b 5 -1", "b 5", "red 5 0"):
        steps = ["kgs-time_settings byoyomi 60 10 3", f"time_left {left}"]
        yield script(*steps)._replace(name=steps[1])
    yield script("time_left b 30 2")
    yield script("kata-list_time_settings")


def searches():
    plain = "genmove genmove_debug kata-search kata-search_debug kata-search_cancellable".split()
    for command in plain:
        yield from each(
            [f"{command} {who}" for who in ("b", "White", "red", "")], RAW, after=OPENING
        )
    reporting = "lz-genmove_analyze kata-genmove_analyze genmove_analyze kata-search_analyze"
    for command in [*reporting.split(), "kata-search_analyze_cancellable"]:
        arguments = ("b 100", "w interval 100", "100", "b", "b 100 colour")
        yield from each([f"{command} {words}" for words in arguments], RAW, after=OPENING)
    flags = "rootInfo ownership ownershipStdev movesOwnership movesOwnershipStdev pvVisits"
    flags = [*flags.split(), "pvEdgeVisits"]
    options = [f"{flag} true" for flag in flags]
    options += [" ".join(options), "ownership false", "ownership true ownership true"]
    options += ["ownership maybe", "minmoves 5", "minmoves 99", "maxmoves 1", "minmoves -1"]
    options += ["allow b B2 1", "allow b B2,F6, 1", "avoid b C4,D3,C6 1 avoid b D6 2"]
    options += ["allow b pass 1", "avoid w C4 9", "allow b B2 1 allow w F6 2", "avoid b Z1 1"]
    options += ["allow b B2 1 allow b F6 1", "allow b B2 1 avoid b F6 1", "avoid b C4 0"]
    options += ["avoid b C4", "avoid red C4 1", "interval -1", "colour red"]
    yield from each([f"kata-search_analyze b 100 {words}" for words in options], after=OPENING)
    yield from each([f"kata-analyze b 1 {words}" for words in options], after=OPENING)
    arguments = ["1", "w 1", "interval 1.5", "1 minmoves 9 maxmoves 12", "1 allow b B2,F6 1", "b x"]
    for command in ("lz-analyze", "kata-analyze", "analyze"):
        yield from each([f"{command} {words}" for words in arguments], after=OPENING)
    yield from each(
        "lz-analyze 1 ownership true; kata-analyze w 1 rootInfo true", RAW, after=OPENING
    )
    yield script("kata-search_analyze w 100", after=["B D4"])._replace(name="symmetric position")


def endings():
    lists = [f"final_status_list {status}" for status in ("dead", "alive", "seki")]
    for preset in ("tromp-taylor", "chinese", "japanese", "aga-button", "stone-scoring"):
        for name, rows in (("settled", SETTLED), ("dead stones", WITH_DEAD_STONES)):
            steps = [f"kata-set-rules {preset}", f"set_position {stones(rows)}"]
            steps += [*play(["B pass", "W pass"]), "final_score", *lists]
            yield script(*steps)._replace(name=f"{name}, {preset}")
    level = ["kata-set-rules tromp-taylor", "komi -5", f"set_position {stones(SETTLED)}"]
    yield script(*level, *play(["B pass", "W pass"]), "final_score")._replace(name="draw")
    yield from each("final_status_list; final_status_list undead")


def records():
    loads = [*RECORDS, "game.sgf 1", "game.sgf 3", "game.sgf 99", "game.sgf 0", "game.sgf x"]
    loads = [f"loadsgf FOLDER/{words}" for words in [*loads, "missing.sgf"]]
    yield from each([*loads, "loadsgf"], "kata-get-rules", "get_komi", RAW, "printsgf", "undo")
    yield from each(
        "printsgf; printsgf -; printsgf FOLDER/no/such.sgf; printsgf FOLDER/a b", after=OPENING
    )
    for preset in ("japanese", "new-zealand", "stone-scoring", "chinese-ogs", "aga-button"):
        steps = [f"kata-set-rules {preset}", "set_free_handicap C3 E5", "play w C5"]
        steps += [f"printsgf FOLDER/{preset}.sgf", "kata-set-rules tromp-taylor", "clear_board"]
        steps += [f"loadsgf FOLDER/{preset}.sgf", "kata-get-rules", RAW]
        yield script(*steps)._replace(name=f"saved and loaded, {preset}")


def parameters(defaults):
    """Each of KataGo's parameters, with values of every kind. None is followed by a search."""
    yield script("kata-list-params", "kata-get-params")
    yield from each([f"kata-get-param {name}" for name in [*defaults, "colour", ""]])
    yield from each("kata-set-param colour red; kata-set-param; kata-set-param maxVisits 1 2")
    for values in ({"maxVisits": 7, "maxTime": "2.5"}, {"maxVisits": 9, "colour": 1}, {}, [1]):
        yield script(f"kata-set-params {json.dumps(values)}", "kata-get-param maxVisits")
    yield script("kata-set-params")
    yield script(f"kata-set-param maxPlayouts {2**50}", "kata-get-param maxPlayouts")
    for name, default in defaults.items():
        # These two show a default that cannot be set.
        usual = {"futileVisitsThreshold": 0.01, "playoutDoublingAdvantagePla": "black"}
        restore = f"kata-set-param {name} {str(usual.get(name, default)).lower()}"
        for value in ("0.5", "3", "20", "-1", "true", "false", "WHITE"):
            steps = [f"kata-set-param {name} {value}", f"kata-get-param {name}"]
            # KataGo keeps some values that it has refused, and then refuses every other change.
            yield Case(steps[0], [*steps, restore])


def effects():
    """Parameters that change what the network is given, or what is made of its outputs."""
    search = "kata-search_analyze b 100 rootInfo true"
    changes = [
        ("playoutDoublingAdvantage", 1.5, 0, [RAW, search]),
        ("nnPolicyTemperature", 2, 1, [RAW, search]),
        ("rootPolicyTemperature", 2, 1, [search]),
        ("rootNumSymmetriesToSample", 8, 1, [search]),
        ("ignorePreRootHistory", "true", "false", [RAW, search]),
        ("ignoreAllHistory", "true", "false", [RAW, search]),
        ("analysisIgnorePreRootHistory", "false", "true", ["kata-analyze 1 minmoves 99"]),
        ("staticScoreUtilityFactor", 0.5, 0.1, [search]),
        ("dynamicScoreUtilityFactor", 0, 0.3, [search]),
        ("winLossUtilityFactor", 0.5, 1, [search]),
        ("maxVisits", 1, 2, ["genmove b"]),
    ]
    for name, value, default, commands in changes:
        # The first search leaves a tree and a cache that the change makes wrong.
        steps = [search, f"kata-set-param {name} {value}", *commands]
        yield script(*steps, f"kata-set-param {name} {default}", after=OPENING)._replace(name=name)


def longer_searches():
    search = "kata-search_analyze b 1000 rootInfo true"
    options = ["pvVisits true ownership true", "maxmoves 2", "avoid b C4,D3 9 avoid w C4,D3 9"]
    options += ["allow b B2,F6,E2,F3 50 allow w B6,F2,E6,G4 50"]
    yield from each([f"{search} {words}" for words in options], after=OPENING)
    yield script("kata-set-param maxPlayouts 400", search, after=OPENING)
    yield script("kata-set-param maxPlayouts 12", search, after=OPENING)
    endless = json.dumps({"maxVisits": ENDLESS, "maxPlayouts": ENDLESS})
    # The empty line that follows each search cancels it.
    searches = ["kata-search_cancellable b\n", "kata-search_analyze_cancellable b\n"]
    yield script(f"kata-set-params {endless}", *searches, RAW, after=OPENING)


def human_profiles():
    raw = "kata-raw-human-nn 0"
    yield script(raw, "kata-get-models", "kata-get-param humanSLProfile")
    profiles = "rank_20k rank_1k rank_9d preaz_5k rank_3d_7k preaz_2k_1d proyear_1800 proyear_2023"
    for profile in [*profiles.split(), "rank_21k", "rank_10d", "proyear_1799", "expert", ""]:
        steps = [f"kata-set-param humanSLProfile {profile}", "kata-get-param humanSLProfile"]
        yield script(*steps, raw, "play b E2", raw, RAW, after=OPENING)
    steps = [
        "kata-set-param humanSLProfile rank_5k",
        "kata-raw-human-nn all",
        "kata-raw-human-nn 8",
    ]
    yield script(*steps, "kata-set-param humanSLChosenMoveProp 1", "genmove b", after=OPENING)


def configured(name, settings, *steps, **options):
    return Session(name, "gtp", [Case(name, list(steps))], settings, **options)


def configurations():
    game = [*play(OPENING), RAW]
    search = "kata-search_analyze b 100 rootInfo true ownership true"
    yield configured("forced komi", {"ignoreGTPAndForceKomi": 2.5}, "komi 9", "get_komi", *game)
    keys = {"rules": None, "koRule": "SITUATIONAL", "scoringRule": "TERRITORY", "taxRule": "ALL"}
    keys |= {"multiStoneSuicideLegal": "true", "hasButton": "false", "defaultBoardXSize": 8}
    keys |= {"defaultBoardYSize": 6, "defaultBoardSize": None}
    yield configured("rules by keys", keys, "kata-get-rules", "get_komi", *game)
    keys = {"assumeMultipleStartingBlackMovesAreHandicap": "false", "preventCleanupPhase": "false"}
    steps = [*play(ODD_GAMES["black thrice"]), "kata-raw-nn 1", "kata-set-rules japanese", RAW]
    yield configured("as recorded", keys, *steps, *play(["B pass", "W pass"]), RAW)
    keys = {"reportAnalysisWinratesAs": "WHITE"}
    yield configured("as white", keys, *game, search, "lz-genmove_analyze b 100")
    flags = ("-override-config", "maxVisits=5,rules=aga", "-override-version", "0.17")
    steps = ["version", "kata-get-param maxVisits", "kata-get-rules", "quit"]
    yield configured("overrides", {}, *steps, flags=flags)
    steps = [*game, search, "kata-set-param rootPolicyOptimism 1", RAW, "kata-get-models"]
    keys = {"useUncertainty": "false"}
    yield configured("every output", keys, *steps, model="random")
    yield configured(
        "human alone", keys | {"humanSLProfile": "rank_2d"}, *game, search, model="human"
    )


def sessions(defaults):
    kinds = (basics, sizes, rules, moves, set_ups, clocks, endings, records, effects)
    for kind in kinds:
        yield Session(kind.__name__, "gtp", list(kind()))
    yield Session("searches", "gtp", list(searches()), {"analysisWideRootNoise": 0})
    yield Session("parameters", "gtp", list(parameters(defaults)), human_model="human")
    yield Session("longer searches", "gtp", list(longer_searches()), {"maxVisits": 40})
    yield Session("human profiles", "gtp", list(human_profiles()), human_model="human")
    yield from configurations()
