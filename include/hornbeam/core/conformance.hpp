#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "hornbeam/core/error.hpp"
#include "hornbeam/core/game.hpp"
#include "hornbeam/core/leaf.hpp"
#include "hornbeam/core/random.hpp"
#include "hornbeam/core/transition.hpp"

namespace hornbeam {

struct CheckOptions {
  std::size_t games = 100;
  std::size_t max_moves = 500;  ///< A longer game is cut off, which is no fault.
  std::uint64_t seed = 0;
};

namespace detail {

/// All that the search can see of a position.
template <class G>
struct Appearance {
  int player = 0;
  std::optional<Floats<ValueOf<G>>> result{};
  std::vector<typename G::Move> moves{};
  std::uint64_t key = 0;
  bool chance = false;
  std::vector<float> probabilities{};

  /// Throws a `GameFault` as the search would.
  static Appearance of(const G& position) {
    Appearance seen{.player = checked_player(position), .chance = is_chance_event(position)};
    if (const auto outcome = position.outcome()) {
      seen.result =
          std::bit_cast<Floats<ValueOf<G>>>(ValuesOf<G>{}.of_outcome(*outcome, seen.player));
    } else {
      MoveList<typename G::Move> moves;
      position.legal_moves(moves);
      seen.moves.assign(moves.begin(), moves.end());
    }
    if constexpr (OptsInToChance<G>) {
      seen.probabilities.resize(seen.chance ? seen.moves.size() : 0);
      if (seen.chance) write_probabilities<G>(position, seen.moves, seen.probabilities);
    }
    if constexpr (OptsInToKey<G>) {
      if (traits_of(position).flags.transposition_key) seen.key = position.transposition_key();
    }
    return seen;
  }

  friend bool operator==(const Appearance&, const Appearance&) = default;
};

template <class G>
class GameChecker {
 public:
  GameChecker(const G& start, const CheckOptions& options)
      : start_(start), options_(options), random_(options.seed) {}

  void play_one_game() {
    try {
      play_and_check();
    } catch (const GameFault& fault) {
      fail(fault.cause());
    }
  }

 private:
  void play_and_check() {
    G position = start_;
    std::vector<Appearance<G>> history;
    std::vector<typename G::Move> played;
    line_.clear();
    while (true) {
      history.push_back(check_position(position));
      if (history.back().result || played.size() == options_.max_moves) break;
      const std::size_t choice = choose(history.back());
      played.push_back(history.back().moves[choice]);
      line_.push_back(name(position, played.back(), choice));
      check_play(position, played.back(), history.back());
    }
    check_replay(played, history.back());
    if constexpr (OptsInToUndo<G>) check_undo(position, history, played);
  }

  /// Rare outcomes are taken as often as others, since faults hide there; impossible ones never.
  std::size_t choose(const Appearance<G>& seen) {
    while (true) {
      const std::size_t choice = random_.below(seen.moves.size());
      if (seen.probabilities.empty() || seen.probabilities[choice] > 0) return choice;
    }
  }

  static std::string name(const G& position, typename G::Move move, std::size_t choice) {
    if constexpr (OptsInToMoveText<G>) return position.move_text(move);
    return std::string("#").append(std::to_string(choice));
  }

  void expect(bool holds, const char* fault) const {
    if (!holds) fail(fault);
  }

  [[noreturn]] void fail(const std::string& fault) const {
    std::string place = line_.empty() ? "at the start" : "after";
    for (const std::string& move : line_) place.append(" ").append(move);
    throw Error("check_game: " + fault + ", " + place);
  }

  /// Sorted where that is possible, since a roll of five dice has thousands of outcomes.
  static bool has_twice(std::vector<typename G::Move> moves) {
    if constexpr (std::integral<typename G::Move>) {
      std::ranges::sort(moves);
      return std::ranges::adjacent_find(moves) != moves.end();
    }
    for (auto move = moves.begin(); move != moves.end(); ++move) {
      if (std::find(moves.begin(), move, *move) != move) return true;
    }
    return false;
  }

