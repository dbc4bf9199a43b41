"""The players, results and rewards of a game written in Python."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._core import Error
from ._reader import Reader

MOST_PLAYERS = 6
_LARGEST_RETURN = 1e15


def _number(given: Any) -> float | None:
    """True and False are none: as an outcome, they would rather say whether the game is over."""
    if isinstance(given, np.ndarray) and given.ndim == 0:
        given = given[()]
    return float(given) if isinstance(given, Real) and not isinstance(given, bool) else None


class ValueMembers(Reader):
    def _read_values(self) -> None:
        self.players = self._count("players", 2, MOST_PLAYERS)
        self.rewards = self._setting("rewards", bool, False)
        self.zero_sum = self._setting("zero_sum", bool, True) and self.players == 2
        self.discount = self._setting("discount", Real, 1, most=1)
        returns = self._setting("returns", bool, False) or self.rewards or self.players == 1
        if self.discount != 1 and not returns:
            raise Error(f"{self._class}.discount needs `rewards = True` or `returns = True`")
        self.value_kind = "returns" if returns else "wdl" if self.zero_sum else "bounded"
        self.value_outputs = self.players if not self.zero_sum else 1 if returns else 3
        self.value_bound = _LARGEST_RETURN if returns else 1

    def player_of(self, given: Any) -> int:
        if not isinstance(given, Integral | np.bool_) or not 0 <= int(given) < self.players:
            raise self._fault("to_move", given, f"The players are 0 to {self.players - 1}.")
        return int(given)

    def results_of(self, given: Any) -> Sequence[float]:
        number = _number(given)
        if number is not None and (self.zero_sum or self.players == 1):
            return self._in_range("outcome", given, (number, -number)[: self.players])
        or_number = ", or just player 0's" if self.zero_sum or self.players == 1 else ""
        advice = (
            "It must be None until the game is over, and then a result for each of the "
            f"{self.players} players{or_number}."
        )
        return self._for_each_player("outcome", given, advice)

    def rewards_of(self, state: Any, given: Any, mover: int) -> Sequence[float]:
        """What `play` has returned, if not None."""
        if given is not state and isinstance(given, type(state)):
            raise self._fault("play", given, "It must change the position, not return another.")
        number = _number(given)
        if not self.rewards:
            if number:
                raise self._fault("play", given, "If that is a reward, set `rewards = True`.")
            return ()
        if number is None:
            advice = f"A reward is the mover's number, or one for each of {self.players} players."
            return self._for_each_player("play", given, advice)
        rewards = [-number if self.zero_sum else 0] * self.players
        rewards[mover] = number
        return self._in_range("play", given, rewards)

    def _for_each_player(self, member: str, given: Any, advice: str) -> Sequence[float]:
        is_list = isinstance(given, Sequence) or (isinstance(given, np.ndarray) and given.ndim == 1)
        if not is_list or len(given) != self.players or not all(isinstance(x, Real) for x in given):
            raise self._fault(member, given, advice)
        numbers = [float(number) for number in given]
        if self.zero_sum and abs(numbers[0] + numbers[1]) > 1e-6 * (1 + abs(numbers[0])):
            raise self._fault(member, given, "These do not sum to 0, so set `zero_sum = False`.")
        return self._in_range(member, given, numbers)

    def _in_range(self, member: str, given: Any, numbers: Sequence[Any]) -> Sequence[float]:
        if all(abs(number) <= self.value_bound for number in numbers):
            return numbers
        if self.value_kind != "returns" and all(map(math.isfinite, numbers)):
            raise self._fault(member, given, "For results beyond -1 to 1, set `returns = True`.")
        raise self._fault(member, given, f"It must be finite, and within {_LARGEST_RETURN:g}.")
