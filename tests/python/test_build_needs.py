"""What `pip install` says to one who lacks a compiler, or has an old one. Nothing is built."""

import os
import shutil
import subprocess
import sys
import sysconfig
import unittest

from common import ROOT, FolderTest


class Compiler(FolderTest):
    def refusal(self, *options, **variables):
        done = subprocess.run(
            [shutil.which("cmake"), "-S", ROOT, "-B", self.folder, "-DHORNBEAM_BUILD_PYTHON=ON"]
            + ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}"]
            + [f"-DPython_EXECUTABLE={sys.executable}", *options],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.stderr.count("CMake Error"), 1, done.stderr)
        return done.stderr

    def test_none_is_named_with_all_the_libraries(self):
        message = self.refusal(
            "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF",
            PATH=str(self.folder),
            CXX=sysconfig.get_config_var("CXX"),
        )
        self.assertIn("not found: a C++ compiler, zlib, xtensor", message)
        self.assertIn("conda-forge cxx-compiler zlib xtensor", message)

    def test_an_old_one_is_named_with_a_missing_library(self):
        (self.folder / "old").mkdir()
        (self.folder / "old/ranges").write_text("#error An old compiler lacks this header.")
        message = self.refusal(
            "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON", CXXFLAGS=f"-I{self.folder / 'old'}"
        )
        self.assertRegex(message, r"not found: a compiler with C\+\+20 \(this is .*\), CLI11\n")


if __name__ == "__main__":
    unittest.main()
