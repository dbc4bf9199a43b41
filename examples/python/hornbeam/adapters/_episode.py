"""An episode of a Gymnasium environment, as a game written in Python."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np

from .._core import Error
from ..game import Floats
from ._draws import Asked, drawing, next_key
from ._environment_copy import constants_of, detached, layers, quick_copy

_UNKNOWN = object()
_MOST_CHANNELS = 4


class Kept(NamedTuple):
    """An environment that positions share, so none may step it."""

    env: Any
    observation: Any


class Episode:
    """A step that asks for a random number is taken back, and becomes a chance event.

    A position copies its environment only when it first steps. To take a step back, it repeats
    those since on a new copy. A subclass for each game holds the settings.
    """

    players = 1
    rewards = True
    to_move = 0
    name: ClassVar[str]
    choices: ClassVar[dict[int, Any]]
    """For each move, what `step` takes."""
    samples: ClassVar[int]
    resets: ClassVar[int]
    observer: ClassVar[Observer]

    def __init__(self, env: Any, observation: Any, key: bytes, reset: bool) -> None:
        self._begin(env, observation)
        self.is_chance = reset
        self._pending: int | None = None  # At a chance event, the move; or None for the reset.
        self._key, self._over = key, False

    def _begin(self, env: Any, observation: Any) -> None:
        self._env, self.observation, self._constants = env, observation, constants_of(env)
        self._keep()

    def _keep(self) -> None:
        self._kept = Kept(self._env, self.observation)
        self._since: tuple[int, ...] = ()

    def lose_observation(self) -> None:
        self.observation = _UNKNOWN
        self._keep()

    def copy(self) -> Episode:
        if self._since:
            self._keep()
        twin = object.__new__(type(self))
        twin.__dict__ = vars(self).copy()
        return twin

    def legal_moves(self) -> Sequence[int]:
        if not self.is_chance:
            return tuple(self.choices)
        return tuple(range(self.resets if self._pending is None else self.samples))

    def probabilities(self) -> list[float]:
        count = len(self.legal_moves())
        return [1 / count] * count

    def outcome(self) -> int | None:
        return 0 if self._over else None

    def action(self, move: int) -> int:
        return move if self.is_chance else move - next(iter(self.choices))

    def play(self, move: int) -> float:
        if not self.is_chance:
            reward = self._decide(move)
        elif self._pending is None:
            reward = self._reset(move)
        else:
            with drawing(self._key, move, self.samples):
                reward = self._step(self._pending)
            self.is_chance = False
            self._keep()
        self._key = next_key(self._key, move)
        return reward

    def _decide(self, move: int) -> float:
        try:
            return self._step(move)
        except Asked:
            steps, self._since = self._since, ()
            self._env, self.observation = self._kept
            for step in steps:
                self._step(step)
            self._keep()
            self.is_chance, self._pending = True, move
            return 0

    def _step(self, move: int) -> float:
        if not self._since:
            self._env = quick_copy(self._env, self._constants)
        action = self.choices[move]
        if not isinstance(action, int):
            action = copy.deepcopy(action)  # An environment may clip it in place.
        self.observation, reward, terminated, truncated, _ = self._env.step(action)
        self._since += (move,)
        self._over = bool(terminated or truncated)
        return float(reward)

    def _reset(self, seed: int) -> float:
        env = quick_copy(self._env, self._constants)
        with drawing(self._key, seed, self.resets):  # For those generators that it does not seed.
            observation, _ = env.reset(seed=seed)
        self._begin(detached(env, self.name), observation)
        self.is_chance = False
        return 0

    def encode(self) -> Floats | tuple[Floats, Floats]:
        if self.observation is _UNKNOWN:
            raise Error(
                "an environment does not tell its last observation, which a network needs. Pass "
                "it, as in `hornbeam.gymnasium(env, observation)`."
            )
        numbers = np.zeros(2 + len(self.choices), np.float32)
        numbers[:2] = _time_used(self._env), self.is_chance
        if self.is_chance and self._pending is not None:
            numbers[2 + self._pending - next(iter(self.choices))] = 1
        return self.observer.encode(self.observation, numbers)

    def __str__(self) -> str:
        return (
            ""
            if self.observation is None or self.observation is _UNKNOWN
            else str(self.observation)
        )


def _time_used(env: Any) -> float:
    """The value depends on it, since truncation ends the game."""
    limits = [layer for layer in layers(env) if isinstance(layer, gymnasium.wrappers.TimeLimit)]
    return max(((x._elapsed_steps or 0) / x._max_episode_steps for x in limits), default=0)


class Observer:
    """A box with two or three axes gives planes, and any other space a flat list."""

    def __init__(self, space: Any) -> None:
        self._space = space
        is_box = isinstance(space, gymnasium.spaces.Box)
        self._is_board = is_box and len(space.shape) in (2, 3)
        self._planes_last = is_box and len(space.shape) == 3 and space.shape[2] <= _MOST_CHANNELS
        self._scale = 255 if is_box and space.dtype == np.uint8 and space.high.max() == 255 else 1

    def encode(self, observation: Any, numbers: Floats) -> Floats | tuple[Floats, Floats]:
        """Before the reset there is no observation, and its place holds zeros."""
        flat: Floats
        if observation is None:
            flat = np.zeros(gymnasium.spaces.flatdim(self._space), np.float32)
        else:
            flat = np.asarray(gymnasium.spaces.flatten(self._space, observation), np.float32)
        flat = np.divide(flat, self._scale, dtype=np.float32)
        if not self._is_board:
            return np.concatenate([flat, numbers])
        planes = flat.reshape(self._space.shape)
        return planes.transpose(2, 0, 1) if self._planes_last else planes, numbers
