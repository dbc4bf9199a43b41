#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "hornbeam/core/returns.hpp"
#include "hornbeam/eval/rollout.hpp"

#include "python/core/kept_state.hpp"

/// `Rules` as the library's concepts want them. Two types serve all games: one for wins, draws and
/// losses, and one with a number for each player.
namespace hornbeam::python {

/// Values that are bounded are returns without rewards, a discount or rescaling.
struct PerPlayerValues : PlayerReturns<std::tuple_size_v<PerPlayer>> {
  float bound = PlayerReturns<2>::utility_radius();

  [[nodiscard]] float utility_radius() const { return bound; }
};

/// It refers to its rules.
template <class Values>
class RunTimeGame {
 public:
  using Move = MoveId;
  static constexpr bool per_player = std::is_same_v<Values, PerPlayerValues>;

  RunTimeGame(const Rules& rules, std::unique_ptr<State> state)
      : rules_(&rules), state_(std::move(state)) {}
  RunTimeGame(const RunTimeGame& other) : RunTimeGame(*other.rules_, other.state_->copy()) {}
  RunTimeGame(RunTimeGame&&) noexcept = default;
  RunTimeGame& operator=(RunTimeGame&&) noexcept = default;
  RunTimeGame& operator=(const RunTimeGame& other) {
    if (this == &other) return *this;
    if (!state_ || !state_->assign(*other.state_)) state_ = other.state_->copy();
    rules_ = other.rules_;
    return *this;
  }

  [[nodiscard]] int to_move() const { return state_->to_move(); }
  void legal_moves(MoveList<Move>& moves) const { state_->legal_moves(moves); }
  PerPlayer play(Move move) { return state_->play(move); }

  [[nodiscard]] std::optional<typename Values::Outcome> outcome() const {
    const std::optional<PerPlayer> results = state_->outcome();
    if constexpr (per_player) {
      return results;
    } else {
      return results ? std::optional(Outcome{0, results->front()}) : std::nullopt;
    }
  }

  [[nodiscard]] bool is_chance() const { return rules_->traits.chance && state_->is_chance(); }
  [[nodiscard]] float probability(Move outcome) const { return state_->probability(outcome); }
  [[nodiscard]] std::uint64_t transposition_key() const { return state_->transposition_key(); }
  [[nodiscard]] std::size_t repetition_distance() const { return state_->repetition_distance(); }
  [[nodiscard]] std::uint64_t pattern_key() const { return state_->pattern_key(); }
  [[nodiscard]] std::string move_text(Move move) const { return state_->move_text(move); }

  [[nodiscard]] PositionTraits traits() const { return {rules_->traits, rules_->values.players}; }
  [[nodiscard]] RunTimeGame scratch() const { return {*rules_, state_->scratch()}; }

  [[nodiscard]] const Rules& rules() const { return *rules_; }
  [[nodiscard]] const State& state() const { return *state_; }

  /// Whether it would be a better root with `keeping_states`.
  [[nodiscard]] bool should_keep_states() const {
    return rules_->keep_states && dynamic_cast<const KeptState*>(state_.get()) == nullptr;
  }
  [[nodiscard]] RunTimeGame keeping_states(std::size_t budget) const {
    return {*rules_, std::make_unique<KeptState>(*rules_, *state_, budget)};
  }

 private:
  const Rules* rules_;
  std::unique_ptr<State> state_;
};

template <class Values>
inline constexpr TraitFlags run_time_flags{.move_text = true,
                                           .transposition_key = true,
                                           .repetition = true,
                                           .pattern_key = true,
                                           .rewards = RunTimeGame<Values>::per_player,
                                           .chance = true,
                                           .run_time_rules = true};

}  // namespace hornbeam::python

template <class Values>
struct hornbeam::GameTraits<hornbeam::python::RunTimeGame<Values>>
    : hornbeam::Traits<hornbeam::python::run_time_flags<Values>, Values> {};

namespace hornbeam::python {

template <class Values>
struct RunTimeEncoder {
  using Game = RunTimeGame<Values>;

  std::shared_ptr<const Rules> rules;

  [[nodiscard]] Layout layout() const { return rules->layout; }
  [[nodiscard]] ValueLayout value_layout() const { return rules->values; }
  [[nodiscard]] Game start(std::string_view text) const { return {*rules, rules->start(text)}; }
  /// It has no settings, so a tree that was saved with a network fits it in another process.
  static std::uint64_t fingerprint() { return 1; }

  static void encode(const Game& game, int symmetry, Input input) {
    game.state().encode(symmetry, input);
  }
  static std::int64_t action(const Game& game, MoveId move, int symmetry) {
    return game.state().action(move, symmetry);
  }
};

struct RunTimeRollouts {
  std::size_t max_moves = 0;

  template <class Values>
  typename Values::Value operator()(const Leaf<RunTimeGame<Values>>& leaf) const {
    typename Values::Value value{};
    leaf.position().rules().in_one_go([&] { value = RolloutEvaluator{max_moves}(leaf); });
    return value;
  }

  [[nodiscard]] std::uint64_t fingerprint() const {
    return RolloutEvaluator{max_moves}.fingerprint();
  }
};

}  // namespace hornbeam::python
