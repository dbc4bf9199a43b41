"""What a user is told who lacks a package or a library."""

import os
import re
import subprocess
import sys
import unittest
from unittest import mock

from common import ROOT, FolderTest

import hornbeam as hb
import hornbeam.train
from hornbeam.cluster import node
from hornbeam.train import command


class Packages(FolderTest):
    def run_without(self, package, *words):
        (self.folder / f"{package}.py").write_text("raise ModuleNotFoundError('it is absent')")
        path = os.pathsep.join([str(self.folder), *sys.path])
        return subprocess.run(
            [sys.executable, "-B", "-m", *words],
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )

    def test_each_command_gives_the_remedy_in_one_line(self):
        out = self.folder / "run"
        for package, words, remedy in [
            ("torch", ["hornbeam.train", "go", "--out", out], "'hornbeam[train]'"),
            ("ray", ["hornbeam.cluster.node"], "'hornbeam[cluster]'"),
            ("determined", ["hornbeam.cluster.determined_trial"], "determined"),
        ]:
            done = self.run_without(package, *words)
            self.assertEqual((done.returncode, done.stderr.count("\n")), (1, 1), done.stderr)
            self.assertIn(f"-m pip install {remedy}", done.stderr)
        self.assertFalse(out.exists())

    def test_help_needs_no_pytorch(self):
        self.assertIn("--generations", self.run_without("torch", "hornbeam.train", "-h").stdout)

    def test_each_flag_names_its_extra(self):
        words = ["connect-four", f"--out={self.folder}", "--channels=4", "--threads=1"]
        self.enter(mock.patch.dict(os.environ))
        self.enter(mock.patch.object(node, "is_reachable", side_effect=AssertionError))
        for package, flags, extra in [
            ("tensorboard", [], "train"),
            ("ray", ["--ray=127.0.0.1"], "cluster"),
            ("prometheus_client", ["--metrics=0"], "cluster"),
            ("wandb", ["--wandb=offline"], "wandb"),
        ]:
            with self.subTest(package), self.module(package, None):
                with self.assertRaisesRegex(hb.Error, rf"pip install 'hornbeam\[{extra}\]'"):
                    command.run(command.parse(words + flags), hornbeam.train.Observer())

    def test_the_library_raises_an_import_error_with_the_remedy(self):
        with self.module("torch", None):
            for call in (lambda: hornbeam.train.export, lambda: hb.from_torch("go", None)):
                with self.assertRaisesRegex(ImportError, r"pip install 'hornbeam\[train\]'"):
                    call()


class Libraries(FolderTest):
    def test_one_message_names_the_packages_that_run_installs(self):
        hidden = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "PACKAGE")]
        done = subprocess.run(
            ["cmake", "-S", ROOT, "-B", self.folder, f"-DCMAKE_FIND_ROOT_PATH={self.folder}"]
            + hidden,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.stderr.count("CMake Error"), 1, done.stderr)
        debian = re.search("apt-get install (.*)", done.stderr)[1].split()
        conda = re.search("conda-forge (.*)", done.stderr)[1].split()
        listed = (ROOT / "cmake/packages.sh").read_text().partition("program_packages=(")[2]
        libraries = re.findall(r"(\S+-dev):(\S+)", listed.partition(")")[0])
        libraries.append(("libfmt-dev", "fmt"))
        self.assertEqual(set(zip(debian, conda, strict=True)), set(libraries))
        image = (ROOT / "examples/cluster/Dockerfile").read_text().split()
        self.assertLessEqual(set(debian), set(image))

    def test_no_instruction_needs_a_pip_later_than_debian_12s(self):
        pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
        for path in [ROOT / "run", ROOT / "examples/cluster/Dockerfile", *pages]:
            text = path.read_text(encoding="utf-8")
            self.assertEqual(re.findall(r"-C ?(?:cmake\.|build-dir)\S*", text), [], path)


if __name__ == "__main__":
    unittest.main()
