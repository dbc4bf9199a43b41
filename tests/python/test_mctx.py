"""Searches of a learned model. The tests with JAX run only where it and mctx are installed."""

import importlib.util
import json
import signal
import subprocess
import sys
import traceback
import unittest
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from functools import partial
from types import SimpleNamespace

import numpy as np
from common import ROOT
from hashed_model import HashedModel, findings, further_cases
from numpy.testing import assert_allclose, assert_array_equal

import hornbeam as hb
from hornbeam import mctx

POLICIES = {"muzero_policy": 0, "gumbel_muzero_policy": 0, "stochastic_muzero_policy": 4}
MODEL = HashedModel(mctx)
ROOTS = MODEL.root(range(4))


def lines(path):
    return [json.loads(line) for line in (ROOT / path).read_text().splitlines()]


def visits(output):
    return output.search_tree.summary().visit_counts


def search(function=MODEL.recurrent, root=ROOTS, key=0, simulations=12, **keywords):
    return mctx.muzero_policy((), key, root, function, simulations, **keywords)


def changing(**changes):
    def recurrent(*arguments):
        output, state = MODEL.recurrent(*arguments)
        return output.replace(**changes), state

    return recurrent


def nested(wrap, unwrap):
    """The function and the root of MODEL, with its number inside another embedding."""

    def recurrent(params, key, action, embedding):
        output, state = MODEL.recurrent(params, key, np.asarray(action), unwrap(embedding))
        return output, wrap(state)

    return recurrent, ROOTS.replace(embedding=wrap(ROOTS.embedding))


class GivenNoise(np.random.Generator):
    def __init__(self, noise):
        super().__init__(np.random.PCG64(0))
        self.noise = noise

    def gumbel(self, size):
        return np.reshape(self.noise, size)


class AgainstRecords(unittest.TestCase):
    def test_the_cases_of_the_library(self):
        cases = lines("tests/unit/search/mctx/cases.jsonl")
        self.assertEqual({case["policy"] for case in cases}, set(POLICIES))
        for case in cases:
            with self.subTest(policy=case["policy"], state=case["state"]):
                self.check(case)

    def check(self, case):
        rules = {field.name: case[field.name] for field in fields(MODEL) if field.name in case}
        if "gumbel" in case:
            key, keywords = GivenNoise(case["gumbel"]), {}
            keywords["max_num_considered_actions"] = case["considered"]
        else:
            key, keywords = 0, {"dirichlet_fraction": 0, "pb_c_init": case["c_init"]}
        model = HashedModel(mctx, masks=True, **rules)
        output = model.search(case["policy"], key, [case["state"]], case["simulations"], **keywords)
        summary = output.search_tree.summary()
        assert_array_equal(summary.visit_counts[0], case["visits"])
        assert_allclose(summary.qvalues[0], case["q"], atol=1e-4 * case["scale"])
        assert_allclose(summary.value[0], case["value"], atol=1e-4 * case["scale"])
        if "gumbel" in case:
            self.assertEqual(output.action[0], case["action"])
            assert_allclose(output.action_weights[0], case["action_weights"], atol=1e-3)

    def test_depths_dice_and_qtransforms(self):
        records = lines("tests/python/hashed_model.jsonl")
        for (name, output), record in zip(further_cases(mctx, np, 0), records, strict=True):
            self.assertEqual(name, record["name"])
            for field, found in findings(output).items():
                assert_allclose(found, record[field], atol=1e-4, err_msg=f"{name}: {field}")


