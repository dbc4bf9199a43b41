"""What a model and a search return. They are named tuples, which JAX takes as they are."""

from collections.abc import Callable
from typing import Any, NamedTuple

Array = Any
RecurrentFn = Callable[[Any, Any, Array, Any], tuple[Any, Any]]
"""From the parameters, a key, [B] actions and their embedding to an output and a new embedding."""


class RootFnOutput(NamedTuple):
    """What the model makes of B observations."""

    prior_logits: Array
    """[B, A]"""
    value: Array
    """[B]"""
    embedding: Any
    """Any nest of arrays, each with B rows."""

    def replace(self, **changes: Any) -> "RootFnOutput":
        """A copy with other values in these fields."""
        return self._replace(**changes)


class RecurrentFnOutput(NamedTuple):
    """What an action leads to. It is worth `reward + discount * value`."""

    reward: Array
    """[B]"""
    discount: Array
    """[B], from -1 to 1: 0 at the end of an episode, and negative if the opponent moves next."""
    prior_logits: Array
    """[B, A]"""
    value: Array
    """[B]"""

    def replace(self, **changes: Any) -> "RecurrentFnOutput":
        """A copy with other values in these fields."""
        return self._replace(**changes)


class DecisionRecurrentFnOutput(NamedTuple):
    """The afterstate that an action leads to, where chance is to choose."""

    chance_logits: Array
    """[B, C]"""
    afterstate_value: Array
    """[B]"""

    def replace(self, **changes: Any) -> "DecisionRecurrentFnOutput":
        """A copy with other values in these fields."""
        return self._replace(**changes)


class ChanceRecurrentFnOutput(NamedTuple):
    """What an outcome of chance leads to. It is worth `reward + discount * value`."""

    action_logits: Array
    """[B, A]"""
    value: Array
    """[B]"""
    reward: Array
    """[B]"""
    discount: Array
    """[B], from -1 to 1."""

    def replace(self, **changes: Any) -> "ChanceRecurrentFnOutput":
        """A copy with other values in these fields."""
        return self._replace(**changes)


class SearchSummary(NamedTuple):
    """The roots of B finished searches."""

    visit_counts: Array
    """[B, A], as floats."""
    visit_probs: Array
    """[B, A]: each action's share of the visits."""
    value: Array
    """[B]: the mean return, the root's own value included."""
    qvalues: Array
    """[B, A]: the mean return of each action, or 0 if it has no visit."""


class GumbelMuZeroExtraData(NamedTuple):
    """What Gumbel search drew."""

    root_gumbel: Array
    """[B, A]: the noise, scaled."""


class Tree(NamedTuple):
    """What is kept of the trees: their roots."""

    roots: SearchSummary
    extra_data: GumbelMuZeroExtraData | None

    def summary(self) -> SearchSummary:
        """The visits and values at the roots."""
        return self.roots

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"search_tree has no `{name}`: only `summary()` and `extra_data` are kept of the trees"
        )


class PolicyOutput(NamedTuple):
    """The result of B searches, in the kind of array that the root's logits are."""

    action: Array
    """[B]: the action to take."""
    action_weights: Array
    """[B, A]: the target for training the policy. Each row sums to 1."""
    search_tree: Tree
