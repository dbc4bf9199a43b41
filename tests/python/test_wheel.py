"""The wheel that ./run test-python has built, in an environment that has nothing else."""

import subprocess
import sys
import unittest
from pathlib import Path

from common import FolderTest

WHEELS = list((Path(__file__).parents[2] / "build/dist").glob("hornbeam-*.whl"))
PROGRAM = """
import hornbeam as hb, pathlib, sys
assert hb.__file__.startswith(sys.prefix)
for name in ("py.typed", "cmake/hornbeam-config.cmake", "include/python/core/package.hpp"):
    assert (pathlib.Path(hb.__file__).parent / name).exists(), name
for game in ("chess", "go"):
    print(hb.Search(hb.Position(game)).run(hb.load(game), visits=20).evaluations)
"""
GTP = "boardsize 9\nkata-set-param maxVisits 10\ngenmove b\nquit\n"


@unittest.skipUnless(WHEELS, "no wheel has been built")
class Wheel(FolderTest):
    def test_the_package_and_the_engines_search_with_the_bundled_networks(self):
        python = self.folder / "clean/bin/python"
        subprocess.run(
            [sys.executable, "-m", "venv", "--without-pip", python.parents[1]], check=True
        )
        install = [
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "--quiet",
            "--no-compile",
        ]
        subprocess.run([*install, *WHEELS], check=True, capture_output=True)
        output = subprocess.check_output([python, "-I", "-c", PROGRAM], cwd=self.folder, text=True)
        self.assertGreater(min(map(int, output.split())), 10)
        self.assertEqual(len(output.split()), 2)

        def run(engine, *words, **more):
            path = {"PATH": str(python.parent)}
            return subprocess.check_output(
                [engine, *words], env=path, text=True, timeout=60, **more
            )

        self.assertRegex(run("hornbeam-chess", input="uci\ngo nodes 20\n"), r"uciok(?s:.*)bestmove")
        self.assertRegex(run("hornbeam-go", "gtp", input=GTP), r"(?m)^= [A-J]\d$")


if __name__ == "__main__":
    unittest.main()
