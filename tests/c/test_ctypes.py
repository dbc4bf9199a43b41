"""The C interface from another language, which knows nothing but the library's file."""

import ctypes as c
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = os.environ["HORNBEAM_C_LIBRARY"]
ILLEGAL_MOVE, BUSY = 4, 5


class Move(c.Structure):
    _fields_ = [("text", c.c_char_p), ("label", c.c_char_p), ("number", c.c_int32)]


class Report(c.Structure):
    """Only its start, since it is never copied."""

    _fields_ = [
        ("best_move", c.POINTER(Move)),
        ("candidates", c.c_void_p),
        ("candidate_count", c.c_size_t),
        ("visits", c.c_uint64),
    ]


State = c.POINTER(c.c_int * 2)
Progress = c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(Report))
FUNCTIONS = {
    "to_move": c.CFUNCTYPE(c.c_int, c.c_void_p, State),
    "legal_moves": c.CFUNCTYPE(c.c_int, c.c_void_p, State, c.POINTER(c.c_int32)),
    "play": c.CFUNCTYPE(c.c_int, c.c_void_p, State, c.c_int32),
    "outcome": c.CFUNCTYPE(c.c_int, c.c_void_p, State, c.POINTER(c.c_float)),
}


class Game(c.Structure):
    _fields_ = [
        *((name, c.c_size_t) for name in ("size", "state_bytes", "max_moves")),
        ("user", c.c_void_p),
        *FUNCTIONS.items(),
        ("evaluate", c.c_void_p),
    ]


library = c.CDLL(LIBRARY)
library.hornbeam_error.restype = c.c_char_p


def call(name, *arguments):
    if getattr(library, "hornbeam_" + name)(*arguments) != 0:
        raise RuntimeError(library.hornbeam_error().decode())


def analyze(search, visits, progress=None):
    report = c.POINTER(Report)()
    limits = c.c_uint64(visits), c.c_double(0)
    call("search_analyze", search, *limits, progress and Progress(progress), None, c.byref(report))
    return report.contents


class FromPython(unittest.TestCase):
    def search(self, game, path=None):
        network, search = c.c_void_p(), c.c_void_p()
        call("network_load", game, path and str(path).encode(), None, None, c.byref(network))
        call("search_create", network, c.byref(search))
        library.hornbeam_network_free(network)
        self.addCleanup(call, "search_free", search)
        return search

    def test_a_file_with_any_name_is_loaded_and_the_wrong_game_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "réseau 囲碁.bin"
            shutil.copy(ROOT / "examples/engines/go/go.safetensors", path)
            self.assertEqual(analyze(self.search(b"go", path), 5).visits, 5)
            with self.assertRaisesRegex(RuntimeError, "réseau 囲碁.bin: is a network for go"):
                self.search(b"chess", path)

    def test_another_thread_stops_an_endless_search(self):
        search = self.search(b"chess")
        began, reports = threading.Event(), []
        thread = threading.Thread(
            target=lambda: reports.append(analyze(search, 0, lambda *_: began.set() or 0))
        )
        thread.start()
        began.wait()
        self.assertEqual(library.hornbeam_search_play(search, b"e4"), BUSY)
        call("search_stop", search)
        thread.join()
        self.assertEqual(reports[0].candidate_count, 20)
        call("search_play", search, reports[0].best_move.contents.label)

    def test_each_thread_has_its_own_message(self):
        search = self.search(b"chess")
        self.assertEqual(library.hornbeam_search_play(search, b"Ke2"), ILLEGAL_MOVE)
        thread = threading.Thread(target=library.hornbeam_search_undo, args=[None])
        thread.start()
        thread.join()
        self.assertIn(b"'Ke2'", library.hornbeam_error())

    def test_a_game_written_in_python_on_two_threads(self):
        def legal_moves(_, state, moves):
            moves[0], moves[1], moves[2] = 1, 2, 3
            return min(state[0][0], 3)

        def play(_, state, take):
            state[0][0] -= take
            state[0][1] ^= 1
            return 0

        def outcome(_, state, result):
            result[0] = 1 if state[0][1] == 1 else -1
            return state[0][0] == 0

        rules = (lambda _, state: state[0][1], legal_moves, play, outcome)
        functions = [kind(rule) for kind, rule in zip(FUNCTIONS.values(), rules, strict=True)]
        game, search = Game(c.sizeof(Game), 8, 3, None, *functions), c.c_void_p()
        call("search_create_for_game", c.byref(game), (c.c_int * 2)(7, 0), c.byref(search))
        call("search_set", search, b"threads", c.c_int64(2))
        self.assertEqual(analyze(search, 2000).best_move.contents.number, 3)
        call("search_free", search)

    @unittest.skipUnless(sys.platform == "linux", "needs GNU's nm")
    def test_it_exports_the_functions_of_its_header_and_nothing_else(self):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARY], text=True)
        exported = {line.split()[-1] for line in listing.splitlines()}
        header = (ROOT / "include/hornbeam/hornbeam.h").read_text()
        declared = {part.split("(")[0].split()[-1] for part in header.split("\nHORNBEAM_API ")[1:]}
        self.assertEqual(exported, declared)


if __name__ == "__main__":
    unittest.main()
