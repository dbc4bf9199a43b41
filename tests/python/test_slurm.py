"""examples/cluster/train.sbatch, with Slurm's commands and ours mocked."""

import os
import re
import signal
import subprocess
import sys
import unittest
from contextlib import suppress

from common import ROOT, FolderTest

SCRIPT = ROOT / "examples/cluster/train.sbatch"
MOCKS = {
    "hostname": "echo 192.0.2.1 192.0.2.9",
    "scontrol": 'echo "scontrol $*"',
    "srun": 'echo "srun $1 $2 $3"; while [[ $1 == --* ]]; do shift; done; exec "$@"',
    "hornbeam-node": 'echo "node $*"; exec sleep 300',
    # It exits with the status that it reads, or saves for a while when it is told to stop.
    "hornbeam-train": """
trap 'trap "" TERM; sleep 0.2; echo saved; exit 143' TERM
exec 3<>"$ORDERS"
echo "train$(printf " [%s]" "$@")"
until read -r -t 0.1 -u 3 status; do :; done
exit "$status"
""",
}


class Slurm(FolderTest):
    def start(self):
        """Returns once all the job's programs have started."""
        for name, text in MOCKS.items():
            (self.folder / name).write_text(f"#!/bin/bash\n{text}\n")
            (self.folder / name).chmod(0o755)
        os.mkfifo(self.folder / "orders")
        variables = {
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "ORDERS": self.folder / "orders",
            "SLURM_JOB_ID": "42",
            "SLURM_JOB_NUM_NODES": "3",
            "SLURM_GPUS_ON_NODE": "4",
            "SLURMD_NODENAME": "first",
        }
        self.job = self.enter(
            subprocess.Popen(
                ["bash", SCRIPT, "go", "--out", "a $folder"],
                env=variables,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,
            )
        )
        self.addCleanup(self.kill)
        return sorted(self.job.stdout.readline().strip() for _ in range(4))

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.job.pid, signal.SIGKILL)

    def ending(self):
        """The output ends only when the nodes have been stopped too."""
        return self.job.communicate(timeout=100)[0].splitlines(), self.job.returncode

    def test_near_the_time_limit_it_saves_and_then_requeues(self):
        self.start()
        text = SCRIPT.read_text()
        self.assertRegex(text, "\n#SBATCH.* --requeue")
        name = re.search(r"\n#SBATCH.* --signal=B:(\w+)@\d{3}", text)[1]
        self.job.send_signal(signal.Signals[f"SIG{name}"])
        self.assertEqual(self.ending(), (["saved", "scontrol requeue 42"], 0))

    def test_a_cancelled_job_saves_and_is_not_requeued(self):
        self.start()
        self.job.terminate()
        self.assertEqual(self.ending(), (["saved"], 143))

    def test_a_failed_run_is_not_requeued(self):
        self.start()
        (self.folder / "orders").write_text("1\n")
        self.assertEqual(self.ending(), ([], 1))

    def test_a_run_gets_every_node_and_ends_the_job(self):
        self.assertEqual(
            self.start(),
            [
                "node --ip 192.0.2.1 --gpus 3",
                "node --ip 192.0.2.1 --join 192.0.2.1",
                "srun --nodes=2 --ntasks=2 --exclude=first",
                "train [--ray] [192.0.2.1] [--backend] [cuda] [--device] [cuda:3]"
                " [go] [--out] [a $folder]",
            ],
        )
        (self.folder / "orders").write_text("0\n")
        self.assertEqual(self.ending(), ([], 0))

    def test_the_trainer_outlives_sigterm_from_both_slurm_and_the_script(self):
        program = """
import signal
from hornbeam.train.command import _StopOnSignal
stop = _StopOnSignal()
signal.raise_signal(signal.SIGTERM)
signal.raise_signal(signal.SIGTERM)
print(stop.should_stop())
"""
        self.assertEqual(subprocess.check_output([sys.executable, "-c", program]), b"True\n")


if __name__ == "__main__":
    unittest.main()
