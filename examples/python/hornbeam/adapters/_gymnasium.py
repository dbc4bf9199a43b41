"""Gymnasium's environments, as games for one player."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._arrays import require_positive
from .._copying import bytes_apart
from .._core import Error
from .._encoding import MOST_ACTIONS
from .._extras import require
from .._members import Members
from ..game import Game

if TYPE_CHECKING:
    from ._episode import Episode

_TRIAL_STEPS = 2


class _Settings(NamedTuple):
    actions: list[Any] | None
    discount: float
    samples: int
    resets: int
    seed: int


def gymnasium(
    source: Any,
    observation: Any = None,
    *,
    actions: Iterable[Any] | None = None,
    discount: float = 1,
    samples: int = 32,
    resets: int = 1024,
    reset: bool = False,
    seed: int = 0,
) -> Game:
    """A Gymnasium environment that can be copied, as a game for one player with rewards.

    `source` is an id such as "CartPole-v1", or an environment, which is never stepped or changed.
    The game starts from its present state, of which a network needs the last `observation`. With an
    id, with `reset`, or before a made environment's first reset, it starts with a chance event
    instead, whose outcome n, of `resets`, is `reset(seed=n)`.

    The moves are the actions of a `Discrete` space. For any other, list some `actions`; a move is
    then a place in that list. A step that draws random numbers is a chance event of `samples`
    outcomes, which depend on `seed` and not on the environment's own generator.
    """
    require("gymnasium")
    import gymnasium

    from ._environment_copy import detached, layers

    require_positive(samples=samples, resets=resets)
    if max(samples, resets) > MOST_ACTIONS:
        raise Error(f"samples and resets must be at most {MOST_ACTIONS}")
    if actions is not None:  # Copies, which the caller cannot change later.
        actions = [x.tolist() if isinstance(x, np.ndarray) else copy.deepcopy(x) for x in actions]
    settings = _Settings(actions, discount, samples, resets, seed)
    if isinstance(source, str):
        return _named(source, settings)
    if not isinstance(source, gymnasium.Env):
        raise Error(f"gymnasium takes an id or one gymnasium.Env, not {type(source).__name__}")
    name = _name_of(source)
    reset = reset or not all(getattr(layer, "has_reset", True) for layer in layers(source))
    observation = None if reset else copy.deepcopy(observation)
    return _game(detached(source, name), name, observation, reset, settings)


def _name_of(env: Any) -> str:
    bare = env.unwrapped
    return f"gymnasium:{bare.spec.id if bare.spec else type(bare).__name__}"


def _named(text: str, settings: _Settings) -> Game:
    import gymnasium

    from ._environment_copy import detached

    try:
        env = gymnasium.make(text)
    except (gymnasium.error.Error, ImportError) as error:
        raise Error(f"Gymnasium cannot make {text}: {error}") from error
    name = _name_of(env)
    try:
        game = _game(detached(env, name), name, None, True, settings)
    finally:
        env.close()
    game._recipe = (_named, (text, settings))
    return game


def _game(env: Any, name: str, observation: Any, reset: bool, settings: _Settings) -> Game:
    start = _class_of(env, name, settings)(env, observation, b"%d" % settings.seed, reset)
    type(start).state_bytes = _try_out(start)  # type: ignore[attr-defined]
    members = Members(start)
    if observation is None and not reset:  # Only now, since the shapes come from an encoding.
        members.start("").lose_observation()
    recipe = (_game, (env, name, observation, reset, settings))
    return Game._in_python(members, recipe)


def _class_of(env: Any, name: str, settings: _Settings) -> type[Episode]:
    from ._episode import Episode, Observer

    choices = _choices(env.action_space, name, settings.actions)
    fields = {"name": name, "choices": choices, "actions": len(choices)}
    fields |= {key: getattr(settings, key) for key in ("discount", "samples", "resets")}
    if _has_fixed_size(env.observation_space):
        fields["observer"] = Observer(env.observation_space)
    else:
        fields["encode"] = None
    return type(name.removeprefix("gymnasium:"), (Episode,), fields)


def _has_fixed_size(space: Any) -> bool:
    try:
        return bool(space.is_np_flattenable)
    except NotImplementedError:  # A space of the user's own need not say.
        return False


def _choices(space: Any, name: str, actions: list[Any] | None) -> dict[int, Any]:
    from gymnasium import spaces

    if actions is None:
        if not isinstance(space, spaces.Discrete):
            raise Error(
                f"{name} has a {type(space).__name__} action space, not a Discrete one. List those "
                "to choose from, as in `actions=[...]`."
            )
        return {move: move for move in range(int(space.start), int(space.start + space.n))}
    if not actions:
        raise Error("`actions` is empty")
    is_array = isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete)
    choices = {}
    for move, given in enumerate(actions):
        try:
            choices[move] = np.array(given, space.dtype).reshape(space.shape) if is_array else given
            is_inside = space.contains(choices[move])
        except (TypeError, ValueError):
            is_inside = False
        if not is_inside:
            raise Error(f"actions[{move}] is {given!r}, which is not in {space}")
    return choices


def _try_out(start: Episode) -> int:
    """Takes the first steps twice, to see that they repeat. Returns the bytes of a position."""
    from gymnasium.utils.env_checker import data_equivalence

    first, second = start.copy(), start.copy()
    steps = 0
    while steps < _TRIAL_STEPS and first.outcome() is None:
        move = first.legal_moves()[0]
        seen = [(each.play(move), each.is_chance, each.observation) for each in (first, second)]
        if not data_equivalence(seen[0], seen[1], exact=True):
            raise Error(
                f"{start.name} cannot be copied: two copies differ after the same step. They may "
                "share some state, or draw random numbers from elsewhere than `self.np_random`."
            )
        steps += not first.is_chance
    return bytes_apart(first, second)
