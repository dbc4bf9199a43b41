"""A cluster's nodes and Determined's containers, with Ray and Determined mocked."""

import math
import os
import re
import signal
import unittest
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

from common import ROOT, FolderTest

import hornbeam as hb
from hornbeam.cluster import determined_trial, node, restarts
from hornbeam.cluster.players import RayPlayers
from hornbeam.train.lock import Busy
from hornbeam.train.players import Players

HOSTS = ["192.0.2.1", "192.0.2.2"]


class NodeTest(FolderTest):
    """No socket is opened. The head answers during `self.up`, and Ray lives for `self.lives`."""

    def setUp(self):
        super().setUp()
        self.clock = self.fake_time(node, restarts)
        self.up, self.lives, self.starts, self.asked = [(0, math.inf)], [], [], set()
        self.enter(self.module("ray", mock.Mock()))
        self.enter(mock.patch.dict(os.environ))
        self.enter(mock.patch.object(signal, "signal"))
        self.enter(mock.patch("logging.basicConfig"))
        self.log = self.enter(mock.patch.object(node._log, "warning"))
        self.enter(mock.patch.object(node.socket, "create_connection", self.connect))
        for module in (node, determined_trial):
            self.enter(mock.patch.object(module, "running_node", self.running_node))

    def connect(self, address, timeout):
        self.asked.add(address)
        if not any(begin <= self.clock.now < end for begin, end in self.up):
            raise ConnectionRefusedError
        return mock.MagicMock()

    @contextmanager
    def running_node(self, join=None, ip=None, **options):
        self.starts.append((join, ip))
        end = self.clock.now + (self.lives.pop(0) if self.lives else math.inf)
        yield SimpleNamespace(poll=lambda: 1 if self.clock.now >= end else None, returncode=1)

    def interrupt_at(self, moment):
        self.clock.at(moment, mock.Mock(side_effect=KeyboardInterrupt))

    def warnings(self):
        return "\n".join(call.args[0] % call.args[1:] for call in self.log.call_args_list)


class Nodes(NodeTest):
    def test_a_node_waits_minutes_for_its_head_and_joins_it_again(self):
        self.up = [(200, 300), (540, math.inf)]
        self.interrupt_at(1000)
        node.main(["--join", HOSTS[0]])
        self.assertEqual(len(self.starts), 2)
        self.assertEqual(self.warnings().count(f"300 s for Ray's head at {HOSTS[0]}"), 2)

    def test_a_head_that_stays_away_is_an_error(self):
        self.up = [(0, 100)]
        with self.assertRaisesRegex(SystemExit, f"no Ray cluster answers at {HOSTS[0]}"):
            node.main(["--join", HOSTS[0]])
        self.assertGreaterEqual(self.clock.now, 400)

    def test_the_trainer_waits_for_the_head_unless_it_is_stopped(self):
        self.up = [(100, math.inf)]
        with self.assertRaisesRegex(hb.Error, "stopped while waiting"):
            RayPlayers(HOSTS[0], Players(), should_stop=lambda: self.clock.now > 5)
        RayPlayers(HOSTS[0], Players())
        self.assertEqual(self.clock.now, 100)

    def test_ray_is_restarted_however_often_it_fails_in_a_long_run(self):
        for words in ([], ["--join", HOSTS[0]]):
            self.starts, self.lives = [], [700, 1, 1] * 4
            self.interrupt_at(self.clock.now + 5000)
            node.main(words)
            self.assertEqual(len(self.starts), 13)
        self.assertIn("Ray ended on this node with status 1; restarting", self.warnings())

    def test_a_node_that_cannot_start_gives_up(self):
        self.lives = [1] * 100
        with self.assertRaisesRegex(SystemExit, "status 1. That is 5 failures in a row"):
            node.main(["--join", HOSTS[0]])

    def test_the_token_is_private_and_an_empty_one_is_replaced(self):
        token = self.folder / "token"
        token.touch(0o644)
        with mock.patch.dict(os.environ, {"RAY_AUTH_TOKEN_PATH": str(token)}, clear=True):
            node._make_token()
            first = token.read_text()
            node._make_token()
        self.assertEqual((len(first), token.read_text()), (64, first))
        self.assertEqual(
            (token.stat().st_mode & 0o777, os.listdir(self.folder)), (0o600, ["token"])
        )


