"""A search leaves a PyTorch module as it found it."""

import copy
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import nn

import hornbeam as hb

START = [hb.Position("connect-four")]


class Normalised(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 4, 1), nn.BatchNorm2d(4), nn.Dropout())
        self.frozen = nn.BatchNorm2d(4).eval()
        self.head = nn.Linear(4 * 42, 8)

    def forward(self, planes, numbers):
        x = self.head(self.frozen(self.stem(planes)).flatten(1))
        return x[:, :7], x[:, 7].tanh()


class Constant(nn.Module):
    def __init__(self, **widths):
        super().__init__()
        self.widths = widths

    def forward(self, planes, numbers):
        return {name: torch.zeros(len(planes), width) for name, width in self.widths.items()}


def state_of(module):
    values = {name: tensor.tolist() for name, tensor in module.state_dict().items()}
    return values, [part.training for part in module.modules()]


class FromTorch(unittest.TestCase):
    def test_a_module_in_training_mode_keeps_its_statistics_and_modes(self):
        for module in (Normalised(), torch.jit.script(Normalised())):
            before = state_of(module)
            evaluator = hb.from_torch("connect-four", module, batch=4)
            hb.Search(START[0]).run(evaluator, visits=200, threads=4)
            self.assertEqual(state_of(module), before)

    def test_it_answers_as_in_evaluation_mode_with_the_weights_of_the_moment(self):
        module = Normalised()
        evaluator = hb.from_torch("connect-four", module)
        for _ in range(2):
            twin = hb.from_torch("connect-four", copy.deepcopy(module).eval())
            self.assertEqual(evaluator.evaluate(START), twin.evaluate(START))
            nn.init.normal_(module.head.bias)

    def test_an_exception_leaves_the_modes(self):
        module = Normalised()
        before = state_of(module)
        module.head.register_forward_hook(lambda *_: 1 / 0)
        with self.assertRaises(ZeroDivisionError):
            hb.from_torch("connect-four", module).evaluate(START)
        self.assertEqual(state_of(module), before)

    def test_the_first_call_to_end_does_not_end_the_mode_for_another(self):
        module = Normalised()
        before = state_of(module)
        entered, resume = ([threading.Event(), threading.Event()] for _ in range(2))

        def pause(*_):
            call = int(entered[0].is_set())
            entered[call].set()
            resume[call].wait(300)

        module.register_forward_pre_hook(pause)
        with ThreadPoolExecutor(2) as pool:
            calls = []
            for event in entered:
                calls.append(pool.submit(hb.from_torch("connect-four", module).evaluate, START))
                self.assertTrue(event.wait(300))
            for event, call in zip(resume, calls, strict=True):
                event.set()
                call.result()
        self.assertEqual(state_of(module), before)

    def test_a_missing_or_misshapen_output_is_named(self):
        for game, module, mention in [
            ("connect-four", Constant(policy=7), "lacks the output `value`"),
            ("chess", Constant(policy=1858, value=3), "lacks the output `moves_left`"),
            ("connect-four", Constant(policy=7, value=1), r"`value` is \(1, 1\), not \(1, 3\)"),
        ]:
            with self.assertRaisesRegex(hb.Error, mention):
                hb.from_torch(game, module).evaluate([hb.Position(game)])


if __name__ == "__main__":
    unittest.main()
