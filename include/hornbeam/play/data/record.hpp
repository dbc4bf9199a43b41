#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/nn/encoding.hpp"

namespace hornbeam {

/// A move's part in a policy target. Only the ratios of the counts matter.
struct PolicyCount {
  std::int16_t action = 0;
  std::int16_t count = 0;

  friend bool operator==(const PolicyCount&, const PolicyCount&) = default;
};

/// One move of a stored game, with what the search before it found.
struct MoveRecord {
  int action = 0;
  std::uint32_t visits = 0;  ///< 0 for a move from a book.
  Estimate root{};
  Estimate best{};
  Estimate played{};
  /// Empty where there is nothing to learn, as after a fast search.
  std::vector<PolicyCount> policy{};

  friend bool operator==(const MoveRecord&, const MoveRecord&) = default;
};

enum class Finish {
  rules,
  adjudicated,  ///< A resignation, or a result from elsewhere.
  unfinished,   ///< Stopped at a limit; the result means nothing.
};

/// A game as self-play stores it.
struct GameRecord {
  std::uint64_t number = 0;  ///< Among the games of its chunk's run and seed.
  std::string start{};       ///< For the encoder's `start`. One line.
  std::vector<MoveRecord> moves{};
  float result = 0;  ///< For player 0, from -1 to 1.
  Finish finish = Finish::rules;
  int would_resign = -1;  ///< The first player who wanted to, but had to play on.

  friend bool operator==(const GameRecord&, const GameRecord&) = default;
};

/// Calls `visit(position, move, record)` before each move of a game, and returns the last position.
/// Throws if a move, or one in a policy, is not legal.
template <Encoder E, class Visit>
typename E::Game replay(const E& encoder, const GameRecord& game, Visit visit) {
  typename E::Game position = hornbeam::start_of(encoder, game.start);
  const int actions = hornbeam::layout_of(encoder, position).actions;
  MoveList<typename E::Game::Move> legal;
  std::vector<std::size_t> place(
      actions);  // Among the legal moves. Stale entries are caught below.
  std::size_t number = 0;
  const auto move_of = [&](int action) {
    if (action >= 0 && action < actions && place[action] < legal.size() &&
        hornbeam::action_of(encoder, position, legal[place[action]], actions) == action) {
      return legal[place[action]];
    }
    throw Error("game " + std::to_string(game.number) + ", move " + std::to_string(number) +
                ": the action " + std::to_string(action) + " is not legal");
  };
  for (const MoveRecord& record : game.moves) {
    ++number;
    legal.clear();
    position.legal_moves(legal);
    for (std::size_t i = 0; i < legal.size(); ++i) {
      place[hornbeam::action_of(encoder, position, legal[i], actions)] = i;
    }
    for (const PolicyCount& entry : record.policy) move_of(entry.action);
    const auto move = move_of(record.action);
    visit(std::as_const(position), move, record);
    position.play(move);
  }
  return position;
}

/// A move's part in a policy, on any scale.
struct PolicyWeight {
  int action = 0;
  double weight = 0;
};

/// A policy as it is stored. Whole numbers that fit are kept as they are. Otherwise the sum becomes
/// about 4,096, which drops the long tail that a softmax has.
inline std::vector<PolicyCount> policy_counts(std::span<const PolicyWeight> weights) {
  double sum = 0;
  bool whole = true;
  for (const auto [action, weight] : weights) {
    if (!std::isfinite(weight) || weight < 0) throw Error("a policy has a negative or NaN weight");
    sum += weight;
    whole = whole && weight <= INT16_MAX && weight == std::round(weight);
  }
  std::vector<PolicyCount> counts;
  for (const auto [action, weight] : weights) {
    const auto count = static_cast<std::int16_t>(whole ? weight : std::round(4096 * weight / sum));
    if (count > 0) counts.push_back({static_cast<std::int16_t>(action), count});
  }
  return counts;
}

}  // namespace hornbeam
