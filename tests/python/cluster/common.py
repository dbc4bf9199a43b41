import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import suppress
from pathlib import Path
from unittest import mock

from hornbeam.cluster.node import LOOPBACK, ray_variables

EXAMPLES = Path(__file__).parents[3] / "examples/cluster"
# Only turns a hang into a failure.
PATIENCE = 400
SMALL = {"blocks": 1, "channels": 16, "games": 120, "visits": 32, "steps": 10, "batch": 32}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def kill(process):
    """With all that it has started. Ray makes process groups of its own, but no session."""
    for pid in (int(entry.name) for entry in Path("/proc").glob("[0-9]*")):
        with suppress(ProcessLookupError):
            if os.getsid(pid) == process.pid:
                os.kill(pid, signal.SIGKILL)
    process.wait()


class ClusterTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.log = self.folder / "log"
        ray_files = {"RAY_TMPDIR": folder.name, "RAY_AUTH_TOKEN_PATH": f"{folder.name}/token"}
        variables = mock.patch.dict(os.environ, ray_files | ray_variables(LOOPBACK))
        variables.start()
        self.addCleanup(variables.stop)
        # Any request for the web would come here, as to a proxy.
        self.trap = socket.create_server(("127.0.0.1", 0))
        self.trap.setblocking(False)
        self.addCleanup(self.trap.close)

    def start(self, *command, **options):
        proxy = f"http://127.0.0.1:{self.trap.getsockname()[1]}"
        variables = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        variables |= {name.upper(): value for name, value in variables.items()}
        with self.log.open("a") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                env=os.environ | variables,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        self.addCleanup(kill, process)
        return process

    def start_module(self, module, *words, **options):
        return self.start(sys.executable, "-m", f"hornbeam.{module}", *words, **options)

    def train(self, *words, out="run", **options):
        flags = [f"--{name}={value}" for name, value in SMALL.items()]
        words = ["connect-four", "--out", self.folder / out, "--threads=1", *flags, *words]
        return self.start_module("train", *words, **options)

    def assert_exits(self, process, status=0):
        self.wait_for(lambda: process.poll() is not None)
        self.assertEqual(process.returncode, status, self.log.read_text())

    def assert_nothing_was_sent_out(self):
        with suppress(BlockingIOError), self.trap.accept()[0] as request:
            self.fail(request.recv(1000))

    def wait_for(self, condition, *alive):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            running = all(process.poll() is None for process in alive)
            self.assertTrue(running and time.monotonic() < deadline, self.log.read_text())
            time.sleep(0.05)