class Searching(unittest.TestCase):
    def test_a_seed_repeats_whatever_was_searched_before(self):
        def run(policy, seed, rows=16):
            model = HashedModel(mctx, actions=5, outcomes=POLICIES[policy], dice=True, masks=True)
            output = model.search(policy, seed, range(rows), 20)
            return findings(output), output.action.tolist()

        first = {policy: run(policy, 1) for policy in POLICIES}
        for policy in POLICIES:
            self.assertNotEqual(run(policy, 2), first[policy])
            run(policy, 1, rows=3)
        with ThreadPoolExecutor(3) as threads:
            again = list(threads.map(partial(run, seed=1), [*POLICIES] * 3))
        self.assertEqual(again, [*first.values()] * 3)

    def test_each_call_has_all_rows_the_parameters_and_a_new_key(self):
        calls = []

        def recurrent(params, key, action, state):
            calls.append((params, key, action.shape, state.shape))
            return MODEL.recurrent(params, key, action, state)

        mctx.muzero_policy("weights", 0, ROOTS, recurrent, 6)
        self.assertEqual(len({key for _, key, *_ in calls}), 6)
        mctx.muzero_policy("weights", 0, ROOTS, recurrent, 30, max_depth=1)
        self.assertEqual({(p, *shapes) for p, _, *shapes in calls}, {("weights", (4,), (4,))})

    def test_the_model_may_search_too(self):
        def recurrent(*arguments):
            search(simulations=2, key=5)
            return MODEL.recurrent(*arguments)

        assert_array_equal(visits(search(recurrent)), visits(search()))

    def test_actions_are_drawn_by_the_temperature(self):
        root = MODEL.root([2] * 3000)
        for temperature in (0.5, 1, 3):
            output = search(root=root, dirichlet_fraction=0, temperature=temperature)
            weights = visits(output)[0] ** (1 / temperature)
            self.assertGreater(np.count_nonzero(weights), 1)
            shares = np.bincount(output.action, minlength=3) / 3000
            assert_allclose(shares, weights / weights.sum(), atol=0.03)
        output = search(root=root, temperature=0)
        assert_array_equal(visits(output)[range(3000), output.action], visits(output).max(axis=1))

    def test_noise_replaces_the_priors_by_its_fraction_and_alpha(self):
        flat = np.zeros(300, np.float32)
        root = MODEL.root(range(300)).replace(
            prior_logits=np.tile([9.0, 0, 0], (300, 1)), value=flat
        )
        run = partial(search, changing(reward=flat, value=flat), root, dirichlet_fraction=1)
        assert_array_equal(visits(run(dirichlet_alpha=1e6)), 4)
        self.assertGreater(visits(run(dirichlet_alpha=0.01)).max(axis=1).mean(), 11)
        assert_array_equal(visits(run(dirichlet_fraction=0))[:, 0], 12)

    def test_invalid_actions_are_not_taken_unless_all_are_invalid(self):
        invalid = np.array([[1, 0, 1], [1, 1, 0], [1, 1, 1], [0, 1, 1]])
        for policy in (mctx.muzero_policy, mctx.gumbel_muzero_policy):
            output = policy((), 0, ROOTS, MODEL.recurrent, 9, invalid)
            assert_array_equal(output.action, [1, 2, 0, 0])
            assert_array_equal(visits(output), 9 * np.eye(3)[output.action])
        assert_allclose(output.action_weights[2], 1 / 3)

    def test_no_value_outweighs_a_masked_logit(self):
        root = ROOTS.replace(prior_logits=np.tile([-1e9, 0, -np.inf], (4, 1)))
        strong = partial(mctx.qtransform_completed_by_mix_value, value_scale=10)
        output = mctx.gumbel_muzero_policy((), 0, root, MODEL.recurrent, 9, qtransform=strong)
        assert_array_equal(output.action_weights, [[0, 1, 0]] * 4)

    def test_logits_that_are_all_masked_are_uniform(self):
        masked, level = (changing(prior_logits=np.full((4, 3), logit)) for logit in (-np.inf, 0))
        self.assertEqual(findings(search(masked)), findings(search(level)))

    def test_rows_that_only_fill_the_batch_may_be_nan(self):
        model = HashedModel(mctx, outcomes=2)
        root = model.root(range(20))
        fillers = model.decision((), 0, np.zeros(20, int), root.embedding)[1]["after"]
        seen = []

        def chance(params, key, outcome, embedding):
            output, state = model.chance(params, key, outcome, embedding)
            seen.append(embedding["after"] == fillers)
            return output.replace(value=np.where(seen[-1], np.nan, output.value)), state

        def decision(params, key, action, state):
            output, embedding = model.decision(params, key, action, state)
            embedding["after"] += bool(seen)  # So that only the first call gives those numbers.
            seen.append(False)
            return output, embedding

        output = mctx.stochastic_muzero_policy((), 0, root, decision, chance, 20)
        self.assertTrue(any(map(np.any, seen)))
        self.assertTrue(np.isfinite(output.search_tree.summary().value).all())

    def test_it_needs_neither_jax_nor_pytorch(self):
        code = "import sys, test_mctx; test_mctx.search(); print({'jax', 'torch'} & {*sys.modules})"
        printed = subprocess.check_output([sys.executable, "-Bc", code], cwd=ROOT / "tests/python")
        self.assertEqual(printed.strip(), b"set()")


Pair = namedtuple("Pair", "first second")


@dataclass(frozen=True, slots=True)
class Box:
    content: object
    nothing: None = None


