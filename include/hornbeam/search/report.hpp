#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/seconds.hpp"
#include "hornbeam/search/counters.hpp"

namespace hornbeam {

enum class StopReason {
  none,  ///< The report is not the result of a finished `run`.
  visits,
  time,
  memory,
  requested,
  decided,  ///< Smart pruning: no other move could still catch up.
  game_over,
};

/// A result that is certain under best play.
enum class Proof { none, win, draw, loss };

/// The `proof_moves` of a result that rests on an exact answer without a number of moves.
inline constexpr int unknown_proof_moves = 29999;

/// One move of the root. Values and utilities are for the player to move at the root, and include
/// the move's reward.
template <class G>
struct MoveReport {
  typename G::Move move{};
  std::uint64_t visits = 0;
  std::uint64_t in_flight = 0;
  float prior = 0;  ///< With any noise.
  /// The means over the move's visits; with no visit, the root's.
  ValueOf<G> value{};
  float utility = 0;
  /// The utility that the evaluator, or the end of the game, gave the position after the move. Only
  /// its sign is changed for the root's player; it does not go through the value model's `cross`.
  /// With a value for each player, it is known only if the root's player moves again.
  std::optional<float> own_utility{};
  float score = 0;        ///< What the selection rule gives the move now.
  float prior_bonus = 0;  ///< The part of `score` that is due to the prior: PUCT's U.
  bool game_over = false;
  std::vector<typename G::Move> line{};  ///< The best play, starting with `move`.
  Proof proof = Proof::none;
  int proof_moves =
      0;  ///< Within which a proven win or loss comes, this one and both sides' counted.
  /// What a policy should learn: the share of the visits, or in Gumbel search the improved policy.
  float policy = 0;
};

template <class G>
struct Report {
  typename G::Move best_move{};  ///< The first of `moves`, if there is any.
  std::uint64_t visits = 0;      ///< Of the root: its own evaluation and kept visits included.
  ValueOf<G> value{};            ///< The root's mean, for its player to move.
  float utility = 0;
  float own_utility = 0;  ///< That of the root's own evaluation.
  /// Every allowed move, best first: by visits, then utility, then prior, except that a move which
  /// ends the game leads if it is at least as good. Gumbel search leads with the winner of its
  /// halving. Proven wins come before all, the quickest first, and proven losses last. Empty only
  /// if the game is over.
  std::vector<MoveReport<G>> moves{};
  Counters counters{};  ///< Since `run` began or the root changed.
  std::size_t memory_bytes = 0;
  Seconds elapsed{};
  StopReason stop_reason = StopReason::none;
  Proof proof = Proof::none;  ///< If there is one, `value` is exact.
  /// Chance is to move. `moves` are then its outcomes, with their probabilities as priors, and
  /// `best_move` is only the most visited: draw one with `Search::sample_move`.
  bool chance = false;

  /// Makes `move` the best move and the first of `moves`, and keeps the order of the others. For an
  /// engine that chooses by a rule of its own. Throws if the move is not in the report.
  void prefer(typename G::Move move) {
    const auto place = std::ranges::find(moves, move, &MoveReport<G>::move);
    if (place == moves.end()) throw Error("the preferred move is not among the report's moves");
    std::rotate(moves.begin(), place, place + 1);
    best_move = move;
  }
};

}  // namespace hornbeam
