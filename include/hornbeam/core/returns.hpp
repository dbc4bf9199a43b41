#pragma once

#include "hornbeam/core/player_values.hpp"
#include "hornbeam/core/values.hpp"

namespace hornbeam {

/// Which utilities become 0 and 1 for the selection rule.
enum class Rescale {
  /// The least and greatest that the player has met since the last `advance`, as in MuZero.
  tree,
  /// Those of the node and its tried moves, as with mctx's `qtransform_by_parent_and_siblings`. It
  /// makes much of small differences, so it suits a precise network, and not rollouts.
  siblings,
  none,  ///< For returns that lie from -1 to 1 anyway.
};

/// Values that are returns: the discounted sum of the rewards still to come and of the outcome, on
/// any scale. `Model` says whose they are; its `cross` must be linear.
template <class Model, int Players = detail::players_of<Model>>
struct ReturnsOf {
  using Value = typename Model::Value;
  using Outcome = typename Model::Outcome;

  static constexpr bool discounted_returns = true;
  static constexpr int players = Players;
  static constexpr bool zero_sum = detail::is_zero_sum<Model>;

  /// From 0 to 1. It applies once for each decision, so not to a move that leads to a chance event.
  float discount = 1;
  Rescale rescale = Rescale::tree;
  /// Rescaling divides by at least this, so that smaller differences stay small.
  float least_spread = 1e-8f;

  static Value of_outcome(const Outcome& outcome, int player) {
    return Model::of_outcome(outcome, player);
  }
  static Value of_evaluation(const Value& value, int /*player*/) { return value; }
  static Value cross(const Value& value, int from, int to) { return Model::cross(value, from, to); }
  static float utility(const Value& value, int player) { return Model::utility(value, player); }
  /// Far from where sums and squares would overflow.
  static float utility_radius() { return 1e15f; }
};

/// For one player: a `float`.
using Returns = ReturnsOf<ScalarValues, 1>;
/// For two players, of whom one pays what the other gets: a `float`, for the player to move.
using ZeroSumReturns = ReturnsOf<ScalarValues, 2>;
/// An array with a return for each player.
template <int Players>
using PlayerReturns = ReturnsOf<PlayerValues<Players>>;

}  // namespace hornbeam
