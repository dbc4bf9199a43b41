"""Records searches of mctx on the game of tests/support/synthetic_returns.hpp.

    pip install mctx==0.0.71 && python record.py > cases.jsonl

Every policy runs with its default qtransform. A case is kept only if its visits do not hang on
rounding: two more runs, with all values disturbed by up to 2e-6 of their scale, must repeat them.
"""

import functools
import json
import random

import jax
import jax.numpy as jnp
import mctx
import numpy as np

CASES = 16
LOWEST = jnp.finfo(jnp.float32).min


def number(state, k):
    bits = state + (jnp.uint32(k) + 1) * jnp.uint32(0x9E3779B9)
    bits = (bits ^ bits >> 16) * jnp.uint32(0x85EBCA6B)
    bits = (bits ^ bits >> 13) * jnp.uint32(0xC2B2AE35)
    return bits ^ bits >> 16


def signed(state, k):
    return (number(state, k) >> 8 | 1).astype(jnp.float32) / (1 << 23) - 1


def illegal(state, count):
    moves = jnp.arange(count, dtype=jnp.uint32)
    always = state[:, None] % count
    unlucky = number(state[:, None], 3 * moves + 2) % 4 == 0
    return (moves != always) & ((moves == (always + 1) % count) | unlucky)


def logits(state, count):
    moves = jnp.arange(count, dtype=jnp.uint32)
    drawn = (number(state[:, None], 3 * moves + 3) >> 8).astype(jnp.float32) / (1 << 22) - 2
    return jnp.where(illegal(state, count), LOWEST, drawn)


def search(case, trial):
    scale, actions = case["scale"], case["actions"]

    def value(state):
        return scale * (signed(state, 0) + 2e-6 * jnp.sign(trial) * signed(state, 5000 + trial))

    def step(action, state):
        move = action.astype(jnp.uint32)
        after = number(state, 3 * move + 1)
        discount = jnp.full(state.shape, case["discount"] * (-1.0 if case["alternates"] else 1.0))
        if case["discount_varies"]:
            discount *= (number(state, 2000 + move) % 5).astype(jnp.float32) / 4
        return after, scale * signed(state, 1000 + move), discount

    def recurrent(_params, _key, action, state):
        after, reward, discount = step(action, state)
        return mctx.RecurrentFnOutput(
            reward=reward,
            discount=discount,
            prior_logits=logits(after, actions),
            value=value(after),
        ), after

    def decision(_params, _key, action, state):
        after = step(action, state)[0]
        return mctx.DecisionRecurrentFnOutput(
            chance_logits=logits(after, case["outcomes"]), afterstate_value=value(after)
        ), after

    def chance(_params, _key, outcome, state):
        after, reward, discount = step(outcome, state)
        return mctx.ChanceRecurrentFnOutput(
            action_logits=logits(after, actions),
            value=value(after),
            reward=reward,
            discount=discount,
        ), after

    state = jnp.array([case["state"]], dtype=jnp.uint32)
    root = mctx.RootFnOutput(
        prior_logits=logits(state, actions), value=value(state), embedding=state
    )
    start = ((), jax.random.PRNGKey(case["state"] % 1000), root)
    count, invalid = case["simulations"], illegal(state, actions)
    if case["policy"] == "gumbel_muzero_policy":
        return mctx.gumbel_muzero_policy(
            *start, recurrent, count, invalid, max_num_considered_actions=case["considered"]
        )
    options = {"dirichlet_fraction": 0.0, "temperature": 0.0, "pb_c_init": case["c_init"]}
    if case["policy"] == "muzero_policy":
        return mctx.muzero_policy(*start, recurrent, count, invalid, **options)
    return mctx.stochastic_muzero_policy(*start, decision, chance, count, invalid, **options)


def draw_case(policy, index, dice):
    case = {
        "policy": policy,
        "state": dice.getrandbits(32),
        "actions": dice.choice([4, 6, 9, 18]),
        "outcomes": dice.choice([3, 6, 12]) if policy == "stochastic_muzero_policy" else 0,
        "alternates": index % 2 == 1,
        "discount": dice.choice([0.5, 0.9, 0.997, 1.0]),
        "discount_varies": index % 4 == 2,
        "scale": dice.choice([0.015625, 1.0, 32.0, 4096.0]),
        "simulations": dice.choice([16, 50, 200, 800]),
    }
    if policy == "gumbel_muzero_policy":
        return case | {"considered": dice.choice([2, 4, 16])}
    return case | {"c_init": dice.choice([1.25, 1.25, 2.5])}


def numbers(array):
    return [float(f"{x:.9g}") for x in np.asarray(array)]


def record(case):
    run = jax.jit(functools.partial(search, case))
    output, *disturbed = (run(jnp.int32(trial)) for trial in range(3))
    tree = output.search_tree
    if any(np.any(other.search_tree.parents != tree.parents) for other in disturbed):
        return None
    depths = [0]
    for parent in np.asarray(tree.parents[0])[1:]:
        depths.append(depths[parent] + 1)
    summary = tree.summary()
    found = {
        "visits": [int(n) for n in summary.visit_counts[0]],
        "q": numbers(summary.qvalues[0]),
        "value": numbers(summary.value)[0],
        "depth": max(depths),
    }
    if case["policy"] == "gumbel_muzero_policy":
        found["gumbel"] = numbers(tree.extra_data.root_gumbel[0])
        found["action"] = int(output.action[0])
        found["action_weights"] = numbers(output.action_weights[0])
    return case | found


def main():
    dice = random.Random(0)
    for policy in ("muzero_policy", "gumbel_muzero_policy", "stochastic_muzero_policy"):
        kept = 0
        while kept < CASES:
            if found := record(draw_case(policy, kept, dice)):
                print(json.dumps(found, separators=(",", ":")), flush=True)
                kept += 1


if __name__ == "__main__":
    main()
