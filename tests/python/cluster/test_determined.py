"""The entry point on Determined's Core API, as far as that runs without a master."""

import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

import determined
from common import EXAMPLES, SMALL, ClusterTest, free_port
from determined.common import util

import hornbeam as hb
from hornbeam.cluster.determined_trial import flags, run_trial
from hornbeam.train import command

CONTAINER = """
import json, sys
from types import SimpleNamespace
import determined
from hornbeam.cluster import determined_trial

rank, determined_trial.PORT, hyperparameters = map(json.loads, sys.argv[1:])
info = SimpleNamespace(
    task_type="TRIAL",
    trial=SimpleNamespace(hparams=hyperparameters, trial_id=7),
    allocation_id="7.1",
    container_addrs=["127.0.0.1"] * 2,
    container_rank=rank,
    gpu_uuids=[],
    latest_checkpoint=None,
)
core = determined.core.init(checkpoint_storage=hyperparameters["out"] + "/master")
determined.core.init = lambda **_: core
determined.get_cluster_info = lambda: info
determined_trial.main()
"""


class Determined(ClusterTest):
    def trial(self, out, checkpoint=None, preempt_at=None):
        """Returns the calls that the master would have got."""
        words = flags(
            {
                "game": "connect-four",
                "out": self.folder / out,
                "generations": 2,
                "threads": 1,
                **SMALL,
            },
            7,
        )
        calls = mock.Mock()
        with determined.core.init(checkpoint_storage=str(self.folder / "master")) as core:
            core.train = mock.Mock(wraps=core.train)
            core.preempt = mock.Mock(wraps=core.preempt)
            core.checkpoint._report_checkpoint = calls.checkpoint
            core.preempt.acknowledge_preemption_signal = calls.acknowledge
            reports = core.train.report_training_metrics
            core.preempt.should_preempt.side_effect = lambda auto_ack: (
                reports.call_count == preempt_at
            )
            run_trial(core, words, checkpoint)
        return calls, reports

    def test_a_preempted_trial_saves_acknowledges_and_resumes_from_the_masters_checkpoint(self):
        calls, reports = self.trial("a", preempt_at=1)
        self.assertEqual([call[0] for call in calls.mock_calls][-2:], ["checkpoint", "acknowledge"])
        self.assertEqual(reports.call_args.args[0], SMALL["steps"])
        self.assertIn("loss_policy", reports.call_args.args[1])
        shutil.rmtree(self.folder / "a")
        calls, reports = self.trial("a", calls.checkpoint.call_args.args[0])
        calls.acknowledge.assert_not_called()
        self.assertEqual([call.args[0] for call in reports.call_args_list], [2 * SMALL["steps"]])
        self.assertEqual(
            hb.load("connect-four", self.folder / "a/trial-7/best.safetensors").generation, 2
        )

    def test_two_containers_train_on_ray_and_both_end_well(self):
        settings = {"game": "connect-four", "out": str(self.folder), "generations": 2, **SMALL}
        words = [free_port(), json.dumps(settings | {"threads": 1})]
        for container in [self.start(sys.executable, "-c", CONTAINER, n, *words) for n in (0, 1)]:
            self.assert_exits(container)
        best = self.folder / "trial-7/best.safetensors"
        self.assertEqual(hb.load("connect-four", best).generation, 2)
        self.assert_nothing_was_sent_out()

    def test_the_experiment_file_asks_for_slots_and_gives_valid_flags(self):
        with (EXAMPLES / "experiment.yaml").open() as file:
            experiment = util.yaml_safe_load(file)
        self.assertEqual(experiment["resources"], {"slots_per_trial": 64})
        arguments = command.parse(flags(experiment["hyperparameters"], 3))
        self.assertTrue(
            arguments.out.is_relative_to(experiment["bind_mounts"][0]["container_path"])
        )
        self.assertEqual(len(command._config(arguments).openings()), 3)
        module = experiment["entrypoint"].split()[-1]
        done = subprocess.run([sys.executable, "-m", module], capture_output=True, text=True)
        self.assertIn("runs as a trial of Determined", done.stderr)

    def test_the_dockerfile_passes_its_linter(self):
        linter = Path(sys.executable).with_name("hadolint")
        self.assert_exits(self.start(linter, EXAMPLES / "Dockerfile"))


if __name__ == "__main__":
    unittest.main()