class Determined(NodeTest):
    def setUp(self):
        super().setUp()
        self.info = SimpleNamespace(
            task_type="TRIAL",
            trial=SimpleNamespace(hparams={"game": "go", "out": self.folder}, trial_id=7),
            allocation_id="7.1",
            container_addrs=HOSTS,
            container_rank=0,
            gpu_uuids=list("abcd"),
            latest_checkpoint=None,
        )
        determined = mock.MagicMock(get_cluster_info=lambda: self.info)
        self.core = determined.core.init().__enter__()
        self.enter(self.module("determined", determined))
        self.train = self.enter(mock.patch.object(determined_trial.command, "run", return_value=20))

    def test_a_lone_container_keeps_to_loopback(self):
        self.info.container_addrs = HOSTS[:1]
        determined_trial.main()
        arguments = self.train.call_args.args[0]
        self.assertEqual((arguments.ray, arguments.device), ("127.0.0.1:6379", "cuda:3"))
        self.assertEqual((self.starts, self.asked), ([(None, "127.0.0.1")], {("127.0.0.1", 6379)}))

    def test_a_lone_gpu_needs_no_ray(self):
        self.info.container_addrs, self.info.gpu_uuids = HOSTS[:1], ["a"]
        determined_trial.main()
        self.assertEqual((self.starts, self.train.call_args.args[0].ray), ([], None))

    def test_a_worker_restarts_ray_and_ends_well_only_if_its_own_head_has(self):
        determined_trial.main()
        self.assertEqual(self.starts.pop(), (None, HOSTS[0]))
        self.assertEqual(self.train.call_args.args[0].ray, f"{HOSTS[0]}:6379")

        def end_head():
            self.info.container_rank = 0
            with mock.patch.object(determined_trial, "_train"):
                determined_trial.main()

        self.info.container_rank, self.info.allocation_id = 1, "7.2"
        self.up, self.lives = [(0, 100)], [20]
        with self.assertRaisesRegex(hb.Error, "no Ray cluster answers"):
            determined_trial.main()
        self.assertEqual(self.starts, [(f"{HOSTS[0]}:6379", HOSTS[1])] * 2)
        self.clock.now = 0
        self.clock.at(160, end_head)  # NFS shows it a minute late.
        determined_trial.main()
        self.assertEqual(int(self.clock.now), 160)

    def test_a_trainer_that_is_killed_is_restarted_and_leaves_no_process(self):
        # The pipe is at its end only when every `sleep`, which stands for Ray, has ended too.
        pipe, runs = self.folder / "pipe", self.folder / "runs"
        os.mkfifo(pipe)
        reader = self.enter(open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb"))
        program = f"""
import os, subprocess
subprocess.Popen(["sh", "-c", "sleep 300; echo left"], stdout=open({str(pipe)!r}, "w"))
with open({str(runs)!r}, "a") as runs:
    runs.write("x")
if os.path.getsize(runs.name) < 3:
    os.kill(os.getpid(), 9)
"""
        with mock.patch.object(determined_trial, "_RUN_MAIN", program):
            determined_trial.supervise()
        self.assertEqual(runs.read_text(), "xxx")
        self.assertEqual(self.warnings().count("the trainer ended with status -9"), 2)
        os.set_blocking(reader.fileno(), True)
        self.assertEqual(reader.read(), b"")

    def test_preemption_during_the_wait_for_the_lock_is_no_failure(self):
        self.train.side_effect = Busy("held")
        self.core.preempt.should_preempt.return_value = False
        self.assertRaises(Busy, determined_trial.main)
        self.core.preempt.should_preempt.return_value = True
        determined_trial.main()
        self.core.preempt.acknowledge_preemption_signal.assert_called_once()

    def test_a_restore_that_was_cut_short_is_done_again(self):
        master, folder = self.folder / "master", self.folder / "run"
        master.mkdir()
        self.core.checkpoint.restore_path().__enter__.return_value = master
        trial = determined_trial.Trial(self.core, folder, 1)
        for name in ("checkpoint.pt", "wandb-id", "config.json"):
            (master / name).write_text(name)
        self.assertRaises(FileNotFoundError, trial.restore, "id")
        (master / "best.safetensors").touch()
        trial.restore("id")
        self.assertEqual(set(os.listdir(folder)), set(os.listdir(master)))


class Image(unittest.TestCase):
    TEXT = (ROOT / "examples/cluster/Dockerfile").read_text()

    def test_the_build_fails_unless_pytorch_is_for_the_images_cuda(self):
        cuda = re.search("ARG CUDA=(.*)", self.TEXT)[1]
        check = re.search('python -c "(.*?)"', self.TEXT.replace("\\\n", ""))[1]
        check = check.replace("${CUDA}", cuda).replace("import torch; ", "")
        exec(check, {"torch": mock.Mock(**{"version.cuda": cuda.rpartition(".")[0]})})
        with self.assertRaisesRegex(AssertionError, "PyTorch is built for CUDA 12.8"):
            exec(check, {"torch": mock.Mock(**{"version.cuda": "12.8"})})
        self.assertIn("torch==${TORCH}", self.TEXT)

    def test_determined_installs_nothing_at_the_start(self):
        self.assertRegex(self.TEXT.rpartition("\nFROM")[2], r"(?s)\nENV .*DET_SKIP_PIP_INSTALL=1")


if __name__ == "__main__":
    unittest.main()
