"""The model of tests/unit/search/mctx/record.py, for NumPy or JAX, and more cases with it.

Those have what the recorded ones lack: many rows, no illegal move, dice, and other keywords.

    pip install mctx==0.0.71 && python hashed_model.py > hashed_model.jsonl
"""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np


def number(state, k):
    bits = state + (k + np.ones(1, np.uint32)).astype(np.uint32) * np.uint32(0x9E3779B9)
    bits = (bits ^ bits >> 16) * np.uint32(0x85EBCA6B)
    bits = (bits ^ bits >> 13) * np.uint32(0xC2B2AE35)
    return bits ^ bits >> 16


@dataclass
class HashedModel:
    """The embedding is a number, of which all outputs are hashes."""

    mctx: Any
    xp: Any = np
    actions: int = 3
    outcomes: int = 0
    alternates: bool = True
    discount: float = 0.9
    discount_varies: bool = True
    scale: float = 1
    masks: bool = False
    dice: bool = False

    def signed(self, state, k):
        return self.scale * ((number(state, k) >> 8 | 1).astype(np.float32) / (1 << 23) - 1)

    def illegal(self, state, count):
        moves, always = np.arange(count, dtype=np.uint32), state[:, None] % count
        unlucky = number(state[:, None], 3 * moves + 2) % 4 == 0
        return (moves != always) & ((moves == (always + 1) % count) | unlucky) & self.masks

    def logits(self, state, count):
        bits = number(state[:, None], 3 * np.arange(count, dtype=np.uint32) + 3)
        drawn = (bits >> 8).astype(np.float32) / (1 << 22) - 2
        return self.xp.where(self.illegal(state, count), np.finfo(np.float32).min, drawn)

    def root(self, states):
        state = self.xp.asarray(states, np.uint32)
        logits, value = self.logits(state, self.actions), self.signed(state, 0)
        return self.mctx.RootFnOutput(prior_logits=logits, value=value, embedding=state)

    def recurrent(self, _params, _key, action, state):
        move = action.astype(np.uint32)
        after = number(state, 3 * move + 1)
        discount = self.xp.full(state.shape, self.discount * (-1.0 if self.alternates else 1.0))
        if self.discount_varies:
            discount *= (number(state, 2000 + move) % 5).astype(np.float32) / 4
        return self.mctx.RecurrentFnOutput(
            reward=self.signed(state, 1000 + move),
            discount=discount,
            prior_logits=self.logits(after, self.actions),
            value=self.signed(after, 0),
        ), after

    def decision(self, _params, _key, action, state):
        after = number(state, 3 * action.astype(np.uint32) + 1)
        return self.mctx.DecisionRecurrentFnOutput(
            chance_logits=self.logits(after, self.outcomes) * (not self.dice),
            afterstate_value=self.signed(after, 0),
        ), {"after": after}

    def chance(self, params, key, outcome, embedding):
        step, after = self.recurrent(params, key, outcome, embedding["after"])
        return self.mctx.ChanceRecurrentFnOutput(
            action_logits=step.prior_logits,
            value=step.value,
            reward=step.reward,
            discount=step.discount,
        ), after

    def search(self, policy, key, states, simulations, **keywords):
        root = self.root(states)
        functions = (self.decision, self.chance) if self.outcomes else (self.recurrent,)
        invalid = self.illegal(root.embedding, self.actions)
        call = getattr(self.mctx, policy)
        return call((), key, root, *functions, simulations, invalid, **keywords)


def further_cases(mctx, xp, key):
    """Yields the name and the output of each."""
    plain, sharp = {"dirichlet_fraction": 0.0, "temperature": 0.0}, {"gumbel_scale": 0.0}
    bounded = partial(mctx.qtransform_by_min_max, min_value=-1.5, max_value=2.5)
    blunt = partial(mctx.qtransform_by_parent_and_siblings, epsilon=4.0)
    sigma = partial(mctx.qtransform_completed_by_mix_value, value_scale=0.5, maxvisit_init=3.0)
    puct, gumbel, stochastic = "muzero_policy", "gumbel_muzero_policy", "stochastic_muzero_policy"
    for name, (policy, model, keywords) in {
        "depth 2": (puct, {}, plain | {"max_depth": 2}),
        "min and max": (puct, {}, plain | {"qtransform": bounded, "pb_c_base": 5.0}),
        "epsilon": (puct, {"masks": True, "actions": 6}, plain | {"qtransform": blunt}),
        "all actions tried": (gumbel, {"actions": 2}, sharp),
        "sigma": (gumbel, {"actions": 5}, sharp | {"qtransform": sigma, "max_depth": 3}),
        "dice": (stochastic, {"outcomes": 6, "dice": True}, plain),
        "ends at chance": (stochastic, {"outcomes": 2}, plain | {"max_depth": 3}),
    }.items():
        yield name, HashedModel(mctx, xp, **model).search(policy, key, range(8), 40, **keywords)


def findings(output):
    summary = output.search_tree.summary()
    arrays = {"visits": summary.visit_counts, "q": summary.qvalues, "value": summary.value}
    arrays["action_weights"] = output.action_weights
    return {name: np.asarray(array, float).round(5).tolist() for name, array in arrays.items()}


if __name__ == "__main__":
    import jax
    import mctx

    for name, output in further_cases(mctx, jax.numpy, jax.random.key(0)):
        print(json.dumps({"name": name} | findings(output), separators=(",", ":")))
