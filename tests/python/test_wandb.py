"""What Weights & Biases is told, with its client mocked."""

import os
import shutil
import unittest
from unittest import mock

from common import FolderTest

import hornbeam as hb
from hornbeam.train import Observer, command, lock
from hornbeam.train.players import Players

TINY = "--blocks=0 --channels=4 --games=2 --visits=2 --steps=1 --batch=4 --threads=1".split()


class WeightsAndBiases(FolderTest):
    def setUp(self):
        super().setUp()
        self.wandb = mock.Mock(Error=ConnectionError)
        self.enter(self.module("wandb", self.wandb))
        self.enter(mock.patch.dict(os.environ))

    def train(self, out="run", generations=0, stop=False):
        """Returns the run's id."""
        self.wandb.reset_mock()
        words = [f"--out={self.folder / out}", f"--generations={generations}", "--wandb=offline"]
        observer = mock.Mock(Observer, should_stop=lambda: stop)
        command.run(command.parse(["connect-four", *words, *TINY]), observer)
        return self.wandb.init.call_args.kwargs["id"]

    def ending(self):
        calls = self.wandb.init.return_value.mock_calls
        return [call for call in calls if call[0] in ("mark_preempting", "finish")]

    def test_the_id_goes_with_the_folder_and_not_with_its_path(self):
        first = self.train()
        shutil.move(self.folder / "run", self.folder / "moved")
        self.assertEqual(self.train("moved"), first)
        self.assertNotEqual(self.train(), first)

    def test_a_run_that_fails_or_is_stopped_is_not_finished(self):
        failed = mock.call.finish(exit_code=1)
        with mock.patch.object(Players, "play", side_effect=MemoryError):
            self.assertRaises(MemoryError, self.train, generations=1)
        self.assertEqual(self.ending(), [failed])
        self.train(generations=1, stop=True)
        self.assertEqual(self.ending(), [mock.call.mark_preempting(), failed])
        self.train(generations=1)
        self.assertEqual(self.ending(), [mock.call.finish(exit_code=0)])

    def test_a_second_trainer_leaves_the_run_of_the_first_alone(self):
        with lock.locked(self.folder, lambda: False):
            self.assertRaises(lock.Busy, self.train, ".")
        self.wandb.init.assert_not_called()

    def test_a_deleted_run_has_a_remedy(self):
        self.wandb.init.side_effect = ConnectionError("timed out")
        with self.assertRaisesRegex(hb.Error, f"remove {self.folder}/run/wandb-id"):
            self.train()


if __name__ == "__main__":
    unittest.main()