  Appearance<G> check_position(const G& position) {
    Appearance<G> seen = Appearance<G>::of(position);
    if constexpr (HasIsChance<G> && !HasChance<G>) {
      expect(!position.is_chance(), "is_chance holds, but GameTraits does not set `chance`");
    }
    expect(seen.result || !seen.moves.empty(), "there is neither a legal move nor an outcome");
    expect(!seen.result || is_finite(*seen.result), "the outcome is not finite");
    if (seen.result) {
      const ValuesOf<G> model{};
      const auto value = std::bit_cast<ValueOf<G>>(*seen.result);
      if (!is_in_range(model, value, seen.player)) {
        fail("the outcome has " + range_fault(model, value, seen.player));
      }
    }
    expect(!has_twice(seen.moves), "legal_moves lists a move twice");
    expect(Appearance<G>::of(position) == seen, "asking twice gives different answers");
    if (traits_of(position).flags.transposition_key) {
      expect(by_key_.try_emplace(seen.key, seen).first->second == seen,
             "positions with different futures share a transposition_key");
    }
    return seen;
  }

  void check_play(G& position, typename G::Move move, const Appearance<G>& before) const {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a faulty `play` may be const.
    G copy = position;
    expect(Appearance<G>::of(copy) == before, "a copy differs from its original");
    const ValueOf<G> reward = play_for_reward(copy, move);
    transition_to(copy, reward, ValuesOf<G>{});
    expect(Appearance<G>::of(position) == before, "a move in a copy changes the original");
    const auto again = std::bit_cast<Floats<ValueOf<G>>>(play_for_reward(position, move));
    expect(Appearance<G>::of(position) == Appearance<G>::of(copy), "play is not deterministic");
    expect(again == std::bit_cast<Floats<ValueOf<G>>>(reward), "a reward is not deterministic");
    if constexpr (OptsInToMoverWins<G>) {
      expect(position.to_move() != before.player, "mover_wins, but a player moves twice");
      const auto outcome = position.outcome();
      expect(!outcome || outcome->value_for(before.player) >= 0, "mover_wins, but a move loses");
    }
  }

  void check_replay(const std::vector<typename G::Move>& played, const Appearance<G>& end) const {
    G position = start_;
    for (const auto move : played) position.play(move);
    expect(Appearance<G>::of(position) == end, "the same moves lead to another position");
  }

  void check_undo(G& position, std::vector<Appearance<G>>& history,
                  const std::vector<typename G::Move>& played) {
    for (history.pop_back(); !history.empty(); history.pop_back(), line_.pop_back()) {
      detail::undo(position, played[history.size() - 1]);
      expect(Appearance<G>::of(position) == history.back(), "undo does not restore the position");
    }
  }

  const G& start_;
  CheckOptions options_;
  Random random_;
  std::vector<std::string> line_;
  std::unordered_map<std::uint64_t, Appearance<G>> by_key_;
};

/// A member that only a trait gives a meaning, beside traits that do not mention it, is the sign of
/// a misspelt one.
template <class G>
void check_trait_names() {
  using T = GameTraits<G>;
  const auto check = [](bool has_member, const char* member, bool has_trait, const char* trait) {
    if (!IsSpecialised<T> || !has_member || has_trait) return;
    throw Error(std::string("check_game: the game has `") + member +
                "`, but its GameTraits has no `" + trait +
                "`. Check the spelling, or set that trait to false.");
  };
  check(HasUndo<G>, "undo", requires { T::undo; }, "undo");
  check(
      requires(G game, typename G::Move move) { game.move_text(move); }, "move_text",
      requires { T::move_text; }, "move_text");
  check(
      requires(G game) { game.transposition_key(); }, "transposition_key",
      requires { T::transposition_key; }, "transposition_key");
  check(
      requires(G game) { game.repetition_distance(); }, "repetition_distance",
      requires { T::repetition; }, "repetition");
  check(
      requires(G game) { game.pattern_key(); }, "pattern_key", requires { T::pattern_key; },
      "pattern_key");
}

}  // namespace detail

/// Plays random games from `start` and checks the promises of `Game` and of the game's traits. A
/// broken one throws an `Error` with the moves that lead to it; without `move_text`, `#2` is the
/// third legal move.
template <class G>
void check_game(const G& start, const CheckOptions& options = {}) {
  static_assert(detail::require_game<G>());
  detail::check_trait_names<G>();
  detail::GameChecker<G> checker(start, options);
  for (std::size_t game = 0; game < options.games; ++game) checker.play_one_game();
}

}  // namespace hornbeam
