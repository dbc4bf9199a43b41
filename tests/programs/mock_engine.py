"""A scripted UCI and GTP engine. Its one argument is a file of JSON:

name    what it calls itself
log     a file that gets "start PID" and each command
faults  for each start, what it does when asked to move: crash, hang, flood, cheat or null
stall   while this file exists, it starts a process of its own and hangs in its fourth game
answers UCI: the lines for each `go`, in turn. Otherwise it moves a knight to and fro
scores  UCI: those that it reports as White and as Black
moves   GTP: what it plays as B and as W, and in a clean-up as "clean B" and "clean W"; then passes
dead    GTP: its dead stones
knows   GTP: the commands that it has beyond the standard ones
refuses GTP: a command that it refuses
"""

import json
import os
import sys
import time

with open(sys.argv[1], encoding="utf-8") as file:
    SCRIPT = json.load(file)
STANDARD = "name boardsize clear_board komi play genmove final_status_list time_settings time_left"
KNOWN = STANDARD.split() + SCRIPT.get("knows", [])


def log(line):
    with open(SCRIPT["log"], "a", encoding="utf-8") as file:
        file.write(line + "\n")


def say(text):
    sys.stdout.buffer.write(text.encode("latin-1") + b"\n")
    sys.stdout.flush()


class Engine:
    def __init__(self):
        log(f"start {os.getpid()}")
        with open(SCRIPT["log"], encoding="utf-8") as file:
            earlier = sum(line.startswith("start") for line in file) - 1
        self.fault = dict(enumerate(SCRIPT.get("faults", []))).get(earlier)
        self.games = -1  # The greeting has a ucinewgame too.
        self.plies = 0
        self.moves = {}

    def misbehave(self):
        if self.games == 4 and os.path.exists(SCRIPT.get("stall", "")):
            if helper := os.fork():
                log(f"stalled {helper}")
            time.sleep(600)
        if self.fault == "crash":
            print("x" * 200_000 + "\nout of cheese", file=sys.stderr)
            sys.exit(3)
        if self.fault == "hang":
            time.sleep(600)
        while self.fault == "flood":
            sys.stdout.write("info " * 1000)

    def go(self):
        self.misbehave()
        if "answers" in SCRIPT:
            return SCRIPT["answers"].pop(0)
        move = "e1e8" if self.fault == "cheat" else "g1f3 g8f6 f3g1 f6g8".split()[self.plies % 4]
        score = SCRIPT.get("scores", ["cp 0", "cp 0"])[self.plies % 2]
        return f"info nodes 7 score {score}\nbestmove {move}"

    def uci(self, words):
        if words[0] == "uci":
            say(f"id name {SCRIPT['name']}\r\noption name Skill Level type spin\r\nuciok\r")
        elif words[0] == "isready":
            say("readyok")
        elif words[0] == "ucinewgame":
            self.games += 1
        elif words[0] == "position":
            self.plies = len(words) - words.index("moves") - 1 if "moves" in words else 0
        elif words[0] == "go":
            say(self.go())

    def gtp(self, words):
        if words[0] == "list_commands":
            return "= " + "\n".join(KNOWN)
        if words[0] not in KNOWN or " ".join(words) == SCRIPT.get("refuses"):
            return "? not here"
        if words[0] == "clear_board":
            self.moves = {key: moves.split() for key, moves in SCRIPT.get("moves", {}).items()}
        if "genmove" in words[0]:
            self.misbehave()
            moves = self.moves.get(words[1] if words[0] == "genmove" else f"clean {words[1]}")
            return "= " + (moves.pop(0) if moves else "pass")
        answers = {"name": SCRIPT["name"], "final_status_list": SCRIPT.get("dead", "")}
        return "= " + answers.get(words[0], "")


def main():
    engine = Engine()
    speaks_uci = False
    for line in sys.stdin:
        log(line.strip())
        words = line.split()
        speaks_uci |= words == ["uci"]
        if words == ["quit"]:
            break
        if speaks_uci:
            engine.uci(words)
        else:
            say(engine.gtp(words) + "\n")


main()
