"""The three searches, with the parameters of mctx."""

from collections.abc import Callable
from typing import Any

from .._arrays import require_positive
from .._core import Error
from ._run import Limits, run
from .outputs import Array, PolicyOutput, RecurrentFn
from .qtransforms import (
    QTransform,
    qtransform_by_min_max,
    qtransform_by_parent_and_siblings,
    qtransform_completed_by_mix_value,
    settings_of,
)


def muzero_policy(
    params: Any,
    rng_key: Any,
    root: Any,
    recurrent_fn: RecurrentFn,
    num_simulations: int,
    invalid_actions: Array | None = None,
    max_depth: int | None = None,
    loop_fn: Callable[..., Any] | None = None,
    *,
    qtransform: QTransform = qtransform_by_parent_and_siblings,
    dirichlet_fraction: float = 0.25,
    dirichlet_alpha: float = 0.3,
    pb_c_init: float = 1.25,
    pb_c_base: float = 19652,
    temperature: float = 1.0,
) -> PolicyOutput:
    """MuZero's search (Schrittwieser et al., 2020) from each of the B rows of a `RootFnOutput`.

    Each simulation calls `recurrent_fn(params, key, actions, embedding)` with B rows, for a
    `RecurrentFnOutput` and the next embedding. `rng_key` is a JAX key, a seed, or a Generator of
    NumPy or PyTorch. `invalid_actions` is [B, A], and true where the root may not take an action.
    No line is longer than `max_depth`. `loop_fn` is for JAX, in place of `jax.lax.fori_loop`.

    The weights are the shares of the visits, and the action is drawn by visits^(1 / temperature).
    """
    numbers = _puct_numbers(
        qtransform, dirichlet_fraction, dirichlet_alpha, pb_c_init, pb_c_base, temperature
    )
    limits = Limits(num_simulations, invalid_actions, max_depth)
    return run(params, rng_key, root, [recurrent_fn], limits, numbers, loop_fn)


def gumbel_muzero_policy(
    params: Any,
    rng_key: Any,
    root: Any,
    recurrent_fn: RecurrentFn,
    num_simulations: int,
    invalid_actions: Array | None = None,
    max_depth: int | None = None,
    loop_fn: Callable[..., Any] | None = None,
    *,
    qtransform: QTransform = qtransform_completed_by_mix_value,
    max_num_considered_actions: int = 16,
    gumbel_scale: float = 1.0,
) -> PolicyOutput:
    """Gumbel MuZero (Danihelka et al., 2022). The first parameters are those of `muzero_policy`.

    The root samples up to `max_num_considered_actions` and narrows them down by sequential halving,
    whose winner is the action. The weights are the improved policy. For the strongest play, set
    `gumbel_scale` to 0.
    """
    require_positive(max_num_considered_actions=max_num_considered_actions)
    numbers = settings_of(qtransform, qtransform_completed_by_mix_value)
    for name, fixed in (("rescale_values", True), ("use_mixed_value", True), ("epsilon", 1e-8)):
        if (given := numbers.pop(name)) != fixed:
            raise Error(f"the qtransform's {name} can only be {fixed}, not {given!r}")
    numbers["gumbel_scale"] = gumbel_scale
    limits = Limits(num_simulations, invalid_actions, max_depth, int(max_num_considered_actions))
    return run(params, rng_key, root, [recurrent_fn], limits, numbers, loop_fn)


def stochastic_muzero_policy(
    params: Any,
    rng_key: Any,
    root: Any,
    decision_recurrent_fn: RecurrentFn,
    chance_recurrent_fn: RecurrentFn,
    num_simulations: int,
    invalid_actions: Array | None = None,
    max_depth: int | None = None,
    loop_fn: Callable[..., Any] | None = None,
    *,
    qtransform: QTransform = qtransform_by_parent_and_siblings,
    dirichlet_fraction: float = 0.25,
    dirichlet_alpha: float = 0.3,
    pb_c_init: float = 1.25,
    pb_c_base: float = 19652,
    temperature: float = 1.0,
) -> PolicyOutput:
    """Stochastic MuZero (Antonoglou et al., 2022): `muzero_policy`, with chance after each action.

    `decision_recurrent_fn` takes actions, and returns a `DecisionRecurrentFnOutput` and the
    afterstate's embedding, which may have a form of its own. `chance_recurrent_fn` takes outcomes
    and such an embedding, and returns a `ChanceRecurrentFnOutput` and an embedding like the root's.
    A simulation makes one step of either kind, and `max_depth` counts both.
    """
    numbers = _puct_numbers(
        qtransform, dirichlet_fraction, dirichlet_alpha, pb_c_init, pb_c_base, temperature
    )
    functions = [decision_recurrent_fn, chance_recurrent_fn]
    limits = Limits(num_simulations, invalid_actions, max_depth)
    return run(params, rng_key, root, functions, limits, numbers, loop_fn)


def _puct_numbers(
    qtransform: QTransform,
    fraction: float,
    alpha: float,
    c_init: float,
    c_base: float,
    temperature: float,
) -> dict[str, Any]:
    numbers = settings_of(qtransform, qtransform_by_parent_and_siblings, qtransform_by_min_max)
    numbers |= {"dirichlet_fraction": fraction, "dirichlet_alpha": alpha}
    return numbers | {"pb_c_init": c_init, "pb_c_base": c_base, "temperature": temperature}