class Embeddings(unittest.TestCase):
    def test_any_nest_comes_back_in_its_form(self):
        def wrap(state):
            parts = {"low": state & 0xFFFF, "high": [Box(np.stack([state >> 16] * 2, axis=1))]}
            return Pair((), dict(sorted(parts.items(), reverse=bool(state[0] % 2))))

        def unwrap(pair):
            return pair.second["low"] | pair.second["high"][0].content[:, 1] << 16

        self.assertEqual(findings(search(*nested(wrap, unwrap))), findings(search()))

    def test_the_model_may_write_into_its_input(self):
        def recurrent(params, key, action, state):
            output, state[:] = MODEL.recurrent(params, key, action, state)
            return output, state

        self.assertEqual(findings(search(recurrent)), findings(search()))
        assert_array_equal(ROOTS.embedding, range(4))

    def test_outputs_are_known_by_their_attributes(self):
        def recurrent(*arguments):
            output, state = MODEL.recurrent(*arguments)
            return SimpleNamespace(**output._asdict()), state

        output = search(recurrent, SimpleNamespace(**ROOTS._asdict()))
        self.assertEqual(findings(output), findings(search()))

    def test_tensors_stay_tensors_on_their_device(self):
        import torch

        weight = torch.ones((), requires_grad=True)

        def tensors(output):
            numbers = {k: v for k, v in output._asdict().items() if k != "embedding"}
            return output.replace(**{k: torch.tensor(v) * weight for k, v in numbers.items()})

        def wrap(state):
            # The meta device holds no data, so nothing on it can have passed through NumPy.
            far = torch.ones(4, 2, dtype=torch.bfloat16, device="meta", requires_grad=True)
            return torch.tensor(state.astype(np.int64)), far, state

        def recurrent(params, key, action, embedding):
            near, far, state = embedding
            self.assertEqual((action.dtype, far.dtype), (torch.int64, torch.bfloat16))
            self.assertTrue(far.is_meta and not far.requires_grad)
            assert_array_equal(near.numpy(), state)
            output, state = MODEL.recurrent(params, key, action.numpy(), state)
            return tensors(output), wrap(state)

        root = tensors(ROOTS).replace(embedding=wrap(ROOTS.embedding))
        invalid = torch.zeros(4, 3, dtype=torch.bool)
        output = search(recurrent, root, invalid_actions=invalid)
        self.assertTrue(torch.equal(visits(output), torch.tensor(visits(search()))))
        self.assertEqual(output.action.dtype, torch.int64)
        twice = [search(recurrent, root, torch.Generator().manual_seed(3)) for _ in range(2)]
        self.assertTrue(torch.equal(*map(visits, twice)))


class BadInput(unittest.TestCase):
    def refused(self, message, *arguments, call=search, **keywords):
        with self.subTest(message):
            with self.assertRaises(hb.Error) as caught:
                call(*arguments, **keywords)
            self.assertIn(message, str(caught.exception))

    def test_outputs(self):
        nan = np.array([0, 0, np.nan, 0])
        for message, changes in {
            "recurrent_fn: value[2] is nan": {"value": nan},
            "recurrent_fn: reward[0] is inf": {"reward": np.full(4, np.inf)},
            "discount[0] is 1.5, not from -1 to 1": {"discount": np.full(4, 1.5)},
            "prior_logits[2, 0] is nan": {"prior_logits": np.tile(nan, (3, 1)).T},
            "prior_logits has the shape (4, 2), not (4, 3)": {"prior_logits": np.ones((4, 2))},
            "value has the shape (4, 1), not (4,)": {"value": np.ones((4, 1))},
            "discount has the shape (), not (4,)": {"discount": 0.9},
            "value is not an array of numbers": {"value": ["a"] * 4},
        }.items():
            self.refused(message, changing(**changes))
        self.refused("root: value[2] is nan", root=ROOTS.replace(value=nan))
        self.refused("prior_logits has the shape (4,)", root=ROOTS.replace(prior_logits=nan))
        self.refused("root: a tuple has no `prior_logits`", root=tuple(ROOTS))
        self.refused("must return a pair", lambda *given: MODEL.recurrent(*given)[0])
        self.refused("recurrent_fn must be a function", None)

    def test_embeddings(self):
        output = MODEL.recurrent((), 0, np.zeros(4, int), ROOTS.embedding)[0]
        for message, embedding in {
            "embedding has the shape (1,), not (4,)": ROOTS.embedding[:1],
            "embedding is float64, which does not fit the uint32": np.ones(4),
            "gave the arrays ['embedding[0]'], not ['embedding']": [ROOTS.embedding],
            "embedding.content is of type str": Box("text"),
        }.items():
            self.refused(message, lambda *_, embedding=embedding: (output, embedding))
        short = ROOTS.replace(embedding={"h": np.ones((3, 2))})
        self.refused("root: embedding['h'] has the shape (3, 2), not (4, 2)", root=short)

    def test_arguments(self):
        self.refused("num_simulations must be a whole number", simulations=0)
        self.refused("max_depth must be a whole number", max_depth=1.5)
        self.refused("rng_key must be", key=None)
        self.refused("temperature must be from 0 to inf, not -1", temperature=-1)
        self.refused("dirichlet_alpha must be from", dirichlet_alpha=np.nan)
        self.refused("pb_c_init must be one number", pb_c_init=np.ones(4))
        self.refused("invalid_actions has the shape (3,), not (4, 3)", invalid_actions=[0, 0, 1])
        self.refused("loop_fn is only for", loop_fn=print)

    def test_qtransforms_that_the_search_lacks(self):
        def qtransform_by_parent_and_siblings(tree, node_index):
            raise AssertionError

        bounded, mixed = mctx.qtransform_by_min_max, mctx.qtransform_completed_by_mix_value
        gumbel = partial(mctx.gumbel_muzero_policy, (), 0, ROOTS, MODEL.recurrent, 4)
        for given in (qtransform_by_parent_and_siblings, mixed):
            self.refused(f"qtransform cannot be {given.__name__}", qtransform=given)
        self.refused("'max_value'", qtransform=partial(bounded, min_value=0))
        self.refused("must be above", qtransform=partial(bounded, min_value=1, max_value=1))
        self.refused("cannot be qtransform_by_min_max", call=gumbel, qtransform=bounded)
        unscaled = partial(mixed, rescale_values=False)
        self.refused("rescale_values can only be True", call=gumbel, qtransform=unscaled)

    def test_the_inside_of_the_tree_is_not_there(self):
        with self.assertRaisesRegex(AttributeError, r"`node_values`: only `summary\(\)`"):
            _ = search().search_tree.node_values

    def test_exceptions_and_ctrl_c_get_through_and_leave_no_trace(self):
        def failing(*_):
            raise KeyError("mine")

        def interrupted(*arguments):
            signal.raise_signal(signal.SIGINT)
            return MODEL.recurrent(*arguments)

        before = findings(search())
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.assertRaises(KeyboardInterrupt, search, interrupted)
        try:
            search(failing)
        except KeyError as error:
            self.assertEqual(traceback.extract_tb(error.__traceback__)[-1].name, "failing")
        else:
            self.fail("the exception was lost")
        self.assertEqual(findings(search()), before)


