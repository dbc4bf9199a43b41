"""Clients for hornbeam-go's two protocols."""

import json

from support import PATIENCE, Process, ProgramTest

PROGRAM = "hornbeam-go"
COLUMNS = "ABCDEFGHJKLMNOPQRST"
PRESETS = (
    "tromp-taylor chinese chinese-ogs japanese aga aga-button new-zealand stone-scoring "
    "ancient-territory ing"
).split()
# After these, White may not take back at D4.
KO = ["B C4", "W F4", "B D5", "W E5", "B D3", "W E3", "B A1", "W D4", "B E4"]


def stones(rows):
    """The arguments of set_position for rows of X, O and dots."""
    return " ".join(
        f"{'b' if stone == 'X' else 'w'} {COLUMNS[x]}{len(rows) - y}"
        for y, row in enumerate(rows)
        for x, stone in enumerate(row)
        if stone != "."
    )


def infos(line):
    """The groups of an analysis line, read as Sabaki does: pairs, and then the pv."""
    groups = []
    for group in line.split(" rootInfo ")[0].split(" ownership ")[0].split("info ")[1:]:
        pairs, pv = group.split(" pv ")
        words = pairs.split()
        groups.append({**dict(zip(words[::2], words[1::2], strict=True)), "pv": pv.split()})
    return groups


class Gtp(Process):
    def __init__(self, *arguments):
        super().__init__(PROGRAM, *arguments)

    def line(self):
        line = self.lines.get(timeout=PATIENCE)
        assert line is not None, "the engine has ended"
        return line

    def reply(self):
        return "\n".join(iter(self.line, ""))

    def ask(self, *commands):
        """The text of the last reply. Every command must succeed."""
        for command in commands:
            self.send(command)
            reply = self.reply()
            assert reply.startswith("="), f"{command}: {reply}"
        return reply[1:].strip()

    def refusal(self, command):
        self.send(command)
        reply = self.reply()
        assert reply.startswith("? "), f"{command}: {reply}"
        return reply[2:]

    def set_board(self, rows):
        self.ask(f"boardsize {len(rows[0])}:{len(rows)}", f"set_position {stones(rows)}")

    def first_analysis(self, command):
        self.send(command)
        assert self.line() == "="
        line = self.line()
        self.send("stop")
        self.reply()
        assert self.reply() == "= "
        return line


class Analysis(Process):
    def __init__(self, *arguments):
        super().__init__(PROGRAM, "analysis", *arguments)

    def answer(self):
        return json.loads(self.read_until("{")[-1])

    def ask(self, request):
        self.send(request if isinstance(request, str) else json.dumps(request))
        return self.answer()


def query(name="q", size=5, **fields):
    board = {"boardXSize": size, "boardYSize": size, "rules": "chinese", "moves": []}
    return {"id": name, **board, "maxVisits": 20, **fields}


class GoTest(ProgramTest):
    def gtp(self, *arguments, visits=30):
        return self.keep(Gtp("--threads", 1, "--seed", 0, "--visits", visits, *arguments))

    def analysis(self, *arguments):
        return self.keep(Analysis("--threads", 2, *arguments))

    def play_to_the_end(self, engine, most_moves):
        moves = []
        while moves[-2:] != ["pass", "pass"]:
            moves.append(engine.ask(f"genmove {'bw'[len(moves) % 2]}"))
            self.assertLess(len(moves), most_moves, moves)
        return moves
