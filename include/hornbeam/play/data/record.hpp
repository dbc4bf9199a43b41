#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hornbeam/core/chance.hpp"
#include "hornbeam/nn/encoding.hpp"

namespace hornbeam {

/// A move's part in a policy target. Only the ratios of the counts matter.
struct PolicyCount {
  std::int16_t action = 0;
  std::int16_t count = 0;

  friend bool operator==(const PolicyCount&, const PolicyCount&) = default;
};

enum class MoveKind {
  decision,
  outcome,         ///< Of a chance event.
  learnt_outcome,  ///< Likewise, and the value of that event is to be learnt.
};

/// One move of a stored game, with what the search before it found.
struct MoveRecord {
  int action = 0;            ///< See `stored_action`.
  std::uint32_t visits = 0;  ///< 0 for a move from a book, and for an outcome.
  Estimate root{};
  Estimate best{};
  Estimate played{};
  /// Empty where there is nothing to learn, as after a fast search.
  std::vector<PolicyCount> policy{};
  MoveKind kind = MoveKind::decision;

  friend bool operator==(const MoveRecord&, const MoveRecord&) = default;
};

enum class Finish {
  rules,
  adjudicated,  ///< A resignation, or a result from elsewhere.
  unfinished,   ///< Stopped at a limit; the result means nothing.
};

/// What a game that is `ValuedByPlayer` stores beside its moves, by the players' own numbers.
struct PlayerRecord {
  std::vector<float> outcome{};  ///< [player], without the rewards. Zeros in an unfinished game.
  std::vector<float> values{};   ///< [move][player]: of the best move; zeros without a search.
  std::vector<float> rewards{};  ///< [move][player]
  float discount = 1;            ///< That the searches had.

  /// 0 in any other game.
  [[nodiscard]] std::size_t players() const { return outcome.size(); }
  friend bool operator==(const PlayerRecord&, const PlayerRecord&) = default;
};

/// A game as self-play stores it.
struct GameRecord {
  std::uint64_t number = 0;  ///< Among the games of its chunk's run and seed.
  std::string start{};       ///< For the encoder's `start`. One line.
  std::vector<MoveRecord> moves{};
  float result = 0;  ///< For player 0, from -1 to 1. It stays 0 where `by_player` is used.
  Finish finish = Finish::rules;
  int would_resign = -1;  ///< The first player who wanted to, but had to play on.
  PlayerRecord by_player{};

  friend bool operator==(const GameRecord&, const GameRecord&) = default;
};

namespace detail {

template <class G>
consteval bool require_known_rules() {
  static_assert(!OptsInToLearnedChance<G>,
                "self-play and training need the game's own probabilities, so not the trait "
                "`learned_chance`");
  static_assert(!OptsInToDynamics<G>,
                "self-play and training do not take a game with the trait `learned_dynamics`");
  return true;
}

inline bool is_outcome(const MoveRecord& move) { return move.kind != MoveKind::decision; }

inline bool was_searched(const MoveRecord& move) {
  return !is_outcome(move) && (move.visits > 0 || !move.policy.empty());
}

/// Whether the position before the move is one for the window.
inline bool is_learnt(const MoveRecord& move) {
  return !move.policy.empty() || move.kind == MoveKind::learnt_outcome;
}

}  // namespace detail

/// The number by which a record names a legal move: its action, or at a chance event its place
/// among the outcomes.
template <Encoder E>
int stored_action(const E& encoder, const typename E::Game& position, typename E::Game::Move move,
                  int actions) {
  if (!is_chance_event(position)) return hornbeam::action_of(encoder, position, move, actions);
  MoveList<typename E::Game::Move> outcomes;
  position.legal_moves(outcomes);
  return static_cast<int>(std::find(outcomes.begin(), outcomes.end(), move) - outcomes.begin());
}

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
  const auto fault = [&](const std::string& cause) {
    return Error("game " + std::to_string(game.number) + ", move " + std::to_string(number) + ": " +
                 cause);
  };
  const auto outcome_of = [&](int index) {
    if (index >= 0 && index < std::ssize(legal)) return legal[index];
    throw fault("there is no outcome " + std::to_string(index));
  };
  const auto move_of = [&](int action) {
    if (action >= 0 && action < actions && place[action] < legal.size() &&
        hornbeam::action_of(encoder, position, legal[place[action]], actions) == action) {
      return legal[place[action]];
    }
    throw fault("the action " + std::to_string(action) + " is not legal");
  };
  for (const MoveRecord& record : game.moves) {
    ++number;
    legal.clear();
    position.legal_moves(legal);
    const bool chance = detail::chance_moves(position);
    if (chance != detail::is_outcome(record)) {
      throw fault(chance ? "chance is to move, not a player" : "a player is to move, not chance");
    }
    for (std::size_t i = 0; i < legal.size() && !chance; ++i) {
      place[hornbeam::action_of(encoder, position, legal[i], actions)] = i;
    }
    if (chance && !record.policy.empty()) throw fault("a chance event has no policy");
    for (const PolicyCount& entry : record.policy) move_of(entry.action);
    const auto move = chance ? outcome_of(record.action) : move_of(record.action);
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