@unittest.skipUnless(importlib.util.find_spec("mctx"), "needs JAX and mctx")
class WithJax(unittest.TestCase):
    def setUp(self):
        self.jax, self.theirs = importlib.import_module("jax"), importlib.import_module("mctx")
        self.model = HashedModel(self.theirs, self.jax.numpy, actions=5, outcomes=3)
        self.root = self.model.root(range(8))

    def test_one_key_gives_the_result_of_mctx_inside_jit_and_outside(self):
        jax, model = self.jax, self.model

        def noisy(function, params, key, move, embedding):
            output, embedding = function(params, key, move, embedding)
            return output.replace(reward=params * jax.random.normal(key, move.shape)), embedding

        def run(library, policy, key, params):
            functions = [jax.jit(partial(noisy, model.recurrent))]
            if POLICIES[policy]:
                functions = [jax.jit(model.decision), jax.jit(partial(noisy, model.chance))]
            output = getattr(library, policy)(params, key, self.root, *functions, 20)
            return output.action, output.action_weights, visits(output)

        for policy, key in zip(
            POLICIES, [jax.random.PRNGKey(4), jax.random.key(4), 4], strict=True
        ):
            ours = partial(run, mctx, policy, key)
            wanted = jax.jit(partial(run, self.theirs, policy))(jax.random.key(4), 0.5)
            for found in (ours(0.5), jax.jit(ours)(0.5)):
                for array, other in zip(found, wanted, strict=True):
                    self.assertIsInstance(array, jax.Array)
                    assert_allclose(array, other, atol=1e-5)

    def test_registered_classes_keys_and_other_transformations(self):
        jax = self.jax

        @partial(jax.tree_util.register_dataclass, data_fields=["n", "keys"], meta_fields=["name"])
        @dataclass
        class State:
            n: object
            keys: object
            name: str

        @jax.jit
        def recurrent(params, key, action, state):
            output, n = self.model.recurrent(params, key, action, state.n)
            return output.replace(reward=params * output.reward), State(n, state.keys, state.name)

        def weights(params, key):
            root = self.root.replace(embedding=State(self.root.embedding, keys, "static"))
            return mctx.gumbel_muzero_policy(params, key, root, recurrent, 8).action_weights

        keys = jax.random.split(jax.random.key(0), 8)
        each = np.stack([weights(1.0, key) for key in keys[:2]])
        assert_allclose(jax.vmap(partial(weights, 1.0))(keys[:2]), each, atol=1e-6)
        slope = jax.grad(lambda params: params * weights(params, keys[0])[0, 0])(1.0)
        assert_allclose(slope, each[0, 0, 0], atol=1e-6)

    def test_a_fault_is_named_inside_jit(self):
        def run(value):
            root = self.root.replace(value=value)
            return mctx.muzero_policy((), 0, root, self.model.recurrent, 2).action

        with self.assertRaisesRegex(Exception, r"root: value\[0\] is nan"), self.assertLogs("jax"):
            self.jax.jit(run)(self.root.value * np.nan).block_until_ready()
